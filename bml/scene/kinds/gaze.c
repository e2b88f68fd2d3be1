/* gaze, gazeShift and headDirectionShift. */
#include "bml/scene/kinds/kinds.h"

static bool read_influence(const Element *element, GazeRequest *request, Problem *problem)
{
    static const Influence MEANINGS[] = {INFLUENCE_EYES,     INFLUENCE_HEAD,  INFLUENCE_HEAD,
                                         INFLUENCE_SHOULDER, INFLUENCE_WAIST, INFLUENCE_WHOLE};
    int choice = -1;
    element_choice(element, "influence", NAMES("EYES", "HEAD", "NECK", "SHOULDER", "WAIST", "WHOLE"), &choice, problem);
    request->influence = choice >= 0 ? MEANINGS[choice] : INFLUENCE_ANY;
    return !problem->found;
}

static bool read_offset(const Element *element, GazeRequest *request, Problem *problem)
{
    static const float DIAGONAL = 0.70710678F;
    const float left_and_up[][2] = {{-1, 0},
                                    {1, 0},
                                    {0, 1},
                                    {0, -1},
                                    {-DIAGONAL, DIAGONAL},
                                    {DIAGONAL, DIAGONAL},
                                    {-DIAGONAL, -DIAGONAL},
                                    {DIAGONAL, -DIAGONAL},
                                    {0, 0},
                                    {0, 0},
                                    {-1, 0}};
    int direction = 0;
    float angle = 0;
    element_choice(
        element, "offsetDirection",
        NAMES("RIGHT", "LEFT", "UP", "DOWN", "UPRIGHT", "UPLEFT", "DOWNRIGHT", "DOWNLEFT", "NONE", "FRONT", "POLAR"),
        &direction, problem);
    element_number(element, "offsetAngle", -180, 180, &angle, problem);
    request->offset_left = angle * left_and_up[direction][0];
    request->offset_up = angle * left_and_up[direction][1];
    return !problem->found;
}

static bool prepare(Act *act, Problem *problem)
{
    const Element *element = act->behavior->element;
    Aim aim;
    GazeRequest request = {.target = element_value(element, "target") != NULL ? &aim : NULL,
                           .lasting = act->kind->lasting,
                           .head_only = act->kind == &KIND_HEAD_DIRECTION_SHIFT};
    act->claim = (Claim){.parts = request.head_only ? PART_HEAD_DIRECTION
                                  : request.lasting ? PART_RESTING_GAZE
                                                    : PART_GAZE,
                         .at_least = AT_ONCE,
                         .what = request.head_only ? "the head" : "the eyes"};
    return read_influence(element, &request, problem) && read_offset(element, &request, problem) &&
           act_read_target(act, &aim, NULL, problem) && act_take_body(act, body_prepare_gaze(act_body(act), &request));
}

static bool prepare_passing(Act *act, Problem *problem)
{
    return prepare(act, problem) && act_read_yielding(act, problem);
}

static const char *const ATTRIBUTES[] = {"target", "influence", "offsetAngle", "offsetDirection", NULL};

const Kind KIND_GAZE = {.name = "gaze",
                        .syncs = HELD_SYNCS,
                        .flex = HELD_FLEX,
                        .attributes = NAMES("target", "influence", "offsetAngle", "offsetDirection", "yields"),
                        .prepare = prepare_passing,
                        PLAYED_BY_BODY};

const Kind KIND_GAZE_SHIFT = {.name = "gazeShift",
                              .syncs = TWO_SYNCS,
                              .attributes = ATTRIBUTES,
                              .lasting = true,
                              .prepare = prepare,
                              PLAYED_BY_BODY};

const Kind KIND_HEAD_DIRECTION_SHIFT = {.name = "headDirectionShift",
                                        .syncs = TWO_SYNCS,
                                        .attributes = ATTRIBUTES,
                                        .lasting = true,
                                        .prepare = prepare,
                                        PLAYED_BY_BODY};
