#include "bml/math/easing.h"
#include "bml/math/lanes.h"
#include "bml/speech/articulation.h"
#include "bml/speech/lips/track.h"
#include "bml/speech/prosody.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

const char *const VOICE_NAMES[] = {"slt", "rms", "awb", "kal16", NULL};

/* Seconds by which times may disagree, having been rounded on their way here. */
static const double ROUNDING = 0.002;

/* Words, and phonemes, for each second of sound. */
enum { MOST_A_SECOND = 200 };

typedef struct {
    Utterance parts; /* first, so that a pointer to it is a pointer to the whole */
    atomic_size_t references;
    LipTrack track;
    Prosody prosody;
    float makeup_gain;
    Arena arena;
} SharedUtterance;

static bool check_sizes(const Utterance *parts, Problem *problem)
{
    if (parts->rate < LOWEST_SAMPLE_RATE || parts->rate > HIGHEST_SAMPLE_RATE)
        return problem_set(problem, 0, "speech has %d samples a second; expected %d to %d", parts->rate,
                           LOWEST_SAMPLE_RATE, HIGHEST_SAMPLE_RATE);
    if (utterance_seconds(parts) > LONGEST_UTTERANCE_SECONDS)
        return problem_set(problem, 0, "speech is longer than %d seconds", LONGEST_UTTERANCE_SECONDS);
    size_t most = (size_t)((utterance_seconds(parts) + 1) * MOST_A_SECOND);
    if (parts->word_count > most || parts->phoneme_count > most)
        return problem_set(problem, 0, "speech has more than %d words or phonemes a second", MOST_A_SECOND);
    if ((parts->sample_count > 0 && parts->samples == NULL) || (parts->word_count > 0 && parts->words == NULL) ||
        (parts->phoneme_count > 0 && parts->phonemes == NULL))
        return problem_set(problem, 0, "speech counts samples, words or phonemes that it does not have");
    return true;
}

/* `reached` is the latest end so far. NaN fails every comparison. */
static bool check_span(const char *what, size_t index, float start, float end, float *reached, double seconds,
                       Problem *problem)
{
    if (!(start >= 0 && end >= start && end <= seconds + ROUNDING))
        return problem_set(problem, 0, "%s %zu runs from %g to %g s, in speech that lasts %g s", what, index + 1, start,
                           end, seconds);
    if (start < *reached - ROUNDING)
        return problem_set(problem, 0, "%s %zu starts at %g s, before the one before it ends", what, index + 1, start);
    *reached = greater(*reached, end);
    return true;
}

static bool check_words(const Utterance *parts, Problem *problem)
{
    float reached = 0;
    uint64_t text_reached = 0;
    for (size_t i = 0; i < parts->word_count; i++) {
        const Word *word = &parts->words[i];
        if (!check_span("word", i, word->start, word->end, &reached, utterance_seconds(parts), problem))
            return false;
        if (word->length == 0 || word->offset < text_reached || word->length > UINT32_MAX - word->offset)
            return problem_set(problem, 0, "word %zu is empty, or out of order in the text", i + 1);
        text_reached = (uint64_t)word->offset + word->length;
    }
    return true;
}

static bool check_phonemes(const Utterance *parts, Problem *problem)
{
    float reached = 0;
    for (size_t i = 0; i < parts->phoneme_count; i++) {
        const Phoneme *phoneme = &parts->phonemes[i];
        if (!check_span("phoneme", i, phoneme->start, phoneme->end, &reached, utterance_seconds(parts), problem))
            return false;
        if (memchr(phoneme->name, '\0', sizeof phoneme->name) == NULL || articulation_of(phoneme->name) == NULL)
            return problem_set(problem, 0, "phoneme %zu is neither upper-case ARPAbet without a stress digit nor IPA",
                               i + 1);
    }
    return true;
}

static const void *copy_items(Arena *arena, const void *items, size_t count, size_t size)
{
    return count > 0 ? arena_copy(arena, items, count, size) : arena_alloc(arena, 1, size);
}

const Utterance *utterance_create(const Utterance *parts, Problem *problem)
{
    if (!check_sizes(parts, problem) || !check_words(parts, problem) || !check_phonemes(parts, problem))
        return NULL;
    SharedUtterance *shared = memory_zeroed(1, sizeof *shared);
    shared->parts = *parts;
    shared->parts.samples = copy_items(&shared->arena, parts->samples, parts->sample_count, sizeof *parts->samples);
    shared->parts.words = copy_items(&shared->arena, parts->words, parts->word_count, sizeof *parts->words);
    shared->parts.phonemes = copy_items(&shared->arena, parts->phonemes, parts->phoneme_count, sizeof *parts->phonemes);
    shared->parts.reading = parts->reading != NULL ? arena_string(&shared->arena, parts->reading) : NULL;
    shared->prosody = prosody_measure(&shared->arena, &shared->parts);
    shared->track = track_create(&shared->parts, &shared->prosody);
    shared->makeup_gain = sound_makeup_gain(&shared->parts);
    atomic_init(&shared->references, 1);
    return &shared->parts;
}

