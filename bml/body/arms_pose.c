/* From where an arm is meant to be to where it is shown: swing, trailing, a limit on acceleration, and clearance. */
#include "bml/body/state.h"

#include "bml/math/hot.h"

/* Radians a second squared that no input can exceed, up to the trunk's channels. */
static const float TOP_ACCELERATION[JOINT_GROUPS * LANES] = {70, 70, 70, 140, 260, 170, 190, 40, 40};

/* Metres a second squared, at the hand. */
static const float TOP_HAND_ACCELERATION = 55;

/* Radians that the wrist gives for each arm length a second at which it is carried along. */
static const float TRAIL = 0.13F, MOST_TRAIL = 22 * DEGREES;

/* A calm body's arms are kept clear less often. It turns by less than this many radians a second, and its hands are
 * this many metres from its head, which is never calm. */
static const float CALM_TURN = 0.06F, CALM_ROOM = 0.02F;
enum { MOST_UNCHECKED_STEPS = 3 };

/* A hanging arm stays plumb when the trunk leans, and swings against the leg on its side. */
static void hang(const Body *body, Side side, vec3s down, Key *key)
{
    float free = glm_clamp_zo(key->at[ARM_SWING]) * (1 - glm_min(body->posture.recline, 1));
    float running = body->legs.running.value * body->legs.pace;
    float forward = -outwards(side) * body->legs.stride.value * (0.5F + 0.2F * running);
    key->at[ARM_UPPER] -= free * (0.85F * down.z + forward - 0.1F * body->legs.pace - 0.2F * running);
    key->at[ARM_UPPER + 2] += free * (0.6F * outwards(side) * down.x + 0.06F * body->legs.pace);
    key->at[ARM_ELBOW] += free * (0.15F * body->legs.pace + 0.45F * forward * (1 - running) + 1.05F * running);
    for (int i = ARM_SHAPE + SHAPE_FINGERS; i < ARM_CHANNELS && running > 0; i++)
        key->at[i] += free * 0.6F * running;
}

/* Resting hands come forward while the body gets down or up, for balance and to be clear of the knees and floor. */
static void brace(const Body *body, Side side, Key *key)
{
    float amount = body->posture.brace.value * (1 - body->arms[side].held.value);
    if (amount == 0)
        return;
    float straight = 1 - key->at[ARM_ELBOW] / MOST_ELBOW_BEND;
    key->at[ARM_UPPER] -= 0.55F * amount * straight;
    key->at[ARM_UPPER + 2] += 0.15F * amount * straight;
    key->at[ARM_ELBOW] += amount * straight;
}

static void settle(Arm *arm, const Key *key)
{
    for (int group = 0; group < JOINT_GROUPS; group++) {
        Lanes at = lanes_load(&key->at[group * LANES]);
        arm->joints[group] = (Governors){at, at, {0}};
    }
    for (int group = 0; group < SHAPE_SIZE / LANES; group++) {
        Lanes at = lanes_load(&key->at[ARM_SHAPE + group * LANES]);
        arm->fingers[group] = (Springs){at, at, {0}};
    }
}

/* Each joint has its own limit, and the shoulder and elbow share that of the hand which they move. The lanes
 * that are left over spoil the channels of the trunk, which are not read after this. */
static void govern(const Figure *figure, Arm *arm, Key *key)
{
#pragma GCC unroll 3
    for (int group = 0; group < JOINT_GROUPS; group++) {
        Lanes input = lanes_load(&key->at[group * LANES]);
        Lanes wanted = governors_acceleration(&arm->joints[group], input, lanes_load(&TOP_ACCELERATION[group * LANES]));
        if (group == ARM_ELBOW / LANES) {
            float lever = figure->arm_length * (1 - 0.2F * arm->joints[group].value[ARM_ELBOW]);
            float at_hand = glms_vec3_norm(xyz(wanted[0], wanted[1], wanted[2])) * lever +
                            fabsf(wanted[ARM_ELBOW]) * figure->arm.lower;
            if (at_hand > TOP_HAND_ACCELERATION)
                wanted *= TOP_HAND_ACCELERATION / at_hand;
        }
        lanes_store(&key->at[group * LANES], governors_advance(&arm->joints[group], input, wanted));
    }
}

