/* The turn by which an arm gives way to what it would run into, and which fades once it is clear. */
#include "bml/body/state.h"

#include "bml/math/hot.h"

/* The most that a dodge adds: radians a second squared, and metres a second squared at the hand. */
static const float DODGE_ACCELERATION = 130, DODGE_HAND_ACCELERATION = 60;
static const float DODGE_RETURN = 9;

/* As the left arm sees them. */
static void find_obstacles(Body *body, Obstacles *obstacles)
{
    enum { HIPS, CROWN, KNEE, OTHER_KNEE };
    const Figure *figure = &body->figure;
    const Placement *chest = &body->trunk[JOINT_UPPER_CHEST], *hips = &body->trunk[JOINT_HIPS];
    versors to_chest = rotation_inverse(chest->rotation), pelvis = glms_quat_mul(to_chest, hips->rotation);
    Points places = points_gather(hips->position, body->trunk[JOINT_HEAD].position, body->knees[SIDE_LEFT],
                                  body->knees[SIDE_RIGHT]);
    places = rotations_apply(rotations_of(to_chest), points_sub(places, points_of(chest->position)));
    versors head = glms_quat_mul(to_chest, body->trunk[JOINT_HEAD].rotation);
    /* The way up, and the ways to the skull and to each hip joint. */
    Points ways =
        rotations_apply(rotations_gather(to_chest.raw, head.raw, pelvis.raw, pelvis.raw),
                        points_gather(xyz(0, 1, 0), figure->skull, skeleton_offset(&figure->skeleton, JOINT_UPPER_LEG),
                                      skeleton_offset(&figure->skeleton, joint_on(SIDE_RIGHT, JOINT_UPPER_LEG))));

    float height = chest->position.y - body->legs.position.y;
    obstacles->present = (1U << (FLOOR + 1)) - 1;
    obstacles->hips = (Placement){pelvis, points_at(&places, HIPS)};
    obstacles->skull = glms_vec3_add(points_at(&places, CROWN), points_at(&ways, CROWN));
    obstacles->up = points_at(&ways, HIPS);
    obstacles->floor = glms_vec3_scale(obstacles->up, -height);
    obstacles->folded = 1 - body->posture.upright;
    vec3s thighs[SIDE_COUNT];
#pragma GCC unroll 2
    for (int leg = 0; leg < SIDE_COUNT; leg++) {
        vec3s hip = glms_vec3_add(obstacles->hips.position, points_at(&ways, KNEE + leg));
        obstacles->thighs[leg] = (Capsule){hip, points_at(&places, KNEE + leg), figure->thigh_radius};
        thighs[leg] = glms_vec3_lerp(hip, obstacles->thighs[leg].to, 0.7F);
    }
    vec3s lap = glms_vec3_center(thighs[SIDE_LEFT], thighs[SIDE_RIGHT]), none = xyz(0, 0, 0);
    obstacles->thighs[LAP - THIGH] = (Capsule){obstacles->hips.position, lap, figure->thigh_radius};

    /* The floor's mark only rises and falls. */
    Points marks[] = {points_gather(none, none, obstacles->skull, thighs[SIDE_LEFT]),
                      points_gather(thighs[SIDE_RIGHT], lap, xyz(0, -height, 0), none)};
    for (int group = 0; group < OTHER_ARM / LANES; group++) {
        obstacles->moved[group] = points_sub(marks[group], body->begun ? body->marks[group] : marks[group]);
        body->marks[group] = marks[group];
    }
    Points *low = &obstacles->moved[FLOOR / LANES];
    IntLanes is_floor = (IntLanes){0, 1, 2, 3} == FLOOR % LANES;
    Points risen = points_scale(points_of(obstacles->up), low->y);
    *low = (Points){lanes_select(is_floor, risen.x, low->x), lanes_select(is_floor, risen.y, low->y),
                    lanes_select(is_floor, risen.z, low->z)};
}

