#include "bml/speaker/stream.h"

#include <assert.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Enough to keep a slow voice ahead of the listener. Text that waits meanwhile grows into whole sentences, which
 * sound better than clauses. */
enum { PARTS_AHEAD = 3 };

/* A clause is taken without the rest of its sentence once the voice has fewer seconds than this left to say. */
static const double RUNNING_OUT = 2;

/* ---- Parsing, off the ticking thread ---- */

/* Sound that has a text or timings is a speech of its own, in a second block. */
static bool parse_words_of_sound(const Config *config, Input *input, Problem *problem)
{
    const Command *command = &input->command;
    JsonAt root = json_root(command->json, problem);
    Arena arena = {0};
    Timings timings = {0};
    timings_read(&arena, &root, &timings);
    const char *text = command->text[0] != '\0' ? command->text : timings_text(&arena, &timings);
    if (!problem->found && command->sound != NULL && (text[0] != '\0' || timings.phoneme_count > 0) &&
        stream_parse_speech(config, NULL, text, &input->blocks, problem)) {
        Block *block = input->blocks.items[1];
        *problem = block->refusal;
        if (!problem->found) {
            block->behaviors[0].script->sound = command->sound;
            block->behaviors[0].script->timings = timings_copy(&block->arena, &timings);
        }
    }
    arena_free(&arena);
    return !problem->found;
}

bool stream_parse(const Config *config, Input *input, Problem *problem)
{
    if (input->command.type == COMMAND_SAY)
        return say_parse(config, input, problem);
    return stream_parse_speech(config, input->command.block, "", &input->blocks, problem) &&
           parse_words_of_sound(config, input, problem);
}

/* ---- Lines whose chunks are no longer wanted ---- */

static EndedStream *find_ended(Speaker *speaker, const char *block)
{
    assert(block != NULL); /* The parser refuses `more` without one. */
    Streams *streams = &speaker->streams;
    for (size_t i = 0; i < streams->ended.count; i++)
        if (strcmp(streams->ended.items[i].block, block) == 0)
            return &streams->ended.items[i];
    return NULL;
}

/* The one that was heard of longest ago makes room, if it has lapsed or the list is at its limit. */
static void add_ended(Speaker *speaker, const char *block)
{
    Streams *streams = &speaker->streams;
    EndedStream *ended = find_ended(speaker, block);
    if (ended == NULL) {
        for (size_t i = 0; i < streams->ended.count; i++)
            if (ended == NULL || streams->ended.items[i].until < ended->until)
                ended = &streams->ended.items[i];
        if (ended == NULL || (ended->until >= speaker_time(speaker) &&
                              streams->ended.count < (size_t)speaker->profile->timeline.most_blocks)) {
            LIST_ADD(streams->ended) = (EndedStream){0};
            ended = &streams->ended.items[streams->ended.count - 1];
        }
        free(ended->block);
        ended->block = memory_copy_string(block);
    }
    ended->until = speaker_time(speaker) + speaker->profile->stream.timeout;
}

/* The id is free again after the closing chunk, or once its sender has fallen quiet. */
static bool discards(Speaker *speaker, const Command *command)
{
    EndedStream *ended = find_ended(speaker, command->block);
    if (ended == NULL || ended->until < speaker_time(speaker))
        return false;
    ended->until = command->more ? speaker_time(speaker) + speaker->profile->stream.timeout : -INFINITY;
    return true;
}

void streams_free(Streams *streams)
{
    streams_free_cues(streams);
    for (size_t i = 0; i < streams->ended.count; i++)
        free(streams->ended.items[i].block);
    free(streams->ended.items);
}

void stream_give_up(Stream *stream)
{
    if (stream->closed)
        return;
    stream->closed = true;
    prose_add(&stream->prose, "", true);
    add_ended(stream->speaker, stream->act->block);
}

/* ---- Text ---- */

