/* Private to `gestus bake`: bakes the sources that have changed, on several threads, and reports them in order. */
#ifndef GESTUS_SERVER_OFFLINE_BAKE_POOL_H
#define GESTUS_SERVER_OFFLINE_BAKE_POOL_H

#include "server/offline/bake_sources.h"

enum { MOST_BAKE_THREADS = 256 };

typedef struct {
    size_t baked, unchanged;
} BakeTally;

/* Leaves in the list the sources that have a clip. With `force`, none counts as unchanged. */
BakeTally bake_pool_run(const BakeOptions *options, BakeSources *sources, const Offline *offline, size_t threads,
                        bool force);

#endif
