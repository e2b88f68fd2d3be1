#include "bml/body/pipeline/seat.h"

#include "bml/body/pipeline/surroundings.h"

/* Leg lengths. On any seat the body sits as on one of just its height, with the knees a little below the hips, and
 * is then shifted onto it. */
static const float THIGH_SLOPE = 0.02F, LEAST_DROP = 0.42F, LEAST_BACK = 0.35F;

/* Metres on the reference build: from the seat's edge to the back of the knee; and from the middle of a standing body
 * to a table before it, to the seat behind it, and to a seat beside it. */
static const float KNEE_ROOM = 0.06F, TO_TABLE = 0.17F, TO_SEAT = 0.12F, BESIDE_SEAT = 0.2F;

/* The thighs give a little under the body's weight. */
static const float SEATED_THIGH = 0.9F;

/* Metres: the highest seat, and the widest that can be slid onto from its side. */
static const float HIGHEST_SEAT = 1.5F, WIDEST_CHAIR = 0.8F;
static const float MOST_ASKEW = 0.25F;

/* Metres on the reference build, of a palm on a table: above it, beyond its edge, and from the body's middle. */
static const float PALM_HEIGHT = 0.025F, OVER_EDGE = 0.09F, PALM_ASIDE = 0.13F;

/* It leans towards a table by as many of these as it takes to reach it. */
static const float TABLE_LEAN = 6 * DEGREES;
enum { MOST_LEANS = 3 };

static bool is_seated(const Attitude *stance)
{
    return !stance->lying && stance->drop > 0.2F && stance->back > 0.3F;
}

bool seat_suits(const Attitude *stance, const Prop *seat, Problem *problem)
{
    if (!is_seated(stance))
        return problem_set(problem, 0, "only a seated stance, such as SITTING, can have a target");
    if (seat->shape == PROP_SPHERE)
        return problem_set(problem, 0, "\"%s\" is a sphere, which has no top to sit on", seat->name);
    return seat->size.y <= HIGHEST_SEAT ||
           problem_set(problem, 0, "\"%s\" is over %g m high, and cannot be sat on", seat->name, HIGHEST_SEAT);
}

static float hips_to_knee(const Figure *figure)
{
    return figure->leg.upper + figure->skeleton.offsets[JOINT_UPPER_LEG][2];
}

/* In the middle of it, even if the thighs are a little short for that. On a deep one the knees clear the edge. */
static float hips_to_edge(const Figure *figure, const Prop *seat)
{
    float middle = seat->size.z / 2, thigh = hips_to_knee(figure), room = KNEE_ROOM * figure->scale;
    return glm_lerp(middle, glm_max(thigh - room, thigh / 2), glm_smoothstep(0.02F, 0.14F, middle - thigh));
}

/* The point of the seat that the hips are over. */
static Placement sitting_place(const Figure *figure, const Prop *seat)
{
    Placement top = {seat->at.rotation, prop_top(seat)};
    return placement_child(top, xyz(0, 0, seat->size.z / 2 - hips_to_edge(figure, seat)), GLMS_QUAT_IDENTITY);
}

vec3s seat_standing_place(const Inputs *in, const Prop *seat, vec3s from)
{
    enum { STEPS = 12 };
    const Figure *figure = in->figure;
    Placement hips = sitting_place(figure, seat);
    hips.position.y = from.y;
    Obstacles others;
    surroundings_list_props(in, hips.position, seat, &others);
    surroundings_add_people(in, hips.position, NULL, seat, &others);
    float wanted = TO_TABLE * figure->scale, nearest = hips_to_edge(figure, seat) + TO_SEAT * figure->scale;
    float farthest = glm_max(figure->leg.upper, nearest), beside = seat->size.x / 2;
    beside = copysignf(beside + BESIDE_SEAT * figure->scale, placement_local(hips, from).x);

    /* Before it, then on the near side and on the far one, each from the front backwards; or else the roomiest. */
    vec3s best = placement_point(hips, xyz(0, 0, nearest));
    float most = -INFINITY;
    int sides = seat->size.x <= WIDEST_CHAIR ? 3 : 1;
    for (int i = 0; i < sides * STEPS && most < wanted; i++) {
        int side = i / STEPS;
        float share = (float)(i % STEPS) / (STEPS - 1);
        vec3s place = placement_point(hips, side == 0 ? xyz(0, 0, glm_lerp(farthest, nearest, share))
                                                      : xyz(side == 1 ? beside : -beside, 0, nearest * (1 - share)));
        float room = obstacles_room_at(&others, floor_point(place), wanted);
        best = room > most ? place : best;
        most = glm_max(most, room);
    }
    return best;
}

bool seat_is_at(const Inputs *in, PropRef seat, vec3s position, float heading)
{
    const Prop *prop = prop_of(seat);
    if (prop == NULL || prop->holder != NULL || prop->shape == PROP_SPHERE)
        return false;
    vec3s from_hips = placement_local(sitting_place(in->figure, prop), position);
    float farthest =
        glm_min(prop->size.x, WIDEST_CHAIR) / 2 + hips_to_edge(in->figure, prop) + 2 * BESIDE_SEAT * in->figure->scale;
    return glms_vec2_norm(floor_point(from_hips)) < glm_max(farthest, 1.3F * in->figure->leg.upper) &&
           from_hips.y < 0 && from_hips.y >= -HIGHEST_SEAT &&
           fabsf(angle_near(prop->yaw, heading) - heading) < MOST_ASKEW;
}

