/* What a body and its acts hold, and the stages of a step. */
#ifndef GESTUS_BODY_STATE_H
#define GESTUS_BODY_STATE_H

#include "bml/body/arm.h"
#include "bml/body/layers.h"

/* ---- Acts ---- */

typedef enum { ACT_GESTURE, ACT_HEAD, ACT_GAZE, ACT_POSTURE, ACT_WALK, ACT_CLIP } ActKind;

/* The line of the index finger, which starts at `start` from the shoulder. */
typedef struct {
    vec3s shoulder, start, direction;
} Ray;

typedef struct {
    Hands hands;
    Aims aims;
    bool has_target;
    Aim target;
    vec3s toward;
    int key_count, swings, cycle;
    bool recoils;
    bool played[SIDE_COUNT];
    Ray rays[SIDE_COUNT][2]; /* at the stroke, and at its recoil */
    Rendition rendition;
} GestureAct;

typedef struct {
    vec3s keys[MOST_KEYS];
    int key_count, swings, cycle;
    bool holds; /* until `relax`, instead of coming back after the last swing */
    bool taken;
    uint64_t seed;
} HeadAct;

typedef struct {
    bool set, has_target, head_only;
    Aim target;
    Influence influence;
    float left, up;
    double since;
} Look;

/* A stance, and the pieces of poses that are laid over it. Their names are not to be read. */
typedef struct {
    Attitude stance, pose;
    unsigned slots;               /* those that it sets */
    uint64_t serials[SLOT_COUNT]; /* of the act that each came from */
} Bearing;

typedef struct {
    Aim target;
    bool person, run;
} Route;

typedef struct {
    const Clip *clip;
    ClipJoints joints;
    bool begun;
} ClipAct;

struct BodyAct {
    ActKind kind;
    BodyAct *previous, *next; /* among those that have times */
    uint64_t serial;          /* from 1, in the order of first playing; 0 before that */
    bool lasting, spent;      /* spent: a lasting one has become the resting state, or a walk is over */
    bool yields;              /* to any other act on the same part, and is then spent */
    float phases[PHASE_COUNT];
    double times[SYNC_POINTS]; /* of fewer than seven, each is repeated to fill the points that it stands for */
    float amount;
    Spring eased_amount;
    union {
        GestureAct gesture;
        HeadAct head;
        Look look;
        Bearing *bearing;
        Route route;
        ClipAct clip;
    };
    Key keys[]; /* a gesture's: those of the left hand, then those of the right */
};

BodyAct *act_create(ActKind kind, size_t key_count);

static inline vec3s aim_point(const Aim *aim)
{
    const float *point = aim->moving != NULL ? aim->moving : aim->fixed;
    return xyz(point[0], point[1], point[2]);
}

static inline bool act_is_later(const BodyAct *act, const BodyAct *than)
{
    return than == NULL || act->times[AT_START] > than->times[AT_START] ||
           (act->times[AT_START] == than->times[AT_START] && act->serial > than->serial);
}

/* ---- The parts of a body ---- */

typedef struct {
    BodyAct *act;
    Player player;
    Track track;
    Key rest;
    bool retracting;
    float rest_seconds; /* if not 0, the rest has changed and is to be reached in this time */
    float retract_seconds;
    ArmPlaying playing;
    Spring aim_yaw, aim_pitch, aim_nearness; /* of the target, from the chest in the way that the body faces */
    vec3s aim;                               /* the same point, in the arm's own frame */
    float twist_wish, turn_wish;             /* of the spine and of the feet, to reach a target */
    Spring held, pointing, fingers[SHAPE_SIZE], trail_aside, trail_back, true_aside, true_back;
    Governor governors[ARM_SHAPE];
    Dodge dodge, dodge_speed;
    float room[OBSTACLE_COUNT];
    vec3s probes[PROBE_COUNT], marks[OTHER_ARM]; /* where they, and a point of each obstacle, were at the last step */
} Arm;

enum { HEAD_VOICES = 4 };

typedef struct {
    BodyAct *act;
    Player player;
    Track track;
    bool busy;
} HeadVoice;

typedef struct {
    HeadVoice voices[HEAD_VOICES], listening;
    HeadAct nod;
    double nod_times[SYNC_POINTS], next_nod;
    float nod_phases[PHASE_COUNT], nod_amount;
    Random random;
    Governor turn[HEAD_CHANNELS];
} Head;

typedef struct {
    Look resting, resting_head;
    Look holding; /* the look that has the head, which outlasts its act by the debounce; not set if there is none */
    double held_at;
    float take_seconds;
    bool turns_spine, follows_animation;
    bool idle; /* the eyes have neither a look nor a pointing to follow */
    Spring head_yaw, head_pitch, spine_yaw, spine_pitch, low_share, nearness, engaged;
    float turn_wish;
    vec3s goal, direction, focus; /* of the eyes, in the scene */
    bool in_saccade, sees_other;
    Random random;
    double next_dart, next_glance, glance_end;
    float dart[2], glance[2];
} Gaze;

enum {
    POSTURE_DROP,
    POSTURE_BACK,
    POSTURE_LYING,
    POSTURE_TORSO,
    POSTURE_HEAD = POSTURE_TORSO + 3,
    POSTURE_CHANNELS = POSTURE_HEAD + HEAD_CHANNELS
};

typedef struct {
    Bearing resting;
    uint64_t shown[SLOT_COUNT];
    bool stale;
    float return_seconds;
    Track track;
    Key goal;
    FootPlace feet[SIDE_COUNT];
    Spring balance, brace;
    float drop, back, recline; /* as shown */
    float upright;             /* 1 when standing */
} Posture;

