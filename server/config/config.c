#include "server/config/config.h"

#include "server/config/clip_files.h"
#include "server/config/vmc_targets.h"
#include "server/system/read_files.h"
#include "server/system/system.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_CONFIG_BYTES = 16 << 20, MOST_ALLOWED_NAMES = 1024, GIBIBYTE = 1 << 30 };

static const char *const SERVER_KEYS[] = {"allowedHosts",
                                          "allowedOrigins",
                                          "sceneThreads",
                                          "sceneTimeout",
                                          "speechFolder",
                                          "voiceWorkers",
                                          "voiceTimeout",
                                          "tls",
                                          "vmc",
                                          "limits",
                                          NULL};
static const char *const TLS_KEYS[] = {"certificate", "key", NULL};
static const char *const LIMIT_KEYS[] = {
    "messageBytes",    "messageSeconds",   "inputBytes",  "sceneInputBytes", "inputsPerSecond", "requestsPerSecond",
    "connections",     "sceneConnections", "scenes",      "memoryBytes",     "feedbackBytes",   "speechBytes",
    "voiceCacheBytes", "uploadBytes",      "avatarBytes", "voiceQueue",      "solveQueue",      NULL};

static bool is_host(const char *name)
{
    return name[0] != '\0' && strpbrk(name, ":/ ") == NULL && (strchr(name, '*') == NULL || strcmp(name, "*") == 0);
}

static bool is_origin(const char *name)
{
    const char *separator = strstr(name, "://");
    if (separator == NULL)
        return strcmp(name, "*") == 0 || strcmp(name, "null") == 0;
    for (const char *at = name; *at != '\0'; at++) /* It goes into a header. */
        if (*at <= ' ' || *at > '~' || *at == ';' || *at == ',')
            return false;
    return separator > name && separator[3] != '\0' && strpbrk(separator + 3, "/ *") == NULL;
}

static void read_names(const JsonAt *server, const char *key, bool (*is_valid)(const char *), const char *expected,
                       NameList *names)
{
    JsonAt list = json_child(server, key);
    json_array(&list, 0, MOST_ALLOWED_NAMES);
    JSON_EACH (item, &list) {
        const char *name = "";
        if (json_string(&item, NULL, &name) && !is_valid(name))
            json_fail(&item, "expected %s, or \"*\"", expected);
        LIST_ADD(*names) = name;
    }
}

/* A null in the user's file removes a default, and none of these can be done without. */
static void require_exactly(const JsonAt *object, const char *const *keys)
{
    json_object(object, keys);
    for (; *keys != NULL; keys++)
        json_require(object, *keys);
}

/* NULL if it is empty. */
static char *read_path(const JsonAt *object, const char *key)
{
    const char *path = "";
    json_string(object, key, &path);
    return path[0] != '\0' ? memory_copy_string(path) : NULL;
}

static void read_tls(Settings *settings, const JsonAt *server)
{
    JsonAt tls = json_child(server, "tls");
    require_exactly(&tls, TLS_KEYS);
    settings->certificate = read_path(&tls, "certificate");
    settings->key = read_path(&tls, "key");
    if ((settings->certificate == NULL) != (settings->key == NULL))
        json_fail(&tls, "give both \"certificate\" and \"key\", which may be one file");
}

static void read_limits(Settings *settings, const JsonAt *server)
{
    JsonAt limits = json_child(server, "limits");
    require_exactly(&limits, LIMIT_KEYS);
    json_int(&limits, "messageBytes", 256, 64 << 20, &settings->limits.message_bytes);
    json_double(&limits, "messageSeconds", 0.1, 86400, &settings->limits.message_seconds);
    json_int(&limits, "inputBytes", 1 << 16, INT32_MAX, &settings->limits.input_bytes);
    json_int(&limits, "sceneInputBytes", 1 << 16, INT32_MAX, &settings->limits.scene_input_bytes);
    json_int(&limits, "inputsPerSecond", 1, 10000000, &settings->limits.inputs_per_second);
    json_int(&limits, "requestsPerSecond", 1, 10000000, &settings->limits.requests_per_second);
    json_int(&limits, "connections", 1, 1000000, &settings->limits.connections);
    json_int(&limits, "sceneConnections", 1, 1000000, &settings->limits.scene_connections);
    json_int(&limits, "scenes", 1, 100000, &settings->limits.scenes);
    json_double(&limits, "memoryBytes", 1 << 20, 1e15, &settings->limits.memory_bytes);
    json_int(&limits, "feedbackBytes", 1 << 16, GIBIBYTE, &settings->limits.feedback_bytes);
    json_int(&limits, "speechBytes", 1 << 16, INT32_MAX, &settings->limits.speech_bytes);
    json_int(&limits, "voiceCacheBytes", 0, INT32_MAX, &settings->limits.voice_cache_bytes);
    json_int(&limits, "uploadBytes", 0, INT32_MAX, &settings->limits.upload_bytes);
    json_int(&limits, "avatarBytes", 0, INT32_MAX, &settings->limits.avatar_bytes);
    json_int(&limits, "voiceQueue", 1, 1000000, &settings->limits.voice_queue);
    json_int(&limits, "solveQueue", 1, 1000000, &settings->limits.solve_queue);
}

