/* How one playing of a gesture differs from the next, what the body adds to it, and what `amount` does. */
#include "bml/math/geometry.h"
#include "tests/unit/body/body_sim.h"

#include <stdio.h>

enum { STROKE = 3, END = 6 };
enum { RIGHT_HAND = JOINT_HAND + JOINTS_PER_SIDE };

/* A body's joints at a stroke, and the most degrees by which the shoulder, trunk and head had turned by then. */
typedef struct {
    Placement joints[JOINT_COUNT];
    float shoulder, trunk, head;
} Struck;

static float degrees_between(versors a, versors b)
{
    return glm_deg(glms_vec3_norm(rotation_vector(glms_quat_mul(rotation_inverse(a), b))));
}

static Struck strike(BodySim *r, const char *name, Hands hands, float amount, uint64_t seed)
{
    GestureRequest request = {.name = name, .hands = hands, .amount = amount, .seed = seed};
    Cue *cue = body_sim_play(r, body_prepare_gesture(r->body, &request, &(Problem){0}), 7, 0);
    snprintf(r->doing, sizeof r->doing, "%s at %g with seed %d", name, amount, (int)seed);
    int shoulder = joint_on(SIDE_RIGHT, JOINT_SHOULDER);
    const Placement *joints = r->joints[0];
    versors rest[] = {pose_rotation(&r->poses[0], shoulder), joints[JOINT_UPPER_CHEST].rotation,
                      joints[JOINT_HEAD].rotation};
    Struck struck = {.shoulder = 0};
    while (r->moment.act_time < cue->times[STROKE]) {
        body_sim_step(r);
        struck.shoulder = fmaxf(struck.shoulder, degrees_between(rest[0], pose_rotation(&r->poses[0], shoulder)));
        struck.trunk = fmaxf(struck.trunk, degrees_between(rest[1], joints[JOINT_UPPER_CHEST].rotation));
        struck.head = fmaxf(struck.head, degrees_between(rest[2], joints[JOINT_HEAD].rotation));
    }
    memcpy(struck.joints, joints, sizeof struck.joints);
    body_sim_run_to(r, cue->times[END] + 0.2);
    return struck;
}

static vec3s right_hand(Struck struck)
{
    return struck.joints[RIGHT_HAND].position;
}

static float spread(Struck struck)
{
    return glms_vec3_distance(struck.joints[JOINT_MIDDLE].position,
                              struck.joints[joint_on(SIDE_RIGHT, JOINT_MIDDLE)].position);
}

TEST(test_every_gesture_moves_the_shoulder_trunk_and_head)
{
    Arena arena = {0};
    size_t count;
    const char **names = body_sim_names(&arena, "gestures", &count);
    BodySim *r = body_sim_create("{}", 1, true);
    for (size_t i = 0; i < count; i++) {
        Struck struck = strike(r, names[i], HANDS_ANY, 1, i);
        assert_that(struck.shoulder > 2 && struck.trunk > 2 && struck.head > 1.5F, "%s: %g, %g and %g degrees",
                    names[i], struck.shoulder, struck.trunk, struck.head);
    }
    body_sim_destroy(r);
    arena_free(&arena);
}

TEST(test_a_gesture_that_names_only_the_hand_moves_the_body_too)
{
    BodySim *r = body_sim_create("{\"gestures\": {\"MINE\": {\"ready\": {\"offset\": [0.3, 0, 0.4]},"
                                 "\"stroke\": {\"offset\": [0.4, -0.3, 0.5]}}}}",
                                 1, true);
    Struck struck = strike(r, "MINE", HANDS_RIGHT, 1, 1);
    assert_true(struck.shoulder > 3 && struck.trunk > 3 && struck.head > 2.5F);
    body_sim_destroy(r);
}

TEST(test_a_stroke_lands_in_a_different_place_each_time)
{
    enum { PLAYINGS = 8 };
    BodySim *r = body_sim_create("{}", 1, true);
    for (const char *const *name = NAMES("BEAT", "PALM_UP", "OPEN", "THUMBS_UP"); *name != NULL; name++) {
        vec3s places[PLAYINGS];
        float sum = 0;
        for (int i = 0; i < PLAYINGS; i++) {
            places[i] = right_hand(strike(r, *name, HANDS_ANY, 1, (uint64_t)i));
            for (int j = 0; j < i; j++)
                sum += glms_vec3_distance(places[i], places[j]);
        }
        float mean = 2 * sum / (PLAYINGS * (PLAYINGS - 1));
        assert_that(mean > 0.05F && mean < 0.12F, "two playings of %s are %g m apart", *name, mean);
    }
    body_sim_destroy(r);
}

