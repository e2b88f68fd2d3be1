/* One character's blocks: when each sync point falls, and the feedback on it. It knows timing, and nothing of motion.
 */
#ifndef GESTUS_TIMELINE_H
#define GESTUS_TIMELINE_H

#include "bml/base/base.h"
#include "bml/parse/parse.h"
#include "bml/timeline/feedback.h"

/* ---- Kinds of behaviour, and acts: the behaviours of an accepted block ---- */

typedef int64_t Micros;

Micros micros_from(double seconds);

typedef enum {
    FLEX_MOTION, /* stretched or squeezed only if nothing else will do */
    FLEX_HOLD,   /* takes spare time first, and gives its own up first */
    FLEX_CYCLE,  /* a repeating motion: takes spare time as a hold does, and gives it up as motion does */
    FLEX_RIGID,
} Flex;

/* The time between two neighbouring sync points. */
typedef struct {
    Micros natural;
    Flex flex;
} Phase;

/* The seven sync points of a gesture, NULL-terminated, and how its phases flex. */
extern const char *const GESTURE_SYNCS[];
extern const Flex GESTURE_FLEX[];

/* The stretch in which an act needs parts of the body to itself. */
typedef struct {
    uint32_t parts; /* a bit for each */
    size_t from, to;
    double at_least;  /* seconds after `from` */
    const char *what; /* the parts, in words */
} Claim;

typedef struct Act Act;

typedef struct {
    const char *name;
    const char *const *syncs;      /* NULL-terminated */
    const Flex *flex;              /* for each phase; NULL if all are motion */
    const char *const *attributes; /* all that it reads, NULL-terminated */
    bool lasting;                  /* it has arrived only at its end, so `ready` means that */
    bool interrupts;               /* it may stop other acts */
    bool forecast;                 /* its timing depends on the acts before it: see TimelineHost */

    /* Resolves names and sets the natural phases. If it fails, the act keeps its place in time but does nothing. */
    bool (*prepare)(Act *act, Problem *problem);

    /* The rest may be NULL. `play` comes shortly before the start, and again whenever the times change. */
    void (*play)(Act *act);
    void (*reach)(Act *act, size_t sync);
    double (*next_break)(const Act *act, double now); /* the first moment at which it can stop politely */
    void (*release)(Act *act);                        /* once, if `prepare` succeeded */
} Kind;

struct Act {
    const Kind *kind;
    const Behavior *behavior;
    void *actor;  /* the host's context */
    Arena *arena; /* lives as long as the block */
    const char *block;
    uint64_t request, seed;

    /* For `prepare` to set. The sync points start as the kind's own. */
    void *state;
    const char *const *syncs;
    size_t sync_count;
    Phase *phases;
    Claim claim;
    double lead;         /* seconds of notice that it needs before it starts */
    bool approximate;    /* it does something near to what was asked */
    bool waiting;        /* its phases will follow, through act_ready */
    bool open;           /* its end is not known until act_close */
    bool amount_changed; /* while it plays */
    float changed_amount;
    const char *failure_code; /* for the warning, if `prepare` fails */
    const char *doubt;        /* a warning that waits for the next prediction, since a forecast may yet settle it */

    /* Set by the timeline, on its own clock, which stands still in a pause. */
    const double *times;
    double stop_at; /* INFINITY unless it is interrupted */
    bool silent, released;
    bool stopped; /* it was released before its end */

    /* Set if it is a part of another act, which plays it in the timeline's stead. */
    Act *whole;

    /* The timeline's own. */
    struct Plan *plan;
    const char *const **sorted_syncs;
    struct LateMark *late_marks; /* in the order in which they were named */
    int first_point;
    size_t reached, reached_at_stop;
    double stop_delay;
    bool handed_over, missed; /* missed: it was not played as it was asked for */
    bool revised;             /* its times are out of date until the next solution */
    uint8_t replans, waits, arrival;
    Micros least, most; /* from its start to the point `arrival`; 0 while its times suit the body anyway */
};

/* Seconds before its start at which an act is played. The body looks this far ahead, so that hands stay up between near
 * gestures. It is longer than any lead. */
enum { HAND_OVER_AHEAD = 2 };

/* Gives the act its kind's sync points, and phases for `prepare` to set. */
void act_lay_out_phases(Act *act);
void act_set_phases(Act *act, const float *seconds);
void act_warn(const Act *act, const char *code, const char *format, ...) PRINTF_LIKE(3, 4);

/* Ends an act's wait. With a `failure`, it keeps its place in time but does nothing. */
void act_ready(Act *act, const char *failure);

/* Gives an act rigid phases between these points, whose times count from its start. Call it again, with the same
 * points, to revise those that are still to come. */
void act_set_points(Act *act, const char *const *syncs, const Micros *times, size_t count);

/* When it starts; or, if that is not settled, the earliest that its block may. INFINITY if that is not known either. */
double act_earliest_start(const Act *act);
const Block *act_block(const Act *act);

/* Makes the last phase of a waiting act a hold with no end; and then gives it its length. */
void act_open(Act *act);
void act_close(Act *act, Micros length);

/* Gives an open act a mark that other blocks may wait for, `seconds` after its start. Call it again to move one that is
 * still to come. The name is copied. */
