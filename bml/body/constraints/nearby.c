#include "bml/body/constraints/nearby.h"

#include "bml/body/anatomy/avoidance.h"

/* Metres that the chest may move before the list is made again. */
static const float STRAY = 0.25F;

/* Metres on the reference build: from a wrist or elbow to what may stop it within a few steps; and a depth in a prop
 * from which there is no easing out, as when one is put where the character stands. */
static const float IN_RANGE = 0.42F, ENGULFED = 0.07F;

static const float MOST_ROUNDING = 0.012F;

static void list_props(Nearby *nearby, const Inputs *in)
{
    float range = in->figure->landmarks[LANDMARK_SHOULDER].x + 1.6F * in->figure->arm_length + STRAY;
    float distances[MOST_NEARBY];
    nearby->version = in->props->version;
    nearby->centre = nearby->chest.position;
    nearby->count = 0;
    for (size_t i = 0; i < in->props->count; i++) {
        const Prop *prop = in->props->items[i];
        if (prop->holder != NULL || glms_vec3_distance(prop->at.position, nearby->centre) > prop->radius + range)
            continue;
        float distance = prop_distance(prop, nearby->centre, NULL);
        int at = nearby->count;
        for (int k = 0; nearby->count == MOST_NEARBY && k < MOST_NEARBY; k++)
            at = distances[k] > (at < MOST_NEARBY ? distances[at] : distance) ? k : at;
        if (distance > range || at == MOST_NEARBY)
            continue;
        nearby->count += at == nearby->count;
        nearby->props[at] = prop;
        distances[at] = distance;
    }
}

void nearby_update(Nearby *nearby, const Inputs *in)
{
    Placement chest = in->placed.trunk[JOINT_UPPER_CHEST];
    bool leapt = glms_vec3_distance(chest.position, nearby->chest.position) > STRAY || nearby->version == 0;
    nearby->chest_before = leapt ? chest : nearby->chest;
    nearby->chest = chest;
    if (nearby->version != in->props->version || glms_vec3_distance(chest.position, nearby->centre) > STRAY)
        list_props(nearby, in);
}

typedef struct {
    const Nearby *nearby;
    Side side;
    vec3s wrist, elbow; /* in the scene */
    float scale;
    Colliders *colliders;
} Gathering;

static float box_gap(Placement box, vec3s half, vec3s point)
{
    vec3s beyond = glms_vec3_sub(glms_vec3_abs(placement_local(box, point)), half);
    float inside = glms_vec3_max(beyond);
    return inside < 0 ? inside : glms_vec3_norm(glms_vec3_maxv(beyond, xyz(0, 0, 0)));
}

static void add_box(const Gathering *gathering, Placement box, vec3s size, float rounding, bool is_carried)
{
    Colliders *colliders = gathering->colliders;
    vec3s half = glms_vec3_scale(size, 0.5F);
    float gap = glm_min(box_gap(box, half, gathering->wrist), box_gap(box, half, gathering->elbow));
    if (gap > IN_RANGE * gathering->scale || gap < -ENGULFED * gathering->scale || colliders->count == MOST_COLLIDERS)
        return;
    const Nearby *nearby = gathering->nearby;
    Side side = gathering->side;
    /* A point that is deep in a box is pushed out by its +Z face, so that is made the one towards the body. */
    int quarters = (int)lroundf(yaw_of(placement_local(box, nearby->chest.position)) / GLM_PI_2f);
    box.rotation = glms_quat_mul(box.rotation, rotation_yaw((float)quarters * GLM_PI_2f));
    half = quarters % 2 != 0 ? xyz(half.z, half.y, half.x) : half;
    int index = colliders->count++;
    rounding = glm_min(rounding, glms_vec3_min(half));
    colliders->items[index] = (Collider){
        .shape = COLLIDER_BOX,
        .stops_elbow = true,
        .turned = true,
        .radius = rounding - nearby->slack[side],
        .box = {rotation_on(side, glms_quat_mul(rotation_inverse(nearby->chest.rotation), box.rotation)),
                point_on(side, placement_local(nearby->chest, box.position)), glms_vec3_subs(half, rounding)}};
    /* What stands still in the scene moves as the arm sees it. */
    vec3s moved_by = glms_vec3_sub(placement_local(nearby->chest, gathering->wrist),
                                   placement_local(nearby->chest_before, gathering->wrist));
    points_set(&colliders->moved[index / LANES], index % LANES, is_carried ? xyz(0, 0, 0) : point_on(side, moved_by));
}

