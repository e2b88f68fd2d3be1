#include "bml/scene/kinds/kinds.h"

/* The line is spoken even if whoever it addresses is not there. */
static const char *read_addressee(Act *act)
{
    Problem problem = {0};
    const char *target = element_value(act->behavior->element, "target");
    if (target == NULL || scene_aim_at(act_scene(act), target, &(Aim){0}, NULL, &problem))
        return target;
    act_warn(act, CODE_NO_SUCH_TARGET, "%s (the line is addressed to nobody)", problem.message);
    act->approximate = true;
    return NULL;
}

static bool prepare(Act *act, Problem *problem)
{
    (void)problem;
    speech_prepare(&act_character(act)->speaker, act, read_addressee(act));
    return true;
}

const Kind KIND_SPEECH = {.name = "speech",
                          .syncs = TWO_SYNCS,
                          .attributes = NAMES("voice", "lang", "audio", "timings", "perform", "target"),
                          .prepare = prepare,
                          .play = speech_play,
                          .next_break = speech_next_break,
                          .release = speech_release};
