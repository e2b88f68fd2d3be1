/* Coarticulation. Lip shape, jaw and rounding are each a blend of what nearby sounds want, weighted by dominance
 * (after Cohen and Massaro). A blend never quite reaches its target, so the contacts of p, b, m, f and v go on top. */
#include "bml/speech/lips/track.h"
#include "bml/math/easing.h"
#include "bml/speech/articulation.h"

#include <stdlib.h>

/* Seconds that a sound's influence reaches beyond its own span. */
typedef struct {
    float before, after;
} Reach;

static const Reach SHAPE_REACH = {0.08F, 0.06F}, JAW_REACH = {0.08F, 0.07F};
static const Reach ROUNDED_REACH = {0.22F, 0.10F}, UNROUNDED_REACH = {0.08F, 0.08F};

/* Seconds from rest to the first sound of a phrase, and back after the last. Less than LIPS_MARGIN. */
static const float ONSET = 0.14F;

/* A sound beside a pause reaches past the onset, which would otherwise have no shape. */
static const float PAUSE_REACH = 0.22F;

/* A contact is held for longer than a 60 Hz frame and two rows, so that some frame always shows it whole. */
static const float SHORTEST_CONTACT = 0.028F, CONTACT_RAMP = 0.062F;

/* A phoneme, or half of a diphthong. */
typedef struct {
    const Articulation *sound;
    float start, end;
    float effort; /* from stress and loudness */
    bool opens_phrase, closes_phrase, is_glide;
} Segment;

typedef LIST(Segment) Segments;

enum { SUM_SHAPE = CHANNEL_COUNT, SUM_JAW, SUM_ROUNDING, GATE, CLOSURE, BITE, WORK_COUNT };

typedef struct {
    float *channels[WORK_COUNT];
    size_t row_count;
} Work;

static void add_segments(Segments *segments, const Utterance *utterance, size_t at, const Work *work)
{
    const Phoneme *phoneme = &utterance->phonemes[at];
    Segment segment = {articulation_of(phoneme->name), phoneme->start, phoneme->end, 1, true, true, false};
    if (at > 0)
        segment.opens_phrase = phoneme->start - phoneme[-1].end > 0.02F;
    if (at + 1 < utterance->phoneme_count)
        segment.closes_phrase = phoneme[1].start - phoneme->end > 0.02F;
    if (segment.sound->vowel) {
        float loudness = track_mean(work->channels[CHANNEL_LOUDNESS], work->row_count, segment.start, segment.end);
        segment.effort = (phoneme->stressed ? 1 : 0.78F) * (0.6F + 0.4F * loudness);
    }
    if (segment.sound->glide != NULL) {
        Segment first = segment;
        first.end = segment.start + 0.62F * (segment.end - segment.start);
        first.closes_phrase = false;
        LIST_ADD(*segments) = first;
        segment.sound = articulation_of(first.sound->glide);
        segment.start = first.end;
        segment.opens_phrase = false;
        segment.is_glide = true;
    }
    LIST_ADD(*segments) = segment;
}

/* Adds a pull, at full strength over the middle of its segment, to a weighted sum. */
static void add_pull(Work *work, const Segment *segment, Pull pull, Reach reach, int channel, int sum)
{
    float edge = lesser(0.35F * (segment->end - segment->start), 0.05F);
    float before = edge + (segment->opens_phrase ? PAUSE_REACH : reach.before);
    float after = edge + (segment->closes_phrase ? PAUSE_REACH : reach.after);
    double from = segment->start + edge - before, to = segment->end - edge + after;
    size_t end = track_row(to, work->row_count);
    for (size_t row = track_row(from, work->row_count); row < end; row++) {
        double time = track_time(row);
        float near = clamp(lesser((float)(time - from) / before, (float)(to - time) / after), 0, 1);
        float weight = pull.dominance * near * near * ease(near);
        work->channels[channel][row] += weight * pull.value;
        work->channels[sum][row] += weight;
    }
}

/* Raises a channel to 1 between two times, with a ramp on each side. */
static void add_plateau(Work *work, int channel, double start, double end, Reach ramps)
{
    float *values = work->channels[channel];
    size_t last = track_row(end + ramps.after, work->row_count);
    for (size_t row = track_row(start - ramps.before, work->row_count); row < last; row++) {
        double time = track_time(row);
        float away = greater((float)(start - time) / ramps.before, (float)(time - end) / ramps.after);
        values[row] = greater(values[row], ease(1 - away));
    }
}

