#include "server/record/record.h"

#include "bml/assets/clip/clip.h"
#include "server/system/system.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_TIMINGS = 1 << 20, MOST_SCENES_LISTED = 6 };

static const double LAST_TICK = 10.0 * 366 * 86400 * TICKS_PER_SECOND;

typedef enum { LINE_BEGIN, LINE_INPUT, LINE_JOB, LINE_END, LINE_CONFIG, LINE_RELOAD } LineType;
static const char *const LINE_TYPES[] = {"begin", "input", "job", "end", "config", "reload", NULL};

typedef struct {
    InputScript *script;
    const char *file;
    const char *wanted; /* a scene's name or epoch; NULL for the first */
    int line;
    int64_t tick;
    bool inside; /* between the chosen scene's begin and end */
    Text others; /* the scenes that were passed over */
    int other_count;
} Reader;

static const char *required_string(const JsonAt *at, const char *key)
{
    const char *value = "";
    json_require(at, key);
    json_string(at, key, &value);
    return value;
}

static const char *optional_string(Reader *reader, const JsonAt *at, const char *key)
{
    const char *value = NULL;
    json_string(at, key, &value);
    return value != NULL ? arena_string(&reader->script->arena, value) : NULL;
}

/* In a string, since a JSON number cannot hold 64 bits. */
static uint64_t read_wide_integer(const JsonAt *at, const char *key)
{
    const char *digits = required_string(at, key);
    char *end;
    errno = 0;
    uint64_t value = strtoull(digits, &end, 10);
    if (end == digits || *end != '\0' || errno != 0)
        json_fail(at, "\"%s\" is not a whole number", key);
    return value;
}

static const void *read_base64(Arena *arena, const JsonAt *at, const char *key, size_t *length)
{
    ClipBytes decoded = {"", 0};
    if (!clip_base64_decode(arena, required_string(at, key), &decoded))
        json_fail(at, "\"%s\" is not base64", key);
    *length = decoded.length;
    return decoded.bytes;
}

static void read_span(const JsonAt *at, float *start, float *end)
{
    json_float(at, "start", -1e6F, 1e6F, start);
    json_float(at, "end", -1e6F, 1e6F, end);
}

static void read_words(Arena *arena, const JsonAt *voice, Utterance *parts)
{
    JsonAt list = json_child(voice, "words");
    json_array(&list, 0, MOST_TIMINGS);
    Word *words = arena_alloc(arena, (size_t)cJSON_GetArraySize(list.value) + 1, sizeof *words);
    parts->words = words;
    JSON_EACH (item, &list) {
        Word *word = &words[parts->word_count++];
        int offset = 0, length = 0;
        json_int(&item, "offset", 0, INT32_MAX, &offset);
        json_int(&item, "length", 0, INT32_MAX, &length);
        *word = (Word){.offset = (uint32_t)offset, .length = (uint32_t)length};
        read_span(&item, &word->start, &word->end);
    }
}

static void read_phonemes(Arena *arena, const JsonAt *voice, Utterance *parts)
{
    JsonAt list = json_child(voice, "phonemes");
    json_array(&list, 0, MOST_TIMINGS);
    Phoneme *phonemes = arena_alloc(arena, (size_t)cJSON_GetArraySize(list.value) + 1, sizeof *phonemes);
    parts->phonemes = phonemes;
    JSON_EACH (item, &list) {
        Phoneme *phoneme = &phonemes[parts->phoneme_count++];
        snprintf(phoneme->name, sizeof phoneme->name, "%s", required_string(&item, "name"));
        read_span(&item, &phoneme->start, &phoneme->end);
        json_bool(&item, "stressed", &phoneme->stressed);
    }
}

static const Utterance *read_utterance(const JsonAt *voice)
{
    Arena arena = {0};
    Utterance parts = {0};
    json_require(voice, "rate");
    json_int(voice, "rate", 1000, 384000, &parts.rate);
    json_string(voice, "reading", &parts.reading);
    read_words(&arena, voice, &parts);
    read_phonemes(&arena, voice, &parts);
    parts.samples = read_base64(&arena, voice, "pcm", &parts.sample_count);
    parts.sample_count /= sizeof(int16_t);
    const Utterance *utterance = voice->problem->found ? NULL : utterance_create(&parts, voice->problem);
    arena_free(&arena);
    return utterance;
}

/* Gestus 0.1 wrote no "utf8", and read bytes that declared no encoding as UTF-16 or windows-1252. So that they replay
 * the same, they are given that declaration. */
