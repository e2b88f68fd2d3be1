/* Makes a written gesture into keys for one body and one playing. */
#include "bml/body/state.h"

/* The share of the way back to `ready` that a hand recoils after a stroke with nothing to follow it. */
static const float RECOIL = 0.13F;

/* How far ahead of the shoulder a pointing fingertip may be, in arm lengths. */
static const float POINTING_LENGTH = 1.45F;

/* What an arm can aim at from its shoulder. Outwards is positive. */
static const float AIM_ACROSS = -48 * DEGREES, AIM_OUT = 105 * DEGREES;

static vec3s from_chest(const Body *body, const Aim *target)
{
    return rotation_apply(rotation_yaw(-body->legs.heading),
                          glms_vec3_sub(aim_point(target), body->trunk[JOINT_UPPER_CHEST].position));
}

static Hands choose_hands(const Body *body, const Gesture *gesture, const GestureRequest *request)
{
    if (request->hands != HANDS_ANY)
        return request->hands;
    bool aimed = request->target != NULL && gesture->aims != AIMS_NOTHING;
    if (gesture->hands == HANDS_BOTH || (gesture->hands != HANDS_ANY && !aimed))
        return gesture->hands;
    float left = aimed ? from_chest(body, request->target).x : gesture->toward.x;
    return left > 0.02F ? HANDS_LEFT : HANDS_RIGHT;
}

/* With both hands in use, neither may cross the middle. */
static Key solve_on_own_side(const Figure *figure, ArmPose pose)
{
    for (int round = 0;; round++) {
        Key key = arm_solve(figure, &pose);
        ArmShape shape;
        arm_shape(figure, &key, (Dodge){0}, &shape);
        float over = 0;
        for (int probe = 0; probe < PROBE_COUNT; probe++)
            over = glm_max(over, 0.025F * figure->hand_scale - shape.probes[probe].x);
        if (over == 0 || round == 2)
            return key;
        pose.offset.x += 1.1F * over / figure->arm_length;
    }
}

/* The whole gesture is shifted a little and each key a little more, but less so where the hand is near its landmark. */
static void solve_keys(const Body *body, const Gesture *gesture, bool both, float room, Random *random, Key *keys)
{
    vec3s shift = xyz(random_range(random, -1, 1), random_range(random, -1, 1), random_range(random, -1, 1));
    float elbow = random_range(random, -4, 4) * DEGREES, curl = random_range(random, 0.9F, 1.1F);
    for (int i = 0; i < gesture->key_count; i++) {
        ArmPose pose = gesture->keys[i];
        float freedom = 0.05F * glm_min(glms_vec3_norm(pose.offset) + 0.1F, 0.7F);
        for (int axis = 0; axis < 3; axis++)
            pose.offset.raw[axis] += freedom * (shift.raw[axis] + random_range(random, -0.35F, 0.35F));
        pose.offset.z *= room;
        pose.elbow += elbow;
        for (int angle = SHAPE_FINGERS; angle < SHAPE_SIZE; angle++)
            pose.shape[angle] = glm_min(pose.shape[angle] * curl, 105 * DEGREES);
        keys[i] = both ? solve_on_own_side(&body->figure, pose) : arm_solve(&body->figure, &pose);
    }
    if (gesture->key_count > STEP_FIRST_SWING)
        return;
    bool repeats = gesture->repeat > 1;
    keys[STEP_FIRST_SWING] = keys[STEP_STROKE];
    for (int i = 0; i < ARM_SHAPE; i++)
        keys[STEP_FIRST_SWING].at[i] += (keys[STEP_READY].at[i] - keys[STEP_STROKE].at[i]) * (repeats ? 0.7F : RECOIL);
}