LANE_INLINE void swap_thighs(Lanes *high, Lanes *low)
{
    Lanes first = *high;
    (*high)[THIGH] = (*low)[OTHER_THIGH % LANES];
    (*low)[OTHER_THIGH % LANES] = first[THIGH];
}

static Capsule mirrored(const Capsule *capsule)
{
    return (Capsule){point_on(SIDE_RIGHT, capsule->from), point_on(SIDE_RIGHT, capsule->to), capsule->radius};
}

/* From what the left arm sees of the body to what the right one does. */
static void mirror_obstacles(Obstacles *obstacles)
{
    obstacles->hips.rotation = rotation_on(SIDE_RIGHT, obstacles->hips.rotation);
    obstacles->hips.position.x *= -1;
    obstacles->skull.x *= -1;
    obstacles->up.x *= -1;
    obstacles->floor.x *= -1;
    Capsule left = obstacles->thighs[SIDE_LEFT];
    obstacles->thighs[SIDE_LEFT] = mirrored(&obstacles->thighs[SIDE_RIGHT]);
    obstacles->thighs[SIDE_RIGHT] = mirrored(&left);
    obstacles->thighs[LAP - THIGH] = mirrored(&obstacles->thighs[LAP - THIGH]);
    Points *high = &obstacles->moved[0], *low = &obstacles->moved[1];
    high->x = -high->x;
    low->x = -low->x;
    swap_thighs(&high->x, &low->x);
    swap_thighs(&high->y, &low->y);
    swap_thighs(&high->z, &low->z);
}

static void change_dodge(Dodge *dodge, Dodge by, float factor)
{
    dodge->turn = moved(dodge->turn, by.turn, factor);
    dodge->bend += by.bend * factor;
}

static float dodge_size(Dodge dodge)
{
    return sqrtf(glms_vec3_norm2(dodge.turn) + dodge.bend * dodge.bend);
}

void dodge_relax(Arm *arm)
{
    if (!arm->dodging)
        return;
    Dodge pull = {.bend = 0};
    change_dodge(&pull, arm->dodge, -DODGE_RETURN * DODGE_RETURN);
    change_dodge(&pull, arm->dodge_speed, -2 * DODGE_RETURN);
    float size = dodge_size(pull);
    change_dodge(&arm->dodge_speed, pull, TICK * glm_min(1, 0.4F * DODGE_ACCELERATION / (size + 1e-9F)));
    change_dodge(&arm->dodge, arm->dodge_speed, TICK);
    arm->dodging = size + dodge_size(arm->dodge) >= 1e-5F;
    if (!arm->dodging)
        arm->dodge = arm->dodge_speed = (Dodge){0};
}

static bool dodge(Body *body, Side side, const ArmShape *shapes, Obstacles *obstacles)
{
    Arm *arm = &body->arms[side];
    obstacles_add_arm(obstacles, &shapes[!side].probes, &body->arms[!side].probes);
    Dodge more = arm_avoid(&body->figure, &shapes[side], &arm->probes, obstacles, &arm->room);
    float size = dodge_size(more);
    if (size == 0)
        return false;
    float top = glm_min(DODGE_ACCELERATION, DODGE_HAND_ACCELERATION / body->figure.arm_length);
    float share = glm_min(1, top * TICK * TICK / size);
    change_dodge(&arm->dodge, more, share);
    change_dodge(&arm->dodge_speed, more, share / TICK);
    return arm->dodging = true;
}

HOT void dodge_obstacles(Body *body, const ArmShape *shapes, bool *dodged)
{
    Obstacles obstacles;
    find_obstacles(body, &obstacles);
    dodged[SIDE_LEFT] = dodge(body, SIDE_LEFT, shapes, &obstacles);
    mirror_obstacles(&obstacles);
    dodged[SIDE_RIGHT] = dodge(body, SIDE_RIGHT, shapes, &obstacles);
}
