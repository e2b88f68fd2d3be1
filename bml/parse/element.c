#include "bml/parse/xml.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

bool element_is(const Element *element, const char *name)
{
    return element->name != NULL && element->space != SPACE_FOREIGN && name_matches(element->name, name);
}

const Element *element_child(const Element *element, const char *name)
{
    const Element *child = element->children;
    while (child != NULL && !element_is(child, name))
        child = child->next;
    return child;
}

bool attribute_is(const Attribute *attribute, const char *name)
{
    return attribute->space != SPACE_FOREIGN && name_matches(attribute->name, name);
}

const char *element_value(const Element *element, const char *name)
{
    for (const Attribute *attribute = element->attributes; attribute != NULL; attribute = attribute->next)
        if (attribute_is(attribute, name))
            return attribute->value[0] != '\0' ? attribute->value : NULL;
    return NULL;
}

bool parse_number(const char *text, double *out)
{
    if (text == NULL || text[0] == '\0' || text[strspn(text, "0123456789+-.eE")] != '\0')
        return false;
    char *end;
    double value = strtod(text, &end);
    if (*end != '\0' || !isfinite(value))
        return false;
    *out = value;
    return true;
}

bool element_number(const Element *element, const char *name, float low, float high, float *out, Problem *problem)
{
    const char *text = element_value(element, name);
    double value;
    if (text == NULL || problem->found)
        return !problem->found;
    if (!parse_number(text, &value) || value < low || value > high)
        return problem_set(problem, element->line, "%s=\"%.64s\" must be a number from %g to %g%s", name, text, low,
                           high, strchr(text, ',') != NULL ? ", with a decimal point" : "");
    *out = (float)value;
    return true;
}

bool element_choice(const Element *element, const char *name, const char *const *choices, int *out, Problem *problem)
{
    const char *wanted = element_value(element, name);
    if (wanted == NULL || problem->found)
        return !problem->found;
    for (int i = 0; choices[i] != NULL; i++) {
        if (name_matches(choices[i], wanted)) {
            *out = i;
            return true;
        }
    }
    return problem_unknown_choice(problem, element->line, name, wanted, choices);
}

bool element_require(const Element *element, const char *name, const char **out, Problem *problem)
{
    *out = element_value(element, name);
    if (*out == NULL) {
        problem_set(problem, element->line, "<%s> needs the attribute \"%s\"", element->written, name);
        return false;
    }
    return !problem->found;
}

Names parse_names(Arena *arena, const char *list)
{
    static const char SEPARATORS[] = ", \t\r\n";
    Names names = {0};
    if (list == NULL)
        return names;
    names.items = arena_alloc(arena, strlen(list) / 2 + 1, sizeof *names.items);
    for (list += strspn(list, SEPARATORS); *list != '\0'; list += strspn(list, SEPARATORS)) {
        size_t length = strcspn(list, SEPARATORS);
        names.items[names.count++] = arena_substring(arena, list, length);
        list += length;
    }
    return names;
}

Element *element_copy(Arena *arena, const Element *element)
{
    Element *copy = arena_copy(arena, element, 1, sizeof *element);
    copy->next = NULL;
    if (element->name == NULL) {
        copy->text = arena_string(arena, element->text);
        return copy;
    }
    copy->written = arena_string(arena, element->written);
    copy->name = copy->written + (element->name - element->written);
    for (Attribute **link = &copy->attributes; *link != NULL; link = &(*link)->next) {
        const Attribute *source = *link;
        *link = arena_copy(arena, source, 1, sizeof *source);
        (*link)->written = arena_string(arena, source->written);
        (*link)->name = (*link)->written + (source->name - source->written);
        (*link)->value = arena_string(arena, source->value);
    }
    Element **tail = &copy->children;
    for (const Element *child = element->children; child != NULL; child = child->next) {
        *tail = element_copy(arena, child);
        tail = &(*tail)->next;
    }
    return copy;
}

Element *element_add_child(Arena *arena, Element *parent, const char *name)
{
    Element *child = arena_alloc(arena, 1, sizeof *child);
    *child = (Element){.name = name, .written = name, .line = parent->line, .next = parent->children};
    return parent->children = child;
}

const char *element_take(Element *element, const char *name)
{
    for (Attribute **link = &element->attributes; *link != NULL; link = &(*link)->next) {
        if (attribute_is(*link, name)) {
            const char *value = (*link)->value;
            *link = (*link)->next;
            return value[0] != '\0' ? value : NULL;
        }
    }
    return NULL;
}

void element_set(Arena *arena, Element *element, const char *name, const char *value)
{
    element_take(element, name);
    if (value == NULL)
        return;
    Attribute *attribute = arena_alloc(arena, 1, sizeof *attribute);
    *attribute = (Attribute){.name = name, .written = name, .value = value, .next = element->attributes};
    element->attributes = attribute;
}

bool element_discard(Element *element, const char *const *names)
{
    bool had_any = false;
    for (; *names != NULL; names++)
        had_any |= element_take(element, *names) != NULL;
    return had_any;
}

void element_rename_attribute(Element *element, const char *from, const char *to)
{
    for (Attribute *attribute = element->attributes; attribute != NULL; attribute = attribute->next)
        if (attribute_is(attribute, from))
            attribute->name = to;
}

void element_become(Element *element, const char *kind)
{
    element->name = kind;
    element->space = SPACE_CORE;
}
