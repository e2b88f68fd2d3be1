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
    Rendition rendition;
    Ray rays[SIDE_COUNT][2]; /* at the stroke, and at its recoil */
    vec3s planned_aim;       /* the target from the chest, and the posture, that it was prepared for */
    uint64_t planned_posture;
    float aim_off;                     /* radians by which its finger missed the target at the last step */
    float reach_seconds, turn_seconds; /* a hurried move from rest to the stroke, and the turn to its target */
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
    float turn, rate; /* of the head: the radians that it is planned for, and its spring's rate once it has begun */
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
    bool fell_short;          /* and its owner has been told */
    void *owner;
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
    Key keys[]; /* a gesture's: those of each hand that plays, the left first */
};

BodyAct *act_create(ActKind kind, size_t key_count);

/* From the act's own sync points to the seven. */
void act_spread_times(const BodyAct *act, const double *own, double *seven);

static inline int gesture_first_key(const GestureAct *gesture, Side side)
{
    return gesture->hands == HANDS_BOTH ? (int)side * gesture->key_count : 0;
}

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

/* What is added to the wrist, because it trails behind the arm and because it trues the aim of a finger. */
enum { WRIST_TRAIL_ASIDE, WRIST_TRAIL_BACK, WRIST_TRUE_ASIDE, WRIST_TRUE_BACK };

/* A raised hand stays up for a gesture that starts within this many seconds. */
#define LINGER 1.1

/* An arm goes to rest in at least this many times its hurried time. */
#define LAZY_ARM 1.6F

enum { JOINT_GROUPS = (ARM_TORSO + LANES - 1) / LANES };

/* Here and below, what every step reads comes first, and what a body at rest leaves alone comes last. */
typedef struct {
    BodyAct *act;
    bool retracting;
    bool at_rest; /* the last goal that it retracted to was `rest` itself */
    bool dodging;
    float rest_seconds; /* if not 0, the rest has changed and is to be reached in this time */
    float retract_seconds;
    float twist_wish, turn_wish; /* of the spine and of the feet, to reach a target */
    Spring held, pointing;
    vec3s wrist_place; /* at the last step */
    Dodge dodge, dodge_speed;
    Springs wrist, fingers[SHAPE_SIZE / LANES];
    Governors joints[JOINT_GROUPS]; /* the channels before ARM_TORSO */
    Governors torso, head;          /* those from ARM_TORSO, and from ARM_HEAD */
    Room room;
    Probes probes; /* when it was last kept clear */
    bool drifting; /* by the noise of a hold */
    Track track;
    Key rest;
    Player player;
    bool chained;                            /* its gesture came straight from the one before */
    Spring aim_yaw, aim_pitch, aim_nearness; /* of the target, from the chest in the way that the body faces */
    vec3s aim;                               /* the same point, in the arm's own frame */
    Spring drift[ARM_SWING];
} Arm;

enum { HEAD_VOICES = 4 };

typedef struct {
    BodyAct *act;
    Player player;
    bool busy;
    Track track;
} HeadVoice;

typedef struct {
    Governors turn;
    bool still; /* every voice is at rest */
    double next_nod;
    HeadVoice voices[HEAD_VOICES], listening;
    HeadAct nod;
    double nod_times[SYNC_POINTS];
    float nod_phases[PHASE_COUNT], nod_amount;
    Random random;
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
    float head_off, eyes_off;     /* radians that they still have to go */
    vec3s goal, direction, focus; /* of the eyes, in the scene */
    bool in_saccade, eyes_moving, sees_other;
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
    bool stale;
    bool still;     /* the last step changed nothing */
    bool unasked;   /* there was no posture's act then, and `resting` has not changed since */
    unsigned posed; /* a bit for each Region that it has taken from an animation */
    Spring balance, brace;
    float drop, back, recline; /* as shown */
    float upright;             /* 1 when standing */
    Track track;
    Key goal;
    float return_seconds;
    FootPlace feet[SIDE_COUNT];
    uint64_t shown[SLOT_COUNT];
    Bearing resting;
} Posture;

typedef struct {
    vec3s at, from, to; /* on the floor, under the ankle */
    float yaw, from_yaw, to_yaw;
    float progress, seconds; /* of a step; 1 when planted */
    float height, lift;
    Spring goal_x, goal_z, goal_yaw; /* its place in the stance */
} Foot;

