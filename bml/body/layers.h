/* What lies under the body's own motion, and how much of each part the body has taken from it.
 *
 * From the bottom: the body at rest, a base clip, a streamed base, postures and walks, clips, then gestures and looks.
 * Ambient motion adds to whatever comes of them. A body that has no base and plays no clip skips all this. */
#ifndef GESTUS_BODY_LAYERS_H
#define GESTUS_BODY_LAYERS_H

#include "bml/body/body.h"
#include "bml/body/motion.h"

/* Seconds: the quickest change from one animation to another that is not a jolt. */
#define LEAST_BLEND 0.35F

/* ---- Fade: a weight that arrives exactly on time, from whatever value and speed it has. ---- */

typedef struct {
    float value, velocity, goal, left;
} Fade;

static inline Fade fade_at(float value)
{
    return (Fade){value, 0, value, 0};
}

/* `seconds` counts from when the goal changes. */
static inline float fade_step(Fade *fade, float goal, float seconds)
{
    if (fade->left == 0 && fade->value == goal)
        return goal;
    if (goal != fade->goal) {
        fade->goal = goal;
        fade->left = seconds;
    }
    if (fade->left < 1.5F * TICK) {
        *fade = fade_at(goal);
        return goal;
    }
    float u = TICK / fade->left, gap = goal - fade->value, carried = fade->velocity * fade->left;
    fade->value = glm_clamp_zo(fade->value + gap * u * u * (3 - 2 * u) + carried * u * (1 - u) * (1 - u));
    fade->velocity = (6 * gap * u + carried * (1 - 3 * u)) * (1 - u) / fade->left;
    fade->left -= TICK;
    return fade->value;
}

/* ---- Ownership ---- */

typedef enum { REGION_LEGS, REGION_SPINE, REGION_HEAD, REGION_EYES, REGION_ARM, REGION_COUNT = REGION_ARM + 2 } Region;

/* A bit for each that a stance or a walk takes. */
enum { STANCE_REGIONS = 1U << REGION_LEGS | 1U << REGION_SPINE | 3U << REGION_ARM };

typedef struct {
    Fade drivers[DRIVER_COUNT];
    Fade posed[REGION_COUNT]; /* by a posture or a walk */
    Fade taken[REGION_COUNT]; /* by a look or a gesture */
    Fade holds;               /* the bone ownership switch */
    Fade small_movements, hands[SIDE_COUNT];
    bool any_posed;
    float presence;
    const vec3 *turns; /* those of the last step */
} Ownership;

/* ---- Sources ---- */

/* Some joints of a pose, each with a weight. */
typedef struct {
    Pose pose;
    float weights[JOINT_COUNT], root_weight;
} Sheet;

/* A streamed rotation, or the root, on its way from steps to a glide. */
typedef struct {
    vec4s given, lead, middle, value;
    double heard;
    float ticks_left; /* in which the lead reaches what was given */
    bool live;
    Fade weight;
} Strand;

enum { STRAND_ROOT = JOINT_COUNT, STRAND_COUNT, CLIP_VOICES = 4, BASE_VOICES = 3 };

/* Where a clip has its hips over the floor, and which way they face. */
typedef struct {
    vec3s at;
    float yaw;
} Footing;

typedef struct {
    const Clip *clip;
    BodyAct *act; /* NULL once it is only fading out */
    ClipJoints joints;
    Fade weight, stance; /* of the upper body, and of the hips and legs, which need time to step */
    float amount;
    Governor time;
    bool travels;
    Footing first, last;
} ClipVoice;

typedef struct {
    const Clip *clip;
    Fade weight;
} BaseVoice;

typedef struct {
    bool active; /* in this step */
    double now;

    Strand strands[STRAND_COUNT];
    bool streaming;
    BaseVoice base_voices[BASE_VOICES]; /* oldest first */
    const Clip *base_clip;
    ClipVoice voices[CLIP_VOICES]; /* oldest first */
    int voice_count;

    Sheet base, clips;
    Overlay overlay;
    Pose under;                           /* as it would be with no gesture, look or ambient motion */
    Placement under_chest;                /* in the scene */
    float head_weight, head_direction[2]; /* how far an animation has the head, and its yaw and pitch from the facing */
    versors eyes_seen;                    /* the animation's left or right eye, when it last moved */
    bool has_eyes;
    double eyes_moved;
} Layers;

static inline float sheets_weight(const Layers *layers, int joint)
{
    return 1 - (1 - layers->base.weights[joint]) * (1 - layers->clips.weights[joint]);
}

/* ---- sheet.c ---- */

void sheet_clear(Sheet *sheet);
void sheet_lay_joint(Sheet *sheet, int joint, versors rotation, float weight);
void sheet_lay_root(Sheet *sheet, vec3s root, float weight);

/* The turn about the vertical, within half a turn of `near`. */
float heading_of(versors hips, float near);

/* Moves the place where the body stands, and its feet with it. */
void body_carry(Body *body, vec3s by, float turn);

/* ---- base.c ---- */

/* Smooths the streamed base, and brings the body to where that stands. */
void stream_step(Body *body);
void stream_lay(Body *body);
bool stream_has_ground(const Layers *layers);

/* ---- clips.c ---- */

void clips_step(Body *body);
void clips_lay(Body *body);
void clips_let_go(Body *body, const BodyAct *act);
void clips_free(Layers *layers);

/* ---- ownership.c ---- */

void drivers_step(Body *body, const BodyMoment *moment);
void ownership_step(Body *body);

/* Fills joints `first` to `end` - 1 of the overlay from the body's own pose. */
void overlay_fill(const Body *body, const Pose *own, int first, int end, Overlay *overlay);
Region region_of(int joint);

/* ---- layers.c ---- */

Layers *layers_need(Body *body);
void layers_begin(Body *body, const BodyMoment *moment);
void layers_gather(Body *body);
void layers_trunk(Body *body, Pose *pose);
void layers_limbs(Body *body, Pose *pose, BodyEyes *eyes);

/* ---- hands.c ---- */

void hand_compensate(const Body *body, Side side, float weight, Pose *pose);

#endif
