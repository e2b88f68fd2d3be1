/* The turn by which an arm gives way to what it would run into, and which fades once it is clear. */
#include "bml/body/state.h"

/* The most that a dodge adds: radians a second squared, and metres a second squared at the hand. */
static const float DODGE_ACCELERATION = 130, DODGE_HAND_ACCELERATION = 60;
static const float DODGE_RETURN = 9;

static vec3s for_arm(const Body *body, Side side, vec3s point)
{
    return point_on(side, placement_local(body->trunk[JOINT_UPPER_CHEST], point));
}

static void find_obstacles(Body *body, Side side, Obstacles *obstacles)
{
    const Figure *figure = &body->figure;
    Placement chest = body->trunk[JOINT_UPPER_CHEST], hips = body->trunk[JOINT_HIPS];
    versors to_chest = rotation_inverse(chest.rotation);
    obstacles->hips =
        (Placement){rotation_on(side, glms_quat_mul(to_chest, hips.rotation)), for_arm(body, side, hips.position)};
    obstacles->skull = for_arm(body, side, placement_point(body->trunk[JOINT_HEAD], figure->skull));
    obstacles->up = point_on(side, rotation_apply(to_chest, xyz(0, 1, 0)));
    obstacles->folded = 1 - body->posture.upright;
    float height = chest.position.y - body->legs.position.y;
    obstacles->floor = glms_vec3_scale(obstacles->up, -height);

    /* The floor's mark only rises and falls. */
    vec3s marks[OTHER_ARM] = {[SKULL] = obstacles->skull, [FLOOR] = xyz(0, -height, 0)};
    for (Side leg = 0; leg < SIDE_COUNT; leg++) {
        vec3s hip =
            placement_point(obstacles->hips, skeleton_offset(&figure->skeleton, joint_on(leg, JOINT_UPPER_LEG)));
        obstacles->thighs[leg] = (Capsule){hip, for_arm(body, side, body->knees[side ^ leg]), figure->thigh_radius};
        marks[THIGH + leg] = glms_vec3_lerp(hip, obstacles->thighs[leg].to, 0.7F);
    }
    marks[LAP] = glms_vec3_center(marks[THIGH], marks[OTHER_THIGH]);
    obstacles->thighs[LAP - THIGH] = (Capsule){obstacles->hips.position, marks[LAP], figure->thigh_radius};
    Arm *arm = &body->arms[side];
    for (int i = 0; i < OTHER_ARM; i++) {
        obstacles->moved[i] = body->begun ? glms_vec3_sub(marks[i], arm->marks[i]) : xyz(0, 0, 0);
        arm->marks[i] = marks[i];
    }
    obstacles->moved[FLOOR] = glms_vec3_scale(obstacles->up, obstacles->moved[FLOOR].y);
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
    Dodge pull = {.bend = 0};
    change_dodge(&pull, arm->dodge, -DODGE_RETURN * DODGE_RETURN);
    change_dodge(&pull, arm->dodge_speed, -2 * DODGE_RETURN);
    float size = dodge_size(pull);
    change_dodge(&arm->dodge_speed, pull, TICK * glm_min(1, 0.4F * DODGE_ACCELERATION / (size + 1e-9F)));
    change_dodge(&arm->dodge, arm->dodge_speed, TICK);
    if (size + dodge_size(arm->dodge) < 1e-5F)
        arm->dodge = arm->dodge_speed = (Dodge){0};
}

bool dodge_obstacles(Body *body, Side side, const ArmShape *shapes)
{
    Arm *arm = &body->arms[side];
    Obstacles obstacles;
    find_obstacles(body, side, &obstacles);
    obstacles_add_arm(&obstacles, &body->figure, shapes[!side].probes, body->arms[!side].probes);
    Dodge more = arm_avoid(&body->figure, &shapes[side], arm->probes, &obstacles, arm->room);
    float size = dodge_size(more);
    if (size == 0)
        return false;
    float top = glm_min(DODGE_ACCELERATION, DODGE_HAND_ACCELERATION / body->figure.arm_length);
    float share = glm_min(1, top * TICK * TICK / size);
    change_dodge(&arm->dodge, more, share);
    change_dodge(&arm->dodge_speed, more, share / TICK);
    return true;
}
