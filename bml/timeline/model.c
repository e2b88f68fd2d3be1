#include "bml/timeline/model.h"

#include <stdlib.h>

/* Even a phase with no natural length takes some part of a stretch. */
static const Micros LEAST_SHARE = 1000;

/* Demands that time[to] >= time[from] + demand.wish, of two anchors. */
static void add_demand(Model *model, int from, int to, Demand demand)
{
    demand.wish += model->offset_of_point[from] - model->offset_of_point[to];
    demand.items[0] = model->item_of_point[from];
    demand.items[1] = model->item_of_point[to];
    demand.share += LEAST_SHARE;
    LIST_ADD(model->edges) = (Edge){.from = model->node_of_point[from], .to = model->node_of_point[to]};
    LIST_ADD(model->demands) = demand;
}

static void add_bound(Model *model, int from, int to, Micros least)
{
    add_demand(model, from, to, (Demand){.wish = least, .source = NO_SOURCE});
}

static void choose_anchors(Model *model)
{
    const Network *network = model->network;
    for (size_t i = 0; i < network->items.count; i++) {
        const Item *item = &network->items.items[i];
        for (int k = 0; k < item->point_count; k++) {
            model->item_of_point[item->first_point + k] = (int)i;
            model->anchors[item->first_point + k] = k <= item->reached;
        }
    }
    for (size_t i = 0; i < network->links.count; i++)
        model->anchors[network->links.items[i].from] = model->anchors[network->links.items[i].to] = true;
}

/* All the phases between two neighbouring anchors. */
typedef struct {
    Micros natural, holds, motion;
    bool flexible, absorbs;
} Span;

static void extend_span(Span *span, Phase phase)
{
    span->natural += phase.natural;
    span->holds += phase.flex == FLEX_HOLD ? phase.natural : 0;
    span->motion += phase.flex == FLEX_MOTION || phase.flex == FLEX_CYCLE ? phase.natural : 0;
    span->flexible = span->flexible || phase.flex != FLEX_RIGID;
    span->absorbs = span->absorbs || phase.flex == FLEX_HOLD || phase.flex == FLEX_CYCLE;
}

static void add_span(Model *model, int from, int to, const Span *span)
{
    Demand shortest = {
        .wish = span->natural, .give = {span->holds, span->motion}, .share = span->natural, .source = NO_SOURCE};
    Demand longest = {.wish = -span->natural, .share = span->natural, .source = NO_SOURCE};
    longest.give[span->absorbs ? GIVE_EASILY : GIVE_MOTION] = GIVES_WITHOUT_END;
    add_demand(model, from, to, shortest);
    add_demand(model, to, from, longest);
}

static void add_item(Model *model, const Item *item)
{
    const Network *network = model->network;
    int first = item->first_point, next = first + item->reached, anchor = first;
    model->node_of_point[first] = model->node_count++;
    Span span = {0};
    for (int point = first + 1; point < first + item->point_count; point++) {
        extend_span(&span, network->phases[point - 1]);
        if (!model->anchors[point])
            continue;
        bool shares_node = !span.flexible && point >= next;
        model->node_of_point[point] = shares_node ? model->node_of_point[anchor] : model->node_count++;
        model->offset_of_point[point] = shares_node ? model->offset_of_point[anchor] + span.natural : 0;
        if (span.flexible && point >= next)
            add_span(model, anchor, point, &span);
        anchor = point;
        span = (Span){0};
    }

    for (int point = first; point < next; point++) {
        add_bound(model, POINT_BLOCK_START, point, network->times[point]);
        add_bound(model, point, POINT_BLOCK_START, -network->times[point]);
    }
    if (item->floor == NO_FLOOR || item->reached == item->point_count)
        return;
    if (item->reached == 0)
        add_bound(model, item->floor, first, 0);
    if (network->running && (next == first || network->phases[next - 1].flex != FLEX_RIGID))
        add_bound(model, POINT_BLOCK_START, next, network->now);
    if (item->reached == 0 && item->not_before > 0)
        add_demand(model, POINT_BLOCK_START, first,
                   (Demand){.wish = item->not_before, .give = {item->not_before}, .source = NO_SOURCE});
}

