/* The defaults of config/settings/ and the libraries in config/, which the build embeds. */
#ifndef GESTUS_CONFIG_DEFAULTS_H
#define GESTUS_CONFIG_DEFAULTS_H

#include "bml/base/base.h"

/* Their texts, NULL-terminated. */
extern const char *const DEFAULTS_FILES[];

/* All of them as one document. Free it with cJSON_Delete. */
cJSON *defaults_document(void);

#endif
