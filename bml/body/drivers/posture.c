#include "bml/body/drivers/posture.h"

#include "bml/body/pipeline/seat.h"

#include <string.h>

/* Seconds: what a stance adds for each leg length that the hips move, and the quickest change. */
static const float DROP_SECONDS = 2, QUICKEST_POSE = 0.5F;

/* A walk that has just ended goes on by as much as this many seconds of its speed. */
static const float COASTING = 0.17F;

/* Times its natural length: any slower would be slow motion. */
static const float SLOWEST = 3;

/* In place of an act's serial, for a posture that was taken at once. */
static const uint64_t TAKEN_AT_ONCE = UINT64_MAX;

bool posture_read_request(const BodyConfig *config, const PostureRequest *request, PostureMix *mix, Problem *problem)
{
    *mix = (PostureMix){0};
    if (request->stance != NULL) {
        const Attitude *stance = library_find(&config->stances, request->stance, "stance", problem);
        if (stance == NULL || (request->seat != NULL && !seat_suits(stance, request->seat, problem)))
            return false;
        mix->stance = *stance;
        mix->seat = prop_ref(request->seat);
        mix->slots = SLOT_BIT(SLOT_STANCE);
    }
    for (size_t i = 0; i < request->part_count; i++)
        if (!posture_add_part(config, &request->parts[i], mix, problem))
            return false;
    return true;
}

BodyAct *posture_prepare(const Forecast *present, const PostureRequest *request, Problem *problem)
{
    PostureMix mix;
    if (!posture_read_request(present->in->config, request, &mix, problem))
        return NULL;
    BodyAct *act = act_create(ACT_POSTURE, 0);
    act->lasting = request->lasting;
    act->mix = memory_zeroed(1, sizeof mix);
    *act->mix = mix;
    posture_plan(present, act);
    return act;
}

void posture_reset(Posture *posture, const Inputs *in)
{
    posture->resting = (PostureMix){.stance = *in->config->standing};
    posture->return_seconds = POSE_SECONDS;
    posture->unasked = false;
}

void posture_refit(Posture *posture, const Inputs *in)
{
    if (posture->resting.serials[SLOT_STANCE] == 0)
        posture->resting.stance = *in->config->standing;
    posture->stale = true;
    posture->unasked = false;
}

static void make_resting(Posture *posture, BodyAct *act)
{
    act->spent = true;
    posture->unasked = false;
    posture_lay_over(&posture->resting, act->mix, act->mix->slots, act->serial);
}

void posture_let_go(Posture *posture, const Inputs *in, BodyAct *act)
{
    if (act->lasting && !act->spent && clock_reached(in, act->times[AT_END]))
        make_resting(posture, act);
}

static bool is_walking(const Inputs *in)
{
    return in->layers.walk.travelling || in->layers.walk.pace > 0.3F;
}

/* The latest act to claim each slot. A walk keeps the stance and the legs for itself. */
static void find_claims(Posture *posture, const Inputs *in, const BodyAct **claims)
{
    unsigned open = is_walking(in) ? ~(SLOT_BIT(SLOT_STANCE) | LEG_BITS) : ~0U;
    for (BodyAct *act = in->acts; act != NULL; act = act->next) {
        if (act->kind != ACT_POSTURE || act->spent || in->clock < act->times[AT_START])
            continue;
        if (act->lasting && in->clock >= act->times[AT_END])
            make_resting(posture, act);
        if (in->clock >= act->times[AT_RELAX]) {
            if (in->clock < act->times[AT_RELAX] + 2 * TICK && isfinite(act->times[AT_END]))
                posture->return_seconds = (float)fmin(act->times[AT_END] - in->clock, SLOWEST * act->phases[2]);
            continue;
        }
        for (int slot = 0; slot < SLOT_COUNT; slot++)
            if ((act->mix->slots & open & SLOT_BIT(slot)) != 0 && act_is_later(act, claims[slot]))
                claims[slot] = act;
    }
    if (open != ~0U)
        posture_stand_up(in->config, &posture->resting);
}

