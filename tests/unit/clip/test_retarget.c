/* Rest poses, bone axes and straight limbs; and the warnings for what cannot be retargeted. */
#include "tests/unit/check.h"
#include "tests/unit/clip/capture_file.h"

enum { SEEDS = 150 };

static const vec3s DEEP_ELBOWS[] = {{{0, -0.3F, 0}}, {{0, -1.6F, 0}}};

static float quarter_turns(Random *random)
{
    return (float)((int)(random_next(random) % 4) - 1) * GLM_PI_2f;
}

/* One of the 24 that take axes to axes. */
static versors square_turn(Random *random)
{
    versors turn = glms_quatv(quarter_turns(random), GLMS_XUP);
    turn = glms_quat_mul(glms_quatv(quarter_turns(random), GLMS_YUP), turn);
    return glms_quat_mul(glms_quatv(quarter_turns(random), GLMS_ZUP), turn);
}

/* Turns left joints from `first` to `last`, or their right twins, in their own frames. */
static void turn_rest(versors *rest, Side side, int first, int last, versors turn)
{
    for (int joint = joint_on(side, first); joint <= joint_on(side, last); joint++)
        rest[joint] = glms_quat_mul(rest[joint], rotation_on(side, turn));
}

/* Arms down, up or ahead, with elbows bent or not; legs apart, and knees a little bent. */
static void draw_human_rest(Random *random, versors *rest, bool rolled)
{
    versors lift = rotation_by(0, 0, random_range(random, -GLM_PI_2f, GLM_PI_2f));
    versors arm = random_next(random) % 3 == 0 ? rotation_by(0, random_range(random, -GLM_PI_2f, 0), 0) : lift;
    versors elbow = rotation_by(0, random_range(random, -1.2F, 0), 0);
    versors roll = glms_quatv(rolled ? quarter_turns(random) : 0, GLMS_XUP);
    versors splay = rotation_by(0, 0, (float)(random_next(random) % 2) * random_range(random, 0.25F, 0.5F));
    float crouch = random_range(random, -0.1F, 0.3F);
    for (Side side = 0; side < SIDE_COUNT; side++) {
        turn_rest(rest, side, JOINT_UPPER_ARM, JOINT_HAND, glms_quat_mul(arm, roll));
        turn_rest(rest, side, JOINT_LOWER_ARM, JOINT_HAND, elbow);
        turn_rest(rest, side, JOINT_UPPER_LEG, JOINT_TOES, splay);
        turn_rest(rest, side, JOINT_UPPER_LEG, JOINT_UPPER_LEG, rotation_by(-crouch * (splay.z == 0), 0, 0));
        turn_rest(rest, side, JOINT_LOWER_LEG, JOINT_LOWER_LEG, rotation_by(crouch * (splay.z == 0), 0, 0));
    }
}

/* The trunk and each limb lie along an axis of their own, with any roll, and the feet continue the shins. */
static void draw_bone_axes(Random *random, versors *rest)
{
    Skeleton skeleton;
    skeleton_build(&skeleton, REFERENCE_BUILD);
    vec3s foot = skeleton_offset(&skeleton, JOINT_TOES);
    turn_rest(rest, SIDE_LEFT, JOINT_HIPS, JOINT_HEAD, square_turn(random));
    for (Side side = 0; side < SIDE_COUNT; side++) {
        turn_rest(rest, side, JOINT_SHOULDER, JOINT_HAND, square_turn(random));
        turn_rest(rest, side, JOINT_UPPER_LEG, JOINT_TOES, square_turn(random));
        turn_rest(rest, side, JOINT_FOOT, JOINT_TOES, rotation_by(atan2f(foot.z, -foot.y), 0, 0));
    }
}

static Rig draw_rig(Random *random, int seed, versors *rest)
{
    *random = (Random){random_derive((uint64_t)seed, "rig")};
    glm_quat_identity_array(&rest->raw, JOINT_COUNT);
    Rig rig = {.seed = seed, .rest = rest, .elbows = DEEP_ELBOWS, .naming = random_next(random) % (NAMELESS + 1)};
    rig.unit = random_range(random, 0.01F, 1);
    rig.rest_turn = rotation_vector(square_turn(random));
    rig.motion_turn.x = (float)(random_next(random) % 2) * GLM_PI_2f;
    rig.positions = (Positions)(random_next(random) % 4);
    rig.no_hands = random_next(random) % 4 == 0;
    rig.no_toes = random_next(random) % 4 == 0;
    return rig;
}

TEST(any_human_rest_pose_gives_the_same_motion)
{
    for (int seed = 0; seed < SEEDS; seed++) {
        Random random;
        versors rest[JOINT_COUNT];
        Rig rig = draw_rig(&random, seed, rest);
        draw_human_rest(&random, rest, true);
        assert_comes_back(rig);
    }
}

TEST(any_convention_for_bone_axes_gives_the_same_motion)
{
    for (int seed = 0; seed < SEEDS; seed++) {
        Random random;
        versors rest[JOINT_COUNT];
        Rig rig = draw_rig(&random, seed, rest);
        draw_bone_axes(&random, rest);
        assert_comes_back(rig);
    }
}

