#include "bml/body/anatomy/figure.h"

/* The colliders of the reference build, in metres. */
static const float RIBS_HALF_WIDTH = 0.16F, HIPS_HALF_WIDTH = 0.175F, FRONT = 0.12F, BACK = 0.11F, ROUNDING = 0.09F;
static const float SKULL_HEIGHT = 0.11F, SKULL_RADIUS = 0.125F, THIGH_RADIUS = 0.09F;

/* Heights on the reference build, from its upper chest and from its hips. */
static const float SHOULDER_LEVEL = 0.105F, HIP_JOINT_LEVEL = -0.05F, ARM_LENGTH = 0.51F;

/* Points of the viewer's figure on the reference build, from its head joint. */
static const vec3s DRAWN_HEAD[] = {{{0, 0.14F, 0.095F}},      {{0, 0.06F, 0.108F}},      {{0, 0.028F, 0.102F}},
                                   {{0, -0.005F, 0.084F}},    {{0.05F, 0.11F, 0.082F}},  {{0.055F, 0.04F, 0.073F}},
                                   {{0.081F, 0.07F, 0.02F}},  {{0.097F, 0.08F, -0.01F}}, {{0.06F, 0.16F, 0.078F}},
                                   {{0.04F, 0.085F, 0.088F}}, {{0.035F, 0.15F, 0.09F}},  {{0.035F, 0.055F, 0.091F}}};

/* Its trunk is elliptic: the half-width, height and front of some level cuts, from its upper chest. */
static const vec3s DRAWN_TRUNK[] = {{{0.15F, 0.09F, 0.074F}},   {{0.132F, -0.012F, 0.118F}},
                                    {{0.122F, -0.1F, 0.105F}},  {{0.124F, -0.17F, 0.102F}},
                                    {{0.127F, -0.24F, 0.097F}}, {{0.154F, -0.31F, 0.098F}}};

/* The same points of the man. */
static const vec3s MAN_HEAD[COUNT_OF(DRAWN_HEAD)] = {
    {{0, 0.14F, 0.095F}},      {{0, 0.058F, 0.118F}},     {{0, 0.028F, 0.102F}},     {{0, -0.013F, 0.09F}},
    {{0.05F, 0.115F, 0.087F}}, {{0.056F, 0.04F, 0.07F}},  {{0.078F, 0.07F, 0.02F}},  {{0.093F, 0.08F, -0.01F}},
    {{0.06F, 0.16F, 0.07F}},   {{0.04F, 0.085F, 0.088F}}, {{0.035F, 0.15F, 0.088F}}, {{0.035F, 0.055F, 0.089F}}};
static const vec3s MAN_TRUNK[COUNT_OF(DRAWN_TRUNK)] = {{{0.16F, 0.09F, 0.092F}},   {{0.152F, -0.012F, 0.115F}},
                                                       {{0.144F, -0.1F, 0.11F}},   {{0.14F, -0.17F, 0.108F}},
                                                       {{0.141F, -0.24F, 0.105F}}, {{0.147F, -0.31F, 0.102F}}};

static float depth_in_box(const RoundedBox *box, vec3s point)
{
    vec3s beyond = glms_vec3_sub(glms_vec3_abs(glms_vec3_sub(point, box->centre)), box->core);
    return box->rounding - glms_vec3_norm(glms_vec3_maxv(beyond, xyz(0, 0, 0)));
}

static void add_head_skin(Figure *figure, vec3s from_head)
{
    Skin *skin = &figure->head_skin;
    vec3s point = skin->points[skin->count] = glms_vec3_sub(from_head, figure->skull);
    skin->depths[skin->count++] = figure->skull_radius - glms_vec3_norm(point);
}

static void add_trunk_skin(Figure *figure, vec3s point)
{
    Skin *skin = &figure->trunk_skin;
    skin->points[skin->count] = point;
    skin->depths[skin->count++] = glm_max(depth_in_box(&figure->ribs, point),
                                          depth_in_box(&figure->pelvis, glms_vec3_sub(point, figure->upright_hips)));
}

static RoundedBox box_between(float bottom, float top, float half_width, float depth_scale)
{
    float rounding = ROUNDING * depth_scale;
    vec3s half = xyz(half_width, (top - bottom) / 2, (FRONT + BACK) / 2 * depth_scale);
    return (RoundedBox){xyz(0, (top + bottom) / 2, (FRONT - BACK) / 2 * depth_scale),
                        glms_vec3_maxv(glms_vec3_subs(half, rounding), xyz(0, 0, 0)), rounding};
}