static void aim_arms(Posture *posture, const Inputs *in, PostureLayer *layer, const PostureMix *mix, float seconds)
{
    for (Side side = 0; side < SIDE_COUNT; side++) {
        Key rest = posture_arm_rest(in->figure, mix, &posture->goal, side);
        float change = 0;
        for (int i = 0; i < ARM_CHANNELS; i++)
            change += fabsf(rest.at[i] - layer->rests[side].at[i]);
        layer->rests[side] = rest;
        layer->holds_arm[side] = mix->pose.has_arm[side];
        layer->rest_seconds[side] = change > 0 ? seconds : 0;
    }
}

static PostureMix fitted(const Inputs *in, PostureMix mix)
{
    const WalkLayer *walk = &in->layers.walk;
    seat_fit(in, &mix, moved(walk->position, walk->velocity, COASTING), walk->facing);
    return mix;
}

static void aim_for(Posture *posture, const Inputs *in, PostureLayer *layer, const PostureMix *mix, float seconds)
{
    layer->seat = mix->seat;
    const Attitude *stance = &mix->stance, *pose = &mix->pose;
    Key *goal = &posture->goal;
    *goal = posture_goal(mix);
    for (Side side = 0; side < SIDE_COUNT; side++) {
        FootPlace a = stance->feet[side], b = pose->feet[side];
        layer->feet[side] = (FootPlace){a.out + b.out, a.forward + (stance->lying ? glm_min(b.forward, 0) : b.forward),
                                        a.turn + b.turn};
    }
    bool at_once = posture->track.channels == 0;
    if (at_once)
        track_start(&posture->track, POSTURE_CHANNELS, POSTURE_AGILITY, goal);
    seconds = glm_max(seconds, track_time_to(&posture->track, goal));
    track_move(&posture->track, goal, seconds, EASE_SMOOTH);
    aim_arms(posture, in, layer, mix, seconds);
    table_hands_aim(posture->table_hands, in, layer, &posture->aimed, mix, at_once ? 0 : seconds);
    posture->at_table = posture->table_hands[SIDE_LEFT].rests || posture->table_hands[SIDE_RIGHT].rests;
}

static bool is_claimed(const Posture *posture, Slot slot)
{
    return posture->shown[slot] != posture->resting.serials[slot];
}

static bool has_leg(const Posture *posture, Side side)
{
    FootPlace foot = posture->resting.pose.feet[side];
    return is_claimed(posture, SLOT_LEG + side) || foot.out != 0 || foot.forward != 0 || foot.turn != 0;
}

/* A lasting shift back to plain standing gives everything back. */
static unsigned posed_regions(const Posture *posture)
{
    const Attitude *pose = &posture->resting.pose;
    const bool posed[REGION_COUNT] = {
        [REGION_LEGS] = has_leg(posture, SIDE_LEFT) || has_leg(posture, SIDE_RIGHT),
        [REGION_SPINE] = is_claimed(posture, SLOT_TORSO) || glms_vec3_norm2(pose->torso) > 0,
        [REGION_HEAD] = is_claimed(posture, SLOT_HEAD) || glms_vec3_norm2(pose->head) > 0,
        [REGION_ARM] = is_claimed(posture, SLOT_ARM) || pose->has_arm[SIDE_LEFT],
        [REGION_ARM + 1] = is_claimed(posture, SLOT_ARM + 1) || pose->has_arm[SIDE_RIGHT]};
    unsigned regions = is_claimed(posture, SLOT_STANCE) ? STANCE_REGIONS : 0;
    for (Region region = 0; region < REGION_COUNT; region++)
        regions |= (unsigned)posed[region] << region;
    return regions;
}

