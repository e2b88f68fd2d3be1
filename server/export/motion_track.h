/* One character's frames, kept until the end so that they can be written as an animation file. */
#ifndef GESTUS_SERVER_EXPORT_MOTION_TRACK_H
#define GESTUS_SERVER_EXPORT_MOTION_TRACK_H

#include "server/export/export.h"

enum { MOTION_TRACK_MOST_FRAMES = 216000 };

/* Frame n is at n / fps seconds. Set the first four members, and zero the rest. */
typedef struct {
    const char *character; /* NULL for the first to appear */
    int fps;
    FaceSet face;
    const char *title; /* of the animation; NULL for the character's name */

    Arena arena;
    Skeleton skeleton;
    const char *avatar, *avatar_id; /* the description of what it wore last, and its id; or NULL */
    const char *shapes[MOST_SHAPES];
    int shape_count;
    LIST(WireFrame) frames; /* weights are in the order of `shapes` */
    WireFrame before, after;
    bool overflowed;
} MotionTrack;

/* Call after each step. A character that is absent or frozen holds its nearest frame. False once the track is full. */
bool motion_track_follow(MotionTrack *motion, const Scene *scene, double last_time);
void motion_track_free(MotionTrack *motion);

/* The track must have a frame. */
void motion_track_write_bvh(const MotionTrack *motion, FILE *file);
void motion_track_write_glb(const MotionTrack *motion, FILE *file);
void motion_track_write_vrma(const MotionTrack *motion, FILE *file);

typedef struct {
    const char *extension;
    void (*write)(const MotionTrack *motion, FILE *file);
    FaceSet face; /* unless another is asked for */
} MotionFormat;

enum { MOTION_FORMAT_COUNT = 3 };
extern const MotionFormat MOTION_FORMATS[MOTION_FORMAT_COUNT];

#endif
