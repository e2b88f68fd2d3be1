/* Keeps an arm out of the body and the other arm. It limits the speed of approach, so that contact is never a jolt. */
#include "bml/body/arm.h"

#include "bml/math/hot.h"

/* Metres on the reference build, with a little to spare. */
static const Lanes PROBE_RADII[PROBE_GROUPS] = {
    {0.03F, 0.043F, 0.04F, 0.04F}, {0.02F, 0.02F, 0.016F, 0.016F}, {0.014F, 0.013F, 0.013F, 0.013F}};
static const float OTHER_RADII[] = {0.04F, 0.036F, 0.028F};

/* Hands are flat: the share of each radius that is lacking towards the palm, so that two can meet. */
static const float FLATNESS[] = {0.18F, 0.45F, 0.65F};

/* Metres a step that are allowed for motion that is not measured, such as that of the pelvis. */
static const float UNSEEN_MOTION = 0.002F;

static const float BRAKING = 16, FINAL_APPROACH = 0.5F; /* m/s^2 and m/s */
static const float EXIT_RATE = 20, FASTEST_EXIT = 0.7F; /* 1/s and m/s */

/* From an obstacle to a group of probes: the distance, and a vector of that `length` that points away from it. */
typedef struct {
    Lanes distance, length;
    Points away;
} Gaps;

/* The share of its braking that an arm counts on near the legs and floor of a body that is down, which may lurch. */
static const float WARY = 0.3F;

/* Metres a step to spare, below which a probe may be pushed into an obstacle by dodging another. */
static const float NEARLY_TOO_FAST = 0.015F;
enum { ROUNDS = 6 };

static const float FAR_AWAY = 1e6F;

/* A probe that closes on an obstacle: by how much too fast, and how a dodge moves it away. */
typedef struct {
    Lanes way; /* the turn, and then the bend */
    float excess, softness, yield, push;
} Contact;

typedef struct {
    const Figure *figure;
    const ArmShape *shape;
    const Obstacles *obstacles;
    Points travel[PROBE_GROUPS]; /* of the probes, since the last step */
    Lanes boldness[OBSTACLE_GROUPS];
    int count;
    Contact *contacts;
} Avoidance;

LANE_INLINE Gaps gaps_along(Points away, float radius)
{
    Lanes length = lanes_sqrt(points_dot(away, away));
    return (Gaps){length - radius, length, away};
}

LANE_INLINE Gaps slab_gaps(const Slab *slab, Points points)
{
    Points p = points_sub(points, points_of(slab->centre)), core = points_of(slab->core);
    Points inside = {lanes_within(p.x, core.x), lanes_within(p.y, core.y), lanes_within(p.z, core.z)};
    return gaps_along(points_sub(p, inside), slab->rounding);
}

LANE_INLINE Gaps capsule_gaps(const Capsule *capsule, Points points)
{
    vec3s line = glms_vec3_sub(capsule->to, capsule->from);
    Points axis = points_of(line), p = points_sub(points, points_of(capsule->from));
    Lanes share = lanes_clamp(points_dot(p, axis) * (1 / (glms_vec3_norm2(line) + 1e-9F)), lanes_of(0), lanes_of(1));
    return gaps_along(points_sub(p, points_scale(axis, share)), capsule->radius);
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
    return slab_gaps(&figure->ribs, points_of(point)).distance[0];
}

