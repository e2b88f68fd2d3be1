#include "bml/body/drivers/reach_tasks.h"

#include "bml/body/drivers/reach_plan.h"

/* Metres that an arm may lack, and still follow its target. */
static const float LOSES_TOUCH = 0.1F;

/* Seconds for which an offer stands unless it is repeated. */
static const double OFFER_STANDS = 3.5 / TICKS_PER_SECOND;

void reach_find_standpoint(Reaching *reaching, const Inputs *in)
{
    const PostureLayer *posture = &in->layers.posture;
    Standpoint *standpoint = &reaching->standpoint;
    Placement ground = {rotation_yaw(in->layers.walk.heading), in->layers.walk.position};
    vec3s shift = xyz(0, reaching->bend[BEND_DROP], bend_back(reaching->bend, standpoint->upright));
    *standpoint = (Standpoint){
        .ground = ground,
        .hips = moved(placement_local(ground, in->placed.trunk[JOINT_HIPS].position), shift, in->figure->leg_length),
        .lean = posture->channels[POSTURE_TORSO],
        .upright = posture->upright};
    standpoint->stray = glms_vec3_sub(placement_local(ground, in->placed.trunk[JOINT_UPPER_CHEST].position),
                                      bend_chest(in->figure, standpoint, reaching->bend).position);
}

void reach_list_held(const Reaching *reaching, PropRef *held)
{
    for (Side side = 0; side < SIDE_COUNT; side++) {
        const Prop *prop = prop_of(reaching->hands[side].held);
        held[side] = prop_ref(prop != NULL && prop->holder == reaching->self ? prop : NULL);
    }
}

void reach_end_task(Reaching *reaching, const Inputs *in, const ReachAct *task)
{
    for (ReachingHand *hand = reaching->hands; hand < reaching->hands + SIDE_COUNT; hand++) {
        if (hand->task != task)
            continue;
        double left = in != NULL ? hand->times[AT_END] - in->clock : INFINITY;
        bool on_time = in != NULL && isfinite(left) && in->clock >= hand->times[AT_RELAX] - TICK;
        hand->retraction =
            glm_clamp(on_time ? (float)left : 0, (on_time ? 0.75F : 1) * task->retraction, 2 * task->retraction);
        hand->task = NULL;
    }
}

void reach_return(Reaching *reaching, Hands hands)
{
    for (Side side = 0; side < SIDE_COUNT; side++) {
        const ReachAct *task = reaching->hands[side].task;
        if (has_hand(hands, side) && reach_is_staying(reaching, task))
            reach_end_task(reaching, NULL, task);
    }
}

/* The palm on a point, a shoulder or the face of a large prop, in the scene. */
static Placement flat_palm(const Figure *figure, const ReachAct *task, Side side, vec3s shoulder)
{
    const Prop *prop = prop_of(task->request.prop);
    vec3s away = glms_vec3_sub(task->place, shoulder), ahead = direction_toward(yaw_of(away), 0);
    vec3s normal = xyz(0, -1, 0), fingers = moved(ahead, xyz(0, 1, 0), 1);
    if (prop != NULL) {
        prop_distance(prop, task->place, &normal);
        normal = glms_vec3_negate(normal);
    } else if (!task->request.person) {
        normal = direction_toward(yaw_of(away), glm_clamp(pitch_of(away) - 55 * DEGREES, -GLM_PI_2f, 0));
    }
    float apart = task->hands == HANDS_BOTH ? 0.08F * figure->hand_scale : 0;
    Placement palm = palm_at(side, task->place, normal, fingers);
    palm.position = placement_point(palm, xyz(0, 0, -apart));
    return palm;
}

