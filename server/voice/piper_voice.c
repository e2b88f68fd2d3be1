/* Piper's voices: has gestus-piper say a line phrase by phrase, and joins the phrases with set pauses. */
#include "server/voice/sources.h"

#include "bml/speech/articulation.h"
#include "bml/speech/text/prose.h"
#include "server/voice/phrasing.h"
#include "server/voice/piper_folder.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Seconds. The model counts the silence before a phrase as part of its first sound, so that sound is given a limit. */
static const double LONGEST_FIRST_SOUND = 0.11, LEAD_MARGIN = 0.06, TAIL_MARGIN = 0.06;

/* The first seconds of sound are made apart, to be heard soon. Each cut costs time, so the pieces grow as fast as a
 * busy processor can follow. */
static const double FIRST_PIECE = 0.6, PIECE_GROWTH = 3;

typedef struct {
    const char *text, *model;
    const JobTools *tools;
    VoiceSink *sink;
    bool is_english;
    WordStyle *styles; /* one for each word, and one for the end */
    SpeechDraft draft; /* it has all the words from the start */
    Arena arena;       /* of one phrase */
} Speaker;

/* The samples of one symbol. For a higher pitch the model speaks more slowly, and is played faster. */
typedef struct {
    size_t first, end;           /* in the model's sound */
    size_t line_first, line_end; /* in the line's */
    float volume;
} Span;

typedef struct {
    size_t first_word, end_word;
    const PiperSymbol *symbols;
    Span *spans;
    size_t count;
} PiperPhrase;

static size_t word_end(const Word *word)
{
    return word->offset + word->length;
}

static Stop stop_after(const Speaker *speaker, size_t word)
{
    const Word *words = speaker->draft.words.items;
    return word + 1 == speaker->draft.words.count
               ? SENTENCE_STOP
               : prose_stop_within(speaker->text, word_end(&words[word]), words[word + 1].offset);
}

/* Where the phrase that starts at `first` ends: with its sentence, at a break, or at a comma if it is too long. */
static size_t end_of_phrase(const Speaker *speaker, size_t first)
{
    const Word *words = speaker->draft.words.items;
    for (size_t at = first, clause_end = 0;; at++) {
        Stop stop = stop_after(speaker, at);
        if (stop == SENTENCE_STOP || speaker->styles[at + 1].pause > 0)
            return at + 1;
        clause_end = stop == CLAUSE_STOP ? at + 1 : clause_end;
        if (word_end(&words[at + 1]) - words[first].offset > LONGEST_PHRASE_BYTES)
            return clause_end > 0 ? clause_end : at + 1;
    }
}

/* The phrase as eSpeak NG is to read it, with every word in its place. It would take a control character for a command,
 * and the dot of "Mr." for a stop. */
static char *phrase_text(Speaker *speaker, const PiperPhrase *phrase)
{
    const Word *words = speaker->draft.words.items;
    size_t start = words[phrase->first_word].offset;
    size_t end = phrase->end_word < speaker->draft.words.count ? words[phrase->end_word].offset : strlen(speaker->text);
    char *text = arena_substring(&speaker->arena, speaker->text + start, end - start);
    for (char *at = text; *at != '\0'; at++)
        *at = (unsigned char)*at < ' ' ? ' ' : *at;
    for (size_t i = phrase->first_word; i < phrase->end_word; i++) {
        char *after = text + word_end(&words[i]) - start;
        if (*after == '.' && stop_after(speaker, i) != SENTENCE_STOP)
            *after = ' ';
    }
    return text;
}

static const void *ask_plan(const JobTools *tools, const char *model, const char *text, const PiperWord *words,
                            size_t word_count, PiperAnswer *answer, Arena *arena, Problem *problem)
{
    PiperRequest request = {.ask = PIPER_PLAN,
                            .path_bytes = (uint32_t)strlen(model),
                            .text_bytes = (uint32_t)strlen(text),
                            .word_count = (uint32_t)word_count};
    Text message = {0};
    text_append(&message, &request, sizeof request);
    text_printf(&message, "%s%s", model, text);
    text_append(&message, words, word_count * sizeof *words);
    const void *symbols = voice_worker_ask_piper(tools->voice, &message, answer, sizeof(PiperSymbol), arena,
                                                 tools->timeout, tools->cancel, problem);
    text_free(&message);
    return symbols;
}

