#include "bml/body/drivers/reach.h"

#include "bml/body/anatomy/grip.h"
#include "bml/body/drivers/reach_plan.h"

#include <string.h>

/* Metres from its goal within which a palm has arrived. For each second that it is overdue, further off will do: up to
 * so far if it is to touch, and so far if it is to let go. */
static const float THERE = 0.008F, RELENTS = 0.012F, NEAR_ENOUGH = 0.017F, NEAR_ENOUGH_TO_LET_GO = 0.045F;

/* Metres that an arm may lack: and still arrive, since the shoulder comes forward too; and still follow a target. */
static const float SHOULDER_GIVES = 0.025F, LOSES_TOUCH = 0.1F;

/* Seconds: by which a stroke is first put off, and after which it is given up. */
static const double PUT_OFF = 0.12, PATIENCE = 2.5;

/* Seconds after the contact for which the eyes stay on it. */
static const double LOOKS_ON = 0.45;

/* A hand that is held up brushes further into what is in its way: metres a second, and at the most. */
static const float SLACKENS = 0.06F, MOST_SLACK = 0.045F;

/* Seconds: before an offer is answered, and for which one stands. */
static const double REACTION = 0.2, OFFER_STANDS = 3.5 / TICKS_PER_SECOND;

static void find_standpoint(Reaching *reaching, const Inputs *in)
{
    const PostureLayer *posture = &in->layers.posture;
    Standpoint *standpoint = &reaching->standpoint;
    Placement ground = {rotation_yaw(in->layers.walk.heading), in->layers.walk.position};
    vec3s shift = xyz(0, reaching->bend[BEND_DROP], bend_back(reaching->bend, standpoint->upright));
    *standpoint = (Standpoint){
        .ground = ground,
        .hips = moved(placement_local(ground, in->placed.trunk[JOINT_HIPS].position), shift, in->figure.leg_length),
        .lean = posture->channels[POSTURE_TORSO],
        .upright = posture->upright};
    standpoint->stray = glms_vec3_sub(placement_local(ground, in->placed.trunk[JOINT_UPPER_CHEST].position),
                                      bend_chest(&in->figure, standpoint, reaching->bend).position);
}

static void list_held(const Reaching *reaching, PropRef *held)
{
    for (Side side = 0; side < SIDE_COUNT; side++) {
        const Prop *prop = prop_of(reaching->hands[side].held);
        held[side] = prop_ref(prop != NULL && prop->holder == reaching->self ? prop : NULL);
    }
}

static void end_task(Reaching *reaching, const Inputs *in, const ReachAct *task)
{
    for (ReachingHand *hand = reaching->hands; hand < reaching->hands + SIDE_COUNT; hand++) {
        if (hand->task != task)
            continue;
        double left = in != NULL ? hand->times[AT_END] - in->clock : INFINITY;
        bool on_time = isfinite(left) && in->clock >= hand->times[AT_RELAX] - TICK;
        hand->retraction =
            glm_clamp(on_time ? (float)left : 0, (on_time ? 0.75F : 1) * task->retraction, 2 * task->retraction);
        hand->task = NULL;
    }
}

static bool is_staying(const Reaching *reaching, const ReachAct *task)
{
    return task == &reaching->stays[SIDE_LEFT].reach || task == &reaching->stays[SIDE_RIGHT].reach;
}

void reach_return(Reaching *reaching, Hands hands)
{
    for (Side side = 0; side < SIDE_COUNT; side++) {
        const ReachAct *task = reaching->hands[side].task;
        if (has_hand(hands, side) && is_staying(reaching, task))
            end_task(reaching, NULL, task);
    }
}

