/* One character's face. Speech, emotes and blinks all claim its shapes through one queue.
 *
 * Acts are prepared, played and released as the body's are, and weights stay continuous whatever their times do. */
#ifndef GESTUS_FACE_H
#define GESTUS_FACE_H

#include "bml/base/base.h"
#include "bml/base/prefetch.h"
#include "bml/rig/rig.h"
#include "bml/speech/speech.h"

enum { ARKIT_SHAPE_COUNT = 52, MOST_OWN_SHAPES = 64, MOST_SHAPES = ARKIT_SHAPE_COUNT + VISEME_COUNT + MOST_OWN_SHAPES };

enum { LONGEST_SHAPE_NAME = 64 };

typedef struct {
    char text[LONGEST_SHAPE_NAME + 1];
} ShapeName;

/* ---- Config: immutable, so characters and threads may share one. ---- */

typedef struct FaceConfig FaceConfig;

/* Reads a checked config, and keeps nothing of it. NULL, with the problem set, if it is wrong. */
FaceConfig *face_config_read(const JsonAt *root);
void face_config_free(FaceConfig *config);

/* As face_config_read, of an overlay on the document that `lender` was read from. It has all the lender's shapes, used
 * or not, and then its own. `lender` must outlive the result. */
FaceConfig *face_config_read_variant(const FaceConfig *lender, const JsonAt *root);

/* ---- The face ---- */

typedef struct Face Face;

/* See base/prefetch.h. */
void face_list_memory(const Face *face, WorkingSet *set);

/* `still` turns off all that nobody asked for. The config is borrowed until it is replaced. */
Face *face_create(const FaceConfig *config, uint64_t seed, bool still);

/* Every act must have been released. */
void face_destroy(Face *face);
void face_configure(Face *face, const FaceConfig *config);

/* Eases out of every lasting shift and one-way emote. */
void face_return_to_neutral(Face *face);

/* Its part in a conversation while it does not speak. Each has a demeanor. */
typedef enum { FACE_IDLE, FACE_LISTENING, FACE_AWAITING, FACE_STATE_COUNT } FaceState;

typedef struct {
    double now;       /* seconds; it may leap ahead after a freeze */
    double act_time;  /* the clock of the acts' sync times; it stands still during a pause */
    float presence;   /* eases from 1 to 0 in a freeze: at 0 nothing is driven */
    const Lips *lips; /* NULL in silence; speech may be cut or resumed mid-word */
    float eye_yaw[SIDE_COUNT], eye_pitch[SIDE_COUNT]; /* radians in the head; positive is to its left, and up */
    float gaze_shift;                                 /* radians of a gaze shift that began in this step, else 0 */
    FaceState state;
    Prefetches *prefetches; /* of the character that comes next; or NULL */
} FaceMoment;

/* One tick. Allocates nothing. */
void face_step(Face *face, const FaceMoment *moment);

/* For each joint, the rotation vector that bone components added in the last step; NULL if there are none. */
const vec3 *face_turns(const Face *face);

/* A bit for each joint whose turn is not 0. */
uint64_t face_turned_joints(const Face *face);

/* ---- The last step's weights, in the shapes that a renderer has ---- */

typedef enum { FACE_SET_ARKIT, FACE_SET_ARKIT_VISEMES, FACE_SET_VRM, FACE_SET_COUNT } FaceSet;

/* By FaceSet, NULL-terminated. */
extern const char *const FACE_SET_NAMES[];

/* The set's own shapes, then those that only the config names. Valid until the face is configured again. */
int face_shape_count(const Face *face, FaceSet set);
const char *face_shape_name(const Face *face, FaceSet set, int shape);

/* Fills face_shape_count weights, each 0 to 1. A shape at exactly 0 is not driven. */
void face_weights(const Face *face, FaceSet set, float *weights);

/* Adds shapes of which one at a time is shown whole, as far as MOST_OWN_SHAPES allows. The names are copied. Returns
 * whether they differ from the last ones. */
bool face_name_switched(Face *face, const char *const *names, int count);

/* By its index among those names; -1 for none. */
void face_show_switched(Face *face, int index);
/* ---- The emotions of spoken lines ---- */

/* An emotion by a key that outlasts the config. The key of neutral is 0. */
typedef struct {
    uint64_t key;
    float amount;
} Feeling;

