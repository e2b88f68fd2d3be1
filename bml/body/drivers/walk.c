#include "bml/body/drivers/walk.h"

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

static Way way_from(const Inputs *in, vec3s position, float heading, const Route *route)
{
    vec3s away = glms_vec3_sub(aim_point(&route->target), position);
    away.y = 0;
    float length = glms_vec3_norm(away), short_by = route->person ? in->config->walking.personal_space : 0;
    Way way = {.direction = glms_vec3_normalize(away),
               .distance = glm_max(length - short_by, 0) / in->figure.leg_length,
               .bearing = angle_near(yaw_of(away), heading),
               .has_bearing = length > 0.3F * in->figure.leg_length};
    way.askew = way.has_bearing ? fabsf(way.bearing - heading) : 0;
    return way;
}

static Way way_to(const Inputs *in, const Route *route)
{
    const WalkLayer *layer = &in->layers.walk;
    return way_from(in, layer->position, layer->heading, route);
}

static float natural_speed(const Inputs *in, const Route *route)
{
    return route->run ? in->config->walking.run_speed : in->config->walking.speed;
}

static float slowest_speed(const Inputs *in, const Route *route)
{
    return route->run ? SLOWEST_RUN * natural_speed(in, route) : glm_min(SLOWEST, natural_speed(in, route));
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
    const Inputs *in = forecast->in;
    const Route *route = &act->route;
    Way way = way_from(in, forecast->position, forecast->heading, route);
    float turning = turning_seconds(&way), speed = natural_speed(in, route);
    float risen = way.distance < THERE ? 1 : RISEN;
    float before =
        risen * posture_rising_seconds(in->config, &forecast->goal) + (turning > 0 ? turning + 2 / TURN_RATE : 0);
    act->phases[0] = glm_min(before + travel_seconds(way.distance, 0, speed) + 2 * IN_HAND, LONGEST_WALK);
    float least = before + travel_seconds(way.distance, 0, HURRIED * speed) + (way.distance < THERE ? 0 : IN_HAND);
    float most = before + travel_seconds(way.distance, 0, slowest_speed(in, route));
    return (Needs){act_sync_of(act, AT_END), glm_min(least, LONGEST_WALK),
                   way.distance < THERE ? INFINITY : glm_max(most, act->phases[0]), 0};
}

BodyAct *walk_prepare(const Forecast *present, const WalkRequest *request)
{
    BodyAct *act = act_create(ACT_WALK, 0);
    act->route = (Route){request->target, request->person, request->run};
    walk_plan(present, act);
    return act;
}

void walk_add_to_forecast(Forecast *forecast, const BodyAct *act, const double *times)
{
    const Inputs *in = forecast->in;
    if (in->layers.animation.rooted)
        return;
    Way way = way_from(in, forecast->position, forecast->heading, &act->route);
    forecast->position = moved(forecast->position, way.direction, way.distance * in->figure.leg_length);
    forecast->heading = way.has_bearing ? way.bearing : forecast->heading;
    forecast->walks_until = isfinite(times[AT_END]) ? times[AT_END] : times[AT_START] + act->phases[0];
    posture_stand_up(in->config, &forecast->resting);
}

void walk_let_go(const Inputs *in, WalkLayer *layer, const BodyAct *act)
{
    if (layer->act != act)
        return;
    /* One that is cut short stops, and one that has ended settles on its target. */
    layer->travelling &= clock_reached(in, act->times[AT_END]);
    layer->act = NULL;
}

static void choose_route(Walk *walk, const Inputs *in, WalkLayer *layer)
{
    for (BodyAct *act = in->acts; act != NULL; act = act->next) {
        if (act->kind != ACT_WALK || act->spent || in->clock < act->times[AT_START])
            continue;
        act->spent = true;
        if (!act_is_later(act, layer->act))
            continue;
        layer->act = act;
        walk->route = act->route;
        layer->travelling = true;
    }
    if (layer->act != NULL)
        walk->due = layer->act->times[AT_END];
}

/* The springs' lead, along the way. */
static float lead_speed(const Walk *walk, const Way *way)
{
    return glm_max(walk->speed_x.lead * way->direction.x + walk->speed_z.lead * way->direction.z, 0);
}