static bool is_punctuation(const PiperSymbol *symbol)
{
    return strchr(",.;:?!", symbol->name[0]) != NULL;
}

static bool plan_phrase(Speaker *speaker, PiperPhrase *phrase, Problem *problem)
{
    size_t count = phrase->end_word - phrase->first_word;
    const Word *words = speaker->draft.words.items + phrase->first_word;
    const WordStyle *styles = speaker->styles + phrase->first_word;
    PiperWord *asked = arena_alloc(&speaker->arena, count, sizeof *asked);
    for (size_t i = 0; i < count; i++)
        asked[i] =
            (PiperWord){words[i].offset - words[0].offset, words[i].length, fminf(styles[i].pitch / styles[i].rate, 4)};
    PiperAnswer answer = {0};
    phrase->symbols = ask_plan(speaker->tools, speaker->model, phrase_text(speaker, phrase), asked, count, &answer,
                               &speaker->arena, problem);
    if (phrase->symbols == NULL)
        return false;
    speaker->draft.rate = (int)answer.rate;
    phrase->count = answer.count;
    while (phrase->count > 0 && is_punctuation(&phrase->symbols[phrase->count - 1]))
        phrase->count--;
    return true;
}

static double seconds_at(const Speaker *speaker, size_t sample)
{
    return (double)sample / speaker->draft.rate;
}

/* Without the silence that the model puts round the phrase. The margins are in the first span and the last. */
static void place_spans(Speaker *speaker, PiperPhrase *phrase)
{
    const WordStyle *styles = speaker->styles + phrase->first_word;
    phrase->spans = arena_alloc(&speaker->arena, phrase->count, sizeof(Span));
    double lead = (LONGEST_FIRST_SOUND / styles[0].rate + LEAD_MARGIN) * styles[0].pitch * speaker->draft.rate;
    Span span = {.end = (size_t)fmax(phrase->symbols[0].end - lead, 0), .line_end = speaker->draft.samples.count};
    for (size_t i = 0; i < phrase->count; i++) {
        const WordStyle *style = &styles[phrase->symbols[i].word];
        size_t tail = i + 1 == phrase->count ? (size_t)(TAIL_MARGIN * style->pitch * speaker->draft.rate) : 0;
        span = (Span){span.end, phrase->symbols[i].end + tail, span.line_end, 0, style->volume};
        span.line_end = span.line_first + (size_t)lround((double)(span.end - span.first) / style->pitch);
        phrase->spans[i] = span;
    }
}

/* English is named as dictionaries and aligners write it. */
static void name_in_arpabet(Phoneme *phoneme)
{
    static const char *const PLAINER[][2] = {{"AX", "AH"}, {"AXR", "ER"}, {"IX", "IH"}, {"UX", "UW"}, {"DX", "D"}};
    const char *name = ipa_lookalike(phoneme->name);
    for (size_t i = 0; i < COUNT_OF(PLAINER); i++)
        name = strcmp(name, PLAINER[i][0]) == 0 ? PLAINER[i][1] : name;
    memset(phoneme->name, 0, sizeof phoneme->name);
    memcpy(phoneme->name, name, strlen(name));
}

/* A mark belongs to the letter before it. So does a letter with which it makes one sound, as in "aɪ" or "tʃ". */
static bool extends(const Phoneme *phoneme, const PiperSymbol *symbol, char joined[16])
{
    snprintf(joined, 16, "%s%s", phoneme->name, symbol->name);
    if (strcmp(joined, "c\u0327") == 0) /* the one letter of the IPA that decomposes */
        snprintf(joined, 16, "ç");
    return !symbol->starts_phoneme &&
           (ipa_lookalike(symbol->name) == NULL || strcmp(ipa_lookalike(joined), ipa_lookalike(phoneme->name)) != 0);
}

