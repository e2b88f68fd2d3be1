#include "bml/face/mouth.h"

#include "bml/math/hot.h"

/* Seconds over which the mouth joins speech that is under way, and comes to rest when it is cut. */
static const float JOIN_TIME = 0.08F, REST_TIME = 0.18F;

/* More in one tick than any utterance asks for, so a greater change of the jaw is a cut to another line. */
static const float FASTEST_LIPS = 0.42F, FASTEST_JAW = 0.3F;

/* The share of an expression's shape that is given up while speaking, on rounded lips, and when the lips meet. */
// clang-format off
static const float YIELDS_TO_SPEAKING[ARKIT_SHAPE_COUNT] = {
    [SHAPE_CHEEK_PUFF] = 0.8F, [SHAPE_JAW_OPEN] = 0.75F, [SHAPE_MOUTH_CLOSE] = 1, [SHAPE_MOUTH_FUNNEL] = 0.7F,
    [SHAPE_MOUTH_PUCKER] = 0.7F, [SHAPE_MOUTH_SMILE] = 0.1F, 0.1F, [SHAPE_MOUTH_DIMPLE] = 0.2F, 0.2F,
    [SHAPE_MOUTH_STRETCH] = 0.3F, 0.3F, [SHAPE_MOUTH_PRESS] = 0.8F, 0.8F, [SHAPE_MOUTH_LOWER_DOWN] = 0.5F, 0.5F,
    [SHAPE_MOUTH_UPPER_UP] = 0.3F, 0.3F, [SHAPE_MOUTH_ROLL_LOWER] = 0.9F, 0.9F, [SHAPE_MOUTH_SHRUG_LOWER] = 0.7F, 0.7F,
    [SHAPE_TONGUE_OUT] = 1};
static const float YIELDS_TO_ROUNDING[ARKIT_SHAPE_COUNT] = {
    [SHAPE_MOUTH_SMILE] = 0.55F, 0.55F, [SHAPE_MOUTH_DIMPLE] = 0.7F, 0.7F, [SHAPE_MOUTH_STRETCH] = 0.8F, 0.8F,
    [SHAPE_MOUTH_LOWER_DOWN] = 0.5F, 0.5F, [SHAPE_MOUTH_UPPER_UP] = 0.5F, 0.5F};
static const float YIELDS_TO_TOUCHING[ARKIT_SHAPE_COUNT] = {
    [SHAPE_JAW_OPEN] = 1, [SHAPE_MOUTH_CLOSE] = 1, [SHAPE_MOUTH_FUNNEL] = 1, [SHAPE_MOUTH_SMILE] = 0.12F, 0.12F,
    [SHAPE_MOUTH_STRETCH] = 0.3F, 0.3F, [SHAPE_MOUTH_LOWER_DOWN] = 1, 1, [SHAPE_MOUTH_UPPER_UP] = 1, 1,
    [SHAPE_TONGUE_OUT] = 1};
// clang-format on

/* These bare the teeth, which rounded lips hide, and which on top of a smile would make a grimace. */
static const float GIVEN_UP[VISEME_COUNT] = {
    [VISEME_TH] = 0.5F, [VISEME_DD] = 0.9F, [VISEME_KK] = 0.9F, [VISEME_CH] = 0.5F, [VISEME_SS] = 0.9F,
    [VISEME_NN] = 0.9F, [VISEME_RR] = 0.6F, [VISEME_AA] = 0.9F, [VISEME_E] = 0.9F,  [VISEME_I] = 0.9F};

/* Beside the jaw. */
static const int PARTING_SHAPES[] = {SHAPE_MOUTH_FUNNEL,   SHAPE_MOUTH_LOWER_DOWN,   SHAPE_MOUTH_LOWER_DOWN + 1,
                                     SHAPE_MOUTH_UPPER_UP, SHAPE_MOUTH_UPPER_UP + 1, SHAPE_TONGUE_OUT};

static void read_channels(const Lips *lips, float *channels)
{
    static const Lips SILENT;
    _Static_assert(VISEME_SIL == 0 && VISEME_COUNT == 15, "the lanes below are laid out for these");
    lips = lips != NULL ? lips : &SILENT;
    const float *visemes = lips->visemes;
    lanes_store(&channels[0], lanes_weight((Lanes){0, visemes[1], visemes[2], visemes[3]}));
    lanes_store(&channels[4], lanes_weight(lanes_load(&visemes[4])));
    lanes_store(&channels[8], lanes_weight(lanes_load(&visemes[8])));
    lanes_store(&channels[12], lanes_weight((Lanes){visemes[12], visemes[13], visemes[14], lips->jaw}));
    lanes_store(&channels[MOUTH_ROUNDING], lanes_weight((Lanes){lips->rounding, 0, 0, 0}));
}

