#include "bml/body/drivers/walk.h"

#include "bml/body/pipeline/surroundings.h"

#include <stdlib.h>
#include <string.h>

/* Leg lengths: how far ahead on its path it aims; what is left when only the distance counts; what it does not bother
 * to walk; and how near it comes to a seat before it gives up on one that is taken. */
static const float LOOK_AHEAD = 0.16F, NEARLY_THERE = 0.25F, NEGLIGIBLE = 0.004F, NEAR_SEAT = 1.5F;

/* Leg lengths a second: over which a walk becomes a run, and the briskest that it keeps up if asked to walk at it. */
static const float JOG_FROM = 1.55F, JOG_BY = 2, BRISKEST = 1.9F;

/* Ticks between its looks for people who have come into its way. In a crowd it looks less often, so that looking costs
 * it no more than this many others a tick. A change of a prop is noticed at once. */
enum { LOOK_ROUND = 12, SEEN_IN_A_TICK = 4 };

/* The walk that is under way, which outlasts its act by a moment. */
struct Course {
    Route route;
    double due;
    int segment;
    size_t ticks;
    uint64_t signature;
    bool carried;  /* off its path, by an animation */
    bool stopping; /* along the path of a walk that is over, since straight ahead may not be free */
    Path path;
};

typedef struct {
    vec3s direction;
    float pace;
    float ahead, distance; /* in leg lengths to where it stops: of the springs' lead, and of the body */
    bool turning_in;
    float facing; /* that it turns to now */
    float askew;  /* from its bearing, until it turns in */
    float turn;   /* that is left to make once it does, if it has a way to face */
} Way;

/* Where it would stop if its lead stopped now: the springs carry the body on for a moment. */
static vec3s lead_position(const Walk *walk, const Inputs *in)
{
    vec3s speed = xyz(walk->speed_x.value, 0, walk->speed_z.value);
    vec3s gain = xyz(walk->speed_x.velocity, 0, walk->speed_z.velocity);
    vec3s carried = moved(glms_vec3_scale(speed, 2 / SPEED_RATE), gain, 1 / (SPEED_RATE * SPEED_RATE));
    return moved(in->layers.walk.position, carried, in->figure->leg_length);
}

static vec3s lead_velocity(const Walk *walk)
{
    return xyz(walk->speed_x.lead, 0, walk->speed_z.lead);
}

static Way way_on(const Walk *walk, const Inputs *in, int *segment)
{
    const Course *course = walk->course;
    const Survey *survey = &course->route.survey;
    const WalkLayer *layer = &in->layers.walk;
    float length = in->figure->leg_length;
    vec2s lead = floor_point(lead_position(walk, in)), position = floor_point(layer->position);
    PathPoint aim = path_follow(&course->path, segment, lead, LOOK_AHEAD * length);
    vec2s direction = floor_direction(lead, aim.at);
    Way way = {.direction = xyz(direction.x, 0, direction.y), .pace = aim.pace, .ahead = aim.left / length};
    way.distance = *segment + 2 >= course->path.count ? glms_vec2_distance(position, survey->end) / length
                                                      : way.ahead + glms_vec2_distance(position, lead) / length;
    way.ahead = way.ahead > NEGLIGIBLE ? way.ahead : 0;
    way.turning_in = survey->sidesteps || way.ahead < TURNING_IN;

    float arriving = way.turning_in ? layer->facing : survey->last, leaving = layer->facing;
    if (route_facing(&course->route, arriving, &leaving))
        way.turn = fabsf(leaving - (way.turning_in ? layer->heading : arriving));
    else if (!survey->sidesteps)
        leaving = angle_near(survey->last, layer->facing);
    way.facing = way.turning_in ? leaving : angle_near(floor_yaw(direction), layer->heading);
    /* In a bend the heading always trails its own lead. */
    way.askew = way.turning_in ? 0 : fabsf(way.facing - (*segment > 0 ? walk->yaw.lead : layer->heading));
    return way;
}

/* Along the way, and as it would be with no bend. */
static float lead_speed(const Walk *walk, const Way *way)
{
    return glm_max(glms_vec3_dot(lead_velocity(walk), way->direction), 0) / way->pace;
}

static void forget_waypoints_passed(Course *course, vec3s from, float leg_length)
{
    WalkRequest *request = &course->route.request;
    int passed = 0;
    while (passed < request->via_count &&
           (course->path.waypoints[passed] <= course->segment ||
            glms_vec2_distance(floor_point(from), course->path.points[course->path.waypoints[passed]].at) <
                leg_length / 2))
        passed++;
    request->via_count -= passed;
    memmove(request->via, request->via + passed, (size_t)request->via_count * sizeof *request->via);
}

