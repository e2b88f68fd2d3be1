/* One Piper voice: its settings, and the two halves of its model. */
#include "worker.h"

#include <cjson/cJSON.h>
#include <errno.h>
#include <malloc.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { MOST_FILE_BYTES = 1 << 30, MOST_IDS = 2 * MOST_SYMBOLS + 3 };

/* The most that a model may ask for; 8,192 frames are over a minute and a half. */
enum { NOISE_CHANNELS = 192, NOISE_FRAMES = 8192 };

/* A sample depends on this many frames to either side, in the largest models. */
enum { CONTEXT_FRAMES = 10 };

/* The root mean square that every voice is brought to, about -23 dBFS. */
static const double USUAL_LEVEL = 0.07;

struct PiperModel {
    cJSON *settings;
    const cJSON *ids;
    const char *espeak_voice;
    uint32_t rate;
    float scales[3];
    int64_t speaker;
    bool takes_speaker, joins_vowels;
    Session *encoder, *decoder;
    size_t hop; /* samples a frame */
    float gain;
    Tensor latent; /* of the phrase that was planned last */
};

/* What the encoder reads: each symbol's id with a pad after it, between a start and an end. */
typedef struct {
    int64_t ids[MOST_IDS];
    float stretch[MOST_IDS];
    int64_t count;
} Script;

static Bytes read_file(const char *path)
{
    FILE *file = fopen(path, "rb");
    struct stat status;
    if (file == NULL || fstat(fileno(file), &status) != 0)
        fail("%s cannot be read: %s", basename(path), strerror(errno));
    if (status.st_size > MOST_FILE_BYTES)
        fail("%s is over the limit of 1 GiB", basename(path));
    Bytes read = {.bytes = allocate((size_t)status.st_size + 1, 1)};
    read.size = fread(read.bytes, 1, (size_t)status.st_size, file);
    fclose(file);
    return read;
}

static const cJSON *member(const cJSON *object, const char *key)
{
    return cJSON_GetObjectItemCaseSensitive(object, key);
}

static double number_or(const cJSON *value, double otherwise)
{
    return cJSON_IsNumber(value) ? value->valuedouble : otherwise;
}

/* -1 if the model does not know the symbol. */
static int64_t id_of(const PiperModel *model, const char *symbol)
{
    return (int64_t)fmin(fmax(number_or(cJSON_GetArrayItem(member(model->ids, symbol), 0), -1), -1), INT32_MAX);
}

static void read_settings(PiperModel *model, const char *model_path)
{
    char *path = allocate(strlen(model_path) + sizeof ".json", 1);
    stpcpy(stpcpy(path, model_path), ".json");
    Bytes file = read_file(path);
    const cJSON *settings = model->settings = cJSON_Parse(file.bytes), *inference = member(settings, "inference");
    if (settings == NULL)
        fail("%s is not JSON in UTF-8", basename(path));
    const char *kind = cJSON_GetStringValue(member(settings, "phoneme_type"));
    if (kind != NULL && strcasestr(kind, "espeak") == NULL)
        fail("its phonemes are of the type \"%s\", and only eSpeak NG's can be made", kind);
    model->ids = member(settings, "phoneme_id_map");
    model->espeak_voice = cJSON_GetStringValue(member(member(settings, "espeak"), "voice"));
    double rate = number_or(member(member(settings, "audio"), "sample_rate"), 0);
    if (model->espeak_voice == NULL || rate < 8000 || rate > 96000 || id_of(model, "_") < 0)
        fail("%s needs espeak.voice, audio.sample_rate and phoneme_id_map", basename(path));
    model->rate = (uint32_t)rate;
    model->scales[0] = (float)number_or(member(inference, "noise_scale"), 0.667);
    model->scales[1] = (float)number_or(member(inference, "length_scale"), 1);
    model->scales[2] = (float)number_or(member(inference, "noise_w"), 0.8);
    model->speaker = (int64_t)fmin(fmax(number_or(member(settings, "default_speaker_id"), 0), 0), INT32_MAX);
    model->joins_vowels = cJSON_GetArraySize(member(settings, "vowel_clusters")) > 0;
    free(file.bytes);
    free(path);
}

/* Normal, by the method of Box and Muller, and the same in every run. */
static float *fixed_noise(void)
{
    static float noise[NOISE_CHANNELS * NOISE_FRAMES];
    static bool made;
    unsigned short state[3] = {0x1F3A, 0x6C21, 0x4E97};
    for (size_t i = 0; i < sizeof noise / sizeof noise[0] && !made; i += 2) {
        double radius = sqrt(-2 * log(1 - erand48(state))), angle = 2 * M_PI * erand48(state);
        noise[i] = (float)(radius * cos(angle));
        noise[i + 1] = (float)(radius * sin(angle));
    }
    made = true;
    return noise;
}

static void add_id(Script *script, int64_t id, float stretch)
{
    script->ids[script->count] = id;
    script->stretch[script->count++] = stretch;
}

/* Keeps only the symbols that have an id of their own. */
static void write_script(const PiperModel *model, const PiperWord *words, Symbols *symbols, Script *script)
{
    int64_t pad = id_of(model, "_");
    script->count = 0;
    add_id(script, id_of(model, "^"), 1);
    add_id(script, pad, 1);
    size_t kept = 0;
    for (size_t i = 0; i < symbols->count; i++) {
        PiperSymbol symbol = symbols->items[i];
        char pair[2 * sizeof symbol.name] = "";
        if (model->joins_vowels && i + 1 < symbols->count)
            snprintf(pair, sizeof pair, "%s%s", symbol.name, symbols->items[i + 1].name);
        if (strlen(pair) < sizeof symbol.name && id_of(model, pair) >= 0) {
            memcpy(symbol.name, pair, sizeof symbol.name);
            i++;
        }
        int64_t id = id_of(model, symbol.name);
        if (id < 0)
            continue;
        add_id(script, id, words[symbol.word].stretch);
        add_id(script, pad, words[symbol.word].stretch);
        symbols->items[kept++] = symbol;
    }
    symbols->count = kept;
    add_id(script, id_of(model, "$"), 1);
}