static void bridge_cut(Mouth *mouth, const float *wanted, bool has_lips)
{
    for (int channel = 0; channel < MOUTH_CHANNELS; channel++)
        mouth->left_over[channel] = mouth->channels[channel] - wanted[channel];
    mouth->left_over[VISEME_PP] = greater(mouth->left_over[VISEME_PP], 0); /* A closure cannot wait. */
    mouth->fade = 1;
    mouth->fade_step = (float)TICK_TIME / (has_lips ? JOIN_TIME : REST_TIME);
}

HOT void mouth_step(Mouth *mouth, const Lips *lips)
{
    bool has_lips = lips != NULL;
    if (!has_lips && !mouth->moving)
        return;
    float wanted[MOUTH_LANES];
    read_channels(lips, wanted);
    if (has_lips != mouth->had_lips || fabsf(wanted[MOUTH_JAW] - mouth->last_jaw) > FASTEST_JAW)
        bridge_cut(mouth, wanted, has_lips);
    mouth->had_lips = has_lips;
    mouth->last_jaw = wanted[MOUTH_JAW];
    mouth->fade = greater(mouth->fade - mouth->fade_step, 0);
    float left = ease(mouth->fade);
    Lanes sum = {0};
#pragma GCC unroll 5
    for (int i = 0; i < MOUTH_LANES; i += LANES) {
        Lanes goal = lanes_load(&wanted[i]) + left * lanes_load(&mouth->left_over[i]);
        Lanes value = lanes_approach(lanes_load(&mouth->channels[i]), goal, lanes_of(FASTEST_LIPS));
        lanes_store(&mouth->channels[i], value);
        sum += value;
    }
    float total = lanes_sum(sum);
    bool speaking = total > 0.05F;
    smooth_toward(&mouth->speaking, speaking ? 1 : 0, speaking ? 0.65F : 0.85F);
    smooth_toward(&mouth->emphasis, has_lips ? clamp(lips->emphasis, 0, 1) : 0, has_lips ? 0.5F : 0.8F);
    mouth->moving = has_lips || total > 0 || mouth->speaking.value != 0 || mouth->emphasis.value != 0;
}

HOT void mouth_make_way(const Mouth *mouth, float *weights)
{
    float speaking = clamp(mouth->speaking.value, 0, 1), rounded = mouth->channels[MOUTH_ROUNDING];
    float touching = lesser(mouth->channels[VISEME_PP] + mouth->channels[VISEME_FF], 1);
#pragma GCC unroll 8
    for (int i = SHAPE_CHEEK_PUFF / LANES * LANES; i < ARKIT_SHAPE_COUNT; i += LANES) {
        Lanes kept = (1 - lanes_load(&YIELDS_TO_SPEAKING[i]) * speaking) *
                     (1 - lanes_load(&YIELDS_TO_ROUNDING[i]) * rounded) *
                     (1 - lanes_load(&YIELDS_TO_TOUCHING[i]) * touching);
        lanes_store(&weights[i], lanes_load(&weights[i]) * kept);
    }
}

static void add_shapes(float *weights, Components shapes, float amount)
{
    for (size_t i = 0; i < shapes.count && amount > 0; i++)
        weights[shapes.items[i].target] += shapes.items[i].max[0] * amount;
}

HOT void mouth_speak(const Mouth *mouth, const LipSettings *settings, float *weights)
{
    add_shapes(weights, settings->jaw, mouth->channels[MOUTH_JAW] * settings->amount);
    add_shapes(weights, settings->rounding, mouth->channels[MOUTH_ROUNDING] * settings->amount);
    float smile = (weights[SHAPE_MOUTH_SMILE + SIDE_LEFT] + weights[SHAPE_MOUTH_SMILE + SIDE_RIGHT]) / 2;
    float shaped = clamp(0.7F * smile, mouth->channels[MOUTH_ROUNDING], 1);
    unsigned shown = 0;
#pragma GCC unroll 4
    for (int i = 0; i < VISEME_COUNT; i += LANES)
        shown |= lanes_where(lanes_load(&mouth->channels[i]) > 0) << i;
    for (shown &= (1U << VISEME_COUNT) - 1; shown != 0; shown &= shown - 1) {
        int viseme = __builtin_ctz(shown);
        float kept = 1 - GIVEN_UP[viseme] * shaped;
        add_shapes(weights, settings->visemes[viseme], mouth->channels[viseme] * kept * settings->amount);
    }

    /* The lips meet over a jaw that is still a little open, as real ones do. */
    float closure = mouth->channels[VISEME_PP], touching = lesser(closure + 0.4F * mouth->channels[VISEME_FF], 1);
    weights[SHAPE_MOUTH_CLOSE] += touching * (lesser(weights[SHAPE_JAW_OPEN], 1) - weights[SHAPE_MOUTH_CLOSE]);
    for (size_t i = 0; i < COUNT_OF(PARTING_SHAPES); i++)
        weights[PARTING_SHAPES[i]] *= 1 - closure;
}
