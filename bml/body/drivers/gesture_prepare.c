#include "bml/body/drivers/gesture_prepare.h"

#include "bml/body/drivers/gesture_map.h"
#include "bml/body/drivers/gesture_poses.h"

/* The share of the way back to `ready` that a hand recoils after a stroke with nothing to follow it. */
static const float RECOIL = 0.13F;

/* How far ahead of the shoulder a pointing fingertip may be, in arm lengths. */
static const float POINTING_LENGTH = 1.45F;

static vec3s from_chest(const Forecast *forecast, const Aim *target)
{
    vec3s chest = forecast_point(forecast, forecast->in->placed.trunk[JOINT_UPPER_CHEST].position);
    return rotation_apply(rotation_yaw(-forecast->heading), glms_vec3_sub(aim_point(target), chest));
}

static Hands wanted_hands(const Gesture *gesture, const GestureRequest *request)
{
    if (request->hands != HANDS_ANY)
        return request->hands;
    bool aimed = request->target != NULL && gesture->aims != AIMS_NOTHING;
    if (gesture->hands == HANDS_BOTH || (gesture->hands != HANDS_ANY && !aimed))
        return gesture->hands;
    float left = aimed ? from_chest(request->forecast, request->target).x : gesture->toward.x;
    return left > 0.02F ? HANDS_LEFT : HANDS_RIGHT;
}

static Hands busy_hands(const Forecast *forecast)
{
    unsigned busy = 0;
    for (Side side = 0; side < SIDE_COUNT; side++)
        if (prop_of(forecast->held[side]) != NULL ||
            (forecast->reaches_until[side] > 0 && forecast->reaches_until[side] > forecast->time + 0.01))
            busy |= 1U << side;
    return (Hands)busy;
}

/* While one hand has a prop, the other makes the gestures. */
static Hands choose_hands(const Gesture *gesture, const GestureRequest *request)
{
    Hands busy = busy_hands(request->forecast);
    return busy == HANDS_LEFT || busy == HANDS_RIGHT ? (Hands)(HANDS_BOTH & ~busy) : wanted_hands(gesture, request);
}

/* Metres on the reference build, at which a point just clears its mirror image. */
static float least_from_middle(int probe)
{
    return probe <= PROBE_WRIST ? 0.038F : probe <= PROBE_LITTLE_KNUCKLE ? 0.02F : 0.014F;
}

/* With both hands in use, neither may cross the middle. */
static Key solve_on_own_side(const Figure *figure, ArmPose pose)
{
    /* Hands that lie on the body slide a little as it moves, and must not ride over each other. */
    float spare = touches_body(pose.touch) ? 0.012F : 0;
    for (int round = 0;; round++) {
        Key key = arm_solve(figure, &pose);
        ArmShape shape;
        arm_shape(figure, &key, &shape);
        float over = 0;
        for (int probe = 0; probe < PROBE_COUNT; probe++)
            over = glm_max(over,
                           (least_from_middle(probe) + spare) * figure->hand_scale - probe_at(&shape.probes, probe).x);
        if (over == 0 || round == (spare > 0 ? 5 : 2))
            return key;
        pose.offset.x += 1.03F * over / figure->arm_length;
    }
}

/* Hands that meet are parted by arms_meet instead. */
static Key solve_pose(const Figure *figure, const Fit *fit, const ArmPose *pose)
{
    return fit->mirrored && pose->touch != TOUCH_OTHER_ARM ? solve_on_own_side(figure, *pose) : arm_solve(figure, pose);
}

static void solve_keys(const Figure *figure, const Gesture *gesture, const Fit *fit, Random *random, BodyAct *act)
{
    ArmPose poses[MOST_KEYS + STROKE_SIZES];
    gesture_poses(figure, gesture, fit, random, poses);
    Key *keys = &act->keys[gesture_first_key(&act->gesture, fit->side)];
    for (int i = 0; i < gesture->key_count; i++) {
        keys[i] = solve_pose(figure, fit, &poses[i]);
        act->gesture.contacts |= (unsigned)(poses[i].touch != TOUCH_NONE) << i;
        act->gesture.hands_meet |= poses[i].touch == TOUCH_OTHER_ARM;
    }
    const ArmPose *stroke = &poses[STEP_STROKE];
    act->gesture.on_head[fit->side] = is_on_head(stroke->at) && touches_body(stroke->touch);
    bool stays = stroke->touch != TOUCH_NONE || gesture->aims == AIMS_FINGER;
    for (int size = 0; size < STROKE_SIZES; size++)
        keys[act->gesture.key_count + size] =
            stays ? keys[STEP_STROKE] : solve_pose(figure, fit, &poses[gesture->key_count + size]);
}

