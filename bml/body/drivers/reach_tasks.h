/* The state of reaching. A task is a reach that has begun: it has a hand or both, and says where they are to be. */
#ifndef GESTUS_BODY_DRIVERS_REACH_TASKS_H
#define GESTUS_BODY_DRIVERS_REACH_TASKS_H

#include "bml/body/anatomy/grip.h"
#include "bml/body/drivers/reach_hand.h"

/* A task that no act owns. */
typedef struct {
    ReachAct reach;
    double times[SYNC_POINTS];
} OwnTask;

typedef struct {
    const Body *self; /* only compared with a prop's holder */
    ReachingHand hands[SIDE_COUNT];
    Standpoint standpoint;
    Lanes bend; /* of both hands together */
    OwnTask stays[SIDE_COUNT], takes;
    Placement offered; /* where the giver is bringing it */
    double offered_at; /* the body's age when that was last said */
    Aim sought[SIDE_COUNT];
    size_t handling_count;
    Handling handlings[SIDE_COUNT];
} Reaching;

static inline bool reach_is_staying(const Reaching *reaching, const ReachAct *task)
{
    return task == &reaching->stays[SIDE_LEFT].reach || task == &reaching->stays[SIDE_RIGHT].reach;
}

static inline Placement reach_wanted_joint(const ReachingHand *hand, const Inputs *in, Side side)
{
    return placement_child(hand->wanted, glms_vec3_negate(palm_offset(in->figure, side)), GLMS_QUAT_IDENTITY);
}

/* Takes back those of these hands that have stayed on a target. */
void reach_return(Reaching *reaching, Hands hands);

void reach_find_standpoint(Reaching *reaching, const Inputs *in);
void reach_list_held(const Reaching *reaching, PropRef *held);

/* The hands are back by its end if they can be. With no `in`, they come back at their own pace. */
void reach_end_task(Reaching *reaching, const Inputs *in, const ReachAct *task);

/* Returns whether it has its hands, or has failed. It waits for another that has yet to make its contact. */
bool reach_begin_task(Reaching *reaching, const Inputs *in, ReachAct *task, const double *times);
void reach_begin_due_act(Reaching *reaching, const Inputs *in);

/* Where the prop is that the palms lie on; for a flat palm, the point that it touches. */
Placement reach_subject_of(const Reaching *reaching, const Inputs *in, ReachAct *task);
void reach_follow_task(Reaching *reaching, const Inputs *in, ReachAct *task, const double *times);

#endif
