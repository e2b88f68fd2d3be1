/* Keeps an arm out of the body and the other arm. It limits the speed of approach, so that contact is never a jolt. */
#include "bml/body/arm.h"

/* Metres on the reference build, with a little to spare. */
static const float PROBE_RADII[PROBE_COUNT] = {0.03F,  0.043F, 0.04F,  0.02F,  0.02F,
                                               0.016F, 0.014F, 0.013F, 0.013F, 0.013F};
static const float OTHER_RADII[] = {0.04F, 0.036F, 0.028F};

/* Hands are flat: the share of each radius that is lacking towards the palm, so that two can meet. */
static const float FLATNESS[] = {0.18F, 0.45F, 0.65F};

/* Metres a step that are allowed for motion that is not measured, such as that of the pelvis. */
static const float UNSEEN_MOTION = 0.002F;

static const float BRAKING = 16, FINAL_APPROACH = 0.5F; /* m/s^2 and m/s */
static const float EXIT_RATE = 20, FASTEST_EXIT = 0.7F; /* 1/s and m/s */

typedef struct {
    float distance;
    vec3s normal;
} Gap;

/* The share of its braking that an arm counts on near the legs and floor of a body that is down, which may lurch. */
static const float WARY = 0.3F;

/* Metres a step to spare, below which a probe may be pushed into an obstacle by dodging another. */
static const float NEARLY_TOO_FAST = 0.015F;
enum { ROUNDS = 6 };

/* A probe that closes on an obstacle: by how much too fast, and how a dodge moves it away. */
typedef struct {
    float excess;
    Dodge way;
    float softness, push;
} Contact;

typedef struct {
    const Figure *figure;
    const ArmShape *shape;
    const vec3s *before;
    bool needed;
    int count;
    Contact *contacts;
} Avoidance;

static inline Gap gap_along(vec3s away, float radius)
{
    float length = glms_vec3_norm(away);
    return (Gap){length - radius, length > 1e-6F ? glms_vec3_scale(away, 1 / length) : xyz(0, 0, 1)};
}

static inline Gap slab_gap(const Slab *slab, vec3s point)
{
    vec3s p = glms_vec3_sub(point, slab->centre), core = slab->core;
    return gap_along(xyz(p.x - within(p.x, core.x), p.y - within(p.y, core.y), p.z - within(p.z, core.z)),
                     slab->rounding);
}

static Gap capsule_gap(const Capsule *capsule, vec3s point)
{
    vec3s axis = glms_vec3_sub(capsule->to, capsule->from), p = glms_vec3_sub(point, capsule->from);
    float share = glm_clamp_zo(glms_vec3_dot(p, axis) / (glms_vec3_norm2(axis) + 1e-9F));
    return gap_along(moved(p, axis, -share), capsule->radius);
}

float torso_clearance(const Figure *figure, vec3s point)
{
    return slab_gap(&figure->ribs, point).distance;
}

Obstacles obstacles_upright(const Figure *figure)
{
    vec3s hip = glms_vec3_add(figure->upright_hips, skeleton_offset(&figure->skeleton, JOINT_UPPER_LEG));
    return (Obstacles){.count = THIGH + 1,
                       .hips = {GLMS_QUAT_IDENTITY_INIT, figure->upright_hips},
                       .skull = glms_vec3_add(figure->upright_head, figure->skull),
                       .thighs = {{hip, moved(hip, figure->leg.along, figure->leg.upper), figure->thigh_radius}}};
}

static void arm_line(const vec3s *probes, vec3s *line)
{
    line[0] = probes[PROBE_ELBOW];
    line[1] = probes[PROBE_WRIST];
    line[2] = glms_vec3_center(probes[PROBE_INDEX_KNUCKLE], probes[PROBE_LITTLE_KNUCKLE]);
    line[3] = glms_vec3_center(probes[PROBE_INDEX_TIP], probes[PROBE_MIDDLE_TIP]);
    for (int i = 0; i < 4; i++)
        line[i] = point_on(SIDE_RIGHT, line[i]);
}

void obstacles_add_arm(Obstacles *obstacles, const Figure *figure, const vec3s *probes, const vec3s *before)
{
    vec3s now[4], then[4];
    arm_line(probes, now);
    arm_line(before, then);
    obstacles->count = OBSTACLE_COUNT;
    vec3s across = point_on(SIDE_RIGHT, glms_vec3_sub(probes[PROBE_LITTLE_KNUCKLE], probes[PROBE_INDEX_KNUCKLE]));
    obstacles->other_palm = glms_vec3_normalize(glms_vec3_cross(across, glms_vec3_sub(now[2], now[1])));
    for (int i = 0; i < 3; i++) {
        obstacles->other[i] = (Capsule){now[i], now[i + 1], OTHER_RADII[i] * figure->hand_scale};
        obstacles->moved[OTHER_ARM + i] = glms_vec3_sub(now[i + 1], then[i + 1]);
    }
}

/* The distance that may be closed in one step; negative from inside. */
static float allowed_approach(float distance, float scale, float boldness)
{
    if (distance < 0)
        return glm_max(distance * EXIT_RATE, -FASTEST_EXIT * scale) * TICK;
    float least = FINAL_APPROACH * scale;
    return (sqrtf(2 * BRAKING * boldness * scale * distance + least * least) - least) * TICK;
}

