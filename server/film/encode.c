/* Drives clients/web/src/film, which draws the pictures. No clock takes part: frame n is at the time n / fps. */
#include "server/film/film.h"

#include "bml/assets/clip/clip.h"
#include "bml/base/base64.h"
#include "bml/wire/wire.h"
#include "server/system/system.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { SURVEYS_A_SECOND = 4, SECONDS_TO_FINISH = 600, AVATAR_PIECE_BYTES = 3 << 20 };

typedef struct {
    const FilmJob *job;
    Problem *problem;
    Browser browser;
    Child encoder;
    int pictures; /* the encoder's pipe */
    char *line;   /* read, and not yet used, if `line_waits` */
    size_t line_capacity;
    bool line_waits;
    cJSON *sent_files; /* an object, with the names that the page has them by as its keys */
} Encoding;

static bool start_encoder(Encoding *encoding)
{
    const FilmJob *job = encoding->job;
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return problem_set(encoding->problem, 0, "cannot make a pipe: %s", strerror(errno));
    encoding->pictures = ends[1];
    fcntl(encoding->pictures, F_SETFL, O_NONBLOCK);
    Arena arena = {0};
    /* "file:" keeps a name from being read as a flag or a URL. Players guess the colours wrongly unless told. */
    /* clang-format off */
    const char *arguments[] = {
        job->tools->ffmpeg, "-nostdin", "-y", "-loglevel", "error",
        "-f", "image2pipe", "-c:v", "png", "-framerate", arena_printf(&arena, "%d", job->fps), "-i", "pipe:3",
        "-ss", arena_printf(&arena, "%.6f", (double)job->first_frame / job->fps),
        "-i", arena_printf(&arena, "file:%s", job->sound),
        "-vf", "scale=out_color_matrix=bt709:out_range=tv:flags=accurate_rnd,format=yuv420p",
        "-colorspace", "bt709", "-color_primaries", "bt709", "-color_trc", "bt709", "-color_range", "tv",
        "-c:v", "libx264", "-crf", "16", "-g", arena_printf(&arena, "%d", job->fps),
        "-c:a", "aac", "-ar", "48000", "-b:a", "128k",
        "-movflags", "+faststart", "-f", "mp4", arena_printf(&arena, "file:%s", job->out), NULL};
    /* clang-format on */
    encoding->encoder.name = "FFmpeg";
    bool started = child_start(&encoding->encoder, arguments, ends, 1, encoding->problem);
    arena_free(&arena);
    return started;
}

void film_mark_tick(FILE *messages, int64_t tick, int fps)
{
    fprintf(messages, "{\"type\":\"mark\",\"time\":%.9f}\n", (double)wire_frames_due(tick, fps).end / fps);
}

static bool has_type(const cJSON *message, const char *type)
{
    const char *own = cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(message, "type"));
    return own != NULL && strcmp(own, type) == 0;
}

static void send_file(Encoding *encoding, const char *name, const AvatarFile *file)
{
    Text script = {0};
    for (size_t at = 0; at < file->length && !encoding->problem->found; at += AVATAR_PIECE_BYTES) {
        size_t left = file->length - at;
        text_clear(&script);
        text_put(&script, "renderer.addToFile(");
        text_json_string(&script, name);
        text_put(&script, ",\"");
        base64_encode(&script, file->bytes + at, left < AVATAR_PIECE_BYTES ? left : AVATAR_PIECE_BYTES);
        text_put(&script, "\")");
        browser_evaluate(&encoding->browser, script.bytes, NULL, encoding->problem);
    }
    text_free(&script);
}

/* If a `character` message wears one that the page lacks. */
static void send_avatar(Encoding *encoding, const cJSON *message)
{
    const cJSON *avatar = cJSON_GetObjectItemCaseSensitive(message, "avatar");
    const char *id = cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(avatar, "id"));
    if (id == NULL || cJSON_HasObjectItem(encoding->sent_files, id))
        return;
    cJSON_AddTrueToObject(encoding->sent_files, id);
    AvatarFile *given = encoding->job->avatar;
    AvatarFile *file = given != NULL && strcmp(given->id, id) == 0 ? avatar_file_retain(given)
                                                                   : avatars_find(encoding->job->settings->avatars, id);
    const char *name = cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(avatar, "name"));
    if (file != NULL)
        send_file(encoding, id, file);
    else
        problem_set(encoding->problem, 0,
                    "the input only describes the avatar \"%s\": give that very file with --avatar",
                    name != NULL ? name : id);
    avatar_file_release(file);
}

/* If a `prop` message has one that the page lacks. Only the config's can be had, since Chromium reaches no network. */
static void send_model(Encoding *encoding, const cJSON *message)
{
    const char *model = cJSON_GetStringValue(json_member(message, "model"));
    if (model == NULL || json_member(encoding->sent_files, model) != NULL)
        return;
    cJSON_AddTrueToObject(encoding->sent_files, model);
    AvatarFile *file = avatars_find_model(encoding->job->settings->avatars, model);
    if (file != NULL)
        send_file(encoding, model, file);
    else
        complain("the model \"%.128s\" is no file of the config's props, so a plain shape is drawn", model);
    avatar_file_release(file);
}

