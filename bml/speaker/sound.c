/* Takes the chunks of `audio`, and makes passages, loose parts and a transcript of them. */
#include "bml/speaker/sound.h"

#include "bml/speaker/say.h"

#include <stdlib.h>
#include <string.h>

/* Seconds: the least that a byte of text takes to say; the shortest sound that can be a passage; and by which its
 * timings may run past it. */
static const double QUICKEST_PACE = 0.05, SHORTEST_PASSAGE = 0.25, OVERRUN = 0.05;

/* Seconds: before its sound by which text is needed; for which words are estimated ahead; and for which sound is kept
 * for a text that comes after it. */
static const double NEEDED = 2, ESTIMATED = 8, KEPT = 30;

void sound_open(Line *line)
{
    line->sound = arena_alloc(line->act->arena, 1, sizeof *line->sound);
    line->sound->odd_byte = -1;
}

void sound_free(Line *line)
{
    SoundLine *sound = line->sound;
    alignment_free(line);
    for (Clause *clause = sound->clauses.items; clause < sound->clauses.items + sound->clauses.count; clause++) {
        performance_free(clause->performance);
        LIST_ADD(line->speaker->outbox->retired) = clause->block;
    }
    free(sound->clauses.items);
    transcript_free(&sound->transcript);
    running_prosody_free(&sound->prosody);
    free(sound->buffer.samples);
    text_free(&sound->spelt);
}

/* ---- Chunks ---- */

/* One reference to the chunk's whole samples, after the byte that the last one left; NULL if there are none. */
static const Utterance *take_samples(SoundLine *sound, const Command *command)
{
    int carried = sound->odd_byte;
    if (command->sound == NULL && command->odd_byte < 0)
        return NULL;
    if (carried < 0) {
        sound->odd_byte = command->odd_byte;
        return utterance_retain(command->sound);
    }
    size_t count = command->sound != NULL ? command->sound->sample_count : 0;
    int16_t *samples = memory_zeroed(count + 1, sizeof *samples);
    for (size_t i = 0; i < count; i++) {
        uint16_t pair = (uint16_t)command->sound->samples[i];
        samples[i] = (int16_t)(uint16_t)(carried | (pair & 0xFF) << 8);
        carried = pair >> 8;
    }
    if (command->odd_byte >= 0)
        samples[count++] = (int16_t)(uint16_t)(carried | command->odd_byte << 8);
    sound->odd_byte = command->odd_byte >= 0 ? -1 : carried;
    const Utterance *whole =
        utterance_create(&(Utterance){.rate = command->rate, .samples = samples, .sample_count = count}, &(Problem){0});
    free(samples);
    return whole;
}

static bool timings_end_within(const Timings *timings, double seconds)
{
    const TimedText *piece = timings->piece_count > 0 ? &timings->pieces[timings->piece_count - 1] : NULL;
    const char *last = piece != NULL ? piece->text : "";
    bool splits_word = timings->by_character && *last != '\0' && letter_folded(letter_next(&last)) != 0;
    return (piece == NULL || (piece->end <= seconds + OVERRUN && !splits_word)) &&
           (timings->phoneme_count == 0 || timings->phonemes[timings->phoneme_count - 1].end <= seconds + OVERRUN);
}

/* Recordings of format 1 have a job for each chunk with words. */
static bool is_passage(const Line *line, const Input *input, const Utterance *samples)
{
    const Command *command = &input->command;
    const Saying *saying = input->saying;
    const Timings *timings = &saying->timings;
    if (samples == NULL || line->sound->has_words ||
        (command->text[0] == '\0' && timings->piece_count + timings->phoneme_count == 0))
        return false;
    bool is_first = line->sound->buffer.end == 0;
    if ((is_first && !command->more) || line->speaker->jobs->of_format_1)
        return true;
    double seconds = utterance_seconds(samples);
    return (is_first || !saying->counts_from_line) && seconds >= SHORTEST_PASSAGE &&
           seconds >= QUICKEST_PACE * (double)strlen(command->text) && timings_end_within(timings, seconds);
}

