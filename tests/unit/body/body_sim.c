#include "tests/unit/body/body_sim.h"

#include "bml/base/setting.h"
#include "bml/config/defaults.h"
#include "tests/unit/body/anatomy.h"

const char *const BODY_SIM_BUILD[BODY_SIM_BUILDS] = {
    "{}",
    "{\"build\": {\"height\": 1.2, \"head\": 1.35, \"legs\": 0.88, \"arms\": 0.92, \"shoulders\": 0.92}}",
    "{\"build\": {\"height\": 2.1, \"shoulders\": 1.2, \"girth\": 1.3}}",
};

bool body_sim_is_exhaustive(void)
{
    return getenv("GESTUS_EXHAUSTIVE") != NULL;
}

BodyConfig *body_sim_config(const char *overlay, Problem *problem)
{
    cJSON *document = defaults_document(), *patch = json_parse(overlay, strlen(overlay), problem);
    assert_that(patch != NULL, "%s: %s", overlay, problem->message);
    json_merge(document, patch);
    JsonAt root = setting_root(document, problem);
    BodyConfig *config = setting_check(&root) ? body_config_read(&root) : NULL;
    cJSON_Delete(patch);
    cJSON_Delete(document);
    return config;
}

BodySim *body_sim_create(const char *overlay, uint64_t seed, bool still)
{
    Problem problem = {0};
    BodyConfig *config = body_sim_config(overlay, &problem);
    assert_that(config != NULL, "%s", problem.message);
    BodySim *r = memory_zeroed(1, sizeof *r);
    r->config = config;
    r->body = body_create(config, seed, still);
    r->moment.presence = 1;
    r->skin_allowance = 0.004F;
    body_sim_step(r);
    return r;
}

void body_sim_destroy(BodySim *r)
{
    for (int i = 0; i < BODY_SIM_ACTS; i++)
        body_sim_release(r, &r->cues[i]);
    body_destroy(r->body);
    body_config_free(r->config);
    free(r);
}

Cue *body_sim_play(BodySim *r, BodyAct *act, int points, double delay)
{
    Cue *cue = r->cues;
    while (cue->act != NULL)
        assert_that(++cue < r->cues + BODY_SIM_ACTS, "too many acts");
    *cue = (Cue){act, {r->moment.act_time + delay}, points};
    for (int i = 1; i < points; i++)
        cue->times[i] = cue->times[i - 1] + body_act_phases(act)[i - 1];
    body_play(r->body, act, cue->times);
    return cue;
}

void body_sim_retime(BodySim *r, Cue *cue, const double *times)
{
    for (int i = 0; i < cue->points; i++)
        cue->times[i] = r->moment.act_time + times[i];
    body_play(r->body, cue->act, cue->times);
}

void body_sim_release(BodySim *r, Cue *cue)
{
    body_release(r->body, cue->act);
    cue->act = NULL;
}

BodyAct *body_sim_gesture(BodySim *r, const char *lexeme, Hands hands, uint64_t seed)
{
    Problem problem = {0};
    GestureRequest request = {.lexeme = lexeme, .hands = hands, .amount = 1, .seed = seed};
    BodyAct *act = body_prepare_gesture(r->body, &request, &problem);
    assert_that(act != NULL, "%s", problem.message);
    return act;
}

BodyAct *body_sim_posture(BodySim *r, const char *stance, const char *part, const char *lexeme, bool lasting)
{
    Problem problem = {0};
    PostureRequest request = {stance, &(PosturePart){part, lexeme}, lexeme != NULL, lasting, NULL};
    BodyAct *act = body_prepare_posture(r->body, &request, &problem);
    assert_that(act != NULL, "%s", problem.message);
    return act;
}

void body_sim_step(BodySim *r)
{
    r->moment.now += 1.0 / TICKS_PER_SECOND;
    r->moment.act_time += r->paused ? 0 : 1.0 / TICKS_PER_SECOND;
    for (Cue *cue = r->cues; cue < r->cues + BODY_SIM_ACTS; cue++)
        if (cue->act != NULL && cue->times[cue->points - 1] <= r->moment.act_time)
            body_sim_release(r, cue);
    memmove(&r->poses[1], &r->poses[0], 2 * sizeof r->poses[0]);
    memmove(&r->joints[1], &r->joints[0], 2 * sizeof r->joints[0]);
    body_step(r->body, &r->moment, &r->poses[0], &r->eyes);
    pose_place(body_skeleton(r->body), &r->poses[0], JOINT_COUNT, r->joints[0]);
    r->frames++;
    anatomy_check(r);
}

void body_sim_run(BodySim *r, double seconds)
{
    for (long frames = lround(seconds * TICKS_PER_SECOND); frames > 0; frames--)
        body_sim_step(r);
}

void body_sim_run_to(BodySim *r, double time)
{
    body_sim_run(r, time - r->moment.act_time);
}

vec3s body_sim_at(const BodySim *r, int joint)
{
    return r->joints[0][joint].position;
}

float body_sim_facing_error(const BodySim *r, int joint, const float *target)
{
    vec3s local = placement_local(r->joints[0][joint], (vec3s){{target[0], target[1], target[2]}});
    return glm_deg(atan2f(hypotf(local.x, local.y), local.z));
}

float body_sim_difference(const Pose *a, const Pose *b)
{
    float most = 0;
    for (int joint = 0; joint < JOINT_COUNT; joint++) {
        versors between = glms_quat_mul(rotation_inverse(pose_rotation(a, joint)), pose_rotation(b, joint));
        most = fmaxf(most, glm_deg(glms_vec3_norm(rotation_vector(between))));
    }
    return most;
}

const char **body_sim_names(Arena *arena, const char *key, size_t *count)
{
    cJSON *document = defaults_document();
    const cJSON *library = cJSON_GetObjectItemCaseSensitive(document, key);
    const char **names = arena_alloc(arena, (size_t)cJSON_GetArraySize(library) + 1, sizeof *names);
    *count = 0;
    for (const cJSON *entry = library->child; entry != NULL; entry = entry->next)
        names[(*count)++] = arena_string(arena, entry->string);
    cJSON_Delete(document);
    return names;
}

BodyAct *body_sim_pointing(BodySim *r, const Aim *target, Hands hands, uint64_t seed)
{
    GestureRequest request = {.name = "POINT", .hands = hands, .target = target, .amount = 1, .seed = seed};
    return body_prepare_gesture(r->body, &request, &(Problem){0});
}
