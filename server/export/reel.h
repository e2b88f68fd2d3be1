/* One character's frames, kept until the end so that they can be written as an animation file. */
#ifndef GESTUS_REEL_H
#define GESTUS_REEL_H

#include "server/export/export.h"

enum { REEL_MOST_FRAMES = 216000 };

/* Frame n is at n / fps seconds. Set the first four members, and zero the rest. */
typedef struct {
    const char *character; /* NULL for the first to appear */
    int fps;
    FaceSet face;
    const char *title; /* of the animation; NULL for the character's name */

    Arena arena;
    Skeleton skeleton;
    const char *shapes[MOST_SHAPES];
    int shape_count;
    LIST(WireFrame) frames; /* weights are in the order of `shapes` */
    WireFrame before, after;
    bool overflowed;
} Reel;

/* Call after each step. A character that is absent or frozen holds its nearest frame. False once the reel is full. */
bool reel_follow(Reel *reel, const Scene *scene, double last_time);
void reel_free(Reel *reel);

/* The reel must have a frame. */
void reel_write_bvh(const Reel *reel, FILE *file);
void reel_write_glb(const Reel *reel, FILE *file);
void reel_write_vrma(const Reel *reel, FILE *file);

typedef struct {
    const char *extension;
    void (*write)(const Reel *reel, FILE *file);
    FaceSet face; /* unless another is asked for */
} MotionFormat;

enum { MOTION_FORMAT_COUNT = 3 };
extern const MotionFormat MOTION_FORMATS[MOTION_FORMAT_COUNT];

#endif
