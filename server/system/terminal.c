/* Text that is safe to show. */
#include "server/system/system.h"

#include <string.h>

bool utf8_is_text(const char *bytes, size_t length)
{
    for (size_t at = 0; at < length;) {
        uint32_t code = 0;
        size_t step = utf8_decode(bytes + at, length - at, &code);
        if (step == 0 || code == 0)
            return false;
        at += step;
    }
    return true;
}

static void print_clean(FILE *stream, const char *prefix, const char *format, va_list arguments)
{
    Arena arena = {0};
    char *line = arena_vprintf(&arena, format, arguments);
    for (size_t at = 0, length = strlen(line); at < length;) {
        uint32_t code = 0;
        size_t step = utf8_decode(line + at, length - at, &code);
        if (step == 0)
            line[at++] = '?';
        else if (code < 0x20 || (code >= 0x7F && code < 0xA0))
            memset(line + at, ' ', step);
        at += step;
    }
    fprintf(stream, "%s%s\n", prefix, line);
    arena_free(&arena);
}

void print_line(FILE *stream, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    print_clean(stream, "", format, arguments);
    va_end(arguments);
}

void text_put_located(Text *out, const char *file, int line, int column, const char *message)
{
    text_printf(out, "%s:%d: %s", file, line > 0 ? line : 1, message);
    if (column > 0 && strstr(message, "column") == NULL)
        text_printf(out, " (column %d)", column);
}

void print_problem(FILE *stream, const char *file, const Problem *problem)
{
    Text line = {0};
    text_put_located(&line, file, problem->line, problem->column, problem->message);
    print_line(stream, "%s", line.bytes);
    text_free(&line);
}

bool complain(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    print_clean(stderr, "gestus: ", format, arguments);
    va_end(arguments);
    return false;
}