static void follow_claims(Posture *posture, const Inputs *in, PostureLayer *layer)
{
    bool unasked = !in->layers.walk.travelling && in->layers.walk.pace == 0, was_unasked = posture->unasked;
    for (const BodyAct *act = in->acts; act != NULL && unasked; act = act->next)
        unasked = act->kind != ACT_POSTURE;
    if (unasked && was_unasked)
        return;
    const BodyAct *claims[SLOT_COUNT] = {0};
    find_claims(posture, in, claims);
    const BodyAct *newest = NULL;
#pragma GCC unroll 7
    for (int slot = 0; slot < SLOT_COUNT; slot++) {
        uint64_t serial = claims[slot] != NULL ? claims[slot]->serial : posture->resting.serials[slot];
        if (serial != posture->shown[slot] && claims[slot] != NULL && act_is_later(claims[slot], newest))
            newest = claims[slot];
        posture->stale |= serial != posture->shown[slot];
        posture->shown[slot] = serial;
    }
    posture->unasked = unasked;
    layer->posed = posed_regions(posture);
    if (!posture->stale)
        return;
    PostureMix mix = posture->resting;
    for (int slot = 0; slot < SLOT_COUNT; slot++)
        if (claims[slot] != NULL)
            posture_lay_over(&mix, claims[slot]->mix, SLOT_BIT(slot), claims[slot]->serial);
    bool arriving = newest != NULL && newest->times[AT_READY] > in->clock;
    double seconds =
        arriving ? fmin(newest->times[AT_READY] - in->clock, SLOWEST * newest->phases[0]) : posture->return_seconds;
    posture->aimed = mix;
    mix = fitted(in, mix);
    aim_for(posture, in, layer, &mix, glm_max((float)seconds, QUICKEST_POSE));
    posture->stale = false;
    posture->return_seconds = POSE_SECONDS;
}

/* Half a wave of a sine, as `share` goes from 0 to 1. */
static float arch(float share)
{
    return halves_of(lanes_of(2 * GLM_PIf * glm_min(share, 1 - share))).sine[0];
}

void posture_step(Posture *posture, const Inputs *in, PostureLayer *layer)
{
    layer->rest_seconds[SIDE_LEFT] = layer->rest_seconds[SIDE_RIGHT] = 0;
    follow_claims(posture, in, layer);
    if (posture->at_table && in->begun)
        table_hands_step(posture->table_hands, in, layer);
    layer->still =
        posture->track.still && in->layers.walk.pace == 0 && layer->brace.value == 0 && layer->balance.value == 0;
    if (layer->still)
        return;
    track_step(&posture->track, &posture->goal, TICK);
    const float *now = memcpy(layer->channels, posture->track.value.at, sizeof layer->channels);
    layer->seconds = posture->track.duration;
    layer->elapsed = posture->track.elapsed;

    /* To lie down it squats, sits and then lies back. It leans over its feet on any way down or up. */
    float lying = glm_clamp_zo(now[POSTURE_LYING]), squat = arch(glm_min(lying / 0.8F, 1));
    layer->drop = 1 - (1 - now[POSTURE_DROP]) * (1 - lying) * (1 - 0.5F * lying);
    layer->back = now[POSTURE_BACK] - 0.1F * squat * squat;
    layer->recline = GLM_PI_2f * glm_smoothstep(0.5F, 1, lying);
    layer->upright = 1 - glm_smoothstep(0, 0.3F, layer->drop);
    float moving = glm_max(1.1F * fabsf(posture->track.velocity.at[POSTURE_DROP]) * (1 - lying), 0.6F * squat);
    float hurry = in->layers.walk.pace * (0.04F + 0.14F * in->layers.walk.running.value);
    spring_step(&layer->brace, glm_max(glm_min(1.5F * moving, 0.7F), arch(lying)), 14, 4);
    spring_step(&layer->balance, glm_min(moving, 0.6F) + hurry, 12, 2);
}

void posture_notice_props(Posture *posture, const Inputs *in)
{
    const WalkLayer *walk = &in->layers.walk;
    PropRef seat = posture->resting.seat;
    if (seat.prop != NULL && !seat_is_at(in, seat, walk->position, walk->facing))
        posture_stand_up(in->config, &posture->resting);
    if (posture->goal.at[POSTURE_DROP] == 0)
        return;
    PostureMix mix = fitted(in, posture->aimed);
    Key goal = posture_goal(&mix);
    float change = 0;
    for (int i = 0; i < POSTURE_CHANNELS; i++)
        change += fabsf(goal.at[i] - posture->goal.at[i]);
    for (Side side = 0; side < SIDE_COUNT; side++) {
        Key rest = posture_arm_rest(in->figure, &mix, &goal, side);
        for (int i = 0; i < ARM_CHANNELS; i++)
            change += fabsf(rest.at[i] - posture->table_hands[side].on.at[i]);
    }
    posture->stale |= change > 0.02F;
    posture->unasked = false;
}