static Ray ray_of(const Figure *figure, const Key *key)
{
    ArmShape shape;
    arm_shape(figure, key, (Dodge){0}, &shape);
    vec3s knuckle = shape.probes[PROBE_INDEX_KNUCKLE];
    return (Ray){shape.shoulder, glms_vec3_sub(knuckle, shape.shoulder),
                 glms_vec3_normalize(glms_vec3_sub(shape.probes[PROBE_INDEX_TIP], knuckle))};
}

/* The share of its reach that a gesture keeps, so that a finger stops short of a near target. */
static float room_for(const Body *body, const Gesture *gesture, const Aim *target, Side side)
{
    if (target == NULL || gesture->aims != AIMS_FINGER)
        return 1;
    vec3s shoulder = point_on(side, body->figure.landmarks[LANDMARK_SHOULDER]);
    float distance = glms_vec3_distance(from_chest(body, target), shoulder) / body->figure.arm_length;
    return glm_clamp(1 - 1.1F * (POINTING_LENGTH - distance), 0.45F, 1);
}

static float swing_of(float amount)
{
    return amount > 1 ? 1 + 0.5F * (amount - 1) : 0.2F + 0.8F * amount;
}

/* Left to its natural times, a gesture is never short of them. */
static void allow_time(const Arm *arm, const Key *keys, BodyAct *act)
{
    float larger = sqrtf(glm_max(swing_of(act->amount), 1));
    float rising = 1.25F * track_time_between(&arm->track, &arm->rest, &keys[STEP_READY]);
    float striking = track_time_between(&arm->track, &keys[STEP_READY], &keys[STEP_STROKE]);
    act->phases[PHASE_PREPARE] = glm_max(act->phases[PHASE_PREPARE], larger * rising);
    act->phases[PHASE_STROKE] = glm_max(act->phases[PHASE_STROKE], larger * striking);
}

static BodyAct *prepare(const Body *body, const Gesture *gesture, const GestureRequest *request)
{
    bool written_swings = gesture->key_count > STEP_FIRST_SWING;
    int key_count = written_swings ? gesture->key_count : STEP_FIRST_SWING + 1, cycle = key_count - STEP_STROKE;
    BodyAct *act = act_create(ACT_GESTURE, SIDE_COUNT * (size_t)key_count);
    bool has_target = request->target != NULL && gesture->aims != AIMS_NOTHING;
    act->gesture =
        (GestureAct){.hands = choose_hands(body, gesture, request),
                     .aims = has_target || glms_vec3_norm2(gesture->toward) > 0 ? gesture->aims : AIMS_NOTHING,
                     .has_target = has_target,
                     .target = has_target ? *request->target : (Aim){0},
                     .toward = gesture->toward,
                     .key_count = key_count,
                     .swings = gesture->repeat * cycle - 1,
                     .cycle = gesture->repeat > 1 ? cycle : 0,
                     .recoils = !written_swings && gesture->repeat == 1};
    body_set_amount(act, request->amount);

    Random random = {request->seed};
    float tempo = random_range(&random, 0.94F, 1.06F);
    for (int phase = 0; phase < PHASE_COUNT; phase++)
        act->phases[phase] = gesture->phases[phase] * tempo;
    /* It takes longer to turn to a target that is far round, most of all across the body. */
    float round = has_target ? yaw_of(from_chest(body, request->target)) : 0;
    bool across = (act->gesture.hands & (round > 0 ? HANDS_RIGHT : HANDS_LEFT)) != 0;
    act->phases[PHASE_PREPARE] += 0.65F * glm_max(fabsf(round) - (across ? 0.5F : 1.3F), 0);

    for (Side side = 0; side < SIDE_COUNT; side++) {
        if ((act->gesture.hands & (1U << side)) == 0)
            continue;
        Key *keys = &act->keys[side * key_count];
        float room = room_for(body, gesture, request->target, side);
        solve_keys(body, gesture, act->gesture.hands == HANDS_BOTH, room, &random, keys);
        for (int i = 0; i < 2; i++)
            act->gesture.rays[side][i] = ray_of(&body->figure, &keys[STEP_STROKE + i]);
        allow_time(&body->arms[side], keys, act);
    }
    return act;
}

