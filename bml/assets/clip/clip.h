/* Recorded motion in our own rig. A clip is immutable and counted, so characters and threads may share one. */
#ifndef GESTUS_ASSETS_CLIP_CLIP_H
#define GESTUS_ASSETS_CLIP_CLIP_H

#include "bml/base/base.h"
#include "bml/rig/rig.h"

/* A set of joints: bit N is joint N. */
typedef uint64_t ClipJoints;

#define CLIP_JOINT(joint) ((ClipJoints)1 << (joint))
#define CLIP_JOINTS(first, last) (CLIP_JOINT((last) + 1) - CLIP_JOINT(first))
#define CLIP_WHOLE_BODY (CLIP_JOINT(JOINT_COUNT) - 1)
#define CLIP_LEFT_LEG CLIP_JOINTS(JOINT_UPPER_LEG, JOINT_TOES)
#define CLIP_LOWER_BODY (CLIP_JOINT(JOINT_HIPS) | CLIP_LEFT_LEG | CLIP_LEFT_LEG << JOINTS_PER_SIDE)
#define CLIP_UPPER_BODY (CLIP_WHOLE_BODY & ~CLIP_LOWER_BODY)

enum {
    CLIP_POINTS = 7, /* start, ready, strokeStart, stroke, strokeEnd, relax, end */
    CLIP_MOST_SHAPES = 128,
};

/* Evenly spaced frames: the first is at 0 and the last at `seconds`. */
typedef struct {
    size_t frame_count;        /* at least 1 */
    float seconds;             /* more than 0 */
    ClipJoints joints;         /* those that it drives */
    const float *rotations;    /* x y z w of each of JOINT_COUNT joints, for each frame; as in a Pose */
    const float *hips;         /* x y z for each frame, in heights of the hips; NULL stays at 0 1 0 */
    const float *look;         /* radians to the left and up, in the head, for each frame; or NULL */
    size_t shape_count;        /* at most CLIP_MOST_SHAPES */
    const char *const *shapes; /* the names of face shapes or expressions */
    const float *weights;      /* `shape_count` for each frame */
    const float *marks;        /* seconds of the five inner points, of which ready and relax may be NAN; or NULL */
    bool loops;
    const char *warning; /* why it does not move as its file does; or NULL */
} ClipData;

typedef struct Clip Clip;

/* Copies the data. The caller holds the one reference. */
const Clip *clip_create(const ClipData *data);

/* Both accept NULL. */
const Clip *clip_retain(const Clip *clip);
void clip_release(const Clip *clip);

float clip_seconds(const Clip *clip);
ClipJoints clip_joints(const Clip *clip);

/* Why it does not move as its file does; or NULL. */
const char *clip_warning(const Clip *clip);

/* Whether it is meant to repeat when it has more time than it takes. */
bool clip_loops(const Clip *clip);

/* The seconds of its CLIP_POINTS sync points, from 0 to clip_seconds. Unmarked, they leave a short blend at each end
 * and put the stroke in the middle. */
const float *clip_points(const Clip *clip);
bool clip_is_marked(const Clip *clip);

/* ---- Sampling allocates nothing. A time outside the clip is clamped, or with `loop` wraps round; a looped clip is
 * bent towards its first frame as it ends, so that it has no seam and no net travel. ---- */

/* Sets the joints that it drives, and leaves the others. If it drives the hips, it sets the root too: for a character
 * that stands at the origin and faces +Z. */
void clip_sample(const Clip *clip, const Skeleton *skeleton, double time, bool loop, Pose *pose);

/* Radians to the left and up, in the head. False if the clip has no gaze. */
bool clip_sample_look(const Clip *clip, double time, bool loop, float look[2]);

size_t clip_shape_count(const Clip *clip);
const char *clip_shape_name(const Clip *clip, size_t shape);

/* Fills clip_shape_count weights, each 0 to 1. */
void clip_sample_shapes(const Clip *clip, double time, bool loop, float *weights);

/* ---- Importing BVH, glTF and VRMA. Nothing here reads a file. ---- */

enum { CLIP_MOST_FILE_BYTES = 64 << 20, CLIP_MOST_SECONDS = 600 };

typedef struct {
    const char *bytes;
    size_t length;
} ClipBytes;

/* Zeroed takes all of the file's first animation. Times are seconds in the file. */
typedef struct {
    const char *animation;
    double from, to;    /* `to` is 0 for the end */
    const float *marks; /* as in ClipData */
    ClipJoints left_out;
    bool loops;
    bool exact;                     /* keep even what no body can do */
    const char *bones[JOINT_COUNT]; /* the file's name for a joint, where it should not be guessed */

    /* Gives a buffer that a .gltf keeps in another file, to last as long as the import; or sets the problem. */
    bool (*find_buffer)(void *context, const char *path, ClipBytes *buffer, Problem *problem);
    void *context;
} ClipImport;

/* The format is told from the bytes. NULL, with the problem set, if they are no humanoid's motion. */
const Clip *clip_import(ClipBytes file, const ClipImport *import, Problem *problem);

/* The paths, relative to the file, that importing it will ask `find_buffer` for; NULL-terminated. */
const char *const *clip_buffer_paths(ClipBytes file, Arena *arena);

/* ---- The config's clips: immutable. "clips" names them, and "clipFiles" holds their files in base64. ---- */

typedef struct ClipLibrary ClipLibrary;

/* Keeps nothing of the document. NULL, with the problem set, if it is wrong. */
ClipLibrary *clip_library_read(const JsonAt *root);
void clip_library_free(ClipLibrary *library);

/* Borrowed. NULL, with the problem set, if there is none. Names are compared by name_matches. */
const Clip *clip_library_find(const ClipLibrary *library, const char *name, Problem *problem);

/* A line for each clip that has a warning, which names the clip and its file; then NULL. Borrowed. */
const char *clip_library_warning(const ClipLibrary *library, size_t index);

/* The key in "clipFiles" of the buffer at `path` beside `file`. */
const char *clip_buffer_key(Arena *arena, const char *file, const char *path);

/* Stricter than base64_decode: the standard alphabet only, and two `=` at most. */
bool clip_base64_decode(Arena *arena, const char *text, ClipBytes *bytes);

#endif
