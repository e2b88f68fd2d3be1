#include "server/export/reel.h"

#include <stdlib.h>
#include <string.h>

const MotionFormat MOTION_FORMATS[] = {{".glb", reel_write_glb, FACE_SET_ARKIT},
                                       {".vrma", reel_write_vrma, FACE_SET_VRM},
                                       {".bvh", reel_write_bvh, FACE_SET_ARKIT}};

/* A `set` may bring new shapes, or put them in another order. -1 if there is no room. */
static int column_of(Reel *reel, const char *name, int likely)
{
    if (likely < reel->shape_count && strcmp(reel->shapes[likely], name) == 0)
        return likely;
    for (int column = 0; column < reel->shape_count; column++)
        if (strcmp(reel->shapes[column], name) == 0)
            return column;
    if (reel->shape_count == MOST_SHAPES)
        return -1;
    reel->shapes[reel->shape_count] = arena_string(&reel->arena, name);
    return reel->shape_count++;
}

static void capture(Reel *reel, const CharacterView *character)
{
    WireFrame frame;
    wire_frame_capture(&frame, character, reel->face);
    reel->after = (WireFrame){.pose = frame.pose, .shape_count = MOST_SHAPES};
    for (int shape = 0; shape < frame.shape_count; shape++) {
        int column = column_of(reel, face_shape_name(character->face, reel->face, shape), shape);
        if (column >= 0)
            reel->after.weights[column] = frame.weights[shape];
    }
    reel->skeleton = *character->skeleton;
}

bool reel_follow(Reel *reel, const Scene *scene, double last_time)
{
    if (reel->character == NULL && scene_character_count(scene) > 0)
        reel->character = arena_string(&reel->arena, scene_character(scene, 0)->name);
    const CharacterView *character = reel->character != NULL ? scene_character_named(scene, reel->character) : NULL;
    bool first = reel->after.shape_count == 0;
    if (character == NULL && first)
        return true;
    reel->before = reel->after;
    if (character != NULL && (first || !character->frozen))
        capture(reel, character);
    if (first)
        reel->before = reel->after;

    int64_t end = wire_frames_due(scene_next_tick(scene) - 1, reel->fps).end;
    for (int64_t number = (int64_t)reel->frames.count; number < end && (double)number / reel->fps <= last_time;
         number++) {
        reel->overflowed = number == REEL_MOST_FRAMES;
        if (reel->overflowed)
            return false;
        WireFrame frame;
        wire_frame_resample(&frame, &reel->before, &reel->after, number, reel->fps);
        LIST_ADD(reel->frames) = frame;
    }
    return true;
}

void reel_free(Reel *reel)
{
    free(reel->frames.items);
    arena_free(&reel->arena);
}
