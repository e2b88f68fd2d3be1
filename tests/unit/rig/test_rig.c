#include "bml/base/base.h"
#include "bml/rig/rig.h"
#include "tests/unit/check.h"

static vec3s random_vector(Random *random, float size)
{
    return (vec3s){
        {random_range(random, -size, size), random_range(random, -size, size), random_range(random, -size, size)}};
}

static Pose t_pose(const Skeleton *skeleton)
{
    Pose pose = {.root = {0, skeleton->offsets[JOINT_HIPS][1], 0}};
    glm_quat_identity_array(pose.rotations, JOINT_COUNT);
    return pose;
}

TEST(test_joints_come_after_their_parents_and_are_found_by_name)
{
    for (int joint = 0; joint < JOINT_COUNT; joint++) {
        assert_true(joint_parent(joint) < joint);
        assert_int_equal(joint_find(joint_name(joint)), joint);
    }
    assert_int_equal(JOINT_COUNT, 55);
    assert_int_equal(joint_find("tail"), -1);
    assert_string_equal(joint_name(joint_parent(joint_find("rightHand"))), "rightLowerArm");
}

TEST(test_any_build_stands_on_the_floor_at_its_height)
{
    const Build builds[] = {
        REFERENCE_BUILD, {1.2F, 0.9F, 0.9F, 0.8F, 1.4F, 1, false}, {2.1F, 1.2F, 1.1F, 1.2F, 0.9F, 1.3F, true}};
    for (size_t i = 0; i < COUNT_OF(builds); i++) {
        Skeleton skeleton;
        skeleton_build(&skeleton, builds[i]);
        Pose pose = t_pose(&skeleton);
        Placement joints[JOINT_COUNT];
        pose_place(&skeleton, &pose, JOINT_COUNT, joints);
        float scale = skeleton_scale(&skeleton);
        assert_near(joints[JOINT_TOES].position.y, 0.02 * scale, 1e-5);
        assert_near(joints[JOINT_HEAD].position.y + 0.23 * scale * builds[i].head, builds[i].height, 1e-5);
        assert_near(joints[JOINT_HAND].position.x, -joints[joint_on(SIDE_RIGHT, JOINT_HAND)].position.x, 1e-6);
    }
}

TEST(test_a_rotation_carries_the_joints_below_it)
{
    Skeleton skeleton;
    skeleton_build(&skeleton, REFERENCE_BUILD);
    Pose pose = t_pose(&skeleton);
    glm_quat(pose.rotations[JOINT_HIPS], GLM_PI_2f, 0, 1, 0);
    glm_quat(pose.rotations[JOINT_LOWER_ARM], -GLM_PI_2f, 0, 1, 0);
    Placement joints[JOINT_COUNT];
    pose_place(&skeleton, &pose, JOINT_COUNT, joints);
    assert_near(glms_vec3_distance(joints[JOINT_HAND].position, (vec3s){{0.23F, 1.345F, -0.44F}}), 0, 1e-5);
}

TEST(test_rotations_agree_with_cglm)
{
    Random random = {1};
    for (int i = 0; i < 2000; i++) {
        vec3s turn = random_vector(&random, 2.3F), point = random_vector(&random, 1);
        float angle = glms_vec3_norm(turn);
        versors q = rotation_by(turn.x, turn.y, turn.z);
        assert_near(glms_vec3_distance(rotation_apply(q, point), glms_vec3_rotate(point, angle, turn)), 0, 2e-4);
        if (angle < 3.1F)
            assert_near(glms_vec3_distance(rotation_vector(q), turn), 0, 1e-4);
    }
}

TEST(test_a_limb_reaches_what_it_can_with_its_hinge_towards_the_pole)
{
    const Limb limb = {0.3F, 0.25F, {{1, 0, 0}}, {{0, 0, 1}}, 0.1F, 2.5F};
    Random random = {2};
    for (int i = 0; i < 2000; i++) {
        vec3s target = random_vector(&random, 0.45F), pole = i % 100 == 0 ? target : random_vector(&random, 1);
        LimbPose pose = limb_solve(&limb, target, pole);
        vec3s hinge = rotation_apply(pose.upper, (vec3s){{limb.upper, 0, 0}});
        vec3s lower = {{limb.lower * cosf(pose.bend), 0, limb.lower * sinf(pose.bend)}};
        vec3s end = glms_vec3_add(hinge, rotation_apply(pose.upper, lower));
        assert_true(pose.bend >= limb.least_bend && pose.bend <= limb.most_bend);
        assert_near(glms_vec3_distance(glms_vec3_normalize(end), glms_vec3_normalize(target)), 0, 1e-3);
        if (glms_vec3_norm(target) > 0.19F && glms_vec3_norm(target) < 0.54F)
            assert_near(glms_vec3_distance(end, target), 0, 1e-4);
        assert_true(glms_vec3_dot(glms_vec3_cross(target, hinge), glms_vec3_cross(target, pole)) >= 0);
    }
    assert_near(glms_quat_norm(limb_solve(&limb, (vec3s){0}, (vec3s){0}).upper), 1, 1e-5);
}

TEST(test_limits_make_hinges_and_leave_allowed_rotations_alone)
{
    Random random = {3};
    for (int i = 0; i < 500; i++) {
        Side side = (Side)(i % 2);
        vec3s turn = random_vector(&random, 1.7F);
        versors elbow = joint_limit(joint_on(side, JOINT_LOWER_ARM), rotation_by(turn.x, turn.y, turn.z));
        vec3s forearm = rotation_apply(elbow, (vec3s){{side == SIDE_LEFT ? 1 : -1, 0, 0}});
        assert_true(fabsf(forearm.y) < 0.06F && forearm.z > -1e-4F);
        versors small = rotation_by(0.1F * turn.x, 0.1F * turn.y, 0.1F * turn.z);
        assert_near(glms_quat_dot(joint_limit(joint_on(side, JOINT_HAND), small), small), 1, 1e-6);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_joints_come_after_their_parents_and_are_found_by_name),
        cmocka_unit_test(test_any_build_stands_on_the_floor_at_its_height),
        cmocka_unit_test(test_a_rotation_carries_the_joints_below_it),
        cmocka_unit_test(test_rotations_agree_with_cglm),
        cmocka_unit_test(test_a_limb_reaches_what_it_can_with_its_hinge_towards_the_pole),
        cmocka_unit_test(test_limits_make_hinges_and_leave_allowed_rotations_alone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
