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
void salsa_hear(Salsa *salsa, const SalsaSettings *settings, const int16_t *samples, size_t count, int rate, float gain)
{
    float scale = (settings->automatic_gain ? gain : 1) / 32768;
    float low = filter_step(settings->low_cut, rate);
    float high = settings->high_cut > 0 ? filter_step(settings->high_cut, rate) : 1;
    float passed = 1 - low / 2; /* makes the gain 1 far above the low cut */
    for (size_t i = 0; i < count; i++) {
        /* The offset keeps the filters away from denormal numbers, which are slow. */
        float value = (float)samples[i] * scale + 1e-12F;
        for (int stage = 0; stage < 2 && low > 0; stage++) {
            float above = value - salsa->lows[stage];
            salsa->lows[stage] += low * above;
            value = above * passed + 1e-12F;
        }
        for (int stage = 0; stage < 2; stage++)
            value = salsa->highs[stage] += high * (value - salsa->highs[stage]);
        salsa->energy += value * value;
    }
    salsa->samples += (double)count;
}

static float measure_level(Salsa *salsa, const SalsaSettings *settings)
{
    bool heard = salsa->samples > 0;
    float power = heard ? (float)(salsa->energy / salsa->samples) : 0;
    /* A tick is little more than one period of a low voice, so the last one steadies it. */
    float amplitude = sqrtf(power + 0.3F * (salsa->last_power - power));
    salsa->last_power = power;
    salsa->energy = salsa->samples = 0;
    if (!settings->automatic_gain)
        return clamp((amplitude - settings->floor) / (settings->ceiling - settings->floor), 0, 1);

    if (heard)
        salsa->background =
            clamp(lesser(salsa->background * BACKGROUND_GROWTH, amplitude), settings->floor / 4, LOUDEST_BACKGROUND);
    float floor = greater(settings->floor, BACKGROUND_MARGIN * salsa->background);
    if (amplitude <= floor)
        return 0;
    salsa->peak = greater(greater(salsa->peak * PEAK_KEPT, amplitude), FAINTEST_PEAK_IN_FLOORS * floor);
    return powf((amplitude - floor) / (salsa->peak - floor), 0.7F); /* The ear hears more of a soft sound. */
}

/* How far the level has come from this rung's trigger to the next one's. */
static float fraction_of(const SalsaSettings *settings, int rung, float level)
{
    float from = settings->rungs[rung - 1].trigger;
    float to = rung < settings->rung_count ? settings->rungs[rung].trigger : 1;
    return to > from ? clamp((level - from) / (to - from), 0, 1) : 1;
}

static int another_rung(Salsa *salsa, int rung_count)
{
    int other = 1 + (int)(random_next(&salsa->random) % (uint64_t)(rung_count - 1));
    return other < salsa->rung ? other : other + 1;
}

static void choose_rung(Salsa *salsa, const SalsaSettings *settings)
{
    int rung = 0;
    while (salsa->level > 0 && rung < settings->rung_count && settings->rungs[rung].trigger <= salsa->level)
        rung++;
    bool stagnant = rung == salsa->rung;
    float fraction = rung > 0 ? fraction_of(settings, rung, salsa->level) : 0;
    salsa->rung = rung;
    salsa->extent = rung == 0 ? 0 : settings->dynamics ? lesser(fraction + settings->primary_bias, 1) : 1;
    bool mixes = stagnant && rung > 0 && settings->dynamics && settings->secondary_mix > 0 && settings->rung_count > 1;
    salsa->secondary = mixes ? another_rung(salsa, settings->rung_count) : 0;
    salsa->secondary_extent = lesser(settings->secondary_mix * (1 + fraction), 1);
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

static void shape_lips(Salsa *salsa, const SalsaSettings *settings, Lips *lips)
{
    *lips = (Lips){0};
    float total = 0;
    for (int i = 0; i < MOST_RUNGS; i++) {
        float wanted = i + 1 == salsa->rung ? salsa->extent : i + 1 == salsa->secondary ? salsa->secondary_extent : 0;
        if (wanted == 0 && salsa->extents[i][0] == 0 && salsa->extents[i][1] == 0)
            continue;
        float extent = follow(salsa->extents[i], wanted, settings->on, settings->off);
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

/* A rung with no frames of its own borrows those of the nearest below it. */
static int rung_with_frames(const SalsaSettings *settings, int rung)
{
    rung = rung < settings->rung_count ? rung : settings->rung_count;
    while (rung > 0 && settings->switcher.sequences[settings->rungs[rung - 1].viseme].count == 0)
        rung--;
    return rung;
}

/* All sequences share one progress, so without a rollback a new one would open on its last frame. */
static void advance_switcher(Salsa *salsa, const SalsaSettings *settings)
{
    int rung = rung_with_frames(settings, salsa->rung);
    float wanted = rung > 0 ? salsa->extent : 0;
    if (rung > 0 && salsa->switched_rung > 0 && rung != salsa->switched_rung)
        salsa->progress = greater(lesser(salsa->progress, wanted) - settings->switcher.rollback, 0);
    else
        salsa->progress = clamp(wanted, salsa->progress - TICK / greater(settings->off, TICK),
                                salsa->progress + TICK / greater(settings->on, TICK));
    if (rung > 0 || salsa->progress == 0)
        salsa->switched_rung = rung;
}

void salsa_step(Salsa *salsa, const SalsaSettings *settings, Lips *lips)
{
    salsa->level = measure_level(salsa, settings);
    if (--salsa->ticks_to_update <= 0) {
        choose_rung(salsa, settings);
        /* In silence it listens at every tick, so that a word's start is never late. */
        salsa->ticks_to_update = salsa->rung > 0 ? (int)lroundf(settings->update_delay * TICKS_PER_SECOND) : 0;
    }
    shape_lips(salsa, settings, lips);
    advance_switcher(salsa, settings);

    if (salsa->level > 0)
        salsa->usual_level = salsa->level + USUAL_KEPT * (salsa->usual_level - salsa->level);
    float accent = salsa->level * ease((salsa->level - salsa->usual_level - STANDS_OUT) / STANDS_OUT);
    lips->loudness = follow(salsa->loudness, salsa->level, settings->on, settings->off);
    lips->emphasis = follow(salsa->emphasis, accent, EMPHASIS_RISE, EMPHASIS_FALL);
}

bool salsa_is_at_rest(const Salsa *salsa)
{
    float moving = salsa->last_power + salsa->loudness[1] + salsa->emphasis[1];
    if (salsa->samples > 0 || salsa->rung > 0 || salsa->switched_rung > 0 || moving > 0)
        return false;
    for (int i = 0; i < MOST_RUNGS; i++)
        moving += salsa->extents[i][1];
    return moving == 0;
}

int salsa_switched(const Salsa *salsa, const SalsaSettings *settings)
{
    const Switcher *switcher = &settings->switcher;
    if (switcher->name_count == 0)
        return NOTHING_SWITCHED;
    int rung = rung_with_frames(settings, salsa->switched_rung);
    if (rung == 0)
        return switcher->rest;
    Viseme viseme = settings->rungs[rung - 1].viseme;
    int count = switcher->sequences[viseme].count, frame = (int)(salsa->progress * (float)count);
    return switcher->sequences[viseme].frames[frame < count ? frame : count - 1];
}
