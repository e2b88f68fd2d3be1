#include "bml/scene/state.h"

#include <math.h>
#include <stdlib.h>

Scene *scene_create(const Config *config, uint64_t seed, bool still)
{
    Scene *scene = memory_zeroed(1, sizeof *scene);
    *scene = (Scene){.config = config, .seed = seed, .still = still, .requests.outbox = &scene->filling};
    Problem checked = {0};
    JsonAt root = json_root(config->document, &checked), targets = json_child(&root, "targets");
    JSON_EACH (target, &targets)
        json_floats(&target, NULL, 3, -FARTHEST_POSITION, FARTHEST_POSITION,
                    scene_add_target(scene, target.key)->position);
    scene_take_config_props(scene, NULL);
    scene->dry_runs = (DryRuns){.requests = &scene->requests, .jobs = &scene->jobs};
    return scene;
}

void scene_destroy(Scene *scene)
{
    if (scene == NULL)
        return;
    while (scene->characters.count > 0)
        character_destroy(scene->characters.items[--scene->characters.count]);
    for (size_t i = 0; i < scene->targets.count; i++) {
        free(scene->targets.items[i]->name);
        free(scene->targets.items[i]);
    }
    for (size_t i = 0; i < scene->anticipations.count; i++) {
        free(scene->anticipations.items[i].name);
        free(scene->anticipations.items[i].sync);
    }
    scene_free_props(scene);
    outbox_free(&scene->filling);
    outbox_free(&scene->published);
    outbox_free(&scene->catch_up);
    hash_map_free(&scene->characters_by_name);
    hash_map_free(&scene->targets_by_name);
    free(scene->characters.items);
    free(scene->targets.items);
    free(scene->anticipations.items);
    free(scene->requests.open.items);
    free(scene->requests.spare.items);
    dry_runs_free(&scene->dry_runs);
    jobs_free(&scene->jobs);
    ended_lines_free(&scene->ended_lines);
    free(scene);
}

static void submit_blocks(Scene *scene, Input *input, uint64_t id)
{
    uint64_t request = request_open(&scene->requests, id, input->blocks.count);
    for (size_t i = 0; i < input->blocks.count; i++) {
        Block *block = input->blocks.items[i];
        const char *name = block->character != NULL ? block->character : input->character;
        Problem problem = {0};
        Character *character = scene_need_character(scene, name, &problem);
        if (character != NULL) {
            timeline_submit(character->timeline, block, request);
            continue;
        }
        outbox_warn(&scene->filling, name, id, block->id,
                    scene_find_prop(scene, name) != NULL ? CODE_CANNOT_CREATE : CODE_LIMIT_EXCEEDED, "%s",
                    problem.message);
        request_answer(&scene->requests, request, true);
        request_finish(&scene->requests, request);
        block_free(block);
    }
    input->blocks.count = 0;
}

static void submit_command(Scene *scene, const Input *input, uint64_t request)
{
    Problem problem = {0};
    const char *code = CODE_INVALID_COMMAND;
    if (!scene_obey(scene, input, request, &code, &problem))
        outbox_warn(&scene->filling, input->character, request, input->command.block, code, "%s", problem.message);
    outbox_conclude(&scene->filling, request, problem.found);
}

void scene_submit(Scene *scene, Input *input, uint64_t request)
{
    bool is_taken = scene_take_speech(scene, input, request);
    if (!is_taken && input->blocks.count > 0)
        submit_blocks(scene, input, request);
    else if (!is_taken)
        submit_command(scene, input, request);
    input_free(input);
}

Job *scene_take_job(Scene *scene)
{
    return jobs_take(&scene->jobs);
}

double scene_job_due(const Scene *scene, uint64_t id)
{
    const PendingJob *pending = jobs_find(&scene->jobs, id);
    return pending != NULL ? pending->due : NAN;
}

void scene_vary(Scene *scene, uint64_t variation)
{
    scene->variation = variation;
}

void scene_replay_format_1(Scene *scene)
{
    scene->jobs.of_format_1 = true;
}

