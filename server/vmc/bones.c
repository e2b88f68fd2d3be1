#include "server/vmc/parts.h"

/* Unity's axes are ours with X mirrored. */
static void add_transform(Osc *osc, const char *path, const char *name, vec3s at, versors turn)
{
    float values[] = {-at.x, at.y, at.z, turn.x, -turn.y, -turn.z, turn.w};
    osc_add_floats(osc, path, name, values, COUNT_OF(values));
}

static vec3s hips_position(const VmcRig *rig, const Pose *pose)
{
    const VmcBone *hips = &rig->bones[JOINT_HIPS];
    vec3s place = placement_point((Placement){pose_rotation(pose, JOINT_HIPS), pose_root(pose)}, rig->hips_shift);
    vec3s travel = rotation_apply(hips->before, glms_vec3_sub(place, rig->hips_rest));
    return glms_vec3_muladds(travel, rig->units, hips->position);
}

/* VMC4UE has no UpperChest, and would lose its turn. So a full spine bends at the chest alone, for every receiver. */
static void fold_upper_chest(const VmcRig *rig, versors *turns)
{
    if (!rig->bones[JOINT_SPINE].exists || !rig->bones[JOINT_CHEST].exists || !rig->bones[JOINT_UPPER_CHEST].exists)
        return;
    turns[JOINT_CHEST] = glms_quat_mul(turns[JOINT_CHEST], turns[JOINT_UPPER_CHEST]);
    turns[JOINT_UPPER_CHEST] = glms_quat_identity();
}

/* A half-body avatar's hand is carried by an arm that is not sent. `turns` count from the last bone that is. */
static vec3s floating_hand_position(const VmcRig *rig, const versors *turns, int hand)
{
    int shoulder = hand - (JOINT_HAND - JOINT_SHOULDER);
    vec3s place = rig->bones[shoulder].position;
    for (int joint = shoulder; joint < hand; joint++) {
        vec3s offset = glms_vec3_sub(rig->bones[joint + 1].position, rig->bones[joint].position);
        place = glms_vec3_add(place, rotation_apply(turns[joint], offset));
    }
    return place;
}

void vmc_send_bones(Osc *osc, const VmcRig *rig, const Pose *pose)
{
    add_transform(osc, "/VMC/Ext/Root/Pos", "root", glms_vec3_zero(), glms_quat_identity());
    versors turns[JOINT_COUNT];
    for (int joint = 0; joint < JOINT_COUNT; joint++)
        turns[joint] = pose_rotation(pose, joint);
    fold_upper_chest(rig, turns);
    for (int joint = 0; joint < JOINT_COUNT; joint++) {
        int parent = joint_parent(joint);
        if (parent >= 0 && !rig->bones[parent].exists)
            turns[joint] = glms_quat_mul(turns[parent], turns[joint]);
        const VmcBone *bone = &rig->bones[joint];
        if (!bone->exists)
            continue;
        versors local = glms_quat_normalize(glms_quat_mul(glms_quat_mul(bone->before, turns[joint]), bone->after));
        vec3s position = joint == JOINT_HIPS ? hips_position(rig, pose) : bone->position;
        if (left_twin_of(joint) == JOINT_HAND && !rig->bones[parent].exists)
            position = floating_hand_position(rig, turns, joint);
        add_transform(osc, "/VMC/Ext/Bone/Pos", bone->name, position, local);
    }
}
