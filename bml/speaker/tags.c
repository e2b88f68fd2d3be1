#include "bml/speaker/tags.h"

#include <stdlib.h>
#include <string.h>

static bool is_closing_punctuation(char c)
{
    return c != '\0' && strchr(".,;:!?)]", c) != NULL;
}

/* Whether a tag has a word on each side, which its going must not join. Scripts without spaces need none. */
static bool parts_words(char before, char after)
{
    return (unsigned char)before < 0x80 && (unsigned char)after < 0x80 && before > ' ' && after > ' ' &&
           strchr("([\"'", before) == NULL && after != '[' && after != '"' && !is_closing_punctuation(after);
}

/* Writes the text without its tags, still with single spaces. `moved` gets the new offset of each old one, and
 * `sources` the old offset of each tag. */
static void strip(const FaceConfig *face, const char *text, char *stripped, size_t *moved, Tags *tags, size_t *sources)
{
    size_t length = 0, at = 0;
    while (text[at] != '\0') {
        Feeling feeling;
        size_t taken = face_read_tag(face, text + at, &feeling);
        bool after_space = length == 0 || stripped[length - 1] == ' ';
        if (taken == 0) {
            moved[at] = length;
            if (text[at] != ' ' || !after_space)
                stripped[length++] = text[at];
            at++;
            continue;
        }
        if (length > 0 && after_space && is_closing_punctuation(text[at + taken]))
            length--;
        else if (length > 0 && parts_words(stripped[length - 1], text[at + taken]))
            stripped[length++] = ' ';
        sources[tags->count] = at;
        tags->items[tags->count++] = (Tag){length, feeling};
        for (; taken > 0; taken--)
            moved[at++] = length;
    }
    length -= length > 0 && stripped[length - 1] == ' ';
    stripped[length] = '\0';
    moved[at] = length;
    for (size_t i = at; i-- > 0;)
        moved[i] = moved[i] < moved[i + 1] ? moved[i] : moved[i + 1];
}

static void add_hints(Script *script, Arena *arena, const size_t *moved, const size_t *sources, size_t count)
{
    Hint *hints = arena_alloc(arena, script->hint_count + count + 1, sizeof *hints);
    for (size_t i = 0; i < script->hint_count; i++) {
        hints[i] = script->hints[i];
        hints[i].offset = moved[hints[i].offset];
    }
    for (size_t i = 0; i < count; i++) {
        const char *tag = script->text + sources[i];
        hints[script->hint_count++] =
            (Hint){HINT_TAG, moved[sources[i]], arena_substring(arena, tag, strcspn(tag, "]") + 1)};
    }
    script->hints = hints;
}

Tags tags_take(Script *script, Arena *arena, const FaceConfig *face)
{
    size_t old_length = strlen(script->text), brackets = 0;
    for (const char *c = script->text; *c != '\0'; c++)
        brackets += *c == '[';
    if (brackets == 0)
        return (Tags){0};
    Tags tags = {.items = arena_alloc(arena, brackets, sizeof(Tag))};
    char *stripped = arena_alloc(arena, old_length + 1, 1);
    size_t *moved = memory_zeroed(old_length + 1, sizeof *moved), *sources = memory_zeroed(brackets, sizeof *sources);
    strip(face, script->text, stripped, moved, &tags, sources);
    add_hints(script, arena, moved, sources, tags.count);
    script->text = stripped;
    for (size_t i = 0; i < script->mark_count; i++)
        script->marks[i].offset = moved[script->marks[i].offset];
    for (size_t i = 0; i < script->cue_count; i++)
        script->cues[i].offset = moved[script->cues[i].offset];
    free(moved);
    free(sources);
    return tags;
}

Tags tags_split(Tags *tags, size_t offset)
{
    Tags rest = {0};
    while (tags->count > 0 && tags->items[tags->count - 1].offset >= offset) {
        rest.items = &tags->items[--tags->count];
        rest.items->offset -= offset;
        rest.count++;
    }
    return rest;
}

static void begin(Tags *tags, bool continues, Face *face)
{
    if (!tags->begun)
        face_line_begin(face, continues);
    tags->begun = true;
}

void tags_follow(Tags *tags, bool continues, const Utterance *utterance, double into_part, Face *face)
{
    if (into_part < 0)
        return;
    begin(tags, continues, face);
    while (tags->reached < tags->count && utterance_time_at(utterance, tags->items[tags->reached].offset) <= into_part)
        face_line_reach(face, tags->items[tags->reached++].feeling);
}

/* A line that ran its course has reached every tag, even if it had no word to last a tick. */
void tags_end(Tags *tags, bool stopped, bool continues, Face *face)
{
    if (!stopped && tags->reached < tags->count) {
        begin(tags, continues, face);
        while (tags->reached < tags->count)
            face_line_reach(face, tags->items[tags->reached++].feeling);
    }
    if (tags->begun)
        face_line_end(face);
    *tags = (Tags){0};
}
