/* The hands of someone who talks, beneath the gestures that a block asks for.
 *
 * They come up as a turn starts, beat on its stressed syllables, wait at the waist between phrases, and go down when it
 * ends. A run of beats is a gesture unit, which keeps to one form and one region. One hand leads and the other echoes.
 */
#ifndef GESTUS_BODY_DRIVERS_TALK_HANDS_H
#define GESTUS_BODY_DRIVERS_TALK_HANDS_H

#include "bml/body/drivers/talk_poses.h"

typedef enum { HAND_AT_HOME, HAND_LINGERING, HAND_PREPARING, HAND_STRIKING, HAND_RELEASING, HAND_HOLDING } HandPhase;

/* The lanes from the upper arm to the shoulder. */
enum { ECHO_GROUPS = 2 };

typedef struct {
    HandPhase phase;
    Fade raised;
    float lead; /* in this unit: 1 for a hand that leads, and less for one that echoes */
    HandForm form;
    vec3s place; /* of its last beat, or where the unit's first will be near */
    double strikes_at, lands_at;
    Spring echoes; /* how far it follows a gesture of the other hand */
    Springs echo[ECHO_GROUPS];
    Track track;
    Key goal, stroke;
} TalkingHand;

typedef struct {
    bool in_play;
    int beats_left; /* in this unit */
    vec3s drift;    /* of the unit, from one beat to the next */
    double accent_at, last_turn;
    Random random;
    TalkingHand hands[SIDE_COUNT];
} TalkHands;

/* `layers` is both, by Side. */
void talk_hands_step(TalkHands *talk, const Inputs *in, TalkHandLayer *layers);

#endif