/* The lips part a little before the next sound is heard. */
static void add_contact(Work *work, const Segment *segment, int channel)
{
    float length = segment->end - segment->start;
    float start = segment->start + lesser(0.15F * length, 0.015F), end = segment->end - lesser(0.3F * length, 0.03F);
    float missing = greater(SHORTEST_CONTACT - (end - start), 0);
    /* Beside a pause it lasts as long as the jaw moves, or the lips would flap open for a moment. */
    Reach ramps = {segment->opens_phrase ? ONSET - 0.01F : CONTACT_RAMP,
                   segment->closes_phrase ? ONSET - 0.01F : CONTACT_RAMP};
    add_plateau(work, channel, start - missing / 2, (segment->closes_phrase ? segment->end : end) + missing / 2, ramps);
}

static void add_segment(Work *work, const Segment *segment)
{
    const Articulation *sound = segment->sound;
    Pull shape = sound->shape, jaw = sound->jaw;
    shape.value *= 0.4F + 0.6F * segment->effort;
    jaw.value *= segment->effort;
    add_pull(work, segment, shape, SHAPE_REACH, sound->viseme, SUM_SHAPE);
    add_pull(work, segment, jaw, JAW_REACH, CHANNEL_JAW, SUM_JAW);
    bool rounds_early = sound->rounding.value >= 0.5F && !segment->is_glide;
    add_pull(work, segment, sound->rounding, rounds_early ? ROUNDED_REACH : UNROUNDED_REACH, CHANNEL_ROUNDING,
             SUM_ROUNDING);
    add_plateau(work, GATE, segment->start, segment->end - lesser(0.02F, segment->end - segment->start),
                (Reach){ONSET, ONSET});
    if (sound->viseme == VISEME_PP || sound->viseme == VISEME_FF)
        add_contact(work, segment, sound->viseme == VISEME_PP ? CLOSURE : BITE);
}

/* Turns a weighted sum into a smooth mean that rests in silence. */
static void finish_blend(Work *work, int channel, int sum, float smoothing)
{
    float *values = work->channels[channel];
    for (size_t row = 0; row < work->row_count; row++)
        values[row] /= work->channels[sum][row] + 0.0005F;
    track_smooth(values, work->row_count, smoothing);
    for (size_t row = 0; row < work->row_count; row++)
        values[row] *= work->channels[GATE][row];
}

static void lay_contacts(Work *work)
{
    float **channels = work->channels;
    for (size_t row = 0; row < work->row_count; row++) {
        float closure = channels[CLOSURE][row], bite = channels[BITE][row] * (1 - closure);
        for (int viseme = VISEME_TH; viseme < VISEME_COUNT; viseme++)
            channels[viseme][row] *= 1 - closure - bite;
        channels[VISEME_PP][row] = closure;
        channels[VISEME_FF][row] = bite;
        channels[CHANNEL_JAW][row] *= 1 - 0.35F * (closure + bite);
    }
}

static void follow_phonemes(Work *work, const Utterance *utterance)
{
    Segments segments = {0};
    for (size_t i = 0; i < utterance->phoneme_count; i++)
        add_segments(&segments, utterance, i, work);
    for (size_t i = 0; i < segments.count; i++)
        add_segment(work, &segments.items[i]);
    free(segments.items);
    for (int viseme = VISEME_TH; viseme < VISEME_COUNT; viseme++)
        finish_blend(work, viseme, SUM_SHAPE, 0.03F);
    finish_blend(work, CHANNEL_JAW, SUM_JAW, 0.04F);
    finish_blend(work, CHANNEL_ROUNDING, SUM_ROUNDING, 0.06F);
    lay_contacts(work);
}

static LipTrack pack(Work *work)
{
    LipTrack track = {memory_zeroed(work->row_count, sizeof *track.rows), work->row_count};
    for (size_t row = 0; row < work->row_count; row++) {
        work->channels[VISEME_SIL][row] = 1;
        for (int viseme = VISEME_PP; viseme < VISEME_COUNT; viseme++)
            work->channels[VISEME_SIL][row] -= work->channels[viseme][row];
        for (int channel = 0; channel < CHANNEL_COUNT; channel++)
            track.rows[row][channel] = (uint16_t)(clamp(work->channels[channel][row], 0, 1) * UINT16_MAX + 0.5F);
    }
    return track;
}

LipTrack track_create(const Utterance *utterance, const Prosody *prosody)
{
    Work work = {.row_count =
                     (size_t)(((double)utterance->sample_count / utterance->rate + 2 * LIPS_MARGIN) * TRACK_RATE) + 1};
    float *values = memory_zeroed(work.row_count * WORK_COUNT, sizeof *values);
    for (int channel = 0; channel < WORK_COUNT; channel++)
        work.channels[channel] = values + (size_t)channel * work.row_count;
    track_measure_loudness(utterance, work.channels[CHANNEL_LOUDNESS], work.row_count);
    track_measure_emphasis(prosody, work.channels[CHANNEL_EMPHASIS], work.row_count);
    if (utterance->phoneme_count > 0)
        follow_phonemes(&work, utterance);
    LipTrack track = pack(&work);
    free(values);
    return track;
}
