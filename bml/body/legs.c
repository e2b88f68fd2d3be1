/* Feet stay planted until they are out of place, and then step. The hips ride on them, and the legs join the two. */
#include "bml/body/state.h"

#include "bml/math/hot.h"

/* A planted foot steps when it is this far from its place, in leg lengths and in radians. */
static const float OUT_OF_PLACE = 0.03F, OUT_OF_LINE = 0.14F;

/* Seconds in the air, and on the floor between steps. */
static const float SHUFFLE_SWING = 0.36F, WALK_SWING = 0.44F, RUN_SWING = 0.46F, WALK_STANCE = 0.56F,
                   RUN_STANCE = 0.24F;

/* The share of its length that a leg stretches to: a locked knee snaps. */
static const float STRETCH = 0.996F;

/* How high a foot hangs when its thigh lies over the other, in leg lengths. */
static const float KNEE_OVER_KNEE = 0.19F;

static bool in_air(const Foot *foot)
{
    return foot->progress < 1;
}

/* Where the foot belongs after `seconds` more of the present motion. */
static Placement foot_place(const Body *body, Side side, float seconds, float *yaw)
{
    const Legs *legs = &body->legs;
    const Foot *foot = &legs->feet[side];
    float heading = legs->heading + within(legs->turn_speed * seconds, 0.55F), length = body->figure.leg_length;
    float width = body->figure.skeleton.offsets[JOINT_UPPER_LEG][0] + foot->goal_x.value * length;
    *yaw = heading + outwards(side) * foot->goal_yaw.value;
    vec3s gain = xyz(legs->speed_x.velocity, 0, legs->speed_z.velocity);
    vec3s velocity = moved(legs->velocity, gain, 0.5F * glm_min(seconds, 0.45F) * length);
    Placement ground = {rotation_yaw(heading), moved(legs->position, velocity, seconds)};
    return placement_child(ground, xyz(outwards(side) * width, 0, foot->goal_z.value * length), GLMS_QUAT_IDENTITY);
}

void feet_plant(Body *body)
{
    for (Side side = 0; side < SIDE_COUNT; side++) {
        Foot *foot = &body->legs.feet[side];
        FootPlace place = body->posture.feet[side];
        *foot = (Foot){.progress = 2,
                       .goal_x = spring_at(place.out),
                       .goal_z = spring_at(place.forward),
                       .goal_yaw = spring_at(place.turn)};
        foot->at = foot_place(body, side, 0, &foot->yaw).position;
    }
}

/* 1 or more if the foot should step. In a turn, the foot on that side goes first. */
static float displacement(const Body *body, Side side)
{
    const Foot *foot = &body->legs.feet[side];
    float yaw;
    float distance = glms_vec3_distance(foot_place(body, side, 0.2F, &yaw).position, foot->at);
    float need = glm_max(distance / (OUT_OF_PLACE * body->figure.leg_length), fabsf(yaw - foot->yaw) / OUT_OF_LINE);
    return need * (outwards(side) * body->legs.turn_speed > 0.05F ? 1.3F : 1);
}

static void start_step(Body *body)
{
    Legs *legs = &body->legs;
    float running = legs->running.value;
    Side side = (Side)!legs->last_step;
    const Foot *last = &legs->feet[legs->last_step];
    /* Progress runs on past 1: a walker has both feet down for a moment, and a runner neither. */
    if (in_air(&legs->feet[side]) || last->progress < glm_lerp(1.12F, 0.76F, running))
        return;
    float need = displacement(body, side);
    if (last->progress > 1.5F && displacement(body, legs->last_step) > glm_max(need, 1))
        side = legs->last_step;
    else if (need < 1)
        return;
    Foot *foot = &legs->feet[side];
    foot->from = foot->at;
    foot->from_yaw = foot->yaw;
    foot->progress = 0;
    float yaw, length = glms_vec3_distance(foot_place(body, side, 0.2F, &yaw).position, foot->at);
    float shuffle = SHUFFLE_SWING + 0.14F * glm_smoothstep(0.15F, 0.4F, length / body->figure.leg_length);
    foot->seconds = glm_lerp(glm_lerp(shuffle, WALK_SWING, legs->pace), RUN_SWING, running);
    legs->last_step = side;
}

/* How far ahead of the hips a foot is, in leg lengths. */
static float lead_of(const Body *body, Side side)
{
    vec3s forward = rotation_apply(rotation_yaw(body->legs.heading), xyz(0, 0, 1));
    return glms_vec3_dot(glms_vec3_sub(body->legs.feet[side].at, body->legs.position), forward) /
           body->figure.leg_length;
}

