/* The kinds of behaviour. Each has a file, and an entry in KINDS; an act's actor is its Character. */
#ifndef GESTUS_KINDS_H
#define GESTUS_KINDS_H

#include "bml/scene/state.h"

/* NULL-terminated. */
extern const Kind *const KINDS[];

extern const Kind KIND_SPEECH, KIND_GESTURE, KIND_POINTING, KIND_REACH, KIND_ANIMATION, KIND_HEAD,
    KIND_HEAD_DIRECTION_SHIFT, KIND_GAZE, KIND_GAZE_SHIFT, KIND_FACE, KIND_FACE_LEXEME, KIND_FACE_FACS, KIND_FACE_SHIFT,
    KIND_EMOTE, KIND_EMOTION, KIND_POSTURE, KIND_POSTURE_SHIFT, KIND_LOCOMOTION, KIND_WAIT, KIND_CONVERSATION,
    KIND_EVENT, KIND_INTERRUPT, KIND_ACTIVATE, KIND_PARAMETER_CHANGE;

/* Sync points that several kinds share, and how the phases between them flex. */
extern const char *const NO_ATTRIBUTES[], *const TWO_SYNCS[], *const HELD_SYNCS[], *const FACE_SYNCS[];
extern const Flex ONE_HOLD[], HELD_FLEX[];

/* What acts claim. A lasting shift lies under the passing behaviours, so it has parts of its own. */
typedef enum {
    PART_LEFT_HAND = HANDS_LEFT,
    PART_RIGHT_HAND = HANDS_RIGHT,
    PART_GAZE = PART_VOICE << 1,
    PART_RESTING_GAZE = 1 << 4,
    PART_HEAD_DIRECTION = 1 << 5,
    PART_FEET = 1 << 6,
    PART_FIRST_POSTURE = 1 << 7,
} Part;

/* Of two acts that take one part, the later takes over from the earlier, unless they are this close in seconds. */
#define AT_ONCE 0.1

static inline Character *act_character(const Act *act)
{
    return act->actor;
}

static inline Scene *act_scene(const Act *act)
{
    return act_character(act)->scene;
}

static inline Body *act_body(const Act *act)
{
    return act_character(act)->body;
}

static inline Face *act_face(const Act *act)
{
    return act_character(act)->face;
}

/* An attribute that is true, false, 1 or 0. Leaves `out` alone if it is absent. */
bool act_read_flag(const Act *act, const char *name, bool *out, Problem *problem);

/* The mode attribute; HANDS_ANY if it is absent. */
bool act_read_hands(const Act *act, Hands *hands, Problem *problem);

/* The target attribute, if there is one. Sets the act's failure code if it names nothing. */
bool act_read_target(Act *act, Aim *aim, bool *person, Problem *problem);

/* For kinds whose state is a BodyAct or a FaceAct. `take` returns whether there is one, and sets the natural phases. */
bool act_take_body(Act *act, BodyAct *body_act);
void act_play_body(Act *act);
void act_release_body(Act *act);
bool act_take_face(Act *act, FaceAct *face_act);
void act_play_face(Act *act);
void act_release_face(Act *act);
#define PLAYED_BY_BODY .forecast = true, .play = act_play_body, .release = act_release_body
#define PLAYED_BY_FACE .play = act_play_face, .release = act_release_face

/* Last in preparing a BodyAct: with the attribute `yields`, it claims nothing and gives way to others. */
bool act_read_yielding(Act *act, Problem *problem);

/* The clip that a gesture's name or lexeme names, or NULL. */
const Clip *gesture_clip(const Act *act);
bool act_take_clip(Act *act, const Clip *clip, Problem *problem);

/* Prepares a <reach>, or a gesture that is played as one. */
bool act_take_reach(Act *act, Problem *problem);

/* Prepares a gesture or pointing again, for where and how the body will be. */
void gesture_prepare_again(Act *act, const Forecast *forecast);
BodyAct *animation_body_act(const Act *act);

/* For TimelineHost; and after each step, to revise the times that the body cannot keep. */
void acts_forecast(void *character, Act *const *acts, size_t count);
void acts_follow_body(Character *character);

typedef struct ClipFace ClipFace;
void clip_faces_step(Character *character);

void ramps_step(Character *character);
void ramps_forget(Act *act);

#endif
