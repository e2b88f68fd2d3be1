#include "bml/body/blend/arms.h"

#include "bml/math/hot.h"

/* Radians a second squared that no input can exceed, up to the trunk's channels. */
static const float TOP_ACCELERATION[JOINT_GROUPS * LANES] = {70, 70, 70, 140, 260, 170, 190, 40, 40};

/* Metres a second squared, at the hand. */
static const float TOP_HAND_ACCELERATION = 55;

/* Radians that the wrist gives for each arm length a second at which it is carried along. */
static const float TRAIL = 0.13F, MOST_TRAIL = 22 * DEGREES;

/* What is added to the wrist, because it trails behind the arm and because it trues the aim of a finger. */
enum { WRIST_TRAIL_ASIDE, WRIST_TRAIL_BACK, WRIST_TRUE_ASIDE, WRIST_TRUE_BACK };

HOT void arm_add_ambient(const ArmPosing *arm, const Inputs *in, Side side, float amount, Key *key)
{
    if (in->still)
        return;
    /* A hand that is held up drifts more than one that hangs, or lies on something. */
    float size = amount * in->layers.ambient.arms * drive_of(in, DRIVER_AMBIENT) * DEGREES;
    float held = arm->held.value;
    const float *noise = in->layers.ambient.arm_noise[side];
    float slow = size * noise[0], quick = size * noise[1];
    float fingers = size * noise[2];
    key->at[ARM_UPPER] += (0.6F + held) * slow;
    key->at[ARM_UPPER + 1] += 1.5F * held * (quick + fingers);
    key->at[ARM_ELBOW] += slow + 2 * held * quick;
    key->at[ARM_TWIST] += 3 * fingers + 2 * held * slow;
    key->at[ARM_WRIST_BACK] += 2.5F * held * quick - fingers;
    key->at[ARM_SHOULDER_UP] +=
        0.7F * DEGREES * amount * in->layers.ambient.breath + amount * in->layers.talk.shoulders;
#pragma GCC unroll 2
    for (int i = SHAPE_FINGERS; i < SHAPE_SIZE; i += LANES)
        lanes_store(&key->at[ARM_SHAPE + i],
                    lanes_load(&key->at[ARM_SHAPE + i]) + 0.5F * ((Lanes){0, 1, 2, 3} + (float)i) * fingers);
}

/* A hanging arm stays plumb when the trunk leans, makes room for a hip that juts out, and swings against the leg on its
 * side. */
static void hang(const Inputs *in, Side side, vec3s down, Key *key)
{
    float free = glm_clamp_zo(key->at[ARM_SWING]) * (1 - glm_min(in->layers.posture.recline, 1));
    float running = in->layers.walk.running.value * in->layers.walk.pace;
    float forward = -outwards(side) * in->layers.walk.stride.value * (0.5F + 0.2F * running);
    key->at[ARM_UPPER] -= free * (0.85F * down.z + forward - 0.1F * in->layers.walk.pace - 0.2F * running);
    float jut = glm_max(outwards(side) * in->layers.talk.hips_roll, 0);
    key->at[ARM_UPPER + 2] += free * (0.6F * outwards(side) * down.x + 0.42F * jut + 0.06F * in->layers.walk.pace);
    key->at[ARM_ELBOW] += free * (0.15F * in->layers.walk.pace + 0.45F * forward * (1 - running) + 1.05F * running);
    for (int i = ARM_SHAPE + SHAPE_FINGERS; i < ARM_TOUCH && running > 0; i++)
        key->at[i] += free * 0.6F * running;
}

/* Resting hands come forward while the body gets down or up, for balance and to be clear of the knees and floor. */
static void brace(const ArmPosing *arms, const Inputs *in, Side side, Key *key)
{
    float amount = in->layers.posture.brace.value * (1 - arms[side].held.value);
    if (amount == 0)
        return;
    float straight = 1 - key->at[ARM_ELBOW] / MOST_ELBOW_BEND;
    key->at[ARM_UPPER] -= 0.55F * amount * straight;
    key->at[ARM_UPPER + 2] += 0.15F * amount * straight;
    key->at[ARM_ELBOW] += amount * straight;
}

static void settle(ArmPosing *arm, const Key *key)
{
    for (int group = 0; group < JOINT_GROUPS; group++) {
        Lanes at = lanes_load(&key->at[group * LANES]);
        arm->joints[group] = (Limiters){at, at, {0}};
    }
    for (int group = 0; group < SHAPE_SIZE / LANES; group++) {
        Lanes at = lanes_load(&key->at[ARM_SHAPE + group * LANES]);
        arm->fingers[group] = (Springs){at, at, {0}};
    }
}

/* Each joint has its own limit, and the shoulder and elbow share that of the hand which they move. The lanes
 * that are left over spoil the channels of the trunk, which are not read after this. */
static void limit_acceleration(const Figure *figure, ArmPosing *arm, Key *key)
{
#pragma GCC unroll 3
    for (int group = 0; group < JOINT_GROUPS; group++) {
        Lanes input = lanes_load(&key->at[group * LANES]);
        Lanes wanted = limiters_acceleration(&arm->joints[group], input, lanes_load(&TOP_ACCELERATION[group * LANES]));
        if (group == ARM_ELBOW / LANES) {
            float lever = figure->arm_length * (1 - 0.2F * arm->joints[group].value[ARM_ELBOW]);
            float at_hand = glms_vec3_norm(xyz(wanted[0], wanted[1], wanted[2])) * lever +
                            fabsf(wanted[ARM_ELBOW]) * figure->arm.lower;
            if (at_hand > TOP_HAND_ACCELERATION)
                wanted *= TOP_HAND_ACCELERATION / at_hand;
        }
        lanes_store(&key->at[group * LANES], limiters_advance(&arm->joints[group], input, wanted));
    }
}

