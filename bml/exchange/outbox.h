/* Messages on their way out of a scene, and the requests that they answer. */
#ifndef GESTUS_EXCHANGE_OUTBOX_H
#define GESTUS_EXCHANGE_OUTBOX_H

#include "bml/exchange/message.h"
#include "bml/timeline/timeline.h"

/* The messages of one step, and all that they point into. */
typedef struct {
    Arena arena;
    LIST(Message) messages;
    Blocks retired;
} Outbox;

/* Zeroed but for these. `character` may be NULL. Valid until the next one is added. */
Message *outbox_add(Outbox *outbox, MessageType type, const char *character, uint64_t request);

/* A warning that no timeline gives. `character` and `block` may be NULL. */
void outbox_warn(Outbox *outbox, const char *character, uint64_t request, const char *block, const char *code,
                 const char *format, ...) PRINTF_LIKE(6, 7);

/* Answers and finishes a request that has no block to wait for. */
void outbox_conclude(Outbox *outbox, uint64_t request, bool refused);
void outbox_clear(Outbox *outbox);
void outbox_free(Outbox *outbox);

/* An input that has blocks to answer or to finish. */
typedef struct {
    uint64_t id;
    size_t unanswered, unfinished;
    bool refused;
} Request;

typedef struct {
    Outbox *outbox;
    LIST(Request) open; /* timelines know a request by its index here */
    LIST(size_t) spare;
} Requests;

/* Returns that index. */
uint64_t request_open(Requests *requests, uint64_t id, size_t parts);
void request_answer(Requests *requests, uint64_t request, bool refused);
void request_finish(Requests *requests, uint64_t request);

/* A message from an act, with its id. */
Message *act_message(const Act *act, const char *character, const Requests *requests, Outbox *outbox, MessageType type);

#endif
