/* Blends the sounds that the network hears as track.c blends phonemes, each by how likely it is. */
#include "bml/speech/lips/recogniser.h"

#include "bml/math/easing.h"
#include "bml/speech/articulation.h"
#include "bml/speech/lips/network.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* What stands for each class, in the order of CLASSES in scripts/lips/augment.py. */
static const char *const HEARD_SOUNDS[CLASS_COUNT] = {NULL, "P",  "M",  "F",  "DH", "T",  "K",  "N",
                                                      "L",  "S",  "SH", "R",  "W",  "HH", "AA", "AE",
                                                      "AH", "AO", "EH", "ER", "IH", "IY", "UH", "UW"};

/* In frames. The lips are worked out for the frame that the network has just named for the last time. */
enum { AHEAD = LAGS - 1, BEHIND = 12, SPAN = BEHIND + 1 + AHEAD, KEPT = 12 };

/* Something that is either so or not. It starts to show at one probability, and is whole at another. */
typedef struct {
    float doubtful, certain;
    float rise, fall; /* frames */
} Decision;

/* Lips that fail to meet are noticed more than lips that meet on a t, so a closure needs little evidence. */
static const Decision SPEECH = {0.65F, 0.93F, 9, 12}, CLOSURE = {0.22F, 0.38F, 4.5F, 3.5F}, BITE = {0.3F, 0.6F, 6, 5};

/* Smoothing delays a decision, so it is taken this many frames early. It also rounds off the peak of a closure. */
static const float DECISION_STEP = 0.6F, DECISION_DELAY = 3.5F, CLOSED = 0.88F;

/* Frames to each side that count in a blend. Further ones count a little, to give a shape to a phrase's onset. */
static const float SHAPE_REACH = 5, ROUNDING_REACH = 8, FAR_WEIGHT = 0.01F;

/* In steps of a sample. Articulation that is never louder than this, about -80 dBFS, is too faint to be meant. */
static const float INAUDIBLE = 3;

/* A syllable stands out when it is this much louder than the last second was. The rest are shares for each frame. */
static const float STANDS_OUT = 0.25F, USUAL_STEP = 0.012F, EMPHASIS_RISE = 0.33F, EMPHASIS_FALL = 0.065F;
static const float SHAPE_STEP = 0.6F, FASTEST_JAW = 0.14F;

typedef struct {
    float chances[CLASS_COUNT];
    float speech, closure, bite, loudness;
} Belief;

struct Recogniser {
    Filterbank bank;
    NeuralNet network;
    const Articulation *sounds[CLASS_COUNT];
    Belief beliefs[SPAN];                 /* the latest last */
    float speech[2], closure[2], bite[2]; /* each smoothed once, and again */
    Lips blend;                           /* before contacts and pauses */
    float usual_loudness, emphasis[2];
    Lips lips[KEPT]; /* those of frame k are at (k + AHEAD) % KEPT */
    size_t frames;
};

Recogniser *recogniser_create(void)
{
    Recogniser *recogniser = memory_zeroed(1, sizeof *recogniser);
    for (int i = CLASS_SILENCE + 1; i < CLASS_COUNT; i++)
        recogniser->sounds[i] = articulation_of(HEARD_SOUNDS[i]);
    return recogniser;
}

void recogniser_free(Recogniser *recogniser)
{
    if (recogniser != NULL)
        filterbank_free(&recogniser->bank);
    free(recogniser);
}

/* Doubt whether a consonant has begun or ended counts for half as much as doubt which one it is. */
static float chance_of_closure(const float *chances)
{
    float consonant = 0;
    for (int i = CLASS_P; i <= CLASS_L; i++)
        consonant += chances[i];
    return (chances[CLASS_P] + chances[CLASS_M]) / (0.5F + 0.5F * consonant);
}

