/* Plays the inputs into scratch files first, which is quick and shows whether the slow drawing is worth starting. */
#include "server/offline/film_look.h"
#include "server/offline/offline.h"

#include "server/audio/audio.h"
#include "server/export/cues.h"
#include "server/film/film.h"
#include "server/system/read_files.h"
#include "server/system/system.h"

#include <errno.h>
#include <ftw.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { USUAL_FPS = 30, OPEN_FOLDERS = 16 };

/* It gets its name only once it is whole, so that a failure leaves an earlier film as it was. */
typedef struct {
    const char *path, *draft;
} Output;

typedef struct {
    Arena arena;
    Output movie, table;
    bool strict;
    FilmLook look;
    FilmTools tools;
    FilmJob job;
    JsonLines *lines;
    SoundMixer mixer;
    Cues cues;
    Problem problem;
} Film;

static void take_message(void *self, const Scene *scene, const Message *message, const ScriptEntry *source)
{
    (void)source;
    Film *film = self;
    json_lines_message(film->lines, scene, message);
    mixer_follow(&film->mixer, "", 0, message);
    cues_follow(&film->cues, message);
}

static bool check_length(Film *film, double seconds)
{
    return seconds * film->job.fps <= MOTION_TRACK_MOST_FRAMES ||
           problem_set(&film->problem, 0, "it would be past the limit of %d frames; lower --seconds or --fps",
                       MOTION_TRACK_MOST_FRAMES);
}

static bool take_frames(void *self, const Scene *scene)
{
    Film *film = self;
    int64_t tick = scene_next_tick(scene) - 1;
    json_lines_frames(film->lines, scene, INFINITY);
    film_mark_tick(film->job.messages, tick, film->job.fps);
    return !ferror(film->job.messages) && child_may_go_on(&film->problem) &&
           check_length(film, (double)tick / TICKS_PER_SECOND);
}

static bool cannot_write(Film *film, const char *path)
{
    return problem_set(&film->problem, 0, "cannot write %s: %s", path, strerror(errno));
}

static bool play(Film *film, Offline *offline)
{
    FilmJob *job = &film->job;
    const char *path = arena_printf(&film->arena, "%s/messages.jsonl", job->folder);
    if ((job->messages = fopen(path, "w+e")) == NULL)
        return cannot_write(film, path);
    bool is_recording = offline->script.recording.epoch != NULL;
    const Text *command = &film->look.camera_command;
    if (command->length > 0 && !is_recording) {
        script_add(&offline->script, "--camera", 0, 0)->input = (RawInput){command->bytes, command->length, NULL, true};
        script_sort(&offline->script);
    }
    offline_ensure_character(offline);
    film->lines = json_lines_begin(job->messages, DEFAULT_NAME, "offline", false, job->fps, FACE_SET_ARKIT);
    bool played = offline_run(offline, &(Observer){take_message, take_frames, film, stderr});
    json_lines_end(film->lines);
    if (fflush(job->messages) != 0 || ferror(job->messages))
        return cannot_write(film, path);
    if (!played || (offline->refused && !is_recording))
        return problem_set(&film->problem, 0, "an input was refused");
    if (film->strict && offline->warned)
        return problem_set(&film->problem, 0, "--strict allows no warning");
    job->frame_count = (int64_t)fmax(1, ceil(offline_length(offline) * job->fps - 1e-6)) - job->first_frame;
    if (job->frame_count < 1)
        problem_set(&film->problem, 0, "--from is not before the end, which is at %.2f s", offline_length(offline));
    return !film->problem.found;
}

/* Counts the cues from `start`. One that is under way then starts with the film. */
static void drop_early_cues(Cues *cues, double start)
{
    size_t kept = 0;
    for (size_t i = 0; i < cues->list.count; i++) {
        TimedCue cue = cues->list.items[i];
        if (cue.time < start - 1e-6 && cue.end < start + 1e-6)
            continue;
        cue.time = fmax(cue.time - start, 0);
        cue.end = fmax(cue.end - start, 0);
        cues->list.items[kept++] = cue;
    }
    cues->list.count = kept;
}

static bool write_sound_and_table(Film *film)
{
    FilmJob *job = &film->job;
    double seconds = (double)(job->first_frame + job->frame_count) / job->fps;
    job->sound = arena_printf(&film->arena, "%s/sound.wav", job->folder);
    Problem unsaved = {0};
    if (!wav_save_mix(job->sound, &film->mixer, seconds, &unsaved))
        return problem_set(&film->problem, 0, "cannot write %s: %s", job->sound, unsaved.message);
    FILE *file = fopen(film->table.draft, "we");
    if (file == NULL)
        return cannot_write(film, film->table.path);
    cues_finish(&film->cues, seconds);
    drop_early_cues(&film->cues, (double)job->first_frame / job->fps);
    cues_write_csv(&film->cues, job->fps, job->frame_count, file);
    return file_close_written(file) || cannot_write(film, film->table.path);
}

