/* A syllable is stressed if it is louder, longer and higher than those round it. That holds across languages, and
 * needs no more than a second or two of sound, so the parts of a stream are measured as whole lines are. */
#include "bml/speech/prosody.h"

#include "bml/math/easing.h"
#include "bml/math/sort.h"
#include "bml/speech/articulation.h"
#include "bml/speech/contour.h"

#include <math.h>
#include <stdlib.h>

/* Frames. A shorter silence than PAUSE may be the closure of a stop. */
enum { PAUSE = 18, SHORTEST_BREAK = 8, NEIGHBOURHOOD = 70, LONGEST_NUCLEUS = 30, SHORTEST_VOICING = 3 };

/* Frames. Less sound than this holds nothing to compare a syllable with. */
enum { SHORTEST_SOUND = 25 };

/* Decibels: the dip that parts two syllables; how far under its peak a nucleus ends; and how much softer than the
 * others a close vowel is by nature, as in "huge". */
static const float DIP = 1.5F, NUCLEUS_DEPTH = 5, CLOSE_VOWEL = 3;

/* Prominence is in decibels. These are the worth of a semitone, a doubled length, and a vowel that the voice or
 * the client calls unstressed. */
static const float PER_SEMITONE = 0.7F, PER_DOUBLING = 1.5F, UNSTRESSED = -12;

/* The prominences of the weakest accent and of the strongest. */
static const float WEAKEST = 0.5F, STRONGEST = 11;

/* Semitones: the most that pitch counts for in an accent; a full rise or fall; and more than any. */
static const float WIDEST_STEP = 5, FULL_RISE = 4, MISHEARD_OCTAVE = 10;

/* The nucleus of a syllable. Places are frames. */
typedef struct {
    size_t first, peak, end;
    float level, pitch, prominence;
    bool unstressed, accented;
} Syllable;

typedef LIST(Syllable) Syllables;

static float seconds_at(size_t frame)
{
    return (float)frame / CONTOUR_RATE;
}

/* Of the voiced frames among the first LONGEST_NUCLEUS; NAN if there are too few. */
static float median_pitch(const Contour *contour, size_t first, size_t end)
{
    float pitches[LONGEST_NUCLEUS];
    size_t count = 0;
    for (size_t i = first; i < end && i < first + LONGEST_NUCLEUS; i++)
        if (contour->frames[i].voiced)
            pitches[count++] = contour->frames[i].pitch;
    sort_floats(pitches, count);
    return count >= SHORTEST_VOICING ? pitches[count / 2] : NAN;
}

/* ---- Syllables ---- */

/* Its peak is where the vowel has all but reached its full level, which is where the beat is heard. */
static Syllable measure_syllable(const Contour *contour, size_t first, size_t end)
{
    Syllable syllable = {first, first, end, .level = -INFINITY, .pitch = median_pitch(contour, first, end)};
    for (size_t i = first; i < end; i++)
        syllable.level = greater(syllable.level, contour->frames[i].sonority);
    while (contour->frames[syllable.peak].sonority < syllable.level - 1)
        syllable.peak++;
    return syllable;
}

static void add_nucleus(Syllables *syllables, const Contour *contour, size_t from, size_t peak, size_t to)
{
    const ContourFrame *frames = contour->frames;
    size_t first = peak, end = peak + 1;
    while (first > from && frames[first - 1].sonority > frames[peak].sonority - NUCLEUS_DEPTH)
        first--;
    while (end < to && frames[end].sonority > frames[peak].sonority - NUCLEUS_DEPTH)
        end++;
    Syllable syllable = measure_syllable(contour, first, end);
    if (!isnan(syllable.pitch))
        LIST_ADD(*syllables) = syllable;
}

/* Each voiced peak of sonority between two dips. */
static void hear_syllables(Syllables *syllables, const Contour *contour)
{
    const ContourFrame *frames = contour->frames;
    for (size_t from = 0; from < contour->count;) {
        size_t peak = from, at = from;
        for (; at < contour->count && frames[at].sonority > frames[peak].sonority - DIP; at++)
            peak = frames[at].sonority > frames[peak].sonority ? at : peak;
        size_t dip = at;
        for (; at < contour->count && frames[at].sonority < frames[dip].sonority + DIP; at++)
            dip = frames[at].sonority < frames[dip].sonority ? at : dip;
        add_nucleus(syllables, contour, from, peak, dip);
        from = dip;
    }
}