static void revise_beliefs(Recogniser *recogniser, const MelFrame *frame)
{
    float chances[LAGS][CLASS_COUNT];
    network_step(&recogniser->network, frame, chances);
    Belief *beliefs = recogniser->beliefs;
    memmove(beliefs, beliefs + 1, (SPAN - 1) * sizeof *beliefs);
    beliefs[SPAN - 1].loudness = frame->loudness * (1.6F - 0.6F * frame->loudness);
    float audible = ease(sqrtf(recogniser->bank.peak) / INAUDIBLE - 1);
    for (int lag = 0; lag < LAGS; lag++) {
        Belief *belief = &beliefs[SPAN - 1 - lag];
        memcpy(belief->chances, chances[lag], sizeof belief->chances);
        belief->speech = audible * (1 - chances[lag][CLASS_SILENCE]);
        belief->closure = audible * chance_of_closure(chances[lag]);
        belief->bite = audible * chances[lag][CLASS_F];
    }
}

static void approach(float *value, float wanted, float step)
{
    *value += step * (wanted - *value);
    *value = *value > 1e-5F ? *value : 0; /* Denormal numbers are slow. */
}

/* A ramp up to each moment at which it is so, and down from it. A change of mind is followed smoothly. */
static void decide(const float *chances, const Decision *decision, float stages[2])
{
    float wanted = 0;
    for (int i = 2; i < SPAN; i++) {
        float chance = (chances[i - 2] + chances[i - 1] + chances[i]) / 3, away = (float)(i - BEHIND) - DECISION_DELAY;
        float near = ease(1 - greater(away / decision->rise, -away / decision->fall));
        wanted = greater(wanted, near * ease((chance - decision->doubtful) / (decision->certain - decision->doubtful)));
    }
    approach(&stages[0], wanted, DECISION_STEP);
    approach(&stages[1], stages[0], DECISION_STEP);
}

static void decide_all(Recogniser *recogniser)
{
    float speech[SPAN], closure[SPAN], bite[SPAN];
    for (int i = 0; i < SPAN; i++) {
        speech[i] = recogniser->beliefs[i].speech;
        closure[i] = recogniser->beliefs[i].closure;
        bite[i] = recogniser->beliefs[i].bite;
    }
    decide(speech, &SPEECH, recogniser->speech);
    decide(closure, &CLOSURE, recogniser->closure);
    decide(bite, &BITE, recogniser->bite);
}

/* How much of each class there is round the present. Squares keep a vowel from being watered down by unlikely ones. */
static void gather(const Belief *beliefs, float reach, float *amounts)
{
    memset(amounts, 0, CLASS_COUNT * sizeof *amounts);
    for (int i = 0; i < SPAN; i++) {
        float weight = ease(1 - fabsf((float)(i - BEHIND - 1)) / reach) + FAR_WEIGHT;
        for (int k = 0; k < CLASS_COUNT; k++)
            amounts[k] += weight * beliefs[i].chances[k] * beliefs[i].chances[k];
    }
}

static void blend_sounds(Recogniser *recogniser)
{
    const Belief *now = &recogniser->beliefs[BEHIND];
    float near[CLASS_COUNT], wide[CLASS_COUNT], shapes = 0.002F, jaws = 0.002F, roundings = 0.002F;
    gather(recogniser->beliefs, SHAPE_REACH, near);
    gather(recogniser->beliefs, ROUNDING_REACH, wide);
    Lips sum = {.loudness = (now[-1].loudness + now[0].loudness + now[1].loudness + now[2].loudness) / 4};
    for (int i = CLASS_SILENCE + 1; i < CLASS_COUNT; i++) {
        const Articulation *sound = recogniser->sounds[i];
        float effort = sound->vowel ? 0.55F + 0.45F * sum.loudness : 1;
        sum.visemes[sound->viseme] += near[i] * sound->shape.dominance * sound->shape.value * (0.4F + 0.6F * effort);
        sum.jaw += near[i] * sound->jaw.dominance * sound->jaw.value * effort;
        sum.rounding += wide[i] * sound->rounding.dominance * sound->rounding.value;
        shapes += near[i] * sound->shape.dominance;
        jaws += near[i] * sound->jaw.dominance;
        roundings += wide[i] * sound->rounding.dominance;
    }
    Lips *blend = &recogniser->blend;
    for (int viseme = VISEME_TH; viseme < VISEME_COUNT; viseme++)
        approach(&blend->visemes[viseme], sum.visemes[viseme] / shapes, SHAPE_STEP);
    approach(&blend->jaw, sum.jaw / jaws, SHAPE_STEP);
    approach(&blend->rounding, sum.rounding / roundings, SHAPE_STEP / 2);
    approach(&blend->loudness, sum.loudness, SHAPE_STEP);
}

