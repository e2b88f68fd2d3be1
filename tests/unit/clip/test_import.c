/* One known motion, written as a BVH on many kinds of skeleton, must come back the same. */
#include "bml/clip/clip.h"
#include "tests/unit/check.h"

#include "bml/base/base64.h"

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

enum { NAMELESS = COUNT_OF(NAMINGS) - 1 };

/* Zeroed is our own rig. */
typedef struct {
    size_t naming;
    float unit;                   /* metres; 0 for 1 */
    vec3s rest_turn, motion_turn; /* of the whole, as rotation vectors */
    float arm_drop, leg_splay;    /* radians, at rest */
    bool along_x;                 /* every bone rests along X */
    bool right_first, extra_spine, no_upper_chest, opens_with_t;
} Rig;

static Skeleton skeleton;

static versors turn_of(vec3s vector)
{
    return rotation_by(vector.x, vector.y, vector.z);
}

/* From standing, it steps ahead and turns, raises the left arm and lifts the right leg. */
static void true_pose(double time, Placement *joints, Pose *pose)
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
    pose_place(&skeleton, pose, JOINT_COUNT, joints);
}

static Side side_of(int joint)
{
    return joint >= joint_on(SIDE_RIGHT, JOINT_EYE) ? SIDE_RIGHT : SIDE_LEFT;
}

static int left_twin(int joint)
{
    return joint - (int)side_of(joint) * JOINTS_PER_SIDE;
}

static int part_of(const Rig *rig, int joint)
{
    for (int part = 0; part < PARTS; part++)
        if (PART_JOINTS[part] == left_twin(joint) && !(rig->no_upper_chest && joint == JOINT_UPPER_CHEST))
            return part;
    return -1;
}

