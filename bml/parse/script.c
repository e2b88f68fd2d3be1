/* The words of a speech, with its marks and the delivery that SSML asks for. */
#include "bml/math/easing.h"
#include "bml/parse/reader.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unicode/utf8.h>

typedef struct {
    BlockReader *reader;
    Behavior *behavior;
    Text text;
    bool space_due;
    LIST(Mark) marks;
    LIST(VoiceCue) cues;
    VoiceCue delivery;
    const char *skipped; /* the last element that was warned of, so that a run of them gives one warning */
} ScriptBuilder;

typedef struct {
    const char *name;
    float value;
} Level;

static void write_children(ScriptBuilder *builder, const Element *parent);

/* Where the next word will start. */
static size_t next_offset(const ScriptBuilder *builder)
{
    return builder->text.length + (builder->space_due && builder->text.length > 0);
}

static void write_text(ScriptBuilder *builder, const char *text)
{
    while (*text != '\0') {
        size_t spaces = strspn(text, " \t\r\n"), length = strcspn(text + spaces, " \t\r\n");
        builder->space_due = builder->space_due || spaces > 0;
        if (length > 0) {
            if (next_offset(builder) > builder->text.length)
                text_put(&builder->text, " ");
            builder->space_due = false;
            text_append(&builder->text, text + spaces, length);
        }
        text += spaces + length;
    }
}

static void add_cue(ScriptBuilder *builder, float pause)
{
    VoiceCue cue = builder->delivery;
    cue.offset = next_offset(builder);
    if (builder->cues.count > 0 && builder->cues.items[builder->cues.count - 1].offset == cue.offset)
        pause += builder->cues.items[--builder->cues.count].pause;
    cue.pause = fminf(pause, LONGEST_PAUSE);
    LIST_ADD(builder->cues) = cue;
}

static void add_mark(ScriptBuilder *builder, const Element *element)
{
    BlockReader *reader = builder->reader;
    Mark mark = {.id = element_value(element, "id"), .offset = next_offset(builder), .time = NAN, .pinned = NAN};
    if (mark.id == NULL)
        mark.id = element_value(element, "name");
    parse_number(element_value(element, "time"), &mark.time);
    if (!reader_is_within(reader, element->line, ++reader->mark_count, 2 * reader->limits->behaviors,
                          "speech marks (twice limits.behaviors)"))
        return;
    if (mark.id == NULL || strlen(mark.id) > LONGEST_ID || strcmp(mark.id, "start") == 0 || strcmp(mark.id, "end") == 0)
        reader_notice(reader, CODE_PARSING_FAILURE, builder->behavior, element->line,
                      "<%s> needs an id of up to %d bytes, other than start and end", element->written, LONGEST_ID);
    else
        LIST_ADD(builder->marks) = mark;
}

/* A named level, or a number with one of SSML's units. Gives `fallback`, with a warning, for anything else. */
static float read_amount(ScriptBuilder *builder, const Element *element, const char *name, const Level *levels,
                         float fallback)
{
    const char *text = element_value(element, name);
    if (text == NULL)
        return fallback;
    for (; levels->name != NULL; levels++)
        if (name_matches(levels->name, text))
            return levels->value;
    char *unit;
    float value = strtof(text, &unit);
    bool relative = text[0] == '+' || text[0] == '-';
    if (unit != text && fabsf(value) < 1e6F) {
        if (strcmp(unit, "%") == 0 || (*unit == '\0' && strcmp(name, "volume") == 0))
            return (relative ? 1 : 0) + value / 100;
        if (*unit == '\0' || strcmp(unit, "s") == 0)
            return value;
        if (strcmp(unit, "ms") == 0)
            return value / 1000;
        if (strcmp(unit, "st") == 0 || strcmp(unit, "dB") == 0)
            return fminf(unit[0] == 's' ? exp2f(value / 12) : powf(10, value / 20), 100);
    }
    reader_notice(builder->reader, CODE_CUSTOM_ATTRIBUTE, builder->behavior, element->line,
                  "<%s %s=\"%.40s\"> is not understood, and is ignored", element->written, name, text);
    return fallback;
}

