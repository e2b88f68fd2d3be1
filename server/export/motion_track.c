#include "server/export/motion_track.h"

#include <stdlib.h>
#include <string.h>

const MotionFormat MOTION_FORMATS[] = {{".glb", motion_track_write_glb, FACE_SET_ARKIT},
                                       {".vrma", motion_track_write_vrma, FACE_SET_VRM},
                                       {".bvh", motion_track_write_bvh, FACE_SET_ARKIT}};

/* A `set` may bring new shapes, or put them in another order. -1 if there is no room. */
static int column_of(MotionTrack *motion, const char *name, int likely)
{
    if (likely < motion->shape_count && strcmp(motion->shapes[likely], name) == 0)
        return likely;
    for (int column = 0; column < motion->shape_count; column++)
        if (strcmp(motion->shapes[column], name) == 0)
            return column;
    if (motion->shape_count == MOST_SHAPES)
        return -1;
    motion->shapes[motion->shape_count] = arena_string(&motion->arena, name);
    return motion->shape_count++;
}

static void capture(MotionTrack *motion, const CharacterView *character)
{
    WireFrame frame;
    wire_frame_capture(&frame, character, motion->face);
    motion->after = (WireFrame){.pose = frame.pose, .shape_count = MOST_SHAPES};
    for (int shape = 0; shape < frame.shape_count; shape++) {
        int column = column_of(motion, face_shape_name(character->face, motion->face, shape), shape);
        if (column >= 0)
            motion->after.weights[column] = frame.weights[shape];
    }
    motion->skeleton = *character->skeleton;
    if (character->avatar == NULL) {
        motion->avatar = motion->avatar_id = NULL;
    } else if (motion->avatar == NULL || strcmp(motion->avatar, character->avatar) != 0) {
        motion->avatar = arena_string(&motion->arena, character->avatar);
        motion->avatar_id = arena_string(&motion->arena, character->avatar_id);
    }
}

bool motion_track_follow(MotionTrack *motion, const Scene *scene, double last_time)
{
    if (motion->character == NULL && scene_character_count(scene) > 0)
        motion->character = arena_string(&motion->arena, scene_character(scene, 0)->name);
    const CharacterView *character = motion->character != NULL ? scene_character_named(scene, motion->character) : NULL;
    bool first = motion->after.shape_count == 0;
    if (character == NULL && first)
        return true;
    motion->before = motion->after;
    if (character != NULL && (first || !character->frozen))
        capture(motion, character);
    if (first)
        motion->before = motion->after;

    int64_t end = wire_frames_due(scene_next_tick(scene) - 1, motion->fps).end;
    for (int64_t number = (int64_t)motion->frames.count; number < end && (double)number / motion->fps <= last_time;
         number++) {
        motion->overflowed = number == MOTION_TRACK_MOST_FRAMES;
        if (motion->overflowed)
            return false;
        WireFrame frame;
        wire_frame_resample(&frame, &motion->before, &motion->after, number, motion->fps);
        LIST_ADD(motion->frames) = frame;
    }
    return true;
}

void motion_track_free(MotionTrack *motion)
{
    free(motion->frames.items);
    arena_free(&motion->arena);
}
