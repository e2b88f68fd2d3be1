/* Reaching for props, and holding them. It bends the trunk by adding to the talk layer, and takes an arm by changing
 * its layer, so a body that never reaches pays nothing for it. */
#ifndef GESTUS_BODY_DRIVERS_REACH_H
#define GESTUS_BODY_DRIVERS_REACH_H

#include "bml/body/constraints/nearby.h"
#include "bml/body/drivers/reach_hand.h"
#include "bml/body/pipeline/forecast.h"

/* A task that no act owns. */
typedef struct {
    ReachAct reach;
    double times[SYNC_POINTS];
} OwnTask;

typedef struct {
    const Body *self; /* only compared with a prop's holder */
    ReachingHand hands[SIDE_COUNT];
    Standpoint standpoint;
    bool bends;
    Lanes bend;       /* as last added, */
    TalkLayer unbent; /* to this */
    OwnTask stays[SIDE_COUNT], takes;
    Placement offered; /* where the giver is bringing it */
    double offered_at; /* the body's age when that was last said */
    Aim sought[SIDE_COUNT];
    size_t handling_count;
    Handling handlings[SIDE_COUNT];
} Reaching;

/* Its stages in a step: before the talk driver; after the gesture driver; once the trunk is placed; and last. */
void reach_unbend(Reaching *reaching, Layers *layers);
void reach_step(Reaching *reaching, const Inputs *in, Layers *layers);
void reach_pose(Reaching *reaching, const Inputs *in, ArmLayer *arms);
void reach_finish(Reaching *reaching, const Inputs *in, const Pose *pose);

/* Tells the clearance what its hands may touch. */
void reach_spare(const Reaching *reaching, Nearby *nearby);

/* See bml/body/reach.h. */
void reach_hold(Reaching *reaching, const Inputs *in, const Prop *prop);
bool reach_offer(Reaching *reaching, const Inputs *in, const Handling *offer, Handling *taken);

/* Takes back those of these hands that have stayed on a target. */
void reach_return(Reaching *reaching, Hands hands);

/* Its acts: see the drivers in body.c. */
void reach_begin_forecast(const Reaching *reaching, Forecast *forecast);
Setback reach_setback(const Inputs *in, BodyAct *act);
void reach_let_go(Reaching *reaching, const Inputs *in, const BodyAct *act);

#endif
