/* Finds a transcript's words and phonemes in sound that is still arriving. The sound does not wait for this. */
#include "bml/speaker/delivery.h"
#include "bml/speaker/sound.h"
#include "bml/speaker/voice_job.h"

#include <stdlib.h>
#include <string.h>

/* Seconds: of settled words that a job starts with; the longest job; how far ahead of the listener it is kept; and of
 * new sound that is worth one, in plenty and at the least. */
static const double CONTEXT = 1.5, LONGEST_JOB = 12, AHEAD = 4, STEP = 1, LEAST_STEP = 0.2;

/* Seconds before the end of sound that breaks off: in which a word may be cut, and in which one is not settled. */
static const double CUT_SHORT = 0.08, UNSETTLED = 0.5;

/* Seconds a byte: of quick speech, and quicker than any. */
static const double QUICK_PACE = 0.05, QUICKEST_PACE = 0.035;

/* ---- Stretches ---- */

const Stretch *alignment_find(const Alignment *alignment, double time)
{
    if (alignment->given.utterance != NULL && time >= alignment->given.from && time < alignment->given.to)
        return &alignment->given;
    for (size_t i = alignment->stretches.count; i-- > 0;)
        if (time >= alignment->stretches.items[i].from && time < alignment->stretches.items[i].to)
            return &alignment->stretches.items[i];
    return NULL;
}

static void drop_stretches(Alignment *alignment, double before)
{
    size_t kept = 0;
    for (size_t i = 0; i < alignment->stretches.count; i++) {
        if (alignment->stretches.items[i].to > before)
            alignment->stretches.items[kept++] = alignment->stretches.items[i];
        else
            utterance_release(alignment->stretches.items[i].utterance);
    }
    alignment->stretches.count = kept;
}

void alignment_free(Line *line)
{
    Alignment *alignment = &line->sound->alignment;
    if (alignment->ticket != 0)
        jobs_abandon(line->speaker->jobs, alignment->ticket);
    drop_stretches(alignment, INFINITY);
    free(alignment->stretches.items);
    utterance_release(alignment->given.utterance);
}

/* A client's own phonemes need no job, only the loudness of their sound. */
static void follow_given_phonemes(Line *line, double now)
{
    static const double BEHIND = 0.4, LENGTH = 3, NEEDED = 1.3, LEAST_GAIN = 0.05, OPEN_PHONEME = 0.15;
    SoundLine *sound = line->sound;
    Alignment *alignment = &sound->alignment;
    const Phoneme *phonemes = sound->transcript.phonemes.items;
    size_t count = sound->transcript.phonemes.count;
    if (count == 0 || alignment->given.to > now + NEEDED)
        return;
    double known = fmax(phonemes[count - 1].end, phonemes[count - 1].start + OPEN_PHONEME) + LIPS_MARGIN;
    double from = now - BEHIND, to = fmin(fmin(sound->buffer.end, known), now + LENGTH);
    bool is_last = line->stream->closed && to == sound->buffer.end;
    if (to <= now || (to < alignment->given.to + (is_last ? 0 : LEAST_GAIN) && count == alignment->given_count))
        return;
    Utterance parts = sound_buffer_view(&sound->buffer, &from, to);
    Phonemes within = {0};
    size_t first = count;
    while (first > 0 && !(phonemes[first - 1].end <= from))
        first--;
    for (size_t i = first; i < count && phonemes[i].start < to; i++) {
        Phoneme *phoneme = &LIST_ADD(within);
        *phoneme = phonemes[i];
        double end = isnan(phoneme->end) ? phoneme->start + OPEN_PHONEME : phoneme->end;
        phoneme->start = (float)fmax(phoneme->start - from, 0);
        phoneme->end = (float)fmax(fmin(end, to) - from, phoneme->start);
    }
    parts.phonemes = within.items;
    parts.phoneme_count = within.count;
    utterance_release(alignment->given.utterance);
    alignment->given =
        (Stretch){utterance_create(&parts, &(Problem){0}), from, -INFINITY, to + (is_last ? LIPS_MARGIN : 0)};
    alignment->given_count = count;
    free(within.items);
}

/* ---- Jobs ---- */

