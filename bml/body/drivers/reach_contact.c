#include "bml/body/drivers/reach_contact.h"

/* Metres that an arm may seem to lack and still arrive, since the shoulder comes forward too. */
static const float SHOULDER_GIVES = 0.025F;

/* Metres from its goal within which a palm has arrived. For each second that it is overdue, further off will do: up to
 * so far if it is to touch, and so far if it is to let go. */
static const float THERE = 0.008F, RELENTS = 0.012F, NEAR_ENOUGH = 0.017F, NEAR_ENOUGH_TO_LET_GO = 0.045F;

/* Seconds before an offer is answered. */
static const double REACTION = 0.2;

/* Seconds: by which a stroke is first put off, and after which it is given up. */
static const double PUT_OFF = 0.12, PATIENCE = 2.5;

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
    Placement joint = is_unseen(in) ? reach_wanted_joint(hand, in, side) : hand->joint;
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
                               reach_subject_of(reaching, in, task),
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
                               .place = {reach_subject_of(reaching, in, task).rotation, task->place}};
    reaching->handling_count += action != REACH_TOUCH;
}

static float leeway_of(const Inputs *in, const ReachAct *task)
{
    float leeway = THERE + (task->overdue != 0 ? RELENTS * (float)(in->clock - task->overdue) : 0);
    return reach_lets_go(task) ? glm_min(2.2F * leeway, NEAR_ENOUGH_TO_LET_GO) : glm_min(leeway, NEAR_ENOUGH);
}

void reach_finish(Reaching *reaching, const Inputs *in, const Pose *pose)
{
    float gaps[SIDE_COUNT];
    for (Side side = 0; side < SIDE_COUNT; side++) {
        ReachingHand *hand = &reaching->hands[side];
        hand->joint = in->placed.trunk[JOINT_UPPER_CHEST];
        for (int joint = joint_on(side, JOINT_SHOULDER); joint <= joint_on(side, JOINT_HAND); joint++)
            hand->joint =
                placement_child(hand->joint, skeleton_offset(&in->figure->skeleton, joint), pose_rotation(pose, joint));
        gaps[side] =
            glms_vec3_distance(placement_point(hand->joint, palm_offset(in->figure, side)), hand->wanted.position);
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
    const Figure *figure = in->figure;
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
        reach_find_standpoint(reaching, in);
    }
    glm_vec3_copy(reaching->offered.position.raw, task->request.target.fixed);
    if (!is_taking && (!reach_begin_task(reaching, in, task, times) || task->failure != NULL))
        return false;
    task->arrives += is_taking ? 0 : REACTION;
    if (task->overdue == 0)
        times[AT_STROKE] = fmax(in->clock + offer->seconds - 3 * TICK, task->arrives);
    if (task->touching)
        *taken = taking(reaching, in, task);
    return task->touching;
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
