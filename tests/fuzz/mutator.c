/* Changing bytes at random mostly breaks the syntax, and never reaches what lies behind it. So half of all mutations
 * keep it: they swap a number for an awkward one, a quoted string for another, or repeat or drop a line. */
#include "bml/base/base.h"

#include <ctype.h>
#include <string.h>

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t most);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most, unsigned seed);

static const char *const NUMBERS[] = {"0",     "-1",    "1",    "2",     "3",          "0.5",        "0.001", "1e-7",
                                      "1e-40", "7",     "64",   "180",   "255",        "600",        "10000", "65536",
                                      "86400", "-1e30", "3e38", "1e999", "2147483647", "4294967296", "null"};

typedef struct {
    size_t start, end;
} Span;

static bool is_numeric(uint8_t byte)
{
    return isdigit(byte) || byte == '.' || byte == '-';
}

static Span number_after(const uint8_t *data, size_t size, size_t at)
{
    while (at < size && !isdigit(data[at]))
        at++;
    Span span = {at, at};
    while (span.start > 0 && is_numeric(data[span.start - 1]))
        span.start--;
    while (span.end < size && is_numeric(data[span.end]))
        span.end++;
    return span;
}

/* The inside of the first pair of quotes that closes after `at`. */
static Span string_after(const uint8_t *data, size_t size, size_t at)
{
    size_t start = 0;
    for (size_t i = 0; i < size; i++) {
        if (data[i] == '"' && start > 0 && i >= at)
            return (Span){start, i};
        if (data[i] == '"')
            start = start > 0 ? 0 : i + 1;
    }
    return (Span){size, size};
}

static Span line_at(const uint8_t *data, size_t size, size_t at)
{
    Span span = {at, at};
    while (span.start > 0 && data[span.start - 1] != '\n')
        span.start--;
    while (span.end < size && data[span.end++] != '\n')
        continue;
    return span;
}

static size_t replace(uint8_t *data, size_t size, size_t most, Span span, const void *with, size_t length)
{
    Text changed = {0};
    text_append(&changed, data, span.start);
    text_append(&changed, with, length);
    text_append(&changed, data + span.end, size - span.end);
    if (changed.length <= most)
        memcpy(data, changed.bytes, size = changed.length);
    text_free(&changed);
    return size;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most, unsigned seed)
{
    Random random = {seed};
    uint64_t kind = random_next(&random) % 12;
    if (size == 0 || kind >= 6)
        return LLVMFuzzerMutate(data, size, most);
    size_t here = random_next(&random) % size, there = random_next(&random) % size;
    if (kind < 3) {
        const char *number = NUMBERS[random_next(&random) % COUNT_OF(NUMBERS)];
        return replace(data, size, most, number_after(data, size, here), number, strlen(number));
    }
    if (kind == 3) {
        Span other = string_after(data, size, there);
        return replace(data, size, most, string_after(data, size, here), data + other.start, other.end - other.start);
    }
    Span line = line_at(data, size, here), other = line_at(data, size, there);
    if (kind == 4)
        return replace(data, size, most, line, "", 0);
    return replace(data, size, most, (Span){line.end, line.end}, data + other.start, other.end - other.start);
}
