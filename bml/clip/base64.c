#include "bml/clip/clip.h"

#include <string.h>

static const char DIGITS[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

void clip_base64_encode(Text *out, ClipBytes bytes)
{
    for (size_t at = 0; at < bytes.length; at += 3) {
        size_t count = bytes.length - at < 3 ? bytes.length - at : 3;
        uint32_t bits = 0;
        char group[] = "====";
        for (size_t i = 0; i < count; i++)
            bits |= (uint32_t)(unsigned char)bytes.bytes[at + i] << (16 - 8 * i);
        for (size_t i = 0; i <= count; i++)
            group[i] = DIGITS[bits >> (18 - 6 * i) & 63];
        text_append(out, group, 4);
    }
}

bool clip_base64_decode(Arena *arena, const char *text, ClipBytes *bytes)
{
    size_t digits = strspn(text, DIGITS), padding = strspn(text + digits, "="), length = 0;
    if (text[digits + padding] != '\0' || padding > 2 || digits % 4 == 1)
        return false;
    unsigned char values[128] = {0};
    for (size_t i = 0; i < 64; i++)
        values[(size_t)DIGITS[i]] = (unsigned char)i;
    unsigned char *decoded = arena_alloc(arena, digits / 4 + 1, 3);
    uint32_t bits = 0;
    for (size_t i = 0; i < digits; i++) {
        bits = bits << 6 | values[(size_t)text[i]];
        if (i % 4 > 0)
            decoded[length++] = (unsigned char)(bits >> (6 - 2 * (i % 4)));
    }
    *bytes = (ClipBytes){(const char *)decoded, length};
    return true;
}
