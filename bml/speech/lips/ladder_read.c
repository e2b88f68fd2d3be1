#include "bml/speech/lips/ladder.h"

#include "bml/base/setting.h"

#include <string.h>

static void read_rungs(const JsonAt *rungs, LadderSettings *settings)
{
    JSON_EACH (item, rungs) {
        Rung *rung = &settings->rungs[settings->rung_count++];
        SETTING_READ(&item, "trigger", rung->trigger);
        SETTING_READ(&item, "viseme", rung->viseme);
        SETTING_READ(&item, "jaw", rung->jaw);
        SETTING_READ(&item, "rounding", rung->rounding);
        if (rung > settings->rungs && rung->trigger <= rung[-1].trigger)
            json_fail(&item, "its trigger must be higher than the one before it");
    }
}

/* The index of the name, which is added if it is new. */
static int read_switched_name(const JsonAt *at, SwitcherSettings *switcher)
{
    const char *name = at->value->valuestring;
    for (int i = 0; i < switcher->name_count; i++)
        if (strcmp(switcher->names[i], name) == 0)
            return i;
    if (switcher->name_count == MOST_SWITCHED)
        return json_fail(at, "past the limit of %d shapes in a switcher", MOST_SWITCHED);
    memcpy(switcher->names[switcher->name_count], name, strlen(name) + 1);
    return switcher->name_count++;
}

static void read_switcher(const JsonAt *at, SwitcherSettings *switcher)
{
    JsonAt rest = json_child(at, "rest"), frames = json_child(at, "frames");
    SETTING_READ(at, "rollback", switcher->rollback);
    switcher->rest = rest.value != NULL ? read_switched_name(&rest, switcher) : NOTHING_SWITCHED;
    for (int viseme = 0; viseme < VISEME_COUNT; viseme++) {
        JsonAt sequence = json_child(&frames, frames.setting->keys[viseme]);
        JSON_EACH (frame, &sequence)
            switcher->sequences[viseme].frames[switcher->sequences[viseme].count++] =
                (uint8_t)read_switched_name(&frame, switcher);
    }
}

/* Sprites need no ladder, so their settings do not count. */
static bool is_configured(const cJSON *ladder, const cJSON *usual)
{
    for (const cJSON *setting = usual->child; setting != NULL && ladder != NULL; setting = setting->next)
        if (strcmp(setting->string, "switcher") != 0 &&
            !cJSON_Compare(setting, json_member(ladder, setting->string), true))
            return true;
    return false;
}

bool ladder_settings_read(const JsonAt *at, const cJSON *usual, LadderSettings *settings)
{
    *settings = (LadderSettings){.enabled = is_configured(at->value, usual)};
    SETTING_READ(at, "enabled", settings->enabled);
    JsonAt rungs = json_child(at, "rungs"), switcher = json_child(at, "switcher");
    read_rungs(&rungs, settings);
    SETTING_READ(at, "dynamics", settings->dynamics);
    SETTING_READ(at, "primaryBias", settings->primary_bias);
    SETTING_READ(at, "secondaryMix", settings->secondary_mix);
    SETTING_READ(at, "updateDelay", settings->update_delay);
    SETTING_READ(at, "on", settings->on);
    SETTING_READ(at, "off", settings->off);
    SETTING_READ(at, "lookAhead", settings->look_ahead);
    SETTING_READ(at, "lowCut", settings->low_cut);
    SETTING_READ(at, "highCut", settings->high_cut);
    SETTING_READ(at, "floor", settings->floor);
    SETTING_READ(at, "ceiling", settings->ceiling);
    SETTING_READ(at, "automaticGain", settings->automatic_gain);
    if (settings->ceiling <= settings->floor)
        json_fail(at, "its ceiling must be higher than its floor");
    read_switcher(&switcher, &settings->switcher);
    settings->switcher.on = settings->on;
    settings->switcher.off = settings->off;
    return !at->problem->found;
}
