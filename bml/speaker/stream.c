/* Lines that arrive bit by bit: takes their chunks, and makes passages and parts of them. */
#include "bml/speaker/say.h"
#include "bml/speaker/sound.h"

#include <stdlib.h>
#include <string.h>

/* Of the sound that one character has been sent and has yet to play. */
enum { MOST_QUEUED_SAMPLES = 16 << 20, MOST_QUEUED_PARTS = 8192 };

/* Enough to keep a slow voice ahead of the listener. Text that waits meanwhile grows into whole sentences, which
 * sound better than clauses. */
enum { CLAUSES_AHEAD = 3 };

/* A clause is taken without the rest of its sentence once the voice has fewer seconds than this left to say. */
static const double RUNNING_OUT = 2;

static void note_end(Speaker *speaker, const char *block, const Stream *stream, bool may_restart)
{
    ended_lines_add(speaker->ended, speaker->name, block,
                    &(LineEnd){.time = speaker_time(speaker),
                               .type = stream->type,
                               .ending = stream->ending,
                               .gap = stream->last_gap,
                               .patience = speaker->profile->stream.patience,
                               .timeout = speaker->profile->stream.timeout,
                               .may_restart = may_restart,
                               .discards_all = speaker->jobs->of_format_1});
}

/* Takes no more chunks, and discards those that still come. What it has is spoken. */
static void give_up(Line *line)
{
    if (line->stream->closed)
        return;
    line->stream->closed = true;
    prose_add(&line->stream->prose, "", true);
    note_end(line->speaker, line->act->block, line->stream, isfinite(line->act->stop_at));
}

void stream_release(Line *line)
{
    give_up(line);
    if (line->stream->closer != 0)
        request_finish(line->speaker->requests, line->stream->closer - 1);
    if (line->sound != NULL)
        sound_free(line);
    prose_free(&line->stream->prose);
}

/* ---- Text ---- */

static Cut choose_cut(const Line *line, size_t clauses, double seconds_left)
{
    const Speaker *speaker = line->speaker;
    if (line->stream->closed)
        return CUT_LAST;
    if (timeline_time(speaker->timeline) - line->stream->last_chunk >= speaker->profile->stream.patience)
        return CUT_STALLED;
    return clauses == 0 || (line->unplaced == NULL && seconds_left < RUNNING_OUT) ? CUT_CLAUSE : CUT_SENTENCE;
}

static bool take_clause(Line *line, Text *clause)
{
    double into_line = line->act->reached > 0 ? line_seconds_in(line) : 0;
    size_t clauses = 0, ahead = 0;
    for (const LinePart *part = line->first; part != NULL; part = part->next) {
        clauses += part->ends_passage;
        ahead += part->ends_passage && !(part->passage->offset < into_line);
    }
    if (ahead >= CLAUSES_AHEAD)
        return false;
    Prose *prose = &line->stream->prose;
    Cut cut = choose_cut(line, clauses, line->length - into_line);
    bool is_first = clauses == 0 && !line->has_begun;
    return (!is_first && prose_take(prose, CUT_SENTENCE, clause)) || prose_take(prose, cut, clause);
}

/* A voice pauses at punctuation within its text but not at the end, so the next clause starts with that pause. */
static void add_clause(Line *line, Block *block, const Text *clause)
{
    Stream *stream = line->stream;
    const Behavior *speech = block_find(block, "speech");
    if (speech->script->text[0] == '\0' && speech->script->hint_count == 0) { /* It was an emoji that means nothing. */
        block_free(block);
        return;
    }
    if (stream->breath > 0) {
        VoiceCue cue = {.pause = (float)stream->breath, .rate = 1, .pitch = 1, .volume = 1};
        Script *script = speech->script;
        VoiceCue *cues = arena_alloc(&block->arena, script->cue_count + 1, sizeof cue);
        bool has_own = script->cue_count > 0 && script->cues[0].offset == 0;
        cues[0] = cue;
        memcpy(cues + !has_own, script->cues, script->cue_count * sizeof cue);
        script->cues = cues;
        script->cue_count += !has_own;
    }
    stream->breath = line->speaker->profile->stream.breath * (prose_ends_sentence(clause) ? 1 : 0.5);
    line_add_passage(line, speech, block, 0);
}

static void feed_voice(Line *line)
{
    Text clause = {0};
    for (; line->sound == NULL && line->stream->prose.plain.length > 0 && take_clause(line, &clause);
         text_clear(&clause)) {
        SaySpeaker performer = line_performer(line);
        Block *block = line_accept_clause(line, say_block(&performer, NULL, text_string(&clause)));
        if (block != NULL)
            add_clause(line, block, &clause);
    }
    text_free(&clause);
}

/* A sender that is well ahead of the speech may take its time. */
void stream_feed_voice(Line *line)
{
    double timeout = line->speaker->profile->stream.timeout;
    double quiet = timeline_time(line->speaker->timeline) - line->stream->last_chunk;
    if (!line->stream->closed && quiet >= timeout - UNHEARD &&
        !(line->act->reached > 0 && line_seconds_in(line) < line->length)) {
        act_warn(line->act, CODE_TIMED_OUT,
                 "no chunk came for %g s (stream.timeout), so the line is closed; end it with a chunk that has no "
                 "\"more\"",
                 timeout);
        give_up(line);
    }
    feed_voice(line);
}

/* ---- Chunks ---- */