static bool begin_output(Film *film, Output *output)
{
    struct stat earlier;
    if (lstat(output->path, &earlier) == 0 && S_ISDIR(earlier.st_mode))
        return problem_set(&film->problem, 0, "cannot write %s: it is a folder", output->path);
    const char *draft = arena_printf(&film->arena, "%s.%d.part", output->path, (int)getpid());
    FILE *file = fopen(draft, "we");
    if (file == NULL)
        return cannot_write(film, output->path);
    fclose(file);
    output->draft = draft;
    return true;
}

static void end_output(Film *film, const Output *output)
{
    if (!film->problem.found && rename(output->draft, output->path) != 0)
        cannot_write(film, output->path);
    if (film->problem.found && output->draft != NULL)
        unlink(output->draft);
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)status, (void)type, (void)place;
    remove(path);
    return 0;
}

static bool make_film(Film *film, Offline *offline)
{
    const char *temporary = getenv("TMPDIR");
    char *folder = arena_printf(&film->arena, "%s/gestus-film-XXXXXX",
                                temporary != NULL && *temporary != '\0' ? temporary : "/tmp");
    child_catch_signals();
    if (mkdtemp(folder) == NULL)
        return cannot_write(film, folder);
    FilmJob *job = &film->job;
    job->tools = &film->tools;
    job->settings = offline->settings;
    job->folder = folder;
    job->look = film->look.json.bytes;
    if ((isnan(offline->seconds) || check_length(film, offline->seconds)) && begin_output(film, &film->movie) &&
        begin_output(film, &film->table) && play(film, offline) && write_sound_and_table(film)) {
        job->out = film->movie.draft;
        film_encode(job, &film->problem);
    }
    end_output(film, &film->movie);
    end_output(film, &film->table);
    if (job->messages != NULL)
        fclose(job->messages);
    nftw(folder, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
    return !film->problem.found;
}

static bool read_flags(Film *film, const Arguments *arguments)
{
    const char *out = arguments->flags[FLAG_OUT_FILM], *csv = arguments->flags[FLAG_CSV];
    if (out == NULL || !path_has_extension(out, ".mp4"))
        return usage_error(arguments, "expected --out FILE.mp4");
    if (csv != NULL && !path_has_extension(csv, ".csv"))
        return usage_error(arguments, "--csv takes a .csv file, not \"%s\"", csv);
    film->movie.path = out;
    film->table.path = csv != NULL ? csv : arena_printf(&film->arena, "%s.csv", path_stem(&film->arena, out));
    film->strict = arguments->flags[FLAG_STRICT] != NULL;
    uint64_t fps = USUAL_FPS;
    double from = 0;
    bool read = flag_seconds(arguments, FLAG_FROM, &from) &&
                flag_integer(arguments, FLAG_FILM_FPS, 1, MOST_FPS, &fps) && film_look_read(&film->look, arguments);
    film->job.fps = (int)fps;
    film->job.first_frame = (int64_t)floor(from * (double)fps + 1e-6);
    return read;
}

static bool read_recorded_avatar(Film *film, const Offline *offline, const char *path)
{
    Problem problem = {0};
    if (path != NULL && offline->script.recording.epoch != NULL)
        film->job.avatar = avatar_file_read(path, &problem);
    if (problem.found)
        print_problem(stderr, path, &problem);
    return !problem.found;
}

int command_film(const Arguments *arguments)
{
    Film film = {0};
    Offline offline = {0};
    int status = read_flags(&film, arguments) ? offline_open(&offline, arguments) : EXIT_USAGE;
    if (status == 0 && !read_recorded_avatar(&film, &offline, arguments->flags[FLAG_AVATAR]))
        status = EXIT_FAILURE;
    if (status == 0 && !outputs_are_allowed(film.movie.path, film.table.path))
        status = EXIT_USAGE;
    if (status == 0 && !(film_tools_find(&film.tools) && make_film(&film, &offline)))
        status = EXIT_FAILURE;
    if (film.problem.found)
        complain("%s is not made: %s", film.movie.path, film.problem.message);
    offline_close(&offline);
    avatar_file_release(film.job.avatar);
    film_tools_free(&film.tools);
    film_look_free(&film.look);
    mixer_free(&film.mixer);
    cues_free(&film.cues);
    arena_free(&film.arena);
    return status;
}
