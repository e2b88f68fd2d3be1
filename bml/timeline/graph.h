/* Longest paths from node 0, which stop at each positive cycle so that the caller can break it and go on.
 *
 * Bellman-Ford with Tarjan's subtree disassembly: the paths found so far form a tree, a cycle shows the moment that an
 * edge would make a node its own ancestor, and the work is close to linear on the chains and stars that people write.
 */
#ifndef GESTUS_GRAPH_H
#define GESTUS_GRAPH_H

#include "bml/timeline/timeline.h"

/* Demands that time[to] >= time[from] + weight. */
typedef struct {
    int from, to;
    Micros weight;
    bool active;
} Edge;

typedef struct {
    int *edges; /* in order, from the one nearest the root */
    int count;
    Micros excess; /* the sum of their weights, above zero */
} Cycle;

typedef struct Graph Graph;

/* Borrows the edges. Between searches the caller may change their weights and whether they are active. */
Graph *graph_create(int node_count, Edge *edges, int edge_count, int64_t most_steps);
void graph_destroy(Graph *graph);

/* Whether its searches have taken more than `most_steps`, along edges. They then find nothing, and its times mean
 * nothing. */
bool graph_gave_up(const Graph *graph);

/* Forgets all paths. */
void graph_restart(Graph *graph);

/* Goes on until every edge holds (NULL), or to the next cycle, which the caller must break. */
const Cycle *graph_search(Graph *graph);

/* Call after lowering an edge's weight or making it inactive. */
void graph_edge_weakened(Graph *graph, int edge);

/* Call after making inactive any edges that start or end at this node. */
void graph_node_cut(Graph *graph, int node);

/* The earliest time of the node; 0 if no edge bounds it. */
Micros graph_time(const Graph *graph, int node);

#endif
