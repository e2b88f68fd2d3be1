/* Receivers put the eyes where they are told, so a VRM's lookAt is applied here. */
#include "server/vmc/parts.h"

void vmc_limit_eyes(const LookAt *look, Pose *pose, cJSON *weights)
{
    if (!look->exists)
        return;
    float looks[LOOK_EXPRESSION_COUNT];
    look_at_weigh_expressions(look, pose, looks);
    look_at_limit_bones(look, pose);
    for (int i = 0; i < LOOK_EXPRESSION_COUNT; i++) {
        cJSON_DeleteItemFromObjectCaseSensitive(weights, LOOK_EXPRESSIONS[i]);
        cJSON_AddNumberToObject(weights, LOOK_EXPRESSIONS[i], fminf(looks[i], 1));
    }
}
