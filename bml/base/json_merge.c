/* Lays one document over another. cJSON finds a key by walking, which for a wide patch would take seconds. */
#include "bml/base/base.h"

#include <stdlib.h>
#include <string.h>

static int compare_members(const void *a, const void *b)
{
    return strcmp((*(cJSON *const *)a)->string, (*(cJSON *const *)b)->string);
}

/* A null stays where it has nothing to take back, and `base` has something for it to remove. */
static void merge(cJSON *target, const cJSON *patch, const cJSON *base, bool keeps_nulls)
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
            merge(*old, item, json_member(base, item->string), true);
            continue;
        }
        bool takes_back = old != NULL && !cJSON_IsNull(*old);
        if (old != NULL)
            cJSON_AddItemToArray(replaced, cJSON_DetachItemViaPointer(target, *old));
        if (!cJSON_IsNull(item) || (keeps_nulls && !takes_back && json_member(base, item->string) != NULL))
            cJSON_AddItemToObject(target, item->string, cJSON_Duplicate(item, true));
    }
    cJSON_Delete(replaced);
    free(by_key);
}

void json_merge(cJSON *target, const cJSON *patch)
{
    merge(target, patch, NULL, false);
}

void json_merge_patches(cJSON *target, const cJSON *patch, const cJSON *base)
{
    merge(target, patch, base, false);
}
