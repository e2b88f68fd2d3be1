#include "server/export/export.h"

#include <stdlib.h>
#include <string.h>

/* A character's frames at the last two ticks. */
typedef struct {
    char *name;
    int64_t tick; /* of `after` */
    WireFrame before, after;
} Track;

struct JsonLines {
    FILE *file;
    const char *scene, *epoch;
    bool served, overlays;
    int fps;
    FaceSet face;
    Text line;
    LIST(Track) tracks; /* by character index */
};

static void end_line(JsonLines *lines)
{
    text_put(&lines->line, "\n");
    fwrite(lines->line.bytes, 1, lines->line.length, lines->file);
    text_clear(&lines->line);
}

JsonLines *json_lines_begin(FILE *file, const char *scene, const char *epoch, bool served, int fps, FaceSet face)
{
    JsonLines *lines = memory_zeroed(1, sizeof *lines);
    *lines = (JsonLines){.file = file, .scene = scene, .epoch = epoch, .served = served, .fps = fps, .face = face};
    wire_hello(&lines->line, scene, epoch, fps, 0);
    end_line(lines);
    return lines;
}

void json_lines_add_overlays(JsonLines *lines)
{
    lines->overlays = true;
}

void json_lines_message(JsonLines *lines, const Scene *scene, const Message *message)
{
    Text url = {0};
    if (message->type == MESSAGE_SPEECH && lines->served)
        speech_url(&url, lines->scene, lines->epoch, message->audio);
    const CharacterView *changed =
        message->type == MESSAGE_CHARACTER ? scene_character_named(scene, message->character) : NULL;
    if (changed != NULL)
        wire_character(&lines->line, changed, lines->face);
    if (changed != NULL || wire_message_json(&lines->line, message, url.bytes))
        end_line(lines);
    text_free(&url);
}

/* Brings the character's track to `index`: when one leaves the scene, others move. */
static Track *find_track(JsonLines *lines, size_t index, const char *name)
{
    size_t at = index;
    while (at < lines->tracks.count && strcmp(lines->tracks.items[at].name, name) != 0)
        at++;
    if (at == lines->tracks.count)
        LIST_ADD(lines->tracks) = (Track){.name = memory_copy_string(name), .tick = INT64_MIN};
    if (at != index) {
        Track displaced = lines->tracks.items[index];
        lines->tracks.items[index] = lines->tracks.items[at];
        lines->tracks.items[at] = displaced;
    }
    return &lines->tracks.items[index];
}

static void advance_track(Track *track, const CharacterView *character, const JsonLines *lines, int64_t tick)
{
    track->before = track->after;
    wire_frame_capture(&track->after, character, lines->face);
    if (lines->overlays)
        wire_frame_capture_overlay(&track->after, character);
    if (track->tick != tick - 1)
        track->before = track->after;
    track->tick = tick;
}

void json_lines_frames(JsonLines *lines, const Scene *scene, double last_time)
{
    int64_t tick = scene_next_tick(scene) - 1;
    size_t count = scene_character_count(scene);
    for (size_t i = 0; i < count; i++) {
        const CharacterView *character = scene_character(scene, i);
        Track *track = find_track(lines, i, character->name);
        if (!character->frozen)
            advance_track(track, character, lines, tick);
    }
    FrameRange due = wire_frames_due(tick, lines->fps);
    for (int64_t number = due.first; number < due.end && (double)number / lines->fps <= last_time; number++) {
        for (size_t i = 0; i < count; i++) {
            const Track *track = &lines->tracks.items[i];
            if (track->tick != tick)
                continue;
            WireFrame frame;
            wire_frame_resample(&frame, &track->before, &track->after, number, lines->fps);
            wire_frame_json(&lines->line, &frame, scene_character(scene, i), lines->face, (double)number / lines->fps);
            end_line(lines);
        }
    }
}

void json_lines_end(JsonLines *lines)
{
    for (size_t i = 0; i < lines->tracks.count; i++)
        free(lines->tracks.items[i].name);
    free(lines->tracks.items);
    text_free(&lines->line);
    free(lines);
}
