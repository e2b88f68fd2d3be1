/* Chooses who says a line, and who stands in when they fail. */
#include "server/voice/sources.h"

#include "bml/speech/text/reading.h"
#include "server/system/system.h"
#include "server/voice/piper_folder.h"

#include <stdlib.h>
#include <string.h>
#include <unicode/utf8.h>

/* What English audio is compared with. It aligns about as well as the other voices, and is many times quicker. */
static const char REFERENCE_VOICE[] = "kal16";

/* The published limit is in characters, so bytes are within it. */
enum { MOST_SERVICE_BYTES = 4096 };

void warning_add(Text *warning, const char *format, ...)
{
    Arena arena = {0};
    va_list arguments;
    va_start(arguments, format);
    text_printf(warning, "%s%s", warning->length > 0 ? "; " : "", arena_vprintf(&arena, format, arguments));
    va_end(arguments);
    arena_free(&arena);
}

/* The voice gets the reading of the text. A line that was warned of is not kept, so that it always is. */
static const Utterance *synthesise(const VoiceRequest *written, const JobTools *tools, Text *unread, Problem *problem)
{
    const Utterance *utterance = voices_recall(tools->voices, written), *spoken = NULL;
    if (utterance != NULL)
        return utterance;
    Reading reading = reading_create(written, voices_pronunciations(tools->voices));
    VoiceRequest request = reading_request(&reading, written);
    if (strcmp(request.voice, ESPEAK_VOICE) == 0)
        spoken = espeak_voice_speak(&request, tools, problem);
    else if (voice_is_piper(request.voice))
        spoken = piper_voice_speak(&request, tools, problem);
    else
        spoken = voice_worker_speak(tools->voice, &request, tools->timeout, tools->cancel, problem);
    utterance = spoken != NULL ? reading_utterance(&reading, spoken, problem) : NULL;
    if (utterance != NULL && reading.warning.length == 0)
        voices_remember(tools->voices, written, utterance);
    else if (utterance != NULL)
        warning_add(unread, "%s", reading.warning.bytes);
    utterance_release(spoken);
    reading_free(&reading);
    return utterance;
}

static const char *flite_voice_for(const char *name)
{
    for (const char *const *known = VOICE_NAMES; *known != NULL; known++)
        if (strcmp(*known, name) == 0)
            return name;
    return VOICE_NAMES[0];
}

/* What the reading leaves out is told in `unread`. */
static const Utterance *speak_built_in(VoiceRequest request, const JobTools *tools, Text *warning, Text *unread,
                                       Problem *problem)
{
    const char *flite_voice = flite_voice_for(request.voice);
    if (request.language[0] == '\0')
        request.language = language_of_script(request.text);
    if (strcmp(request.voice, ESPEAK_VOICE) == 0 ||
        (request.language[0] != '\0' && !language_is(request.language, "en"))) {
        Problem failure = {0};
        request.voice = ESPEAK_VOICE;
        const Utterance *utterance = synthesise(&request, tools, unread, &failure);
        if (utterance != NULL)
            return utterance;
        warning_add(warning, "%s; it is read as English", failure.message);
    }
    request.voice = flite_voice;
    request.language = "";
    return synthesise(&request, tools, unread, problem);
}

static const Utterance *speak_best(VoiceRequest request, const JobTools *tools, Text *warning, Problem *problem)
{
    Arena arena = {0};
    Problem missing = {0}, failure = {0};
    const char *piper = piper_folder_voice_for(&arena, &request, &missing);
    if (missing.found)
        warning_add(warning, "%s", missing.message);
    VoiceRequest natural = request;
    natural.voice = piper;
    const Utterance *utterance = piper != NULL ? synthesise(&natural, tools, warning, &failure) : NULL;
    if (failure.found)
        warning_add(warning, "the voice \"%s\" failed, so a plainer one speaks: %s", piper, failure.message);
    if (utterance == NULL)
        utterance = speak_built_in(request, tools, warning, warning, problem);
    arena_free(&arena);
    return utterance;
}

