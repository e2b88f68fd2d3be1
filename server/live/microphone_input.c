/* The microphone speaks for the default character, as a client with no mailbox. */
#include "server/live/internal.h"

/* On the microphone's thread. */
static void submit(void *live, const char *command)
{
    Task *task = task_create(TASK_INPUT, live, NULL);
    task->live->unplayed_inputs++;
    task_set_command(task, command);
    task_send(task);
}

void runtime_start_microphone(Runtime *runtime)
{
    Problem problem = {0};
    LiveScene *live = live_scene_enter(runtime, "default", &problem);
    if (live == NULL || !microphone_start(runtime->setup.microphone, submit, live, &problem))
        complain("%s, so --microphone moves no lips", problem.message);
}
