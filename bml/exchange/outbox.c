#include "bml/exchange/outbox.h"

#include <stdlib.h>

Message *outbox_add(Outbox *outbox, MessageType type, const char *character, uint64_t request)
{
    const char *name = character != NULL ? arena_string(&outbox->arena, character) : NULL;
    LIST_ADD(outbox->messages) = (Message){.type = type, .character = name, .request = request};
    return &outbox->messages.items[outbox->messages.count - 1];
}

void outbox_warn(Outbox *outbox, const char *character, uint64_t request, const char *block, const char *code,
                 const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    outbox_add(outbox, MESSAGE_FEEDBACK, character, request)->feedback =
        (Feedback){.type = FEEDBACK_WARNING,
                   .block = block != NULL ? arena_string(&outbox->arena, block) : NULL,
                   .code = code,
                   .message = arena_vprintf(&outbox->arena, format, arguments)};
    va_end(arguments);
}

void outbox_conclude(Outbox *outbox, uint64_t request, bool refused)
{
    outbox_add(outbox, MESSAGE_ANSWERED, NULL, request)->refused = refused;
    outbox_add(outbox, MESSAGE_FINISHED, NULL, request)->refused = refused;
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

uint64_t request_open(Requests *requests, uint64_t id, size_t parts)
{
    if (requests->spare.count == 0) {
        LIST_ADD(requests->spare) = requests->open.count;
        LIST_ADD(requests->open) = (Request){0};
    }
    size_t index = requests->spare.items[--requests->spare.count];
    requests->open.items[index] = (Request){.id = id, .unanswered = parts, .unfinished = parts};
    return index;
}

void request_answer(Requests *requests, uint64_t request, bool refused)
{
    Request *open = &requests->open.items[request];
    open->refused = open->refused || refused;
    if (--open->unanswered == 0)
        outbox_add(requests->outbox, MESSAGE_ANSWERED, NULL, open->id)->refused = open->refused;
}

void request_finish(Requests *requests, uint64_t request)
{
    Request *open = &requests->open.items[request];
    if (--open->unfinished > 0)
        return;
    outbox_add(requests->outbox, MESSAGE_FINISHED, NULL, open->id)->refused = open->refused;
    LIST_ADD(requests->spare) = request;
}

Message *act_message(const Act *act, const char *character, const Requests *requests, Outbox *outbox, MessageType type)
{
    Message *message = outbox_add(outbox, type, character, requests->open.items[act->request].id);
    message->id = arena_printf(&outbox->arena, "%s:%s", act->block, act->behavior->id);
    return message;
}
