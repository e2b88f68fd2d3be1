/* Asks for the next body's memory, a share at a time: the processor can wait for only so much at once. */
#include "bml/body/foresight.h"

#include "bml/body/state.h"
#include "bml/rig/prefetch.h"

void body_prefetch_head(const Body *body)
{
    prefetch(body, offsetof(Body, age));
    prefetch_pages(body, offsetof(Body, head.voices));
}

static const BodyAct *prefetch_act(const BodyAct *act)
{
    if (act != NULL)
        prefetch(act, offsetof(BodyAct, gesture.rendition.standing));
    return act;
}

const BodyAct *body_prefetch_first_act(const Body *body)
{
    return prefetch_act(body->acts);
}

const BodyAct *body_prefetch_act_after(const BodyAct *act)
{
    return act != NULL ? prefetch_act(act->next) : NULL;
}

static inline __attribute__((always_inline)) void foresee_arm(const Arm *arm)
{
    PREFETCH_MEMBERS(Arm, arm, act, track.velocity);
}

/* The arm itself has had time to arrive. */
static inline __attribute__((always_inline)) void foresee_gesture(const Arm *arm, Side side)
{
    if (arm->track.still && arm->act == NULL)
        return;
    PREFETCH_MEMBERS(Arm, arm, track.velocity, drift);
    if (arm->act != NULL)
        prefetch(&arm->act->keys[gesture_first_key(&arm->act->gesture, side)], (STEP_FIRST_SWING + 1) * sizeof(Key));
}

void foresee(const Body *next, int share)
{
    if (next == NULL)
        return;
    switch (share) {
    case 0:
        PREFETCH_MEMBERS(Body, next, age, gaze);
        break;
    case 1:
        foresee_arm(&next->arms[SIDE_LEFT]);
        break;
    case 2:
        foresee_arm(&next->arms[SIDE_RIGHT]);
        break;
    case 3:
        PREFETCH_MEMBERS(Body, next, gaze, figure);
        break;
    case 4:
        PREFETCH_MEMBERS(Body, next, ambient, ambient.noise.slopes);
        prefetch(&next->posture, offsetof(Posture, track.value) + POSTURE_CHANNELS * sizeof(float));
        prefetch(&next->head, offsetof(Head, voices));
        break;
    case 5:
        PREFETCH_MEMBERS(Body, next, figure, ambient);
        break;
    default:
        foresee_gesture(&next->arms[share % SIDE_COUNT], (Side)(share % SIDE_COUNT));
    }
}
