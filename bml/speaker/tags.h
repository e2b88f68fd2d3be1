/* Emotion tags in the text of a speech, such as [happy] and [sad:0.5]. */
#ifndef GESTUS_SPEAKER_TAGS_H
#define GESTUS_SPEAKER_TAGS_H

#include "bml/face/face.h"
#include "bml/parse/parse.h"

typedef struct {
    size_t offset; /* bytes into the text that is left */
    Feeling feeling;
} Tag;

/* Zeroed is a line with none. */
typedef struct {
    Tag *items;
    size_t count, reached;
    bool begun;
} Tags;

/* Takes the tags out of the script, so that they are neither spoken nor shown, and adds them to its hints. Which
 * names are emotions depends on the character, so the parser cannot do this. */
Tags tags_take(Script *script, Arena *arena, const FaceConfig *face);

/* Takes off those from this offset on, and counts them from there. */
Tags tags_split(Tags *tags, size_t offset);

/* Tells the face of all that the part has come to. It `continues` a line if it is not the first. */
void tags_follow(Tags *tags, bool continues, const Utterance *utterance, double into_part, Face *face);

/* When the part is over. */
void tags_end(Tags *tags, bool stopped, bool continues, Face *face);

#endif
