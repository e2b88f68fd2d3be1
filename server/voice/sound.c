/* Decodes WAV, FLAC, Ogg, MP3 and whatever else libsndfile reads, from memory. */
#include "server/voice/sources.h"

#include <math.h>
#include <sndfile.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_SAMPLES = LONGEST_UTTERANCE_SECONDS * 48000, MOST_CHANNELS = 8 };

typedef struct {
    char *bytes;
    sf_count_t length, at;
} Memory;

static sf_count_t memory_length(void *self)
{
    return ((Memory *)self)->length;
}

static sf_count_t memory_tell(void *self)
{
    return ((Memory *)self)->at;
}

static sf_count_t memory_seek(sf_count_t offset, int whence, void *self)
{
    Memory *memory = self;
    sf_count_t from = whence == SEEK_SET ? 0 : whence == SEEK_CUR ? memory->at : memory->length;
    return memory->at = offset < -from ? 0 : offset > memory->length - from ? memory->length : from + offset;
}

static sf_count_t memory_read(void *to, sf_count_t count, void *self)
{
    Memory *memory = self;
    count = count < 0 ? 0 : count < memory->length - memory->at ? count : memory->length - memory->at;
    memcpy(to, memory->bytes + memory->at, (size_t)count);
    memory->at += count;
    return count;
}

/* A WAV that was streamed did not know its length when its header was written, and may say 0. */
static void mend_streamed_wav(char *bytes, size_t length)
{
    if (length < 12 || memcmp(bytes, "RIFF", 4) != 0)
        return;
    for (size_t at = 12; at + 8 <= length;) {
        uint32_t size;
        memcpy(&size, bytes + at + 4, sizeof size);
        if (memcmp(bytes + at, "data", 4) == 0 && (size == 0 || size > length - at - 8)) {
            size = (uint32_t)(length - at - 8);
            memcpy(bytes + at + 4, &size, sizeof size);
            memcpy(bytes + 4, &(uint32_t){(uint32_t)length - 8}, sizeof size);
        }
        at += 8 + (size_t)size + size % 2;
    }
}

/* It counts what it reads, since a stream's header may promise any length. */
static const Utterance *read_as_mono(SNDFILE *file, const SF_INFO *info, Problem *problem)
{
    LIST(int16_t) samples = {0};
    float frames[4096];
    int channels = info->channels;
    for (sf_count_t got; samples.count <= MOST_SAMPLES &&
                         (got = sf_readf_float(file, frames, (sf_count_t)COUNT_OF(frames) / channels)) > 0;) {
        for (sf_count_t frame = 0; frame < got; frame++) {
            float sum = 0;
            for (int channel = 0; channel < channels; channel++)
                sum += frames[frame * channels + channel];
            sum = isnan(sum) ? 0 : sum / (float)channels * 32768;
            LIST_ADD(samples) = (int16_t)lrintf(fminf(fmaxf(sum, INT16_MIN), INT16_MAX));
        }
    }
    if (samples.count == 0)
        problem_set(problem, 0, "it holds no sound");
    if (samples.count > MOST_SAMPLES)
        problem_set(problem, 0, "it has more than %d samples", MOST_SAMPLES);
    Utterance parts = {.rate = info->samplerate, .samples = samples.items, .sample_count = samples.count};
    const Utterance *sound = problem->found ? NULL : utterance_create(&parts, problem);
    free(samples.items);
    return sound;
}

/* Bare samples can look like an MP3 frame, so where they are expected, only a named container overrules. */
static bool names_its_format(const char *bytes, size_t length)
{
    return length >= 4 && (memcmp(bytes, "RIFF", 4) == 0 || memcmp(bytes, "fLaC", 4) == 0 ||
                           memcmp(bytes, "OggS", 4) == 0 || memcmp(bytes, "ID3", 3) == 0);
}

const Utterance *sound_decode(const char *bytes, size_t length, int raw_rate, Problem *problem)
{
    Memory memory = {memcpy(memory_zeroed(length + 1, 1), bytes, length), (sf_count_t)length, 0};
    mend_streamed_wav(memory.bytes, length);
    SF_VIRTUAL_IO io = {memory_length, memory_seek, memory_read, NULL, memory_tell};
    SF_INFO info = {0};
    if (raw_rate > 0 && !names_its_format(bytes, length))
        info = (SF_INFO){
            .samplerate = raw_rate, .channels = 1, .format = SF_FORMAT_RAW | SF_FORMAT_PCM_16 | SF_ENDIAN_LITTLE};
    SNDFILE *file = sf_open_virtual(&io, SFM_READ, &info, &memory);
    const Utterance *sound = NULL;
    if (file == NULL)
        problem_set(problem, 0, length > 0 ? "it is not a sound file" : "it holds no sound");
    else if (info.channels > MOST_CHANNELS)
        problem_set(problem, 0, "it has more than %d channels", MOST_CHANNELS);
    else
        sound = read_as_mono(file, &info, problem);
    if (file != NULL)
        sf_close(file);
    free(memory.bytes);
    return sound;
}
