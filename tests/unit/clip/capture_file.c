#include "tests/unit/clip/capture_file.h"

#include "tests/unit/check.h"

enum { FRAMES = 31, RATE = 30, PARTS = 14 };

/* Of the trunk, then of the left side, with %s for the side. */
typedef struct {
    const char *sides[SIDE_COUNT], *parts[PARTS];
} Naming;

static const int PART_JOINTS[PARTS] = {JOINT_HIPS,     JOINT_SPINE,     JOINT_CHEST,     JOINT_UPPER_CHEST, JOINT_NECK,
                                       JOINT_HEAD,     JOINT_UPPER_LEG, JOINT_LOWER_LEG, JOINT_FOOT,        JOINT_TOES,
                                       JOINT_SHOULDER, JOINT_UPPER_ARM, JOINT_LOWER_ARM, JOINT_HAND};

// clang-format off
static const Naming NAMINGS[] = {
    {{"Left", "Right"}, {"mixamorig:Hips", "mixamorig:Spine", "mixamorig:Spine1", "mixamorig:Spine2", "mixamorig:Neck",
        "mixamorig:Head", "mixamorig:%sUpLeg", "mixamorig:%sLeg", "mixamorig:%sFoot", "mixamorig:%sToeBase",
        "mixamorig:%sShoulder", "mixamorig:%sArm", "mixamorig:%sForeArm", "mixamorig:%sHand"}},
    {{"l", "r"}, {"pelvis", "spine_01", "spine_02", "spine_03", "neck_01", "head", "thigh_%s", "calf_%s", "foot_%s",
        "ball_%s", "clavicle_%s", "upperarm_%s", "lowerarm_%s", "hand_%s"}},
    {{"L", "R"}, {"Bip01 Pelvis", "Bip01 Spine", "Bip01 Spine1", "Bip01 Spine2", "Bip01 Neck", "Bip01 Head",
        "Bip01 %s Thigh", "Bip01 %s Calf", "Bip01 %s Foot", "Bip01 %s Toe0", "Bip01 %s Clavicle", "Bip01 %s UpperArm",
        "Bip01 %s Forearm", "Bip01 %s Hand"}},
    {{"L", "R"}, {"DEF-spine", "DEF-spine.001", "DEF-spine.002", "DEF-spine.003", "DEF-spine.004", "DEF-spine.006",
        "DEF-thigh.%s", "DEF-shin.%s", "DEF-foot.%s", "DEF-toe.%s", "DEF-shoulder.%s", "DEF-upper_arm.%s",
        "DEF-forearm.%s", "DEF-hand.%s"}},
    {{"left", "right"}, {"pelvis", "spine1", "spine2", "spine3", "neck", "head", "%s_hip", "%s_knee", "%s_ankle",
        "%s_foot", "%s_collar", "%s_shoulder", "%s_elbow", "%s_wrist"}},
    {{"l", "r"}, {"root", "lowerback", "upperback", "thorax", "lowerneck", "head", "%sfemur", "%stibia", "%sfoot",
        "%stoes", "%sclavicle", "%shumerus", "%sradius", "%swrist"}},
    {{"7", "3"}, {"b0", "b1", "b2", "b3", "b4", "b5", "c%s", "d%s", "e%s", "f%s", "g%s", "h%s", "i%s", "j%s"}},
};
// clang-format on

_Static_assert(COUNT_OF(NAMINGS) == NAMELESS + 1, "the last naming says nothing");

static Skeleton skeleton;

static versors turn_of(vec3s vector)
{
    return rotation_by(vector.x, vector.y, vector.z);
}

static versors hinge_at(const vec3s ends[2], float time)
{
    return turn_of(glms_vec3_lerp(ends[0], ends[1], time));
}

/* From standing, it steps ahead and turns, raises the left arm and lifts the right leg. */
static void true_pose(const Rig *rig, double time, Placement *joints, Pose *pose)
{
    float t = (float)time;
    *pose = (Pose){.root = {0, skeleton.offsets[JOINT_HIPS][1], 0.4F * t}};
    glm_quat_identity_array(pose->rotations, JOINT_COUNT);
    pose_set_rotation(pose, JOINT_HIPS, rotation_by(0, 0.5F * t, 0));
    pose_set_rotation(pose, JOINT_SPINE, rotation_by(0.3F * t, 0, 0));
    pose_set_rotation(pose, JOINT_HEAD, rotation_by(0, -0.6F * t, 0));
    pose_set_rotation(pose, JOINT_UPPER_ARM, rotation_by(0, 0, -1.3F + 2 * t));
    pose_set_rotation(pose, JOINT_LOWER_ARM, rotation_by(0, -1.2F * t, 0));
    pose_set_rotation(pose, joint_on(SIDE_RIGHT, JOINT_UPPER_ARM), rotation_by(0, 0, 1.3F));
    pose_set_rotation(pose, joint_on(SIDE_RIGHT, JOINT_LOWER_ARM), rotation_by(0, 0.5F * t, 0));
    pose_set_rotation(pose, joint_on(SIDE_RIGHT, JOINT_UPPER_LEG), rotation_by(-0.9F * t, 0, 0));
    pose_set_rotation(pose, joint_on(SIDE_RIGHT, JOINT_LOWER_LEG), rotation_by(1.1F * t, 0, 0));
    for (Side side = 0; side < SIDE_COUNT; side++) {
        if (rig->elbows != NULL)
            pose_set_rotation(pose, joint_on(side, JOINT_LOWER_ARM), rotation_on(side, hinge_at(rig->elbows, t)));
        if (rig->knees != NULL)
            pose_set_rotation(pose, joint_on(side, JOINT_LOWER_LEG), rotation_on(side, hinge_at(rig->knees, t)));
    }
    for (Side side = 0; side < SIDE_COUNT && rig->knees != NULL; side++) { /* The feet stay flat. */
        int thigh = joint_on(side, JOINT_UPPER_LEG);
        versors shin = glms_quat_mul(pose_rotation(pose, thigh), pose_rotation(pose, thigh + 1));
        pose_set_rotation(pose, thigh + 2, rotation_inverse(shin));
    }
    pose_place(&skeleton, pose, JOINT_COUNT, joints);
}

