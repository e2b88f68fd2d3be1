/* Private: the face's settings and library, with every name resolved. */
#ifndef GESTUS_FACE_CONFIG_H
#define GESTUS_FACE_CONFIG_H

#include "bml/base/overlay.h"
#include "bml/base/setting.h"
#include "bml/face/shapes.h"

/* Seconds. */
#define SHORTEST_CYCLE 0.1

/* What one emote does to one shape or bone. */
typedef struct {
    int target; /* a shape, or a joint */
    bool bone;
    bool persistent; /* its shape stays driven once it has played */
    vec3 max;        /* a shape's weight comes first; a bone's is a rotation vector */
    float delay, on, hold, off;
} Component;

typedef struct {
    const Component *items;
    size_t count;
} Components;

typedef struct {
    const char **items;
    size_t count;
} Aliases;

/* How one playing of an emote differs from the next. */
typedef struct {
    bool varies_hold;
    float holds[2];     /* the range of seconds */
    float least_extent; /* 1 if it does not vary */
} EmoteVariation;

typedef enum { POOL_RANDOM, POOL_EMPHASIS, POOL_ALWAYS_FIRED, POOL_COUNT } PoolKind;

enum { MOST_FACE_ENTRIES = 1024, MOST_IN_POOL = 64, MOST_RANDOM_POOLS = 16 };

typedef struct {
    uint16_t *emotes; /* places among the config's */
    int count;
    int per_cycle;
    float chance;
} Pool;

typedef struct {
    const char *name;
    uint64_t key;
    bool ambient; /* nobody asked for its pools */
    EmoteVariation variation;
    Pool pools[POOL_COUNT];
    bool plays_random, per_emote_chance;
    float interval[2];
    float emphasis_bias;
} Emoter;

typedef struct {
    const char *emoter, *name;
    Aliases aliases;
    uint64_t key; /* the same for the same names in any config */
    Components components;
    float least_amount;
    EmoteVariation variation;
    bool pooled[POOL_COUNT];
    double period; /* of its repeater; 0 if it has none */
    double first_cycle, repeater_delay;
    uint64_t fingerprint; /* of a repeater's definition */
} Emote;

typedef struct {
    const char *name;
    Aliases aliases;
    uint64_t key;
    Components components;
} Emotion;

/* A fade is given as the share of the way that a spring leaves after each tick. */
typedef struct {
    float amount, fade;
} LineSettings;

typedef struct {
    bool enabled, times_out, left_if_interrupted;
    float strength, drift, drift_interval[2], flicker_chance, hold_duration;
    float settle, fade_out;
} MoodSettings;

typedef struct {
    Feeling feeling;
    float weight;
} PaletteEntry;

typedef struct {
    PaletteEntry *entries;
    size_t count; /* 0 if it is switched off */
    float cycle[2], bones;
    float fade_in, crossfade, fade_out;
    float dip_seconds; /* between two playings of one emotion */
    bool replaces_mood;
} Palette;

typedef struct {
    const Emoter *emoter; /* or NULL */
    float trigger, update_delay;
} EmphasisLink;

/* What moves shapes. Each can be kept off some. */
typedef enum {
    DRIVER_SPEECH,
    DRIVER_EMPHASIS,
    DRIVER_RANDOM,
    DRIVER_EMOTES,
    DRIVER_EMOTIONS,
    DRIVER_DEMEANORS,
    DRIVER_RESTING_FACE,
    DRIVER_LIDS,
    FACE_DRIVER_COUNT
} FaceDriver;

typedef struct {
    bool any, shapes[SHAPE_SLOTS];
} ShapeMask;

/* A lexeme or an action unit. */
typedef struct {
    const char *name;
    int action_unit;
    Components sides[3]; /* by FaceSide */
} Expression;

typedef struct {
    float amount;
    Components jaw, rounding, visemes[VISEME_COUNT];
} LipSettings;

typedef struct {
    float per_minute, gaze_shift_chance;
    float close, hold, open;
} BlinkSettings;

typedef struct {
    float amount, drift, emphasis_amount;
    Components shapes, emphasis;
} RestSettings;

/* A list with no capacity is the lender's. */
struct FaceConfig {
    LIST(Emoter) emoters;
    LIST(Emote) emotes;
    LIST(Emotion) emotions;
    const Emoter *random_emoters[MOST_RANDOM_POOLS];
    int random_emoter_count;
    EmphasisLink emphasis;
    LineSettings line;
    MoodSettings mood;
    Palette palettes[FACE_STATE_COUNT];
    ShapeMask kept_off[FACE_DRIVER_COUNT], persistent;
    LIST(Expression) lexemes, action_units;
    LIST(ShapeName) own_shapes;
    LipSettings lips;
    BlinkSettings blink;
    RestSettings rest;
    float lid_follow;
    const FaceConfig *lender; /* or NULL */
    Arena arena;
};

/* Whether what the lender read at this place holds for the config too. */
static inline bool face_borrows(const FaceConfig *config, const JsonAt *at)
{
    return config->lender != NULL && overlay_borrows(at);
}

/* An object of weights by shape name. */
Components face_read_shapes(FaceConfig *config, const JsonAt *at);

/* A shortest and a longest time, as two numbers of seconds. */
void face_read_range(const JsonAt *at, const char *key, float *range);

/* In this order, since each may name what those before it define. */
void face_read_library(FaceConfig *config, const JsonAt *root);
void face_read_emphasis(FaceConfig *config, const JsonAt *root);
void face_read_feelings(FaceConfig *config, const JsonAt *root);

/* An emoter's settings, and then, once the config ends with its emotes, its pools. */
Emoter face_read_emoter(FaceConfig *config, const JsonAt *at);
void face_fill_pools(FaceConfig *config, Emoter *emoter, size_t first_emote, const JsonAt *at);

/* These return NULL, with the problem set, if the name is unknown. A later entry hides an earlier one of the same name,
 * so users' own come before the defaults. */
const Emote *library_find_emote(const FaceConfig *config, const char *emoter, const char *name, Problem *problem);

const Emotion *library_find_emotion(const FaceConfig *config, const char *name, Problem *problem);

/* NULL if the config has none with this key. */
const Emotion *library_emotion_by_key(const FaceConfig *config, uint64_t key);

/* Gives the components of the part, and the least amount that they may be played with. */
const Components *library_find_part(const FaceConfig *config, const ExpressionPart *part, float *least_amount,
                                    Problem *problem);

#endif
