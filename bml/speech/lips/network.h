/* Private: a small neural network that says which sound each frame of speech belongs to. scripts/lips trains it. */
#ifndef GESTUS_SPEECH_LIPS_NETWORK_H
#define GESTUS_SPEECH_LIPS_NETWORK_H

#include "bml/speech/lips/filterbank.h"

/* Each stands for the phonemes that look and sound like it. Silence is all that is not speech. */
enum { CLASS_SILENCE, CLASS_P, CLASS_M, CLASS_F, CLASS_TH, CLASS_T, CLASS_K, CLASS_N, CLASS_L, CLASS_COUNT = 24 };

/* With each frame it names that frame, and with more hindsight the ones before it. */
enum { LAGS = 8 };

enum { NETWORK_WIDTH = 96, FIRST_TAPS = 5, TAPS = 3, BLOCKS = 4, NETWORK_HISTORY = 32 };

#define NEURON(inputs)                                                                                                 \
    struct {                                                                                                           \
        int8_t weights[inputs];                                                                                        \
        float scale, bias;                                                                                             \
    }

typedef struct {
    NEURON(FIRST_TAPS *MEL_BANDS) first[NETWORK_WIDTH];
    NEURON(TAPS *NETWORK_WIDTH) blocks[BLOCKS][NETWORK_WIDTH];
    NEURON(NETWORK_WIDTH) last[LAGS][CLASS_COUNT];
} Weights;

/* The build makes it from weights.bin, whose floats are little-endian. */
extern const union WeightFile {
    uint8_t bytes[sizeof(Weights)];
    Weights weights;
} WEIGHT_FILE;

/* The recent inputs of each layer, in fixed point. Zeroed has heard nothing. */
typedef struct {
    int16_t bands[FIRST_TAPS][MEL_BANDS];
    int16_t history[BLOCKS][NETWORK_HISTORY][NETWORK_WIDTH];
    unsigned frames;
} NeuralNet;

/* Gives the probability of each class, for this frame first. */
void network_step(NeuralNet *network, const MelFrame *frame, float chances[LAGS][CLASS_COUNT]);

#endif
