/* ASAP's extensions, BMLA and BMLT. */
#include "bml/parse/reader.h"

#include <string.h>
#include <strings.h>

static Names read_block_ids(BlockReader *reader, const Element *bml, const char *list)
{
    Names names = parse_names(reader->arena, list);
    reader_is_within(reader, bml->line, names.count, reader->limits->blocks, "blocks in a list (limits.blocks)");
    return names;
}

void asap_read_block(BlockReader *reader, Element *bml)
{
    static const char OLD_APPEND[] = "APPEND-AFTER(";
    Block *block = reader->block;
    const char *append_after = element_take(bml, "appendAfter"), *composition = element_value(bml, "composition");
    if (composition != NULL && strncasecmp(composition, OLD_APPEND, strlen(OLD_APPEND)) == 0) {
        const char *list = composition + strlen(OLD_APPEND);
        element_take(bml, "composition");
        append_after = arena_printf(reader->arena, "%.*s,%s", (int)strcspn(list, ")"), list,
                                    append_after != NULL ? append_after : "");
    }
    block->append_after = read_block_ids(reader, bml, append_after);
    block->chunk_after = read_block_ids(reader, bml, element_take(bml, "chunkAfter"));
    block->prepend_before = read_block_ids(reader, bml, element_take(bml, "prependBefore"));
    block->chunk_before = read_block_ids(reader, bml, element_take(bml, "chunkBefore"));
    block->interrupt = read_block_ids(reader, bml, element_take(bml, "interrupt"));
    block->on_start = read_block_ids(reader, bml, element_take(bml, "onStart"));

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

bool asap_expand_interrupt(BlockReader *reader, Element *element, Elements *parts)
{
    const char *target = element_is(element, "interrupt") ? element_value(element, "target") : NULL;
    if (target == NULL || element_child(element, "interruptspec") == NULL)
        return false;
    Arena *arena = reader->arena;
    const char *id = element_value(element, "id"), *own_start = element_value(element, "start");
    reader_short_value(reader, element->line, target, "bytes in an id");
    for (Element *spec = element->children; spec != NULL && !reader->block->refusal.found; spec = spec->next) {
        if (!element_is(spec, "interruptspec") || parts->count > (size_t)reader->limits->behaviors)
            continue;
        const char *behavior = element_value(spec, "behavior"), *sync = element_value(spec, "interruptSync");
        const char *start = own_start;
        if (behavior != NULL && sync != NULL)
            start = arena_printf(arena, "%s:%s:%s", target, behavior, sync);
        LIST_ADD(*parts) = spec_behavior(arena, spec, "interrupt", id, start, target);
        id = NULL;
        Names activated = read_block_ids(reader, spec, element_value(spec, "onStart"));
        for (size_t i = 0; i < activated.count && !reader->block->refusal.found; i++)
            LIST_ADD(*parts) = spec_behavior(arena, spec, "activate", NULL, start, activated.items[i]);
    }
    return true;
}

/* Subtitles go to the clients as an event. */
static void rewrite_text(BlockReader *reader, Behavior *behavior)
{
    const char *words = script_read(reader, behavior)->text;
    element_become(behavior->element, "event");
    element_set(reader->arena, behavior->element, "message", words);
    behavior->element->children = NULL; /* They would replace the message. */
    behavior->approximate = true;
}

void asap_rewrite(BlockReader *reader, Behavior *behavior)
{
    Element *element = behavior->element;
    if (element_is(element, "interrupt") || element_is(element, "activate") ||
        element_is(element, "parametervaluechange"))
        element->space = SPACE_CORE;
    else if (element->space == SPACE_ASAP && element_is(element, "text"))
        rewrite_text(reader, behavior);
    else if (element_is(element, "wait"))
        element_rename_attribute(element, "max-wait", "duration");
    else if (element_is(element, "gaze") || element_is(element, "gazeShift"))
        element_take(element, "dynamic"); /* Every gaze follows a moving target. */
}
