#include "server/export/avatar_rig.h"

#include <float.h>
#include <string.h>

static const Transform IDENTITY = {.scale = GLMS_VEC3_ONE_INIT, .rotation = GLMS_QUAT_IDENTITY_INIT};

/* A node of no size, which hides what is on it, has no inverse. */
static vec3s divide(vec3s value, vec3s scale)
{
    for (int axis = 0; axis < 3; axis++)
        value.raw[axis] /= fabsf(scale.raw[axis]) > 1e-12F ? scale.raw[axis] : 1;
    return value;
}

static vec3s point_within(Transform parent, vec3s point)
{
    return divide(rotation_apply(rotation_inverse(parent.rotation), glms_vec3_sub(point, parent.position)),
                  parent.scale);
}

/* Undoes transform_child. */
static Transform transform_within(Transform parent, Transform world)
{
    return (Transform){point_within(parent, world.position), divide(world.scale, parent.scale),
                       glms_quat_normalize(glms_quat_mul(rotation_inverse(parent.rotation), world.rotation))};
}

static Transform world_of(const AvatarRig *rig, int node)
{
    return node != NO_NODE ? rig->nodes[node].world : IDENTITY;
}

static bool read_nodes(AvatarRig *rig)
{
    const int *places = gltf_read_nodes(&rig->gltf, &rig->take);
    if (places == NULL)
        return false;
    size_t count = (size_t)rig->gltf.nodes.count;
    rig->nodes = arena_alloc(&rig->take.arena, count, sizeof *rig->nodes);
    rig->order = arena_alloc(&rig->take.arena, count, sizeof *rig->order);
    for (int index = 0; index < rig->gltf.nodes.count; index++)
        rig->order[places[index]] = index;
    for (size_t place = 0; place < count; place++) {
        const TakeNode *from = &rig->take.nodes[place];
        int parent = from->parent != NO_NODE ? rig->order[from->parent] : NO_NODE;
        rig->nodes[rig->order[place]] = (RigNode){.rest = from->rest,
                                                  .file_parent = parent,
                                                  .posed = from->rest,
                                                  .parent = parent,
                                                  .local = from->rest,
                                                  .world = transform_child(world_of(rig, parent), from->rest),
                                                  .joint = -1};
    }
    return true;
}

static bool sort_nodes(AvatarRig *rig)
{
    int count = rig->gltf.nodes.count, sorted = 0;
    bool *is_sorted = arena_alloc(&rig->take.arena, (size_t)count, sizeof *is_sorted);
    for (int before = -1; sorted > before && sorted < count;) {
        before = sorted;
        for (int node = 0; node < count; node++) {
            int parent = rig->nodes[node].parent;
            if (is_sorted[node] || (parent != NO_NODE && !is_sorted[parent]))
                continue;
            is_sorted[node] = true;
            rig->order[sorted++] = node;
        }
    }
    return sorted == count || problem_set(&rig->problem, 0, "its description hangs a node from itself");
}

static bool reparent(AvatarRig *rig, const JsonAt *description)
{
    JsonAt moves = json_child(description, "reparent");
    JSON_EACH (move, &moves) {
        float pair[2];
        if (!json_floats(&move, NULL, 2, 0, (float)rig->gltf.nodes.count - 1, pair))
            return false;
        RigNode *node = &rig->nodes[(int)pair[0]];
        node->parent = (int)pair[1];
        node->local = transform_within(world_of(rig, node->parent), node->world);
        node->turns = node->moves = true;
    }
    return sort_nodes(rig);
}

static versors read_rotation(const JsonAt *at, const char *key)
{
    versors rotation = GLMS_QUAT_IDENTITY_INIT;
    json_floats(at, key, 4, -1, 1, rotation.raw);
    return glms_quat_normalize(rotation);
}

