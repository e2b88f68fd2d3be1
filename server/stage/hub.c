#include "server/stage/backstage.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/random.h>
#include <unistd.h>

enum { MOST_AUTOMATIC_THREADS = 64, MOST_AVATARS = 256 };

static const double SECONDS_BETWEEN_GIVING_BACK = 2;

Hub *hub_create(const HubSetup *setup)
{
    Hub *hub = memory_zeroed(1, sizeof *hub);
    hub->setup = *setup;
    hub->settings = (Settings *)setup->settings; /* only to count references */
    hub->stopped = eventfd(0, EFD_CLOEXEC);
    pthread_mutex_init(&hub->clips.lock, NULL);
    hub->avatars = uploads_create(0, MOST_AVATARS);
    hub->sounds = voices_uploads(setup->settings->voices);
    Queue *queues[] = {&hub->to_parse, &hub->to_solve, &hub->to_speak, &hub->studied, &hub->news};
    for (size_t i = 0; i < COUNT_OF(queues); i++)
        queue_init(queues[i]);

    int automatic = processor_count() < MOST_AUTOMATIC_THREADS ? processor_count() : MOST_AUTOMATIC_THREADS;
    hub->ticker_count = (size_t)(setup->settings->scene_threads > 0 ? setup->settings->scene_threads : automatic);
    hub->tickers = memory_zeroed(hub->ticker_count, sizeof *hub->tickers);
    for (size_t i = 0; i < hub->ticker_count; i++) {
        Ticker *ticker = &hub->tickers[i];
        ticker->hub = hub;
        queue_init(&ticker->orders);
        ticker->thread = thread_start("scenes", ticker_main, ticker);
    }
    LIST_ADD(hub->crew) = thread_start("parser", parser_main, hub);
    LIST_ADD(hub->crew) = thread_start("solver", solver_main, hub);
    for (int i = 0; i < setup->settings->voice_workers; i++)
        LIST_ADD(hub->crew) = thread_start("voice", voice_main, hub);
    if (setup->microphone != NULL)
        hub_start_listening(hub);
    return hub;
}

static Stage *find_stage(const Hub *hub, const char *name)
{
    for (size_t i = 0; i < hub->stages.count; i++)
        if (strcmp(hub->stages.items[i]->name, name) == 0)
            return hub->stages.items[i];
    return NULL;
}

bool hub_has_scene(const Hub *hub, const char *name)
{
    return find_stage(hub, name) != NULL;
}

bool hub_scene_has_epoch(const Hub *hub, const char *name, const char *epoch)
{
    const Stage *stage = find_stage(hub, name);
    return stage != NULL && strcmp(stage->epoch, epoch) == 0;
}

static Ticker *least_loaded_ticker(Hub *hub)
{
    Ticker *least = hub->tickers;
    for (size_t i = 1; i < hub->ticker_count; i++)
        if (hub->tickers[i].stage_count < least->stage_count)
            least = &hub->tickers[i];
    return least;
}

static Stage *add_stage(Hub *hub, const char *name)
{
    Stage *stage = memory_zeroed(1, sizeof *stage);
    *stage = (Stage){.hub = hub, .ticker = least_loaded_ticker(hub), .references = 1};
    stage->settings = LIST_ADD(stage->kept_settings) = settings_retain(hub->settings);
    snprintf(stage->name, sizeof stage->name, "%s", name);
    uint64_t epoch;
    if (getrandom(&epoch, sizeof epoch, GRND_NONBLOCK) != sizeof epoch)
        epoch = random_derive((uint64_t)(clock_now() * 1e9), clock_utc().text);
    snprintf(stage->epoch, sizeof stage->epoch, "%016" PRIx64, epoch);
    stage->ticker->stage_count++;
    LIST_ADD(hub->stages) = stage;
    order_send(order_create(ORDER_OPEN, stage, NULL));
    return stage;
}

double stage_idle_since(const Stage *stage)
{
    /* In this order: the scene thread sets `playing` before it counts an input as played. */
    if (stage->users > 0 || stage->unplayed_inputs > 0 || stage->playing)
        return INFINITY;
    return fmax(stage->last_left, stage->last_played);
}

bool stage_is_default(const Stage *stage)
{
    return strcmp(stage->name, DEFAULT_NAME) == 0;
}

void hub_expire_stage(Hub *hub, size_t index)
{
    Stage *stage = hub->stages.items[index];
    hub->stages.items[index] = hub->stages.items[--hub->stages.count];
    stage->ticker->stage_count--;
    stage->expired = true;
    order_send(order_create(ORDER_CLOSE, stage, NULL));
    stage_release(stage);
}

/* False if no scene is idle but the default one. */
static bool expire_longest_idle(Hub *hub)
{
    double earliest = INFINITY;
    size_t longest = SIZE_MAX;
    for (size_t i = 0; i < hub->stages.count; i++) {
        double since = stage_idle_since(hub->stages.items[i]);
        if (since < earliest && !stage_is_default(hub->stages.items[i])) {
            longest = i;
            earliest = since;
        }
    }
    if (longest != SIZE_MAX)
        hub_expire_stage(hub, longest);
    return longest != SIZE_MAX;
}

