#include "bml/body/anatomy/bend.h"

static const float MOST_LEAN = 78 * DEGREES, MOST_SEATED_LEAN = 52 * DEGREES, MOST_TILT = 30 * DEGREES;
static const float MOST_TURN = 50 * DEGREES, SHOULDER_LEADS = 20 * DEGREES, DEEPEST = 0.76F;

/* The share of the arm's length beyond which the trunk helps. The shoulder comes forward too, so the elbow stays bent.
 */
static const float EASY_REACH = 0.985F;

/* Past an effort of 1 there is little more lean, and the knees and a twist give the rest. */
static const float EFFORT_STEP = 0.1F;
enum { EFFORT_STEPS = 15 };

float bend_back(Lanes bend, float upright)
{
    return upright * (0.11F * bend[BEND_LEAN] + 0.18F * bend[BEND_DROP]);
}

Placement bend_chest(const Figure *figure, const Standpoint *standpoint, Lanes bend)
{
    static const float LEANS[] = {0.45F, 0.33F, 0.22F}, TURNS[] = {0.25F, 0.34F, 0.41F};
    float at_hips = BEND_AT_HIPS * bend[BEND_LEAN] + 0.4F * standpoint->lean;
    float in_spine = bend[BEND_LEAN] + standpoint->lean - at_hips;
    vec3s shift = xyz(0, -bend[BEND_DROP], -bend_back(bend, standpoint->upright));
    Placement joint = {rotation_by(at_hips, 0, 0), moved(standpoint->hips, shift, figure->leg_length)};
    for (int i = 0; i < 3; i++)
        joint = placement_child(joint, skeleton_offset(&figure->skeleton, JOINT_SPINE + i),
                                glms_quat_mul(rotation_by(0, TURNS[i] * bend[BEND_TURN], 0),
                                              rotation_by(LEANS[i] * in_spine, 0, -LEANS[i] * bend[BEND_TILT])));
    joint.position = glms_vec3_add(joint.position, standpoint->stray);
    return joint;
}

static Lanes bend_at(const Figure *figure, const Standpoint *standpoint, float leads, vec3s point, float effort)
{
    float bearing = within(yaw_of(glms_vec3_sub(point, standpoint->hips)), 130 * DEGREES);
    vec3s toward = direction_toward(bearing, 0);
    float most = glm_max(glm_lerp(MOST_SEATED_LEAN, MOST_LEAN, standpoint->upright) - standpoint->lean, 0);
    float lean = (effort < 1 ? effort : 0.7F + 0.3F * effort) * most,
          height = point.y / figure->skeleton.offsets[JOINT_HIPS][1];
    /* The knees give a little in any lean, and the more the lower the point is. */
    float low = glm_clamp_zo((0.78F - height) / 0.68F), room = standpoint->hips.y / figure->leg_length - 0.42F;
    float drop =
        (0.04F + 0.56F * low) * glm_min(effort / 0.8F, 1) + 0.5F * glm_max(effort - 1, 0) * glm_min(3 * low, 1);
    float turn = 0.35F * (bearing - within(bearing, 20 * DEGREES)) -
                 leads * (0.3F + 0.7F * glm_min(2 * effort, 1) + 2.5F * glm_max(effort - 0.9F, 0));
    return (Lanes){lean * glm_max(toward.z, 0.25F), within(turn, MOST_TURN), within(0.6F * lean * toward.x, MOST_TILT),
                   standpoint->upright * glm_min(drop, glm_clamp(room, 0, DEEPEST))};
}

Bending bend_toward(const Figure *figure, const Standpoint *standpoint, Side side, bool both_hands, vec3s point)
{
    point = placement_local(standpoint->ground, point);
    vec3s shoulder = point_on(side, figure->landmarks[LANDMARK_SHOULDER]);
    float length = figure->arm_length, easy = EASY_REACH * length;
    float leads = both_hands ? 0 : outwards(side) * SHOULDER_LEADS, least = INFINITY, effort = 0;
    for (int step = 0; step <= EFFORT_STEPS && least > easy; step++) {
        float tried = (float)step * EFFORT_STEP;
        Placement chest = bend_chest(figure, standpoint, bend_at(figure, standpoint, leads, point, tried));
        float distance = glms_vec3_distance(placement_point(chest, shoulder), point);
        /* A bend that gains next to nothing is not made. */
        if (distance > easy && distance > least - 0.008F * length)
            continue;
        effort = distance < easy && step > 0 ? tried - EFFORT_STEP * (easy - distance) / (least - distance) : tried;
        least = distance;
    }
    return (Bending){bend_at(figure, standpoint, leads, point, effort), effort, least - length};
}