static void plan_course(Walk *walk, const Inputs *in, WalkLayer *layer, bool under_way)
{
    Course *course = walk->course;
    Survey *survey = &course->route.survey;
    vec3s from = lead_position(walk, in);
    bool sidestepped = survey->sidesteps;
    if (under_way)
        forget_waypoints_passed(course, from, in->figure->leg_length);
    float last = survey->last;
    route_survey(in, &course->route, from, &course->path);
    if (under_way && !sidestepped) {
        survey->last = survey->sidesteps ? last : survey->last;
        survey->sidesteps = false;
    }
    course->segment = 0;
    course->ticks = 0;
    course->carried = course->stopping = false;
    layer->travelling = survey->outcome == SURVEY_OPEN;
    if (layer->travelling)
        course->signature = route_signature(in, &course->route, &course->path);
    if (layer->act != NULL)
        layer->act->route->survey = *survey;
}

/* Whether it would hit something if it left its path here to stop or turn. */
static bool must_stop_on_path(const Walk *walk, const Inputs *in)
{
    vec3s velocity = lead_velocity(walk), from = lead_position(walk, in);
    float speed = glms_vec3_norm(velocity), clearance = surroundings_clearance(in);
    if (speed < 0.3F || walk->course->path.count <= 2)
        return false;
    Obstacles obstacles;
    surroundings_list_props(in, from, NULL, &obstacles);
    surroundings_add_people(in, from, NULL, NULL, &obstacles);
    vec3s to = moved(from, velocity, in->figure->leg_length * speed / ACCELERATION);
    return obstacles_room_along(&obstacles, floor_point(from), floor_point(to), clearance) < clearance;
}

void walk_let_go(Walk *walk, const Inputs *in, WalkLayer *layer, const BodyAct *act)
{
    if (layer->act != act)
        return;
    /* One that is cut short stops, and one that has ended settles on its target. */
    if (layer->travelling && !clock_reached(in, act->times[AT_END])) {
        layer->travelling = false;
        walk->course->stopping = must_stop_on_path(walk, in);
    }
    layer->act = NULL;
}

static void begin_walk(Walk *walk, const Inputs *in, WalkLayer *layer, BodyAct *act)
{
    act->spent = true;
    if (!act_is_later(act, layer->act) ||
        (!layer->travelling &&
         route_is_needless(act->route, surroundings_own_footprint(in).back, in->layers.posture.seat)))
        return;
    Course *course = walk->course;
    course->stopping = must_stop_on_path(walk, in);
    course->route.request = act->route->request;
    act->route->survey.outcome = SURVEY_OPEN;
    layer->act = act;
    layer->travelling = true;
    if (!course->stopping)
        plan_course(walk, in, layer, false);
}

static void choose_route(Walk *walk, const Inputs *in, WalkLayer *layer)
{
    for (BodyAct *act = in->acts; act != NULL; act = act->next)
        if (act->kind == ACT_WALK && !act->spent && in->clock >= act->times[AT_START])
            begin_walk(walk, in, layer, act);
    if (layer->act != NULL)
        walk->course->due = layer->act->times[AT_END];
}

static void keep_course(Walk *walk, const Inputs *in, WalkLayer *layer)
{
    Course *course = walk->course;
    size_t round = LOOK_ROUND + course->route.survey.obstacle_count / SEEN_IN_A_TICK;
    bool looks = ++course->ticks % round == 0 || course->route.survey.props_version != in->props->version;
    if (route_is_outdated(in, &course->route) ||
        (looks && (course->carried || route_signature(in, &course->route, &course->path) != course->signature)))
        plan_course(walk, in, layer, true);
    course->route.survey.props_version = in->props->version;
}

/* Until it sets off, at the least. */
static float waiting_seconds(const Inputs *in, const Way *way)
{
    const PostureLayer *rising = &in->layers.posture;
    float down = in->layers.posture.upright < 0.5F ? glm_max(RISEN * rising->seconds - rising->elapsed, 0) : 0;
    return down + route_turning_seconds(way->askew);
}

static float seconds_left(const Walk *walk, const Inputs *in, const Way *way, float cruise)
{
    float travel = route_travel_seconds(way->ahead, lead_speed(walk, way), cruise);
    float closing = way->turning_in ? glm_max(way->turn / TURN_SPEED - travel, 0)
                                    : route_closing_seconds(&walk->course->route.survey, way->turn, travel);
    return waiting_seconds(in, way) + travel + closing;
}

