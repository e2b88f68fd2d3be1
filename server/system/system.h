/* What the program needs of the operating system: clocks, files, threads and the queues between them. */
#ifndef GESTUS_SYSTEM_H
#define GESTUS_SYSTEM_H

#include "bml/base/base.h"

#include <pthread.h>
#include <stdio.h>

#define GESTUS_VERSION "0.1.0"

/* ---- Clocks ---- */

/* Seconds on a clock that never goes back. */
double clock_now(void);
void clock_sleep_until(double time);

/* The calendar time, as in 2030-01-31T12:00:00.000Z. */
typedef struct {
    char text[32];
} UtcTime;

UtcTime clock_utc(void);

/* ---- Files and the terminal ---- */

/* Appends all that is left of a file, or of stdin for "-". `out->bytes` is not NULL afterwards. */
bool file_read(const char *path, size_t most_bytes, Text *out, Problem *problem);
bool file_read_open(int descriptor, size_t most_bytes, Text *out, Problem *problem);

/* Opens a regular file, unless its name is absolute, has "..", or leads out of the folder by a link; else -1. */
int file_open_inside(const char *folder, const char *name);

bool path_has_extension(const char *path, const char *extension);

/* `name` as seen from the folder that holds `file`. Free it. */
char *path_beside(const char *file, const char *name);

/* Prints a line in which control characters, which could drive a terminal or forge a line, are spaces. */
void print_line(FILE *stream, const char *format, ...) PRINTF_LIKE(2, 3);

/* Prints "file:line: message". */
void print_problem(FILE *stream, const char *file, const Problem *problem);

/* Prints "gestus: message" on stderr, and returns false. */
bool complain(const char *format, ...) PRINTF_LIKE(1, 2);

bool utf8_is_text(const char *bytes, size_t length); /* valid, and with no NUL */

/* ---- Threads ---- */

/* Failing to start one is fatal, as running out of memory is. */
pthread_t thread_start(const char *name, void *(*run)(void *), void *argument);
int processor_count(void);

/* First in, first out, between any threads. */
typedef struct {
    pthread_mutex_t lock;
    pthread_cond_t changed;
    LIST(void *) items;
    size_t taken;
    bool closed;
} Queue;

void queue_init(Queue *queue);
void queue_destroy(Queue *queue);
void queue_push(Queue *queue, void *item);
size_t queue_length(Queue *queue);

/* NULL if it is empty. */
void *queue_poll(Queue *queue);

/* Waits for an item. NULL once the queue is closed and empty. */
void *queue_wait(Queue *queue);
void queue_close(Queue *queue);

#endif