const Utterance *utterance_retain(const Utterance *utterance)
{
    if (utterance != NULL)
        atomic_fetch_add(&((SharedUtterance *)utterance)->references, 1);
    return utterance;
}

void utterance_release(const Utterance *utterance)
{
    SharedUtterance *shared = (SharedUtterance *)utterance;
    if (shared == NULL || atomic_fetch_sub(&shared->references, 1) > 1)
        return;
    free(shared->track.rows);
    arena_free(&shared->arena);
    free(shared);
}

double utterance_seconds(const Utterance *utterance)
{
    return (double)utterance->sample_count / utterance->rate;
}

float utterance_makeup_gain(const Utterance *utterance)
{
    return ((const SharedUtterance *)utterance)->makeup_gain;
}

const Prosody *utterance_prosody(const Utterance *utterance)
{
    return &((const SharedUtterance *)utterance)->prosody;
}

size_t utterance_bytes(const Utterance *utterance)
{
    const LipTrack *track = &((const SharedUtterance *)utterance)->track;
    return utterance->sample_count * sizeof(int16_t) + utterance->word_count * sizeof(Word) +
           utterance->phoneme_count * sizeof(Phoneme) + track->row_count * sizeof *track->rows;
}

double utterance_time_at(const Utterance *utterance, size_t offset)
{
    size_t next = 0, end = utterance->word_count;
    while (next < end) {
        size_t middle = next + (end - next) / 2;
        if (utterance->words[middle].offset < offset)
            next = middle + 1;
        else
            end = middle;
    }
    if (next == 0)
        return 0;
    double time = next < utterance->word_count ? utterance->words[next].start : utterance->words[next - 1].end;
    return time < utterance_seconds(utterance) ? time : utterance_seconds(utterance);
}

LANE_INLINE Lanes read_row(const uint16_t *row)
{
    typedef uint16_t Shorts __attribute__((vector_size(8)));
    Shorts four;
    memcpy(&four, row, sizeof four);
    return __builtin_convertvector(__builtin_convertvector(four, IntLanes), Lanes);
}

void utterance_lips(const Utterance *utterance, double time, Lips *lips)
{
    const LipTrack *track = &((const SharedUtterance *)utterance)->track;
    double at = (time + LIPS_MARGIN) * TRACK_RATE;
    if (!(at > 0 && at < (double)(track->row_count - 1))) {
        *lips = (Lips){.visemes[VISEME_SIL] = 1};
        return;
    }
    size_t row = (size_t)at;
    const uint16_t *from = track->rows[row], *to = track->rows[row + 1];
    float share = (float)(at - (double)row), values[CHANNEL_COUNT];
#pragma GCC unroll 5
    for (int group = 0; group < CHANNEL_COUNT; group += LANES) {
        int i = group + LANES <= CHANNEL_COUNT ? group : CHANNEL_COUNT - LANES;
        Lanes first = read_row(&from[i]);
        lanes_store(&values[i], (first + share * (read_row(&to[i]) - first)) / (float)UINT16_MAX);
    }
    memcpy(lips->visemes, values, sizeof lips->visemes);
    lips->loudness = values[CHANNEL_LOUDNESS];
    lips->jaw = values[CHANNEL_JAW];
    lips->rounding = values[CHANNEL_ROUNDING];
    lips->emphasis = values[CHANNEL_EMPHASIS];
}

void utterance_list_memory(const Utterance *utterance, WorkingSet *set)
{
    enum { MOST_SEARCHED = 16 };
    const SharedUtterance *shared = (const SharedUtterance *)utterance;
    const Prosody *prosody = &shared->prosody;
    WORKING_SET_ADD_MEMBERS(set, shared->parts, shared->prosody);
    if (prosody->accent_count > MOST_SEARCHED)
        return;
    working_set_add(set, prosody->accents, prosody->accent_count * sizeof *prosody->accents);
    working_set_add(set, prosody->phrases, prosody->phrase_count * sizeof *prosody->phrases);
}

const char *utterance_lips_memory(const Utterance *utterance, double time)
{
    const LipTrack *track = &((const SharedUtterance *)utterance)->track;
    double at = (time + LIPS_MARGIN) * TRACK_RATE;
    return at > 0 && at < (double)(track->row_count - 1) ? (const char *)track->rows[(size_t)at] : NULL;
}

void lips_merge(Lips *lips, const Lips *other)
{
    float silence = 1;
#pragma GCC unroll 14
    for (int viseme = VISEME_PP; viseme < VISEME_COUNT; viseme++) {
        lips->visemes[viseme] = greater(lips->visemes[viseme], other->visemes[viseme]);
        silence -= lips->visemes[viseme];
    }
    lips->visemes[VISEME_SIL] = greater(silence, 0);
    lips->loudness = greater(lips->loudness, other->loudness);
    lips->jaw = greater(lips->jaw, other->jaw);
    lips->rounding = greater(lips->rounding, other->rounding);
    lips->emphasis = greater(lips->emphasis, other->emphasis);
}
