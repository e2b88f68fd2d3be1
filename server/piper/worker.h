/* The parts of gestus-piper. It shares no code with gestus, since eSpeak NG is under the GPL. */
#ifndef GESTUS_PIPER_WORKER_H
#define GESTUS_PIPER_WORKER_H

#include "protocol.h"

#include <stdbool.h>
#include <stddef.h>

/* ---- answer.c ---- */

/* These end the program once gestus has closed its end. Free what is taken; a zeroed item follows it. */
void put(const void *bytes, size_t size);
void *take(size_t count, size_t size);

/* Answers the request with this message, and ends the program. */
_Noreturn void fail(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Zeroed, and never NULL. */
void *allocate(size_t count, size_t size) __attribute__((returns_nonnull));

/* ---- phonemes.c ---- */

enum { MOST_SYMBOLS = 1500 };

typedef struct {
    PiperSymbol items[MOST_SYMBOLS];
    size_t count;
} Symbols;

/* What Piper's own program would give the model for this text, each symbol with its word and no times. */
void phonemise(const char *espeak_voice, const char *text, const PiperWord *words, size_t word_count, Symbols *symbols);

/* ---- graph.c ---- */

typedef struct {
    void *bytes;
    size_t size;
} Bytes;

/* A Piper model, rewritten as two. Free the bytes of each.
 *
 * The encoder takes the model's own inputs, and "stretch" (a factor for each id), "noise" (which stands in for its
 * random numbers), "origin" (three zeros) and "last_axis". It gives "latent", and "frames", the length of each id. The
 * decoder turns any run of the frames of "latent", as one row of a picture, into "output". */
typedef struct {
    Bytes encoder, decoder;
    bool takes_speaker;
} SplitModel;

SplitModel graph_split(Bytes model);

/* ---- runtime.c ---- */

typedef struct Session Session;

/* ONNX's numbers for them. */
typedef enum { TENSOR_FLOAT = 1, TENSOR_INT64 = 7 } TensorType;

typedef struct {
    const char *name;
    TensorType element;
    void *data;
    size_t rank;
    int64_t shape[5];
} Tensor;

Session *session_create(Bytes model);
void session_free(Session *session);

/* Each output needs its name alone, and gets floats that the caller frees. */
void session_run(Session *session, const Tensor *inputs, size_t input_count, Tensor *outputs, size_t output_count);
size_t tensor_count(const Tensor *tensor);

/* ---- model.c ---- */

typedef struct PiperModel PiperModel;

/* Reads `path`, and the settings in the .json file beside it. */
PiperModel *piper_model_load(const char *path);
void piper_model_free(PiperModel *model);
uint32_t piper_model_rate(const PiperModel *model);

/* Gives the symbols of a phrase and their times, and keeps what its sound is made from. */
void piper_model_plan(PiperModel *model, const char *text, const PiperWord *words, size_t word_count, Symbols *symbols);

/* Past the end of the phrase there is silence. */
void piper_model_sound(PiperModel *model, size_t first, size_t count, float *samples);

#endif
