#include "bml/config/defaults.h"

#include <assert.h>
#include <string.h>

cJSON *defaults_document(void)
{
    cJSON *document = cJSON_CreateObject();
    for (const char *const *file = DEFAULTS_FILES; *file != NULL; file++) {
        Problem problem = {0};
        cJSON *part = json_parse(*file, strlen(*file), &problem);
        assert(part != NULL && "a file in config/ is not valid JSON");
        json_merge(document, part);
        cJSON_Delete(part);
    }
    return document;
}
