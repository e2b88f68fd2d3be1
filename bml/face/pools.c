#include "bml/face/pools.h"

#include "bml/math/hot.h"

#include <string.h>

/* Seconds: as for acts, no rise or fall is quicker. */
static const float FASTEST_MOVE = 0.08F;

void pools_start(Pools *pools, uint64_t seed)
{
    pools->random_chance.state = random_derive(seed, "random emotes");
    pools->emphasis_chance.state = random_derive(seed, "emphasizers");
}

static float fall_start(const Firing *firing, const Component *component)
{
    float hold = isnan(firing->playing.hold) ? component->hold : firing->playing.hold;
    return component->delay + greater(component->on, FASTEST_MOVE) + hold;
}

static void measure(Firing *firing)
{
    firing->peak = firing->length = 0;
    for (size_t i = 0; i < firing->emote->components.count; i++) {
        const Component *component = &firing->emote->components.items[i];
        firing->peak = greater(firing->peak, component->delay + greater(component->on, FASTEST_MOVE));
        firing->length = greater(firing->length, fall_start(firing, component) + greater(component->off, FASTEST_MOVE));
    }
}

static void keep_timers(Pools *pools, const FaceConfig *config)
{
    RandomTimer old[MOST_RANDOM_POOLS];
    memcpy(old, pools->timers, sizeof old);
    for (int i = 0; i < config->random_emoter_count; i++) {
        const Emoter *emoter = config->random_emoters[i];
        RandomTimer *timer = &pools->timers[i];
        *timer = (RandomTimer){emoter->key, {emoter->interval[0], emoter->interval[1]}, NAN};
        for (int j = 0; j < pools->timer_count; j++)
            if (old[j].emoter == timer->emoter && old[j].interval[0] == timer->interval[0] &&
                old[j].interval[1] == timer->interval[1])
                timer->due = old[j].due;
    }
    pools->timer_count = config->random_emoter_count;
}

void pools_configure(Pools *pools, const FaceConfig *config)
{
    keep_timers(pools, config);
    int kept = 0;
    for (int i = 0; i < pools->firing_count; i++) {
        Firing firing = pools->firings[i];
        for (size_t place = 0; place < config->emotes.count; place++) {
            if (config->emotes.items[place].key != firing.key)
                continue;
            firing.emote = &config->emotes.items[place];
            measure(&firing);
            pools->firings[kept++] = firing;
            break;
        }
    }
    pools->firing_count = kept;
}

/* What the firings of one cycle share. */
typedef struct {
    Pools *pools;
    const FaceConfig *config;
    const Emoter *emoter;
    Random *random;
    FaceDriver driver;
    double time;
    float extent;
} Batch;

static void fire(const Batch *batch, int place)
{
    const Emote *emote = &batch->config->emotes.items[place];
    Playing playing = face_vary(&emote->variation, batch->random);
    playing.extent = greater(playing.extent * batch->extent, emote->least_amount);
    if (batch->pools->firing_count == MOST_FIRINGS)
        return;
    Firing *firing = &batch->pools->firings[batch->pools->firing_count++];
    *firing = (Firing){.emote = emote,
                       .key = emote->key,
                       .start = batch->time,
                       .playing = playing,
                       .driver = batch->driver,
                       .ambient = batch->emoter->ambient};
    measure(firing);
}

static bool happens(Random *random, float chance)
{
    return random_range(random, 0, 1) < chance;
}

/* Picks the pool's number of different emotes, each of which then has this chance. */
static void fire_some(const Batch *batch, const Pool *pool, float chance_of_each)
{
    int wanted = pool->per_cycle;
    for (int i = 0; i < pool->count && wanted > 0; i++) {
        if (random_next(batch->random) % (uint64_t)(pool->count - i) >= (uint64_t)wanted)
            continue;
        wanted--;
        if (happens(batch->random, chance_of_each))
            fire(batch, pool->emotes[i]);
    }
}

static void step_random(Pools *pools, const FaceConfig *config, int index, double now)
{
    const Emoter *emoter = config->random_emoters[index];
    const Pool *pool = &emoter->pools[POOL_RANDOM];
    Random *random = &pools->random_chance;
    double *due = &pools->timers[index].due;
    if (now < *due)
        return;
    bool missed = !(now - *due < 2 * TICK_TIME); /* It is new, or the face was frozen. */
    if (!missed && (emoter->per_emote_chance || happens(random, pool->chance)))
        fire_some(&(Batch){pools, config, emoter, random, DRIVER_RANDOM, *due, 1}, pool,
                  emoter->per_emote_chance ? pool->chance : 1);
    *due = (missed ? now : *due) + random_range(random, emoter->interval[0], emoter->interval[1]);
}

