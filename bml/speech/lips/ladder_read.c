#include "bml/speech/lips/ladder.h"

#include <string.h>

static const char *const VISEMES[] = {"sil", "PP", "FF", "TH", "DD", "kk", "CH", "SS",
                                      "nn",  "RR", "aa", "E",  "I",  "O",  "U",  NULL};

static void read_rungs(const JsonAt *rungs, LadderSettings *settings)
{
    json_array(rungs, 1, MOST_RUNGS);
    JSON_EACH (item, rungs) {
        Rung *rung = &settings->rungs[settings->rung_count++];
        int viseme = 0;
        json_object(&item, NAMES("trigger", "viseme", "jaw", "rounding"));
        json_require(&item, "trigger");
        json_require(&item, "viseme");
        json_float(&item, "trigger", 0, 1, &rung->trigger);
        json_choice(&item, "viseme", VISEMES, &viseme);
        json_float(&item, "jaw", 0, 1, &rung->jaw);
        json_float(&item, "rounding", 0, 1, &rung->rounding);
        rung->viseme = (Viseme)viseme;
        if (rung > settings->rungs && rung->trigger <= rung[-1].trigger)
            json_fail(&item, "its trigger must be higher than the one before it");
    }
}

/* The index of the name, which is added if it is new. */
static int read_switched_name(const JsonAt *at, Switcher *switcher)
{
    const char *name = "";
    if (!json_string(at, NULL, &name))
        return 0;
    size_t length = strlen(name);
    for (int i = 0; i < switcher->name_count; i++)
        if (strcmp(switcher->names[i], name) == 0)
            return i;
    if (length == 0 || length >= SWITCHED_NAME_SIZE)
        return json_fail(at, "a shape's name must be 1 to %d bytes long", SWITCHED_NAME_SIZE - 1);
    if (switcher->name_count == MOST_SWITCHED)
        return json_fail(at, "past the limit of %d shapes in a switcher", MOST_SWITCHED);
    memcpy(switcher->names[switcher->name_count], name, length + 1);
    return switcher->name_count++;
}

static void read_switcher(const JsonAt *at, Switcher *switcher)
{
    JsonAt rest = json_child(at, "rest"), frames = json_child(at, "frames");
    json_object(at, NAMES("rest", "frames", "rollback"));
    json_object(&frames, VISEMES);
    json_float(at, "rollback", 0, 1, &switcher->rollback);
    switcher->rest = rest.value != NULL ? read_switched_name(&rest, switcher) : NOTHING_SWITCHED;
    for (int viseme = 0; viseme < VISEME_COUNT; viseme++) {
        JsonAt sequence = json_child(&frames, VISEMES[viseme]);
        json_array(&sequence, 0, MOST_SWITCHED);
        JSON_EACH (frame, &sequence)
            switcher->sequences[viseme].frames[switcher->sequences[viseme].count++] =
                (uint8_t)read_switched_name(&frame, switcher);
    }
}

bool ladder_settings_read(const JsonAt *at, LadderSettings *settings)
{
    *settings = (LadderSettings){.ceiling = 1};
    JsonAt rungs = json_child(at, "rungs"), switcher = json_child(at, "switcher");
    json_object(at, NAMES("rungs", "dynamics", "primaryBias", "secondaryMix", "updateDelay", "on", "off", "lookAhead",
                          "lowCut", "highCut", "floor", "ceiling", "automaticGain", "switcher"));
    read_rungs(&rungs, settings);
    json_bool(at, "dynamics", &settings->dynamics);
    json_float(at, "primaryBias", 0, 1, &settings->primary_bias);
    json_float(at, "secondaryMix", 0, 1, &settings->secondary_mix);
    json_float(at, "updateDelay", 0, 1, &settings->update_delay);
    json_float(at, "on", 0, 1, &settings->on);
    json_float(at, "off", 0, 1, &settings->off);
    json_float(at, "lookAhead", 0, 0.095F, &settings->look_ahead);
    json_float(at, "lowCut", 0, 2000, &settings->low_cut);
    json_float(at, "highCut", 0, 20000, &settings->high_cut);
    json_float(at, "floor", 0, 1, &settings->floor);
    json_float(at, "ceiling", 0, 1, &settings->ceiling);
    json_bool(at, "automaticGain", &settings->automatic_gain);
    if (settings->ceiling <= settings->floor)
        json_fail(at, "its ceiling must be higher than its floor");
    read_switcher(&switcher, &settings->switcher);
    return !at->problem->found;
}
