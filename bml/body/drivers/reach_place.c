#include "bml/body/drivers/reach_place.h"

#include "bml/body/anatomy/grip.h"

/* Metres: a thing that is asked to be this near a surface is put on it; and how far off a surface is looked for. */
static const float SNAPS = 0.08F, NEARBY_SURFACE = 1.1F;

/* Metres on the reference build, below the eyes: where things change hands, and where a shoulder is. */
static const float HANDOVER_BELOW = 0.42F, SHOULDER_BELOW = 0.19F;

/* Bearings beyond which the feet turn. Outwards is positive. A hand goes down to the floor beside the knee. */
static const float EASY_ACROSS = -25 * DEGREES, EASY_OUT = 55 * DEGREES, BESIDE_KNEE = 34 * DEGREES;

static Hands hands_holding(const PropRef *held, const Prop *prop)
{
    unsigned hands = 0;
    for (Side side = 0; side < SIDE_COUNT; side++)
        if (prop_of(held[side]) != NULL && (prop == NULL || held[side].prop == prop))
            hands |= 1U << side;
    return (Hands)hands;
}

static const char *choose_full_hands(const Inputs *in, const PropRef *held, ReachAct *reach)
{
    const ReachRequest *request = &reach->request;
    const Prop *named = prop_of(request->carried);
    unsigned full = request->carried.prop != NULL && named == NULL ? 0 : hands_holding(held, named);
    if (full == 0)
        return request->carried.prop != NULL ? "it does not hold that prop" : "it holds nothing";
    if (request->hands != HANDS_ANY && (full &= request->hands) == 0)
        return "that hand holds nothing";
    reach->moved = held[full == HANDS_BOTH ? in->habits.hand : leading_hand((Hands)full)];
    reach->hands = hands_holding(held, reach->moved.prop);
    return NULL;
}

static const char *choose_free_hands(const Inputs *in, const Standpoint *standpoint, const PropRef *held,
                                     ReachAct *reach)
{
    const ReachRequest *request = &reach->request;
    const Prop *prop = prop_of(request->prop);
    unsigned free = HANDS_BOTH & ~hands_holding(held, NULL);
    bool lifts = request->action != REACH_TOUCH;
    reach->moved = lifts ? request->prop : (PropRef){0};
    if (lifts && hands_holding(held, prop) != 0)
        return "it holds it already";
    if (request->hands == HANDS_BOTH && free != HANDS_BOTH)
        return "a hand is full";
    if (request->hands != HANDS_ANY && (free &= request->hands) == 0)
        return "that hand is full";
    if (free == 0)
        return "both hands are full";
    int needed = lifts ? grip_hands_needed(in->figure, prop, free != HANDS_BOTH) : 1;
    if (needed == 0)
        return "it is too large to lift";
    if (needed == 2 && free != HANDS_BOTH)
        return "it takes both hands";
    if (needed == 2 || request->hands == HANDS_BOTH || free != HANDS_BOTH) {
        reach->hands = (Hands)free;
        return NULL;
    }
    /* Gestures have been planned round the hand that was chosen before, so that is changed only for good reason. */
    float bearing = standpoint_bearing(standpoint, aim_point(&request->target));
    bool chosen = reach->hands == HANDS_LEFT || reach->hands == HANDS_RIGHT;
    Side side = chosen ? leading_hand(reach->hands) : in->habits.hand;
    side = outwards(side) * bearing < (chosen ? -40 : -15) * DEGREES ? (Side)!side : side;
    reach->hands = (Hands)(1U << side);
    return NULL;
}

const char *reach_choose_hands(const Inputs *in, const Standpoint *standpoint, const PropRef *held, ReachAct *reach)
{
    const ReachRequest *request = &reach->request;
    if (request->prop.prop != NULL && prop_of(request->prop) == NULL)
        return "the prop has been removed";
    if (reach_lets_go(reach))
        return choose_full_hands(in, held, reach);
    return choose_free_hands(in, standpoint, held, reach);
}

vec3s reach_shoulder(const Figure *figure, const Standpoint *standpoint, Hands hands)
{
    vec3s shoulder = glms_vec3_sub(figure->landmarks[LANDMARK_SHOULDER], figure->upright_hips);
    shoulder.x *= hands == HANDS_BOTH ? 0 : outwards(leading_hand(hands));
    return placement_point(standpoint->ground, glms_vec3_add(standpoint->hips, shoulder));
}

bool reach_is_graspable(const Figure *figure, const Prop *prop)
{
    return grip_hands_needed(figure, prop, false) == 1 && glms_vec3_max(prop->size) < 0.4F;
}

static vec3s place_to_touch(const Figure *figure, const ReachAct *reach, vec3s shoulder)
{
    const Prop *prop = prop_of(reach->request.prop);
    vec3s target = aim_point(&reach->request.target);
    if (reach->request.person) {
        vec3s left = glms_vec3_cross(xyz(0, 1, 0), reach->request.ahead);
        float aside = copysignf(0.15F, glms_vec3_dot(left, glms_vec3_sub(shoulder, target)));
        return moved(moved(moved(target, left, aside), reach->request.ahead, -0.06F), xyz(0, -1, 0), SHOULDER_BELOW);
    }
    if (prop == NULL || reach_is_graspable(figure, prop))
        return target;
    if (prop->shape != PROP_SPHERE && prop_top(prop).y < shoulder.y - 0.2F * figure->arm_length)
        return prop_spot_near(prop, shoulder, 0.11F * figure->hand_scale);
    vec3s point = moved(shoulder, xyz(0, -0.2F, 0), figure->arm_length), outward;
    for (int round = 0; round < 3; round++) {
        float distance = prop_distance(prop, point, &outward);
        point = moved(point, outward, -distance);
    }
    return point;
}