static void write_break(ScriptBuilder *builder, const Element *element)
{
    static const Level STRENGTHS[] = {{"none", 0},      {"x-weak", 0.1F},   {"weak", 0.2F}, {"medium", 0.4F},
                                      {"strong", 0.7F}, {"x-strong", 1.2F}, {NULL, 0}};
    float by_strength = read_amount(builder, element, "strength", STRENGTHS, 0.4F);
    float seconds = read_amount(builder, element, "time", STRENGTHS, by_strength);
    if (seconds > LONGEST_PAUSE)
        reader_notice(builder->reader, CODE_LIMIT_EXCEEDED, builder->behavior, element->line,
                      "a <break> is cut to the limit of %g seconds", LONGEST_PAUSE);
    builder->space_due = true;
    add_cue(builder, fmaxf(seconds, 0));
}

static void write_delivered(ScriptBuilder *builder, const Element *element, float rate, float pitch, float volume)
{
    VoiceCue outer = builder->delivery;
    builder->delivery.rate = clamp(outer.rate * rate, 0.25F, 4);
    builder->delivery.pitch = clamp(outer.pitch * pitch, 0.5F, 2);
    builder->delivery.volume = clamp(outer.volume * volume, 0, 2);
    add_cue(builder, 0);
    write_children(builder, element);
    builder->delivery = outer;
    add_cue(builder, 0);
}

static void write_prosody(ScriptBuilder *builder, const Element *element)
{
    static const Level RATES[] = {{"x-slow", 0.55F}, {"slow", 0.75F},  {"medium", 1}, {"default", 1},
                                  {"fast", 1.3F},    {"x-fast", 1.7F}, {NULL, 0}};
    static const Level PITCHES[] = {{"x-low", 0.7F}, {"low", 0.85F},   {"medium", 1}, {"default", 1},
                                    {"high", 1.2F},  {"x-high", 1.4F}, {NULL, 0}};
    static const Level VOLUMES[] = {{"silent", 0},  {"x-soft", 0.3F}, {"soft", 0.6F},   {"medium", 1},
                                    {"default", 1}, {"loud", 1.4F},   {"x-loud", 1.8F}, {NULL, 0}};
    float rate = read_amount(builder, element, "rate", RATES, 1);
    float pitch = read_amount(builder, element, "pitch", PITCHES, 1);
    write_delivered(builder, element, rate, pitch, read_amount(builder, element, "volume", VOLUMES, 1));
}

static void write_emphasis(ScriptBuilder *builder, const Element *element)
{
    static const Level LEVELS[] = {{"reduced", -1}, {"none", 0}, {"moderate", 1}, {"strong", 1.8F}, {NULL, 0}};
    float level = clamp(read_amount(builder, element, "level", LEVELS, 1), -1, 2);
    write_delivered(builder, element, 1 - 0.12F * level, 1 + 0.08F * level, 1 + 0.2F * level);
}

static void write_say_as(ScriptBuilder *builder, const Element *element)
{
    const char *as = element_value(element, "interpret-as");
    const Element *content = element->children;
    bool spelt =
        as != NULL && (name_matches(as, "characters") || name_matches(as, "spell-out") || name_matches(as, "digits"));
    if (!spelt || content == NULL || content->name != NULL || content->next != NULL) {
        write_children(builder, element);
        return;
    }
    for (const char *at = content->text; *at != '\0'; at++) {
        builder->space_due = builder->space_due || !U8_IS_TRAIL(*at);
        write_text(builder, (char[]){*at, '\0'});
    }
}

static void write_element(ScriptBuilder *builder, const Element *element)
{
    if (element_is(element, "sync") || element_is(element, "mark") || element_is(element, "tm")) {
        add_mark(builder, element);
        write_children(builder, element);
    } else if (element_is(element, "break")) {
        write_break(builder, element);
    } else if (element_is(element, "prosody")) {
        write_prosody(builder, element);
    } else if (element_is(element, "emphasis")) {
        write_emphasis(builder, element);
    } else if (element_is(element, "say-as")) {
        write_say_as(builder, element);
    } else if (element_is(element, "sub") && element_value(element, "alias") != NULL) {
        write_text(builder, element_value(element, "alias"));
    } else if (element_is(element, "p") || element_is(element, "s") || element_is(element, "text") ||
               element_is(element, "speak")) {
        builder->space_due = true;
        write_children(builder, element);
        builder->space_due = true;
    } else if (!element_is(element, "description")) {
        if (builder->skipped == NULL || strcmp(builder->skipped, element->written) != 0)
            reader_notice(builder->reader, CODE_CUSTOM_BEHAVIOR, builder->behavior, element->line,
                          "<%.64s> in speech is not supported; any words in it are spoken plainly", element->written);
        builder->skipped = element->written;
        write_children(builder, element);
    }
}

