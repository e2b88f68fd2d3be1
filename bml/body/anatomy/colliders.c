#include "bml/body/anatomy/colliders.h"

#include "bml/math/hot.h"

#include <assert.h>

/* Metres on the reference build, of the forearm, palm and fingers. */
static const float ARM_RADII[] = {0.04F, 0.036F, 0.028F};

/* Hands are flat: the share of each radius that is lacking towards the palm, so that two can meet. */
static const float FLATNESS[] = {0.18F, 0.45F, 0.65F};

/* The same with no margin, for an arm that is to be touched. */
static const float BARE_RADII[] = {0.035F, 0.026F, 0.013F}, BARE_FLATNESS[] = {0.24F, 0.65F, 0.55F};

/* The share of each part's length by which its round end would stand out past the knuckles or fingertips. */
static const float BARE_SHORTENING[] = {0, 0.12F, 0.05F};

void colliders_of_trunk(const Figure *figure, Placement hips, vec3s skull, vec3s hip, vec3s knee, Colliders *colliders)
{
    const RoundedBox *ribs = &figure->ribs, *pelvis = &figure->pelvis;
    for (int group = 0; group < COLLIDER_GROUPS; group++) {
        colliders->boldness[group] = lanes_of(1);
        colliders->moved[group] = points_of(xyz(0, 0, 0));
    }
    colliders->count = THIGH + 1;
    colliders->of_props = false;
    colliders->touch = colliders->meet = 0;
    colliders->items[RIBS] = (Collider){.shape = COLLIDER_BOX,
                                        .stops_elbow = true,
                                        .radius = ribs->rounding,
                                        .box = {.centre = ribs->centre, .core = ribs->core}};
    colliders->items[PELVIS] = (Collider){.shape = COLLIDER_BOX,
                                          .turned = true,
                                          .radius = pelvis->rounding,
                                          .box = {hips.rotation, placement_point(hips, pelvis->centre), pelvis->core}};
    colliders->items[SKULL] = collider_capsule(skull, skull, figure->skull_radius);
    colliders->items[THIGH] = collider_capsule(hip, knee, figure->thigh_radius);
}

void colliders_upright(const Figure *figure, float touch, Colliders *colliders)
{
    vec3s hip = glms_vec3_add(figure->upright_hips, skeleton_offset(&figure->skeleton, JOINT_UPPER_LEG));
    colliders_of_trunk(figure, (Placement){GLMS_QUAT_IDENTITY, figure->upright_hips},
                       glms_vec3_add(figure->upright_head, figure->skull), hip,
                       moved(hip, figure->leg.along, figure->leg.upper), colliders);
    colliders->touch = touch;
}

LANE_INLINE Lanes along_arm(Lanes arm, Lanes knuckles, Lanes tips)
{
    return ((Lanes){arm[PROBE_ELBOW], arm[PROBE_WRIST], knuckles[0], tips[1]} +
            (Lanes){arm[PROBE_ELBOW], arm[PROBE_WRIST], knuckles[1], tips[2]}) *
           0.5F;
}

/* The elbow, the wrist, the middle of the knuckles and that of the first two fingertips; as the other arm sees them. */
LANE_INLINE Points arm_line(const Probes *probes)
{
    const Points *at = probes->groups;
    return (Points){-along_arm(at[0].x, at[1].x, at[2].x), along_arm(at[0].y, at[1].y, at[2].y),
                    along_arm(at[0].z, at[1].z, at[2].z)};
}

HOT void colliders_add_arm(Colliders *colliders, const Figure *figure, const Probes *probes, const Probes *before)
{
    assert(colliders->count + (int)COUNT_OF(ARM_RADII) <= MOST_COLLIDERS);
    Points line = arm_line(probes), travel = points_sub(line, arm_line(before));
    vec3s across = glms_vec3_sub(probe_at(probes, PROBE_LITTLE_KNUCKLE), probe_at(probes, PROBE_INDEX_KNUCKLE));
    vec3s palm = glms_vec3_normalize(
        glms_vec3_cross(point_on(SIDE_RIGHT, across), glms_vec3_sub(points_at(&line, 2), points_at(&line, 1))));
#pragma GCC unroll 3
    for (int part = 0; part < (int)COUNT_OF(ARM_RADII); part++) {
        int index = colliders->count++;
        Collider *collider = &colliders->items[index];
        float radius = glm_lerp(ARM_RADII[part], BARE_RADII[part], colliders->meet) * figure->hand_scale;
        float flatness = glm_lerp(FLATNESS[part], BARE_FLATNESS[part], colliders->meet);
        vec3s from = points_at(&line, part), to = points_at(&line, part + 1);
        *collider = collider_capsule(from, glms_vec3_lerp(to, from, colliders->meet * BARE_SHORTENING[part]), radius);
        collider->gives_way = true;
        collider->capsule.flat = glms_vec3_scale(palm, sqrtf(flatness * radius));
        points_set(&colliders->moved[index / LANES], index % LANES, points_at(&travel, part + 1));
    }
}

void colliders_mirror(Colliders *colliders)
{
    for (int group = 0; group < COLLIDER_GROUPS; group++)
        colliders->moved[group].x *= -1;
    for (Collider *collider = colliders->items; collider < colliders->items + colliders->count; collider++) {
        switch (collider->shape) {
        case COLLIDER_BOX:
            collider->box.rotation = rotation_on(SIDE_RIGHT, collider->box.rotation);
            collider->box.centre.x *= -1;
            break;
        case COLLIDER_CAPSULE:
            collider->capsule.from.x *= -1;
            collider->capsule.to.x *= -1;
            collider->capsule.flat.x *= -1;
            break;
        case COLLIDER_PLANE:
            collider->plane.point.x *= -1;
            collider->plane.normal.x *= -1;
        }
    }
}
