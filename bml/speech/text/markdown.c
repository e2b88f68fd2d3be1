/* Each reader below gets the text that is left and returns how many bytes it has used: 0 if it must wait for more. */
#include "bml/speech/text/markup.h"
#include "bml/speech/text/prose.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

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

/* As in "> 50%", where a quoted list or year is not meant. */
static bool is_comparison(const char *at)
{
    const char *number = at + 1 + (at[1] == '=');
    number += *number == ' ';
    size_t digits = prefix_of(number, "0123456789");
    bool is_item = is_among(number[digits], ".)") && number[digits + 1] == ' ';
    bool is_year = digits == 4 && at[1] == ' ' && (strncmp(number, "19", 2) == 0 || strncmp(number, "20", 2) == 0);
    return at[1] == '=' || *number == '$' || (digits > 0 && !is_item && !is_year);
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
    bool is_banner = is_fence && *at == '~';
    if (is_fence && !(is_banner && prose->of_format_1)) {
        size_t marks = prefix_of(at, (char[]){*at, '\0'}),
               rest = marks + strcspn(at + marks, (char[]){*at, '\n', '\0'});
        if (rest < LONGEST_PREFIX && must_wait(reader, at + rest))
            return 0;
        is_fence = rest >= LONGEST_PREFIX || at[rest] != *at; /* Else it is code within the line, or a banner. */
    }
    prose->in_fence = prose->in_fence != is_fence;
    if (is_fence || prose->in_fence || (markup < LONGEST_PREFIX && is_blank(at[markup]))) {
        prose->in_line = prose->skips_line = true;
        return begin_line(prose, 0, true);
    }
    size_t hashes = prefix_of(at, "#");
    size_t number = markup + prefix_of(at + markup, "0123456789");
    bool may_compare = *at == '>' && !prose->of_format_1;
    if (may_compare && markup < LONGEST_PREFIX &&
        (must_wait(reader, at + number) || (at[number] != '\0' && must_wait(reader, at + number + 1))))
        return 0;
    if ((*at == '>' && !(may_compare && is_comparison(at))) || (hashes > 0 && at[hashes] == ' ') ||
        (is_among(*at, "-*+") && at[1] == ' '))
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
                      prose->in_row || is_banner || (numbered && is_among(at[digits], ".)") && at[digits + 1] == ' '));
}

/* ---- Within a line ---- */

/* Whether a star closes, within the line, the one at `at`; -1 if that is not known yet. */
static int find_closing_star(const Reader *reader, const char *at)
{
    for (size_t i = 1, run = 0; i < LONGEST_LABEL; i++) {
        if (must_wait(reader, at + i))
            return -1;
        if (at[i] != '*' && run % 2 == 1 && is_blank(at[i - run - 1]) && !is_blank(at[i]))
            return false; /* It opens a pair of its own. */
        if (at[i] != '*' && run % 2 == 1 && !is_blank(at[i - run - 1]) && !isalnum((unsigned char)at[i]))
            return true;
        if (at[i] == '\0' || at[i] == '\n')
            return false;
        run = at[i] == '*' ? run + 1 : 0;
    }
    return true;
}

/* A star is markup only as one of a pair round words, so those of a*b*c and *.txt stay. So does snake_case. */
static size_t read_emphasis(const Reader *reader, const char *at)
{
    Prose *prose = reader->prose;
    size_t run = 1;
    while (run < 4 && at[run] == *at)
        run++;
    if (must_wait(reader, at + run))
        return 0;
    char before = prose->previous, after = at[run];
    bool stays = *at == '_' ? run == 1 && is_in_word(before) && is_in_word(after) : run == 1;
    bool between_digits = isdigit((unsigned char)before) && isdigit((unsigned char)after);
    if (*at == '*' && prose->of_format_1) {
        stays = run == 1 && (between_digits || (before == ' ' && after == ' '));
    } else if (*at == '*' && run == 2) {
        stays = between_digits;
    } else if (*at == '*' && run == 1 && !(isalnum((unsigned char)before) && isalnum((unsigned char)after))) {
        int is_paired = prose->in_italics ? !is_blank(before) : false;
        if (!prose->in_italics && !is_blank(after) && !is_among(after, ".,;:)/"))
            is_paired = find_closing_star(reader, at);
        if (is_paired < 0)
            return 0;
        stays = !is_paired;
    }
    if (stays)
        return write_bytes(prose, at, run);
    prose->in_italics = prose->in_italics != (*at == '*' && run % 2 == 1);
    if (prose->marks_asides && *at == '*' && run == 1)
        text_append(&prose->plain, (char[]){prose->in_italics ? PROSE_ASIDE : PROSE_ASIDE_END}, 1);
    else if (prose->marks_stress && *at != '~' && is_blank(before) && is_in_word(after))
        text_append(&prose->plain, (char[]){PROSE_STRESS}, 1);
    return run;
}