static void place_landmarks(Figure *figure)
{
    const Skeleton *skeleton = &figure->skeleton;
    float scale = figure->scale, girth = scale * skeleton->build.girth, head = scale * skeleton->build.head;
    vec3s hips = figure->upright_hips, hip_joint = glms_vec3_add(hips, skeleton_offset(skeleton, JOINT_UPPER_LEG));
    vec3s *at = figure->landmarks;
    at[LANDMARK_FOREHEAD] = moved(figure->upright_head, xyz(0, 0.15F, 0.118F), head);
    at[LANDMARK_MOUTH] = moved(figure->upright_head, xyz(0, 0.03F, 0.11F), head);
    at[LANDMARK_CHIN] = moved(figure->upright_head, xyz(0, -0.01F, 0.09F), head);
    at[LANDMARK_EAR] = moved(figure->upright_head, xyz(0.12F, 0.08F, 0), head);
    at[LANDMARK_SHOULDER] =
        glms_vec3_add(skeleton_offset(skeleton, JOINT_SHOULDER), skeleton_offset(skeleton, JOINT_UPPER_ARM));
    at[LANDMARK_CHEST] = xyz(0, 0, FRONT * girth);
    at[LANDMARK_BELLY] = xyz(0, hips.y + 0.11F * scale, hips.z + FRONT * girth);
    at[LANDMARK_WAIST] = xyz(HIPS_HALF_WIDTH * girth, hips.y + 0.07F * scale, hips.z);
    at[LANDMARK_HIP] = xyz(HIPS_HALF_WIDTH * girth, hip_joint.y, hips.z);
    at[LANDMARK_LAP] = glms_vec3_add(hip_joint, xyz(0, figure->thigh_radius, 0.6F * figure->leg.upper));
}

static Points offsets_of(const Skeleton *skeleton, int a, int b, int c, int d)
{
    return points_gather(skeleton_offset(skeleton, a), skeleton_offset(skeleton, b), skeleton_offset(skeleton, c),
                         skeleton_offset(skeleton, d));
}

static Bones bones_of(const Skeleton *skeleton)
{
    int left = JOINT_UPPER_LEG, right = joint_on(SIDE_RIGHT, left);
    Bones bones = {.spine = offsets_of(skeleton, JOINT_SPINE, JOINT_CHEST, JOINT_UPPER_CHEST, JOINT_NECK),
                   .thighs = offsets_of(skeleton, left, right, left, right),
                   .arm = offsets_of(skeleton, JOINT_UPPER_ARM, JOINT_LOWER_ARM, JOINT_HAND, JOINT_HAND)};
    points_set(&bones.arm, LANES - 1, xyz(0, -1, 0));
    for (int i = 0; i < 3; i++)
        bones.digits[i] = offsets_of(skeleton, JOINT_THUMB + i, JOINT_INDEX + i, JOINT_MIDDLE + i, JOINT_LITTLE + i);
    return bones;
}

static void measure_limbs(Figure *figure)
{
    const Skeleton *skeleton = &figure->skeleton;
    figure->arm = (Limb){skeleton->offsets[JOINT_LOWER_ARM][0],
                         skeleton->offsets[JOINT_HAND][0],
                         xyz(1, 0, 0),
                         xyz(0, 0, 1),
                         LEAST_ELBOW_BEND,
                         MOST_ELBOW_BEND};
    figure->leg = (Limb){-skeleton->offsets[JOINT_LOWER_LEG][1],
                         -skeleton->offsets[JOINT_FOOT][1],
                         xyz(0, -1, 0),
                         xyz(0, 0, -1),
                         1 * DEGREES,
                         155 * DEGREES};
    figure->arm_length = figure->arm.upper + figure->arm.lower;
    figure->leg_length = figure->leg.upper + figure->leg.lower;

    figure->upright_hips = xyz(0, 0, 0);
    for (int joint = JOINT_SPINE; joint <= JOINT_UPPER_CHEST; joint++)
        figure->upright_hips = glms_vec3_sub(figure->upright_hips, skeleton_offset(skeleton, joint));
    figure->upright_head = glms_vec3_add(skeleton_offset(skeleton, JOINT_NECK), skeleton_offset(skeleton, JOINT_HEAD));
}

static void measure_build(Figure *figure, Build build)
{
    skeleton_build(&figure->skeleton, build);
    float scale = figure->scale = skeleton_scale(&figure->skeleton), girth = scale * build.girth;
    figure->hand_scale = scale * build.arms;
    measure_limbs(figure);
    figure->touch_length = figure->arm_length;
    figure->ribs = box_between(-0.28F * scale, 0.16F * scale, RIBS_HALF_WIDTH * girth, girth);
    figure->pelvis = box_between(-0.16F * scale, 0.17F * scale, HIPS_HALF_WIDTH * girth, girth);
    figure->skull = xyz(0, SKULL_HEIGHT * scale * build.head, 0);
    figure->skull_radius = SKULL_RADIUS * scale * build.head;
    figure->thigh_radius = THIGH_RADIUS * girth;
    place_landmarks(figure);
    const vec3s *head = build.is_man ? MAN_HEAD : DRAWN_HEAD, *trunk = build.is_man ? MAN_TRUNK : DRAWN_TRUNK;
    for (size_t i = 0; i < COUNT_OF(DRAWN_HEAD); i++)
        add_head_skin(figure, glms_vec3_scale(head[i], scale * build.head));
    for (size_t i = 0; i < COUNT_OF(DRAWN_TRUNK); i++)
        for (int step = 0; step < 4; step++) {
            float angle = (float)step * 30 * DEGREES;
            add_trunk_skin(figure, glms_vec3_mul(trunk[i], xyz(girth * cosf(angle), scale, girth * sinf(angle))));
        }
}

