/* The scene as a character's timeline sees it: where feedback goes, and where anticipators' times come from. */
#include "bml/scene/kinds/kinds.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static Anticipation *find_anticipation(const Scene *scene, const char *name, const char *sync)
{
    for (size_t i = 0; i < scene->anticipations.count; i++) {
        Anticipation *anticipation = &scene->anticipations.items[i];
        if (strcmp(anticipation->name, name) == 0 && strcmp(anticipation->sync, sync) == 0)
            return anticipation;
    }
    return NULL;
}

/* At the limit, the one with the earliest time makes room. */
static Anticipation *add_anticipation(Scene *scene, const char *name, const char *sync)
{
    if (scene->anticipations.count < (size_t)scene->config->most_targets)
        LIST_ADD(scene->anticipations) = (Anticipation){.time = -INFINITY};
    Anticipation *earliest = scene->anticipations.items;
    for (size_t i = 1; i < scene->anticipations.count; i++)
        if (scene->anticipations.items[i].time < earliest->time)
            earliest = &scene->anticipations.items[i];
    free(earliest->name);
    free(earliest->sync);
    *earliest = (Anticipation){.name = memory_copy_string(name), .sync = memory_copy_string(sync)};
    return earliest;
}

void scene_anticipate(Scene *scene, const char *name, const char *sync, double time)
{
    Anticipation *anticipation = find_anticipation(scene, name, sync);
    (anticipation != NULL ? anticipation : add_anticipation(scene, name, sync))->time = time;
    scene->time_changes++;
}

static Scene *scene_of(void *context)
{
    return ((Character *)context)->scene;
}

static Arena *feedback_arena(void *context)
{
    return &scene_of(context)->filling.arena;
}

static void send_feedback(void *context, uint64_t request, const Feedback *feedback)
{
    Scene *scene = scene_of(context);
    outbox_add(&scene->filling, MESSAGE_FEEDBACK, ((Character *)context)->name, scene->requests.open.items[request].id)
        ->feedback = *feedback;
}

static void retire(void *context, Block *block)
{
    Outbox *outbox = &scene_of(context)->filling;
    LIST_ADD(outbox->retired) = block;
}

static void answered(void *context, uint64_t request, bool refused)
{
    request_answer(&scene_of(context)->requests, request, refused);
}

static void finished(void *context, uint64_t request)
{
    request_finish(&scene_of(context)->requests, request);
}

typedef struct {
    Work work;
    Network *network;
} Solving;

void job_run(Job *job)
{
    network_solve(((Solving *)job)->network);
}

static void take_solution(Work *work, void *plan)
{
    plan_take_solution(plan, ((Solving *)work)->network);
    ((Solving *)work)->network = NULL;
}

static void free_network(Work *work)
{
    network_free(((Solving *)work)->network);
}

static uint64_t solve_elsewhere(void *context, Plan *plan, Network *network)
{
    Solving *solving = memory_zeroed(1, sizeof *solving);
    *solving = (Solving){{.finish = take_solution, .release = free_network}, network};
    return jobs_add(&scene_of(context)->jobs, &solving->work, context, plan);
}

static void abandon(void *context, uint64_t ticket)
{
    jobs_abandon(&scene_of(context)->jobs, ticket);
}

static double anticipated(void *context, const char *name, const char *sync)
{
    const Anticipation *anticipation = find_anticipation(scene_of(context), name, sync);
    return anticipation != NULL ? anticipation->time : INFINITY;
}

static void return_to_neutral(void *context)
{
    Character *character = context;
    body_return_to_neutral(character->body);
    face_return_to_neutral(character->face);
}

const TimelineHost TIMELINE_HOST = {
    .kinds = KINDS,
    .feedback_arena = feedback_arena,
    .feedback = send_feedback,
    .retire = retire,
    .answered = answered,
    .finished = finished,
    .solve_elsewhere = solve_elsewhere,
    .abandon = abandon,
    .anticipated = anticipated,
    .return_to_neutral = return_to_neutral,
    .forecast = acts_forecast,
};
