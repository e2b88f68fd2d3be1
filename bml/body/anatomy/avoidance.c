#include "bml/body/anatomy/avoidance.h"

#include "bml/math/hot.h"

/* Metres on the reference build, with a little to spare. */
static const Lanes PROBE_RADII[PROBE_GROUPS] = {
    {0.03F, 0.043F, 0.04F, 0.04F}, {0.02F, 0.02F, 0.016F, 0.022F}, {0.014F, 0.013F, 0.013F, 0.013F}};
/* The same with nothing to spare. */
static const Lanes BARE_RADII[PROBE_GROUPS] = {
    {0.03F, 0.035F, 0.021F, 0.021F}, {0.011F, 0.01F, 0.009F, 0.011F}, {0.009F, 0.007F, 0.009F, 0.01F}};

/* Metres a step that are allowed for motion that is not measured, such as that of the pelvis. */
static const float UNSEEN_MOTION = 0.002F;

/* The same for a change in the speed of an arm that is at rest. One that moves gets up to UNSEEN_MOTION. */
static const float LEAST_LEEWAY = 0.0004F;

static const float BRAKING = 16, FINAL_APPROACH = 0.5F; /* m/s^2 and m/s */
static const float EXIT_RATE = 20, FASTEST_EXIT = 0.7F; /* 1/s and m/s */

/* From a collider to a group of probes: the distance, and a vector of that `length` that points away from it. */
typedef struct {
    Lanes distance, length;
    Points away;
} Gaps;

/* Metres a step to spare, below which a probe may be pushed into a collider by dodging another. */
static const float NEARLY_TOO_FAST = 0.015F;
enum { ROUNDS = 6 };

static const float FAR_AWAY = 1e6F, NO_TOUCH = 1e-3F;

/* Metres outside a collider between which the exact place of the skin ceases to matter. */
static const float SKIN_NEAR = 0.05F, SKIN_FAR = 0.08F;

/* A probe that closes on a collider: by how much too fast, and how a dodge moves it away. */
typedef struct {
    Lanes way; /* the turn, and then the bend */
    float excess, softness, yield, push;
} Contact;

typedef struct {
    const Figure *figure;
    const ArmShape *shape;
    const Colliders *colliders;
    Points travel[PROBE_GROUPS]; /* of the probes, since the last check */
    float per_step;              /* the share of that which was in one step */
    float leeway;
    /* For each collider: twice the braking that the arm counts on, and the distance within which it may soon be too
     * fast. */
    Lanes braking[COLLIDER_GROUPS], range[COLLIDER_GROUPS];
    int count;
    Contact *contacts;
} Avoidance;

LANE_INLINE Gaps gaps_along(Points away, float radius)
{
    Lanes length = lanes_sqrt(points_dot(away, away));
    return (Gaps){length - radius, length, away};
}

/* From the centre of a box, along its own axes. */
LANE_INLINE Gaps box_gaps(vec3s half, float rounding, Points p)
{
    Points core = points_of(half);
    Points inside = {lanes_within(p.x, core.x), lanes_within(p.y, core.y), lanes_within(p.z, core.z)};
    return gaps_along(points_sub(p, inside), rounding);
}

LANE_INLINE Gaps capsule_gaps(vec3s from, vec3s to, float radius, Points points)
{
    vec3s line = glms_vec3_sub(to, from);
    Points axis = points_of(line), p = points_sub(points, points_of(from));
    Lanes share = lanes_clamp(points_dot(p, axis) * (1 / (glms_vec3_norm2(line) + 1e-9F)), lanes_of(0), lanes_of(1));
    return gaps_along(points_sub(p, points_scale(axis, share)), radius);
}

LANE_INLINE Points normals_of(const Gaps *gaps)
{
    IntLanes apart = gaps->length > 1e-6F;
    Points normals =
        points_scale(gaps->away, lanes_select(apart, 1 / lanes_max(gaps->length, lanes_of(1e-6F)), lanes_of(0)));
    normals.z = lanes_select(apart, normals.z, lanes_of(1));
    return normals;
}

float torso_clearance(const Figure *figure, vec3s point)
{
    const RoundedBox *ribs = &figure->ribs;
    return box_gaps(ribs->core, ribs->rounding, points_of(glms_vec3_sub(point, ribs->centre))).distance[0];
}

