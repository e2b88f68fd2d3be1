/* Speaks a phrase at a time, since Flite's cost grows faster than its text, and joins the phrases with set pauses. */
#include "server/voice/flite_voice.h"
#include "server/voice/delivery.h"
#include "server/voice/flite_text.h"

#include <ctype.h>
#include <flite/flite.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* After flite.h, whose types it needs. */
#include <flite/cst_cg.h>

cst_voice *register_cmu_us_slt(const char *folder);
cst_voice *register_cmu_us_rms(const char *folder);
cst_voice *register_cmu_us_awb(const char *folder);
cst_voice *register_cmu_us_kal16(const char *folder);

enum { SAMPLE_RATE = 16000, LONGEST_PHRASE_BYTES = 300 };

/* Seconds. The margins keep the breath of a first sound and the decay of a last one. */
static const double LEAD_MARGIN = 0.025, TAIL_MARGIN = 0.04;

typedef struct {
    cst_voice *voice;
    SpokenTokens tokens;
    Delivery *deliveries; /* one for each token, and one for the end */
    LIST(int16_t) samples;
    LIST(Word) words;
    LIST(Phoneme) phonemes;
    double pause; /* owed between the last phoneme and the next */
} Speaker;

/* Each of Flite's voices is loaded once, and lives as long as the process. */
static cst_voice *find_voice(const char *name, Problem *problem)
{
    static cst_voice *(*const REGISTER[])(const char *) = {register_cmu_us_slt, register_cmu_us_rms,
                                                           register_cmu_us_awb, register_cmu_us_kal16};
    Suggestion suggestion = {.wanted = name != NULL && name[0] != '\0' ? name : VOICE_NAMES[0]};
    for (size_t i = 0; i < COUNT_OF(REGISTER); i++) {
        if (name_matches(suggestion.wanted, VOICE_NAMES[i]))
            return REGISTER[i](NULL);
        suggestion_offer(&suggestion, VOICE_NAMES[i]);
    }
    problem_unknown(problem, 0, "voice", &suggestion);
    return NULL;
}

static Delivery *plan_deliveries(const VoiceRequest *request, const SpokenTokens *tokens)
{
    Delivery *deliveries = memory_zeroed(tokens->count + 1, sizeof *deliveries);
    for (size_t i = 0, cues = 0; i <= tokens->count; i++)
        deliveries[i] = delivery_at(request, i < tokens->count ? tokens->items[i].offset : SIZE_MAX, &cues);
    return deliveries;
}

/* Where the phrase that starts at `first` ends: with its sentence, at a break, or at a comma if it is too long. */
static size_t end_of_phrase(const Speaker *speaker, size_t first)
{
    size_t bytes = 0, clause_end = 0;
    for (size_t at = first;; at++) {
        if (spoken_token_ends_sentence(&speaker->tokens, at) || speaker->deliveries[at + 1].pause > 0)
            return at + 1;
        if (speaker->tokens.items[at].punctuation != '\0')
            clause_end = at + 1;
        bytes += strlen(speaker->tokens.items[at].name) + 1;
        if (bytes > LONGEST_PHRASE_BYTES)
            return clause_end > 0 ? clause_end : at + 1;
    }
}

static cst_utterance *synthesise(const Speaker *speaker, size_t first, size_t end)
{
    cst_utterance *phrase = new_utterance();
    cst_relation *relation = utt_relation_create(phrase, "Token");
    for (size_t at = first; at < end; at++) {
        const SpokenToken *token = &speaker->tokens.items[at];
        /* Flite would pause at the stop of "U.S." */
        bool abbreviated = token->punctuation == '.' && strchr(token->name, '.') != NULL && at + 1 < end;
        cst_item *item = relation_append(relation, NULL);
        item_set_string(item, "name", token->name);
        item_set_string(item, "whitespace", " ");
        item_set_string(item, "prepunctuation", "");
        item_set_string(item, "punc", abbreviated ? "" : (char[]){token->punctuation, '\0'});
        item_set_float(item, "local_duration_stretch", 1 / speaker->deliveries[at].rate);
        item_set_float(item, "local_f0_shift", speaker->deliveries[at].pitch);
        item_set_int(item, "gestus_token", (int)at);
    }
    srand(1); /* The noise in Flite's voices comes from rand(). */
    return flite_do_synth(phrase, speaker->voice, utt_synth_tokens);
}