void scene_finish_job(Scene *scene, Job *job)
{
    const PendingJob *pending = jobs_find(&scene->jobs, job->id);
    if (pending != NULL && pending->actor != NULL)
        character_catch_up(pending->actor); /* This may end what waited. */
    jobs_finish(&scene->jobs, job);
}

static const Character *next_unfrozen(const Scene *scene, size_t after)
{
    for (size_t i = after + 1; i < scene->characters.count; i++)
        if (!scene->characters.items[i]->view.frozen)
            return scene->characters.items[i];
    return NULL;
}

/* A frozen character's step is too short to fetch another's memory in. */
static void step_character(Scene *scene, size_t index, FrameReader *read, void *context)
{
    enum { RELISTING_TICKS = 8 };
    Character *character = scene->characters.items[index];
    const Character *next = character->view.frozen ? NULL : next_unfrozen(scene, index);
    Prefetches ahead = next != NULL ? prefetch_begin(&next->working_set) : (Prefetches){0};
    character_step(character, &ahead);
    prefetch_rest(&ahead);
    if (read != NULL)
        read(context, &character->view);
    if (!character->view.frozen && ((size_t)scene->tick + index) % RELISTING_TICKS == 0)
        character_list_memory(character, next);
}

void scene_step_reading(Scene *scene, FrameReader *read, void *context)
{
    scene_settle_props(scene);
    for (size_t i = 0; i < scene->characters.count; i++)
        step_character(scene, i, read, context);
    Outbox spent = scene->published;
    outbox_clear(&spent);
    scene->published = scene->filling;
    scene->filling = spent;
    scene->tick++;
}

void scene_step(Scene *scene)
{
    scene_step_reading(scene, NULL, NULL);
}

int64_t scene_next_tick(const Scene *scene)
{
    return scene->tick;
}

bool scene_is_busy(const Scene *scene)
{
    for (size_t i = 0; i < scene->characters.count; i++)
        if (timeline_block_count(scene->characters.items[i]->timeline) > 0 ||
            scene->characters.items[i]->speaker.moves.count > 0)
            return true;
    return scene->dry_runs.waiting.count > 0;
}

bool scene_is_open_ended(const Scene *scene)
{
    for (size_t i = 0; i < scene->characters.count; i++)
        if (scene->characters.items[i]->view.speaking ||
            timeline_has_end_in_sight(scene->characters.items[i]->timeline))
            return false;
    return scene_is_busy(scene);
}

bool scene_is_playing(const Scene *scene)
{
    for (size_t i = 0; i < scene->characters.count; i++) {
        const Character *character = scene->characters.items[i];
        if (character->view.block_count > 0 && !character->view.paused &&
            (character->view.speaking || timeline_has_end_in_sight(character->timeline)))
            return true;
    }
    return false;
}

size_t scene_character_count(const Scene *scene)
{
    return scene->characters.count;
}

const CharacterView *scene_character(const Scene *scene, size_t index)
{
    return &scene->characters.items[index]->view;
}

uint64_t scene_cast_version(const Scene *scene)
{
    return scene->cast_version;
}

const CharacterView *scene_character_named(const Scene *scene, const char *name)
{
    const Character *character = scene_find_character(scene, name);
    return character != NULL ? &character->view : NULL;
}

MessageList scene_messages(const Scene *scene)
{
    return (MessageList){scene->published.messages.items, scene->published.messages.count};
}

MessageList scene_catch_up(Scene *scene)
{
    outbox_clear(&scene->catch_up);
    for (size_t i = 0; i < scene->targets.count; i++)
        if (target_is_point(scene->targets.items[i]))
            target_announce(scene->targets.items[i], &scene->catch_up);
    for (size_t i = 0; i < scene->props.count; i++)
        prop_announce(scene, scene->props.items[i], &scene->catch_up);
    for (size_t i = 0; i < scene->characters.count; i++)
        speaker_catch_up(&scene->characters.items[i]->speaker, &scene->catch_up);
    return (MessageList){scene->catch_up.messages.items, scene->catch_up.messages.count};
}