static void write_children(ScriptBuilder *builder, const Element *parent)
{
    for (const Element *child = parent->children; child != NULL; child = child->next) {
        if (child->name == NULL)
            write_text(builder, child->text);
        else
            write_element(builder, child);
    }
}

static const char *recording_in(const Element *description)
{
    const Element *file = element_child(description, "file");
    return file != NULL ? element_value(file, "ref") : NULL;
}

static const Element *best_description(const Element *speech)
{
    const Element *best = NULL;
    double highest = -INFINITY;
    for (const Element *child = speech->children; child != NULL; child = child->next) {
        const char *type = element_is(child, "description") ? element_value(child, "type") : NULL;
        if (type == NULL ||
            !(name_matches(type, "application/ssml+xml") || name_matches(type, "ssml") || recording_in(child) != NULL))
            continue;
        double priority = 0;
        if (!parse_number(element_value(child, "priority"), &priority))
            parse_number(element_value(child, "level"), &priority);
        if (priority > highest) {
            best = child;
            highest = priority;
        }
    }
    return best;
}

static int compare_mark_ids(const void *left, const void *right)
{
    const Mark *a = *(Mark *const *)left, *b = *(Mark *const *)right;
    int by_id = strcmp(a->id, b->id);
    return by_id != 0 ? by_id : (a > b) - (a < b);
}

/* A sync point is reported exactly once, so only the first mark of a name stays. */
static void remove_repeated_marks(ScriptBuilder *builder)
{
    Mark **by_id = memory_zeroed(builder->marks.count, sizeof *by_id);
    for (size_t i = 0; i < builder->marks.count; i++)
        by_id[i] = &builder->marks.items[i];
    qsort(by_id, builder->marks.count, sizeof *by_id, compare_mark_ids);
    for (size_t i = builder->marks.count; i-- > 1;) {
        if (strcmp(by_id[i]->id, by_id[i - 1]->id) != 0)
            continue;
        reader_notice(builder->reader, CODE_DUPLICATE_ID, builder->behavior, builder->behavior->element->line,
                      "the mark \"%s\" appears twice; the first one counts", by_id[i]->id);
        by_id[i]->id = NULL;
    }
    free(by_id);
    size_t kept = 0;
    for (size_t i = 0; i < builder->marks.count; i++)
        if (builder->marks.items[i].id != NULL)
            builder->marks.items[kept++] = builder->marks.items[i];
    builder->marks.count = kept;
}

static void finish(ScriptBuilder *builder, Script *script)
{
    Arena *arena = builder->reader->arena;
    size_t length = builder->text.length;
    remove_repeated_marks(builder);
    for (size_t i = 0; i < builder->marks.count; i++)
        if (builder->marks.items[i].offset > length)
            builder->marks.items[i].offset = length;
    for (size_t i = 0; i < builder->cues.count; i++)
        if (builder->cues.items[i].offset > length)
            builder->cues.items[i].offset = length;
    script->text = arena_string(arena, text_string(&builder->text));
    script->marks = arena_copy(arena, builder->marks.items, script->mark_count = builder->marks.count, sizeof(Mark));
    script->cues = arena_copy(arena, builder->cues.items, script->cue_count = builder->cues.count, sizeof(VoiceCue));
    text_free(&builder->text);
    free(builder->marks.items);
    free(builder->cues.items);
}

Script *script_read(BlockReader *reader, Behavior *behavior)
{
    Element *speech = behavior->element;
    Script *script = arena_alloc(reader->arena, 1, sizeof *script);
    ScriptBuilder builder = {.reader = reader, .behavior = behavior, .delivery = {.rate = 1, .pitch = 1, .volume = 1}};
    const Element *description = best_description(speech);
    script->pinned_start = script->pinned_end = NAN;
    script->recording = element_take(speech, "ref");
    if (description != NULL && recording_in(description) != NULL) {
        script->recording = recording_in(description);
        description = NULL;
    }
    write_children(&builder, description != NULL ? description : speech);
    reader_is_within(reader, speech->line, builder.text.length, reader->limits->text_bytes,
                     "bytes of text in a speech (limits.textBytes)");
    finish(&builder, script);

    /* Timed marks make it a SmartBody timing file, whose sync attributes are dummies. */
    if (script->mark_count > 0 && !isnan(script->marks[0].time))
        element_discard(speech, STANDARD_SYNCS);
    return script;
}
