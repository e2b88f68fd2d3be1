/* Head movements add to one another, so they claim nothing. */
#include "bml/scene/kinds/kinds.h"

static const Flex FLEX[] = {FLEX_MOTION, FLEX_MOTION, FLEX_MOTION, FLEX_CYCLE, FLEX_MOTION, FLEX_MOTION};

static bool prepare(Act *act, Problem *problem)
{
    const Element *element = act->behavior->element;
    HeadRequest request = {.amount = 0.5F, .seed = act->seed};
    return element_require(element, "lexeme", &request.lexeme, problem) &&
           element_number(element, "amount", 0, 1, &request.amount, problem) &&
           element_number(element, "repetition", 0.5F, 100, &request.repetition, problem) &&
           act_take_body(act, body_prepare_head(act_body(act), &request, problem)) && act_read_yielding(act, problem);
}

const Kind KIND_HEAD = {.name = "head",
                        .syncs = GESTURE_SYNCS,
                        .flex = FLEX,
                        .attributes = NAMES("lexeme", "amount", "repetition", "yields"),
                        .prepare = prepare,
                        PLAYED_BY_BODY};
