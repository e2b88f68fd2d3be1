/* Finds where each phoneme of a synthesis is heard in someone else's recording of the same text. */
#include "bml/math/easing.h"
#include "bml/speech/align/features.h"
#include "bml/speech/lips/recogniser.h"

#include <math.h>
#include <stdlib.h>

static const double HOP = 0.01;
static const float HIGHEST_FREQUENCY = 7000;

/* In bands. The reference is a man's voice, and the formants of women and children lie higher. */
static const float SHIFTS[] = {0, 1.3F, 2.6F};

/* How many times faster or slower than the reference a speaker can believably be. */
static const double MOST_PACE = 2.6;

/* Frames. A transform that is fitted to fewer learns their words rather than their speaker. */
enum { FEWEST_TO_ADAPT_TO = 150 };

/* Frames. Where the recogniser hears no speech for this long there is a pause, though its edges may be faint sounds. */
enum { SHORTEST_PAUSE = 12, PAUSE_EDGE = 3 };

/* What such a frame costs as a pause, at most: less than as any phoneme, however loud a breath or cough it holds. */
static const float UNSPOKEN_COST = 1;

/* The reference without its pauses: phoneme k has the states from firsts[k] up to firsts[k + 1]. */
typedef struct {
    Feature *states;
    bool *may_pause;
    int32_t *firsts;
    size_t count;
} Model;

typedef struct {
    Model model;
    int32_t *path;
    double cost;
} Match;

static double spoken_seconds(const Utterance *utterance)
{
    double seconds = 0;
    for (size_t i = 0; i < utterance->phoneme_count; i++)
        seconds += utterance->phonemes[i].end - utterance->phonemes[i].start;
    return seconds;
}

/* None, if it hears too little speech for the text: it may be deaf to a whisper, say. */
static const bool *find_unspoken(Arena *arena, const Utterance *reference, const Utterance *audio)
{
    size_t count = spectrum_length(audio, HOP), spoken = 0;
    float *speech = arena_alloc(arena, count, sizeof *speech);
    bool *unspoken = arena_alloc(arena, count, sizeof *unspoken);
    recogniser_find_speech(audio, speech, count);
    for (size_t i = 0; i < count; i++)
        spoken += speech[i] > 0.5F;
    if ((double)spoken * HOP < fmin(spoken_seconds(reference) / 2, utterance_seconds(audio) / 3))
        return unspoken;
    for (size_t first = 0, end = 0; first < count; first = ++end) {
        while (end < count && speech[end] <= 0.5F)
            end++;
        for (size_t i = first + PAUSE_EDGE; end - first >= SHORTEST_PAUSE && i + PAUSE_EDGE < end; i++)
            unspoken[i] = true;
    }
    return unspoken;
}

static size_t states_for(const Phoneme *phoneme, double step)
{
    return (size_t)fmax(round((phoneme->end - phoneme->start) / step), 2);
}

/* Each state stands for about `step` seconds of the reference, so that one frame of the audio tends to match one. */
static Model model_create(Arena *arena, const Utterance *reference, const Feature *features, size_t frames, double step)
{
    Model model = {.count = 1, .firsts = arena_alloc(arena, reference->phoneme_count + 1, sizeof(int32_t))};
    for (size_t i = 0; i < reference->phoneme_count; i++) {
        model.firsts[i] = (int32_t)model.count;
        model.count += states_for(&reference->phonemes[i], step);
    }
    model.firsts[reference->phoneme_count] = (int32_t)model.count;
    model.states = arena_alloc(arena, model.count, sizeof *model.states);
    model.may_pause = arena_alloc(arena, model.count, sizeof *model.may_pause);
    for (size_t i = 0, word = 0; i < reference->phoneme_count; i++) {
        const Phoneme *phoneme = &reference->phonemes[i];
        int32_t first = model.firsts[i], count = model.firsts[i + 1] - first;
        for (int32_t k = 0; k < count; k++) {
            double time = phoneme->start + (k + 0.5) / count * (phoneme->end - phoneme->start);
            model.states[first + k] = features[(size_t)fmin(time / HOP, (double)frames - 1)];
        }
        model.may_pause[first - 1] = i == 0 || phoneme->start > phoneme[-1].end + HOP;
        for (; word < reference->word_count && reference->words[word].start < (phoneme->start + phoneme->end) / 2;
             word++)
            model.may_pause[first - 1] = true;
    }
    model.may_pause[model.count - 1] = true;
    return model;
}

/* `heard` has its frames, and no states yet. */
static Match match_model(Model model, Warp heard)
{
    heard.states = model.states;
    heard.may_pause = model.may_pause;
    heard.state_count = model.count;
    Match match = {model, warp_solve(&heard), 0};
    for (size_t i = 0; i < heard.frame_count; i++)
        match.cost +=
            match.path[i] < 0 ? heard.pause_costs[i] : feature_distance(&heard.frames[i], &model.states[match.path[i]]);
    return match;
}

