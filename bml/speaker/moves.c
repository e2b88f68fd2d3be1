/* The moves that go with a streamed clause. The line is one act, so they are played here in the timeline's stead. */
#include "bml/speaker/line.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_SYNCS = 7 };

/* Seconds of notice that a move gets, even if its mark has only an estimate by then. */
static const double NOTICE = 1;

/* Once prepared, its act needs nothing more of the clause's block. */
typedef struct {
    Act act;
    const Line *line;           /* NULL once that has ended */
    double offsets[MOST_SYNCS]; /* from the start of the line */
    double line_start;          /* that it was played for; NAN before that */
} Move;

struct Moves {
    LIST(Move) list;
};

static bool prepare(Act *act)
{
    act_lay_out_phases(act);
    Problem problem = {0};
    if (act->kind->prepare(act, &problem))
        return true;
    act_warn(act, act->failure_code, "%s", problem.message);
    return false;
}

static size_t find_sync(const Passage *passage, const char *name)
{
    size_t index = 0;
    while (index + 1 < passage->sync_count && strcmp(passage->syncs[index], name) != 0)
        index++;
    return index;
}

static size_t first_sync_of(const Passage *passage, const Behavior *move)
{
    size_t first = passage->sync_count - 1;
    for (size_t i = 0; i < move->timing_count; i++) {
        size_t index = find_sync(passage, move->timings[i].ref.sync);
        first = index < first ? index : first;
    }
    return first;
}

/* The points that are tied to the speech are kept, and the rest lie at their natural distances from those. */
static void time_move(Move *move, const Passage *passage)
{
    const Act *act = &move->act;
    double *offsets = move->offsets;
    size_t first_tied = act->sync_count - 1;
    for (size_t i = 0; i < act->sync_count; i++) {
        offsets[i] = i > first_tied ? offsets[i - 1] + (double)act->phases[i - 1].natural / 1e6 : 0;
        for (const Timing *tie = act->behavior->timings; tie < act->behavior->timings + act->behavior->timing_count;
             tie++) {
            if (strcmp(tie->sync, act->syncs[i]) != 0)
                continue;
            offsets[i] =
                passage->offset + (double)passage->times[find_sync(passage, tie->ref.sync)] / 1e6 + tie->ref.offset;
            first_tied = i < first_tied ? i : first_tied;
        }
    }
    for (size_t i = act->sync_count - 1; i-- > 0;)
        offsets[i] = i < first_tied ? fmax(offsets[i + 1] - (double)act->phases[i].natural / 1e6, 0)
                                    : fmin(offsets[i], offsets[i + 1]);
}

static void add_move(Line *line, const Passage *passage, const Behavior *behavior)
{
    Speaker *speaker = line->speaker;
    const Kind *const *kind = speaker->kinds;
    while (strcmp((*kind)->name, behavior->element->name) != 0)
        kind++;
    Move move = {act_part_of(line->act, *kind, behavior, passage->arena), line, .line_start = NAN};
    move.act.seed = random_derive(move.act.seed + (uint64_t)micros_from(passage->offset), behavior->id);
    if (!prepare(&move.act))
        return;
    time_move(&move, passage);
    if (speaker->moves == NULL)
        speaker->moves = memory_zeroed(1, sizeof *speaker->moves);
    LIST_ADD(speaker->moves->list) = move;
}

void moves_follow_part(Line *line, const LinePart *part)
{
    Passage *passage = part->passage;
    if (passage == NULL || passage->block == NULL || part->utterance == NULL)
        return;
    size_t from = passage->cued;
    while (passage->cued < passage->sync_count &&
           passage->offset + (double)passage->times[passage->cued] / 1e6 < line->length + NOTICE)
        passage->cued++;
    for (size_t i = 0; i < passage->block->behavior_count; i++) {
        const Behavior *behavior = &passage->block->behaviors[i];
        size_t first = behavior->script == NULL ? first_sync_of(passage, behavior) : SIZE_MAX;
        if (first >= from && first < passage->cued)
            add_move(line, passage, behavior);
    }
}

static void play(Move *move, double line_start)
{
    double times[MOST_SYNCS];
    for (size_t i = 0; i < move->act.sync_count; i++)
        times[i] = line_start + move->offsets[i];
    move->line_start = line_start;
    move->act.times = times;
    move->act.kind->play(&move->act);
    move->act.times = NULL;
}

/* Releases those that are over by `now`, and all of `stopped`. */
static void release_moves(Speaker *speaker, double now, const Line *stopped)
{
    struct Moves *moves = speaker->moves;
    size_t kept = 0;
    for (Move *move = moves->list.items; move < moves->list.items + moves->list.count; move++) {
        bool is_going = move->line != NULL ? move->line != stopped : isfinite(move->line_start);
        if (is_going && !(move->line_start + move->offsets[move->act.sync_count - 1] <= now))
            moves->list.items[kept++] = *move;
        else
            move->act.kind->release(&move->act);
    }
    moves->list.count = kept;
    if (kept > 0)
        return;
    free(moves->list.items);
    free(moves);
    speaker->moves = NULL;
}

void moves_play(Speaker *speaker)
{
    struct Moves *moves = speaker->moves;
    if (moves == NULL)
        return;
    double now = timeline_time(speaker->timeline);
    for (Move *move = moves->list.items; move < moves->list.items + moves->list.count; move++) {
        if (move->line == NULL || move->line->act->times == NULL)
            continue;
        double start = move->line->act->times[0];
        if (isnan(move->line_start) ? start + move->offsets[0] <= now + HAND_OVER_AHEAD : start != move->line_start)
            play(move, start);
    }
    release_moves(speaker, now, NULL);
}

void moves_leave_line(const Line *line)
{
    Speaker *speaker = line->speaker;
    if (speaker->moves != NULL && line->act->stopped)
        release_moves(speaker, -INFINITY, line);
    for (size_t i = 0; speaker->moves != NULL && i < speaker->moves->list.count; i++)
        if (speaker->moves->list.items[i].line == line)
            speaker->moves->list.items[i].line = NULL;
}

void moves_free(Speaker *speaker)
{
    if (speaker->moves != NULL)
        release_moves(speaker, INFINITY, NULL);
}
