#include "bml/speech/text/markup.h"

#include "bml/speech/speech.h"

#include <ctype.h>
#include <libxml/HTMLparser.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unicode/utf8.h>

/* Bytes. Anything longer is taken for words, which bounds what a stream holds back. */
enum { LONGEST_TAG = 400, LONGEST_ENTITY = 10 };

static const char *const HIDDEN[] = {"</think>",      "</thinking>", "</thought>", "</reasoning>", "</reflection>",
                                     "</scratchpad>", "</script>",   "</style>",   "</tool_call>"};

static bool is_named(const char *name, size_t length, const char *const *names)
{
    while (*names != NULL && (strlen(*names) != length || strncasecmp(name, *names, length) != 0))
        names++;
    return *names != NULL;
}

static float pause_of(const char *tag, size_t length)
{
    static const struct {
        const char *strength;
        float seconds;
    } STRENGTHS[] = {{"none", 0}, {"x-weak", 0.1F}, {"weak", 0.2F}, {"x-strong", 1.2F}, {"strong", 0.7F}};
    const char *at = memmem(tag, length, "time=", strlen("time="));
    if (at == NULL) {
        for (size_t i = 0; i < COUNT_OF(STRENGTHS); i++)
            if (memmem(tag, length, STRENGTHS[i].strength, strlen(STRENGTHS[i].strength)) != NULL)
                return STRENGTHS[i].seconds;
        return USUAL_PAUSE;
    }
    at += strlen("time=");
    at += strspn(at, "\"' ");
    char *end;
    double seconds = strtod(at, &end);
    seconds /= strncmp(end + strspn(end, " "), "ms", 2) == 0 ? 1000 : 1;
    return end == at ? USUAL_PAUSE : (float)fmin(fmax(seconds, 0), LONGEST_PAUSE);
}

static Markup classify_tag(const char *tag, size_t length, const char *name, size_t name_length)
{
    bool closes = tag[1] == '/', is_empty = tag[length - 2] == '/';
    for (size_t i = 0; i < COUNT_OF(HIDDEN) && !closes && !is_empty; i++)
        if (strlen(HIDDEN[i]) == name_length + 3 && strncasecmp(name, HIDDEN[i] + 2, name_length) == 0)
            return (Markup){.kind = MARKUP_HIDDEN, .length = length, .closer = HIDDEN[i]};
    if (!closes && is_named(name, name_length, NAMES("break")))
        return (Markup){.kind = MARKUP_PAUSE, .length = length, .seconds = pause_of(tag, length)};
    if (is_named(name, name_length, NAMES("br", "td", "th")))
        return (Markup){.kind = MARKUP_LINE_BREAK, .length = length};
    if (is_named(name, name_length,
                 NAMES("p", "div", "li", "ul", "ol", "tr", "table", "thead", "tbody", "hr", "h1", "h2", "h3", "h4",
                       "h5", "h6", "blockquote", "pre", "details", "summary")))
        return (Markup){.kind = MARKUP_BLOCK, .length = length};
    bool is_known = is_named(name, name_length,
                             NAMES("a", "b", "i", "u", "s", "em", "strong", "span", "code", "kbd", "mark", "small",
                                   "sub", "sup", "del", "ins", "cite", "q", "speak", "emphasis", "prosody", "voice",
                                   "answer", "response", "output", "final"));
    bool has_attributes = memchr(tag, '=', length) != NULL;
    return is_known || closes || is_empty || has_attributes ? (Markup){.kind = MARKUP_INLINE, .length = length}
                                                            : (Markup){0};
}

static const char *skip_name(const char *at, const char *limit)
{
    while (at < limit && (isalnum((unsigned char)*at) || *at == '-' || *at == '_' || *at == ':'))
        at++;
    return at;
}

/* Each attribute must have a value, so "x <y and z> 3" is no tag. */
static Markup read_tag(const char *tag)
{
    const char *limit = tag + strnlen(tag, LONGEST_TAG), *name = tag + 1 + (tag[1] == '/');
    const char *name_end = isalpha((unsigned char)*name) ? skip_name(name, limit) : name, *at = name_end;
    while (name_end > name && at < limit && *at == ' ') {
        const char *key = at + 1;
        at = skip_name(key, limit);
        if (at == key)
            continue;
        if (at == limit || *at != '=')
            return (Markup){.kind = *at == '\0' ? MARKUP_UNFINISHED : MARKUP_NONE};
        char quote = *++at;
        bool is_quoted = quote == '"' || quote == '\'';
        for (at += is_quoted; at < limit && (is_quoted ? *at != quote : strchr(" />", *at) == NULL);)
            at++;
        at += is_quoted && at < limit;
    }
    at += name_end > name && at < limit && *at == '/';
    if (name_end > name && at < limit && *at == '>')
        return classify_tag(tag, (size_t)(at + 1 - tag), name, (size_t)(name_end - name));
    return (Markup){.kind = *at == '\0' ? MARKUP_UNFINISHED : MARKUP_NONE};
}

static Markup read_entity(const char *text)
{
    char name[LONGEST_ENTITY + 1] = "";
    size_t length = 0;
    for (; length < LONGEST_ENTITY && (isalnum((unsigned char)text[1 + length]) || text[1 + length] == '#'); length++)
        name[length] = text[1 + length];
    if (text[1 + length] != ';')
        return (Markup){.kind = text[1 + length] == '\0' ? MARKUP_UNFINISHED : MARKUP_NONE};
    const htmlEntityDesc *entity = htmlEntityLookup((const xmlChar *)name);
    unsigned long code = entity != NULL ? entity->value : 0;
    if (name[0] == '#')
        code = tolower((unsigned char)name[1]) == 'x' ? strtoul(name + 2, NULL, 16) : strtoul(name + 1, NULL, 10);
    if (code < ' ' || code > 0x10FFFF || !U_IS_UNICODE_CHAR((UChar32)code))
        return (Markup){0};
    Markup markup = {.kind = MARKUP_ENTITY, .length = length + 2};
    size_t size = 0;
    U8_APPEND_UNSAFE(markup.character, size, code);
    return markup;
}

Markup markup_at(const char *text)
{
    if (*text == '&')
        return read_entity(text);
    size_t length = strnlen(text, strlen("<!--"));
    if (length > 0 && strncmp(text, "<!--", length) == 0)
        return length < strlen("<!--") ? (Markup){.kind = MARKUP_UNFINISHED}
                                       : (Markup){.kind = MARKUP_HIDDEN, .length = length, .closer = "-->"};
    return *text == '<' ? read_tag(text) : (Markup){0};
}
