#include "bml/scene/kinds/kinds.h"

static bool prepare(Act *act, Problem *problem)
{
    const Element *element = act->behavior->element;
    EmoteRequest request = {.emoter = element_value(element, "emoter"), .amount = 1, .seed = act->seed};
    int mode = EMOTE_ROUND_TRIP;
    element_require(element, "name", &request.name, problem);
    element_number(element, "amount", 0, 1, &request.amount, problem);
    element_choice(element, "mode", NAMES("roundtrip", "oneway", "off"), &mode, problem);
    request.mode = (EmoteMode)mode;
    return !problem->found &&
           act_take_face(act, face_prepare_emote(((Character *)act->actor)->face, &request, problem));
}

const Kind KIND_EMOTE = {.name = "emote",
                         .syncs = FACE_SYNCS,
                         .flex = HELD_FLEX,
                         .attributes = NAMES("name", "emoter", "amount", "mode"),
                         .prepare = prepare,
                         .play = act_play_face,
                         .release = act_release_face};
