#include "server/voice/speak.h"

#include "server/voice/pieces.h"

#include <stdlib.h>
#include <string.h>

/* Each stands in for those before it. The last takes any line. */
static const VoiceKind *const VOICE_KINDS[] = {&COMMAND_VOICE, &SERVICE_VOICE, &PIPER_VOICE, &ESPEAK_NG_VOICE,
                                               &FLITE_VOICE};

/* A longer text is cut into sentences. This is about 20 seconds of speech, which sounds best as one. */
enum { WHOLE_BYTES = 300 };

/* What English audio is compared with. It aligns about as well as the other voices, and is many times quicker. */
static const char REFERENCE_VOICE[] = "kal16";

static const char *language_for(const VoiceRequest *request, const JobTools *tools)
{
    const NamedVoice *voice = voices_find(tools->voices, request->voice);
    return request->language[0] == '\0' && voice != NULL ? voice->language : request->language;
}

/* Moves on to the first kind that takes the line. */
static void choose_kind(Synthesis *synthesis, const JobTools *tools)
{
    VoiceRequest *asked = &synthesis->asked;
    const char *language = asked->language != NULL ? asked->language : language_for(synthesis->request, tools);
    for (;; synthesis->kind++, language = asked->language) {
        const VoiceKind *kind = VOICE_KINDS[synthesis->kind];
        *asked = *synthesis->request;
        asked->language = language;
        if (!(kind->is_costly && synthesis->unread != NULL) &&
            kind->choose(asked, tools, &synthesis->arena, &synthesis->consumer->warning))
            return;
    }
}

/* False if none is left. */
static bool fall_back(Synthesis *synthesis, const Problem *failure)
{
    const VoiceKind *kind = VOICE_KINDS[synthesis->kind];
    Text *warning = &synthesis->consumer->warning;
    if (synthesis->kind + 1 == COUNT_OF(VOICE_KINDS) || synthesis->consumer->has_gone)
        return false;
    if (kind->fallback_note != NULL)
        warning_add(warning, "%s; %s", failure->message, kind->fallback_note);
    else
        warning_add(warning, "the voice \"%s\" failed, so %s speaks: %s", synthesis->asked.voice,
                    kind->built_in ? "a plainer one" : "the built-in one", failure->message);
    synthesis->kind++;
    synthesis->asked.text = NULL;
    return true;
}

/* A synthesis to compare a recording with. NULL, with a warning, if there is none. */
static const Utterance *speak_reference(const VoiceRequest *request, bool has_phonemes, const JobTools *tools,
                                        Text *warning)
{
    VoiceRequest plain = {
        .text = request->text, .voice = REFERENCE_VOICE, .language = language_for(request, tools), .rate = 1};
    VoiceConsumer consumer = {0};
    Text unread = {0};
    Synthesis synthesis = {.request = &plain, .consumer = &consumer, .unread = &unread};
    Problem problem = {0};
    const Utterance *reference = NULL;
    while (plain.text[0] != '\0' && !synthesis_step(&synthesis, tools, &reference, &problem))
        continue;
    if (reference != NULL && unread.length > 0 && reading_has_gaps(reference) && !has_phonemes) {
        problem_set(&problem, 0, "%s", unread.bytes);
        utterance_release(reference);
        reference = NULL;
    }
    text_free(&unread);
    if (consumer.warning.length > 0)
        warning_add(warning, "%s", consumer.warning.bytes);
    if (problem.found)
        warning_add(warning, "the text cannot be aligned, so the times of its words are a guess: %s", problem.message);
    text_free(&consumer.warning);
    synthesis_free(&synthesis);
    return reference;
}

static const Utterance *fit(const Utterance *sound, const char *text, const Timings *timings,
                            const Utterance *reference, Text *warning)
{
    Problem doubt = {0};
    const Utterance *utterance = utterance_fit(sound, text, timings, reference, &doubt);
    if (doubt.found)
        warning_add(warning, "%s", doubt.message);
    return utterance;
}

const Utterance *speak_with_sound(const VoiceRequest *request, const Utterance *sound, const Timings *timings,
                                  const JobTools *tools, Text *warning)
{
    const Utterance *reference =
        speak_reference(request, timings != NULL && timings->phoneme_count > 0, tools, warning);
    const Utterance *utterance = fit(sound, request->text, timings, reference, warning);
    utterance_release(reference);
    return utterance;
}

/* What is wrong with the reference matters only if the voice does not fail. */
static const Utterance *speak_and_align(const VoiceKind *kind, const VoiceRequest *piece, const JobTools *tools,
                                        VoiceSink *sink, Problem *problem)
{
    Text of_reference = {0}, *warning = &sink->consumer->warning;
    sink->reference = speak_reference(piece, false, tools, &of_reference);
    const Utterance *sound = kind->speak(piece, tools, sink, problem);
    if (sound != NULL && of_reference.length > 0)
        warning_add(warning, "%s", of_reference.bytes);
    const Utterance *utterance = sound != NULL ? fit(sound, piece->text, NULL, sink->reference, warning) : NULL;
    utterance_release(sound);
    utterance_release(sink->reference);
    text_free(&of_reference);
    return utterance;
}

