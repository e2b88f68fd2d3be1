/* Lays one document over another. cJSON finds a key by walking, which for a wide patch would take seconds. */
#include "bml/base/base.h"

#include <stdlib.h>
#include <string.h>

static int compare_members(const void *a, const void *b)
{
    return strcmp((*(cJSON *const *)a)->string, (*(cJSON *const *)b)->string);
}

void json_merge(cJSON *target, const cJSON *patch)
{
    size_t count = 0;
    cJSON **by_key = memory_zeroed((size_t)cJSON_GetArraySize(target), sizeof(cJSON *));
    for (cJSON *member = target->child; member != NULL; member = member->next)
        by_key[count++] = member;
    qsort(by_key, count, sizeof(cJSON *), compare_members);

    cJSON *replaced = cJSON_CreateArray(); /* Their keys are searched until the end. */
    for (const cJSON *item = patch->child; item != NULL; item = item->next) {
        cJSON **old = bsearch(&item, by_key, count, sizeof(cJSON *), compare_members);
        if (old != NULL && cJSON_IsObject(item) && cJSON_IsObject(*old)) {
            json_merge(*old, item);
            continue;
        }
        if (old != NULL)
            cJSON_AddItemToArray(replaced, cJSON_DetachItemViaPointer(target, *old));
        if (!cJSON_IsNull(item))
            cJSON_AddItemToObject(target, item->string, cJSON_Duplicate(item, true));
    }
    cJSON_Delete(replaced);
    free(by_key);
}