static void show_key(ArmPosing *arms, const Inputs *in, Side side, vec3s down, Key *key)
{
    ArmPosing *arm = &arms[side];
    const ArmLayer *layer = &in->layers.arms[side];
    *key = layer->key;
    float drive = drive_of(in, DRIVER_GESTURES);
    for (int i = 0; drive < 1 && i < ARM_CHANNELS; i++)
        key->at[i] = glm_lerp(in->layers.posture.rests[side].at[i], key->at[i], drive);

    bool points = arm_points(layer);
    if (!in->coexistence.drivers[DRIVER_GESTURES])
        arm->wrist = (Springs){{0}, {0}, {0}};
    float loose = 1 - 0.9F * glm_max(spring_step(&arm->pointing, points, 10, 10), key->at[ARM_TOUCH]);
    spring_step(&arm->held, drive == 0 ? 0 : layer->act != NULL ? 1 : in->layers.talk_hands[side].raised, 4, 4);
    hang(in, side, down, key);
    brace(arms, in, side, key);
    arm_add_ambient(arm, in, side, glm_max(loose, 0.12F), key);
    Lanes wrist = arm->wrist.value;
    key->at[ARM_WRIST_ASIDE] += loose * wrist[WRIST_TRAIL_ASIDE] + wrist[WRIST_TRUE_ASIDE];
    key->at[ARM_WRIST_BACK] += loose * wrist[WRIST_TRAIL_BACK] + wrist[WRIST_TRUE_BACK];
    arm_keep_in_range(key);
    if (!in->begun || !in->coexistence.drivers[DRIVER_GESTURES])
        settle(arm, key);

        /* The little finger is the last to arrive. */
#pragma GCC unroll 3
    for (int i = 0; i < SHAPE_SIZE; i += LANES) {
        float *shape = &key->at[ARM_SHAPE + i];
        Lanes rate = 46 - 1.8F * ((Lanes){0, 1, 2, 3} + (float)i);
        lanes_store(shape, springs_step(&arm->fingers[i / LANES], lanes_load(shape), rate, lanes_of(12)));
    }
    limit_acceleration(in->figure, arm, key);
}

static vec3s trail(const Figure *figure, const ArmShape *shape, vec3s step)
{
    vec3s travel = rotation_apply(rotation_inverse(shape->hand.rotation), step);
    float give = TRAIL / (figure->arm_length * TICK);
    return xyz(0, 0.6F * give * travel.z, -give * travel.y);
}

/* The wrist makes up for what a pointing arm is off by, as when it has to give way to the body. */
static vec3s true_aim(const ArmPosing *arm, const ArmLayer *layer, const PlacedHand *hand, const ArmShape *shape)
{
    versors to_hand = rotation_inverse(shape->hand.rotation);
    bool points = arm_points(layer);
    vec3s turn = {0}, knuckle = hand->knuckle;
    if (points && layer->struck) {
        vec3s finger = glms_vec3_normalize(glms_vec3_sub(hand->fingertip, knuckle));
        vec3s off = glms_vec3_cross(finger, glms_vec3_normalize(glms_vec3_sub(layer->aim, knuckle)));
        turn = glms_vec3_add(rotation_apply(to_hand, off),
                             xyz(0, arm->wrist.value[WRIST_TRUE_ASIDE], arm->wrist.value[WRIST_TRUE_BACK]));
    } else if (points) {
        /* On the way, the finger is not meant to be on target yet, so only the dodge is undone. */
        float parallax =
            glms_vec3_distance(knuckle, shape->shoulder) / (glms_vec3_distance(knuckle, layer->aim) + 1e-3F);
        turn = rotation_apply(to_hand, moved(shape->dodge.turn, shape->hinge, shape->dodge.bend));
        turn = glms_vec3_scale(turn, -1 - glm_min(0.8F * parallax, 1.5F));
    }
    return turn;
}

HOT void arm_follow_through(ArmPosing *arm, const Inputs *in, Side side, const ArmShape *shape)
{
    vec3s trailed = trail(in->figure, shape, in->placed.hands[side].step);
    vec3s trued = true_aim(arm, &in->layers.arms[side], &in->placed.hands[side], shape);
    Lanes goal = lanes_within((Lanes){trailed.y, trailed.z, trued.y, trued.z}, lanes_of(MOST_TRAIL));
    springs_step(&arm->wrist, goal, (Lanes){45, 45, 30, 30}, (Lanes){6, 6, 2, 2});
}

HOT void arms_find_keys(ArmPosing *arms, const Inputs *in, Key *keys)
{
    vec3s down = rotation_apply(rotation_inverse(in->placed.trunk[JOINT_UPPER_CHEST].rotation), xyz(0, -1, 0));
    for (Side side = 0; side < SIDE_COUNT; side++)
        show_key(arms, in, side, down, &keys[side]);
}

HOT void arms_pose(const Key *keys, Pose *pose)
{
    for (Side side = 0; side < SIDE_COUNT; side++)
        arm_rotations(&keys[side], (versors *)pose->rotations[joint_on(side, JOINT_SHOULDER)]);
    float *right = pose->rotations[joint_on(SIDE_RIGHT, JOINT_SHOULDER)];
    mirror_joints(SIDE_RIGHT, right, right, ARM_JOINTS);
}
