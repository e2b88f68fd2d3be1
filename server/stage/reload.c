/* New settings reach each stage as an order, so that they act at a tick that the recording can name. */
#include "server/stage/backstage.h"

#include <stdlib.h>

void hub_reload(Hub *hub, Settings *settings)
{
    hub->counters.reloads++;
    if (settings->generation != hub->settings->generation)
        recorder_config(hub->setup.recorder, settings);
    hub->settings = settings;
    for (size_t i = 0; i < hub->stages.count; i++) {
        Stage *stage = hub->stages.items[i];
        LIST_ADD(stage->kept_settings) = settings_retain(settings);
        Order *order = order_create(ORDER_RELOAD, stage, NULL);
        order->settings = settings;
        order_send(order);
    }
}

void hub_note_failed_reload(Hub *hub)
{
    hub->counters.failed_reloads++;
}

void stage_reload(Stage *stage, const Settings *settings)
{
    if (stage->scene != NULL && settings->generation != stage->settings->generation) {
        recorder_reload(stage->hub->setup.recorder, stage->epoch, scene_next_tick(stage->scene), settings->generation);
        scene_reconfigure(stage->scene, settings->engine);
    }
    stage->settings = settings;
}

void stage_free_settings(Stage *stage)
{
    for (size_t i = 0; i < stage->kept_settings.count; i++)
        settings_free(stage->kept_settings.items[i]);
    free(stage->kept_settings.items);
}
