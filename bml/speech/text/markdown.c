/* Each reader below gets the text that is left and returns how many bytes it has used: 0 if it must wait for more. */
#include "bml/speech/text/prose.h"

#include <ctype.h>
#include <string.h>

/* Markup that is longer than this is taken for words, which bounds what is held back. */
enum { LONGEST_LABEL = 200, LONGEST_ADDRESS = 2000, LONGEST_PREFIX = 400 };

typedef struct {
    Prose *prose;
    bool last;
} Reader;

static bool is_among(char byte, const char *bytes)
{
    return byte != '\0' && strchr(bytes, byte) != NULL;
}

static bool is_blank(char byte)
{
    return byte == '\0' || is_among(byte, " \t\r\n");
}

static bool is_in_word(char byte)
{
    return isalnum((unsigned char)byte) || (unsigned char)byte >= 0x80;
}

/* As strspn, but no further than a line's markers can reach. */
static size_t prefix_of(const char *at, const char *bytes)
{
    size_t length = 0;
    while (length < LONGEST_PREFIX && is_among(at[length], bytes))
        length++;
    return length;
}

static bool must_wait(const Reader *reader, const char *at)
{
    return *at == '\0' && !reader->last;
}

static size_t write_bytes(Prose *prose, const char *bytes, size_t length)
{
    text_append(&prose->plain, bytes, length);
    for (size_t i = 0; i < length; i++)
        if (!is_among(bytes[i], "\"')"))
            prose->last_mark = bytes[i];
    return length;
}

static bool ends_in_space(const Text *text)
{
    return text->length > 0 && text->bytes[text->length - 1] == ' ';
}

static void write_space(Prose *prose)
{
    if (prose->plain.length > 0 && !ends_in_space(&prose->plain))
        text_put(&prose->plain, " ");
}

static bool ends_in_punctuation(const Prose *prose)
{
    static const char *const WIDE_MARKS[] = {"。", "！", "？", "，", "、", "；", "：", "…", "।", "؟", "،"};
    size_t end = prose->plain.length - ends_in_space(&prose->plain);
    for (size_t i = 0; i < COUNT_OF(WIDE_MARKS); i++) {
        size_t length = strlen(WIDE_MARKS[i]);
        if (end >= length && memcmp(prose->plain.bytes + end - length, WIDE_MARKS[i], length) == 0)
            return true;
    }
    return is_among(prose->last_mark, ".,:;!?]");
}

/* Layout gives a reader pauses that a listener needs punctuation for. */
static void write_pause(Prose *prose, const char *mark)
{
    if (prose->plain.length > 0 && !ends_in_punctuation(prose)) {
        prose->plain.length -= ends_in_space(&prose->plain);
        write_bytes(prose, mark, 1);
    }
    write_space(prose);
}

/* ---- The start of a line ---- */

static size_t begin_line(Prose *prose, size_t used, bool is_sentence)
{
    if (is_sentence)
        write_pause(prose, ".");
    prose->line_is_sentence = prose->line_is_sentence || is_sentence;
    return used;
}

static bool is_task_box(const char *at)
{
    return at[0] == '[' && is_among(at[1], " xX") && at[2] == ']';
}

/* Sets `in_line` once the line's markers are used up. */
static size_t read_line_start(const Reader *reader, const char *at)
{
    Prose *prose = reader->prose;
    if (is_among(*at, " \t\r"))
        return 1;
    size_t markup = prefix_of(at, "-*+_=|:#>`~ \t\r"), digits = prefix_of(at, "0123456789");
    if (markup < LONGEST_PREFIX && must_wait(reader, at + markup))
        return 0;
    bool is_fence = strncmp(at, "```", 3) == 0 || strncmp(at, "~~~", 3) == 0;
    if (is_fence && at[0] == '`') {
        size_t ticks = prefix_of(at, "`"), rest = ticks + strcspn(at + ticks, "`\n");
        if (rest < LONGEST_PREFIX && must_wait(reader, at + rest))
            return 0;
        is_fence = rest >= LONGEST_PREFIX || at[rest] != '`'; /* Else it is code within the line. */
    }
    prose->in_fence = prose->in_fence != is_fence;
    if (is_fence || prose->in_fence || (markup < LONGEST_PREFIX && is_blank(at[markup]))) {
        prose->in_line = prose->skips_line = true;
        return begin_line(prose, 0, true);
    }
    size_t hashes = prefix_of(at, "#");
    if (*at == '>' || (hashes > 0 && at[hashes] == ' ') || (is_among(*at, "-*+") && at[1] == ' '))
        return begin_line(prose, hashes > 0 ? hashes : 1, *at != '>');
    if (*at == '[' && (must_wait(reader, at + 1) || (at[1] != '\0' && must_wait(reader, at + 2))))
        return 0;
    if (prose->line_is_sentence && is_task_box(at))
        return 3;
    bool numbered = digits > 0 && digits <= 2;
    if (numbered && (must_wait(reader, at + digits) || (at[digits] != '\0' && must_wait(reader, at + digits + 1))))
        return 0;
    prose->in_line = true;
    prose->in_row = *at == '|';
    return begin_line(prose, prose->in_row,
                      prose->in_row || (numbered && is_among(at[digits], ".)") && at[digits + 1] == ' '));
}

