/* The moves of a performed line, by its rules and by its tags. They are chosen after its block was solved, so they are
 * played here in the timeline's stead, and send no feedback but warnings and events. */
#include "bml/speaker/line.h"
#include "bml/speaker/say.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_SYNCS = 7 };

/* Seconds before its stroke by which a move has surely not begun. */
static const double LONGEST_RUN_UP = 1;

/* A directed move that is short of time has at least this share of its natural run-up, and comes late. */
static const double LEAST_RUN_UP = 0.7;

/* It is prepared only when it is near, from the posture that the body has then. After that, its act needs nothing more
 * of the passage's arena. */
typedef struct PlayedMove {
    Act act;
    const Line *line; /* NULL once that has ended */
    ChosenMove chosen;
    double offsets[MOST_SYNCS]; /* from the start of the line */
    double line_start;          /* that it was played for; NAN until it is prepared */
} PlayedMove;

/* A line that has yet to start waits for the run-up of a move on one of its first words. */
static void add_move(Line *line, const ChosenMove *chosen, Arena *arena, double place)
{
    Speaker *speaker = line->speaker;
    const Kind *const *kind = speaker->kinds;
    while (strcmp((*kind)->name, chosen->behavior->element->name) != 0)
        kind++;
    PlayedMove move = {act_part_of(line->act, *kind, chosen->behavior, arena), line, *chosen, .line_start = NAN};
    place += chosen->is_directed ? chosen->time : 0;
    move.act.seed = random_derive(move.act.seed + (uint64_t)micros_from(place), chosen->behavior->id);
    LIST_ADD(speaker->moves) = move;
    if (line->act->waiting && !line->silent)
        line->act->lead = fmax(line->act->lead, chosen->run_up - chosen->time);
}

void moves_add(Line *line, ChosenMoves chosen, Arena *arena, double place)
{
    for (size_t i = 0; i < chosen.count; i++)
        add_move(line, &chosen.items[i], arena, place);
}

void moves_put_off(const Line *line, double from, double seconds)
{
    for (size_t i = 0; i < line->speaker->moves.count; i++) {
        PlayedMove *move = &line->speaker->moves.items[i];
        bool is_prepared = !isnan(move->line_start);
        if (move->line != line || move->chosen.time <= from + UNHEARD ||
            (is_prepared && move->offsets[0] <= line_seconds_in(line)))
            continue;
        move->chosen.time += seconds;
        move->chosen.relax += seconds;
        for (size_t k = 0; k < MOST_SYNCS; k++)
            move->offsets[k] += seconds;
        move->line_start = is_prepared ? INFINITY : NAN;
    }
}

SaySpeaker line_performer(const Line *line)
{
    const Speaker *speaker = line->speaker;
    SaySpeaker performer = say_speaker(speaker->config, speaker->profile, line->target);
    performer.name = speaker->name;
    performer.seed = speaker->seed;
    performer.only_directed = line->perform != PERFORM_ALL;
    return performer;
}

static bool has_directions(const Script *script)
{
    for (size_t i = 0; i < script->hint_count; i++)
        if (script->hints[i].type == HINT_DIRECTION)
            return true;
    return false;
}

/* A recording's timing file may give it another text, which the script's hints do not index. */
static Performance *begin_performance(Line *line, const LinePart *part)
{
    SaySpeaker performer = line_performer(line);
    performer.language = part->passage->language;
    const Script *script = part->passage->speech->script, other = {.text = part->text};
    bool differs = part->ends_passage && strcmp(script->text, part->text) != 0;
    return performance_create(&performer, &line->performed, differs ? &other : script);
}

void moves_follow_part(Line *line, const LinePart *part)
{
    Passage *passage = part->passage;
    const Block *block = act_block(line->act);
    if (part->utterance == NULL ||
        (line->perform != PERFORM_ALL && !block->tells_bml && !has_directions(passage->speech->script)))
        return;
    if (passage->performance == NULL)
        passage->performance = begin_performance(line, part);
    SpokenPart spoken = {part->utterance, utterance_prosody(part->utterance),
                         part->from,      part->ends_passage ? SIZE_MAX : part->to,
                         part->offset,    fmax(line_seconds_in(line), 0)};
    moves_add(line, performance_hear(passage->performance, &spoken, passage->arena), passage->arena, passage->offset);
    const Speaker *speaker = line->speaker;
    if (block->tells_bml && part->ends_passage)
        say_tell_bml(speaker->outbox, speaker->name, line->stream != NULL ? line->act->block : block->id,
                     speaker->requests->open.items[line->act->request].id, passage->performance, line->stream == NULL);
}

