/* Reads the settings of emoters, and the link from speech to one of them. */
#include "bml/face/config.h"

void face_read_range(const JsonAt *at, const char *key, float *range)
{
    JsonAt place = json_child(at, key);
    setting_floats(at, key, range);
    if (range[0] > range[1])
        json_fail(&place, "the shorter time comes first");
}

static void read_random(Emoter *emoter, const JsonAt *at)
{
    Pool *pool = &emoter->pools[POOL_RANDOM];
    SETTING_READ(at, "enabled", emoter->plays_random);
    SETTING_READ(at, "chance", pool->chance);
    SETTING_READ(at, "perEmoteChance", emoter->per_emote_chance);
    SETTING_READ(at, "perCycle", pool->per_cycle);
    face_read_range(at, "interval", emoter->interval);
}

static void read_emphasizers(Emoter *emoter, const JsonAt *at)
{
    Pool *pool = &emoter->pools[POOL_EMPHASIS];
    SETTING_READ(at, "chance", pool->chance);
    SETTING_READ(at, "perCycle", pool->per_cycle);
    SETTING_READ(at, "bias", emoter->emphasis_bias);
}

/* A variation that is written is on, unless it says otherwise. */
static EmoteVariation read_variation(const JsonAt *emoter)
{
    JsonAt hold = json_child(emoter, "holdVariation"), fraction = json_child(emoter, "fractionalVariation");
    EmoteVariation variation = {.varies_hold = hold.value != NULL && setting_number(&hold, "enabled", 0) != 0,
                                .least_extent = 1};
    face_read_range(&hold, "range", variation.holds);
    if (fraction.value != NULL && setting_number(&fraction, "enabled", 0) != 0)
        SETTING_READ(&fraction, "bias", variation.least_extent);
    return variation;
}

Emoter face_read_emoter(FaceConfig *config, const JsonAt *at)
{
    Emoter emoter = {.name = arena_string(&config->arena, at->key), .key = random_derive(0, at->key)};
    JsonAt random = json_child(at, "random"), emphasis = json_child(at, "emphasis");
    SETTING_READ(at, "ambient", emoter.ambient);
    read_random(&emoter, &random);
    read_emphasizers(&emoter, &emphasis);
    emoter.variation = read_variation(at);
    return emoter;
}

void face_fill_pools(FaceConfig *config, Emoter *emoter, size_t first_emote, const JsonAt *at)
{
    for (int kind = 0; kind < POOL_COUNT; kind++) {
        Pool *pool = &emoter->pools[kind];
        pool->emotes = arena_alloc(&config->arena, config->emotes.count - first_emote, sizeof *pool->emotes);
        for (size_t i = first_emote; i < config->emotes.count; i++)
            if (config->emotes.items[i].pooled[kind])
                pool->emotes[pool->count++] = (uint16_t)i;
        if (pool->count > MOST_IN_POOL)
            json_fail(at, "a pool has %d emotes; the limit is %d", pool->count, MOST_IN_POOL);
    }
}

static void list_random_emoters(FaceConfig *config, const JsonAt *at)
{
    for (size_t i = 0; i < config->emoters.count; i++) {
        const Emoter *emoter = &config->emoters.items[i];
        if (!emoter->plays_random || emoter->pools[POOL_RANDOM].count == 0)
            continue;
        if (config->random_emoter_count < MOST_RANDOM_POOLS)
            config->random_emoters[config->random_emoter_count++] = emoter;
        else
            json_fail(at, "at most %d emoters may have a random pool", MOST_RANDOM_POOLS);
    }
}

void face_read_emphasis(FaceConfig *config, const JsonAt *root)
{
    JsonAt at = json_child(root, "emphasis"), link = json_child(&at, "emoter"), emoters = json_child(root, "emoters");
    list_random_emoters(config, &emoters);
    Suggestion suggestion = {.wanted = setting_text(&link, NULL, "")};
    SETTING_READ(&at, "trigger", config->emphasis.trigger);
    SETTING_READ(&at, "updateDelay", config->emphasis.update_delay);
    if (suggestion.wanted[0] == '\0')
        return;
    for (size_t i = 0; i < config->emoters.count; i++) {
        suggestion_offer(&suggestion, config->emoters.items[i].name);
        if (name_matches(config->emoters.items[i].name, suggestion.wanted))
            config->emphasis.emoter = &config->emoters.items[i];
    }
    if (config->emphasis.emoter == NULL)
        json_fail_unknown(&link, "emoter", &suggestion);
}