static void swing_foot(Body *body, Side side)
{
    Legs *legs = &body->legs;
    Foot *foot = &legs->feet[side];
    bool swinging = in_air(foot), setting_off = foot->progress == 0;
    /* It hurries if the other foot is being left behind. */
    float hurry = 1 + 0.7F * glm_smoothstep(0.25F, 0.6F, -lead_of(body, (Side)!side)) * (1 - legs->running.value);
    foot->progress = glm_min(foot->progress + hurry * TICK / glm_max(foot->seconds, SHUFFLE_SWING), 2);
    if (!swinging)
        return;
    float u = glm_min(foot->progress, 1), running = legs->running.value, yaw;
    float ahead = (1 - u) * foot->seconds + 0.4F * glm_lerp(WALK_STANCE, RUN_STANCE, running);
    vec3s goal = foot_place(body, side, ahead, &yaw).position;
    float done = glm_smooth(u), arch = u * (1 - u);
    /* It may change its mind about where to land, but less and less as it comes down. */
    float open = setting_off ? 1 : 0.4F * (1 - done);
    foot->to = glms_vec3_lerp(foot->to, goal, open);
    foot->to_yaw = glm_lerp(foot->to_yaw, yaw, open);
    foot->at = glms_vec3_lerp(foot->from, foot->to, done);
    foot->yaw = glm_lerp(foot->from_yaw, foot->to_yaw, done);
    foot->lift = 16 * arch * arch;
    foot->height =
        foot->lift * (0.04F + (0.02F * legs->pace + 0.15F * running) * (2 - 2 * u)) * body->figure.leg_length;
}

void feet_step(Body *body)
{
    Legs *legs = &body->legs;
    for (Side side = 0; side < SIDE_COUNT; side++) {
        Foot *foot = &legs->feet[side];
        FootPlace place = body->posture.feet[side];
        spring_step(&foot->goal_x, place.out - 0.035F * legs->pace, 25, 2);
        spring_step(&foot->goal_z, place.forward, 25, 2);
        spring_step(&foot->goal_yaw, place.turn * (1 - 0.5F * legs->pace), 25, 4);
    }
    start_step(body);
    swing_foot(body, SIDE_LEFT);
    swing_foot(body, SIDE_RIGHT);
    float on_left = (float)in_air(&legs->feet[SIDE_RIGHT]) - (float)in_air(&legs->feet[SIDE_LEFT]);
    bool stepping = glm_min(legs->feet[SIDE_LEFT].progress, legs->feet[SIDE_RIGHT].progress) < 1.3F;
    spring_step(&legs->stepping, stepping, stepping ? 22 : 8, 20);
    spring_step(&legs->sway, on_left * body->posture.upright, 14, 20);
    spring_step(&legs->stride, legs->pace * (lead_of(body, SIDE_LEFT) - lead_of(body, SIDE_RIGHT)), 30, 20);
}

/* From 0 with the foot on its own side, to 1 with it well across the other. */
static float crossing_of(const Body *body, Side side)
{
    const Legs *legs = &body->legs;
    vec3s at = rotation_apply(rotation_yaw(-legs->heading), glms_vec3_sub(legs->feet[side].at, legs->position));
    return glm_smoothstep(-0.02F, 0.18F, -outwards(side) * at.x / body->figure.leg_length) * (1 - legs->pace);
}

/* Of a leg that is crossed, the foot rests on its toes; or, in a chair, hangs from the other knee. */
static float hang_crossed(const Body *body, Side side, float *heel_raise)
{
    const Posture *posture = &body->posture;
    float crossing = crossing_of(body, side), lying = posture->track.value.at[POSTURE_LYING];
    float seated = glm_smoothstep(0.28F, 0.52F, posture->back) * (1 - glm_smoothstep(0, 0.3F, lying));
    *heel_raise += crossing * (0.65F * posture->upright + 0.3F * seated);
    return crossing * seated * KNEE_OVER_KNEE * body->figure.leg_length;
}

