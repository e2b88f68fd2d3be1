/* The built-in voice for other languages: has gestus-espeak say a line, and finds its written words in the result. */
#include "server/voice/sources.h"

#include "server/espeak/protocol.h"
#include "server/system/system.h"
#include "server/voice/phrasing.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unicode/utf8.h>

enum { WORDS_A_MINUTE = 170, USUAL_PITCH = 50 };

/* Seconds. eSpeak times p, t and k from their burst, and the closure comes before it. */
static const float CLOSURE = 0.045F, STRESSED_VOWEL = 0.085F;

/* A stretch of the text that is said in one way. */
typedef struct {
    size_t offset, end;
    VoiceCue cue; /* its pause comes first */
} Piece;

typedef LIST(Piece) Pieces;

typedef struct {
    const char *text;
    SpeechDraft draft;
    size_t timed_words, placed_phonemes; /* how many are settled */
    bool sounding;                       /* the last phoneme has no end yet */
} Listener;

/* eSpeak loses its place in Japanese after such a mark, so a piece ends there. */
static float pause_after_wide_mark(const char *at)
{
    static const char *const MARKS[] = {"、", "，", "；", "。", "！", "？"};
    for (size_t i = 0; i < COUNT_OF(MARKS); i++)
        if (string_starts_with(at, MARKS[i]))
            return (float)(i < 3 ? CLAUSE_PAUSE : SENTENCE_PAUSE);
    return 0;
}

static Pieces cut_into_pieces(const VoiceRequest *request)
{
    Pieces pieces = {0};
    Piece piece = {.cue = {.rate = 1, .pitch = 1, .volume = 1}};
    for (size_t at = 0, next = 0, length = strlen(request->text); at <= length; at++) {
        float natural = at >= 3 && at < length ? pause_after_wide_mark(request->text + at - 3) : 0;
        if (natural == 0 && !(next < request->cue_count && request->cues[next].offset <= at))
            continue;
        piece.end = at;
        LIST_ADD(pieces) = piece;
        piece.offset = at;
        float pause = 0;
        for (; next < request->cue_count && request->cues[next].offset <= at; next++) {
            piece.cue = request->cues[next];
            pause += piece.cue.pause;
        }
        piece.cue.pause = pause > 0 ? pause : natural;
    }
    piece.end = strlen(request->text);
    LIST_ADD(pieces) = piece;
    return pieces;
}

/* A control character would be a command to eSpeak. */
static Text write_pieces(const VoiceRequest *request, const Pieces *pieces)
{
    Text input = {0};
    for (const Piece *piece = pieces->items; piece < pieces->items + pieces->count; piece++) {
        text_printf(&input, "%.0f %.0f ", fmin(fmax(WORDS_A_MINUTE * request->rate * piece->cue.rate, 80), 440),
                    fmin(fmax(USUAL_PITCH * (1 + log2f(piece->cue.pitch)), 0), 99));
        for (size_t at = piece->offset; at < piece->end; at++)
            text_append(&input, (unsigned char)request->text[at] < ' ' ? " " : &request->text[at], 1);
        text_put(&input, "\n");
    }
    return input;
}

static float seconds_heard(const Listener *listener)
{
    return (float)draft_seconds(&listener->draft);
}

static void end_phoneme(Listener *listener, float time)
{
    if (!listener->sounding)
        return;
    Phoneme *last = &listener->draft.phonemes.items[listener->draft.phonemes.count - 1];
    last->end = fmaxf(time, last->start);
    last->stressed = phoneme_is_vowel(last) && last->end - last->start >= STRESSED_VOWEL;
    listener->sounding = false;
}

/* What is not a sound of its own, such as a palatal mark or a change of language, draws the last one out. */
static void hear_phoneme(Listener *listener, const EspeakRecord *record, float piece_start)
{
    char name[sizeof record->name + 1] = "";
    memcpy(name, record->name, sizeof record->name);
    Phoneme phoneme = {.start = piece_start + (float)record->value / 1000};
    if (name[0] == '\0')
        end_phoneme(listener, phoneme.start);
    if (!utf8_is_text(name, strlen(name)) || !phoneme_set_name(&phoneme, name))
        return;
    float earliest = piece_start;
    if (listener->draft.phonemes.count > 0) {
        const Phoneme *last = &listener->draft.phonemes.items[listener->draft.phonemes.count - 1];
        earliest =
            fmaxf(listener->sounding ? fmaxf((last->start + phoneme.start) / 2, last->start) : last->end, earliest);
    }
    phoneme.start = fmaxf(phoneme.start - (strchr("ptk", name[0]) != NULL ? CLOSURE : 0), earliest);
    end_phoneme(listener, phoneme.start);
    LIST_ADD(listener->draft.phonemes) = phoneme;
    listener->sounding = true;
}

/* eSpeak's words are not the written ones, so those that end by `offset` share the new phonemes by their length. For
 * now a word's `start` and `end` count phonemes. */
static void settle_words(Listener *listener, size_t offset)
{
    Word *words = listener->draft.words.items;
    size_t end = listener->timed_words, bytes = 0, done = 0;
    for (; end < listener->draft.words.count && words[end].offset + words[end].length <= offset; end++)
        bytes += words[end].length;
    size_t first = listener->placed_phonemes, count = listener->draft.phonemes.count - first;
    for (; listener->timed_words < end; listener->timed_words++) {
        Word *word = &words[listener->timed_words];
        word->start = (float)listener->placed_phonemes;
        done += word->length;
        listener->placed_phonemes = first + (count * done + bytes / 2) / bytes;
        word->end = (float)listener->placed_phonemes;
    }
}