/* What the legs have to reach, in lanes by Side. */
typedef struct {
    Rotations rotations;
    Points places; /* the ankles, and then the way that each knee's hinge lies */
    versors toes[SIDE_COUNT], heading;
} Ankles;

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
    bool still; /* it stands, and so did in the last step: nothing here changes until something is asked of it */
    bool was_unasked;
    Ankles ankles;
} Legs;

enum { AMBIENT_BREATH, AMBIENT_SWAY, AMBIENT_HEAD, AMBIENT_ARMS, AMBIENT_PARTS };

enum {
    NOISE_BREATH_RATE,
    NOISE_BREATH_DEPTH,
    NOISE_SWAY,
    NOISE_HEAD = NOISE_SWAY + 3,
    NOISE_ARM = NOISE_HEAD + 6,
    NOISE_STREAMS = NOISE_ARM + 3 * SIDE_COUNT,
    NOISE_GROUPS = (NOISE_STREAMS + LANES - 1) / LANES
};

/* Streams of Perlin noise, each some `way` from one slope to the next. */
typedef struct {
    Lanes value[NOISE_GROUPS], way[NOISE_GROUPS], slope[NOISE_GROUPS], next_slope[NOISE_GROUPS];
    Random slopes[NOISE_GROUPS * LANES];
} Noise;

typedef struct {
    Random random;
    Springs amounts; /* the settings, which may change at any time */
    float breath_phase, breath;
    double next_shift;
    float weight_goal;
    Spring weight, voice, voice_level;
    float hips_aside, hips_ahead, hips_roll, hips_turn, lean;
    vec3s head;
    Noise noise;
} Ambient;

struct Body {
    const BodyConfig *config;
    bool still, begun;
    bool resumed; /* this step is the first, or the first after a freeze */
    bool running; /* the act clock has moved since the last step */
    double now;
    BodyAct *acts;
    Layers *layers; /* NULL until there is a base or a clip */
    uint64_t serials;
    size_t yielding_acts; /* among `acts` */

    double age;      /* seconds stepped, which never leap */
    double act_time; /* as last given */
    double clock;    /* the act clock, which slows into a pause where that stops dead */
    float rate;
    Governor presence;

    int unchecked_steps; /* since its arms were last kept clear */
    Spring twist;
    Placement trunk[JOINT_HEAD + 1]; /* in the scene */
    vec3s knees[SIDE_COUNT];
    Placement eyes;
    Points marks[2]; /* a point of each obstacle at the last step, as the left arm saw it */

    Coexistence coexistence;
    Ownership ownership;
    Gaze gaze;
    Legs legs;
    Figure figure;
    Ambient ambient;
    Arm arms[SIDE_COUNT];
    Posture posture;
    Head head;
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

/* The angles of two directions, each to the left and then up. */
LANE_INLINE Lanes angles_of(vec3s a, vec3s b)
{
    Lanes level = lanes_sqrt((Lanes){0, a.x * a.x + a.z * a.z, 0, b.x * b.x + b.z * b.z});
    return lanes_atan2((Lanes){a.x, a.y, b.x, b.y}, level + (Lanes){a.z, 0, b.z, 0});
}

static inline float yaw_of(vec3s direction)
{
    return arc_tangent(direction.x, direction.z);
}

static inline float pitch_of(vec3s direction)
{
    return angles_of(direction, direction)[1];
}

/* From the halves of a yaw in one lane, and of a pitch in the next. */
LANE_INLINE versors rotation_from_halves(Halves halves, int lane)
{
    Lanes s = halves.sine, c = halves.cosine;
    versors rotation;
    lanes_store(rotation.raw, (Lanes){c[lane], s[lane], s[lane], c[lane]} * (Lanes){-1, 1, 1, 1} *
                                  (Lanes){s[lane + 1], c[lane + 1], s[lane + 1], c[lane + 1]});
    return rotation;
}

/* Takes +Z to the direction with those angles. */
LANE_INLINE versors rotation_toward(float yaw, float pitch)
{
    return rotation_from_halves(halves_of((Lanes){angle_near(yaw, 0), pitch, 0, 0}), 0);
}

LANE_INLINE vec3s direction_toward(float yaw, float pitch)
{
    Halves halves = halves_of((Lanes){angle_near(yaw, 0), pitch, 0, 0});
    Lanes sine = 2 * halves.sine * halves.cosine, cosine = 1 - 2 * halves.sine * halves.sine;
    return xyz(sine[0] * cosine[1], sine[1], cosine[0] * cosine[1]);
}

/* The way that the posture faces. */
static inline versors body_facing(const Body *body)
{
    if (body->legs.still && body->posture.recline == 0)
        return body->legs.ankles.heading;
    return rotation_toward(body->legs.heading, body->posture.recline);
}

/* ---- Planning and setbacks ---- */

struct Forecast {
    const Body *body;
    double time;
    vec3s position;
    float heading;
    double walks_until, hands_up_until[SIDE_COUNT];