/* The chosen times are kept, and the other points lie at their natural distances from those, but not before `now`. */
static void time_move(PlayedMove *move, double now)
{
    const Act *act = &move->act;
    double *offsets = move->offsets;
    size_t tied = 0;
    for (size_t i = 0; i < act->sync_count; i++)
        tied = strcmp(act->syncs[i], move->chosen.sync) == 0 ? i : tied;
    double run_up = 0;
    for (size_t i = 0; i < tied; i++)
        run_up += (double)act->phases[i].natural / 1e6;
    offsets[tied] = move->chosen.is_directed ? fmax(move->chosen.time, now + LEAST_RUN_UP * run_up) : move->chosen.time;
    double late = offsets[tied] - move->chosen.time;
    for (size_t i = tied + 1; i < act->sync_count; i++) {
        bool is_chosen = !isnan(move->chosen.relax) && strcmp(act->syncs[i], "relax") == 0;
        offsets[i] = is_chosen ? move->chosen.relax + late : offsets[i - 1] + (double)act->phases[i - 1].natural / 1e6;
    }
    for (size_t i = act->sync_count - 1; i-- > 0;)
        offsets[i] = fmin(i < tied ? fmax(offsets[i + 1] - (double)act->phases[i].natural / 1e6, now) : offsets[i],
                          offsets[i + 1]);
}

static bool prepare(PlayedMove *move, double now)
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

static void play(PlayedMove *move, double line_start)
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
    size_t kept = 0;
    for (size_t i = 0; i < speaker->moves.count; i++) {
        PlayedMove *move = &speaker->moves.items[i];
        bool is_going = move->line != NULL ? move->line != stopped : isfinite(move->line_start);
        bool is_prepared = !isnan(move->line_start);
        if (is_going && !(is_prepared && move->line_start + move->offsets[move->act.sync_count - 1] <= now))
            speaker->moves.items[kept++] = *move;
        else if (is_prepared)
            move->act.kind->release(&move->act);
    }
    speaker->moves.count = kept;
}

/* A walk takes the feet from the one before. */
static void end_other_walks(const Speaker *speaker, const PlayedMove *walk, double now)
{
    for (PlayedMove *move = speaker->moves.items; move < walk; move++)
        if (move->act.kind == walk->act.kind && strcmp(walk->act.kind->name, "locomotion") == 0 &&
            isfinite(move->line_start))
            move->offsets[move->act.sync_count - 1] = now - move->line_start;
}

/* A directed move is prepared as late as may be, since it may follow a walk. An event waits for its sound. */
static bool is_near(const PlayedMove *move, double into_line)
{
    const ChosenMove *chosen = &move->chosen;
    if (!chosen->is_directed)
        return chosen->time - LONGEST_RUN_UP <= into_line + HAND_OVER_AHEAD;
    if (move->act.kind->play == NULL)
        return chosen->time <= into_line && chosen->time <= move->line->length + UNHEARD;
    return chosen->time - (chosen->run_up > 0 ? 2 * chosen->run_up : 2 * TICK_TIME) <= into_line;
}

/* After this it is only to be dropped. */
static void signal_event(PlayedMove *move, double line_start)
{
    move->act.times = (double[]){line_start + move->chosen.time};
    move->act.kind->reach(&move->act, 0);
    move->act.times = NULL;
    move->line = NULL;
}

void moves_play(Speaker *speaker)
{
    if (speaker->moves.count == 0)
        return;
    double now = timeline_time(speaker->timeline);
    for (size_t i = 0; i < speaker->moves.count; i++) {
        PlayedMove *move = &speaker->moves.items[i];
        if (move->line == NULL || move->line->act->times == NULL)
            continue;
        double start = move->line->act->times[0];
        if (isnan(move->line_start) && !is_near(move, now - start))
            continue;
        if (isnan(move->line_start) && move->chosen.is_directed)
            end_other_walks(speaker, move, now);
        if (move->act.kind->play == NULL)
            signal_event(move, start);
        else if (isnan(move->line_start) &&
                 !prepare(move, move->chosen.is_directed ? now - start : fmax(now - start, 0)))
            move->line = NULL;
        else if (start != move->line_start)
            play(move, start);
    }
    release_moves(speaker, now, NULL);
}

void moves_leave_line(const Line *line)
{
    Speaker *speaker = line->speaker;
    if (line->act->stopped)
        release_moves(speaker, -INFINITY, line);
    for (size_t i = 0; i < speaker->moves.count; i++) {
        PlayedMove *move = &speaker->moves.items[i];
        if (move->line == line && move->act.kind->play == NULL && line->act->reached > 0)
            signal_event(move, line->act->times[0]);
        move->line = move->line == line ? NULL : move->line;
    }
}

void moves_free(Speaker *speaker)
{
    release_moves(speaker, INFINITY, NULL);
    free(speaker->moves.items);
}