static void show_key(Body *body, Side side, vec3s down, Key *key)
{
    Arm *arm = &body->arms[side];
    *key = arm->track.value;
    float drive = body_drive(body, DRIVER_GESTURES);
    for (int i = 0; drive < 1 && i < ARM_CHANNELS; i++)
        key->at[i] = glm_lerp(arm->rest.at[i], key->at[i], drive);

    bool points = arm->act != NULL && arm->act->gesture.aims == AIMS_FINGER;
    if (!body->coexistence.drivers[DRIVER_GESTURES])
        arm->wrist = (Springs){{0}, {0}, {0}};
    float loose = 1 - 0.9F * spring_step(&arm->pointing, points, 10, 10);
    spring_step(&arm->held, arm->act != NULL && drive > 0, 4, 4);
    hang(body, side, down, key);
    brace(body, side, key);
    ambient_move_arm(body, side, glm_max(loose, 0.25F), key);
    Lanes wrist = arm->wrist.value;
    key->at[ARM_WRIST_ASIDE] += loose * wrist[WRIST_TRAIL_ASIDE] + wrist[WRIST_TRUE_ASIDE];
    key->at[ARM_WRIST_BACK] += loose * wrist[WRIST_TRAIL_BACK] + wrist[WRIST_TRUE_BACK];
    arm_keep_in_range(key);
    if (!body->begun || !body->coexistence.drivers[DRIVER_GESTURES])
        settle(arm, key);

        /* The little finger is the last to arrive. */
#pragma GCC unroll 3
    for (int i = 0; i < SHAPE_SIZE; i += LANES) {
        float *shape = &key->at[ARM_SHAPE + i];
        Lanes rate = 46 - 1.8F * ((Lanes){0, 1, 2, 3} + (float)i);
        lanes_store(shape, springs_step(&arm->fingers[i / LANES], lanes_load(shape), rate, lanes_of(12)));
    }
    govern(&body->figure, arm, key);
}

static vec3s trail(const Figure *figure, const Arm *arm, const ArmShape *shape)
{
    vec3s travel = glms_vec3_sub(shape->hand.position, arm->wrist_place);
    travel = rotation_apply(rotation_inverse(shape->hand.rotation), travel);
    float give = TRAIL / (figure->arm_length * TICK);
    return xyz(0, 0.6F * give * travel.z, -give * travel.y);
}

/* The wrist makes up for what a pointing arm is off by, as when it has to give way to the body. */
static vec3s true_aim(const Arm *arm, const ArmShape *shape)
{
    versors to_hand = rotation_inverse(shape->hand.rotation);
    bool points = arm->act != NULL && arm->act->gesture.aims == AIMS_FINGER;
    vec3s turn = {0};
    if (points && arm->player.step > STEP_STROKE) {
        vec3s knuckle = probe_at(&shape->probes, PROBE_INDEX_KNUCKLE);
        vec3s finger = glms_vec3_normalize(glms_vec3_sub(probe_at(&shape->probes, PROBE_INDEX_TIP), knuckle));
        vec3s off = glms_vec3_cross(finger, glms_vec3_normalize(glms_vec3_sub(arm->aim, knuckle)));
        turn = glms_vec3_add(rotation_apply(to_hand, off),
                             xyz(0, arm->wrist.value[WRIST_TRUE_ASIDE], arm->wrist.value[WRIST_TRUE_BACK]));
    } else if (points) {
        /* On the way, the finger is not meant to be on target yet, so only the dodge is undone. */
        vec3s knuckle = probe_at(&shape->probes, PROBE_INDEX_KNUCKLE);
        float parallax = glms_vec3_distance(knuckle, shape->shoulder) / (glms_vec3_distance(knuckle, arm->aim) + 1e-3F);
        turn = rotation_apply(to_hand, moved(arm->dodge.turn, shape->hinge, arm->dodge.bend));
        turn = glms_vec3_scale(turn, -1 - glm_min(0.8F * parallax, 1.5F));
    }
    return turn;
}

static void give_at_wrist(const Figure *figure, Arm *arm, const ArmShape *shape)
{
    vec3s trailed = trail(figure, arm, shape), trued = true_aim(arm, shape);
    Lanes goal = lanes_within((Lanes){trailed.y, trailed.z, trued.y, trued.z}, lanes_of(MOST_TRAIL));
    springs_step(&arm->wrist, goal, (Lanes){45, 45, 30, 30}, (Lanes){6, 6, 2, 2});
    arm->wrist_place = shape->hand.position;
}

