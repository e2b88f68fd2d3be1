/* Causal, dilated convolutions with residual links. Sums are of integers, so their order cannot change a result. */
#include "bml/speech/lips/network.h"

#include "bml/math/easing.h"
#include "bml/math/hot.h"

#include <math.h>
#include <string.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "weights.bin is little-endian");
_Static_assert((TAPS - 1) << (BLOCKS - 1) < NETWORK_HISTORY, "the widest dilation must fit");

static const float ONE = 256, INPUT_MIDDLE = 0.5F, INPUT_SCALE = 4;

/* The sanitizers would check each byte of these fixed arrays, which takes 20 times as long. */
__attribute__((no_sanitize("address", "undefined", "thread"))) static inline float dot(const int8_t *weights,
                                                                                       const int16_t *inputs, int count)
{
    int32_t sum = 0;
    for (int i = 0; i < count; i++)
        sum += weights[i] * inputs[i];
    return (float)sum / ONE;
}

#define FIRE(neuron, inputs) (dot((neuron).weights, inputs, sizeof(neuron).weights) * (neuron).scale + (neuron).bias)

static int16_t fixed(float value)
{
    return (int16_t)clamp(value * ONE + 0.5F, INT16_MIN, INT16_MAX);
}

static void softmax(float *values)
{
    float most = values[0], sum = 0;
    for (int i = 1; i < CLASS_COUNT; i++)
        most = greater(most, values[i]);
    for (int i = 0; i < CLASS_COUNT; i++)
        sum += values[i] = expf(greater(values[i] - most, -20));
    for (int i = 0; i < CLASS_COUNT; i++)
        values[i] /= sum;
}

HOT void network_step(NeuralNet *network, const MelFrame *frame, float chances[LAGS][CLASS_COUNT])
{
    const Weights *weights = &WEIGHT_FILE.weights;
    int16_t inputs[TAPS * NETWORK_WIDTH], values[NETWORK_WIDTH];
    memmove(network->bands[1], network->bands[0], sizeof network->bands - sizeof network->bands[0]);
    for (int band = 0; band < MEL_BANDS; band++)
        network->bands[0][band] = fixed((frame->bands[band] - INPUT_MIDDLE) * INPUT_SCALE);
    memcpy(inputs, network->bands, sizeof network->bands);
    for (int i = 0; i < NETWORK_WIDTH; i++)
        values[i] = fixed(greater(FIRE(weights->first[i], inputs), 0));

    unsigned now = network->frames++;
    for (int block = 0; block < BLOCKS; block++) {
        memcpy(network->history[block][now % NETWORK_HISTORY], values, sizeof values);
        for (size_t tap = 0; tap < TAPS; tap++)
            memcpy(&inputs[tap * NETWORK_WIDTH], network->history[block][(now - (tap << block)) % NETWORK_HISTORY],
                   sizeof values);
        for (int i = 0; i < NETWORK_WIDTH; i++)
            values[i] = fixed((float)values[i] / ONE + greater(FIRE(weights->blocks[block][i], inputs), 0));
    }

    for (int lag = 0; lag < LAGS; lag++) {
        for (int i = 0; i < CLASS_COUNT; i++)
            chances[lag][i] = FIRE(weights->last[lag][i], values);
        softmax(chances[lag]);
    }
}
