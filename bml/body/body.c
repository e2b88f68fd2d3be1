#include "bml/body/state.h"

#include <stdlib.h>
#include <string.h>

/* Seconds in which motion dies away when the act clock stops. */
static const float PAUSE_EASE = 0.09F;

Body *body_create(const BodyConfig *config, uint64_t seed, bool still)
{
    Body *body = memory_zeroed(1, sizeof *body);
    body->config = config;
    body->still = still;
    body->rate = 1;
    body->presence = (Governor){1, 1, 0};
    body->coexistence = coexistence_defaults();
    figure_measure(&body->figure, config);
    ambient_start(&body->ambient, random_derive(seed, "ambient"));
    head_start(&body->head, random_derive(seed, "listening"));
    body->gaze.random.state = random_derive(seed, "gaze");
    posture_refit(body);
    posture_step(body);
    body_place(body, (vec3){0, 0, 0}, 0);
    return body;
}

void body_destroy(Body *body)
{
    if (body != NULL && body->layers != NULL) {
        clips_free(body->layers);
        free(body->layers);
    }
    free(body);
}

void body_configure(Body *body, const BodyConfig *config)
{
    body->config = config;
    figure_measure(&body->figure, config);
    posture_refit(body);
}

const Skeleton *body_skeleton(const Body *body)
{
    return &body->figure.skeleton;
}

void body_place(Body *body, const float position[3], float yaw_degrees)
{
    float heading = remainderf(yaw_degrees, 360) * DEGREES;
    Legs *legs = &body->legs;
    if (legs->act != NULL)
        legs->act->spent = true;
    *legs = (Legs){.position = xyz(position[0], position[1], position[2]), .heading = heading, .facing = heading};
    legs->yaw = spring_at(heading);
    feet_plant(body);

    /* Gaze and aim read where the trunk was at the last step. */
    Pose pose;
    BodyMoment moment = {0};
    legs_pose(body, &moment, &pose);
    trunk_pose(body, &moment, &pose);
    body->gaze.goal = body->gaze.direction = rotation_apply(body->eyes.rotation, xyz(0, 0, 1));
}

void body_return_to_neutral(Body *body)
{
    body->gaze.resting = body->gaze.resting_head = (Look){0};
    posture_reset(body);
}

static void advance_clocks(Body *body, const BodyMoment *moment)
{
    bool running = body->running = moment->act_time != body->act_time || !body->begun;
    body->resumed = !body->begun || moment->now - body->now > 1.5 * TICK;
    body->now = moment->now;
    body->age += TICK;
    body->act_time = moment->act_time;
    body->rate += ((float)running - body->rate) * TICK / (PAUSE_EASE + TICK);
    if (fabsf((float)running - body->rate) < 1e-4F)
        body->rate = (float)running;
    body->clock = moment->act_time + PAUSE_EASE * (1 - body->rate);
    if (!body->begun)
        body->presence = (Governor){moment->presence, moment->presence, 0};
    governor_step(&body->presence, moment->presence, 30);
    for (BodyAct *act = body->acts; act != NULL; act = act->next)
        spring_step(&act->eased_amount, act->amount, 12, 4);
}

versors turned_within_limits(const float *turn, int joint, versors rotation)
{
    versors added = rotation_by(within(turn[0], 2), within(turn[1], 2), within(turn[2], 2));
    return joint_limit(joint, glms_quat_mul(rotation, added));
}

/* Emotes seldom turn more than the head. */
LANE_INLINE bool turns_any(const vec3 *turns, int first, int last)
{
    const float *all = (const float *)turns;
    int end = 3 * (last + 1);
    IntLanes bits = (IntLanes)lanes_load(all + end - LANES);
#pragma GCC unroll 16
    for (int i = 3 * first; i + LANES < end; i += LANES)
        bits |= (IntLanes)lanes_load(all + i);
    return lanes_where(bits != 0) != 0;
}

/* At least two joints. */
LANE_INLINE void turn_by_emotes(const BodyMoment *moment, int first, int last, Pose *pose)
{
    if (moment->turns == NULL || !turns_any(moment->turns, first, last))
        return;
    for (int joint = first; joint <= last; joint++)
        pose_set_rotation(pose, joint, turned_by_emotes(moment, joint, pose_rotation(pose, joint)));
}

static void turn_legs_by_emotes(const BodyMoment *moment, Pose *pose)
{
    for (Side side = 0; side < SIDE_COUNT; side++)
        turn_by_emotes(moment, joint_on(side, JOINT_UPPER_LEG), joint_on(side, JOINT_TOES), pose);
}

/* The jaw, eyes and arms. */
static void turn_limbs_by_emotes(const BodyMoment *moment, Pose *pose)
{
    turn_by_emotes(moment, JOINT_JAW, JOINT_EYE, pose);
    turn_by_emotes(moment, JOINT_SHOULDER, joint_on(SIDE_RIGHT, JOINT_EYE), pose);
    turn_by_emotes(moment, joint_on(SIDE_RIGHT, JOINT_SHOULDER), JOINT_COUNT - 1, pose);
}