static void land_on_seat(const Figure *figure, PostureMix *mix, Placement ground)
{
    const Skeleton *skeleton = &figure->skeleton;
    float length = figure->leg_length;
    vec3s seat = placement_local(ground, sitting_place(figure, prop_of(mix->seat)).position);
    float hip_joints = skeleton->offsets[JOINT_HIPS][1] + skeleton->offsets[JOINT_UPPER_LEG][1];
    seat.y += SEATED_THIGH * figure->thigh_radius - hip_joints;
    /* Short legs stick out, so that the calves clear the edge. */
    float lacking = hips_to_edge(figure, prop_of(mix->seat)) + KNEE_ROOM * figure->scale - hips_to_knee(figure);
    float ahead = glm_clamp(1.5F * lacking / figure->leg.lower, 0, 0.45F), shin = figure->leg.lower / length;
    mix->stance.back = glm_max(hips_to_knee(figure) / length, LEAST_BACK) + shin * ahead;
    mix->stance.drop = glm_max(1 - shin * sqrtf(1 - ahead * ahead) - THIGH_SLOPE, LEAST_DROP);
    mix->shift = glms_vec3_add(glms_vec3_divs(seat, length), xyz(0, mix->stance.drop, mix->stance.back));
    /* The lap slopes down from a high seat, and up from a low one. */
    float slope = 0.6F * glm_min(mix->shift.y, HANGING_FEET) * length / figure->arm_length;
    for (Side side = 0; side < SIDE_COUNT; side++)
        if (mix->stance.arms[side].at == LANDMARK_LAP)
            mix->stance.arms[side].offset.y -= slope;
}

/* Where a palm would lie on the prop, from the hips; false if it has no top there that the arm reaches. */
static bool find_on_top(const Figure *figure, const Prop *table, Placement hips, float lean, Side side, vec3s *palm)
{
    vec3s shoulder = glms_vec3_sub(figure->landmarks[LANDMARK_SHOULDER], figure->upright_hips);
    float lap = figure->landmarks[LANDMARK_LAP].y - figure->upright_hips.y, arm = figure->arm_length;
    *palm = xyz(PALM_ASIDE * figure->scale, prop_top(table).y - hips.position.y + PALM_HEIGHT * figure->hand_scale, 0);
    if (palm->y < lap + 0.1F * arm || palm->y > shoulder.y - 0.15F * arm)
        return false;
    shoulder = rotation_apply(rotation_by(0.9F * lean, 0, 0), shoulder);
    for (int step = 0; step < 32; step++) {
        palm->z = shoulder.z + arm * (0.55F + (float)step / 64);
        vec3s at = placement_point(hips, point_on(side, *palm));
        vec3s wrist = placement_point(hips, point_on(side, moved(*palm, xyz(0, 0, -OVER_EDGE), figure->hand_scale)));
        if (glms_vec3_distance(*palm, shoulder) > 1.08F * arm)
            return false;
        if (prop_covers(table, at, 0.04F) && prop_covers(table, wrist, 0))
            return true;
    }
    return false;
}

static bool rest_on_table(const Inputs *in, Placement hips, float lean, Side side, PostureMix *mix)
{
    ArmPose *pose = &mix->stance.arms[side];
    const Figure *figure = in->figure;
    for (size_t i = 0; i < in->props->count && pose->at == LANDMARK_LAP; i++) {
        const Prop *table = in->props->items[i];
        vec3s palm;
        if (table == mix->seat.prop || table->holder != NULL || table->shape == PROP_SPHERE ||
            table->shape == PROP_CHAIR ||
            glms_vec3_distance(table->at.position, hips.position) > table->radius + 2 * figure->arm_length ||
            !find_on_top(figure, table, hips, lean, side, &palm))
            continue;
        vec3s lap = glms_vec3_sub(figure->landmarks[LANDMARK_LAP], figure->upright_hips);
        pose->offset = glms_vec3_divs(glms_vec3_sub(palm, lap), figure->arm_length);
        pose->palm = xyz(-0.15F, -1, 0);
        pose->fingers = xyz(-0.4F, -0.1F, 1);
        /* The elbows go out and up, or the forearms would pass through the edge of a high table. */
        pose->elbow = glm_lerp(25, 80, glm_smoothstep(0.35F, 0.8F, pose->offset.y)) * DEGREES;
        float edge = palm.z;
        while (edge > 0 && prop_covers(table, placement_point(hips, point_on(side, xyz(palm.x, 0, edge))), 0))
            edge -= 0.01F;
        mix->tables[side] = (TableRest){true, prop_top(table).y, palm.z - edge};
        return true;
    }
    return false;
}

void seat_fit(const Inputs *in, PostureMix *mix, vec3s position, float heading)
{
    if (mix->seat.prop != NULL && !seat_is_at(in, mix->seat, position, heading))
        posture_leave_seat(in->config, mix);
    if (in->props->count == 0 || !is_seated(&mix->stance))
        return;
    const Figure *figure = in->figure;
    Placement ground = {rotation_yaw(heading), position};
    if (mix->seat.prop != NULL)
        land_on_seat(figure, mix, ground);
    vec3s hips = glms_vec3_sub(mix->shift, xyz(0, mix->stance.drop, mix->stance.back));
    hips = moved(xyz(0, figure->skeleton.offsets[JOINT_HIPS][1], 0), hips, figure->leg_length);
    bool rests = mix->pose.has_arm[SIDE_LEFT] && mix->pose.has_arm[SIDE_RIGHT];
    for (int leans = 1; leans <= MOST_LEANS && !rests; leans++) {
        float lean = mix->stance.torso.x + TABLE_LEAN * (float)leans;
        for (Side side = 0; side < SIDE_COUNT; side++)
            rests |= rest_on_table(in, placement_child(ground, hips, GLMS_QUAT_IDENTITY), lean + mix->pose.torso.x,
                                   side, mix);
        mix->stance.torso.x = rests ? lean : mix->stance.torso.x;
    }
}
