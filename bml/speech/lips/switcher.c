#include "bml/speech/lips/switcher.h"

#include "bml/math/easing.h"

#include <math.h>

static const float TICK = 1.0F / TICKS_PER_SECOND;

/* Weights of a viseme: under which the mouth rests, at which its last frame shows, and by which another must lead it
 * to take over. */
static const float FAINTEST = 0.15F, FULLEST = 0.8F, LEAD = 0.1F;

/* How open and how round each looks. */
static const struct {
    float opening, rounding;
} LOOKS[VISEME_COUNT] = {
    [VISEME_FF] = {0.15F, 0},    [VISEME_TH] = {0.3F, 0}, [VISEME_DD] = {0.25F, 0}, [VISEME_KK] = {0.35F, 0},
    [VISEME_CH] = {0.2F, 0.35F}, [VISEME_SS] = {0.2F, 0}, [VISEME_NN] = {0.3F, 0},  [VISEME_RR] = {0.3F, 0.35F},
    [VISEME_AA] = {1, 0},        [VISEME_E] = {0.7F, 0},  [VISEME_I] = {0.35F, 0},  [VISEME_O] = {0.65F, 0.7F},
    [VISEME_U] = {0.3F, 1}};

/* All sequences share one progress, so without a rollback a new one would open on its last frame. */
void switcher_step(Switcher *switcher, const SwitcherSettings *settings, int sequence, float extent)
{
    bool plays = sequence != NO_SEQUENCE;
    float wanted = plays ? extent : 0;
    if (plays && switcher->playing && sequence != (int)switcher->sequence)
        switcher->progress = greater(lesser(switcher->progress, wanted) - settings->rollback, 0);
    else
        switcher->progress = clamp(wanted, switcher->progress - TICK / greater(settings->off, TICK),
                                   switcher->progress + TICK / greater(settings->on, TICK));
    switcher->sequence = plays ? (Viseme)sequence : switcher->sequence;
    switcher->playing = plays || (switcher->playing && switcher->progress > 0);
}

/* Closed lips stand in for no other shape, and no other for them. */
static int likest_with_frames(const SwitcherSettings *settings, Viseme viseme)
{
    if (settings->sequences[viseme].count > 0)
        return (int)viseme;
    int best = NO_SEQUENCE;
    float least = INFINITY;
    for (int other = VISEME_FF; other < VISEME_COUNT && viseme != VISEME_PP; other++) {
        float distance =
            fabsf(LOOKS[other].opening - LOOKS[viseme].opening) + fabsf(LOOKS[other].rounding - LOOKS[viseme].rounding);
        if (settings->sequences[other].count > 0 && distance < least)
            best = other, least = distance;
    }
    return best;
}

void switcher_follow(Switcher *switcher, const SwitcherSettings *settings, const Lips *lips)
{
    Viseme strongest = VISEME_PP;
    for (int viseme = VISEME_FF; viseme < VISEME_COUNT; viseme++)
        strongest = lips->visemes[viseme] > lips->visemes[strongest] ? (Viseme)viseme : strongest;
    if (switcher->followed == VISEME_SIL || lips->visemes[strongest] > lips->visemes[switcher->followed] + LEAD)
        switcher->followed = strongest;
    if (1 - lips->visemes[VISEME_SIL] < FAINTEST) {
        switcher->followed = VISEME_SIL;
        switcher_step(switcher, settings, NO_SEQUENCE, 0);
        return;
    }
    int sequence = likest_with_frames(settings, switcher->followed);
    if (sequence == NO_SEQUENCE) /* A p is over before the frames could play back. */
        switcher->progress = 0;
    switcher_step(switcher, settings, sequence, lesser(lips->visemes[switcher->followed] / FULLEST, 1));
}

int switcher_shown(const Switcher *switcher, const SwitcherSettings *settings)
{
    if (settings->name_count == 0)
        return NOTHING_SWITCHED;
    int count = settings->sequences[switcher->sequence].count, frame = (int)(switcher->progress * (float)count);
    if (!switcher->playing || count == 0) /* The settings may have changed meanwhile. */
        return settings->rest;
    return settings->sequences[switcher->sequence].frames[frame < count ? frame : count - 1];
}
