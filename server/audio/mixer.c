#include "server/audio/audio.h"

#include <stdlib.h>
#include <string.h>

enum { SILENT_RATE = 16000, KERNEL_RADIUS = 6 };

/* A cut in the middle of a wave would click. */
static const double FADE_SECONDS = 0.005;

/* Seconds between parts that are meant to touch; less than any sample. */
static const double TOUCHING = 2e-6;

/* From `time`, the volume goes from `from` to `to` over `seconds`. */
typedef struct {
    double time, seconds, from, to;
} Ramp;

struct MixerSound {
    char *key;
    const Utterance *utterance;
    double zero;        /* when its first sample falls */
    double start, end;  /* the part that is heard */
    double run_zero;    /* when the first sample fell of the parts that lead up to it with no gap */
    size_t run_samples; /* in those parts */
    bool cut, is_part;
    LIST(Ramp) ramps; /* the first gives the volume at the start */
};

static double volume_at(const MixerSound *sound, double time)
{
    const Ramp *ramp = &sound->ramps.items[sound->ramps.count - 1];
    while (ramp > sound->ramps.items && ramp->time > time)
        ramp--;
    double share = ramp->seconds > 0 ? fmin((time - ramp->time) / ramp->seconds, 1) : 1;
    return ramp->from + (ramp->to - ramp->from) * share;
}

static void join_run(const SoundMixer *mixer, MixerSound *sound)
{
    size_t after = mixer->sounds.count;
    while (after > 0 && strcmp(mixer->sounds.items[after - 1].key, sound->key) != 0)
        after--;
    const MixerSound *last = after > 0 ? &mixer->sounds.items[after - 1] : NULL;
    if (last == NULL || last->cut || last->utterance->rate != sound->utterance->rate ||
        fabs(last->end - sound->zero) > TOUCHING)
        return;
    sound->run_zero = last->run_zero;
    sound->run_samples = last->run_samples + last->utterance->sample_count;
}

static void add_sound(SoundMixer *mixer, const char *key, double time, const Message *message)
{
    MixerSound sound = {
        .key = memory_copy_string(key),
        .utterance = utterance_retain(message->utterance),
        .zero = time,
        .start = time + message->from,
        .end = time + (double)message->utterance->sample_count / message->utterance->rate,
        .run_zero = time,
        .is_part = message->is_part,
    };
    if (sound.is_part)
        join_run(mixer, &sound);
    LIST_ADD(sound.ramps) = (Ramp){time, 0, message->volume, message->volume};
    LIST_ADD(mixer->sounds) = sound;
}

static void change_sound(MixerSound *sound, double time, double mixed_until, const Message *message)
{
    if (message->type == MESSAGE_SPEECH_VOLUME) {
        Ramp ramp = {time, fmax(message->seconds, FADE_SECONDS), volume_at(sound, time), message->volume};
        LIST_ADD(sound->ramps) = ramp;
        return;
    }
    double end = fmax(time, mixed_until + FADE_SECONDS);
    if (end < sound->end) {
        sound->end = end;
        sound->cut = true;
    }
}

void mixer_follow(SoundMixer *mixer, const char *scene, double origin, const Message *message)
{
    MessageType type = message->type;
    if (type != MESSAGE_SPEECH && type != MESSAGE_SPEECH_STOP && type != MESSAGE_SPEECH_VOLUME)
        return;
    Text key = {0};
    text_printf(&key, "%s\n%s\n%s", scene, message->character, message->id);
    double time = origin + message->time;
    if (type == MESSAGE_SPEECH) {
        if (message->utterance != NULL)
            add_sound(mixer, key.bytes, time, message);
    } else {
        for (size_t i = 0; i < mixer->sounds.count; i++)
            if (mixer->sounds.items[i].end > time && strcmp(mixer->sounds.items[i].key, key.bytes) == 0)
                change_sound(&mixer->sounds.items[i], time, mixer->mixed_until, message);
    }
    text_free(&key);
}

