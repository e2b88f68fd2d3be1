/* Moves a solved arm out of the body, or into contact with it or with the other arm. */
#ifndef GESTUS_BODY_ANATOMY_CONTACT_H
#define GESTUS_BODY_ANATOMY_CONTACT_H

#include "bml/body/anatomy/arm.h"

typedef enum { TOUCH_NONE, TOUCH_FINGERS, TOUCH_PALM, TOUCH_OTHER_ARM } Touch;

static inline bool touches_body(Touch touch)
{
    return touch == TOUCH_FINGERS || touch == TOUCH_PALM;
}

/* These two are for a body that stands straight. A hand lands on the head or the trunk, whichever has the landmark. */
void arm_move_clear(const Figure *figure, Key *key);
void arm_land(const Figure *figure, Landmark at, Touch touch, Key *key);

/* Brings the arms that touch the other one into contact with it. Both arrays are by side. */
void arms_meet(const Figure *figure, const Touch *touches, Key *const *keys);

/* Keeps a hand that has landed on the upright head on one that is placed otherwise, in the arm's frame. */
void arm_follow_head(const Figure *figure, Placement head, Key *key);

#endif
