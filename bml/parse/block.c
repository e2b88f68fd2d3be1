/* Reads one <bml> element: its attributes and its behaviours. */
#include "bml/parse/reading.h"

#include <stdlib.h>
#include <string.h>

static void take_timings(Reading *reading, Behavior *behavior)
{
    Timing timings[STANDARD_SYNC_COUNT];
    size_t count = 0;
    for (Attribute **link = &behavior->element->attributes; *link != NULL;) {
        const Attribute *attribute = *link;
        int sync = attribute->space != SPACE_FOREIGN ? standard_sync_index(attribute->name) : -1;
        if (sync < 0 || count == COUNT_OF(timings)) {
            link = &(*link)->next;
            continue;
        }
        *link = attribute->next;
        timings[count].sync = STANDARD_SYNCS[sync];
        count += attribute->value[0] != '\0' &&
                 reference_read(reading, attribute->value, behavior->element->line, &timings[count].ref);
    }
    behavior->timings = arena_copy(reading->arena, timings, count, sizeof *timings);
    behavior->timing_count = count;
}

static void add_behavior(Reading *reading, Element *element, bool required)
{
    size_t position = reading->behaviors.count;
    if (!reading_is_within(reading, element->line, position + 1, reading->limits->behaviors,
                           "behaviors in a block (limits.behaviors)"))
        return;
    Behavior behavior = {
        .id = reading_take_id(reading, element), .element = element, .position = position, .required = required};
    if (behavior.id == NULL)
        behavior.id = arena_printf(reading->arena, "%.64s~%zu", element->name, position + 1);
    if (element->space != SPACE_FOREIGN) {
        asap_rewrite(reading, &behavior);
        smartbody_rewrite(reading, &behavior);
        greta_rewrite(reading, &behavior);
    }
    if (element_is(element, "speech")) {
        behavior.script = script_read(reading, &behavior);
        behavior.script->language = reading->language;
    }
    take_timings(reading, &behavior);
    LIST_ADD(reading->behaviors) = behavior;
}

static void read_children(Reading *reading, Element *parent, bool required)
{
    for (Element *child = parent->children; child != NULL && !reading->block->refusal.found; child = child->next) {
        if (child->name == NULL) {
            const char *text = child->text + strspn(child->text, " \t\r\n");
            if (*text != '\0')
                reading_notice(reading, CODE_PARSING_FAILURE, NULL, parent->line,
                               "text outside <speech> is not spoken: \"%.40s\"", text);
        } else if (element_is(child, "required")) {
            read_children(reading, child, true);
        } else if (element_is(child, "constraint")) {
            constraint_read(reading, child, required);
        } else if (element_is(child, "lips") || element_is(child, "curves")) {
            continue; /* The data of a SmartBody timing file, which is read with its recording. */
        } else {
            Elements parts = {0};
            if (!asap_expand_interrupt(reading, child, &parts))
                add_behavior(reading, child, required);
            for (size_t i = 0; i < parts.count; i++)
                add_behavior(reading, parts.items[i], required);
            free(parts.items);
        }
    }
}

static int compare_behaviors(const void *left, const void *right)
{
    const Behavior *a = left, *b = right;
    int by_id = strcmp(a->id, b->id);
    return by_id != 0 ? by_id : (a->position > b->position) - (a->position < b->position);
}

/* Greta repeats ids as a matter of course. References go to the first; the rest play under numbered ids. */
static void sort_and_number_repeats(Reading *reading)
{
    Behavior *behaviors = reading->behaviors.items;
    for (bool renamed = reading->behaviors.count > 1; renamed;) {
        qsort(behaviors, reading->behaviors.count, sizeof *behaviors, compare_behaviors);
        renamed = false;
        for (size_t first = 0, i = 1; i < reading->behaviors.count; i++) {
            if (strcmp(behaviors[first].id, behaviors[i].id) != 0) {
                first = i;
                continue;
            }
            behaviors[i].id = arena_printf(reading->arena, "%s~%zu", behaviors[i].id, behaviors[i].position + 1);
            renamed = true;
            if (!reading->block->from_peer)
                reading_notice(reading, CODE_DUPLICATE_ID, &behaviors[i], behaviors[i].element->line,
                               "the id \"%s\" is already used on line %d; this behavior plays as \"%s\"",
                               behaviors[first].id, behaviors[first].element->line, behaviors[i].id);
        }
    }
}

static void read_attributes(Reading *reading, Element *bml)
{
    Block *block = reading->block;
    block->id = reading_take_id(reading, bml);
    block->character = element_take(bml, "characterId");
    if (block->character != NULL && !parse_name_is_valid(block->character, "characterId", &block->refusal)) {
        block->refusal.line = bml->line;
        block->character = NULL;
    }
    asap_read_block(reading, bml);

    int composition = COMPOSITION_MERGE;
    const char *written = element_value(bml, "composition");
    if (written != NULL && !name_matches(written, "blend"))
        element_choice(bml, "composition", NAMES("MERGE", "APPEND", "REPLACE"), &composition, &block->refusal);
    block->composition = (Composition)composition;

    reading->language = reading_short_value(reading, bml->line, element_value(bml, "lang"), "bytes in a language tag");
    element_discard(bml, NAMES("composition", "schemaLocation", "noNamespaceSchemaLocation", "character",
                               "reaction_type", "reaction_duration", "social_attitude", "lang"));
    for (const Attribute *attribute = bml->attributes; attribute != NULL; attribute = attribute->next) {
        Suggestion suggestion = {.wanted = attribute->written};
        suggestion_offer_all(&suggestion, NAMES("id", "characterId", "composition"));
        Problem unknown = {0};
        problem_unknown(&unknown, bml->line, "attribute of <bml>", &suggestion);
        reading_notice(reading, CODE_CUSTOM_ATTRIBUTE, NULL, bml->line, "%s", unknown.message);
    }
}

void block_read(Reading *reading, Element *bml)
{
    Block *block = reading->block;
    block->line = bml->line;
    block->from_peer = reading->greta || reading->smartbody;
    read_attributes(reading, bml);
    read_children(reading, bml, false);
    if (block->id == NULL && reading->behaviors.count == 0 && reading->constraints.count == 0)
        problem_set(&block->refusal, bml->line, "this block has neither an id nor any behavior");
    sort_and_number_repeats(reading);
    constraints_sort(reading);

    block->behavior_count = reading->behaviors.count;
    block->behaviors = arena_copy(reading->arena, reading->behaviors.items, block->behavior_count, sizeof(Behavior));
    block->constraint_count = reading->constraints.count;
    block->constraints =
        arena_copy(reading->arena, reading->constraints.items, block->constraint_count, sizeof(Constraint));
    free(reading->behaviors.items);
    free(reading->constraints.items);
    block_pin_speech(block);
}
