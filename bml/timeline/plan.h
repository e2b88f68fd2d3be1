/* A block that has been accepted, and the timeline's own state. Times are on the timeline's clock unless they say not.
 */
#ifndef GESTUS_PLAN_H
#define GESTUS_PLAN_H

#include "bml/timeline/solver.h"

/* Times closer than this are the same: one may be a sum of microseconds, and the other a count of ticks. */
#define SAME_TIME 2e-6

/* Something that the author wrote: to >= from + offset, or equal to it. */
typedef struct {
    int from, to;
    double offset;
    bool equal;
    int owner;             /* the item whose attribute or member it is */
    const char *attribute; /* or NULL, for the member of a constraint */
    const SyncRef *ref;    /* NULL for the ties that hold a block's end after its acts */

    /* A time from outside the block stands in for `from` or `to`, whichever is POINT_BLOCK_START. */
    const SyncRef *outside;
    double outside_time;

    Micros miss, told_miss; /* by which `to` comes after its time */
    bool missed_low, missed_high;
} Tie;

/* A sync point to come. */
typedef struct {
    Micros time;
    Act *act;
    uint32_t sync;
    bool starts_now; /* its act starts at this very time */
} DueSync;

typedef struct {
    Plan *plan;
    bool until_relaxed; /* rather than until its end */
} Wait;

/* A mark that an act got after its block was solved. */
typedef struct LateMark {
    const char *name;
    double seconds; /* from the act's start */
    double reached; /* on the scene's clock; NAN until then */
    struct LateMark *next;
} LateMark;

typedef enum { PLAN_PREPARING, PLAN_UNSOLVED, PLAN_SOLVED, PLAN_RUNNING, PLAN_OVER } PlanState;

struct Plan {
    Timeline *timeline;
    Block *block; /* its arena holds the plan */
    const char *id;
    uint64_t request, sequence;
    PlanState state;
    Act *acts; /* as the block's behaviours, and the first of the items */
    size_t act_count, prepared_acts, waiting_acts;

    /* The network. After the acts, the items are the constraints, then the block's end. */
    Item *items;
    size_t item_count;
    bool *required;
    int point_count;
    Micros *solved;
    double *times;
    double *delays;   /* for each point reached, the timeline's delay at that moment */
    Micros *earliest; /* for each point, what it was put off to; NULL until one is */
    LIST(Tie) ties;
    size_t outside_count;
    bool needs_solving;
    uint64_t ticket; /* of a solve in progress elsewhere, or 0 */

    LIST(Wait) waits;
    double waited_until; /* the latest end among the blocks that it no longer waits for */
    struct {
        const Timeline *timeline; /* only to be compared; NULL if it waits for none */
        uint64_t sequence;
        double end;
    } after;       /* another character's block */
    bool inactive; /* preplanned */
    double gate;   /* the earliest start that the waits allowed when `start` was chosen */
    double start, start_delay, relaxed, end;
    double deadline; /* for an activation, or for a time from outside */
    uint64_t visited;
    struct {
        Plan *next, *previous;
    } same_id; /* in the index of blocks, until it is over */

    DueSync *due_syncs;
    size_t due_count, next_due, next_hand_over;
    double next_stop;   /* the earliest stop_at of an act that is still going */
    double stop_at;     /* of the whole block */
    const char *reason; /* for its end */
    bool started, remeasure, prediction_due, predicted, answered;
    bool late;    /* the body has moved some of its times */
    bool refused; /* it failed before it could be predicted */
};

typedef struct Record Record;

/* The blocks that finished last, in a ring; and the points of the newest of them. */
typedef struct {
    LIST(Record) records;
    size_t oldest;
    double newest_end;  /* on the scene's clock */
    LIST(char) details; /* oldest first */
    size_t detailed;
} History;

typedef struct BlockIndex BlockIndex;

struct Timeline {
    /* First, all that is read by a step in which nothing comes due. */
    double time, delay;
    double reported_until; /* trails `time` while a step works through what has come due */
    double quiet_until;    /* unless it is unsettled */
    uint64_t *changes, changes_seen;
    size_t unfinished; /* plans that are not over */
    bool paused;
    bool unsettled; /* starts, times or conflicts may have changed */
    bool hangs_on_others;

    bool conflicts_put_off;
    const TimelineHost *host;
    void *context;
    TimelineSettings settings;
    uint64_t seed, sequence, visits, ids_made;
    LIST(Plan *) plans; /* in order of arrival */
    History history;
    BlockIndex *index;
    uint16_t slot;
};

/* ---- plan.c ---- */

/* NULL unless it is here and not over. */
Plan *timeline_find_plan(const Timeline *timeline, const char *id);
void timeline_note_change(Timeline *timeline);
void plan_solve_again(Plan *plan);

/* On the scene's clock: INFINITY while it is not known, and NAN if it will never come. */
double act_scene_time(const Act *act, size_t sync);

/* The point that the author was timing with it. */
int tie_subject(const Plan *plan, const Tie *tie);

/* Whether the point is put off beyond the time that it has, and so waits for a solution. */
bool plan_is_put_off(const Plan *plan, int point);

/* Works out `relaxed`, `end` and `next_stop`. */
void plan_measure(Plan *plan);

bool times_differ(double a, double b);

/* ---- late_marks.c ---- */

