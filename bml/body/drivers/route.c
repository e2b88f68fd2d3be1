#include "bml/body/drivers/route.h"

#include "bml/body/pipeline/seat.h"
#include "bml/body/pipeline/surroundings.h"

/* The slowest walk; and the slowest run, as a share of its natural speed. */
static const float SLOWEST = 0.4F, SLOWEST_RUN = 0.85F;

/* The longest move for which it does not turn, if it has a way to face. */
static const float SIDESTEP = 0.55F;

/* Seconds: by which the smoothed body stops after its unsmoothed lead, and its heading settles; that the last stretch
 * takes, in which it is already turning; for which a survey holds, since people move; and the longest walk. */
static const float SETTLING = 0.12F, TURN_SETTLING = 0.5F, LAST_STRETCH = 0.75F, FRESH = 0.5F, LONGEST_WALK = 3600;

/* Radians a second, in a bend. */
static const float BEND_TURN_SPEED = 1.7F;

/* Metres by which a target may stray before the path follows it. A person is never quite still. */
static const float STRAY = 0.01F, PERSON_STRAY = 0.05F;

float route_speed(const Inputs *in, const Route *route)
{
    if (route->request.speed > 0)
        return route->request.speed / in->figure->leg_length;
    return route->request.run ? in->config->walking.run_speed : in->config->walking.speed;
}

float route_slowest_speed(const Inputs *in, const Route *route)
{
    return route->request.run ? SLOWEST_RUN * route_speed(in, route) : glm_min(SLOWEST, route_speed(in, route));
}

/* Returns how many props and people there are in all. */
static size_t list_obstacles(const Inputs *in, const Route *route, vec2s near, Obstacles *obstacles)
{
    vec3s at = xyz(near.x, in->layers.walk.position.y, near.y);
    surroundings_list_props(in, at, NULL, obstacles);
    return in->props->count +
           surroundings_add_people(in, at, route->request.target.moving, prop_of(route->request.seat), obstacles);
}

void route_survey(const Inputs *in, Route *route, vec3s from, Path *path)
{
    const WalkRequest *request = &route->request;
    const Prop *seat = prop_of(request->seat);
    Survey *survey = &route->survey;
    *survey = (Survey){.outcome = SURVEY_NO_SEAT,
                       .from = floor_point(from),
                       .target = floor_point(aim_point(&request->target)),
                       .end = floor_point(from),
                       .props_version = in->props->version,
                       .age = in->age};
    if (request->seat.prop != NULL && (seat == NULL || seat->holder != NULL))
        return;
    Journey journey = {.from = survey->from,
                       .target = seat != NULL ? floor_point(seat_standing_place(in, seat, from)) : survey->target,
                       .waypoint_count = request->via_count,
                       .short_by = request->short_by,
                       .clearance = surroundings_clearance(in),
                       .squeezes = seat != NULL};
    for (int i = 0; i < request->via_count; i++)
        journey.waypoints[i] = floor_point(aim_point(&request->via[i]));
    Obstacles obstacles;
    survey->obstacle_count = list_obstacles(in, route, survey->from, &obstacles);
    float length = in->figure->leg_length;
    Agility agility = {route_speed(in, route) * length, BEND_TURN_SPEED, SWERVING * length};
    survey->outcome = path_plan(path, &obstacles, &journey, &agility) ? SURVEY_OPEN : SURVEY_NO_WAY;

    const PathPoint *first = path->points, *last = first + path->count - 1;
    survey->end = last->at;
    survey->displaced = path->displaced;
    survey->length = first->left / length;
    survey->sidesteps = survey->length < (route_facing(route, 0, &(float){0}) ? SIDESTEP : TURNING_IN);
    survey->first = last > first ? floor_yaw(glms_vec2_sub(first[1].at, first->at)) : 0;
    survey->last = last > first ? floor_yaw(glms_vec2_sub(last->at, last[-1].at)) : 0;
}

bool route_is_needless(Route *route, vec3s hips, PropRef seat)
{
    const WalkRequest *request = &route->request;
    bool needless =
        request->seat.prop != NULL
            ? prop_of(seat) != NULL && prop_of(seat) == prop_of(request->seat)
            : glms_vec2_distance(floor_point(hips), floor_point(aim_point(&request->target))) < request->unless_within;
    if (needless)
        route->survey = (Survey){.outcome = SURVEY_NEEDLESS};
    return needless;
}

bool route_is_outdated(const Inputs *in, const Route *route)
{
    const WalkRequest *request = &route->request;
    if (request->seat.prop != NULL)
        return route->survey.props_version != in->props->version;
    return glms_vec2_distance(route->survey.target, floor_point(aim_point(&request->target))) >
           (request->person ? PERSON_STRAY : STRAY);
}

uint64_t route_signature(const Inputs *in, const Route *route, const Path *path)
{
    vec2s low = route->survey.target, high = low;
    if (route->request.seat.prop != NULL)
        low = high = route->survey.end;
    for (const PathPoint *point = path->points; point < path->points + path->count; point++) {
        low = glms_vec2_minv(low, point->at);
        high = glms_vec2_maxv(high, point->at);
    }
    Obstacles obstacles;
    list_obstacles(in, route, floor_point(in->layers.walk.position), &obstacles);
    float margin = 2 * surroundings_clearance(in);
    return obstacles_signature(&obstacles, glms_vec2_subs(low, margin), glms_vec2_adds(high, margin));
}

