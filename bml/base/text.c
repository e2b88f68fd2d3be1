#include "bml/base/base.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unicode/utf8.h>

static const char REPLACEMENT[] = "\xEF\xBF\xBD";

static char *reserve(Text *text, size_t more)
{
    if (text->bytes == NULL || text->capacity - text->length <= more) {
        text->capacity = 2 * (text->length + more) + 64;
        text->bytes = memory_resize(text->bytes, text->capacity, 1);
    }
    return text->bytes + text->length;
}

void text_append(Text *text, const void *bytes, size_t length)
{
    char *end = reserve(text, length);
    if (length > 0)
        memcpy(end, bytes, length);
    end[length] = '\0';
    text->length += length;
}

void text_put(Text *text, const char *string)
{
    text_append(text, string, strlen(string));
}

void text_printf(Text *text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    size_t length = (size_t)vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    va_start(arguments, format);
    vsnprintf(reserve(text, length), length + 1, format, arguments);
    va_end(arguments);
    text->length += length;
}

/* By hand, since a frame holds hundreds of numbers and printf would be most of its cost. */
void text_number(Text *text, double value, int decimals)
{
    static const double SCALES[] = {1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9};
    if (!isfinite(value)) {
        text_put(text, "null");
        return;
    }
    double scaled = fabs(value) * SCALES[decimals] + 0.5;
    if (scaled >= 9e18) {
        text_printf(text, "%.17g", value);
        return;
    }
    uint64_t units = (uint64_t)scaled;
    bool negative = value < 0 && units > 0;
    for (; decimals > 0 && units % 10 == 0; decimals--)
        units /= 10;

    char digits[32];
    char *first = digits + sizeof digits;
    for (int written = 0; units > 0 || written <= decimals; written++, units /= 10) {
        if (written == decimals && decimals > 0)
            *--first = '.';
        *--first = (char)('0' + units % 10);
    }
    if (negative)
        *--first = '-';
    text_append(text, first, (size_t)(digits + sizeof digits - first));
}

size_t utf8_decode(const char *bytes, size_t available, uint32_t *code)
{
    int length = 0;
    UChar32 read = U_SENTINEL;
    if (available > 0)
        U8_NEXT((const uint8_t *)bytes, length, available < U8_MAX_LENGTH ? (int)available : U8_MAX_LENGTH, read);
    *code = read >= 0 ? (uint32_t)read : 0;
    return read >= 0 ? (size_t)length : 0;
}

size_t utf8_bom_length(const char *bytes, size_t length)
{
    return length >= 3 && memcmp(bytes, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0;
}

bool string_starts_with(const char *string, const char *start)
{
    return strncmp(string, start, strlen(start)) == 0;
}

bool utf8_is_printable(const char *string)
{
    for (size_t at = 0, length = strlen(string); at < length;) {
        uint32_t code;
        at += utf8_decode(string + at, length - at, &code);
        if (code < 0x20 || (code >= 0x7F && code < 0xA0))
            return false;
    }
    return true;
}

/* Neither JSON nor XML escapes these. */
static bool is_plain(char c)
{
    return c >= ' ' && c <= '~' && c != '"' && c != '\\' && c != '<' && c != '>' && c != '&' && c != '\'';
}

/* `escape` writes the characters that need it and returns true for those. */
static void put_escaped(Text *text, const char *string, bool (*escape)(Text *, uint32_t))
{
    size_t plain = 0;
    while (is_plain(string[plain]))
        plain++;
    text_append(text, string, plain);
    string += plain;
    for (size_t left = *string != '\0' ? strlen(string) : 0; left > 0;) {
        uint32_t code;
        size_t length = utf8_decode(string, left, &code);
        if (length == 0) {
            text_put(text, REPLACEMENT);
            length = 1;
        } else if (!escape(text, code)) {
            text_append(text, string, length);
        }
        string += length;
        left -= length;
    }
}

static bool escape_json(Text *text, uint32_t code)
{
    if (code == '"' || code == '\\')
        text_printf(text, "\\%c", (char)code);
    else if (code == '\n')
        text_put(text, "\\n");
    else if (code < 0x20 || code == 0x85 || code == 0x2028 || code == 0x2029) /* Some readers end a line at these. */
        text_printf(text, "\\u%04x", code);
    else
        return false;
    return true;
}

static bool escape_xml(Text *text, uint32_t code)
{
    if (code == '<' || code == '>' || code == '&' || code == '"')
        text_put(text, code == '<' ? "&lt;" : code == '>' ? "&gt;" : code == '&' ? "&amp;" : "&quot;");
    else if (code == '\'')
        text_put(text, "&apos;");
    else if (code == '\n' || code == '\r' || code == '\t')
        text_printf(text, "&#%u;", code);
    else if (code < 0x20 || code == 0xFFFE || code == 0xFFFF) /* XML has no way to write these. */
        text_put(text, REPLACEMENT);
    else
        return false;
    return true;
}

void text_json_string(Text *text, const char *string)
{
    text_append(text, "\"", 1);
    put_escaped(text, string, escape_json);
    text_append(text, "\"", 1);
}

void text_json_numbers(Text *text, const float *numbers, int count, int decimals)
{
    for (int i = 0; i < count; i++) {
        text_put(text, i == 0 ? "[" : ",");
        text_number(text, numbers[i], decimals);
    }
    text_put(text, "]");
}

void text_json_value(Text *text, const cJSON *value)
{
    char *printed = cJSON_PrintUnformatted(value);
    text_put(text, printed != NULL ? printed : "null");
    cJSON_free(printed);
}

void text_json_member(Text *text, const char *key, const char *value)
{
    if (value == NULL)
        return;
    text_put(text, ",\"");
    text_put(text, key);
    text_put(text, "\":");
    text_json_string(text, value);
}

void text_xml_escaped(Text *text, const char *string)
{
    put_escaped(text, string, escape_xml);
}

const char *text_string(const Text *text)
{
    return text->bytes != NULL ? text->bytes : "";
}

void text_clear(Text *text)
{
    text->length = 0;
    if (text->bytes != NULL)
        text->bytes[0] = '\0';
}

void text_free(Text *text)
{
    free(text->bytes);
    *text = (Text){0};
}
