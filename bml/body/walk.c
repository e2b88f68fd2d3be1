/* Where the body stands and which way it faces. The feet follow by themselves. */
#include "bml/body/state.h"

/* Radians a second; and in leg lengths: speeding up and slowing down, the slowest walk, and the distance that counts as
 * there. */
static const float TURN_SPEED = 2.1F, ACCELERATION = 1.9F, BRAKING = 1.3F, SLOWEST = 0.4F, THERE = 0.03F;

/* Leg lengths, and seconds. */
static const float NEARLY_THERE = 0.25F, LONGEST_WALK = 3600;

/* A walk is at most this much quicker than its natural speed, and a run this much slower. */
static const float HURRIED = 1.08F, SLOWEST_RUN = 0.85F;

/* The rates of the springs that smooth the speed and the heading. */
static const float SPEED_RATE = 9, TURN_RATE = 9;

/* Seconds by which the smoothed body stops after its unsmoothed lead; and that a plan keeps in hand. */
static const float SETTLING = 0.12F, IN_HAND = 0.1F;

/* Radians off its way: it walks at full speed within the first, and not at all beyond the second. */
static const float ON_COURSE = 0.35F, OFF_COURSE = 1.3F;

typedef struct {
    vec3s direction;
    float distance; /* in leg lengths, to where it stops */
    float bearing, askew;
    bool has_bearing;
} Way;

static Way way_from(const Body *body, vec3s position, float heading, const Route *route)
{
    vec3s away = glms_vec3_sub(aim_point(&route->target), position);
    away.y = 0;
    float length = glms_vec3_norm(away), short_by = route->person ? body->config->walking.personal_space : 0;
    Way way = {.direction = glms_vec3_normalize(away),
               .distance = glm_max(length - short_by, 0) / body->figure.leg_length,
               .bearing = angle_near(yaw_of(away), heading),
               .has_bearing = length > 0.3F * body->figure.leg_length};
    way.askew = way.has_bearing ? fabsf(way.bearing - heading) : 0;
    return way;
}

static Way way_to(const Body *body, const Route *route)
{
    return way_from(body, body->legs.position, body->legs.heading, route);
}

static float natural_speed(const Body *body, const Route *route)
{
    return route->run ? body->config->walking.run_speed : body->config->walking.speed;
}

static float slowest_speed(const Body *body, const Route *route)
{
    return route->run ? SLOWEST_RUN * natural_speed(body, route) : glm_min(SLOWEST, natural_speed(body, route));
}

/* From one speed to another, along at that, and braking to a stop. */
static float travel_seconds(float distance, float from, float cruise)
{
    if (from * from >= 2 * BRAKING * distance)
        return from / BRAKING + SETTLING;
    float reachable = sqrtf(BRAKING * (2 * ACCELERATION * distance + from * from) / (ACCELERATION + BRAKING));
    float peak = glm_min(cruise, reachable);
    float level = distance - fabsf(peak * peak - from * from) / (2 * ACCELERATION) - peak * peak / (2 * BRAKING);
    return fabsf(peak - from) / ACCELERATION + glm_max(level, 0) / peak + peak / BRAKING + SETTLING;
}

/* Until it has turned far enough to set off or, if it is there already, to face its target. */
static float turning_seconds(const Way *way)
{
    float enough = way->distance < THERE ? ON_COURSE / 2 : (ON_COURSE + OFF_COURSE) / 2;
    return glm_max(way->askew - enough, 0) / TURN_SPEED;
}

/* It starts to turn and walk when it is most of the way up. */
static const float RISEN = 0.7F;

Needs walk_plan(const Forecast *forecast, BodyAct *act)
{
    const Body *body = forecast->body;
    const Route *route = &act->route;
    Way way = way_from(body, forecast->position, forecast->heading, route);
    float turning = turning_seconds(&way), speed = natural_speed(body, route);
    float risen = way.distance < THERE ? 1 : RISEN;
    float before = risen * posture_rising_seconds(body, &forecast->goal) + (turning > 0 ? turning + 2 / TURN_RATE : 0);
    act->phases[0] = glm_min(before + travel_seconds(way.distance, 0, speed) + 2 * IN_HAND, LONGEST_WALK);
    float least = before + travel_seconds(way.distance, 0, HURRIED * speed) + (way.distance < THERE ? 0 : IN_HAND);
    float most = before + travel_seconds(way.distance, 0, slowest_speed(body, route));
    return (Needs){act_sync_of(act, AT_END), glm_min(least, LONGEST_WALK),
                   way.distance < THERE ? INFINITY : glm_max(most, act->phases[0]), 0};
}

