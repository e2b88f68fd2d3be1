/* The commands `say` and `audio`, between their members and the block that performs them. */
#ifndef GESTUS_SPEAKER_SAY_H
#define GESTUS_SPEAKER_SAY_H

#include "bml/perform/performance.h"
#include "bml/speaker/speaker.h"

typedef struct Saying {
    const char *target, *after, *audio; /* the command's; or NULL */
    bool plays, performs, tells_bml;
    Arena arena;
    const char *timings_source; /* of `audio`: JSON, or the name of a file; or NULL */
    Timings timings;            /* of the command `audio` */
    bool counts_from_line;      /* rather than from the chunk's first sample */

    /* What its tags and emoji were read for, which is the character as the config has it. */
    SayRules *rules;
    const FaceConfig *face;
} Saying;

/* Reads the command's own members, and gives it the block that it has if it starts a line. Any thread. */
bool say_parse(const Config *config, Input *input, Problem *problem);
void saying_free(Saying *saying);

/* Readies the block of an input that starts a line: its text may be read again. */
void say_begin(const Config *config, const Profile *profile, Input *input);

/* Without the name and seed, which only a performance needs. */
SaySpeaker say_speaker(const Config *config, const Profile *profile, const char *target);

/* The BML of a clause has no id, so that those of one line can be sent in turn. */
void say_tell_bml(Outbox *outbox, const char *character, const char *block, uint64_t id, const Performance *performance,
                  bool is_whole);

#endif
