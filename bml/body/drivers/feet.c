#include "bml/body/drivers/feet.h"

/* A planted foot steps when it is this far from its place, in leg lengths and in radians. */
static const float OUT_OF_PLACE = 0.03F, OUT_OF_LINE = 0.14F;

/* Seconds in the air, and on the floor between steps. */
static const float SHUFFLE_SWING = 0.36F, WALK_SWING = 0.44F, RUN_SWING = 0.46F, WALK_STANCE = 0.56F,
                   RUN_STANCE = 0.24F;

/* How high a foot hangs when its thigh lies over the other, in leg lengths. */
static const float KNEE_OVER_KNEE = 0.19F;

/* The share of its length that a hanging leg reaches to. */
static const float EASY_REACH = 0.95F;

static bool in_air(const Foot *foot)
{
    return foot->progress < 1;
}

/* The point of the floor that the feet are placed about, which moves as the body slides onto a seat. */
static vec3s stance_centre(const Inputs *in)
{
    const WalkLayer *layer = &in->layers.walk;
    const float *shift = &in->layers.posture.channels[POSTURE_SHIFT];
    if (shift[0] == 0 && shift[2] == 0)
        return layer->position;
    return moved(layer->position, rotation_apply(rotation_yaw(layer->heading), xyz(shift[0], 0, shift[2])),
                 in->figure->leg_length);
}

/* Where the foot belongs after `seconds` more of the present motion. */
static Placement foot_place(const Walk *walk, const Inputs *in, Side side, float seconds, float *yaw)
{
    const WalkLayer *layer = &in->layers.walk;
    const Foot *foot = &walk->feet[side];
    float heading = layer->heading + within(layer->turn_speed * seconds, 0.55F), length = in->figure->leg_length;
    float width = in->figure->skeleton.offsets[JOINT_UPPER_LEG][0] + foot->goal_x.value * length;
    *yaw = heading + outwards(side) * foot->goal_yaw.value;
    vec3s gain = xyz(walk->speed_x.velocity, 0, walk->speed_z.velocity);
    vec3s velocity = moved(layer->velocity, gain, 0.5F * glm_min(seconds, 0.45F) * length);
    Placement ground = {rotation_yaw(heading), moved(stance_centre(in), velocity, seconds)};
    return placement_child(ground, xyz(outwards(side) * width, 0, foot->goal_z.value * length), GLMS_QUAT_IDENTITY);
}

/* From 0 with the foot on its own side, to 1 with it well across the other. */
static float crossing_of(const Walk *walk, const Inputs *in, Side side)
{
    const WalkLayer *layer = &in->layers.walk;
    vec3s at = rotation_apply(rotation_yaw(-layer->heading), glms_vec3_sub(walk->feet[side].at, stance_centre(in)));
    return glm_smoothstep(-0.02F, 0.18F, -outwards(side) * at.x / in->figure->leg_length) * (1 - layer->pace);
}

/* How far ahead of the hips a foot is, in leg lengths. */
static float lead_of(const Walk *walk, const Inputs *in, Side side)
{
    const WalkLayer *layer = &in->layers.walk;
    vec3s forward = rotation_apply(rotation_yaw(layer->heading), xyz(0, 0, 1));
    return glms_vec3_dot(glms_vec3_sub(walk->feet[side].at, stance_centre(in)), forward) / in->figure->leg_length;
}

/* Of a leg that is crossed, the foot rests on its toes; or, in a chair, hangs from the other knee. */
static float hang_crossed(const Walk *walk, const Inputs *in, Side side, float *heel_raise)
{
    const PostureLayer *posture = &in->layers.posture;
    float crossing = crossing_of(walk, in, side), lying = posture->channels[POSTURE_LYING];
    float seated = glm_smoothstep(0.28F, 0.52F, posture->back) * (1 - glm_smoothstep(0, 0.3F, lying));
    *heel_raise += crossing * (0.65F * posture->upright + 0.3F * seated);
    return crossing * seated * KNEE_OVER_KNEE * in->figure->leg_length;
}

