/* One character's body: gestures, head, gaze, posture and walking, over motion that never stops.
 *
 * A behaviour becomes an act in three steps: prepare it (names are resolved, and all that it needs from the config is
 * copied), play it with the times that the solver gave, and release it. Whatever the times are, and however they
 * change, position and velocity stay continuous: when time is short the motion gets smaller. */
#ifndef GESTUS_BODY_H
#define GESTUS_BODY_H

#include "bml/assets/clip/clip.h"
#include "bml/base/base.h"
#include "bml/base/prefetch.h"
#include "bml/body/whereabouts.h"
#include "bml/rig/rig.h"
#include "bml/speech/outlook.h"

/* ---- Config: immutable, so characters and threads may share one. ---- */

typedef struct BodyConfig BodyConfig;

/* Reads a checked config, and keeps nothing of it. NULL, with the problem set, if it is wrong. */
BodyConfig *body_config_read(const JsonAt *root);
void body_config_free(BodyConfig *config);

/* As body_config_read, of an overlay on the document that `lender` was read from. `lender` must outlive the result. */
BodyConfig *body_config_read_variant(const BodyConfig *lender, const JsonAt *root);

/* ---- The body ---- */

typedef struct Body Body;

/* It stands at the origin. `still` turns off all that nobody asked for. The config is borrowed until it is replaced. */
Body *body_create(const BodyConfig *config, uint64_t seed, bool still);

/* Every act must have been released. */
void body_destroy(Body *body);
void body_configure(Body *body, const BodyConfig *config);
const Skeleton *body_skeleton(const Body *body); /* It is the config's. */

/* The props that it shares a scene with, which must outlive it. It has none until this. */
void body_see_props(Body *body, const Props *props);

/* Call it whenever one of them has come, gone or moved. */
void body_notice_props(Body *body);

/* The others, whom it walks round; and the floor that it takes up itself, of which the caller sets the `target`. */
void body_see_neighbours(Body *body, Neighbours neighbours);
Footprint body_footprint(const Body *body);

/* Gives it the habits of a body made with this seed, and a leading hand. It is right-handed until this. */
void body_set_habits(Body *body, uint64_t seed, Side hand);

/* The gesture style in which its emotion shows in its posture and pace; NULL or an unknown one for none. */
void body_feel(Body *body, const char *style);

/* Puts it elsewhere at once. A `yaw` of 90 degrees faces +X. It gets up from a seat that it is no longer at. */
void body_place(Body *body, const float position[3], float yaw_degrees);

/* Eases out of every lasting shift of gaze, head direction and posture. */
void body_return_to_neutral(Body *body);

typedef enum { MANNER_IDLE, MANNER_LISTENING, MANNER_AWAITING, MANNER_SPEAKING } Manner;

typedef struct {
    double now;                  /* seconds; it may leap ahead after a freeze */
    double act_time;             /* the clock of the acts' sync times; it stands still during a pause */
    float presence;              /* eases from 1 to 0 in a freeze: at 0 only the posture is left */
    Manner manner;               /* colours the idle motion: a listener nods, a speaker glances away */
    const SpeechOutlook *speech; /* its own; or NULL */
    const SpeechOutlook *heard;  /* that of a character who addresses it; or NULL */
    float liveliness;            /* of its talking: 1 is ordinary, and at 0 its hands stay down */
    float emotion;               /* how strongly it feels that of body_feel, 0 to 1 */
    const float *other;          /* where the eyes of the person it talks with are */
    bool faces_other;            /* wherever they stand, since one of the two addresses the other */
    uint64_t turned;             /* a bit for each joint that emotes turn */
    const vec3 *turns;           /* by joint, the rotation vectors that they add to those */
    Prefetches *prefetches;      /* of the character that comes next; or NULL */
} BodyMoment;

/* What the face needs to know of the eyes. */
typedef struct {
    float yaw[SIDE_COUNT], pitch[SIDE_COUNT]; /* radians in the head; positive is to its left, and up */
    float shift;                              /* radians of a gaze shift that began in this step, else 0 */
    vec3 position;                            /* between the eyes, in the scene */
    void *target;                             /* the owner of the Aim that a gaze has them on, or NULL */
} BodyEyes;

/* One tick. Allocates nothing. */
void body_step(Body *body, const BodyMoment *moment, Pose *pose, BodyEyes *eyes);

/* See base/prefetch.h. */
void body_list_memory(const Body *body, WorkingSet *set);

/* ---- Living with an animation: ambient motion adds to it, and a look or a gesture takes only its own joints. ---- */