static const char *read_encoded(Arena *arena, const JsonAt *at, size_t *length)
{
    const char *bytes = read_base64(arena, at, "base64", length);
    bool may_have_bom = *length < 2 || (unsigned char)bytes[0] >= 0xEF;
    if (may_have_bom || json_child(at, "utf8").value != NULL)
        return bytes;
    Text named = {0};
    if (bytes[0] == '\0' || bytes[1] == '\0')
        text_put(&named, bytes[0] == '\0' ? "\xFE\xFF" : "\xFF\xFE");
    else
        text_put(&named, "<?xml version='1.0' encoding='windows-1252'?>");
    text_append(&named, bytes, *length);
    bytes = arena_copy(arena, named.bytes, named.length + 1, 1);
    *length = named.length;
    text_free(&named);
    return bytes;
}

/* An input or a timing file. NULL if the line has none. */
static const char *read_file(Arena *arena, const JsonAt *at, size_t *length)
{
    const char *text = NULL;
    json_string(at, "text", &text);
    if (text == NULL)
        return json_child(at, "base64").value != NULL ? read_encoded(arena, at, length) : NULL;
    *length = strlen(text);
    return arena_string(arena, text);
}

static void read_job(Reader *reader, const JsonAt *at)
{
    ScriptEntry *entry = script_add(reader->script, reader->file, reader->line, reader->tick);
    entry->is_job = true;
    entry->job.id = read_wide_integer(at, "id");
    int part = -1;
    json_int(at, "part", 0, INT32_MAX, &part);
    entry->job.more = part >= 0;
    entry->job.length = part >= 0 ? (size_t)part : 0;
    json_double(at, "waited", 0, LAST_TICK, &entry->job.waited);
    const char *failure = optional_string(reader, at, "failure");
    if (failure != NULL)
        text_put(&entry->job.failure, failure);
    const char *warning = optional_string(reader, at, "warning");
    if (warning != NULL)
        text_put(&entry->job.warning, warning);
    size_t length = 0;
    const char *timing = read_file(&reader->script->arena, at, &length);
    if (timing != NULL)
        text_append(&entry->job.timing, timing, length);
    JsonAt voice = json_child(at, "voice");
    if (voice.value != NULL)
        entry->job.utterance = read_utterance(&voice);
}

static void read_input(Reader *reader, const JsonAt *at)
{
    RawInput *input = &script_add(reader->script, reader->file, reader->line, reader->tick)->input;
    input->character = optional_string(reader, at, "character");
    json_bool(at, "utf8", &input->known_utf8);
    input->bytes = read_file(&reader->script->arena, at, &input->length);
    if (input->bytes == NULL)
        json_require(at, "text");
    if (input->character != NULL)
        parse_name_is_valid(input->character, "character", at->problem);
}

/* A recording has only the names of the voices, and a config needs more. A replay defines no voice, so runs nothing.
 * Format 1 has the sound of tags that were spoken. */
static cJSON *copy_config(const cJSON *config, int version)
{
    cJSON *copy = cJSON_Duplicate(config, true), *voice;
    if (version == 1 && cJSON_IsObject(copy)) {
        cJSON *spoken = cJSON_Parse("{\"say\": {\"tags\": false}}");
        json_merge(copy, spoken);
        cJSON_Delete(spoken);
    }
    cJSON_ArrayForEach(voice, cJSON_GetObjectItemCaseSensitive(copy, "voices"))
    {
        if (cJSON_IsObject(voice) && voice->child == NULL)
            cJSON_AddItemToObject(voice, "command", cJSON_CreateStringArray(NAMES("false"), 1));
    }
    return copy;
}

static void read_config(InputScript *script, const JsonAt *at)
{
    JsonAt config = json_child(at, "config");
    if (!json_require(at, "config") || !json_object(&config, NULL))
        return;
    if (script->recording.reloaded == NULL)
        script->recording.reloaded = cJSON_CreateArray();
    cJSON_AddItemToArray(script->recording.reloaded, copy_config(config.value, script->recording.version));
}

/* Generations count the `config` lines from 1. NULL, with the problem set, if there is no such one. */
static const cJSON *find_generation(const InputScript *script, const JsonAt *at)
{
    int generation = 0;
    json_int(at, "generation", 1, INT32_MAX, &generation);
    const cJSON *config = cJSON_GetArrayItem(script->recording.reloaded, generation - 1);
    if (config == NULL)
        json_fail(at, "no \"config\" line of this \"generation\" comes before it");
    return config;
}

