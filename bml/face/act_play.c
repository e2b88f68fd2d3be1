/* The level of each claim: a curve through its keys, plus a lag that dies away whenever that curve is changed. */
#include "bml/face/act.h"

#include "bml/math/hot.h"

#include <string.h>

/* Seconds. However little time it is given, a claim moves no faster than this, or than it was written to. */
static const float BRISK_RISE = 0.14F, BRISK_FALL = 0.2F, FASTEST_MOVE = 0.08F;
static const float OVERSHOOT_SETTLE = 0.3F;

/* Leaves a twentieth of a lag after 0.35 s. */
static const float LAG_KEEP = 0.8F;

static double between(double from, double to, float part, float whole)
{
    if (part <= 0 || whole <= 0 || isinf(from))
        return from;
    return part >= whole ? to : from + (to - from) * part / whole;
}

/* Where a moment of the act's natural timing falls among its sync times. */
static double stretched(const FaceAct *act, float moment, bool falling)
{
    const float *phases = act->phases;
    float peak = phases[0], relax = peak + phases[1];
    if (falling && moment >= relax - 1e-5F)
        return between(act->times[2], act->times[3], moment - relax < 1e-5F ? 0 : moment - relax, phases[2]);
    if (moment > peak)
        return between(act->times[1], act->times[2], moment - peak, phases[1]);
    return between(act->times[0], act->times[1], moment, peak);
}

static void set_keys(const FaceAct *act, ShapeClaim *claim)
{
    const Component *component = &claim->component;
    double *keys = claim->keys;
    float full = component->delay + component->on, fall = full + component->hold;
    keys[RISE_START] = stretched(act, component->delay, false);
    keys[RISE_END] =
        fmax(stretched(act, full, false), keys[RISE_START] + clamp(component->on, FASTEST_MOVE, BRISK_RISE));
    keys[FALL_START] = keys[FALL_END] = INFINITY;
    if (act->kind == ACT_SHIFT || act->kind == ACT_ONE_WAY)
        return;
    keys[FALL_START] = stretched(act, fall, true);
    keys[FALL_END] = fmax(stretched(act, fall + component->off, true),
                          keys[FALL_START] + clamp(component->off, FASTEST_MOVE, BRISK_FALL));
}

void face_act_set_times(FaceAct *act, const double *times)
{
    double given[4];
    for (int i = 0; i < 4; i++)
        given[i] = times[act->kind == ACT_SHIFT && i > 1 ? 1 : i];
    bool changed = !act->played;
    for (int i = 0; i < 4; i++)
        changed = changed || given[i] != act->times[i];
    if (!changed || act->dismissed)
        return;
    memcpy(act->times, given, sizeof given);
    for (size_t i = 0; i < act->claim_count; i++)
        set_keys(act, &act->claims[i]);
    act->retimed = true;
}

void face_act_switch_off(FaceAct *act, double start, double stretch)
{
    for (size_t i = 0; i < act->claim_count; i++) {
        ShapeClaim *claim = &act->claims[i];
        float off = claim->component.off;
        double end = start + fmax(off * stretch, clamp(off, FASTEST_MOVE, BRISK_FALL));
        if (claim->keys[FALL_END] <= end)
            continue;
        claim->keys[FALL_START] = start;
        claim->keys[FALL_END] = end;
    }
    act->retimed = act->dismissed = true;
}

void face_act_dismiss(FaceAct *act)
{
    for (size_t i = 0; i < act->claim_count; i++)
        act->claims[i].keys[FALL_START] = act->claims[i].keys[FALL_END] = -INFINITY;
    act->retimed = act->dismissed = true;
}

/* 0 while the end is unknown. */
static float progress(double time, double start, double end)
{
    if (time >= end)
        return 1;
    return time <= start ? 0 : ease((float)((time - start) / (end - start)));
}

static float curve(const FaceAct *act, const ShapeClaim *claim, double time)
{
    const double *keys = claim->keys;
    float level =
        progress(time, keys[RISE_START], keys[RISE_END]) * (1 - progress(time, keys[FALL_START], keys[FALL_END]));
    if (act->overshoot > 0)
        level *= 1 + act->overshoot * (1 - progress(time, keys[RISE_END], keys[RISE_END] + OVERSHOOT_SETTLE));
    return level;
}

static bool is_holding(const FaceAct *act, const ShapeClaim *claim, double time)
{
    return claim->level.speed == 0 && claim->lag.value == 0 && claim->lag.speed == 0 &&
           time >= claim->keys[RISE_END] + (act->overshoot > 0 ? OVERSHOOT_SETTLE : 0);
}

HOT bool face_act_advance(FaceAct *act, double time, double elapsed)
{
    smooth_toward(&act->gain, act->wanted_gain, 0.6F);
    if (!act->retimed && time < act->holds_until)
        return true;
    bool alive = false;
    double holds_until = act->claim_count > 0 ? INFINITY : -INFINITY;
    for (size_t i = 0; i < act->claim_count; i++) {
        ShapeClaim *claim = &act->claims[i];
        if (act->retimed) {
            float last = curve(act, claim, time - elapsed), last_speed = last - curve(act, claim, time - 2 * elapsed);
            claim->lag = (SmoothWeight){claim->level.value - last, claim->level.speed - last_speed};
        }
        if (claim->lag.value != 0 || claim->lag.speed != 0)
            smooth_toward(&claim->lag, 0, LAG_KEEP);
        float level = clamp(curve(act, claim, time) + claim->lag.value, 0, 1 + act->overshoot);
        claim->level = (SmoothWeight){level, level - claim->level.value};
        alive = alive || level > 0 || time < claim->keys[FALL_END];
        double changes = is_holding(act, claim, time) ? claim->keys[FALL_START] : -INFINITY;
        holds_until = changes < holds_until ? changes : holds_until;
    }
    act->retimed = false;
    act->holds_until = holds_until;
    return alive;
}

bool face_act_is_full(const FaceAct *act)
{
    for (size_t i = 0; i < act->claim_count; i++)
        if (act->claims[i].level.value < 1)
            return false;
    return true;
}