/* From a seat that is too high for it, a foot hangs with its toes down. */
static float hang_from_seat(const Inputs *in, float *heel_raise)
{
    const PostureLayer *posture = &in->layers.posture;
    float beyond = posture->channels[POSTURE_SHIFT + 1] - HANGING_FEET;
    if (beyond <= 0)
        return 0;
    /* Once it is off the floor, the thigh lies level on the seat. On the way up or down, the leg never locks. */
    float lifted = glm_smoothstep(0, 0.12F, beyond), raise = beyond + HANGING_FEET;
    float level = raise * glm_smoothstep(0.2F, 0.42F, posture->drop);
    float back = posture->back - in->figure->skeleton.offsets[JOINT_UPPER_LEG][2] / in->figure->leg_length;
    float out_of_reach = 1 + raise - posture->drop - sqrtf(glm_max(EASY_REACH * EASY_REACH - back * back, 0.1F));
    beyond = lifted * glm_max(-soft_min(-level, -out_of_reach, 0.15F), 0);
    *heel_raise += 0.25F * glm_smoothstep(0, 0.15F, beyond);
    return beyond * in->figure->leg_length;
}

/* The heel rises about the toes when the foot trails, and the toes rise about the heel when it leads or lies. */
static Placement place_ankle(const Walk *walk, const Inputs *in, Side side, float *heel_raise)
{
    const WalkLayer *layer = &in->layers.walk;
    const Foot *foot = &walk->feet[side];
    const Skeleton *skeleton = &in->figure->skeleton;
    vec3s toes = skeleton_offset(skeleton, JOINT_TOES);
    float height = skeleton->offsets[JOINT_HIPS][1] + skeleton->offsets[JOINT_UPPER_LEG][1] - in->figure->leg_length;
    float lead = lead_of(walk, in, side), pace = layer->pace;
    *heel_raise = pace * 0.85F * glm_smoothstep(0.1F, 0.68F, -lead) + 0.2F * foot->lift * (1 - 0.5F * pace);
    float hanging = hang_crossed(walk, in, side, heel_raise);
    hanging += hang_from_seat(in, heel_raise);
    float toe_raise = pace * 0.28F * glm_smoothstep(0, 0.45F, lead) + 0.7F * in->layers.posture.recline;

    vec3s heel = xyz(0, -height, -0.35F * toes.z);
    versors on_toes = rotation_by(*heel_raise, 0, 0), on_heel = rotation_by(-toe_raise, 0, 0);
    vec3s shift = glms_vec3_add(glms_vec3_sub(toes, rotation_apply(on_toes, toes)),
                                glms_vec3_sub(heel, rotation_apply(on_heel, heel)));
    shift.y += height + foot->height + hanging;
    return placement_child((Placement){rotation_yaw(foot->yaw), foot->at}, shift, glms_quat_mul(on_toes, on_heel));
}

void feet_place_ankles(Walk *walk, const Inputs *in, WalkLayer *layer)
{
    Ankles *ankles = &layer->ankles;
    Placement each[SIDE_COUNT];
    vec3s hinges[SIDE_COUNT];
    for (Side side = 0; side < SIDE_COUNT; side++) {
        const Foot *foot = &walk->feet[side];
        float heel_raise;
        each[side] = place_ankle(walk, in, side, &heel_raise);
        hinges[side] = rotation_apply(rotation_yaw(glm_lerp(layer->heading, foot->yaw, 0.7F)), xyz(1, 0, 0));
        ankles->toes[side] = rotation_by(-heel_raise * (1 - foot->lift), 0, 0);
    }
    layer->lift = walk->feet[SIDE_LEFT].lift + walk->feet[SIDE_RIGHT].lift;
    ankles->heading = rotation_yaw(layer->heading);
    ankles->rotations =
        rotations_gather(each[0].rotation.raw, each[1].rotation.raw, each[0].rotation.raw, each[1].rotation.raw);
    ankles->places = points_gather(each[0].position, each[1].position, hinges[0], hinges[1]);
}

void feet_plant(Walk *walk, const Inputs *in, WalkLayer *layer)
{
    for (Side side = 0; side < SIDE_COUNT; side++) {
        Foot *foot = &walk->feet[side];
        FootPlace place = in->layers.posture.feet[side];
        *foot = (Foot){.progress = 2,
                       .goal_x = spring_at(place.out),
                       .goal_z = spring_at(place.forward),
                       .goal_yaw = spring_at(place.turn)};
        foot->at = foot_place(walk, in, side, 0, &foot->yaw).position;
    }
    feet_place_ankles(walk, in, layer);
}

/* 1 or more if the foot should step. In a turn, the foot on that side goes first. */
static float displacement(const Walk *walk, const Inputs *in, Side side)
{
    const WalkLayer *layer = &in->layers.walk;
    const Foot *foot = &walk->feet[side];
    float yaw;
    float distance = glms_vec3_distance(foot_place(walk, in, side, 0.2F, &yaw).position, foot->at);
    float need = glm_max(distance / (OUT_OF_PLACE * in->figure->leg_length), fabsf(yaw - foot->yaw) / OUT_OF_LINE);
    return need * (outwards(side) * layer->turn_speed > 0.05F ? 1.3F : 1);
}

