/* Stances, and the poses that are laid over them part by part. */
#include "bml/body/gesturing.h"

static const float AGILITY[MOST_CHANNELS] = {2.4F, 2.8F, 1, 6, 6, 6, 12, 12, 12};
static const float POSE_SECONDS = 1, STANCE_SECONDS = 2, QUICKEST_POSE = 0.5F;

/* Times its natural length: any slower would be slow motion. */
static const float SLOWEST = 3;

#define BIT(slot) (1U << (slot))
enum { ARM_BITS = 3U << SLOT_ARM, LEG_BITS = 3U << SLOT_LEG, POSE_BITS = BIT(SLOT_COUNT) - 1 - BIT(SLOT_STANCE) };

static const struct {
    const char *name;
    unsigned slots;
} PARTS[] = {
    {"ARMS", ARM_BITS},       {"LEFT_ARM", BIT(SLOT_ARM)}, {"RIGHT_ARM", BIT(SLOT_ARM + SIDE_RIGHT)},
    {"LEGS", LEG_BITS},       {"LEFT_LEG", BIT(SLOT_LEG)}, {"RIGHT_LEG", BIT(SLOT_LEG + SIDE_RIGHT)},
    {"HEAD", BIT(SLOT_HEAD)}, {"SPINE", BIT(SLOT_TORSO)},  {"TORSO", BIT(SLOT_TORSO)},
    {"WHOLEBODY", POSE_BITS},
};

static void copy_slots(Attitude *to, const Attitude *from, unsigned slots)
{
    for (int slot = 0; slot < SLOT_COUNT; slot++)
        if (slots & BIT(slot))
            to->sources[slot] = from->sources[slot];
    if (slots & BIT(SLOT_TORSO))
        to->torso = from->torso;
    if (slots & BIT(SLOT_HEAD))
        to->head = from->head;
    for (Side side = 0; side < SIDE_COUNT; side++) {
        if (slots & BIT(SLOT_ARM + side)) {
            to->arms[side] = from->arms[side];
            to->has_arm[side] = from->has_arm[side];
        }
        if (slots & BIT(SLOT_LEG + side))
            to->feet[side] = from->feet[side];
    }
}

static bool add_part(const BodyConfig *config, const PosturePart *part, Bearing *bearing, Problem *problem)
{
    Suggestion suggestion = {.wanted = part->part != NULL ? part->part : "WHOLEBODY"};
    unsigned slots = 0;
    for (size_t i = 0; i < COUNT_OF(PARTS); i++) {
        suggestion_offer(&suggestion, PARTS[i].name);
        slots |= name_matches(PARTS[i].name, suggestion.wanted) ? PARTS[i].slots : 0;
    }
    if (slots == 0)
        return problem_unknown(problem, 0, "body part", &suggestion);
    const Attitude *pose = library_find(&config->poses, part->lexeme, "pose", problem);
    if (pose == NULL)
        return false;
    /* A pose that says nothing of the part, as in LEANING_FORWARD for the ARMS, is taken whole. */
    slots = (slots & pose->slots) != 0 ? slots & pose->slots : pose->slots;
    copy_slots(&bearing->pose, pose, slots);
    bearing->slots |= slots;
    return true;
}

BodyAct *body_prepare_posture(Body *body, const PostureRequest *request, Problem *problem)
{
    Bearing bearing = {0};
    if (request->stance != NULL) {
        const Attitude *stance = library_find(&body->config->stances, request->stance, "stance", problem);
        if (stance == NULL)
            return NULL;
        bearing.stance = *stance;
        bearing.slots = BIT(SLOT_STANCE);
    }
    for (size_t i = 0; i < request->part_count; i++)
        if (!add_part(body->config, &request->parts[i], &bearing, problem))
            return NULL;

    BodyAct *act = act_create(ACT_POSTURE, 0);
    act->lasting = request->lasting;
    act->bearing = memory_zeroed(1, sizeof bearing);
    *act->bearing = bearing;
    Forecast present;
    forecast_begin(&present, body);
    posture_plan(&present, act);
    return act;
}

