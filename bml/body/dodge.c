/* The turn by which an arm gives way to what it would run into, and which fades once it is clear. */
#include "bml/body/state.h"

#include "bml/math/hot.h"

/* The most that a dodge adds: radians a second squared, and metres a second squared at the hand. */
static const float DODGE_ACCELERATION = 130, DODGE_HAND_ACCELERATION = 60;
static const float DODGE_RETURN = 9;

/* The share of its braking that an arm counts on near the legs and floor of a body that is down, which may lurch. */
static const float WARY = 0.3F;

/* As the left arm sees them. */
static void find_colliders(Body *body, Colliders *colliders)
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
    vec3s up = points_at(&ways, HIPS), centre = points_at(&places, HIPS), none = xyz(0, 0, 0);
    vec3s skull = glms_vec3_add(points_at(&places, CROWN), points_at(&ways, CROWN));
    vec3s hip = glms_vec3_add(centre, points_at(&ways, KNEE)), knee = points_at(&places, KNEE);
    vec3s other_hip = glms_vec3_add(centre, points_at(&ways, OTHER_KNEE)), other_knee = points_at(&places, OTHER_KNEE);
    vec3s thigh = glms_vec3_lerp(hip, knee, 0.7F), other_thigh = glms_vec3_lerp(other_hip, other_knee, 0.7F);
    vec3s lap = glms_vec3_center(thigh, other_thigh);
    colliders_of_trunk(figure, (Placement){pelvis, centre}, skull, hip, knee, colliders);
    colliders->items[OTHER_THIGH] = collider_capsule(other_hip, other_knee, figure->thigh_radius);
    colliders->items[LAP] = collider_capsule(centre, lap, figure->thigh_radius);
    colliders->items[FLOOR] =
        (Collider){.shape = COLLIDER_PLANE, .stops_elbow = true, .plane = {glms_vec3_scale(up, -height), up}};
    colliders->count = BODY_COLLIDERS;
    float wary = glm_lerp(WARY, 1, body->posture.upright);
    colliders->boldness[0] = (Lanes){1, wary, 1, wary};
    colliders->boldness[1] = (Lanes){wary, wary, wary, 1};

    /* The floor's mark only rises and falls. */
    Points marks[] = {points_gather(none, none, skull, thigh),
                      points_gather(other_thigh, lap, xyz(0, -height, 0), none)};
    for (size_t group = 0; group < COUNT_OF(marks); group++) {
        colliders->moved[group] = points_sub(marks[group], body->begun ? body->marks[group] : marks[group]);
        body->marks[group] = marks[group];
    }
    Points *low = &colliders->moved[FLOOR / LANES];
    points_set(low, FLOOR % LANES, glms_vec3_scale(up, low->y[FLOOR % LANES]));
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

static bool dodge(Body *body, Side side, const ArmShape *shapes, Colliders *colliders, float ours)
{
    Arm *arm = &body->arms[side];
    colliders_add_arm(colliders, &body->figure, &shapes[!side].probes, &body->arms[!side].probes);
    Dodge more = arm_avoid(&body->figure, &shapes[side], &arm->probes, colliders, &arm->room);
    colliders->count = BODY_COLLIDERS;
    float size = dodge_size(more);
    if (size == 0 || ours == 0)
        return false;
    float top = glm_min(DODGE_ACCELERATION, DODGE_HAND_ACCELERATION / body->figure.arm_length);
    float share = ours * glm_min(1, top * TICK * TICK / size);
    change_dodge(&arm->dodge, more, share);
    change_dodge(&arm->dodge_speed, more, share / TICK);
    return arm->dodging = true;
}

/* A renderer's own animation is left as it is sent. */
static float share_of_ours(const Body *body, Side side)
{
    const Layers *layers = body->layers;
    int joint = joint_on(side, JOINT_UPPER_ARM);
    if (layers == NULL || !layers->active)
        return 1;
    return 1 - layers->strands[joint].weight.value * (1 - layers->overlay.weights[joint]);
}

HOT void dodge_obstacles(Body *body, const ArmShape *shapes, bool *dodged)
{
    Colliders colliders;
    find_colliders(body, &colliders);
    dodged[SIDE_LEFT] = dodge(body, SIDE_LEFT, shapes, &colliders, share_of_ours(body, SIDE_LEFT));
    colliders_mirror(&colliders);
    dodged[SIDE_RIGHT] = dodge(body, SIDE_RIGHT, shapes, &colliders, share_of_ours(body, SIDE_RIGHT));
}
