#include "bml/scene/kinds/kinds.h"
#include "bml/speaker/stream.h"

static bool prepare(Act *act, Problem *problem)
{
    (void)problem;
    (act->kind == &KIND_STREAM ? stream_prepare : line_prepare)(&((Character *)act->actor)->speaker, act);
    return true;
}

const Kind KIND_SPEECH = {.name = "speech",
                          .syncs = TWO_SYNCS,
                          .attributes = NAMES("voice", "lang", "audio", "timings"),
                          .prepare = prepare,
                          .play = line_play,
                          .next_break = line_next_break,
                          .release = line_release};

const Kind KIND_STREAM = {.name = "speech",
                          .syncs = TWO_SYNCS,
                          .flex = ONE_HOLD,
                          .attributes = NO_ATTRIBUTES,
                          .prepare = prepare,
                          .next_break = stream_next_break,
                          .release = stream_release};
