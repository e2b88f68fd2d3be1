#include "server/export/cues.h"

#include "bml/wire/wire.h"

#include <stdlib.h>
#include <string.h>

static void add(Cues *cues, TimedCue cue)
{
    cue.order = cues->list.count > 0 ? cues->list.items[cues->list.count - 1].order + 1 : 0;
    LIST_ADD(cues->list) = cue;
}

static void add_moment(Cues *cues, CueKind kind, const Message *message, const char *id, const char *text, double time)
{
    Arena *arena = &cues->arena;
    add(cues, (TimedCue){.kind = kind,
                         .character = arena_string(arena, message->character),
                         .id = arena_string(arena, id),
                         .text = arena_string(arena, text != NULL ? text : ""),
                         .time = time,
                         .end = time});
}

/* A line that resumes leaves out what lies before its own start. */
static void add_piece(Cues *cues, TimedCue line, CueKind kind, const char *text, double time, double end)
{
    if (end > line.time || time >= line.time)
        add(cues, (TimedCue){kind, line.character, line.id, text, fmax(time, line.time), end, 0});
}

static void add_speech(Cues *cues, const Message *message, const Utterance *utterance)
{
    double zero = message->time;
    add_moment(cues, CUE_LINE, message, message->id, message->text, zero + message->from);
    cues->list.items[cues->list.count - 1].end = zero + utterance_seconds(utterance);
    TimedCue line = cues->list.items[cues->list.count - 1];
    for (size_t i = 0; i < utterance->word_count; i++) {
        const Word *word = &utterance->words[i];
        add_piece(cues, line, CUE_WORD, arena_substring(&cues->arena, line.text + word->offset, word->length),
                  zero + word->start, zero + word->end);
    }
    for (size_t i = 0; i < utterance->phoneme_count; i++) {
        const Phoneme *phoneme = &utterance->phonemes[i];
        add_piece(cues, line, CUE_PHONEME, arena_string(&cues->arena, phoneme->name), zero + phoneme->start,
                  zero + phoneme->end);
    }
    cues->has_speech = true;
}

/* Words that were told apart from their sound are a line as long as they are. */
static void add_words(Cues *cues, const Message *message)
{
    size_t milliseconds = (size_t)(1000 * message->words[message->word_count - 1].end);
    add_speech(cues, message,
               &(Utterance){.rate = 1000, .sample_count = milliseconds, message->words, message->word_count});
}

/* With no `stop`, it cuts everything. */
static void cut(Cues *cues, const Message *stop, double time)
{
    size_t kept = 0;
    for (size_t i = 0; i < cues->list.count; i++) {
        TimedCue cue = cues->list.items[i];
        bool is_sound = cue.kind >= CUE_LINE;
        if (stop == NULL ||
            (is_sound && strcmp(cue.id, stop->id) == 0 && strcmp(cue.character, stop->character) == 0)) {
            if (is_sound ? cue.time >= time : cue.time > time)
                continue;
            cue.end = fmin(cue.end, time);
        }
        cues->list.items[kept++] = cue;
    }
    cues->list.count = kept;
}

void cues_follow(Cues *cues, const Message *message)
{
    if (message->type == MESSAGE_SPEECH)
        add_speech(cues, message, message->utterance);
    if (message->type == MESSAGE_SPEECH_WORDS)
        add_words(cues, message);
    if (message->type == MESSAGE_SPEECH_STOP)
        cut(cues, message, message->time);
    if (message->type == MESSAGE_EVENT)
        add_moment(cues, CUE_EVENT, message, message->id, message->text, message->time);
    if (message->type == MESSAGE_FEEDBACK && message->feedback.type == FEEDBACK_PROGRESS) {
        Text id = {0};
        wire_feedback_id(&id, &message->feedback);
        add_moment(cues, CUE_SYNC, message, text_string(&id), message->feedback.reason, message->feedback.time);
        text_free(&id);
    }
}

/* In whole microseconds, as they are written, so that a mark comes before the word that starts on it. */
static int compare_cues(const void *first, const void *second)
{
    const TimedCue *a = first, *b = second;
    long long gap = llround(a->time * 1e6) - llround(b->time * 1e6);
    if (gap != 0)
        return gap < 0 ? -1 : 1;
    if (a->kind != b->kind)
        return a->kind < b->kind ? -1 : 1;
    return (a->order > b->order) - (a->order < b->order);
}

void cues_finish(Cues *cues, double seconds)
{
    cut(cues, NULL, seconds);
    if (cues->list.count > 1)
        qsort(cues->list.items, cues->list.count, sizeof(TimedCue), compare_cues);
}

void cues_free(Cues *cues)
{
    free(cues->list.items);
    arena_free(&cues->arena);
}
