/* The command `say`, between its text and the block that performs it. */
#ifndef GESTUS_SPEAKER_SAY_H
#define GESTUS_SPEAKER_SAY_H

#include "bml/perform/say.h"
#include "bml/speaker/speaker.h"

typedef struct Saying {
    const char *target; /* the command's; or NULL */
    bool plays, tells_bml;
    Text plain, bml; /* of a whole line */

    /* What it was composed for, which is the character as the config has it. */
    SayRules *rules;
    const FaceConfig *face;
    char language[LONGEST_LANGUAGE + 1];
    float rate;
} Saying;

/* Reads the command's own members, and gives a whole line its block. Any thread. */
bool say_parse(const Config *config, Input *input, Problem *problem);
void saying_free(Saying *saying);

/* Readies the block of an input that starts a line: it may be composed again. */
void say_begin(const Config *config, const Profile *profile, Input *input);

SaySpeaker say_speaker(const Config *config, const Profile *profile, const char *name, const char *target);
void say_tell_bml(Outbox *outbox, const char *character, const char *block, uint64_t id, const Text *bml);

#endif