void piper_model_plan(PiperModel *model, const char *text, const PiperWord *words, size_t word_count, Symbols *symbols)
{
    static Script script;
    phonemise(model->espeak_voice, text, words, word_count, symbols);
    write_script(model, words, symbols, &script);
    int64_t origin[3] = {0}, last_axis = 2;
    const Tensor inputs[] = {{"input", TENSOR_INT64, script.ids, 2, {1, script.count}},
                             {"input_lengths", TENSOR_INT64, &script.count, 1, {1}},
                             {"scales", TENSOR_FLOAT, model->scales, 1, {3}},
                             {"stretch", TENSOR_FLOAT, script.stretch, 3, {1, 1, script.count}},
                             {"noise", TENSOR_FLOAT, fixed_noise(), 3, {1, NOISE_CHANNELS, NOISE_FRAMES}},
                             {"origin", TENSOR_INT64, origin, 1, {3}},
                             {"last_axis", TENSOR_INT64, &last_axis, 0, {0}},
                             {"sid", TENSOR_INT64, &model->speaker, 1, {1}}};
    Tensor outputs[] = {{.name = "latent", .element = TENSOR_FLOAT}, {.name = "frames"}};
    session_run(model->encoder, inputs, sizeof inputs / sizeof inputs[0] - !model->takes_speaker, outputs, 2);
    if (outputs[0].rank != 3 || tensor_count(&outputs[1]) != (size_t)script.count)
        fail("it is not a Piper model");
    free(model->latent.data);
    model->latent = outputs[0];

    /* The models put a sound in its id and the pad before it: the hiss of an "s" is over when its id ends. */
    const float *frames = outputs[1].data;
    float reached = frames[0];
    for (size_t i = 0; i < symbols->count; i++) {
        reached += frames[2 * i + 1] + frames[2 * i + 2];
        symbols->items[i].end = (uint32_t)((size_t)reached * model->hop);
    }
    free(outputs[1].data);
}

static Tensor decode(const PiperModel *model, size_t first, size_t end)
{
    size_t channels = (size_t)model->latent.shape[1], frames = (size_t)model->latent.shape[2], count = end - first;
    Tensor piece = {"latent", TENSOR_FLOAT, NULL, 4, {1, (int64_t)channels, 1, (int64_t)count}};
    Tensor sound = {.name = "output"};
    piece.data = allocate(channels * count, sizeof(float));
    for (size_t i = 0; i < channels; i++)
        memcpy((float *)piece.data + i * count, (float *)model->latent.data + i * frames + first,
               count * sizeof(float));
    session_run(model->decoder, &piece, 1, &sound, 1);
    free(piece.data);
    return sound;
}

void piper_model_sound(PiperModel *model, size_t first, size_t count, float *samples)
{
    size_t frames = (size_t)model->latent.shape[2];
    size_t from = first / model->hop, to = (first + count + model->hop - 1) / model->hop + CONTEXT_FRAMES;
    from = from > CONTEXT_FRAMES ? from - CONTEXT_FRAMES : 0;
    to = to < frames ? to : frames;
    Tensor sound = from < to ? decode(model, from, to) : (Tensor){.rank = 1};
    size_t skipped = first - from * model->hop, made = sound.data != NULL ? tensor_count(&sound) : 0;
    for (size_t i = 0; i < count; i++)
        samples[i] = skipped + i < made ? ((float *)sound.data)[skipped + i] * model->gain : 0;
    free(sound.data);
}

/* Voices differ much in level, and a phrase starts to play before its peak is known. So the level is measured once, on
 * numbers, which every language can read. */
static void calibrate(PiperModel *model)
{
    static const char NUMBERS[] = "1 2 3 4 5.";
    static Symbols symbols;
    piper_model_plan(model, NUMBERS, &(PiperWord){0, sizeof NUMBERS - 2, 1}, 1, &symbols);
    size_t frames = (size_t)model->latent.shape[2];
    Tensor sound = decode(model, 0, frames);
    size_t count = tensor_count(&sound);
    if (frames == 0 || count < frames)
        fail("it is not a Piper model");
    double energy = 0;
    for (const float *sample = sound.data; sample < (float *)sound.data + count; sample++)
        energy += *sample * *sample;
    model->hop = count / frames;
    model->gain = (float)fmin(USUAL_LEVEL / sqrt(energy / (double)count), 30);
    free(sound.data);
}

PiperModel *piper_model_load(const char *path)
{
    PiperModel *model = allocate(1, sizeof *model);
    read_settings(model, path);
    Bytes file = read_file(path);
    SplitModel split = graph_split(file);
    free(file.bytes);
    model->takes_speaker = split.takes_speaker;
    model->encoder = session_create(split.encoder);
    model->decoder = session_create(split.decoder);
    free(split.encoder.bytes);
    free(split.decoder.bytes);
    malloc_trim(0);
    calibrate(model);
    return model;
}

void piper_model_free(PiperModel *model)
{
    session_free(model->encoder);
    session_free(model->decoder);
    cJSON_Delete(model->settings);
    free(model->latent.data);
    free(model);
}

uint32_t piper_model_rate(const PiperModel *model)
{
    return model->rate;
}