void posture_begin_in(Posture *posture, const Inputs *in, PostureLayer *layer, const PostureMix *mix)
{
    posture_reset(posture, in);
    posture_lay_over(&posture->resting, mix, mix->slots, TAKEN_AT_ONCE);
    posture->track.channels = 0;
    posture->stale = true;
    layer->brace = layer->balance = spring_at(0);
    posture_step(posture, in, layer);
    track_start(&posture->track, POSTURE_CHANNELS, POSTURE_AGILITY, &posture->goal);
}

static const char *name_with_code(const Library *library, uint64_t code)
{
    for (size_t i = 0; i < library->count && code != 0; i++)
        if (name_code(library->entries[i]) == code)
            return library->entries[i]->name;
    return NULL;
}

void posture_describe(const Posture *posture, const Inputs *in, Bearing *bearing)
{
    static const char *const PARTS[SLOT_COUNT] = {NULL,        "TORSO",    "HEAD",     "LEFT_ARM",
                                                  "RIGHT_ARM", "LEFT_LEG", "RIGHT_LEG"};
    const PostureMix *resting = &posture->resting;
    bearing->stance = name_with_code(&in->config->stances, resting->stance.sources[SLOT_STANCE]);
    bearing->seat = prop_of(resting->seat);
    bearing->part_count = 0;
    for (int slot = SLOT_TORSO; slot < SLOT_COUNT; slot++) {
        const char *pose = name_with_code(&in->config->poses, resting->pose.sources[slot]);
        if (pose != NULL)
            bearing->parts[bearing->part_count++] = (PosturePart){PARTS[slot], pose};
    }
}

/* Whether a walk, which keeps the stance and the legs for itself, would hold it up. */
static bool needs_the_legs(const Inputs *in, const PostureMix *mix)
{
    bool stands = mix->stance.sources[SLOT_STANCE] == in->config->standing->sources[SLOT_STANCE];
    return (mix->slots & LEG_BITS) != 0 || ((mix->slots & SLOT_BIT(SLOT_STANCE)) != 0 && !stands);
}

Needs posture_plan(const Forecast *forecast, BodyAct *act)
{
    const Inputs *in = forecast->in;
    PostureMix mix = forecast_posture(forecast);
    posture_lay_over(&mix, act->mix, act->mix->slots, 0);
    seat_fit(in, &mix, forecast->position, forecast->heading);
    Key goal = posture_goal(&mix);
    float least = keys_time_between(POSTURE_AGILITY, POSTURE_CHANNELS, &forecast->goal, &goal);
    for (Side side = 0; side < SIDE_COUNT; side++) {
        Key rest = posture_arm_rest(in->figure, &mix, &goal, side);
        least = glm_max(least, LAZY_ARM * arm_time_between(&forecast->rests[side], &rest));
    }
    least = glm_max(least, QUICKEST_POSE);
    float drop = fabsf(goal.at[POSTURE_DROP] - forecast->goal.at[POSTURE_DROP]);
    act->phases[0] = act->phases[2] = glm_max(POSE_SECONDS + DROP_SECONDS * drop, least);
    act->phases[1] = 2;
    return (Needs){act_sync_of(act, AT_READY), least, drop > 0.05F ? SLOWEST * act->phases[0] : INFINITY,
                   needs_the_legs(in, act->mix) ? forecast->walks_until : 0};
}

/* When the trunk, and the arms that no gesture has, will have come to the posture. */
static double arrival_of(const Posture *posture, const Inputs *in, unsigned slots)
{
    const Track *track = &posture->track;
    float left = slots & ~(ARM_BITS | LEG_BITS) ? track->duration - track->elapsed : 0;
    for (Side side = 0; side < SIDE_COUNT; side++) {
        const ArmLayer *arm = &in->layers.arms[side];
        if (arm->act == NULL && (slots & SLOT_BIT(SLOT_ARM + side)))
            left = glm_max(left, arm->seconds_left);
    }
    return in->clock + left;
}

