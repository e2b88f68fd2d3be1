#ifndef GESTUS_BASE64_H
#define GESTUS_BASE64_H

#include "bml/base/base.h"

void base64_encode(Text *out, const void *bytes, size_t length);
void base64_encode_for_url(Text *out, const void *bytes, size_t length);

/* Room enough for what the digits stand for. */
size_t base64_most_bytes(const char *digits);

/* Takes the standard alphabet or the one for URLs, padded or not, and gives the number of bytes as `length`. If it
 * fails, `length` is the offset of the fault among the digits. */
bool base64_decode(const char *digits, void *bytes, size_t *length);

#endif