/* A hand that is on its way to take or touch something chooses how. */
static void choose_grips(Reaching *reaching, const Inputs *in, ReachAct *task)
{
    const Figure *figure = in->figure;
    const Prop *prop = prop_of(task->request.prop);
    Standpoint turned = reaching->standpoint;
    turned.ground.rotation = glms_quat_mul(rotation_yaw(reach_turn(figure, &turned, task)), turned.ground.rotation);
    vec3s shoulder = reach_shoulder(figure, &turned, task->hands);
    bool takes = task->request.action == REACH_TAKE;
    for (Side side = 0; side < SIDE_COUNT; side++) {
        ReachingHand *hand = &reaching->hands[side];
        if (!has_hand(task->hands, side))
            continue;
        hand->spared = task->request.prop;
        if (prop == NULL || (task->request.action == REACH_TOUCH && !reach_is_graspable(figure, prop))) {
            Placement palm = flat_palm(figure, task, side, shoulder);
            reach_hand_grip(hand, figure, side, NULL,
                            (Placement){palm.rotation, glms_vec3_sub(palm.position, task->place)});
            continue;
        }
        Prop placed = *prop;
        placed.at = takes ? reaching->offered : prop->at;
        reach_hand_grip(hand, figure, side, prop,
                        grip_choose(figure, &placed, side, shoulder, task->hands == HANDS_BOTH, takes));
    }
}

static void find_place(Reaching *reaching, const Inputs *in, ReachAct *task)
{
    task->failure = reach_find_place(in, &reaching->standpoint, task);
    if (task->failure == NULL && !reach_lets_go(task))
        choose_grips(reaching, in, task);
}

bool reach_begin_task(Reaching *reaching, const Inputs *in, ReachAct *task, const double *times)
{
    PropRef held[SIDE_COUNT];
    reach_list_held(reaching, held);
    bool has_own_hand = task->request.hands != HANDS_ANY || task->request.action == REACH_TAKE;
    const char *failure = reach_choose_hands(in, &reaching->standpoint, held, task);
    for (Side side = 0; side < SIDE_COUNT; side++) {
        const ReachingHand *hand = &reaching->hands[side];
        if (hand->task != NULL && (failure != NULL || has_hand(task->hands, side) || !has_own_hand) &&
            (!hand->task->done || in->clock < hand->times[AT_STROKE_END]))
            return false;
    }
    task->begun = true;
    if ((task->failure = failure) == NULL)
        find_place(reaching, in, task);
    if (task->failure != NULL)
        return true;
    reach_measure(in->figure, &reaching->standpoint, task);
    task->arrives = in->clock + (HURRIED_REACH - 0.04F) * task->seconds;
    for (Side side = 0; side < SIDE_COUNT; side++) {
        ReachingHand *hand = &reaching->hands[side];
        if (!has_hand(task->hands, side))
            continue;
        if (hand->task != NULL)
            reach_end_task(reaching, in, hand->task);
        hand->task = task;
        hand->times = times;
        hand->has_risen = hand->has_extended = false;
        hand->retraction = glm_max(hand->retraction, 0.8F);
    }
    return true;
}

void reach_begin_due_act(Reaching *reaching, const Inputs *in)
{
    BodyAct *next = NULL;
    for (BodyAct *act = in->acts; act != NULL; act = act->next)
        if (act->kind == ACT_REACH && !act->reach.begun && in->clock >= act->times[AT_START] &&
            isfinite(act->times[AT_READY]) && (next == NULL || act_is_later(next, act)))
            next = act;
    if (next == NULL)
        return;
    if (next->reach.request.action == REACH_RETURN) {
        reach_return(reaching, next->reach.request.hands != HANDS_ANY ? next->reach.request.hands : HANDS_BOTH);
        next->reach.begun = next->reach.done = true;
    } else {
        reach_begin_task(reaching, in, &next->reach, next->times);
    }
}

/* What has become of its props, for a task that has yet to make its contact. */
static const char *check_props(const Reaching *reaching, const Inputs *in, const ReachAct *task)
{
    const Prop *target = prop_of(task->request.prop), *moved = prop_of(task->moved);
    if (task->request.prop.prop != NULL && target == NULL)
        return "the prop has been removed";
    if (reach_lets_go(task) && (moved == NULL || moved->holder != reaching->self))
        return "the prop has been taken from its hand";
    if (task->request.action == REACH_PICK_UP && target->holder != NULL)
        return "another character holds it";
    int needed = task->request.action == REACH_PICK_UP ? grip_hands_needed(in->figure, target, true) : 1;
    if (needed == 0 || (needed == 2 && task->hands != HANDS_BOTH))
        return "it has become too large to lift";
    if (task->request.action == REACH_TAKE && in->age > reaching->offered_at + OFFER_STANDS)
        return "it is no longer offered";
    return NULL;
}

