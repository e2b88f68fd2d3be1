/* One live scene, on its scene thread. All that enters the engine passes the recorder here, with its tick. */
#include "server/live/internal.h"

#include <stdlib.h>
#include <string.h>

/* How long interrupted blocks get to end when the scene closes. */
enum { CLOSING_TICKS = 2 * TICKS_PER_SECOND };

void live_scene_open(LiveScene *live, double origin)
{
    const RuntimeSetup *setup = &live->runtime->setup;
    live->references++;
    live->scene = scene_create(live->settings->engine, setup->seed, false);
    live->origin = origin;
    recorder_scene_began(setup->recorder, live->name, live->epoch, live->settings->generation);
}

static void live_scene_end(LiveScene *live)
{
    recorder_scene_ended(live->runtime->setup.recorder, live->epoch, scene_next_tick(live->scene));
    subscribers_free(&live->subscribers);
    scene_destroy(live->scene);
    live->scene = NULL;
    voice_pool_follow(live);
    live->ended = true;
    live_scene_release(live);
}

void live_scene_report(const Task *task)
{
    LiveScene *live = task->live;
    if (live->scene != NULL && task->kind == TASK_WATCH) {
        subscribers_add_watcher(live, task->mailbox, &task->subscription);
        live->dismisses |= live->closed; /* It entered just before that. */
    } else if (live->scene != NULL && task->kind == TASK_QUERY) {
        Text answer = {0};
        query_answer(task->query, live->scene, task->subscription.character, &answer);
        mailbox_post_text(task->mailbox, &answer);
        mailbox_post_mark(task->mailbox, ENVELOPE_FINISHED, false);
        text_free(&answer);
    }
}

static void hand_out_jobs(LiveScene *live)
{
    for (Job *job; (job = scene_take_job(live->scene)) != NULL;) {
        Task *task = task_create(TASK_JOB, live, NULL);
        task->job = job;
        task->settings = live->settings;
        live_scene_note_sounds(live, job);
        if (job->voice == NULL)
            queue_push_in_turn(&live->runtime->to_solve, &live->solving, task);
        else
            voice_pool_submit(task);
    }
}

static void take_input(LiveScene *live, Task *task)
{
    RawInput raw = task_raw_input(task);
    live->runtime->counters.inputs++;
    if (raw.bytes != NULL)
        recorder_input(live->runtime->setup.recorder, live->epoch, scene_next_tick(live->scene), &raw);
    if (task->input == NULL) {
        if (task->mailbox != NULL)
            mailbox_refuse(task->mailbox, CODE_PARSING_FAILURE, &task->problem, raw.character);
        return;
    }
    live->last_request++;
    if (task->mailbox != NULL)
        subscribers_add_sender(live, task->mailbox, live->last_request);
    if (input_closes_scene(task->input)) {
        live->closed = !live->kept;
        live->dismisses = true;
    }
    scene_submit(live->scene, task->input, live->last_request);
    task->input = NULL;
    if (task->avatar != NULL) /* Before the task lets go of it. */
        live_scene_note_avatar(live, task->subscription.character);
}

static void take_job(LiveScene *live, Task *task)
{
    recorder_job(live->runtime->setup.recorder, live->epoch, scene_next_tick(live->scene), &task->result);
    scene_finish_job(live->scene, task->job);
    task->job = NULL;
}

static void take_own_command(LiveScene *live, const char *character, const char *command)
{
    Task *task = task_create(TASK_INPUT, live, NULL);
    snprintf(task->subscription.character, NAME_SIZE, "%s", character);
    task_set_command(task, command);
    take_input(live, task);
    task_free(task);
}

/* Who is watched enters the scene as an input, so that a replay freezes at the same ticks. */
static void report_watchers(LiveScene *live)
{
    bool *watched = NULL;
    for (size_t i = 0; i < scene_character_count(live->scene); i++) {
        const CharacterView *character = scene_character(live->scene, i);
        if (!character->minds_watchers)
            continue;
        watched = watched != NULL ? watched : frames_find_watched(live);
        if (watched[i] == character->unwatched)
            take_own_command(live, character->name,
                             watched[i] ? "{\"type\":\"watched\",\"watched\":true}"
                                        : "{\"type\":\"watched\",\"watched\":false}");
    }
    free(watched);
}