/* What is left for the lead to cover: the springs carry the body on for a moment after it has stopped. */
static float lead_distance(const Walk *walk, const Way *way)
{
    vec3s speed = xyz(walk->speed_x.value, 0, walk->speed_z.value);
    vec3s gain = xyz(walk->speed_x.velocity, 0, walk->speed_z.velocity);
    vec3s carried = moved(glms_vec3_scale(speed, 2 / SPEED_RATE), gain, 1 / (SPEED_RATE * SPEED_RATE));
    return glm_max(way->distance - glms_vec3_dot(carried, way->direction), 0);
}

/* Until it sets off, at the least. */
static float waiting_seconds(const Inputs *in, const Way *way)
{
    const PostureLayer *rising = &in->layers.posture;
    float down = in->layers.posture.upright < 0.5F ? glm_max(RISEN * rising->seconds - rising->elapsed, 0) : 0;
    return down + turning_seconds(way);
}

/* The speed at which it arrives when it is due, by bisection. */
static float cruising_speed(const Walk *walk, const Inputs *in, const Way *way, float distance)
{
    float natural = natural_speed(in, &walk->route);
    if (!isfinite(walk->due))
        return natural;
    float slow = slowest_speed(in, &walk->route), quick = HURRIED * natural;
    float seconds = (float)(walk->due - in->clock) + TICK - waiting_seconds(in, way);
    for (int round = 0; round < 8; round++) {
        float middle = (slow + quick) / 2;
        *(travel_seconds(distance, lead_speed(walk, way), middle) > seconds ? &slow : &quick) = middle;
    }
    return quick;
}

static bool is_there(const Inputs *in, const Way *way, float leeway)
{
    return way->distance < leeway * THERE && way->askew < leeway * ON_COURSE &&
           in->layers.posture.back < leeway * THERE;
}

/* In leg lengths a second. It turns before it sets off, and paces itself to arrive when it is due. */
static vec3s travel(Walk *walk, const Inputs *in, WalkLayer *layer)
{
    Way way = way_to(in, &walk->route);
    if (way.has_bearing && in->layers.posture.upright > 0.5F)
        layer->facing = way.bearing;
    if (is_there(in, &way, 1))
        layer->travelling = false;

    float distance = lead_distance(walk, &way), half_step = BRAKING * TICK / 2;
    float stoppable = sqrtf(2 * BRAKING * distance + half_step * half_step) - half_step;
    float speed = glm_min(cruising_speed(walk, in, &way, distance), stoppable);
    speed *=
        (1 - glm_smoothstep(ON_COURSE, OFF_COURSE, way.askew)) * glm_smoothstep(0.8F, 1, in->layers.posture.upright);
    return glms_vec3_scale(way.direction, speed * in->rate);
}

Setback walk_setback(const Walk *walk, const Inputs *in, const BodyAct *act)
{
    const WalkLayer *layer = &in->layers.walk;
    if (in->layers.animation.rooted)
        return (Setback){.kind = SETBACK_SHORT,
                         .why = "the renderer streams the root, and so decides where the character is"};
    if (layer->act == NULL)
        return (Setback){.kind = SETBACK_LOST, .why = "the character was placed elsewhere"};
    if (layer->act != act)
        return taken_by(layer->act, SETBACK_LOST, "the feet");
    if (!layer->travelling)
        return (Setback){0};
    Way way = way_to(in, &walk->route);
    double due = act->times[AT_END];
    float waiting = waiting_seconds(in, &way), quickest = HURRIED * natural_speed(in, &walk->route);
    float seconds = waiting + travel_seconds(lead_distance(walk, &way), lead_speed(walk, &way), quickest);
    /* While it gets up and turns, the estimate is rough; and at the last it is only the distance that counts. */
    bool late = in->clock + seconds > due + (waiting > 0 || way.askew > ON_COURSE ? 3 : 1) * IN_HAND;
    if (way.distance < NEARLY_THERE || clock_about_to_pass(in, due))
        late = clock_about_to_pass(in, due) && !is_there(in, &way, 1.5F);
    return late ? late_until(act, AT_END, fmax(in->clock + 1.02F * seconds, due + 2 * TICK)) : (Setback){0};
}

