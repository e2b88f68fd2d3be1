#include "bml/body/drivers/gesture.h"

#include "bml/body/drivers/gesture_prepare.h"
#include "bml/math/hot.h"

/* The seconds before its stroke that a gesture needs the hand for, and the least that it can make do with. */
static const double HANDOVER = 0.5, LEAST_HANDOVER = 0.2;

/* Seconds in which a hand that has gestured goes back to talking. */
static const float REJOINS_TALK = 0.55F;

/* Bearings beyond which the spine, and then the feet, help an arm to aim. Outwards is positive. */
static const float EASY_ACROSS = -12 * DEGREES, EASY_OUT = 45 * DEGREES, MOST_TWIST = 38 * DEGREES;
static const float STEP_ACROSS = -65 * DEGREES, STEP_OUT = 125 * DEGREES;

/* A finger is on its target within this angle, and is getting there if it closes in by this much a second. */
static const float ON_TARGET = 6 * DEGREES, SLOWEST_CLOSING = 4 * DEGREES;

typedef struct {
    const Arm *arm;
    Side side;
} KeySource;

static void read_key(const void *source, int step, Key *key)
{
    const KeySource *from = source;
    gesture_key(from->arm, from->side, step, key);
    hold_noise_add(from->arm, key);
}

static bool wants_hand(const BodyAct *act, Side side, double now)
{
    if (act->kind != ACT_GESTURE || act->spent || (act->gesture.hands & (1U << side)) == 0 ||
        !isfinite(act->times[AT_READY]))
        return false;
    bool holds = now < act->times[AT_RELAX] && now < act->times[AT_STROKE_END] + act->gesture.options.longest_hold;
    return holds || (!act->gesture.played[side] && now < player_deadline(act->times));
}

/* A gesture that is under way makes its stroke first, and its swings, as far as that leaves time for the next. */
static bool keeps_hand(const Arm *arm, const BodyAct *next, double now)
{
    const double *times = arm->act->times;
    double stroke = times[AT_STROKE] + arm->player.delay, next_stroke = next->times[AT_STROKE];
    if (arm->player.finished || !isfinite(stroke))
        return false;
    return now < stroke + TICK ? stroke + LEAST_HANDOVER <= next_stroke : now + HANDOVER < next_stroke;
}

static bool strikes_first(const BodyAct *act, const BodyAct *other, double now)
{
    return now < act->times[AT_STROKE] && act->times[AT_STROKE] + LEAST_HANDOVER <= other->times[AT_STROKE];
}

static BodyAct *choose_act(const Arm *arms, const Inputs *in, Side side)
{
    const Arm *arm = &arms[side];
    double now = in->clock;
    BodyAct *latest = NULL, *coming = NULL;
    for (BodyAct *act = in->acts; act != NULL; act = act->next) {
        if (!wants_hand(act, side, now))
            continue;
        if (act->times[AT_START] > now)
            coming = coming == NULL || act_is_later(coming, act) ? act : coming;
        else if (latest == NULL || strikes_first(act, latest, now) ||
                 (act_is_later(act, latest) && !strikes_first(latest, act, now)))
            latest = act;
    }
    if (latest == NULL)
        return arm->act != NULL && coming != NULL && coming->times[AT_START] - now < LINGER ? coming : NULL;
    bool under_way = arm->act != NULL && arm->act != latest && wants_hand(arm->act, side, now);
    return under_way && !strikes_first(latest, arm->act, now) && keeps_hand(arm, latest, now) ? arm->act : latest;
}

static bool is_cut_in(const BodyAct *act)
{
    return act->gesture.options.may_cut_in && act->times[AT_STROKE_START] - act->times[AT_START] < 1e-4;
}

/* A gesture that comes straight from the one before leaves the hand in that one's hold until it has to set off. */
static BodyAct *after_hold(const Arm *arm, BodyAct *next, double now)
{
    if (next == NULL || arm->act == NULL || next == arm->act || !arm->player.finished)
        return next;
    double sets_off = now, transition = next->gesture.options.transition;
    if (is_cut_in(next))
        sets_off = next->times[AT_START];
    else if (transition > 0 && isfinite(next->times[AT_STROKE]))
        sets_off = fmin(next->times[AT_STROKE] - transition, arm->act->times[AT_END] - 2 * TICK);
    return now < sets_off ? arm->act : next;
}

