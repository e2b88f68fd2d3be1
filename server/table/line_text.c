#include "server/table/line_text.h"

#include "server/table/grid.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unicode/uchar.h>

enum { LONGEST_TAG = 400, MOST_NAME_WORDS = 3 };

static const char STALE_TRANSLATION[] = "(NEEDS UPDATE) "; /* Yarn's editor writes it */

/* Such as [wave size=2], [/wave], <sprite=1> or </>. */
typedef struct {
    size_t length; /* 0 if it is none */
    const char *name;
    const char *properties; /* all that follows the name */
    bool closes, is_empty;
} Tag;

static Tag tag_at(Arena *arena, const char *at)
{
    if (*at != '[' && *at != '<')
        return (Tag){0};
    char closer = *at == '[' ? ']' : '>';
    size_t end = 1;
    for (bool quoted = false; at[end] != closer || quoted; end++) {
        if (at[end] == '\0' || end == LONGEST_TAG || (at[end] == *at && !quoted))
            return (Tag){0};
        quoted ^= at[end] == '"';
    }
    Tag tag = {.length = end + 1, .closes = at[1] == '/', .is_empty = end > 2 && at[end - 1] == '/'};
    const char *name = at + 1 + tag.closes, *after = name;
    while (isalnum((unsigned char)*after) || (unsigned char)*after > 127 || strchr("_-.#", *after) != NULL)
        after++;
    if (isdigit((unsigned char)*name) || strchr(" =/]>", *after) == NULL || (after == name && after != at + end))
        return (Tag){0};
    tag.name = arena_substring(arena, name, (size_t)(after - name));
    tag.properties = arena_substring(arena, after, (size_t)(at + end - after));
    return tag;
}

/* The value after the next "=", with or without quotes; or NULL. */
static const char *next_value(Arena *arena, const char *properties)
{
    const char *value = properties != NULL ? strchr(properties, '=') : NULL;
    if (value == NULL)
        return NULL;
    value += 1 + strspn(value + 1, " ");
    return *value == '"' ? arena_substring(arena, value + 1, strcspn(value + 1, "\""))
                         : arena_substring(arena, value, strcspn(value, " /"));
}

/* ---- Speakers ---- */

static bool looks_like_a_name(const char *name)
{
    size_t words = 0, length = strlen(name);
    for (size_t at = 0, step; at < length; at += step) {
        uint32_t code;
        step = utf8_decode(name + at, length - at, &code);
        words += at == 0 || code == ' ';
        bool starts_well = u_isalpha((UChar32)code) && !u_islower((UChar32)code);
        bool continues = u_hasBinaryProperty((UChar32)code, UCHAR_ID_CONTINUE) || strchr(" .'-", name[at]) != NULL;
        if (step == 0 || !(at == 0 ? starts_well : continues))
            return false;
    }
    return words > 0 && words <= MOST_NAME_WORDS;
}

/* The first that is neither escaped nor in brackets; or NULL. */
static const char *find_colon(const char *line)
{
    int depth = 0;
    for (const char *at = line; *at != '\0'; at += *at == '\\' && at[1] != '\0' ? 2 : 1) {
        depth += (*at == '[' || *at == '{') - (depth > 0 && (*at == ']' || *at == '}'));
        if (*at == ':' && depth == 0)
            return at > line && isdigit((unsigned char)at[-1]) && isdigit((unsigned char)at[1]) ? NULL : at;
    }
    return NULL;
}

static bool is_in_capitals(const char *name)
{
    while (*name != '\0' && !islower((unsigned char)*name) && (unsigned char)*name < 128)
        name++;
    return *name == '\0';
}

