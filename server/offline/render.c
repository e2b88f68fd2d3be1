#include "server/offline/offline.h"

#include "server/audio/audio.h"
#include "server/export/motion_track.h"
#include "server/system/read_files.h"
#include "server/system/system.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const char *out, *wav;
    const MotionFormat *format; /* NULL for JSON lines */
    MotionTrack motion;
    uint64_t fps;
    int face;
    bool overlay;
    FILE *file;
    JsonLines *lines;
    SoundMixer mixer;
    double last_time;
} Render;

static void take_message(void *self, const Scene *scene, const Message *message, const ScriptEntry *source)
{
    (void)source;
    Render *render = self;
    if (render->format == NULL)
        json_lines_message(render->lines, scene, message);
    if (render->wav != NULL)
        mixer_follow(&render->mixer, "", 0, message);
}

static bool take_frames(void *self, const Scene *scene)
{
    Render *render = self;
    json_lines_frames(render->lines, scene, render->last_time);
    return !ferror(render->file);
}

static bool take_motion(void *self, const Scene *scene)
{
    Render *render = self;
    return motion_track_follow(&render->motion, scene, render->last_time);
}

static bool open_out(Render *render)
{
    render->file = strcmp(render->out, "-") == 0 ? stdout : fopen(render->out, "we");
    return render->file != NULL || complain("cannot write %s: %s", render->out, strerror(errno));
}

static bool close_out(Render *render)
{
    if (render->file == stdout)
        return true;
    return file_close_written(render->file) || complain("cannot write %s: %s", render->out, strerror(errno));
}

static bool write_messages(Render *render, Offline *offline)
{
    if (!open_out(render))
        return false;
    const InputScript *script = &offline->script;
    bool served = script->recording.epoch != NULL;
    render->lines =
        json_lines_begin(render->file, served ? script->recording.scene : DEFAULT_NAME,
                         served ? script->recording.epoch : "offline", served, (int)render->fps, render->face);
    if (render->overlay)
        json_lines_add_overlays(render->lines);
    bool played = offline_run(offline, &(Observer){take_message, take_frames, render, stderr});
    json_lines_end(render->lines);
    return close_out(render) && played;
}

static bool write_motion(Render *render, Offline *offline)
{
    MotionTrack *motion = &render->motion;
    motion->fps = (int)render->fps;
    motion->face = (FaceSet)render->face;
    if (!offline_run(offline, &(Observer){take_message, take_motion, render, stderr}))
        return false;
    if (motion->overflowed)
        return complain("%s would be past the limit of %d frames; lower --seconds or --fps", render->out,
                        MOTION_TRACK_MOST_FRAMES);
    if (motion->frames.count == 0)
        return complain("the scene has no character \"%s\"",
                        motion->character != NULL ? motion->character : DEFAULT_NAME);
    if (!open_out(render))
        return false;
    render->format->write(motion, render->file);
    return close_out(render);
}

static bool write_sound(Render *render, const Offline *offline)
{
    Problem problem = {0};
    return render->wav == NULL || wav_save_mix(render->wav, &render->mixer, offline_length(offline), &problem) ||
           complain("cannot write %s: %s", render->wav, problem.message);
}

static bool read_flags(Render *render, const Arguments *arguments)
{
    render->out = arguments->flags[FLAG_OUT] != NULL ? arguments->flags[FLAG_OUT] : "-";
    render->overlay = arguments->flags[FLAG_OVERLAY] != NULL;
    render->wav = arguments->flags[FLAG_WAV];
    render->motion.character = arguments->flags[FLAG_CHARACTER];
    for (size_t i = 0; i < MOTION_FORMAT_COUNT; i++) {
        if (path_has_extension(render->out, MOTION_FORMATS[i].extension)) {
            render->format = &MOTION_FORMATS[i];
            render->face = (int)render->format->face;
        }
    }
    if (path_has_extension(render->out, ".mp4"))
        return usage_error(arguments, "--out takes no .mp4 file here: `gestus film` makes those");
    if (render->format == NULL && strcmp(render->out, "-") != 0 && strcmp(render->out, "/dev/null") != 0 &&
        !path_has_extension(render->out, ".jsonl"))
        return usage_error(arguments, "--out takes a .jsonl, .bvh, .glb or .vrma file, or - for stdout, not \"%s\"",
                           render->out);
    if (render->format == NULL && render->motion.character != NULL)
        return usage_error(arguments,
                           "--character picks whom a .bvh, .glb or .vrma file holds; JSON lines hold everyone");
    if (render->format != NULL && render->overlay)
        return usage_error(arguments, "--overlay is for JSON lines, not for a .bvh, .glb or .vrma file");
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
    if (status == 0 && !outputs_are_allowed(strcmp(render.out, "-") == 0 ? STDOUT_PATH : render.out, render.wav))
        status = EXIT_USAGE;
    if (status == 0) {
        offline_ensure_character(&offline);
        render.last_time = isnan(offline.seconds) ? INFINITY : offline.seconds + 1e-9;
        bool written = (render.format != NULL ? write_motion : write_messages)(&render, &offline) &&
                       write_sound(&render, &offline);
        /* What a server refused is part of its recording, and no fault of the replay. */
        bool refused = offline.refused && offline.script.recording.epoch == NULL;
        bool too_lax = offline.warned && arguments->flags[FLAG_STRICT] != NULL;
        status = written && !refused && !too_lax ? EXIT_SUCCESS : EXIT_FAILURE;
    }
    motion_track_free(&render.motion);
    mixer_free(&render.mixer);
    offline_close(&offline);
    return status;
}