static bool lets_go(const ReachAct *task)
{
    return task->request.action == REACH_PUT_DOWN || task->request.action == REACH_GIVE;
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
    const Figure *figure = &in->figure;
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
        if (prop == NULL || (task->request.action == REACH_TOUCH && !reach_is_handy(figure, prop))) {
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
    if (task->failure == NULL && !lets_go(task))
        choose_grips(reaching, in, task);
}

/* Returns whether it has its hands, or has failed. It waits for another that has yet to make its contact. */
static bool begin_task(Reaching *reaching, const Inputs *in, ReachAct *task, const double *times)
{
    PropRef held[SIDE_COUNT];
    list_held(reaching, held);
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
    reach_measure(&in->figure, &reaching->standpoint, task);
    task->arrives = in->clock + (HURRIED_REACH - 0.04F) * task->seconds;
    for (Side side = 0; side < SIDE_COUNT; side++) {
        ReachingHand *hand = &reaching->hands[side];
        if (!has_hand(task->hands, side))
            continue;
        if (hand->task != NULL)
            end_task(reaching, in, hand->task);
        hand->task = task;
        hand->times = times;
        hand->has_risen = hand->has_extended = false;
        hand->retraction = glm_max(hand->retraction, 0.8F);
    }
    return true;
}

static void begin_due_act(Reaching *reaching, const Inputs *in)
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
        begin_task(reaching, in, &next->reach, next->times);
    }
}

/* What has become of its props, for a task that has yet to make its contact. */
static const char *check_props(const Reaching *reaching, const Inputs *in, const ReachAct *task)
{
    const Prop *target = prop_of(task->request.prop), *moved = prop_of(task->moved);
    if (task->request.prop.prop != NULL && target == NULL)
        return "the prop has been removed";
    if (lets_go(task) && (moved == NULL || moved->holder != reaching->self))
        return "the prop has been taken from its hand";
    if (task->request.action == REACH_PICK_UP && target->holder != NULL)
        return "another character holds it";
    int needed = task->request.action == REACH_PICK_UP ? grip_hands_needed(&in->figure, target, true) : 1;
    if (needed == 0 || (needed == 2 && task->hands != HANDS_BOTH))
        return "it has become too large to lift";
    if (task->request.action == REACH_TAKE && in->age > reaching->offered_at + OFFER_STANDS)
        return "it is no longer offered";
    return NULL;
}

/* Where the prop is that the palms lie on; for a flat palm, the point that it touches. */
static Placement subject_of(const Reaching *reaching, const Inputs *in, ReachAct *task)
{
    const Prop *prop = prop_of(task->request.prop);
    Side side = leading_hand(task->hands);
    const ReachingHand *hand = &reaching->hands[side];
    if (lets_go(task)) {
        vec3s away = glms_vec3_sub(task->place, reach_shoulder(&in->figure, &reaching->standpoint, task->hands));
        /* The edge of a hand that holds a thing low down would be in the table. */
        float edge = 0.06F * in->figure.hand_scale * (1 - fabsf(palm_normal(hand->on_prop).y));
        task->lift = glm_max(edge - hand->on_prop.position.y - prop_of(task->moved)->size.y / 2, 0);
        return reach_hand_prop_at(hand, side, moved(task->place, xyz(0, 1, 0), task->lift), yaw_of(away));
    }
    if (task->request.action == REACH_TAKE) {
        float near = 1 - glm_smoothstep(0.04F, 0.2F, glms_vec3_distance(prop->at.position, task->place));
        return (Placement){rotation_mix(reaching->offered.rotation, prop->at.rotation, near),
                           glms_vec3_lerp(reaching->offered.position, prop->at.position, near)};
    }
    if (prop != NULL && (task->request.action == REACH_PICK_UP || reach_is_handy(&in->figure, prop)))
        return prop->at;
    vec3s drift = glms_vec3_sub(aim_point(&task->request.target), task->aimed_at);
    return (Placement){GLMS_QUAT_IDENTITY, glms_vec3_add(task->place, drift)};
}

/* A hand that is on its way does not chase what is out of reach, or has gone behind it. */
static bool has_got_away(const Reaching *reaching, const Inputs *in, const ReachAct *task)
{
    ReachAct measured = *task;
    reach_measure(&in->figure, &reaching->standpoint, &measured);
    return reaching->hands[leading_hand(task->hands)].taken.value > 0.2F &&
           (measured.shortfall > LOSES_TOUCH ||
            fabsf(standpoint_bearing(&reaching->standpoint, task->place)) > 110 * DEGREES);
}