static float follow_emphasis(Recogniser *recogniser, float loudness)
{
    recogniser->usual_loudness += USUAL_STEP * recogniser->speech[1] * (loudness - recogniser->usual_loudness);
    float accent = loudness * ease((loudness - recogniser->usual_loudness - STANDS_OUT) / STANDS_OUT);
    float *stages = recogniser->emphasis, step = accent > stages[1] ? EMPHASIS_RISE : EMPHASIS_FALL;
    approach(&stages[0], accent, step);
    approach(&stages[1], stages[0], step);
    return stages[1];
}

static void shape_lips(Recogniser *recogniser)
{
    float last_jaw = recogniser->lips[(recogniser->frames + KEPT - 1) % KEPT].jaw;
    Lips *lips = &recogniser->lips[recogniser->frames++ % KEPT];
    const Lips *blend = &recogniser->blend;
    float speech = recogniser->speech[1], closure = lesser(recogniser->closure[1] / CLOSED, 1);
    float bite = recogniser->bite[1] * (1 - closure);
    *lips = (Lips){.visemes = {[VISEME_PP] = closure, [VISEME_FF] = bite},
                   .jaw = speech * blend->jaw * (1 - 0.35F * (closure + bite)),
                   .rounding = speech * blend->rounding,
                   .loudness = speech * blend->loudness};
    lips->jaw = clamp(lips->jaw, last_jaw - FASTEST_JAW, last_jaw + FASTEST_JAW);
    float rest = 1 - closure - bite;
    for (int viseme = VISEME_TH; viseme < VISEME_COUNT; viseme++)
        rest -= lips->visemes[viseme] = speech * blend->visemes[viseme] * (1 - closure - bite);
    lips->visemes[VISEME_SIL] = greater(rest, 0);
    lips->emphasis = follow_emphasis(recogniser, lips->loudness);
}

void recogniser_hear(Recogniser *recogniser, const int16_t *samples, size_t count, int rate)
{
    for (MelFrame frame; filterbank_next(&recogniser->bank, &samples, &count, rate, &frame);) {
        revise_beliefs(recogniser, &frame);
        decide_all(recogniser);
        blend_sounds(recogniser);
        shape_lips(recogniser);
    }
}

void recogniser_lips(const Recogniser *recogniser, double time, Lips *lips)
{
    double last = (double)recogniser->frames - 1;
    double at = fmin(fmax(time * FRAME_RATE + AHEAD, last - (KEPT - 1)), last);
    *lips = (Lips){.visemes[VISEME_SIL] = 1};
    if (at < 0)
        return;
    *lips = recogniser->lips[(size_t)at % KEPT];
    lips_mix(lips, &recogniser->lips[(size_t)ceil(at) % KEPT], (float)(at - floor(at)));
}

void lips_mix(Lips *lips, const Lips *other, float share)
{
    float kept = 1 - share;
    for (int viseme = 0; viseme < VISEME_COUNT; viseme++)
        lips->visemes[viseme] = kept * lips->visemes[viseme] + share * other->visemes[viseme];
    lips->jaw = kept * lips->jaw + share * other->jaw;
    lips->rounding = kept * lips->rounding + share * other->rounding;
    lips->loudness = kept * lips->loudness + share * other->loudness;
    lips->emphasis = kept * lips->emphasis + share * other->emphasis;
}

void recogniser_find_speech(const Utterance *sound, float *speech, size_t count)
{
    Recogniser *recogniser = recogniser_create();
    const int16_t *samples = sound->samples;
    size_t left = sound->sample_count;
    for (size_t done = 0; done < count + AHEAD;) {
        MelFrame frame;
        if (!filterbank_next(&recogniser->bank, &samples, &left, sound->rate, &frame)) {
            samples = NULL, left = SIZE_MAX;
            continue;
        }
        revise_beliefs(recogniser, &frame);
        if (done++ >= AHEAD)
            speech[done - 1 - AHEAD] = recogniser->beliefs[BEHIND].speech;
    }
    recogniser_free(recogniser);
}