void voice_prepare(const char *voice, const char *language, const JobTools *tools)
{
    Arena arena = {0};
    VoiceRequest request = {
        .text = "", .voice = voice != NULL ? voice : AUTO_VOICE, .language = language != NULL ? language : ""};
    const char *piper = voices_find(tools->voices, request.voice) == NULL
                            ? piper_folder_voice_for(&arena, &request, &(Problem){0})
                            : NULL;
    if (piper != NULL)
        piper_voice_load(piper, tools);
    arena_free(&arena);
}

static const char *language_for(const VoiceRequest *request, const NamedVoice *voice)
{
    return request->language[0] == '\0' && voice != NULL ? voice->language : request->language;
}

const Utterance *speak_with_sound(const VoiceRequest *request, const Utterance *sound, const Timings *timings,
                                  const JobTools *tools, Text *warning)
{
    Problem no_reference = {0}, doubt = {0};
    Text unread = {0};
    VoiceRequest plain = {.text = request->text,
                          .voice = REFERENCE_VOICE,
                          .language = language_for(request, voices_find(tools->voices, request->voice)),
                          .rate = 1};
    const Utterance *reference =
        request->text[0] != '\0' ? speak_built_in(plain, tools, warning, &unread, &no_reference) : NULL;
    if (unread.length > 0 && reading_has_gaps(reference) && (timings == NULL || timings->phoneme_count == 0))
        problem_set(&no_reference, 0, "%s", unread.bytes);
    const Utterance *utterance =
        utterance_fit(sound, request->text, timings, no_reference.found ? NULL : reference, &doubt);
    text_free(&unread);
    utterance_release(reference);
    if (no_reference.found)
        warning_add(warning, "the text cannot be aligned, so the times of its words are a guess: %s",
                    no_reference.message);
    if (doubt.found)
        warning_add(warning, "%s", doubt.message);
    return utterance;
}

static double timeout_of(const NamedVoice *voice, const JobTools *tools)
{
    return voice->timeout > 0 ? voice->timeout : tools->timeout;
}

/* Bare samples can look like an MP3 frame, so where they are expected, only a named container overrules. */
static bool names_its_format(const Text *file)
{
    for (const char *const *name = NAMES("RIFF", "fLaC", "OggS", "ID3", "\x1A\x45\xDF\xA3"); *name != NULL; name++)
        if (strncmp(text_string(file), *name, strlen(*name)) == 0)
            return true;
    return file->length >= 8 && memcmp(file->bytes + 4, "ftyp", 4) == 0;
}

static const Utterance *decode_answer(const NamedVoice *voice, const Text *file, const JobTools *tools, Text *warning,
                                      Problem *problem)
{
    Problem unread = {0}, damage = {0};
    Utterance bare = {.rate = voice->rate, .samples = (const void *)file->bytes, .sample_count = file->length / 2};
    const Utterance *sound =
        bare.rate > 0 && bare.sample_count > 0 && !names_its_format(file)
            ? utterance_create(&bare, &unread)
            : voice_worker_decode(tools->voice, file, tools->timeout, tools->cancel, &damage, &unread);
    if (sound == NULL)
        problem_set(problem, 0, "its answer cannot be played: %s", unread.message);
    if (damage.found)
        warning_add(warning, "the answer of the voice \"%s\" plays only in part: %s", voice->name, damage.message);
    return sound;
}

static const Utterance *ask_command(const NamedVoice *voice, const VoiceRequest *request, const JobTools *tools,
                                    Text *warning, Problem *problem)
{
    Arena arena = {0};
    Text input = {0}, output = {0};
    text_printf(&input, "%s\n", request->text);
    const char *variables[] = {arena_printf(&arena, "GESTUS_LANGUAGE=%s", request->language),
                               arena_printf(&arena, "GESTUS_RATE=%g", request->rate), NULL};
    Program program = {voice->arguments, variables, voice->folder, &input, timeout_of(voice, tools)};
    bool answered = program_run(&program, tools, &output, problem) == 0;
    const Utterance *sound = answered ? decode_answer(voice, &output, tools, warning, problem) : NULL;
    text_free(&input);
    text_free(&output);
    arena_free(&arena);
    return sound;
}