static void follow_task(Reaching *reaching, const Inputs *in, ReachAct *task, const double *times)
{
    bool touches = task->request.action == REACH_TOUCH;
    bool is_gone = task->request.prop.prop != NULL && prop_of(task->request.prop) == NULL;
    bool has_lost_touch = touches && (is_gone || task->shortfall > LOSES_TOUCH);
    if (task->done && (has_lost_touch || (in->clock >= times[AT_RELAX] && !task->request.stays))) {
        end_task(reaching, in, task);
        return;
    }
    if (task->done && !touches)
        return;
    task->failure = task->failure != NULL ? task->failure : check_props(reaching, in, task);
    /* A person sways, and leans to meet the hand. */
    float slack = task->request.action == REACH_GIVE ? 0.3F : lets_go(task) ? 0.002F : 0.1F;
    bool has_moved = glms_vec3_distance(aim_point(&task->request.target), task->aimed_at) > slack;
    if (task->failure == NULL && (has_moved || (task->version != in->props->version && !task->request.person)))
        find_place(reaching, in, task);
    if (task->failure == NULL && (has_moved || in->layers.walk.travelling) && has_got_away(reaching, in, task))
        task->failure = "it is now too far from where the body is";
    if (task->failure != NULL) {
        end_task(reaching, in, task);
        return;
    }
    Placement subject = subject_of(reaching, in, task);
    for (Side side = 0; side < SIDE_COUNT; side++)
        if (has_hand(task->hands, side))
            reaching->hands[side].wanted = reach_hand_palm_on(&reaching->hands[side], subject);
}

static Placement wanted_joint(const ReachingHand *hand, const Inputs *in, Side side)
{
    return placement_child(hand->wanted, glms_vec3_negate(palm_offset(&in->figure, side)), GLMS_QUAT_IDENTITY);
}

static void step_hand(Reaching *reaching, const Inputs *in, Side side, ArmLayer *layer)
{
    ReachingHand *hand = &reaching->hands[side];
    ReachAct *task = hand->task;
    Lanes bend = {0};
    if (task != NULL) {
        Bending bending = bend_toward(&in->figure, &reaching->standpoint, side, task->hands == HANDS_BOTH,
                                      wanted_joint(hand, in, side).position);
        bend = bending.bend;
        task->shortfall = bending.shortfall;
        if (task->overdue != 0 && !task->touching && !task->done)
            hand->slack = glm_min(hand->slack + SLACKENS * TICK, MOST_SLACK);
        /* A turn is asked for from where the feet would be without it. */
        Standpoint unturned = reaching->standpoint;
        unturned.ground.rotation = rotation_yaw(in->layers.walk.facing);
        hand->turn = reach_turn(&in->figure, &unturned, task);
        reaching->sought[side] = (Aim){.fixed = {task->place.x, task->place.y, task->place.z}};
    }
    reach_hand_step(hand, in, side, reaching->standpoint.ground, bend);
    layer->turn_wish = hand->turn != 0 ? hand->turn : layer->turn_wish;
    layer->occupied = (task != NULL && !is_staying(reaching, task)) || prop_of(hand->held) != NULL;
    layer->reaches = task != NULL || prop_of(hand->held) != NULL;
    layer->sought =
        task != NULL && (!task->done || in->clock < task->overdue + LOOKS_ON) ? &reaching->sought[side] : NULL;
    layer->still &= !reach_hand_shows(hand);
}

static void add_bend(Reaching *reaching, const Inputs *in, Layers *layers)
{
    const ReachingHand *left = &reaching->hands[SIDE_LEFT], *right = &reaching->hands[SIDE_RIGHT];
    float a = left->bent.value, b = right->bent.value;
    reaching->bend = (Lanes){0};
    if (a + b > 0)
        reaching->bend = (left->bend.value * a * a + right->bend.value * b * b) *
                         (glm_max(a, b) * drive_of(in, DRIVER_GESTURES) / (a * a + b * b + 1e-12F));
    Lanes bend = reaching->bend;
    for (Side side = 0; side < SIDE_COUNT; side++) {
        const ReachingHand *hand = &reaching->hands[side];
        layers->arms[side].bends = hand->task != NULL && hand->bend.lead[BEND_LEAN] > 8 * DEGREES;
    }
    reaching->bends = a + b > 0;
    reaching->unbent = layers->talk;
    TalkLayer *talk = &layers->talk;
    talk->chest = glms_vec3_add(talk->chest, xyz(bend[BEND_LEAN], bend[BEND_TURN], bend[BEND_TILT]));
    talk->hips_pitch += BEND_AT_HIPS * bend[BEND_LEAN];
    talk->hips_drop += bend[BEND_DROP];
    talk->hips_ahead -= bend_back(bend, reaching->standpoint.upright);
}

