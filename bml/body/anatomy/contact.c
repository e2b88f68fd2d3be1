#include "bml/body/anatomy/contact.h"

#include "bml/body/anatomy/avoidance.h"

/* Metres on the reference build. */
static const float NEAR_ENOUGH = 0.0003F, LONGEST_MOVE = 0.04F, HAND_LENGTH = 0.17F;

/* How far the wrist may leave its written angle to lay the hand flat. */
static const float MOST_LAYING = 25 * DEGREES;

enum { ROUNDS = 14, FOLLOWING_ROUNDS = 3 };

/* Sets of probes, and of colliders. */
enum {
    HEEL = 1 << PROBE_WRIST | 1 << PROBE_INDEX_KNUCKLE | 1 << PROBE_LITTLE_KNUCKLE,
    TIPS = 1 << PROBE_INDEX_TIP | 1 << PROBE_MIDDLE_TIP,
    HAND = HEEL | TIPS | 1 << PROBE_MIDDLE_JOINT | 1 << PROBE_THUMB_TIP | 1 << PROBE_LITTLE_TIP,
    TRUNK = 1 << RIBS | 1 << PELVIS,
};

static void add_dodge(Key *key, Dodge dodge, float factor)
{
    arm_turn(key, rotation_by(factor * dodge.turn.x, factor * dodge.turn.y, factor * dodge.turn.z));
    key->at[ARM_ELBOW] = glm_min(key->at[ARM_ELBOW] + factor * dodge.bend, MOST_ELBOW_BEND);
}

/* Moves a point of the forearm or hand by a short way: the elbow changes its distance from the shoulder, and the
 * shoulder does the rest. */
static void carry(const Figure *figure, const ArmShape *shape, vec3s point, vec3s way, Key *key)
{
    float length = glms_vec3_norm(way), longest = LONGEST_MOVE * figure->hand_scale;
    way = glms_vec3_scale(way, longest / glm_max(length, longest));
    vec3s lever = glms_vec3_sub(point, shape->shoulder), outward = glms_vec3_normalize(lever);
    vec3s bent = glms_vec3_cross(shape->hinge, glms_vec3_sub(point, probe_at(&shape->probes, PROBE_ELBOW)));
    float gain = glms_vec3_dot(bent, outward), damping = 0.002F * figure->arm_length * figure->arm_length;
    float bend = glms_vec3_dot(way, outward) * gain / (gain * gain + damping);
    bend = glm_clamp(key->at[ARM_ELBOW] + bend, LEAST_ELBOW_BEND, MOST_ELBOW_BEND) - key->at[ARM_ELBOW];
    vec3s turn = glms_vec3_cross(lever, moved(way, bent, -bend));
    add_dodge(key, (Dodge){glms_vec3_scale(turn, 1 / (glms_vec3_norm2(lever) + damping)), bend}, 1);
}

static void close_gap(const Figure *figure, const ArmShape *shape, Gap gap, Key *key)
{
    carry(figure, shape, probe_at(&shape->probes, gap.probe), glms_vec3_scale(gap.away, -gap.distance), key);
}

void arm_move_clear(const Figure *figure, Key *key)
{
    Colliders upright;
    colliders_upright(figure, key->at[ARM_TOUCH], &upright);
    for (int round = 0; round < 40; round++) {
        ArmShape shape;
        arm_shape(figure, key, &shape);
        Dodge dodge = arm_avoid(figure, &shape, &shape.probes, &upright, &(Margins){0});
        if (glms_vec3_norm(dodge.turn) + fabsf(dodge.bend) < 2e-4F)
            return;
        add_dodge(key, dodge, 2);
    }
}

