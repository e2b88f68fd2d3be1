/* The JSON files of config/, which the build embeds. */
#ifndef GESTUS_CONFIG_DEFAULTS_H
#define GESTUS_CONFIG_DEFAULTS_H

#include "bml/base/base.h"

typedef struct {
    const char *name, *bytes;
    size_t length;
} DefaultsFile;

/* Ends with a NULL name. */
extern const DefaultsFile DEFAULTS_FILES[];

/* All of them as one document. Free it with cJSON_Delete. */
cJSON *defaults_document(void);

#endif
