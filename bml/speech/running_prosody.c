/* The sound is measured in windows that overlap, so what is found does not depend on how it was cut into chunks. */
#include "bml/speech/running_prosody.h"

#include "bml/math/easing.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Seconds: of sound before what is new, to compare it with; after an accent, before it is settled; the most that is
 * read at once; how far ahead it is read; and how long the past is kept. */
static const double CONTEXT = 1, UNSETTLED = 0.7, LONGEST_STEP = 4, AHEAD = 4, KEPT = 30;

/* Seconds of new sound that are worth a measurement, when little lies ahead and when plenty does. */
static const double SHORT_STEP = 0.1, LONG_STEP = 0.5, PLENTY = 1.5;

/* Seconds: a silence that may yet be the closure of a stop; and how long a phrase that goes on is taken to. */
static const float CLOSURE = 0.18F, GUESSED_REST = 1.3F;

/* A hand needs this many seconds to prepare a beat, so an accent is guessed when less sound than the second is in. */
static const double NOTICE = 0.4, SHORT_SIGHT = 0.6;

/* ---- The sound ---- */

void sound_buffer_add(SoundBuffer *buffer, const Utterance *sound)
{
    buffer->rate = buffer->rate > 0 ? buffer->rate : sound->rate;
    buffer->end += utterance_seconds(sound);
    size_t added = (size_t)llround(buffer->end * buffer->rate) - buffer->forgotten - buffer->count;
    if (buffer->count + added > buffer->capacity) {
        buffer->capacity = (buffer->count + added) * 3 / 2;
        buffer->samples = memory_resize(buffer->samples, buffer->capacity, sizeof *buffer->samples);
    }
    for (size_t i = 0; i < added; i++)
        buffer->samples[buffer->count++] =
            sound->samples[added == sound->sample_count ? i : i * sound->sample_count / added];
}

static size_t index_at(const SoundBuffer *buffer, double time)
{
    return (size_t)fmin(fmax(round(time * buffer->rate) - (double)buffer->forgotten, 0), (double)buffer->count);
}

Utterance sound_buffer_view(const SoundBuffer *buffer, double *from, double to)
{
    size_t first = index_at(buffer, *from), end = index_at(buffer, fmax(to, *from));
    *from = (double)(buffer->forgotten + first) / buffer->rate;
    return (Utterance){.rate = buffer->rate, .samples = buffer->samples + first, .sample_count = end - first};
}

/* Not until half of it can go, so that the samples are seldom moved. */
void sound_buffer_forget(SoundBuffer *buffer, double before)
{
    size_t gone = index_at(buffer, before);
    if (gone <= buffer->count / 2)
        return;
    buffer->forgotten += gone;
    buffer->count -= gone;
    memmove(buffer->samples, buffer->samples + gone, buffer->count * sizeof *buffer->samples);
}

/* ---- Its prosody ---- */

static void take_accents(RunningProsody *running, const Prosody *found, float from)
{
    while (running->accents.count > 0 && running->accents.items[running->accents.count - 1].time > running->settled)
        running->accents.count--;
    for (const Accent *accent = found->accents; accent < found->accents + found->accent_count; accent++) {
        float time = from + accent->time;
        size_t count = running->accents.count;
        if (time > running->settled && (count == 0 || time >= running->accents.items[count - 1].time + ACCENT_GAP))
            LIST_ADD(running->accents) = (Accent){time, accent->strength};
    }
}

static Phrase *last_phrase(const RunningProsody *running)
{
    return running->phrases.count > 0 ? &running->phrases.items[running->phrases.count - 1] : NULL;
}

static void take_phrases(RunningProsody *running, const Prosody *found, float from)
{
    float settled = (float)running->settled;
    while (running->phrases.count > 0 && last_phrase(running)->start >= settled)
        running->phrases.count--;
    if (running->phrases.count > 0)
        last_phrase(running)->end = lesser(last_phrase(running)->end, settled);
    for (const Phrase *phrase = found->phrases; phrase < found->phrases + found->phrase_count; phrase++) {
        Phrase moved = {from + phrase->start, from + phrase->end, phrase->rise}, *last = last_phrase(running);
        if (moved.end <= settled)
            continue;
        if (last != NULL && moved.start < last->end)
            *last = (Phrase){last->start, moved.end, moved.rise};
        else
            LIST_ADD(running->phrases) = moved;
    }
}