/* The heel rises about the toes when the foot trails, and the toes rise about the heel when it leads or lies. */
static Placement place_ankle(const Body *body, Side side, float *heel_raise)
{
    const Foot *foot = &body->legs.feet[side];
    const Skeleton *skeleton = &body->figure.skeleton;
    vec3s toes = skeleton_offset(skeleton, JOINT_TOES);
    float height = skeleton->offsets[JOINT_HIPS][1] + skeleton->offsets[JOINT_UPPER_LEG][1] - body->figure.leg_length;
    float lead = lead_of(body, side), pace = body->legs.pace;
    *heel_raise = pace * 0.85F * glm_smoothstep(0.1F, 0.68F, -lead) + 0.2F * foot->lift * (1 - 0.5F * pace);
    float hanging = hang_crossed(body, side, heel_raise);
    float toe_raise = pace * 0.28F * glm_smoothstep(0, 0.45F, lead) + 0.7F * body->posture.recline;

    vec3s heel = xyz(0, -height, -0.35F * toes.z);
    versors on_toes = rotation_by(*heel_raise, 0, 0), on_heel = rotation_by(-toe_raise, 0, 0);
    vec3s shift = glms_vec3_add(glms_vec3_sub(toes, rotation_apply(on_toes, toes)),
                                glms_vec3_sub(heel, rotation_apply(on_heel, heel)));
    shift.y += height + foot->height + hanging;
    return placement_child((Placement){rotation_yaw(foot->yaw), foot->at}, shift, glms_quat_mul(on_toes, on_heel));
}

static void place_ankles(const Body *body, Ankles *ankles)
{
    Placement each[SIDE_COUNT];
    vec3s hinges[SIDE_COUNT];
    for (Side side = 0; side < SIDE_COUNT; side++) {
        const Foot *foot = &body->legs.feet[side];
        float heel_raise;
        each[side] = place_ankle(body, side, &heel_raise);
        hinges[side] = rotation_apply(rotation_yaw(glm_lerp(body->legs.heading, foot->yaw, 0.7F)), xyz(1, 0, 0));
        ankles->toes[side] = rotation_by(-heel_raise * (1 - foot->lift), 0, 0);
    }
    ankles->heading = rotation_yaw(body->legs.heading);
    ankles->rotations =
        rotations_gather(each[0].rotation.raw, each[1].rotation.raw, each[0].rotation.raw, each[1].rotation.raw);
    ankles->places = points_gather(each[0].position, each[1].position, hinges[0], hinges[1]);
}

/* As high as the posture has them, but no higher than both legs reach. `joints` gets where each leg starts. */
static Placement place_hips(const Body *body, const BodyMoment *moment, Points *joints)
{
    const Legs *legs = &body->legs;
    const Ambient *ambient = &body->ambient;
    const float *posture = body->posture.track.value.at;
    const Skeleton *skeleton = &body->figure.skeleton;
    float length = body->figure.leg_length, running = legs->running.value * legs->pace;

    float pitch = 0.4F * (posture[POSTURE_TORSO] + body->posture.balance.value) - body->posture.recline;
    versors tilt = rotation_by(pitch, ambient->hips_turn - 0.25F * legs->stride.value, ambient->hips_roll);
    /* A runner is lowest over the standing foot, when the other is highest. */
    float sink = running * (0.035F * (legs->feet[SIDE_LEFT].lift + legs->feet[SIDE_RIGHT].lift) + 0.04F);
    float drop = body->posture.drop + sink;
    float back = body->posture.back + 0.16F * posture[POSTURE_TORSO] * body->posture.upright - ambient->hips_ahead;
    float aside = ambient->hips_aside + 0.028F * legs->sway.value * (1 - 0.6F * running);
    vec3s offset = xyz(aside * length, skeleton->offsets[JOINT_HIPS][1] - drop * length, -back * length);
    Placement hips = placement_child((Placement){legs->ankles.heading, legs->position}, offset,
                                     turned_by_emotes(moment, JOINT_HIPS, tilt));

    float hurry = legs->still ? 0 : glm_smoothstep(1.2F, 1.7F, glms_vec3_norm(legs->velocity) / length);
    float rounding = length * (0.008F + 0.044F * legs->stepping.value + 0.035F * hurry);
    int right = joint_on(SIDE_RIGHT, JOINT_UPPER_LEG);
    *joints = points_add(points_of(hips.position),
                         rotations_apply(rotations_of(hips.rotation),
                                         skeleton_offsets(skeleton, JOINT_UPPER_LEG, right, JOINT_UPPER_LEG, right)));
    Points leg = points_sub(*joints, legs->ankles.places);
    Lanes highest = lanes_sqrt(lanes_max(STRETCH * STRETCH * length * length - leg.x * leg.x - leg.z * leg.z,
                                         lanes_of(0.3F * length * length))) -
                    leg.y;
    float rise = soft_min(soft_min(highest[SIDE_LEFT], highest[SIDE_RIGHT], rounding), 0, rounding);
    hips.position.y += rise;
    joints->y += rise;
    return hips;
}