static void join_hands(const Figure *figure, const Gesture *const *gestures, BodyAct *act)
{
    Key *left = &act->keys[gesture_first_key(&act->gesture, SIDE_LEFT)];
    Key *right = &act->keys[gesture_first_key(&act->gesture, SIDE_RIGHT)];
    for (int i = 0; i < gestures[SIDE_LEFT]->key_count; i++)
        arms_meet(figure, (Touch[]){gestures[SIDE_LEFT]->keys[i].touch, gestures[SIDE_RIGHT]->keys[i].touch},
                  (Key *[]){&left[i], &right[i]});
}

/* A stroke that touches is the same at any amount, and stays in contact where another would recoil. */
static void complete_keys(const Gesture *gesture, const GestureAct *playing, Key *keys)
{
    bool touches = (playing->contacts >> STEP_STROKE & 1) != 0;
    for (int size = 0; touches && size < STROKE_SIZES; size++)
        keys[playing->key_count + size] = keys[STEP_STROKE];
    for (int i = ARM_SHAPE; touches && i < ARM_TOUCH; i++) /* Fingers trail, and would meet the skin too soon. */
        keys[STEP_READY].at[i] = glm_lerp(keys[STEP_READY].at[i], keys[STEP_STROKE].at[i], 0.8F);
    if (gesture->key_count == STEP_FIRST_SWING) {
        float back = gesture->repeat > 1 ? 0.7F : touches ? 0 : RECOIL;
        keys[STEP_FIRST_SWING] = keys[STEP_STROKE];
        for (int i = 0; i < ARM_SHAPE; i++)
            keys[STEP_FIRST_SWING].at[i] += (keys[STEP_READY].at[i] - keys[STEP_STROKE].at[i]) * back;
    }
    for (int i = 0; i < playing->key_count + STROKE_SIZES; i++)
        keys[i].at[ARM_TOUCH] = playing->contacts != 0;
}

static Ray ray_of(const Figure *figure, const Key *key)
{
    ArmShape shape;
    arm_shape(figure, key, &shape);
    vec3s knuckle = probe_at(&shape.probes, PROBE_INDEX_KNUCKLE);
    return (Ray){shape.shoulder, glms_vec3_sub(knuckle, shape.shoulder),
                 glms_vec3_normalize(glms_vec3_sub(probe_at(&shape.probes, PROBE_INDEX_TIP), knuckle))};
}

static Fit fit_for(const Inputs *in, const GestureAct *gesture, Side side)
{
    Fit fit = {.side = side, .paired = gesture->hands == HANDS_BOTH, .room = 1};
    if (gesture->aims != AIMS_FINGER)
        return fit;
    vec3s away = gesture->has_target ? gesture->planned_aim : glms_vec3_scale(gesture->toward, 10);
    away = glms_vec3_sub(point_on(side, away), in->figure->landmarks[LANDMARK_SHOULDER]);
    fit.room = glm_clamp(1 - 1.1F * (POINTING_LENGTH - glms_vec3_norm(away) / in->figure->arm_length), 0.45F, 1);
    fit.across = glm_smoothstep(0.15F, 0.6F, -yaw_of(away));
    return fit;
}

/* It takes longer to turn to a target that is far round, most of all across the body. */
static float time_to_turn(const GestureAct *gesture)
{
    float yaw = gesture->has_target ? yaw_of(gesture->planned_aim) : 0;
    bool across = (gesture->hands & (yaw > 0 ? HANDS_RIGHT : HANDS_LEFT)) != 0;
    return 0.65F * glm_max(fabsf(yaw) - (across ? 0.5F : 1.3F), 0);
}

/* Left to its natural times, a gesture is never short of them. */
static void allow_time(const Key *rest, const Key *keys, BodyAct *act)
{
    float amount = amount_in_style(act, act->amount), larger = sqrtf(glm_max(swing_of(amount), 1));
    Key stroke = stroke_at_amount(&act->gesture, keys, glm_max(amount, 1));
    float rising = 1.25F * arm_time_between(rest, &keys[STEP_READY]);
    float striking = arm_time_between(&keys[STEP_READY], &keys[STEP_STROKE]);
    act->phases[PHASE_PREPARE] = glm_max(act->phases[PHASE_PREPARE], larger * rising);
    act->phases[PHASE_STROKE] = glm_max(act->phases[PHASE_STROKE], larger * striking);
    act->gesture.reach_seconds = glm_max(act->gesture.reach_seconds, arm_time_between(rest, &stroke));
}

