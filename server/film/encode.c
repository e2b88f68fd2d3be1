/* Drives clients/web/src/film, which draws the pictures. No clock takes part: frame n shows the time n / fps. */
#include "server/film/film.h"

#include "bml/assets/clip/clip.h"
#include "bml/base/base64.h"
#include "bml/wire/wire.h"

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
    cJSON *sent_avatars; /* an object, whose keys are their ids */
} Set;

static bool start_encoder(Set *set)
{
    const FilmJob *job = set->job;
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return problem_set(set->problem, 0, "cannot make a pipe: %s", strerror(errno));
    set->pictures = ends[1];
    fcntl(set->pictures, F_SETFL, O_NONBLOCK);
    Arena arena = {0};
    /* "file:" keeps a name from being read as a flag or a URL. Players guess the colours wrongly unless told. */
    /* clang-format off */
    const char *arguments[] = {
        job->tools->ffmpeg, "-nostdin", "-y", "-loglevel", "error",
        "-f", "image2pipe", "-c:v", "png", "-framerate", arena_printf(&arena, "%d", job->fps), "-i", "pipe:3",
        "-i", arena_printf(&arena, "file:%s", job->sound),
        "-vf", "scale=out_color_matrix=bt709:out_range=tv:flags=accurate_rnd,format=yuv420p",
        "-colorspace", "bt709", "-color_primaries", "bt709", "-color_trc", "bt709", "-color_range", "tv",
        "-c:v", "libx264", "-crf", "16", "-g", arena_printf(&arena, "%d", job->fps),
        "-c:a", "aac", "-ar", "48000", "-b:a", "128k",
        "-movflags", "+faststart", "-f", "mp4", arena_printf(&arena, "file:%s", job->out), NULL};
    /* clang-format on */
    set->encoder.name = "FFmpeg";
    bool started = child_start(&set->encoder, arguments, ends, 1, set->problem);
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

static void send_avatar_file(Set *set, const AvatarFile *file)
{
    Text script = {0};
    for (size_t at = 0; at < file->length && !set->problem->found; at += AVATAR_PIECE_BYTES) {
        size_t left = file->length - at;
        text_clear(&script);
        text_put(&script, "studio.addToAvatar(");
        text_json_string(&script, file->id);
        text_put(&script, ",\"");
        base64_encode(&script, file->bytes + at, left < AVATAR_PIECE_BYTES ? left : AVATAR_PIECE_BYTES);
        text_put(&script, "\")");
        browser_evaluate(&set->browser, script.bytes, NULL, set->problem);
    }
    text_free(&script);
}

/* If a `character` message wears one that the page lacks. */
static void send_avatar(Set *set, const cJSON *message)
{
    const cJSON *avatar = cJSON_GetObjectItemCaseSensitive(message, "avatar");
    const char *id = cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(avatar, "id"));
    if (id == NULL || cJSON_HasObjectItem(set->sent_avatars, id))
        return;
    cJSON_AddTrueToObject(set->sent_avatars, id);
    AvatarFile *given = set->job->avatar;
    AvatarFile *file = given != NULL && strcmp(given->id, id) == 0 ? avatar_file_retain(given)
                                                                   : avatars_find(set->job->settings->avatars, id);
    const char *name = cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(avatar, "name"));
    if (file != NULL)
        send_avatar_file(set, file);
    else
        problem_set(set->problem, 0, "the input only describes the avatar \"%s\": give that very file with --avatar",
                    name != NULL ? name : id);
    avatar_file_release(file);
}

/* Appends, as items of an array, the messages that the picture needs up to frame `number`. */
static void read_messages(Set *set, int64_t number, bool with_frames, Text *out)
{
    while (set->line_waits || getline(&set->line, &set->line_capacity, set->job->messages) > 0) {
        cJSON *message = cJSON_Parse(set->line);
        double time = cJSON_GetNumberValue(cJSON_GetObjectItemCaseSensitive(message, "time"));
        bool is_frame = has_type(message, "frame");
        bool wanted = is_frame ? with_frames : has_type(message, "character") || has_type(message, "removed");
        set->line_waits = (is_frame || has_type(message, "mark")) && llround(time * set->job->fps) > number;
        send_avatar(set, message);
        cJSON_Delete(message);
        if (set->line_waits)
            return;
        if (wanted)
            text_printf(out, "%s,", set->line);
    }
}

static bool tell_page(Set *set, const char *function, int64_t number, Text *result)
{
    Text script = {0};
    text_printf(&script, "studio.%s([", function);
    read_messages(set, number - 1, false, &script);
    read_messages(set, number, true, &script);
    text_put(&script, "])");
    bool told = browser_evaluate(&set->browser, script.bytes, result, set->problem);
    text_free(&script);
    return told;
}

static void rewind_messages(Set *set)
{
    rewind(set->job->messages);
    set->line_waits = false;
}

/* The camera stands still, so it must first learn where everyone goes. */
static bool survey(Set *set)
{
    int64_t step = (set->job->fps + SURVEYS_A_SECOND - 1) / SURVEYS_A_SECOND;
    rewind_messages(set);
    for (int64_t number = 0; number < set->job->frame_count; number += step)
        if (!tell_page(set, "survey", number, NULL))
            return false;
    return true;
}

static bool encode_frame(Set *set, int64_t number)
{
    Text base64 = {0};
    Arena arena = {0};
    ClipBytes png = {0};
    if (tell_page(set, "draw", number, &base64) &&
        (!clip_base64_decode(&arena, text_string(&base64), &png) || png.length == 0))
        problem_set(set->problem, 0, "Chromium gave no picture for frame %" PRId64, number);
    if (!set->problem->found)
        child_write(&set->encoder, set->pictures, png.bytes, png.length, set->problem);
    text_free(&base64);
    arena_free(&arena);
    return !set->problem->found;
}

static void encode_frames(Set *set)
{
    bool is_watched = isatty(STDERR_FILENO);
    rewind_messages(set);
    for (int64_t number = 0; number < set->job->frame_count && encode_frame(set, number); number++)
        if (is_watched)
            fprintf(stderr, "\rFrame %" PRId64 " of %" PRId64, number + 1, set->job->frame_count);
    if (is_watched)
        fputc('\n', stderr);
}

static bool open_studio(Set *set)
{
    const FilmJob *job = set->job;
    Arena arena = {0};
    bool opened = browser_open(&set->browser, job->tools->chromium, arena_printf(&arena, "%s/chromium", job->folder),
                               set->problem) &&
                  browser_evaluate(&set->browser,
                                   arena_printf(&arena, "%s\n;var studio = new film.Studio(%s);",
                                                job->tools->script.bytes, job->look),
                                   NULL, set->problem);
    arena_free(&arena);
    return opened;
}

bool film_encode(const FilmJob *job, Problem *problem)
{
    Set set = {.job = job, .problem = problem, .pictures = -1, .sent_avatars = cJSON_CreateObject()};
    if (open_studio(&set) && survey(&set) && start_encoder(&set))
        encode_frames(&set);
    if (set.pictures >= 0)
        close(set.pictures);
    browser_close(&set.browser);
    child_end(&set.encoder, problem->found ? 0 : SECONDS_TO_FINISH, problem);
    free(set.line);
    cJSON_Delete(set.sent_avatars);
    return !problem->found;
}
