/* Makes a line of audio and whatever is known of it: its text, a client's timings, a synthesis to compare it with. */
#include "bml/math/easing.h"
#include "bml/speech/speech.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Seconds. Services round their times, and trim their audio after they have timed it. */
static const float LONGEST_OVERRUN = 0.25F, LONGEST_UNTIMED_EDGE = 0.5F;
static const float OPEN_PHONEME = 0.15F;

/* The first and last moments of one list of timings. */
typedef struct {
    float first, last, latest_start;
    bool disordered;
} Extent;

static void extend(Extent *extent, float start, float end)
{
    extent->disordered = extent->disordered || start < extent->latest_start - 0.02F || end < start;
    extent->latest_start = start;
    extent->first = fminf(extent->first, start);
    extent->last = fmaxf(extent->last, fmaxf(start, end));
}

static double share_of_sound_outside(const Utterance *audio, float from, float to)
{
    double outside = 0, total = 1, first = (double)from * audio->rate, last = (double)to * audio->rate;
    for (size_t i = 0; i < audio->sample_count; i++) {
        double power = (double)audio->samples[i] * audio->samples[i];
        total += power;
        outside += (double)i < first || (double)i > last ? power : 0;
    }
    return outside / total;
}

static bool extent_fits(const Extent *extent, const Utterance *audio, Problem *doubt)
{
    float seconds = (float)utterance_seconds(audio);
    if (extent->first > extent->last)
        return true;
    if (extent->disordered)
        return problem_set(doubt, 0, "the timings do not fit the audio, and are not used: they are out of order");
    if (extent->first < -LONGEST_OVERRUN || extent->last > seconds + LONGEST_OVERRUN ||
        share_of_sound_outside(audio, extent->first - LONGEST_UNTIMED_EDGE, extent->last + LONGEST_UNTIMED_EDGE) > 0.3)
        return problem_set(doubt, 0,
                           "the timings do not fit the audio, and are not used: they run from %.2f to %.2f s, and it "
                           "lasts %.2f s",
                           extent->first, extent->last, seconds);
    return true;
}

static bool timings_fit(const Timings *timings, const Utterance *audio, Problem *doubt)
{
    Extent pieces = {INFINITY, -INFINITY, -INFINITY, false}, phonemes = pieces;
    for (size_t i = 0; i < timings->piece_count; i++)
        extend(&pieces, timings->pieces[i].start, timings->pieces[i].end);
    for (size_t i = 0; i < timings->phoneme_count; i++)
        extend(&phonemes, timings->phonemes[i].start, timings->phonemes[i].end);
    return extent_fits(&pieces, audio, doubt) && extent_fits(&phonemes, audio, doubt);
}

/* Words with no time share what lies between their neighbours. */
static void fill_gaps(Word *words, size_t count, float first, float last)
{
    for (size_t i = 0; i < count;) {
        size_t end = i;
        while (end < count && isnan(words[end].start))
            end++;
        float from = i > 0 ? words[i - 1].end : first, to = end < count ? words[end].start : last;
        for (size_t k = i; k < end; k++) {
            words[k].start = from + (to - from) * (float)(k - i) / (float)(end - i);
            words[k].end = from + (to - from) * (float)(k + 1 - i) / (float)(end - i);
        }
        i = end + 1;
    }
}

static bool time_words(const char *text, const Timings *timings, Word *words, size_t count, Problem *doubt)
{
    if (timings_match(timings, text, words, count) < 0.5F)
        return problem_set(doubt, 0, "the timings are of another text, and are not used");
    fill_gaps(words, count, timings->pieces[0].start, timings_end(timings));
    return true;
}

/* Each word's phonemes keep their proportions. */
static void follow_words(const Utterance *reference, const Word *words, Phoneme *phonemes)
{
    for (size_t i = 0, word = 0; i < reference->phoneme_count && reference->word_count > 0; i++) {
        while (word + 1 < reference->word_count &&
               reference->words[word].end < (phonemes[i].start + phonemes[i].end) / 2)
            word++;
        const Word *from = &reference->words[word], *to = &words[word];
        float scale = (to->end - to->start) / greater(from->end - from->start, 0.001F);
        phonemes[i].start = to->start + (phonemes[i].start - from->start) * scale;
        phonemes[i].end = to->start + (phonemes[i].end - from->start) * scale;
    }
}

/* Of two spans that overlap, the first gives way. */
static void confine(float *start, float *end, float next_start, float *reached, float seconds)
{
    *start = clamp(*start, *reached, seconds);
    *reached = *end = clamp(lesser(isnan(*end) ? *start + OPEN_PHONEME : *end, next_start), *start, seconds);
}

static void confine_words(Word *words, size_t count, float seconds)
{
    float reached = 0;
    for (size_t i = 0; i < count; i++)
        confine(&words[i].start, &words[i].end, i + 1 < count ? words[i + 1].start : seconds, &reached, seconds);
}

