/* Reads the settings of emoters, and the link from speech to one of them. */
#include "bml/face/config.h"

static void read_random(Emoter *emoter, const JsonAt *at)
{
    Pool *pool = &emoter->pools[POOL_RANDOM];
    json_object(at, NAMES("enabled", "chance", "perEmoteChance", "perCycle", "interval"));
    json_bool(at, "enabled", &emoter->plays_random);
    json_float(at, "chance", 0, 1, &pool->chance);
    json_bool(at, "perEmoteChance", &emoter->per_emote_chance);
    json_int(at, "perCycle", 1, MOST_IN_POOL, &pool->per_cycle);
    face_read_range(at, "interval", (float)SHORTEST_CYCLE, emoter->interval);
}

static void read_emphasizers(Emoter *emoter, const JsonAt *at)
{
    Pool *pool = &emoter->pools[POOL_EMPHASIS];
    json_object(at, NAMES("chance", "perCycle", "bias"));
    json_float(at, "chance", 0, 1, &pool->chance);
    json_int(at, "perCycle", 1, MOST_IN_POOL, &pool->per_cycle);
    json_float(at, "bias", 0, 1, &emoter->emphasis_bias);
}

/* A variation that is written is on, unless it says otherwise. */
static Variation read_variation(const JsonAt *emoter)
{
    JsonAt hold = json_child(emoter, "holdVariation"), fraction = json_child(emoter, "fractionalVariation");
    Variation variation = {.varies_hold = hold.value != NULL, .holds = {0.3F, 1.5F}, .least_extent = 0.5F};
    bool varies_extent = fraction.value != NULL;
    json_object(&hold, NAMES("enabled", "range"));
    json_bool(&hold, "enabled", &variation.varies_hold);
    face_read_range(&hold, "range", 0, variation.holds);
    json_object(&fraction, NAMES("enabled", "bias"));
    json_bool(&fraction, "enabled", &varies_extent);
    json_float(&fraction, "bias", 0, 1, &variation.least_extent);
    if (!varies_extent)
        variation.least_extent = 1;
    return variation;
}

Emoter face_read_emoter(FaceConfig *config, const JsonAt *at)
{
    Emoter emoter = {
        .name = arena_string(&config->arena, at->key),
        .key = random_derive(0, at->key),
        .pools = {[POOL_RANDOM] = {.per_cycle = 1, .chance = 0.5F}, [POOL_EMPHASIS] = {.per_cycle = 1, .chance = 1}},
        .plays_random = true,
        .interval = {2, 5},
        .emphasis_bias = 0.25F};
    JsonAt random = json_child(at, "random"), emphasis = json_child(at, "emphasis");
    json_object(at, NAMES("emotes", "ambient", "random", "emphasis", "holdVariation", "fractionalVariation"));
    json_bool(at, "ambient", &emoter.ambient);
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
    Suggestion suggestion = {.wanted = ""};
    config->emphasis.update_delay = 0.25F;
    json_object(&at, NAMES("emoter", "trigger", "updateDelay", "brows"));
    json_string(&link, NULL, &suggestion.wanted);
    json_float(&at, "trigger", 0, 1, &config->emphasis.trigger);
    json_float(&at, "updateDelay", 0.04F, 10, &config->emphasis.update_delay);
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
