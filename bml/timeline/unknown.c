/* Finds all that must wait with a point whose time is not known yet. */
#include "bml/timeline/solver.h"

#include <stdlib.h>

typedef struct {
    int point, next;
} Follower;

typedef struct {
    Network *network;
    const int *item_of_point;
    int *first_follower; /* for each point, an index into `followers`, plus one */
    LIST(Follower) followers;
    bool *tied;
    LIST(int) pending;
} Spread;

static bool is_live(const Spread *spread, int point)
{
    return point < FIRST_ITEM_POINT || !spread->network->items.items[spread->item_of_point[point]].dropped;
}

static void mark(Spread *spread, int point)
{
    if (point < FIRST_ITEM_POINT || spread->network->times[point] == TIME_UNKNOWN)
        return;
    const Item *item = &spread->network->items.items[spread->item_of_point[point]];
    if (point < item->first_point + item->reached)
        return;
    spread->network->times[point] = TIME_UNKNOWN;
    LIST_ADD(spread->pending) = point;
}

static void follow(Spread *spread, int leader, int point)
{
    LIST_ADD(spread->followers) = (Follower){point, spread->first_follower[leader]};
    spread->first_follower[leader] = (int)spread->followers.count;
}

static void spread_from(Spread *spread, int point)
{
    const Item *item = &spread->network->items.items[spread->item_of_point[point]];
    if (point + 1 < item->first_point + item->point_count)
        mark(spread, point + 1);
    /* What leads up to it waits too, back to a phase where the body can pause, or to a point with a time of its own. */
    if (point > item->first_point) {
        Flex flex = spread->network->phases[point - 1].flex;
        if (flex == FLEX_RIGID || (flex == FLEX_MOTION && !spread->tied[point - 1]))
            mark(spread, point - 1);
    }
    for (int at = spread->first_follower[point]; at != 0; at = spread->followers.items[at - 1].next)
        mark(spread, spread->followers.items[at - 1].point);
}

void network_spread_unknown(Network *network, const int *item_of_point)
{
    Spread spread = {.network = network, .item_of_point = item_of_point};
    for (size_t i = 0; i < network->links.count; i++)
        if (network->links.items[i].type == LINK_UNKNOWN && is_live(&spread, network->links.items[i].to))
            mark(&spread, network->links.items[i].to);
    if (spread.pending.count == 0)
        return;

    spread.first_follower = memory_zeroed((size_t)network->point_count, sizeof *spread.first_follower);
    spread.tied = memory_zeroed((size_t)network->point_count, sizeof *spread.tied);
    for (size_t i = 0; i < network->links.count; i++) {
        const Link *link = &network->links.items[i];
        if (link->type >= LINK_BODY || !is_live(&spread, link->from) || !is_live(&spread, link->to))
            continue;
        spread.tied[link->to] = spread.tied[link->to] || link->type != LINK_AT_LEAST || link->from == POINT_BLOCK_START;
        follow(&spread, link->from, link->to);
        if (link->type == LINK_EQUAL)
            follow(&spread, link->to, link->from);
    }
    while (spread.pending.count > 0)
        spread_from(&spread, spread.pending.items[--spread.pending.count]);
    free(spread.first_follower);
    free(spread.followers.items);
    free(spread.tied);
    free(spread.pending.items);
}