/* The best of the first matches shows how the two speakers differ, and the last allows for it. */
static Match find_match(Arena *arena, const Utterance *reference, const Spectrum *said, const Spectrum *heard,
                        const bool *unspoken, double step, bool breaks_off)
{
    Feature *frames = spectrum_features(heard, 0, NULL);
    float *pause_costs = arena_alloc(arena, heard->count, sizeof *pause_costs);
    for (size_t i = 0; i < heard->count; i++)
        pause_costs[i] =
            lesser(feature_distance(&frames[i], &frames[heard->count]), unspoken[i] ? UNSPOKEN_COST : INFINITY);
    Warp warp = {.frames = frames, .pause_costs = pause_costs, .frame_count = heard->count, .breaks_off = breaks_off};
    Match best = {0};
    for (size_t i = 0; i < COUNT_OF(SHIFTS); i++) {
        Feature *features = spectrum_features(said, SHIFTS[i], heard->noise);
        Match match = match_model(model_create(arena, reference, features, said->count, step), warp);
        free(features);
        bool better = i == 0 || match.cost < best.cost;
        free(better ? best.path : match.path);
        best = better ? match : best;
    }
    if (!breaks_off || heard->count >= FEWEST_TO_ADAPT_TO)
        features_adapt(best.model.states, best.model.count, frames, best.path, heard->count);
    free(best.path);
    best = match_model(best.model, warp);
    free(frames);
    return best;
}

/* A phoneme that the path stepped over still gets a moment, taken from the next one. */
static void time_phonemes(const Model *model, const int32_t *path, size_t frame_count, Phoneme *phonemes, size_t count,
                          float seconds)
{
    size_t frame = 0;
    float reached = 0;
    for (size_t i = 0; i < count; i++) {
        while (frame < frame_count && path[frame] < model->firsts[i])
            frame++;
        phonemes[i].start = lesser(greater((float)((double)frame * HOP), reached), seconds);
        while (frame < frame_count && path[frame] >= 0 && path[frame] < model->firsts[i + 1])
            frame++;
        reached = lesser(greater((float)((double)frame * HOP), phonemes[i].start + (float)HOP / 2), seconds);
        phonemes[i].end = reached;
    }
}

static void time_words(const Utterance *reference, const Phoneme *phonemes, Word *words)
{
    size_t next = 0;
    for (size_t i = 0; i < reference->word_count; i++) {
        const Word *word = &reference->words[i];
        size_t first = next;
        while (next < reference->phoneme_count &&
               (reference->phonemes[next].start + reference->phonemes[next].end) / 2 <= word->end)
            next++;
        words[i].end = next > 0 ? phonemes[next - 1].end : 0;
        words[i].start = next > first ? phonemes[first].start : words[i].end;
    }
}

/* Seconds of the reference for each second of the audio's speech. */
static double measure_pace(const Utterance *reference, const Spectrum *said, const Spectrum *heard, Problem *doubt)
{
    double expected = (double)said->loud_count * HOP, found = (double)heard->loud_count * HOP;
    if (fabs(found - expected) > 0.5 && (found > expected * MOST_PACE || found < expected / MOST_PACE))
        problem_set(doubt, 0,
                    "the text does not fit the audio: it takes about %.1f s to say, and there are %.1f s of sound",
                    expected, found);
    double pace = fmin(fmax(expected / fmax(found, HOP), 0.7), 1.6);
    return fmax(pace, spoken_seconds(reference) / ((double)heard->count * HOP));
}

static const Utterance *align(const Utterance *reference, const Utterance *audio, bool breaks_off, Problem *doubt)
{
    Utterance parts = {.rate = audio->rate, .samples = audio->samples, .sample_count = audio->sample_count};
    if (reference->phoneme_count == 0 || audio->rate < LOWEST_SAMPLE_RATE || audio->rate > HIGHEST_SAMPLE_RATE)
        return utterance_create(&parts, doubt);
    Arena arena = {0};
    float top = lesser(HIGHEST_FREQUENCY, 0.45F * lesser((float)reference->rate, (float)audio->rate));
    const bool *unspoken = find_unspoken(&arena, reference, audio);
    Spectrum said = spectrum_measure(reference, HOP, top, NULL), heard = spectrum_measure(audio, HOP, top, unspoken);
    double pace = breaks_off ? 1 : measure_pace(reference, &said, &heard, doubt);
    Match match = find_match(&arena, reference, &said, &heard, unspoken, HOP * pace, breaks_off);
    spectrum_free(&said);
    spectrum_free(&heard);

    Phoneme *phonemes = arena_copy(&arena, reference->phonemes, reference->phoneme_count, sizeof *phonemes);
    Word *words = arena_copy(&arena, reference->words, reference->word_count, sizeof *words);
    time_phonemes(&match.model, match.path, heard.count, phonemes, reference->phoneme_count,
                  (float)utterance_seconds(audio));
    time_words(reference, phonemes, words);
    free(match.path);

    Utterance timed = {audio->rate,           audio->samples, audio->sample_count,      words,
                       reference->word_count, phonemes,       reference->phoneme_count, NULL};
    const Utterance *utterance = utterance_create(&timed, doubt);
    arena_free(&arena);
    return utterance != NULL ? utterance : utterance_create(&parts, doubt);
}

const Utterance *utterance_align(const Utterance *reference, const Utterance *audio, Problem *doubt)
{
    return align(reference, audio, false, doubt);
}

const Utterance *utterance_align_start(const Utterance *reference, const Utterance *audio)
{
    return align(reference, audio, true, &(Problem){0});
}
