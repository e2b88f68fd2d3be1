/* The files that a block may name: those of the speech folder, and uploads. */
#include "server/voice/sources.h"

#include "server/system/system.h"

#include <string.h>
#include <unistd.h>

static bool read_upload(Voices *voices, const char *name, size_t most_bytes, Text *file, Problem *problem)
{
    if (!uploads_read_sound(voices_uploads(voices), name, file))
        return problem_set(problem, 0, "there is no such upload, or it has made way for newer ones");
    return file->length <= most_bytes ||
           problem_set(problem, 0, "the upload is larger than the limit of %zu bytes", most_bytes);
}

bool speech_file_read(const JobTools *tools, const char *name, size_t most_bytes, Text *file, Problem *problem)
{
    if (string_starts_with(name, UPLOAD_PREFIX))
        return read_upload(tools->voices, name, most_bytes, file, problem);
    if (tools->speech_folder == NULL)
        return problem_set(problem, 0, "the config names no server.speechFolder");
    int descriptor = file_open_inside(tools->speech_folder, name);
    if (descriptor < 0)
        return problem_set(problem, 0, "there is no %.128s in the speech folder", name);
    Problem unread = {0};
    bool read = file_read_open(descriptor, most_bytes, file, &unread);
    close(descriptor);
    return read || problem_set(problem, 0, "%.128s: %s", name, unread.message);
}

/* Takes a sound or NULL, and gives it back unless it is past limits.audioSeconds. */
static const Utterance *sound_within_limit(const Utterance *sound, const JobTools *tools, Problem *problem)
{
    if (sound == NULL || voices_allow_length(tools->voices, sound, problem))
        return sound;
    utterance_release(sound);
    return NULL;
}

const Utterance *speech_file_decode(const JobTools *tools, const char *name, Text *warning, Problem *problem)
{
    if (tools->decoded != NULL)
        return utterance_retain(tools->decoded);
    Text file = {0};
    const Utterance *sound = NULL;
    Problem damage = {0};
    if (speech_file_read(tools, name, MOST_SOUND_BYTES, &file, problem))
        sound = voice_worker_decode(tools->voice, &file, tools->timeout, tools->cancel, &damage, problem);
    if (damage.found)
        warning_add(warning, "the audio \"%.128s\" plays only in part: %s", name, damage.message);
    text_free(&file);
    return sound_within_limit(sound, tools, problem);
}

const Utterance *recorded_line_read(const JobTools *tools, const char *name, Text *timing, Text *warning,
                                    Problem *problem)
{
    Arena names = {0};
    const Utterance *sound = speech_file_decode(tools, arena_printf(&names, "%s.wav", name), warning, problem);
    if (sound != NULL &&
        !speech_file_read(tools, arena_printf(&names, "%s.bml", name), MOST_TIMING_BYTES, timing, problem)) {
        utterance_release(sound);
        sound = NULL;
    }
    arena_free(&names);
    return sound;
}
