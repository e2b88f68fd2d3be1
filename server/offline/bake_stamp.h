/* Private to `gestus bake`: a clip's JSON file holds a hash of all that it was made from, so that the next run knows
 * whether to make it again. */
#ifndef GESTUS_SERVER_OFFLINE_BAKE_STAMP_H
#define GESTUS_SERVER_OFFLINE_BAKE_STAMP_H

#include "server/offline/bake_clip.h"

typedef struct {
    char hex[33];
} Fingerprint;

/* Calls `visit` with each file that the source reads. */
void bake_source_visit_files(const BakeSource *source, const Offline *offline, FileVisitor visit, void *self);

/* Of what every clip depends on: the release, the flags, and the config without its characters. */
Fingerprint bake_run_fingerprint(const BakeOptions *options, const Offline *offline);
Fingerprint bake_source_fingerprint(const Fingerprint *run, const BakeSource *source, const Offline *offline);

/* Whether the clip has this fingerprint, and all its files as they were written. */
bool bake_stamp_matches(const char *sheet_path, const Fingerprint *fingerprint);

#endif
