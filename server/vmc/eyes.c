/* Receivers put the eyes where they are told, so a VRM's lookAt is applied here. */
#include "server/vmc/parts.h"

/* Degrees. */
typedef struct {
    float left, down;
} Sight;

static vec3s line_of(const Pose *pose, Side side)
{
    return rotation_apply(pose_rotation(pose, joint_on(side, JOINT_EYE)), (vec3s){{0, 0, 1}});
}

/* A lookAt has one direction for both eyes. */
static Sight sight_of(const Pose *pose)
{
    vec3s line = glms_vec3_add(line_of(pose, SIDE_LEFT), line_of(pose, SIDE_RIGHT));
    return (Sight){glm_deg(atan2f(line.x, line.z)), glm_deg(atan2f(-line.y, hypotf(line.x, line.z)))};
}

static versors turn_of_eye(const LookAt *look, Side side, Sight sight)
{
    float outward = side == SIDE_LEFT ? sight.left : -sight.left;
    float out = look_at_map(look, LOOK_OUTER, outward) - look_at_map(look, LOOK_INNER, -outward);
    float down = look_at_map(look, LOOK_DOWN, sight.down) - look_at_map(look, LOOK_UP, -sight.down);
    return glms_quat_mul(rotation_by(0, glm_rad(side == SIDE_LEFT ? out : -out), 0), rotation_by(glm_rad(down), 0, 0));
}

static void replace_look(cJSON *weights, const char *name, float weight)
{
    cJSON_DeleteItemFromObjectCaseSensitive(weights, name);
    cJSON_AddNumberToObject(weights, name, fminf(weight, 1));
}

void vmc_limit_eyes(const LookAt *look, Pose *pose, cJSON *weights)
{
    if (!look->exists)
        return;
    Sight sight = sight_of(pose), by_bones = {0}, by_shapes = {0};
    *(look->type == LOOK_BY_BONE ? &by_bones : &by_shapes) = sight;
    for (Side side = 0; side < SIDE_COUNT; side++)
        pose_set_rotation(pose, joint_on(side, JOINT_EYE), turn_of_eye(look, side, by_bones));
    replace_look(weights, "lookLeft", look_at_map(look, LOOK_OUTER, by_shapes.left));
    replace_look(weights, "lookRight", look_at_map(look, LOOK_OUTER, -by_shapes.left));
    replace_look(weights, "lookDown", look_at_map(look, LOOK_DOWN, by_shapes.down));
    replace_look(weights, "lookUp", look_at_map(look, LOOK_UP, -by_shapes.down));
}
