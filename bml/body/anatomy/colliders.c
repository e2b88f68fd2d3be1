#include "bml/body/anatomy/colliders.h"

#include "bml/math/hot.h"

/* Metres on the reference build, of the forearm, palm and fingers. */
static const Lanes ARM_RADII = {0.04F, 0.036F, 0.028F};

/* Hands are flat: the share of each radius that is lacking towards the palm, so that two can meet. */
static const Lanes FLATNESS = {0.18F, 0.45F, 0.65F};

/* The same with no margin, for an arm that is to be touched. */
static const Lanes BARE_RADII = {0.035F, 0.026F, 0.013F}, BARE_FLATNESS = {0.24F, 0.65F, 0.55F};

/* The share of each part's length by which its round end would stand out past the knuckles or fingertips. */
static const Lanes BARE_SHORTENING = {0, 0.12F, 0.05F};

HOT void colliders_of_trunk(const Figure *figure, Placement hips, vec3s skull, vec3s hip, vec3s knee,
                            Colliders *colliders)
{
    const RoundedBox *ribs = &figure->ribs, *pelvis = &figure->pelvis;
    for (int group = 0; group < COLLIDER_GROUPS; group++) {
        colliders->boldness[group] = lanes_of(1);
        colliders->moved[group] = points_of(xyz(0, 0, 0));
    }
    colliders->count = THIGH + 1;
    colliders->of_props = false;
    colliders->steps = 1;
    colliders->touch = colliders->meet = 0;
    colliders->items[RIBS] = (Collider){.shape = COLLIDER_BOX,
                                        .stops_elbow = true,
                                        .radius = ribs->rounding,
                                        .box = {.centre = ribs->centre, .core = ribs->core}};
    colliders->items[PELVIS] = (Collider){.shape = COLLIDER_BOX,
                                          .turned = true,
                                          .radius = pelvis->rounding,
                                          .box = {hips.rotation, placement_point(hips, pelvis->centre), pelvis->core}};
    collider_set_capsule(&colliders->items[SKULL], skull, skull, figure->skull_radius);
    collider_set_capsule(&colliders->items[THIGH], hip, knee, figure->thigh_radius);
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

/* From the end of one part of the arm to the next, in lanes by part. */
LANE_INLINE Points next_along(Points a)
{
    return (Points){
        {a.x[1], a.x[2], a.x[3], a.x[3]}, {a.y[1], a.y[2], a.y[3], a.y[3]}, {a.z[1], a.z[2], a.z[3], a.z[3]}};
}

HOT void colliders_add_arm(Colliders *colliders, const Figure *figure, const Probes *probes, const Probes *before)
{
    Points from = arm_line(probes), to = next_along(from), travel = points_sub(to, next_along(arm_line(before)));
    vec3s across = glms_vec3_sub(probe_at(probes, PROBE_LITTLE_KNUCKLE), probe_at(probes, PROBE_INDEX_KNUCKLE));
    vec3s palm = glms_vec3_cross(point_on(SIDE_RIGHT, across), glms_vec3_sub(points_at(&to, 1), points_at(&from, 1)));
    float meet = colliders->meet;
    Lanes radius = (ARM_RADII + (BARE_RADII - ARM_RADII) * meet) * figure->hand_scale;
    Lanes flatness = FLATNESS + (BARE_FLATNESS - FLATNESS) * meet;
    Points flat = points_scale(points_of(palm), lanes_sqrt(flatness * radius / (glms_vec3_norm2(palm) + 1e-30F)));
    to = points_add(to, points_scale(points_sub(from, to), meet * BARE_SHORTENING));
#pragma GCC unroll 3
    for (int part = 0; part < ARM_COLLIDERS; part++) {
        int index = BODY_COLLIDERS + part;
        Collider *collider = &colliders->items[index];
        collider_set_capsule(collider, points_at(&from, part), points_at(&to, part), radius[part]);
        collider->gives_way = true;
        collider->capsule.flat = points_at(&flat, part);
        points_set(&colliders->moved[index / LANES], index % LANES, points_at(&travel, part));
    }
    colliders->count = BODY_COLLIDERS + ARM_COLLIDERS;
}

void colliders_mirror(Colliders *colliders)
{
    Collider *items = colliders->items;
    for (int group = 0; group < COLLIDER_GROUPS; group++)
        colliders->moved[group].x *= -1;
    items[PELVIS].box.rotation = rotation_on(SIDE_RIGHT, items[PELVIS].box.rotation);
    items[PELVIS].box.centre.x *= -1;
#pragma GCC unroll 4
    for (int index = SKULL; index <= LAP; index++) {
        items[index].capsule.from.x *= -1;
        items[index].capsule.to.x *= -1;
    }
    items[FLOOR].plane.point.x *= -1;
    items[FLOOR].plane.normal.x *= -1;
}