void posture_reset(Body *body)
{
    Posture *posture = &body->posture;
    posture->resting = (Bearing){.stance = *body->config->standing};
    posture->return_seconds = POSE_SECONDS;
    posture->unasked = false;
}

void posture_refit(Body *body)
{
    Posture *posture = &body->posture;
    if (posture->resting.serials[SLOT_STANCE] == 0)
        posture->resting.stance = *body->config->standing;
    posture->stale = true;
    posture->unasked = false;
}

static void stand_up(const Body *body, Bearing *resting)
{
    resting->stance = *body->config->standing;
    resting->serials[SLOT_STANCE] = resting->serials[SLOT_LEG] = resting->serials[SLOT_LEG + SIDE_RIGHT] = 0;
    copy_slots(&resting->pose, &(Attitude){0}, LEG_BITS);
}

static void lay_over(Bearing *bearing, const BodyAct *act, unsigned slots)
{
    if (slots & BIT(SLOT_STANCE))
        bearing->stance = act->bearing->stance;
    copy_slots(&bearing->pose, &act->bearing->pose, slots);
    for (int slot = 0; slot < SLOT_COUNT; slot++)
        if (slots & BIT(slot))
            bearing->serials[slot] = act->serial;
}

static void make_resting(Posture *posture, BodyAct *act)
{
    act->spent = true;
    posture->unasked = false;
    lay_over(&posture->resting, act, act->bearing->slots);
}

void posture_let_go(Body *body, BodyAct *act)
{
    if (act->lasting && !act->spent && body_reached(body, act->times[AT_END]))
        make_resting(&body->posture, act);
}

static bool is_walking(const Body *body)
{
    return body->legs.travelling || body->legs.pace > 0.3F;
}

/* The latest act to claim each slot. A walk keeps the stance and the legs for itself. */
static void find_claims(Body *body, const BodyAct **claims)
{
    Posture *posture = &body->posture;
    unsigned open = is_walking(body) ? ~(BIT(SLOT_STANCE) | LEG_BITS) : ~0U;
    for (BodyAct *act = body->acts; act != NULL; act = act->next) {
        if (act->kind != ACT_POSTURE || act->spent || body->clock < act->times[AT_START])
            continue;
        if (act->lasting && body->clock >= act->times[AT_END])
            make_resting(posture, act);
        if (body->clock >= act->times[AT_RELAX]) {
            if (body->clock < act->times[AT_RELAX] + 2 * TICK && isfinite(act->times[AT_END]))
                posture->return_seconds = (float)fmin(act->times[AT_END] - body->clock, SLOWEST * act->phases[2]);
            continue;
        }
        for (int slot = 0; slot < SLOT_COUNT; slot++)
            if ((act->bearing->slots & open & BIT(slot)) != 0 && act_is_later(act, claims[slot]))
                claims[slot] = act;
    }
    if (open != ~0U)
        stand_up(body, &posture->resting);
}

/* The lap stays where it is when the trunk leans over it. */
static ArmPose over_lap(const Figure *figure, ArmPose pose, float lean)
{
    if (pose.at != LANDMARK_LAP)
        return pose;
    versors back = rotation_by(-lean, 0, 0);
    vec3s lap = figure->landmarks[LANDMARK_LAP], pivot = glms_vec3_scale(figure->upright_hips, 0.75F);
    vec3s palm = glms_vec3_sub(moved(lap, pose.offset, figure->arm_length), pivot);
    palm = glms_vec3_add(pivot, rotation_apply(back, palm));
    pose.offset = glms_vec3_scale(glms_vec3_sub(palm, lap), 1 / figure->arm_length);
    pose.palm = rotation_apply(back, pose.palm);
    pose.fingers = rotation_apply(back, pose.fingers);
    return pose;
}

static Key rest_of(const Figure *figure, const Bearing *bearing, const Key *goal, Side side)
{
    const Attitude *attitude = bearing->pose.has_arm[side] ? &bearing->pose : &bearing->stance;
    ArmPose pose = over_lap(figure, attitude->arms[side], goal->at[POSTURE_TORSO]);
    return arm_solve(figure, &pose);
}

