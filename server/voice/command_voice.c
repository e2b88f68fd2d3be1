/* A voice that is a program of the user's. */
#include "server/voice/download.h"
#include "server/voice/sources.h"

static bool choose(VoiceRequest *request, const JobTools *tools, Arena *arena, Text *warning)
{
    (void)arena, (void)warning;
    const NamedVoice *voice = voices_find(tools->voices, request->voice);
    return voice != NULL && voice->arguments != NULL && request->text[0] != '\0';
}

static bool follow_output(void *download, const Text *so_far)
{
    return download_offer(download, so_far);
}

static const Utterance *speak(const VoiceRequest *request, const JobTools *tools, VoiceSink *sink, Problem *problem)
{
    Download download = {.voice = voices_find(tools->voices, request->voice), .tools = tools, .sink = sink};
    Arena arena = {0};
    Text input = {0}, output = {0};
    text_printf(&input, "%s\n", request->text);
    const char *variables[] = {arena_printf(&arena, "GESTUS_LANGUAGE=%s", request->language),
                               arena_printf(&arena, "GESTUS_RATE=%g", request->rate), NULL};
    Program program = {download.voice->arguments,
                       variables,
                       download.voice->folder,
                       &input,
                       download_timeout(&download),
                       follow_output,
                       &download};
    program_run(&program, tools, &output, problem);
    const Utterance *sound = download_finish(&download, &output, problem);
    text_free(&input);
    text_free(&output);
    arena_free(&arena);
    return sound;
}

const VoiceKind COMMAND_VOICE = {
    .choose = choose,
    .speak = speak,
};
