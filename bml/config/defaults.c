#include "bml/config/defaults.h"

#include <assert.h>

cJSON *defaults_document(void)
{
    cJSON *document = cJSON_CreateObject();
    for (const DefaultsFile *file = DEFAULTS_FILES; file->name != NULL; file++) {
        Problem problem = {0};
        cJSON *part = json_parse(file->bytes, file->length, &problem);
        assert(part != NULL && "a file in config/ is not valid JSON");
        json_merge(document, part);
        cJSON_Delete(part);
    }
    return document;
}
