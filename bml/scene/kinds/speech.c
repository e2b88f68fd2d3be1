#include "bml/scene/kinds/kinds.h"

static bool prepare(Act *act, Problem *problem)
{
    (void)problem;
    speech_prepare(&((Character *)act->actor)->speaker, act);
    return true;
}

const Kind KIND_SPEECH = {.name = "speech",
                          .syncs = TWO_SYNCS,
                          .attributes = NAMES("voice", "lang", "audio", "timings"),
                          .prepare = prepare,
                          .play = speech_play,
                          .next_break = speech_next_break,
                          .release = speech_release};