/* Takes `share` of the correction, where the obstacle takes the rest. */
static void keep_off(Avoidance *avoidance, int probe, Gap gap, vec3s obstacle_moved, float share, float boldness)
{
    const ArmShape *shape = avoidance->shape;
    float scale = avoidance->figure->hand_scale;
    vec3s point = shape->probes[probe];
    float closed =
        -glms_vec3_dot(gap.normal, glms_vec3_sub(glms_vec3_sub(point, avoidance->before[probe]), obstacle_moved));
    float excess = closed - allowed_approach(gap.distance + closed, scale, boldness);
    if (excess <= -NEARLY_TOO_FAST * scale)
        return;

    vec3s from_elbow = glms_vec3_sub(point, shape->probes[PROBE_ELBOW]);
    Dodge way = {glms_vec3_cross(glms_vec3_sub(point, shape->shoulder), gap.normal),
                 glms_vec3_dot(glms_vec3_cross(shape->hinge, from_elbow), gap.normal)};
    avoidance->needed |= excess > 0;
    /* The other arm is the softer, so that the body wins where both cannot be kept clear of. */
    avoidance->contacts[avoidance->count++] =
        (Contact){share * excess, way, (share < 1 ? 0.005F : 0.003F) * scale * scale, 0};
}

/* The least dodge that satisfies all contacts together, so that getting off one obstacle is not into another. */
static Dodge resolve(const Avoidance *avoidance)
{
    Dodge dodge = {.bend = 0};
    for (int round = 0; avoidance->needed && round < ROUNDS; round++) {
        float largest = 0;
        for (Contact *contact = avoidance->contacts; contact < avoidance->contacts + avoidance->count; contact++) {
            Dodge way = contact->way;
            float left = contact->excess - glms_vec3_dot(way.turn, dodge.turn) - way.bend * dodge.bend -
                         contact->softness * contact->push;
            float more = left / (glms_vec3_norm2(way.turn) + way.bend * way.bend + contact->softness);
            more = glm_max(more, -contact->push);
            contact->push += more;
            dodge = (Dodge){moved(dodge.turn, way.turn, more), dodge.bend + way.bend * more};
            largest = glm_max(largest, fabsf(more));
        }
        if (largest < 1e-3F)
            break;
    }
    return dodge;
}

static Gap gap_to(const Figure *figure, const Obstacles *obstacles, int obstacle, vec3s point)
{
    switch (obstacle) {
    case RIBS:
        return slab_gap(&figure->ribs, point);
    case PELVIS: {
        Gap gap = slab_gap(&figure->pelvis, placement_local(obstacles->hips, point));
        return (Gap){gap.distance, rotation_apply(obstacles->hips.rotation, gap.normal)};
    }
    case SKULL:
        return gap_along(glms_vec3_sub(point, obstacles->skull), figure->skull_radius);
    case THIGH:
    case OTHER_THIGH:
    case LAP:
        return capsule_gap(&obstacles->thighs[obstacle - THIGH], point);
    case FLOOR:
        return (Gap){glms_vec3_dot(glms_vec3_sub(point, obstacles->floor), obstacles->up), obstacles->up};
    default: {
        const Capsule *part = &obstacles->other[obstacle - OTHER_ARM];
        Gap gap = capsule_gap(part, point);
        float facing = glm_max(glms_vec3_dot(gap.normal, obstacles->other_palm), 0);
        return (Gap){gap.distance + FLATNESS[obstacle - OTHER_ARM] * part->radius * facing * facing, gap.normal};
    }
    }
}

Dodge arm_avoid(const Figure *figure, const ArmShape *shape, const vec3s *before, const Obstacles *obstacles,
                float *room)
{
    Contact contacts[OBSTACLE_COUNT * PROBE_COUNT];
    Avoidance avoidance = {.figure = figure, .shape = shape, .before = before, .contacts = contacts};
    float scale = figure->hand_scale, travel = 0;
    for (int probe = 0; probe < PROBE_COUNT; probe++)
        travel = glm_max(travel, glms_vec3_distance2(shape->probes[probe], before[probe]));
    travel = sqrtf(travel) + UNSEEN_MOTION * scale;

    /* The body comes last, so that it wins over the other arm. */
    for (int obstacle = obstacles->count - 1; obstacle >= 0; obstacle--) {
        vec3s motion = obstacles->moved[obstacle];
        float closing = travel + 1.5F * glms_vec3_norm(motion);
        room[obstacle] -= closing;
        float boldness =
            obstacle == PELVIS || (obstacle >= THIGH && obstacle <= FLOOR) ? glm_lerp(1, WARY, obstacles->folded) : 1;
        if (allowed_approach(room[obstacle], scale, boldness) > closing)
            continue;
        room[obstacle] = INFINITY;
        for (int probe = obstacle == RIBS || obstacle == FLOOR ? PROBE_ELBOW : PROBE_FOREARM; probe < PROBE_COUNT;
             probe++) {
            Gap gap = gap_to(figure, obstacles, obstacle, shape->probes[probe]);
            gap.distance -= PROBE_RADII[probe] * scale;
            room[obstacle] = glm_min(room[obstacle], gap.distance);
            keep_off(&avoidance, probe, gap, motion, obstacle >= OTHER_ARM ? 0.6F : 1, boldness);
        }
    }
    return resolve(&avoidance);
}
