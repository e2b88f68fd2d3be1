/* Makes behaviors of the chosen moves, and writes them as BML for whoever asks. Whatever voice says that block, its
 * ties can all hold: the speech is tied to nothing, and each move's points are tied in their order. */
#include "bml/parse/xml.h"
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
    SayChannel channel = cue->deed.channel;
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

static void put_cue(Text *bml, const Performance *performance, const Cue *cue)
{
    SayChannel channel = cue->deed.channel;
    const Element *element = cue->behavior->element;
    text_printf(bml, "  <%s id=\"%s\"", element->name, cue->behavior->id);
    for (const Attribute *attribute = element->attributes; attribute != NULL; attribute = attribute->next)
        put_attribute(bml, attribute->name, attribute->value);
    put_time(bml, performance, channel < CHANNEL_FACE ? "stroke" : "start", cue->token, cue->deed.time);
    if (channel >= CHANNEL_FACE)
        put_time(bml, performance, "relax", cue->last != NULL ? cue->last : cue->token, cue->deed.time + cue->length);
    if (channel == CHANNEL_GESTURE)
        put_early_end(bml, performance->end - cue->deed.time - HOLD);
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
    return marked;
}

static void put_words(Text *bml, const Performance *performance)
{
    const Hint *hint = performance->hints, *last_hint = hint + performance->hint_count;
    bool *marked = find_marked(performance);
    size_t written = 0, count = performance->tokens.count, length = strlen(performance->text);
    for (size_t i = 0; i <= count; i++) {
        if (i < count && !marked[i])
            continue;
        size_t until = i < count ? performance->tokens.items[i].offset : length;
        for (; hint < last_hint && (hint->type != HINT_TAG || hint->offset <= until); hint++) {
            if (hint->type != HINT_TAG)
                continue;
            written = put_text(bml, performance->text, written, hint->offset);
            text_xml_escaped(bml, hint->text);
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
    put_attribute(bml, "start", performance->cues.count > 0 ? "0" : NULL);
    put_attribute(bml, "perform", performance->rules->enabled ? "body" : NULL);
    put_attribute(bml, "target", performance->target);
    text_put(bml, "><text>");
    put_words(bml, performance);
    text_put(bml, "</text></speech>\n");
    for (size_t i = 0; i < performance->cues.count; i++)
        put_cue(bml, performance, &performance->cues.items[i]);
    text_put(bml, "</bml>\n");
}
