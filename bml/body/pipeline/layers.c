#include "bml/body/pipeline/layers.h"

#include <string.h>

void pose_layer_clear(PoseLayer *layer)
{
    memset(layer->weights, 0, sizeof layer->weights);
    layer->root_weight = 0;
}

/* Adds `weight` to the total, and returns its share of it. */
static float add_weight(float *total, float weight)
{
    bool first = *total == 0;
    *total = 1 - (1 - *total) * (1 - weight);
    return first || *total == 0 ? 1 : weight / *total;
}

void pose_layer_add_joint(PoseLayer *layer, int joint, versors rotation, float weight)
{
    float share = add_weight(&layer->weights[joint], weight);
    pose_set_rotation(&layer->pose, joint, rotation_mix(pose_rotation(&layer->pose, joint), rotation, share));
}

void pose_layer_add_root(PoseLayer *layer, vec3s root, float weight)
{
    glm_vec3_lerp(layer->pose.root, root.raw, add_weight(&layer->root_weight, weight), layer->pose.root);
}