SpeakerPrefix line_speaker(Arena *arena, const char *line, bool is_yarn)
{
    if (is_yarn && string_starts_with(line, STALE_TRANSLATION))
        line += strlen(STALE_TRANSLATION);
    Tag tag = tag_at(arena, line);
    if (tag.length > 0 && strcmp(tag.name, "character") == 0 && !tag.closes)
        return (SpeakerPrefix){next_value(arena, tag.properties), line};
    const char *colon = find_colon(line);
    if (colon == NULL)
        return (SpeakerPrefix){NULL, line};
    const char *name = grid_trimmed(arena, line, (size_t)(colon - line)), *rest = colon + 1 + strspn(colon + 1, " ");
    if (is_yarn)
        return (SpeakerPrefix){name, rest};
    if (strchr(name, '(') != NULL && name[strlen(name) - 1] == ')')
        name = grid_trimmed(arena, name, strcspn(name, "("));
    if (!looks_like_a_name(name) || string_starts_with(rest, "//"))
        return (SpeakerPrefix){NULL, line};
    const char *direction_end = *rest == '(' && is_in_capitals(name) ? strchr(rest, ')') : NULL;
    return (SpeakerPrefix){name, direction_end != NULL ? direction_end + 1 : rest};
}

/* ---- Markup ---- */

typedef struct {
    Arena scratch;
    const FaceConfig *face;
    Text out;
    const char *variable;
    size_t variable_length;
} Stripping;

/* In square brackets, `say` would take words for a tag. */
static void put_literal(Text *out, const char *text, size_t length)
{
    for (size_t i = 0; i < length; i++) {
        bool is_blank = (unsigned char)text[i] <= ' ';
        if (!is_blank)
            text_append(out, text[i] == '[' ? "(" : text[i] == ']' ? ")" : &text[i], 1);
        else if (out->length > 0 && out->bytes[out->length - 1] != ' ')
            text_put(out, " ");
    }
}

static size_t note_variable(Stripping *stripping, const char *at, size_t length)
{
    if (stripping->variable == NULL) {
        stripping->variable = at;
        stripping->variable_length = length;
    }
    return length;
}

/* Yarn's select, plural and ordinal say their "other" form, or else their first. */
static void put_choice(Stripping *stripping, const Tag *tag)
{
    const char *other = strstr(tag->properties, " other"), *value = strchr(tag->properties, '=');
    const char *form = next_value(&stripping->scratch, other != NULL ? other : value != NULL ? value + 1 : NULL);
    for (; form != NULL && *form != '\0'; form++)
        put_literal(&stripping->out, form, *form != '%');
}

/* Yarn counts a whole number in milliseconds, and any other in seconds. */
static void put_pause(Stripping *stripping, const Tag *tag)
{
    const char *value = next_value(&stripping->scratch, tag->properties);
    double seconds = value == NULL ? 1 : strtod(value, NULL) / (strchr(value, '.') != NULL ? 1 : 1000);
    text_put(&stripping->out, "[pause:");
    text_number(&stripping->out, fmin(fmax(seconds, 0), 10), 3);
    text_put(&stripping->out, "]");
}

/* Each of these takes what starts at `at`, and returns its length; or 0 to leave it as it is. */