static bool add_passage(Line *line, const Input *input, const Utterance *samples)
{
    const Timings *timings = &input->saying->timings;
    Arena arena = {0};
    SaySpeaker speaker = line_performer(line);
    const char *text = input->command.text[0] != '\0' ? input->command.text : timings_text(&arena, timings);
    bool is_plain = line->speaker->jobs->of_format_1; /* Its recorded words index the text as it was sent. */
    Block *block = line_accept_clause(line, (is_plain ? say_block : say_block_of_prose)(&speaker, NULL, text));
    arena_free(&arena);
    if (block == NULL)
        return false;
    Script *script = block->behaviors[0].script;
    script->sound = samples;
    script->timings = timings_copy(&block->arena, timings);
    script->pauses_sound = !line->silent && !input->command.more;
    line_add_passage(line, block->behaviors, block, samples->sample_count);
    script->sound = NULL; /* The job has its own copy. */
    return true;
}

static void take_text(Line *line, const char *text, bool stands_apart)
{
    SoundLine *sound = line->sound;
    if (sound->source == TEXT_OF_TIMINGS) {
        if (strchr(text, '[') != NULL)
            act_warn(line->act, CODE_CUSTOM_ATTRIBUTE,
                     "the tags of a text that comes after its timed words are ignored; send the text first");
        return;
    }
    sound->source = TEXT_GIVEN;
    sound->last_text = timeline_time(line->speaker->timeline);
    text_clear(&sound->spelt);
    prose_add(&line->stream->prose, stands_apart ? " " : "", false);
    prose_add(&line->stream->prose, text, false);
}

static void spell(Line *line, const Timings *timings, double origin)
{
    SoundLine *sound = line->sound;
    Text *spelt = &sound->spelt;
    size_t before = spelt->length;
    if (spelt->length == 0)
        sound->spelt_start = origin + timings->pieces[0].start;
    for (const TimedText *piece = timings->pieces; piece < timings->pieces + timings->piece_count; piece++) {
        bool is_stop = !timings->by_character && piece->text[strspn(piece->text, ".,;:!?")] == '\0';
        spelt->length -= is_stop && spelt->length > before && spelt->bytes[spelt->length - 1] == ' ';
        text_printf(spelt, "%s%s", piece->text, timings->by_character ? "" : " ");
    }
}

static void take_words(Line *line, const Input *input, bool has_sound)
{
    SoundLine *sound = line->sound;
    const Timings *timings = &input->saying->timings;
    double origin = input->saying->counts_from_line ? 0 : sound->buffer.end;
    if (input->command.text[0] != '\0')
        take_text(line, input->command.text, has_sound);
    if (timings->piece_count > 0 && sound->source != TEXT_GIVEN &&
        origin + timings->pieces[timings->piece_count - 1].start >= sound->transcript.start)
        spell(line, timings, origin);
    if (!transcript_add_timings(&sound->transcript, timings, origin) && !sound->has_warned) {
        act_warn(line->act, CODE_CUSTOM_ATTRIBUTE,
                 "timings that go back in time, or are past the limit of 200000, are not used; these count from the "
                 "first sample of the %s, which \"origin\" can change",
                 input->saying->counts_from_line ? "line" : "chunk");
        sound->has_warned = true;
    }
    sound->has_words |= sound->source != NO_TEXT_YET || sound->spelt.length + sound->transcript.phonemes.count > 0;
}