/* A renderer that streams the hips decides where the character is, and which way it faces. */
static void move_about(Body *body)
{
    bool rooted = stream_has_ground(body->layers);
    if (rooted)
        body->gaze.turn_wish = body->arms[SIDE_LEFT].turn_wish = body->arms[SIDE_RIGHT].turn_wish = 0;
    if (!walk_step(body))
        return;
    body->legs.travelling &= !rooted;
    feet_step(body);
}

void body_step(Body *body, const BodyMoment *moment, Pose *pose, BodyEyes *eyes)
{
    foresee(moment->next, 0);
    advance_clocks(body, moment);
    drivers_step(body, moment);
    if (body->layers != NULL)
        layers_begin(body, moment);
    bool layered = body->layers != NULL && body->layers->active;
    posture_step(body);
    ambient_step(body, moment);
    if (!body->begun)
        gaze_start(body, moment, pose);
    foresee(moment->next, 1);
    gaze_choose(body, moment);
    foresee(moment->next, 2);
    head_step(body, moment);
    arms_plan(body);
    move_about(body);
    if (layered)
        layers_gather(body);
    ownership_step(body);

    foresee(moment->next, 3);
    legs_pose(body, moment, pose);
    turn_legs_by_emotes(moment, pose);
    foresee(moment->next, 4);
    trunk_pose(body, moment, pose);
    if (layered)
        layers_trunk(body, pose);
    foresee(moment->next, 5);
    eyes_pose(body, pose, eyes);
    foresee(moment->next, 6);
    arms_pose(body, pose);
    foresee(moment->next, 7);
    turn_limbs_by_emotes(moment, pose);
    if (layered)
        layers_limbs(body, pose, eyes);
    arms_keep_clear(body, pose);
    body->begun = true;
}

BodyAct *act_create(ActKind kind, size_t key_count)
{
    BodyAct *act = memory_zeroed(1, sizeof *act + key_count * sizeof(Key));
    act->kind = kind;
    return act;
}

const float *body_act_phases(const BodyAct *act)
{
    return act->phases;
}

Hands body_act_hands(const BodyAct *act)
{
    return act->kind == ACT_GESTURE ? act->gesture.hands : HANDS_ANY;
}

void body_let_yield(BodyAct *act)
{
    act->yields = true;
}

static void give_way(BodyAct *act, const BodyAct *other)
{
    bool same_part = act->kind == ACT_HEAD
                         ? other->kind == ACT_HEAD
                         : act->kind == ACT_GESTURE &&
                               (other->kind == ACT_CLIP ||
                                (other->kind == ACT_GESTURE && (other->gesture.hands & act->gesture.hands) != 0));
    act->spent |=
        same_part && act->times[AT_START] < other->times[AT_RELAX] && other->times[AT_START] < act->times[AT_RELAX];
}

size_t act_sync_of(const BodyAct *act, int point)
{
    static const size_t OF_FOUR[] = {0, 1, 1, 1, 1, 2, 3};
    if (act->kind == ACT_GESTURE || act->kind == ACT_HEAD || act->kind == ACT_CLIP)
        return (size_t)point;
    return act->lasting || act->kind == ACT_WALK ? point != AT_START : OF_FOUR[point];
}

void act_spread_times(const BodyAct *act, const double *own, double *seven)
{
    for (int point = 0; point < SYNC_POINTS; point++)
        seven[point] = own[act_sync_of(act, point)];
}

void body_play(Body *body, BodyAct *act, const double *times)
{
    act_spread_times(act, times, act->times);
    body->yielding_acts += act->yields && act->serial == 0;
    for (BodyAct *other = body->acts; other != NULL && body->yielding_acts > 0; other = other->next)
        if (other->yields != act->yields)
            give_way(act->yields ? act : other, act->yields ? other : act);
    if (act->serial != 0)
        return;
    act->serial = ++body->serials;
    act->eased_amount = spring_at(act->amount);
    act->next = body->acts;
    if (act->next != NULL)
        act->next->previous = act;
    body->acts = act;
}

void body_set_amount(BodyAct *act, float amount)
{
    act->amount = glm_clamp(amount, 0, act->kind == ACT_GESTURE ? 2 : 1);
}

static void withdraw(Body *body, BodyAct *act)
{
    *(act->previous != NULL ? &act->previous->next : &body->acts) = act->next;
    if (act->next != NULL)
        act->next->previous = act->previous;
    body->yielding_acts -= act->yields;
    switch (act->kind) {
    case ACT_GESTURE:
        arms_let_go(body, act);
        break;
    case ACT_HEAD:
        head_let_go(body, act);
        break;
    case ACT_GAZE:
        gaze_let_go(body, act);
        break;
    case ACT_POSTURE:
        posture_let_go(body, act);
        break;
    case ACT_WALK:
        walk_let_go(body, act);
        break;
    case ACT_CLIP:
        clips_let_go(body, act);
        break;
    }
}

void body_release(Body *body, BodyAct *act)
{
    if (act == NULL)
        return;
    if (act->serial != 0)
        withdraw(body, act);
    if (act->kind == ACT_POSTURE)
        free(act->bearing);
    if (act->kind == ACT_CLIP)
        clip_release(act->clip.clip);
    free(act);
}
