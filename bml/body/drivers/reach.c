#include "bml/body/drivers/reach.h"

#include <string.h>

/* Seconds after the contact for which the eyes stay on it. */
static const double LOOKS_ON = 0.45;

/* A hand that is held up brushes further into what is in its way: metres a second, and at the most. */
static const float SLACKENS = 0.06F, MOST_SLACK = 0.045F;

static void step_hand(Reaching *reaching, const Inputs *in, Side side, ArmLayer *layer)
{
    ReachingHand *hand = &reaching->hands[side];
    ReachAct *task = hand->task;
    Lanes bend = {0};
    if (task != NULL) {
        Bending bending = bend_toward(in->figure, &reaching->standpoint, side, task->hands == HANDS_BOTH,
                                      reach_wanted_joint(hand, in, side).position);
        bend = bending.bend;
        task->shortfall = bending.shortfall;
        if (task->overdue != 0 && !task->touching && !task->done)
            hand->slack = glm_min(hand->slack + SLACKENS * TICK, MOST_SLACK);
        /* A turn is asked for from where the feet would be without it. */
        Standpoint unturned = reaching->standpoint;
        unturned.ground.rotation = rotation_yaw(in->layers.walk.facing);
        hand->turn = reach_turn(in->figure, &unturned, task);
        reaching->sought[side] = (Aim){.fixed = {task->place.x, task->place.y, task->place.z}};
    }
    reach_hand_step(hand, in, side, reaching->standpoint.ground, bend);
    layer->turn_wish = hand->turn != 0 ? hand->turn : layer->turn_wish;
    layer->occupied = (task != NULL && !reach_is_staying(reaching, task)) || prop_of(hand->held) != NULL;
    layer->reaches = task != NULL || hand->out.value > 0.3F || prop_of(hand->held) != NULL;
    layer->sought =
        task != NULL && (!task->done || in->clock < task->overdue + LOOKS_ON) ? &reaching->sought[side] : NULL;
    layer->still &= hand->taken.value == 0 && hand->carries.value == 0;
}

/* The greater of two shares. Where one overtakes the other the corner is rounded, or the trunk would bounce. */
static float greater_share(float a, float b)
{
    return -soft_min(-a, -b, 6 * a * b * (1 - a) * (1 - b) + 1e-6F);
}

static void bend_trunk(Reaching *reaching, const Inputs *in, Layers *layers)
{
    const ReachingHand *left = &reaching->hands[SIDE_LEFT], *right = &reaching->hands[SIDE_RIGHT];
    float a = left->bent.value, b = right->bent.value;
    reaching->bend = (Lanes){0};
    if (a + b > 0)
        reaching->bend = (left->bend.value * a * a + right->bend.value * b * b) *
                         (greater_share(a, b) * drive_of(in, DRIVER_GESTURES) / (a * a + b * b + 1e-12F));
    Lanes bend = reaching->bend;
    for (Side side = 0; side < SIDE_COUNT; side++) {
        const ReachingHand *hand = &reaching->hands[side];
        layers->arms[side].bends = hand->task != NULL && hand->bend.lead[BEND_LEAN] > 8 * DEGREES;
    }
    layers->reach = (ReachLayer){.bends = a + b > 0,
                                 .hips_ahead = -bend_back(bend, reaching->standpoint.upright),
                                 .hips_drop = bend[BEND_DROP],
                                 .hips_pitch = BEND_AT_HIPS * bend[BEND_LEAN],
                                 .chest = xyz(bend[BEND_LEAN], bend[BEND_TURN], bend[BEND_TILT])};
}

void reach_step(Reaching *reaching, const Inputs *in, Layers *layers)
{
    PropRef held[SIDE_COUNT];
    reach_list_held(reaching, held);
    reach_find_standpoint(reaching, in);
    reach_begin_due_act(reaching, in);
    for (Side side = 0; side < SIDE_COUNT; side++) {
        ReachingHand *hand = &reaching->hands[side];
        hand->held = held[side];
        if (layers->arms[side].act != NULL || layers->walk.travelling)
            reach_return(reaching, (Hands)(1U << side));
        if (hand->task != NULL && side == (hand->task->hands == HANDS_RIGHT ? SIDE_RIGHT : SIDE_LEFT))
            reach_follow_task(reaching, in, hand->task, hand->times);
    }
    for (Side side = 0; side < SIDE_COUNT; side++)
        step_hand(reaching, in, side, &layers->arms[side]);
    bend_trunk(reaching, in, layers);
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

void reach_begin_forecast(const Reaching *reaching, Forecast *forecast)
{
    reach_list_held(reaching, forecast->held);
    const ReachAct *takes = &reaching->takes.reach;
    for (Side side = 0; side < SIDE_COUNT; side++)
        if (reaching->hands[side].task == takes && !takes->done)
            forecast->held[side] = takes->moved;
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
    reach_end_task(reaching, in, task);
}
