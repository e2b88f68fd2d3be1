/* Sentences for the user, about what could not be mapped. */
#include "bml/assets/avatar/analysis.h"

#include <string.h>

void analysis_note(Analysis *analysis, const char *format, ...)
{
    if (analysis->notes.count == MOST_NOTES)
        return;
    va_list arguments;
    va_start(arguments, format);
    LIST_ADD(analysis->notes) = arena_vprintf(&analysis->take.arena, format, arguments);
    va_end(arguments);
}

void analysis_note_names(Analysis *analysis, const char *opening, const char *const *names, size_t count)
{
    Text list = {0};
    size_t listed = 0;
    for (; listed < count && list.length < LONGEST_NOTE - 2 * LONGEST_AVATAR_NAME; listed++)
        text_printf(&list, "%s%s", listed > 0 ? ", " : "", names[listed]);
    if (listed < count)
        text_printf(&list, " and %zu more", count - listed);
    if (count > 0)
        analysis_note(analysis, "%s: %s.", opening, list.bytes);
    text_free(&list);
}

const char *analysis_name(Analysis *analysis, const char *name)
{
    size_t length = 0, total = strnlen(name, LONGEST_AVATAR_NAME);
    uint32_t code;
    for (size_t step; length < total && (step = utf8_decode(name + length, total - length, &code)) > 0;)
        length += step;
    return arena_substring(&analysis->take.arena, name, length);
}