void reach_unbend(Reaching *reaching, Layers *layers)
{
    if (reaching->bends)
        layers->talk = reaching->unbent;
    reaching->bends = false;
}

void reach_step(Reaching *reaching, const Inputs *in, Layers *layers)
{
    PropRef held[SIDE_COUNT];
    list_held(reaching, held);
    find_standpoint(reaching, in);
    begin_due_act(reaching, in);
    for (Side side = 0; side < SIDE_COUNT; side++) {
        ReachingHand *hand = &reaching->hands[side];
        hand->held = held[side];
        if (layers->arms[side].act != NULL || layers->walk.travelling)
            reach_return(reaching, (Hands)(1U << side));
        if (hand->task != NULL && side == (hand->task->hands == HANDS_RIGHT ? SIDE_RIGHT : SIDE_LEFT))
            follow_task(reaching, in, hand->task, hand->times);
    }
    for (Side side = 0; side < SIDE_COUNT; side++)
        step_hand(reaching, in, side, &layers->arms[side]);
    add_bend(reaching, in, layers);
}

void reach_pose(Reaching *reaching, const Inputs *in, ArmLayer *arms)
{
    for (Side side = 0; side < SIDE_COUNT; side++)
        reach_hand_pose(&reaching->hands[side], in, side, &arms[side].key);
}

void reach_spare(const Reaching *reaching, Nearby *nearby)
{
    for (Side side = 0; side < SIDE_COUNT; side++) {
        nearby->spared[side] = reaching->hands[side].out.value > 0.5F ? prop_of(reaching->hands[side].spared) : NULL;
        nearby->held[side] = prop_of(reaching->hands[side].held);
        nearby->slack[side] = reaching->hands[side].slack;
    }
}

/* ---- Contact ---- */

static Placement placement_in(Placement frame, Placement placed)
{
    return (Placement){glms_quat_normalize(glms_quat_mul(rotation_inverse(frame.rotation), placed.rotation)),
                       placement_local(frame, placed.position)};
}

/* A frozen body does what it is asked unseen, as it does its walks. */
static bool is_unseen(const Inputs *in)
{
    return in->moment.presence < 1 && in->presence.velocity <= 0;
}

static Handling taking(const Reaching *reaching, const Inputs *in, const ReachAct *task)
{
    Side side = leading_hand(task->hands);
    const ReachingHand *hand = &reaching->hands[side];
    const Prop *prop = prop_of(task->moved);
    Placement joint = is_unseen(in) ? wanted_joint(hand, in, side) : hand->joint;
    return (Handling){.kind = HANDLING_TAKES, .prop = prop, .side = side, .place = placement_in(joint, prop->at)};
}

static void make_contact(Reaching *reaching, const Inputs *in, ReachAct *task, const double *times)
{
    ReachAction action = task->request.action;
    Side side = leading_hand(task->hands);
    bool is_due = task->touching && in->running && clock_about_to_pass(in, times[AT_STROKE]);
    Handling *handling = &reaching->handlings[reaching->handling_count];
    if (action == REACH_GIVE) {
        double left = fmax(times[AT_STROKE], task->arrives) - in->clock;
        *handling = (Handling){HANDLING_OFFERS,
                               prop_of(task->moved),
                               side,
                               subject_of(reaching, in, task),
                               task->request.recipient,
                               is_due ? 0 : (float)fmin(fmax(left, TICK), 100)};
        reaching->handling_count++;
        return;
    }
    if (!is_due || action == REACH_TAKE)
        return;
    task->done = true;
    if (action == REACH_PICK_UP)
        *handling = taking(reaching, in, task);
    else if (action == REACH_PUT_DOWN)
        *handling = (Handling){.kind = HANDLING_RELEASES,
                               .prop = prop_of(task->moved),
                               .side = side,
                               .place = {subject_of(reaching, in, task).rotation, task->place}};
    reaching->handling_count += action != REACH_TOUCH;
}

