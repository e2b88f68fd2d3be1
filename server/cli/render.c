#include "server/cli/offline.h"

#include "server/audio/audio.h"
#include "server/export/export.h"
#include "server/system/system.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_FPS = 240 };

typedef struct {
    const char *out, *wav;
    uint64_t fps;
    int face;
    FILE *file;
    JsonLines *lines;
    Mixer mixer;
    double last_time;
} Render;

static void take_message(void *self, const Scene *scene, const Message *message, const ScriptEntry *source)
{
    Render *render = self;
    json_lines_message(render->lines, scene, message);
    if (render->wav != NULL)
        mixer_follow(&render->mixer, "", 0, message);
    if (message_is_warning(message)) {
        Text warning = {0};
        offline_describe_warning(&warning, &message->feedback, source);
        print_line(stderr, "%s", warning.bytes);
        text_free(&warning);
    }
}

static bool take_frames(void *self, const Scene *scene)
{
    Render *render = self;
    json_lines_frames(render->lines, scene, render->last_time);
    return !ferror(render->file);
}

static bool write_messages(Render *render, Offline *offline)
{
    render->file = strcmp(render->out, "-") == 0 ? stdout : fopen(render->out, "we");
    if (render->file == NULL)
        return complain("cannot write %s: %s", render->out, strerror(errno));
    const Script *script = &offline->script;
    bool served = script->recording.epoch != NULL;
    render->lines =
        json_lines_begin(render->file, served ? script->recording.scene : DEFAULT_NAME,
                         served ? script->recording.epoch : "offline", served, (int)render->fps, render->face);
    render->last_time = isnan(offline->seconds) ? INFINITY : offline->seconds + 1e-9;
    bool played = offline_run(offline, &(Observer){take_message, take_frames, render});
    json_lines_end(render->lines);
    if (render->file == stdout)
        return played;
    bool failed = ferror(render->file) != 0;
    if (fclose(render->file) != 0 || failed)
        return complain("cannot write %s: %s", render->out, strerror(errno));
    return played;
}

static bool write_sound(Render *render, const Offline *offline)
{
    Problem problem = {0};
    double seconds = isnan(offline->seconds) ? (double)(offline->ticks - 1) / TICKS_PER_SECOND : offline->seconds;
    return render->wav == NULL || wav_save_mix(render->wav, &render->mixer, seconds, &problem) ||
           complain("cannot write %s: %s", render->wav, problem.message);
}

static bool read_flags(Render *render, const Arguments *arguments)
{
    render->out = arguments->flags[FLAG_OUT] != NULL ? arguments->flags[FLAG_OUT] : "-";
    render->wav = arguments->flags[FLAG_WAV];
    if (strcmp(render->out, "-") != 0 && strcmp(render->out, "/dev/null") != 0 &&
        !path_has_extension(render->out, ".jsonl"))
        return usage_error(arguments, "--out takes a .jsonl file, or - for stdout, not \"%s\"", render->out);
    if (render->wav != NULL && strcmp(render->wav, "-") == 0)
        return usage_error(arguments, "--wav takes a file, not stdout");
    return flag_integer(arguments, FLAG_FPS, 1, MOST_FPS, &render->fps) &&
           flag_choice(arguments, FLAG_FACE, FACE_SET_NAMES, &render->face);
}

int command_render(const Arguments *arguments)
{
    Render render = {.fps = TICKS_PER_SECOND, .face = FACE_SET_ARKIT};
    if (!read_flags(&render, arguments))
        return EXIT_USAGE;
    Offline offline;
    int status = offline_open(&offline, arguments);
    if (status == 0) {
        offline_ensure_character(&offline);
        bool written = write_messages(&render, &offline) && write_sound(&render, &offline);
        /* What a server refused is part of its recording, and no fault of the replay. */
        bool refused = offline.refused && offline.script.recording.epoch == NULL;
        bool too_lax = offline.warned && arguments->flags[FLAG_STRICT] != NULL;
        status = written && !refused && !too_lax ? EXIT_SUCCESS : EXIT_FAILURE;
    }
    mixer_free(&render.mixer);
    offline_close(&offline);
    return status;
}
