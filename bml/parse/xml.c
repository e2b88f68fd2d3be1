/* The only file that knows libxml2. */
#include "bml/parse/xml.h"

#include <libxml/SAX2.h>
#include <libxml/parser.h>
#include <libxml/tree.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unicode/ucnv.h>
#include <unicode/ustring.h>

/* It lets a file hold several roots. It has a line to itself, so columns stay true and lines are off by one. */
#define WRAPPER "gestus-document"

/* Every name costs a search of the namespaces in force, and a look at its URI. */
enum { MOST_NAMESPACES = 128, LONGEST_URI = 256 };
enum { LONGEST_DECLARATION = 200 };

#if LIBXML_VERSION >= 21200
typedef const xmlError *ErrorReport;
#else
typedef xmlError *ErrorReport;
#endif

typedef struct {
    Arena *arena;
    Problem *problem;
    TagLines lines;
    size_t next_tag;
    Text text;
    size_t given; /* bytes of it that libxml2 has */
} Reader;

void parse_prepare(void)
{
    xmlInitParser();
}

static Problem *problem_of(void *context)
{
    return ((Reader *)((xmlParserCtxt *)context)->_private)->problem;
}

static const char *hint_for(int code)
{
    switch (code) {
    case XML_ERR_ENTITYREF_SEMICOL_MISSING:
    case XML_ERR_NAME_REQUIRED:
        return "write & as &amp; and < as &lt; in text";
    case XML_ERR_UNDECLARED_ENTITY:
        return "XML knows only &amp; &lt; &gt; &quot; &apos; and numbers such as &#233;";
    case XML_ERR_ATTRIBUTE_NOT_STARTED:
    case XML_ERR_ATTRIBUTE_WITHOUT_VALUE:
        return "write each attribute as name=\"value\", with straight quotes";
    case XML_ERR_LT_IN_ATTRIBUTE:
    case XML_ERR_ATTRIBUTE_NOT_FINISHED:
        return "a closing quote may be missing before this";
    case XML_ERR_SPACE_REQUIRED:
    case XML_ERR_GT_REQUIRED:
        return "put a space between attributes, and end the tag with > or />";
    case XML_ERR_ATTRIBUTE_REDEFINED:
        return "keep one of the two";
    case XML_ERR_COMMENT_NOT_FINISHED:
    case XML_ERR_HYPHEN_IN_COMMENT:
        return "a comment ends with --> and cannot hold --";
    case XML_ERR_INVALID_CHAR:
        return "remove the control character";
    default:
        return "check the tags and quotes just before this";
    }
}

static void describe_mismatch(ErrorReport error, char *cause, size_t size)
{
    const char *opened = error->str1, *closed = error->str2;
    if (strcmp(opened, WRAPPER) == 0)
        snprintf(cause, size, "</%.64s> closes nothing; delete it", closed);
    else if (strcmp(closed, WRAPPER) == 0)
        snprintf(cause, size, "<%.64s> on line %d is never closed; add </%.64s>", opened, error->int1 - 1, opened);
    else
        snprintf(cause, size,
                 "found </%.64s> while <%.64s> from line %d is open; close that with </%.64s> or />, or delete this",
                 closed, opened, error->int1 - 1, opened);
}

/* An undeclared prefix is reported too, but only a fatal error means that the document is malformed. */
static void on_error(void *context, ErrorReport error)
{
    Problem *problem = problem_of(context);
    if (error->level != XML_ERR_FATAL || problem->found)
        return;
    char cause[PROBLEM_MESSAGE_SIZE];
    const char *message = error->message != NULL ? error->message : "not XML";
    if (error->code == XML_ERR_TAG_NAME_MISMATCH && error->str1 != NULL && error->str2 != NULL)
        describe_mismatch(error, cause, sizeof cause);
    else
        snprintf(cause, sizeof cause, "%.*s; %s", (int)strcspn(message, "\n"), message, hint_for(error->code));
    problem->column = error->int2;
    problem_set(problem, error->line > 1 ? error->line - 1 : 1, "malformed XML at column %d: %s", error->int2, cause);
}