Obstacles obstacles_upright(const Figure *figure)
{
    vec3s hip = glms_vec3_add(figure->upright_hips, skeleton_offset(&figure->skeleton, JOINT_UPPER_LEG));
    return (Obstacles){.present = 1U << RIBS | 1U << PELVIS | 1U << SKULL | 1U << THIGH,
                       .hips = {GLMS_QUAT_IDENTITY_INIT, figure->upright_hips},
                       .skull = glms_vec3_add(figure->upright_head, figure->skull),
                       .thighs = {{hip, moved(hip, figure->leg.along, figure->leg.upper), figure->thigh_radius}}};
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

LANE_INLINE Lanes far_ends(Lanes line)
{
    return (Lanes){line[1], line[2], line[3], line[3]};
}

HOT void obstacles_add_arm(Obstacles *obstacles, const Probes *probes, const Probes *before)
{
    obstacles->present |= 7U << OTHER_ARM;
    obstacles->other = arm_line(probes);
    obstacles->other_across = point_on(
        SIDE_RIGHT, glms_vec3_sub(probe_at(probes, PROBE_LITTLE_KNUCKLE), probe_at(probes, PROBE_INDEX_KNUCKLE)));
    Points moved = points_sub(obstacles->other, arm_line(before));
    obstacles->moved[OTHER_ARM / LANES] = (Points){far_ends(moved.x), far_ends(moved.y), far_ends(moved.z)};
}

static void other_arm_gaps(const Avoidance *avoidance, int part, Gaps *gaps)
{
    const Points *line = &avoidance->obstacles->other;
    Capsule capsule = {points_at(line, part), points_at(line, part + 1),
                       OTHER_RADII[part] * avoidance->figure->hand_scale};
    Points palm = points_unit(points_of(
        glms_vec3_cross(avoidance->obstacles->other_across, glms_vec3_sub(points_at(line, 2), points_at(line, 1)))));
    for (int group = 0; group < PROBE_GROUPS; group++) {
        gaps[group] = capsule_gaps(&capsule, avoidance->shape->probes.groups[group]);
        Lanes facing = lanes_max(points_dot(normals_of(&gaps[group]), palm), lanes_of(0));
        gaps[group].distance += FLATNESS[part] * capsule.radius * facing * facing;
    }
}

/* The vectors away from the pelvis are in its own frame. */
static void find_gaps(const Avoidance *avoidance, int obstacle, Gaps *restrict gaps)
{
    const Figure *figure = avoidance->figure;
    const Obstacles *obstacles = avoidance->obstacles;
    const Points *probes = avoidance->shape->probes.groups;
    switch (obstacle) {
    case RIBS:
        for (int group = 0; group < PROBE_GROUPS; group++)
            gaps[group] = slab_gaps(&figure->ribs, probes[group]);
        break;
    case PELVIS:
        for (int group = 0; group < PROBE_GROUPS; group++)
            gaps[group] = slab_gaps(&figure->pelvis,
                                    rotations_apply(rotations_of(rotation_inverse(obstacles->hips.rotation)),
                                                    points_sub(probes[group], points_of(obstacles->hips.position))));
        break;
    case SKULL:
        for (int group = 0; group < PROBE_GROUPS; group++)
            gaps[group] = gaps_along(points_sub(probes[group], points_of(obstacles->skull)), figure->skull_radius);
        break;
    case THIGH:
    case OTHER_THIGH:
    case LAP:
        for (int group = 0; group < PROBE_GROUPS; group++)
            gaps[group] = capsule_gaps(&obstacles->thighs[obstacle - THIGH], probes[group]);
        break;
    case FLOOR:
        for (int group = 0; group < PROBE_GROUPS; group++)
            gaps[group] =
                (Gaps){points_dot(points_sub(probes[group], points_of(obstacles->floor)), points_of(obstacles->up)),
                       lanes_of(1), points_of(obstacles->up)};
        break;
    default:
        other_arm_gaps(avoidance, obstacle - OTHER_ARM, gaps);
    }
#pragma GCC unroll 3
    for (int group = 0; group < PROBE_GROUPS; group++)
        gaps[group].distance -= PROBE_RADII[group] * figure->hand_scale;
    /* The elbow minds only these two. */
    if (obstacle != RIBS && obstacle != FLOOR)
        gaps[0].distance = lanes_max(gaps[0].distance, (Lanes){FAR_AWAY, -FAR_AWAY, -FAR_AWAY, -FAR_AWAY});
}

/* The distance that may be closed in one step; negative from inside. */
LANE_INLINE Lanes allowed_approach(Lanes distance, float scale, Lanes boldness)
{
    float least = FINAL_APPROACH * scale;
    Lanes braked =
        lanes_sqrt(2 * BRAKING * scale * boldness * lanes_max(distance, lanes_of(0)) + least * least) - least;
    return lanes_select(distance < 0, lanes_max(distance * EXIT_RATE, lanes_of(-FASTEST_EXIT * scale)), braked) * TICK;
}

/* By how much too fast each probe of a group closes on the obstacle. */
LANE_INLINE Lanes find_excess(const Avoidance *avoidance, int obstacle, const Gaps *gaps, int group, Points *normals)
{
    const Obstacles *obstacles = avoidance->obstacles;
    *normals = normals_of(&gaps[group]);
    if (obstacle == PELVIS)
        *normals = rotations_apply(rotations_of(obstacles->hips.rotation), *normals);
    Points moved = points_of(points_at(&obstacles->moved[obstacle / LANES], obstacle % LANES));
    Lanes closed = points_dot(*normals, points_sub(moved, avoidance->travel[group]));
    return closed - allowed_approach(gaps[group].distance + closed, avoidance->figure->hand_scale,
                                     lanes_of(avoidance->boldness[obstacle / LANES][obstacle % LANES]));
}

static bool closes_too_fast(const Avoidance *avoidance, int obstacle, const Gaps *gaps, float closing)
{
    Lanes boldness = lanes_of(avoidance->boldness[obstacle / LANES][obstacle % LANES]);
    for (int group = 0; group < PROBE_GROUPS; group++) {
        Points normals;
        Lanes allowed = allowed_approach(gaps[group].distance - closing, avoidance->figure->hand_scale, boldness);
        if (lanes_where(allowed <= closing) != 0 &&
            lanes_where(find_excess(avoidance, obstacle, gaps, group, &normals) > 0) != 0)
            return true;
    }
    return false;
}

static void add_contacts(Avoidance *avoidance, int obstacle, const Gaps *gaps)
{
    static const unsigned UNREPEATED[PROBE_GROUPS] = {7, 7, 15};
    const ArmShape *shape = avoidance->shape;
    float scale = avoidance->figure->hand_scale;
    /* The other arm takes its share of the correction. It is also the softer, so that the body wins where both cannot
     * be kept clear of. */
    float share = obstacle >= OTHER_ARM ? 0.6F : 1,
          softness = (obstacle >= OTHER_ARM ? 0.005F : 0.003F) * scale * scale;
    for (int group = 0; group < PROBE_GROUPS; group++) {
        Points normals, probes = shape->probes.groups[group];
        Lanes excess = find_excess(avoidance, obstacle, gaps, group, &normals);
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

/* The least dodge that satisfies all contacts together, so that getting off one obstacle is not into another. */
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

/* Takes from the room what the last step may have closed. Returns a bit for each obstacle that must be measured. */
LANE_INLINE unsigned use_up_room(Avoidance *avoidance, const Probes *before, Room *room, Lanes *closing)
{
    float scale = avoidance->figure->hand_scale;
    Lanes farthest = {0};
#pragma GCC unroll 3
    for (int group = 0; group < PROBE_GROUPS; group++) {
        Points travel = avoidance->travel[group] =
            points_sub(avoidance->shape->probes.groups[group], before->groups[group]);
        farthest = lanes_max(farthest, points_dot(travel, travel));
    }
    float travel = sqrtf(-lanes_least(-farthest)) + UNSEEN_MOTION * scale;
    unsigned near = 0;
#pragma GCC unroll 3
    for (int group = 0; group < OBSTACLE_GROUPS; group++) {
        IntLanes obstacle = (IntLanes){0, 1, 2, 3} + group * LANES;
        IntLanes low = (obstacle == (int32_t)PELVIS) | ((obstacle >= (int32_t)THIGH) & (obstacle <= (int32_t)FLOOR));
        Points motion = avoidance->obstacles->moved[group];
        avoidance->boldness[group] =
            lanes_select(low, lanes_of(glm_lerp(1, WARY, avoidance->obstacles->folded)), lanes_of(1));
        closing[group] = travel + 1.5F * lanes_sqrt(points_dot(motion, motion));
        room->beyond[group] -= closing[group];
        Lanes allowed = allowed_approach(room->beyond[group], scale, avoidance->boldness[group]);
        near |= lanes_where(~(allowed > closing[group])) << group * LANES;
    }
    return near & avoidance->obstacles->present;
}

HOT Dodge arm_avoid(const Figure *figure, const ArmShape *shape, const Probes *before, const Obstacles *obstacles,
                    Room *room)
{
    Contact contacts[OBSTACLE_COUNT * PROBE_COUNT];
    Avoidance avoidance;
    avoidance.figure = figure;
    avoidance.shape = shape;
    avoidance.obstacles = obstacles;
    Lanes closing[OBSTACLE_GROUPS];
    Gaps gaps[OBSTACLE_COUNT][PROBE_GROUPS];
    unsigned near = use_up_room(&avoidance, before, room, closing);
    bool needed = false;
    for (unsigned left = near; left != 0; left &= left - 1) {
        int obstacle = __builtin_ctz(left), group = obstacle / LANES, lane = obstacle % LANES;
        const Gaps *found = gaps[obstacle];
        find_gaps(&avoidance, obstacle, gaps[obstacle]);
        room->beyond[group][lane] =
            lanes_least(lanes_min(lanes_min(found[0].distance, found[1].distance), found[2].distance));
        needed = needed || closes_too_fast(&avoidance, obstacle, found, closing[group][lane]);
    }
    if (!needed)
        return (Dodge){.bend = 0};

    /* The body comes last, so that it wins over the other arm. */
    avoidance.count = 0;
    avoidance.contacts = contacts;
    for (int obstacle = OBSTACLE_COUNT - 1; obstacle >= 0; obstacle--)
        if ((near >> obstacle & 1) != 0)
            add_contacts(&avoidance, obstacle, gaps[obstacle]);
    return resolve(&avoidance);
}
