/* What rests on what. */
#include "bml/props/prop.h"

#include "bml/math/geometry.h"

/* Metres: between a thing that is put down and an edge or a neighbour, and between the spots that are tried. */
static const float SPARE = 0.05F, SPOT_SPACING = 0.07F;
enum { SPOT_RINGS = 6, SPOTS_IN_RING = 12 };

float props_support(const Props *props, vec3s point, float margin, float floor, const Prop *but)
{
    float height = floor;
    for (size_t i = 0; i < props->count; i++) {
        const Prop *prop = props->items[i];
        float top = prop_top(prop).y;
        if (prop != but && prop->holder == NULL && top <= point.y && top > height && prop_covers(prop, point, margin))
            height = top;
    }
    return height;
}

vec3s prop_spot_near(const Prop *surface, vec3s point, float margin)
{
    vec3s spot = placement_local(surface->at, point);
    float width = glm_max(surface->size.x / 2 - margin, 0), depth = glm_max(surface->size.z / 2 - margin, 0);
    if (surface->shape == PROP_SPHERE)
        return prop_top(surface);
    if (surface->shape == PROP_CYLINDER) {
        float out = glms_vec3_norm(xyz(spot.x / (width + 1e-6F), 0, spot.z / (depth + 1e-6F)));
        spot = glms_vec3_divs(spot, glm_max(out, 1));
    }
    return glms_vec3_add(prop_top(surface),
                         rotation_apply(surface->at.rotation, xyz(within(spot.x, width), 0, within(spot.z, depth))));
}

static float level_radius(const Prop *prop)
{
    return glm_max(prop->size.x, prop->size.z) / 2;
}

static bool has_room(const Props *props, const Prop *surface, const Prop *thing, vec3s spot)
{
    float radius = level_radius(thing);
    for (size_t i = 0; i < props->count; i++) {
        const Prop *other = props->items[i];
        if (other == surface || other == thing || other->holder != NULL || prop_top(other).y <= spot.y + 0.001F)
            continue;
        vec3s beside = xyz(spot.x, glm_clamp(other->at.position.y, spot.y, spot.y + thing->size.y), spot.z);
        if (prop_distance(other, beside, NULL) < radius + SPARE)
            return false;
    }
    return true;
}

bool props_find_spot(const Props *props, const Prop *surface, const Prop *thing, vec3s near, vec3s *spot)
{
    float margin = level_radius(thing) + 2 * SPARE;
    vec3s first = *spot = surface != NULL ? prop_spot_near(surface, near, margin) : near;
    if (has_room(props, surface, thing, first))
        return true;
    for (int ring = 1; ring <= SPOT_RINGS; ring++) {
        float nearest = INFINITY;
        for (int i = 0; i < SPOTS_IN_RING; i++) {
            vec3s tried = moved(first, direction_toward((float)i * 2 * GLM_PIf / SPOTS_IN_RING, 0),
                                (float)ring * (SPOT_SPACING + level_radius(thing) / 3));
            tried = surface != NULL ? prop_spot_near(surface, tried, margin) : tried;
            if (glms_vec3_distance(tried, near) < nearest && has_room(props, surface, thing, tried)) {
                nearest = glms_vec3_distance(tried, near);
                *spot = tried;
            }
        }
        if (isfinite(nearest))
            return true;
    }
    return false;
}
