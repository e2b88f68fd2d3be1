#include "server/voice/job.h"

#include "server/system/system.h"

#include <math.h>
#include <sndfile.h>
#include <stdlib.h>
#include <unistd.h>

enum { MOST_TIMING_BYTES = 8 << 20, MOST_SECONDS = 600, MOST_SAMPLES = MOST_SECONDS * 48000, MOST_CHANNELS = 8 };

static size_t read_as_mono(SNDFILE *file, int channels, int16_t *samples, size_t count)
{
    float frames[4096];
    size_t done = 0;
    for (sf_count_t got; (got = sf_readf_float(file, frames, (sf_count_t)COUNT_OF(frames) / channels)) > 0;) {
        for (sf_count_t frame = 0; frame < got && done < count; frame++) {
            float sum = 0;
            for (int channel = 0; channel < channels; channel++)
                sum += frames[frame * channels + channel];
            samples[done++] = (int16_t)lrintf(fminf(fmaxf(sum / (float)channels * 32768, INT16_MIN), INT16_MAX));
        }
    }
    return done;
}

static const Utterance *read_sound(int descriptor, const char *name, Problem *problem)
{
    SF_INFO info = {0};
    SNDFILE *file = sf_open_fd(descriptor, SFM_READ, &info, SF_FALSE);
    if (file == NULL) {
        problem_set(problem, 0, "%s is not a sound file", name);
        return NULL;
    }
    const Utterance *utterance = NULL;
    if (info.channels > MOST_CHANNELS) {
        problem_set(problem, 0, "%s has more than %d channels", name, MOST_CHANNELS);
    } else if (info.frames > MOST_SAMPLES || info.frames > (sf_count_t)MOST_SECONDS * info.samplerate) {
        problem_set(problem, 0, "%s is longer than %d s or %d samples", name, MOST_SECONDS, MOST_SAMPLES);
    } else {
        int16_t *samples = memory_zeroed((size_t)info.frames + 1, sizeof *samples);
        Utterance parts = {.rate = info.samplerate, .samples = samples};
        parts.sample_count = read_as_mono(file, info.channels, samples, (size_t)info.frames);
        utterance = utterance_create(&parts, problem);
        free(samples);
    }
    sf_close(file);
    return utterance;
}

static int open_part(const char *folder, const char *name, Problem *problem)
{
    int descriptor = file_open_inside(folder, name);
    if (descriptor < 0)
        problem_set(problem, 0, "there is no %.128s in the speech folder", name);
    return descriptor;
}

const Utterance *recorded_line_read(const char *folder, const char *name, Text *timing, Problem *problem)
{
    Arena names = {0};
    const char *sound_name = arena_printf(&names, "%s.wav", name), *timing_name = arena_printf(&names, "%s.bml", name);
    int files[] = {open_part(folder, sound_name, problem), open_part(folder, timing_name, problem)};
    Problem unread = {0};
    if (!problem->found && !file_read_open(files[1], MOST_TIMING_BYTES, timing, &unread))
        problem_set(problem, 0, "%s: %s", timing_name, unread.message);
    const Utterance *utterance = problem->found ? NULL : read_sound(files[0], sound_name, problem);
    for (size_t i = 0; i < COUNT_OF(files); i++)
        if (files[i] >= 0)
            close(files[i]);
    arena_free(&names);
    return utterance;
}