/* A reload may have lowered the limit, so more than one may have to go. */
static bool make_room_for_stage(Hub *hub, Problem *problem)
{
    int limit = hub->settings->limits.scenes;
    while (hub->stages.count >= (size_t)limit)
        if (!expire_longest_idle(hub))
            return problem_set(problem, 0, "the server already has %d scenes in use (server.limits.scenes)", limit);
    return true;
}

Stage *stage_enter(Hub *hub, const char *name, Problem *problem)
{
    Stage *stage = find_stage(hub, name);
    int most_users = hub->settings->limits.scene_connections;
    if (hub->closing)
        problem_set(problem, 0, "the server is shutting down");
    else if (stage != NULL && stage->users >= most_users)
        problem_set(problem, 0, "the scene already has %d connections (server.limits.sceneConnections)", most_users);
    else if (stage == NULL && hub_has_memory(hub, problem) && make_room_for_stage(hub, problem))
        stage = add_stage(hub, name);
    if (problem->found || stage == NULL)
        return NULL;
    stage->users++;
    return stage;
}

void stage_leave(Stage *stage)
{
    stage->users--;
    stage->last_left = clock_now();
}

bool hub_has_memory(const Hub *hub, Problem *problem)
{
    return !hub->short_of_memory ||
           problem_set(problem, 0, "the server is using over %zu bytes of memory (server.limits.memoryBytes)",
                       (size_t)hub->memory_limit);
}

/* Freed memory counts as resident until it is given back. */
static void weigh_memory(Hub *hub, double now)
{
    hub->memory_limit = (size_t)hub->settings->limits.memory_bytes;
    if (memory_resident_bytes() > hub->memory_limit && now - hub->gave_back_memory > SECONDS_BETWEEN_GIVING_BACK) {
        memory_give_back();
        hub->gave_back_memory = now;
    }
    hub->short_of_memory = memory_resident_bytes() > hub->memory_limit;
}

void hub_sweep(Hub *hub)
{
    double now = clock_now();
    weigh_memory(hub, now);
    clips_expire(&hub->clips, now);
    if (hub->closing)
        return;
    for (size_t i = hub->stages.count; i-- > 0;) {
        const Stage *stage = hub->stages.items[i];
        if (now - stage_idle_since(stage) > hub->settings->scene_timeout && !stage_is_default(stage))
            hub_expire_stage(hub, i);
    }
    if (hub->short_of_memory)
        expire_longest_idle(hub);
}

void hub_begin_closing(Hub *hub)
{
    if (atomic_exchange(&hub->closing, true))
        return;
    if (hub->setup.microphone != NULL)
        microphone_stop(hub->setup.microphone);
    for (size_t i = 0; i < hub->stages.count; i++)
        order_send(order_create(ORDER_CLOSE, hub->stages.items[i], NULL));
}

bool hub_has_closed(const Hub *hub)
{
    for (size_t i = 0; i < hub->stages.count; i++)
        if (!hub->stages.items[i]->ended)
            return false;
    return true;
}

void hub_stop(Hub *hub)
{
    hub_begin_closing(hub);
    for (size_t i = 0; i < hub->ticker_count; i++)
        queue_close(&hub->tickers[i].orders);
    for (size_t i = 0; i < hub->ticker_count; i++)
        pthread_join(hub->tickers[i].thread, NULL);
    eventfd_write(hub->stopped, 1);
    queue_close(&hub->to_parse);
    queue_close(&hub->to_solve);
    queue_close(&hub->to_speak);
    for (size_t i = 0; i < hub->crew.count; i++)
        pthread_join(hub->crew.items[i], NULL);
}

static void destroy_order_queue(Queue *queue)
{
    for (Order *order; (order = queue_poll(queue)) != NULL;)
        order_free(order);
    queue_destroy(queue);
}

void hub_destroy(Hub *hub)
{
    for (size_t i = 0; i < hub->ticker_count; i++)
        destroy_order_queue(&hub->tickers[i].orders);
    destroy_order_queue(&hub->to_parse);
    destroy_order_queue(&hub->to_solve);
    destroy_order_queue(&hub->to_speak);
    destroy_order_queue(&hub->studied);
    while (hub_next_owner_with_news(hub) != NULL)
        continue;
    queue_destroy(&hub->news);
    for (size_t i = 0; i < hub->stages.count; i++)
        stage_release(hub->stages.items[i]);
    uploads_free(hub->avatars);
    clips_expire(&hub->clips, INFINITY);
    pthread_mutex_destroy(&hub->clips.lock);
    close(hub->stopped);
    free(hub->clips.clips.items);
    free(hub->stages.items);
    free(hub->tickers);
    free(hub->crew.items);
    free(hub);
}