static const Utterance *read_and_speak(const VoiceKind *kind, const VoiceRequest *piece, const JobTools *tools,
                                       VoiceSink *sink, Text *unread, Problem *problem)
{
    Reading reading = reading_create(piece, voices_pronunciations(tools->voices));
    VoiceRequest request = reading_request(&reading, piece);
    sink->reading = &reading;
    const Utterance *spoken = kind->speak(&request, tools, sink, problem);
    const Utterance *utterance = spoken != NULL ? reading_utterance(&reading, spoken, problem) : NULL;
    if (utterance != NULL && reading.warning.length > 0)
        warning_add(unread, "%s", reading.warning.bytes);
    sink->reading = NULL;
    utterance_release(spoken);
    reading_free(&reading);
    return utterance;
}

/* A piece that was warned of is not kept, so that it always gets its warning. */
static const Utterance *speak_piece(const Synthesis *synthesis, const VoiceRequest *piece, const JobTools *tools,
                                    VoiceSink *sink, Problem *problem)
{
    const Utterance *utterance = voices_recall(tools->voices, piece);
    if (utterance != NULL)
        return utterance;
    const VoiceKind *kind = VOICE_KINDS[synthesis->kind];
    Text *warning = synthesis->unread != NULL ? synthesis->unread : &sink->consumer->warning;
    size_t warned = warning->length;
    utterance = kind->built_in ? read_and_speak(kind, piece, tools, sink, warning, problem)
                               : speak_and_align(kind, piece, tools, sink, problem);
    if (utterance != NULL && warning->length == (sink->samples_sent > 0 ? 0 : warned))
        voices_remember(tools->voices, piece, utterance);
    return utterance;
}

static void drop_held(Synthesis *synthesis)
{
    while (synthesis->held.count > 0)
        utterance_release(synthesis->held.items[--synthesis->held.count].utterance);
}

/* Adds to `held` what the voice has not offered of the next piece. */
static bool hold_next_piece(Synthesis *synthesis, const JobTools *tools, size_t *length, Problem *problem)
{
    bool in_parts = synthesis->consumer->take_part != NULL;
    Arena arena = {0};
    LinePiece piece = line_piece_at(&arena, &synthesis->asked, synthesis->from + synthesis->said, WHOLE_BYTES);
    VoiceSink sink = {.consumer = synthesis->consumer,
                      .text = piece.request.text,
                      .takes_offers = in_parts && synthesis->cuts_sentences};
    const Utterance *whole = speak_piece(synthesis, &piece.request, tools, &sink, problem), *rest = NULL;
    if (whole != NULL && synthesis->held.count > 0 && whole->rate != synthesis->held.items[0].utterance->rate)
        problem_set(problem, 0, "it changed its sample rate within a line");
    else if (whole != NULL && sink.samples_sent == 0)
        rest = utterance_retain(whole);
    else if (whole != NULL)
        rest = sink_rest(&sink, whole, problem);
    if (rest != NULL) {
        LIST_ADD(synthesis->held) = (Splice){rest, in_parts ? 0 : synthesis->said, piece.pause};
        synthesis->seconds += utterance_seconds(whole) + piece.pause;
    }
    synthesis->said += rest != NULL ? piece.length : sink.text_sent;
    *length = piece.length - sink.text_sent;
    utterance_release(whole);
    arena_free(&arena);
    return rest != NULL;
}

bool synthesis_step(Synthesis *synthesis, const JobTools *tools, const Utterance **rest, Problem *problem)
{
    VoiceConsumer *consumer = synthesis->consumer;
    Problem failure = {0};
    size_t length = 0;
    *rest = NULL;
    if (synthesis->asked.text == NULL)
        choose_kind(synthesis, tools);
    if (!hold_next_piece(synthesis, tools, &length, &failure)) {
        if (consumer->take_part == NULL) { /* Nothing has been heard, so one voice can say it all. */
            drop_held(synthesis);
            synthesis->said = 0;
            synthesis->seconds = 0;
        }
        return !fall_back(synthesis, &failure) && !problem_set(problem, 0, "%s", failure.message);
    }
    Utterance so_far = {.rate = 1000, .sample_count = (size_t)(synthesis->seconds * 1000)};
    if (!voices_allow_length(tools->voices, &so_far, problem))
        return true;
    bool is_last = synthesis->asked.text[synthesis->from + synthesis->said] == '\0';
    if (!is_last && consumer->take_part == NULL)
        return false;
    const Utterance *joined = utterance_join(synthesis->held.items, synthesis->held.count, problem);
    drop_held(synthesis);
    if (is_last || joined == NULL) {
        *rest = joined;
        return true;
    }
    consumer_give_part(consumer, joined, length);
    return false;
}

void synthesis_free(Synthesis *synthesis)
{
    drop_held(synthesis);
    free(synthesis->held.items);
    arena_free(&synthesis->arena);
}