static void prepare_hands(const Forecast *forecast, const Gesture *gesture, const GestureStyle *style, Random *random,
                          BodyAct *act)
{
    const Inputs *in = forecast->in;
    GestureAct *playing = &act->gesture;
    bool both = playing->hands == HANDS_BOTH;
    const Gesture *gestures[] = {both && gesture->other != NULL ? gesture->other : gesture, gesture};
    Side first = playing->hands == HANDS_RIGHT ? SIDE_RIGHT : SIDE_LEFT, last = both ? SIDE_RIGHT : first;
    Variation variation = variation_draw(random);
    for (Side side = first; side <= last; side++) {
        Fit fit = fit_for(in, playing, side);
        fit.mirrored = both && gesture->other == NULL;
        fit.style = style;
        fit.variation = &variation;
        solve_keys(in->figure, gestures[side], &fit, random, act);
    }
    if (both)
        join_hands(in->figure, gestures, act);
    for (Side side = first; side <= last; side++) {
        Key *keys = &act->keys[gesture_first_key(playing, side)];
        complete_keys(gestures[side], playing, keys);
        if (playing->options.additive)
            playing->options.standing[side] = arm_solve(in->figure, &in->config->standing->arms[side]);
        for (int i = 0; i < 2 && playing->aims != AIMS_NOTHING; i++)
            playing->rays[side][i] = ray_of(in->figure, &keys[STEP_STROKE + i]);
        allow_time(&forecast->rests[side], keys, act);
    }
}

static BodyAct *prepare(const Inputs *in, const Gesture *gesture, const GestureRequest *request)
{
    bool written_swings = gesture->key_count > STEP_FIRST_SWING;
    int key_count = written_swings ? gesture->key_count : STEP_FIRST_SWING + 1, cycle = key_count - STEP_STROKE;
    Hands hands = choose_hands(gesture, request);
    BodyAct *act = act_create(ACT_GESTURE, (hands == HANDS_BOTH ? SIDE_COUNT : 1) * (size_t)(key_count + STROKE_SIZES));
    bool has_target = request->target != NULL && gesture->aims != AIMS_NOTHING;
    act->gesture =
        (GestureAct){.hands = hands,
                     .aims = has_target || glms_vec3_norm2(gesture->toward) > 0 ? gesture->aims : AIMS_NOTHING,
                     .has_target = has_target,
                     .target = has_target ? *request->target : (Aim){0},
                     .planned_aim = has_target ? from_chest(request->forecast, request->target) : xyz(0, 0, 0),
                     .planned_posture = forecast_posture_code(request->forecast),
                     .planned_busy = busy_hands(request->forecast),
                     .toward = gesture->toward,
                     .key_count = key_count,
                     .swings = gesture->repeat * cycle - 1,
                     .cycle = gesture->repeat > 1 ? cycle : 0,
                     .recoils = !written_swings && gesture->repeat == 1};
    body_set_amount(act, request->amount);
    GestureStyle style = gesturing_style(in->config, request);
    act->gesture.options = gesturing_options(in->config, request, &style);
    act->gesture.options.additive &= act->gesture.aims != AIMS_FINGER; /* A finger must meet its target. */

    Random random = {request->seed};
    float tempo = random_range(&random, 0.94F, 1.06F) / style.speed;
    for (int phase = 0; phase < PHASE_COUNT; phase++)
        act->phases[phase] = gesture->phases[phase] * tempo;
    prepare_hands(request->forecast, gesture, &style, &random, act);
    act->gesture.turn_seconds = time_to_turn(&act->gesture);
    act->phases[PHASE_PREPARE] += act->gesture.turn_seconds;
    return act;
}

