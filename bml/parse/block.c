/* Reads one <bml> element: its attributes and its behaviours. */
#include "bml/parse/reader.h"

#include <stdlib.h>
#include <string.h>

static void take_timings(BlockReader *reader, Behavior *behavior)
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
                 reference_read(reader, attribute->value, behavior->element->line, &timings[count].ref);
    }
    behavior->timings = arena_copy(reader->arena, timings, count, sizeof *timings);
    behavior->timing_count = count;
}

static void add_behavior(BlockReader *reader, Element *element, bool required)
{
    size_t position = reader->behaviors.count;
    if (!reader_is_within(reader, element->line, position + 1, reader->limits->behaviors,
                          "behaviors in a block (limits.behaviors)"))
        return;
    Behavior behavior = {
        .id = reader_take_id(reader, element), .element = element, .position = position, .required = required};
    if (behavior.id == NULL)
        behavior.id = arena_printf(reader->arena, "%.64s~%zu", element->name, position + 1);
    if (element->space != SPACE_FOREIGN) {
        asap_rewrite(reader, &behavior);
        smartbody_rewrite(reader, &behavior);
        greta_rewrite(reader, &behavior);
    }
    if (element_is(element, "speech")) {
        behavior.script = script_read(reader, &behavior);
        behavior.script->language = reader->language;
    }
    take_timings(reader, &behavior);
    LIST_ADD(reader->behaviors) = behavior;
}

static void read_children(BlockReader *reader, Element *parent, bool required)
{
    for (Element *child = parent->children; child != NULL && !reader->block->refusal.found; child = child->next) {
        if (child->name == NULL) {
            const char *text = child->text + strspn(child->text, " \t\r\n");
            if (*text != '\0')
                reader_notice(reader, CODE_PARSING_FAILURE, NULL, parent->line,
                              "text outside <speech> is not spoken: \"%.40s\"", text);
        } else if (element_is(child, "required")) {
            read_children(reader, child, true);
        } else if (element_is(child, "constraint")) {
            constraint_read(reader, child, required);
        } else if (element_is(child, "lips") || element_is(child, "curves")) {
            continue; /* The data of a SmartBody timing file, which is read with its recording. */
        } else {
            Elements parts = {0};
            if (!asap_expand_interrupt(reader, child, &parts))
                add_behavior(reader, child, required);
            for (size_t i = 0; i < parts.count; i++)
                add_behavior(reader, parts.items[i], required);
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
static void sort_and_number_repeats(BlockReader *reader)
{
    Behavior *behaviors = reader->behaviors.items;
    for (bool renamed = reader->behaviors.count > 1; renamed;) {
        qsort(behaviors, reader->behaviors.count, sizeof *behaviors, compare_behaviors);
        renamed = false;
        for (size_t first = 0, i = 1; i < reader->behaviors.count; i++) {
            if (strcmp(behaviors[first].id, behaviors[i].id) != 0) {
                first = i;
                continue;
            }
            behaviors[i].id = arena_printf(reader->arena, "%s~%zu", behaviors[i].id, behaviors[i].position + 1);
            renamed = true;
            if (!reader->block->from_peer)
                reader_notice(reader, CODE_DUPLICATE_ID, &behaviors[i], behaviors[i].element->line,
                              "the id \"%s\" is already used on line %d; this behavior plays as \"%s\"",
                              behaviors[first].id, behaviors[first].element->line, behaviors[i].id);
        }
    }
}

static void read_attributes(BlockReader *reader, Element *bml)
{
    Block *block = reader->block;
    block->id = reader_take_id(reader, bml);
    block->character = element_take(bml, "characterId");
    if (block->character != NULL && !parse_name_is_valid(block->character, "characterId", &block->refusal)) {
        block->refusal.line = bml->line;
        block->character = NULL;
    }
    asap_read_block(reader, bml);

    int composition = COMPOSITION_MERGE;
    const char *written = element_value(bml, "composition");
    if (written != NULL && !name_matches(written, "blend"))
        element_choice(bml, "composition", NAMES("MERGE", "APPEND", "REPLACE"), &composition, &block->refusal);
    block->composition = (Composition)composition;

    reader->language = reader_short_value(reader, bml->line, element_value(bml, "lang"), "bytes in a language tag");
    element_discard(bml, NAMES("composition", "schemaLocation", "noNamespaceSchemaLocation", "character",
                               "reaction_type", "reaction_duration", "social_attitude", "lang"));
    for (const Attribute *attribute = bml->attributes; attribute != NULL; attribute = attribute->next) {
        Suggestion suggestion = {.wanted = attribute->written};
        suggestion_offer_all(&suggestion, NAMES("id", "characterId", "composition"));
        Problem unknown = {0};
        problem_unknown(&unknown, bml->line, "attribute of <bml>", &suggestion);
        reader_notice(reader, CODE_CUSTOM_ATTRIBUTE, NULL, bml->line, "%s", unknown.message);
    }
}

void block_read(BlockReader *reader, Element *bml)
{
    Block *block = reader->block;
    block->line = bml->line;
    block->from_peer = reader->greta || reader->smartbody;
    read_attributes(reader, bml);
    read_children(reader, bml, false);
    if (block->id == NULL && reader->behaviors.count == 0 && reader->constraints.count == 0)
        problem_set(&block->refusal, bml->line, "this block has neither an id nor any behavior");
    sort_and_number_repeats(reader);
    constraints_sort(reader);

    block->behavior_count = reader->behaviors.count;
    block->behaviors = arena_copy(reader->arena, reader->behaviors.items, block->behavior_count, sizeof(Behavior));
    block->constraint_count = reader->constraints.count;
    block->constraints =
        arena_copy(reader->arena, reader->constraints.items, block->constraint_count, sizeof(Constraint));
    free(reader->behaviors.items);
    free(reader->constraints.items);
    block_pin_speech(block);
}
