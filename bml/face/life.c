#include "bml/face/life.h"

#include "bml/math/hot.h"

/* Radians. A gaze shift may carry a blink from the first, and is most likely to from the second. */
static const float SMALL_SHIFT = 0.15F, LARGE_SHIFT = 0.5F;

/* Radians of eye movement at which a look shape is full. */
static const float LOOK_SIDEWAYS = 0.61F, LOOK_UP = 0.44F, LOOK_DOWN = 0.56F;

/* Seconds that the eyes stay open between blinks. */
static const float REFRACTORY = 0.3F;

/* The drift is slow, so its noise is read only this often. */
enum { DRIFT_TICKS = 10 };

Blinker blinker_create(uint64_t seed)
{
    return (Blinker){.schedule = {random_derive(seed, "blink")},
                     .chance = {random_derive(seed, "blink on a gaze shift")},
                     .began = -INFINITY,
                     .pace = 1};
}

static void schedule_blink(Blinker *blinker, double slot)
{
    blinker->due = blinker->slot_end + slot * random_range(&blinker->schedule, 0.08F, 0.92F);
    blinker->slot_end += slot;
}

/* A shift brings the next blink forward rather than adding one. */
static bool shift_carries_blink(Blinker *blinker, const BlinkSettings *settings, const FaceMoment *moment, double slot)
{
    if (moment->gaze_shift <= SMALL_SHIFT || blinker->due - moment->now > 1.2 * slot)
        return false;
    float size = lesser((moment->gaze_shift - SMALL_SHIFT) / (LARGE_SHIFT - SMALL_SHIFT), 1);
    return random_range(&blinker->chance, 0, 1) < size * settings->gaze_shift_chance;
}

static void consider_blinking(Blinker *blinker, const BlinkSettings *settings, const FaceMoment *moment, bool ready)
{
    double slot = 60 / settings->per_minute;
    if (blinker->per_minute != settings->per_minute || moment->now > blinker->slot_end + slot) {
        blinker->slot_end = moment->now;
        schedule_blink(blinker, slot);
    }
    if (!ready || (moment->now < blinker->due && !shift_carries_blink(blinker, settings, moment, slot)))
        return;
    blinker->began = moment->now - TICK_TIME / 2;
    blinker->pace = random_range(&blinker->schedule, 0.85F, 1.25F);
    schedule_blink(blinker, slot);
}

float blinker_step(Blinker *blinker, const BlinkSettings *settings, const FaceMoment *moment)
{
    double shut = settings->close + settings->hold, open = settings->open * blinker->pace;
    if (settings->per_minute > 0)
        consider_blinking(blinker, settings, moment, moment->now - blinker->began > shut + open + REFRACTORY);
    blinker->per_minute = settings->per_minute;
    double age = moment->now - blinker->began;
    if (age < shut)
        return ease((float)age / settings->close);
    /* Lids lift quickly at first, and creep the last of the way. */
    float left = 1 - (float)fmin((age - shut) / open, 1);
    return left * left * left * (4 - 3 * left);
}

static void raise_to(float *weight, float least)
{
    *weight = greater(*weight, least > NEGLIGIBLE ? least : 0);
}

HOT void lids_apply(float blink, float follow, const FaceMoment *moment, float *weights)
{
    for (int side = 0; side < SIDE_COUNT; side++) {
        float *closed = &weights[SHAPE_EYE_BLINK + side];
        *closed = lesser(*closed, 1) + blink * (1 - lesser(*closed, 1));
        float outward = follow * (side == SIDE_LEFT ? moment->eye_yaw[side] : -moment->eye_yaw[side]);
        float up = follow * moment->eye_pitch[side];
        raise_to(&weights[SHAPE_EYE_LOOK_OUT + side], outward / LOOK_SIDEWAYS);
        raise_to(&weights[SHAPE_EYE_LOOK_IN + side], -outward / LOOK_SIDEWAYS);
        raise_to(&weights[SHAPE_EYE_LOOK_UP + side], up / LOOK_UP);
        raise_to(&weights[SHAPE_EYE_LOOK_DOWN + side], -up / LOOK_DOWN);

        /* Shapes add up, so any other that moves a closed lid would part it, or push it through its fellow. */
        static const int LID_SHAPES[] = {SHAPE_EYE_WIDE, SHAPE_EYE_SQUINT, SHAPE_EYE_LOOK_UP, SHAPE_EYE_LOOK_DOWN};
#pragma GCC unroll 4
        for (size_t i = 0; i < COUNT_OF(LID_SHAPES); i++)
            weights[LID_SHAPES[i] + side] *= 1 - *closed;
    }
}

static void drift(RestingFace *resting, double now)
{
    if (resting->ticks_left-- == 0) {
        resting->ticks_left = DRIFT_TICKS - 1;
        for (int region = 0; region < FACE_REGIONS; region++) {
            /* Cheeks rise with the smile. */
            int stream = region == REGION_CHEEKS ? REGION_MOUTH : region;
            float goal = random_noise(resting->seed + (uint64_t)stream, now * (0.21 + 0.023 * stream));
            resting->drift_steps[region] = (clamp(1.5F * goal, -1, 1) - resting->drifts[region]) / DRIFT_TICKS;
        }
    }
#pragma GCC unroll 5
    for (int region = 0; region < FACE_REGIONS; region++)
        resting->drifts[region] += resting->drift_steps[region];
}

static void add_under(Blend *blend, Components shapes, const float *amounts, FaceDriver driver)
{
    const bool *kept_off = blend->kept_off[driver].shapes;
    for (size_t i = 0; i < shapes.count; i++) {
        int shape = shapes.items[i].target;
        if (!kept_off[shape])
            blend->weights[shape] += shapes.items[i].max[0] * amounts[shape_region(shape)] * (1 - blend->taken[shape]);
    }
}

_Static_assert((int)REGION_OTHER == LANES, "the other regions are lanes");

HOT void resting_face_add(RestingFace *resting, const RestSettings *settings, double now, float emphasis, Blend *blend)
{
    drift(resting, now);
    Lanes drifts = lanes_load(resting->drifts), room = 1 - lanes_load(blend->region_taken);
    float amounts[FACE_REGIONS], other = resting->drifts[REGION_OTHER];
    lanes_store(amounts, room * settings->amount * (1 + settings->drift * drifts));
    amounts[REGION_OTHER] = settings->amount * (1 + settings->drift * other);
    add_under(blend, settings->shapes, amounts, DRIVER_RESTING_FACE);
    if (emphasis <= 0)
        return;
    amounts[REGION_OTHER] = settings->emphasis_amount * emphasis * (1 + 0.4F * other);
    lanes_store(amounts, room * amounts[REGION_OTHER]);
    add_under(blend, settings->emphasis, amounts, DRIVER_EMPHASIS);
}
