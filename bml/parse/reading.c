/* The warnings and limits of a block that is being read. */
#include "bml/parse/reading.h"

#include <string.h>

static void add_notice(Reading *reading, Notice notice)
{
    *reading->last_notice = arena_copy(reading->arena, &notice, 1, sizeof notice);
    reading->last_notice = &(*reading->last_notice)->next;
}

void reading_notice(Reading *reading, const char *code, const Behavior *behavior, int line, const char *format, ...)
{
    if (++reading->notice_count == MOST_NOTICES + 1)
        add_notice(reading, (Notice){.code = CODE_LIMIT_EXCEEDED,
                                     .message = arena_printf(reading->arena,
                                                             "past the limit of %d warnings about how a block is "
                                                             "written; the rest are left out",
                                                             MOST_NOTICES),
                                     .line = line});
    if (reading->notice_count > MOST_NOTICES)
        return;
    va_list arguments;
    va_start(arguments, format);
    const char *message = arena_vprintf(reading->arena, format, arguments);
    va_end(arguments);
    add_notice(reading, (Notice){code, message, behavior != NULL ? behavior->id : NULL, line, NULL});
}

bool reading_is_within(Reading *reading, int line, size_t count, int limit, const char *what)
{
    if (count <= (size_t)limit)
        return true;
    if (!reading->block->refusal.found)
        reading->block->refusal_code = CODE_LIMIT_EXCEEDED;
    return problem_set(&reading->block->refusal, line, "past the limit of %d %s", limit, what);
}

const char *reading_short_value(Reading *reading, int line, const char *value, const char *what)
{
    return value != NULL && reading_is_within(reading, line, strlen(value), LONGEST_ID, what) ? value : NULL;
}

const char *reading_take_id(Reading *reading, Element *element)
{
    return reading_short_value(reading, element->line, element_take(element, "id"), "bytes in an id");
}
