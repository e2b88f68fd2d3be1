/* Lays a client's timings over a text, and over its sound. */
#include "bml/math/easing.h"
#include "bml/speech/speech.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Seconds that the last piece lasts, if nothing says. */
static const float OPEN_CHARACTER = 0.15F, OPEN_WORD = 0.6F;

/* How far apart two spellings may drift, in letters, and how many must agree for them to have met again. */
enum { FARTHEST_DRIFT = 64, AGREEMENT = 3 };

typedef struct {
    uint32_t code, offset;
    float start, end; /* NAN until known */
} Letter;

typedef LIST(Letter) Letters;

/* The letters share the span evenly. */
static void add_letters(Letters *letters, const char *text, float start, float end)
{
    size_t first = letters->count;
    for (const char *at = text; *at != '\0';) {
        uint32_t offset = (uint32_t)(at - text), code = letter_folded(letter_next(&at));
        if (code != 0)
            LIST_ADD(*letters) = (Letter){code, offset, NAN, NAN};
    }
    for (size_t i = first; i < letters->count; i++) {
        float each = (end - start) / (float)(letters->count - first);
        letters->items[i].start = start + each * (float)(i - first);
        letters->items[i].end = letters->items[i].start + each;
    }
}

static bool agree(const Letters *a, size_t i, const Letters *b, size_t k)
{
    if (i >= a->count || k >= b->count)
        return false;
    /* Fewer letters will do only where both end together. */
    if ((a->count - i < AGREEMENT || b->count - k < AGREEMENT) && a->count - i != b->count - k)
        return false;
    for (size_t n = 0; n < AGREEMENT && i + n < a->count && k + n < b->count; n++)
        if (a->items[i + n].code != b->items[k + n].code)
            return false;
    return true;
}

/* Moves on to the nearest place where the spellings meet again, as after "21" against "twenty-one". */
static bool meet_again(const Letters *a, size_t *i, const Letters *b, size_t *k)
{
    for (size_t drift = 1; drift <= FARTHEST_DRIFT; drift++) {
        for (size_t skipped = 0; skipped <= drift; skipped++) {
            if (agree(a, *i + skipped, b, *k + drift - skipped)) {
                *i += skipped;
                *k += drift - skipped;
                return true;
            }
        }
    }
    return false;
}

/* Returns how many of the written letters were found among the timed ones. */
static size_t time_letters(Letters *written, const Letters *timed)
{
    size_t found = 0;
    for (size_t i = 0, k = 0; i < written->count && k < timed->count; i++, k++, found++) {
        if (written->items[i].code != timed->items[k].code && !meet_again(written, &i, timed, &k))
            break;
        written->items[i].start = timed->items[k].start;
        written->items[i].end = timed->items[k].end;
    }
    return found;
}

float timings_end(const Timings *timings)
{
    if (timings->piece_count == 0)
        return 0;
    const TimedText *last = &timings->pieces[timings->piece_count - 1];
    return isnan(last->end) ? last->start + (timings->by_character ? OPEN_CHARACTER : OPEN_WORD) : last->end;
}

float timings_match(const Timings *timings, const char *text, Word *words, size_t count)
{
    Letters written = {0}, timed = {0};
    add_letters(&written, text, NAN, NAN);
    for (const TimedText *piece = timings->pieces; piece < timings->pieces + timings->piece_count; piece++)
        add_letters(&timed, piece->text, piece->start, isnan(piece->end) ? timings_end(timings) : piece->end);
    size_t found = time_letters(&written, &timed);
    for (size_t i = 0, at = 0; i < count; i++) {
        words[i].start = words[i].end = NAN;
        for (; at < written.count && written.items[at].offset < words[i].offset + words[i].length; at++) {
            if (written.items[at].offset >= words[i].offset) {
                words[i].start = fminf(words[i].start, written.items[at].start);
                words[i].end = fmaxf(words[i].end, written.items[at].end);
            }
        }
    }
    free(written.items);
    free(timed.items);
    return written.count > 0 ? (float)found / (float)written.count : 1;
}

/* A silence is 25 dB under the loudest so far, and longer than the closure of a stop. */
static float end_of_sound(const Utterance *audio, float from, float to)
{
    static const double SILENT_POWER = 0.003, PAUSE = 0.18;
    size_t hop = (size_t)audio->rate / 100, first = (size_t)(greater(from, 0) * (float)audio->rate), edge = first;
    size_t end = (size_t)fmin(fmax(to, 0) * audio->rate, (double)audio->sample_count);
    double loudest = 0;
    for (size_t at = first; at + hop <= end; at += hop) {
        double power = 0;
        for (size_t i = at; i < at + hop; i++)
            power += (double)audio->samples[i] * audio->samples[i];
        loudest = fmax(loudest, power);
        if (power >= SILENT_POWER * loudest)
            edge = at + hop;
        else if ((double)(at - edge) >= PAUSE * audio->rate)
            return (float)edge / (float)audio->rate;
    }
    return to;
}

Timings timings_close(Arena *arena, const Timings *timings, const Utterance *audio)
{
    Timings closed = *timings;
    TimedText *pieces = arena_copy(arena, timings->pieces, timings->piece_count, sizeof *pieces);
    for (TimedText *piece = pieces; piece < pieces + timings->piece_count && !timings->by_character; piece++)
        if (piece->is_open && strchr(piece->text + strspn(piece->text, " "), ' ') == NULL)
            piece->end = end_of_sound(audio, piece->start, isnan(piece->end) ? timings_end(timings) : piece->end);
    closed.pieces = pieces;
    return closed;
}
