#include "bml/parse/reader.h"

#include <stdlib.h>
#include <string.h>

const char *const RELATION_NAMES[] = {"synchronize", "before", "after", NULL};

static void add_reference(BlockReader *reader, Constraint *constraint, const Element *element)
{
    Problem *refusal = &reader->block->refusal;
    SyncRef *ref = &constraint->refs[constraint->ref_count];
    const char *text;
    if (!reader_is_within(reader, element->line, ++reader->reference_count, 2 * reader->limits->behaviors,
                          "references in constraints (twice limits.behaviors)") ||
        !element_require(element, "ref", &text, refusal) || !reference_read(reader, text, element->line, ref))
        return;
    if (ref->sync != NULL && ref->behavior == NULL)
        problem_set(refusal, element->line, "ref=\"%s\" must name its behavior, as in g1:%s", text, text);
    constraint->ref_count++;
}

static int compare_references(const void *a, const void *b)
{
    return strcmp(((const SyncRef *)a)->written, ((const SyncRef *)b)->written);
}

static bool read_relation(BlockReader *reader, const Element *element, Constraint *constraint)
{
    Suggestion suggestion = {.wanted = element->written};
    for (size_t i = 0; RELATION_NAMES[i] != NULL; i++) {
        constraint->relation = (Relation)i;
        if (element_is(element, RELATION_NAMES[i]))
            return true;
        suggestion_offer(&suggestion, RELATION_NAMES[i]);
    }
    Problem unknown = {0};
    problem_unknown(constraint->required ? &reader->block->refusal : &unknown, element->line, "constraint",
                    &suggestion);
    reader_notice(reader, CODE_BEHAVIOR_NOT_SUPPORTED, NULL, element->line, "%s", unknown.message);
    return false;
}

void constraint_read(BlockReader *reader, Element *element, bool required)
{
    const char *id = reader_take_id(reader, element);
    for (const Element *relation = element->children; relation != NULL; relation = relation->next) {
        Constraint constraint = {.id = id, .line = relation->line, .required = required};
        if (relation->name == NULL || !read_relation(reader, relation, &constraint))
            continue;
        size_t most = 1;
        for (const Element *child = relation->children; child != NULL; child = child->next)
            most += child->name != NULL;
        constraint.refs = arena_alloc(reader->arena, most, sizeof *constraint.refs);
        if (constraint.relation != RELATION_SYNCHRONIZE || element_value(relation, "ref") != NULL)
            add_reference(reader, &constraint, relation);
        for (const Element *child = relation->children; child != NULL; child = child->next)
            if (child->name != NULL)
                add_reference(reader, &constraint, child);
        if (constraint.ref_count < 2)
            continue;
        size_t fixed = constraint.relation != RELATION_SYNCHRONIZE;
        qsort(constraint.refs + fixed, constraint.ref_count - fixed, sizeof *constraint.refs, compare_references);
        LIST_ADD(reader->constraints) = constraint;
    }
}

static int compare_constraints(const void *left, const void *right)
{
    const Constraint *a = left, *b = right;
    if (a->ref_count != b->ref_count)
        return a->ref_count < b->ref_count ? -1 : 1;
    for (size_t i = 0; i < a->ref_count; i++) {
        int order = compare_references(&a->refs[i], &b->refs[i]);
        if (order != 0)
            return order;
    }
    return a->relation != b->relation ? (int)a->relation - (int)b->relation : a->required - b->required;
}

void constraints_sort(BlockReader *reader)
{
    if (reader->constraints.count > 1)
        qsort(reader->constraints.items, reader->constraints.count, sizeof(Constraint), compare_constraints);
}
