#include "bml/scene/state.h"

#include <stdlib.h>

Message *outbox_add(Outbox *outbox, MessageType type, const char *character, uint64_t request)
{
    const char *name = character != NULL ? arena_string(&outbox->arena, character) : NULL;
    LIST_ADD(outbox->messages) = (Message){.type = type, .character = name, .request = request};
    return &outbox->messages.items[outbox->messages.count - 1];
}

void outbox_clear(Outbox *outbox)
{
    for (size_t i = 0; i < outbox->messages.count; i++)
        if (outbox->messages.items[i].utterance != NULL)
            utterance_release(outbox->messages.items[i].utterance);
    for (size_t i = 0; i < outbox->retired.count; i++)
        block_free(outbox->retired.items[i]);
    outbox->messages.count = outbox->retired.count = 0;
    arena_reset(&outbox->arena);
}

void outbox_free(Outbox *outbox)
{
    outbox_clear(outbox);
    free(outbox->messages.items);
    free(outbox->retired.items);
    arena_free(&outbox->arena);
}