/* A space or a mark of stress is the start of the sound that follows it, and punctuation is silence. */
static void add_timings(Speaker *speaker, const PiperPhrase *phrase)
{
    const Span *spans = phrase->spans;
    Phonemes *phonemes = &speaker->draft.phonemes;
    size_t first = phonemes->count;
    double start =
        fmax(seconds_at(speaker, spans[0].line_first),
             seconds_at(speaker, spans[0].line_end) - LONGEST_FIRST_SOUND / speaker->styles[phrase->first_word].rate);
    bool stressed = false;
    for (size_t i = 0; i < phrase->count; i++) {
        const PiperSymbol *symbol = &phrase->symbols[i];
        double end = fmax(seconds_at(speaker, spans[i].line_end) - (i + 1 == phrase->count ? TAIL_MARGIN : 0), start);
        Phoneme *last = phonemes->count > first ? &phonemes->items[phonemes->count - 1] : NULL;
        Phoneme phoneme = {.start = (float)start};
        char joined[16];
        if (is_punctuation(symbol) || (i > 0 && is_punctuation(symbol - 1) && symbol->name[0] == ' ')) {
            start = end;
            continue;
        }
        if (last != NULL && !stressed && extends(last, symbol, joined)) {
            stressed = last->stressed;
            phoneme_set_name(last, joined);
        } else if (ipa_lookalike(symbol->name) != NULL && phoneme_set_name(&phoneme, symbol->name)) {
            last = &LIST_ADD(*phonemes);
            *last = phoneme;
        } else {
            stressed = strcmp(symbol->name, "ˈ") == 0 || strcmp(symbol->name, "ˌ") == 0;
            continue;
        }
        last->stressed = stressed && phoneme_is_vowel(last);
        last->end = (float)end;
        Word *word = &speaker->draft.words.items[phrase->first_word + symbol->word];
        word->start = word->end > 0 ? word->start : last->start;
        word->end = last->end;
        start = end, stressed = false;
    }
    for (size_t i = first; i < phonemes->count && speaker->is_english; i++)
        name_in_arpabet(&phonemes->items[i]);
}

/* Catmull and Rom's spline through the samples, which has one before `at` and two after it. */
static double interpolate(const float *samples, double at)
{
    const float *p = samples + (size_t)at;
    double t = at - floor(at);
    return p[0] +
           t / 2 *
               (p[1] - p[-1] + t * (2 * p[-1] - 5 * p[0] + 4 * p[1] - p[2] + t * (3 * (p[0] - p[1]) + p[2] - p[-1])));
}

/* Adds the sound of the spans from `first` up to `end`. */
static bool add_sound(Speaker *speaker, const PiperPhrase *phrase, size_t first, size_t end, Problem *problem)
{
    const Span *spans = phrase->spans;
    size_t from = spans[first].first - (spans[first].first > 0);
    PiperRequest request = {
        .ask = PIPER_SOUND, .first_sample = (uint32_t)from, .sample_count = (uint32_t)(spans[end - 1].end + 2 - from)};
    PiperAnswer answer = {0};
    const float *sound = voice_worker_ask_piper(speaker->tools->voice, &(Text){(char *)&request, sizeof request, 0},
                                                &answer, sizeof(float), &speaker->arena, speaker->tools->timeout,
                                                speaker->tools->cancel, problem);
    if (sound == NULL)
        return false;
    double fade = EDGE_FADE * speaker->draft.rate;
    for (const Span *span = spans + first; span < spans + end; span++) {
        double length = (double)(span->line_end - span->line_first), before = span[-(span > spans)].volume;
        for (size_t i = span->line_first; i < span->line_end; i++) {
            double done = (double)(i - span->line_first);
            double at = fmax((double)(span->first - from) + done * (double)(span->end - span->first) / length, 1);
            double edge = (double)fmin(i - spans[0].line_first, spans[phrase->count - 1].line_end - 1 - i);
            double volume = before + (span->volume - before) * fmin(done / fmin(fade, length), 1);
            LIST_ADD(speaker->draft.samples) =
                sample_limited(INT16_MAX * interpolate(sound, at) * volume * fmin(edge / fade, 1));
        }
    }
    return true;
}

