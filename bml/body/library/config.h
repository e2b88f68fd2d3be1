/* The body's settings and its library of movements, as read from the config. Angles are radians. */
#ifndef GESTUS_BODY_CONFIG_H
#define GESTUS_BODY_CONFIG_H

#include "bml/body/anatomy/arm_solve.h"
#include "bml/body/body.h"
#include "bml/body/motion/player.h"

enum { MOST_KEYS = 10, MANNER_COUNT = MANNER_SPEAKING + 1 };

/* The start of every entry of the library. */
typedef struct {
    const char *name;
    const char **aliases; /* NULL-terminated */
} Named;

typedef struct {
    const Named **entries; /* some or all may belong to another config */
    size_t count;
} Library;

typedef struct {
    Named named;
    float angles[SHAPE_SIZE];
} HandShape;

typedef enum { AIMS_NOTHING, AIMS_ARM, AIMS_FINGER } Aims;

typedef struct Gesture {
    Named named;
    Hands hands;
    Aims aims;
    bool reaches; /* it plays as a reach that touches its target, unless that is a person */
    vec3s toward; /* left, up and forward: where it aims with no target; or zero */
    vec3s growth; /* arm lengths by which the stroke moves at twice the amount */
    bool has_growth;
    float phases[PHASE_COUNT];
    int repeat, key_count;
    ArmPose keys[MOST_KEYS];     /* ready, stroke, and those that follow */
    Library types;               /* of Gesture */
    const struct Gesture *other; /* what the left hand does when both play, if not the same; or NULL */
} Gesture;

/* A line of the gesture map. A criterion that is NULL, or HANDS_ANY, suits every query. */
typedef struct {
    const char *type, *style, *emotion;
    Hands hands;
    const Named *posture;
    const Gesture *gesture; /* NULL if it names a clip instead */
    const char *clip;
} Mapping;

typedef struct {
    Named named; /* the lexeme */
    Mapping *items;
    size_t count;
} Mappings;

typedef struct {
    Named named;
    float amount, speed, width; /* factors */
    float lift;                 /* in arm lengths */
    float elbow;
} GestureStyle;

typedef struct {
    bool first; /* of the mappings that suit a query, instead of any */
    bool additive, cut_in, auto_transition;
    float transition, longest_hold; /* seconds */
    const GestureStyle *style;      /* or NULL */
    unsigned noise_channels[SIDE_COUNT];
    float noise_frequency, noise_scale;
} GestureSettings;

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
    unsigned slots;               /* a bit for each that it speaks of */
    uint64_t sources[SLOT_COUNT]; /* the name_code of the stance or pose that each came from */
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

/* The hand shapes that talking hands move among. */
typedef enum { TALK_LOOSE, TALK_RELAXED, TALK_OPEN, TALK_SPREAD, TALK_CUPPED, TALK_FINGER, TALK_SHAPES } TalkShape;

struct BodyConfig {
    Arena arena;
    Build build;
    const struct Physique *physique; /* an avatar's, which replaces the build; or NULL */
    const Figure *figure;            /* of either */
    Library shapes, gestures, head_moves, stances, poses, gesture_map, styles;
    GestureSettings gesturing;
    const Attitude *standing;
    const HeadMove *nod;
    const HandShape *talk_shapes[TALK_SHAPES];
    GazeSettings gaze;
    AmbientSettings ambient;
    WalkSettings walking;
};

/* By name or else by alias. NULL if there is none, with the problem set if there is one to set. */
const void *library_find(const Library *library, const char *name, const char *what, Problem *problem);

/* The entry that the string at `key` names. NULL if there is no such key; or no such entry, which fails the reading. */
const void *library_read_reference(const JsonAt *parent, const char *key, const Library *library, const char *what);

/* Stands for an entry's name where that may outlive its config. */
static inline uint64_t name_code(const Named *named)
{
    return random_derive(0, named->name);
}

typedef void EntryReader(BodyConfig *config, const JsonAt *at, void *entry);

/* Reads the object at `key`, whose entries have `size` bytes. Those that an overlay has left alone are borrowed from
 * `lender`, unless that is NULL. */
Library library_read(BodyConfig *config, const JsonAt *parent, const char *key, size_t size, EntryReader *read,
                     const Library *lender);

/* Fills all the config's libraries. `lender` has none if there is nothing to borrow. */
bool libraries_read(BodyConfig *config, const BodyConfig *lender, const JsonAt *root);

/* Reads the styles, the gesture map and the settings, which name entries of the other libraries. */
bool gesturing_read(BodyConfig *config, const BodyConfig *lender, const JsonAt *root);

/* Sets the bits of each arm's channels that move a joint, by our name for it or SmartBody's. `problem` may be NULL. */
bool hold_noise_select(const char *joint, unsigned *channels, Problem *problem);

#endif