static void step_emphasis(Pools *pools, const FaceConfig *config, double now, float loudness)
{
    const EmphasisLink *link = &config->emphasis;
    if (now < pools->next_emphasis)
        return;
    pools->next_emphasis =
        (now - pools->next_emphasis < 2 * TICK_TIME ? pools->next_emphasis : now) + link->update_delay;
    float excess = loudness - link->trigger;
    if (excess <= 0)
        return;
    const Pool *always = &link->emoter->pools[POOL_ALWAYS_FIRED], *pool = &link->emoter->pools[POOL_EMPHASIS];
    float extent = lesser(link->emoter->emphasis_bias + excess, 1);
    Batch batch = {pools, config, link->emoter, &pools->emphasis_chance, DRIVER_EMPHASIS, now, extent};
    for (int i = 0; i < always->count; i++)
        fire(&batch, always->emotes[i]);
    if (pool->chance > 0 && happens(batch.random, pool->chance + excess))
        fire_some(&batch, pool, 1);
}

static float level_of(const Firing *firing, const Component *component, float age)
{
    return ease((age - component->delay) / greater(component->on, FASTEST_MOVE)) *
           (1 - ease((age - fall_start(firing, component)) / greater(component->off, FASTEST_MOVE)));
}

static bool is_fully_on(const Firing *firing, double now)
{
    float age = (float)(now - firing->start);
    for (size_t i = 0; i < firing->emote->components.count; i++)
        if (age < firing->peak || level_of(firing, &firing->emote->components.items[i], age) < 0.98F)
            return false;
    return true;
}

/* An emote that fires again interrupts itself: once the new firing hides the old one, that is dropped. */
static bool is_over(const Pools *pools, int index, double now)
{
    const Firing *firing = &pools->firings[index];
    for (int later = index + 1; later < pools->firing_count; later++)
        if (pools->firings[later].key == firing->key && is_fully_on(&pools->firings[later], now))
            return true;
    return now - firing->start >= firing->length;
}

void pools_step(Pools *pools, const FaceConfig *config, const FaceMoment *moment, bool still)
{
    int kept = 0;
    for (int i = 0; i < pools->firing_count; i++)
        if (!is_over(pools, i, moment->now))
            pools->firings[kept++] = pools->firings[i];
    pools->firing_count = kept;
    for (int i = 0; i < pools->timer_count; i++)
        if (!(still && config->random_emoters[i]->ambient))
            step_random(pools, config, i, moment->now);
    const Emoter *linked = config->emphasis.emoter;
    if (moment->lips != NULL && linked != NULL && !(still && linked->ambient))
        step_emphasis(pools, config, moment->now, moment->lips->loudness);
}

/* Among firings, as among acts, the latest takes a shape or bone over as it rises. */
typedef struct {
    float weights[SHAPE_SLOTS];
    uint64_t turned;
    vec3 turns[JOINT_COUNT];
} Layer;

static void lay_firing(const Firing *firing, double now, Layer *layer, Blend *blend)
{
    for (size_t i = 0; i < firing->emote->components.count; i++) {
        const Component *component = &firing->emote->components.items[i];
        float level = level_of(firing, component, (float)(now - firing->start)), scale = level * firing->playing.extent;
        int target = component->target;
        if (component->bone) {
            bool turned = (layer->turned >> target & 1) != 0;
            for (int axis = 0; axis < 3; axis++)
                layer->turns[target][axis] =
                    (turned ? layer->turns[target][axis] * (1 - level) : 0) + component->max[axis] * scale;
            layer->turned |= (uint64_t)1 << target;
        } else if (!blend->kept_off[firing->driver].shapes[target]) {
            float room = firing->ambient ? 1 - blend->region_acted[shape_region(target)] : 1;
            layer->weights[target] = layer->weights[target] * (1 - level) + component->max[0] * scale * room;
            if (component->persistent)
                blend->held[target] = HELD_WEIGHT;
        }
    }
}

HOT void pools_paint(const Pools *pools, bool ambient, double now, Blend *blend)
{
    int first = 0;
    while (first < pools->firing_count && pools->firings[first].ambient != ambient)
        first++;
    if (first == pools->firing_count)
        return;
    Layer layer;
    weights_clear(layer.weights, blend->shape_count);
    layer.turned = 0;
    for (int i = first; i < pools->firing_count; i++)
        if (pools->firings[i].ambient == ambient)
            lay_firing(&pools->firings[i], now, &layer, blend);
    blend_raise_all(blend, layer.weights);
    for (uint64_t joints = layer.turned; joints != 0; joints &= joints - 1)
        blend_add_turn(blend, __builtin_ctzll(joints), layer.turns[__builtin_ctzll(joints)], 1);
}
