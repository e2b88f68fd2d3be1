/* New settings reach each scene as a task, so that they act at a tick that the recording can name. */
#include "server/live/internal.h"

#include <stdlib.h>

void runtime_reload(Runtime *runtime, Settings *settings)
{
    runtime->counters.reloads++;
    if (settings->generation != runtime->settings->generation)
        recorder_config(runtime->setup.recorder, settings);
    runtime->settings = settings;
    for (size_t i = 0; i < runtime->scenes.count; i++) {
        LiveScene *live = runtime->scenes.items[i];
        LIST_ADD(live->kept_settings) = settings_retain(settings);
        Task *task = task_create(TASK_RELOAD, live, NULL);
        task->settings = settings;
        task_send(task);
    }
}

void runtime_note_failed_reload(Runtime *runtime)
{
    runtime->counters.failed_reloads++;
}

void live_scene_reload(LiveScene *live, const Settings *settings)
{
    if (live->scene != NULL && settings->generation != live->settings->generation) {
        recorder_reload(live->runtime->setup.recorder, live->epoch, scene_next_tick(live->scene), settings->generation);
        scene_reconfigure(live->scene, settings->engine);
    }
    live->settings = settings;
}

void live_scene_free_settings(LiveScene *live)
{
    for (size_t i = 0; i < live->kept_settings.count; i++)
        settings_free(live->kept_settings.items[i]);
    free(live->kept_settings.items);
}