static void read_begin(Reader *reader, const JsonAt *at, const char *epoch)
{
    InputScript *script = reader->script;
    const char *scene = required_string(at, "scene"), *wanted = reader->wanted;
    if (script->recording.epoch == NULL &&
        (wanted == NULL || strcmp(wanted, scene) == 0 || strcmp(wanted, epoch) == 0)) {
        script->recording.scene = arena_string(&script->arena, scene);
        script->recording.epoch = arena_string(&script->arena, epoch);
        reader->inside = true;
        if (json_child(at, "generation").value != NULL) {
            cJSON_Delete(script->recording.config);
            script->recording.config = cJSON_Duplicate(find_generation(script, at), true);
        }
    } else if (reader->other_count++ < MOST_SCENES_LISTED) {
        text_printf(&reader->others, "%s\"%s\" (%s)", reader->other_count > 1 ? ", " : "", scene, epoch);
    } else if (reader->other_count == MOST_SCENES_LISTED + 1) {
        text_put(&reader->others, " and more");
    }
}

static void read_event(Reader *reader, const JsonAt *at)
{
    int type = 0;
    double tick = 0;
    if (!json_require(at, "type") || !json_choice(at, "type", LINE_TYPES, &type))
        return;
    if (type == LINE_CONFIG) {
        read_config(reader->script, at);
        return;
    }
    const char *epoch = required_string(at, "epoch");
    if (type == LINE_BEGIN)
        read_begin(reader, at, epoch);
    if (!reader->inside || strcmp(epoch, reader->script->recording.epoch) != 0)
        return;
    if (!json_require(at, "tick") || !json_double(at, "tick", (double)reader->tick, LAST_TICK, &tick))
        return;
    reader->tick = (int64_t)tick;
    if (type == LINE_INPUT) {
        read_input(reader, at);
    } else if (type == LINE_JOB) {
        read_job(reader, at);
    } else if (type == LINE_RELOAD) {
        script_add(reader->script, reader->file, reader->line, reader->tick)->config =
            find_generation(reader->script, at);
    } else if (type == LINE_END) {
        reader->script->recording.ticks = reader->tick;
        reader->inside = false;
    }
}

static void read_header(InputScript *script, const JsonAt *at)
{
    int version = 0;
    json_require(at, "version");
    json_int(at, "version", 1, INT32_MAX, &version);
    if (version > RECORDING_VERSION)
        json_fail(at, "this recording has format version %d, and this gestus reads up to %d: it needs a newer gestus",
                  version, RECORDING_VERSION);
    script->recording.version = version;
    script->recording.seed = read_wide_integer(at, "seed");
    const cJSON *config = json_child(at, "config").value;
    cJSON *defaults = cJSON_CreateObject();
    script->recording.config = copy_config(config != NULL && !cJSON_IsNull(config) ? config : defaults, version);
    cJSON_Delete(defaults);
}

static void read_lines(Reader *reader, const char *at, const char *end, Problem *problem)
{
    while (at < end && !problem->found) {
        const char *newline = memchr(at, '\n', (size_t)(end - at));
        const char *line_end = newline != NULL ? newline : end;
        reader->line++;
        cJSON *value = json_parse(at, (size_t)(line_end - at), problem);
        JsonAt root = json_root(value, problem);
        if (value == NULL && newline == NULL)
            *problem = (Problem){0}; /* A crash cut the last line short. */
        else if (value != NULL && reader->line == 1)
            read_header(reader->script, &root);
        else if (value != NULL)
            read_event(reader, &root);
        cJSON_Delete(value);
        at = line_end + 1;
    }
    if (problem->found)
        problem->line = reader->line;
}

bool recording_read(InputScript *script, const char *file, const Text *bytes, const char *scene, Problem *problem)
{
    Reader reader = {.script = script, .file = file, .wanted = scene};
    read_lines(&reader, bytes->bytes, bytes->bytes + bytes->length, problem);
    if (script->recording.epoch == NULL && reader.other_count == 0)
        problem_set(problem, 0, "the recording has no scene: nothing connected to that server");
    else if (script->recording.epoch == NULL)
        problem_set(problem, 0, "the recording has no scene \"%s\", only %s", scene, reader.others.bytes);
    else if (!problem->found && scene == NULL && reader.other_count > 0)
        complain("playing the scene \"%s\"; --scene picks another: %s", script->recording.scene, reader.others.bytes);
    text_free(&reader.others);
    return !problem->found;
}
