#include "bml/speech/lips/filterbank.h"

#include "bml/math/easing.h"

#include <math.h>
#include <string.h>

static const double LOWEST_HERTZ = 70, HIGHEST_HERTZ = 7600;

/* Powers. The peak falls by 3 dB a second, and what is 70 dB below it is silence. */
static const float PEAK_KEPT = 0.9931F, SILENCE = 1e-7F;

/* In steps of a sample, squared: dither is not turned up to the level of speech. */
static const float FAINTEST_PEAK = 4;

/* At twice this rate or more, neighbouring samples are averaged, which saves time and spares the bands. */
enum { AMPLE_RATE = 48000 };

MelTransform mel_transform_create(Arena *arena, int points)
{
    MelTransform transform = {.size = kiss_fftr_next_fast_size_real(points)};
    size_t bytes = 0, bins = (size_t)transform.size / 2 + 1;
    kiss_fftr_alloc(transform.size, 0, NULL, &bytes);
    transform.fft = kiss_fftr_alloc(transform.size, 0, arena_alloc(arena, bytes, 1), &bytes);
    transform.input = arena_alloc(arena, (size_t)transform.size, sizeof(float));
    transform.bins = arena_alloc(arena, bins, sizeof *transform.bins);
    transform.places = arena_alloc(arena, bins, sizeof(float));
    return transform;
}

/* Each bin is shared between the bands on either side of it. */
void mel_transform_run(const MelTransform *transform, float *powers, int band_count)
{
    kiss_fftr(transform->fft, transform->input, transform->bins);
    float sums[MEL_BANDS + 2] = {0};
    for (int bin = 0; bin <= transform->size / 2 && transform->places[bin] < (float)(band_count + 1); bin++) {
        float place = transform->places[bin];
        if (place <= 0)
            continue;
        kiss_fft_cpx value = transform->bins[bin];
        float power = value.r * value.r + value.i * value.i, upper = place - (float)(int)place;
        sums[(int)place] += power * (1 - upper);
        sums[(int)place + 1] += power * upper;
    }
    memcpy(powers, sums + 1, (size_t)band_count * sizeof *powers);
}

static double mel(double hertz)
{
    return log(1 + hertz / 700);
}

/* The window lasts as long at every rate, so its bins lie about as far apart. */
static void set_rate(Filterbank *bank, int rate)
{
    Arena *arena = &bank->arena;
    arena_reset(arena);
    bank->rate = rate;
    bank->width = 2 * rate / FRAME_RATE;
    bank->stride = rate > AMPLE_RATE ? rate / AMPLE_RATE : 1;
    int points = bank->width / bank->stride;
    bank->transform = mel_transform_create(arena, points);
    int size = bank->transform.size;
    bank->sound = arena_alloc(arena, 2 * (size_t)bank->width, sizeof(float));
    bank->window = arena_alloc(arena, (size_t)points, sizeof(float));
    double scale = 1 / sqrt(0.75 * points * size) / bank->stride; /* The bins' powers add up to the mean square. */
    for (int i = 0; i < points; i++)
        bank->window[i] = (float)(scale * (1 - cos(2 * M_PI * (i + 0.5) / points)));
    double spacing = (double)rate / bank->stride / size;
    for (int bin = 0; bin <= size / 2; bin++)
        bank->transform.places[bin] = (float)((MEL_BANDS + 1) * (mel(bin * spacing) - mel(LOWEST_HERTZ)) /
                                              (mel(HIGHEST_HERTZ) - mel(LOWEST_HERTZ)));
}

static void analyse(Filterbank *bank, MelFrame *frame)
{
    int points = bank->width / bank->stride;
    float offset = 0; /* Some microphones have one, which would leak into the lowest bands. */
    const float *sound = bank->sound;
    float *input = bank->transform.input;
    for (int i = 0; i < points; i++) {
        float sum = 0;
        for (int k = 0; k < bank->stride; k++)
            sum += *sound++;
        offset += input[i] = sum;
    }
    offset /= (float)points;
    for (int i = 0; i < points; i++)
        input[i] = (input[i] - offset) * bank->window[i];

    float powers[MEL_BANDS], total = 0;
    mel_transform_run(&bank->transform, powers, MEL_BANDS);
    for (int band = 0; band < MEL_BANDS; band++)
        total += powers[band];
    bank->peak = greater(greater(bank->peak * PEAK_KEPT, total), FAINTEST_PEAK);
    for (int band = 0; band < MEL_BANDS; band++)
        frame->bands[band] = 1 - logf(powers[band] / bank->peak + SILENCE) / logf(SILENCE);
    frame->loudness = sqrtf(total / bank->peak);
}

bool filterbank_next(Filterbank *bank, const int16_t **samples, size_t *count, int rate, MelFrame *frame)
{
    if (*count == 0)
        return false;
    /* A change of rate is costly, so it waits for the end of a hop, and until then the sound counts as silence. */
    if (bank->sound == NULL || (rate != bank->rate && bank->filled == 0))
        set_rate(bank, rate);
    int hop = (bank->phase + 1) * bank->rate / FRAME_RATE - bank->phase * bank->rate / FRAME_RATE;
    int missing = hop - bank->filled;
    size_t wanted = ((size_t)missing * (size_t)rate - 1) / (size_t)bank->rate + 1;
    size_t taken = *count < wanted ? *count : wanted;
    int added = taken == wanted ? missing : (int)(taken * (size_t)bank->rate / (size_t)rate);
    float *to = bank->sound + bank->width + bank->filled;
    for (int i = 0; i < added; i++)
        to[i] = *samples != NULL && rate == bank->rate ? (float)(*samples)[i] : 0;
    *samples = *samples != NULL ? *samples + taken : NULL;
    *count -= taken;
    bank->filled += added;
    if (bank->filled < hop)
        return false;
    memmove(bank->sound, bank->sound + hop, (size_t)bank->width * sizeof *bank->sound);
    bank->filled = 0;
    bank->phase = (bank->phase + 1) % FRAME_RATE;
    analyse(bank, frame);
    return true;
}

void filterbank_free(Filterbank *bank)
{
    arena_free(&bank->arena);
}

size_t filterbank_measure(const int16_t *samples, size_t count, int rate, MelFrame *frames)
{
    Filterbank bank = {0};
    size_t made = 0;
    while (filterbank_next(&bank, &samples, &count, rate, &frames[made]))
        made++;
    filterbank_free(&bank);
    return made;
}