BodyAct *body_prepare_gesture(Body *body, const GestureRequest *request, Problem *problem)
{
    const Library *gestures = &body->config->gestures;
    const Gesture *gesture = library_find(gestures, request->lexeme, "gesture", problem);
    if (gesture != NULL && request->type != NULL) {
        /* A type may also be a gesture in its own right, as YOU is. One with no variants has nothing to choose. */
        const Gesture *variant = library_find(&gesture->types, request->type, NULL, NULL);
        if (variant == NULL)
            variant = library_find(gestures, request->type, NULL, NULL);
        if (variant != NULL || gesture->types.count > 0)
            gesture = variant != NULL ? variant : library_find(&gesture->types, request->type, "gesture type", problem);
    }
    return gesture != NULL ? prepare(body, gesture, request) : NULL;
}

BodyAct *body_prepare_pointing(Body *body, const Aim *target, Hands hands, uint64_t seed)
{
    return prepare(body, body->config->pointing,
                   &(GestureRequest){.hands = hands, .target = target, .amount = 1, .seed = seed});
}

/* The turn about the shoulder that sends the finger's ray through the target. */
static versors aiming_turn(const GestureAct *gesture, const Ray *ray, vec3s target)
{
    vec3s away = glms_vec3_sub(target, ray->shoulder);
    float yaw = glm_clamp(angle_near(yaw_of(away), 0.5F), AIM_ACROSS, AIM_OUT), pitch = pitch_of(away);
    if (gesture->aims == AIMS_ARM) {
        float turn = gesture->hands == HANDS_BOTH ? within(0.4F * yaw, 0.3F) : 0.75F * glm_max(yaw, -0.6F);
        return rotation_toward(turn, 0.4F * pitch);
    }
    float distance = glm_max(glms_vec3_norm(away), 1.15F * glms_vec3_norm(ray->start));
    float behind = glms_vec3_dot(ray->start, ray->direction);
    float length = sqrtf(behind * behind + distance * distance - glms_vec3_norm2(ray->start)) - behind;
    vec3s hit = moved(ray->start, ray->direction, length);
    return glms_quat_mul(rotation_toward(yaw, pitch - pitch_of(hit)), rotation_yaw(-yaw_of(hit)));
}

void gesture_key(const Arm *arm, Side side, int step, Key *key)
{
    const BodyAct *act = arm->act;
    const GestureAct *gesture = &act->gesture;
    const Key *keys = &act->keys[side * gesture->key_count], *stroke = &keys[STEP_STROKE];
    int index = step <= STEP_STROKE ? step : STEP_STROKE + (step - STEP_STROKE) % (gesture->key_count - STEP_STROKE);

    /* Amount scales the swings about the stroke's pose. That pose carries the meaning, so it gives way last. */
    float amount = act->eased_amount.value, missing = glm_max(1 - amount, 0);
    float swing = swing_of(amount);
    if (gesture->aims == AIMS_FINGER && gesture->recoils && step > STEP_STROKE)
        swing = 1; /* Its ray was measured as written. */
    float extent = gesture->aims == AIMS_FINGER ? 1 : 1 - missing * missing * missing;
    if (step >= STEP_FIRST_SWING && gesture->cycle > 0)
        swing *= 0.9F + 0.1F * random_noise(act->serial, 0.37 * step);
    for (int i = 0; i < MOST_CHANNELS; i++) {
        float value = stroke->at[i] + (keys[index].at[i] - stroke->at[i]) * (i < ARM_SHAPE ? swing : 1);
        key->at[i] = arm->rest.at[i] + (value - arm->rest.at[i]) * extent;
    }
    if (gesture->aims != AIMS_NOTHING)
        arm_turn(key, aiming_turn(gesture, &gesture->rays[side][gesture->recoils && step > STEP_STROKE], arm->aim));
}
