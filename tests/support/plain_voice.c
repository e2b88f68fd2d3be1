#include "tests/support/plain_voice.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_WORDS = 40 };

static const char *const SOUNDS[] = {"M", "AA", "S", "UW", "F", "IY"};

static const Utterance *speak(const char *text)
{
    Words words = words_split(text);
    size_t count = words.count < MOST_WORDS ? words.count : MOST_WORDS;
    Phoneme phonemes[2 * MOST_WORDS] = {0};
    for (size_t i = 0; i < count; i++) {
        words.items[i].start = (float)i * PLAIN_WORD_SECONDS;
        words.items[i].end = (float)(i + 1) * PLAIN_WORD_SECONDS;
    }
    for (size_t i = 0; i < 2 * count; i++) {
        phonemes[i] = (Phoneme){.start = (float)i * PLAIN_WORD_SECONDS / 2,
                                .end = (float)(i + 1) * PLAIN_WORD_SECONDS / 2,
                                .stressed = i % 4 == 1};
        phoneme_set_name(&phonemes[i], SOUNDS[i % COUNT_OF(SOUNDS)]);
    }
    size_t sample_count = (size_t)((float)(count > 0 ? count : 1) * PLAIN_WORD_SECONDS * LOWEST_SAMPLE_RATE);
    int16_t *samples = memory_zeroed(sample_count, sizeof *samples);
    for (size_t i = 0; i < sample_count; i += 20)
        samples[i] = 20000;
    Problem problem = {0};
    const Utterance *utterance = utterance_create(
        &(Utterance){LOWEST_SAMPLE_RATE, samples, sample_count, words.items, count, phonemes, 2 * count, NULL},
        &problem);
    free(samples);
    free(words.items);
    return utterance;
}

void plain_voice_do(Job *job)
{
    Problem doubt = {0};
    if (job->voice == NULL)
        job_run(job);
    else if (job->sound != NULL)
        job_set_voice_result(job, utterance_fit(job->sound, job->voice->text, &job->timings, NULL, &doubt), NULL);
    else
        job_set_voice_result(job, speak(job->voice->text), NULL);
}
