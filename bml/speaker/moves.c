/* The automatic moves of a performed line. They are chosen after its block was solved, so they are played here in the
 * timeline's stead, and send no feedback. */
#include "bml/speaker/line.h"
#include "bml/speaker/say.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_SYNCS = 7 };

/* Seconds before its stroke by which a move has surely not begun. */
static const double LONGEST_RUN_UP = 1;

/* It is prepared only when it is near, from the posture that the body has then. After that, its act needs nothing more
 * of the passage's arena. */
typedef struct {
    Act act;
    const Line *line;           /* NULL once that has ended */
    double time, relax;         /* as they were chosen */
    double offsets[MOST_SYNCS]; /* from the start of the line */
    double line_start;          /* that it was played for; NAN until it is prepared */
} Move;

struct Moves {
    LIST(Move) list;
};

static void add_move(Line *line, const Passage *passage, const ChosenMove *chosen)
{
    Speaker *speaker = line->speaker;
    const Kind *const *kind = speaker->kinds;
    while (strcmp((*kind)->name, chosen->behavior->element->name) != 0)
        kind++;
    Move move = {act_part_of(line->act, *kind, chosen->behavior, passage->arena), line, chosen->time, chosen->relax,
                 .line_start = NAN};
    move.act.seed = random_derive(move.act.seed + (uint64_t)micros_from(passage->offset), chosen->behavior->id);
    if (speaker->moves == NULL)
        speaker->moves = memory_zeroed(1, sizeof *speaker->moves);
    LIST_ADD(speaker->moves->list) = move;
}

/* A recording's timing file may give it another text, which the script's hints do not index. */
static Performance *begin_performance(Line *line, const LinePart *part)
{
    const Speaker *speaker = line->speaker;
    SaySpeaker performer = say_speaker(speaker->config, speaker->profile, line->target);
    performer.name = speaker->name;
    performer.seed = speaker->seed;
    performer.language = part->passage->language;
    const Script *script = part->passage->speech->script, other = {.text = part->text};
    bool differs = part->ends_passage && strcmp(script->text, part->text) != 0;
    return performance_create(&performer, &line->performed, differs ? &other : script);
}

void moves_follow_part(Line *line, const LinePart *part)
{
    Passage *passage = part->passage;
    const Block *block = act_block(line->act);
    if (passage == NULL || part->utterance == NULL || (line->perform != PERFORM_ALL && !block->tells_bml))
        return;
    if (passage->performance == NULL)
        passage->performance = begin_performance(line, part);
    SpokenPart spoken = {part->utterance, part->from, part->ends_passage ? SIZE_MAX : part->to, part->offset,
                         fmax(line_seconds_in(line), 0)};
    ChosenMoves chosen = performance_hear(passage->performance, &spoken, passage->arena);
    for (size_t i = 0; i < chosen.count; i++)
        add_move(line, passage, &chosen.items[i]);
    const Speaker *speaker = line->speaker;
    if (block->tells_bml && part->ends_passage)
        say_tell_bml(speaker->outbox, speaker->name, line->stream != NULL ? line->act->block : block->id,
                     speaker->requests->open.items[line->act->request].id, passage->performance, line->stream == NULL);
}

/* The chosen times are kept, and the other points lie at their natural distances from those, but not before `now`. */
static void time_move(Move *move, double now)
{
    const Act *act = &move->act;
    double *offsets = move->offsets;
    size_t tied = 0;
    for (size_t i = 0; i < act->sync_count; i++)
        tied = strcmp(act->syncs[i], "stroke") == 0 ? i : tied;
    offsets[tied] = move->time;
    for (size_t i = tied + 1; i < act->sync_count; i++) {
        bool is_chosen = !isnan(move->relax) && strcmp(act->syncs[i], "relax") == 0;
        offsets[i] = is_chosen ? move->relax : offsets[i - 1] + (double)act->phases[i - 1].natural / 1e6;
    }
    for (size_t i = act->sync_count - 1; i-- > 0;)
        offsets[i] = fmin(i < tied ? fmax(offsets[i + 1] - (double)act->phases[i].natural / 1e6, now) : offsets[i],
                          offsets[i + 1]);
}

static bool prepare(Move *move, double now)
{
    Act *act = &move->act;
    act_lay_out_phases(act);
    Problem problem = {0};
    if (!act->kind->prepare(act, &problem)) {
        act_warn(act, act->failure_code, "%s", problem.message);
        return false;
    }
    time_move(move, now);
    return true;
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
        bool is_prepared = !isnan(move->line_start);
        if (is_going && !(is_prepared && move->line_start + move->offsets[move->act.sync_count - 1] <= now))
            moves->list.items[kept++] = *move;
        else if (is_prepared)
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
        if (isnan(move->line_start) && start + move->time - LONGEST_RUN_UP > now + HAND_OVER_AHEAD)
            continue;
        if (isnan(move->line_start) && !prepare(move, fmax(now - start, 0)))
            move->line = NULL;
        else if (start != move->line_start)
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
