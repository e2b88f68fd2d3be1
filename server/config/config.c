#include "server/config/config.h"

#include "bml/base/setting.h"
#include "server/config/clip_files.h"
#include "server/system/read_files.h"
#include "server/system/system.h"

#include <stdlib.h>

enum { MOST_CONFIG_BYTES = 16 << 20 };

static void read_names(const JsonAt *server, const char *key, NameList *names)
{
    JsonAt list = json_child(server, key);
    JSON_EACH (item, &list)
        LIST_ADD(*names) = item.value->valuestring;
}

/* NULL if it is empty. */
static char *read_path(const JsonAt *object, const char *key)
{
    const char *path = setting_text(object, key, "");
    return path[0] != '\0' ? memory_copy_string(path) : NULL;
}

static void read_tls(Settings *settings, const JsonAt *server)
{
    JsonAt tls = json_child(server, "tls");
    settings->certificate = read_path(&tls, "certificate");
    settings->key = read_path(&tls, "key");
    if ((settings->certificate == NULL) != (settings->key == NULL))
        json_fail(&tls, "give both \"certificate\" and \"key\", which may be one file");
}

static void read_limits(Settings *settings, const JsonAt *server)
{
    JsonAt limits = json_child(server, "limits");
    SETTING_READ(&limits, "messageBytes", settings->limits.message_bytes);
    SETTING_READ(&limits, "messageSeconds", settings->limits.message_seconds);
    SETTING_READ(&limits, "inputBytes", settings->limits.input_bytes);
    SETTING_READ(&limits, "sceneInputBytes", settings->limits.scene_input_bytes);
    SETTING_READ(&limits, "inputsPerSecond", settings->limits.inputs_per_second);
    SETTING_READ(&limits, "requestsPerSecond", settings->limits.requests_per_second);
    SETTING_READ(&limits, "connections", settings->limits.connections);
    SETTING_READ(&limits, "sceneConnections", settings->limits.scene_connections);
    SETTING_READ(&limits, "scenes", settings->limits.scenes);
    SETTING_READ(&limits, "memoryBytes", settings->limits.memory_bytes);
    SETTING_READ(&limits, "feedbackBytes", settings->limits.feedback_bytes);
    SETTING_READ(&limits, "speechBytes", settings->limits.speech_bytes);
    SETTING_READ(&limits, "voiceCacheBytes", settings->limits.voice_cache_bytes);
    SETTING_READ(&limits, "uploadBytes", settings->limits.upload_bytes);
    SETTING_READ(&limits, "avatarBytes", settings->limits.avatar_bytes);
    SETTING_READ(&limits, "voiceQueue", settings->limits.voice_queue);
    SETTING_READ(&limits, "solveQueue", settings->limits.solve_queue);
}

static bool read_server(Settings *settings, Problem *problem)
{
    JsonAt root = setting_root(config_document(settings->engine), problem);
    JsonAt server = json_child(&root, "server");
    read_names(&server, "allowedHosts", &settings->allowed_hosts);
    read_names(&server, "allowedOrigins", &settings->allowed_origins);
    settings->speech_folder = read_path(&server, "speechFolder");
    SETTING_READ(&server, "sceneThreads", settings->scene_threads);
    SETTING_READ(&server, "sceneTimeout", settings->scene_timeout);
    SETTING_READ(&server, "voiceWorkers", settings->voice_workers);
    SETTING_READ(&server, "voiceTimeout", settings->voice_timeout);
    read_tls(settings, &server);
    vmc_targets_read(&server, &settings->vmc_targets);
    settings->vmc = json_child(&server, "vmc").value;
    read_limits(settings, &server);

    JsonAt engine_limits = json_child(&root, "limits");
    settings->voices = voices_create((size_t)settings->limits.voice_cache_bytes);
    voices_limit_length(settings->voices, (int)setting_number(&engine_limits, "audioSeconds", 0));
    return !problem->found;
}

Settings *settings_create(const cJSON *user, Problem *problem)
{
    Settings *settings = memory_zeroed(1, sizeof *settings);
    settings->references = 1;
    settings->user = cJSON_Duplicate(user, true);
    settings->engine = config_create(user, problem);
    if (settings->engine != NULL && read_server(settings, problem))
        return settings;
    settings_free(settings);
    return NULL;
}

static void resolve_path(char **path, const char *config_path)
{
    char *as_written = *path;
    *path = as_written != NULL ? path_beside(config_path, as_written) : NULL;
    free(as_written);
}

/* What the config names is relative to its own file. */
static bool find_named_files(Settings *settings, const char *config_path, Problem *problem)
{
    resolve_path(&settings->speech_folder, config_path);
    resolve_path(&settings->certificate, config_path);
    resolve_path(&settings->key, config_path);
    if (settings->certificate != NULL && settings->key != NULL) {
        read_files_add(NULL, settings->certificate);
        read_files_add(NULL, settings->key);
    }
    char *folder = path_beside(config_path, ".");
    bool defined = voices_define(settings->voices, config_document(settings->engine), folder, problem);
    free(folder);
    return defined;
}

Settings *settings_read(const char *path, AvatarFile *avatar, Problem *problem)
{
    cJSON *user = path != NULL     ? file_read_json(path, MOST_CONFIG_BYTES, problem)
                  : avatar != NULL ? cJSON_CreateObject()
                                   : NULL;
    Avatars *avatars = clip_files_embed(user, path, problem) ? avatars_embed(user, path, avatar, problem) : NULL;
    Settings *settings = problem->found ? NULL : settings_create(user, problem);
    cJSON_Delete(user);
    if (settings == NULL) {
        avatars_free(avatars);
        return NULL;
    }
    settings->avatars = avatars;
    if (path == NULL || find_named_files(settings, path, problem))
        return settings;
    settings_free(settings);
    return NULL;
}

Settings *settings_retain(Settings *settings)
{
    settings->references++;
    return settings;
}

void settings_free(Settings *settings)
{
    if (settings == NULL || --settings->references > 0)
        return;
    config_free(settings->engine);
    cJSON_Delete(settings->user);
    voices_free(settings->voices);
    avatars_free(settings->avatars);
    free(settings->speech_folder);
    free(settings->certificate);
    free(settings->key);
    free(settings->vmc_targets.items);
    free(settings->allowed_hosts.items);
    free(settings->allowed_origins.items);
    free(settings);
}
