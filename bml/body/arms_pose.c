/* From where an arm is meant to be to where it is shown: swing, trailing, a limit on acceleration, and clearance. */
#include "bml/body/state.h"

#include <string.h>

/* Radians a second squared that no input can exceed, up to the trunk's channels. */
static const float TOP_ACCELERATION[ARM_TORSO] = {70, 70, 70, 140, 260, 170, 190, 40, 40};

/* Metres a second squared, at the hand. */
static const float TOP_HAND_ACCELERATION = 55;

/* Radians that the wrist gives for each arm length a second at which it is carried along. */
static const float TRAIL = 0.13F, MOST_TRAIL = 22 * DEGREES;

/* A hanging arm stays plumb when the trunk leans, and swings against the leg on its side. */
static void hang(const Body *body, Side side, Key *key)
{
    float free = glm_clamp_zo(key->at[ARM_SWING]) * (1 - glm_min(body->posture.recline, 1));
    vec3s down = rotation_apply(rotation_inverse(body->trunk[JOINT_UPPER_CHEST].rotation), xyz(0, -1, 0));
    float running = body->legs.running.value * body->legs.pace;
    float forward = -outwards(side) * body->legs.stride.value * (0.5F + 0.2F * running);
    key->at[ARM_UPPER] -= free * (0.85F * down.z + forward - 0.1F * body->legs.pace - 0.2F * running);
    key->at[ARM_UPPER + 2] += free * (0.6F * outwards(side) * down.x + 0.06F * body->legs.pace);
    key->at[ARM_ELBOW] += free * (0.15F * body->legs.pace + 0.45F * forward * (1 - running) + 1.05F * running);
    for (int i = ARM_SHAPE + SHAPE_FINGERS; i < ARM_CHANNELS; i++)
        key->at[i] += free * 0.6F * running;
}

/* Resting hands come forward while the body gets down or up, for balance and to be clear of the knees and floor. */
static void brace(const Body *body, Side side, Key *key)
{
    float amount = body->posture.brace.value * (1 - body->arms[side].held.value);
    float straight = 1 - key->at[ARM_ELBOW] / MOST_ELBOW_BEND;
    key->at[ARM_UPPER] -= 0.55F * amount * straight;
    key->at[ARM_UPPER + 2] += 0.15F * amount * straight;
    key->at[ARM_ELBOW] += amount * straight;
}

static void settle(Arm *arm, const Key *key)
{
    for (int i = 0; i < ARM_TORSO; i++)
        arm->governors[i] = (Governor){key->at[i], key->at[i], 0};
    for (int i = 0; i < SHAPE_SIZE; i++)
        arm->fingers[i] = spring_at(key->at[ARM_SHAPE + i]);
}

/* Each joint has its own limit, and the shoulder and elbow share that of the hand which they move. */
static void govern(const Figure *figure, Arm *arm, Key *key)
{
    float wanted[ARM_TORSO];
    for (int i = 0; i < ARM_TORSO; i++)
        wanted[i] = governor_acceleration(&arm->governors[i], key->at[i], TOP_ACCELERATION[i]);
    float lever = figure->arm_length * (1 - 0.2F * arm->governors[ARM_ELBOW].value);
    float at_hand = glm_vec3_norm(&wanted[ARM_UPPER]) * lever + fabsf(wanted[ARM_ELBOW]) * figure->arm.lower;
    float share = glm_min(TOP_HAND_ACCELERATION / (at_hand + 1e-6F), 1);
    for (int i = 0; i < ARM_TORSO; i++)
        key->at[i] = governor_advance(&arm->governors[i], key->at[i], wanted[i] * (i <= ARM_ELBOW ? share : 1));
}

