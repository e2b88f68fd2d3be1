#include "bml/body/pipeline/contracts.h"

static bool are_finite(const float *values, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (!isfinite(values[i]))
            return false;
    return true;
}

static bool is_share(float value)
{
    return value > -1e-4F && value < 1 + 1e-4F;
}

static bool is_rotation(versors rotation)
{
    return fabsf(glms_quat_dot(rotation, rotation) - 1) < 0.02F;
}

static bool is_none_or(const BodyAct *act, ActKind kind)
{
    return act == NULL || act->kind == kind;
}

bool layers_are_valid(const Layers *layers)
{
    const WalkLayer *walk = &layers->walk;
    bool valid = are_finite(layers->posture.channels, POSTURE_CHANNELS) && is_share(layers->posture.upright) &&
                 are_finite(layers->gaze.focus.raw, 3) && isfinite(lanes_sum(layers->head.turn.value)) &&
                 are_finite(layers->ambient.head.raw, 3) && are_finite(walk->position.raw, 3) &&
                 isfinite(walk->heading) && is_share(walk->pace) && is_none_or(walk->act, ACT_WALK);
    for (const ArmLayer *arm = layers->arms; arm < layers->arms + SIDE_COUNT; arm++)
        valid = valid && are_finite(arm->key.at, ARM_CHANNELS) && is_none_or(arm->act, ACT_GESTURE);
    return valid;
}

bool ownership_is_valid(const Ownership *ownership)
{
    for (Region region = 0; region < REGION_COUNT; region++)
        if (!is_share(ownership->posed[region].value) || !is_share(ownership->taken[region].value))
            return false;
    return is_share(ownership->presence);
}

bool pose_layer_is_valid(const PoseLayer *layer)
{
    for (int joint = 0; joint < JOINT_COUNT; joint++)
        if (!is_share(layer->weights[joint]) ||
            (layer->weights[joint] > 0 && !is_rotation(pose_rotation(&layer->pose, joint))))
            return false;
    return is_share(layer->root_weight);
}

bool pose_is_valid(const Pose *pose)
{
    for (int joint = 0; joint < JOINT_COUNT; joint++)
        if (!is_rotation(pose_rotation(pose, joint)))
            return false;
    return are_finite(pose->root, 3);
}

bool trunk_is_placed(const Inputs *in, const Pose *pose)
{
    Placement trunk[JOINT_HEAD + 1];
    pose_place(&in->figure->skeleton, pose, JOINT_HEAD + 1, trunk);
    vec3s head = trunk[JOINT_HEAD].position;
    return glms_vec3_distance(head, in->placed.trunk[JOINT_HEAD].position) < 0.001F + 1e-5F * glms_vec3_norm(head);
}
