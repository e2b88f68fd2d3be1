/* Makes a written gesture into keys for one body and one playing. */
#include "bml/body/state.h"

/* The share of the way back to `ready` that a hand recoils after a stroke with nothing to follow it. */
static const float RECOIL = 0.13F;

/* How far ahead of the shoulder a pointing fingertip may be, in arm lengths. */
static const float POINTING_LENGTH = 1.45F;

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

/* The whole gesture is shifted a little and each key a little more, but less so where the hand is near its landmark. */
static void solve_keys(const Body *body, const Gesture *gesture, float room, Random *random, Key *keys)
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
        keys[i] = arm_solve(&body->figure, &pose);
    }
    if (gesture->key_count > STEP_FIRST_SWING)
        return;
    bool repeats = gesture->repeat > 1;
    keys[STEP_FIRST_SWING] = keys[STEP_STROKE];
    for (int i = 0; i < ARM_SHAPE; i++)
        keys[STEP_FIRST_SWING].at[i] += (keys[STEP_READY].at[i] - keys[STEP_STROKE].at[i]) * (repeats ? 0.7F : RECOIL);
}

static void measure_ray(const Figure *figure, const Key *stroke, Side side, GestureAct *gesture)
{
    ArmShape shape;
    arm_shape(figure, stroke, (Dodge){0}, &shape);
    vec3s knuckle = shape.probes[PROBE_INDEX_KNUCKLE];
    gesture->shoulder[side] = shape.shoulder;
    gesture->ray_start[side] = glms_vec3_sub(knuckle, shape.shoulder);
    gesture->ray[side] = glms_vec3_normalize(glms_vec3_sub(shape.probes[PROBE_INDEX_TIP], knuckle));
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
    if (has_target && fabsf(yaw_of(from_chest(body, request->target))) > 110 * DEGREES)
        act->phases[PHASE_PREPARE] += 0.9F; /* It must turn round first. */

    for (Side side = 0; side < SIDE_COUNT; side++) {
        if ((act->gesture.hands & (1U << side)) == 0)
            continue;
        Key *keys = &act->keys[side * key_count];
        solve_keys(body, gesture, room_for(body, gesture, request->target, side), &random, keys);
        measure_ray(&body->figure, &keys[STEP_STROKE], side, &act->gesture);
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

/* A spring trails a moving goal; this leads it by as much, but not so far as to overshoot a jump. */
static float anticipated(const Spring *spring)
{
    return spring->value + within(spring->velocity * 0.14F, 3 * DEGREES);
}

/* The turn about the shoulder that sends the finger's ray through the target. */
static versors aiming_turn(const Arm *arm, Side side)
{
    const GestureAct *gesture = &arm->act->gesture;
    float yaw = anticipated(&arm->aim_yaw), pitch = anticipated(&arm->aim_pitch);
    if (gesture->aims == AIMS_ARM)
        return rotation_toward(gesture->hands == HANDS_BOTH ? within(0.4F * yaw, 0.3F) : 0.75F * glm_max(yaw, -0.6F),
                               0.4F * pitch);
    vec3s start = gesture->ray_start[side], ray = gesture->ray[side];
    float distance = glm_max(1 / arm->aim_nearness.value, 1.15F * glms_vec3_norm(start));
    float behind = glms_vec3_dot(start, ray);
    vec3s hit = moved(start, ray, sqrtf(behind * behind + distance * distance - glms_vec3_norm2(start)) - behind);
    return glms_quat_mul(rotation_toward(yaw, pitch - pitch_of(hit)), rotation_yaw(-yaw_of(hit)));
}

void gesture_key(const Arm *arm, Side side, int step, Key *key)
{
    const BodyAct *act = arm->act;
    const GestureAct *gesture = &act->gesture;
    const Key *keys = &act->keys[side * gesture->key_count], *stroke = &keys[STEP_STROKE];
    int index = step <= STEP_STROKE ? step : STEP_STROKE + (step - STEP_STROKE) % (gesture->key_count - STEP_STROKE);
    if (gesture->aims == AIMS_FINGER && gesture->recoils && step > STEP_STROKE)
        index = STEP_STROKE;

    /* Amount scales the swings about the stroke's pose. That pose carries the meaning, so it gives way last. */
    float amount = act->eased_amount.value, missing = glm_max(1 - amount, 0);
    float swing = amount > 1 ? 1 + 0.5F * (amount - 1) : 1 - 0.8F * missing;
    float extent = gesture->aims == AIMS_FINGER ? 1 : 1 - missing * missing * missing;
    if (step >= STEP_FIRST_SWING && gesture->cycle > 0)
        swing *= 0.9F + 0.1F * random_noise(act->serial, 0.37 * step);
    for (int i = 0; i < ARM_CHANNELS; i++) {
        float value = stroke->at[i] + (keys[index].at[i] - stroke->at[i]) * (i < ARM_SHAPE ? swing : 1);
        key->at[i] = arm->rest.at[i] + (value - arm->rest.at[i]) * extent;
    }
    if (gesture->aims != AIMS_NOTHING)
        arm_turn(key, aiming_turn(arm, side));
}
