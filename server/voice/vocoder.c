/* Each frame's pulses and noise are filtered as spectra, and the results are overlapped and added. */
#include "server/voice/vocoder.h"

#include "bml/base/base.h"

#include <kissfft/kiss_fftr.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A frame, and the time that its sound takes to die away, fit in SIZE samples. ROOM is BINS in whole vectors. */
enum { SIZE = 512, BINS = SIZE / 2 + 1, ROOM = BINS + 3, MOST_CEPSTRA = 32, MOST_BANDS = 8 };

typedef struct {
    const cst_cg_db *model;
    int cepstra, hop;
    kiss_fftr_cfg forward, inverse;
    float cosines[MOST_CEPSTRA][ROOM], sines[MOST_CEPSTRA][ROOM]; /* of multiples of each bin's warped frequency */
    kiss_fft_cpx bands[MOST_BANDS][BINS];
    double since_pulse;
    Random random;
} Vocoder;

static kiss_fft_cpx times(kiss_fft_cpx a, kiss_fft_cpx b)
{
    return (kiss_fft_cpx){a.r * b.r - a.i * b.i, a.r * b.i + a.i * b.r};
}

static Vocoder *vocoder_create(const cst_cg_db *model, int cepstra)
{
    Vocoder *vocoder = memory_zeroed(1, sizeof *vocoder);
    vocoder->model = model;
    vocoder->cepstra = cepstra < MOST_CEPSTRA ? cepstra : MOST_CEPSTRA;
    vocoder->hop = (int)lrintf(model->frame_advance * (float)model->sample_rate);
    vocoder->forward = kiss_fftr_alloc(SIZE, 0, NULL, NULL);
    vocoder->inverse = kiss_fftr_alloc(SIZE, 1, NULL, NULL);
    for (int bin = 0; bin < BINS; bin++) {
        double plain = 2 * M_PI * bin / SIZE, alpha = model->mlsa_alpha;
        double warped = plain + 2 * atan2(alpha * sin(plain), 1 - alpha * cos(plain));
        for (int k = 0; k < vocoder->cepstra; k++) {
            vocoder->cosines[k][bin] = cosf((float)(k * warped));
            vocoder->sines[k][bin] = -sinf((float)(k * warped));
        }
    }
    for (int band = 0; band < model->ME_num && band < MOST_BANDS; band++) {
        float taps[SIZE] = {0};
        for (int i = 0; i < model->ME_order && i < SIZE; i++)
            taps[i] = (float)model->me_h[band][i];
        kiss_fftr(vocoder->forward, taps, vocoder->bands[band]);
    }
    return vocoder;
}

/* Pulses and noise of equal power, mixed band by band. The pitch glides over the frame. */
static void excite(Vocoder *vocoder, float from_pitch, float to_pitch, const float *voicing, kiss_fft_cpx *source)
{
    float pulses[SIZE] = {0}, noise[SIZE] = {0};
    double rate = vocoder->model->sample_rate;
    bool voiced = from_pitch > 0 && to_pitch > 0;
    if (!voiced)
        vocoder->since_pulse = to_pitch > 0 ? rate / to_pitch : 0;
    for (int i = 0; i < vocoder->hop; i++) {
        noise[i] = random_next(&vocoder->random) >> 63 ? 1 : -1;
        double period = voiced ? rate / from_pitch + (rate / to_pitch - rate / from_pitch) * i / vocoder->hop : 0;
        if (voiced && ++vocoder->since_pulse >= period) {
            pulses[i] = (float)sqrt(period);
            vocoder->since_pulse -= period;
        }
    }
    kiss_fft_cpx periodic[BINS], random[BINS];
    kiss_fftr(vocoder->forward, pulses, periodic);
    kiss_fftr(vocoder->forward, noise, random);
    memset(source, 0, BINS * sizeof *source);
    for (int band = 0; band < vocoder->model->ME_num && band < MOST_BANDS; band++) {
        float share = voicing[band];
        for (int bin = 0; bin < BINS; bin++) {
            kiss_fft_cpx mixed = {random[bin].r + share * (periodic[bin].r - random[bin].r),
                                  random[bin].i + share * (periodic[bin].i - random[bin].i)};
            mixed = times(mixed, vocoder->bands[band][bin]);
            source[bin] = (kiss_fft_cpx){source[bin].r + mixed.r, source[bin].i + mixed.i};
        }
    }
}

