/* Flite as a kind of voice, which takes any line. The rest of it runs in the worker. */
#include "server/voice/voice.h"

#include <string.h>

static bool choose(VoiceRequest *request, const JobTools *tools, Arena *arena, Text *warning)
{
    (void)tools, (void)arena, (void)warning;
    if (!name_is_among(request->voice, VOICE_NAMES))
        request->voice = strcmp(request->voice, AUTO_MALE_VOICE) == 0 ? "rms" : VOICE_NAMES[0];
    request->language = "";
    return true;
}

static const Utterance *speak(const VoiceRequest *request, const JobTools *tools, VoiceSink *sink, Problem *problem)
{
    (void)sink;
    return voice_worker_speak(tools->voice, request, tools->timeout, tools->cancel, problem);
}

const VoiceKind FLITE_VOICE = {.choose = choose, .speak = speak, .built_in = true};