/* A phoneme of a synthesised phrase, on the phrase's own clock. */
typedef struct {
    Phoneme phoneme;
    size_t token;
} Segment;

typedef LIST(Segment) Segments;

static Segments read_segments(cst_utterance *phrase, float seconds)
{
    Segments segments = {0};
    float reached = 0;
    for (cst_item *item = utt_rel_head(phrase, "Segment"); item != NULL; item = item_next(item)) {
        Phoneme phoneme = {.start = reached, .end = fminf(fmaxf(item_feat_float(item, "end"), reached), seconds)};
        reached = phoneme.end;
        const cst_item *token = path_to_item(item, "R:SylStructure.parent.parent.R:Token.parent");
        /* Flite's schwa is the unstressed AH of ARPAbet as dictionaries and aligners write it. */
        const char *name = strcmp(item_name(item), "ax") == 0 ? "ah" : item_name(item);
        if (token == NULL || strcmp(name, "pau") == 0)
            continue;
        for (size_t i = 0; name[i] != '\0' && i < sizeof phoneme.name - 1; i++)
            phoneme.name[i] = (char)toupper((unsigned char)name[i]);
        phoneme.stressed = strchr("aeiou", name[0]) != NULL && ffeature_int(item, "R:SylStructure.parent.stress") > 0;
        LIST_ADD(segments) = (Segment){phoneme, (size_t)item_feat_int(token, "gestus_token")};
    }
    return segments;
}

/* Only the diphone voice heeds a token's pitch. For the others, scale the pitch that they chose, and have Flite make
 * the sound again. */
static void change_pitch(const Speaker *speaker, cst_utterance *phrase, const Segments *segments)
{
    bool changed = false;
    for (size_t i = 0; i < segments->count; i++)
        changed |= speaker->deliveries[segments->items[i].token].pitch != 1;
    if (!changed || !feat_present(phrase->features, "param_track"))
        return;
    cst_track *track = val_track(utt_feat_val(phrase, "param_track"));
    float pitch = speaker->deliveries[segments->items[0].token].pitch;
    for (size_t frame = 0, at = 0; frame < (size_t)track->num_frames; frame++) {
        while (at + 1 < segments->count && segments->items[at].phoneme.end < track->times[frame])
            at++;
        pitch += 0.2F * (speaker->deliveries[segments->items[at].token].pitch - pitch);
        track->frames[frame][0] *= pitch;
    }
    cst_cg_db *model = val_cg_db(utt_feat_val(phrase, "cg_db"));
    cst_track *smooth = mlpg(track, model);
    utt_set_wave(phrase, mlsa_resynthesis(smooth, val_track(utt_feat_val(phrase, "str_track")), model, NULL, 0));
    delete_track(smooth);
}

static double seconds_spoken(const Speaker *speaker)
{
    return (double)speaker->samples.count / SAMPLE_RATE;
}

/* Stops just past the limit, which utterance_create then reports. */
static void add_silence(Speaker *speaker, double seconds)
{
    double until = fmin(seconds_spoken(speaker) + seconds, LONGEST_UTTERANCE_SECONDS + 1);
    while (seconds_spoken(speaker) < until)
        LIST_ADD(speaker->samples) = 0;
}

static void add_samples(Speaker *speaker, const cst_wave *wave, const Segments *segments, int first, int end)
{
    const Segment *segment = segments->items, *last = segment + segments->count - 1;
    double volume = speaker->deliveries[segment->token].volume;
    for (int i = first; i < end; i++) {
        while (segment < last && (double)segment->phoneme.end * SAMPLE_RATE < i)
            segment++;
        volume += (speaker->deliveries[segment->token].volume - volume) / (0.5 * EDGE_FADE * SAMPLE_RATE);
        double fade = fmin(fmin(i - first, end - 1 - i) / (EDGE_FADE * SAMPLE_RATE), 1);
        LIST_ADD(speaker->samples) = sample_limited(wave->samples[i] * volume * fade);
    }
}