static void start_step(Walk *walk, const Inputs *in, WalkLayer *layer)
{
    float running = layer->running.value;
    Side side = (Side)!walk->last_step;
    const Foot *last = &walk->feet[walk->last_step];
    /* Progress runs on past 1: a walker has both feet down for a moment, and a runner neither. */
    if (in_air(&walk->feet[side]) || last->progress < glm_lerp(1.12F, 0.76F, running))
        return;
    float need = displacement(walk, in, side);
    if (last->progress > 1.5F && displacement(walk, in, walk->last_step) > glm_max(need, 1))
        side = walk->last_step;
    else if (need < 1)
        return;
    Foot *foot = &walk->feet[side];
    foot->from = foot->at;
    foot->from_yaw = foot->yaw;
    foot->progress = 0;
    float yaw, length = glms_vec3_distance(foot_place(walk, in, side, 0.2F, &yaw).position, foot->at);
    float shuffle = SHUFFLE_SWING + 0.14F * glm_smoothstep(0.15F, 0.4F, length / in->figure->leg_length);
    foot->seconds = glm_lerp(glm_lerp(shuffle, WALK_SWING, layer->pace), RUN_SWING, running);
    walk->last_step = side;
}

static void swing_foot(Walk *walk, const Inputs *in, WalkLayer *layer, Side side)
{
    Foot *foot = &walk->feet[side];
    bool swinging = in_air(foot), setting_off = foot->progress == 0;
    /* It hurries if the other foot is being left behind. */
    float hurry = 1 + 0.7F * glm_smoothstep(0.25F, 0.6F, -lead_of(walk, in, (Side)!side)) * (1 - layer->running.value);
    foot->progress = glm_min(foot->progress + hurry * TICK / glm_max(foot->seconds, SHUFFLE_SWING), 2);
    if (!swinging)
        return;
    float u = glm_min(foot->progress, 1), running = layer->running.value, yaw;
    float ahead = (1 - u) * foot->seconds + 0.4F * glm_lerp(WALK_STANCE, RUN_STANCE, running);
    vec3s goal = foot_place(walk, in, side, ahead, &yaw).position;
    float done = glm_smooth(u), arch = u * (1 - u);
    /* It may change its mind about where to land, but less and less as it comes down. */
    float open = setting_off ? 1 : 0.4F * (1 - done);
    foot->to = glms_vec3_lerp(foot->to, goal, open);
    foot->to_yaw = glm_lerp(foot->to_yaw, yaw, open);
    foot->at = glms_vec3_lerp(foot->from, foot->to, done);
    foot->yaw = glm_lerp(foot->from_yaw, foot->to_yaw, done);
    foot->lift = 16 * arch * arch;
    foot->height =
        foot->lift * (0.04F + (0.02F * layer->pace + 0.15F * running) * (2 - 2 * u)) * in->figure->leg_length;
}

void feet_step(Walk *walk, const Inputs *in, WalkLayer *layer)
{
    for (Side side = 0; side < SIDE_COUNT; side++) {
        Foot *foot = &walk->feet[side];
        FootPlace place = in->layers.posture.feet[side];
        spring_step(&foot->goal_x, place.out - 0.035F * layer->pace, 25, 2);
        spring_step(&foot->goal_z, place.forward, 25, 2);
        spring_step(&foot->goal_yaw, place.turn * (1 - 0.5F * layer->pace), 25, 4);
    }
    start_step(walk, in, layer);
    swing_foot(walk, in, layer, SIDE_LEFT);
    swing_foot(walk, in, layer, SIDE_RIGHT);
    float on_left = (float)in_air(&walk->feet[SIDE_RIGHT]) - (float)in_air(&walk->feet[SIDE_LEFT]);
    bool stepping = glm_min(walk->feet[SIDE_LEFT].progress, walk->feet[SIDE_RIGHT].progress) < 1.3F;
    spring_step(&layer->stepping, stepping, stepping ? 22 : 8, 20);
    spring_step(&layer->sway, on_left * in->layers.posture.upright, 14, 20);
    spring_step(&layer->stride, layer->pace * (lead_of(walk, in, SIDE_LEFT) - lead_of(walk, in, SIDE_RIGHT)), 30, 20);
    feet_place_ankles(walk, in, layer);
}