/* Some sources mark no stress at all, and then no vowel is known to lack it. */
static void read_syllables(Syllables *syllables, const Contour *contour, const Utterance *utterance)
{
    const Phoneme *last = utterance->phonemes + utterance->phoneme_count;
    bool marks_stress = false;
    for (const Phoneme *phoneme = utterance->phonemes; phoneme < last; phoneme++)
        marks_stress = marks_stress || phoneme->stressed;
    for (const Phoneme *phoneme = utterance->phonemes; phoneme < last; phoneme++) {
        size_t first = (size_t)lroundf(phoneme->start * CONTOUR_RATE);
        size_t end = (size_t)lroundf(lesser(phoneme->end * CONTOUR_RATE, (float)contour->count));
        if (!phoneme_is_vowel(phoneme) || first >= end)
            continue;
        Syllable syllable = measure_syllable(contour, first, end);
        Viseme shape = articulation_of(phoneme->name)->viseme;
        syllable.level += shape == VISEME_I || shape == VISEME_U ? CLOSE_VOWEL : 0;
        syllable.unstressed = marks_stress && !phoneme->stressed;
        if (contour->frames[syllable.peak].level > contour->quiet)
            LIST_ADD(*syllables) = syllable;
    }
}

/* ---- Accents ---- */

static float doublings(const Syllable *syllable)
{
    return log2f(clamp((float)(syllable->end - syllable->first), 3, LONGEST_NUCLEUS));
}

static float lead_over(const Syllable *syllable, const Syllable *other)
{
    float step = isnan(syllable->pitch - other->pitch) ? 0 : syllable->pitch - other->pitch;
    return syllable->level - other->level + PER_SEMITONE * clamp(step, -WIDEST_STEP, WIDEST_STEP) +
           PER_DOUBLING * (doublings(syllable) - doublings(other));
}

/* Against its neighbours, the nearer the more, so that the fall of pitch and loudness along a sentence cancels out.
 * A syllable with none is a word by itself, and so is stressed. */
static void weigh(const Syllables *syllables, Syllable *syllable)
{
    static const float ALONE = 0.1F;
    const Syllable *other = syllable, *end = syllables->items + syllables->count;
    while (other > syllables->items && other[-1].peak + NEIGHBOURHOOD > syllable->peak)
        other--;
    float total = ALONE, sum = ALONE * (WEAKEST + STRONGEST) / 2;
    for (; other < end && other->peak < syllable->peak + NEIGHBOURHOOD; other++) {
        float weight = other == syllable ? 0 : 1 - fabsf((float)other->peak - (float)syllable->peak) / NEIGHBOURHOOD;
        sum += weight * lead_over(syllable, other);
        total += weight;
    }
    syllable->prominence = sum / total + (syllable->unstressed ? UNSTRESSED : 0);
}

static bool outdoes_rivals(const Syllables *syllables, const Syllable *syllable)
{
    size_t gap = (size_t)lroundf(ACCENT_GAP * CONTOUR_RATE);
    for (const Syllable *other = syllable; other > syllables->items && other[-1].peak + gap >= syllable->peak; other--)
        if (other[-1].accented)
            return false;
    const Syllable *end = syllables->items + syllables->count;
    for (const Syllable *other = syllable + 1; other < end && other->peak <= syllable->peak + gap; other++)
        if (other->prominence > syllable->prominence)
            return false;
    return true;
}

static void find_accents(Arena *arena, Syllables *syllables, Prosody *prosody)
{
    size_t count = 0;
    for (size_t i = 0; i < syllables->count; i++)
        weigh(syllables, &syllables->items[i]);
    for (Syllable *syllable = syllables->items; syllable < syllables->items + syllables->count; syllable++) {
        /* One that is loudest at once began in the part before, and had its turn there. */
        syllable->accented =
            syllable->peak > 0 && syllable->prominence > WEAKEST && outdoes_rivals(syllables, syllable);
        count += syllable->accented;
    }
    Accent *accents = arena_alloc(arena, count + 1, sizeof *accents);
    for (const Syllable *syllable = syllables->items; syllable < syllables->items + syllables->count; syllable++)
        if (syllable->accented)
            accents[prosody->accent_count++] =
                (Accent){seconds_at(syllable->peak) + 0.5F / CONTOUR_RATE,
                         lesser(0.15F + 0.85F * (syllable->prominence - WEAKEST) / (STRONGEST - WEAKEST), 1)};
    prosody->accents = accents;
}

/* ---- Phrases ---- */

