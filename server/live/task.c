#include "server/live/internal.h"

#include <stdlib.h>

void live_scene_release(LiveScene *live)
{
    if (--live->references > 0)
        return;
    uploads_forget_scene(live->runtime->avatars, live);
    uploads_forget_scene(live->runtime->sounds, live);
    for (size_t i = 0; i < live->kept_settings.count; i++)
        settings_free(live->kept_settings.items[i]);
    free(live->kept_settings.items);
    free(live->voice_tasks.items);
    free(live);
}

Task *task_create(TaskKind kind, LiveScene *live, Mailbox *mailbox)
{
    Task *task = memory_zeroed(1, sizeof *task);
    task->kind = kind;
    task->live = live;
    task->mailbox = mailbox_retain(mailbox);
    live->references++;
    return task;
}

void task_send(Task *task)
{
    queue_push(&task->live->thread->tasks, task);
}

void task_free(Task *task)
{
    input_free(task->input);
    job_free(task->job);
    job_result_free(&task->result);
    text_free(&task->bytes);
    task_release_avatar(task);
    task->live->input_bytes -= task->sent_length;
    mailbox_release(task->mailbox);
    live_scene_release(task->live);
    free(task);
}

RawInput task_raw_input(const Task *task)
{
    const char *character = task->subscription.character;
    return (RawInput){task->bytes.bytes, task->bytes.length, character[0] != '\0' ? character : NULL, task->known_utf8};
}

void task_refuse_for_now(Task *task, const Problem *problem)
{
    mailbox_refuse(task->mailbox, CODE_LIMIT_EXCEEDED, problem, task_raw_input(task).character);
    mailbox_input_taken(task->mailbox, task->sent_length);
    task->live->unplayed_inputs--;
    task_free(task);
}

bool task_refuse_if_out_of_memory(Task *task)
{
    Problem problem = {0};
    RawInput raw = task_raw_input(task);
    if (runtime_has_memory(task->live->runtime, &problem) || input_always_fits(&raw))
        return false;
    task_refuse_for_now(task, &problem);
    return true;
}
