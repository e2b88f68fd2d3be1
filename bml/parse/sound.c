/* The samples of an `audio` command. */
#include "bml/parse/parse.h"

#include "bml/base/base64.h"

#include <endian.h>
#include <stdlib.h>

/* Returns the number of samples. */
static size_t decode(const JsonAt *at, const char *digits, uint16_t *samples, int *odd_byte)
{
    size_t bytes;
    if (!base64_decode(digits, samples, &bytes))
        json_fail(at, "it is not base64, from byte %zu on", bytes + 1);
    else if (bytes % 2 != 0)
        *odd_byte = ((const uint8_t *)samples)[bytes - 1];
    size_t count = at->problem->found ? 0 : bytes / 2;
    for (size_t i = 0; i < count; i++)
        samples[i] = le16toh(samples[i]);
    return count;
}

void parse_sound(const JsonAt *root, Command *command)
{
    JsonAt pcm = json_child(root, "pcm");
    const char *digits = "";
    command->odd_byte = -1;
    json_int(root, "rate", LOWEST_SAMPLE_RATE, HIGHEST_SAMPLE_RATE, &command->rate);
    if (pcm.value == NULL || !json_string(&pcm, NULL, &digits) || !json_require(root, "rate"))
        return;
    uint16_t *samples = memory_zeroed(base64_most_bytes(digits), 1);
    Utterance parts = {.rate = command->rate,
                       .samples = (const int16_t *)samples,
                       .sample_count = decode(&pcm, digits, samples, &command->odd_byte)};
    if (parts.sample_count > 0 && !root->problem->found)
        command->sound = utterance_create(&parts, root->problem);
    free(samples);
}
