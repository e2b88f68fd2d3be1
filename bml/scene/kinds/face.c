/* face, faceLexeme, faceFacs and faceShift. The face's queue blends them, so they claim nothing. */
#include "bml/scene/kinds/kinds.h"

#include <math.h>

enum { MOST_PARTS = 64 };
static const float ORDINARY_AMOUNT = 0.5F;

static bool read_part(const Element *element, bool is_action_unit, ExpressionPart *part, Problem *problem)
{
    const char *given;
    float unit = 0;
    int side = FACE_BOTH_SIDES;
    element_require(element, is_action_unit ? "au" : "lexeme", &given, problem);
    element_number(element, "au", 0, 999, &unit, problem);
    if (unit != floorf(unit))
        problem_set(problem, element->line, "au=\"%g\" must be a whole number", unit);
    element_choice(element, "side", NAMES("BOTH", "LEFT", "RIGHT"), &side, problem);
    element_number(element, "amount", 0, 1, &part->amount, problem);
    part->lexeme = is_action_unit ? NULL : given;
    part->action_unit = (int)unit;
    part->side = (FaceSide)side;
    return !problem->found;
}

static bool take(Act *act, const ExpressionPart *parts, size_t count, Problem *problem)
{
    ExpressionRequest request = {.parts = parts, .part_count = count, .lasting = act->kind->lasting};
    return element_number(act->behavior->element, "overshoot", 0, 1, &request.overshoot, problem) &&
           act_take_face(act, face_prepare_expression(act_face(act), &request, problem));
}

static bool prepare_single(Act *act, Problem *problem)
{
    ExpressionPart part = {.amount = ORDINARY_AMOUNT};
    return read_part(act->behavior->element, act->kind == &KIND_FACE_FACS, &part, problem) &&
           take(act, &part, 1, problem);
}

/* A part with no amount of its own takes the whole's; where both have one, they multiply. */
static bool prepare_compound(Act *act, Problem *problem)
{
    const Element *element = act->behavior->element;
    float whole = NAN;
    if (!element_number(element, "amount", 0, 1, &whole, problem))
        return false;
    ExpressionPart parts[MOST_PARTS];
    size_t count = 0;
    Problem skipped = {0};
    for (const Element *child = element->children; child != NULL; child = child->next) {
        if (child->name == NULL || element_is(child, "description"))
            continue;
        if (count == MOST_PARTS)
            return problem_set(problem, child->line, "past the limit of %d parts in a face", MOST_PARTS);
        ExpressionPart part = {.amount = isnan(whole) ? ORDINARY_AMOUNT : 1};
        Problem wrong = {0};
        if (!element_is(child, "lexeme") && !element_is(child, "facs"))
            problem_set(&wrong, 0, "a face holds <lexeme> and <facs>, not <%.64s>", child->written);
        if (read_part(child, element_is(child, "facs"), &part, &wrong) && face_knows(act_face(act), &part, &wrong)) {
            part.amount *= isnan(whole) ? 1 : whole;
            parts[count++] = part;
            continue;
        }
        if (skipped.found)
            act_warn(act, CODE_CANNOT_CREATE, "%s", skipped.message);
        skipped = wrong;
        skipped.line = child->line;
    }
    if (skipped.found && (count == 0 || act->behavior->required)) {
        *problem = skipped;
        return false;
    }
    if (skipped.found)
        act_warn(act, CODE_CANNOT_CREATE, "%s", skipped.message);
    act->approximate = act->approximate || skipped.found;
    return take(act, parts, count, problem);
}

const Kind KIND_FACE_LEXEME = {.name = "faceLexeme",
                               .syncs = FACE_SYNCS,
                               .flex = HELD_FLEX,
                               .attributes = NAMES("lexeme", "amount", "overshoot", "side"),
                               .prepare = prepare_single,
                               PLAYED_BY_FACE};

const Kind KIND_FACE_FACS = {.name = "faceFacs",
                             .syncs = FACE_SYNCS,
                             .flex = HELD_FLEX,
                             .attributes = NAMES("au", "side", "amount", "overshoot"),
                             .prepare = prepare_single,
                             PLAYED_BY_FACE};

const Kind KIND_FACE = {.name = "face",
                        .syncs = FACE_SYNCS,
                        .flex = HELD_FLEX,
                        .attributes = NAMES("amount", "overshoot"),
                        .prepare = prepare_compound,
                        PLAYED_BY_FACE};

const Kind KIND_FACE_SHIFT = {.name = "faceShift",
                              .syncs = TWO_SYNCS,
                              .attributes = NAMES("amount", "overshoot"),
                              .lasting = true,
                              .prepare = prepare_compound,
                              PLAYED_BY_FACE};