static void add_prop(const Gathering *gathering, const Prop *prop)
{
    PropBox parts[MOST_PROP_PARTS];
    /* Legs are left out, since a hand that got behind one would be hooked there. */
    int count = prop_parts(prop, parts) > 0 ? 1 + (prop->shape == PROP_CHAIR) : 0;
    for (int i = 0; i < count; i++)
        add_box(gathering, placement_child(prop->at, parts[i].centre, GLMS_QUAT_IDENTITY), parts[i].size, MOST_ROUNDING,
                false);
    if (count > 0)
        return;
    Placement box = prop->at;
    /* A round prop is a box that turns its face to the hand. */
    if (prop->shape == PROP_CYLINDER && fabsf(prop->size.x - prop->size.z) < 0.1F * prop->size.x)
        box.rotation = glms_quat_mul(box.rotation, rotation_yaw(yaw_of(placement_local(box, gathering->wrist))));
    add_box(gathering, box, prop->size, prop->shape == PROP_SPHERE ? INFINITY : MOST_ROUNDING, prop->holder != NULL);
}

bool nearby_colliders(const Nearby *nearby, const Inputs *in, Side side, const Probes *probes, Colliders *colliders)
{
    const Prop *carried = nearby->held[!side];
    if (nearby->count == 0 && carried == NULL)
        return false;
    Gathering gathering = {nearby,
                           side,
                           placement_point(nearby->chest, point_on(side, probe_at(probes, PROBE_WRIST))),
                           placement_point(nearby->chest, point_on(side, probe_at(probes, PROBE_ELBOW))),
                           in->figure->hand_scale,
                           colliders};
    colliders->count = 0;
    colliders->touch = glm_clamp_zo(in->layers.arms[side].key.at[ARM_TOUCH]);
    colliders->meet = 0;
    colliders->of_props = true;
    for (int group = 0; group < COLLIDER_GROUPS; group++) {
        colliders->boldness[group] = lanes_of(1);
        colliders->moved[group] = points_of(xyz(0, 0, 0));
    }
    if (carried != NULL && carried != nearby->spared[side] && carried != nearby->held[side])
        add_prop(&gathering, carried);
    for (int i = 0; i < nearby->count; i++)
        if (nearby->props[i] != nearby->spared[side])
            add_prop(&gathering, nearby->props[i]);
    return colliders->count > 0;
}

static float lowest_of_hand(const Probes *probes, vec3s up)
{
    float lowest = INFINITY;
    for (int probe = PROBE_WRIST; probe < PROBE_COUNT; probe++)
        lowest = glm_min(lowest, glms_vec3_dot(probe_at(probes, probe), up));
    return lowest;
}

bool nearby_catches(const Figure *figure, vec3s up, const Colliders *colliders, const Probes *meant,
                    const Probes *probes)
{
    const unsigned OF_HAND = (1U << PROBE_COUNT) - (1U << PROBE_WRIST);
    float wanted = lowest_of_hand(meant, up), lowest = lowest_of_hand(probes, up), near = 0.03F * figure->hand_scale;
    for (int i = 0; i < colliders->count && wanted > lowest; i++) {
        const Collider *box = &colliders->items[i];
        float top = glms_vec3_dot(box->box.centre, up) + box->box.core.y + box->radius;
        if (wanted > top - near && lowest < top &&
            arm_nearest_gap(figure, probes, OF_HAND, colliders, 1U << i).distance < near)
            return true;
    }
    return false;
}
