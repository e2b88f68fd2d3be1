#include "bml/body/anatomy/grip.h"

#include <string.h>

/* Metres on the reference build: the widest that fingers close round, that one hand can manage, and that two can. */
static const float SPAN = 0.115F, MOST_FOR_ONE = 0.32F, MOST_FOR_TWO = 0.75F;

/* The same: from the bones to the skin of the palm and of a finger, and the least from a palm's middle to a table. */
static const float PALM_SKIN = 0.013F, FINGER_SKIN = 0.009F, EDGE_ROOM = 0.072F, FINGERTIP = 0.016F;

/* How far along the way to the knuckles the palm meets what it holds. */
static const float PALM_SHARE = 0.76F;

// clang-format off
const float GRIP_FLAT[SHAPE_SIZE] = {-0.04F, 0.1F, 0.03F, 0.1F, -0.05F, 0.09F, -0.05F, 0.09F, -0.04F, 0.09F, -0.04F, 0.1F};
// clang-format on

vec3s palm_offset(const Figure *figure, Side side)
{
    vec3s knuckle = skeleton_offset(&figure->skeleton, JOINT_MIDDLE);
    return point_on(side, xyz(PALM_SHARE * knuckle.x, PALM_SHARE * knuckle.y - PALM_SKIN * figure->hand_scale, 0));
}

Placement palm_at(Side side, vec3s place, vec3s normal, vec3s fingers)
{
    vec3s y = glms_vec3_negate(normal), x = moved(fingers, normal, -glms_vec3_dot(fingers, normal));
    x = glms_vec3_scale_as(glms_vec3_norm2(x) > 1e-6F ? x : glms_vec3_ortho(y), outwards(side));
    return (Placement){glms_quat_normalize(glms_mat3_quat((mat3s){.col = {x, y, glms_vec3_cross(x, y)}})), place};
}

int grip_hands_needed(const Figure *figure, const Prop *prop, bool at_a_pinch)
{
    float longest = glms_vec3_max(prop->size), narrowest = glm_min(prop->size.x, prop->size.z);
    if (prop_is_furniture(prop) || narrowest > MOST_FOR_TWO * figure->arm_length / 0.51F || longest > 1.2F)
        return 0;
    bool fits = narrowest <= 1.15F * SPAN * glm_max(figure->hand_scale, 0.75F);
    bool is_flat = prop->size.y < EDGE_ROOM * figure->hand_scale;
    return fits || ((is_flat || at_a_pinch) && longest <= MOST_FOR_ONE * figure->hand_scale) ? 1 : 2;
}

/* The level direction nearest to `ahead` along which a hand may lie: any on a round prop, and else along a side. */
static vec3s along_side(const Prop *prop, vec3s ahead, float widest)
{
    vec3s size = prop->size;
    if (prop->shape != PROP_BOX && fabsf(size.x - size.z) < 0.2F * size.x)
        return ahead;
    bool along_z = (size.x <= widest) != (size.z <= widest) ? size.x <= widest : fabsf(ahead.z) >= fabsf(ahead.x);
    vec3s along = along_z ? xyz(0, 0, copysignf(1, ahead.z)) : xyz(copysignf(1, ahead.x), 0, 0);
    /* A wrist cannot turn all the way to a side that lies across it. */
    float off = angle_near(yaw_of(along) - yaw_of(ahead), 0);
    return direction_toward(yaw_of(ahead) + within(off, 48 * DEGREES), 0);
}

/* Where a palm that comes along `normal`, on a line through `through`, meets the prop. */
static vec3s meet(const Prop *own, vec3s through, vec3s normal)
{
    vec3s point = moved(through, normal, -own->radius - 0.01F);
    for (int i = 0; i < 8; i++)
        point = moved(point, normal, prop_distance(own, point, NULL));
    return point;
}

static Prop in_own_frame(const Prop *prop)
{
    Prop own = *prop;
    own.at = (Placement){GLMS_QUAT_IDENTITY, xyz(0, 0, 0)};
    return own;
}

Placement grip_choose(const Figure *figure, const Prop *prop, Side side, vec3s shoulder, bool both_hands, bool shared)
{
    Prop own = in_own_frame(prop);
    float hand = figure->hand_scale, half = prop->size.y / 2, span = SPAN * hand;
    vec3s away = glms_vec3_negate(placement_local(prop->at, shoulder));
    vec3s ahead = direction_toward(yaw_of(away), 0);
    float below = -away.y / figure->arm_length;
    bool fits = glm_min(prop->size.x, prop->size.z) <= span, stands_tall = 2 * half >= 1.1F * EDGE_ROOM * hand;
    if (!both_hands && !shared && !(fits && stands_tall && below < 1.45F))
        return palm_at(side, meet(&own, xyz(0, 0, 0), xyz(0, -1, 0)), xyz(0, -1, 0), ahead);

    vec3s along = along_side(prop, ahead, both_hands ? MOST_FOR_TWO : span);
    vec3s inwards = glms_vec3_scale(glms_vec3_cross(along, xyz(0, 1, 0)), outwards(side));
    /* The fingers slope with the forearm, but so little that the prop can be held level later. */
    float slope =
        glm_clamp(below > 0 ? -0.45F * below : -0.9F * below, both_hands ? -32 * DEGREES : -22 * DEGREES, 30 * DEGREES);
    float height = glm_min(glm_max(EDGE_ROOM * hand - half, 0), prop->shape == PROP_SPHERE ? 0.4F * half : half);
    height -= shared ? 0.012F * hand : 0;
    float depth = glms_vec3_dot(glms_vec3_abs(along), prop->size) / 2;
    /* On a deep box the hand stays near the corner that is towards it. */
    float back = prop->shape == PROP_BOX ? glm_max(depth - (both_hands && !shared ? 0.1F : 0.035F) * hand, 0) : 0;
    vec3s place = meet(&own, moved(xyz(0, height, 0), along, -back), inwards);
    return palm_at(side, place, inwards, direction_toward(yaw_of(along), slope));
}