/* ---- Within a line ---- */

/* A star or an underscore is a word's own only in 2 * 3, 2*3 and snake_case. */
static size_t read_emphasis(const Reader *reader, const char *at)
{
    size_t run = 1;
    while (run < 4 && at[run] == *at)
        run++;
    if (must_wait(reader, at + run))
        return 0;
    char before = reader->prose->previous, after = at[run];
    bool between_digits = isdigit((unsigned char)before) && isdigit((unsigned char)after);
    bool stays = *at == '~'   ? true
                 : *at == '_' ? is_in_word(before) && is_in_word(after)
                              : between_digits || (before == ' ' && after == ' ');
    if (run == 1 && stays)
        return write_bytes(reader->prose, at, 1);
    if (reader->prose->marks_stress && *at != '~' && is_blank(before) && is_in_word(after))
        text_append(&reader->prose->plain, (char[]){PROSE_STRESS}, 1);
    return run;
}

/* Of [label](address), the label is left in the text to be read in its turn. A tag such as [happy] stays whole. */
static size_t read_link(const Reader *reader, char *at)
{
    size_t open = *at == '!' ? 1 : 0;
    if (must_wait(reader, at + open))
        return 0;
    size_t close = open + 1 + (at[open] == '[' ? strcspn(at + open + 1, "[]\n") : 0);
    if (at[open] != '[' || close > LONGEST_LABEL)
        return write_bytes(reader->prose, at, 1);
    if (must_wait(reader, at + close) || (at[close] == ']' && must_wait(reader, at + close + 1)))
        return 0;
    if (at[close] == ']' && open == 0 && at[1] == '^')
        return close + 1;
    if (at[close] != ']' || at[close + 1] != '(')
        return write_bytes(reader->prose, at, 1);
    size_t end = close + 2;
    for (int depth = 1; depth > 0; end++) {
        if (end < LONGEST_ADDRESS && must_wait(reader, at + end))
            return 0;
        if (end >= LONGEST_ADDRESS || at[end] == '\0' || at[end] == '\n')
            break;
        depth += (at[end] == '(') - (at[end] == ')');
    }
    size_t label = close - open - 1;
    memmove(at + end - label, at + open + 1, label);
    return end - label;
}

static size_t read_line_break_tag(const Reader *reader, const char *at)
{
    static const char *const TAGS[] = {"<br>", "<br/>", "<br />"};
    for (size_t i = 0; i < COUNT_OF(TAGS); i++) {
        size_t length = strnlen(at, strlen(TAGS[i]));
        if (strncmp(at, TAGS[i], length) != 0)
            continue;
        if (TAGS[i][length] == '\0') {
            write_pause(reader->prose, ",");
            return length;
        }
        if (!reader->last)
            return 0;
    }
    return write_bytes(reader->prose, at, 1);
}

/* A bar between cells is a pause, and the one that closes the row is nothing. */
static size_t read_bar(const Reader *reader, const char *at)
{
    size_t used = 1 + prefix_of(at + 1, " \t\r");
    if (used < LONGEST_PREFIX && must_wait(reader, at + used))
        return 0;
    if (!is_blank(at[used]))
        write_pause(reader->prose, ",");
    return used;
}

static size_t end_line(Prose *prose)
{
    if (prose->line_is_sentence)
        write_pause(prose, ".");
    write_space(prose);
    prose->in_line = prose->skips_line = prose->in_row = prose->line_is_sentence = false;
    return 1;
}

static size_t read_in_line(const Reader *reader, char *at)
{
    Prose *prose = reader->prose;
    if (*at == '\n')
        return end_line(prose);
    if (prose->skips_line || *at == '`')
        return 1;
    if ((unsigned char)*at <= ' ') {
        write_space(prose);
        return 1;
    }
    if (is_among(*at, "*_~"))
        return read_emphasis(reader, at);
    if (*at == '[' || (*at == '!' && !is_in_word(prose->previous)))
        return read_link(reader, at);
    if (*at == '<')
        return read_line_break_tag(reader, at);
    if (*at == '|' && prose->in_row)
        return read_bar(reader, at);
    if (*at == '\\' && must_wait(reader, at + 1))
        return 0;
    if (*at == '\\' && ispunct((unsigned char)at[1]))
        return 1 + write_bytes(prose, at + 1, 1);
    return write_bytes(prose, at, 1);
}

void prose_add(Prose *prose, const char *text, bool last)
{
    const Reader reader = {prose, last};
    Text *held = &prose->held;
    text_put(held, text);
    size_t done = 0;
    while (done < held->length) {
        char *at = held->bytes + done;
        bool was_in_line = prose->in_line;
        size_t used = was_in_line ? read_in_line(&reader, at) : read_line_start(&reader, at);
        if (used == 0 && prose->in_line == was_in_line)
            break;
        done += used;
        if (used > 0)
            prose->previous = at[used - 1];
    }
    if (done > 0) {
        held->length -= done;
        memmove(held->bytes, held->bytes + done, held->length + 1);
    }
}

void prose_free(Prose *prose)
{
    text_free(&prose->plain);
    text_free(&prose->held);
}
