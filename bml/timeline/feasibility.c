/* The exact half of the solver: which items must go so that the hard demands can be met. */
#include "bml/timeline/model.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    Model *model;
    Item *items;
    int *first_edge, *edges; /* each item's edges; made at the first conflict */
} Pruner;

static void set_hard_weight(Model *model, int index)
{
    const Demand *demand = &model->demands.items[index];
    Micros give = demand->give[GIVE_EASILY] + demand->give[GIVE_MOTION] + demand->give[GIVE_FIRM];
    model->edges.items[index].active =
        give < GIVES_WITHOUT_END && !demand->of_body && model_demand_stands(model, demand);
    model->edges.items[index].weight = demand->wish - give;
}

static void index_edges(Pruner *pruner)
{
    const Model *model = pruner->model;
    size_t item_count = model->network->items.count;
    pruner->first_edge = memory_zeroed(item_count + 1, sizeof *pruner->first_edge);
    pruner->edges = memory_zeroed(2 * model->edges.count, sizeof *pruner->edges);
    for (size_t i = 0; i < 2 * model->edges.count; i++)
        if (model->demands.items[i / 2].items[i % 2] != NO_ITEM)
            pruner->first_edge[model->demands.items[i / 2].items[i % 2]]++;
    for (size_t i = 1; i <= item_count; i++)
        pruner->first_edge[i] += pruner->first_edge[i - 1];
    for (size_t i = 0; i < 2 * model->edges.count; i++)
        if (model->demands.items[i / 2].items[i % 2] != NO_ITEM)
            pruner->edges[--pruner->first_edge[model->demands.items[i / 2].items[i % 2]]] = (int)(i / 2);
}

static void set_dropped(Pruner *pruner, int index, bool dropped)
{
    Model *model = pruner->model;
    Item *item = &pruner->items[index];
    if (pruner->edges == NULL)
        index_edges(pruner);
    item->dropped = dropped;
    for (int i = pruner->first_edge[index]; i < pruner->first_edge[index + 1]; i++)
        set_hard_weight(model, pruner->edges[i]);
    for (int point = item->first_point; point < item->first_point + item->point_count; point++)
        if (model->anchors[point])
            graph_node_cut(model->graph, model->node_of_point[point]);
}

static bool goes_before(const Item *items, int a, int b)
{
    return items[a].rank != items[b].rank ? items[a].rank < items[b].rank : a > b;
}

static void note(Conflict *conflict, int *list, int *count, int value)
{
    for (int i = 0; i < *count; i++)
        if (list[i] == value)
            return;
    if (*count < CONFLICT_DETAIL)
        list[(*count)++] = value;
    else
        conflict->abridged = true;
}

static Conflict describe(const Pruner *pruner, const Cycle *cycle)
{
    const Model *model = pruner->model;
    Conflict conflict = {.victim = NO_ITEM, .missing = cycle->excess};
    for (int i = 0; i < cycle->count; i++) {
        const Demand *demand = &model->demands.items[cycle->edges[i]];
        int item = demand->items[1];
        if (demand->source != NO_SOURCE)
            note(&conflict, conflict.sources, &conflict.source_count, demand->source);
        else if (demand->items[0] == NO_ITEM || item == NO_ITEM)
            conflict.through_start = true;
        if (item == NO_ITEM)
            continue;
        note(&conflict, conflict.items, &conflict.item_count, item);
        if (conflict.victim == NO_ITEM || goes_before(pruner->items, item, conflict.victim))
            conflict.victim = item;
    }
    assert(conflict.victim != NO_ITEM); /* Every link has an item at one end at least. */
    return conflict;
}

/* Whether the cycle that it was dropped for would come back with it. */
static bool still_stands(const Item *items, const Conflict *conflict)
{
    for (int i = 0; i < conflict->item_count; i++)
        if (conflict->items[i] != conflict->victim && items[conflict->items[i]].dropped)
            return false;
    return !conflict->abridged;
}

static int compare_keenest_first(const void *left, const void *right, void *items)
{
    int a = ((const Conflict *)left)->victim, b = ((const Conflict *)right)->victim;
    return goes_before(items, a, b) - goes_before(items, b, a);
}

/* An item may have gone for a cycle that a later drop broke anyway. */
static void put_back(Pruner *pruner)
{
    Network *network = pruner->model->network;
    Conflict *conflicts = network->conflicts.items;
    qsort_r(conflicts, network->conflicts.count, sizeof *conflicts, compare_keenest_first, pruner->items);
    size_t kept = 0;
    for (size_t i = 0; i < network->conflicts.count; i++) {
        Conflict conflict = conflicts[i];
        if (!still_stands(pruner->items, &conflict)) {
            int victim = conflict.victim;
            set_dropped(pruner, victim, false);
            const Cycle *cycle = graph_search(pruner->model->graph);
            if (cycle == NULL)
                continue;
            conflict = describe(pruner, cycle);
            conflict.victim = victim;
            set_dropped(pruner, victim, true);
        }
        conflicts[kept++] = conflict;
    }
    network->conflicts.count = kept;
}

void model_make_feasible(Model *model)
{
    Pruner pruner = {.model = model, .items = model->network->items.items};
    for (size_t i = 0; i < model->edges.count; i++)
        set_hard_weight(model, (int)i);
    for (const Cycle *cycle; (cycle = graph_search(model->graph)) != NULL;) {
        Conflict conflict = describe(&pruner, cycle);
        LIST_ADD(model->network->conflicts) = conflict;
        set_dropped(&pruner, conflict.victim, true);
    }
    if (model->network->conflicts.count > 0) {
        put_back(&pruner);
        graph_search(model->graph);
    }
    free(pruner.first_edge);
    free(pruner.edges);
}