static float leeway_of(const Inputs *in, const ReachAct *task)
{
    float leeway = THERE + (task->overdue != 0 ? RELENTS * (float)(in->clock - task->overdue) : 0);
    return lets_go(task) ? glm_min(2.2F * leeway, NEAR_ENOUGH_TO_LET_GO) : glm_min(leeway, NEAR_ENOUGH);
}

void reach_finish(Reaching *reaching, const Inputs *in, const Pose *pose)
{
    float gaps[SIDE_COUNT];
    for (Side side = 0; side < SIDE_COUNT; side++) {
        ReachingHand *hand = &reaching->hands[side];
        hand->joint = in->placed.trunk[JOINT_UPPER_CHEST];
        for (int joint = joint_on(side, JOINT_SHOULDER); joint <= joint_on(side, JOINT_HAND); joint++)
            hand->joint =
                placement_child(hand->joint, skeleton_offset(&in->figure.skeleton, joint), pose_rotation(pose, joint));
        gaps[side] =
            glms_vec3_distance(placement_point(hand->joint, palm_offset(&in->figure, side)), hand->wanted.position);
    }
    reaching->handling_count = 0;
    for (Side side = 0; side < SIDE_COUNT; side++) {
        ReachAct *task = reaching->hands[side].task;
        if (task == NULL || task->done || side != leading_hand(task->hands))
            continue;
        const double *times = reaching->hands[side].times;
        if (task->overdue == 0 && clock_about_to_pass(in, times[AT_STROKE]) && in->clock + 2 * TICK >= task->arrives)
            task->overdue = in->clock;
        float gap = task->hands == HANDS_BOTH ? glm_max(gaps[SIDE_LEFT], gaps[SIDE_RIGHT]) : gaps[side];

        task->touching = is_unseen(in) ? task->shortfall < SHOULDER_GIVES
                                       : reaching->hands[side].out.value > 0.97F && gap < leeway_of(in, task);
        if (task->request.action == REACH_TAKE)
            task->touching &= glms_vec3_distance(prop_of(task->moved)->at.position, reaching->offered.position) < 0.08F;
        make_contact(reaching, in, task, times);
    }
}

void reach_hold(Reaching *reaching, const Inputs *in, const Prop *prop)
{
    const Figure *figure = &in->figure;
    Side side = prop->hand;
    ReachingHand *hand = &reaching->hands[side], *other = &reaching->hands[!side];
    ReachAct *task = hand->task != NULL && prop_of(hand->task->moved) == prop ? hand->task : NULL;
    reach_hand_grip(hand, figure, side, prop,
                    placement_in(prop->grip, (Placement){GLMS_QUAT_IDENTITY, palm_offset(figure, side)}));
    hand->held = hand->spared = prop_ref(prop);
    hand->shares = task != NULL ? task->hands == HANDS_BOTH
                                : grip_hands_needed(figure, prop, false) == 2 && prop_of(other->held) == NULL;
    if (hand->shares && task == NULL) {
        vec3s behind = direction_toward(yaw_of(palm_fingers(side, hand->on_prop)) + GLM_PIf, 0);
        reach_hand_grip(other, figure, (Side)!side, prop,
                        grip_choose(figure, prop, (Side)!side, placement_point(prop->at, behind), true, false));
    }
    if (hand->shares) {
        other->held = other->spared = hand->held;
        other->shares = true;
    }
    if (task != &reaching->takes.reach)
        return;
    task->done = true;
    double *times = reaching->takes.times;
    times[AT_STROKE_END] = times[AT_RELAX] = in->clock + 0.3;
    times[AT_END] = times[AT_RELAX] + task->retraction;
}