TEST(test_two_hands_are_never_mirror_images)
{
    Arena arena = {0};
    size_t count;
    const char **names = body_sim_names(&arena, "gestures", &count);
    BodySim *r = body_sim_create("{}", 1, true);
    for (size_t i = 0; i < count; i++) {
        Struck struck = strike(r, names[i], HANDS_BOTH, 1, i);
        Placement chest = struck.joints[JOINT_UPPER_CHEST];
        float off = 0;
        for (int joint = JOINT_LOWER_ARM; joint <= JOINT_HAND; joint++) {
            vec3s right = placement_local(chest, struck.joints[joint_on(SIDE_RIGHT, joint)].position);
            off += glms_vec3_distance(placement_local(chest, struck.joints[joint].position),
                                      xyz(-right.x, right.y, right.z));
        }
        bool meet = spread(struck) < 0.25F;
        assert_that(off > (meet ? 0.005F : 0.025F), "%s: the arms are within %g m of mirroring", names[i], off);
    }
    body_sim_destroy(r);
    arena_free(&arena);
}

TEST(test_each_step_of_amount_spreads_the_hands_by_a_fifth)
{
    const char *const *names = NAMES("LARGE", "EVERYONE", "NEGATION", "OPEN", "HOLD", "FRAME", "ROUND");
    for (int build = 0; build < BODY_SIM_BUILDS; build++) {
        BodySim *r = body_sim_create(BODY_SIM_BUILD[build], 1, true);
        for (uint64_t i = 0; names[i] != NULL; i++) {
            float small = spread(strike(r, names[i], HANDS_ANY, 0.5F, i + (uint64_t)build));
            float plain = spread(strike(r, names[i], HANDS_ANY, 1, i + (uint64_t)build));
            float large = spread(strike(r, names[i], HANDS_ANY, 2, i + (uint64_t)build));
            assert_that(plain > 1.2F * small && large > 1.2F * plain, "%s, build %d: %g, %g and %g m", names[i], build,
                        small, plain, large);
        }
        body_sim_destroy(r);
    }
}

TEST(test_amount_shows_in_heights_and_in_gestures_that_do_not_say_how)
{
    const struct {
        const char *name;
        vec3s way;
    } CASES[] = {{"TALL", {{0, 1, 0}}},  {"LOW", {{0, -1, 0}}},   {"RISE", {{0, 1, 0}}}, {"FALL", {{0, -1, 0}}},
                 {"CHEER", {{0, 1, 0}}}, {"ASIDE", {{-1, 0, 0}}}, {"YOU", {{0, 0, 1}}}};
    BodySim *r = body_sim_create("{}", 1, true);
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        float far[3];
        for (int step = 0; step < 3; step++)
            far[step] =
                glms_vec3_dot(right_hand(strike(r, CASES[i].name, HANDS_ANY, ldexpf(0.5F, step), i)), CASES[i].way);
        assert_that(far[1] > far[0] + 0.04F && far[2] > far[1] + 0.04F, "%s: %g, %g and %g m", CASES[i].name, far[0],
                    far[1], far[2]);
    }
    body_sim_destroy(r);
}

TEST(test_conversational_gestures_are_between_waist_and_chest_with_the_elbow_out)
{
    const char *const *names =
        NAMES("PALM_UP", "OPEN", "ASIDE", "CIRCLING", "BALANCE", "PLACE", "GATHER", "FLICK", "FRAME");
    BodySim *r = body_sim_create("{}", 1, true);
    for (uint64_t i = 0; names[i] != NULL; i++) {
        Struck struck = strike(r, names[i], HANDS_ANY, 1, i);
        vec3s elbow = placement_local(struck.joints[JOINT_UPPER_CHEST], struck.joints[RIGHT_HAND - 1].position);
        float height = right_hand(struck).y;
        assert_that(height > 1 && height < 1.3F && elbow.x < -0.21F, "%s: the hand is at %g m and the elbow %g m out",
                    names[i], height, -elbow.x);
    }
    body_sim_destroy(r);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_every_gesture_moves_the_shoulder_trunk_and_head),
        cmocka_unit_test(test_a_gesture_that_names_only_the_hand_moves_the_body_too),
        cmocka_unit_test(test_a_stroke_lands_in_a_different_place_each_time),
        cmocka_unit_test(test_two_hands_are_never_mirror_images),
        cmocka_unit_test(test_each_step_of_amount_spreads_the_hands_by_a_fifth),
        cmocka_unit_test(test_amount_shows_in_heights_and_in_gestures_that_do_not_say_how),
        cmocka_unit_test(test_conversational_gestures_are_between_waist_and_chest_with_the_elbow_out),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
