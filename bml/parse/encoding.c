/* The encodings that editors really save in: UTF-8, UTF-16, and Latin-1 or its Windows superset. */
#include "bml/parse/xml.h"

#include <stdio.h>
#include <string.h>

static void put_code(Text *out, uint32_t code)
{
    static const unsigned char LEADS[] = {0, 0x00, 0xC0, 0xE0, 0xF0};
    size_t length = code < 0x80 ? 1 : code < 0x800 ? 2 : code < 0x10000 ? 3 : 4;
    unsigned char bytes[4];
    for (size_t i = length - 1; i > 0; i--, code >>= 6)
        bytes[i] = 0x80 | (code & 0x3F);
    bytes[0] = (unsigned char)(LEADS[length] | code);
    text_append(out, bytes, length);
}

static uint32_t utf16_unit(const unsigned char *bytes, bool big_endian)
{
    return big_endian ? (uint32_t)bytes[0] << 8 | bytes[1] : (uint32_t)bytes[1] << 8 | bytes[0];
}

static bool from_utf16(const unsigned char *bytes, size_t length, bool big_endian, Text *out, Problem *problem)
{
    size_t i = 0;
    for (; i + 1 < length; i += 2) {
        uint32_t code = utf16_unit(bytes + i, big_endian);
        if (code >= 0xD800 && code <= 0xDFFF) {
            uint32_t low = i + 3 < length ? utf16_unit(bytes + i + 2, big_endian) : 0;
            if (code > 0xDBFF || low < 0xDC00 || low > 0xDFFF)
                break;
            code = 0x10000 + ((code - 0xD800) << 10 | (low - 0xDC00));
            i += 2;
        }
        if (code != 0xFEFF || i > 0)
            put_code(out, code);
    }
    return i == length || xml_fail_at(problem, text_string(out), out->length, "the UTF-16 text has half a character");
}

static void from_windows_1252(const unsigned char *bytes, size_t length, Text *out)
{
    static const uint16_t FROM_0X80[] = {0x20AC, 0x81,   0x201A, 0x192,  0x201E, 0x2026, 0x2020, 0x2021,
                                         0x2C6,  0x2030, 0x160,  0x2039, 0x152,  0x8D,   0x17D,  0x8F,
                                         0x90,   0x2018, 0x2019, 0x201C, 0x201D, 0x2022, 0x2013, 0x2014,
                                         0x2DC,  0x2122, 0x161,  0x203A, 0x153,  0x9D,   0x17E,  0x178};
    for (size_t i = 0; i < length; i++)
        put_code(out, bytes[i] >= 0x80 && bytes[i] < 0xA0 ? FROM_0X80[bytes[i] - 0x80] : bytes[i]);
}

/* The offset of the first byte that is not UTF-8, or `length`. */
static size_t valid_utf8_prefix(const char *bytes, size_t length, bool *ascii)
{
    for (size_t i = 0, step; i < length; i += step) {
        uint32_t code;
        step = (unsigned char)bytes[i] < 0x80 ? 1 : utf8_decode(bytes + i, length - i, &code);
        *ascii = *ascii && step == 1;
        if (step == 0)
            return i;
    }
    return length;
}

enum { LONGEST_DECLARATION = 200, ENCODING_NAME_SIZE = 41 };

static void read_declared_encoding(const char *bytes, size_t length, char name[ENCODING_NAME_SIZE])
{
    char head[LONGEST_DECLARATION + 1] = {0};
    memcpy(head, bytes, length < LONGEST_DECLARATION ? length : LONGEST_DECLARATION);
    const char *declaration = head + strspn(head, " \t\r\n");
    const char *end = strstr(declaration, "?>"), *encoding = strstr(declaration, "encoding");
    if (strncmp(declaration, "<?xml", 5) != 0 || end == NULL || encoding == NULL || encoding > end)
        return;
    encoding += strlen("encoding");
    encoding += strspn(encoding, " \t\r\n=\"'");
    snprintf(name, ENCODING_NAME_SIZE, "%.*s", (int)strcspn(encoding, "\"'?"), encoding);
}

static bool is_latin1(const char *name)
{
    return name_matches(name, "ISO-8859-1") || name_matches(name, "latin1") || name_matches(name, "windows-1252") ||
           name_matches(name, "cp1252");
}

static bool from_bytes(const char *bytes, size_t length, bool known_utf8, Text *out, int *assumed_at, Problem *problem)
{
    bool ascii = true;
    size_t valid = valid_utf8_prefix(bytes, length, &ascii);
    char declared[ENCODING_NAME_SIZE] = "";
    if (!ascii && !known_utf8)
        read_declared_encoding(bytes, length, declared);

    /* Programs that write XML to a string often declare UTF-16 and then save it as UTF-8. */
    bool unicode = declared[0] == '\0' || name_matches(declared, "UTF-8") || name_matches(declared, "UTF-16");
    if (!unicode && !is_latin1(declared))
        return problem_set(problem, 1, "the encoding \"%s\" is not supported; save the file as UTF-8", declared);
    if (unicode && valid == length) {
        text_append(out, bytes, length);
        return true;
    }
    if (unicode) {
        Problem place = {0};
        xml_fail_at(known_utf8 ? problem : &place, bytes, valid, "this byte is not UTF-8; save the file as UTF-8");
        *assumed_at = place.line;
    }
    from_windows_1252((const unsigned char *)bytes, length, out);
    return !problem->found;
}

bool encoding_to_utf8(const char *bytes, size_t length, bool known_utf8, Text *out, int *assumed_at, Problem *problem)
{
    const unsigned char *start = (const unsigned char *)bytes;
    if (length >= 3 && memcmp(bytes, "\xEF\xBB\xBF", 3) == 0)
        return from_bytes(bytes + 3, length - 3, true, out, assumed_at, problem);
    if (length >= 2 && !known_utf8) {
        if (utf16_unit(start, true) == 0xFEFF || (start[0] == 0 && start[1] != 0))
            return from_utf16(start, length, true, out, problem);
        if (utf16_unit(start, false) == 0xFEFF || (start[0] != 0 && start[1] == 0))
            return from_utf16(start, length, false, out, problem);
    }
    return from_bytes(bytes, length, known_utf8, out, assumed_at, problem);
}
