#include "tests/unit/face/sitter.h"
#include "bml/config/defaults.h"
#include "tests/unit/check.h"

FaceConfig *sitter_config(const char *overlay, Problem *problem)
{
    cJSON *document = defaults_document();
    if (overlay != NULL) {
        char *text = memory_copy_string(overlay);
        for (char *quote = text; (quote = strchr(quote, '\'')) != NULL;)
            *quote = '"';
        cJSON *patch = json_parse(text, strlen(text), problem);
        assert_that(patch != NULL, "%s", problem->message);
        json_merge(document, patch);
        cJSON_Delete(patch);
        free(text);
    }
    JsonAt root = json_root(document, problem);
    FaceConfig *config = face_config_read(&root);
    cJSON_Delete(document);
    return config;
}

static FaceConfig *valid_config(const char *overlay)
{
    Problem problem = {0};
    FaceConfig *config = sitter_config(overlay, &problem);
    assert_that(config != NULL, "%s", problem.message);
    return config;
}

Sitter *sitter_create(const char *overlay, uint64_t seed, bool still)
{
    Sitter *sitter = memory_zeroed(1, sizeof *sitter);
    sitter->config = valid_config(overlay);
    sitter->face = face_create(sitter->config, seed, still);
    sitter->moment.presence = 1;
    return sitter;
}

void sitter_configure(Sitter *sitter, const char *overlay)
{
    face_config_free(sitter->config);
    sitter->config = valid_config(overlay);
    face_configure(sitter->face, sitter->config);
    for (int set = 0; set < FACE_SET_COUNT; set++)
        face_weights(sitter->face, (FaceSet)set, sitter->weights[set]);
}

void sitter_destroy(Sitter *sitter)
{
    face_destroy(sitter->face);
    face_config_free(sitter->config);
    free(sitter);
}

double sitter_time(const Sitter *sitter)
{
    return (double)(sitter->tick - 1) / TICKS_PER_SECOND;
}

/* Weight a second. */
static float fastest_change(const char *shape)
{
    static const char *const QUICK[] = {"eye", "mouth", "jaw", "tongue", "viseme"};
    for (size_t i = 0; i < COUNT_OF(QUICK); i++)
        if (strncmp(shape, QUICK[i], strlen(QUICK[i])) == 0)
            return 45;
    return 20;
}

static void read_weights(Sitter *sitter, FaceSet set)
{
    float weights[MOST_SHAPES];
    face_weights(sitter->face, set, weights);
    for (int shape = 0; shape < face_shape_count(sitter->face, set); shape++) {
        const char *name = face_shape_name(sitter->face, set, shape);
        float speed = fabsf(weights[shape] - sitter->weights[set][shape]) * TICKS_PER_SECOND;
        assert_that(weights[shape] >= 0 && weights[shape] <= 1, "%s is %g", name, weights[shape]);
        assert_that(speed <= 20 || speed <= fastest_change(name), "%s changes by %g a second at %g s", name, speed,
                    sitter_time(sitter));
        sitter->weights[set][shape] = weights[shape];
    }
}

void sitter_step(Sitter *sitter)
{
    FaceMoment *moment = &sitter->moment;
    double lost = moment->now - moment->act_time;
    moment->now = (double)sitter->tick++ / TICKS_PER_SECOND;
    moment->act_time = sitter->paused ? moment->act_time : moment->now - lost;
    Lips lips;
    if (sitter->utterance != NULL && !sitter->paused) {
        utterance_lips(sitter->utterance, moment->act_time - sitter->speech_start, &lips);
        moment->lips = &lips;
    }
    face_step(sitter->face, moment);
    moment->lips = NULL;
    moment->gaze_shift = 0;
    for (int set = 0; set < FACE_SET_COUNT; set++)
        read_weights(sitter, (FaceSet)set);
}

void sitter_run_until(Sitter *sitter, double time)
{
    while (sitter_time(sitter) < time - 1e-6)
        sitter_step(sitter);
}

float sitter_weight_in(const Sitter *sitter, FaceSet set, const char *shape)
{
    int index = face_shape_count(sitter->face, set) - 1;
    while (index >= 0 && strcmp(face_shape_name(sitter->face, set, index), shape) != 0)
        index--;
    assert_that(index >= 0, "%s has no shape %s", FACE_SET_NAMES[set], shape);
    return sitter->weights[set][index];
}

float sitter_weight(const Sitter *sitter, const char *shape)
{
    return sitter_weight_in(sitter, FACE_SET_ARKIT, shape);
}

int sitter_driven(const Sitter *sitter)
{
    int driven = 0;
    for (int set = 0; set < FACE_SET_COUNT; set++)
        for (int shape = 0; shape < face_shape_count(sitter->face, (FaceSet)set); shape++)
            driven += sitter->weights[set][shape] != 0;
    return driven + (face_turns(sitter->face) != NULL);
}

float sitter_lip_gap(const Sitter *sitter)
{
    float parted = sitter_weight(sitter, "mouthUpperUpLeft") + sitter_weight(sitter, "mouthUpperUpRight") +
                   sitter_weight(sitter, "mouthLowerDownLeft") + sitter_weight(sitter, "mouthLowerDownRight");
    return sitter_weight(sitter, "jawOpen") - sitter_weight(sitter, "mouthClose") + 0.15F * parted +
           0.2F * sitter_weight(sitter, "mouthFunnel");
}

FaceAct *sitter_emote(Sitter *sitter, const char *name, float amount, EmoteMode mode)
{
    Problem problem = {0};
    FaceAct *act = face_prepare_emote(sitter->face, &(EmoteRequest){name, NULL, amount, mode, 1, false}, &problem);
    assert_that(act != NULL, "%s", problem.message);
    return act;
}

FaceAct *sitter_lexeme(Sitter *sitter, const char *lexeme, float amount, bool lasting)
{
    Problem problem = {0};
    ExpressionPart part = {.lexeme = lexeme, .amount = amount};
    FaceAct *act = face_prepare_expression(sitter->face, &(ExpressionRequest){&part, 1, 0, lasting}, &problem);
    assert_that(act != NULL, "%s", problem.message);
    return act;
}

double sitter_play(Sitter *sitter, FaceAct *act, double start)
{
    double times[4] = {start};
    for (int i = 0; i < 3; i++)
        times[i + 1] = times[i] + face_act_phases(act)[i];
    face_play(sitter->face, act, times);
    return times[3];
}