TEST(a_limb_that_is_nearly_straight_or_hyperextended_is_not_rolled)
{
    for (int seed = 0; seed < SEEDS; seed++) {
        Random random;
        versors rest[JOINT_COUNT];
        Rig rig = draw_rig(&random, seed, rest);
        bool has_axes = seed % 3 == 0;
        if (has_axes)
            draw_bone_axes(&random, rest);
        vec3s elbows[2], knees[2];
        for (int end = 0; end < 2; end++) {
            float aside = has_axes ? 0 : 0.2F;
            elbows[end] = (vec3s){{0, random_range(&random, -0.4F, 0.6F), random_range(&random, -aside, aside)}};
            knees[end] = (vec3s){{random_range(&random, -0.45F, 0.3F), 0, random_range(&random, -aside, aside)}};
        }
        rig.elbows = elbows;
        rig.knees = knees;
        assert_comes_back(rig);
    }
}

TEST(a_foot_that_rests_level_or_pointed_stands_flat)
{
    static const float PITCHES[] = {-0.43F, 0.6F, 1.14F};
    for (size_t i = 0; i < COUNT_OF(PITCHES); i++) {
        versors rest[JOINT_COUNT];
        glm_quat_identity_array(&rest->raw, JOINT_COUNT);
        for (Side side = 0; side < SIDE_COUNT; side++)
            turn_rest(rest, side, JOINT_FOOT, JOINT_TOES, rotation_by(PITCHES[i], 0, 0));
        assert_comes_back((Rig){.rest = rest});
    }
}

TEST(an_arm_may_end_at_its_forearm)
{
    for (size_t naming = 0; naming <= NAMELESS; naming++)
        assert_comes_back((Rig){.naming = naming, .no_hands = true, .no_toes = true});
    assert_comes_back((Rig){.no_hands = true, .no_tips = true, .arm_drop = 0.8F});
}

static void assert_warns(Text file, const ClipImport *import, const char *cause)
{
    Problem problem = {0};
    const Clip *clip = clip_import((ClipBytes){file.bytes, file.length}, import, &problem);
    assert_that(clip != NULL, "%s", problem.message);
    assert_that(clip_warning(clip) != NULL, "no warning that %s", cause);
    assert_contains(clip_warning(clip), cause);
    clip_release(clip);
    text_free(&file);
}

TEST(bones_that_are_no_persons_limbs_get_a_warning)
{
    int right = JOINTS_PER_SIDE;
    ClipImport swapped = {0};
    swapped.bones[JOINT_HAND] = "mixamorig:RightHand", swapped.bones[JOINT_HAND + right] = "mixamorig:LeftHand";
    swapped.bones[JOINT_FOOT] = "mixamorig:RightFoot", swapped.bones[JOINT_FOOT + right] = "mixamorig:LeftFoot";
    assert_warns(write_bvh(&(Rig){0}), &swapped, "has left and right swapped");
    assert_warns(write_bvh(&(Rig){0}),
                 &(ClipImport){.bones = {[JOINT_UPPER_ARM] = "mixamorig:LeftShoulder"}, .left_out = CLIP_LOWER_BODY},
                 "a bone between \"mixamorig:LeftShoulder\" and \"mixamorig:LeftForeArm\" bends");
    assert_warns(write_bvh(&(Rig){0}),
                 &(ClipImport){.bones = {[JOINT_UPPER_LEG] = "mixamorig:LeftLeg",
                                         [JOINT_LOWER_LEG] = "mixamorig:LeftFoot",
                                         [JOINT_FOOT] = "mixamorig:LeftToeBase"}},
                 "long, unlike a person's leftUpperLeg and leftLowerLeg");
    const vec3s like_a_bird[] = {{{-0.9F, 0, 0}}, {{-1.2F, 0, 0}}};
    assert_warns(write_bvh(&(Rig){.knees = like_a_bird}), &(ClipImport){0}, "bends over 40 degrees backwards");
}

TEST(what_a_mask_leaves_out_gets_no_warning)
{
    const vec3s like_a_bird[] = {{{-0.9F, 0, 0}}, {{-1.2F, 0, 0}}};
    const Clip *clip =
        import_rig(&(Rig){.knees = like_a_bird}, &(ClipImport){.left_out = CLIP_LOWER_BODY}, &(Problem){0});
    assert_null(clip_warning(clip));
    clip_release(clip);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_human_rest_pose_gives_the_same_motion),
        cmocka_unit_test(any_convention_for_bone_axes_gives_the_same_motion),
        cmocka_unit_test(a_limb_that_is_nearly_straight_or_hyperextended_is_not_rolled),
        cmocka_unit_test(a_foot_that_rests_level_or_pointed_stands_flat),
        cmocka_unit_test(an_arm_may_end_at_its_forearm),
        cmocka_unit_test(bones_that_are_no_persons_limbs_get_a_warning),
        cmocka_unit_test(what_a_mask_leaves_out_gets_no_warning),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
