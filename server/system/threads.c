#include "server/system/system.h"

#include <sched.h>
#include <stdlib.h>
#include <string.h>

pthread_t thread_start(const char *name, void *(*run)(void *), void *argument)
{
    pthread_t thread;
    int error = pthread_create(&thread, NULL, run, argument);
    if (error != 0) {
        complain("cannot start a thread: %s", strerror(error));
        exit(EXIT_FAILURE);
    }
    pthread_setname_np(thread, name);
    return thread;
}

int processor_count(void)
{
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
}

void queue_init(Queue *queue)
{
    *queue = (Queue){0};
    pthread_mutex_init(&queue->lock, NULL);
    pthread_cond_init(&queue->changed, NULL);
}

void queue_destroy(Queue *queue)
{
    pthread_mutex_destroy(&queue->lock);
    pthread_cond_destroy(&queue->changed);
    free(queue->entries.items);
}

void queue_push(Queue *queue, void *item)
{
    queue_push_in_turn(queue, NULL, item);
}

void queue_push_in_turn(Queue *queue, QueueShare *share, void *item)
{
    pthread_mutex_lock(&queue->lock);
    QueueEntry entry = {item, queue->round, share};
    if (share != NULL) {
        entry.round = share->next_round > entry.round ? share->next_round : entry.round;
        share->next_round = entry.round + 1;
        share->waiting++;
    }
    size_t at = queue->entries.count;
    LIST_ADD(queue->entries) = entry;
    for (; at > queue->taken && queue->entries.items[at - 1].round > entry.round; at--)
        queue->entries.items[at] = queue->entries.items[at - 1];
    queue->entries.items[at] = entry;
    pthread_mutex_unlock(&queue->lock);
    pthread_cond_signal(&queue->changed); /* After the unlock, or the thread would wake only to wait for it. */
}

size_t queue_length(Queue *queue)
{
    return queue_length_of(queue, NULL);
}

size_t queue_length_of(Queue *queue, const QueueShare *share)
{
    pthread_mutex_lock(&queue->lock);
    size_t length = share != NULL ? share->waiting : queue->entries.count - queue->taken;
    pthread_mutex_unlock(&queue->lock);
    return length;
}

static void *take(Queue *queue, bool wait)
{
    pthread_mutex_lock(&queue->lock);
    while (wait && queue->taken == queue->entries.count && !queue->closed)
        pthread_cond_wait(&queue->changed, &queue->lock);
    QueueEntry entry = {.round = queue->round};
    if (queue->taken < queue->entries.count)
        entry = queue->entries.items[queue->taken++];
    queue->round = entry.round;
    if (entry.share != NULL)
        entry.share->waiting--;
    if (2 * queue->taken > queue->entries.count) {
        queue->entries.count -= queue->taken;
        memmove(queue->entries.items, queue->entries.items + queue->taken, queue->entries.count * sizeof entry);
        queue->taken = 0;
    }
    pthread_mutex_unlock(&queue->lock);
    return entry.item;
}

void *queue_poll(Queue *queue)
{
    return take(queue, false);
}

void *queue_wait(Queue *queue)
{
    return take(queue, true);
}

void queue_close(Queue *queue)
{
    pthread_mutex_lock(&queue->lock);
    queue->closed = true;
    pthread_cond_broadcast(&queue->changed);
    pthread_mutex_unlock(&queue->lock);
}
