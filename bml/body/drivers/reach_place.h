/* Which hands a reach uses, and where it takes them. Planning asks this of a forecast, and playing of the body. */
#ifndef GESTUS_BODY_DRIVERS_REACH_PLACE_H
#define GESTUS_BODY_DRIVERS_REACH_PLACE_H

#include "bml/body/anatomy/bend.h"
#include "bml/body/pipeline/inputs.h"

static inline bool has_hand(Hands hands, Side side)
{
    return (hands >> side & 1) != 0;
}

/* Of two, the right is the one that the prop is fixed to. */
static inline Side leading_hand(Hands hands)
{
    return hands == HANDS_LEFT ? SIDE_LEFT : SIDE_RIGHT;
}

static inline bool reach_lets_go(const ReachAct *task)
{
    return task->request.action == REACH_PUT_DOWN || task->request.action == REACH_GIVE;
}

/* Sets `hands` and `moved`, given what each hand holds. Returns why it cannot, or NULL. */
const char *reach_choose_hands(const Inputs *in, const Standpoint *standpoint, const PropRef *held, ReachAct *reach);

/* Then sets `place`, in the same way. */
const char *reach_find_place(const Inputs *in, const Standpoint *standpoint, ReachAct *reach);

/* Of the unbent body, in the scene: the shoulder of the reach's hand, or the middle between both. */
vec3s reach_shoulder(const Figure *figure, const Standpoint *standpoint, Hands hands);

/* How far the feet turn, so that the place is not too far round. */
float reach_turn(const Figure *figure, const Standpoint *standpoint, const ReachAct *reach);

/* Sets `seconds`, `retraction` and `shortfall` for a body that makes that turn. Returns how it bends. */
Bending reach_measure(const Figure *figure, const Standpoint *standpoint, ReachAct *reach);

/* Whether a hand would lie on it as if to lift it, and not flat. */
bool reach_is_graspable(const Figure *figure, const Prop *prop);

#endif
