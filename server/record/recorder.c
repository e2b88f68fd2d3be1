#include "server/record/record.h"

#include "bml/base/base64.h"
#include "server/system/system.h"

#include <errno.h>
#include <inttypes.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

/* If the disk falls this far behind, the recording stops and the server goes on. */
enum { MOST_WAITING_BYTES = 256 << 20 };

struct Recorder {
    FILE *file;
    char *path;
    Queue lines;
    pthread_t thread;
    atomic_size_t waiting_bytes;
    atomic_bool failed;
};

/* The start of a line, and the bulk that the recorder's own thread has yet to encode. */
typedef struct {
    Text start;
    Text file; /* an input, or a timing file */
    const Utterance *utterance;
    Settings *settings;
} Line;

static void fail(Recorder *recorder, const char *why)
{
    if (!atomic_exchange(&recorder->failed, true))
        complain("the recording %s stops here: %s", recorder->path, why);
}

static void put_base64(Text *out, const char *key, const void *bytes, size_t length)
{
    text_printf(out, ",\"%s\":\"", key);
    base64_encode(out, bytes, length);
    text_put(out, "\"");
}

/* Nine digits give each float back exactly. */
static void put_utterance(Text *out, const Utterance *utterance)
{
    text_printf(out, ",\"voice\":{\"rate\":%d,\"words\":[", utterance->rate);
    for (size_t i = 0; i < utterance->word_count; i++) {
        const Word *word = &utterance->words[i];
        text_printf(out, "%s{\"offset\":%u,\"length\":%u,\"start\":%.9g,\"end\":%.9g}", i > 0 ? "," : "", word->offset,
                    word->length, word->start, word->end);
    }
    text_put(out, "],\"phonemes\":[");
    for (size_t i = 0; i < utterance->phoneme_count; i++) {
        const Phoneme *phoneme = &utterance->phonemes[i];
        text_put(out, i > 0 ? ",{\"name\":" : "{\"name\":");
        text_json_string(out, phoneme->name);
        text_printf(out, ",\"start\":%.9g,\"end\":%.9g,\"stressed\":%s}", phoneme->start, phoneme->end,
                    phoneme->stressed ? "true" : "false");
    }
    text_put(out, "]");
    text_json_member(out, "reading", utterance->reading);
    put_base64(out, "pcm", utterance->samples, utterance->sample_count * sizeof(int16_t));
    text_put(out, "}");
}

static void put_config(Text *out, const Settings *settings)
{
    cJSON *shown = config_without_voices(settings->user);
    text_put(out, ",\"config\":");
    text_json_value(out, shown);
    cJSON_Delete(shown);
}

static bool write_line(FILE *file, Line *line)
{
    Text *out = &line->start;
    if (line->file.bytes != NULL && utf8_is_text(line->file.bytes, line->file.length))
        text_json_member(out, "text", line->file.bytes);
    else if (line->file.bytes != NULL)
        put_base64(out, "base64", line->file.bytes, line->file.length);
    if (line->utterance != NULL)
        put_utterance(out, line->utterance);
    if (line->settings != NULL)
        put_config(out, line->settings);
    text_put(out, "}\n");
    return fwrite(out->bytes, out->length, 1, file) == 1 && fflush(file) == 0;
}

static size_t line_bytes(const Line *line)
{
    size_t samples = line->utterance != NULL ? line->utterance->sample_count : 0;
    return line->start.length + line->file.length + samples * sizeof(int16_t);
}

static void line_free(Line *line)
{
    utterance_release(line->utterance);
    settings_free(line->settings);
    text_free(&line->start);
    text_free(&line->file);
    free(line);
}

static void *write_lines(void *argument)
{
    Recorder *recorder = argument;
    for (Line *line; (line = queue_wait(&recorder->lines)) != NULL; line_free(line)) {
        recorder->waiting_bytes -= line_bytes(line);
        if (!recorder->failed && !write_line(recorder->file, line))
            fail(recorder, strerror(errno));
    }
    return NULL;
}

static Line *begin_line(const char *type, const char *epoch, int64_t tick)
{
    Line *line = memory_zeroed(1, sizeof *line);
    text_printf(&line->start, "{\"type\":\"%s\"", type);
    text_json_member(&line->start, "epoch", epoch);
    text_printf(&line->start, ",\"tick\":%" PRId64, tick);
    return line;
}