static Space space_of(const char *prefix, size_t prefix_length, const char *uri)
{
    static const struct {
        const char *prefix, *uri_part;
        Space space;
    } KNOWN[] = {
        {"bml", "bml-initiative.org", SPACE_CORE},     {"ext", "mindmakers.org", SPACE_CORE},
        {"gestus", "urn:gestus:", SPACE_CORE},         {"xml", "w3.org", SPACE_CORE},
        {"bmla", "asap-project.org/bmla", SPACE_ASAP}, {"bmlt", "utwente.nl/bmlt", SPACE_ASAP},
        {"sbm", "ict.usc.edu", SPACE_SMARTBODY},       {"greta", "greta", SPACE_GRETA},
    };
    if (prefix_length == 0 && uri[0] == '\0')
        return SPACE_CORE;
    for (size_t i = 0; i < COUNT_OF(KNOWN); i++)
        if (strstr(uri, KNOWN[i].uri_part) != NULL)
            return KNOWN[i].space;
    for (size_t i = 0; i < COUNT_OF(KNOWN); i++)
        if (strlen(KNOWN[i].prefix) == prefix_length && strncmp(prefix, KNOWN[i].prefix, prefix_length) == 0)
            return KNOWN[i].space;
    return SPACE_FOREIGN;
}

static const char *uri_of(const xmlNs *ns)
{
    return ns != NULL && ns->href != NULL ? (const char *)ns->href : "";
}

static void check_namespaces(const xmlNode *node, int line, Problem *problem)
{
    for (const xmlNs *ns = node->nsDef; ns != NULL; ns = ns->next)
        if (strlen(uri_of(ns)) > LONGEST_URI)
            problem_set(problem, line, "a namespace's URI is past the limit of %d bytes", LONGEST_URI);
    int count = 0;
    for (; node != NULL && node->type == XML_ELEMENT_NODE; node = node->parent)
        for (const xmlNs *ns = node->nsDef; ns != NULL; ns = ns->next)
            count++;
    if (count > MOST_NAMESPACES)
        problem_set(problem, line, "this element and those around it are past the limit of %d namespaces",
                    MOST_NAMESPACES);
}

static void on_start_tag(void *context, const xmlChar *name, const xmlChar *prefix, const xmlChar *uri,
                         int namespace_count, const xmlChar **namespaces, int attribute_count, int defaulted,
                         const xmlChar **attributes)
{
    xmlSAX2StartElementNs(context, name, prefix, uri, namespace_count, namespaces, attribute_count, defaulted,
                          attributes);
    const xmlNode *node = ((xmlParserCtxt *)context)->node;
    if (namespace_count > 0 && node != NULL)
        check_namespaces(node, xmlSAX2GetLineNumber(context) - 1, problem_of(context));
}

/* After an error libxml2 reads on, into text that xml_screen took for a comment. So the text ends at the first. */
static int give_text(void *context, char *buffer, int room)
{
    Reader *reader = context;
    size_t left = reader->problem->found ? 0 : reader->text.length - reader->given;
    size_t length = left < (size_t)room ? left : (size_t)room;
    memcpy(buffer, reader->text.bytes + reader->given, length);
    reader->given += length;
    return (int)length;
}

/* A declared prefix is in `ns`; an undeclared one is still part of `name`. */
static Space read_name(Arena *arena, const xmlChar *name, const xmlNs *ns, const char **local, const char **written)
{
    if (ns != NULL && ns->prefix != NULL)
        *written = arena_printf(arena, "%s:%s", (const char *)ns->prefix, (const char *)name);
    else
        *written = arena_string(arena, (const char *)name);
    const char *colon = strchr(*written, ':');
    *local = colon != NULL ? colon + 1 : *written;
    return space_of(*written, colon != NULL ? (size_t)(colon - *written) : 0, uri_of(ns));
}