static RoundedBox box_round(Girth girth, float bottom, float top)
{
    vec3s half = xyz(girth.half_width, (top - bottom) / 2, (girth.front - girth.back) / 2);
    float rounding = ROUNDING / ((FRONT + BACK) / 2) * glms_vec3_min(half);
    return (RoundedBox){xyz(0, (top + bottom) / 2, (girth.front + girth.back) / 2), glms_vec3_subs(half, rounding),
                        rounding};
}

/* Rigs put their spine's joints anywhere, so heights count from the shoulders and the hip joints. */
static void measure_avatar(Figure *figure, const Physique *physique)
{
    Skeleton *skeleton = &figure->skeleton;
    skeleton->build = REFERENCE_BUILD;
    skeleton->build.height = physique->height;
    for (int joint = 0; joint < JOINT_COUNT; joint++)
        glm_vec3_copy((float *)physique->offsets[joint].raw, skeleton->offsets[joint]);
    float scale = figure->scale = physique_trunk_scale(physique);
    figure->hand_scale = physique->hand_scale;
    figure->touch_length = ARM_LENGTH * physique->hand_scale;
    measure_limbs(figure);

    vec3s *at = figure->landmarks, hips = figure->upright_hips, hip_joint = physique->offsets[JOINT_UPPER_LEG];
    at[LANDMARK_SHOULDER] = glms_vec3_add(physique->offsets[JOINT_SHOULDER], physique->offsets[JOINT_UPPER_ARM]);
    float chest = at[LANDMARK_SHOULDER].y - SHOULDER_LEVEL * scale, pelvis = hip_joint.y - HIP_JOINT_LEVEL * scale;
    figure->ribs = box_round(physique->ribs, chest - 0.28F * scale, chest + 0.16F * scale);
    figure->pelvis = box_round(physique->pelvis, pelvis - 0.16F * scale, pelvis + 0.17F * scale);
    figure->skull = physique->skull;
    figure->skull_radius = physique->skull_radius;
    figure->thigh_radius = physique->thigh_radius;

    at[LANDMARK_FOREHEAD] = glms_vec3_add(figure->upright_head, physique->forehead);
    at[LANDMARK_MOUTH] = glms_vec3_add(figure->upright_head, physique->mouth);
    at[LANDMARK_CHIN] = glms_vec3_add(figure->upright_head, physique->chin);
    at[LANDMARK_EAR] = glms_vec3_add(figure->upright_head, physique->ear);
    at[LANDMARK_CHEST] =
        xyz(0, at[LANDMARK_SHOULDER].y - SHOULDER_LEVEL * (scale + figure->arm_length / ARM_LENGTH) / 2,
            physique->ribs.front);
    at[LANDMARK_BELLY] = glms_vec3_add(hips, xyz(0, pelvis + 0.11F * scale, physique->belly));
    float flank = figure->pelvis.centre.z;
    at[LANDMARK_WAIST] = glms_vec3_add(hips, xyz(physique->pelvis.half_width, pelvis + 0.07F * scale, flank));
    at[LANDMARK_HIP] = glms_vec3_add(hips, xyz(physique->pelvis.half_width, hip_joint.y, flank));
    at[LANDMARK_LAP] =
        glms_vec3_add(glms_vec3_add(hips, hip_joint), xyz(0, figure->thigh_radius, 0.6F * figure->leg.upper));
    for (int i = 0; i < physique->head_skin.count; i++)
        add_head_skin(figure, physique->head_skin.items[i]);
    for (int i = 0; i < physique->trunk_skin.count; i++)
        add_trunk_skin(figure, physique->trunk_skin.items[i]);
}

void figure_measure(Figure *figure, Build build, const Physique *physique)
{
    figure->has_fixed_eyes = physique != NULL && physique->has_fixed_eyes;
    figure->head_skin.count = figure->trunk_skin.count = 0;
    if (physique != NULL)
        measure_avatar(figure, physique);
    else
        measure_build(figure, build);
    figure->bones = bones_of(&figure->skeleton);
}