void sound_take_chunk(Line *line, const Input *input)
{
    SoundLine *sound = line->sound;
    const Utterance *samples = take_samples(sound, &input->command);
    if (is_passage(line, input, samples) && add_passage(line, input, samples)) {
        sound->transcript.start = sound->buffer.end + utterance_seconds(samples);
    } else {
        if (!line->speaker->jobs->of_format_1)
            take_words(line, input, samples != NULL);
        if (samples != NULL)
            line_add_sound(line, samples);
        sound->is_loose |= samples != NULL;
    }
    if (samples != NULL)
        sound_buffer_add(&sound->buffer, samples);
    utterance_release(samples);
    sound->transcript.has_news |= line->stream->closed;
    if (line->stream->closed && sound->has_words && sound->buffer.end == 0)
        act_warn(line->act, CODE_CUSTOM_ATTRIBUTE, "the line has words and no sound; to have them spoken, use \"say\"");
}

/* ---- The transcript ---- */

static void add_clause(Line *line, const Text *text)
{
    SoundLine *sound = line->sound;
    SaySpeaker speaker = line_performer(line);
    Block *block = line_accept_clause(line, say_block(&speaker, NULL, text_string(text)));
    if (block == NULL)
        return;
    Script *script = block->behaviors[0].script;
    Clause clause = {block, .first = sound->transcript.words.count,
                     .tags = tags_take(script, &block->arena, speaker.face)};
    clause.offset = transcript_add_text(&sound->transcript, script->text);
    clause.end = sound->transcript.words.count;
    LIST_ADD(sound->clauses) = clause;
}

/* Whole sentences are performed best, but words that are being heard cannot wait for the rest of theirs. */
static bool take_clause(Line *line, double now, Text *clause)
{
    const SoundLine *sound = line->sound;
    const Words *words = &sound->transcript.words;
    Prose *prose = &line->stream->prose;
    if (prose->plain.length == 0 || prose_take(prose, line->stream->closed ? CUT_LAST : CUT_SENTENCE, clause))
        return clause->length > 0;
    double said = words->count > 0 ? words->items[words->count - 1].end : sound->transcript.start;
    double next = running_prosody_next_speech(&sound->prosody, said);
    if (sound->buffer.end == 0 || said > now + NEEDED)
        return false;
    bool has_stalled =
        timeline_time(line->speaker->timeline) - sound->last_text >= line->speaker->profile->stream.patience;
    return prose_take(prose, CUT_STALLED, clause) ||
           (next < fmin(now + line->act->lead, sound->prosody.measured - SHORTEST_PASSAGE / 2) &&
            prose_take(prose, has_stalled ? CUT_LAST : CUT_WORD, clause));
}

static void read_text(Line *line, double now)
{
    SoundLine *sound = line->sound;
    Stream *stream = line->stream;
    if (sound->spelt.length > 0 && (sound->source == TEXT_OF_TIMINGS || stream->closed ||
                                    (sound->buffer.end > 0 && sound->spelt_start < now + NEEDED))) {
        sound->source = TEXT_OF_TIMINGS;
        sound->last_text = timeline_time(line->speaker->timeline);
        prose_add(&stream->prose, sound->spelt.bytes, false);
        text_clear(&sound->spelt);
    }
    if (stream->closed)
        prose_add(&stream->prose, "", true);
    Text clause = {0};
    for (; take_clause(line, now, &clause); text_clear(&clause))
        add_clause(line, &clause);
    text_free(&clause);
}

void sound_listen(Line *line)
{
    SoundLine *sound = line->sound;
    double now = sound_now(line);
    sound_buffer_forget(&sound->buffer, now - KEPT);
    if (sound->is_loose)
        running_prosody_step(&sound->prosody, &sound->buffer, fmax(line_seconds_in(line) - line->gaps, 0),
                             line->stream->closed);
    if (!sound->has_words)
        return;
    read_text(line, now);
    if (!transcript_match(&sound->transcript, sound_is_complete(line)))
        act_warn(line->act, CODE_CUSTOM_ATTRIBUTE, "the timings are of another text, and are not used");
    transcript_estimate(&sound->transcript, &sound->prosody, now + ESTIMATED,
                        line->stream->closed ? sound->buffer.end : INFINITY);
    if (sound->is_loose)
        alignment_step(line);
}