static const char *read_value(Arena *arena, const xmlAttr *attribute)
{
    const xmlNode *text = attribute->children;
    const char *value = text != NULL && text->content != NULL ? (const char *)text->content : "";
    value += strspn(value, " \t\r\n");
    size_t length = strlen(value);
    while (length > 0 && strchr(" \t\r\n", value[length - 1]) != NULL)
        length--;
    return arena_substring(arena, value, length);
}

static void read_attributes(Arena *arena, const xmlNode *node, Element *element)
{
    Attribute **tail = &element->attributes;
    for (const xmlAttr *source = node->properties; source != NULL; source = source->next) {
        Attribute *attribute = *tail = arena_alloc(arena, 1, sizeof *attribute);
        attribute->space = read_name(arena, source->name, source->ns, &attribute->name, &attribute->written);
        attribute->value = read_value(arena, source);
        tail = &attribute->next;
    }
}

static void read_children(Reader *reader, const xmlNode *node, Element *parent)
{
    Element **tail = &parent->children;
    for (const xmlNode *child = node->children; child != NULL; child = child->next) {
        if (child->type != XML_ELEMENT_NODE && child->type != XML_TEXT_NODE)
            continue;
        Element *element = *tail = arena_alloc(reader->arena, 1, sizeof *element);
        tail = &element->next;
        if (child->type == XML_TEXT_NODE) {
            element->text = arena_string(reader->arena, (const char *)child->content);
            element->line = parent->line;
            continue;
        }
        element->space = read_name(reader->arena, child->name, child->ns, &element->name, &element->written);
        bool is_block = name_matches(element->name, "bml"), inherits = strcmp(uri_of(child->ns), uri_of(node->ns)) == 0;
        element->is_draft = is_block && strstr(uri_of(child->ns), "mindmakers") != NULL;
        /* A block's own default namespace counts as core, even if it is misspelt. */
        if (element->space == SPACE_FOREIGN && element->name == element->written)
            element->space = is_block ? SPACE_CORE : inherits ? parent->space : SPACE_FOREIGN;
        element->line = reader->next_tag < reader->lines.count ? reader->lines.items[reader->next_tag++] : 0;
        read_attributes(reader->arena, child, element);
        read_children(reader, child, element);
    }
}

static Element *read_document(Reader *reader)
{
    xmlParserCtxt *context = xmlNewParserCtxt();
    if (context == NULL)
        abort();
    context->_private = reader;
    context->sax->serror = on_error;
    context->sax->startElementNs = on_start_tag;
    int options = XML_PARSE_NONET | XML_PARSE_BIG_LINES | XML_PARSE_NOCDATA | XML_PARSE_COMPACT;
    xmlDoc *document = xmlCtxtReadIO(context, give_text, NULL, reader, NULL, NULL, options);
    Element *root = NULL;
    if (document != NULL && !reader->problem->found) {
        root = arena_alloc(reader->arena, 1, sizeof *root);
        *root = (Element){.name = WRAPPER, .written = WRAPPER, .line = 1};
        read_children(reader, xmlDocGetRootElement(document), root);
    } else {
        problem_set(reader->problem, 1, "malformed XML");
    }
    xmlFreeDoc(document);
    xmlFreeParserCtxt(context);
    return root;
}

/* What libxml2 makes of the BOM or the declaration. It is shown no more, since the rest is not yet screened.
 * ASCII is taken as it is, whatever it declares. */
