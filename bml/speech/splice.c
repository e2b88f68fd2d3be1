/* Utterances cut apart, and put together. */
#include "bml/math/easing.h"
#include "bml/speech/speech.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Moves a span by `shift` seconds, and keeps it within those from `earliest` to `latest`. */
static void move_span(float *start, float *end, double shift, double earliest, double latest)
{
    *start = clamp((float)(*start + shift), (float)earliest, (float)latest);
    *end = clamp((float)(*end + shift), *start, (float)latest);
}

static const Utterance *create_timed(Utterance sound, Words words, Phonemes phonemes, Problem *problem)
{
    sound.words = words.items;
    sound.word_count = words.count;
    sound.phonemes = phonemes.items;
    sound.phoneme_count = phonemes.count;
    const Utterance *utterance = utterance_create(&sound, problem);
    free(words.items);
    free(phonemes.items);
    return utterance;
}

static size_t samples_with_pause(const Splice *splice)
{
    return splice->utterance->sample_count + (size_t)llround(splice->pause * splice->utterance->rate);
}

const Utterance *utterance_join(const Splice *splices, size_t count, Problem *problem)
{
    if (count == 1 && splices->offset == 0 && splices->pause == 0)
        return utterance_retain(splices->utterance);
    Utterance joined = {.rate = splices->utterance->rate};
    for (const Splice *splice = splices; splice < splices + count; splice++) {
        joined.sample_count += samples_with_pause(splice);
        if (splice->utterance->rate != joined.rate) {
            problem_set(problem, 0, "its sample rate changes within the line");
            return NULL;
        }
    }
    int16_t *samples = memory_zeroed(joined.sample_count + 1, sizeof *samples);
    Words words = {0};
    Phonemes phonemes = {0};
    Text reading = {0};
    size_t at = 0;
    for (const Splice *splice = splices; splice < splices + count; at += samples_with_pause(splice++)) {
        const Utterance *piece = splice->utterance;
        double start = (double)at / joined.rate, end = start + utterance_seconds(piece);
        if (piece->reading != NULL)
            text_printf(&reading, "%s%s", reading.length > 0 ? " " : "", piece->reading);
        memcpy(samples + at, piece->samples, piece->sample_count * sizeof *samples);
        for (size_t i = 0; i < piece->word_count; i++) {
            Word word = piece->words[i];
            word.offset += (uint32_t)splice->offset;
            move_span(&word.start, &word.end, start, start, end);
            LIST_ADD(words) = word;
        }
        for (size_t i = 0; i < piece->phoneme_count; i++) {
            Phoneme phoneme = piece->phonemes[i];
            move_span(&phoneme.start, &phoneme.end, start, start, end);
            LIST_ADD(phonemes) = phoneme;
        }
    }
    joined.samples = samples;
    joined.reading = splices->utterance->reading != NULL ? text_string(&reading) : NULL;
    const Utterance *utterance = create_timed(joined, words, phonemes, problem);
    free(samples);
    text_free(&reading);
    return utterance;
}

const Utterance *utterance_slice(const Utterance *whole, size_t first, size_t end, size_t from, size_t to,
                                 Problem *problem)
{
    Utterance sound = {
        .rate = whole->rate, .samples = whole->samples + first, .sample_count = end - first, .reading = whole->reading};
    double shift = -(double)first / whole->rate, seconds = utterance_seconds(&sound);
    Words words = {0};
    Phonemes phonemes = {0};
    for (size_t i = 0; i < whole->word_count; i++) {
        Word word = whole->words[i];
        if (word.offset < from || word.offset >= to)
            continue;
        word.offset -= (uint32_t)from;
        move_span(&word.start, &word.end, shift, 0, seconds);
        LIST_ADD(words) = word;
    }
    for (size_t i = 0; i < whole->phoneme_count; i++) {
        Phoneme phoneme = whole->phonemes[i];
        move_span(&phoneme.start, &phoneme.end, shift, 0, seconds);
        if (phoneme.end - phoneme.start > 0.001F)
            LIST_ADD(phonemes) = phoneme;
    }
    return create_timed(sound, words, phonemes, problem);
}
