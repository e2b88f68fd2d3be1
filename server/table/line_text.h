/* What a game's line holds beside its words: a speaker's name, markup, escapes and variables. */
#ifndef GESTUS_SERVER_TABLE_LINE_TEXT_H
#define GESTUS_SERVER_TABLE_LINE_TEXT_H

#include "bml/face/face.h"

typedef struct {
    const char *name; /* as written, or NULL if the line starts with none */
    const char *rest; /* the whole line if there is no name */
} SpeakerPrefix;

/* In Yarn, whatever stands before the first colon is the speaker. Elsewhere, it must look like a name, as in "Ada: Hi",
 * or Dink's "ADA (off): (softly) Hi". */
SpeakerPrefix line_speaker(Arena *arena, const char *line, bool is_yarn);

typedef struct {
    const char *text;     /* for `say` */
    const char *variable; /* the first thing left out or guessed because only the game knows it; or NULL */
} PlainLine;

/* Takes out the markup of Yarn, BBCode, TextMesh Pro and Unreal. The tags of `say` stay, and markup that is named after
 * one of the face's emotions becomes one. `face` may be NULL. */
PlainLine line_without_markup(Arena *arena, const char *line, const FaceConfig *face);

#endif
