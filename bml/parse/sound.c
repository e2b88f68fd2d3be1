/* The samples of an `audio` command. */
#include "bml/parse/parse.h"

#include "bml/base/base64.h"

#include <endian.h>
#include <stdlib.h>

/* Returns the number of samples. */
static size_t decode(const JsonAt *at, const char *digits, uint16_t *samples)
{
    size_t bytes;
    if (!base64_decode(digits, samples, &bytes))
        json_fail(at, "it is not base64, from byte %zu on", bytes + 1);
    else if (bytes % 2 != 0)
        json_fail(at, "%zu bytes is not a whole number of 16-bit samples; keep the odd one for the next chunk", bytes);
    size_t count = at->problem->found ? 0 : bytes / 2;
    for (size_t i = 0; i < count; i++)
        samples[i] = le16toh(samples[i]);
    return count;
}

const Utterance *parse_sound(const JsonAt *command)
{
    JsonAt pcm = json_child(command, "pcm");
    const char *digits = "";
    int rate = 0;
    json_int(command, "rate", LOWEST_SAMPLE_RATE, HIGHEST_SAMPLE_RATE, &rate);
    if (pcm.value == NULL || !json_string(&pcm, NULL, &digits) || !json_require(command, "rate"))
        return NULL;
    uint16_t *samples = memory_zeroed(base64_most_bytes(digits), 1);
    Utterance parts = {
        .rate = rate, .samples = (const int16_t *)samples, .sample_count = decode(&pcm, digits, samples)};
    bool has_sound = parts.sample_count > 0 && !command->problem->found;
    const Utterance *sound = has_sound ? utterance_create(&parts, command->problem) : NULL;
    free(samples);
    return sound;
}
