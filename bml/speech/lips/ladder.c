#include "bml/speech/lips/ladder.h"

#include "bml/math/easing.h"

#include <math.h>

static const float TICK = 1.0F / TICKS_PER_SECOND, SETTLED = 0.002F;

/* Automatic gain follows the loudest sound of late, forgets it over seconds, and never makes a hiss into a shout. */
static const float PEAK_KEPT = 0.994F, FAINTEST_PEAK_IN_FLOORS = 6;

/* Steady noise is learnt slowly, unlearnt at once, and taken off the level. */
static const float BACKGROUND_GROWTH = 1.012F, BACKGROUND_MARGIN = 1.6F, LOUDEST_BACKGROUND = 0.02F;

/* A syllable stands out when it is this much louder than the last second was. */
static const float USUAL_KEPT = 0.98F, STANDS_OUT = 0.25F, EMPHASIS_RISE = 0.1F, EMPHASIS_FALL = 0.6F;

static float filter_step(float hertz, int rate)
{
    return 1 - expf(-2 * (float)M_PI * hertz / (float)rate);
}

/* The band of the first two formants says how open the mouth is; the hum of m lies below it, and hiss above. */
void ladder_hear(Ladder *ladder, const LadderSettings *settings, const int16_t *samples, size_t count, int rate,
                 float gain)
{
    float scale = (settings->automatic_gain ? gain : 1) / 32768;
    float low = filter_step(settings->low_cut, rate);
    float high = settings->high_cut > 0 ? filter_step(settings->high_cut, rate) : 1;
    float passed = 1 - low / 2; /* makes the gain 1 far above the low cut */
    for (size_t i = 0; i < count; i++) {
        /* The offset keeps the filters away from denormal numbers, which are slow. */
        float value = (float)samples[i] * scale + 1e-12F;
        for (int stage = 0; stage < 2 && low > 0; stage++) {
            float above = value - ladder->lows[stage];
            ladder->lows[stage] += low * above;
            value = above * passed + 1e-12F;
        }
        for (int stage = 0; stage < 2; stage++)
            value = ladder->highs[stage] += high * (value - ladder->highs[stage]);
        ladder->energy += value * value;
    }
    ladder->samples += (double)count;
    ladder->moves |= count > 0;
}

static float measure_level(Ladder *ladder, const LadderSettings *settings)
{
    bool heard = ladder->samples > 0;
    float power = heard ? (float)(ladder->energy / ladder->samples) : 0;
    /* A tick is little more than one period of a low voice, so the last one steadies it. */
    float amplitude = sqrtf(power + 0.3F * (ladder->last_power - power));
    ladder->last_power = power;
    ladder->energy = ladder->samples = 0;
    if (!settings->automatic_gain)
        return clamp((amplitude - settings->floor) / (settings->ceiling - settings->floor), 0, 1);

    if (heard)
        ladder->background =
            clamp(lesser(ladder->background * BACKGROUND_GROWTH, amplitude), settings->floor / 4, LOUDEST_BACKGROUND);
    float floor = greater(settings->floor, BACKGROUND_MARGIN * ladder->background);
    if (amplitude <= floor)
        return 0;
    ladder->peak = greater(greater(ladder->peak * PEAK_KEPT, amplitude), FAINTEST_PEAK_IN_FLOORS * floor);
    return powf((amplitude - floor) / (ladder->peak - floor), 0.7F); /* The ear hears more of a soft sound. */
}

/* How far the level has come from this rung's trigger to the next one's. */
static float fraction_of(const LadderSettings *settings, int rung, float level)
{
    float from = settings->rungs[rung - 1].trigger;
    float to = rung < settings->rung_count ? settings->rungs[rung].trigger : 1;
    return to > from ? clamp((level - from) / (to - from), 0, 1) : 1;
}

static int another_rung(Ladder *ladder, int rung_count)
{
    int other = 1 + (int)(random_next(&ladder->random) % (uint64_t)(rung_count - 1));
    return other < ladder->rung ? other : other + 1;
}

