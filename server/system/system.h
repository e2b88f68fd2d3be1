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

/* Seconds of processor time that the calling thread has used. */
double clock_of_thread(void);

/* Seconds since 1970, as the calendar has them. */
double clock_unix(void);

/* The calendar time, as in 2030-01-31T12:00:00.000Z. */
typedef struct {
    char text[32];
} UtcTime;

UtcTime clock_utc(void);

/* ---- Rates, memory and randomness ---- */

/* A leaky bucket, in seconds: at n things a second, each costs 1/n. Zeroed is empty. */
typedef struct {
    double empty_at;
} LeakyBucket;

void leaky_bucket_add(LeakyBucket *bucket, double now, double seconds);

/* The seconds until it is empty. */
double leaky_bucket_level(const LeakyBucket *bucket, double now);

/* Of this process; 0 if the system does not say. */
size_t memory_resident_bytes(void);

/* Returns freed memory to the system. Other threads may have to wait meanwhile. */
void memory_give_back(void);

/* From the system, for names that nobody can guess. */
uint64_t random_bits(void);

/* ---- Files ---- */

/* Appends all that is left of a file, or of stdin for "-". `out->bytes` is not NULL afterwards. */
bool file_read(const char *path, size_t most_bytes, Text *out, Problem *problem);
bool file_read_open(int descriptor, size_t most_bytes, Text *out, Problem *problem);

/* NULL, with the problem set, if it cannot be read or is not JSON. */
cJSON *file_read_json(const char *path, size_t most_bytes, Problem *problem);

/* False, with errno set, if this or any write to it failed. */
bool file_close_written(FILE *file);

/* Makes each missing folder of a path that is not empty, up to its last slash. */
bool make_folders_above(const char *path, Problem *problem);

/* Opens a regular file, unless its name is absolute, has "..", or leads out of the folder by a link; else -1. */
int file_open_inside(const char *folder, const char *name);

/* Both are as realpath gives them. */
bool path_is_inside(const char *path, const char *folder);
bool path_has_extension(const char *path, const char *extension);

/* What follows the last slash. */
const char *path_file_name(const char *path);

/* A copy without the extension. A hidden file's leading dot starts none. */
char *path_stem(Arena *arena, const char *path);

/* `name` as seen from the folder that holds `file`. Free it. */
char *path_beside(const char *file, const char *name);
char *path_beside_program(const char *name);

#define VIEWER_FOLDER "web" /* beside the program */

/* ---- The terminal ---- */

/* Prints a line in which control characters, which could drive a terminal or forge a line, are spaces. */
void print_line(FILE *stream, const char *format, ...) PRINTF_LIKE(2, 3);

/* These give "file:line: message", and the column if it is known. */
void text_put_located(Text *out, const char *file, int line, int column, const char *message);
void print_problem(FILE *stream, const char *file, const Problem *problem);

/* Prints "gestus: message" on stderr, and returns false. */
bool complain(const char *format, ...) PRINTF_LIKE(1, 2);

bool utf8_is_text(const char *bytes, size_t length); /* valid, and with no NUL */

/* ---- Threads ---- */

/* Failing to start one is fatal, as running out of memory is. */
pthread_t thread_start(const char *name, void *(*run)(void *), void *argument);
int processor_count(void);

/* One party's place in a queue that several take turns at. Zeroed is new; the queue's lock guards it. */
typedef struct {
    uint64_t next_round;
    size_t waiting;
} QueueShare;

typedef struct {
    void *item;
    uint64_t round;
    QueueShare *share; /* or NULL */
} QueueEntry;

/* First in, first out, between any threads. */
typedef struct {
    pthread_mutex_t lock;
    pthread_cond_t changed;
    LIST(QueueEntry) entries; /* by rising round */
    size_t taken;
    uint64_t round; /* of the last that was taken */
    bool closed;
} Queue;

void queue_init(Queue *queue);
void queue_destroy(Queue *queue);
void queue_push(Queue *queue, void *item);
size_t queue_length(Queue *queue);

/* Parties take turns, so one with a long backlog holds up nobody else. The share must outlast the item's wait. */
void queue_push_in_turn(Queue *queue, QueueShare *share, void *item);
size_t queue_length_of(Queue *queue, const QueueShare *share);

/* NULL if it is empty. */
void *queue_poll(Queue *queue);

/* Waits for an item. NULL once the queue is closed and empty. */
void *queue_wait(Queue *queue);
void queue_close(Queue *queue);

#endif
