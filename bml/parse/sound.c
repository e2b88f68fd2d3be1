/* The samples of an `audio` command. */
#include "bml/parse/parse.h"

#include <stdlib.h>
#include <string.h>

/* Of the standard alphabet, or the one for URLs; -1 for any other byte. */
static int base64_value(char digit)
{
    if (digit >= 'A' && digit <= 'Z')
        return digit - 'A';
    if (digit >= 'a' && digit <= 'z')
        return digit - 'a' + 26;
    if (digit >= '0' && digit <= '9')
        return digit - '0' + 52;
    return digit == '+' || digit == '-' ? 62 : digit == '/' || digit == '_' ? 63 : -1;
}

/* Returns the number of bytes, which it packs two to a sample, the low one first. */
static size_t decode(const JsonAt *at, const char *digits, uint16_t *samples)
{
    size_t bytes = 0, i = 0;
    unsigned bits = 0, bit_count = 0;
    for (int value; (value = base64_value(digits[i])) >= 0; i++) {
        bits = (bits << 6 | (unsigned)value) & 0xFFFF;
        bit_count += 6;
        if (bit_count >= 8) {
            bit_count -= 8;
            samples[bytes / 2] |= (uint16_t)((bits >> bit_count & 0xFF) << (bytes % 2 * 8));
            bytes++;
        }
    }
    if (i % 4 == 1 || digits[i + strspn(digits + i, "=")] != '\0')
        json_fail(at, "it is not base64, from byte %zu on", i + 1);
    else if (bytes % 2 != 0)
        json_fail(at, "%zu bytes is not a whole number of 16-bit samples; keep the odd one for the next chunk", bytes);
    return bytes;
}

const Utterance *parse_sound(const JsonAt *command)
{
    JsonAt pcm = json_child(command, "pcm");
    const char *digits = "";
    int rate = 0;
    json_int(command, "rate", LOWEST_SAMPLE_RATE, HIGHEST_SAMPLE_RATE, &rate);
    if (pcm.value == NULL || !json_string(&pcm, NULL, &digits) || !json_require(command, "rate"))
        return NULL;
    uint16_t *samples = memory_zeroed(strlen(digits) * 3 / 8 + 1, sizeof *samples);
    Utterance parts = {
        .rate = rate, .samples = (const int16_t *)samples, .sample_count = decode(&pcm, digits, samples) / 2};
    bool has_sound = parts.sample_count > 0 && !command->problem->found;
    const Utterance *sound = has_sound ? utterance_create(&parts, command->problem) : NULL;
    free(samples);
    return sound;
}
