#include "server/vmc/parts.h"

#include <ctype.h>
#include <string.h>

/* Unity's HumanBodyBones: ours with a capital, but for the thumb, whose joints are named like a finger's. */
static void name_bone(int joint, char *name, size_t size)
{
    static const char *const THUMB[] = {"Proximal", "Intermediate", "Distal"};
    Side side = joint < joint_on(SIDE_RIGHT, JOINT_EYE) ? SIDE_LEFT : SIDE_RIGHT;
    int of_thumb = joint - joint_on(side, JOINT_THUMB);
    if (of_thumb >= 0 && of_thumb < (int)COUNT_OF(THUMB))
        snprintf(name, size, "%sThumb%s", side == SIDE_LEFT ? "Left" : "Right", THUMB[of_thumb]);
    else
        snprintf(name, size, "%c%s", toupper((unsigned char)joint_name(joint)[0]), joint_name(joint) + 1);
}

void vmc_rig_describe(VmcRig *rig, const cJSON *joints)
{
    Problem ours = {0};
    JsonAt list = json_root(joints, &ours), item = json_first(&list);
    for (int joint = 0; joint < JOINT_COUNT && item.value != NULL; joint++, json_advance(&item)) {
        VmcBone *bone = &rig->bones[joint];
        *bone = (VmcBone){.exists = true, .before = glms_quat_identity(), .after = glms_quat_identity()};
        name_bone(joint, bone->name, sizeof bone->name);
        json_floats(&item, "offset", 3, -FLT_MAX, FLT_MAX, bone->position.raw);
    }
}

/* Unity's axes are ours with X mirrored. */
static void add_transform(Osc *osc, const char *path, const char *name, vec3s at, versors turn)
{
    float values[] = {-at.x, at.y, at.z, turn.x, -turn.y, -turn.z, turn.w};
    osc_add_floats(osc, path, name, values, COUNT_OF(values));
}

void vmc_send_bones(Osc *osc, const VmcRig *rig, const Pose *pose)
{
    add_transform(osc, "/VMC/Ext/Root/Pos", "root", glms_vec3_zero(), glms_quat_identity());
    for (int joint = 0; joint < JOINT_COUNT; joint++) {
        const VmcBone *bone = &rig->bones[joint];
        if (!bone->exists)
            continue;
        versors turn = glms_quat_mul(glms_quat_mul(bone->before, pose_rotation(pose, joint)), bone->after);
        vec3s position = joint == JOINT_HIPS ? pose_root(pose) : bone->position;
        add_transform(osc, "/VMC/Ext/Bone/Pos", bone->name, position, glms_quat_normalize(turn));
    }
}