/* A stroke that ends about where the hand is needs its preparation, or there would be nothing to see. */
static bool is_far_from_stroke(const Arm *arm, Side side)
{
    Key ready, stroke;
    gesture_key(arm, side, STEP_READY, &ready);
    gesture_key(arm, side, STEP_STROKE, &stroke);
    return track_time_between(&arm->track, &arm->track.value, &stroke) >
           0.85F * track_time_between(&arm->track, &ready, &stroke);
}

static float excess(float value, float low, float high)
{
    return value - glm_clamp(value, low, high);
}

/* A spring trails a moving goal; this leads it by as much, but not so far as to overshoot a jump. */
static float anticipated(const Spring *spring)
{
    return spring->value + within(spring->velocity * 0.14F, 3 * DEGREES);
}

static void ask_for_turns(const Inputs *in, Side side, float yaw, const GestureAct *gesture, ArmLayer *layer)
{
    float sign = outwards(side), aside = sign * yaw;
    float across = gesture->hands == HANDS_BOTH ? -EASY_OUT / 2 : EASY_ACROSS;
    layer->twist_wish = sign * within(0.12F * aside + 0.75F * excess(aside, across, EASY_OUT), MOST_TWIST);
    float from_facing = sign * angle_near(yaw + in->layers.walk.heading - in->layers.walk.facing, sign * 0.5F);
    if (gesture->has_target && excess(from_facing, STEP_ACROSS, STEP_OUT) != 0)
        layer->turn_wish = sign * excess(from_facing, -30 * DEGREES, 70 * DEGREES);
}

/* A target may jump, so it is smoothed; the chest's own motion is not, and the arm makes up for it at once. */
static void follow_target(Arm *arms, const Inputs *in, Side side, bool fresh, ArmLayer *layer)
{
    Arm *arm = &arms[side];
    const GestureAct *gesture = &arm->act->gesture;
    Placement chest = in->placed.trunk[JOINT_UPPER_CHEST], facing = {facing_of(in), chest.position};
    vec3s away = gesture->has_target ? placement_local(facing, aim_point(&gesture->target))
                                     : glms_vec3_scale(gesture->toward, 10);
    float sign = outwards(side), yaw = angle_near(yaw_of(away), sign * 0.5F), pitch = pitch_of(away);
    ask_for_turns(in, side, yaw, gesture, layer);

    yaw = sign * glm_clamp(sign * yaw, STEP_ACROSS - 0.3F, STEP_OUT + 0.3F);
    float nearness = 1 / glm_clamp(glms_vec3_norm(away), 0.7F * in->figure->arm_length, 100);
    if (fresh) {
        arm->aim_yaw = spring_at(yaw);
        arm->aim_pitch = spring_at(pitch);
        arm->aim_nearness = spring_at(nearness);
    }
    spring_step(&arm->aim_yaw, yaw, 15, 2.5F);
    spring_step(&arm->aim_pitch, pitch, 15, 2.5F);
    float distance = 1 / glm_max(spring_step(&arm->aim_nearness, nearness, 10, 5), 0.01F);
    away = glms_vec3_scale(direction_toward(anticipated(&arm->aim_yaw), anticipated(&arm->aim_pitch)), distance);
    arm->aim = point_on(side, placement_local(chest, placement_point(facing, away)));
}

/* `follows` is whether it takes the hand from a gesture that has made its stroke. */
static void play(Arm *arms, const Inputs *in, Side side, bool fresh, bool follows, ArmLayer *layer)
{
    Arm *arm = &arms[side];
    BodyAct *act = arm->act;
    if (act->gesture.aims != AIMS_NOTHING)
        follow_target(arms, in, side, fresh, layer);
    gesture_follow_head(arm, in, side);
    if (fresh) {
        player_begin(&arm->player);
        arm->chained = follows && act->gesture.options.transition > 0 && is_far_from_stroke(arm, side);
    }
    KeySource source = {arm, side};
    /* A pointing that fell short is completed by its recoil. */
    bool recoils = act->gesture.recoils && act->gesture.aims != AIMS_FINGER;
    KeySequence sequence = {.times = act->times,
                            .phases = act->phases,
                            .swings = act->gesture.swings,
                            .cycle = act->gesture.cycle,
                            .recoils = recoils,
                            .read = read_key,
                            .source = &source,
                            .cuts_in = arm->chained || is_cut_in(act),
                            .aims = act->gesture.aims == AIMS_FINGER,
                            .revised = act->owner != NULL};
    player_step(&arm->player, &arm->track, &sequence, in->clock, in->rate * TICK);
    act->gesture.played[side] |= arm->player.finished;
    arm->retracting = false;
}