    Bearing resting;
    const BodyAct *postures[SLOT_COUNT]; /* that lie over it for a while */
    double postures_until[SLOT_COUNT];
    uint64_t sources[SLOT_COUNT]; /* the stance and poses at `time`, and what they make of the trunk and arms */
    Key goal, rests[SIDE_COUNT];

    Look resting_look, passing_look;
    double look_until;
};

void forecast_begin(Forecast *forecast, const Body *body);

/* Where a point that moves with the trunk will be. */
vec3s forecast_point(const Forecast *forecast, vec3s now);
uint64_t forecast_posture_code(const Forecast *forecast);

/* Whether the body will be in this stance, or any part of it in this pose. */
bool forecast_includes(const Forecast *forecast, const Named *attitude);

/* Each takes seven times, as an act holds them. */
bool gesture_is_outdated(const Forecast *forecast, const BodyAct *act);
Needs gesture_plan(const Forecast *forecast, const BodyAct *act, const double *times);
Needs head_plan(const BodyAct *act, const double *times);
Needs gaze_plan(const Forecast *forecast, BodyAct *act);
Needs posture_plan(const Forecast *forecast, BodyAct *act);
Needs walk_plan(const Forecast *forecast, BodyAct *act);

void posture_begin_forecast(Forecast *forecast);
void posture_advance_forecast(Forecast *forecast);
void posture_add_to_forecast(Forecast *forecast, const BodyAct *act, const double *times);
void posture_stand_up_in_forecast(Forecast *forecast);
void walk_add_to_forecast(Forecast *forecast, const BodyAct *act, const double *times);

/* The seconds in which a body that is bound for `goal` would stand up. */
float posture_rising_seconds(const Body *body, const Key *goal);

/* The index among the act's own sync points of one of the seven. */
size_t act_sync_of(const BodyAct *act, int point);

static inline Setback late_until(const BodyAct *act, int point, double time)
{
    return (Setback){.kind = SETBACK_LATE, .sync = act_sync_of(act, point), .time = time};
}

static inline Setback taken_by(const BodyAct *rival, SetbackKind kind, const char *what)
{
    return (Setback){.kind = kind, .rival = rival != NULL ? rival->owner : NULL, .what = what};
}

static inline Setback waits_for(const BodyAct *rival, const char *what, const BodyAct *act, double ready)
{
    Setback setback = taken_by(rival, SETBACK_WAITS, what);
    setback.sync = act_sync_of(act, AT_READY);
    setback.time = ready;
    return setback;
}

/* Whether the point has been reported; and whether it will have been before the next step. */
static inline bool body_passed(const Body *body, double time)
{
    return time <= body->act_time + 1e-5;
}

static inline bool body_about_to_pass(const Body *body, double time)
{
    return time <= body->act_time + TICK + 1e-5;
}

/* Of an act that has started. */
Setback gesture_setback(const Body *body, BodyAct *act);
Setback head_setback(const Body *body, const BodyAct *act);
Setback gaze_setback(Body *body, const BodyAct *act);
Setback posture_setback(const Body *body, const BodyAct *act);
Setback walk_setback(const Body *body, const BodyAct *act);

/* ---- The stages of a step, in order, with what each needs of body_create and body_release ---- */

/* Asks for a share of the next body's memory. Call it for shares 0 to 7 in a step, well apart. */
void foresee(const Body *next, int share);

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

/* False if the body stands still, and so need not move its feet. */
bool walk_step(Body *body);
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
void arms_keep_clear(Body *body, Pose *pose);

void dodge_relax(Arm *arm);

/* Adds to each arm's dodge, and says which were not clear as they are. */
void dodge_obstacles(Body *body, const ArmShape *shapes, bool *dodged);

/* The rotation with what emotes add to that joint, within its limits. */
versors turned_within_limits(const float *turn, int joint, versors rotation);

static inline versors turned_by_emotes(const BodyMoment *moment, int joint, versors rotation)
{
    const float *turn = moment->turns != NULL ? moment->turns[joint] : NULL;
    return turn == NULL || (turn[0] == 0 && turn[1] == 0 && turn[2] == 0) ? rotation
                                                                          : turned_within_limits(turn, joint, rotation);
}

#endif
