/* A simple temporal network over sync points. It knows nothing of BML, and shares nothing, so any thread may solve it.
 */
#ifndef GESTUS_SOLVER_H
#define GESTUS_SOLVER_H

#include "bml/timeline/timeline.h"

/* Times are whole microseconds from the block's start, so that feasibility is exact. */
#define TIME_UNKNOWN INT64_MAX

/* The origin is the author's time zero. It lies after the block's start when the block is shifted. */
enum { POINT_BLOCK_START, POINT_ORIGIN, FIRST_ITEM_POINT };
enum { NO_FLOOR = -1, NO_ITEM = -1 };

/* A behaviour, or the single point at which a constraint's members meet. */
typedef struct {
    int first_point, point_count;
    int reached;       /* this many of its points are in the past, and fixed */
    int floor;         /* the point that it cannot start before, or NO_FLOOR */
    int rank;          /* in a conflict the lowest rank is dropped, and of equals the last */
    Micros not_before; /* a wish, which gives way before anything else */
    bool dropped;      /* in and out */
} Item;

typedef enum {
    LINK_EQUAL,    /* to = from + offset */
    LINK_AT_LEAST, /* to >= from + offset */
    LINK_FIRM,     /* equal if that can be had at all, else later */
    LINK_UNKNOWN,  /* `to` waits for a time that is not known yet */
    LINK_BODY, /* to >= from + offset, which the body needs: another link is missed for it, and nothing is dropped */
    LINK_BODY_DUE, /* the same, and `to` takes no spare time, since the body is already on its way */
} LinkType;

typedef struct {
    LinkType type;
    int from, to;
    Micros offset;
    int source;      /* the caller's own */
    int subject;     /* the end that it times, and which comes late if it is missed */
    bool missed_low; /* an earlier solution had `to` too early for it, or too late: that is no conflict now */
    bool missed_high;
} Link;

enum { CONFLICT_DETAIL = 12 };

/* A cycle of demands that cannot all be met, and the item that was dropped for it. */
typedef struct {
    int victim;
    Micros missing;
    int items[CONFLICT_DETAIL], sources[CONFLICT_DETAIL]; /* the first of those in the cycle */
    int item_count, source_count;
    bool abridged;
    bool through_start; /* it would need a time before the block's start, or in the past */
} Conflict;

struct Network {
    LIST(Item) items;
    LIST(Link) links;
    int point_count;
    Phase *phases; /* for each point, the phase that follows it */
    Micros *times; /* in: the points reached, and the origin if `running`; out: all */
    bool running;
    Micros now; /* no point that is still to come falls before it */
    LIST(Conflict) conflicts;
    int64_t most_steps; /* of the searches; no limit, unless it is set */
    bool gave_up;       /* it took more, so there are no times */
};

Network *network_create(int point_count);

/* ---- The stages of network_solve ---- */

/* Times the points between and after the anchors, which the graph has placed. */
void network_fill_phases(Network *network, const bool *anchors);

/* Sets to TIME_UNKNOWN every point that depends on a LINK_UNKNOWN. */
void network_spread_unknown(Network *network, const int *item_of_point);

#endif