/* Greta asks for resting poses of the arms as gestures. NULL if there is no such pose. */
static BodyAct *prepare_pose(const Inputs *in, const char *name, const GestureRequest *request)
{
    const Attitude *pose = library_find(&in->config->poses, name, NULL, NULL);
    if (pose == NULL || !pose->has_arm[SIDE_LEFT] || !pose->has_arm[SIDE_RIGHT])
        return NULL;
    Gesture sides[SIDE_COUNT];
    for (Side side = 0; side < SIDE_COUNT; side++) {
        ArmPose arm = pose->arms[side];
        sides[side] = (Gesture){.hands = HANDS_BOTH,
                                .phases = {0.6F, 0, 0.35F, 0.1F, 1.2F, 0.9F},
                                .repeat = 1,
                                .key_count = STEP_FIRST_SWING,
                                .keys = {arm, arm}};
        sides[side].keys[STEP_READY].offset = glms_vec3_add(arm.offset, xyz(0.12F, 0, 0.1F));
        sides[side].keys[STEP_READY].touch = TOUCH_NONE;
    }
    sides[SIDE_RIGHT].other = &sides[SIDE_LEFT];
    return prepare(in, &sides[SIDE_RIGHT], request);
}

/* A type may also be a gesture in its own right, as YOU is. One with no variants has nothing to choose. */
static const Gesture *of_type(const BodyConfig *config, const Gesture *gesture, const char *type, Problem *problem)
{
    if (type == NULL)
        return gesture;
    const Gesture *variant = library_find(&gesture->types, type, NULL, NULL);
    if (variant == NULL)
        variant = library_find(&config->gestures, type, NULL, NULL);
    if (variant != NULL)
        return variant;
    return gesture->types.count > 0 ? library_find(&gesture->types, type, "gesture type", problem) : gesture;
}

BodyAct *gesture_prepare(const GestureRequest *request, Problem *problem)
{
    const Inputs *in = request->forecast->in;
    const BodyConfig *config = in->config;
    const Mapping *mapping = request->name == NULL ? gesturing_look_up(in, request) : NULL;
    gesturing_check_names(config, request, mapping);
    if (mapping != NULL && mapping->clip != NULL) {
        problem_set(problem, 0, "gestureMap.%.64s names the clip \"%.64s\", which is not in \"clips\"", request->lexeme,
                    mapping->clip);
        return NULL;
    }
    const char *name = request->name != NULL ? request->name : request->lexeme;
    const Gesture *gesture = mapping != NULL ? mapping->gesture : library_find(&config->gestures, name, NULL, NULL);
    if (gesture == NULL) {
        BodyAct *act = prepare_pose(in, name, request);
        if (act == NULL)
            gesturing_explain_absence(config, request, problem);
        return act;
    }
    GestureRequest mapped = *request;
    if (mapping != NULL && mapping->hands != HANDS_ANY)
        mapped.hands = mapping->hands;
    gesture = of_type(config, gesture, mapping != NULL && mapping->type != NULL ? NULL : request->type, problem);
    return gesture != NULL ? prepare(in, gesture, &mapped) : NULL;
}

bool body_gesture_lacks_hands(const BodyAct *act, Hands hands)
{
    return act->kind == ACT_GESTURE && (act->gesture.planned_busy & hands) != 0;
}

bool gesture_is_outdated(const Forecast *forecast, const BodyAct *act)
{
    const GestureAct *gesture = &act->gesture;
    vec3s aim = gesture->has_target ? from_chest(forecast, &gesture->target) : gesture->planned_aim;
    return gesture->planned_posture != forecast_posture_code(forecast) ||
           gesture->planned_busy != busy_hands(forecast) ||
           glms_vec3_distance(aim, gesture->planned_aim) > 0.2F * glms_vec3_norm(gesture->planned_aim) + 0.05F;
}

/* A hand that is already up may be anywhere, so whether it is in time is found out as it plays. */
Needs gesture_plan(const Forecast *forecast, const BodyAct *act, const double *times)
{
    const GestureAct *gesture = &act->gesture;
    bool rests = true;
    for (Side side = 0; side < SIDE_COUNT; side++)
        rests &= !(gesture->hands & (1U << side)) || forecast->hands_up_until[side] <= forecast->time;
    double given = times[AT_STROKE] - times[AT_START];
    double least = player_least_seconds(rests ? gesture->reach_seconds : 2 * TICK, given);
    if (gesture->aims == AIMS_FINGER && rests)
        least = fmax(least, gesture->reach_seconds + gesture->turn_seconds);
    return (Needs){AT_STROKE, least, INFINITY, 0};
}

void gesture_add_to_forecast(Forecast *forecast, const BodyAct *act, const double *times)
{
    for (Side side = 0; side < SIDE_COUNT; side++)
        if (act->gesture.hands & (1U << side))
            forecast->hands_up_until[side] = fmax(forecast->hands_up_until[side], times[AT_RELAX] + LINGER);
}
