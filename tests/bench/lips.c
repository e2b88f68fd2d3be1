/* What lips from sound alone cost for one speaker, beside the ladder, which measures only loudness. */
#include "bml/config/profile.h"
#include "bml/speech/lips/network.h"
#include "bml/speech/lips/recogniser.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { SECONDS = 20, RUNS = 3 };

static double processor_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

/* A buzz that swells as syllables do. Neither method's work depends on what is said. */
static int16_t *make_sound(int rate)
{
    int16_t *samples = memory_zeroed((size_t)rate * SECONDS, sizeof *samples);
    for (int i = 0; i < rate * SECONDS; i++)
        samples[i] = (int16_t)(16000 * (fmod(120.0 * i / rate, 1) - 0.5) * sin(4 * M_PI * i / rate));
    return samples;
}

/* Percent of a core; of the recogniser if there are no ladder settings. */
static double measure(const int16_t *samples, int rate, const LadderSettings *settings)
{
    double least = INFINITY;
    for (int run = 0; run < RUNS; run++) {
        double start = processor_seconds();
        Recogniser *recogniser = settings == NULL ? recogniser_create() : NULL;
        Ladder ladder = {0};
        for (size_t tick = 0, first = 0; tick < (size_t)SECONDS * TICKS_PER_SECOND; tick++) {
            size_t end = (tick + 1) * (size_t)rate / TICKS_PER_SECOND;
            Lips lips;
            if (settings == NULL) {
                recogniser_hear(recogniser, samples + first, end - first, rate);
                recogniser_lips(recogniser, (double)end / rate - RECOGNISER_LOOK_AHEAD, &lips);
            } else {
                ladder_hear(&ladder, settings, samples + first, end - first, rate, 1);
                ladder_step(&ladder, settings, &lips);
            }
            first = end;
        }
        recogniser_free(recogniser);
        least = fmin(least, processor_seconds() - start);
    }
    return 100 * least / SECONDS;
}

int main(void)
{
    static const int RATES[] = {8000, 16000, 24000, 44100, 48000, 96000, 192000};
    Config *config = config_create(NULL, &(Problem){0});
    printf("\nLips from sound alone, with %zu bytes of weights\n\n", sizeof(Weights));
    printf("| Samples a second | Recogniser, %% of a core | Ladder |\n| --- | --- | --- |\n");
    for (size_t i = 0; i < COUNT_OF(RATES); i++) {
        int16_t *samples = make_sound(RATES[i]);
        printf("| %d | %.2f | %.3f |\n", RATES[i], measure(samples, RATES[i], NULL),
               measure(samples, RATES[i], config->common->ladder));
        free(samples);
    }
    config_free(config);
    return 0;
}