static Cut choose_cut(const Stream *stream, size_t ahead, double seconds_left)
{
    const Speaker *speaker = stream->speaker;
    if (stream->closed)
        return CUT_LAST;
    if (timeline_time(speaker->timeline) - stream->last_chunk >= speaker->profile->stream.patience)
        return CUT_STALLED;
    return ahead == 0 || (stream->unplaced == NULL && seconds_left < RUNNING_OUT) ? CUT_CLAUSE : CUT_SENTENCE;
}

static bool take_clause(Stream *stream, Text *clause)
{
    const Act *act = stream->act;
    double into_line = act->reached > 0 ? timeline_time(stream->speaker->timeline) - act->times[0] : 0;
    size_t parts = 0, ahead = 0;
    for (const StreamPart *part = stream->first; part != NULL; part = part->next, parts++)
        ahead += !(part->offset < into_line);
    if (ahead >= PARTS_AHEAD)
        return false;
    Cut cut = choose_cut(stream, parts, stream->length - into_line);
    bool is_first = parts == 0 && !stream->has_begun;
    return (!is_first && prose_take(&stream->prose, CUT_SENTENCE, clause)) || prose_take(&stream->prose, cut, clause);
}

/* A voice pauses at punctuation within its text but not at the end, so the next part starts with that pause. */
static void add_clause(Stream *stream, Block *block, const Text *clause)
{
    Script *script = block_find(block, "speech")->script;
    if (script->text[0] == '\0' && block->behavior_count == 1) { /* It was an emoji that means nothing. */
        block_free(block);
        return;
    }
    if (stream->breath > 0) {
        VoiceCue cue = {.pause = (float)stream->breath, .rate = 1, .pitch = 1, .volume = 1};
        script->cues = arena_copy(&block->arena, &cue, script->cue_count = 1, sizeof cue);
    }
    stream->breath = stream->speaker->profile->stream.breath * (prose_ends_sentence(clause) ? 1 : 0.5);
    stream_add_speech(stream, block, 0);
}

static void compose_clause(Stream *stream, const Text *clause, Blocks *blocks, Problem *problem)
{
    const Speaker *speaker = stream->speaker;
    SaySpeaker performer = say_speaker(speaker->config, speaker->profile, speaker->name, stream->target);
    Text bml = {0};
    say_compose(&performer, &stream->performed, NULL, text_string(clause), &bml);
    if (parse_bml(bml.bytes, bml.length, true, &speaker->config->parse_limits, blocks, problem))
        *problem = blocks->items[0]->refusal;
    if (stream->tells_bml && !problem->found)
        say_tell_bml(speaker->outbox, speaker->name, stream->act->block,
                     speaker->requests->open.items[stream->act->request].id, &bml);
    text_free(&bml);
}

void stream_feed_voice(Stream *stream)
{
    Text clause = {0};
    for (; stream->prose.plain.length > 0 && take_clause(stream, &clause); text_clear(&clause)) {
        Blocks blocks = {0};
        Problem problem = {0};
        compose_clause(stream, &clause, &blocks, &problem);
        if (!problem.found) {
            add_clause(stream, blocks.items[0], &clause);
        } else {
            act_warn(stream->act, CODE_PARSING_FAILURE, "a clause is left out: %s", problem.message);
            if (blocks.count > 0)
                block_free(blocks.items[0]);
        }
        free(blocks.items);
    }
    text_free(&clause);
}

/* ---- Chunks ---- */

static bool has_room(const Stream *stream, const Command *command)
{
    const Streams *streams = &stream->speaker->streams;
    int most_bytes = stream->speaker->config->parse_limits.text_bytes;
    if (stream->text_bytes > (size_t)most_bytes) {
        act_warn(stream->act, CODE_LIMIT_EXCEEDED,
                 "the line is closed at the limit of %d bytes of text in a speech (limits.textBytes)", most_bytes);
        return false;
    }
    if (command->sound != NULL && (streams->queued_samples + command->sound->sample_count > MOST_QUEUED_SAMPLES ||
                                   streams->queued_parts >= MOST_QUEUED_PARTS)) {
        act_warn(stream->act, CODE_LIMIT_EXCEEDED,
                 "the line is closed at the limit of %d samples or %d chunks waiting to be played; send it more slowly",
                 MOST_QUEUED_SAMPLES, MOST_QUEUED_PARTS);
        return false;
    }
    return true;
}