BodyAct *body_prepare_walk(Body *body, const WalkRequest *request)
{
    BodyAct *act = act_create(ACT_WALK, 0);
    act->route = (Route){request->target, request->person, request->run};
    Forecast present;
    forecast_begin(&present, body);
    walk_plan(&present, act);
    return act;
}

void walk_add_to_forecast(Forecast *forecast, const BodyAct *act, const double *times)
{
    const Body *body = forecast->body;
    if (stream_has_ground(body->layers))
        return;
    Way way = way_from(body, forecast->position, forecast->heading, &act->route);
    forecast->position = moved(forecast->position, way.direction, way.distance * body->figure.leg_length);
    forecast->heading = way.has_bearing ? way.bearing : forecast->heading;
    forecast->walks_until = isfinite(times[AT_END]) ? times[AT_END] : times[AT_START] + act->phases[0];
    posture_stand_up_in_forecast(forecast);
}

void walk_let_go(Body *body, const BodyAct *act)
{
    Legs *legs = &body->legs;
    if (legs->act != act)
        return;
    /* One that is cut short stops, and one that has ended settles on its target. */
    legs->travelling &= body_reached(body, act->times[AT_END]);
    legs->act = NULL;
}

static void choose_route(Body *body)
{
    Legs *legs = &body->legs;
    for (BodyAct *act = body->acts; act != NULL; act = act->next) {
        if (act->kind != ACT_WALK || act->spent || body->clock < act->times[AT_START])
            continue;
        act->spent = true;
        if (!act_is_later(act, legs->act))
            continue;
        legs->act = act;
        legs->route = act->route;
        legs->travelling = true;
    }
    if (legs->act != NULL)
        legs->due = legs->act->times[AT_END];
}

/* The springs' lead, along the way. */
static float lead_speed(const Legs *legs, const Way *way)
{
    return glm_max(legs->speed_x.lead * way->direction.x + legs->speed_z.lead * way->direction.z, 0);
}

/* What is left for the lead to cover: the springs carry the body on for a moment after it has stopped. */
static float lead_distance(const Legs *legs, const Way *way)
{
    vec3s speed = xyz(legs->speed_x.value, 0, legs->speed_z.value);
    vec3s gain = xyz(legs->speed_x.velocity, 0, legs->speed_z.velocity);
    vec3s carried = moved(glms_vec3_scale(speed, 2 / SPEED_RATE), gain, 1 / (SPEED_RATE * SPEED_RATE));
    return glm_max(way->distance - glms_vec3_dot(carried, way->direction), 0);
}

/* Until it sets off, at the least. */
static float waiting_seconds(const Body *body, const Way *way)
{
    const Track *rising = &body->posture.track;
    float down = body->posture.upright < 0.5F ? glm_max(RISEN * rising->duration - rising->elapsed, 0) : 0;
    return down + turning_seconds(way);
}

/* The speed at which it arrives when it is due, by bisection. */
static float cruising_speed(const Body *body, const Way *way, float distance)
{
    const Legs *legs = &body->legs;
    float natural = natural_speed(body, &legs->route);
    if (!isfinite(legs->due))
        return natural;
    float slow = slowest_speed(body, &legs->route), quick = HURRIED * natural;
    float seconds = (float)(legs->due - body->clock) + TICK - waiting_seconds(body, way);
    for (int round = 0; round < 8; round++) {
        float middle = (slow + quick) / 2;
        *(travel_seconds(distance, lead_speed(legs, way), middle) > seconds ? &slow : &quick) = middle;
    }
    return quick;
}

static bool is_there(const Body *body, const Way *way, float leeway)
{
    return way->distance < leeway * THERE && way->askew < leeway * ON_COURSE && body->posture.back < leeway * THERE;
}

/* In leg lengths a second. It turns before it sets off, and paces itself to arrive when it is due. */
static vec3s travel(Body *body)
{
    Legs *legs = &body->legs;
    Way way = way_to(body, &legs->route);
    if (way.has_bearing && body->posture.upright > 0.5F)
        legs->facing = way.bearing;
    if (is_there(body, &way, 1))
        legs->travelling = false;

    float distance = lead_distance(legs, &way), half_step = BRAKING * TICK / 2;
    float stoppable = sqrtf(2 * BRAKING * distance + half_step * half_step) - half_step;
    float speed = glm_min(cruising_speed(body, &way, distance), stoppable);
    speed *= (1 - glm_smoothstep(ON_COURSE, OFF_COURSE, way.askew)) * glm_smoothstep(0.8F, 1, body->posture.upright);
    return glms_vec3_scale(way.direction, speed * body->rate);
}