/* The vectors away from a turned box are in its own frame. */
LANE_INLINE Gaps gaps_from(const Collider *collider, Points probes)
{
    if (collider->shape == COLLIDER_PLANE) {
        Points normal = points_of(collider->plane.normal);
        return (Gaps){points_dot(points_sub(probes, points_of(collider->plane.point)), normal), lanes_of(1), normal};
    }
    if (collider->shape == COLLIDER_BOX) {
        Points local = points_sub(probes, points_of(collider->box.centre));
        if (collider->turned)
            local = rotations_apply(rotations_of(rotation_inverse(collider->box.rotation)), local);
        return box_gaps(collider->box.core, collider->radius, local);
    }
    Gaps gaps = capsule_gaps(collider->capsule.from, collider->capsule.to, collider->radius, probes);
    if (collider->gives_way) {
        Lanes facing = lanes_max(points_dot(normals_of(&gaps), points_of(collider->capsule.flat)), lanes_of(0));
        gaps.distance += facing * facing;
    }
    return gaps;
}

/* How far inside the colliders the skin is, by the nearest of its known points. */
static Lanes skin_depth(const Skin *skin, Points places)
{
    Lanes sum = {0}, total = {0};
    places.x = lanes_max(places.x, -places.x);
    for (int i = 0; i < skin->count; i++) {
        Points away = points_sub(places, points_of(skin->points[i]));
        Lanes square = points_dot(away, away) + 1e-6F, weight = 1 / (square * square * square);
        sum += weight * skin->depths[i];
        total += weight;
    }
    return skin->count > 0 ? sum / total : sum;
}

/* What a touch takes off the margins of a group of probes, and off that of the collider, which is `distance` away. */
static Lanes margin_given_up(const Figure *figure, const Colliders *colliders, int index, int group, Points probes,
                             Lanes distance)
{
    Lanes margin = (PROBE_RADII[group] - BARE_RADII[group]) * figure->hand_scale;
    if (colliders->of_props || index > SKULL)
        return margin;
    Lanes near =
        lanes_clamp((SKIN_FAR - distance / figure->hand_scale) / (SKIN_FAR - SKIN_NEAR), lanes_of(0), lanes_of(1));
    if (lanes_where(near > 0) == 0)
        return margin;
    if (index != SKULL)
        return margin + near * skin_depth(&figure->trunk_skin, probes);
    probes = points_sub(probes, points_of(colliders->items[SKULL].capsule.from));
    return margin + near * skin_depth(&figure->head_skin, probes);
}

static void find_gaps(const Figure *figure, const Probes *probes, const Colliders *colliders, int index,
                      Gaps *restrict gaps)
{
    const Collider *collider = &colliders->items[index];
#pragma GCC unroll 3
    for (int group = 0; group < PROBE_GROUPS; group++) {
        gaps[group] = gaps_from(collider, probes->groups[group]);
        gaps[group].distance -= PROBE_RADII[group] * figure->hand_scale;
    }
    if (!collider->stops_elbow)
        gaps[0].distance = lanes_max(gaps[0].distance, (Lanes){FAR_AWAY, -FAR_AWAY, -FAR_AWAY, -FAR_AWAY});
    float touch = collider->gives_way ? colliders->meet : colliders->touch;
    for (int group = 0; touch > NO_TOUCH && group < PROBE_GROUPS; group++)
        gaps[group].distance +=
            touch * margin_given_up(figure, colliders, index, group, probes->groups[group], gaps[group].distance);
}

Gap arm_nearest_gap(const Figure *figure, const Probes *probes, unsigned of_probes, const Colliders *colliders,
                    unsigned to_colliders)
{
    Gap nearest = {.distance = FAR_AWAY};
    for (int index = 0; index < colliders->count; index++) {
        if ((to_colliders >> index & 1) == 0)
            continue;
        Gaps gaps[PROBE_GROUPS];
        find_gaps(figure, probes, colliders, index, gaps);
        for (int probe = 0; probe < PROBE_COUNT; probe++) {
            const Gaps *found = &gaps[probe / LANES];
            if ((of_probes >> probe & 1) == 0 || found->distance[probe % LANES] >= nearest.distance)
                continue;
            Points normals = normals_of(found);
            nearest = (Gap){found->distance[probe % LANES], probe, points_at(&normals, probe % LANES)};
            if (colliders->items[index].turned)
                nearest.away = rotation_apply(colliders->items[index].box.rotation, nearest.away);
        }
    }
    return nearest;
}