static bool read_bones(AvatarRig *rig, const JsonAt *description)
{
    JsonAt bones = json_child(description, "bones");
    for (int joint = 0; joint < JOINT_COUNT; joint++) {
        JsonAt bone = json_child(&bones, joint_name(joint));
        int index = bone.value != NULL ? gltf_index(&bone, "node", &rig->gltf.nodes) : -1;
        if (index < 0)
            continue;
        RigNode *node = &rig->nodes[index];
        rig->has_bone[joint] = node->turns = true;
        node->joint = joint;
        node->after = read_rotation(&bone, "rotation");
        node->before = glms_quat_mul(read_rotation(&bone, "local"), rotation_inverse(node->after));
        node->is_placed = joint == JOINT_HIPS || (left_twin_of(joint) == JOINT_HAND && !rig->has_bone[JOINT_LOWER_ARM]);
        node->moves |= node->is_placed;
    }
    return !rig->problem.found;
}

bool avatar_rig_open(AvatarRig *rig, AvatarFile *file, const char *description)
{
    *rig = (AvatarRig){.file = file};
    rig->description = json_parse(description, strlen(description), &rig->problem);
    JsonAt root = json_root(rig->description, &rig->problem), look_at = json_child(&root, "lookAt");
    float scale = 1;
    json_float(&root, "scale", FLT_MIN, FLT_MAX, &scale);
    rig->stance = (Transform){.scale = glms_vec3_fill(scale), .rotation = read_rotation(&root, "rotation")};
    json_floats(&root, "position", 3, -FLT_MAX, FLT_MAX, rig->stance.position.raw);
    json_floats(&root, "hipsShift", 3, -FLT_MAX, FLT_MAX, rig->hips_shift.raw);
    return look_at_read(&look_at, &rig->look_at) &&
           gltf_open(&rig->gltf, (ClipBytes){file->bytes, file->length}, NULL, &rig->take.arena, &rig->problem) &&
           read_nodes(rig) && reparent(rig, &root) && read_bones(rig, &root);
}

void avatar_rig_close(AvatarRig *rig)
{
    cJSON_Delete(rig->gltf.document);
    cJSON_Delete(rig->description);
    arena_free(&rig->take.arena);
    avatar_file_release(rig->file);
}

/* In the file's scene. */
static vec3s place_of(const AvatarRig *rig, const Skeleton *skeleton, const Pose *pose, int joint)
{
    Placement joints[JOINT_COUNT];
    pose_place(skeleton, pose, joint + 1, joints);
    return point_within(rig->stance,
                        placement_point(joints[joint], joint == JOINT_HIPS ? rig->hips_shift : glms_vec3_zero()));
}

void avatar_rig_pose(AvatarRig *rig, const Skeleton *skeleton, const Pose *pose)
{
    Pose limited = *pose;
    look_at_limit_bones(&rig->look_at, &limited);
    versors turns[JOINT_COUNT];
    for (int joint = 0; joint < JOINT_COUNT; joint++) {
        int parent = joint_parent(joint);
        turns[joint] = pose_rotation(&limited, joint);
        if (parent >= 0 && !rig->has_bone[parent])
            turns[joint] = glms_quat_mul(turns[parent], turns[joint]);
    }
    for (int i = 0; i < rig->gltf.nodes.count; i++) {
        RigNode *node = &rig->nodes[rig->order[i]];
        Transform above = world_of(rig, node->parent);
        if (node->joint >= 0)
            node->local.rotation =
                glms_quat_normalize(glms_quat_mul(glms_quat_mul(node->before, turns[node->joint]), node->after));
        if (node->is_placed)
            node->local.position = point_within(above, place_of(rig, skeleton, pose, node->joint));
        node->world = transform_child(above, node->local);
    }
    for (RigNode *node = rig->nodes; node < rig->nodes + rig->gltf.nodes.count; node++)
        node->posed = node->parent == node->file_parent
                          ? node->local
                          : transform_within(world_of(rig, node->file_parent), node->world);
}
