/* What each driver gives, which is all that the rest of the body sees of it.
 *
 * Animation comes as poses. Procedural motion comes as a few channels, which are far cheaper to add up, and which the
 * blend turns into one pose. Angles are radians. */
#ifndef GESTUS_BODY_PIPELINE_LAYERS_H
#define GESTUS_BODY_PIPELINE_LAYERS_H

#include "bml/body/pipeline/act.h"

typedef enum { REGION_LEGS, REGION_SPINE, REGION_HEAD, REGION_EYES, REGION_ARM, REGION_COUNT = REGION_ARM + 2 } Region;

/* A bit for each that a stance or a walk takes. */
enum { STANCE_REGIONS = 1U << REGION_LEGS | 1U << REGION_SPINE | 3U << REGION_ARM };

/* Seconds: the quickest change from one animation to another that is not a jolt. */
#define LEAST_BLEND 0.35F

typedef struct {
    bool still;     /* the last step changed nothing */
    unsigned posed; /* a bit for each Region that it has taken from an animation */
    Spring balance, brace;
    float drop, back, recline;
    float upright; /* 1 when standing */
    float channels[POSTURE_CHANNELS];
    bool holds_arm[SIDE_COUNT];     /* a pose says where it is */
    float seconds, elapsed;         /* of the change that is under way */
    float rest_seconds[SIDE_COUNT]; /* not 0 in the step in which an arm's rest changes: the time to reach it in */
    PropRef seat;                   /* that it is on, or is sitting down on */
    FootPlace feet[SIDE_COUNT];
    Key rests[SIDE_COUNT];
} PostureLayer;

enum { ARM_NOISES = 3 };

typedef struct {
    float breath; /* from -1, breathed out, to 1 */
    float hips_aside, hips_ahead, lean;
    vec3s head;
    float arms, arm_noise[SIDE_COUNT][ARM_NOISES];
} AmbientLayer;

/* How the trunk and head are carried in a conversation, and between them. Lengths are in legs. */
typedef struct {
    float hips_aside, hips_ahead, hips_drop, hips_pitch, hips_roll, hips_turn;
    vec3s chest; /* lean, turn and tilt */
    vec3s head;  /* down, left and tilt */
    float shoulders;
} TalkLayer;

/* What a reach adds to the channels of the same names. */
typedef struct {
    bool bends; /* else the rest is not to be read */
    float hips_ahead, hips_drop, hips_pitch;
    vec3s chest;
} ReachLayer;

/* Where a talking hand is, whenever no gesture has it. */
typedef struct {
    float raised; /* from 0, at the posture's rest, to 1, at `key` */
    Key key;
} TalkHandLayer;

/* Radians a second. */
#define SACCADE_SPEED 8.0F

/* The lanes of a turn. Those of the head include the spine's. */
enum { GAZE_HEAD_YAW, GAZE_HEAD_PITCH, GAZE_SPINE_YAW, GAZE_SPINE_PITCH };

typedef struct {
    Look holding; /* the look that has the head, which outlasts its act by the debounce; not set if there is none */
    float take_seconds;
    bool turns_spine;
    bool idle;  /* the eyes have neither a look nor a pointing to follow */
    bool snaps; /* they are on their goal at once */
    Springs turn;
    Spring low_share, nearness, engaged;
    float turn_wish;   /* of the feet */
    vec3s goal, focus; /* of the eyes, in the scene: a direction and a point */
    void *target;      /* the owner of the Aim that a look has them on, or NULL */
    float dart[2];
} GazeLayer;

typedef struct {
    Limiters turn; /* down, left and tilt */
    bool still;
} HeadLayer;

typedef struct {
    const BodyAct *act;          /* the gesture that has the arm, or NULL */
    bool still, struck;          /* struck: that gesture has made its stroke */
    bool reaches : 1, bends : 1; /* the reach driver has the arm, and needs the trunk and legs for it */
    bool occupied;               /* by a prop or a reach, so that it cannot gesture */
    float seconds_left;          /* of the move that is under way */
    float retract_seconds;       /* in which it leaves its last gesture */
    float twist_wish, turn_wish; /* of the spine and of the feet, to reach a target */
    vec3s aim;                   /* the target, in the arm's own frame */
    const Aim *sought;           /* what a reach is on its way to, or NULL */
    Limiters torso, head;        /* the channels from ARM_TORSO, and from ARM_HEAD */
    Key key;
} ArmLayer;

static inline bool arm_points(const ArmLayer *arm)
{
    return arm->act != NULL && arm->act->gesture.aims == AIMS_FINGER;
}

/* What the legs have to reach, in lanes by Side. */
typedef struct {
    Rotations rotations;
    Points places; /* the ankles, and then the way that each knee's hinge lies */
    versors toes[SIDE_COUNT], heading;
} Ankles;

typedef struct {
    vec3s position, velocity;
    float heading, turn_speed;
    float facing;       /* the heading, when nothing turns it for a while */
    const BodyAct *act; /* or NULL */
    bool travelling;
    bool still; /* it stands, and so did in the last step: nothing here changes until something is asked of it */
    float pace; /* 0 when still, to 1 at a walk */
    float lift; /* of both feet together, each from 0 to 1 */
    Spring running, stepping, sway, stride;
    Ankles ankles;
} WalkLayer;

/* Some joints of a pose, each with a weight. */
typedef struct {
    Pose pose;
    float weights[JOINT_COUNT], root_weight;
} PoseLayer;

void pose_layer_clear(PoseLayer *layer);
void pose_layer_add_joint(PoseLayer *layer, int joint, versors rotation, float weight);
void pose_layer_add_root(PoseLayer *layer, vec3s root, float weight);

/* By how much an animation moves the place where the body stands, in one step. */
typedef struct {
    bool any;
    vec3s by;
    float turn;
} RootMotion;

/* What the procedural drivers need to know of the clips and of a streamed base. */
typedef struct {
    bool active;                          /* there is either */
    bool rooted;                          /* a renderer streams the hips, and so decides where the character is */
    bool plays_clip;                      /* as a behavior */
    float streamed_arms[SIDE_COUNT];      /* the weight of each in the stream */
    float head_weight, head_direction[2]; /* how far an animation has the head, and its yaw and pitch from the facing */
    double eyes_moved;
} AnimationLayer;

typedef struct {
    AnimationLayer animation;
    GazeLayer gaze;
    WalkLayer walk;
    AmbientLayer ambient;
    TalkLayer talk;
    ReachLayer reach;
    HeadLayer head;
    TalkHandLayer talk_hands[SIDE_COUNT];
    ArmLayer arms[SIDE_COUNT];
    PostureLayer posture;
} Layers;

static inline TalkLayer talk_and_reach(const Layers *layers)
{
    TalkLayer sum = layers->talk;
    if (layers->reach.bends) {
        sum.hips_ahead += layers->reach.hips_ahead;
        sum.hips_drop += layers->reach.hips_drop;
        sum.hips_pitch += layers->reach.hips_pitch;
        sum.chest = glms_vec3_add(sum.chest, layers->reach.chest);
    }
    return sum;
}

#endif
