#include "bml/assets/clip/take.h"

#include <string.h>

static size_t key_before(const Curve *curve, double time)
{
    size_t low = 0, high = curve->count;
    while (high - low > 1) {
        size_t middle = (low + high) / 2;
        *(curve->times[middle] <= (float)time ? &low : &high) = middle;
    }
    return low;
}

static vec4s load(const Curve *curve, size_t index, int width)
{
    vec4s value = GLMS_VEC4_ZERO_INIT;
    for (int i = 0; i < width; i++)
        value.raw[i] = curve->values[index * curve->stride + (size_t)i];
    return value;
}

static vec4s key_value(const Curve *curve, size_t key, int width)
{
    return load(curve, curve->shape == CURVE_SPLINE ? 3 * key + 1 : key, width);
}

static vec4s hermite(vec4s from, vec4s leaving, vec4s to, vec4s arriving, float t)
{
    vec4s value = glms_vec4_lerp(from, to, t * t * (3 - 2 * t));
    value = glms_vec4_muladds(leaving, t * (1 - t) * (1 - t), value);
    return glms_vec4_muladds(arriving, t * t * (t - 1), value);
}

/* Of evenly spaced keys. It is flat where they turn or leap, so that nothing overshoots. */
static vec4s smooth_tangent(const Curve *curve, size_t key, int width)
{
    vec4s here = load(curve, key, width), tangent;
    vec4s in = glms_vec4_sub(here, load(curve, key > 0 ? key - 1 : key, width));
    vec4s out = glms_vec4_sub(load(curve, key + 1 < curve->count ? key + 1 : key, width), here);
    for (int i = 0; i < 4; i++) {
        float most = in.raw[i] * out.raw[i] > 0 ? 3 * fminf(fabsf(in.raw[i]), fabsf(out.raw[i])) : 0;
        tangent.raw[i] = glm_clamp((in.raw[i] + out.raw[i]) / 2, -most, most);
    }
    return key == 0 ? out : key + 1 == curve->count ? in : tangent;
}

static vec4s arc(vec4s from, vec4s to, float t)
{
    versors start = glms_quat_normalize(glms_quat_init(from.x, from.y, from.z, from.w));
    versors end = glms_quat_normalize(glms_quat_init(to.x, to.y, to.z, to.w));
    vec3s turn = glms_vec3_scale(rotation_vector(glms_quat_mul(rotation_inverse(start), end)), t);
    versors between = glms_quat_mul(start, rotation_by(turn.x, turn.y, turn.z));
    return (vec4s){{between.x, between.y, between.z, between.w}};
}

static vec4s between_keys(const Curve *curve, size_t key, double time, int width)
{
    float span = curve->times[key + 1] - curve->times[key], t = ((float)time - curve->times[key]) / span;
    vec4s from = key_value(curve, key, width), to = key_value(curve, key + 1, width);
    if (curve->shape == CURVE_SPLINE)
        return hermite(from, glms_vec4_scale(load(curve, 3 * key + 2, width), span), to,
                       glms_vec4_scale(load(curve, 3 * key + 3, width), span), t);
    if (curve->shape == CURVE_SMOOTH)
        return hermite(from, smooth_tangent(curve, key, width), to, smooth_tangent(curve, key + 1, width), t);
    return width == 4 ? arc(from, to, t) : glms_vec4_lerp(from, to, t);
}

void curve_sample(const Curve *curve, double time, int width, float *value)
{
    if (curve->count == 0)
        return;
    size_t key = key_before(curve, time);
    bool held = curve->shape == CURVE_STEP || key + 1 == curve->count || (float)time <= curve->times[key];
    vec4s sample = held ? key_value(curve, key, width) : between_keys(curve, key, time, width);
    if (width == 4)
        glm_quat_normalize(sample.raw);
    for (int i = 0; i < width; i++)
        value[i] = sample.raw[i];
}

Transform transform_child(Transform parent, Transform local)
{
    vec3s offset = rotation_apply(parent.rotation, glms_vec3_mul(parent.scale, local.position));
    return (Transform){glms_vec3_add(parent.position, offset), glms_vec3_mul(parent.scale, local.scale),
                       glms_quat_mul(parent.rotation, local.rotation)};
}

void take_place(const Take *take, double time, Transform *world)
{
    for (int i = 0; i < take->node_count; i++) {
        const TakeNode *node = &take->nodes[i];
        Transform local = node->rest;
        if (!isnan(time)) {
            curve_sample(&node->position, time, 3, local.position.raw);
            curve_sample(&node->rotation, time, 4, local.rotation.raw);
            curve_sample(&node->scale, time, 3, local.scale.raw);
        }
        world[i] = node->parent == NO_NODE ? local : transform_child(world[node->parent], local);
    }
}

int take_find_node(const Take *take, Suggestion *name)
{
    for (int node = 0; node < take->node_count; node++) {
        if (strcmp(take->nodes[node].name, name->wanted) == 0)
            return node;
        suggestion_offer(name, take->nodes[node].name);
    }
    return NO_NODE;
}

bool take_is_under(const Take *take, int node, int ancestor)
{
    while (node > ancestor)
        node = take->nodes[node].parent;
    return node == ancestor && node != NO_NODE;
}

int take_common_ancestor(const Take *take, int a, int b)
{
    while (a != b) {
        int *later = a > b ? &a : &b;
        *later = take->nodes[*later].parent;
    }
    return a;
}

vec3s direction_of(vec3s vector)
{
    float length = glms_vec3_norm(vector);
    return length > 1e-12F && isfinite(length) ? glms_vec3_divs(vector, length) : glms_vec3_zero();
}

vec3s flattened(vec3s vector, vec3s normal)
{
    return direction_of(glms_vec3_sub(vector, glms_vec3_scale(normal, glms_vec3_dot(vector, normal))));
}

versors turn_between(vec3s from, vec3s to)
{
    vec3s normal = glms_vec3_cross(from, to);
    float sine = glms_vec3_norm(normal), cosine = glms_vec3_dot(from, to);
    if (sine > 1e-6F)
        return glms_quatv(atan2f(sine, cosine), direction_of(normal));
    return cosine < 0 ? glms_quatv(GLM_PIf, flattened(fabsf(from.z) < 0.9F ? GLMS_ZUP : GLMS_XUP, from))
                      : glms_quat_identity();
}

float angle_about(vec3s axis, vec3s from, vec3s to)
{
    from = flattened(from, axis);
    to = flattened(to, axis);
    return atan2f(glms_vec3_dot(glms_vec3_cross(from, to), axis), glms_vec3_dot(from, to));
}

float angle_between(vec3s a, vec3s b)
{
    return atan2f(glms_vec3_norm(glms_vec3_cross(a, b)), glms_vec3_dot(a, b));
}
