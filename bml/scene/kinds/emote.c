/* emote and emotion. */
#include "bml/scene/kinds/kinds.h"

static bool prepare_emote(Act *act, Problem *problem)
{
    const Element *element = act->behavior->element;
    EmoteRequest request = {.emoter = element_value(element, "emoter"), .amount = 1, .seed = act->seed};
    int mode = EMOTE_ROUND_TRIP;
    element_require(element, "name", &request.name, problem);
    element_number(element, "amount", 0, 1, &request.amount, problem);
    element_choice(element, "mode", NAMES("roundtrip", "oneway", "off"), &mode, problem);
    act_read_flag(act, "exact", &request.exact, problem);
    request.mode = (EmoteMode)mode;
    return !problem->found && act_take_face(act, face_prepare_emote(act_face(act), &request, problem));
}

/* Greta's has `type` and `intensity`, and an `importance` that only its planner reads. */
static bool prepare_emotion(Act *act, Problem *problem)
{
    const Element *element = act->behavior->element;
    EmotionRequest request = {.name = element_value(element, "type"), .amount = 1};
    if (request.name == NULL || element_value(element, "name") != NULL)
        element_require(element, "name", &request.name, problem);
    element_number(element, "intensity", 0, 1, &request.amount, problem);
    element_number(element, "amount", 0, 1, &request.amount, problem);
    act_read_flag(act, "residual", &request.residual, problem);
    act_read_flag(act, "keepMood", &request.keeps_mood, problem);
    return !problem->found && act_take_face(act, face_prepare_emotion(act_face(act), &request, problem));
}

const Kind KIND_EMOTE = {.name = "emote",
                         .syncs = FACE_SYNCS,
                         .flex = HELD_FLEX,
                         .attributes = NAMES("name", "emoter", "amount", "mode", "exact"),
                         .prepare = prepare_emote,
                         PLAYED_BY_FACE};

const Kind KIND_EMOTION = {.name = "emotion",
                           .syncs = FACE_SYNCS,
                           .flex = HELD_FLEX,
                           .attributes =
                               NAMES("name", "amount", "residual", "keepMood", "type", "intensity", "importance"),
                           .prepare = prepare_emotion,
                           PLAYED_BY_FACE};
