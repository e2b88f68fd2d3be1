#include "server/voice/voices.h"

#include "bml/base/setting.h"
#include "server/system/read_files.h"
#include "server/voice/lru_cache.h"

#include <curl/curl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SERVICE_PCM_RATE = 24000 };

/* Each upload counts for at least this, which keeps their list short enough to search. */
enum { LEAST_UPLOAD_BYTES = 16 << 10 };

struct Voices {
    Arena arena;
    LIST(NamedVoice) named;
    Pronunciations pronunciations;
    uint64_t pronunciations_hash; /* a reload may change them, and keeps the cache */
    LruCache *cache;
    Uploads *uploads;
    bool borrows_caches;
    int longest_seconds;
};

Voices *voices_create(size_t cache_bytes)
{
    Voices *voices = memory_zeroed(1, sizeof *voices);
    voices->longest_seconds = LONGEST_UTTERANCE_SECONDS;
    voices->cache = lru_cache_create(cache_bytes);
    voices->uploads = uploads_create(LEAST_UPLOAD_BYTES, SIZE_MAX);
    return voices;
}

static void free_caches(Voices *voices)
{
    if (voices->borrows_caches)
        return;
    lru_cache_free(voices->cache);
    uploads_free(voices->uploads);
}

void voices_inherit(Voices *voices, const Voices *running)
{
    free_caches(voices);
    voices->cache = running->cache;
    voices->uploads = running->uploads;
    voices->borrows_caches = true;
}

void voices_resize_cache(Voices *voices, size_t bytes)
{
    lru_cache_free(voices->cache);
    voices->cache = lru_cache_create(bytes);
}

void voices_limit_length(Voices *voices, int seconds)
{
    voices->longest_seconds = seconds;
}

bool voices_allow_length(const Voices *voices, const Utterance *sound, Problem *problem)
{
    return utterance_seconds(sound) <= voices->longest_seconds ||
           problem_set(problem, 0, "it is past the limit of %d seconds of sound (limits.audioSeconds)",
                       voices->longest_seconds);
}

void voices_free(Voices *voices)
{
    if (voices == NULL)
        return;
    free_caches(voices);
    free(voices->named.items);
    free(voices->pronunciations.items);
    arena_free(&voices->arena);
    free(voices);
}

static const char *read_string(Arena *arena, const JsonAt *at, const char *key)
{
    const char *value = setting_text(at, key, NULL);
    return value != NULL ? arena_string(arena, value) : NULL;
}

static void read_command(Arena *arena, const JsonAt *at, NamedVoice *voice)
{
    JsonAt command = json_child(at, "command");
    const char **next = voice->arguments =
        arena_alloc(arena, (size_t)cJSON_GetArraySize(command.value) + 1, sizeof *voice->arguments);
    JSON_EACH (argument, &command) {
        *next = read_string(arena, &argument, NULL);
        read_files_add(voice->folder, *next++); /* It may be a script or a model. */
    }
}

static void read_service(Arena *arena, const JsonAt *at, NamedVoice *voice)
{
    voice->url = read_string(arena, at, "url");
    voice->model = read_string(arena, at, "model");
    voice->voice = read_string(arena, at, "voice");
    voice->instructions = read_string(arena, at, "instructions");
    voice->key_variable = read_string(arena, at, "keyVariable");
    SETTING_READ(at, "speed", voice->speed);
    voice->format = json_child(at, "format").setting->keys[(int)setting_number(at, "format", 0)];
    if (strcmp(voice->format, "pcm") == 0 && voice->rate == 0)
        voice->rate = SERVICE_PCM_RATE;
    curl_global_init(CURL_GLOBAL_DEFAULT); /* before any thread asks the service */
}

static void read_pronunciations(Voices *voices, const JsonAt *root)
{
    JsonAt all = json_child(root, "pronunciations");
    JSON_EACH (at, &all) {
        Pronunciation entry = {arena_string(&voices->arena, at.key), read_string(&voices->arena, &at, NULL)};
        LIST_ADD(voices->pronunciations) = entry;
        voices->pronunciations_hash =
            random_derive(random_derive(voices->pronunciations_hash, entry.written), entry.spoken);
    }
}