static int part_of(const Rig *rig, int joint)
{
    int left = left_twin_of(joint);
    if ((rig->no_hands && left == JOINT_HAND) || (rig->no_toes && left == JOINT_TOES))
        return -1;
    for (int part = 0; part < PARTS; part++)
        if (PART_JOINTS[part] == left_twin_of(joint) && !(rig->no_upper_chest && joint == JOINT_UPPER_CHEST))
            return part;
    return -1;
}

/* How the rest pose has this joint's bone turned from our T-pose. */
static versors rest_of(const Rig *rig, int joint)
{
    if (rig->rest != NULL)
        return glms_quat_mul(turn_of(rig->rest_turn), rig->rest[joint]);
    int left = left_twin_of(joint);
    float mirror = joint_side(joint) == SIDE_LEFT ? 1 : -1;
    bool arm = left >= JOINT_UPPER_ARM, leg = left >= JOINT_UPPER_LEG && left <= JOINT_TOES;
    float roll = mirror * (arm ? -rig->arm_drop : leg ? rig->leg_splay : 0);
    if (rig->along_x)
        roll = leg ? GLM_PI_2f : left >= JOINT_SHOULDER ? (1 - mirror) * GLM_PI_2f : -GLM_PI_2f;
    return glms_quat_mul(turn_of(rig->rest_turn), rotation_by(0, 0, roll));
}

static float units(const Rig *rig)
{
    return rig->unit > 0 ? 1 / rig->unit : 1;
}

static void put_vector(Text *out, const char *label, const Rig *rig, vec3s metres)
{
    text_printf(out, "%s%g %g %g ", label, metres.x * units(rig), metres.y * units(rig), metres.z * units(rig));
}

static void put_tip(Text *out, const Rig *rig, int joint)
{
    int left = left_twin_of(joint);
    bool is_cut = (rig->no_hands && left == JOINT_LOWER_ARM) || (rig->no_toes && left == JOINT_FOOT);
    if ((!is_cut && left != JOINT_HAND && left != JOINT_HEAD) || rig->no_tips)
        return;
    put_vector(out, "End Site\n{ OFFSET ", rig,
               rotation_apply(rest_of(rig, joint), skeleton_offset(&skeleton, joint + is_cut)));
    text_put(out, "}\n");
}

/* X, then Y, then Z. Z is what the first two leave, which holds at gimbal lock too. */
static vec3s euler_angles(versors rotation)
{
    vec3s z = rotation_apply(rotation, GLMS_ZUP);
    float about_x = atan2f(-z.y, z.z), about_y = atan2f(z.x, hypotf(z.y, z.z));
    versors two = glms_quat_mul(glms_quatv(about_x, GLMS_XUP), glms_quatv(about_y, GLMS_YUP));
    vec3s x = rotation_apply(glms_quat_mul(rotation_inverse(two), rotation), GLMS_XUP);
    return (vec3s){{about_x, about_y, atan2f(x.y, x.x)}};
}