/* Between the joints of a pose and those of a left arm, either way. */
LANE_INLINE void mirror_joints(Side side, const float *from, float *to, int count)
{
    Lanes mirror = {1, outwards(side), outwards(side), 1};
#pragma GCC unroll 19
    for (int i = 0; i < count * LANES; i += LANES)
        lanes_store(to + i, lanes_load(from + i) * mirror);
}

static void apply_dodge(Side side, Dodge dodge, Pose *pose)
{
    versors joints[3];
    float *shoulder = pose->rotations[joint_on(side, JOINT_SHOULDER)];
    mirror_joints(side, shoulder, (float *)joints, COUNT_OF(joints));
    arm_dodge(dodge, joints);
    mirror_joints(side, (float *)joints, shoulder, COUNT_OF(joints));
}

/* Arms that only breathe and sway, on a body that only stands, move by a millimetre or so in several steps. */
static bool is_calm(const Body *body)
{
    bool calm = body->legs.still && body->head.still && body->acts == NULL && body->presence.velocity == 0 &&
                (body->layers == NULL || !body->layers->active) && fabsf(body->gaze.spine_yaw.velocity) < CALM_TURN &&
                fabsf(body->gaze.spine_pitch.velocity) < CALM_TURN;
    for (const Arm *arm = body->arms; arm < body->arms + SIDE_COUNT && calm; arm++)
        calm = arm->track.still && !arm->dodging && arm->room.beyond[0][SKULL] > CALM_ROOM * body->figure.scale &&
               glms_vec3_norm2(xyz(arm->joints[0].velocity[0], arm->joints[0].velocity[1],
                                   arm->joints[0].velocity[2])) < CALM_TURN * CALM_TURN;
    return calm;
}

static void keep_clear(Body *body, ArmShape *shapes)
{
    for (Side side = 0; side < SIDE_COUNT; side++) {
        Arm *arm = &body->arms[side];
        dodge_relax(arm);
        arm_place(&body->figure, arm->dodge, &shapes[side]);
        if (!body->begun) {
            arm->probes = shapes[side].probes;
            arm->wrist_place = shapes[side].hand.position;
        }
    }
    bool dodged[SIDE_COUNT];
    dodge_obstacles(body, shapes, dodged);
    for (Side side = 0; side < SIDE_COUNT; side++) {
        if (dodged[side])
            arm_place(&body->figure, body->arms[side].dodge, &shapes[side]);
        body->arms[side].probes = shapes[side].probes;
    }
}

HOT void arms_pose(Body *body, Pose *pose)
{
    Key keys[SIDE_COUNT];
    vec3s down = rotation_apply(rotation_inverse(body->trunk[JOINT_UPPER_CHEST].rotation), xyz(0, -1, 0));
    /* Each stage is done for both arms before the next, since the processor can then overlap the two. */
    for (Side side = 0; side < SIDE_COUNT; side++)
        show_key(body, side, down, &keys[side]);
    for (Side side = 0; side < SIDE_COUNT; side++) {
        versors joints[ARM_JOINTS];
        arm_rotations(&keys[side], joints);
        mirror_joints(side, (float *)joints, pose->rotations[joint_on(side, JOINT_SHOULDER)], ARM_JOINTS);
    }
}

HOT void arms_keep_clear(Body *body, Pose *pose)
{
    ArmShape shapes[SIDE_COUNT];
    for (Side side = 0; side < SIDE_COUNT; side++)
        mirror_joints(side, pose->rotations[joint_on(side, JOINT_SHOULDER)], (float *)shapes[side].rotations,
                      ARM_JOINTS);
    if (body->unchecked_steps < MOST_UNCHECKED_STEPS && is_calm(body)) {
        body->unchecked_steps++;
        for (Side side = 0; side < SIDE_COUNT; side++)
            arm_place_joints(&body->figure, body->arms[side].dodge, &shapes[side]);
    } else {
        body->unchecked_steps = 0;
        keep_clear(body, shapes);
    }
    for (Side side = 0; side < SIDE_COUNT; side++) {
        Arm *arm = &body->arms[side];
        give_at_wrist(&body->figure, arm, &shapes[side]);
        if (arm->dodging)
            apply_dodge(side, arm->dodge, pose);
        if (arm->dodging && body->layers != NULL && body->layers->active)
            apply_dodge(side, arm->dodge, &body->layers->overlay.pose);
    }
}