/* The speed at which it arrives when it is due, by bisection. */
static float cruising_speed(const Walk *walk, const Inputs *in, const Way *way)
{
    const Course *course = walk->course;
    float natural = route_speed(in, &course->route);
    if (!isfinite(course->due) || (way->turning_in && way->turn > ON_COURSE))
        return natural;
    float slow = route_slowest_speed(in, &course->route), quick = HURRIED * natural;
    float seconds = (float)(course->due - in->clock) + TICK;
    for (int round = 0; round < 8; round++) {
        float middle = (slow + quick) / 2;
        *(seconds_left(walk, in, way, middle) > seconds ? &slow : &quick) = middle;
    }
    return quick;
}

static bool is_there(const Inputs *in, const Way *way, float leeway)
{
    return way->distance < leeway * THERE && way->turn < leeway * ALIGNED && in->layers.posture.back < leeway * THERE;
}

/* In leg lengths a second. It turns before it sets off, and paces itself to arrive when it is due. */
static vec3s travel(Walk *walk, const Inputs *in, WalkLayer *layer)
{
    Way way = way_on(walk, in, &walk->course->segment);
    if (in->layers.posture.upright > 0.5F)
        layer->facing = way.facing;
    if (is_there(in, &way, 1))
        layer->travelling = false;

    float half_step = BRAKING * TICK / 2;
    float stoppable = sqrtf(2 * BRAKING * way.ahead + half_step * half_step) - half_step;
    float speed = way.pace * glm_min(cruising_speed(walk, in, &way), stoppable);
    speed *=
        (1 - glm_smoothstep(ON_COURSE, OFF_COURSE, way.askew)) * glm_smoothstep(0.8F, 1, in->layers.posture.upright);
    return glms_vec3_scale(way.direction, speed * in->rate);
}

static vec3s stop_on_path(Walk *walk, const Inputs *in, WalkLayer *layer)
{
    Course *course = walk->course;
    vec2s lead = floor_point(lead_position(walk, in));
    vec2s aim = path_follow(&course->path, &course->segment, lead, LOOK_AHEAD * in->figure->leg_length).at;
    vec2s direction = floor_direction(lead, aim);
    float speed = glm_max(glms_vec3_norm(lead_velocity(walk)) - ACCELERATION * TICK, 0);
    if (speed < 0.3F) {
        course->stopping = false;
        if (layer->travelling)
            plan_course(walk, in, layer, false);
    }
    return xyz(direction.x * speed, 0, direction.y * speed);
}

static vec3s wanted_velocity(Walk *walk, const Inputs *in, WalkLayer *layer)
{
    if (walk->course == NULL)
        return xyz(0, 0, 0);
    if (walk->course->stopping)
        return stop_on_path(walk, in, layer);
    if (layer->travelling)
        keep_course(walk, in, layer);
    return layer->travelling ? travel(walk, in, layer) : xyz(0, 0, 0);
}

static Setback lost_because(const char *why)
{
    return (Setback){.kind = SETBACK_LOST, .why = why};
}

static Setback lateness(const Walk *walk, const Inputs *in, const BodyAct *act)
{
    const Course *course = walk->course;
    double due = act->times[AT_END];
    if (course->stopping)
        return clock_about_to_pass(in, due) ? late_until(act, AT_END, due + 1) : (Setback){0};
    Way way = way_on(walk, in, &(int){course->segment});
    const Prop *seat = prop_of(course->route.request.seat);
    if (seat != NULL && way.distance < NEAR_SEAT && surroundings_seat_is_taken(in, seat))
        return lost_because("somebody else is sitting there");
    float seconds = seconds_left(walk, in, &way, HURRIED * route_speed(in, &course->route));
    /* While it gets up and turns, the estimate is rough; and at the last it is only the distance that counts. */
    bool rough = waiting_seconds(in, &way) > 0 || way.askew > ON_COURSE;
    bool late = in->clock + seconds > due + (rough ? 3 : 1) * IN_HAND;
    if (way.distance < NEARLY_THERE || clock_about_to_pass(in, due))
        late = clock_about_to_pass(in, due) && !is_there(in, &way, 1.5F);
    if (late)
        return late_until(act, AT_END, fmax(in->clock + 1.02F * seconds, due + 2 * TICK));
    if (course->route.survey.displaced && course->route.request.short_by == 0 && way.distance < NEARLY_THERE &&
        !act->fell_short)
        return (Setback){.kind = SETBACK_SHORT, .why = "something stands there, so it stops beside that"};
    return (Setback){0};
}