const Pronunciations *voices_pronunciations(const Voices *voices)
{
    return &voices->pronunciations;
}

bool voices_define(Voices *voices, const cJSON *config, const char *folder, Problem *problem)
{
    Arena *arena = &voices->arena;
    JsonAt root = setting_root(config, problem), all = json_child(&root, "voices");
    read_pronunciations(voices, &root);
    JSON_EACH (at, &all) {
        NamedVoice voice = {.name = arena_string(arena, at.key), .folder = arena_string(arena, folder), .speed = 1};
        char *definition = cJSON_PrintUnformatted(at.value);
        voice.fingerprint = random_derive(0, definition != NULL ? definition : "");
        cJSON_free(definition);
        voice.language = read_string(arena, &at, "language");
        SETTING_READ(&at, "timeout", voice.timeout);
        SETTING_READ(&at, "sampleRate", voice.rate);
        if (json_child(&at, "command").value != NULL)
            read_command(arena, &at, &voice);
        else
            read_service(arena, &at, &voice);
        LIST_ADD(voices->named) = voice;
    }
    return !problem->found;
}

const NamedVoice *voices_find(const Voices *voices, const char *name)
{
    for (size_t i = 0; i < voices->named.count; i++)
        if (strcmp(voices->named.items[i].name, name) == 0)
            return &voices->named.items[i];
    return NULL;
}

const NamedVoice *voices_next(const Voices *voices, const NamedVoice *voice)
{
    size_t at = voice != NULL ? (size_t)(voice - voices->named.items) + 1 : 0;
    return at < voices->named.count ? &voices->named.items[at] : NULL;
}

static bool assigns(const char *assignment, const char *variable)
{
    return variable != NULL && string_starts_with(assignment, variable) && assignment[strlen(variable)] == '=';
}

bool voices_is_secret(const Voices *voices, const char *assignment)
{
    for (size_t i = 0; i < voices->named.count; i++)
        if (assigns(assignment, voices->named.items[i].key_variable))
            return true;
    return assigns(assignment, "GESTUS_TOKEN");
}

cJSON *config_without_voices(const cJSON *config)
{
    cJSON *copy = cJSON_Duplicate(config, true), *voice;
    cJSON_ArrayForEach(voice, cJSON_GetObjectItemCaseSensitive(copy, "voices"))
    {
        while (voice->child != NULL)
            cJSON_Delete(cJSON_DetachItemViaPointer(voice, voice->child));
    }
    return copy;
}

/* Names have no control characters, so the lines cannot run together. */
static Text name_request(const Voices *voices, const VoiceRequest *request)
{
    const NamedVoice *voice = voices_find(voices, request->voice);
    Text name = {0};
    text_printf(&name, "%s\n%" PRIx64 "\n%s\n%a", request->voice,
                voices->pronunciations_hash ^ (voice != NULL ? voice->fingerprint : 0), request->language,
                request->rate);
    for (const VoiceCue *cue = request->cues; request->cue_count > 0 && cue < request->cues + request->cue_count; cue++)
        text_printf(&name, " %zu %a %a %a %a", cue->offset, cue->pause, cue->rate, cue->pitch, cue->volume);
    text_printf(&name, "\n%s", request->text);
    return name;
}

const Utterance *voices_recall(Voices *voices, const VoiceRequest *request)
{
    Text name = name_request(voices, request);
    const Utterance *utterance = lru_cache_get(voices->cache, name.bytes);
    text_free(&name);
    return utterance;
}

void voices_remember(Voices *voices, const VoiceRequest *request, const Utterance *utterance)
{
    Text name = name_request(voices, request);
    lru_cache_put(voices->cache, name.bytes, utterance);
    text_free(&name);
}

Uploads *voices_uploads(const Voices *voices)
{
    return voices->uploads;
}
