/* What every source of animation needs: to be laid over the others, and to take the body along. */
#include "bml/body/state.h"

#include <string.h>

/* Radians in a step beyond which a turn is a cut, which the head does not resist. */
static const float CUT = 0.3F;

void sheet_clear(Sheet *sheet)
{
    memset(sheet->weights, 0, sizeof sheet->weights);
    sheet->root_weight = 0;
}

/* Adds `weight` to the total, and returns its share of it. */
static float add_weight(float *total, float weight)
{
    bool first = *total == 0;
    *total = 1 - (1 - *total) * (1 - weight);
    return first || *total == 0 ? 1 : weight / *total;
}

void sheet_lay_joint(Sheet *sheet, int joint, versors rotation, float weight)
{
    float share = add_weight(&sheet->weights[joint], weight);
    pose_set_rotation(&sheet->pose, joint, rotation_mix(pose_rotation(&sheet->pose, joint), rotation, share));
}

void sheet_lay_root(Sheet *sheet, vec3s root, float weight)
{
    glm_vec3_lerp(sheet->pose.root, root.raw, add_weight(&sheet->root_weight, weight), sheet->pose.root);
}

float heading_of(versors hips, float near)
{
    bool upside_down = hips.y * hips.y + hips.w * hips.w < 0.05F;
    return upside_down ? near : angle_near(2 * arc_tangent(hips.y, hips.w), near);
}

static void shift(Spring *spring, float by)
{
    spring->lead += by;
    spring->value += by;
}

static void carry_foot(Foot *foot, Placement from, Placement to, float turn)
{
    foot->at = placement_point(to, placement_local(from, foot->at));
    foot->from = placement_point(to, placement_local(from, foot->from));
    foot->to = placement_point(to, placement_local(from, foot->to));
    foot->yaw += turn;
    foot->from_yaw += turn;
    foot->to_yaw += turn;
}

void body_carry(Body *body, vec3s by, float turn)
{
    Legs *legs = &body->legs;
    Placement from = {GLMS_QUAT_IDENTITY, legs->position};
    legs->position = glms_vec3_add(legs->position, by);
    Placement to = {glms_quat_normalize(rotation_yaw(turn)), legs->position};
    for (Side side = 0; side < SIDE_COUNT; side++)
        carry_foot(&legs->feet[side], from, to, turn);
    legs->still = legs->was_unasked = false;
    legs->heading += turn;
    legs->facing += turn;
    shift(&legs->yaw, turn);
    if (fabsf(turn) > CUT)
        return;
    /* What is aimed at a target stays on it. */
    if (body->gaze.holding.has_target)
        shift(&body->gaze.head_yaw, -turn * body->ownership.taken[REGION_HEAD].value);
    for (Side side = 0; side < SIDE_COUNT; side++)
        if (body->arms[side].act != NULL && body->arms[side].act->gesture.has_target)
            shift(&body->arms[side].aim_yaw, -turn);
}
