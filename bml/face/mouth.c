#include "bml/face/mouth.h"

#include <string.h>

/* Seconds over which the mouth joins speech that is under way, and comes to rest when it is cut. */
static const float JOIN_TIME = 0.08F, REST_TIME = 0.18F;

/* More in one tick than any utterance asks for, so a greater change of the jaw is a cut to another line. */
static const float FASTEST_LIPS = 0.42F, FASTEST_JAW = 0.3F;

/* The share of an expression's shape that is given up while speaking, on rounded lips, and when the lips meet. */
static const struct {
    int shape, count;
    float speaking, rounded, touching;
} YIELDS[] = {
    {SHAPE_CHEEK_PUFF, 1, 0.8F, 0, 0},        {SHAPE_JAW_OPEN, 1, 0.75F, 0, 1},
    {SHAPE_MOUTH_CLOSE, 1, 1, 0, 1},          {SHAPE_MOUTH_FUNNEL, 1, 0.7F, 0, 1},
    {SHAPE_MOUTH_PUCKER, 1, 0.7F, 0, 0},      {SHAPE_MOUTH_SMILE, 2, 0.1F, 0.55F, 0.12F},
    {SHAPE_MOUTH_DIMPLE, 2, 0.2F, 0.7F, 0},   {SHAPE_MOUTH_STRETCH, 2, 0.3F, 0.8F, 0.3F},
    {SHAPE_MOUTH_PRESS, 2, 0.8F, 0, 0},       {SHAPE_MOUTH_LOWER_DOWN, 2, 0.5F, 0.5F, 1},
    {SHAPE_MOUTH_UPPER_UP, 2, 0.3F, 0.5F, 1}, {SHAPE_MOUTH_ROLL_LOWER, 2, 0.9F, 0, 0},
    {SHAPE_MOUTH_SHRUG_LOWER, 2, 0.7F, 0, 0}, {SHAPE_TONGUE_OUT, 1, 1, 0, 1},
};

/* These bare the teeth, which rounded lips hide, and which on top of a smile would make a grimace. */
static const float GIVEN_UP[VISEME_COUNT] = {
    [VISEME_TH] = 0.5F, [VISEME_DD] = 0.9F, [VISEME_KK] = 0.9F, [VISEME_CH] = 0.5F, [VISEME_SS] = 0.9F,
    [VISEME_NN] = 0.9F, [VISEME_RR] = 0.6F, [VISEME_AA] = 0.9F, [VISEME_E] = 0.9F,  [VISEME_I] = 0.9F};

/* Beside the jaw. */
static const int PARTING_SHAPES[] = {SHAPE_MOUTH_FUNNEL,   SHAPE_MOUTH_LOWER_DOWN,   SHAPE_MOUTH_LOWER_DOWN + 1,
                                     SHAPE_MOUTH_UPPER_UP, SHAPE_MOUTH_UPPER_UP + 1, SHAPE_TONGUE_OUT};

static void read_channels(const Lips *lips, float *channels)
{
    memset(channels, 0, MOUTH_CHANNELS * sizeof *channels);
    if (lips == NULL)
        return;
    for (int viseme = VISEME_PP; viseme < VISEME_COUNT; viseme++)
        channels[viseme] = within(lips->visemes[viseme], 0, 1);
    channels[MOUTH_JAW] = within(lips->jaw, 0, 1);
    channels[MOUTH_ROUNDING] = within(lips->rounding, 0, 1);
}

static void bridge_cut(Mouth *mouth, const float *wanted, bool has_lips)
{
    for (int channel = 0; channel < MOUTH_CHANNELS; channel++)
        mouth->left_over[channel] = mouth->channels[channel] - wanted[channel];
    mouth->left_over[VISEME_PP] = greater(mouth->left_over[VISEME_PP], 0); /* A closure cannot wait. */
    mouth->fade = 1;
    mouth->fade_step = (float)TICK / (has_lips ? JOIN_TIME : REST_TIME);
}

void mouth_step(Mouth *mouth, const Lips *lips)
{
    bool has_lips = lips != NULL;
    if (!has_lips && !mouth->moving)
        return;
    float wanted[MOUTH_CHANNELS], total = 0;
    read_channels(lips, wanted);
    if (has_lips != mouth->had_lips || fabsf(wanted[MOUTH_JAW] - mouth->last_jaw) > FASTEST_JAW)
        bridge_cut(mouth, wanted, has_lips);
    mouth->had_lips = has_lips;
    mouth->last_jaw = wanted[MOUTH_JAW];
    mouth->fade = greater(mouth->fade - mouth->fade_step, 0);
    float left = ease(mouth->fade);
    for (int channel = 0; channel < MOUTH_CHANNELS; channel++) {
        float *value = &mouth->channels[channel];
        *value = approach(*value, wanted[channel] + left * mouth->left_over[channel], FASTEST_LIPS);
        total += *value;
    }
    bool speaking = total > 0.05F;
    spring_toward(&mouth->speaking, speaking ? 1 : 0, speaking ? 0.65F : 0.85F);
    spring_toward(&mouth->emphasis, has_lips ? within(lips->emphasis, 0, 1) : 0, has_lips ? 0.5F : 0.8F);
    mouth->moving = has_lips || total > 0 || mouth->speaking.value != 0 || mouth->emphasis.value != 0;
}

void mouth_make_way(const Mouth *mouth, float *weights)
{
    float speaking = within(mouth->speaking.value, 0, 1), rounded = mouth->channels[MOUTH_ROUNDING];
    float touching = lesser(mouth->channels[VISEME_PP] + mouth->channels[VISEME_FF], 1);
    for (size_t i = 0; i < COUNT_OF(YIELDS); i++) {
        float kept = (1 - YIELDS[i].speaking * speaking) * (1 - YIELDS[i].rounded * rounded) *
                     (1 - YIELDS[i].touching * touching);
        for (int side = 0; side < YIELDS[i].count; side++)
            weights[YIELDS[i].shape + side] *= kept;
    }
}

static void add_shapes(float *weights, Components shapes, float amount)
{
    for (size_t i = 0; i < shapes.count && amount > 0; i++)
        weights[shapes.items[i].target] += shapes.items[i].max[0] * amount;
}

void mouth_speak(const Mouth *mouth, const LipSettings *settings, float *weights)
{
    add_shapes(weights, settings->jaw, mouth->channels[MOUTH_JAW] * settings->amount);
    add_shapes(weights, settings->rounding, mouth->channels[MOUTH_ROUNDING] * settings->amount);
    float smile = (weights[SHAPE_MOUTH_SMILE + SIDE_LEFT] + weights[SHAPE_MOUTH_SMILE + SIDE_RIGHT]) / 2;
    float shaped = within(0.7F * smile, mouth->channels[MOUTH_ROUNDING], 1);
    for (int viseme = VISEME_PP; viseme < VISEME_COUNT; viseme++) {
        float kept = 1 - GIVEN_UP[viseme] * shaped;
        add_shapes(weights, settings->visemes[viseme], mouth->channels[viseme] * kept * settings->amount);
    }

    /* The lips meet over a jaw that is still a little open, as real ones do. */
    float closure = mouth->channels[VISEME_PP], touching = lesser(closure + 0.4F * mouth->channels[VISEME_FF], 1);
    weights[SHAPE_MOUTH_CLOSE] += touching * (lesser(weights[SHAPE_JAW_OPEN], 1) - weights[SHAPE_MOUTH_CLOSE]);
    for (size_t i = 0; i < COUNT_OF(PARTING_SHAPES); i++)
        weights[PARTING_SHAPES[i]] *= 1 - closure;
}
