/* Works out the bones that a receiver has, from a character message and the avatar that it describes. */
#include "server/vmc/parts.h"

#include "bml/math/sort.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* No number that a client puts in a description can then overflow. */
static const float LARGEST = 1e9F, SHORTEST_BONE = 0.01F;

/* Unity's HumanBodyBones: ours with a capital, but for the thumb, whose joints are named like a finger's. */
static void name_bone(VmcBone *bone, int joint)
{
    static const char *const THUMB[] = {"Proximal", "Intermediate", "Distal"};
    Side side = joint < joint_on(SIDE_RIGHT, JOINT_EYE) ? SIDE_LEFT : SIDE_RIGHT;
    int of_thumb = joint - joint_on(side, JOINT_THUMB);
    const char *ours = joint_name(joint);
    if (of_thumb >= 0 && of_thumb < (int)COUNT_OF(THUMB))
        snprintf(bone->name, sizeof bone->name, "%sThumb%s", side == SIDE_LEFT ? "Left" : "Right", THUMB[of_thumb]);
    else
        snprintf(bone->name, sizeof bone->name, "%c%s", toupper((unsigned char)ours[0]), ours + 1);
}

/* A description calls the top of a short spine upperChest, but a VRM counts from the bottom. */
static void name_bones(VmcRig *rig)
{
    for (int joint = 0, spine = JOINT_SPINE; joint < JOINT_COUNT; joint++)
        if (rig->bones[joint].exists)
            name_bone(&rig->bones[joint], joint >= JOINT_SPINE && joint <= JOINT_UPPER_CHEST ? spine++ : joint);
}

static vec3s read_vector(const JsonAt *at, const char *key)
{
    vec3s vector = GLMS_VEC3_ZERO_INIT;
    json_floats(at, key, 3, -LARGEST, LARGEST, vector.raw);
    return vector;
}

static versors read_rotation(const JsonAt *at, const char *key)
{
    versors rotation = GLMS_QUAT_IDENTITY_INIT;
    json_floats(at, key, 4, -2, 2, rotation.raw);
    return glms_quat_normalize(rotation);
}

static void take_offsets(VmcRig *rig, const JsonAt *joints, const JsonAt *avatar_bones)
{
    JsonAt item = json_first(joints);
    for (int joint = 0; joint < JOINT_COUNT && item.value != NULL; joint++, json_advance(&item)) {
        VmcBone *bone = &rig->bones[joint];
        *bone = (VmcBone){.exists =
                              avatar_bones->value == NULL || json_child(avatar_bones, joint_name(joint)).value != NULL,
                          .position = read_vector(&item, "offset"),
                          .before = GLMS_QUAT_IDENTITY_INIT,
                          .after = GLMS_QUAT_IDENTITY_INIT};
        int parent = joint_parent(joint);
        if (parent >= 0 && !rig->bones[parent].exists)
            bone->position = glms_vec3_add(rig->bones[parent].position, bone->position);
    }
}

/* Unity reverses a 0.x file's Z and a 1.0 file's X; the first is the second after half a turn. */
static void take_nodes(VmcRig *rig, const JsonAt *avatar_bones, bool is_vrm0)
{
    versors turn = is_vrm0 ? (versors){{0, 1, 0, 0}} : glms_quat_identity();
    float units[JOINT_COUNT];
    size_t measured = 0;
    for (int joint = 0; joint < JOINT_COUNT; joint++) {
        VmcBone *bone = &rig->bones[joint];
        if (!bone->exists)
            continue;
        JsonAt node = json_child(avatar_bones, joint_name(joint));
        versors world = read_rotation(&node, "rotation");
        float metres = glms_vec3_norm(bone->position);
        bone->before = glms_quat_mul(turn, glms_quat_mul(read_rotation(&node, "local"), rotation_inverse(world)));
        bone->after = glms_quat_mul(world, rotation_inverse(turn));
        bone->position = rotation_apply(turn, read_vector(&node, "translation"));
        if (joint != JOINT_HIPS && metres > SHORTEST_BONE)
            units[measured++] = glms_vec3_norm(bone->position) / metres;
    }
    /* A node above the hips may be scaled. The median is not misled by nodes between two bones. */
    sort_floats(units, measured);
    rig->units = measured > 0 ? units[measured / 2] : 1;
}

void vmc_rig_describe(VmcRig *rig, const cJSON *character, bool normalised)
{
    Problem ignored = {0};
    JsonAt root = json_root(character, &ignored), joints = json_child(&root, "joints");
    JsonAt avatar = json_child(&root, "avatar"), bones = json_child(&avatar, "bones");
    *rig = (VmcRig){.units = 1};
    JsonAt look_at = json_child(&avatar, "lookAt");
    look_at_read(&look_at, &rig->look_at);
    take_offsets(rig, &joints, &bones);
    name_bones(rig);
    rig->hips_rest = rig->bones[JOINT_HIPS].position;
    const char *format = "";
    json_string(&avatar, "format", &format);
    if (normalised || strncmp(format, "vrm", 3) != 0 || !rig->bones[JOINT_LOWER_ARM].exists)
        return;
    rig->hips_shift = read_vector(&avatar, "hipsShift");
    rig->hips_rest = glms_vec3_add(rig->hips_rest, rig->hips_shift);
    take_nodes(rig, &bones, strcmp(format, "vrm0") == 0);
}
