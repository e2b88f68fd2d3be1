/* Emotion tags in the text of a speech, such as [happy] and [sad:0.5]. */
#ifndef GESTUS_SPEAKER_TAGS_H
#define GESTUS_SPEAKER_TAGS_H

#include "bml/face/face.h"
#include "bml/timeline/timeline.h"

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

/* Takes the tags out of the act's script, so that they are neither spoken nor shown. Which names are emotions depends
 * on the character, so the parser cannot do this. */
Tags tags_take(const Act *act, const Face *face);

/* Tells the face of all that the line has come to. */
void tags_follow(Tags *tags, const Act *act, const Utterance *utterance, double into_line, Face *face);

/* When the act is released. */
void tags_end(Tags *tags, const Act *act, Face *face);

#endif