static void time_words(Listener *listener)
{
    const Phoneme *phonemes = listener->draft.phonemes.items;
    for (size_t i = 0; i < listener->draft.words.count; i++) {
        Word *word = &listener->draft.words.items[i];
        size_t first = (size_t)word->start;
        size_t end = i + 1 < listener->draft.words.count ? (size_t)word->end : listener->draft.phonemes.count;
        word->end = end > 0 ? phonemes[end - 1].end : 0;
        word->start = end > first ? phonemes[first].start : word->end;
    }
}

static size_t offset_of_character(const char *text, const Piece *piece, int character)
{
    size_t at = piece->offset;
    for (; at < piece->end; at++)
        if (!U8_IS_TRAIL(text[at]) && character-- <= 0)
            break;
    return at;
}

static void add_samples(Listener *listener, const char *bytes, size_t count, float volume)
{
    for (size_t i = 0; i < count && seconds_heard(listener) <= LONGEST_UTTERANCE_SECONDS + 1; i++) {
        int16_t sample = 0;
        if (bytes != NULL)
            memcpy(&sample, bytes + i * sizeof sample, sizeof sample);
        LIST_ADD(listener->draft.samples) = (int16_t)fminf(fmaxf((float)sample * volume, INT16_MIN), INT16_MAX);
    }
}

static bool next_record(const Text *output, size_t *at, EspeakRecord *record)
{
    if (*at + sizeof *record > output->length)
        return false;
    memcpy(record, output->bytes + *at, sizeof *record);
    *at += sizeof *record;
    return record->kind != RECORD_SAMPLES ||
           (record->value >= 0 && (size_t)record->value <= (output->length - *at) / sizeof(int16_t));
}

static bool hear_piece(Listener *listener, const Piece *piece, const Text *output, size_t *at)
{
    add_samples(listener, NULL, (size_t)(piece->cue.pause * (float)listener->draft.rate), 0);
    float start = seconds_heard(listener);
    for (EspeakRecord record; next_record(output, at, &record);) {
        if (record.kind == RECORD_SAMPLES) {
            add_samples(listener, output->bytes + *at, (size_t)record.value, piece->cue.volume);
            *at += (size_t)record.value * sizeof(int16_t);
        } else if (record.kind == RECORD_WORD) {
            settle_words(listener, offset_of_character(listener->text, piece, record.value));
        } else if (record.kind == RECORD_PHONEME) {
            hear_phoneme(listener, &record, start);
        } else {
            end_phoneme(listener, seconds_heard(listener));
            settle_words(listener, piece->end);
            return true;
        }
    }
    return false;
}

static const Utterance *hear_line(const char *text, const Pieces *pieces, const Text *output, Problem *problem)
{
    size_t at = 0;
    EspeakRecord record = {0};
    bool whole = next_record(output, &at, &record) && record.kind == RECORD_RATE && record.value > 0;
    Listener listener = {.text = text, .draft = {.rate = record.value, .words = words_split(text)}};
    for (size_t i = 0; i < pieces->count && whole; i++)
        whole = hear_piece(&listener, &pieces->items[i], output, &at);
    if (whole) {
        add_samples(&listener, NULL, (size_t)listener.draft.rate / 25,
                    0); /* The last event is rounded past the sound. */
        time_words(&listener);
    } else {
        problem_set(problem, 0, "its answer is cut short");
    }
    return draft_finish(&listener.draft, problem);
}

/* eSpeak's plain Mandarin voice reads its own transcription of each character as English. */
static const char *espeak_language(const char *tag)
{
    if (strcasecmp(tag, "zh-HK") == 0 || strcasecmp(tag, "zh-yue") == 0)
        return "yue";
    return language_is(tag, "zh") || language_is(tag, "cmn") ? "cmn-latn-pinyin" : tag[0] != '\0' ? tag : "en-us";
}

static bool choose(VoiceRequest *request, const JobTools *tools, Arena *arena, Text *warning)
{
    (void)tools, (void)arena, (void)warning;
    if (request->language[0] == '\0')
        request->language = language_of_script(request->text);
    bool is_english = request->language[0] == '\0' || language_is(request->language, "en");
    if (is_english && strcmp(request->voice, ESPEAK_VOICE) != 0)
        return false;
    request->voice = ESPEAK_VOICE;
    return true;
}

static const Utterance *speak(const VoiceRequest *request, const JobTools *tools, VoiceSink *sink, Problem *problem)
{
    (void)sink;
    char *path = path_beside_program(ESPEAK_PROGRAM);
    Pieces pieces = cut_into_pieces(request);
    Text input = write_pieces(request, &pieces), output = {0};
    Program program = {.arguments = (const char *[]){path, espeak_language(request->language), NULL},
                       .input = &input,
                       .timeout = tools->timeout};
    Problem failure = {0};
    int status = program_run(&program, tools, &output, &failure);
    const Utterance *utterance = status == 0 ? hear_line(request->text, &pieces, &output, &failure) : NULL;
    if (status == ESPEAK_UNKNOWN_LANGUAGE)
        problem_set(problem, 0, "there is no voice for the language \"%s\"", request->language);
    else if (utterance == NULL)
        problem_set(problem, 0, "eSpeak NG (" ESPEAK_PROGRAM ") failed: %s", failure.message);
    text_free(&input);
    text_free(&output);
    free(pieces.items);
    free(path);
    return utterance;
}

const VoiceKind ESPEAK_NG_VOICE = {
    .choose = choose, .speak = speak, .built_in = true, .fallback_note = "it is read as English"};