/* As act_scene_time. */
double late_mark_scene_time(const Act *act, const LateMark *mark);
LateMark *act_find_mark(const Act *act, const char *name);

/* ---- syncs.c ---- */

/* The index among `syncs` of this one, or of the nearest standard point if it has no such; -1 if it is not standard. */
int syncs_find(const char *const *syncs, size_t count, const char *name, bool lasting);

int act_find_sync(Act *act, const char *name);

/* ---- stop.c ---- */

void act_stop_waiting(Act *act);
void act_release(Act *act);
void plan_finish(Plan *plan, double end);

/* Stops the acts whose stop_at has come, and the block if its own has. */
void plan_apply_stops(Plan *plan, double now);

void plan_stop(Plan *plan, double at, const char *reason);

/* Ends the block for want of something required; `culprit` is its id, or NULL. */
void plan_fail(Plan *plan, const char *culprit, int line, const char *code);

/* ---- acts.c ---- */

void plan_create_acts(Plan *plan);

/* Prepares as many more as fit in a tick. */
void plan_prepare_acts(Plan *plan);

static inline bool plan_has_unprepared_acts(const Plan *plan)
{
    return plan->state == PLAN_PREPARING && plan->prepared_acts < plan->act_count;
}

/* ---- ties.c ---- */

/* False, with the problem set, if the block names a behaviour that it does not have. */
bool timeline_check_references(const Timeline *timeline, const Block *block, Problem *problem);

/* Lays out the points and resolves the references. The plan may fail. */
void plan_tie(Plan *plan);

/* Takes an item out of the network with a warning. If it is required, the plan fails. */
void plan_drop(Plan *plan, int item, int line, const char *code, const char *message);

/* ---- schedule.c ---- */

/* Brings the start and the times up to date with the waits and with the times from outside. */
void plan_schedule(Plan *plan);

void plan_time_out(Plan *plan);

/* ---- lateness.c ---- */

/* Has the host plan the acts from each other. */
void timeline_forecast(Timeline *timeline);
void act_add_body_links(const Act *act, Network *network);

/* Notes by how much a solution misses each tie; and warns of those that the sender does not know of yet. */
void plan_note_misses(Plan *plan, const Network *network);
void plan_tell_misses(Plan *plan);

/* ---- explain.c ---- */

/* As the author wrote it. */
void plan_put_tie(Text *text, const Plan *plan, const Tie *tie);

const char *plan_explain(const Plan *plan, const Conflict *conflict, int *line);

/* ---- composition.c ---- */

void plan_compose(Plan *plan);
double plan_gate(const Plan *plan);

/* Notes when the other character's block that it waits for will end, or that it has. */
void plan_watch_other(Plan *plan);

/* ---- claims.c ---- */

/* Drops acts that need a part which another has. One that an interruption might yet free is left until `due`. */
void timeline_resolve_claims(Timeline *timeline, double due);

/* ---- progress.c ---- */

/* When it next has something to do; INFINITY if nothing is in sight. */
double plan_next_moment(const Plan *plan);
void plan_advance(Plan *plan);

/* Returns when it next has an act to hand over. */
double plan_hand_over(Plan *plan);

/* ---- feedback.c ---- */

void plan_warn(const Plan *plan, const char *behavior, int line, const char *code, const char *format, ...)
    PRINTF_LIKE(5, 6);
void plan_report(const Plan *plan, const char *behavior, const char *sync, double time);
void plan_predict(Plan *plan);
void plan_answer(Plan *plan);

/* ---- lookup.c ---- */

typedef enum { LOOKUP_NO_BLOCK, LOOKUP_FOUND, LOOKUP_NEVER } LookupResult;

/* The scene time of a point of `ref->block`, without its offset; INFINITY while that is unknown. With no behaviour it
 * is the block's own start or end. The problem is set for a point that will never come. Where what looks like an offset
 * is a part of the point's name, as in "word-1", it is taken off here, so that the caller may always add it. */
LookupResult timeline_lookup(const Timeline *timeline, const SyncRef *ref, double *time, Problem *problem);

/* ---- history.c ---- */

/* Gives `found`, unless that is NAN. */
LookupResult lookup_give(const SyncRef *ref, double found, double *time, Problem *problem);

LookupResult lookup_fail(const SyncRef *ref, Problem *problem, const char *why);

void history_add(History *history, const Plan *plan, double end);
LookupResult history_lookup(const History *history, const SyncRef *ref, double *time, Problem *problem);
bool history_has(const History *history, const char *id);

/* Of the newest block of this id, on the scene's clock; NAN if there is none. */
double history_end_of(const History *history, const char *id);
void history_free(History *history);

/* ---- block_index.c ---- */

/* With NULL it starts an index, which lasts until its last member leaves. */
void block_index_join(Timeline *timeline, BlockIndex *index);
void block_index_leave(Timeline *timeline);
void block_index_add(Plan *plan);
void block_index_finish(Plan *plan);

/* The first to arrive of those with this id that have yet to end; or NULL. */
const Plan *block_index_playing(const BlockIndex *index, const char *block);

/* Whose block this id means: the first to arrive of those that have yet to end, or else the last to have finished. NULL
 * if nobody has one. */
const Timeline *block_index_find(BlockIndex *index, const char *block);

#endif