bool reach_offer(Reaching *reaching, const Inputs *in, const Handling *offer, Handling *taken)
{
    ReachAct *task = &reaching->takes.reach;
    double *times = reaching->takes.times;
    bool is_taking = reaching->hands[SIDE_LEFT].task == task || reaching->hands[SIDE_RIGHT].task == task;
    if (is_taking && (task->done || prop_of(task->moved) != offer->prop))
        return false;
    reaching->offered = offer->place;
    reaching->offered_at = in->age;
    if (!is_taking) {
        if (offer->seconds > 1.3F || in->layers.walk.travelling)
            return false;
        *task =
            (ReachAct){.request = {.action = REACH_TAKE, .has_target = true, .prop = prop_ref(offer->prop), .speed = 1},
                       .hands = (Hands)(1U << offer->side)};
        times[AT_START] = times[AT_READY] = times[AT_STROKE_START] = in->clock + REACTION;
        times[AT_STROKE] = times[AT_STROKE_END] = times[AT_RELAX] = times[AT_END] = INFINITY;
        find_standpoint(reaching, in);
    }
    glm_vec3_copy(reaching->offered.position.raw, task->request.target.fixed);
    if (!is_taking && (!begin_task(reaching, in, task, times) || task->failure != NULL))
        return false;
    task->arrives += is_taking ? 0 : REACTION;
    if (task->overdue == 0)
        times[AT_STROKE] = fmax(in->clock + offer->seconds - 3 * TICK, task->arrives);
    if (task->touching)
        *taken = taking(reaching, in, task);
    return task->touching;
}

/* ---- Acts ---- */

void reach_begin_forecast(const Reaching *reaching, Forecast *forecast)
{
    list_held(reaching, forecast->held);
    const ReachAct *takes = &reaching->takes.reach;
    for (Side side = 0; side < SIDE_COUNT; side++)
        if (reaching->hands[side].task == takes && !takes->done)
            forecast->held[side] = takes->moved;
}

static const char *why_given_up(const Inputs *in, const ReachAct *task)
{
    if (task->shortfall > SHOULDER_GIVES)
        return task->place.y > in->placed.eyes.position.y ? "it is too high"
                                                          : "it is too far from where the body can be";
    if (!in->coexistence.drivers[DRIVER_GESTURES])
        return "the gestures driver is switched off";
    if (task->request.action == REACH_GIVE && task->touching)
        return "the other character does not take it";
    return "something is in the hand's way";
}

Setback reach_setback(const Inputs *in, BodyAct *act)
{
    ReachAct *task = &act->reach;
    double stroke = act->times[AT_STROKE];
    if (task->done)
        return (Setback){0};
    if (task->failure != NULL)
        return (Setback){.kind = SETBACK_LOST, .why = task->failure};
    if (task->begun && stroke < task->arrives - TICK)
        return late_until(act, AT_STROKE, task->arrives);
    if (!clock_about_to_pass(in, stroke))
        return (Setback){0};
    task->overdue = task->begun && task->overdue == 0 ? in->clock : task->overdue;
    bool is_turning = fabsf(in->layers.walk.turn_speed) > 0.05F || in->layers.walk.travelling;
    bool is_hopeless = task->begun && ((task->shortfall > SHOULDER_GIVES + 2 * NEAR_ENOUGH && !is_turning) ||
                                       !in->coexistence.drivers[DRIVER_GESTURES]);
    if (!task->begun && in->clock > act->times[AT_START] + 2 * PATIENCE)
        task->failure = "another reach has its hand";
    else if (is_hopeless || (task->begun && in->clock > task->overdue + PATIENCE))
        task->failure = why_given_up(in, task);
    if (task->failure != NULL)
        return (Setback){.kind = SETBACK_LOST, .why = task->failure};
    return late_until(act, AT_STROKE,
                      in->clock + PUT_OFF + (task->begun ? 0.25 * (in->clock - task->overdue) : PUT_OFF));
}

void reach_let_go(Reaching *reaching, const Inputs *in, const BodyAct *act)
{
    const ReachAct *task = &act->reach;
    Side leader = leading_hand(task->hands);
    if (task->request.stays && task->done && reaching->hands[leader].task == task &&
        clock_reached(in, act->times[AT_END])) {
        OwnTask *own = &reaching->stays[leader];
        own->reach = *task;
        memcpy(own->times, act->times, sizeof own->times);
        for (ReachingHand *hand = reaching->hands; hand < reaching->hands + SIDE_COUNT; hand++)
            if (hand->task == task) {
                hand->task = &own->reach;
                hand->times = own->times;
            }
    }
    end_task(reaching, in, task);
}