/* An arm that means to touch slows down by itself, and would be late if it were braked as early as another. */
LANE_INLINE Lanes boldness_of(const Colliders *colliders, int group)
{
    static const Lanes TO_TOUCH[COLLIDER_GROUPS] = {{2, 2, 4, 0}};
    static const Lanes TO_MEET[COLLIDER_GROUPS] = {{0}, {0, 0, 0, 2}, {6, 6, 0, 0}};
    return colliders->boldness[group] * (1 + colliders->touch * TO_TOUCH[group] + colliders->meet * TO_MEET[group]);
}

/* The distance that may be closed in one step; negative from inside. */
LANE_INLINE Lanes allowed_approach(Lanes distance, float scale, float braking)
{
    float least = FINAL_APPROACH * scale;
    Lanes braked = lanes_sqrt(braking * lanes_max(distance, lanes_of(0)) + least * least) - least;
    return lanes_select(distance < 0, lanes_max(distance * EXIT_RATE, lanes_of(-FASTEST_EXIT * scale)), braked) * TICK;
}

/* Its inverse: the distance from which so much may be closed. */
LANE_INLINE Lanes braking_distance(Lanes closing, float scale, Lanes braking)
{
    Lanes speed = closing * (float)TICKS_PER_SECOND;
    return speed * (speed + 2 * FINAL_APPROACH * scale) / braking;
}

/* How far each probe of a group closes on the collider in a step. */
LANE_INLINE Lanes find_closing(const Avoidance *avoidance, int index, const Gaps *gaps, int group, Points *normals)
{
    const Colliders *colliders = avoidance->colliders;
    *normals = normals_of(&gaps[group]);
    if (colliders->items[index].turned)
        *normals = rotations_apply(rotations_of(colliders->items[index].box.rotation), *normals);
    Points moved = points_of(points_at(&colliders->moved[index / LANES], index % LANES));
    return points_dot(*normals, points_sub(moved, avoidance->travel[group])) * avoidance->per_step;
}

/* By how much that is too fast. */
LANE_INLINE Lanes excess_of(const Avoidance *avoidance, int index, Lanes distance, Lanes closing)
{
    return closing -
           allowed_approach(distance + closing, avoidance->figure->hand_scale, lane_at(avoidance->braking, index));
}

/* The steps before the arm may close on the collider too fast; negative if it does now. */
static float steps_to_spare(const Avoidance *avoidance, int index, const Gaps *gaps)
{
    float range = lane_at(avoidance->range, index), scale = avoidance->figure->hand_scale;
    Lanes steps = lanes_of(MOST_SPARE_STEPS), braking = lanes_of(lane_at(avoidance->braking, index));
    for (int group = 0; group < PROBE_GROUPS; group++) {
        Lanes distance = gaps[group].distance;
        if (lanes_where(distance <= range) == 0)
            continue;
        Points normals;
        Lanes closing = find_closing(avoidance, index, gaps, group, &normals);
        Lanes most = lanes_max(closing, lanes_of(0)) + avoidance->leeway;
        steps = lanes_min(steps, (distance - braking_distance(most, scale, braking)) / most);
        if (lanes_where(steps < 0) != 0 && lanes_where(excess_of(avoidance, index, distance, closing) > 0) != 0)
            return -1;
    }
    return glm_max(lanes_least(steps), 0);
}

static void add_contacts(Avoidance *avoidance, int index, const Gaps *gaps)
{
    static const unsigned UNREPEATED[PROBE_GROUPS] = {7, 15, 15};
    const ArmShape *shape = avoidance->shape;
    float scale = avoidance->figure->hand_scale;
    /* The other arm takes its share of the correction. It is also the softer, so that the body wins where both cannot
     * be kept clear of. */
    bool gives_way = avoidance->colliders->items[index].gives_way;
    float share = gives_way ? 0.6F : 1, softness = (gives_way ? 0.005F : 0.003F) * scale * scale;
    for (int group = 0; group < PROBE_GROUPS; group++) {
        Points normals, probes = shape->probes.groups[group];
        Lanes closing = find_closing(avoidance, index, gaps, group, &normals);
        Lanes excess = excess_of(avoidance, index, gaps[group].distance, closing);
        unsigned near = lanes_where(excess > -NEARLY_TOO_FAST * scale) & UNREPEATED[group];
        if (near == 0)
            continue;
        Points turn = points_cross(points_sub(probes, points_of(shape->shoulder)), normals);
        Points from_elbow = points_sub(probes, points_of(probe_at(&shape->probes, PROBE_ELBOW)));
        Lanes bend = points_dot(points_cross(points_of(shape->hinge), from_elbow), normals);
        Lanes yield = 1 / (points_dot(turn, turn) + bend * bend + softness);
        for (; near != 0; near &= near - 1) {
            int lane = __builtin_ctz(near);
            avoidance->contacts[avoidance->count++] = (Contact){
                {turn.x[lane], turn.y[lane], turn.z[lane], bend[lane]}, share * excess[lane], softness, yield[lane], 0};
        }
    }
}