static bool speak_phrase(Speaker *speaker, PiperPhrase *phrase, Problem *problem)
{
    arena_reset(&speaker->arena);
    if (!plan_phrase(speaker, phrase, problem))
        return false;
    if (phrase->count == 0)
        return true;
    draft_begin_phrase(&speaker->draft, LEAD_MARGIN, TAIL_MARGIN);
    place_spans(speaker, phrase);
    add_timings(speaker, phrase);
    double seconds = FIRST_PIECE;
    for (size_t first = 0, end = 0; first < phrase->count; first = end) {
        const Span *spans = phrase->spans;
        while (end < phrase->count && seconds_at(speaker, spans[end].line_first - spans[first].line_first) < seconds)
            end++;
        if (!add_sound(speaker, phrase, first, end, problem))
            return false;
        Utterance so_far = draft_view(&speaker->draft);
        so_far.word_count = phrase->end_word;
        if ((end < phrase->count || phrase->end_word < speaker->draft.words.count) &&
            !voice_offer(speaker->sink, &so_far))
            return problem_set(problem, 0, "it is no longer wanted");
        seconds *= PIECE_GROWTH;
    }
    return true;
}

static void speak_all(Speaker *speaker, Problem *problem)
{
    SpeechDraft *draft = &speaker->draft;
    Word *words = draft->words.items;
    for (size_t at = 0; at < draft->words.count && draft_seconds(draft) <= LONGEST_UTTERANCE_SECONDS;) {
        PiperPhrase phrase = {.first_word = at, .end_word = end_of_phrase(speaker, at)};
        draft_owe_pause(draft, &speaker->styles[at], at > 0 && stop_after(speaker, at - 1) == SENTENCE_STOP);
        if (!speak_phrase(speaker, &phrase, problem))
            return;
        at = phrase.end_word;
    }
    draft_end(draft, speaker->styles[draft->words.count].pause, TAIL_MARGIN);
    /* A word with no sound of its own stands where the last one ended. */
    for (size_t i = 1; i < draft->words.count; i++)
        if (words[i].end == 0)
            words[i].start = words[i].end = words[i - 1].end;
}

static const char *model_path(Arena *arena, const char *voice)
{
    return arena_printf(arena, "%s/%s.onnx", piper_folder(arena), voice);
}

static const Utterance *speak(const VoiceRequest *request, const JobTools *tools, VoiceSink *sink, Problem *problem)
{
    enum { USUAL_RATE = 22050 }; /* of a line with nothing to say */
    Arena arena = {0};
    Speaker speaker = {.text = request->text,
                       .model = model_path(&arena, request->voice),
                       .tools = tools,
                       .sink = sink,
                       .is_english = language_is(piper_voice_language(&arena, request->voice), "en"),
                       .draft = {.rate = USUAL_RATE, .words = words_split(request->text)}};
    const Words *words = &speaker.draft.words;
    speaker.styles = arena_alloc(&arena, words->count + 1, sizeof(WordStyle));
    for (size_t i = 0, cues = 0; i <= words->count; i++)
        speaker.styles[i] = word_style_at(request, i < words->count ? words->items[i].offset : SIZE_MAX, &cues);
    speak_all(&speaker, problem);
    arena_free(&speaker.arena);
    arena_free(&arena);
    return draft_finish(&speaker.draft, problem);
}

static bool choose(VoiceRequest *request, const JobTools *tools, Arena *arena, Text *warning)
{
    (void)tools;
    Problem missing = {0};
    request->voice = piper_folder_voice_for(arena, request, &missing);
    if (missing.found)
        warning_add(warning, "%s", missing.message);
    return request->voice != NULL;
}

const VoiceKind PIPER_VOICE = {.choose = choose, .speak = speak, .built_in = true, .is_costly = true};

void voice_prepare(const char *voice, const char *language, const JobTools *tools)
{
    Arena arena = {0};
    Problem told_with_the_first_line = {0};
    VoiceRequest request = {
        .text = "", .voice = voice != NULL ? voice : AUTO_VOICE, .language = language != NULL ? language : ""};
    const char *piper = voices_find(tools->voices, request.voice) == NULL
                            ? piper_folder_voice_for(&arena, &request, &(Problem){0})
                            : NULL;
    if (piper != NULL)
        ask_plan(tools, model_path(&arena, piper), "", &(PiperWord){0}, 0, &(PiperAnswer){0}, &arena,
                 &told_with_the_first_line);
    arena_free(&arena);
}