/* Reads the tag, such as [happy] or [sad:0.5], that `text` starts with. Its length, or 0 if there is none. */
size_t face_read_tag(const FaceConfig *config, const char *text, Feeling *feeling);

/* The emotion that a tag or alias names, by its own name, which belongs to the config; NULL if there is none. */
const char *face_config_emotion(const FaceConfig *config, const char *name);

/* A line clears the mood as it begins, and leaves one as it ends or is interrupted. One that `continues` the last line
 * takes up that line's emotions again. */
void face_line_begin(Face *face, bool continues);
void face_line_reach(Face *face, Feeling feeling);
void face_line_end(Face *face);

/* ---- Acts. Their sync points are start, attackPeak, relax and end. ---- */

typedef struct FaceAct FaceAct;

typedef enum { EMOTE_ROUND_TRIP, EMOTE_ONE_WAY, EMOTE_OFF } EmoteMode;

typedef struct {
    const char *name;
    const char *emoter; /* NULL for whichever has it */
    float amount;       /* 0 to 1 */
    EmoteMode mode;
    uint64_t seed;
    bool exact; /* without its emoter's variations */
} EmoteRequest;

typedef struct {
    const char *name; /* an emotion, "neutral", or failing that an emote */
    float amount;     /* 0 to 1 */
    bool residual;    /* it leaves a mood */
    bool keeps_mood;  /* it does not clear the mood that it finds */
} EmotionRequest;

typedef enum { FACE_BOTH_SIDES, FACE_LEFT_SIDE, FACE_RIGHT_SIDE } FaceSide;

/* A lexeme (failing that, an emote of that name), or if `lexeme` is NULL a FACS action unit. */
typedef struct {
    const char *lexeme;
    int action_unit;
    FaceSide side;
    float amount; /* 0 to 1 */
} ExpressionPart;

typedef struct {
    const ExpressionPart *parts;
    size_t part_count;
    float overshoot; /* how far the attack peak passes the amount, as a fraction of it */
    bool lasting;    /* becomes the resting face, and has only the sync points start and end */
} ExpressionRequest;

/* These return NULL, with the problem set, if a name is unknown. Names are compared by name_matches. */
FaceAct *face_prepare_emote(Face *face, const EmoteRequest *request, Problem *problem);
FaceAct *face_prepare_emotion(Face *face, const EmotionRequest *request, Problem *problem);
FaceAct *face_prepare_expression(Face *face, const ExpressionRequest *request, Problem *problem);

/* An ARKit shape, VRM expression, lexeme or emote at full weight, for face_set_gain to drive. NULL if it is none. */
FaceAct *face_prepare_clip_shape(Face *face, const char *name);

/* Whether an expression could have this part. If not, the problem says why. */
bool face_knows(const Face *face, const ExpressionPart *part, Problem *problem);

/* Natural seconds between neighbouring sync points: one fewer than it has points. */
const float *face_act_phases(const FaceAct *act);

/* Gives the act its sync times, on the act clock, up to two seconds before it starts; call again if they change. Times
 * never decrease but may be equal, and INFINITY is a point not yet known: the act holds at the point before it. */
void face_play(Face *face, FaceAct *act, const double *times);

/* Multiplies the amounts that the act was prepared with. */
void face_set_gain(FaceAct *act, float gain);

/* Gives the act back, played or not. One that is under way eases out; a lasting one that has ended stays in force. */
void face_release(Face *face, FaceAct *act);

/* The `arkit` set borrows shapes from the other two for an avatar that has them, so one stream serves all avatars. */
enum { BORROWABLE_SHAPES = 32 };

/* The bit for a viseme or a VRM preset; 0 for any other name. */
uint32_t face_borrowable(const char *name);

/* They follow the face's own shapes, as far as MOST_SHAPES allows. */
void face_borrow(Face *face, uint32_t shapes);

/* How far the lips are parted by the jaw, 0 to 1, with speech. */
float face_mouth_opening(const Face *face);

/* The emotion that it shows most, apart from its demeanors: a code for it, or 0; and its name, or NULL. */
uint64_t face_emotion(const Face *face, float *amount);
const char *face_emotion_name(const Face *face, uint64_t emotion);

#endif