typedef enum { DRIVER_GAZE, DRIVER_HEAD, DRIVER_GESTURES, DRIVER_AMBIENT, DRIVER_COUNT } Driver;

/* Seconds, metres and radians; docs/coexistence.md says what each does. */
typedef struct {
    bool drivers[DRIVER_COUNT];
    bool ownership, smoothing, eyes_step_aside, small_movements;
    float handback, debounce, ambient_in_look, timeout;
    float response, snap_angle, snap_distance;
    float eyes_settle;
    float hands[SIDE_COUNT];
} Coexistence;

/* What a new body has. */
Coexistence coexistence_defaults(void);
Coexistence coexistence_read(const JsonAt *root);
void body_coexist(Body *body, const Coexistence *settings);

/* Part of a renderer's pose, in the scene. */
typedef struct {
    Pose pose;
    ClipJoints joints;
    bool has_root;
    bool clear; /* first let go of all that was sent before */
} BasePose;

/* Reads a `base` command, whose root may be up to `farthest` metres out. Any thread. */
bool base_pose_read(const JsonAt *command, float farthest, BasePose *base);

/* Each joint stays as given until it is given again, is cleared or times out. `now` is that of the next step. */
void body_stream_base(Body *body, const BasePose *base, double now);

/* Loops a clip, which it retains, under all else; a streamed base wins where it has a joint. NULL for none. */
void body_set_base_clip(Body *body, const Clip *clip);

/* What the last step would lay over any base. `pose` is the one that it gave. */
void body_overlay(const Body *body, const Pose *pose, Overlay *overlay);

/* ---- Acts ---- */

typedef struct BodyAct BodyAct;
typedef struct Forecast Forecast;

typedef enum { HANDS_ANY = 0, HANDS_LEFT = 1, HANDS_RIGHT = 2, HANDS_BOTH = 3 } Hands;

/* Sync points: start, ready, strokeStart, stroke, strokeEnd, relax, end. */
typedef struct {
    const char *lexeme;
    const char *type; /* a variant, such as LEFT or MID; or NULL */
    Hands hands;
    const Aim *target; /* or NULL */
    float amount;      /* 1 is the gesture as written; 0 to 2 */
    uint64_t seed;

    /* Each of the rest may be NULL or 0, for the config's own. */
    const char *name; /* of a gesture, which is played without asking the gesture map */
    const char *style, *emotion;
    float speed;
    const bool *additive;
    const char *const *noise_joints; /* that drift during a hold */
    size_t noise_joint_count;
    const float *noise_frequency, *noise_scale; /* features in 1/30 s, and radians */
    Problem *doubt;           /* is told of an unknown style, emotion or joint, without which the gesture still plays */
    const Forecast *forecast; /* where and how the body will be; NULL for as it is */
} GestureRequest;

/* The same seven sync points. */
typedef struct {
    const char *lexeme;
    float amount;     /* 0 to 1; 0.5 is ordinary */
    float repetition; /* 0.5 to 100; 0 for as many as suit its time, and one if that is free */
    uint64_t seed;
} HeadRequest;

/* The lowest part that turns. */
typedef enum {
    INFLUENCE_ANY,
    INFLUENCE_EYES,
    INFLUENCE_HEAD,
    INFLUENCE_SHOULDER,
    INFLUENCE_WAIST,
    INFLUENCE_WHOLE
} Influence;

/* Sync points: start, ready, relax, end; or start and end if `lasting`. The latest gaze to start wins while it lasts.
 */
typedef struct {
    const Aim *target; /* NULL is straight ahead */
    Influence influence;
    float offset_left, offset_up; /* degrees, from the character's point of view */
    bool lasting;                 /* becomes the resting state */
    bool head_only;               /* turns the head, and leaves the eyes to their gaze */
} GazeRequest;

typedef struct {
    const char *part, *lexeme;
} PosturePart;

/* Sync points as for a gaze. Parts that it does not name stay as they are. */
typedef struct {
    const char *stance; /* or NULL */
    const PosturePart *parts;
    size_t part_count;
    bool lasting;
    const Prop *seat; /* that it walks to and takes the stance on; or NULL */
} PostureRequest;

/* Where it stands, and the posture that it keeps. The names belong to its config. */
typedef struct {
    vec3 position;
    float yaw;          /* degrees */
    const char *stance; /* NULL for standing */
    const Prop *seat;   /* or NULL; with one, it is placed by that */
    PosturePart parts[6];
    size_t part_count;
} Bearing;

