/* animation, and gestures that name a clip. */
#include "bml/scene/kinds/kinds.h"

#include <stdlib.h>

enum { SYNC_START, SYNC_READY, SYNC_RELAX = 5, SYNC_END };

/* Spare time goes beside a marked stroke, and to all of an unmarked clip. Neither has a phase that it can skip. */
static const Flex MARKED_FLEX[] = {FLEX_MOTION, FLEX_CYCLE, FLEX_MOTION, FLEX_MOTION, FLEX_CYCLE, FLEX_MOTION};
static const Flex PLAIN_FLEX[] = {FLEX_MOTION, FLEX_MOTION, FLEX_CYCLE, FLEX_CYCLE, FLEX_MOTION, FLEX_MOTION};

/* The face of a playing clip: an act for each shape, whose gain follows the clip's weight. */
struct ClipFace {
    const Act *act;
    const Clip *clip;
    float amount;
    struct ClipFace *next;
    FaceAct *shapes[]; /* NULL where the face has no such thing */
};

/* The clip is kept, since a reload may take it from the config before it plays. */
typedef struct {
    BodyAct *body_act;
    const Clip *clip;
} Animation;

static const Clip *find_clip(const Act *act, const char *name, Problem *problem)
{
    return name != NULL ? clip_library_find(act_scene(act)->config->clips, name, problem) : NULL;
}

const Clip *gesture_clip(const Act *act)
{
    const char *name = element_value(act->behavior->element, "name");
    const Clip *clip = find_clip(act, name, &(Problem){0});
    return clip != NULL ? clip : find_clip(act, element_value(act->behavior->element, "lexeme"), &(Problem){0});
}

bool act_take_clip(Act *act, const Clip *clip, Problem *problem)
{
    float amount = 1;
    if (!element_number(act->behavior->element, "amount", 0, 2, &amount, problem))
        return false;
    act_take_body(act, body_prepare_clip(act_body(act), &(ClipRequest){.clip = clip, .amount = amount}));
    for (size_t phase = 0; phase + 1 < CLIP_POINTS; phase++)
        act->phases[phase].flex = (clip_is_marked(clip) ? MARKED_FLEX : PLAIN_FLEX)[phase];
    if (clip_warning(clip) != NULL) {
        act_warn(act, CODE_CUSTOM_ATTRIBUTE, "the clip does not play as its file does: %s", clip_warning(clip));
        act->approximate = true;
    }
    return true;
}

/* A name that is no clip of ours is taken for one of another realizer's own. */
static bool prepare(Act *act, Problem *problem)
{
    const Element *element = act->behavior->element;
    const char *name = element_value(element, "name");
    Problem unknown = {0};
    const Clip *clip = find_clip(act, name, &unknown);
    if (clip == NULL) {
        act->failure_code = CODE_CUSTOM_BEHAVIOR;
        return problem_set(problem, 0, "<%.64s> is not played, and only its timing is kept: %s", element->written,
                           name != NULL ? unknown.message : "it has no name");
    }
    if (!act_take_clip(act, clip, problem))
        return false;
    act->state = arena_copy(act->arena, &(Animation){act->state, clip}, 1, sizeof(Animation));
    return true;
}

BodyAct *animation_body_act(const Act *act)
{
    return ((const Animation *)act->state)->body_act;
}

static ClipFace **link_to_face(const Act *act)
{
    ClipFace **link = &act_character(act)->clip_faces;
    while (*link != NULL && (*link)->act != act)
        link = &(*link)->next;
    return link;
}

static ClipFace *face_create_for(const Act *act, const Clip *clip)
{
    ClipFace *face = memory_zeroed(1, sizeof *face + clip_shape_count(clip) * sizeof *face->shapes);
    *face = (ClipFace){.act = act, .clip = clip, .amount = 1};
    element_number(act->behavior->element, "amount", 0, 2, &face->amount, &(Problem){0});
    for (size_t i = 0; i < clip_shape_count(clip); i++) {
        face->shapes[i] = face_prepare_clip_shape(act_face(act), clip_shape_name(clip, i));
        if (face->shapes[i] != NULL)
            face_set_gain(face->shapes[i], 0);
    }
    return face;
}

static void play(Act *act)
{
    const Animation *animation = act->state;
    const Clip *clip = animation->clip;
    body_play(act_body(act), animation->body_act, act->times);
    if (clip_shape_count(clip) == 0)
        return;
    ClipFace **face = link_to_face(act);
    if (*face == NULL)
        *face = face_create_for(act, clip);
    const double times[] = {act->times[SYNC_START], act->times[SYNC_READY], act->times[SYNC_RELAX],
                            act->times[SYNC_END]};
    for (size_t i = 0; i < clip_shape_count(clip); i++)
        if ((*face)->shapes[i] != NULL)
            face_play(act_face(act), (*face)->shapes[i], times);
}

static void release(Act *act)
{
    body_release(act_body(act), animation_body_act(act));
    ClipFace **link = link_to_face(act), *face = *link;
    if (face == NULL)
        return;
    for (size_t i = 0; i < clip_shape_count(face->clip); i++)
        face_release(act_face(act), face->shapes[i]);
    *link = face->next;
    free(face);
}

static double time_in_clip(const ClipFace *face, double now)
{
    const double *times = face->act->times;
    const float *points = clip_points(face->clip);
    if (clip_loops(face->clip))
        return fmax(now - times[SYNC_START], 0);
    int point = SYNC_START;
    while (point < SYNC_END && now >= times[point + 1])
        point++;
    if (point == SYNC_END || now <= times[point])
        return points[point];
    return points[point] +
           (points[point + 1] - points[point]) * (now - times[point]) / (times[point + 1] - times[point]);
}

void clip_faces_step(Character *character)
{
    for (const ClipFace *face = character->clip_faces; face != NULL; face = face->next) {
        float weights[CLIP_MOST_SHAPES];
        double time = time_in_clip(face, timeline_time(character->timeline));
        clip_sample_shapes(face->clip, time, clip_loops(face->clip), weights);
        for (size_t i = 0; i < clip_shape_count(face->clip); i++)
            if (face->shapes[i] != NULL)
                face_set_gain(face->shapes[i], weights[i] * fminf(face->amount, 1));
    }
}

const Kind KIND_ANIMATION = {.name = "animation",
                             .syncs = GESTURE_SYNCS,
                             .flex = GESTURE_FLEX,
                             .attributes = NAMES("name", "amount"),
                             .forecast = true,
                             .prepare = prepare,
                             .play = play,
                             .release = release};