static void add_timing(Speaker *speaker, const Segment *segment, double shift)
{
    Phoneme phoneme = segment->phoneme;
    phoneme.start = (float)(phoneme.start + shift);
    phoneme.end = (float)(phoneme.end + shift);
    LIST_ADD(speaker->phonemes) = phoneme;
    const SpokenToken *token = &speaker->tokens.items[segment->token];
    if (speaker->words.count == 0 || speaker->words.items[speaker->words.count - 1].offset != token->offset)
        LIST_ADD(speaker->words) = (Word){token->offset, token->length, phoneme.start, phoneme.end};
    speaker->words.items[speaker->words.count - 1].end = phoneme.end;
}

/* Adds the phrase without the silence that Flite puts round it. */
static void add_phrase(Speaker *speaker, const cst_wave *wave, const Segments *segments)
{
    int first = (int)fmax((segments->items[0].phoneme.start - LEAD_MARGIN) * SAMPLE_RATE, 0);
    int end =
        (int)fmin((segments->items[segments->count - 1].phoneme.end + TAIL_MARGIN) * SAMPLE_RATE, wave->num_samples);
    add_silence(speaker, speaker->pause - LEAD_MARGIN - (speaker->phonemes.count > 0 ? TAIL_MARGIN : 0));
    speaker->pause = 0;
    double shift = seconds_spoken(speaker) - (double)first / SAMPLE_RATE;
    add_samples(speaker, wave, segments, first, end);
    for (size_t i = 0; i < segments->count; i++)
        add_timing(speaker, &segments->items[i], shift);
}

static bool speak_phrase(Speaker *speaker, size_t first, size_t end, Problem *problem)
{
    cst_utterance *phrase = synthesise(speaker, first, end);
    if (phrase == NULL)
        return problem_set(problem, 0, "Flite could not say \"%s\"", speaker->tokens.items[first].name);
    Segments segments = read_segments(phrase, (float)utt_wave(phrase)->num_samples / SAMPLE_RATE);
    change_pitch(speaker, phrase, &segments);
    if (segments.count > 0)
        add_phrase(speaker, utt_wave(phrase), &segments);
    free(segments.items);
    delete_utterance(phrase);
    return true;
}

/* A break that was asked for replaces the natural one. */
static double pause_before(const Speaker *speaker, size_t at)
{
    const Delivery *delivery = &speaker->deliveries[at];
    if (delivery->pause > 0 || speaker->phonemes.count == 0 || at == speaker->tokens.count)
        return delivery->pause;
    return (spoken_token_ends_sentence(&speaker->tokens, at - 1) ? SENTENCE_PAUSE : CLAUSE_PAUSE) / delivery->rate;
}

static bool speak_all(Speaker *speaker, Problem *problem)
{
    size_t at = 0;
    while (at < speaker->tokens.count && seconds_spoken(speaker) <= LONGEST_UTTERANCE_SECONDS) {
        size_t end = end_of_phrase(speaker, at);
        speaker->pause += pause_before(speaker, at);
        if (!speak_phrase(speaker, at, end, problem))
            return false;
        at = end;
    }
    speaker->pause += pause_before(speaker, at);
    add_silence(speaker,
                speaker->phonemes.count > 0 ? speaker->pause - TAIL_MARGIN : fmax(speaker->pause, EMPTY_SPEECH));
    return true;
}

const Utterance *flite_voice_speak(const VoiceRequest *request, Problem *problem)
{
    flite_init();
    Speaker speaker = {.voice = find_voice(request->voice, problem)};
    if (speaker.voice == NULL)
        return NULL;
    speaker.tokens = spoken_tokens_read(request->text);
    speaker.deliveries = plan_deliveries(request, &speaker.tokens);
    const Utterance *utterance = NULL;
    if (speak_all(&speaker, problem)) {
        Utterance parts = {SAMPLE_RATE,         speaker.samples.items,  speaker.samples.count,  speaker.words.items,
                           speaker.words.count, speaker.phonemes.items, speaker.phonemes.count, NULL};
        utterance = utterance_create(&parts, problem);
    }
    free(speaker.tokens.items);
    free(speaker.deliveries);
    free(speaker.samples.items);
    free(speaker.words.items);
    free(speaker.phonemes.items);
    return utterance;
}