static void interrupt_all(LiveScene *live)
{
    for (size_t i = 0; i < scene_character_count(live->scene); i++) {
        const CharacterView *character = scene_character(live->scene, i);
        if (character->block_count > 0)
            take_own_command(live, character->name, "{\"type\":\"interrupt\"}");
    }
}

static void reload(LiveScene *live, const Settings *settings)
{
    if (live->scene != NULL && settings->generation != live->settings->generation) {
        recorder_reload(live->runtime->setup.recorder, live->epoch, scene_next_tick(live->scene), settings->generation);
        scene_reconfigure(live->scene, settings->engine);
    }
    live->settings = settings;
}

void live_scene_run_task(Task *task)
{
    LiveScene *live = task->live;
    if (task->kind == TASK_INPUT) {
        if (task->mailbox != NULL)
            mailbox_input_taken(task->mailbox, task->sent_length);
        live->inputs_this_tick++;
    }
    if (task->kind == TASK_RELOAD)
        reload(live, task->settings);
    if (live->scene == NULL || task->kind == TASK_RELOAD)
        return;
    bool names_character = task->subscription.character[0] != '\0';
    bool creates = task->kind == TASK_WATCH && (names_character || scene_character_count(live->scene) == 0);
    if ((task->kind == TASK_INPUT || creates) && !live->runtime->closing)
        take_input(live, task);
    else if (task->kind == TASK_JOB)
        take_job(live, task);
    else if (task->kind == TASK_CLOSE)
        live->closing_tick = scene_next_tick(live->scene) + CLOSING_TICKS;
    hand_out_jobs(live);
}

static void follow_messages(LiveScene *live)
{
    Playback *playback = live->runtime->setup.playback;
    MessageList messages = scene_messages(live->scene);
    for (size_t i = 0; i < messages.count; i++) {
        const Message *message = &messages.items[i];
        if (message->type == MESSAGE_SPEECH && message->utterance != NULL)
            speech_cache_put(live->runtime, live, message);
        if (message->feedback.code != NULL && strcmp(message->feedback.code, CODE_VOICE_LATE) == 0)
            live->runtime->counters.late_lines++;
        if (message->type == MESSAGE_CHARACTER || message->type == MESSAGE_REMOVED)
            live_scene_note_avatar(live, message->character);
        if (playback != NULL && message->type != MESSAGE_FEEDBACK)
            playback_follow(playback, live->epoch, live->origin, message);
    }
}

bool live_scene_step(LiveScene *live)
{
    frames_step_scene(live);
    follow_messages(live); /* The sound must be there before anyone learns its URL. */
    subscribers_send_messages(live);
    frames_send(live);
    if (live->dismisses)
        subscribers_dismiss_watchers(live);
    live->dismisses = false;
    if (live->closing_tick == 0)
        report_watchers(live);
    hand_out_jobs(live);
    voice_pool_follow(live);

    live->character_count = scene_character_count(live->scene);
    bool playing = scene_is_playing(live->scene);
    if (playing || live->inputs_this_tick > 0)
        live->last_played = clock_now();
    live->playing = playing;
    live->unplayed_inputs -= live->inputs_this_tick;
    live->inputs_this_tick = 0;

    int64_t ticks_left = live->closing_tick - scene_next_tick(live->scene);
    if (live->closing_tick == 0)
        return true;
    if (!scene_is_busy(live->scene) || ticks_left <= 0) {
        live_scene_end(live);
        return false;
    }
    if (ticks_left == CLOSING_TICKS - 1) { /* After a step, so that the last inputs have become blocks. */
        interrupt_all(live);
        hand_out_jobs(live);
    }
    return true;
}