static void forget_the_past(RunningProsody *running, double before)
{
    size_t accents = 0, phrases = 0;
    while (accents < running->accents.count && running->accents.items[accents].time < before)
        accents++;
    while (phrases < running->phrases.count && running->phrases.items[phrases].end < before)
        phrases++;
    if (accents > 0)
        memmove(running->accents.items, running->accents.items + accents,
                (running->accents.count -= accents) * sizeof(Accent));
    if (phrases > 0)
        memmove(running->phrases.items, running->phrases.items + phrases,
                (running->phrases.count -= phrases) * sizeof(Phrase));
}

static void measure(RunningProsody *running, const SoundBuffer *buffer, bool is_complete)
{
    /* On a whole hundredth, so that each window has the same frames. */
    double from = floor((running->settled - CONTEXT) * 100) / 100;
    double to = fmin(buffer->end, running->settled + LONGEST_STEP);
    Utterance sound = sound_buffer_view(buffer, &from, to);
    Arena arena = {0};
    Prosody found = prosody_measure(&arena, &sound);
    take_accents(running, &found, (float)from);
    take_phrases(running, &found, (float)from);
    arena_free(&arena);

    bool is_last = is_complete && to == buffer->end;
    Phrase *last = last_phrase(running);
    running->goes_on = !is_last && last != NULL && last->end > to - CLOSURE;
    if (running->goes_on)
        *last = (Phrase){last->start, (float)to + GUESSED_REST, 0};
    running->measured = to;
    running->settled = is_last ? to : fmax(running->settled, to - UNSETTLED);
}

/* The last few accents give the interval and the strength. */
static Accent guess_accent(const RunningProsody *running, double earliest)
{
    enum { RECENT = 6 };
    static const float USUAL_INTERVAL = 0.55F, LONGEST_INTERVAL = 0.9F;
    const Accent *accents = running->accents.items;
    size_t count = running->accents.count;
    float intervals = USUAL_INTERVAL, strengths = 0.5F, weight = 1;
    for (size_t i = count; i > 1 && i + RECENT > count; i--, weight++) {
        intervals += lesser(accents[i - 1].time - accents[i - 2].time, LONGEST_INTERVAL);
        strengths += accents[i - 1].strength;
    }
    double interval = intervals / weight, last = count > 0 ? accents[count - 1].time : earliest;
    /* From the same point of the rhythm, a beat would be a whole interval late about as often as not. */
    double time = fmax(last + interval * round((earliest - last) / interval + 0.25), earliest);
    return (Accent){(float)time, (strengths / weight + (count > 0 ? accents[count - 1].strength : 0.5F)) / 2};
}

void running_prosody_step(RunningProsody *running, const SoundBuffer *buffer, double now, bool is_complete)
{
    double ahead = running->measured - now, unread = buffer->end - running->measured;
    bool is_worth_it = unread >= (ahead > PLENTY ? LONG_STEP : SHORT_STEP) - 1e-6;
    if (ahead < AHEAD && (is_complete ? running->settled < buffer->end : is_worth_it)) {
        measure(running, buffer, is_complete);
        forget_the_past(running, now - KEPT);
    }
    if (!running->goes_on || now > buffer->end)
        running->expected = (Accent){0};
    else if (buffer->end - now < SHORT_SIGHT && (running->expected.strength == 0 || running->expected.time <= now))
        running->expected = guess_accent(running, now + NOTICE);
}

Prosody running_prosody(const RunningProsody *running)
{
    return (Prosody){.accents = running->accents.items,
                     .accent_count = running->accents.count,
                     .phrases = running->phrases.items,
                     .phrase_count = running->phrases.count};
}

void running_prosody_look_ahead(const RunningProsody *running, double now, SpeechOutlook *outlook)
{
    Prosody prosody = running_prosody(running);
    outlook_add(outlook, &prosody, (float)now);
    if (isinf(outlook->accent.time) && running->expected.strength > 0 && running->expected.time > now)
        outlook->accent = (Accent){running->expected.time - (float)now, running->expected.strength};
}

double running_prosody_next_speech(const RunningProsody *running, double time)
{
    double next = fmax(time, running->measured);
    for (size_t i = running->phrases.count; i-- > 0 && running->phrases.items[i].end > time;)
        next = fmax(time, running->phrases.items[i].start);
    return next;
}

void running_prosody_free(RunningProsody *running)
{
    free(running->accents.items);
    free(running->phrases.items);
}
