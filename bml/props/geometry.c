#include "bml/props/prop.h"

#include "bml/math/geometry.h"

static const float BOARD = 0.04F, CHAIR_BACK = 0.4F, TABLE_LEG = 0.05F, TABLE_LEG_INSET = 0.04F;

int prop_parts(const Prop *prop, PropBox parts[MOST_PROP_PARTS])
{
    if (!prop_is_furniture(prop))
        return 0;
    vec3s size = prop->size;
    bool chair = prop->shape == PROP_CHAIR;
    float narrowest = glm_min(size.x, size.z), board = glm_min(BOARD, size.y / 2), under = size.y - board;
    float leg = glm_min(chair ? BOARD : TABLE_LEG, narrowest / 4);
    float inset = leg / 2 + (chair ? 0 : glm_min(TABLE_LEG_INSET, narrowest / 8));
    int count = 0;
    parts[count++] = (PropBox){xyz(0, size.y - board / 2, 0), xyz(size.x, board, size.z)};
    if (chair)
        parts[count++] = (PropBox){xyz(0, size.y + CHAIR_BACK / 2, (leg - size.z) / 2), xyz(size.x, CHAIR_BACK, leg)};
    for (int corner = 0; corner < 4; corner++) {
        float x = size.x / 2 - inset, z = size.z / 2 - inset;
        parts[count++] = (PropBox){xyz(corner & 1 ? x : -x, under / 2, corner & 2 ? z : -z), xyz(leg, under, leg)};
    }
    return count;
}

PropBox prop_bounds(const Prop *prop)
{
    float height = prop->size.y + (prop->shape == PROP_CHAIR ? CHAIR_BACK : 0);
    return (PropBox){xyz(0, prop_is_furniture(prop) ? height / 2 : 0, 0), xyz(prop->size.x, height, prop->size.z)};
}

vec3s prop_top(const Prop *prop)
{
    return placement_point(prop->at, xyz(0, prop_is_furniture(prop) ? prop->size.y : prop->size.y / 2, 0));
}

vec3s prop_focus(const Prop *prop)
{
    return prop_is_furniture(prop) ? prop_top(prop) : prop->at.position;
}

static float box_distance(vec3s size, vec3s point, vec3s *outward)
{
    vec3s beyond = glms_vec3_sub(glms_vec3_abs(point), glms_vec3_scale(size, 0.5F)), outside = {0};
    int nearest = 0;
    for (int axis = 0; axis < 3; axis++) {
        outside.raw[axis] = copysignf(glm_max(beyond.raw[axis], 0), point.raw[axis]);
        nearest = beyond.raw[axis] > beyond.raw[nearest] ? axis : nearest;
    }
    float distance = glms_vec3_norm(outside);
    if (distance > 1e-6F) {
        *outward = glms_vec3_divs(outside, distance);
        return distance;
    }
    *outward = (vec3s){0};
    outward->raw[nearest] = copysignf(1, point.raw[nearest]);
    return beyond.raw[nearest];
}

/* Exact for a sphere, and near the surface of any other. */
static float ellipsoid_distance(vec3s size, vec3s point, vec3s *outward)
{
    vec3s radii = glms_vec3_scale(size, 0.5F), unit = glms_vec3_div(point, radii), slope = glms_vec3_div(unit, radii);
    float level = glms_vec3_norm(unit), steepness = glms_vec3_norm(slope);
    if (level < 1e-5F) {
        *outward = xyz(1, 0, 0);
        return -glms_vec3_min(radii);
    }
    *outward = glms_vec3_divs(slope, steepness);
    return level * (level - 1) / steepness;
}

static float cylinder_distance(vec3s size, vec3s point, vec3s *outward)
{
    vec3s level, cap = xyz(0, copysignf(1, point.y), 0);
    float side = ellipsoid_distance(xyz(size.x, size.x, size.z), xyz(point.x, 0, point.z), &level);
    float end = fabsf(point.y) - size.y / 2;
    if (side <= 1e-6F || end <= 1e-6F) {
        *outward = side > end ? level : cap;
        return glm_max(side, end);
    }
    float distance = sqrtf(side * side + end * end);
    *outward = moved(glms_vec3_scale(level, side / distance), cap, end / distance);
    return distance;
}

static float local_distance(const Prop *prop, vec3s point, vec3s *outward)
{
    if (prop->shape == PROP_BOX)
        return box_distance(prop->size, point, outward);
    if (prop->shape == PROP_SPHERE)
        return ellipsoid_distance(prop->size, point, outward);
    if (prop->shape == PROP_CYLINDER)
        return cylinder_distance(prop->size, point, outward);
    PropBox parts[MOST_PROP_PARTS];
    float least = INFINITY;
    for (int i = 0, count = prop_parts(prop, parts); i < count; i++) {
        vec3s way;
        float distance = box_distance(parts[i].size, glms_vec3_sub(point, parts[i].centre), &way);
        if (distance < least) {
            least = distance;
            *outward = way;
        }
    }
    return least;
}

float prop_distance(const Prop *prop, vec3s point, vec3s *outward)
{
    vec3s way = {0};
    float distance = local_distance(prop, placement_local(prop->at, point), &way);
    if (outward != NULL)
        *outward = rotation_apply(prop->at.rotation, way);
    return distance;
}

bool prop_covers(const Prop *prop, vec3s point, float margin)
{
    vec3s local = placement_local(prop->at, point);
    float width = prop->size.x / 2 - margin, depth = prop->size.z / 2 - margin;
    if (width <= 0 || depth <= 0)
        return false;
    float x = fabsf(local.x) / width, z = fabsf(local.z) / depth;
    return prop->shape == PROP_CYLINDER || prop->shape == PROP_SPHERE ? x * x + z * z <= 1 : x <= 1 && z <= 1;
}
