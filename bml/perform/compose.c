/* Writes a performance as BML. Whatever the voice's real timing is, these ties can all hold: the speech is tied to
 * nothing, and each move's points are tied in their order. */
#include "bml/perform/passage.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Seconds: about what a gesture takes from its stroke to its relax, and to retract; and the least left for that. */
static const double HOLD = 0.6, RETRACTION = 0.8, LEAST_RETRACTION = 0.1;

static void put_attribute(Text *bml, const char *name, const char *value)
{
    if (value == NULL)
        return;
    text_printf(bml, " %s=\"", name);
    text_xml_escaped(bml, value);
    text_put(bml, "\"");
}

static void put_number(Text *bml, const char *name, double value, int decimals)
{
    text_printf(bml, " %s=\"", name);
    text_number(bml, value, decimals);
    text_put(bml, "\"");
}

/* `seconds` after this word starts. */
static void put_time(Text *bml, const Passage *passage, const char *sync, const Token *token, double seconds)
{
    if (token != NULL)
        text_printf(bml, " %s=\"speech:w%td", sync, token - passage->tokens.items + 1);
    else
        text_printf(bml, " %s=\"speech:start", sync);
    if (seconds >= 0.005) {
        text_put(bml, "+");
        text_number(bml, seconds, 2);
    }
    text_put(bml, "\"");
}

static const char *style_at(const Passage *passage, const Token *token)
{
    const SayRules *rules = passage->speaker->rules;
    for (size_t i = 0; i < rules->styles.count && token != NULL; i++)
        if (name_matches(rules->styles.items[i].emotion, token->emotion))
            return rules->styles.items[i].style;
    return NULL;
}

/* So that the next line need not wait for a hand to come down; it goes on falling after its end. */
static void put_early_end(Text *bml, double seconds_left)
{
    if (seconds_left >= RETRACTION)
        return;
    text_put(bml, " end=\"relax+");
    text_number(bml, fmax(seconds_left, LEAST_RETRACTION), 1);
    text_put(bml, "\"");
}

static void put_cue(Text *bml, const Passage *passage, const Cue *cue, int number, bool ends_block)
{
    static const char *const OPENINGS[] = {"gesture id=\"g", "head id=\"h", "faceLexeme id=\"f", "gaze id=\"z"};
    SayChannel channel = cue->deed.channel;
    text_printf(bml, "  <%s%d\"", OPENINGS[channel], number);
    put_attribute(bml, channel == CHANNEL_GAZE ? "offsetDirection" : "lexeme", cue->lexeme);
    put_number(bml, channel == CHANNEL_GAZE ? "offsetAngle" : "amount", cue->amount, channel == CHANNEL_GAZE ? 0 : 2);
    if (channel == CHANNEL_GESTURE) {
        put_attribute(bml, "mode", cue->mode);
        put_attribute(bml, "target", passage->speaker->target);
        put_attribute(bml, "emotion", style_at(passage, cue->token));
    }
    put_time(bml, passage, channel < CHANNEL_FACE ? "stroke" : "start", cue->token, cue->deed.time - cue->deed.word);
    if (cue->last != NULL)
        put_time(bml, passage, "relax", cue->last, cue->deed.time + cue->length - cue->last->time);
    else if (channel >= CHANNEL_FACE)
        put_time(bml, passage, "relax", cue->token, cue->length);
    if (ends_block && channel == CHANNEL_GESTURE)
        put_early_end(bml, passage->end - cue->deed.time - HOLD);
    text_put(bml, channel != CHANNEL_FACE ? " yields=\"true\"/>\n" : "/>\n");
}

/* Returns `to`, unless the text is already written past it. Quotes need no escape here, and people read this. */
static size_t put_text(Text *bml, Passage *passage, size_t from, size_t to)
{
    if (to <= from)
        return from;
    for (char *at = arena_substring(&passage->arena, passage->text.bytes + from, to - from); *at != '\0';) {
        size_t length = strcspn(at, "'\""), quotes = strspn(at + length, "'\"");
        text_xml_escaped(bml, arena_substring(&passage->arena, at, length));
        text_append(bml, at + length, quotes);
        at += length + quotes;
    }
    return to;
}

static void put_speech(Text *bml, Passage *passage)
{
    text_printf(bml, "  <speech id=\"speech\"%s><text>", passage->cues.count > 0 ? " start=\"0\"" : "");
    size_t written = 0, next = 0;
    for (size_t i = 0; i <= passage->tokens.count; i++) {
        const Token *token = i < passage->tokens.count ? &passage->tokens.items[i] : NULL;
        size_t until = token != NULL ? token->offset : passage->text.length;
        for (; next < passage->asides.count; next++) {
            const Aside *aside = &passage->asides.items[next];
            if (aside->tag == NULL)
                continue;
            if (aside->offset > until)
                break;
            written = put_text(bml, passage, written, aside->offset);
            text_xml_escaped(bml, aside->tag);
        }
        if (token == NULL || token->marked)
            written = put_text(bml, passage, written, until);
        if (token != NULL && token->marked)
            text_printf(bml, "<sync id=\"w%zu\"/>", i + 1);
    }
    text_put(bml, "</text></speech>\n");
}

static void put_block(Text *bml, Passage *passage, const char *id, bool is_whole)
{
    for (size_t i = 0; i < passage->cues.count; i++) {
        const Cue *cue = &passage->cues.items[i];
        if (cue->token != NULL)
            cue->token->marked = true;
        if (cue->last != NULL)
            cue->last->marked = true;
    }
    text_put(bml, "<bml xmlns=\"http://www.bml-initiative.org/bml/bml-1.0\"");
    put_attribute(bml, "id", id != NULL && id[0] != '\0' ? id : NULL);
    text_put(bml, " composition=\"APPEND\">\n");
    put_speech(bml, passage);
    int counts[CHANNEL_COUNT] = {0};
    for (const Cue *cue = passage->cues.items; cue < passage->cues.items + passage->cues.count; cue++)
        put_cue(bml, passage, cue, ++counts[cue->deed.channel], is_whole);
    text_put(bml, "</bml>\n");
}

void say_compose(const SaySpeaker *speaker, SayMemory *memory, const char *id, const char *text, Text *bml)
{
    SayMemory fresh = {0};
    Passage passage = {.speaker = speaker, .memory = memory != NULL ? memory : &fresh};
    passage_take_asides(&passage, text);
    /* A text that is over the limit is about to be refused. */
    if (speaker->rules->enabled && passage.text.length <= (size_t)speaker->limits->text_bytes) {
        passage_read_words(&passage);
        passage_place_asides(&passage);
        passage_find_occasions(&passage);
        passage_choose_cues(&passage);
    }
    put_block(bml, &passage, id, memory == NULL);
    say_memory_free(&fresh);
    free(passage.tokens.items);
    free(passage.asides.items);
    free(passage.occasions.items);
    free(passage.cues.items);
    text_free(&passage.text);
    arena_free(&passage.arena);
}

void say_memory_free(SayMemory *memory)
{
    free(memory->deeds.items);
    *memory = (SayMemory){0};
}
