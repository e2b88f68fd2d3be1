/* The face as VRM's few presets can show it. */
#include "bml/face/state.h"

#include "bml/math/hot.h"

static float both(const float *weights, int pair)
{
    return (weights[pair + SIDE_LEFT] + weights[pair + SIDE_RIGHT]) / 2;
}

/* Presets that move the same vertices must share a total of 1. */
LANE_INLINE void share_out(float *presets, int first, int last, float most)
{
    float total = 0;
#pragma GCC unroll 5
    for (int i = first; i <= last; i++)
        total += presets[i];
    float share = total > 0 ? most / greater(total, 1) : 1;
#pragma GCC unroll 5
    for (int i = first; i <= last; i++)
        presets[i] *= share;
}

HOT void vrm_read_emotions(const float *acted, const Mouth *mouth, float *presets)
{
    float smile = both(acted, SHAPE_MOUTH_SMILE), raised = both(acted, SHAPE_BROW_OUTER_UP);
    float oblique = greater(acted[SHAPE_BROW_INNER_UP] - raised, 0);
    float joy = ease(both(acted, SHAPE_CHEEK_SQUINT) / (0.6F * smile + NEGLIGIBLE)); /* It reaches the eyes. */
    presets[VRM_HAPPY] = smile * joy;
    presets[VRM_RELAXED] = smile * (1 - joy);
    presets[VRM_ANGRY] = greater(greater(both(acted, SHAPE_BROW_DOWN), both(acted, SHAPE_NOSE_SNEER)) - oblique, 0);
    presets[VRM_SAD] = greater(greater(oblique, both(acted, SHAPE_MOUTH_FROWN)) - presets[VRM_ANGRY] - smile, 0);
    presets[VRM_SURPRISED] = greater((raised + both(acted, SHAPE_EYE_WIDE)) / 2 - presets[VRM_ANGRY] - smile / 2, 0);

    /* Most avatars' emotions open the mouth, so they are held back while it speaks. */
    share_out(presets, VRM_HAPPY, VRM_SURPRISED, 1 - 0.4F * mouth->speaking.value);
}

static void read_vowels(const float *unspoken, const Mouth *mouth, float amount, float *presets)
{
    const float *lips = mouth->channels;
    float jaw = lips[MOUTH_JAW], rounding = lips[MOUTH_ROUNDING], flat = 1 - rounding;
    float teeth = lips[VISEME_SS] + lips[VISEME_CH] + lips[VISEME_DD] + lips[VISEME_TH];
    presets[VRM_AA] = jaw * flat * greater(1 - lips[VISEME_E] - 0.7F * lips[VISEME_I], 0);
    presets[VRM_EE] = lips[VISEME_E] * flat * (0.4F + 0.6F * jaw);
    presets[VRM_IH] = (0.7F * lips[VISEME_I] + 0.35F * teeth + 0.2F * lips[VISEME_FF]) * flat;
    presets[VRM_OH] = rounding * lesser(1.6F * jaw, 1) * (1 - lips[VISEME_U]);
    presets[VRM_OU] = rounding - presets[VRM_OH];
    for (int i = VRM_AA; i <= VRM_OH; i++)
        presets[i] *= amount;
    presets[VRM_AA] += unspoken[SHAPE_JAW_OPEN];
    presets[VRM_IH] += 0.5F * greater(both(unspoken, SHAPE_MOUTH_STRETCH), both(unspoken, SHAPE_MOUTH_LOWER_DOWN));
    presets[VRM_OH] += 0.6F * unspoken[SHAPE_MOUTH_FUNNEL];
    presets[VRM_OU] += 0.7F * unspoken[SHAPE_MOUTH_PUCKER];
    share_out(presets, VRM_AA, VRM_OH, amount > 0 ? 1 - lips[VISEME_PP] : 1); /* No preset closes the lips. */
}

HOT void vrm_read_rest(const float *unspoken, const Mouth *mouth, float lip_amount, float *presets)
{
    read_vowels(unspoken, mouth, lip_amount, presets);
    const float *blinks = &unspoken[SHAPE_EYE_BLINK], *in = &unspoken[SHAPE_EYE_LOOK_IN];
    const float *out = &unspoken[SHAPE_EYE_LOOK_OUT];
    presets[VRM_BLINK] = lesser(blinks[SIDE_LEFT], blinks[SIDE_RIGHT]);
    presets[VRM_BLINK_LEFT] = blinks[SIDE_LEFT] - presets[VRM_BLINK];
    presets[VRM_BLINK_RIGHT] = blinks[SIDE_RIGHT] - presets[VRM_BLINK];
    float leftward = (out[SIDE_LEFT] + in[SIDE_RIGHT] - in[SIDE_LEFT] - out[SIDE_RIGHT]) / 2;
    presets[VRM_LOOK_LEFT] = greater(leftward, 0);
    presets[VRM_LOOK_RIGHT] = greater(-leftward, 0);
    presets[VRM_LOOK_UP] = both(unspoken, SHAPE_EYE_LOOK_UP);
    presets[VRM_LOOK_DOWN] = both(unspoken, SHAPE_EYE_LOOK_DOWN);
}