/* Where a voice fades or creaks, its pitch cannot be trusted. */
static bool is_clearly_voiced(const Contour *contour, size_t frame)
{
    const ContourFrame *at = &contour->frames[frame];
    return at->voiced && at[-1].voiced && fabsf(at->pitch - at[-1].pitch) < 1.5F && at->level > contour->loud - 15;
}

/* The last tenth of a second of voice, against the third of a second before it. */
static float final_rise(const Contour *contour, size_t first, size_t end)
{
    enum { TAIL = 10 };
    while (end > first + 2 && !(is_clearly_voiced(contour, end - 1) && is_clearly_voiced(contour, end - 2)))
        end--;
    size_t tail = end - first > TAIL ? end - TAIL : first;
    float step = median_pitch(contour, tail, end) -
                 median_pitch(contour, tail - first > LONGEST_NUCLEUS ? tail - LONGEST_NUCLEUS : first, tail);
    return fabsf(step) < MISHEARD_OCTAVE ? clamp(step / FULL_RISE, -1, 1) : 0;
}

/* A break too short for a pause still ends a phrase, after a drawn-out syllable and before a fresh, higher start. */
static bool is_boundary(const Syllable *before, const Syllable *after, size_t silence)
{
    return silence >= PAUSE ||
           (silence >= SHORTEST_BREAK && before->end - before->first >= 14 && after->pitch - before->pitch > 2);
}

/* Widens `from` and `to`, which come in as the peaks of two syllables, to the longest silence between them. */
static void find_silence(const Contour *contour, size_t *from, size_t *to)
{
    size_t start = *from + 1, end = *to;
    *from = end;
    for (size_t i = start; i <= end; i++) {
        if (i < end && contour->frames[i].level <= contour->quiet)
            continue;
        if (i - start > *to - *from) {
            *from = start;
            *to = i;
        }
        start = i + 1;
    }
}

/* How far the sound goes on from a syllable in one direction, over the closures of stops, up to `limit`. Breaths and
 * clicks lie further off than a syllable's consonants do. */
static size_t find_edge(const Contour *contour, size_t from, size_t limit)
{
    enum { LONGEST_CONSONANTS = 35 };
    size_t edge = from;
    for (size_t at = from, silent = 0, unvoiced = 0; at != limit && silent < SHORTEST_BREAK;) {
        at = limit > from ? at + 1 : at - 1;
        silent = contour->frames[at].level <= contour->quiet ? silent + 1 : 0;
        unvoiced = contour->frames[at].voiced ? 0 : unvoiced + 1;
        if (unvoiced > LONGEST_CONSONANTS)
            break;
        edge = silent == 0 ? at : edge;
    }
    return edge;
}

static void find_phrases(Arena *arena, const Contour *contour, const Syllables *syllables, Prosody *prosody)
{
    LIST(Phrase) phrases = {0};
    const Syllable *items = syllables->items;
    for (size_t i = 0, first = 0, earliest = 0; i < syllables->count; i++) {
        size_t from = contour->count, to = from;
        if (i + 1 < syllables->count) {
            from = items[i].peak;
            to = items[i + 1].peak;
            find_silence(contour, &from, &to);
            if (!is_boundary(&items[i], &items[i + 1], to - from))
                continue;
        }
        size_t start = find_edge(contour, items[first].peak, earliest);
        size_t end = find_edge(contour, items[i].peak, from - 1) + 1;
        LIST_ADD(phrases) = (Phrase){seconds_at(start), seconds_at(end), final_rise(contour, start, end)};
        first = i + 1;
        earliest = to;
    }
    prosody->phrases = phrases.count > 0 ? arena_copy(arena, phrases.items, phrases.count, sizeof(Phrase))
                                         : arena_alloc(arena, 1, sizeof(Phrase));
    prosody->phrase_count = phrases.count;
    free(phrases.items);
}

Prosody prosody_measure(Arena *arena, const Utterance *utterance)
{
    Contour contour = contour_measure(utterance);
    Syllables syllables = {0};
    if (utterance->phoneme_count > 0)
        read_syllables(&syllables, &contour, utterance);
    if (syllables.count == 0)
        hear_syllables(&syllables, &contour);
    Prosody prosody = {0};
    if (contour.count >= SHORTEST_SOUND)
        find_accents(arena, &syllables, &prosody);
    find_phrases(arena, &contour, &syllables, &prosody);
    free(syllables.items);
    free(contour.frames);
    return prosody;
}
