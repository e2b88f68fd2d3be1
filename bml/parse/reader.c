/* The warnings and limits of a block that is being read. */
#include "bml/parse/reader.h"

#include <string.h>

static void add_notice(BlockReader *reader, Notice notice)
{
    *reader->last_notice = arena_copy(reader->arena, &notice, 1, sizeof notice);
    reader->last_notice = &(*reader->last_notice)->next;
}

void reader_notice(BlockReader *reader, const char *code, const Behavior *behavior, int line, const char *format, ...)
{
    if (++reader->notice_count == MOST_NOTICES + 1)
        add_notice(reader, (Notice){.code = CODE_LIMIT_EXCEEDED,
                                    .message = arena_printf(reader->arena,
                                                            "past the limit of %d warnings about how a block is "
                                                            "written; the rest are left out",
                                                            MOST_NOTICES),
                                    .line = line});
    if (reader->notice_count > MOST_NOTICES)
        return;
    va_list arguments;
    va_start(arguments, format);
    const char *message = arena_vprintf(reader->arena, format, arguments);
    va_end(arguments);
    add_notice(reader, (Notice){code, message, behavior != NULL ? behavior->id : NULL, line, NULL});
}

bool reader_is_within(BlockReader *reader, int line, size_t count, int limit, const char *what)
{
    if (count <= (size_t)limit)
        return true;
    if (!reader->block->refusal.found)
        reader->block->refusal_code = CODE_LIMIT_EXCEEDED;
    return problem_set(&reader->block->refusal, line, "past the limit of %d %s", limit, what);
}

const char *reader_short_value(BlockReader *reader, int line, const char *value, const char *what)
{
    return value != NULL && reader_is_within(reader, line, strlen(value), LONGEST_ID, what) ? value : NULL;
}

const char *reader_take_id(BlockReader *reader, Element *element)
{
    return reader_short_value(reader, element->line, element_take(element, "id"), "bytes in an id");
}