static size_t read_bracket(const Reader *reader, const char *at)
{
    Prose *prose = reader->prose;
    size_t close = 1 + strcspn(at + 1, "()\n");
    if (*at == '(' && close < LONGEST_LABEL && must_wait(reader, at + close))
        return 0;
    bool opens = *at == '(' && close < LONGEST_LABEL && at[close] == ')';
    text_append(&prose->plain, (char[]){PROSE_ASIDE}, opens);
    write_bytes(prose, at, 1);
    text_append(&prose->plain, (char[]){PROSE_ASIDE_END}, *at == ')');
    prose->in_brackets = opens;
    return 1;
}

/* As in [look:big_red_], whose name is not Markdown. */
static bool is_direction(const char *at, size_t close)
{
    size_t name = 1;
    while (isalpha((unsigned char)at[name]))
        name++;
    for (size_t i = name; i < close; i++)
        if ((unsigned char)at[i] < ' ')
            return false;
    return at[close] == ']' && name > 1 && at[name] == ':' && !is_among(at[name + 1], " /");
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
    if (open == 0 && !reader->prose->keeps_tags && is_direction(at, close))
        return write_bytes(reader->prose, at, close + 1);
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

static bool follows_article(const Prose *prose)
{
    const char *text = text_string(&prose->plain), *end = text + prose->plain.length - ends_in_space(&prose->plain);
    const char *word = end;
    while (word > text && isalpha((unsigned char)word[-1]))
        word--;
    size_t length = (size_t)(end - word);
    return (length == 3 && strncasecmp(word, "the", 3) == 0) ||
           (length > 0 && length <= 2 && strncasecmp(word, "an", length) == 0);
}

/* Within a sentence a tag such as <script> is being spoken of. One of reasoning is only after "the", "a" or a quote. */
static bool hides_content(const Prose *prose, const char *at, const Markup *markup)
{
    if (prose->previous == '\n' || prose->last_mark == '\0' || is_among(prose->last_mark, ".!?]") || at[1] == '!')
        return true;
    return string_starts_with(markup->closer, "</think") && !is_among(prose->previous, "\"'") &&
           !follows_article(prose);
}

/* In milliseconds, since the locale may have another decimal mark. */
static void write_break(Prose *prose, float seconds)
{
    text_printf(&prose->plain, "[pause:%dms]", (int)(seconds * 1000 + 0.5F));
}

static size_t read_tag(const Reader *reader, const char *at)
{
    Prose *prose = reader->prose;
    bool is_kept = prose->keeps_tags && strncmp(at, "<br", strnlen(at, strlen("<br"))) != 0;
    Markup markup = is_kept ? (Markup){.kind = MARKUP_NONE} : markup_at(at);
    if (markup.kind == MARKUP_UNFINISHED && !reader->last)
        return 0;
    if (prose->keeps_tags && markup.kind != MARKUP_LINE_BREAK)
        return write_bytes(prose, at, 1);
    if (markup.kind == MARKUP_HIDDEN && hides_content(prose, at, &markup))
        prose->closer = markup.closer;
    else if (strncasecmp(at, "</think>", strlen("</think>")) == 0 && prose->previous == '\n')
        text_clear(&prose->plain); /* Some models' templates open it for them. */
    else if (markup.kind == MARKUP_PAUSE)
        write_break(prose, markup.seconds);
    else if (markup.kind == MARKUP_LINE_BREAK || markup.kind == MARKUP_BLOCK)
        write_pause(prose, markup.kind == MARKUP_BLOCK ? "." : ",");
    else if (markup.kind == MARKUP_ENTITY && strcmp(markup.character, " ") == 0)
        write_space(prose);
    else if (markup.kind == MARKUP_ENTITY)
        write_bytes(prose, markup.character, strlen(markup.character));
    else if (markup.kind != MARKUP_INLINE)
        return write_bytes(prose, at, 1);
    return markup.length;
}

static size_t read_hidden(const Reader *reader, const char *at)
{
    Prose *prose = reader->prose;
    size_t length = strnlen(at, strlen(prose->closer));
    if (strncasecmp(at, prose->closer, length) != 0)
        return 1;
    if (prose->closer[length] != '\0')
        return reader->last ? length : 0;
    prose->closer = NULL;
    write_space(prose);
    return length;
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
    prose->in_code = prose->in_italics = prose->in_brackets = false;
    return 1;
}

static size_t read_in_line(const Reader *reader, char *at)
{
    Prose *prose = reader->prose;
    if (prose->closer != NULL)
        return read_hidden(reader, at);
    if (*at == '\n')
        return end_line(prose);
    prose->in_code = prose->in_code != (*at == '`' && prose->previous != '`');
    if (prose->skips_line || *at == '`')
        return 1;
    if ((unsigned char)*at <= ' ') {
        write_space(prose);
        return 1;
    }
    if (prose->in_code && !prose->of_format_1)
        return write_bytes(prose, at, 1);
    if (is_among(*at, "*_~"))
        return read_emphasis(reader, at);
    if (*at == '[' || (*at == '!' && !is_in_word(prose->previous)))
        return read_link(reader, at);
    if (prose->marks_asides && (*at == '(' ? !is_in_word(prose->previous) : *at == ')' && prose->in_brackets))
        return read_bracket(reader, at);
    if (*at == '<' || *at == '&')
        return read_tag(reader, at);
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