Setback walk_setback(const Walk *walk, const Inputs *in, const BodyAct *act)
{
    const WalkLayer *layer = &in->layers.walk;
    const Route *route = act->route;
    if (route->survey.outcome == SURVEY_NEEDLESS)
        return (Setback){0};
    if (in->layers.animation.rooted)
        return (Setback){.kind = route->leads ? SETBACK_LOST : SETBACK_SHORT,
                         .why = "the renderer streams the root, and so decides where the character is"};
    if (layer->act == NULL)
        return lost_because("the character was placed elsewhere");
    if (layer->act != act)
        return taken_by(layer->act, SETBACK_LOST, "the feet");
    if (route->survey.outcome != SURVEY_OPEN)
        return lost_because(route->survey.outcome == SURVEY_NO_SEAT ? "the seat is gone" : "there is no way to it");
    return layer->travelling ? lateness(walk, in, act) : (Setback){0};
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

/* By how much a gesture or a look would have the feet turn. They stay square to a seat. */
static float turn_wish(const Inputs *in)
{
    const Layers *layers = &in->layers;
    float wish = layers->arms[SIDE_RIGHT].turn_wish != 0 ? layers->arms[SIDE_RIGHT].turn_wish
                                                         : layers->arms[SIDE_LEFT].turn_wish;
    wish = wish != 0 ? wish : layers->gaze.turn_wish;
    if (wish == 0 || layers->animation.rooted || layers->posture.seat.prop != NULL)
        return 0;
    return layers->walk.act != NULL && layers->walk.act->route->request.seat.prop != NULL ? 0 : wish;
}

/* The goal that takes the springs' lead just to `wanted`, as far as it may speed up and swerve in a step. */
static vec3s goal_for(const Walk *walk, const WalkLayer *layer, vec3s wanted)
{
    vec3s lead = lead_velocity(walk), change = glms_vec3_sub(wanted, lead);
    const Course *course = walk->course;
    bool steers = course != NULL && (layer->travelling || course->stopping);
    float most = steers && (course->segment > 0 || course->stopping) ? ACCELERATION + SWERVING / 2 : ACCELERATION;
    float share = glm_min(most * TICK / (glms_vec3_norm(change) + 1e-9F), 1) / (2 * SPEED_RATE * TICK);
    return moved(lead, change, steers ? share : glm_min(share, 1));
}

static float share_of_running(const Walk *walk, const Inputs *in, float speed)
{
    speed = glm_max(speed, glms_vec3_norm(lead_velocity(walk)));
    if (speed < JOG_FROM || walk->course == NULL)
        return 0;
    const Route *route = &walk->course->route;
    bool is_brisk = !route->request.run && route_speed(in, route) < BRISKEST && speed < 1.1F * BRISKEST;
    return is_brisk && in->layers.walk.running.value < 0.01F ? 0 : glm_smoothstep(JOG_FROM, JOG_BY, speed);
}

void walk_step(Walk *walk, const Inputs *in, WalkLayer *layer)
{
    choose_route(walk, in, layer);
    float wish = turn_wish(in);
    bool unasked = !layer->travelling && wish == 0 && in->layers.posture.still;
    layer->still = unasked && (layer->still || (walk->was_unasked && has_come_to_rest(walk, in)));
    walk->was_unasked = unasked;
    if (layer->still)
        return;

    vec3s wanted = goal_for(walk, layer, wanted_velocity(walk, in, layer));
    vec3s pace = xyz(spring_step(&walk->speed_x, wanted.x, SPEED_RATE, 9), 0,
                     spring_step(&walk->speed_z, wanted.z, SPEED_RATE, 9));
    float speed = glms_vec3_norm(pace);
    layer->velocity = glms_vec3_scale(pace, in->figure->leg_length);
    layer->position = moved(layer->position, layer->velocity, TICK);
    layer->pace = glm_smoothstep(0, 1, speed);
    spring_step(&layer->running, share_of_running(walk, in, speed), 14, 4);

    wish = layer->travelling ? 0 : wish;
    float heading = in->layers.posture.upright > 0.5F ? layer->facing + wish : walk->yaw.lead;
    layer->heading = spring_step(&walk->yaw, heading, TURN_RATE, TURN_SPEED);
    layer->turn_speed = walk->yaw.velocity;
    layer->travelling &= !in->layers.animation.rooted;
    feet_step(walk, in, layer);
}

void walk_make_ready(Walk *walk)
{
    if (walk->course == NULL)
        walk->course = memory_zeroed(1, sizeof *walk->course);
}

void walk_free(Walk *walk)
{
    free(walk->course);
}

void walk_place(Walk *walk, WalkLayer *layer, vec3s position, float heading)
{
    *walk = (Walk){.course = walk->course, .yaw = spring_at(heading)};
    if (walk->course != NULL)
        walk->course->stopping = false;
    *layer = (WalkLayer){.position = position, .heading = heading, .facing = heading};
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
    if (walk->course != NULL)
        walk->course->carried = true;
    layer->heading += motion.turn;
    layer->facing += motion.turn;
    spring_shift(&walk->yaw, motion.turn);
    feet_place_ankles(walk, in, layer);
}