static void end_line(Recorder *recorder, Line *line)
{
    if (recorder->waiting_bytes > MOST_WAITING_BYTES)
        fail(recorder, "the disk does not keep up");
    if (recorder->failed) {
        line_free(line);
        return;
    }
    recorder->waiting_bytes += line_bytes(line);
    queue_push(&recorder->lines, line);
}

static bool write_header(FILE *file, const Settings *settings, uint64_t seed)
{
    Line header = {0};
    text_printf(&header.start, RECORDING_START ",\"version\":%d,\"gestus\":\"%s\",\"started\":\"%s\"",
                RECORDING_VERSION, GESTUS_VERSION, clock_utc().text);
    text_printf(&header.start, ",\"seed\":\"%" PRIu64 "\"", seed);
    put_config(&header.start, settings);
    bool written = write_line(file, &header);
    text_free(&header.start);
    return written;
}

Recorder *recorder_open(const char *path, const Settings *settings, uint64_t seed, Problem *problem)
{
    FILE *file = recording_create(path, problem);
    if (file == NULL || !write_header(file, settings, seed)) {
        problem_set(problem, 0, "cannot record to %s: %s", path, strerror(errno));
        if (file != NULL)
            fclose(file);
        return NULL;
    }
    Recorder *recorder = memory_zeroed(1, sizeof *recorder);
    recorder->file = file;
    recorder->path = memory_copy_string(path);
    queue_init(&recorder->lines);
    recorder->thread = thread_start("recorder", write_lines, recorder);
    return recorder;
}

void recorder_scene_began(Recorder *recorder, const char *scene, const char *epoch, int generation)
{
    if (recorder == NULL)
        return;
    Line *line = begin_line("begin", epoch, 0);
    text_json_member(&line->start, "scene", scene);
    text_json_member(&line->start, "started", clock_utc().text);
    if (generation > 0)
        text_printf(&line->start, ",\"generation\":%d", generation);
    end_line(recorder, line);
}

void recorder_config(Recorder *recorder, Settings *settings)
{
    if (recorder == NULL)
        return;
    Line *line = memory_zeroed(1, sizeof *line);
    text_printf(&line->start, "{\"type\":\"config\",\"generation\":%d", settings->generation);
    line->settings = settings_retain(settings);
    end_line(recorder, line);
}

void recorder_reload(Recorder *recorder, const char *epoch, int64_t tick, int generation)
{
    if (recorder == NULL)
        return;
    Line *line = begin_line("reload", epoch, tick);
    text_printf(&line->start, ",\"generation\":%d", generation);
    end_line(recorder, line);
}

void recorder_input(Recorder *recorder, const char *epoch, int64_t tick, const RawInput *input)
{
    if (recorder == NULL)
        return;
    Line *line = begin_line("input", epoch, tick);
    text_json_member(&line->start, "character", input->character);
    text_put(&line->start, input->known_utf8 ? ",\"utf8\":true" : ",\"utf8\":false");
    text_append(&line->file, input->bytes, input->length);
    end_line(recorder, line);
}

void recorder_job(Recorder *recorder, const char *epoch, int64_t tick, const JobResult *job)
{
    if (recorder == NULL)
        return;
    Line *line = begin_line("job", epoch, tick);
    text_printf(&line->start, ",\"id\":\"%" PRIu64 "\"", job->id);
    if (job->more)
        text_printf(&line->start, ",\"part\":%zu", job->length);
    if (job->waited > 0)
        text_printf(&line->start, ",\"waited\":%.17g", job->waited);
    text_json_member(&line->start, "failure", job->failure.bytes);
    text_json_member(&line->start, "warning", job->warning.bytes);
    if (job->timing.bytes != NULL) {
        text_put(&line->start, ",\"utf8\":false");
        text_append(&line->file, job->timing.bytes, job->timing.length);
    }
    line->utterance = utterance_retain(job->utterance);
    end_line(recorder, line);
}

void recorder_scene_ended(Recorder *recorder, const char *epoch, int64_t ticks)
{
    if (recorder != NULL)
        end_line(recorder, begin_line("end", epoch, ticks));
}

bool recorder_close(Recorder *recorder)
{
    if (recorder == NULL)
        return true;
    queue_close(&recorder->lines);
    pthread_join(recorder->thread, NULL);
    if (fclose(recorder->file) != 0)
        fail(recorder, strerror(errno));
    bool whole = !recorder->failed;
    queue_destroy(&recorder->lines);
    free(recorder->path);
    free(recorder);
    return whole;
}
