/* From bytes to elements. */
#ifndef GESTUS_PARSE_XML_H
#define GESTUS_PARSE_XML_H

#include "bml/parse/parse.h"

/* The lines on which the start tags open, in order. */
typedef LIST(int) TagLines;

/* Refuses what must not reach libxml2, and blanks out XML declarations, which may stand before each block. */
bool xml_screen(char *text, size_t length, const ParseLimits *limits, TagLines *lines, Problem *problem);

/* A document may have several roots, so this returns an element that holds them; NULL if it is malformed. */
Element *xml_read(Arena *arena, const char *bytes, size_t length, bool known_utf8, const ParseLimits *limits,
                  Problem *problem);

/* ---- Rewriting, for the dialects ---- */

/* The element must be as xml_read gave it. */
Element *element_copy(Arena *arena, const Element *element);
Element *element_add_child(Arena *arena, Element *parent, const char *name);

/* A NULL value removes it. */
void element_set(Arena *arena, Element *element, const char *name, const char *value);

/* Removes the attribute, and returns what element_value would have. */
const char *element_take(Element *element, const char *name);

/* `names` is NULL-terminated. Returns whether any had a value. */
bool element_discard(Element *element, const char *const *names);
void element_rename_attribute(Element *element, const char *from, const char *to);

/* Makes it one of our own kinds. */
void element_become(Element *element, const char *kind);

#endif
