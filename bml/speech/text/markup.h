/* The HTML, SSML and reasoning tags that language models write among their words. */
#ifndef GESTUS_SPEECH_TEXT_MARKUP_H
#define GESTUS_SPEECH_TEXT_MARKUP_H

#include "bml/base/base.h"

typedef enum {
    MARKUP_NONE,
    MARKUP_UNFINISHED, /* the text ends where markup could still follow */
    MARKUP_INLINE,     /* such as <b> */
    MARKUP_LINE_BREAK, /* <br>, or the edge of a table's cell */
    MARKUP_BLOCK,      /* such as <p>, which parts sentences */
    MARKUP_PAUSE,      /* SSML's <break> */
    MARKUP_HIDDEN,     /* such as <think>, whose content is not for the listener */
    MARKUP_ENTITY,     /* such as &amp; */
} MarkupKind;

typedef struct {
    MarkupKind kind;
    size_t length;
    float seconds;      /* of a pause */
    const char *closer; /* what ends hidden content */
    char character[5];  /* of an entity */
} Markup;

/* What `text` starts with. A tag of an unknown name, as in List<String>, is none unless its form leaves no doubt. */
Markup markup_at(const char *text);

#endif