Setback walk_setback(const Body *body, const BodyAct *act)
{
    const Legs *legs = &body->legs;
    if (stream_has_ground(body->layers))
        return (Setback){.kind = SETBACK_SHORT,
                         .why = "the renderer streams the root, and so decides where the character is"};
    if (legs->act == NULL)
        return (Setback){.kind = SETBACK_LOST, .why = "the character was placed elsewhere"};
    if (legs->act != act)
        return taken_by(legs->act, SETBACK_LOST, "the feet");
    if (!legs->travelling)
        return (Setback){0};
    Way way = way_to(body, &legs->route);
    double due = act->times[AT_END];
    float waiting = waiting_seconds(body, &way), quickest = HURRIED * natural_speed(body, &legs->route);
    float seconds = waiting + travel_seconds(lead_distance(legs, &way), lead_speed(legs, &way), quickest);
    /* While it gets up and turns, the estimate is rough; and at the last it is only the distance that counts. */
    bool late = body->clock + seconds > due + (waiting > 0 || way.askew > ON_COURSE ? 3 : 1) * IN_HAND;
    if (way.distance < NEARLY_THERE || body_about_to_pass(body, due))
        late = body_about_to_pass(body, due) && !is_there(body, &way, 1.5F);
    return late ? late_until(act, AT_END, fmax(body->clock + 1.02F * seconds, due + 2 * TICK)) : (Setback){0};
}

static bool has_come_to_rest(const Legs *legs)
{
    const Spring *springs[] = {&legs->speed_x,  &legs->speed_z, &legs->yaw,   &legs->running,
                               &legs->stepping, &legs->sway,    &legs->stride};
    bool rests = legs->pace == 0;
    for (size_t i = 0; i < COUNT_OF(springs) && rests; i++)
        rests = spring_has_landed(springs[i]);
    for (const Foot *foot = legs->feet; foot < legs->feet + SIDE_COUNT && rests; foot++)
        rests = foot->progress == 2 && spring_has_landed(&foot->goal_x) && spring_has_landed(&foot->goal_z) &&
                spring_has_landed(&foot->goal_yaw);
    return rests;
}

bool walk_step(Body *body)
{
    Legs *legs = &body->legs;
    choose_route(body);
    float wish =
        body->arms[SIDE_RIGHT].turn_wish != 0 ? body->arms[SIDE_RIGHT].turn_wish : body->arms[SIDE_LEFT].turn_wish;
    wish = wish != 0 ? wish : body->gaze.turn_wish;
    bool unasked = !legs->travelling && wish == 0 && body->posture.still;
    legs->still = unasked && (legs->still || (legs->was_unasked && has_come_to_rest(legs)));
    legs->was_unasked = unasked;
    if (legs->still)
        return false;

    vec3s wanted = legs->travelling ? travel(body) : xyz(0, 0, 0);
    vec3s lead = xyz(legs->speed_x.lead, 0, legs->speed_z.lead), change = glms_vec3_sub(wanted, lead);
    /* The goal that takes the springs' lead just there, as far as it may speed up in a step. */
    float share = glm_min(ACCELERATION * TICK / (glms_vec3_norm(change) + 1e-9F), 1);
    wanted = moved(lead, change,
                   legs->travelling ? share / (2 * SPEED_RATE * TICK) : glm_min(share / (2 * SPEED_RATE * TICK), 1));
    vec3s pace = xyz(spring_step(&legs->speed_x, wanted.x, SPEED_RATE, 9), 0,
                     spring_step(&legs->speed_z, wanted.z, SPEED_RATE, 9));
    float speed = glms_vec3_norm(pace);
    legs->velocity = glms_vec3_scale(pace, body->figure.leg_length);
    legs->position = moved(legs->position, legs->velocity, TICK);
    legs->pace = glm_smoothstep(0, 1, speed);
    float coming = glms_vec3_norm(xyz(legs->speed_x.lead, 0, legs->speed_z.lead));
    spring_step(&legs->running, glm_smoothstep(1.55F, 2, glm_max(speed, coming)), 14, 4);

    wish = legs->travelling ? 0 : wish;
    float heading = body->posture.upright > 0.5F ? legs->facing + wish : legs->yaw.lead;
    legs->heading = spring_step(&legs->yaw, heading, TURN_RATE, TURN_SPEED);
    legs->turn_speed = legs->yaw.velocity;
    return true;
}
