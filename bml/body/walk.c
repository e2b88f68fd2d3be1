/* Where the body stands and which way it faces. The feet follow by themselves. */
#include "bml/body/state.h"

/* Radians a second; and in leg lengths: speeding up and slowing down, the slowest walk, and the distance that counts as
 * there. */
static const float TURN_SPEED = 2.1F, ACCELERATION = 1.9F, BRAKING = 1.3F, SLOWEST = 0.4F, THERE = 0.03F;

/* The seconds that setting off and stopping add to a journey. */
static const float START_AND_STOP = 0.9F;

typedef struct {
    vec3s direction;
    float distance; /* in leg lengths, to where it stops */
    float bearing;
    bool has_bearing;
} Way;

static Way way_to(const Body *body, const Route *route)
{
    vec3s away = glms_vec3_sub(aim_point(&route->target), body->legs.position);
    away.y = 0;
    float length = glms_vec3_norm(away), short_by = route->person ? body->config->walking.personal_space : 0;
    return (Way){glms_vec3_normalize(away), glm_max(length - short_by, 0) / body->figure.leg_length,
                 angle_near(yaw_of(away), body->legs.heading), length > 0.3F * body->figure.leg_length};
}

static float natural_speed(const Body *body, const Route *route)
{
    return route->run ? body->config->walking.run_speed : body->config->walking.speed;
}

BodyAct *body_prepare_walk(Body *body, const WalkRequest *request)
{
    BodyAct *act = act_create(ACT_WALK, 0);
    act->route = (Route){request->target, request->person, request->run};
    Way way = way_to(body, &act->route);
    float speed = natural_speed(body, &act->route);
    float turning = way.has_bearing ? fabsf(way.bearing - body->legs.heading) / TURN_SPEED : 0;
    float rising = 2 * body->posture.goal.at[POSTURE_DROP];
    float stopping = glm_min(speed, way.distance) / (1.5F * BRAKING);
    act->phases[0] = glm_min(START_AND_STOP + rising + turning + stopping + way.distance / speed, 3600);
    return act;
}

void walk_let_go(Body *body, const BodyAct *act)
{
    Legs *legs = &body->legs;
    if (legs->act != act && (act->spent || !body_reached(body, act->times[AT_END])))
        return;
    /* One that had too little time is finished all the same; one that is cut short stops. */
    legs->travelling = body_reached(body, act->times[AT_END]) && (legs->act != act || legs->travelling);
    legs->route = act->route;
    legs->due = act->times[AT_END];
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

/* In leg lengths a second. It turns before it sets off, and paces itself to arrive when it is due. */
static vec3s travel(Body *body)
{
    Legs *legs = &body->legs;
    Way way = way_to(body, &legs->route);
    if (way.has_bearing && body->posture.upright > 0.5F)
        legs->facing = way.bearing;
    float askew = way.has_bearing ? fabsf(way.bearing - legs->heading) : 0;
    if (way.distance < THERE && askew < 0.3F)
        legs->travelling = false;

    float natural = natural_speed(body, &legs->route), speed = natural;
    if (isfinite(legs->due))
        speed = way.distance / (float)fmax(legs->due - body->clock - 0.55 - 0.35 * natural, 0.01);
    speed = glm_clamp(speed, legs->route.run ? 0.85F * natural : SLOWEST, 1.08F * natural);
    /* It goes on for a moment after it is told to stop. */
    float left = glm_max(way.distance - 0.3F * glms_vec3_norm(legs->velocity) / body->figure.leg_length, 0);
    speed = glm_min(speed, sqrtf(2 * BRAKING * left + 0.04F) - 0.2F);
    speed *= (1 - glm_smoothstep(0.35F, 1.3F, askew)) * glm_smoothstep(0.8F, 1, body->posture.upright);
    return glms_vec3_scale(way.direction, speed * body->rate * body->presence.value);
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
    wanted = moved(lead, change, glm_min(ACCELERATION / (18 * glms_vec3_norm(change) + 1e-6F), 1));
    vec3s pace = xyz(spring_step(&legs->speed_x, wanted.x, 9, 9), 0, spring_step(&legs->speed_z, wanted.z, 9, 9));
    float speed = glms_vec3_norm(pace);
    legs->velocity = glms_vec3_scale(pace, body->figure.leg_length);
    legs->position = moved(legs->position, legs->velocity, TICK);
    legs->pace = glm_smoothstep(0, 1, speed);
    float coming = glms_vec3_norm(xyz(legs->speed_x.lead, 0, legs->speed_z.lead));
    spring_step(&legs->running, glm_smoothstep(1.55F, 2, glm_max(speed, coming)), 14, 4);

    wish = legs->travelling ? 0 : wish;
    float heading = body->posture.upright > 0.5F ? legs->facing + wish : legs->yaw.lead;
    legs->heading = spring_step(&legs->yaw, heading, 9, TURN_SPEED);
    legs->turn_speed = legs->yaw.velocity;
    return true;
}
