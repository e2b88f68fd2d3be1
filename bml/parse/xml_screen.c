/* One quick pass over the markup before libxml2 sees it. */
#include "bml/parse/xml.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

static bool starts_with(const char *text, const char *prefix)
{
    return strncasecmp(text, prefix, strlen(prefix)) == 0;
}

static char *skip_past(char *at, const char *closer)
{
    char *end = strstr(at, closer);
    return end != NULL ? end + strlen(closer) : at + strlen(at);
}

/* Stops past the tag's end, or else at the next tag with `quote` set to any that is still open. */
static char *skip_tag(char *at, int *attributes, char *quote)
{
    for (at++; *at != '\0' && *at != '<'; at++) {
        if (*quote != '\0') {
            if (*at == *quote)
                *quote = '\0';
        } else if (*at == '"' || *at == '\'') {
            *quote = *at;
        } else if (*at == '=') {
            ++*attributes;
        } else if (*at == '>') {
            return at + 1;
        }
    }
    return at;
}

/* libxml2 would blame whatever follows a tag that has no end, often on a later line. */
static bool tag_is_ended(const char *text, const char *tag, const char *end, char quote, Problem *problem)
{
    const char *name = tag + 1 + (tag[1] == '/');
    if ((quote == '\0' && end[-1] == '>') || !isalpha((unsigned char)*name))
        return true;
    int length = (int)(name - tag) + (int)strspn(name, "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz:");
    const char *hint = quote != '\0'   ? "a closing quote is missing, or a value holds a bare <"
                       : tag[1] == '/' ? "end it with >"
                                       : "end it with /> or >";
    bool is_text = tag[1] != '/' && memchr(tag, '=', (size_t)(end - tag)) == NULL;
    char cause[PROBLEM_MESSAGE_SIZE];
    snprintf(cause, sizeof cause, "the tag %.*s has no end; %s%s", length < 64 ? length : 64, tag, hint,
             is_text ? ", or write < as &lt; if this is text" : "");
    return problem_set_at(problem, text, (size_t)(tag - text), "", cause);
}

static char *skip_instruction(char *at, int depth)
{
    char *end = skip_past(at + 2, "?>");
    if (depth == 0 && starts_with(at, "<?xml") && strchr(" \t\r\n", at[5]) != NULL && end[-1] == '>')
        for (; at < end; at++)
            *at = *at == '\n' ? '\n' : ' ';
    return end;
}

/* Old Macs end lines with a lone CR, which libxml2 would not count. */
static void mend_lone_returns(char *text)
{
    for (char *at = strchr(text, '\r'); at != NULL; at = strchr(at + 1, '\r'))
        if (at[1] != '\n')
            *at = '\n';
}

/* libxml2 takes quadratic time over the attributes of one element. */
static bool tag_is_within(const ParseLimits *limits, int attributes, int depth, const char *text, size_t offset,
                          Problem *problem)
{
    char cause[PROBLEM_MESSAGE_SIZE];
    if (attributes > limits->attributes)
        snprintf(cause, sizeof cause, "this element is past the limit of %d attributes (limits.attributes)",
                 limits->attributes);
    else if (depth > limits->depth)
        snprintf(cause, sizeof cause, "elements nest past the limit of %d (limits.depth); is one left open?",
                 limits->depth);
    else
        return true;
    return problem_set_at(problem, text, offset, "", cause);
}

bool xml_screen(char *text, size_t length, const ParseLimits *limits, TagLines *lines, Problem *problem)
{
    if (strlen(text) < length)
        return problem_set_at(problem, text, strlen(text), "",
                              "a NUL byte; this is not text, or is UTF-16 with no BOM: save it as UTF-8");
    mend_lone_returns(text);
    int line = 1, depth = 0;
    const char *counted = text;
    for (char *at = strchr(text, '<'); at != NULL; at = strchr(at, '<')) {
        size_t offset = (size_t)(at - text);
        int attributes = 0;
        char quote = '\0';
        if (at[1] == '!') {
            if (starts_with(at, "<!DOCTYPE"))
                return problem_set_at(problem, text, offset, "", "a DOCTYPE is refused, for safety; delete it");
            at = starts_with(at, "<!--")        ? skip_past(at + 4, "-->")
                 : starts_with(at, "<![CDATA[") ? skip_past(at, "]]>")
                                                : at + 1;
        } else if (at[1] == '?') {
            at = skip_instruction(at, depth);
        } else if (at[1] == '/') {
            depth--;
            at = skip_tag(at, &attributes, &quote);
            if (!tag_is_ended(text, text + offset, at, quote, problem))
                return false;
        } else {
            for (; counted < at; counted++)
                line += *counted == '\n';
            LIST_ADD(*lines) = line;
            at = skip_tag(at, &attributes, &quote);
            depth += at - text < 2 || at[-2] != '/';
            if (!tag_is_within(limits, attributes, depth, text, offset, problem) ||
                !tag_is_ended(text, text + offset, at, quote, problem))
                return false;
        }
    }
    return true;
}
