/* posture and postureShift. */
#include "bml/scene/kinds/kinds.h"

enum { MOST_PARTS = 16, POSTURE_BITS = 8 };

/* As bits from PART_FIRST_POSTURE: the stance, each arm, each leg, the head, and anything else. */
static uint32_t bits_for(const char *part)
{
    static const struct {
        const char *name;
        uint32_t bits;
    } PARTS[] = {{"LEFT_ARM", 2},   {"RIGHT_ARM", 4}, {"ARMS", 6}, {"LEFT_LEG", 8},
                 {"RIGHT_LEG", 16}, {"LEGS", 24},     {"HEAD", 32}};
    for (size_t i = 0; i < COUNT_OF(PARTS); i++)
        if (name_matches(PARTS[i].name, part))
            return PARTS[i].bits;
    return 64;
}

/* The pose lexemes are an open set, so one that is unknown costs only its own part. */
static bool is_known(Act *act, const Element *pose, PosturePart *part, Problem *problem)
{
    Body *body = act_body(act);
    Problem unknown = {0};
    BodyAct *trial = NULL;
    if (element_require(pose, "part", &part->part, &unknown) &&
        element_require(pose, "lexeme", &part->lexeme, &unknown))
        trial = body_prepare_posture(body, &(PostureRequest){.parts = part, .part_count = 1}, &unknown);
    if (trial != NULL) {
        body_release(body, trial);
        return true;
    }
    if (act->behavior->required)
        return problem_set(problem, pose->line, "%s", unknown.message);
    act_warn(act, CODE_CANNOT_CREATE, "%s (that part stays as it is)", unknown.message);
    act->approximate = true;
    return false;
}

static bool read_stance(Act *act, const Element *stance, PostureRequest *request, Problem *problem)
{
    const char *seat = element_value(stance, "target");
    if (!element_require(stance, "type", &request->stance, problem) || seat == NULL)
        return !problem->found;
    request->seat = scene_find_seat(act_scene(act), seat, problem);
    if (request->seat == NULL)
        act->failure_code = CODE_NO_SUCH_TARGET;
    return !problem->found;
}

static bool prepare(Act *act, Problem *problem)
{
    PosturePart parts[MOST_PARTS];
    PostureRequest request = {.parts = parts, .lasting = act->kind->lasting};
    uint32_t bits = 0;
    for (const Element *child = act->behavior->element->children; child != NULL && !problem->found;
         child = child->next) {
        if (element_is(child, "stance"))
            bits |= read_stance(act, child, &request, problem);
        else if (element_is(child, "pose") && request.part_count == MOST_PARTS)
            problem_set(problem, child->line, "past the limit of %d poses in a posture", MOST_PARTS);
        else if (element_is(child, "pose") && is_known(act, child, &parts[request.part_count], problem))
            bits |= bits_for(parts[request.part_count++].part);
        else if (child->name != NULL && !element_is(child, "pose") && !element_is(child, "description"))
            problem_set(problem, child->line, "a posture holds <stance> and <pose>, not <%.64s>", child->written);
    }
    act->claim = (Claim){.parts = bits * PART_FIRST_POSTURE << (request.lasting ? POSTURE_BITS : 0),
                         .at_least = AT_ONCE,
                         .what = "the same part of the body"};
    return !problem->found && act_take_body(act, body_prepare_posture(act_body(act), &request, problem));
}

const Kind KIND_POSTURE = {.name = "posture",
                           .syncs = HELD_SYNCS,
                           .flex = HELD_FLEX,
                           .attributes = NO_ATTRIBUTES,
                           .prepare = prepare,
                           PLAYED_BY_BODY};

const Kind KIND_POSTURE_SHIFT = {.name = "postureShift",
                                 .syncs = TWO_SYNCS,
                                 .attributes = NO_ATTRIBUTES,
                                 .lasting = true,
                                 .prepare = prepare,
                                 PLAYED_BY_BODY};