Bearing body_bearing(const Body *body);

/* Takes it at once. False, with the problem set and nothing changed, if a name is unknown. */
bool body_take_bearing(Body *body, const Bearing *bearing, Problem *problem);

/* Seven sync points, on which the clip's own fall. It blends in up to `ready`, and out from `relax`. A clip that loops
 * repeats at its own pace instead. The character stays where a travelling clip leaves it. */
typedef struct {
    const Clip *clip; /* retained */
    bool upper_body;
    float amount; /* 0 to 1 */
} ClipRequest;

/* These return NULL, with the problem set, if a name is unknown. Names are compared by name_matches. */
BodyAct *body_prepare_gesture(Body *body, const GestureRequest *request, Problem *problem);
BodyAct *body_prepare_head(Body *body, const HeadRequest *request, Problem *problem);
BodyAct *body_prepare_posture(Body *body, const PostureRequest *request, Problem *problem);

/* The name of the clip that the gesture map gives a request, to be played in place of a gesture; or NULL. */
const char *body_mapped_clip(const Body *body, const GestureRequest *request);

/* Whether the gesture map has lines for it, which may ask for a posture. */
bool body_maps_lexeme(const Body *body, const char *lexeme);
BodyAct *body_prepare_clip(Body *body, const ClipRequest *request);
BodyAct *body_prepare_gaze(Body *body, const GazeRequest *request);
BodyAct *body_prepare_walk(Body *body, const WalkRequest *request);

/* Natural seconds between neighbouring sync points: one fewer than it has points. */
const float *body_act_phases(const BodyAct *act);

/* The hands that a gesture or pointing uses. */
Hands body_act_hands(const BodyAct *act);

/* Gives the act its sync times, on the act clock, up to two seconds before it starts; call again if they change. Times
 * never decrease but may be equal, and INFINITY is a point not yet known: the act holds at the point before it. */
void body_play(Body *body, BodyAct *act, const double *times);

/* Before it is played: makes a gesture or head movement drop out if another on the same part overlaps it. A gaze
 * becomes a glance by its offset, which is made only while nothing else directs the eyes or the head. */
void body_let_yield(BodyAct *act);

/* Scales a gesture, head movement or clip, in the units of its request. */
void body_set_amount(BodyAct *act, float amount);

/* Gives the act back, played or not. One that is under way eases out; a lasting one that has ended stays in force. */
void body_release(Body *body, BodyAct *act);

/* ---- Planning: a forecast is where and how the body will be, as acts are added in the order of their starts. ---- */

/* It starts from the present, and holds on to the acts that it is given. */
Forecast *forecast_create(const Body *body);
void forecast_free(Forecast *forecast);
void forecast_advance(Forecast *forecast, double time);

/* Whether a gesture was prepared for another place or posture, and so is to be prepared again. */
bool forecast_outdates(const Forecast *forecast, const BodyAct *act);

/* What an act needs of its times. Its arrival is the point by which it has done its work: a stroke, or being there. */
typedef struct {
    size_t arrival;
    double least, most;    /* seconds from its start to there; `least` may be 0 if the times that it has will do */
    double earliest_start; /* on the act clock */
} Needs;

/* Sets the natural phases of an act that starts at the forecast's time. `times` are as for body_play. */
Needs forecast_plan(const Forecast *forecast, BodyAct *act, const double *times);
void forecast_add(Forecast *forecast, const BodyAct *act, const double *times);

/* ---- Setbacks: where what the body does departs from an act's times. ---- */

typedef enum {
    SETBACK_NONE,
    SETBACK_LATE,  /* the point `sync` cannot come before `time` */
    SETBACK_WAITS, /* the same, since a rival has its part until then; if it cannot wait, it is lost */
    SETBACK_SHORT, /* it goes on, but does less than was asked */
    SETBACK_LOST,  /* it will not arrive at all */
} SetbackKind;

typedef struct {
    SetbackKind kind;
    size_t sync;
    double time;
    void *owner, *rival; /* of the act, and of one that took a part from it or NULL */
    const char *what;    /* the part that was taken, in words */
    bool to_prop;        /* it was lost to a reach, or to a prop in the hand */
    const char *why;     /* or else, why it does not reach its target. With neither, nobody need be warned. */
} Setback;

/* Setbacks are reported for the acts that have an owner. */
void body_set_owner(BodyAct *act, void *owner);

/* After a step, and in time for the point that they concern. Returns how many there are, up to `room`. */
size_t body_setbacks(Body *body, Setback *setbacks, size_t room);

#endif
