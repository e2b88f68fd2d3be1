/* Tells clients the words of loose sound: with its parts if they are known by then, and otherwise by themselves. */
#include "bml/math/easing.h"
#include "bml/speaker/sound.h"

#include <stdlib.h>

/* A client fetches each part, so short ones are joined, up to this many seconds. Their words are known only a few
 * seconds ahead, so a long one that has any is cut to this. */
static const double LONGEST_PART = 1, SHORT_PART = 0.25;

/* Seconds by which times may differ through rounding. */
static const double TOUCHING = 1e-7;

static size_t words_before(const SoundLine *sound, double time)
{
    size_t end = sound->told;
    while (end < sound->transcript.words.count && sound->transcript.words.items[end].start < time)
        end++;
    return end;
}

void sound_tell_words(Line *line, double until)
{
    SoundLine *sound = line->sound;
    const Speaker *speaker = line->speaker;
    size_t end = words_before(sound, fmin(until, sound->buffer.end));
    if (end == sound->told)
        return;
    Message *message = act_message(line->act, speaker->name, speaker->requests, speaker->outbox, MESSAGE_SPEECH_WORDS);
    double zero = sound->transcript.words.items[sound->told].start;
    Word *words;
    message->time = line_start(line) + line->gaps + zero + timeline_delay(speaker->timeline);
    message->text = transcript_excerpt(&sound->transcript, sound->told, end, zero, &speaker->outbox->arena, &words);
    message->words = words;
    message->word_count = end - sound->told;
    sound->told = end;
}

void sound_add_said(const Line *line, double time, Said *said)
{
    const Transcript *transcript = &line->sound->transcript;
    if (transcript->words.count == 0)
        return;
    if (said->text.length > 0)
        text_put(&said->text, " ");
    const Word *word = transcript->words.items, *last = word + transcript->words.count;
    for (; word < last && word->end <= time + UNHEARD && word->start < time; word++) {
        said->word_start = said->text.length + word->offset;
        said->word_end = said->word_start + word->length;
    }
    text_put(&said->text, transcript->text.bytes);
}

/* ---- Parts ---- */

static bool runs_on_into(const LinePart *part, const LinePart *next)
{
    return next != NULL && next->passage == NULL && next->utterance->rate == part->utterance->rate &&
           fabs(part->offset + part_seconds(part) - next->offset) < TOUCHING;
}

/* A part stops short of words that are about to be measured, so that clients do not get estimates of them. */
static double longest_part(const SoundLine *sound, const LinePart *part)
{
    const Transcript *transcript = &sound->transcript;
    if (transcript->measured == transcript->words.count || sound->alignment.fails)
        return LONGEST_PART;
    return fmin(fmax(transcript->words.items[transcript->measured].start - part->sound_start - SHORT_PART, SHORT_PART),
                LONGEST_PART);
}

/* Returns the samples of the part, and of those that it takes in. Free them. */
static int16_t *gather_samples(Line *line, LinePart *part)
{
    size_t most = (size_t)(longest_part(line->sound, part) * part->utterance->rate), count = 0;
    if (line->sound->has_words && part->queued_samples > 2 * most)
        line_split_sound(line, part, most);
    int16_t *samples = memory_zeroed(part->queued_samples + most, sizeof *samples);
    for (const LinePart *next = part;; next = part->next) {
        for (size_t i = 0; i < next->queued_samples; i++)
            samples[count++] = next->utterance->samples[next->first_sample + i];
        if (next != part)
            line_absorb_next(line, part);
        if (!runs_on_into(part, part->next) || count + part->next->queued_samples > most)
            return samples;
    }
}

static void confine(float *start, float *end, float *reached, float seconds)
{
    *start = clamp(*start, *reached, seconds);
    *reached = *end = clamp(*end, *start, seconds);
}

static void add_phonemes(const Alignment *alignment, const Stretch *stretch, const LinePart *part, Phonemes *phonemes)
{
    float reached = phonemes->count > 0 ? phonemes->items[phonemes->count - 1].end : 0;
    for (size_t i = 0; stretch->utterance != NULL && i < stretch->utterance->phoneme_count; i++) {
        Phoneme phoneme = stretch->utterance->phonemes[i];
        bool is_current = alignment_find(alignment, stretch->start + (phoneme.start + phoneme.end) / 2) == stretch;
        phoneme.start += (float)(stretch->start - part->sound_start);
        phoneme.end += (float)(stretch->start - part->sound_start);
        confine(&phoneme.start, &phoneme.end, &(float){reached}, (float)part_seconds(part));
        if (is_current && phoneme.end - phoneme.start > UNHEARD) {
            LIST_ADD(*phonemes) = phoneme;
            reached = phoneme.end;
        }
    }
}

void sound_finish_part(Line *line, LinePart *part)
{
    SoundLine *sound = line->sound;
    const Alignment *alignment = &sound->alignment;
    size_t own = part->queued_samples;
    int16_t *samples = gather_samples(line, part);
    Utterance parts = {.rate = part->utterance->rate, .samples = samples, .sample_count = part->queued_samples};
    sound_tell_words(line, part->sound_start - LIPS_MARGIN);
    sound->told_until = part->sound_start + part_seconds(part);

    Word *words = NULL;
    size_t end = words_before(sound, sound->told_until);
    if (end > sound->told)
        part->text =
            transcript_excerpt(&sound->transcript, sound->told, end, part->sound_start, line->act->arena, &words);
    float reached = 0;
    for (; sound->told < end; sound->told++, parts.word_count++)
        confine(&words[parts.word_count].start, &words[parts.word_count].end, &reached, (float)part_seconds(part));
    parts.words = words;

    Phonemes phonemes = {0};
    add_phonemes(alignment, &alignment->given, part, &phonemes);
    for (size_t i = 0; i < alignment->stretches.count; i++)
        add_phonemes(alignment, &alignment->stretches.items[i], part, &phonemes);
    parts.phonemes = phonemes.items;
    parts.phoneme_count = phonemes.count;
    if (parts.sample_count != own || own != part->utterance->sample_count || parts.word_count + phonemes.count > 0) {
        const Utterance *whole = utterance_create(&parts, &(Problem){0});
        if (whole == NULL) /* It was timed as more words a second than anyone says. */
            whole =
                utterance_create(&(Utterance){parts.rate, samples, parts.sample_count, .words = NULL}, &(Problem){0});
        utterance_release(part->utterance);
        part->utterance = whole;
        part->first_sample = 0;
    }
    free(phonemes.items);
    free(samples);
}