static bool is_fixed(const Model *model, int point)
{
    if (point < FIRST_ITEM_POINT)
        return point == POINT_BLOCK_START || model->network->running;
    const Item *item = &model->network->items.items[model->item_of_point[point]];
    return point < item->first_point + item->reached;
}

static void add_body_link(Model *model, const Link *link)
{
    add_demand(model, link->from, link->to, (Demand){.wish = link->offset, .source = NO_SOURCE, .of_body = true});
    if (link->type == LINK_BODY_DUE)
        add_demand(model, link->to, link->from,
                   (Demand){.wish = -link->offset,
                            .give[GIVE_MOTION] = GIVES_WITHOUT_END,
                            .share = GIVES_WITHOUT_END,
                            .source = NO_SOURCE});
}

static void add_link(Model *model, const Link *link)
{
    if (link->type == LINK_UNKNOWN || (is_fixed(model, link->from) && is_fixed(model, link->to)))
        return;
    if (link->type == LINK_BODY || link->type == LINK_BODY_DUE) {
        add_body_link(model, link);
        return;
    }
    Demand forward = {.wish = link->offset, .source = link->source, .holds_back = link->subject == link->from};
    forward.give[GIVE_FIRM] = link->missed_low ? GIVES_WITHOUT_END : 0;
    add_demand(model, link->from, link->to, forward);
    Demand reverse = {.wish = -link->offset, .source = link->source, .holds_back = link->subject == link->to};
    reverse.give[GIVE_FIRM] = link->type == LINK_FIRM || link->missed_high ? GIVES_WITHOUT_END : 0;
    if (link->type != LINK_AT_LEAST)
        add_demand(model, link->to, link->from, reverse);
}

void model_build(Model *model, Network *network)
{
    size_t points = (size_t)network->point_count;
    *model = (Model){.network = network, .node_count = FIRST_ITEM_POINT};
    model->item_of_point = memory_zeroed(points, sizeof *model->item_of_point);
    model->node_of_point = memory_zeroed(points, sizeof *model->node_of_point);
    model->offset_of_point = memory_zeroed(points, sizeof *model->offset_of_point);
    model->anchors = memory_zeroed(points, sizeof *model->anchors);
    model->item_of_point[POINT_BLOCK_START] = model->item_of_point[POINT_ORIGIN] = NO_ITEM;
    model->node_of_point[POINT_ORIGIN] = POINT_ORIGIN;
    choose_anchors(model);

    Micros shift = network->running ? network->times[POINT_ORIGIN] : 0;
    model->origin_edge = (int)model->edges.count;
    add_bound(model, POINT_BLOCK_START, POINT_ORIGIN, shift);
    add_demand(model, POINT_ORIGIN, POINT_BLOCK_START,
               (Demand){.wish = -shift, .give = {network->running ? 0 : GIVES_WITHOUT_END}, .source = NO_SOURCE});
    for (size_t i = 0; i < network->items.count; i++)
        add_item(model, &network->items.items[i]);
    for (size_t i = 0; i < network->links.count; i++)
        add_link(model, &network->links.items[i]);
    model->graph = graph_create(model->node_count, model->edges.items, (int)model->edges.count, network->most_steps);
}

void model_free(Model *model)
{
    graph_destroy(model->graph);
    free(model->item_of_point);
    free(model->node_of_point);
    free(model->offset_of_point);
    free(model->anchors);
    free(model->edges.items);
    free(model->demands.items);
}

bool model_demand_stands(const Model *model, const Demand *demand)
{
    for (int i = 0; i < 2; i++)
        if (demand->items[i] != NO_ITEM && model->network->items.items[demand->items[i]].dropped)
            return false;
    return true;
}