static bool read_server(Settings *settings, Problem *problem)
{
    JsonAt root = json_root(config_document(settings->engine), problem);
    JsonAt server = json_child(&root, "server");
    require_exactly(&server, SERVER_KEYS);
    read_names(&server, "allowedHosts", is_host, "a host name with no port, such as \"example.org\"",
               &settings->allowed_hosts);
    read_names(&server, "allowedOrigins", is_origin, "an origin with no path, such as \"https://example.org\"",
               &settings->allowed_origins);
    settings->speech_folder = read_path(&server, "speechFolder");
    json_int(&server, "sceneThreads", 0, 256, &settings->scene_threads);
    json_double(&server, "sceneTimeout", 0.1, 1e9, &settings->scene_timeout);
    json_int(&server, "voiceWorkers", 1, 64, &settings->voice_workers);
    json_double(&server, "voiceTimeout", 0.1, 3600, &settings->voice_timeout);
    read_tls(settings, &server);
    vmc_check_settings(&server);
    settings->vmc = json_child(&server, "vmc").value;
    read_limits(settings, &server);

    JsonAt engine_limits = json_child(&root, "limits");
    int audio_seconds = LONGEST_UTTERANCE_SECONDS;
    json_int(&engine_limits, "audioSeconds", 1, LONGEST_UTTERANCE_SECONDS, &audio_seconds);
    settings->voices = voices_create((size_t)settings->limits.voice_cache_bytes);
    voices_limit_length(settings->voices, audio_seconds);
    return !problem->found;
}

Settings *settings_create(const cJSON *user, Problem *problem)
{
    Settings *settings = memory_zeroed(1, sizeof *settings);
    settings->references = 1;
    settings->user = user != NULL ? cJSON_Duplicate(user, true) : NULL;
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

/* The avatars that `user` names are described in it first. */
static Settings *create_with_avatars(cJSON *user, const char *path, AvatarFile *avatar, Problem *problem)
{
    Avatars *avatars = avatars_embed(user, path, avatar, problem);
    Settings *settings = problem->found ? NULL : settings_create(user, problem);
    if (settings != NULL)
        settings->avatars = avatars;
    else
        avatars_free(avatars);
    return settings;
}

Settings *settings_read(const char *path, Problem *problem)
{
    return settings_read_with(path, NULL, problem);
}

Settings *settings_read_with(const char *path, AvatarFile *avatar, Problem *problem)
{
    if (path == NULL) {
        cJSON *empty = avatar != NULL ? cJSON_CreateObject() : NULL;
        Settings *defaults = create_with_avatars(empty, NULL, avatar, problem);
        cJSON_Delete(empty);
        return defaults;
    }
    Text file = {0};
    cJSON *user =
        file_read(path, MOST_CONFIG_BYTES, &file, problem) ? json_parse(file.bytes, file.length, problem) : NULL;
    Settings *settings =
        user != NULL && clip_files_embed(user, path, problem) ? create_with_avatars(user, path, avatar, problem) : NULL;
    if (settings != NULL) {
        resolve_path(&settings->speech_folder, path);
        resolve_path(&settings->certificate, path);
        resolve_path(&settings->key, path);
    }
    if (settings != NULL && settings->certificate != NULL && settings->key != NULL) {
        read_files_add(NULL, settings->certificate);
        read_files_add(NULL, settings->key);
    }
    char *folder = path_beside(path, ".");
    if (settings != NULL && !voices_define(settings->voices, config_document(settings->engine), folder, problem)) {
        settings_free(settings);
        settings = NULL;
    }
    free(folder);
    cJSON_Delete(user);
    text_free(&file);
    return settings;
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
    if (settings->engine != NULL)
        config_free(settings->engine);
    cJSON_Delete(settings->user);
    voices_free(settings->voices);
    avatars_free(settings->avatars);
    free(settings->speech_folder);
    free(settings->certificate);
    free(settings->key);
    free(settings->allowed_hosts.items);
    free(settings->allowed_origins.items);
    free(settings);
}
