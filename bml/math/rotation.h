/* Rotations and placements: what cglm lacks, or does too slowly for a step. All quaternions are of unit length. */
#ifndef GESTUS_MATH_ROTATION_H
#define GESTUS_MATH_ROTATION_H

#include <cglm/cglm.h>
#include <cglm/struct.h>

/* From a rotation vector no longer than 4 radians. A series, since a step makes about a hundred of these. */
static inline versors rotation_by(float x, float y, float z)
{
    float s = (x * x + y * y + z * z) / 4;
    float sine = 0.5F + s * (-1 / 12.F + s * (1 / 240.F + s * (-1 / 10080.F + s * (1 / 725760.F - s / 79833600.F))));
    float cosine = 1 + s * (-1 / 2.F + s * (1 / 24.F + s * (-1 / 720.F + s * (1 / 40320.F - s / 3700000.F))));
    return (versors){{x * sine, y * sine, z * sine, cosine}};
}

/* The inverse of rotation_by, the short way round. */
vec3s rotation_vector(versors rotation);

static inline vec3s rotation_apply(versors q, vec3s v)
{
    vec3s axis = {{q.x, q.y, q.z}};
    vec3s twice = glms_vec3_scale(glms_vec3_cross(axis, v), 2);
    return glms_vec3_add(glms_vec3_add(v, glms_vec3_scale(twice, q.w)), glms_vec3_cross(axis, twice));
}

static inline versors rotation_inverse(versors q)
{
    return (versors){{-q.x, -q.y, -q.z, q.w}};
}

/* The short way round, and exact at both ends. */
static inline versors rotation_mix(versors from, versors to, float share)
{
    return share <= 0 ? from : share >= 1 ? to : glms_quat_nlerp(from, to, share);
}

typedef struct {
    versors rotation;
    vec3s position;
} Placement;

static inline vec3s placement_point(Placement frame, vec3s local)
{
    return glms_vec3_add(frame.position, rotation_apply(frame.rotation, local));
}

static inline vec3s placement_local(Placement frame, vec3s point)
{
    return rotation_apply(rotation_inverse(frame.rotation), glms_vec3_sub(point, frame.position));
}

static inline Placement placement_child(Placement parent, vec3s offset, versors rotation)
{
    return (Placement){glms_quat_mul(parent.rotation, rotation), placement_point(parent, offset)};
}

#endif
