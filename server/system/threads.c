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
    free(queue->items.items);
}

void queue_push(Queue *queue, void *item)
{
    pthread_mutex_lock(&queue->lock);
    LIST_ADD(queue->items) = item;
    pthread_cond_signal(&queue->changed);
    pthread_mutex_unlock(&queue->lock);
}

size_t queue_length(Queue *queue)
{
    pthread_mutex_lock(&queue->lock);
    size_t length = queue->items.count - queue->taken;
    pthread_mutex_unlock(&queue->lock);
    return length;
}

static void *take(Queue *queue, bool wait)
{
    pthread_mutex_lock(&queue->lock);
    while (wait && queue->taken == queue->items.count && !queue->closed)
        pthread_cond_wait(&queue->changed, &queue->lock);
    void *item = queue->taken < queue->items.count ? queue->items.items[queue->taken++] : NULL;
    if (2 * queue->taken > queue->items.count) {
        queue->items.count -= queue->taken;
        memmove(queue->items.items, queue->items.items + queue->taken, queue->items.count * sizeof(void *));
        queue->taken = 0;
    }
    pthread_mutex_unlock(&queue->lock);
    return item;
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