static const char *read_encoding(Arena *arena, const char *bytes, size_t length)
{
    xmlCharEncoding mark = xmlDetectCharEncoding((const xmlChar *)bytes, (int)length);
    if (mark == XML_CHAR_ENCODING_UTF16LE || mark == XML_CHAR_ENCODING_UTF16BE)
        return mark == XML_CHAR_ENCODING_UTF16LE ? "UTF-16LE" : "UTF-16BE";
    size_t ascii = 0;
    while (ascii < length && U8_IS_SINGLE(bytes[ascii]))
        ascii++;
    const char *head = arena_substring(arena, bytes, length < LONGEST_DECLARATION ? length : LONGEST_DECLARATION);
    head += strspn(head, " \t\r\n");
    xmlParserCtxt *context = ascii < length && strncmp(head, "<?xml", 5) == 0 ? xmlNewParserCtxt() : NULL;
    if (context == NULL)
        return "UTF-8";
    /* The fault in a declaration of UTF-16 that is itself not in UTF-16 is passed over: .NET writes such strings. */
    int options = XML_PARSE_RECOVER | XML_PARSE_NOERROR | XML_PARSE_NOWARNING;
    const char *probe = arena_printf(arena, "%.*s><a/>", (int)strcspn(head, ">"), head);
    xmlDoc *document = xmlCtxtReadDoc(context, (const xmlChar *)probe, NULL, NULL, options);
    const xmlError *error = xmlCtxtGetLastError(context);
    const char *name = document != NULL ? (const char *)document->encoding : NULL;
    if (error != NULL && error->code == XML_ERR_UNSUPPORTED_ENCODING)
        name = error->str1;
    name = arena_string(arena, name != NULL && !name_matches(name, "UTF-16") ? name : "UTF-8");
    xmlFreeDoc(document);
    xmlFreeParserCtxt(context);
    /* As on the web, since Windows saves its curly quotes under this name. */
    return name_matches(name, "ISO-8859-1") || name_matches(name, "latin1") ? "windows-1252" : name;
}

/* Appends the bytes as UTF-8, with no BOM. */
static bool decode(const char *encoding, const char *bytes, size_t length, Text *out, Problem *problem)
{
    UErrorCode status = U_ZERO_ERROR;
    UConverter *converter = ucnv_open(encoding, &status);
    if (converter == NULL)
        return problem_set(problem, 1, "the encoding \"%.40s\" is not known; save the file as UTF-8", encoding);
    ucnv_setToUCallBack(converter, UCNV_TO_U_CALLBACK_STOP, NULL, NULL, NULL, &status);
    int room = 2 * (int)length + 1, size = 0;
    UChar *units = memory_resize(NULL, (size_t)room, sizeof *units);
    int count = ucnv_toUChars(converter, units, room, bytes, (int)length, &status);
    int mark = count > 0 && units[0] == 0xFEFF;
    char *text = memory_resize(NULL, (size_t)count + 1, 3);
    u_strToUTF8WithSub(text, 3 * count, &size, units + mark, count - mark, 0xFFFD, NULL, &(UErrorCode){U_ZERO_ERROR});
    text_append(out, text, (size_t)size);
    free(text);
    free(units);
    ucnv_close(converter);
    char cause[PROBLEM_MESSAGE_SIZE];
    snprintf(cause, sizeof cause,
             "this byte is not %.40s; save the file as UTF-8, or declare its encoding, as in "
             "<?xml version=\"1.0\" encoding=\"windows-1252\"?>",
             encoding);
    return U_SUCCESS(status) || problem_set_at(problem, out->bytes, out->length, "", cause);
}

Element *xml_read(Arena *arena, const char *bytes, size_t length, bool known_utf8, const ParseLimits *limits,
                  Problem *problem)
{
    if (length > INT_MAX / 8) {
        problem_set(problem, 1, "the document is past the limit of 256 MiB");
        return NULL;
    }
    Reader reader = {.arena = arena, .problem = problem};
    Text body = {0};
    Element *root = NULL;
    if (decode(known_utf8 ? "UTF-8" : read_encoding(arena, bytes, length), bytes, length, &body, problem) &&
        xml_screen(body.bytes, body.length, limits, &reader.lines, problem)) {
        text_put(&reader.text, "<" WRAPPER ">\n");
        text_append(&reader.text, body.bytes, body.length);
        text_put(&reader.text, "</" WRAPPER ">");
        root = read_document(&reader);
    }
    free(reader.lines.items);
    text_free(&body);
    text_free(&reader.text);
    return root;
}