/* Lanczos interpolation, which is exact on a sample. */
static double sample_at(const Utterance *utterance, double position)
{
    int64_t whole = (int64_t)floor(position), count = (int64_t)utterance->sample_count;
    double fraction = position - (double)whole;
    whole += fraction == 1; /* It was a hair below a whole number. */
    if (fraction == 0 || fraction == 1)
        return whole >= 0 && whole < count ? utterance->samples[whole] : 0;
    double sum = 0, sine = sin(M_PI * fraction);
    for (int tap = 1 - KERNEL_RADIUS; tap <= KERNEL_RADIUS; tap++) {
        if (whole + tap < 0 || whole + tap >= count)
            continue;
        double angle = M_PI * (fraction - tap);
        double weight = (tap % 2 == 0 ? sine : -sine) * sin(angle / KERNEL_RADIUS) * KERNEL_RADIUS / (angle * angle);
        sum += weight * utterance->samples[whole + tap];
    }
    return sum;
}

static double gain_at(const MixerSound *sound, double time)
{
    double fade = 1;
    if (sound->start > sound->zero)
        fade = fmin(fade, (time - sound->start) / FADE_SECONDS);
    if (sound->cut)
        fade = fmin(fade, (sound->end - time) / FADE_SECONDS);
    return fmax(fade, 0) * volume_at(sound, time);
}

/* A run starts on a whole sample, so that equal rates copy exactly. Its parts overlap by the reach of the kernel, and
 * so add up to what it would give in one piece. */
static bool add_to_mix(const MixerSound *sound, Span span, int rate, float *mix, size_t count)
{
    int own_rate = sound->utterance->rate;
    double zero = round(sound->run_zero * rate), tail = sound->is_part ? (KERNEL_RADIUS + 1.0) / own_rate : 0;
    double start = round((sound->start - tail) * rate), end = round((sound->end + tail) * rate);
    size_t first = (size_t)fmin(fmax(ceil((start - span.first) / span.speed), 0), (double)count);
    size_t last = (size_t)fmin(fmax(ceil((end - span.first) / span.speed), 0), (double)count);
    for (size_t i = first; i < last; i++) {
        double at = span.first + (double)i * span.speed;
        double position = (at - zero) * own_rate / rate - (double)sound->run_samples;
        mix[i] += (float)(gain_at(sound, at / rate) * sample_at(sound->utterance, position));
    }
    return first < last;
}

bool mixer_mix_span(SoundMixer *mixer, Span span, int rate, int16_t *samples, size_t count)
{
    bool sounding = false;
    for (size_t done = 0; done < count;) {
        float mix[1024] = {0};
        size_t length = count - done < COUNT_OF(mix) ? count - done : COUNT_OF(mix);
        for (size_t i = 0; i < mixer->sounds.count; i++)
            sounding |= add_to_mix(&mixer->sounds.items[i], span, rate, mix, length);
        for (size_t i = 0; i < length; i++)
            samples[done++] = (int16_t)lrintf(glm_clamp(mix[i], INT16_MIN, INT16_MAX));
        span.first += (double)length * span.speed;
    }
    mixer->mixed_until = span.first / rate;
    return sounding;
}

bool mixer_mix(SoundMixer *mixer, double time, int rate, int16_t *samples, size_t count)
{
    return mixer_mix_span(mixer, (Span){round(time * rate), 1}, rate, samples, count);
}

void mixer_forget_past(SoundMixer *mixer)
{
    size_t kept = 0;
    for (size_t i = 0; i < mixer->sounds.count; i++) {
        MixerSound *sound = &mixer->sounds.items[i];
        if (sound->end + (KERNEL_RADIUS + 1.0) / sound->utterance->rate > mixer->mixed_until) {
            mixer->sounds.items[kept++] = *sound;
            continue;
        }
        utterance_release(sound->utterance);
        free(sound->ramps.items);
        free(sound->key);
    }
    mixer->sounds.count = kept;
}

int mixer_best_rate(const SoundMixer *mixer)
{
    int rate = 0;
    for (size_t i = 0; i < mixer->sounds.count; i++)
        if (mixer->sounds.items[i].utterance->rate > rate)
            rate = mixer->sounds.items[i].utterance->rate;
    return rate > 0 ? rate : SILENT_RATE;
}

void mixer_free(SoundMixer *mixer)
{
    mixer->mixed_until = INFINITY;
    mixer_forget_past(mixer);
    free(mixer->sounds.items);
    *mixer = (SoundMixer){0};
}
