#include "bml/math/lanes.h"

vec3s rotation_vector(versors rotation)
{
    vec3s axis = {{rotation.x, rotation.y, rotation.z}};
    float sine = glms_vec3_norm(axis);
    float angle_by_sine = sine > 1e-6F ? 2 * arc_tangent(sine, fabsf(rotation.w)) / sine : 2;
    return glms_vec3_scale(axis, copysignf(angle_by_sine, rotation.w));
}