static void confine_phonemes(Phoneme *phonemes, size_t count, float seconds)
{
    float reached = 0;
    for (size_t i = 0; i < count; i++)
        confine(&phonemes[i].start, &phonemes[i].end, i + 1 < count ? phonemes[i + 1].start : seconds, &reached,
                seconds);
}

/* With nothing to compare the audio with, its words are spread evenly. */
static Utterance guess(Arena *arena, const Utterance *audio, const char *text)
{
    Words written = words_split(text);
    Word *words = arena_copy(arena, written.items, written.count, sizeof *words);
    for (size_t i = 0; i < written.count; i++)
        words[i].start = NAN;
    fill_gaps(words, written.count, 0, (float)utterance_seconds(audio));
    free(written.items);
    return (Utterance){.words = words, .word_count = written.count};
}

/* NULL if the timings turn out to be of no use. */
static const Utterance *apply_timings(Arena *arena, const Utterance *audio, const char *text, const Timings *timings,
                                      const Utterance *basis, Problem *doubt)
{
    float seconds = (float)utterance_seconds(audio);
    Word *words = arena_copy(arena, basis->words, basis->word_count, sizeof *words);
    if (timings->piece_count > 0 && !time_words(text, timings, words, basis->word_count, doubt))
        return NULL;
    confine_words(words, basis->word_count, seconds);
    bool given = timings->phoneme_count > 0;
    size_t count = given ? timings->phoneme_count : basis->phoneme_count;
    Phoneme *phonemes = arena_copy(arena, given ? timings->phonemes : basis->phonemes, count, sizeof *phonemes);
    if (!given)
        follow_words(basis, words, phonemes);
    confine_phonemes(phonemes, count, seconds);
    Utterance parts = {audio->rate, audio->samples, audio->sample_count, words, basis->word_count, phonemes, count,
                       NULL};
    return utterance_create(&parts, doubt);
}

/* Visemes that stop early are followed by the aligned phonemes. A list that is as long as the text needs, and still
 * stops early, is in the wrong unit. */
static Timings continue_phonemes(Arena *arena, const Timings *timings, const Utterance *aligned)
{
    size_t given = timings->phoneme_count, next = 0;
    const Phoneme *last = &timings->phonemes[given - 1];
    float reached = fmaxf(last->end, last->start + OPEN_PHONEME);
    if (2 * given > aligned->phoneme_count + 1 ||
        aligned->phonemes[aligned->phoneme_count - 1].end < reached + LONGEST_UNTIMED_EDGE)
        return *timings;
    while (next < aligned->phoneme_count && aligned->phonemes[next].start < reached)
        next++;
    Timings whole = *timings;
    Phoneme *phonemes = arena_alloc(arena, whole.phoneme_count += aligned->phoneme_count - next, sizeof *phonemes);
    memcpy(phonemes, timings->phonemes, given * sizeof *phonemes);
    memcpy(phonemes + given, aligned->phonemes + next, (aligned->phoneme_count - next) * sizeof *phonemes);
    whole.phonemes = phonemes;
    return whole;
}

/* NULL if they do not fit. */
static const Utterance *use_timings(Arena *arena, const Utterance *audio, const char *text, const Timings *timings,
                                    const Utterance *reference, const Utterance *guessed, Problem *doubt)
{
    bool needs_words = reference != NULL && timings->piece_count == 0;
    const Utterance *aligned = needs_words ? utterance_align(reference, audio, &(Problem){0}) : NULL, *fitted = NULL;
    const Utterance *basis = aligned != NULL ? aligned : reference != NULL ? reference : guessed;
    Timings whole =
        aligned != NULL && aligned->phoneme_count > 0 ? continue_phonemes(arena, timings, aligned) : *timings;
    if (timings_fit(&whole, audio, doubt)) {
        whole = timings_close(arena, &whole, audio);
        fitted = apply_timings(arena, audio, text, &whole, basis, doubt);
    }
    utterance_release(aligned);
    return fitted;
}

const Utterance *utterance_fit(const Utterance *audio, const char *text, const Timings *timings,
                               const Utterance *reference, Problem *doubt)
{
    Arena arena = {0};
    Utterance guessed = guess(&arena, audio, text);
    const Utterance *fitted = NULL;
    reference = reference != NULL && reference->phoneme_count > 0 ? reference : NULL;
    if (timings != NULL && timings->piece_count + timings->phoneme_count > 0)
        fitted = use_timings(&arena, audio, text, timings, reference, &guessed, doubt);
    if (timings != NULL && timings->phoneme_count == 0 && text[0] == '\0' && timings_text(&arena, timings)[0] != '\0')
        problem_set(doubt, 0, "the timings are by word or character, so they need the line's text");
    if (fitted == NULL && reference != NULL)
        fitted = timings != NULL && timings->breaks_off ? utterance_align_start(reference, audio)
                                                        : utterance_align(reference, audio, doubt);
    if (fitted == NULL)
        fitted = apply_timings(&arena, audio, text, &(Timings){0}, &guessed, doubt);
    if (fitted == NULL)
        fitted = apply_timings(&arena, audio, "", &(Timings){0}, &(Utterance){0}, doubt);
    arena_free(&arena);
    return fitted;
}
