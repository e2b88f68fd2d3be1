/* ASAP's extensions, BMLA and BMLT. */
#include "bml/parse/reading.h"

#include <string.h>
#include <strings.h>

static Names read_block_ids(Reading *reading, const Element *bml, const char *list)
{
    Names names = parse_names(reading->arena, list);
    reading_is_within(reading, bml->line, names.count, reading->limits->blocks, "blocks in a list (limits.blocks)");
    return names;
}

void asap_read_block(Reading *reading, Element *bml)
{
    static const char OLD_APPEND[] = "APPEND-AFTER(";
    Block *block = reading->block;
    const char *append_after = element_take(bml, "appendAfter"), *composition = element_value(bml, "composition");
    if (composition != NULL && strncasecmp(composition, OLD_APPEND, strlen(OLD_APPEND)) == 0) {
        const char *list = composition + strlen(OLD_APPEND);
        element_take(bml, "composition");
        append_after = arena_printf(reading->arena, "%.*s,%s", (int)strcspn(list, ")"), list,
                                    append_after != NULL ? append_after : "");
    }
    block->append_after = read_block_ids(reading, bml, append_after);
    block->chunk_after = read_block_ids(reading, bml, element_take(bml, "chunkAfter"));
    block->prepend_before = read_block_ids(reading, bml, element_take(bml, "prependBefore"));
    block->chunk_before = read_block_ids(reading, bml, element_take(bml, "chunkBefore"));
    block->interrupt = read_block_ids(reading, bml, element_take(bml, "interrupt"));
    block->on_start = read_block_ids(reading, bml, element_take(bml, "onStart"));

    int preplan = 0;
    element_choice(bml, "preplan", NAMES("false", "true", "0", "1"), &preplan, &block->refusal);
    block->preplan = preplan % 2 == 1;
    element_take(bml, "preplan");
    element_take(bml, "allowexternalrefs"); /* They always are. */
}

static Element *spec_behavior(Arena *arena, Element *spec, const char *kind, const char *id, const char *start,
                              const char *target)
{
    Element *element = element_add_child(arena, spec, kind);
    element_set(arena, element, "id", id);
    element_set(arena, element, "start", start);
    element_set(arena, element, "target", target);
    if (strcmp(kind, "interrupt") == 0)
        element_set(arena, element, "include", element_value(spec, "behavior"));
    return element;
}

bool asap_expand_interrupt(Reading *reading, Element *element, Elements *parts)
{
    const char *target = element_is(element, "interrupt") ? element_value(element, "target") : NULL;
    if (target == NULL || element_child(element, "interruptspec") == NULL)
        return false;
    Arena *arena = reading->arena;
    const char *id = element_value(element, "id"), *own_start = element_value(element, "start");
    reading_short_value(reading, element->line, target, "bytes in an id");
    for (Element *spec = element->children; spec != NULL && !reading->block->refusal.found; spec = spec->next) {
        if (!element_is(spec, "interruptspec") || parts->count > (size_t)reading->limits->behaviors)
            continue;
        const char *behavior = element_value(spec, "behavior"), *sync = element_value(spec, "interruptSync");
        const char *start = own_start;
        if (behavior != NULL && sync != NULL)
            start = arena_printf(arena, "%s:%s:%s", target, behavior, sync);
        LIST_ADD(*parts) = spec_behavior(arena, spec, "interrupt", id, start, target);
        id = NULL;
        Names activated = read_block_ids(reading, spec, element_value(spec, "onStart"));
        for (size_t i = 0; i < activated.count && !reading->block->refusal.found; i++)
            LIST_ADD(*parts) = spec_behavior(arena, spec, "activate", NULL, start, activated.items[i]);
    }
    return true;
}

/* Subtitles go to the clients as an event. */
static void rewrite_text(Reading *reading, Behavior *behavior)
{
    const char *words = script_read(reading, behavior)->text;
    element_become(behavior->element, "event");
    element_set(reading->arena, behavior->element, "message", words);
    behavior->element->children = NULL; /* They would replace the message. */
    behavior->approximate = true;
}

void asap_rewrite(Reading *reading, Behavior *behavior)
{
    Element *element = behavior->element;
    if (element_is(element, "interrupt") || element_is(element, "activate") ||
        element_is(element, "parametervaluechange"))
        element->space = SPACE_CORE;
    else if (element->space == SPACE_ASAP && element_is(element, "text"))
        rewrite_text(reading, behavior);
    else if (element_is(element, "wait"))
        element_rename_attribute(element, "max-wait", "duration");
    else if (element_is(element, "gaze") || element_is(element, "gazeShift"))
        element_take(element, "dynamic"); /* Every gaze follows a moving target. */
}
