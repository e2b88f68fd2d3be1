#include "server/audio/audio.h"

#include <stdlib.h>
#include <string.h>

enum { SILENT_RATE = 16000, KERNEL_RADIUS = 6 };

/* A cut in the middle of a wave would click. */
static const double FADE_SECONDS = 0.005;

/* From `time`, the volume goes from `from` to `to` over `seconds`. */
typedef struct {
    double time, seconds, from, to;
} Ramp;

struct Sound {
    char *key;
    const Utterance *utterance;
    double zero;       /* when its first sample falls */
    double start, end; /* the part that is heard */
    bool cut;
    LIST(Ramp) ramps; /* the first gives the volume at the start */
};

static double volume_at(const Sound *sound, double time)
{
    const Ramp *ramp = &sound->ramps.items[sound->ramps.count - 1];
    while (ramp > sound->ramps.items && ramp->time > time)
        ramp--;
    double share = ramp->seconds > 0 ? fmin((time - ramp->time) / ramp->seconds, 1) : 1;
    return ramp->from + (ramp->to - ramp->from) * share;
}

static void add_sound(Mixer *mixer, const char *key, double time, const Message *message)
{
    Sound sound = {
        .key = memory_copy_string(key),
        .utterance = utterance_retain(message->utterance),
        .zero = time,
        .start = time + message->from,
        .end = time + (double)message->utterance->sample_count / message->utterance->rate,
    };
    LIST_ADD(sound.ramps) = (Ramp){time, 0, message->volume, message->volume};
    LIST_ADD(mixer->sounds) = sound;
}

static void change_sound(Sound *sound, double time, double mixed_until, const Message *message)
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

void mixer_follow(Mixer *mixer, const char *scene, double origin, const Message *message)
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
        /* An id may be used again, so it means the newest line that had it. */
        size_t after = mixer->sounds.count;
        while (after > 0 && strcmp(mixer->sounds.items[after - 1].key, key.bytes) != 0)
            after--;
        if (after > 0)
            change_sound(&mixer->sounds.items[after - 1], time, mixer->mixed_until, message);
    }
    text_free(&key);
}

/* Lanczos interpolation, which is exact on a sample. */
static double sample_at(const Utterance *utterance, double position)
{
    int64_t whole = (int64_t)position, count = (int64_t)utterance->sample_count;
    double fraction = position - (double)whole;
    if (fraction == 0)
        return whole < count ? utterance->samples[whole] : 0;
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

static double gain_at(const Sound *sound, double time)
{
    double fade = 1;
    if (sound->start > sound->zero)
        fade = fmin(fade, (time - sound->start) / FADE_SECONDS);
    if (sound->cut)
        fade = fmin(fade, (sound->end - time) / FADE_SECONDS);
    return fmax(fade, 0) * volume_at(sound, time);
}

/* `first` counts output samples from the clock's 0. A line starts on a whole one, so that equal rates copy exactly. */
static bool add_to_mix(const Sound *sound, int64_t first, int rate, float *mix, size_t count)
{
    int64_t zero = llround(sound->zero * rate);
    int64_t start = llround(sound->start * rate), end = llround(sound->end * rate);
    start = start > first ? start : first;
    end = end < first + (int64_t)count ? end : first + (int64_t)count;
    for (int64_t at = start; at < end; at++) {
        double position = (double)(at - zero) * sound->utterance->rate / rate;
        mix[at - first] += (float)(gain_at(sound, (double)at / rate) * sample_at(sound->utterance, position));
    }
    return start < end;
}

bool mixer_mix(Mixer *mixer, double time, int rate, int16_t *samples, size_t count)
{
    bool sounding = false;
    for (size_t done = 0; done < count;) {
        float mix[1024] = {0};
        size_t length = count - done < COUNT_OF(mix) ? count - done : COUNT_OF(mix);
        for (size_t i = 0; i < mixer->sounds.count; i++)
            sounding |= add_to_mix(&mixer->sounds.items[i], llround(time * rate) + (int64_t)done, rate, mix, length);
        for (size_t i = 0; i < length; i++)
            samples[done++] = (int16_t)lrintf(glm_clamp(mix[i], INT16_MIN, INT16_MAX));
    }
    mixer->mixed_until = time + (double)count / rate;
    return sounding;
}

void mixer_forget_past(Mixer *mixer)
{
    size_t kept = 0;
    for (size_t i = 0; i < mixer->sounds.count; i++) {
        Sound *sound = &mixer->sounds.items[i];
        if (sound->end > mixer->mixed_until) {
            mixer->sounds.items[kept++] = *sound;
            continue;
        }
        utterance_release(sound->utterance);
        free(sound->ramps.items);
        free(sound->key);
    }
    mixer->sounds.count = kept;
}

int mixer_best_rate(const Mixer *mixer)
{
    int rate = 0;
    for (size_t i = 0; i < mixer->sounds.count; i++)
        if (mixer->sounds.items[i].utterance->rate > rate)
            rate = mixer->sounds.items[i].utterance->rate;
    return rate > 0 ? rate : SILENT_RATE;
}

void mixer_free(Mixer *mixer)
{
    mixer->mixed_until = INFINITY;
    mixer_forget_past(mixer);
    free(mixer->sounds.items);
    *mixer = (Mixer){0};
}