/* How the rest pose has this joint's bone turned from our T-pose. */
static versors rest_of(const Rig *rig, int joint)
{
    int left = left_twin(joint);
    float mirror = side_of(joint) == SIDE_LEFT ? 1 : -1;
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

/* Writes the joint's hierarchy if `placed` is NULL, and else its part of a frame. */
static void put_joint(Text *out, const Rig *rig, int joint, int parent, const Placement *placed)
{
    const Naming *naming = &NAMINGS[rig->naming];
    int part = part_of(rig, joint);
    bool extra = rig->extra_spine && (joint == JOINT_CHEST || joint == JOINT_HEAD);
    if (part >= 0 && placed == NULL) {
        vec3s offset = GLMS_VEC3_ZERO_INIT;
        for (int link = joint; link != parent && parent >= 0; link = joint_parent(link))
            offset = glms_vec3_add(offset, rotation_apply(rest_of(rig, parent), skeleton_offset(&skeleton, link)));
        offset = glms_vec3_scale(offset, extra ? 0.5F : 1);
        if (extra)
            put_vector(out, "JOINT extra\n{ OFFSET ", rig, offset);
        text_put(out, parent < 0 ? "HIERARCHY\nROOT " : "\nJOINT ");
        text_printf(out, naming->parts[part], naming->sides[side_of(joint)]);
        put_vector(out, "\n{ OFFSET ", rig, offset);
        text_printf(out, "CHANNELS %s Xrotation Yrotation Zrotation\n",
                    parent < 0 ? "6 Xposition Yposition Zposition" : "3");
        if (left_twin(joint) == JOINT_HAND || joint == JOINT_HEAD) {
            put_vector(out, "End Site\n{ OFFSET ", rig,
                       rotation_apply(rest_of(rig, joint), skeleton_offset(&skeleton, joint)));
            text_put(out, "}\n");
        }
    } else if (part >= 0) {
        versors above = parent < 0 ? rotation_inverse(turn_of(rig->motion_turn))
                                   : glms_quat_mul(placed[parent].rotation, rotation_inverse(rest_of(rig, parent)));
        versors own = glms_quat_mul(placed[joint].rotation, rotation_inverse(rest_of(rig, joint)));
        vec3s angles = glms_euler_angles(glms_quat_mat4(glms_quat_mul(rotation_inverse(above), own)));
        if (parent < 0)
            put_vector(out, "", rig,
                       rotation_apply(turn_of(rig->motion_turn), glms_vec3_adds(placed[joint].position, 0.1F)));
        text_printf(out, "%g %g %g ", glm_deg(angles.x), glm_deg(angles.y), glm_deg(angles.z));
    }
    for (int i = 0; i < JOINT_COUNT; i++) {
        int child = rig->right_first ? JOINT_COUNT - 1 - i : i;
        if (joint_parent(child) == joint)
            put_joint(out, rig, child, part >= 0 ? joint : parent, placed);
    }
    text_put(out, part < 0 || placed != NULL ? "" : extra ? "} }\n" : "}\n");
}

static Text write_bvh(const Rig *rig)
{
    Text out = {0};
    skeleton_build(&skeleton, REFERENCE_BUILD);
    put_joint(&out, rig, JOINT_HIPS, -1, NULL);
    text_printf(&out, "MOTION\nFrames: %d\nFrame Time: 0.033333\n", FRAMES + rig->opens_with_t);
    for (int frame = -rig->opens_with_t; frame < FRAMES; frame++) {
        Placement joints[JOINT_COUNT];
        Pose pose;
        true_pose((double)frame / RATE, joints, &pose);
        for (int joint = 0; joint < JOINT_COUNT && frame < 0; joint++)
            joints[joint].rotation = glms_quat_identity();
        put_joint(&out, rig, JOINT_HIPS, -1, joints);
        text_put(&out, "\r\n");
    }
    return out;
}

static const Clip *import_rig(const Rig *rig, const ClipImport *import, Problem *problem)
{
    Text file = write_bvh(rig);
    const Clip *clip = clip_import((ClipBytes){file.bytes, file.length}, import, problem);
    text_free(&file);
    return clip;
}

static Pose sampled(const Clip *clip, double time, bool loop)
{
    Pose pose = {0};
    glm_quat_identity_array(pose.rotations, JOINT_COUNT);
    clip_sample(clip, &skeleton, time, loop, &pose);
    return pose;
}

static void assert_comes_back(Rig rig)
{
    Problem problem = {0};
    const Clip *clip = import_rig(&rig, &(ClipImport){0}, &problem);
    assert_that(clip != NULL, "naming %zu, line %d: %s", rig.naming, problem.line, problem.message);
    assert_near(clip_seconds(clip), 1, 1e-6);
    for (int step = 0; step <= 4; step++) {
        Placement wanted[JOINT_COUNT], got[JOINT_COUNT];
        Pose truth, pose = sampled(clip, step / 4.0, false);
        true_pose(step / 4.0, wanted, &truth);
        pose_place(&skeleton, &pose, JOINT_COUNT, got);
        for (int joint = 0; joint < JOINT_COUNT; joint++) {
            float off = glms_vec3_distance(got[joint].position, wanted[joint].position);
            assert_that(off < 0.003F, "naming %zu: %s is %g m off at step %d", rig.naming, joint_name(joint), off,
                        step);
        }
    }
    clip_release(clip);
}

TEST(bones_are_found_by_any_name_or_by_none)
{
    for (size_t naming = 0; naming < COUNT_OF(NAMINGS); naming++)
        assert_comes_back((Rig){.naming = naming});
    assert_comes_back((Rig){.naming = NAMELESS, .right_first = true});
    assert_comes_back((Rig){.naming = NAMELESS, .rest_turn.y = GLM_PIf, .motion_turn.y = GLM_PIf});
}

TEST(units_up_axis_and_facing_do_not_matter)
{
    assert_comes_back((Rig){.unit = 0.01F});
    assert_comes_back((Rig){.unit = 0.0254F, .rest_turn.x = GLM_PI_2f, .motion_turn.x = GLM_PI_2f});
    assert_comes_back((Rig){.motion_turn.x = GLM_PI_2f});
    assert_comes_back((Rig){.rest_turn.x = GLM_PI_2f});
    assert_comes_back((Rig){.rest_turn.y = GLM_PIf, .motion_turn.y = 0.7F});
}

TEST(any_rest_pose_is_bent_into_a_t)
{
    assert_comes_back((Rig){.arm_drop = 0.8F});
    assert_comes_back((Rig){.arm_drop = GLM_PI_2f, .leg_splay = 0.35F});
    assert_comes_back((Rig){.along_x = true});
}

TEST(spine_bones_may_be_more_or_fewer)
{
    assert_comes_back((Rig){.extra_spine = true});
    assert_comes_back((Rig){.no_upper_chest = true});
}

TEST(an_opening_t_pose_is_skipped)
{
    assert_comes_back((Rig){.opens_with_t = true});
}

TEST(a_cut_keeps_its_marks_in_place_and_loops_with_no_seam)
{
    const float marks[] = {NAN, 0.5F, 0.6F, 0.7F, NAN};
    ClipImport import = {.from = 0.3, .to = 0.9, .marks = marks};
    const Clip *clip = import_rig(&(Rig){0}, &import, &(Problem){0});
    const float points[] = {0, 0.2F, 0.2F, 0.3F, 0.4F, 0.4F, 0.6F};
    for (int point = 0; point < CLIP_POINTS; point++)
        assert_near(clip_points(clip)[point], points[point], 1e-5);
    Pose start = sampled(clip, 1.2001, true), end = sampled(clip, 1.1999, true);
    assert_near(rotation_vector(pose_rotation(&start, JOINT_UPPER_ARM)).z, -0.7, 0.01);
    assert_near(rotation_vector(pose_rotation(&end, JOINT_UPPER_ARM)).z, -0.7, 0.01);
    assert_near(glm_vec3_distance(start.root, end.root), 0, 1e-3);
    clip_release(clip);
}

TEST(a_broken_bvh_is_told_with_its_line)
{
    static const struct {
        const char *from, *to, *message;
    } FAULTS[] = {{"OFFSET", "OFSET", "expected OFFSET, not \"OFSET\""},
                  {"Yposition", "Wposition", "expected a channel"},
                  {"Frames: 31", "Frames: 999999", "too short to hold 999999 frames"},
                  {"Time: 0.033333", "Time: 0", "expected a frame time"},
                  {"0.1 1.03", "nan 1.03", "expected a number, not \"nan\""},
                  {"0.1 1.03", "1.03", "frame 1 has too few numbers"},
                  {"0.1 1.03", "0 0.1 1.03", "frame 1 has too many numbers"}};
    Text good = write_bvh(&(Rig){0});
    for (size_t i = 0; i < COUNT_OF(FAULTS); i++) {
        const char *at = strstr(good.bytes, FAULTS[i].from);
        Text file = {0};
        text_printf(&file, "%.*s%s%s", (int)(at - good.bytes), good.bytes, FAULTS[i].to, at + strlen(FAULTS[i].from));
        int line = 1;
        for (const char *c = good.bytes; c < at; c++)
            line += *c == '\n';
        Problem problem = {0};
        assert_null(clip_import((ClipBytes){file.bytes, file.length}, &(ClipImport){0}, &problem));
        assert_contains(problem.message, FAULTS[i].message);
        assert_int_equal(problem.line, line);
        text_free(&file);
    }
    text_free(&good);
}

/* A VRMA with only a face: "happy" has the keys 0 and 1, a second apart. */
static Text write_vrma(const char *interpolation)
{
    static const struct {
        float times[2], plain[2][3], spline[6][3];
    } NUMBERS = {{0, 1}, {{0}, {1}}, {{0}, {0}, {2}, {0}, {1}, {0}}};
    bool spline = strcmp(interpolation, "CUBICSPLINE") == 0;
    Text out = {0};
    text_printf(&out,
                "{'asset':{'version':'2.0'},'nodes':[{'children':[1]},{'scale':[1,1,1]}],'animations':[{'samplers':[{'"
                "input':0,'output':1,"
                "'interpolation':'%s'}],'channels':[{'sampler':0,'target':{'node':1,'path':'translation'}}]}],"
                "'extensions':{'VRMC_vrm_animation':{'expressions':{'preset':{'happy':{'node':1}}}}},"
                "'accessors':[{'bufferView':0,'componentType':5126,'type':'SCALAR','count':2},"
                "{'bufferView':0,'byteOffset':%d,'componentType':5126,'type':'VEC3','count':%d}],"
                "'bufferViews':[{'buffer':0,'byteLength':%zu}],'buffers':[{'uri':'data:application/gltf-buffer;base64,",
                interpolation, spline ? 32 : 8, spline ? 6 : 2, sizeof NUMBERS);
    base64_encode(&out, &NUMBERS, sizeof NUMBERS);
    text_put(&out, "'}]}");
    for (char *c = out.bytes; *c != '\0'; c++)
        *c = *c == '\'' ? '"' : *c;
    return out;
}

TEST(each_gltf_interpolation_is_followed)
{
    static const struct {
        const char *name;
        double halfway;
    } CURVES[] = {{"LINEAR", 0.5}, {"STEP", 0}, {"CUBICSPLINE", 0.75}};
    for (size_t i = 0; i < COUNT_OF(CURVES); i++) {
        Text file = write_vrma(CURVES[i].name);
        Problem problem = {0};
        const Clip *clip = clip_import((ClipBytes){file.bytes, file.length}, &(ClipImport){0}, &problem);
        assert_that(clip != NULL, "%s", problem.message);
        float weight;
        assert_string_equal(clip_shape_name(clip, 0), "happy");
        clip_sample_shapes(clip, 0.5, false, &weight);
        assert_near(weight, CURVES[i].halfway, 1e-5);
        clip_release(clip);
        text_free(&file);
    }
}

TEST(channels_that_share_their_keys_are_limited_as_if_each_had_its_own)
{
    Text file = {0};
    text_put(&file, "{\"asset\":{\"version\":\"2.0\"},\"nodes\":[{\"mesh\":0}],\"meshes\":[{}],"
                    "\"accessors\":[{\"componentType\":5126,\"type\":\"SCALAR\",\"count\":1000000}],"
                    "\"animations\":[{\"samplers\":[{\"input\":0,\"output\":0}],\"channels\":[");
    for (int i = 0; i < 100; i++)
        text_put(&file, "{\"sampler\":0,\"target\":{\"node\":0,\"path\":\"weights\"}},");
    text_put(&file, "{}]}]}");
    Problem problem = {0};
    assert_null(clip_import((ClipBytes){file.bytes, file.length}, &(ClipImport){0}, &problem));
    assert_contains(problem.message, "samplers[0]: the animation is past the limit of 134217728 numbers");
    text_free(&file);
}

/* Most changes swap one digit for another, since those get past the parser. */
static void assert_survives_damage(Text good, int rounds)
{
    Random random = {1};
    int played = 0;
    for (int round = 0; round < rounds; round++) {
        size_t length = round % 8 == 0 ? 1 + random_next(&random) % good.length : good.length;
        char *bytes = memcpy(memory_zeroed(length, 1), good.bytes, length);
        for (int change = 0; change <= round % 3; change++) {
            size_t at = random_next(&random) % (round % 2 == 0 && length > 4000 ? 4000 : length);
            while (round % 4 > 0 && at + 1 < length && (bytes[at] < '0' || bytes[at] > '9'))
                at++;
            bytes[at] = round % 4 > 0 ? "0123456789e-"[random_next(&random) % 12] : (char)random_next(&random);
        }
        Problem problem = {0};
        const Clip *clip = clip_import((ClipBytes){bytes, length}, &(ClipImport){.to = 0.2}, &problem);
        assert_that((clip == NULL) == problem.found, "round %d: %s", round, problem.message);
        if (clip != NULL) {
            Pose pose = sampled(clip, 0.1, true);
            assert_true(isfinite(glm_vec3_norm(pose.root)));
            for (int joint = 0; joint < JOINT_COUNT; joint++)
                assert_near(glm_quat_norm(pose.rotations[joint]), 1, 1e-3);
            played++;
        }
        clip_release(clip);
        free(bytes);
    }
    assert_that(played > 0 && played < rounds, "%d of %d played", played, rounds);
    text_free(&good);
}

TEST(a_damaged_file_plays_or_is_refused)
{
    assert_survives_damage(write_bvh(&(Rig){0}), 100);
    assert_survives_damage(write_bvh(&(Rig){.naming = NAMELESS}), 100);
    assert_survives_damage(write_vrma("CUBICSPLINE"), 1000);
}

TEST(base64_in_a_file_has_the_standard_alphabet_and_two_pads_at_most)
{
    Arena arena = {0};
    ClipBytes bytes;
    assert_true(clip_base64_decode(&arena, "+/8AQQ==", &bytes));
    assert_int_equal(bytes.length, 4);
    assert_memory_equal(bytes.bytes, "\xFB\xFF\0A", 4);
    static const char *const WRONG[] = {"-/8A", "+_8A", "QQ===", "QQ=Q", "QUFBQ", "Q Q"};
    for (size_t i = 0; i < sizeof WRONG / sizeof *WRONG; i++)
        assert_false(clip_base64_decode(&arena, WRONG[i], &bytes));
    arena_free(&arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(base64_in_a_file_has_the_standard_alphabet_and_two_pads_at_most),
        cmocka_unit_test(bones_are_found_by_any_name_or_by_none),
        cmocka_unit_test(units_up_axis_and_facing_do_not_matter),
        cmocka_unit_test(any_rest_pose_is_bent_into_a_t),
        cmocka_unit_test(spine_bones_may_be_more_or_fewer),
        cmocka_unit_test(an_opening_t_pose_is_skipped),
        cmocka_unit_test(a_cut_keeps_its_marks_in_place_and_loops_with_no_seam),
        cmocka_unit_test(a_broken_bvh_is_told_with_its_line),
        cmocka_unit_test(each_gltf_interpolation_is_followed),
        cmocka_unit_test(channels_that_share_their_keys_are_limited_as_if_each_had_its_own),
        cmocka_unit_test(a_damaged_file_plays_or_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