/* As much as one request may hold: up to the end of a sentence, else of a word, else of a character. */
static size_t service_piece_length(const char *text)
{
    if (strlen(text) <= MOST_SERVICE_BYTES)
        return strlen(text);
    size_t sentence = 0, word = 0, character = MOST_SERVICE_BYTES;
    for (size_t at = MOST_SERVICE_BYTES / 2; at <= MOST_SERVICE_BYTES; at++) {
        character = !U8_IS_TRAIL(text[at]) ? at : character;
        word = text[at - 1] == ' ' ? at : word;
        if ((word == at && strchr(".?!", text[at - 2]) != NULL) || strncmp(text + at - 3, "。", 3) == 0)
            sentence = at;
    }
    return sentence > 0 ? sentence : word > 0 ? word : character;
}

/* Takes both references. */
static const Utterance *join(const Utterance *first, const Utterance *second, Problem *problem)
{
    const Utterance *joined = NULL;
    if (second != NULL && first->rate != second->rate) {
        problem_set(problem, 0, "the service changed its sample rate within a line");
    } else if (second != NULL) {
        size_t count = first->sample_count + second->sample_count;
        int16_t *samples = memory_zeroed(count, sizeof *samples);
        memcpy(samples, first->samples, first->sample_count * sizeof *samples);
        memcpy(samples + first->sample_count, second->samples, second->sample_count * sizeof *samples);
        joined =
            utterance_create(&(Utterance){.rate = first->rate, .samples = samples, .sample_count = count}, problem);
        free(samples);
    }
    utterance_release(first);
    utterance_release(second);
    return joined;
}

static const Utterance *ask_service(const NamedVoice *voice, const VoiceRequest *request, const JobTools *tools,
                                    Text *warning, Problem *problem)
{
    Arena arena = {0};
    Text file = {0};
    const Utterance *sound = NULL;
    for (const char *rest = request->text; *rest != '\0' && !problem->found;) {
        const char *piece = arena_substring(&arena, rest, service_piece_length(rest));
        bool answered = service_ask(voice, piece, voice->speed * request->rate, clock_now() + timeout_of(voice, tools),
                                    tools->cancel, &file, problem);
        const Utterance *more = answered ? decode_answer(voice, &file, tools, warning, problem) : NULL;
        sound = sound != NULL ? join(sound, more, problem) : more;
        rest += strlen(piece);
    }
    text_free(&file);
    arena_free(&arena);
    return sound;
}

/* A line that was warned of is not kept, so that the same line always gets the same warning. */
static const Utterance *speak_named(const NamedVoice *voice, const VoiceRequest *request, const JobTools *tools,
                                    Text *warning, Problem *problem)
{
    const Utterance *utterance = voices_recall(tools->voices, request);
    if (utterance != NULL)
        return utterance;
    size_t warned = warning->length;
    const Utterance *sound =
        (voice->arguments != NULL ? ask_command : ask_service)(voice, request, tools, warning, problem);
    if (sound == NULL)
        return NULL;
    utterance = speak_with_sound(request, sound, NULL, tools, warning);
    utterance_release(sound);
    if (utterance != NULL && warning->length == warned)
        voices_remember(tools->voices, request, utterance);
    return utterance;
}

const Utterance *speak(const VoiceRequest *request, const JobTools *tools, Text *warning, Problem *problem)
{
    const NamedVoice *voice = voices_find(tools->voices, request->voice);
    VoiceRequest asked = *request;
    asked.language = language_for(request, voice);
    if (voice != NULL && request->text[0] != '\0') {
        Problem failure = {0};
        const Utterance *utterance = speak_named(voice, &asked, tools, warning, &failure);
        if (utterance != NULL)
            return utterance;
        warning_add(warning, "the voice \"%s\" failed, so the built-in one speaks: %s", voice->name, failure.message);
    }
    return speak_best(asked, tools, warning, problem);
}