void act_time_mark(Act *act, const char *name, double seconds);
bool act_has_mark(const Act *act, const char *name);

/* Reports those that fall by so many seconds after its start. */
void act_reach_marks(Act *act, double seconds);

/* ---- What the body can keep. An author's time that it cannot is missed, with a warning, and the rest follows. ---- */

/* Gives an act that has not started new natural phases. Returns whether they differ enough to be taken. */
bool act_replan(Act *act, const float *seconds);

/* Bounds the seconds from an act's start to a later point. */
void act_limit(Act *act, size_t sync, double least, double most);

/* A point that is still to come falls no earlier than `time`. */
void act_put_off(Act *act, size_t sync, double time);

/* The same, to let another act finish first. False if it has waited too often: that one may be timed by it. */
bool act_wait_its_turn(Act *act, size_t sync, double time);

/* Replaces the act's doubt, unless the sender has been told of one. NULL withdraws it. */
void act_doubt(Act *act, const char *doubt);

/* The act goes on, but is realised only approximately. */
void act_fall_short(Act *act);

/* Stops one act now. If it has not started, it is left out of predictions. */
void act_cancel(Act *act);

/* Answers the block's request now, rather than with its first prediction. */
void act_answer_early(Act *act);

/* An act for `whole` to prepare, play and release by itself. It warns under the block of `whole`. */
Act act_part_of(Act *whole, const Kind *kind, const Behavior *behavior, Arena *arena);

/* ---- The timeline ---- */

typedef struct Timeline Timeline;
typedef struct Plan Plan;

/* A block's constraints, apart from everything else, so that any thread may solve them. */
typedef struct Network Network;
void network_solve(Network *network);
void network_free(Network *network);

/* What a timeline needs of the world. Each call gets the context that the timeline was created with. */
typedef struct {
    const Kind *const *kinds; /* NULL-terminated */

    /* Feedback points into this arena and into its block, so a block that is over goes to `retire`, to be freed later.
     */
    Arena *(*feedback_arena)(void *context);
    void (*feedback)(void *context, uint64_t request, const Feedback *feedback);
    void (*retire)(void *context, Block *block);

    /* Once each for every block submitted: when it is predicted or refused, and when it is over. */
    void (*answered)(void *context, uint64_t request, bool refused);
    void (*finished)(void *context, uint64_t request);

    /* Takes a large network, for plan_take_solution to get back. If the plan ends first, `abandon` gets what this
     * returned. */
    uint64_t (*solve_elsewhere)(void *context, Plan *plan, Network *network);
    void (*abandon)(void *context, uint64_t ticket);

    /* The scene time that was last given for an anticipator's point; INFINITY if none was. */
    double (*anticipated)(void *context, const char *name, const char *sync);
    void (*return_to_neutral)(void *context);

    /* Gets the acts of all blocks whose kinds ask for it, in the order in which they start, whenever times have
     * changed. It plans each from the state that the earlier ones leave, with act_replan, act_limit and act_put_off. */
    void (*forecast)(void *context, Act *const *acts, size_t count);
} TimelineHost;

typedef struct {
    double wait_timeout;    /* seconds that a block waits for a time that is not known */
    double preplan_timeout; /* seconds that a preplanned block waits to be activated */
    int most_blocks;
    int most_solver_steps;
} TimelineSettings;

/* Timelines that can refer to each other share `changes`, which counts the changes to any time that a lookup gives. */
Timeline *timeline_create(const TimelineHost *host, void *context, uint64_t *changes, uint64_t seed);

/* Lets a new timeline refer to the blocks of `member` and of all that have joined it, and them to its own. */
void timeline_join(Timeline *timeline, Timeline *member);
void timeline_configure(Timeline *timeline, const TimelineSettings *settings);

/* Ends what is left as interrupted. */
void timeline_destroy(Timeline *timeline);

/* Reports all that happens up to `now`, on the scene's clock. The calls below act at the time last given. */
void timeline_step(Timeline *timeline, double now);

/* Takes the block. Returns its first act; NULL if it is refused. */
Act *timeline_submit(Timeline *timeline, Block *block, uint64_t request);
void plan_take_solution(Plan *plan, Network *network);

typedef struct {
    const char *block; /* NULL for all */
    Names include;     /* if there are any, only these behaviours */
    Names exclude;
    bool at_break; /* let speech finish its word */
} Interruption;

/* These return false if the block is neither here nor among those that have finished. */
bool timeline_interrupt(Timeline *timeline, const Interruption *interruption);
bool timeline_activate(Timeline *timeline, const char *block);

/* Has the acts that are still to come forecast again, since something that they depend on has changed. */
void timeline_reconsider(Timeline *timeline);

void timeline_pause(Timeline *timeline, bool paused);
bool timeline_is_paused(const Timeline *timeline);

/* Its own clock, and how far pauses have put that behind the scene's. */
double timeline_time(const Timeline *timeline);
double timeline_delay(const Timeline *timeline);

size_t timeline_block_count(const Timeline *timeline);

/* Whether any block's end is in sight, or will be once work in progress is done. */
bool timeline_has_end_in_sight(const Timeline *timeline);

/* An act that is waiting to play, or playing; else NULL. */
Act *timeline_find_act(Timeline *timeline, const char *block, const char *behavior);

#endif
