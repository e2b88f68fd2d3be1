/* Two searches of one graph. The first has the hard demands alone, and settles what is dropped and how far the block
 * shifts. The second starts with every phase at its natural length, and each cycle that it meets gives just as much as
 * it must, shared among its phases by their lengths. What the body needs counts in the second alone, where it makes an
 * author's time late. */
#include "bml/timeline/model.h"

#include <assert.h>
#include <stdlib.h>

/* A demand that keeps being squeezed gives ever more at a time, which bounds the work on dense blocks. */
enum { PATIENT_GIVES = 16 };

Network *network_create(int point_count)
{
    Network *network = memory_zeroed(1, sizeof *network);
    network->point_count = point_count;
    network->most_steps = INT64_MAX;
    network->phases = memory_zeroed((size_t)point_count, sizeof *network->phases);
    network->times = memory_zeroed((size_t)point_count, sizeof *network->times);
    return network;
}

void network_free(Network *network)
{
    if (network == NULL)
        return;
    free(network->items.items);
    free(network->links.items);
    free(network->conflicts.items);
    free(network->phases);
    free(network->times);
    free(network);
}

static Micros least(Micros a, Micros b)
{
    return a < b ? a : b;
}

/* One round over the cycle's demands that can still give in this tier. Returns how much they gave. */
static Micros give_round(Model *model, const Cycle *cycle, GiveTier tier, Micros wanted)
{
    double shares = 0;
    for (int i = 0; i < cycle->count; i++)
        if (model->demands.items[cycle->edges[i]].give[tier] > 0)
            shares += (double)model->demands.items[cycle->edges[i]].share;
    Micros given = 0;
    for (int i = 0; i < cycle->count && given < wanted; i++) {
        Demand *demand = &model->demands.items[cycle->edges[i]];
        Edge *edge = &model->edges.items[cycle->edges[i]];
        if (demand->give[tier] == 0)
            continue;
        Micros amount = least((Micros)((double)wanted * (double)demand->share / shares) + 1, wanted - given);
        if (++demand->times_given > PATIENT_GIVES)
            amount += (demand->wish - edge->weight) / 8;
        amount = least(amount, demand->give[tier]);
        demand->give[tier] -= amount;
        edge->weight -= amount;
        given += amount;
        graph_edge_weakened(model->graph, cycle->edges[i]);
    }
    return given;
}

/* The link to miss when the body needs more time than a cycle has: the first after the body's demand that lets its
 * subject come late, so that lateness only runs on to what hangs on it; or else the first at all. -1 if there is none.
 */
static int link_to_miss(const Model *model, const Cycle *cycle)
{
    int body = 0, first = -1;
    while (body < cycle->count && !model->demands.items[cycle->edges[body]].of_body)
        body++;
    for (int i = 1; body < cycle->count && i < cycle->count; i++) {
        int edge = cycle->edges[(body + i) % cycle->count];
        if (model->demands.items[edge].holds_back)
            return edge;
        if (first < 0 && model->demands.items[edge].source != NO_SOURCE)
            first = edge;
    }
    return first >= 0 || body == cycle->count ? first : cycle->edges[body];
}

static Micros give_in_tier(Model *model, const Cycle *cycle, GiveTier tier, Micros wanted)
{
    for (Micros given = 1; wanted > 0 && given > 0; wanted -= given)
        given = give_round(model, cycle, tier, wanted);
    return wanted;
}

static void give_way(Model *model, const Cycle *cycle)
{
    Micros wanted = give_in_tier(model, cycle, GIVE_MOTION, give_in_tier(model, cycle, GIVE_EASILY, cycle->excess));
    int missed = wanted > 0 ? link_to_miss(model, cycle) : -1;
    if (missed >= 0) {
        model->edges.items[missed].weight -= wanted;
        graph_edge_weakened(model->graph, missed);
        return;
    }
    wanted = give_in_tier(model, cycle, GIVE_FIRM, wanted);
    assert(wanted <= 0); /* The hard demands are feasible. */
}

static void meet_wishes(Model *model)
{
    Micros shift = graph_time(model->graph, POINT_ORIGIN);
    Demand *origin = &model->demands.items[model->origin_edge];
    origin[0].wish = shift;
    origin[1].wish = -shift;
    origin[1].give[GIVE_EASILY] = 0;
    for (size_t i = 0; i < model->edges.count; i++) {
        model->edges.items[i].weight = model->demands.items[i].wish;
        model->edges.items[i].active = model_demand_stands(model, &model->demands.items[i]);
    }
    graph_restart(model->graph);
    for (const Cycle *cycle; (cycle = graph_search(model->graph)) != NULL;)
        give_way(model, cycle);
}

void network_solve(Network *network)
{
    Model model;
    model_build(&model, network);
    model_make_feasible(&model);
    meet_wishes(&model);
    network->gave_up = graph_gave_up(model.graph);
    if (network->gave_up) {
        model_free(&model);
        return;
    }
    network->times[POINT_ORIGIN] = graph_time(model.graph, POINT_ORIGIN);
    for (int point = FIRST_ITEM_POINT; point < network->point_count; point++)
        if (model.anchors[point] && !network->items.items[model.item_of_point[point]].dropped)
            network->times[point] = graph_time(model.graph, model.node_of_point[point]) + model.offset_of_point[point];
    network_fill_phases(network, model.anchors);
    network_spread_unknown(network, model.item_of_point);
    model_free(&model);
}