typedef struct {
    const Figure *figure;
    Prop own;
    Placement hand; /* in the prop's frame */
    Side side;
    float floor;
} Closing;

/* Whether a finger of this shape meets anything, from its joint `first` on. */
static bool meets(const Closing *closing, const Key *key, int finger, int first)
{
    const Figure *figure = closing->figure;
    float skin = FINGER_SKIN * figure->hand_scale, tip = FINGERTIP * figure->hand_scale;
    versors rotations[ARM_JOINTS];
    arm_rotations(key, rotations);
    Placement bone = {GLMS_QUAT_IDENTITY, skeleton_offset(&figure->skeleton, finger)};
    for (int i = 0; i < 3; i++) {
        vec3s next = i < 2                   ? skeleton_offset(&figure->skeleton, finger + i + 1)
                     : finger == JOINT_THUMB ? xyz(0.7F * tip, 0, 0.7F * tip)
                                             : xyz(tip, 0, 0);
        bone.rotation = glms_quat_mul(bone.rotation, rotations[finger + i - JOINT_SHOULDER]);
        bone.position = placement_point(bone, next);
        vec3s point = placement_point(closing->hand, point_on(closing->side, bone.position));
        if (i >= first && (prop_distance(&closing->own, point, NULL) < skin || point.y < closing->floor + 1.7F * skin))
            return true;
    }
    return false;
}

static void close_joint(const Closing *closing, Key *key, int channel, float most, int finger, int first)
{
    const float STEP = 3 * DEGREES;
    float *angle = &key->at[ARM_SHAPE + channel];
    while (*angle < most && !meets(closing, key, finger, first))
        *angle += STEP;
}

void grip_close(const Figure *figure, const Prop *prop, Side side, Placement palm, bool standing, float *shape)
{
    Closing closing = {figure, in_own_frame(prop),
                       (Placement){palm.rotation, placement_point(palm, glms_vec3_negate(palm_offset(figure, side)))},
                       side, standing && palm_normal(palm).y < -0.5F ? -prop->size.y / 2 : -INFINITY};
    Key key = {.at[ARM_SHAPE + SHAPE_SPREAD] = 4 * DEGREES, .at[ARM_SHAPE + SHAPE_THUMB_IN] = -50 * DEGREES};
    for (int i = 0; i < 4; i++) {
        int finger = JOINT_INDEX + 3 * i, knuckle = SHAPE_FINGERS + 2 * i;
        close_joint(&closing, &key, knuckle, 55 * DEGREES, finger, 0);
        close_joint(&closing, &key, knuckle + 1, 70 * DEGREES, finger, 1);
    }
    /* The thumb goes round to face the fingers, unless the prop is too wide for that. */
    close_joint(&closing, &key, SHAPE_THUMB_ACROSS, 62 * DEGREES, JOINT_THUMB, 1);
    if (key.at[ARM_SHAPE + SHAPE_THUMB_ACROSS] < 30 * DEGREES) {
        key.at[ARM_SHAPE + SHAPE_THUMB_IN] = key.at[ARM_SHAPE + SHAPE_THUMB_ACROSS] = 0;
        close_joint(&closing, &key, SHAPE_THUMB_ACROSS, 40 * DEGREES, JOINT_THUMB, 1);
    }
    close_joint(&closing, &key, SHAPE_THUMB_IN, 8 * DEGREES, JOINT_THUMB, 1);
    close_joint(&closing, &key, SHAPE_THUMB_CURL, 25 * DEGREES, JOINT_THUMB, 2);
    memcpy(shape, &key.at[ARM_SHAPE], SHAPE_SIZE * sizeof *shape);
}

void grip_open(const float *closed, float *shape)
{
    memcpy(shape, closed, SHAPE_SIZE * sizeof *shape);
    shape[SHAPE_THUMB_ACROSS] *= 0.85F;
    shape[SHAPE_THUMB_IN] = glm_max(closed[SHAPE_THUMB_IN] - 20 * DEGREES, -50 * DEGREES);
    shape[SHAPE_THUMB_CURL] *= 0.3F;
    shape[SHAPE_SPREAD] = 8 * DEGREES;
    for (int i = SHAPE_FINGERS; i < SHAPE_SIZE; i++)
        shape[i] = glm_min(closed[i], (4 + 1.5F * (float)(i - SHAPE_FINGERS)) * DEGREES + 0.15F * closed[i]);
}