static const BodyAct *shown_in(const Posture *posture, const Inputs *in, unsigned slots)
{
    for (const BodyAct *act = in->acts; act != NULL; act = act->next)
        if (act->kind == ACT_POSTURE && act->serial == posture->shown[__builtin_ctz(slots)])
            return act;
    return NULL;
}

static Setback held_up_by_walk(const Inputs *in, const BodyAct *act)
{
    const BodyAct *walk = in->layers.walk.act;
    if (walk != NULL && act_is_later(walk, act))
        return taken_by(walk, SETBACK_LOST, "the legs");
    double stands = walk != NULL && isfinite(walk->times[AT_END]) ? walk->times[AT_END] : in->clock;
    double ready = fmax(stands, in->clock) + act->phases[0];
    if (act->times[AT_READY] >= ready - QUICKEST_POSE && !clock_about_to_pass(in, act->times[AT_READY]))
        return (Setback){0};
    return walk != NULL ? waits_for(walk, "the legs", act, ready) : late_until(act, AT_READY, ready);
}

Setback posture_setback(const Posture *posture, const Inputs *in, const BodyAct *act)
{
    const double *times = act->times;
    unsigned slots = act->mix->slots, missing = 0;
    if (act->spent || slots == 0)
        return (Setback){0};
    if (act->mix->seat.prop != NULL && in->clock < times[AT_RELAX] && !is_walking(in) &&
        !seat_is_at(in, act->mix->seat, in->layers.walk.position, in->layers.walk.facing))
        return (Setback){.kind = SETBACK_LOST, .why = "the seat is no longer there"};
    if (clock_passed(in, times[AT_READY])) {
        bool returns = in->clock >= times[AT_RELAX] && shown_in(posture, in, slots) == NULL;
        double back = arrival_of(posture, in, slots);
        return returns && back > times[AT_END] + TICK ? late_until(act, AT_END, back) : (Setback){0};
    }
    if (is_walking(in) && needs_the_legs(in, act->mix))
        return held_up_by_walk(in, act);
    for (int slot = 0; slot < SLOT_COUNT; slot++)
        missing |= posture->shown[slot] != act->serial ? slots & SLOT_BIT(slot) : 0;
    const BodyAct *rival = missing != 0 ? shown_in(posture, in, missing) : NULL;
    double ready = arrival_of(posture, in, slots & ~missing);
    if (ready > times[AT_READY] + TICK)
        return late_until(act, AT_READY, ready);
    if (rival == NULL || !clock_about_to_pass(in, times[AT_READY]))
        return (Setback){0};
    bool comes_back = !rival->lasting && (act->lasting || rival->times[AT_RELAX] < times[AT_RELAX]);
    if (missing == slots && comes_back && !act->lasting)
        return waits_for(rival, "the posture", act, rival->times[AT_END]);
    return taken_by(rival, missing == slots && !comes_back ? SETBACK_LOST : SETBACK_SHORT, "a part of the posture");
}

void posture_begin_forecast(const Posture *posture, const Inputs *in, Forecast *forecast)
{
    const PostureLayer *layer = &in->layers.posture;
    forecast->resting = posture->resting;
    for (const BodyAct *act = in->acts; act != NULL; act = act->next)
        for (int slot = 0; act->kind == ACT_POSTURE && !act->spent && slot < SLOT_COUNT; slot++)
            if (act->serial == posture->shown[slot]) {
                forecast->postures[slot] = act;
                forecast->postures_until[slot] = act->times[AT_RELAX];
            }
    forecast_note_sources(forecast);
    forecast->goal = posture->goal;
    for (Side side = 0; side < SIDE_COUNT; side++)
        forecast->rests[side] = posture->at_table ? posture->table_hands[side].on : layer->rests[side];
}

void posture_add_to_forecast(Forecast *forecast, const BodyAct *act, const double *times)
{
    if (act->lasting)
        posture_lay_over(&forecast->resting, act->mix, act->mix->slots, 0);
    for (int slot = 0; slot < SLOT_COUNT && !act->lasting; slot++)
        if (act->mix->slots & SLOT_BIT(slot)) {
            forecast->postures[slot] = act;
            forecast->postures_until[slot] = times[AT_RELAX];
        }
}
