#include "bml/body/drivers/reach_plan.h"

#include "bml/body/drivers/reach_place.h"
#include "bml/body/drivers/route.h"

/* Arm lengths, level: where it stands from a thing and from one on the floor, the farthest without a step; and in any
 * direction, from a shoulder to a thing that it need not lean for. */
static const float STANDS_OFF = 0.78F, STANDS_OVER = 0.66F, FARTHEST_UNMOVED = 1.3F, STRETCHED = 1.04F;

/* Arm lengths, level: it steps back from what is nearer than this to its middle. */
static const float TOO_NEAR = 0.45F;

/* Arm lengths: between two who hand something over, and the farthest that they do so without a step. */
static const float GIVES_FROM = 1.75F, FARTHEST_GIVING = 2.3F;

/* Metres before a seated person, which a giver heads for so as not to come from behind. */
static const float BEFORE_SITTER = 0.4F;

/* Seconds: for the fingers after the stroke, and of the hold of a touch and of any other reach. */
static const float FOLLOWS = 0.22F, TOUCH_HOLD = 0.45F, HOLD = 0.06F;

BodyAct *reach_prepare(const ReachRequest *request)
{
    BodyAct *act = act_create(ACT_REACH, 0);
    act->reach = (ReachAct){.request = *request, .seconds = 1, .retraction = 0.9F};
    return act;
}

static Standpoint standpoint_of(const Forecast *forecast)
{
    Placement ground = {rotation_yaw(forecast->heading), forecast->position};
    return (Standpoint){.ground = ground,
                        .hips = placement_local(ground, forecast_hips(forecast)),
                        .lean = forecast->goal.at[POSTURE_TORSO],
                        .upright = forecast->goal.at[POSTURE_DROP] < 0.1F};
}

static bool rehearse(const Forecast *forecast, const Standpoint *standpoint, ReachAct *reach, Bending *bending)
{
    const Inputs *in = forecast->in;
    reach->hands = HANDS_ANY;
    if (reach->request.action == REACH_RETURN || reach_choose_hands(in, standpoint, forecast->held, reach) != NULL ||
        reach_find_place(in, standpoint, reach) != NULL) {
        reach->hands = HANDS_ANY;
        return false;
    }
    *bending = reach_measure(in->figure, standpoint, reach);
    return true;
}

static const Prop *seat_of(const Inputs *in, const float *person)
{
    Footprint other;
    for (size_t i = 0; in->neighbours.read != NULL && in->neighbours.read(in->neighbours.context, i, &other); i++)
        if (other.target == person)
            return other.seat;
    return NULL;
}

static float level_distance(vec3s a, vec3s b)
{
    return glms_vec3_distance(xyz(a.x, 0, a.z), xyz(b.x, 0, b.z));
}

static Aim aim_at(vec3s point)
{
    return (Aim){.fixed = {point.x, point.y, point.z}};
}

static WalkRequest approach_person(const Forecast *forecast, const ReachAct *reach, bool reaches)
{
    const Aim *person = &reach->request.target;
    float arm = forecast->in->figure->arm_length;
    vec3s hips = forecast_hips(forecast), other = aim_point(person);
    WalkRequest walk = {.target = *person, .person = true, .short_by = GIVES_FROM * arm};
    const Prop *seat = seat_of(forecast->in, person->moving);
    bool is_behind = false;
    if (seat != NULL) {
        vec3s ahead = direction_toward(seat->yaw, 0);
        is_behind = glms_vec3_dot(glms_vec3_sub(hips, other), ahead) < -0.25F * level_distance(hips, other);
        walk = (WalkRequest){.target = aim_at(moved(other, ahead, BEFORE_SITTER)),
                             .short_by = GIVES_FROM * arm - 0.7F * BEFORE_SITTER,
                             .facing = FACING_POINT,
                             .faced = *person};
    }
    float farthest = FARTHEST_GIVING * arm * (forecast->goal.at[POSTURE_DROP] > 0.1F ? 1.3F : 1);
    if (reaches && !is_behind && level_distance(hips, other) < farthest)
        walk.unless_within = level_distance(hips, aim_point(&walk.target)) + 0.2F;
    return walk;
}

