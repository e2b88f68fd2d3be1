#include "bml/base/base64.h"

#include <string.h>

#define FIRST_DIGITS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789"

static void encode(Text *out, const void *bytes, size_t length, const char *digits, bool padded)
{
    for (size_t at = 0; at < length; at += 3) {
        size_t count = length - at < 3 ? length - at : 3;
        uint32_t bits = 0;
        char group[] = "====";
        for (size_t i = 0; i < count; i++)
            bits |= (uint32_t)((const uint8_t *)bytes)[at + i] << (16 - 8 * i);
        for (size_t i = 0; i <= count; i++)
            group[i] = digits[bits >> (18 - 6 * i) & 63];
        text_append(out, group, padded ? 4 : count + 1);
    }
}

void base64_encode(Text *out, const void *bytes, size_t length)
{
    encode(out, bytes, length, FIRST_DIGITS "+/", true);
}

void base64_encode_for_url(Text *out, const void *bytes, size_t length)
{
    encode(out, bytes, length, FIRST_DIGITS "-_", false);
}

size_t base64_most_bytes(const char *digits)
{
    return (strlen(digits) / 4 + 1) * 3;
}

/* -1 if it is no digit. */
static int value_of(char digit)
{
    if (digit >= 'A' && digit <= 'Z')
        return digit - 'A';
    if (digit >= 'a' && digit <= 'z')
        return digit - 'a' + 26;
    if (digit >= '0' && digit <= '9')
        return digit - '0' + 52;
    return digit == '+' || digit == '-' ? 62 : digit == '/' || digit == '_' ? 63 : -1;
}

bool base64_decode(const char *digits, void *bytes, size_t *length)
{
    size_t count = 0, i = 0;
    uint32_t bits = 0;
    for (int value; (value = value_of(digits[i])) >= 0; i++) {
        bits = bits << 6 | (uint32_t)value;
        if (i % 4 > 0)
            ((uint8_t *)bytes)[count++] = (uint8_t)(bits >> (6 - 2 * (i % 4)));
    }
    bool is_whole = i % 4 != 1 && digits[i + strspn(digits + i, "=")] == '\0';
    *length = is_whole ? count : i;
    return is_whole;
}