void arm_land(const Figure *figure, Landmark at, Touch touch, Key *key)
{
    Colliders upright;
    colliders_upright(figure, 1, &upright);
    unsigned skin = is_on_head(at) ? 1 << SKULL : TRUNK;
    float scale = figure->hand_scale, written = key->at[ARM_WRIST_BACK];
    for (int round = 0;; round++) {
        ArmShape shape;
        arm_shape(figure, key, &shape);
        Gap gap = arm_nearest_gap(figure, &shape.probes, HAND, &upright, skin);
        float back = key->at[ARM_WRIST_BACK];
        if (touch == TOUCH_PALM && round < ROUNDS / 2) {
            float slope = arm_nearest_gap(figure, &shape.probes, TIPS, &upright, skin).distance -
                          arm_nearest_gap(figure, &shape.probes, HEEL, &upright, skin).distance;
            back =
                within(written + within(back - slope / (HAND_LENGTH * scale) - written, MOST_LAYING), MOST_WRIST_BACK);
        } else if (round == ROUNDS || gap.distance < NEAR_ENOUGH * scale) {
            return;
        }
        close_gap(figure, &shape, gap, key);
        key->at[ARM_WRIST_BACK] = back;
        arm_move_clear(figure, key);
    }
}

static Gap gap_to_other_arm(const Figure *figure, const ArmShape *shape, const ArmShape *other)
{
    Colliders colliders = {.meet = 1};
    colliders_add_arm(&colliders, figure, &other->probes, &other->probes);
    return arm_nearest_gap(figure, &shape->probes, HAND | 1 << PROBE_FOREARM, &colliders, ~0U << BODY_COLLIDERS);
}

void arms_meet(const Figure *figure, const Touch *touches, Key *const *keys)
{
    int movers = (touches[SIDE_LEFT] == TOUCH_OTHER_ARM) + (touches[SIDE_RIGHT] == TOUCH_OTHER_ARM);
    for (int round = 0; movers > 0 && round < ROUNDS; round++) {
        ArmShape shapes[SIDE_COUNT];
        Gap gaps[SIDE_COUNT];
        for (Side side = 0; side < SIDE_COUNT; side++)
            arm_shape(figure, keys[side], &shapes[side]);
        for (Side side = 0; side < SIDE_COUNT; side++)
            gaps[side] = gap_to_other_arm(figure, &shapes[side], &shapes[!side]);
        Side nearer = gaps[SIDE_LEFT].distance < gaps[SIDE_RIGHT].distance ? SIDE_LEFT : SIDE_RIGHT;
        Gap gap = gaps[nearer];
        if (fabsf(gap.distance) < NEAR_ENOUGH * figure->hand_scale)
            return;
        vec3s point = probe_at(&shapes[nearer].probes, gap.probe);
        vec3s way = glms_vec3_scale(gap.away, -gap.distance / (float)movers);
        if (touches[nearer] == TOUCH_OTHER_ARM)
            carry(figure, &shapes[nearer], point, way, keys[nearer]);
        if (touches[!nearer] == TOUCH_OTHER_ARM)
            carry(figure, &shapes[!nearer], point_on(SIDE_RIGHT, point), xyz(way.x, -way.y, -way.z), keys[!nearer]);
        for (Side side = 0; side < SIDE_COUNT; side++)
            if (touches[side] == TOUCH_OTHER_ARM)
                arm_move_clear(figure, keys[side]);
    }
}

static vec3s fingers_of(const ArmShape *shape)
{
    return glms_vec3_center(probe_at(&shape->probes, PROBE_INDEX_KNUCKLE), probe_at(&shape->probes, PROBE_INDEX_TIP));
}

/* The rounds are of a fixed number, so that the arm moves smoothly with the head. */
void arm_follow_head(const Figure *figure, Placement head, Key *key)
{
    ArmShape shape;
    arm_shape(figure, key, &shape);
    vec3s goal = placement_point(head, glms_vec3_sub(fingers_of(&shape), figure->upright_head));
    for (int round = 0; round < FOLLOWING_ROUNDS; round++) {
        carry(figure, &shape, fingers_of(&shape), glms_vec3_sub(goal, fingers_of(&shape)), key);
        arm_shape(figure, key, &shape);
    }
    Colliders colliders;
    colliders_upright(figure, 1, &colliders);
    vec3s skull = placement_point(head, figure->skull);
    collider_set_capsule(&colliders.items[SKULL], skull, skull, figure->skull_radius);
    for (int round = 0; round < FOLLOWING_ROUNDS; round++) {
        Gap gap = arm_nearest_gap(figure, &shape.probes, HAND, &colliders, 1 << SKULL);
        close_gap(figure, &shape, gap, key);
        arm_shape(figure, key, &shape);
    }
}
