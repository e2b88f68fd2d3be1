/* Finds the blocks of a document, inside whatever wraps them. */
#include "bml/parse/reader.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    const ParseLimits *limits;
    Blocks *blocks;
    int count;
    Problem *problem;
} Search;

static void notice_intentions(BlockReader *reader, const Element *wrapper)
{
    const Element *fml = element_child(wrapper, "fml");
    for (const Element *child = fml != NULL ? fml->children : NULL; child != NULL; child = child->next)
        if (child->name != NULL)
            reader_notice(reader, CODE_CUSTOM_BEHAVIOR, NULL, child->line,
                          "<%.64s> in <fml> is an intention, not a behavior, and is not played", child->written);
}

static BlockReader begin_block(const ParseLimits *limits)
{
    Arena arena = {0};
    Block *block = arena_alloc(&arena, 1, sizeof *block);
    *block = (Block){.arena = arena, .refusal_code = CODE_PARSING_FAILURE};
    return (BlockReader){.block = block, .arena = &block->arena, .limits = limits, .last_notice = &block->notices};
}

static void add_block(Search *search, const Element *bml, const Element *wrapper)
{
    if (++search->count > search->limits->blocks) {
        problem_set(search->problem, bml->line, "the document is past the limit of %d blocks (limits.blocks)",
                    search->limits->blocks);
        return;
    }
    BlockReader reader = begin_block(search->limits);
    Element *own = element_copy(reader.arena, bml);
    reader.greta = element_is(wrapper, "fml-apml") || greta_wrote(own);
    reader.smartbody = element_is(wrapper, "act") || smartbody_wrote(own);

    const char *composition = reader_short_value(&reader, wrapper->line, element_value(wrapper, "composition"),
                                                 "bytes in the composition of what wraps a block");
    if (composition != NULL && element_value(own, "composition") == NULL)
        element_set(reader.arena, own, "composition", arena_string(reader.arena, composition));
    block_read(&reader, own);
    if (element_is(wrapper, "fml-apml") && element_child(wrapper, "bml") == bml)
        notice_intentions(&reader, wrapper);
    LIST_ADD(*search->blocks) = reader.block;
}

static void find_blocks(Search *search, const Element *element, const Element *wrapper)
{
    if (element_is(element, "bml")) {
        add_block(search, element, wrapper);
        return;
    }
    for (const Element *child = element->children; child != NULL && !search->problem->found; child = child->next)
        find_blocks(search, child, element);
}

/* Anything beside the blocks would be lost without a word, so each root must be a block or hold one. */
static void read_roots(Search *search, const Element *document)
{
    int line = 1;
    for (const Element *root = document->children; root != NULL && !search->problem->found; root = root->next) {
        if (root->name == NULL) {
            const char *text = root->text + strspn(root->text, " \t\r\n");
            size_t length = strcspn(text, "\r\n");
            if (length > 0)
                problem_set(search->problem, line, "the text \"%.*s\" is outside any <bml> block",
                            length < 40 ? (int)length : 40, text);
            continue;
        }
        int before = search->count;
        line = root->line;
        find_blocks(search, root, document);
        if (search->count == before)
            problem_set(search->problem, line, "<%.64s> is not a block and holds none; put behaviors inside <bml>",
                        root->written);
    }
    if (search->count == 0)
        problem_set(search->problem, 1, "there is no <bml> block");
}

bool parse_bml(const char *bytes, size_t length, bool known_utf8, const ParseLimits *limits, Blocks *blocks,
               Problem *problem)
{
    Arena scratch = {0};
    Search search = {.limits = limits, .blocks = blocks, .problem = problem};
    size_t before = blocks->count;
    const Element *document = xml_read(&scratch, bytes, length, known_utf8, limits, problem);
    if (document != NULL)
        read_roots(&search, document);
    arena_free(&scratch);
    while (problem->found && blocks->count > before)
        block_free(blocks->items[--blocks->count]);
    return !problem->found;
}

Block *block_of_speech(const char *id, const char *text, const ParseLimits *limits)
{
    BlockReader reader = begin_block(limits);
    Arena *arena = reader.arena;
    Element *bml = element_add_child(arena, &(Element){.line = 1}, "bml");
    Element *speech = element_add_child(arena, bml, "speech");
    element_set(arena, bml, "id", id != NULL ? arena_string(arena, id) : NULL);
    element_set(arena, bml, "composition", "APPEND");
    element_set(arena, speech, "id", "speech");
    element_add_child(arena, speech, NULL)->text = arena_string(arena, text);
    block_read(&reader, bml);
    return reader.block;
}

void block_free(Block *block)
{
    if (block != NULL)
        arena_free(&block->arena);
}
