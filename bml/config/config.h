/* The config: immutable, so scenes and threads may share one. */
#ifndef GESTUS_CONFIG_CONFIG_H
#define GESTUS_CONFIG_CONFIG_H

#include "bml/base/base.h"

typedef struct Config Config;

/* The defaults with `user` (or NULL) laid over them. Its "server" key is checked, and left for the caller to read. */
Config *config_create(const cJSON *user, Problem *problem);
void config_free(Config *config);

/* A line for each thing in it that loaded but will not play as meant; then NULL. */
const char *config_warning(const Config *config, size_t index);

/* The merged document. */
const cJSON *config_document(const Config *config);

#endif