/* The least dodge that satisfies all contacts together, so that getting off one collider is not into another. */
static Dodge resolve(const Avoidance *avoidance)
{
    Lanes dodge = {0};
    for (int round = 0; round < ROUNDS; round++) {
        float largest = 0;
        for (Contact *contact = avoidance->contacts; contact < avoidance->contacts + avoidance->count; contact++) {
            float left = contact->excess - contact->softness * contact->push - lanes_sum(contact->way * dodge);
            float more = glm_max(left * contact->yield, -contact->push);
            /* Most contacts never push, and the next need not wait for them. */
            if (more == 0)
                continue;
            contact->push += more;
            dodge += contact->way * more;
            largest = glm_max(largest, fabsf(more));
        }
        if (largest < 1e-3F)
            break;
    }
    return (Dodge){xyz(dodge[0], dodge[1], dodge[2]), dodge[3]};
}

/* Takes from the margins what may have been closed. Returns a bit for each collider that must be measured. */
LANE_INLINE unsigned use_up_margins(Avoidance *avoidance, const Probes *before, Margins *margins)
{
    float scale = avoidance->figure->hand_scale;
    Lanes farthest = {0};
#pragma GCC unroll 3
    for (int group = 0; group < PROBE_GROUPS; group++) {
        Points travel = avoidance->travel[group] =
            points_sub(avoidance->shape->probes.groups[group], before->groups[group]);
        farthest = lanes_max(farthest, points_dot(travel, travel));
    }
    float travel = sqrtf(-lanes_least(-farthest));
    avoidance->leeway = margins->leeway =
        glm_min(LEAST_LEEWAY * scale + travel * avoidance->per_step, UNSEEN_MOTION * scale);
    travel += UNSEEN_MOTION * scale * avoidance->colliders->steps;
    unsigned near = 0;
#pragma GCC unroll 3
    for (int group = 0; group < COLLIDER_GROUPS; group++) {
        Points motion = avoidance->colliders->moved[group];
        Lanes closed = travel + 1.5F * lanes_sqrt(points_dot(motion, motion)), closing = closed * avoidance->per_step;
        avoidance->braking[group] = 2 * BRAKING * scale * boldness_of(avoidance->colliders, group);
        avoidance->range[group] =
            braking_distance(closing, scale, avoidance->braking[group]) + closing * (float)MOST_SPARE_STEPS;
        margins->beyond[group] -= closed;
        near |= lanes_where(~(margins->beyond[group] > avoidance->range[group])) << group * LANES;
    }
    return near & ((1U << avoidance->colliders->count) - 1);
}

HOT Dodge arm_avoid(const Figure *figure, const ArmShape *shape, const Probes *before, const Colliders *colliders,
                    Margins *margins)
{
    Contact contacts[MOST_COLLIDERS * PROBE_COUNT];
    Avoidance avoidance;
    avoidance.figure = figure;
    avoidance.shape = shape;
    avoidance.colliders = colliders;
    avoidance.per_step = 1 / colliders->steps;
    Gaps gaps[MOST_COLLIDERS][PROBE_GROUPS];
    unsigned near = use_up_margins(&avoidance, before, margins);
    float spare = MOST_SPARE_STEPS;
    for (unsigned left = near; left != 0; left &= left - 1) {
        unsigned index = __builtin_ctz(left), group = index / LANES, lane = index % LANES;
        const Gaps *found = gaps[index];
        find_gaps(figure, &shape->probes, colliders, index, gaps[index]);
        float least = lanes_least(lanes_min(lanes_min(found[0].distance, found[1].distance), found[2].distance));
        margins->beyond[group][lane] = least;
        if (spare >= 0 && least <= avoidance.range[group][lane])
            spare = glm_min(spare, steps_to_spare(&avoidance, index, found));
    }
    margins->spare_steps = (int)glm_max(spare, 0);
    if (spare >= 0)
        return (Dodge){.bend = 0};

    /* The body comes last, so that it wins over the other arm. */
    avoidance.count = 0;
    avoidance.contacts = contacts;
    for (int index = colliders->count - 1; index >= 0; index--)
        if ((near >> index & 1) != 0)
            add_contacts(&avoidance, index, gaps[index]);
    return resolve(&avoidance);
}