static bool has_come_to_rest(const Walk *walk, const Inputs *in)
{
    const WalkLayer *layer = &in->layers.walk;
    const Spring *springs[] = {&walk->speed_x,   &walk->speed_z, &walk->yaw,    &layer->running,
                               &layer->stepping, &layer->sway,   &layer->stride};
    bool rests = layer->pace == 0;
    for (size_t i = 0; i < COUNT_OF(springs) && rests; i++)
        rests = spring_has_landed(springs[i]);
    for (const Foot *foot = walk->feet; foot < walk->feet + SIDE_COUNT && rests; foot++)
        rests = foot->progress == 2 && spring_has_landed(&foot->goal_x) && spring_has_landed(&foot->goal_z) &&
                spring_has_landed(&foot->goal_yaw);
    return rests;
}

void walk_step(Walk *walk, const Inputs *in, WalkLayer *layer)
{
    choose_route(walk, in, layer);
    float wish = in->layers.arms[SIDE_RIGHT].turn_wish != 0 ? in->layers.arms[SIDE_RIGHT].turn_wish
                                                            : in->layers.arms[SIDE_LEFT].turn_wish;
    wish = in->layers.animation.rooted ? 0 : wish != 0 ? wish : in->layers.gaze.turn_wish;
    bool unasked = !layer->travelling && wish == 0 && in->layers.posture.still;
    layer->still = unasked && (layer->still || (walk->was_unasked && has_come_to_rest(walk, in)));
    walk->was_unasked = unasked;
    if (layer->still)
        return;

    vec3s wanted = layer->travelling ? travel(walk, in, layer) : xyz(0, 0, 0);
    vec3s lead = xyz(walk->speed_x.lead, 0, walk->speed_z.lead), change = glms_vec3_sub(wanted, lead);
    /* The goal that takes the springs' lead just there, as far as it may speed up in a step. */
    float share = glm_min(ACCELERATION * TICK / (glms_vec3_norm(change) + 1e-9F), 1);
    wanted = moved(lead, change,
                   layer->travelling ? share / (2 * SPEED_RATE * TICK) : glm_min(share / (2 * SPEED_RATE * TICK), 1));
    vec3s pace = xyz(spring_step(&walk->speed_x, wanted.x, SPEED_RATE, 9), 0,
                     spring_step(&walk->speed_z, wanted.z, SPEED_RATE, 9));
    float speed = glms_vec3_norm(pace);
    layer->velocity = glms_vec3_scale(pace, in->figure.leg_length);
    layer->position = moved(layer->position, layer->velocity, TICK);
    layer->pace = glm_smoothstep(0, 1, speed);
    float coming = glms_vec3_norm(xyz(walk->speed_x.lead, 0, walk->speed_z.lead));
    spring_step(&layer->running, glm_smoothstep(1.55F, 2, glm_max(speed, coming)), 14, 4);

    wish = layer->travelling ? 0 : wish;
    float heading = in->layers.posture.upright > 0.5F ? layer->facing + wish : walk->yaw.lead;
    layer->heading = spring_step(&walk->yaw, heading, TURN_RATE, TURN_SPEED);
    layer->turn_speed = walk->yaw.velocity;
    layer->travelling &= !in->layers.animation.rooted;
    feet_step(walk, in, layer);
}

void walk_place(Walk *walk, const Inputs *in, WalkLayer *layer, vec3s position, float heading)
{
    *walk = (Walk){.yaw = spring_at(heading)};
    *layer = (WalkLayer){.position = position, .heading = heading, .facing = heading};
    feet_plant(walk, in, layer);
}

static void carry_foot(Foot *foot, Placement from, Placement to, float turn)
{
    foot->at = placement_point(to, placement_local(from, foot->at));
    foot->from = placement_point(to, placement_local(from, foot->from));
    foot->to = placement_point(to, placement_local(from, foot->to));
    foot->yaw += turn;
    foot->from_yaw += turn;
    foot->to_yaw += turn;
}

void walk_carry(Walk *walk, const Inputs *in, WalkLayer *layer, RootMotion motion)
{
    Placement from = {GLMS_QUAT_IDENTITY, layer->position};
    layer->position = glms_vec3_add(layer->position, motion.by);
    Placement to = {glms_quat_normalize(rotation_yaw(motion.turn)), layer->position};
    for (Side side = 0; side < SIDE_COUNT; side++)
        carry_foot(&walk->feet[side], from, to, motion.turn);
    layer->still = walk->was_unasked = false;
    layer->heading += motion.turn;
    layer->facing += motion.turn;
    spring_shift(&walk->yaw, motion.turn);
    feet_place_ankles(walk, in, layer);
}