/* A line's sound is also kept at the rate of its first chunk, which may be far higher than that of the rest. */
static bool has_room_to_keep(const Line *line, const Utterance *sound)
{
    double samples = line->sound != NULL ? line->sound->buffer.rate * utterance_seconds(sound) : 0;
    for (const Line *other = line->speaker->lines; other != NULL; other = other->next)
        if (other->sound != NULL)
            samples += other->sound->buffer.rate * (other->sound->buffer.end - sound_now(other));
    return samples <= 2.0 * MOST_QUEUED_SAMPLES;
}

static bool has_room(const Line *line, const Command *command)
{
    const Speaker *speaker = line->speaker;
    int most_bytes = speaker->config->parse_limits.text_bytes;
    if (line->stream->text_bytes > (size_t)most_bytes) {
        act_warn(line->act, CODE_LIMIT_EXCEEDED,
                 "the line is closed at the limit of %d bytes of text in a speech (limits.textBytes)", most_bytes);
        return false;
    }
    if (command->sound != NULL &&
        (speaker->queued_samples + command->sound->sample_count > MOST_QUEUED_SAMPLES ||
         speaker->queued_parts >= MOST_QUEUED_PARTS || !has_room_to_keep(line, command->sound))) {
        act_warn(line->act, CODE_LIMIT_EXCEEDED,
                 "the line is closed at the limit of %d samples or %d chunks waiting to be played; send it more slowly",
                 MOST_QUEUED_SAMPLES, MOST_QUEUED_PARTS);
        return false;
    }
    return true;
}

/* False if it is refused. */
static bool take_chunk(Line *line, const Input *input)
{
    const Command *command = &input->command;
    Stream *stream = line->stream;
    if (command->type != stream->type) {
        act_warn(line->act, CODE_INVALID_COMMAND, "this line was opened by \"%s\", and takes no other kind of chunk",
                 stream->type == COMMAND_SAY ? "say" : "audio");
        return false;
    }
    double now = timeline_time(line->speaker->timeline);
    stream->last_gap = now - stream->last_chunk;
    stream->last_chunk = now;
    stream->ending = text_ending(stream->ending, command);
    stream->text_bytes += strlen(command->text);
    /* Timed words become the text of a line that has none. */
    const Timings *timings = &input->saying->timings;
    for (size_t i = 0; command->text[0] == '\0' && line->sound != NULL && line->sound->source != TEXT_GIVEN &&
                       i < timings->piece_count;
         i++)
        stream->text_bytes += strlen(timings->pieces[i].text) + !timings->by_character;
    stream->closed = !command->more;
    if (!has_room(line, command)) {
        prose_add(&stream->prose, "", true);
        give_up(line);
        return false;
    }
    if (command->type == COMMAND_SAY)
        prose_add(&stream->prose, command->text, stream->closed);
    else
        sound_take_chunk(line, input);
    feed_voice(line);
    return true;
}

static Line *find_open(const Speaker *speaker, const char *block)
{
    for (Line *line = speaker->lines; line != NULL; line = line->next) {
        if (line->stream != NULL && isfinite(line->act->stop_at))
            give_up(line);
        if (line->stream != NULL && !line->stream->closed && strcmp(line->act->block, block) == 0)
            return line;
    }
    return NULL;
}

/* Whoever waits for the closing chunk waits for the end of the line. */
bool stream_continue(Speaker *speaker, Input *input, uint64_t id)
{
    Line *line = find_open(speaker, input->command.block);
    if (line == NULL)
        return false;
    uint64_t request = request_open(speaker->requests, id, 1);
    size_t before = speaker->outbox->messages.count;
    bool refused = !take_chunk(line, input);
    if (refused) /* The reason goes to the chunk's sender, who need not be the line's. */
        speaker->outbox->messages.items[before].request = id;
    request_answer(speaker->requests, request, refused);
    if (!refused && line->stream->closed)
        line->stream->closer = request + 1;
    else
        request_finish(speaker->requests, request);
    return true;
}

void stream_open(Speaker *speaker, Input *input, uint64_t id)
{
    const Command *command = &input->command;
    Block *block = input->blocks.items[0];
    input->blocks.count = 0;
    for (size_t i = 0; i < block->behavior_count; i++)
        if (block->behaviors[i].script != NULL)
            block->behaviors[i].script->streamed = true;
    Stream opened = {.type = command->type, .last_chunk = timeline_time(speaker->timeline)};
    Act *act = timeline_submit(speaker->timeline, block, request_open(speaker->requests, id, 1));
    if (act == NULL) {
        if (command->more)
            note_end(speaker, command->block, &opened, true);
        return;
    }
    Line *line = act->state;
    Stream *stream = line->stream = arena_copy(act->arena, &opened, 1, sizeof opened);
    line->in_parts = true;
    line->silent = command->silent;
    /* Clients need notice of sound, and the lips need to hear it early. */
    const LadderSettings *ladder = speaker->profile->ladder;
    double look_ahead = ladder->enabled ? ladder->look_ahead : RECOGNISER_LOOK_AHEAD;
    act->lead = line->silent ? look_ahead + 2 * TICK_TIME : fmax(act->lead, look_ahead);
    act_open(act);
    line->lead = act->lead;
    stream->prose = say_rules_prose(speaker->profile->say);
    stream->prose.of_format_1 = speaker->jobs->of_format_1;
    if (command->type == COMMAND_AUDIO)
        sound_open(line);
    if (command->more) /* Its sender may be waiting to send the rest. */
        act_answer_early(act);
    take_chunk(line, input);
}
