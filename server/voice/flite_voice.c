/* Speaks a phrase at a time, since Flite's cost grows faster than its text, and joins the phrases with set pauses. */
#include "server/voice/flite_voice.h"
#include "server/voice/flite_text.h"
#include "server/voice/phrasing.h"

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

enum { SAMPLE_RATE = 16000 };

/* Seconds. The margins keep the breath of a first sound and the decay of a last one. */
static const double LEAD_MARGIN = 0.025, TAIL_MARGIN = 0.04;

typedef struct {
    cst_voice *voice;
    SpokenTokens tokens;
    WordStyle *styles; /* one for each token, and one for the end */
    SpeechDraft draft;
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

static WordStyle *plan_styles(const VoiceRequest *request, const SpokenTokens *tokens)
{
    WordStyle *styles = memory_zeroed(tokens->count + 1, sizeof *styles);
    for (size_t i = 0, cues = 0; i <= tokens->count; i++)
        styles[i] = word_style_at(request, i < tokens->count ? tokens->items[i].offset : SIZE_MAX, &cues);
    return styles;
}

/* Where the phrase that starts at `first` ends: with its sentence, at a break, or at a comma if it is too long. */
static size_t end_of_phrase(const Speaker *speaker, size_t first)
{
    size_t bytes = 0, clause_end = 0;
    for (size_t at = first;; at++) {
        if (spoken_token_ends_sentence(&speaker->tokens, at) || speaker->styles[at + 1].pause > 0)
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
        item_set_float(item, "local_duration_stretch", 1 / speaker->styles[at].rate);
        item_set_float(item, "local_f0_shift", speaker->styles[at].pitch);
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
        changed |= speaker->styles[segments->items[i].token].pitch != 1;
    if (!changed || !feat_present(phrase->features, "param_track"))
        return;
    cst_track *track = val_track(utt_feat_val(phrase, "param_track"));
    float pitch = speaker->styles[segments->items[0].token].pitch;
    for (size_t frame = 0, at = 0; frame < (size_t)track->num_frames; frame++) {
        while (at + 1 < segments->count && segments->items[at].phoneme.end < track->times[frame])
            at++;
        pitch += 0.2F * (speaker->styles[segments->items[at].token].pitch - pitch);
        track->frames[frame][0] *= pitch;
    }
    cst_cg_db *model = val_cg_db(utt_feat_val(phrase, "cg_db"));
    cst_track *smooth = mlpg(track, model);
    utt_set_wave(phrase, mlsa_resynthesis(smooth, val_track(utt_feat_val(phrase, "str_track")), model, NULL, 0));
    delete_track(smooth);
}

static void add_samples(Speaker *speaker, const cst_wave *wave, const Segments *segments, int first, int end)
{
    const Segment *segment = segments->items, *last = segment + segments->count - 1;
    double volume = speaker->styles[segment->token].volume;
    for (int i = first; i < end; i++) {
        while (segment < last && (double)segment->phoneme.end * SAMPLE_RATE < i)
            segment++;
        volume += (speaker->styles[segment->token].volume - volume) / (0.5 * EDGE_FADE * SAMPLE_RATE);
        double fade = fmin(fmin(i - first, end - 1 - i) / (EDGE_FADE * SAMPLE_RATE), 1);
        LIST_ADD(speaker->draft.samples) = sample_limited(wave->samples[i] * volume * fade);
    }
}

static void add_timing(Speaker *speaker, const Segment *segment, double shift)
{
    Phoneme phoneme = segment->phoneme;
    phoneme.start = (float)(phoneme.start + shift);
    phoneme.end = (float)(phoneme.end + shift);
    LIST_ADD(speaker->draft.phonemes) = phoneme;
    const SpokenToken *token = &speaker->tokens.items[segment->token];
    Words *words = &speaker->draft.words;
    if (words->count == 0 || words->items[words->count - 1].offset != token->offset)
        LIST_ADD(*words) = (Word){token->offset, token->length, phoneme.start, phoneme.end};
    words->items[words->count - 1].end = phoneme.end;
}

/* Adds the phrase without the silence that Flite puts round it. */
static void add_phrase(Speaker *speaker, const cst_wave *wave, const Segments *segments)
{
    int first = (int)fmax((segments->items[0].phoneme.start - LEAD_MARGIN) * SAMPLE_RATE, 0);
    int end =
        (int)fmin((segments->items[segments->count - 1].phoneme.end + TAIL_MARGIN) * SAMPLE_RATE, wave->num_samples);
    draft_begin_phrase(&speaker->draft, LEAD_MARGIN, TAIL_MARGIN);
    double shift = draft_seconds(&speaker->draft) - (double)first / SAMPLE_RATE;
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

static void speak_all(Speaker *speaker, Problem *problem)
{
    SpeechDraft *draft = &speaker->draft;
    for (size_t at = 0, end; at < speaker->tokens.count && draft_seconds(draft) <= LONGEST_UTTERANCE_SECONDS;
         at = end) {
        end = end_of_phrase(speaker, at);
        draft_owe_pause(draft, &speaker->styles[at], at > 0 && spoken_token_ends_sentence(&speaker->tokens, at - 1));
        if (!speak_phrase(speaker, at, end, problem))
            return;
    }
    draft_end(draft, speaker->styles[speaker->tokens.count].pause, TAIL_MARGIN);
}

const Utterance *flite_voice_speak(const VoiceRequest *request, Problem *problem)
{
    flite_init();
    Speaker speaker = {.voice = find_voice(request->voice, problem), .draft.rate = SAMPLE_RATE};
    if (speaker.voice == NULL)
        return NULL;
    speaker.tokens = spoken_tokens_read(request->text);
    speaker.styles = plan_styles(request, &speaker.tokens);
    speak_all(&speaker, problem);
    free(speaker.tokens.items);
    free(speaker.styles);
    return draft_finish(&speaker.draft, problem);
}
