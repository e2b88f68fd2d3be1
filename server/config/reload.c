/* What a reload can change, and what it cannot. */
#include "server/config/config.h"

#include <string.h>

/* Whether each key of `a` but "server" is in `b`, with the same value. */
static bool engine_part_is_in(const cJSON *a, const cJSON *b)
{
    for (const cJSON *item = a != NULL ? a->child : NULL; item != NULL; item = item->next)
        if (strcmp(item->string, "server") != 0 && !cJSON_Compare(item, json_member(b, item->string), true))
            return false;
    return true;
}

static void note_key(Text *keys, const char *key)
{
    text_printf(keys, "%sserver.%s", keys->length > 0 ? ", " : "", key);
}

static void keep_value(int *value, int running, const char *key, Text *unapplied)
{
    if (*value != running)
        note_key(unapplied, key);
    *value = running;
}

void settings_succeed(Settings *settings, const Settings *running, Text *unapplied)
{
    bool same = engine_part_is_in(settings->user, running->user) && engine_part_is_in(running->user, settings->user);
    settings->generation = running->generation + !same;
    voices_inherit(settings->voices, running->voices);

    keep_value(&settings->scene_threads, running->scene_threads, "sceneThreads", unapplied);
    keep_value(&settings->voice_workers, running->voice_workers, "voiceWorkers", unapplied);
    if (!cJSON_Compare(settings->vmc, running->vmc, true))
        note_key(unapplied, "vmc");
    settings->vmc = running->vmc;
#define KEEP_LIMIT(member, key) keep_value(&settings->limits.member, running->limits.member, "limits." key, unapplied)
    KEEP_LIMIT(connections, "connections");
    KEEP_LIMIT(feedback_bytes, "feedbackBytes");
    KEEP_LIMIT(speech_bytes, "speechBytes");
    KEEP_LIMIT(voice_cache_bytes, "voiceCacheBytes");
    KEEP_LIMIT(upload_bytes, "uploadBytes");
#undef KEEP_LIMIT
}