static WalkRequest approach_of(const Forecast *forecast, const BodyAct *act)
{
    const Inputs *in = forecast->in;
    ReachAct reach = act->reach;
    const ReachRequest *request = &reach.request;
    Standpoint standpoint = standpoint_of(forecast);
    Bending bending;
    if (!rehearse(forecast, &standpoint, &reach, &bending) || request->in_place || in->layers.animation.rooted)
        return (WalkRequest){.unless_within = INFINITY};
    float arm = in->figure->arm_length;
    bool reaches = bending.shortfall < 0;
    if (request->action == REACH_GIVE)
        return approach_person(forecast, &reach, reaches);

    const Prop *prop = prop_of(reach.moved);
    bool follows = request->has_target && glms_vec3_eqv(reach.place, aim_point(&request->target));
    float bulk = prop != NULL && reach.hands == HANDS_BOTH ? glm_min(prop->size.x, prop->size.z) / 4 : 0;
    float above = (reach.place.y - reach_shoulder(in->figure, &standpoint, HANDS_BOTH).y) / arm;
    float off = above > -0.7F ? sqrtf(glm_max(STRETCHED * STRETCHED - above * above, 0.1F)) : STANDS_OFF;
    if (request->action == REACH_TOUCH && !follows) /* A flat palm needs a bent elbow. */
        off = glm_min(off, STANDS_OFF);
    off = glm_lerp(off, STANDS_OVER, glm_smoothstep(1.5F, 2.2F, -above) * standpoint.upright);
    WalkRequest walk = {.target = follows ? request->target : aim_at(reach.place), .short_by = off * arm + bulk};
    float distance = level_distance(forecast_hips(forecast), reach.place);
    /* One who sits would rather lean far than get up. */
    bool is_easy = standpoint.upright == 0
                       ? fabsf(standpoint_bearing(&standpoint, reach.place)) < 110 * DEGREES
                       : distance < glm_min(FARTHEST_UNMOVED - STANDS_OFF + off, FARTHEST_UNMOVED) * arm + bulk &&
                             bending.effort < 1.1F;
    if (standpoint.upright > 0 && !request->person && above < 0.7F && distance < TOO_NEAR * arm + bulk) {
        vec3s back = glms_vec3_sub(forecast_hips(forecast), reach.place);
        float yaw = distance > 0.05F ? yaw_of(back) : forecast->heading + GLM_PIf;
        return (WalkRequest){.target = aim_at(moved(reach.place, direction_toward(yaw, 0), walk.short_by)),
                             .short_by = 0.01F,
                             .facing = FACING_POINT,
                             .faced = walk.target};
    }
    if (reaches && is_easy)
        walk.unless_within = distance + 0.1F;
    else if (standpoint.upright > 0)
        walk.unless_within = walk.short_by + 0.03F;
    return walk;
}

void reach_choose_approach(const Forecast *forecast, BodyAct *act)
{
    Route *route = act->approach->route;
    WalkRequest walk = approach_of(forecast, act);
    if (fabsf(walk.short_by - route->request.short_by) > 0.01F || walk.facing != route->request.facing)
        route->survey.outcome = SURVEY_NONE;
    route->request = walk;
}

Needs reach_plan(const Forecast *forecast, BodyAct *act)
{
    ReachAct *reach = &act->reach;
    const ReachRequest *request = &reach->request;
    Standpoint standpoint = standpoint_of(forecast);
    bool plays = reach->begun || rehearse(forecast, &standpoint, reach, &(Bending){0});
    bool returns = request->action == REACH_RETURN;
    float seconds = returns ? 0 : reach->seconds, usual = request->action == REACH_TOUCH ? TOUCH_HOLD : HOLD;
    act->phases[PHASE_PREPARE] = 0.45F * seconds;
    act->phases[PHASE_STROKE] = 0.55F * seconds;
    act->phases[PHASE_FOLLOW] = returns ? 0 : FOLLOWS / request->speed;
    act->phases[PHASE_HOLD] = request->hold >= 0 ? request->hold : returns ? 0 : usual;
    act->phases[PHASE_RETRACT] = request->stays ? 0 : reach->retraction;

    /* The trunk serves one reach at a time, unless this is given a hand of its own. Nobody walks off bent over. */
    bool walks = act->approach->route->survey.outcome != SURVEY_NEEDLESS;
    double earliest = forecast->walks_until;
    for (Side side = 0; side < SIDE_COUNT; side++)
        if (walks || request->hands == HANDS_ANY || has_hand(request->hands, side))
            earliest = fmax(earliest, walks ? forecast->bends_until : forecast->reaches_until[side]);
    return (Needs){AT_STROKE, plays ? HURRIED_REACH * seconds : 0, INFINITY, earliest};
}

void reach_add_to_forecast(Forecast *forecast, const BodyAct *act, const double *times)
{
    const ReachAct *reach = &act->reach;
    for (Side side = 0; side < SIDE_COUNT && reach->failure == NULL; side++) {
        if (!has_hand(reach->hands, side))
            continue;
        forecast->reaches_until[side] =
            fmax(forecast->reaches_until[side],
                 isfinite(times[AT_RELAX]) ? times[AT_RELAX] : times[AT_START] + reach->seconds);
        forecast->bends_until =
            fmax(forecast->bends_until, forecast->reaches_until[side] + (reach->bends ? 0.6 * reach->retraction : 0));
        forecast->hands_up_until[side] = fmax(forecast->hands_up_until[side], times[AT_END]);
        if (!reach->done && reach->request.action != REACH_TOUCH)
            forecast->held[side] = reach->request.action == REACH_PICK_UP ? reach->moved : (PropRef){0};
    }
}