bool route_facing(const Route *route, float near, float *heading)
{
    const WalkRequest *request = &route->request;
    const Prop *seat = prop_of(request->seat);
    if (seat != NULL || request->facing == FACING_YAW) {
        *heading = angle_near(seat != NULL ? seat->yaw : request->yaw * DEGREES, near);
        return true;
    }
    vec2s point = request->facing == FACING_POINT ? floor_point(aim_point(&request->faced)) : route->survey.target;
    vec2s away = glms_vec2_sub(point, route->survey.end);
    if (glms_vec2_norm(away) < 0.1F)
        return false;
    *heading = angle_near(floor_yaw(away), near);
    return true;
}

float route_travel_seconds(float distance, float from, float cruise)
{
    if (from * from >= 2 * BRAKING * distance)
        return from / BRAKING + SETTLING;
    float reachable = sqrtf(BRAKING * (2 * ACCELERATION * distance + from * from) / (ACCELERATION + BRAKING));
    float peak = glm_min(cruise, reachable);
    float level = distance - fabsf(peak * peak - from * from) / (2 * ACCELERATION) - peak * peak / (2 * BRAKING);
    return fabsf(peak - from) / ACCELERATION + glm_max(level, 0) / peak + peak / BRAKING + SETTLING;
}

float route_turning_seconds(float askew)
{
    return glm_max(askew - (ON_COURSE + OFF_COURSE) / 2, 0) / TURN_SPEED;
}

float route_closing_seconds(const Survey *survey, float turn, float travel)
{
    float turning = turn > ALIGNED ? turn / TURN_SPEED + TURN_SETTLING : 0;
    return glm_max(turning - (survey->sidesteps ? travel : glm_min(travel, LAST_STRETCH)), 0);
}

/* Every change to the timeline plans all walks again, and most are as they were. */
static void keep_surveyed(const Forecast *forecast, Route *route)
{
    const Inputs *in = forecast->in;
    const Survey *survey = &route->survey;
    if (route_is_needless(route, forecast_hips(forecast), forecast->seat))
        return;
    if (survey->outcome != SURVEY_NONE && survey->outcome != SURVEY_NEEDLESS && in->age - survey->age < FRESH &&
        survey->props_version == in->props->version && !route_is_outdated(in, route) &&
        glms_vec2_distance(survey->from, floor_point(forecast->position)) < STRAY)
        return;
    Path path;
    route_survey(in, route, forecast->position, &path);
}

Needs walk_plan(const Forecast *forecast, BodyAct *act)
{
    const Inputs *in = forecast->in;
    const Survey *survey = &act->route->survey;
    keep_surveyed(forecast, act->route);
    if (survey->outcome != SURVEY_OPEN) {
        act->phases[0] = survey->outcome == SURVEY_NEEDLESS ? 0 : 2 * IN_HAND;
        return (Needs){act_sync_of(act, AT_END), act->phases[0], INFINITY, 0};
    }
    bool there = survey->length < THERE;
    float heading = forecast->heading, speed = route_speed(in, act->route);
    float turning = survey->sidesteps ? 0 : route_turning_seconds(fabsf(angle_near(survey->first, heading) - heading));
    float travel = route_travel_seconds(survey->length, 0, speed);
    float arriving = survey->sidesteps ? heading : survey->last, leaving = arriving;
    route_facing(act->route, arriving, &leaving);
    float besides = (there ? 1 : RISEN) * posture_rising_seconds(in->config, &forecast->goal) +
                    (turning > 0 ? turning + 2 / TURN_RATE : 0) +
                    route_closing_seconds(survey, fabsf(leaving - arriving), travel);
    act->phases[0] = glm_min(besides + travel + 2 * IN_HAND, LONGEST_WALK);
    float least = besides + route_travel_seconds(survey->length, 0, HURRIED * speed) + (there ? 0 : IN_HAND);
    float most = besides + route_travel_seconds(survey->length, 0, route_slowest_speed(in, act->route));
    return (Needs){act_sync_of(act, AT_END), glm_min(least, LONGEST_WALK),
                   there ? INFINITY : glm_max(most, act->phases[0]), 0};
}

BodyAct *walk_prepare(const Forecast *present, const WalkRequest *request)
{
    BodyAct *act = act_create(ACT_WALK, 0);
    act->route = memory_zeroed(1, sizeof *act->route);
    act->route->request = *request;
    if (request->person && request->short_by == 0)
        act->route->request.short_by = present->in->config->walking.personal_space;
    walk_plan(present, act);
    return act;
}

void walk_add_to_forecast(Forecast *forecast, const BodyAct *act, const double *times)
{
    const Inputs *in = forecast->in;
    const Survey *survey = &act->route->survey;
    if (in->layers.animation.rooted || survey->outcome != SURVEY_OPEN)
        return;
    forecast->position = xyz(survey->end.x, forecast->position.y, survey->end.y);
    if (!route_facing(act->route, forecast->heading, &forecast->heading) && !survey->sidesteps)
        forecast->heading = angle_near(survey->last, forecast->heading);
    forecast->walks_until = isfinite(times[AT_END]) ? times[AT_END] : times[AT_START] + act->phases[0];
    posture_stand_up(in->config, &forecast->resting);
}
