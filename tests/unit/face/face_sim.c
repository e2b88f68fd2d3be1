#include "tests/unit/face/face_sim.h"
#include "bml/base/setting.h"
#include "bml/config/defaults.h"
#include "tests/unit/check.h"

FaceConfig *face_sim_config(const char *overlay, Problem *problem)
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
    JsonAt root = setting_root(document, problem);
    FaceConfig *config = setting_check(&root) ? face_config_read(&root) : NULL;
    cJSON_Delete(document);
    return config;
}

static FaceConfig *valid_config(const char *overlay)
{
    Problem problem = {0};
    FaceConfig *config = face_sim_config(overlay, &problem);
    assert_that(config != NULL, "%s", problem.message);
    return config;
}

FaceSim *face_sim_create(const char *overlay, uint64_t seed, bool still)
{
    FaceSim *sim = memory_zeroed(1, sizeof *sim);
    sim->config = valid_config(overlay);
    sim->face = face_create(sim->config, seed, still);
    sim->moment.presence = 1;
    return sim;
}

void face_sim_configure(FaceSim *sim, const char *overlay)
{
    face_config_free(sim->config);
    sim->config = valid_config(overlay);
    face_configure(sim->face, sim->config);
    for (int set = 0; set < FACE_SET_COUNT; set++)
        face_weights(sim->face, (FaceSet)set, sim->weights[set]);
}

void face_sim_destroy(FaceSim *sim)
{
    face_destroy(sim->face);
    face_config_free(sim->config);
    free(sim);
}

double face_sim_time(const FaceSim *sim)
{
    return (double)(sim->tick - 1) / TICKS_PER_SECOND;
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

static void read_weights(FaceSim *sim, FaceSet set)
{
    float weights[MOST_SHAPES];
    face_weights(sim->face, set, weights);
    for (int shape = 0; shape < face_shape_count(sim->face, set); shape++) {
        const char *name = face_shape_name(sim->face, set, shape);
        float speed = fabsf(weights[shape] - sim->weights[set][shape]) * TICKS_PER_SECOND;
        assert_that(weights[shape] >= 0 && weights[shape] <= 1, "%s is %g", name, weights[shape]);
        assert_that(speed <= 20 || speed <= fastest_change(name), "%s changes by %g a second at %g s", name, speed,
                    face_sim_time(sim));
        sim->weights[set][shape] = weights[shape];
    }
}

void face_sim_step(FaceSim *sim)
{
    FaceMoment *moment = &sim->moment;
    double lost = moment->now - moment->act_time;
    moment->now = (double)sim->tick++ / TICKS_PER_SECOND;
    moment->act_time = sim->paused ? moment->act_time : moment->now - lost;
    Lips lips;
    if (sim->utterance != NULL && !sim->paused) {
        utterance_lips(sim->utterance, moment->act_time - sim->speech_start, &lips);
        moment->lips = &lips;
    }
    face_step(sim->face, moment);
    moment->lips = NULL;
    moment->gaze_shift = 0;
    for (int set = 0; set < FACE_SET_COUNT; set++)
        read_weights(sim, (FaceSet)set);
}

void face_sim_run_until(FaceSim *sim, double time)
{
    while (face_sim_time(sim) < time - 1e-6)
        face_sim_step(sim);
}

float face_sim_weight_in(const FaceSim *sim, FaceSet set, const char *shape)
{
    int index = face_shape_count(sim->face, set) - 1;
    while (index >= 0 && strcmp(face_shape_name(sim->face, set, index), shape) != 0)
        index--;
    assert_that(index >= 0, "%s has no shape %s", FACE_SET_NAMES[set], shape);
    return sim->weights[set][index];
}

float face_sim_weight(const FaceSim *sim, const char *shape)
{
    return face_sim_weight_in(sim, FACE_SET_ARKIT, shape);
}

int face_sim_driven(const FaceSim *sim)
{
    int driven = 0;
    for (int set = 0; set < FACE_SET_COUNT; set++)
        for (int shape = 0; shape < face_shape_count(sim->face, (FaceSet)set); shape++)
            driven += sim->weights[set][shape] != 0;
    return driven + (face_turns(sim->face) != NULL);
}

float face_sim_lip_gap(const FaceSim *sim)
{
    float parted = face_sim_weight(sim, "mouthUpperUpLeft") + face_sim_weight(sim, "mouthUpperUpRight") +
                   face_sim_weight(sim, "mouthLowerDownLeft") + face_sim_weight(sim, "mouthLowerDownRight");
    return face_sim_weight(sim, "jawOpen") - face_sim_weight(sim, "mouthClose") + 0.15F * parted +
           0.2F * face_sim_weight(sim, "mouthFunnel");
}

FaceAct *face_sim_emote(FaceSim *sim, const char *name, float amount, EmoteMode mode)
{
    Problem problem = {0};
    FaceAct *act = face_prepare_emote(sim->face, &(EmoteRequest){name, NULL, amount, mode, 1, false}, &problem);
    assert_that(act != NULL, "%s", problem.message);
    return act;
}

FaceAct *face_sim_lexeme(FaceSim *sim, const char *lexeme, float amount, bool lasting)
{
    Problem problem = {0};
    ExpressionPart part = {.lexeme = lexeme, .amount = amount};
    FaceAct *act = face_prepare_expression(sim->face, &(ExpressionRequest){&part, 1, 0, lasting}, &problem);
    assert_that(act != NULL, "%s", problem.message);
    return act;
}

double face_sim_play(FaceSim *sim, FaceAct *act, double start)
{
    double times[4] = {start};
    for (int i = 0; i < 3; i++)
        times[i + 1] = times[i] + face_act_phases(act)[i];
    face_play(sim->face, act, times);
    return times[3];
}
