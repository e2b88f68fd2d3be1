/* Makes behaviors of the chosen moves, and writes them as BML for whoever asks. Whatever voice says that block, its
 * ties can all hold: the speech is tied to nothing, and each move's points are tied in their order. */
#include "bml/parse/xml.h"
#include "bml/perform/directions.h"
#include "bml/perform/internal.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Seconds: about what a gesture takes from its stroke to its relax, and to retract; and the least left for that. */
static const double HOLD = 0.6, RETRACTION = 0.8, LEAST_RETRACTION = 0.1;

/* ---- Behaviors ---- */

static void set_text(Arena *arena, Element *element, const char *name, const char *value)
{
    element_set(arena, element, name, value != NULL ? arena_string(arena, value) : NULL);
}

/* Each attribute goes before those that the element has. */
const Behavior *cue_behavior(Performance *performance, const Cue *cue, Arena *arena)
{
    static const char *const KINDS[] = {"gesture", "head", "faceLexeme", "gaze"}, INITIALS[] = "ghfz";
    SayChannel channel = cue->slot.channel;
    Element *element = element_add_child(arena, &(Element){0}, KINDS[channel]);
    set_text(arena, element, "yields", channel != CHANNEL_FACE ? "true" : NULL);
    if (channel == CHANNEL_GESTURE) {
        set_text(arena, element, "emotion",
                 cue->token != NULL ? say_rules_style(performance->rules, cue->token->emotion) : NULL);
        set_text(arena, element, "target", performance->target);
        set_text(arena, element, "mode", cue->mode);
    }
    Text amount = {0};
    text_number(&amount, cue->amount, channel == CHANNEL_GAZE ? 0 : 2);
    set_text(arena, element, channel == CHANNEL_GAZE ? "offsetAngle" : "amount", text_string(&amount));
    text_free(&amount);
    set_text(arena, element, channel == CHANNEL_GAZE ? "offsetDirection" : "lexeme", cue->lexeme);
    Behavior behavior = {.id = arena_printf(arena, "%c%d", INITIALS[channel], ++performance->numbers[channel]),
                         .element = element};
    return arena_copy(arena, &behavior, 1, sizeof behavior);
}

/* ---- BML ---- */

static void put_attribute(Text *bml, const char *name, const char *value)
{
    if (value == NULL)
        return;
    text_printf(bml, " %s=\"", name);
    text_xml_escaped(bml, value);
    text_put(bml, "\"");
}

static bool is_word(const Token *token)
{
    return token != NULL && token->length > 0;
}

/* As seconds from the mark before this word. */
static void put_time(Text *bml, const Performance *performance, const char *sync, const Token *token, double time)
{
    double seconds = time - (is_word(token) ? token->mark : performance->start);
    if (is_word(token))
        text_printf(bml, " %s=\"speech:w%td", sync, token - performance->tokens.items + 1);
    else
        text_printf(bml, " %s=\"speech:start", sync);
    if (fabs(seconds) >= 0.005) {
        text_put(bml, seconds > 0 ? "+" : "-");
        text_number(bml, fabs(seconds), 2);
    }
    text_put(bml, "\"");
}

/* So that the next block need not wait for a hand to come down; it goes on falling after its end. */
static void put_early_end(Text *bml, double seconds_left)
{
    if (seconds_left >= RETRACTION)
        return;
    text_put(bml, " end=\"relax+");
    text_number(bml, fmax(seconds_left, LEAST_RETRACTION), 1);
    text_put(bml, "\"");
}

static void open_element(Text *bml, const Element *element, const char *id)
{
    text_printf(bml, "  <%s id=\"%s\"", element->name, id);
    for (const Attribute *attribute = element->attributes; attribute != NULL; attribute = attribute->next)
        put_attribute(bml, attribute->name, attribute->value);
}

static void put_directed(Text *bml, const Performance *performance, size_t index)
{
    const DirectedMove *directed = &performance->directed.items[index];
    Text id = {0};
    text_printf(&id, "d%zu", index + 1);
    open_element(bml, directed->move.behavior->element, id.bytes);
    text_free(&id);
    put_time(bml, performance, directed->move.sync, directed->token, directed->move.time);
    if (!isnan(directed->move.relax))
        put_time(bml, performance, "relax", directed->token, directed->move.relax);
    text_put(bml, "/>\n");
}

static void put_cue(Text *bml, const Performance *performance, const Cue *cue)
{
    SayChannel channel = cue->slot.channel;
    open_element(bml, cue->behavior->element, cue->behavior->id);
    put_time(bml, performance, channel < CHANNEL_FACE ? "stroke" : "start", cue->token, cue->slot.time);
    if (channel >= CHANNEL_FACE)
        put_time(bml, performance, "relax", cue->last != NULL ? cue->last : cue->token, cue->slot.time + cue->length);
    if (channel == CHANNEL_GESTURE)
        put_early_end(bml, performance->end - cue->slot.time - HOLD);
    text_put(bml, "/>\n");
}