typedef struct {
    vec3s at, from, to; /* on the floor, under the ankle */
    float yaw, from_yaw, to_yaw;
    float progress, seconds; /* of a step; 1 when planted */
    float height, lift;
    Spring goal_x, goal_z, goal_yaw; /* its place in the stance */
} Foot;

typedef struct {
    vec3s position, velocity;
    float heading, turn_speed;
    float facing; /* the heading, when nothing turns it for a while */
    BodyAct *act;
    Route route;
    bool travelling;
    double due;
    Spring speed_x, speed_z, yaw, running, stepping, sway, stride;
    Foot feet[SIDE_COUNT];
    Side last_step;
    float pace; /* 0 when still, to 1 at a walk */
} Legs;

enum { AMBIENT_BREATH, AMBIENT_SWAY, AMBIENT_HEAD, AMBIENT_ARMS, AMBIENT_PARTS };

typedef struct {
    uint64_t seed;
    Random random;
    Spring amounts[AMBIENT_PARTS]; /* the settings, which may change at any time */
    float breath_phase, breath;
    double next_shift;
    float weight_goal;
    Spring weight, voice, voice_level;
    float hips_aside, hips_ahead, hips_roll, hips_turn, lean;
    vec3s head;
} Ambient;

struct Body {
    const BodyConfig *config;
    Figure figure;
    bool still, begun;
    bool resumed; /* this step is the first, or the first after a freeze */
    double now;
    BodyAct *acts;
    uint64_t serials;
    size_t yielding_acts; /* among `acts` */

    double age;      /* seconds stepped, which never leap */
    double act_time; /* as last given */
    double clock;    /* the act clock, which slows into a pause where that stops dead */
    float rate;
    Governor presence;

    Posture posture;
    Legs legs;
    Gaze gaze;
    Head head;
    Arm arms[SIDE_COUNT];
    Ambient ambient;
    Spring twist;
    Placement trunk[JOINT_HEAD + 1]; /* in the scene */
    vec3s knees[SIDE_COUNT];
    Placement eyes;

    Coexistence coexistence;
    Ownership ownership;
    Layers *layers; /* NULL until there is a base or a clip */
};

/* How much a driver shows: 0 if it is switched off, or the body is frozen. */
static inline float body_drive(const Body *body, Driver driver)
{
    return body->presence.value * body->ownership.drivers[driver].value;
}

/* True if the body's clock has reached `time`. A scene releases an act just before the step at its end. */
static inline bool body_reached(const Body *body, double time)
{
    return time <= body->act_time + 1.5 * TICK;
}

/* The angles of a direction: to the left, and up. */
static inline float yaw_of(vec3s direction)
{
    return atan2f(direction.x, direction.z);
}

static inline float pitch_of(vec3s direction)
{
    return atan2f(direction.y, sqrtf(direction.x * direction.x + direction.z * direction.z));
}

/* Takes +Z to the direction with those angles. */
static inline versors rotation_toward(float yaw, float pitch)
{
    return glms_quat_mul(rotation_yaw(yaw), rotation_by(-pitch, 0, 0));
}

/* The way that the posture faces. */
static inline versors body_facing(const Body *body)
{
    return rotation_toward(body->legs.heading, body->posture.recline);
}

/* ---- The stages of a step, in order, with what each needs of body_create and body_release ---- */

void posture_reset(Body *body);
void posture_refit(Body *body);
void posture_step(Body *body);
void posture_let_go(Body *body, BodyAct *act);

void ambient_start(Ambient *ambient, uint64_t seed);
void ambient_step(Body *body, const BodyMoment *moment);
void ambient_move_arm(const Body *body, Side side, float amount, Key *key);

/* Before the first step, puts the head where it would have settled. */
void gaze_start(Body *body, const BodyMoment *moment, Pose *pose);
void gaze_choose(Body *body, const BodyMoment *moment);
void gaze_let_go(Body *body, BodyAct *act);

void head_start(Head *head, uint64_t seed);
void head_step(Body *body, const BodyMoment *moment);
void head_let_go(Body *body, const BodyAct *act);

void arms_plan(Body *body);
void arms_let_go(Body *body, const BodyAct *act);

/* A key of the gesture that has an arm, with its amount and its aim. */
void gesture_key(const Arm *arm, Side side, int step, Key *key);

void walk_step(Body *body);
void walk_let_go(Body *body, const BodyAct *act);

void feet_plant(Body *body);
void feet_step(Body *body);
void legs_pose(Body *body, const BodyMoment *moment, Pose *pose);

void trunk_pose(Body *body, const BodyMoment *moment, Pose *pose);
void trunk_place_eyes(Body *body);

/* The neck's part of a turn of the head. */
#define NECK_SHARE 0.42F

/* What rides on an animation of a joint from the spine to the head, with that share of the look's own turn. */
versors trunk_added(const Body *body, int joint, float look);

/* A joint of the spine as the posture alone has it. */
versors trunk_posed(const Body *body, int joint);

void eyes_pose(Body *body, Pose *pose, BodyEyes *eyes);
void arms_pose(Body *body, Pose *pose);

void dodge_relax(Arm *arm);

/* Adds to the arm's dodge; false if it is clear as it is. `shapes` are those of both arms. */
bool dodge_obstacles(Body *body, Side side, const ArmShape *shapes);

/* The rotation with what emotes add to that joint, within its limits. */
versors turned_by_emotes(const BodyMoment *moment, int joint, versors rotation);

#endif
