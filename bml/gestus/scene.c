/* Configs and scenes, and what goes into them. */
#include "bml/gestus/embedded.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

static_assert((int)GESTUS_TICKS_PER_SECOND == TICKS_PER_SECOND, "gestus.h repeats it");

GestusConfig *gestus_config_create(const char *json, GestusError *error)
{
    locale_t hosts = embedded_enter();
    parse_prepare();
    Problem problem = {0};
    cJSON *user = json != NULL ? json_parse(json, strlen(json), &problem) : NULL;
    Config *engine = problem.found ? NULL : config_create(user, &problem);
    cJSON_Delete(user);
    embedded_leave(hosts);
    embedded_report(&problem, error);
    if (engine == NULL)
        return NULL;
    GestusConfig *config = memory_zeroed(1, sizeof *config);
    config->engine = engine;
    return config;
}

void gestus_config_free(GestusConfig *config)
{
    if (config != NULL)
        config_free(config->engine);
    free(config);
}

GestusScene *gestus_scene_create(const GestusConfig *config, uint64_t seed, unsigned flags)
{
    GestusScene *scene = memory_zeroed(1, sizeof *scene);
    scene->config = config->engine;
    scene->engine = scene_create(config->engine, seed, (flags & GESTUS_STILL) != 0);
    scene->face = flags & GESTUS_VRM ? FACE_SET_VRM : flags & GESTUS_VISEMES ? FACE_SET_ARKIT_VISEMES : FACE_SET_ARKIT;
    return scene;
}

void gestus_scene_free(GestusScene *scene)
{
    if (scene == NULL)
        return;
    for (size_t i = 0; i < scene->lines.count; i++)
        job_free(scene->lines.items[i]);
    free(scene->lines.items);
    scene_destroy(scene->engine);
    text_free(&scene->json);
    cJSON_Delete(scene->parsed);
    free(scene);
}

uint64_t gestus_submit(GestusScene *scene, const char *text, const char *character, GestusError *error)
{
    locale_t hosts = embedded_enter();
    Problem problem = {0};
    Input *input = input_parse(scene->config, text, strlen(text), character, true, &problem);
    uint64_t request = input != NULL ? ++scene->requests : 0;
    if (input != NULL)
        scene_submit(scene->engine, input, request);
    embedded_leave(hosts);
    embedded_report(&problem, error);
    return request;
}

void gestus_step(GestusScene *scene)
{
    locale_t hosts = embedded_enter();
    embedded_silence_offered(scene);
    embedded_collect_jobs(scene);
    scene_step(scene->engine);
    embedded_collect_jobs(scene);
    scene->offered = scene->lines.count;
    scene->next_message = 0;
    embedded_leave(hosts);
}

bool gestus_is_busy(const GestusScene *scene)
{
    return scene_is_busy(scene->engine);
}