LANE_INLINE Points upper_lanes(Points a)
{
    return (Points){
        {a.x[2], a.x[3], a.x[2], a.x[3]}, {a.y[2], a.y[3], a.y[2], a.y[3]}, {a.z[2], a.z[3], a.z[2], a.z[3]}};
}

/* The rotation that takes Y and Z to these. No thigh turns near a half turn, where this would fail. */
LANE_INLINE Rotations rotations_of_axes(Points y, Points z)
{
    Points x = points_cross(y, z), axis = {y.z - z.y, z.x - x.z, x.y - y.x};
    Lanes w = lanes_max(1 + x.x + y.y + z.z, lanes_of(1e-6F)), scale = 1 / lanes_sqrt(points_dot(axis, axis) + w * w);
    return (Rotations){axis.x * scale, axis.y * scale, axis.z * scale, w * scale};
}

/* Both at once, in the frame of the hips. Each knee points across its hinge. */
static void pose_legs(Body *body, Points joints, Pose *pose)
{
    const Ankles *ankles = &body->legs.ankles;
    const Limb *leg = &body->figure.leg;
    Rotations hips = rotations_of(body->trunk[JOINT_HIPS].rotation), to_hips = rotations_inverse(hips);
    Points reach = rotations_apply(to_hips, points_sub(ankles->places, points_scale(joints, (Lanes){1, 1, 0, 0})));
    Points toward = points_unit(reach), forward = points_unit(points_cross(reach, upper_lanes(reach)));

    Lanes ends = halves_of((Lanes){leg->most_bend, leg->least_bend, 0, 0}).sine;
    ends = 1 - 2 * ends * ends;
    Lanes cosine = (points_dot(reach, reach) - (leg->upper * leg->upper + leg->lower * leg->lower)) *
                   (0.5F / (leg->upper * leg->lower));
    cosine = lanes_clamp(cosine, lanes_of(ends[0]), lanes_of(ends[1]));
    Halves knee = {lanes_sqrt(0.5F - 0.5F * cosine), lanes_sqrt(0.5F + 0.5F * cosine)};
    Lanes ahead = leg->upper + leg->lower * cosine, aside = 2 * leg->lower * knee.sine * knee.cosine;
    Lanes scale = 1 / lanes_sqrt(ahead * ahead + aside * aside), none = {0};
    ahead *= scale;
    aside *= scale;
    Points down = points_add(points_scale(toward, ahead), points_scale(forward, aside));
    Rotations thigh = rotations_of_axes((Points){-down.x, -down.y, -down.z},
                                        points_sub(points_scale(forward, ahead), points_scale(toward, aside)));
    Rotations to_shin = {-(thigh.x * knee.cosine + thigh.w * knee.sine), -(thigh.y * knee.cosine + thigh.z * knee.sine),
                         thigh.y * knee.sine - thigh.z * knee.cosine, thigh.w * knee.cosine - thigh.x * knee.sine};
    Points knees = points_add(joints, rotations_apply(hips, points_scale(down, lanes_of(leg->upper))));

    versors thighs[LANES], shins[LANES], feet[LANES];
    rotations_scatter(thigh, thighs, 1);
    rotations_scatter((Rotations){knee.sine, none, none, knee.cosine}, shins, 1);
    rotations_scatter(rotations_mul(to_shin, rotations_mul(to_hips, ankles->rotations)), feet, 1);
#pragma GCC unroll 2
    for (int side = 0; side < SIDE_COUNT; side++) {
        pose_set_rotation(pose, joint_on(side, JOINT_UPPER_LEG), thighs[side]);
        pose_set_rotation(pose, joint_on(side, JOINT_LOWER_LEG), shins[side]);
        pose_set_rotation(pose, joint_on(side, JOINT_FOOT), feet[side]);
        pose_set_rotation(pose, joint_on(side, JOINT_TOES), ankles->toes[side]);
        body->knees[side] = points_at(&knees, side);
    }
}

HOT void legs_pose(Body *body, const BodyMoment *moment, Pose *pose)
{
    if (!body->legs.still)
        place_ankles(body, &body->legs.ankles);
    Points joints;
    Placement hips = body->trunk[JOINT_HIPS] = place_hips(body, moment, &joints);
    pose_set_rotation(pose, JOINT_HIPS, hips.rotation);
    glm_vec3_copy(hips.position.raw, pose->root);
    pose_legs(body, joints, pose);
}