static Key goal_of(const Bearing *bearing)
{
    const Attitude *stance = &bearing->stance, *pose = &bearing->pose;
    Key goal = {{stance->drop, stance->back, stance->lying}};
    for (int i = 0; i < 3; i++) {
        goal.at[POSTURE_TORSO + i] = within(stance->torso.raw[i] + pose->torso.raw[i], 50 * DEGREES);
        goal.at[POSTURE_HEAD + i] = stance->head.raw[i] + pose->head.raw[i];
    }
    return goal;
}

static void aim_arms(Body *body, const Bearing *bearing, float seconds)
{
    for (Side side = 0; side < SIDE_COUNT; side++) {
        Arm *arm = &body->arms[side];
        Key rest = rest_of(&body->figure, bearing, &body->posture.goal, side);
        float change = 0;
        for (int i = 0; i < ARM_CHANNELS; i++)
            change += fabsf(rest.at[i] - arm->rest.at[i]);
        arm->rest = rest;
        if (arm->track.channels == 0)
            track_start(&arm->track, ARM_CHANNELS, ARM_AGILITY, &rest);
        else if (change > 0)
            arm->rest_seconds = seconds;
    }
}

static void aim_for(Body *body, const Bearing *bearing, float seconds)
{
    Posture *posture = &body->posture;
    const Attitude *stance = &bearing->stance, *pose = &bearing->pose;
    Key *goal = &posture->goal;
    *goal = goal_of(bearing);
    for (Side side = 0; side < SIDE_COUNT; side++) {
        FootPlace a = stance->feet[side], b = pose->feet[side];
        posture->feet[side] = (FootPlace){
            a.out + b.out, a.forward + (stance->lying ? glm_min(b.forward, 0) : b.forward), a.turn + b.turn};
    }
    if (posture->track.channels == 0)
        track_start(&posture->track, POSTURE_CHANNELS, AGILITY, goal);
    seconds = glm_max(seconds, track_time_to(&posture->track, goal));
    track_move(&posture->track, goal, seconds, EASE_SMOOTH);
    aim_arms(body, bearing, seconds);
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

static void follow_claims(Body *body)
{
    Posture *posture = &body->posture;
    bool unasked = !body->legs.travelling && body->legs.pace == 0, was_unasked = posture->unasked;
    for (const BodyAct *act = body->acts; act != NULL && unasked; act = act->next)
        unasked = act->kind != ACT_POSTURE;
    if (unasked && was_unasked)
        return;
    const BodyAct *claims[SLOT_COUNT] = {0};
    find_claims(body, claims);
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
    posture->posed = posed_regions(posture);
    if (!posture->stale)
        return;
    Bearing bearing = posture->resting;
    for (int slot = 0; slot < SLOT_COUNT; slot++)
        if (claims[slot] != NULL)
            lay_over(&bearing, claims[slot], BIT(slot));
    bool arriving = newest != NULL && newest->times[AT_READY] > body->clock;
    double seconds =
        arriving ? fmin(newest->times[AT_READY] - body->clock, SLOWEST * newest->phases[0]) : posture->return_seconds;
    aim_for(body, &bearing, glm_max((float)seconds, QUICKEST_POSE));
    posture->stale = false;
    posture->return_seconds = POSE_SECONDS;
}

/* Half a wave of a sine, as `share` goes from 0 to 1. */
static float arch(float share)
{
    return halves_of(lanes_of(2 * GLM_PIf * glm_min(share, 1 - share))).sine[0];
}

void posture_step(Body *body)
{
    Posture *posture = &body->posture;
    follow_claims(body);
    posture->still =
        posture->track.still && body->legs.pace == 0 && posture->brace.value == 0 && posture->balance.value == 0;
    if (posture->still)
        return;
    track_step(&posture->track, &posture->goal, TICK);
    const float *now = posture->track.value.at;

    /* To lie down it squats, sits and then lies back. It leans over its feet on any way down or up. */
    float lying = glm_clamp_zo(now[POSTURE_LYING]), squat = arch(glm_min(lying / 0.8F, 1));
    posture->drop = 1 - (1 - now[POSTURE_DROP]) * (1 - lying) * (1 - 0.5F * lying);
    posture->back = now[POSTURE_BACK] - 0.1F * squat * squat;
    posture->recline = GLM_PI_2f * glm_smoothstep(0.5F, 1, lying);
    posture->upright = 1 - glm_smoothstep(0, 0.3F, posture->drop);
    float moving = glm_max(1.1F * fabsf(posture->track.velocity.at[POSTURE_DROP]) * (1 - lying), 0.6F * squat);
    float hurry = body->legs.pace * (0.04F + 0.14F * body->legs.running.value);
    spring_step(&posture->brace, glm_max(glm_min(1.5F * moving, 0.7F), arch(lying)), 14, 4);
    spring_step(&posture->balance, glm_min(moving, 0.6F) + hurry, 12, 2);
}

/* ---- Planning ---- */

static Bearing bearing_at(const Forecast *forecast)
{
    Bearing bearing = forecast->resting;
    for (int slot = 0; slot < SLOT_COUNT; slot++)
        if (forecast->time < forecast->postures_until[slot])
            lay_over(&bearing, forecast->postures[slot], BIT(slot));
    return bearing;
}

/* Returns whether they have changed. */
static bool note_sources(Forecast *forecast)
{
    bool changed = false;
    for (int slot = 0; slot < SLOT_COUNT; slot++) {
        bool passing = forecast->time < forecast->postures_until[slot];
        const Bearing *bearing = passing ? forecast->postures[slot]->bearing : &forecast->resting;
        uint64_t source = (slot == SLOT_STANCE ? &bearing->stance : &bearing->pose)->sources[slot];
        changed |= source != forecast->sources[slot];
        forecast->sources[slot] = source;
    }
    return changed;
}

void posture_begin_forecast(Forecast *forecast)
{
    const Body *body = forecast->body;
    forecast->resting = body->posture.resting;
    for (const BodyAct *act = body->acts; act != NULL; act = act->next)
        for (int slot = 0; act->kind == ACT_POSTURE && !act->spent && slot < SLOT_COUNT; slot++)
            if (act->serial == body->posture.shown[slot]) {
                forecast->postures[slot] = act;
                forecast->postures_until[slot] = act->times[AT_RELAX];
            }
    note_sources(forecast);
    forecast->goal = body->posture.goal;
    for (Side side = 0; side < SIDE_COUNT; side++)
        forecast->rests[side] = body->arms[side].rest;
}

void posture_advance_forecast(Forecast *forecast)
{
    if (!note_sources(forecast))
        return;
    Bearing bearing = bearing_at(forecast);
    forecast->goal = goal_of(&bearing);
    for (Side side = 0; side < SIDE_COUNT; side++)
        forecast->rests[side] = rest_of(&forecast->body->figure, &bearing, &forecast->goal, side);
}

void posture_add_to_forecast(Forecast *forecast, const BodyAct *act, const double *times)
{
    if (act->lasting)
        lay_over(&forecast->resting, act, act->bearing->slots);
    for (int slot = 0; slot < SLOT_COUNT && !act->lasting; slot++)
        if (act->bearing->slots & BIT(slot)) {
            forecast->postures[slot] = act;
            forecast->postures_until[slot] = times[AT_RELAX];
        }
}

void posture_stand_up_in_forecast(Forecast *forecast)
{
    stand_up(forecast->body, &forecast->resting);
}

float posture_rising_seconds(const Body *body, const Key *goal)
{
    Key standing = goal_of(&(Bearing){.stance = *body->config->standing});
    bool is_down = goal->at[POSTURE_DROP] > standing.at[POSTURE_DROP] + 0.06F;
    return is_down ? glm_max(track_time_between(&body->posture.track, goal, &standing), POSE_SECONDS) : 0;
}

/* Whether a walk, which keeps the stance and the legs for itself, would hold it up. */
static bool needs_the_legs(const Body *body, const Bearing *bearing)
{
    bool stands = bearing->stance.sources[SLOT_STANCE] == body->config->standing->sources[SLOT_STANCE];
    return (bearing->slots & LEG_BITS) != 0 || ((bearing->slots & BIT(SLOT_STANCE)) != 0 && !stands);
}

Needs posture_plan(const Forecast *forecast, BodyAct *act)
{
    const Body *body = forecast->body;
    Bearing bearing = bearing_at(forecast);
    lay_over(&bearing, act, act->bearing->slots);
    Key goal = goal_of(&bearing);
    float least = track_time_between(&body->posture.track, &forecast->goal, &goal);
    for (Side side = 0; side < SIDE_COUNT; side++) {
        Key rest = rest_of(&body->figure, &bearing, &goal, side);
        least = glm_max(least, LAZY_ARM * track_time_between(&body->arms[side].track, &forecast->rests[side], &rest));
    }
    least = glm_max(least, QUICKEST_POSE);
    float drop = fabsf(goal.at[POSTURE_DROP] - forecast->goal.at[POSTURE_DROP]);
    act->phases[0] = act->phases[2] = glm_max(POSE_SECONDS + STANCE_SECONDS * drop, least);
    act->phases[1] = 2;
    return (Needs){act_sync_of(act, AT_READY), least, drop > 0.05F ? SLOWEST * act->phases[0] : INFINITY,
                   needs_the_legs(body, act->bearing) ? forecast->walks_until : 0};
}

/* When the trunk, and the arms that no gesture has, will have come to the posture. */
static double arrival_of(const Body *body, unsigned slots)
{
    const Track *track = &body->posture.track;
    float left = slots & ~(ARM_BITS | LEG_BITS) ? track->duration - track->elapsed : 0;
    for (Side side = 0; side < SIDE_COUNT; side++) {
        const Arm *arm = &body->arms[side];
        if (arm->act == NULL && (slots & BIT(SLOT_ARM + side)))
            left = glm_max(left, arm->track.duration - arm->track.elapsed);
    }
    return body->clock + left;
}

static const BodyAct *shown_in(const Body *body, unsigned slots)
{
    for (const BodyAct *act = body->acts; act != NULL; act = act->next)
        if (act->kind == ACT_POSTURE && act->serial == body->posture.shown[__builtin_ctz(slots)])
            return act;
    return NULL;
}

static Setback held_up_by_walk(const Body *body, const BodyAct *act)
{
    const BodyAct *walk = body->legs.act;
    if (walk != NULL && act_is_later(walk, act))
        return taken_by(walk, SETBACK_LOST, "the legs");
    double stands = walk != NULL && isfinite(walk->times[AT_END]) ? walk->times[AT_END] : body->clock;
    double ready = fmax(stands, body->clock) + act->phases[0];
    if (act->times[AT_READY] >= ready - QUICKEST_POSE && !body_about_to_pass(body, act->times[AT_READY]))
        return (Setback){0};
    return walk != NULL ? waits_for(walk, "the legs", act, ready) : late_until(act, AT_READY, ready);
}

Setback posture_setback(const Body *body, const BodyAct *act)
{
    const double *times = act->times;
    unsigned slots = act->bearing->slots, missing = 0;
    if (act->spent || slots == 0)
        return (Setback){0};
    if (body_passed(body, times[AT_READY])) {
        bool returns = body->clock >= times[AT_RELAX] && shown_in(body, slots) == NULL;
        double back = arrival_of(body, slots);
        return returns && back > times[AT_END] + TICK ? late_until(act, AT_END, back) : (Setback){0};
    }
    if (is_walking(body) && needs_the_legs(body, act->bearing))
        return held_up_by_walk(body, act);
    for (int slot = 0; slot < SLOT_COUNT; slot++)
        missing |= body->posture.shown[slot] != act->serial ? slots & BIT(slot) : 0;
    const BodyAct *rival = missing != 0 ? shown_in(body, missing) : NULL;
    double ready = arrival_of(body, slots & ~missing);
    if (ready > times[AT_READY] + TICK)
        return late_until(act, AT_READY, ready);
    if (rival == NULL || !body_about_to_pass(body, times[AT_READY]))
        return (Setback){0};
    bool comes_back = !rival->lasting && (act->lasting || rival->times[AT_RELAX] < times[AT_RELAX]);
    if (missing == slots && comes_back && !act->lasting)
        return waits_for(rival, "the posture", act, rival->times[AT_END]);
    return taken_by(rival, missing == slots && !comes_back ? SETBACK_LOST : SETBACK_SHORT, "a part of the posture");
}