/* In the time that is left of the gesture, but never in a rush nor in slow motion. */
static void leave(const Inputs *in, Arm *arm)
{
    float natural = arm->act->phases[PHASE_RETRACT];
    double left = arm->act->times[AT_END] - in->clock;
    bool on_time = in->clock >= arm->act->times[AT_RELAX] - TICK && isfinite(left);
    arm->retract_seconds = on_time ? (float)fmin(fmax(left, 0.7F * natural), 2.5F * natural) : natural;
    arm->act = NULL;
}

/* At rest, an arm goes where the posture has it or, as far as it is raised, where it talks. */
static void rest(Arm *arm, const TalkHandLayer *talk)
{
    bool moves = arm->drifting || talk->raised > 0;
    if (arm->retracting && arm->rest_seconds == 0 && arm->track.still && !moves && arm->at_rest)
        return;
    Key goal = arm->rest;
    for (int i = 0; i < ARM_CHANNELS && talk->raised > 0; i += LANES) {
        Lanes resting = lanes_load(&goal.at[i]);
        lanes_store(&goal.at[i], resting + talk->raised * (lanes_load(&talk->key.at[i]) - resting));
    }
    if (!arm->retracting || arm->rest_seconds > 0) {
        float seconds = arm->retracting ? arm->rest_seconds : arm->retract_seconds;
        seconds = glm_max(glm_lerp(seconds, REJOINS_TALK, talk->raised), LAZY_ARM * track_time_to(&arm->track, &goal));
        track_move(&arm->track, &goal, seconds, arm->retracting ? EASE_SMOOTH : EASE_LAZY);
    }
    arm->retracting = true;
    arm->rest_seconds = 0;
    arm->at_rest = !moves;
    hold_noise_add(arm, &goal);
    track_step(&arm->track, &goal, TICK);
}

static void publish(const Arm *arm, float presence, ArmLayer *layer)
{
    layer->act = arm->act;
    layer->still = arm->track.still;
    layer->struck = arm->player.step > STEP_STROKE;
    layer->seconds_left = arm->track.duration - arm->track.elapsed;
    layer->retract_seconds = arm->retract_seconds;
    layer->aim = arm->aim;
    layer->key = arm->track.value;
    const float *at = layer->key.at;
    limiters_step(&layer->torso, lanes_load(&at[ARM_TORSO]) * (Lanes){presence, presence, presence, 0}, 20);
    limiters_step(&layer->head, lanes_load(&at[ARM_HEAD]) * (Lanes){presence, presence, 0, 0}, 20);
}

void gesture_start(Arm *arms, const Inputs *in)
{
    for (Side side = 0; side < SIDE_COUNT; side++) {
        arms[side].rest = in->layers.posture.rests[side];
        track_start(&arms[side].track, ARM_CHANNELS, ARM_AGILITY, &arms[side].rest);
    }
}

HOT void gesture_step(Arm *arms, const Inputs *in, Side side, ArmLayer *layer)
{
    const PostureLayer *posture = &in->layers.posture;
    Arm *arm = &arms[side];
    if (posture->rest_seconds[side] > 0) {
        arm->rest = posture->rests[side];
        arm->rest_seconds = posture->rest_seconds[side];
    }
    hold_noise_step(arms, in, side);
    BodyAct *act = layer->occupied ? NULL : after_hold(arm, choose_act(arms, in, side), in->clock);
    bool fresh = act != arm->act, follows = arm->act != NULL && arm->player.step > STEP_STROKE;
    if (fresh && arm->act != NULL) {
        arm->act->gesture.played[side] |= follows;
        leave(in, arm);
    }
    arm->act = act;
    layer->twist_wish = layer->turn_wish = 0;
    if (act != NULL)
        play(arms, in, side, fresh, follows, layer);
    else
        rest(arm, &in->layers.talk_hands[side]);
    publish(arm, in->presence.value, layer);
}

