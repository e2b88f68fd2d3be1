#include "bml/body/drivers/ambient.h"

#include "bml/math/hot.h"

/* Features a second in each stream of noise. */
static const float HERTZ[NOISE_GROUPS * LANES] = {
    0.13F, 0.17F,                             /* breath */
    0.23F, 0.19F, 0.15F,                      /* sway */
    0.17F, 0.17F, 0.17F, 0.8F,  0.8F,  0.8F,  /* head */
    0.31F, 0.73F, 0.22F, 0.31F, 0.73F, 0.22F, /* arms */
};

/* The share of a breath that is spent breathing in. */
static const float INHALE = 0.4F;

static void pass_slope(Noise *noise, int stream)
{
    int group = stream / LANES, lane = stream % LANES;
    noise->slope[group][lane] = noise->next_slope[group][lane];
    noise->next_slope[group][lane] = random_range(&noise->slopes[stream], -1, 1);
}

/* The noise is 0 at each slope, so no two streams start alike. */
static void noise_start(Noise *noise, uint64_t seed)
{
    for (int stream = 0; stream < NOISE_STREAMS; stream++) {
        int passed = 37 * stream / 100;
        noise->slopes[stream].state = seed + 0x51ED270B1U * (uint64_t)stream - 0x9E3779B97F4A7C15U;
        for (int i = 0; i < passed + 2; i++)
            pass_slope(noise, stream);
        noise->way[stream / LANES][stream % LANES] = (float)(37 * stream % 100) / 100;
    }
}

static void noise_step(Noise *noise)
{
#pragma GCC unroll 5
    for (int group = 0; group < NOISE_GROUPS; group++) {
        Lanes t = noise->way[group] + lanes_load(&HERTZ[group * LANES]) * TICK;
        for (unsigned past = lanes_where(t >= 1); past != 0; past &= past - 1)
            pass_slope(noise, group * LANES + __builtin_ctz(past));
        noise->way[group] = t = lanes_select(t >= 1, t - 1, t);
        Lanes from = noise->slope[group] * t, to = noise->next_slope[group] * (t - 1);
        noise->value[group] = 2 * (from + (to - from) * (t * t * t * (t * (6 * t - 15) + 10)));
    }
}

void ambient_start(Ambient *ambient, uint64_t seed)
{
    noise_start(&ambient->noise, seed);
    ambient->breath_phase = random_range(&(Random){random_derive(seed, "breath")}, 0, 1);
}

static float noise(const Ambient *ambient, int stream)
{
    return ambient->noise.value[stream / LANES][stream % LANES];
}

/* From -1, breathed out, to 1. */
static float breathe(Ambient *ambient, const Inputs *in)
{
    float hertz = in->config->ambient.breaths / 60 * (1 + 0.3F * noise(ambient, NOISE_BREATH_RATE));
    ambient->breath_phase += hertz * (1 + in->layers.walk.running.value * in->layers.walk.pace) * TICK;
    ambient->breath_phase -= (float)(int)ambient->breath_phase;
    float phase = ambient->breath_phase,
          full = glm_smooth(phase < INHALE ? phase / INHALE : (1 - phase) / (1 - INHALE));
    return (2 * full - 1) * (1 + 0.35F * noise(ambient, NOISE_BREATH_DEPTH));
}

static vec3s stir_head(const Ambient *ambient, const Inputs *in)
{
    vec3s turn;
#pragma GCC unroll 3
    for (int i = 0; i < HEAD_CHANNELS; i++)
        turn.raw[i] = 1.5F * noise(ambient, NOISE_HEAD + i) + 0.35F * noise(ambient, NOISE_HEAD + 3 + i);
    return glms_vec3_scale(turn, DEGREES * glm_lerp(1, in->coexistence.ambient_in_look, in->layers.gaze.engaged.value));
}

HOT void ambient_step(Ambient *ambient, const Inputs *in, AmbientLayer *layer)
{
    if (in->still)
        return;
    const AmbientSettings *settings = &in->config->ambient;
    float presence = drive_of(in, DRIVER_AMBIENT);
    Lanes wanted = {settings->breath, settings->sway, settings->head, settings->arms};
    if (!in->begun)
        ambient->amounts = (Springs){wanted, wanted, {0}};
    springs_step(&ambient->amounts, wanted, lanes_of(5), lanes_of(5));
    noise_step(&ambient->noise);
    layer->breath = breathe(ambient, in) * ambient->amounts.value[AMBIENT_BREATH] * presence;
    layer->head = glms_vec3_scale(stir_head(ambient, in), ambient->amounts.value[AMBIENT_HEAD] * presence);

    float sway = ambient->amounts.value[AMBIENT_SWAY] * presence;
    float on_feet = sway * in->layers.posture.upright * (1 - in->layers.walk.pace);
    layer->hips_aside = on_feet * 0.005F * noise(ambient, NOISE_SWAY);
    layer->hips_ahead = on_feet * 0.008F * noise(ambient, NOISE_SWAY + 1);
    layer->lean = sway * 0.7F * DEGREES * noise(ambient, NOISE_SWAY + 2);
    layer->arms = ambient->amounts.value[AMBIENT_ARMS];
    memcpy(layer->arm_noise, (const float *)ambient->noise.value + NOISE_ARM, sizeof layer->arm_noise);
}