/* Writes the joint's hierarchy if `placed` is NULL, and else its part of a frame. */
static void put_joint(Text *out, const Rig *rig, int joint, int parent, const Placement *placed)
{
    const Naming *naming = &NAMINGS[rig->naming];
    int part = part_of(rig, joint);
    bool extra = rig->extra_spine && (joint == JOINT_CHEST || joint == JOINT_HEAD);
    vec3s offset = GLMS_VEC3_ZERO_INIT;
    for (int link = joint; link != parent && parent >= 0; link = joint_parent(link))
        offset = glms_vec3_add(offset, rotation_apply(rest_of(rig, parent), skeleton_offset(&skeleton, link)));
    if (part >= 0 && placed == NULL) {
        offset = glms_vec3_scale(offset, extra ? 0.5F : 1);
        if (extra)
            put_vector(out, "JOINT extra\n{ OFFSET ", rig, offset);
        text_put(out, parent < 0 ? "HIERARCHY\nROOT " : "\nJOINT ");
        text_printf(out, naming->parts[part], naming->sides[joint_side(joint)]);
        put_vector(out, "\n{ OFFSET ", rig, rig->positions == POSITIONS_ALONE ? glms_vec3_zero() : offset);
        text_printf(out, "CHANNELS %s Xrotation Yrotation Zrotation\n",
                    parent < 0 || rig->positions != POSITIONS_NONE ? "6 Xposition Yposition Zposition" : "3");
        put_tip(out, rig, joint);
    } else if (part >= 0) {
        versors above = parent < 0 ? rotation_inverse(turn_of(rig->motion_turn))
                                   : glms_quat_mul(placed[parent].rotation, rotation_inverse(rest_of(rig, parent)));
        versors own = glms_quat_mul(placed[joint].rotation, rotation_inverse(rest_of(rig, joint)));
        vec3s angles = euler_angles(glms_quat_mul(rotation_inverse(above), own));
        if (parent < 0)
            put_vector(out, "", rig,
                       rotation_apply(turn_of(rig->motion_turn), glms_vec3_adds(placed[joint].position, 0.1F)));
        else if (rig->positions != POSITIONS_NONE)
            put_vector(out, "", rig, rig->positions == POSITIONS_ADDED ? glms_vec3_zero() : offset);
        text_printf(out, "%g %g %g ", glm_deg(angles.x), glm_deg(angles.y), glm_deg(angles.z));
    }
    for (int i = 0; i < JOINT_COUNT; i++) {
        int child = rig->right_first ? JOINT_COUNT - 1 - i : i;
        if (joint_parent(child) == joint)
            put_joint(out, rig, child, part >= 0 ? joint : parent, placed);
    }
    text_put(out, part < 0 || placed != NULL ? "" : extra ? "} }\n" : "}\n");
}

Text write_bvh(const Rig *rig)
{
    Text out = {0};
    skeleton_build(&skeleton, REFERENCE_BUILD);
    put_joint(&out, rig, JOINT_HIPS, -1, NULL);
    text_printf(&out, "MOTION\nFrames: %d\nFrame Time: 0.033333\n", FRAMES + rig->opens_with_t);
    for (int frame = -rig->opens_with_t; frame < FRAMES; frame++) {
        Placement joints[JOINT_COUNT];
        Pose pose;
        true_pose(rig, (double)frame / RATE, joints, &pose);
        for (int joint = 0; joint < JOINT_COUNT && frame < 0; joint++)
            joints[joint].rotation = glms_quat_identity();
        put_joint(&out, rig, JOINT_HIPS, -1, joints);
        text_put(&out, "\r\n");
    }
    return out;
}

const Clip *import_rig(const Rig *rig, const ClipImport *import, Problem *problem)
{
    Text file = write_bvh(rig);
    const Clip *clip = clip_import((ClipBytes){file.bytes, file.length}, import, problem);
    text_free(&file);
    return clip;
}

Pose sampled(const Clip *clip, double time, bool loop)
{
    Pose pose = {0};
    glm_quat_identity_array(pose.rotations, JOINT_COUNT);
    skeleton_build(&skeleton, REFERENCE_BUILD);
    clip_sample(clip, &skeleton, time, loop, &pose);
    return pose;
}

void assert_comes_back(Rig rig)
{
    Problem problem = {0};
    const Clip *clip = import_rig(&rig, &(ClipImport){0}, &problem);
    assert_that(clip != NULL, "naming %zu, line %d: %s", rig.naming, problem.line, problem.message);
    assert_that(clip_warning(clip) == NULL, "seed %d: %s", rig.seed, clip_warning(clip));
    assert_near(clip_seconds(clip), 1, 1e-6);
    for (int step = 0; step <= 4; step++) {
        Placement wanted[JOINT_COUNT], got[JOINT_COUNT];
        Pose truth, pose = sampled(clip, step / 4.0, false);
        true_pose(&rig, step / 4.0, wanted, &truth);
        if (rig.knees != NULL) /* The feet are then off the floor that the clip is put on. */
            glm_vec3_copy(truth.root, pose.root);
        pose_place(&skeleton, &pose, JOINT_COUNT, got);
        for (int joint = 0; joint < JOINT_COUNT; joint++) {
            float off = glms_vec3_distance(got[joint].position, wanted[joint].position);
            assert_that(off < 0.003F, "seed %d, naming %zu: %s is %g m off at step %d", rig.seed, rig.naming,
                        joint_name(joint), off, step);
            float turned = glms_vec3_norm(
                rotation_vector(glms_quat_mul(rotation_inverse(got[joint].rotation), wanted[joint].rotation)));
            assert_that(turned < glm_rad(2), "seed %d, naming %zu: %s is turned %g degrees at step %d", rig.seed,
                        rig.naming, joint_name(joint), glm_deg(turned), step);
        }
    }
    clip_release(clip);
}
