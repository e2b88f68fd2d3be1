/* Private: the tags by which a text directs its own performance, such as [gesture:WAVE], and stage directions. */
#ifndef GESTUS_PERFORM_DIRECTIONS_H
#define GESTUS_PERFORM_DIRECTIONS_H

#include "bml/perform/rules.h"

typedef enum {
    DIRECTION_GESTURE,
    DIRECTION_HEAD,
    DIRECTION_EMOTE,
    DIRECTION_POINT,
    DIRECTION_LOOK,
    DIRECTION_WALK,
    DIRECTION_EVENT,
    DIRECTION_MARK,
    DIRECTION_PAUSE,
} DirectionKind;

typedef struct {
    DirectionKind kind;
    const char *value;
    float seconds; /* of a pause */
} Direction;

/* The bytes of what has the form of a tag, whether or not it is known; 0 for other text, such as [1] or a[i]. */
size_t direction_length(const char *at, bool after_word);

/* Of a tag with its brackets. False, with the problem set, if it is none of these. */
bool direction_read(Arena *arena, const char *tag, Direction *direction, Problem *problem);

/* The tag, with its brackets, that the rules give for words such as "waves happily"; or NULL. */
const char *stage_direction_tag(Arena *arena, const SayRules *rules, const char *words);

#endif
