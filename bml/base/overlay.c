#include "bml/base/overlay.h"

cJSON *overlay_create(const cJSON *base, const cJSON *patch)
{
    cJSON *overlay = cJSON_CreateObject();
    for (cJSON *item = base->child; item != NULL; item = item->next) {
        const cJSON *change = cJSON_GetObjectItemCaseSensitive(patch, item->string);
        if (cJSON_IsObject(item) && cJSON_IsObject(change))
            cJSON_AddItemToObjectCS(overlay, item->string, overlay_create(item, change));
        else
            cJSON_AddItemReferenceToObject(overlay, item->string, item);
    }
    return overlay;
}

bool overlay_borrows(const JsonAt *at)
{
    while (at != NULL && (at->value == NULL || (at->value->type & cJSON_IsReference) == 0))
        at = at->parent;
    return at != NULL;
}
