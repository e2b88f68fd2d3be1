/* The body's settings and its library of movements, as read from the config. Angles are radians. */
#ifndef GESTUS_BODY_CONFIG_H
#define GESTUS_BODY_CONFIG_H

#include "bml/body/body.h"
#include "bml/body/motion.h"

enum { MOST_KEYS = 10, MANNER_COUNT = MANNER_SPEAKING + 1 };

/* A hand shape. Each of the four fingers has two angles: its knuckle, and the joints beyond. */
enum {
    SHAPE_THUMB_ACROSS,
    SHAPE_THUMB_IN,
    SHAPE_THUMB_CURL,
    SHAPE_SPREAD,
    SHAPE_FINGERS,
    SHAPE_SIZE = SHAPE_FINGERS + 8
};

typedef enum {
    LANDMARK_FOREHEAD,
    LANDMARK_MOUTH,
    LANDMARK_CHIN,
    LANDMARK_EAR,
    LANDMARK_SHOULDER,
    LANDMARK_CHEST,
    LANDMARK_BELLY,
    LANDMARK_WAIST,
    LANDMARK_HIP,
    LANDMARK_LAP,
    LANDMARK_COUNT
} Landmark;

/* A pose of the left arm, for any build. Vectors are out, up and forward. */
typedef struct {
    Landmark at;
    vec3s offset;        /* of the palm, in arm lengths */
    float reach;         /* if not 0, the arm's extension; the palm then lies on the line to its place */
    vec3s palm, fingers; /* directions; no `fingers` is a straight wrist */
    float elbow;         /* swung outwards */
    float shrug;
    float swing;   /* how freely it hangs and swings, 0 to 1 */
    vec3s torso;   /* lean, turn and tilt */
    float head[2]; /* down and tilt */
    float shape[SHAPE_SIZE];
} ArmPose;

/* The start of every entry of the library. */
typedef struct {
    const char *name;
    const char **aliases; /* NULL-terminated */
} Named;

typedef struct {
    void *entries;
    size_t count, size;
} Library;

typedef struct {
    Named named;
    float angles[SHAPE_SIZE];
} HandShape;

typedef enum { AIMS_NOTHING, AIMS_ARM, AIMS_FINGER } Aims;

typedef struct {
    Named named;
    Hands hands;
    Aims aims;
    vec3s toward; /* left, up and forward: where it aims with no target; or zero */
    float phases[PHASE_COUNT];
    int repeat, key_count;
    ArmPose keys[MOST_KEYS]; /* ready, stroke, and those that follow */
    Library types;           /* of Gesture */
} Gesture;

/* The head's channels. */
enum { HEAD_DOWN, HEAD_LEFT, HEAD_TILT, HEAD_CHANNELS };

typedef struct {
    Named named;
    float phases[PHASE_COUNT]; /* the follow phase is that of one swing */
    int repeat, key_count;
    vec3s keys[MOST_KEYS];
} HeadMove;

/* The parts of a posture that are set separately. */
typedef enum { SLOT_STANCE, SLOT_TORSO, SLOT_HEAD, SLOT_ARM, SLOT_LEG = SLOT_ARM + 2, SLOT_COUNT = SLOT_LEG + 2 } Slot;

typedef struct {
    float out, forward; /* in leg lengths */
    float turn;
} FootPlace;

/* A stance, or a pose that is laid over one. */
typedef struct {
    Named named;
    unsigned slots; /* a bit for each that it speaks of */
    bool has_arm[SIDE_COUNT];
    float drop, back; /* of the hips, in leg lengths */
    bool lying;
    vec3s torso, head;
    ArmPose arms[SIDE_COUNT];
    FootPlace feet[SIDE_COUNT];
} Attitude;

typedef struct {
    float eye_range, head_range;
    float saccade_size;
    float glances[MANNER_COUNT]; /* a minute */
} GazeSettings;

typedef struct {
    float breaths; /* a minute */
    float breath, sway, head, arms;
    float listening_nods; /* a minute */
} AmbientSettings;

typedef struct {
    float speed, run_speed; /* leg lengths a second */
    float personal_space;
} WalkSettings;

struct BodyConfig {
    Arena arena;
    Build build;
    Library shapes, gestures, head_moves, stances, poses;
    const Attitude *standing;
    const Gesture *pointing;
    const HeadMove *nod;
    GazeSettings gaze;
    AmbientSettings ambient;
    WalkSettings walking;
};

/* By name or else by alias. NULL if there is none, with the problem set if there is one to set. */
const void *library_find(const Library *library, const char *name, const char *what, Problem *problem);

/* Fills the config's five libraries. */
bool libraries_read(BodyConfig *config, const JsonAt *root);

#endif