/* Returns `to`, unless the text is already written past it. Quotes need no escape here, and people read this. */
static size_t put_text(Text *bml, const char *text, size_t from, size_t to)
{
    Text run = {0};
    for (size_t at = from; at < to; text_clear(&run)) {
        size_t length = strcspn(text + at, "'\"");
        text_append(&run, text + at, length < to - at ? length : to - at);
        text_xml_escaped(bml, text_string(&run));
        at += run.length;
        if (at < to)
            text_append(bml, text + at++, 1);
    }
    text_free(&run);
    return to > from ? to : from;
}

/* Which tokens have a move tied to them. Free it. */
static bool *find_marked(const Performance *performance)
{
    bool *marked = memory_zeroed(performance->tokens.count + 1, sizeof *marked);
    for (size_t i = 0; i < performance->cues.count; i++) {
        const Cue *cue = &performance->cues.items[i];
        if (is_word(cue->token))
            marked[cue->token - performance->tokens.items] = true;
        if (is_word(cue->last))
            marked[cue->last - performance->tokens.items] = true;
    }
    for (size_t i = 0; i < performance->directed.count; i++)
        if (is_word(performance->directed.items[i].token))
            marked[performance->directed.items[i].token - performance->tokens.items] = true;
    return marked;
}

/* Marks and pauses are the only directions that stand among the words. */
static void put_hint(Text *bml, const Hint *hint)
{
    Arena arena = {0};
    Direction direction = {0};
    if (hint->type == HINT_TAG)
        text_xml_escaped(bml, hint->text);
    else
        direction_read(&arena, hint->text, &direction, &(Problem){0});
    if (direction.kind == DIRECTION_MARK) {
        text_put(bml, "<sync");
        put_attribute(bml, "id", direction.value);
        text_put(bml, "/>");
    } else if (direction.kind == DIRECTION_PAUSE) {
        text_printf(bml, "<break time=\"%ldms\"/>", lroundf(direction.seconds * 1000));
    }
    arena_free(&arena);
}

/* The first of this type from `hint` on; or `end`. */
static const Hint *next_hint(const Hint *hint, const Hint *end, unsigned type)
{
    while (hint < end && hint->type != type)
        hint++;
    return hint;
}

static void put_words(Text *bml, const Performance *performance)
{
    const Hint *end = performance->hints + performance->hint_count;
    const Hint *tag = next_hint(performance->hints, end, HINT_TAG);
    const Hint *direction = next_hint(performance->hints, end, HINT_DIRECTION);
    bool *marked = find_marked(performance);
    size_t written = 0, count = performance->tokens.count, length = strlen(performance->text);
    for (size_t i = 0; i <= count; i++) {
        if (i < count && !marked[i])
            continue;
        size_t until = i < count ? performance->tokens.items[i].offset : length;
        for (;;) {
            const Hint **next = direction < end && (tag == end || direction->offset < tag->offset) ? &direction : &tag;
            if (*next == end || (*next)->offset > until)
                break;
            written = put_text(bml, performance->text, written, (*next)->offset);
            put_hint(bml, *next);
            *next = next_hint(*next + 1, end, (*next)->type);
        }
        written = put_text(bml, performance->text, written, until);
        if (i < count)
            text_printf(bml, "<sync id=\"w%zu\"/>", i + 1);
    }
    free(marked);
}

void performance_write_bml(const Performance *performance, const char *id, Text *bml)
{
    text_put(bml, "<bml xmlns=\"http://www.bml-initiative.org/bml/bml-1.0\"");
    put_attribute(bml, "id", id);
    text_put(bml, " composition=\"APPEND\">\n  <speech id=\"speech\"");
    bool waits = false; /* for a move that a tag puts on one of its first words */
    for (size_t i = 0; i < performance->directed.count; i++)
        waits |=
            performance->directed.items[i].move.time - performance->start < performance->directed.items[i].move.run_up;
    put_attribute(bml, "start", performance->cues.count > 0 && !waits ? "0" : NULL);
    put_attribute(bml, "perform", performance->rules->enabled && !performance->only_directed ? "body" : NULL);
    put_attribute(bml, "target", performance->target);
    text_put(bml, "><text>");
    put_words(bml, performance);
    text_put(bml, "</text></speech>\n");
    for (size_t i = 0; i < performance->cues.count; i++)
        put_cue(bml, performance, &performance->cues.items[i]);
    for (size_t i = 0; i < performance->directed.count; i++)
        put_directed(bml, performance, i);
    text_put(bml, "</bml>\n");
}