static const Prop *nearest_surface(const Inputs *in, const Prop *thing, vec3s from)
{
    const Prop *nearest = NULL;
    float least = NEARBY_SURFACE;
    for (size_t i = 0; i < in->props->count; i++) {
        const Prop *prop = in->props->items[i];
        if (prop == thing || prop->holder != NULL || prop->shape == PROP_CHAIR || prop->shape == PROP_SPHERE ||
            glm_min(prop->size.x, prop->size.z) < 0.3F || prop_top(prop).y > from.y)
            continue;
        float distance = glms_vec3_distance(prop_spot_near(prop, from, 0), from);
        nearest = distance < least ? prop : nearest;
        least = glm_min(least, distance);
    }
    return nearest;
}

static const char *place_to_put(const Inputs *in, const Standpoint *standpoint, vec3s shoulder, ReachAct *reach)
{
    const Prop *thing = prop_of(reach->moved), *surface = prop_of(reach->request.prop);
    float half = thing->size.y / 2, floor = standpoint->ground.position.y;
    if (surface == thing || (surface != NULL && surface->holder != NULL))
        return "nothing can be put on a prop that is being held";
    if (reach->request.has_target && surface == NULL) {
        vec3s point = aim_point(&reach->request.target);
        float support = props_support(in->props, moved(point, xyz(0, 1, 0), SNAPS), 0, floor, thing);
        reach->place = xyz(point.x, point.y - half < support + SNAPS ? support + half : point.y, point.z);
        return NULL;
    }
    surface = surface != NULL ? surface : nearest_surface(in, thing, shoulder);
    vec3s near =
        moved(shoulder, rotation_apply(standpoint->ground.rotation, xyz(0, 0, 1)), 0.7F * in->figure->arm_length);
    if (surface != NULL && !prop_covers(surface, near, 0))
        near = shoulder;
    near.y = surface != NULL ? prop_top(surface).y : floor;
    bool found = props_find_spot(in->props, surface, thing, near, &reach->place);
    reach->place.y += half;
    return found ? NULL : "there is no room for it there";
}

/* Between the two, at a height that suits both. The giver goes the greater part of the way. */
static vec3s place_to_give(const Figure *figure, const Standpoint *standpoint, const ReachAct *reach)
{
    vec3s middle = reach_shoulder(figure, standpoint, HANDS_BOTH), other = aim_point(&reach->request.target);
    vec3s place = glms_vec3_lerp(middle, other, reach->request.person ? 0.54F : 1);
    place.y = 0.45F * (middle.y + SHOULDER_BELOW * figure->scale) + 0.55F * other.y - HANDOVER_BELOW * figure->scale;
    return place;
}

const char *reach_find_place(const Inputs *in, const Standpoint *standpoint, ReachAct *reach)
{
    const ReachRequest *request = &reach->request;
    vec3s shoulder = reach_shoulder(in->figure, standpoint, reach->hands);
    reach->version = in->props->version;
    reach->aimed_at = reach->place = aim_point(&request->target);
    if (request->action == REACH_TOUCH)
        reach->place = place_to_touch(in->figure, reach, shoulder);
    else if (request->action == REACH_GIVE)
        reach->place = place_to_give(in->figure, standpoint, reach);
    else if (request->action == REACH_PUT_DOWN)
        return place_to_put(in, standpoint, shoulder, reach);
    return NULL;
}

float reach_turn(const Figure *figure, const Standpoint *standpoint, const ReachAct *reach)
{
    if (standpoint->upright < 0.9F)
        return 0;
    vec3s place = placement_local(standpoint->ground, reach->place);
    float sign = outwards(leading_hand(reach->hands)), bearing = sign * yaw_of(place);
    float low = 1 - glm_smoothstep(0.35F, 0.6F, place.y / figure->skeleton.offsets[JOINT_HIPS][1]);
    if (reach->hands == HANDS_BOTH)
        return fabsf(bearing) > 15 * DEGREES ? sign * bearing : 0;
    if (bearing > glm_lerp(EASY_ACROSS, BESIDE_KNEE - 12 * DEGREES, low) && bearing < EASY_OUT)
        return 0;
    return sign * (bearing - glm_lerp(10 * DEGREES, BESIDE_KNEE, low));
}

Bending reach_measure(const Figure *figure, const Standpoint *standpoint, ReachAct *reach)
{
    float turn = reach_turn(figure, standpoint, reach), speed = reach->request.speed;
    Standpoint turned = *standpoint;
    turned.ground.rotation = glms_quat_mul(rotation_yaw(turn), standpoint->ground.rotation);
    vec3s back = glms_vec3_sub(reach_shoulder(figure, &turned, reach->hands), reach->place);
    vec3s wrist = moved(reach->place, direction_toward(yaw_of(back), 0.4F), palm_offset(figure, SIDE_LEFT).x);
    Bending bending = bend_toward(figure, &turned, leading_hand(reach->hands), reach->hands == HANDS_BOTH, wrist);
    float work = 0.6F * glm_min(bending.effort, 1) + 1.2F * bending.bend[BEND_DROP];
    work += 0.6F * glm_smoothstep(-0.4F, 0.2F, -back.y / figure->arm_length);
    float waits = reach->request.action == REACH_GIVE ? 0.4F : 0;
    reach->seconds = (0.95F + 0.7F * work + waits) / speed + (turn != 0 ? 0.3F + 0.45F * fabsf(turn) : 0);
    reach->retraction = (0.85F + 0.6F * work) / speed;
    reach->shortfall = bending.shortfall;
    reach->bends = bending.effort > 0.25F;
    return bending;
}
