/* Motion that nobody asked for. It is noise and chance throughout, so that none of it loops. */
#include "bml/body/state.h"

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
    ambient->random.state = random_derive(seed, "weight");
    ambient->breath_phase = random_range(&ambient->random, 0, 1);
    ambient->weight_goal = random_range(&ambient->random, -0.7F, 0.7F);
    ambient->weight = spring_at(ambient->weight_goal);
    ambient->next_shift = random_range(&ambient->random, 3, 9);
}

static float noise(const Body *body, int stream)
{
    return body->ambient.noise.value[stream / LANES][stream % LANES];
}

/* From -1, breathed out, to 1. */
static float breathe(Body *body)
{
    Ambient *ambient = &body->ambient;
    float hertz = body->config->ambient.breaths / 60 * (1 + 0.3F * noise(body, NOISE_BREATH_RATE));
    ambient->breath_phase += hertz * (1 + body->legs.running.value * body->legs.pace) * TICK;
    ambient->breath_phase -= (float)(int)ambient->breath_phase;
    float phase = ambient->breath_phase,
          full = glm_smooth(phase < INHALE ? phase / INHALE : (1 - phase) / (1 - INHALE));
    return (2 * full - 1) * (1 + 0.35F * noise(body, NOISE_BREATH_DEPTH));
}

/* From -1, on the right foot, to 1. */
static float shift_weight(Body *body, Manner manner)
{
    Ambient *ambient = &body->ambient;
    if (body->age >= ambient->next_shift) {
        float side = ambient->weight_goal > 0 ? -1 : 1;
        ambient->weight_goal = side * random_range(&ambient->random, -0.2F, 1);
        ambient->next_shift = body->age + random_range(&ambient->random, 4, manner == MANNER_SPEAKING ? 9 : 15);
    }
    return spring_step(&ambient->weight, ambient->weight_goal, 2.6F, 1.5F);
}

/* A speaker's head is livelier, and dips on each rise of the voice. */
static vec3s stir_head(Body *body, float voice)
{
    Ambient *ambient = &body->ambient;
    float level = spring_step(&ambient->voice_level, voice, 3, 10);
    float stress = spring_step(&ambient->voice, voice, 14, 10) - level;
    vec3s turn;
    for (int i = 0; i < HEAD_CHANNELS; i++)
        turn.raw[i] = 1.5F * noise(body, NOISE_HEAD + i) + (0.35F + 4 * level) * noise(body, NOISE_HEAD + 3 + i);
    turn.raw[HEAD_DOWN] += 4 * stress;
    return glms_vec3_scale(turn, DEGREES * glm_lerp(1, body->coexistence.ambient_in_look, body->gaze.engaged.value));
}

HOT void ambient_step(Body *body, const BodyMoment *moment)
{
    if (body->still)
        return;
    Ambient *ambient = &body->ambient;
    const AmbientSettings *settings = &body->config->ambient;
    float presence = body_drive(body, DRIVER_AMBIENT);
    Lanes wanted = {settings->breath, settings->sway, settings->head, settings->arms};
    if (!body->begun)
        ambient->amounts = (Springs){wanted, wanted, {0}};
    springs_step(&ambient->amounts, wanted, lanes_of(5), lanes_of(5));
    noise_step(&ambient->noise);
    ambient->breath = breathe(body) * ambient->amounts.value[AMBIENT_BREATH] * presence;
    ambient->head = glms_vec3_scale(stir_head(body, moment->voice), ambient->amounts.value[AMBIENT_HEAD] * presence);

    float sway = ambient->amounts.value[AMBIENT_SWAY] * presence;
    float on_feet = sway * body->posture.upright * (1 - body->legs.pace), weight = shift_weight(body, moment->manner);
    ambient->hips_aside = on_feet * (0.03F * weight + 0.005F * noise(body, NOISE_SWAY));
    ambient->hips_ahead = on_feet * 0.008F * noise(body, NOISE_SWAY + 1);
    ambient->hips_roll = on_feet * 2.2F * DEGREES * weight;
    ambient->hips_turn = on_feet * 2 * DEGREES * weight;
    ambient->lean = sway * 0.7F * DEGREES * noise(body, NOISE_SWAY + 2);
}

HOT void ambient_move_arm(const Body *body, Side side, float amount, Key *key)
{
    if (body->still)
        return;
    /* A hand that is held up drifts more than one that hangs, or lies on something. */
    float size = amount * body->ambient.amounts.value[AMBIENT_ARMS] * body_drive(body, DRIVER_AMBIENT) * DEGREES;
    float held = body->arms[side].held.value;
    int stream = NOISE_ARM + 3 * (int)side;
    float slow = size * noise(body, stream), quick = size * noise(body, stream + 1);
    float fingers = size * noise(body, stream + 2);
    key->at[ARM_UPPER] += (0.6F + held) * slow;
    key->at[ARM_UPPER + 1] += 1.5F * held * (quick + fingers);
    key->at[ARM_ELBOW] += slow + 2 * held * quick;
    key->at[ARM_TWIST] += 3 * fingers + 2 * held * slow;
    key->at[ARM_WRIST_BACK] += 2.5F * held * quick - fingers;
    key->at[ARM_SHOULDER_UP] += 0.7F * DEGREES * amount * body->ambient.breath;
    for (int i = SHAPE_FINGERS; i < SHAPE_SIZE; i += LANES)
        lanes_store(&key->at[ARM_SHAPE + i],
                    lanes_load(&key->at[ARM_SHAPE + i]) + 0.5F * ((Lanes){0, 1, 2, 3} + (float)i) * fingers);
}