static void add_scaled(float *restrict sum, const float *restrict values, float factor)
{
    for (int bin = 0; bin < ROOM; bin++)
        sum[bin] += factor * values[bin];
}

/* Applies the minimum-phase filter of a mel cepstrum, with its formants sharpened, and returns the gain that gives it
 * the energy that it would have had without that. */
static float filter(const Vocoder *vocoder, const float *cepstrum, kiss_fft_cpx *source)
{
    float alpha = vocoder->model->mlsa_alpha, sharpening = vocoder->model->mlsa_beta;
    float detail[ROOM] = {0}, phase[ROOM] = {0}, leaning = 0;
    for (int k = vocoder->cepstra - 1; k >= 2; k--) {
        add_scaled(detail, vocoder->cosines[k], cepstrum[k]);
        add_scaled(phase, vocoder->sines[k], cepstrum[k]);
        leaning = k >= 3 ? cepstrum[k] - alpha * leaning : leaning;
    }
    float tilt = cepstrum[1] - sharpening * alpha * alpha * leaning, plain_energy = 0, energy = 0;
    for (int bin = 0; bin < BINS; bin++) {
        float size = expf(tilt * vocoder->cosines[1][bin] + (1 + sharpening) * detail[bin]);
        float angle = tilt * vocoder->sines[1][bin] + (1 + sharpening) * phase[bin];
        source[bin] = times(source[bin], (kiss_fft_cpx){size * cosf(angle), size * sinf(angle)});
        plain_energy += expf(2 * (cepstrum[1] * vocoder->cosines[1][bin] + detail[bin]));
        energy += size * size;
    }
    return expf(cepstrum[0]) * sqrtf(plain_energy / energy);
}

cst_wave *vocoder_speak(const cst_track *track, const cst_track *voicing, const cst_cg_db *model)
{
    Vocoder *vocoder = vocoder_create(model, track->num_channels - 1);
    int count = track->num_frames > 0 ? (track->num_frames - 1) * vocoder->hop : 0;
    float *sum = memory_zeroed((size_t)count + SIZE, sizeof *sum);
    for (int frame = 1; frame < track->num_frames; frame++) {
        const float *from = track->frames[frame - 1], *to = track->frames[frame];
        float cepstrum[MOST_CEPSTRA] = {0}, sound[SIZE];
        for (int k = 0; k < vocoder->cepstra; k++)
            cepstrum[k] = (from[k + 1] + to[k + 1]) / 2;
        kiss_fft_cpx spectrum[BINS];
        excite(vocoder, from[0], to[0], voicing->frames[frame], spectrum);
        float gain = filter(vocoder, cepstrum, spectrum) * (model->gain != 0 ? model->gain : 1) / SIZE;
        kiss_fftri(vocoder->inverse, spectrum, sound);
        for (int i = 0; i < SIZE; i++)
            sum[(frame - 1) * vocoder->hop + i] += gain * sound[i];
    }
    cst_wave *wave = new_wave();
    cst_wave_resize(wave, count, 1);
    wave->sample_rate = model->sample_rate;
    for (int i = 0; i < count; i++)
        wave->samples[i] = (short)(sum[i] > INT16_MAX ? INT16_MAX : sum[i] > INT16_MIN ? sum[i] : INT16_MIN);
    free(sum);
    kiss_fftr_free(vocoder->forward);
    kiss_fftr_free(vocoder->inverse);
    free(vocoder);
    return wave;
}