static void deliver(void *waiter, const Delivery *delivery)
{
    Line *line = waiter;
    Transcript *transcript = &line->sound->transcript;
    Alignment *alignment = &line->sound->alignment;
    const Utterance *aligned = delivery->utterance;
    alignment->ticket = 0;
    if (delivery->warning != NULL && !alignment->has_warned)
        act_warn(line->act, CODE_CUSTOM_ATTRIBUTE, "%s", delivery->warning);
    alignment->has_warned |= delivery->warning != NULL;
    alignment->fails = aligned == NULL || aligned->phoneme_count == 0;
    if (alignment->fails)
        return;
    const Word *words = transcript->words.items;
    double from = alignment->settled > alignment->first ? words[alignment->settled - 1].start : -INFINITY;
    double to = alignment->breaks_off ? alignment->to - CUT_SHORT : alignment->to + LIPS_MARGIN;
    transcript_take_alignment(transcript, aligned, transcript_offset(transcript, alignment->first), alignment->first,
                              alignment->end, alignment->from, to);
    LIST_ADD(alignment->stretches) =
        (Stretch){utterance_retain(aligned), alignment->from, fmax(from, alignment->from - LIPS_MARGIN), to};
    bool is_full = alignment->to - alignment->from > LONGEST_JOB - STEP;
    size_t before = alignment->settled;
    while (alignment->settled < alignment->end && alignment->settled < transcript->measured &&
           (!alignment->breaks_off || words[alignment->settled].end < alignment->to - UNSETTLED))
        alignment->settled++;
    /* A long pause would otherwise fill every job. */
    if (is_full &&
        (alignment->settled == before || words[alignment->settled - 1].end < alignment->to - LONGEST_JOB / 2))
        alignment->floor = alignment->to - STEP;
}

static void ask(Line *line, bool has_timings)
{
    Speaker *speaker = line->speaker;
    SoundLine *sound = line->sound;
    Alignment *alignment = &sound->alignment;
    Arena arena = {0};
    Utterance samples = sound_buffer_view(&sound->buffer, &alignment->from, alignment->to);
    Word *words;
    Script script = {
        .sound = &samples, .timings.breaks_off = alignment->breaks_off, .pinned_start = NAN, .pinned_end = NAN};
    script.text =
        transcript_excerpt(&sound->transcript, alignment->first, alignment->end, alignment->from, &arena, &words);
    size_t count = has_timings ? alignment->end - alignment->first : 0;
    TimedText *pieces = arena_alloc(&arena, count + 1, sizeof *pieces);
    for (size_t i = 0; i < count; i++)
        pieces[i] = (TimedText){arena_substring(&arena, script.text + words[i].offset, words[i].length), words[i].start,
                                words[i].end, true};
    script.timings.pieces = pieces;
    script.timings.piece_count = count;
    Behavior speech = {.element = line->act->behavior->element, .script = &script};
    VoiceRequest voice = {.voice = speaker->profile->voice, .language = speaker->profile->language, .rate = 1};
    alignment->ticket =
        jobs_add(speaker->jobs, voice_job_create(&speech, &voice, PARTITION_NONE, deliver), line->act->actor, line);
    jobs_set_due(speaker->jobs, alignment->ticket, speaker_time(speaker) + fmax(alignment->from - sound_now(line), 0));
    arena_free(&arena);
}

/* The first word of the next job, and where its sound starts. */
static size_t choose_start(const SoundLine *sound, double context, double *from)
{
    const Word *words = sound->transcript.words.items;
    size_t settled = sound->alignment.settled, first = settled;
    while (first > 0 && words[first - 1].start >= sound->alignment.floor &&
           (first == settled || words[settled - 1].end - words[first].start < context))
        first--;
    *from = fmax(sound->transcript.start, sound->alignment.floor);
    if (first > 0)
        *from = fmax(*from, first < settled ? fmax(words[first - 1].end, words[first].start - UNSETTLED)
                                            : words[first - 1].end);
    return first;
}

