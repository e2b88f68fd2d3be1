/* How the hips, chest and head take part in a conversation, and what they do while there is none.
 *
 * Each is carried from one attitude to the next as phrases begin, and marks the stressed syllables. Nothing here runs
 * free: in a pause the body holds. */
#ifndef GESTUS_BODY_DRIVERS_TALK_H
#define GESTUS_BODY_DRIVERS_TALK_H

#include "bml/body/pipeline/inputs.h"

enum { TALK_HIPS, TALK_CHEST, TALK_HEAD, TALK_PARTS };

typedef struct {
    Lanes goals[TALK_PARTS];
    Springs attitudes[TALK_PARTS];
    Lanes marks[TALK_PARTS]; /* of the accent that is coming, or has just passed */
    Springs accents[TALK_PARTS];
    Springs balance; /* of the hips, against the hands */
    Springs amounts; /* what settings, liveliness and a look leave of it all */
    double accent_at, phrase_at, next_shift, next_change;
    bool stepped; /* the attitudes have moved on with that accent */
    Manner manner;
    Random random;
} Talk;

void talk_start(Talk *talk, uint64_t seed);
void talk_step(Talk *talk, const Inputs *in, TalkLayer *layer);

#endif