static void choose_rung(Ladder *ladder, const LadderSettings *settings)
{
    int rung = 0;
    while (ladder->level > 0 && rung < settings->rung_count && settings->rungs[rung].trigger <= ladder->level)
        rung++;
    bool stagnant = rung == ladder->rung;
    float fraction = rung > 0 ? fraction_of(settings, rung, ladder->level) : 0;
    ladder->rung = rung;
    ladder->extent = rung == 0 ? 0 : settings->dynamics ? lesser(fraction + settings->primary_bias, 1) : 1;
    bool mixes = stagnant && rung > 0 && settings->dynamics && settings->secondary_mix > 0 && settings->rung_count > 1;
    ladder->secondary = mixes ? another_rung(ladder, settings->rung_count) : 0;
    ladder->secondary_extent = lesser(settings->secondary_mix * (1 + fraction), 1);
}

/* Two lags in a row start and stop gently, and have all but arrived after `seconds`. */
static float follow(float stages[2], float wanted, float rise, float fall)
{
    float seconds = wanted > stages[1] ? rise : fall, step = seconds > 0 ? 1 - expf(-4 * TICK / seconds) : 1;
    stages[0] += step * (wanted - stages[0]);
    stages[1] += step * (stages[0] - stages[1]);
    if (fabsf(wanted - stages[0]) + fabsf(wanted - stages[1]) < SETTLED)
        stages[0] = stages[1] = wanted;
    return stages[1];
}

static void shape_lips(Ladder *ladder, const LadderSettings *settings, Lips *lips)
{
    *lips = (Lips){0};
    float total = 0;
    for (int i = 0; i < MOST_RUNGS; i++) {
        float wanted = i + 1 == ladder->rung        ? ladder->extent
                       : i + 1 == ladder->secondary ? ladder->secondary_extent
                                                    : 0;
        if (wanted == 0 && ladder->extents[i][0] == 0 && ladder->extents[i][1] == 0)
            continue;
        float extent = follow(ladder->extents[i], wanted, settings->on, settings->off);
        if (i >= settings->rung_count) /* The ladder was shortened meanwhile. */
            continue;
        const Rung *rung = &settings->rungs[i];
        lips->visemes[rung->viseme] = lesser(lips->visemes[rung->viseme] + extent, 1);
        lips->jaw = lesser(lips->jaw + extent * rung->jaw, 1);
        lips->rounding = lesser(lips->rounding + extent * rung->rounding, 1);
        total += rung->viseme != VISEME_SIL ? extent : 0;
    }
    lips->visemes[VISEME_SIL] = greater(1 - total, 0);
}

static bool is_at_rest(const Ladder *ladder)
{
    float moving = ladder->last_power + ladder->loudness[1] + ladder->emphasis[1];
    if (ladder->rung > 0 || moving > 0)
        return false;
    for (int i = 0; i < MOST_RUNGS; i++)
        moving += ladder->extents[i][1];
    return moving == 0;
}

void ladder_step(Ladder *ladder, const LadderSettings *settings, Lips *lips)
{
    ladder->level = measure_level(ladder, settings);
    if (--ladder->ticks_to_update <= 0) {
        choose_rung(ladder, settings);
        /* In silence it listens at every tick, so that a word's start is never late. */
        ladder->ticks_to_update = ladder->rung > 0 ? (int)lroundf(settings->update_delay * TICKS_PER_SECOND) : 0;
    }
    shape_lips(ladder, settings, lips);

    if (ladder->level > 0)
        ladder->usual_level = ladder->level + USUAL_KEPT * (ladder->usual_level - ladder->level);
    float accent = ladder->level * ease((ladder->level - ladder->usual_level - STANDS_OUT) / STANDS_OUT);
    lips->loudness = follow(ladder->loudness, ladder->level, settings->on, settings->off);
    lips->emphasis = follow(ladder->emphasis, accent, EMPHASIS_RISE, EMPHASIS_FALL);
    ladder->moves = !is_at_rest(ladder);
}

/* A rung with no frames of its own borrows those of the nearest below it. */
int ladder_sequence(const Ladder *ladder, const LadderSettings *settings)
{
    int rung = ladder->rung < settings->rung_count ? ladder->rung : settings->rung_count;
    while (rung > 0 && settings->switcher.sequences[settings->rungs[rung - 1].viseme].count == 0)
        rung--;
    return rung > 0 ? (int)settings->rungs[rung - 1].viseme : NO_SEQUENCE;
}
