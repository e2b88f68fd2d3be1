/* Which emotion the mood and the demeanor want from moment to moment. */
#include "bml/face/feelings.h"

static float draw_seconds(Random *random, const float *range)
{
    return random_range(random, range[0], range[1]);
}

void mood_leave(Mood *mood, const MoodSettings *settings, const Memory *memory, double now)
{
    if (settings->enabled)
        *mood = (Mood){.memory = *memory,
                       .showing = memory->count - 1,
                       .scale = 1,
                       .quiet_since = now,
                       .next_drift = now + settings->drift_interval[1]};
}

/* A flicker lasts until the next drift, and is never followed by another. */
static void drift(Mood *mood, const MoodSettings *settings, Random *random, double now)
{
    int last = mood->memory.count - 1;
    bool flickers = mood->showing == last && last > 0 && random_range(random, 0, 1) < settings->flicker_chance;
    mood->showing = flickers ? (int)(random_next(random) % (uint64_t)last) : last;
    mood->scale = 1 + random_range(random, -settings->drift, settings->drift);
    mood->next_drift = now + draw_seconds(random, settings->drift_interval);
}

Feeling mood_step(Mood *mood, const MoodSettings *settings, Random *random, const FaceMoment *moment)
{
    if (moment->state == FACE_LISTENING || moment->lips != NULL)
        mood->quiet_since = moment->now;
    if (!settings->enabled || (settings->times_out && moment->now - mood->quiet_since >= settings->hold_duration))
        mood->memory.count = 0;
    if (mood->memory.count == 0)
        return (Feeling){0};
    if (moment->now >= mood->next_drift)
        drift(mood, settings, random, moment->now);
    Feeling feeling = mood->memory.items[mood->showing];
    feeling.amount = lesser(feeling.amount * settings->strength * mood->scale, 1);
    return feeling;
}

/* `avoided` is not drawn, unless the palette has nothing else. */
static Feeling draw_feeling(const Palette *palette, Random *random, uint64_t avoided)
{
    float total = 0;
    Feeling drawn = palette->entries[0].feeling;
    for (size_t i = 0; i < palette->count; i++) {
        const PaletteEntry *entry = &palette->entries[i];
        if (entry->feeling.key == avoided && avoided != 0)
            continue;
        total += entry->weight;
        if (random_range(random, 0, total) < entry->weight)
            drawn = entry->feeling;
    }
    return drawn;
}

Feeling demeanor_step(Demeanor *demeanor, const Palette *palette, FaceState state, Random *random, double now)
{
    bool starts = palette != demeanor->palette;
    demeanor->palette = palette;
    if (palette == NULL)
        return (Feeling){0};
    if (starts || now >= demeanor->next) {
        uint64_t last = demeanor->feeling.key;
        demeanor->feeling = draw_feeling(palette, random, starts && state == demeanor->state ? last : 0);
        demeanor->state = state;
        demeanor->first = starts;
        demeanor->dip_end = now + (!starts && demeanor->feeling.key == last ? palette->dip_seconds : 0);
        demeanor->next = demeanor->dip_end + draw_seconds(random, palette->cycle);
    }
    return now < demeanor->dip_end ? (Feeling){0} : demeanor->feeling;
}
