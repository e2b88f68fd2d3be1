#include "server/voice/phrasing.h"

#include <math.h>
#include <stdlib.h>

/* Seconds of silence for a text with nothing to say. */
static const double EMPTY_SPEECH = 0.1;

static float factor_within(float factor, float low, float high)
{
    return factor > 0 ? fminf(fmaxf(factor, low), high) : 1;
}

WordStyle word_style_at(const VoiceRequest *request, size_t offset, size_t *cues_taken)
{
    double pause = 0;
    for (; *cues_taken < request->cue_count && request->cues[*cues_taken].offset <= offset; ++*cues_taken)
        pause += fmin(fmax(request->cues[*cues_taken].pause, 0), LONGEST_PAUSE);
    VoiceCue cue = *cues_taken > 0 ? request->cues[*cues_taken - 1] : (VoiceCue){.rate = 1, .pitch = 1, .volume = 1};
    return (WordStyle){.pause = pause,
                       .rate = factor_within(cue.rate * factor_within(request->rate, 0.1F, 10), 0.25F, 4),
                       .pitch = factor_within(cue.pitch, 0.5F, 2),
                       .volume = fminf(fmaxf(cue.volume, 0), 4)};
}

int16_t sample_limited(double sample)
{
    const double KNEE = 26000, ROOM = INT16_MAX - KNEE;
    double over = fabs(sample) - KNEE;
    return (int16_t)lrint(over > 0 ? copysign(KNEE + ROOM * over / (over + ROOM), sample) : sample);
}

double draft_seconds(const SpeechDraft *draft)
{
    return (double)draft->samples.count / draft->rate;
}

/* Stops just past the limit, which utterance_create then reports. */
static void add_silence(SpeechDraft *draft, double seconds)
{
    double until = fmin(draft_seconds(draft) + seconds, LONGEST_UTTERANCE_SECONDS + 1);
    while (draft_seconds(draft) < until)
        LIST_ADD(draft->samples) = 0;
}

void draft_owe_pause(SpeechDraft *draft, const WordStyle *style, bool after_sentence)
{
    bool is_natural = style->pause == 0 && draft->phonemes.count > 0;
    draft->pause += is_natural ? (after_sentence ? SENTENCE_PAUSE : CLAUSE_PAUSE) / style->rate : style->pause;
}

void draft_begin_phrase(SpeechDraft *draft, double lead, double tail)
{
    add_silence(draft, draft->pause - lead - (draft->phonemes.count > 0 ? tail : 0));
    draft->pause = 0;
}

void draft_end(SpeechDraft *draft, double last_pause, double tail)
{
    double pause = draft->pause + last_pause;
    add_silence(draft, draft->phonemes.count > 0 ? pause - tail : fmax(pause, EMPTY_SPEECH));
}

Utterance draft_view(const SpeechDraft *draft)
{
    return (Utterance){draft->rate,        draft->samples.items,  draft->samples.count,  draft->words.items,
                       draft->words.count, draft->phonemes.items, draft->phonemes.count, NULL};
}

const Utterance *draft_finish(SpeechDraft *draft, Problem *problem)
{
    Utterance parts = draft_view(draft);
    const Utterance *utterance = problem->found ? NULL : utterance_create(&parts, problem);
    free(draft->samples.items);
    free(draft->words.items);
    free(draft->phonemes.items);
    return utterance;
}
