/* Cuts parts off the sound of a piece while its voice is still at work, as late and as few as will leave no gap. */
#include "bml/math/tick.h"
#include "server/system/system.h"
#include "server/voice/voice.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Seconds: from here until a part is heard; ahead of that at which the next is sent; and of the shortest part. */
static const double ON_ITS_WAY = 0.1, NOTICE = 0.25, SHORTEST_PART = 0.1;

void warning_add(Text *warning, const char *format, ...)
{
    Arena arena = {0};
    va_list arguments;
    va_start(arguments, format);
    text_printf(warning, "%s%s", warning->length > 0 ? "; " : "", arena_vprintf(&arena, format, arguments));
    va_end(arguments);
    arena_free(&arena);
}

void consumer_give_part(VoiceConsumer *consumer, const Utterance *part, size_t length)
{
    consumer->runs_out = fmax(consumer->runs_out, clock_now() + ON_ITS_WAY) + utterance_seconds(part);
    consumer->take_part(consumer->self, part, length);
}

bool voice_is_needed(const VoiceSink *sink, double effort)
{
    return sink->takes_offers && sink->consumer->runs_out - clock_now() < NOTICE + effort;
}

/* Up to the first word that is mostly still to come, with the space and marks that follow the last. */
static size_t text_heard_by(const VoiceSink *sink, const Utterance *so_far, double time)
{
    size_t end = sink->text_sent, next = SIZE_MAX;
    for (const Word *word = so_far->words; word < so_far->words + so_far->word_count && next == SIZE_MAX; word++) {
        if (word->offset >= end && (word->start + word->end) / 2 < time)
            end = word->offset + word->length;
        else if (word->offset >= end)
            next = word->offset;
    }
    const char *space = strchr(sink->text + end, ' ');
    size_t after_space = space != NULL ? (size_t)(space - sink->text) + 1 : end;
    return end == sink->text_sent ? end : after_space <= next ? after_space : next;
}

/* The written words that the voice has come to. Free the items. */
static Words written_words(const Reading *reading, const Utterance *so_far)
{
    Words words = reading_time_words(reading, so_far->words, so_far->word_count);
    const Word *last = so_far->word_count > 0 ? &so_far->words[so_far->word_count - 1] : &(Word){0};
    while (words.count > 0 && reading->words.items[words.count - 1].spoken_offset >= last->offset + last->length)
        words.count--;
    return words;
}

/* The byte of the reading at which the written text from `offset` on is said. */
static size_t reading_offset(const Reading *reading, size_t offset)
{
    for (size_t i = 0; i < reading->words.count; i++)
        if (reading->words.items[i].offset >= offset)
            return reading->words.items[i].spoken_offset;
    return reading->text.length;
}

/* It ends between words, if that leaves it `enough`. */
static void send_part(VoiceSink *sink, Utterance so_far, double enough, double made)
{
    double cut = made;
    for (size_t i = 0; i < so_far.word_count && so_far.words[i].start <= made; i++)
        cut = so_far.words[i].start >= enough ? so_far.words[i].start : cut;
    size_t end = (size_t)(cut * so_far.rate), to = text_heard_by(sink, &so_far, cut), read = sink->reading_sent;
    Arena arena = {0};
    so_far.reading = NULL;
    if (sink->reading != NULL) {
        read = reading_offset(sink->reading, to);
        const char *text = text_string(&sink->reading->text) + sink->reading_sent;
        size_t length = read > sink->reading_sent ? read - sink->reading_sent : 0;
        so_far.reading = arena_substring(&arena, text, length - (length > 0 && text[length - 1] == ' '));
        read = sink->reading_sent + length;
    }
    const Utterance *part = utterance_slice(&so_far, sink->samples_sent, end, sink->text_sent, to, &(Problem){0});
    arena_free(&arena);
    if (part == NULL)
        return;
    consumer_give_part(sink->consumer, part, to - sink->text_sent);
    sink->samples_sent = end;
    sink->text_sent = to;
    sink->reading_sent = read;
}

void sink_send(VoiceSink *sink, const Utterance *so_far, double effort)
{
    double sent = (double)sink->samples_sent / so_far->rate, enough = sent + NOTICE + effort;
    double made = utterance_seconds(so_far) - TICK_TIME; /* The last part is never empty. */
    if (made < sent + SHORTEST_PART)
        return;
    Utterance written = *so_far;
    Words words = {0};
    if (sink->reading != NULL) {
        words = written_words(sink->reading, so_far);
        written.words = words.items;
        written.word_count = words.count;
    }
    send_part(sink, written, enough, made);
    free(words.items);
}

/* A voice may make ever longer stretches, so the next offer is taken to be several times as long in coming. */
bool voice_offer(VoiceSink *sink, const Utterance *so_far)
{
    double now = clock_now(), effort = sink->last_offer > 0 ? 4 * (now - sink->last_offer) : 0;
    sink->last_offer = now;
    if (voice_is_needed(sink, effort))
        sink_send(sink, so_far, effort);
    return !sink->consumer->has_gone;
}

const Utterance *sink_rest(const VoiceSink *sink, const Utterance *whole, Problem *problem)
{
    Utterance rest = *whole;
    rest.reading = whole->reading != NULL ? whole->reading + sink->reading_sent : NULL;
    size_t first = sink->samples_sent < whole->sample_count ? sink->samples_sent : whole->sample_count;
    return utterance_slice(&rest, first, whole->sample_count, sink->text_sent, SIZE_MAX, problem);
}