/* Appends, as items of an array, the messages that the picture needs up to frame `number`. Of each character's frames
 * that is the last, which for a frozen one may be long ago. */
static void read_messages(Encoding *encoding, int64_t number, Text *out)
{
    cJSON *frames = cJSON_CreateObject(), *frame;
    while (encoding->line_waits || getline(&encoding->line, &encoding->line_capacity, encoding->job->messages) > 0) {
        cJSON *message = cJSON_Parse(encoding->line);
        double time = cJSON_GetNumberValue(json_member(message, "time"));
        const char *character = cJSON_GetStringValue(json_member(message, "character"));
        bool is_frame = has_type(message, "frame"), has_left = has_type(message, "removed");
        encoding->line_waits = (is_frame || has_type(message, "mark")) && llround(time * encoding->job->fps) > number;
        if (!encoding->line_waits && (is_frame || has_left))
            cJSON_DeleteItemFromObjectCaseSensitive(frames, character);
        if (!encoding->line_waits && is_frame)
            cJSON_AddStringToObject(frames, character, encoding->line);
        if (has_left || has_type(message, "character") || has_type(message, "prop"))
            text_printf(out, "%s,", encoding->line);
        send_avatar(encoding, message);
        send_model(encoding, message);
        cJSON_Delete(message);
        if (encoding->line_waits)
            break;
    }
    cJSON_ArrayForEach(frame, frames) text_printf(out, "%s,", frame->valuestring);
    cJSON_Delete(frames);
}

static bool tell_page(Encoding *encoding, const char *function, int64_t number, Text *result)
{
    Text script = {0};
    text_printf(&script, "renderer.%s([", function);
    read_messages(encoding, encoding->job->first_frame + number, &script);
    text_put(&script, "])");
    bool told = browser_evaluate(&encoding->browser, script.bytes, result, encoding->problem);
    text_free(&script);
    return told;
}

static void rewind_messages(Encoding *encoding)
{
    rewind(encoding->job->messages);
    encoding->line_waits = false;
}

/* The camera stands still, so it must first learn where everyone goes. */
static bool survey(Encoding *encoding)
{
    int64_t step = (encoding->job->fps + SURVEYS_A_SECOND - 1) / SURVEYS_A_SECOND;
    rewind_messages(encoding);
    for (int64_t number = 0; number < encoding->job->frame_count; number += step)
        if (!tell_page(encoding, "survey", number, NULL))
            return false;
    return true;
}

static bool encode_frame(Encoding *encoding, int64_t number)
{
    Text base64 = {0};
    Arena arena = {0};
    ClipBytes png = {0};
    if (tell_page(encoding, "draw", number, &base64) &&
        (!clip_base64_decode(&arena, text_string(&base64), &png) || png.length == 0))
        problem_set(encoding->problem, 0, "Chromium gave no picture for frame %" PRId64, number);
    if (!encoding->problem->found)
        child_write(&encoding->encoder, encoding->pictures, png.bytes, png.length, encoding->problem);
    text_free(&base64);
    arena_free(&arena);
    return !encoding->problem->found;
}

static void encode_frames(Encoding *encoding)
{
    bool is_watched = isatty(STDERR_FILENO);
    rewind_messages(encoding);
    for (int64_t number = 0; number < encoding->job->frame_count && encode_frame(encoding, number); number++)
        if (is_watched)
            fprintf(stderr, "\rFrame %" PRId64 " of %" PRId64, number + 1, encoding->job->frame_count);
    if (is_watched)
        fputc('\n', stderr);
}

static bool open_renderer(Encoding *encoding)
{
    const FilmJob *job = encoding->job;
    Arena arena = {0};
    bool opened = browser_open(&encoding->browser, job->tools->chromium,
                               arena_printf(&arena, "%s/chromium", job->folder), encoding->problem) &&
                  browser_evaluate(&encoding->browser,
                                   arena_printf(&arena, "%s\n;var renderer = new film.FilmRenderer(%s);",
                                                job->tools->script.bytes, job->look),
                                   NULL, encoding->problem);
    arena_free(&arena);
    return opened;
}

bool film_encode(const FilmJob *job, Problem *problem)
{
    Encoding encoding = {.job = job, .problem = problem, .pictures = -1, .sent_files = cJSON_CreateObject()};
    if (open_renderer(&encoding) && survey(&encoding) && start_encoder(&encoding))
        encode_frames(&encoding);
    if (encoding.pictures >= 0)
        close(encoding.pictures);
    browser_close(&encoding.browser);
    child_end(&encoding.encoder, problem->found ? 0 : SECONDS_TO_FINISH, problem);
    free(encoding.line);
    cJSON_Delete(encoding.sent_files);
    return !problem->found;
}