static Key shown_key(Body *body, Side side)
{
    Arm *arm = &body->arms[side];
    Key key = arm->track.value;
    float drive = body_drive(body, DRIVER_GESTURES);
    for (int i = 0; drive < 1 && i < ARM_CHANNELS; i++)
        key.at[i] = glm_lerp(arm->rest.at[i], key.at[i], drive);

    bool points = arm->act != NULL && arm->act->gesture.aims == AIMS_FINGER;
    if (!body->coexistence.drivers[DRIVER_GESTURES])
        arm->trail_aside = arm->trail_back = arm->true_aside = arm->true_back = spring_at(0);
    float loose = 1 - 0.9F * spring_step(&arm->pointing, points, 10, 10);
    spring_step(&arm->held, arm->act != NULL && drive > 0, 4, 4);
    hang(body, side, &key);
    brace(body, side, &key);
    ambient_move_arm(body, side, glm_max(loose, 0.25F), &key);
    key.at[ARM_WRIST_ASIDE] += loose * arm->trail_aside.value + arm->true_aside.value;
    key.at[ARM_WRIST_BACK] += loose * arm->trail_back.value + arm->true_back.value;
    arm_keep_in_range(&key);
    if (!body->begun || !body->coexistence.drivers[DRIVER_GESTURES])
        settle(arm, &key);

    govern(&body->figure, arm, &key);
    /* The little finger is the last to arrive. */
    for (int i = 0; i < SHAPE_SIZE; i++)
        key.at[ARM_SHAPE + i] = spring_step(&arm->fingers[i], key.at[ARM_SHAPE + i], 46 - 1.8F * (float)i, 12);
    return key;
}

static void trail(const Figure *figure, Arm *arm, const ArmShape *shape)
{
    vec3s travel = glms_vec3_sub(shape->probes[PROBE_WRIST], arm->probes[PROBE_WRIST]);
    travel = rotation_apply(rotation_inverse(shape->hand.rotation), travel);
    float give = TRAIL / (figure->arm_length * TICK);
    spring_step(&arm->trail_back, within(-give * travel.y, MOST_TRAIL), 45, 6);
    spring_step(&arm->trail_aside, within(0.6F * give * travel.z, MOST_TRAIL), 45, 6);
}

/* The wrist makes up for what a pointing arm is off by, as when it has to give way to the body. */
static void true_aim(Arm *arm, const ArmShape *shape)
{
    versors to_hand = rotation_inverse(shape->hand.rotation);
    bool points = arm->act != NULL && arm->act->gesture.aims == AIMS_FINGER;
    vec3s turn = {0};
    if (points && arm->player.step > STEP_STROKE) {
        vec3s knuckle = shape->probes[PROBE_INDEX_KNUCKLE];
        vec3s finger = glms_vec3_normalize(glms_vec3_sub(shape->probes[PROBE_INDEX_TIP], knuckle));
        vec3s off = glms_vec3_cross(finger, glms_vec3_normalize(glms_vec3_sub(arm->aim, knuckle)));
        turn = glms_vec3_add(rotation_apply(to_hand, off), xyz(0, arm->true_aside.value, arm->true_back.value));
    } else if (points) {
        /* On the way, the finger is not meant to be on target yet, so only the dodge is undone. */
        vec3s knuckle = shape->probes[PROBE_INDEX_KNUCKLE];
        float parallax = glms_vec3_distance(knuckle, shape->shoulder) / (glms_vec3_distance(knuckle, arm->aim) + 1e-3F);
        turn = rotation_apply(to_hand, moved(arm->dodge.turn, shape->hinge, arm->dodge.bend));
        turn = glms_vec3_scale(turn, -1 - glm_min(0.8F * parallax, 1.5F));
    }
    spring_step(&arm->true_aside, within(turn.y, MOST_TRAIL), 30, 2);
    spring_step(&arm->true_back, within(turn.z, MOST_TRAIL), 30, 2);
}

void arms_pose(Body *body, Pose *pose)
{
    ArmShape shapes[SIDE_COUNT];
    Key keys[SIDE_COUNT];
    for (Side side = 0; side < SIDE_COUNT; side++) {
        Arm *arm = &body->arms[side];
        keys[side] = shown_key(body, side);
        dodge_relax(arm);
        arm_shape(&body->figure, &keys[side], arm->dodge, &shapes[side]);
        if (!body->begun)
            memcpy(arm->probes, shapes[side].probes, sizeof arm->probes);
    }
    bool dodged[] = {dodge_obstacles(body, SIDE_LEFT, shapes), dodge_obstacles(body, SIDE_RIGHT, shapes)};
    for (Side side = 0; side < SIDE_COUNT; side++) {
        Arm *arm = &body->arms[side];
        if (dodged[side])
            arm_shape(&body->figure, &keys[side], arm->dodge, &shapes[side]);
        trail(&body->figure, arm, &shapes[side]);
        true_aim(arm, &shapes[side]);
        memcpy(arm->probes, shapes[side].probes, sizeof arm->probes);
        for (int i = 0; i < ARM_JOINTS; i++)
            pose_set_rotation(pose, joint_on(side, JOINT_SHOULDER + i), rotation_on(side, shapes[side].rotations[i]));
    }
}
