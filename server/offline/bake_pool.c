#include "server/offline/bake_pool.h"

#include "server/offline/bake_stamp.h"
#include "server/system/system.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

enum { PROGRESS_STEPS = 10, FEWEST_FOR_PROGRESS = 20 };

/* A script's lines hardly repeat, so a server's cache would only make the memory grow. */
enum { VOICE_CACHE_BYTES = 2 << 20 };

typedef enum { CLIP_FAILED, CLIP_BAKED, CLIP_UNCHANGED } Outcome;

typedef struct {
    Outcome outcome;
    char *messages;
    bool has_come; /* to the thread that reports, which alone uses this */
} Result;

typedef struct {
    const BakeOptions *options;
    const BakeSource *sources;
    size_t count;
    const Offline *offline;
    bool force;
    Fingerprint fingerprint;
    atomic_size_t next;
    Result *results;
    Queue finished; /* of results */
} Pool;

static Outcome bake_if_changed(const Pool *pool, const BakeSource *source, Offline *offline, FILE *messages)
{
    Text sheet = {0};
    text_printf(&sheet, "%s/%s.json", pool->options->out, source->name);
    Fingerprint fingerprint = bake_source_fingerprint(&pool->fingerprint, source, pool->offline);
    Outcome outcome = CLIP_UNCHANGED;
    if (pool->force || source->duplicate != NULL || !bake_stamp_matches(sheet.bytes, &fingerprint))
        outcome = bake_clip(pool->options, source, fingerprint.hex, offline, messages) ? CLIP_BAKED : CLIP_FAILED;
    text_free(&sheet);
    return outcome;
}

static void *work(void *self)
{
    Pool *pool = self;
    Offline offline = {.settings = settings_retain(pool->offline->settings),
                       .seed = pool->offline->seed,
                       .still = pool->offline->still,
                       .seconds = NAN};
    for (size_t i; (i = pool->next++) < pool->count;) {
        Result *result = &pool->results[i];
        size_t length;
        FILE *messages = open_memstream(&result->messages, &length);
        if (messages == NULL)
            abort();
        result->outcome = bake_if_changed(pool, &pool->sources[i], &offline, messages);
        fclose(messages);
        queue_push(&pool->finished, result);
    }
    offline_close(&offline);
    return NULL;
}

/* A terminal has one line that is rewritten, and a log a line for each tenth. */
static void show_progress(size_t done, size_t count, double seconds, bool on_terminal)
{
    bool is_step = done * PROGRESS_STEPS / count > (done - 1) * PROGRESS_STEPS / count;
    if (done == count || !(on_terminal || (is_step && count >= FEWEST_FOR_PROGRESS)))
        return;
    fprintf(stderr, "gestus: %zu of %zu clips, about %.0f s to go%s", done, count,
            ceil(seconds / (double)done * (double)(count - done)), on_terminal ? "" : "\n");
}

static void report(const Pool *pool, size_t index)
{
    fputs(pool->results[index].messages, stderr);
    free(pool->results[index].messages);
    if (pool->results[index].outcome == CLIP_BAKED)
        print_line(stdout, "%s/%s.json", pool->options->out, pool->sources[index].name);
    fflush(stdout);
}

static void follow(Pool *pool)
{
    bool on_terminal = isatty(STDERR_FILENO);
    double start = clock_now();
    for (size_t count = pool->count, done = 1, reported = 0; done <= count; done++) {
        ((Result *)queue_wait(&pool->finished))->has_come = true;
        if (on_terminal)
            fputs("\r\033[K", stderr);
        while (reported < count && pool->results[reported].has_come)
            report(pool, reported++);
        show_progress(done, count, clock_now() - start, on_terminal);
    }
}

BakeTally bake_pool_run(const BakeOptions *options, BakeSources *sources, const Offline *offline, size_t threads,
                        bool force)
{
    size_t count = sources->list.count;
    Pool pool = {options,
                 sources->list.items,
                 count,
                 offline,
                 force,
                 bake_run_fingerprint(options, offline),
                 .results = memory_zeroed(count + 1, sizeof(Result))};
    voices_resize_cache(offline->settings->voices, VOICE_CACHE_BYTES);
    queue_init(&pool.finished);
    pthread_t workers[MOST_BAKE_THREADS];
    size_t started = 0;
    while (started < threads && started < count && started < MOST_BAKE_THREADS)
        workers[started++] = thread_start("bake", work, &pool);
    follow(&pool);
    while (started > 0)
        pthread_join(workers[--started], NULL);
    BakeTally tally = {0};
    sources->list.count = 0;
    for (size_t i = 0; i < count; i++) {
        tally.baked += pool.results[i].outcome == CLIP_BAKED;
        tally.unchanged += pool.results[i].outcome == CLIP_UNCHANGED;
        if (pool.results[i].outcome != CLIP_FAILED)
            sources->list.items[sources->list.count++] = sources->list.items[i];
    }
    queue_destroy(&pool.finished);
    free(pool.results);
    return tally;
}
