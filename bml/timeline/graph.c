#include "bml/timeline/graph.h"

#include <stdlib.h>

enum { NONE = -1 };

typedef struct {
    Micros time;
    int parent_edge;
    int depth;          /* NONE while it is out of the tree */
    int next, previous; /* the tree in preorder, as a ring */
    int outdated_in;    /* the epoch in which an ancestor moved later, so that only a time as late is worth taking */
    int first_out;
    bool queued;
} Node;

struct Graph {
    Edge *edges;
    int edge_count, node_count;
    Node *nodes;
    int *out; /* edges, grouped by the node that they leave */
    int *queue;
    int queue_head, queue_length;
    int scanning, scan_at; /* where a search was when it met a cycle */
    int sweep_at;
    int epoch; /* counts the changes to edges */
    int64_t steps_left;
    bool sweep_needed;
    Cycle cycle;
};

static void enqueue(Graph *graph, int node)
{
    if (graph->nodes[node].queued)
        return;
    graph->nodes[node].queued = true;
    graph->queue[(graph->queue_head + graph->queue_length++) % graph->node_count] = node;
}

void graph_restart(Graph *graph)
{
    for (int i = 0; i < graph->node_count; i++)
        graph->nodes[i] = (Node){.depth = NONE, .parent_edge = NONE, .first_out = graph->nodes[i].first_out};
    graph->nodes[0].depth = 0;
    graph->queue_head = graph->queue_length = 0;
    graph->scanning = NONE;
    graph->sweep_at = graph->edge_count;
    graph->epoch = 1;
    graph->sweep_needed = false;
    enqueue(graph, 0);
}

Graph *graph_create(int node_count, Edge *edges, int edge_count, int64_t most_steps)
{
    Graph *graph = memory_zeroed(1, sizeof *graph);
    *graph = (Graph){.edges = edges, .edge_count = edge_count, .node_count = node_count, .steps_left = most_steps};
    graph->nodes = memory_zeroed((size_t)node_count + 1, sizeof *graph->nodes);
    graph->out = memory_resize(NULL, (size_t)edge_count, sizeof *graph->out);
    graph->queue = memory_resize(NULL, (size_t)node_count, sizeof *graph->queue);
    graph->cycle.edges = memory_resize(NULL, (size_t)node_count, sizeof *graph->cycle.edges);
    for (int i = 0; i < edge_count; i++)
        graph->nodes[edges[i].from].first_out++;
    for (int i = 1; i <= node_count; i++)
        graph->nodes[i].first_out += graph->nodes[i - 1].first_out;
    for (int i = edge_count - 1; i >= 0; i--)
        graph->out[--graph->nodes[edges[i].from].first_out] = i;
    graph_restart(graph);
    return graph;
}

void graph_destroy(Graph *graph)
{
    free(graph->nodes);
    free(graph->out);
    free(graph->queue);
    free(graph->cycle.edges);
    free(graph);
}

bool graph_gave_up(const Graph *graph)
{
    return graph->steps_left < 0;
}

/* Walks up from one and down from the other by turns, since either walk alone can be as long as the graph. */
static bool is_ancestor(Graph *graph, int ancestor, int node)
{
    const Node *nodes = graph->nodes;
    int depth = nodes[ancestor].depth;
    for (int up = node, down = nodes[ancestor].next; nodes[up].depth >= depth; down = nodes[down].next) {
        graph->steps_left--;
        if (nodes[up].depth == depth)
            return up == ancestor;
        if (nodes[down].depth <= depth)
            return false;
        up = graph->edges[nodes[up].parent_edge].from;
    }
    return false;
}

static void remove_subtree(Graph *graph, int top)
{
    Node *nodes = graph->nodes;
    int depth = nodes[top].depth, after = top;
    do {
        nodes[after].depth = NONE;
        nodes[after].outdated_in = graph->epoch;
        after = nodes[after].next;
    } while (nodes[after].depth > depth);
    nodes[nodes[top].previous].next = after;
    nodes[after].previous = nodes[top].previous;
}

static void trace_cycle(Graph *graph, int closing, Micros excess)
{
    const Edge *edge = &graph->edges[closing];
    Cycle *cycle = &graph->cycle;
    cycle->excess = excess;
    cycle->count = graph->nodes[edge->from].depth - graph->nodes[edge->to].depth + 1;
    graph->steps_left -= cycle->count;
    for (int at = cycle->count - 1; at >= 0; at--) {
        cycle->edges[at] = closing;
        closing = graph->nodes[graph->edges[closing].from].parent_edge;
    }
}

/* False if the edge closes a cycle. */
static bool relax(Graph *graph, int index)
{
    const Edge *edge = &graph->edges[index];
    Node *from = &graph->nodes[edge->from], *to = &graph->nodes[edge->to];
    graph->steps_left--;
    if (!edge->active || from->depth == NONE)
        return true;
    Micros time = from->time + edge->weight;
    if (to->depth != NONE ? time <= to->time : to->outdated_in == graph->epoch && time < to->time)
        return true;
    if (to->depth != NONE) {
        if (is_ancestor(graph, edge->to, edge->from)) {
            trace_cycle(graph, index, time - to->time);
            return false;
        }
        remove_subtree(graph, edge->to);
    }
    to->time = time;
    to->parent_edge = index;
    to->depth = from->depth + 1;
    to->next = from->next;
    to->previous = edge->from;
    graph->nodes[from->next].previous = edge->to;
    from->next = edge->to;
    enqueue(graph, edge->to);
    return true;
}

static bool drain_queue(Graph *graph)
{
    for (;;) {
        if (graph->scanning != NONE)
            for (; graph->scan_at < graph->nodes[graph->scanning + 1].first_out; graph->scan_at++)
                if (!relax(graph, graph->out[graph->scan_at]))
                    return false;
        graph->scanning = NONE;
        if (graph->queue_length == 0 || graph_gave_up(graph))
            return true;
        int node = graph->queue[graph->queue_head];
        graph->queue_head = (graph->queue_head + 1) % graph->node_count;
        graph->queue_length--;
        graph->nodes[node].queued = false;
        if (graph->nodes[node].depth != NONE) {
            graph->scanning = node;
            graph->scan_at = graph->nodes[node].first_out;
        }
    }
}

const Cycle *graph_search(Graph *graph)
{
    while (!graph_gave_up(graph)) {
        for (; graph->sweep_at < graph->edge_count; graph->sweep_at++)
            if (!relax(graph, graph->sweep_at))
                return &graph->cycle;
        if (!drain_queue(graph))
            return &graph->cycle;
        if (!graph->sweep_needed)
            return NULL;
        /* Nodes that lost their paths may now be bounded by edges that were passed over before. */
        graph->sweep_needed = false;
        graph->sweep_at = 0;
    }
    return NULL;
}

void graph_node_cut(Graph *graph, int node)
{
    if (graph->nodes[node].depth != NONE)
        remove_subtree(graph, node);
    graph->epoch++;
    graph->sweep_needed = true;
}

void graph_edge_weakened(Graph *graph, int edge)
{
    const Node *to = &graph->nodes[graph->edges[edge].to];
    if (to->depth == NONE || to->parent_edge != edge)
        return;
    graph_node_cut(graph, graph->edges[edge].to);
    relax(graph, edge); /* Its end is out of the tree, so this closes no cycle. */
}

Micros graph_time(const Graph *graph, int node)
{
    return graph->nodes[node].depth != NONE ? graph->nodes[node].time : 0;
}