static size_t take_tag(Stripping *stripping, const char *at)
{
    Arena *scratch = &stripping->scratch;
    Tag tag = tag_at(scratch, at);
    if (tag.length == 0 || tag.closes || strcmp(tag.name, "break") == 0)
        return tag.closes ? tag.length : 0;
    bool is_square = *at == '[';
    const char *content = at + tag.length;
    const char *closer = strstr(content, arena_printf(scratch, is_square ? "[/%s]" : "</%s>", tag.name));
    if (closer != NULL && name_is_among(tag.name, NAMES("nomarkup", "noparse", "character", "img"))) {
        if (string_starts_with(tag.name, "no"))
            put_literal(&stripping->out, content, (size_t)(closer - content));
        return (size_t)(closer - at);
    }
    const char *as_emotion = arena_printf(scratch, "[%s]", tag.name);
    bool is_markup = closer != NULL || tag.is_empty || strchr(tag.properties, '=') != NULL ||
                     strstr(content, is_square ? "[/]" : "</>") != NULL ||
                     (!is_square && (tag.length == strlen("<>") || tag.name[0] == '#'));
    if (name_is_among(tag.name, NAMES("br", "p", "lb", "rb"))) {
        put_literal(&stripping->out, tag.name[1] != 'b' ? " " : tag.name[0] == 'l' ? "[" : "]", 1);
    } else if (is_markup && name_is_among(tag.name, NAMES("select", "plural", "ordinal"))) {
        put_choice(stripping, &tag);
        note_variable(stripping, at, tag.length);
    } else if (is_markup && strcmp(tag.name, "pause") == 0) {
        put_pause(stripping, &tag);
    } else if (is_markup && stripping->face != NULL && face_read_tag(stripping->face, as_emotion, &(Feeling){0}) > 0) {
        text_put(&stripping->out, as_emotion);
    } else if (!is_markup && !name_is_among(tag.name, NAMES("b", "i", "u", "s"))) {
        return 0;
    }
    return tag.length;
}

static size_t nested_length(const char *at, char opener, char closer)
{
    int depth = 0;
    for (size_t i = 0; at[i] != '\0' && i < LONGEST_TAG; i++)
        if ((depth += (at[i] == opener) - (at[i] == closer)) == 0)
            return i + 1;
    return 0;
}

/* {0}, Unity's {count:plural:{} hat|{} hats}, Unreal's {n}|plural(one=hat,other=hats), and Godot's %s. */
static size_t take_variable(Stripping *stripping, const char *at)
{
    if (at[0] == '%' && (at[1] == 's' || at[1] == 'd') && !isalpha((unsigned char)at[2]))
        return note_variable(stripping, at, 2);
    size_t length = *at == '{' ? nested_length(at, '{', '}') : 0;
    if (length > 0 && at[length] == '|') {
        size_t open = length + 1 + strspn(at + length + 1, "abcdefghijklmnopqrstuvwxyz");
        size_t forms = at[open] == '(' ? nested_length(at + open, '(', ')') : 0;
        length = forms > 0 ? open + forms : length;
    }
    return length > 0 ? note_variable(stripping, at, length) : 0;
}

static size_t take_escape(Stripping *stripping, const char *at)
{
    if (at[0] != '\\' || at[1] == '\0' || !(ispunct((unsigned char)at[1]) || strchr("nrt", at[1]) != NULL))
        return 0;
    put_literal(&stripping->out, isalpha((unsigned char)at[1]) ? " " : at + 1, 1);
    return 2;
}

/* "Hello, {0}!" must not become "Hello, !". */
static void close_gap(Text *out, char next)
{
    if (next == '\0' || strchr(".,;:!?", next) != NULL)
        while (out->length > 0 && strchr(" ,", out->bytes[out->length - 1]) != NULL)
            out->bytes[--out->length] = '\0';
}

PlainLine line_without_markup(Arena *arena, const char *line, const FaceConfig *face)
{
    Stripping stripping = {.face = face};
    for (size_t taken; *line != '\0'; line += taken) {
        arena_reset(&stripping.scratch);
        if ((taken = take_variable(&stripping, line)) > 0) {
            close_gap(&stripping.out, line[taken]);
            taken += stripping.out.length == 0 && line[taken] == ',';
        } else if ((taken = take_escape(&stripping, line)) == 0 && (taken = take_tag(&stripping, line)) == 0) {
            taken = 1;
            if (*line == '[' || *line == ']')
                text_append(&stripping.out, line, 1);
            else
                put_literal(&stripping.out, line, 1);
        }
    }
    PlainLine plain = {grid_trimmed(arena, text_string(&stripping.out), stripping.out.length), NULL};
    if (stripping.variable != NULL)
        plain.variable = arena_substring(arena, stripping.variable, stripping.variable_length);
    text_free(&stripping.out);
    arena_free(&stripping.scratch);
    return plain;
}
