/* Motion that nobody asked for. It is noise and chance throughout, so that none of it loops. */
#include "bml/body/state.h"

enum { NOISE_BREATH_RATE, NOISE_BREATH_DEPTH, NOISE_SWAY, NOISE_HEAD = NOISE_SWAY + 3, NOISE_ARM = NOISE_HEAD + 6 };

/* The share of a breath that is spent breathing in. */
static const float INHALE = 0.4F;

void ambient_start(Ambient *ambient, uint64_t seed)
{
    ambient->seed = seed;
    ambient->random.state = random_derive(seed, "weight");
    ambient->breath_phase = random_range(&ambient->random, 0, 1);
    ambient->weight_goal = random_range(&ambient->random, -0.7F, 0.7F);
    ambient->weight = spring_at(ambient->weight_goal);
    ambient->next_shift = random_range(&ambient->random, 3, 9);
}

static float noise(const Body *body, int stream, float hertz)
{
    return random_noise(body->ambient.seed + 0x51ED270B1U * (uint64_t)stream, body->age * hertz + 0.37 * stream);
}

/* From -1, breathed out, to 1. */
static float breathe(Body *body)
{
    Ambient *ambient = &body->ambient;
    float hertz = body->config->ambient.breaths / 60 * (1 + 0.3F * noise(body, NOISE_BREATH_RATE, 0.13F));
    ambient->breath_phase += hertz * (1 + body->legs.running.value * body->legs.pace) * TICK;
    ambient->breath_phase -= floorf(ambient->breath_phase);
    float phase = ambient->breath_phase,
          full = glm_smooth(phase < INHALE ? phase / INHALE : (1 - phase) / (1 - INHALE));
    return (2 * full - 1) * (1 + 0.35F * noise(body, NOISE_BREATH_DEPTH, 0.17F));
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
        turn.raw[i] =
            1.5F * noise(body, NOISE_HEAD + i, 0.17F) + (0.35F + 4 * level) * noise(body, NOISE_HEAD + 3 + i, 0.8F);
    turn.raw[HEAD_DOWN] += 4 * stress;
    return glms_vec3_scale(turn, DEGREES * glm_lerp(1, body->coexistence.ambient_in_look, body->gaze.engaged.value));
}

void ambient_step(Body *body, const BodyMoment *moment)
{
    if (body->still)
        return;
    Ambient *ambient = &body->ambient;
    const AmbientSettings *settings = &body->config->ambient;
    float presence = body_drive(body, DRIVER_AMBIENT);
    const float wanted[] = {settings->breath, settings->sway, settings->head, settings->arms};
    for (int i = 0; i < AMBIENT_PARTS; i++) {
        if (!body->begun)
            ambient->amounts[i] = spring_at(wanted[i]);
        spring_step(&ambient->amounts[i], wanted[i], 5, 5);
    }
    ambient->breath = breathe(body) * ambient->amounts[AMBIENT_BREATH].value * presence;
    ambient->head = glms_vec3_scale(stir_head(body, moment->voice), ambient->amounts[AMBIENT_HEAD].value * presence);

    float sway = ambient->amounts[AMBIENT_SWAY].value * presence;
    float on_feet = sway * body->posture.upright * (1 - body->legs.pace), weight = shift_weight(body, moment->manner);
    ambient->hips_aside = on_feet * (0.03F * weight + 0.005F * noise(body, NOISE_SWAY, 0.23F));
    ambient->hips_ahead = on_feet * 0.008F * noise(body, NOISE_SWAY + 1, 0.19F);
    ambient->hips_roll = on_feet * 2.2F * DEGREES * weight;
    ambient->hips_turn = on_feet * 2 * DEGREES * weight;
    ambient->lean = sway * 0.7F * DEGREES * noise(body, NOISE_SWAY + 2, 0.15F);
}

void ambient_move_arm(const Body *body, Side side, float amount, Key *key)
{
    if (body->still)
        return;
    /* A hand that is held up drifts more than one that hangs, or lies on something. */
    float size = amount * body->ambient.amounts[AMBIENT_ARMS].value * body_drive(body, DRIVER_AMBIENT) * DEGREES;
    float held = body->arms[side].held.value;
    int stream = NOISE_ARM + 3 * (int)side;
    float slow = size * noise(body, stream, 0.31F), quick = size * noise(body, stream + 1, 0.73F);
    float fingers = size * noise(body, stream + 2, 0.22F);
    key->at[ARM_UPPER] += (0.6F + held) * slow;
    key->at[ARM_UPPER + 1] += 1.5F * held * (quick + fingers);
    key->at[ARM_ELBOW] += slow + 2 * held * quick;
    key->at[ARM_TWIST] += 3 * fingers + 2 * held * slow;
    key->at[ARM_WRIST_BACK] += 2.5F * held * quick - fingers;
    key->at[ARM_SHOULDER_UP] += 0.7F * DEGREES * amount * body->ambient.breath;
    for (int i = SHAPE_FINGERS; i < SHAPE_SIZE; i++)
        key->at[ARM_SHAPE + i] += 0.5F * (float)i * fingers;
}