Placement reach_subject_of(const Reaching *reaching, const Inputs *in, ReachAct *task)
{
    const Prop *prop = prop_of(task->request.prop);
    Side side = leading_hand(task->hands);
    const ReachingHand *hand = &reaching->hands[side];
    if (reach_lets_go(task)) {
        vec3s away = glms_vec3_sub(task->place, reach_shoulder(in->figure, &reaching->standpoint, task->hands));
        /* The edge of a hand that holds a thing low down would be in the table. */
        float edge = 0.06F * in->figure->hand_scale * (1 - fabsf(palm_normal(hand->on_prop).y));
        task->lift = glm_max(edge - hand->on_prop.position.y - prop_of(task->moved)->size.y / 2, 0);
        return reach_hand_prop_at(hand, side, moved(task->place, xyz(0, 1, 0), task->lift), yaw_of(away));
    }
    if (task->request.action == REACH_TAKE) {
        float near = 1 - glm_smoothstep(0.04F, 0.2F, glms_vec3_distance(prop->at.position, task->place));
        return (Placement){rotation_mix(reaching->offered.rotation, prop->at.rotation, near),
                           glms_vec3_lerp(reaching->offered.position, prop->at.position, near)};
    }
    if (prop != NULL && (task->request.action == REACH_PICK_UP || reach_is_graspable(in->figure, prop)))
        return prop->at;
    vec3s drift = glms_vec3_sub(aim_point(&task->request.target), task->aimed_at);
    return (Placement){GLMS_QUAT_IDENTITY, glms_vec3_add(task->place, drift)};
}

/* A hand that is on its way does not chase what is out of reach, or has gone behind it. */
static bool has_got_away(const Reaching *reaching, const Inputs *in, const ReachAct *task)
{
    ReachAct measured = *task;
    reach_measure(in->figure, &reaching->standpoint, &measured);
    return reaching->hands[leading_hand(task->hands)].taken.value > 0.2F &&
           (measured.shortfall > LOSES_TOUCH ||
            fabsf(standpoint_bearing(&reaching->standpoint, task->place)) > 110 * DEGREES);
}

void reach_follow_task(Reaching *reaching, const Inputs *in, ReachAct *task, const double *times)
{
    bool touches = task->request.action == REACH_TOUCH;
    bool is_gone = task->request.prop.prop != NULL && prop_of(task->request.prop) == NULL;
    bool has_lost_touch = touches && (is_gone || task->shortfall > LOSES_TOUCH);
    if (task->done && (has_lost_touch || (in->clock >= times[AT_RELAX] && !task->request.stays))) {
        reach_end_task(reaching, in, task);
        return;
    }
    if (task->done && !touches)
        return;
    task->failure = task->failure != NULL ? task->failure : check_props(reaching, in, task);
    /* A person sways, and leans to meet the hand. */
    float slack = task->request.action == REACH_GIVE ? 0.3F : reach_lets_go(task) ? 0.002F : 0.1F;
    bool has_moved = glms_vec3_distance(aim_point(&task->request.target), task->aimed_at) > slack;
    if (task->failure == NULL && (has_moved || (task->version != in->props->version && !task->request.person)))
        find_place(reaching, in, task);
    if (task->failure == NULL && (has_moved || in->layers.walk.travelling) && has_got_away(reaching, in, task))
        task->failure = "it is now too far from where the body is";
    if (task->failure != NULL) {
        reach_end_task(reaching, in, task);
        return;
    }
    Placement subject = reach_subject_of(reaching, in, task);
    for (Side side = 0; side < SIDE_COUNT; side++)
        if (has_hand(task->hands, side))
            reaching->hands[side].wanted = reach_hand_palm_on(&reaching->hands[side], subject);
}
