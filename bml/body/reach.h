/* The body's dealings with props: reaching for them, holding them and handing them on. The scene owns the props, so a
 * body only says what its hands have done, and is told what it holds. */
#ifndef GESTUS_BODY_REACH_H
#define GESTUS_BODY_REACH_H

#include "bml/body/body.h"

/* RETURN takes back a hand that stayed on its target. TAKE is never asked for: it answers an offer. */
typedef enum { REACH_TOUCH, REACH_PICK_UP, REACH_PUT_DOWN, REACH_GIVE, REACH_RETURN, REACH_TAKE } ReachAction;

/* A gesture's seven sync points, with the contact at the stroke. Any walk falls before `ready`. */
typedef struct {
    ReachAction action;
    Hands hands;
    Aim target;
    bool has_target, person;
    PropRef prop;          /* the target, if it is one */
    PropRef carried;       /* which to put down or give; none for whatever it holds */
    const void *recipient; /* only handed back, in an offer */
    vec3s ahead;           /* the way that a person faces */
    float speed;           /* a factor */
    float hold;            /* seconds, or negative for the usual */
    bool stays;            /* the hand stays on what it touched after the end */
    bool in_place;         /* it does not walk */
} ReachRequest;

BodyAct *body_prepare_reach(Body *body, const ReachRequest *request);

/* Whether the gesture of this name or lexeme touches its target, as REACH does. */
bool body_gesture_reaches(const Body *body, const char *name);

/* Whether a gesture does without some of these hands, because a prop or a reach has them. */
bool body_gesture_lacks_hands(const BodyAct *act, Hands hands);

/* Why it could never pick this up; NULL if it can. */
const char *body_cannot_lift(const Body *body, const Prop *prop);

typedef enum { HANDLING_TAKES, HANDLING_RELEASES, HANDLING_OFFERS } HandlingKind;

typedef struct {
    HandlingKind kind;
    const Prop *prop;
    Side side;
    Placement place; /* the prop in the hand's joint; or in the scene, where it is to rest or is held out */
    const void *recipient;
    float seconds; /* until an offer is due; 0 once it may be taken */
} Handling;

/* What its hands did in the last step. Returns how many there are. */
size_t body_handlings(const Body *body, const Handling **handlings);

/* Tells it that it has become a prop's holder. */
void body_hold(Body *body, const Prop *prop);

/* What that hand holds, or NULL; and where its joint is in the scene. */
const Prop *body_held(const Body *body, Side side, Placement *joint);

/* Is repeated at each step for as long as the offer stands. True, with `taken` filled in, once its hand is there. */
bool body_offer(Body *body, const Handling *offer, Handling *taken);

/* Tells a giver that its offer was taken. */
void body_hand_over(Body *body, const Handling *offer);

#endif
