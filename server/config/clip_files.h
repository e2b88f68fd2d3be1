/* The engine reads no file, so the config's clips are read into its "clipFiles". A recording then holds them too. */
#ifndef GESTUS_SERVER_CLIP_FILES_H
#define GESTUS_SERVER_CLIP_FILES_H

#include "bml/base/base.h"

/* `user` was read from `config_path`. What is wrong with it, but for its files, is left for the engine to report. */
bool clip_files_embed(cJSON *user, const char *config_path, Problem *problem);

#endif
