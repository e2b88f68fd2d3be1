/* The scene as a character's timeline sees it: where feedback goes, and where anticipators' times come from. */
#include "bml/scene/kinds/kinds.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

uint64_t scene_open_request(Scene *scene, uint64_t id, size_t parts)
{
    if (scene->spare_requests.count == 0) {
        LIST_ADD(scene->spare_requests) = scene->requests.count;
        LIST_ADD(scene->requests) = (Request){0};
    }
    size_t index = scene->spare_requests.items[--scene->spare_requests.count];
    scene->requests.items[index] = (Request){.id = id, .unanswered = parts, .unfinished = parts};
    return index;
}

void scene_answer(Scene *scene, uint64_t request, bool refused)
{
    Request *open = &scene->requests.items[request];
    open->refused = open->refused || refused;
    if (--open->unanswered == 0)
        outbox_add(&scene->filling, MESSAGE_ANSWERED, NULL, open->id)->refused = open->refused;
}

void scene_finish(Scene *scene, uint64_t request)
{
    Request *open = &scene->requests.items[request];
    if (--open->unfinished > 0)
        return;
    outbox_add(&scene->filling, MESSAGE_FINISHED, NULL, open->id)->refused = open->refused;
    LIST_ADD(scene->spare_requests) = request;
}

Message *act_message(const Act *act, Outbox *outbox, MessageType type)
{
    const Character *character = act->actor;
    Message *message = outbox_add(outbox, type, character->name, character->scene->requests.items[act->request].id);
    message->id = arena_printf(&outbox->arena, "%s:%s", act->block, act->behavior->id);
    return message;
}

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
    outbox_add(&scene->filling, MESSAGE_FEEDBACK, ((Character *)context)->name, scene->requests.items[request].id)
        ->feedback = *feedback;
}

static void retire(void *context, Block *block)
{
    Outbox *outbox = &scene_of(context)->filling;
    LIST_ADD(outbox->retired) = block;
}

static void answered(void *context, uint64_t request, bool refused)
{
    scene_answer(scene_of(context), request, refused);
}

static void finished(void *context, uint64_t request)
{
    scene_finish(scene_of(context), request);
}

static uint64_t solve_elsewhere(void *context, Plan *plan, Network *network)
{
    return scene_ask_for_solution(context, plan, network);
}

static void abandon(void *context, uint64_t ticket)
{
    scene_abandon_job(scene_of(context), ticket);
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