static float finger_off(const Inputs *in, Side side, const Aim *target)
{
    const PlacedHand *hand = &in->placed.hands[side];
    vec3s aim = point_on(side, placement_local(in->placed.trunk[JOINT_UPPER_CHEST], aim_point(target)));
    return glms_vec3_angle(glms_vec3_sub(hand->fingertip, hand->knuckle), glms_vec3_sub(aim, hand->knuckle));
}

/* A finger may be out in time while the body is still turning it to its target. */
static Setback aim_setback(const Arm *arms, const Inputs *in, BodyAct *act)
{
    GestureAct *gesture = &act->gesture;
    float off = INFINITY;
    for (Side side = 0; side < SIDE_COUNT; side++)
        if (arms[side].act == act)
            off = glm_min(off, finger_off(in, side, &gesture->target));
    float closing = (gesture->aim_off - off) / TICK;
    gesture->aim_off = off;
    if (!clock_about_to_pass(in, act->times[AT_STROKE]) || act->fell_short ||
        off - 2 * TICK * glm_max(closing, 0) < ON_TARGET)
        return (Setback){0};
    if (closing < SLOWEST_CLOSING)
        return (Setback){.kind = SETBACK_SHORT, .why = "the arm cannot turn to it from where the body is"};
    return late_until(act, AT_STROKE, in->clock + glm_min((off - ON_TARGET) / closing, 0.4F) + 2 * TICK);
}

/* To hand over from the end of a hold is no loss: it is how one gesture leads into the next. */
Setback gesture_setback(const Arm *arms, const Inputs *in, BodyAct *act)
{
    static const char *const HANDS[] = {NULL, "the left hand", "the right hand", "both hands"};
    const double *times = act->times;
    const BodyAct *rival = NULL;
    unsigned lost = 0;
    bool to_prop = false;
    double stroke = -INFINITY;
    bool struck = clock_passed(in, times[AT_STROKE]);
    for (Side side = 0; side < SIDE_COUNT; side++) {
        const Arm *arm = &arms[side];
        if (!(act->gesture.hands & (1U << side)))
            continue;
        if (arm->act == act) {
            stroke = fmax(stroke, player_stroke_time(&arm->player, &arm->track, times, in->clock));
        } else if (in->layers.arms[side].occupied) {
            to_prop |= !struck;
            lost |= (unsigned)!struck << side;
        } else if (arm->act != NULL && (struck ? arm->act->times[AT_STROKE] < times[AT_RELAX] - LEAST_HANDOVER
                                               : !act->gesture.played[side])) {
            rival = arm->act;
            lost |= 1U << side;
        }
    }
    if (!struck && stroke > times[AT_STROKE] + TICK)
        return late_until(act, AT_STROKE, stroke);
    bool points = act->gesture.aims == AIMS_FINGER && act->gesture.has_target;
    if (!struck && lost == 0 && points && drive_of(in, DRIVER_GESTURES) == 1)
        return aim_setback(arms, in, act);
    if (lost == 0 || !clock_about_to_pass(in, times[AT_STROKE]))
        return (Setback){0};
    Setback setback =
        taken_by(rival, !struck && lost == act->gesture.hands ? SETBACK_LOST : SETBACK_SHORT, HANDS[lost]);
    setback.to_prop = to_prop;
    return setback;
}

void gesture_let_go(Arm *arms, const Inputs *in, ArmLayer *layers, const BodyAct *act)
{
    for (Side side = 0; side < SIDE_COUNT; side++)
        if (arms[side].act == act) {
            leave(in, &arms[side]);
            layers[side].act = NULL;
        }
}

void gesture_begin_forecast(const Arm *arms, Forecast *forecast)
{
    for (Side side = 0; side < SIDE_COUNT; side++)
        if (!track_arrived(&arms[side].track))
            forecast->hands_up_until[side] = forecast->time + arms[side].retract_seconds;
}

void gesture_counter_turn(Arm *arms, float turn)
{
    for (Arm *arm = arms; arm < arms + SIDE_COUNT; arm++)
        if (arm->act != NULL && arm->act->gesture.has_target)
            spring_shift(&arm->aim_yaw, -turn);
}
