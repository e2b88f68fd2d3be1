/* What makes one character move unlike another, and one mood unlike the next. */
#ifndef GESTUS_BODY_PIPELINE_HABITS_H
#define GESTUS_BODY_PIPELINE_HABITS_H

#include "bml/body/library/config.h"

/* The ways in which a talking hand is held and moved. */
typedef enum {
    FORM_PALM_UP,
    FORM_EDGE,
    FORM_PALM_DOWN,
    FORM_UNFOLD,
    FORM_SWEEP,
    FORM_LIFT,
    FORM_FINGER,
    FORM_COUNT
} HandForm;

/* Where the hands wait between strokes. */
typedef enum { HOME_TOGETHER, HOME_APART, HOME_ONE_LOW, HOME_COUNT } HandHome;

/* Factors are 1 for an average speaker. */
typedef struct {
    Side hand;
    HandHome home;
    float size, pace;
    float height;     /* of its hands, in arm lengths */
    float two_handed; /* the share of its gesture units in which both hands lead */
    float trunk, head;
    float head_tilt;         /* radians that it tends to, to the left */
    float forms[FORM_COUNT]; /* how much it likes each */
} Habits;

Habits habits_of(uint64_t seed);

/* The emotion's part, which follows it smoothly. All are 0 with none. */
typedef struct {
    Lanes style;  /* of the emotion at its fullest */
    Springs felt; /* by AFFECT_… */
} Affect;

/* The first three are added to a factor of 1; the lift is in arm lengths. */
enum { AFFECT_SIZE, AFFECT_PACE, AFFECT_WIDTH, AFFECT_LIFT };

/* `style` may be NULL. */
void affect_set_style(Affect *affect, const GestureStyle *style);

static inline void affect_step(Affect *affect, float strength)
{
    springs_step(&affect->felt, affect->style * strength, lanes_of(3), lanes_of(2));
}

#endif