static void take_sound(Stream *stream, Input *input, Block *worded)
{
    const Command *command = &input->command;
    if (worded != NULL) {
        input->blocks.count--;
        stream_add_speech(stream, worded, command->sound->sample_count);
        worded->behaviors[0].script->sound = NULL; /* It is the command's, and the job has its own copy. */
    } else if (command->sound != NULL) {
        stream_add_sound(stream, command->sound);
    } else if (command->text[0] != '\0') {
        act_warn(stream->act, CODE_CUSTOM_ATTRIBUTE, "a text is ignored unless it comes with the sound of its words");
    }
}

/* False if it is refused. `worded` is the last of the input's blocks, or NULL. */
static bool take_chunk(Stream *stream, Input *input, Block *worded)
{
    const Command *command = &input->command;
    if (command->type != stream->type) {
        act_warn(stream->act, CODE_INVALID_COMMAND, "this line was opened by \"%s\", and takes no other kind of chunk",
                 stream->type == COMMAND_SAY ? "say" : "audio");
        return false;
    }
    stream->last_chunk = timeline_time(stream->speaker->timeline);
    stream->text_bytes += strlen(worded != NULL ? worded->behaviors[0].script->text : command->text);
    if (!has_room(stream, command)) {
        stream->closed = !command->more;
        prose_add(&stream->prose, "", true);
        stream_give_up(stream);
        return false;
    }
    stream->closed = !command->more;
    if (command->type == COMMAND_SAY)
        prose_add(&stream->prose, command->text, stream->closed);
    else
        take_sound(stream, input, worded);
    stream_feed_voice(stream);
    return true;
}

static Block *worded_block(const Input *input)
{
    return input->blocks.count > 1 ? input->blocks.items[1] : NULL;
}

static Stream *find_open(const Speaker *speaker, const char *block)
{
    for (Stream *stream = speaker->streams.first; stream != NULL; stream = stream->next) {
        if (isfinite(stream->act->stop_at))
            stream_give_up(stream);
        if (!stream->closed && strcmp(stream->act->block, block) == 0)
            return stream;
    }
    return NULL;
}

/* Whoever waits for the closing chunk waits for the end of the line. */
bool stream_continue(Speaker *speaker, Input *input, uint64_t id)
{
    const Command *command = &input->command;
    Stream *stream = find_open(speaker, command->block);
    if (stream == NULL && !discards(speaker, command))
        return false;
    uint64_t request = request_open(speaker->requests, id, 1);
    Outbox *outbox = speaker->outbox;
    size_t before = outbox->messages.count;
    bool refused = stream != NULL && !take_chunk(stream, input, worded_block(input));
    if (refused) /* The reason goes to the chunk's sender, who need not be the line's. */
        outbox->messages.items[before].request = id;
    request_answer(speaker->requests, request, refused);
    if (stream != NULL && !refused && stream->closed)
        stream->closer = request + 1;
    else
        request_finish(speaker->requests, request);
    return true;
}

void stream_open(Speaker *speaker, Input *input, uint64_t id, const Kind *kind)
{
    const Command *command = &input->command;
    uint64_t request = request_open(speaker->requests, id, 1);
    Block *block = input->blocks.items[0], *worded = worded_block(input);
    input->blocks.items[0] = input->blocks.items[--input->blocks.count];
    Act *act = timeline_submit_as(speaker->timeline, block, request, kind);
    if (act == NULL) {
        if (command->more)
            add_ended(speaker, command->block);
        return;
    }
    Stream *stream = act->state;
    stream->type = command->type;
    stream->silent = command->silent;
    if (input->saying != NULL) {
        stream->prose.marks_stress = true;
        stream->tells_bml = input->saying->tells_bml;
        stream->target = input->saying->target != NULL ? arena_string(act->arena, input->saying->target) : NULL;
    }
    if (command->more) /* Its sender may be waiting to send the rest. */
        act_answer_early(act);
    take_chunk(stream, input, worded);
}
