/* A network as a graph. Only the anchors become nodes: the points that something ties, and each item's start. */
#ifndef GESTUS_MODEL_H
#define GESTUS_MODEL_H

#include "bml/timeline/graph.h"
#include "bml/timeline/solver.h"

/* The order in which wishes give way: holds and slack, then motion, then firm links. */
typedef enum { GIVE_EASILY, GIVE_MOTION, GIVE_FIRM, GIVE_TIERS } GiveTier;

#define GIVES_WITHOUT_END (INT64_MAX / 4)
enum { NO_SOURCE = -1 };

/* What an edge stands for. */
typedef struct {
    Micros wish;             /* its weight if nothing gives */
    Micros give[GIVE_TIERS]; /* how much of that may be given up */
    Micros share;            /* its part of a squeeze or a stretch goes by this */
    int items[2];            /* it lapses if either is dropped; or NO_ITEM */
    int source;              /* of its link, or NO_SOURCE */
    int times_given;
    bool of_body;    /* it never gives, and has no part in conflicts */
    bool holds_back; /* it keeps the subject of its link from coming later */
} Demand;

typedef struct {
    Network *network;
    int *item_of_point, *node_of_point;
    Micros *offset_of_point; /* from its node: points joined by rigid phases share one */
    bool *anchors;
    int node_count;
    LIST(Edge) edges;
    LIST(Demand) demands; /* one for each edge */
    int origin_edge;      /* block start to origin; the next edge is its reverse */
    Graph *graph;
} Model;

void model_build(Model *model, Network *network);
void model_free(Model *model);

/* Drops items until the hard demands can be met, and no more than that takes. Leaves the graph solved. */
void model_make_feasible(Model *model);

/* Whether neither of the demand's items is dropped. */
bool model_demand_stands(const Model *model, const Demand *demand);

#endif