/* Words that the client has timed lack only their phonemes, which are of no use once they have been heard. */
static void ask_for_phonemes(Line *line, double now, bool has_stalled)
{
    SoundLine *sound = line->sound;
    Alignment *alignment = &sound->alignment;
    const Transcript *transcript = &sound->transcript;
    const Word *words = transcript->words.items;
    while (alignment->settled < transcript->timed &&
           (words[alignment->settled].end < now || transcript->phonemes.count > 0))
        alignment->settled++;
    double from;
    size_t first = choose_start(sound, 0, &from), end = alignment->settled;
    while (end < transcript->timed && words[end].start < sound->buffer.end &&
           (words[end].end <= sound->buffer.end || has_stalled) &&
           (end == alignment->settled || words[end].end < from + LONGEST_JOB - STEP))
        end++;
    if (end == alignment->settled ||
        (words[end - 1].end < alignment->to + STEP && !has_stalled && alignment->to > now + STEP) ||
        (words[end - 1].end < now + LEAST_STEP && !has_stalled))
        return;
    double next = end < transcript->measured ? words[end].start : words[end - 1].end;
    alignment->first = first;
    alignment->end = end;
    alignment->from = fmax(from, words[first].start - UNSETTLED);
    alignment->to = fmin(fmin(next, words[end - 1].end + UNSETTLED), sound->buffer.end);
    alignment->breaks_off = false;
    if (alignment->to - alignment->from > CUT_SHORT && alignment->to - alignment->from < 2 * LONGEST_JOB)
        ask(line, true);
    else
        alignment->settled = end;
}

/* Sound is matched with the start of a text, so a job has no more of it than the text so far can cover. */
static void ask_for_words(Line *line, bool has_stalled)
{
    SoundLine *sound = line->sound;
    Alignment *alignment = &sound->alignment;
    Transcript *transcript = &sound->transcript;
    double from, arrived = sound->buffer.end;
    size_t first = choose_start(sound, CONTEXT, &from), end = alignment->settled;
    double unsaid = (double)(transcript->text.length - transcript_offset(transcript, transcript->measured));
    double reached = fmax(alignment->to, from), left = arrived - reached;
    double to = fmin(fmin(arrived, from + LONGEST_JOB), reached + unsaid * QUICK_PACE + UNSETTLED);
    bool is_last = sound_is_complete(line) && arrived - from <= LONGEST_JOB && left < 3 * (unsaid * SECONDS_A_BYTE + 1);
    if (!is_last && to - reached < (has_stalled                        ? CUT_SHORT
                                    : to < arrived                     ? LEAST_STEP
                                    : reached < sound_now(line) + STEP ? STEP / 2
                                                                       : STEP))
        return;
    alignment->to = is_last ? arrived : to;
    if (!is_last && running_prosody_next_speech(&sound->prosody, from) >= to)
        return;
    size_t most = transcript_offset(transcript, first) + (size_t)((alignment->to - from + STEP) / QUICKEST_PACE);
    while (end < transcript->words.count && (end == alignment->settled || transcript->words.items[end].offset < most))
        end++;
    alignment->first = first;
    alignment->end = end;
    alignment->from = from;
    alignment->is_last = is_last;
    alignment->breaks_off = !is_last || end < transcript->words.count || unsaid * QUICKEST_PACE > left + STEP;
    /* Its start has been forgotten if its text came very late. */
    alignment->fails =
        sound_buffer_view(&sound->buffer, &from, alignment->to).sample_count == 0 || from > alignment->from + CUT_SHORT;
    if (!alignment->fails)
        ask(line, false);
}

void alignment_step(Line *line)
{
    SoundLine *sound = line->sound;
    Alignment *alignment = &sound->alignment;
    Transcript *transcript = &sound->transcript;
    double now = sound_now(line);
    drop_stretches(alignment, now - STEP);
    follow_given_phonemes(line, now);
    /* With nothing better to come, the estimates of what has been heard stay. */
    while (alignment->fails && transcript->measured < transcript->words.count &&
           transcript->words.items[transcript->measured].end < now - STEP)
        transcript->measured++;
    if (alignment->ticket != 0 || alignment->fails || alignment->is_last || alignment->to > now + AHEAD ||
        alignment->settled == transcript->words.count)
        return;
    bool has_stalled =
        line->stream->closed || timeline_time(line->speaker->timeline) - line->stream->last_chunk >= LEAST_STEP;
    if (alignment->settled < transcript->timed)
        ask_for_phonemes(line, now, has_stalled && (line->stream->closed || now > sound->buffer.end - STEP));
    else if (transcript->pieces.count == 0 || has_stalled || transcript->measured + 1 < transcript->words.count)
        ask_for_words(line, has_stalled);
}
