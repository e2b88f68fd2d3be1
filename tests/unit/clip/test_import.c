/* One known motion, written as a BVH on many kinds of skeleton, must come back the same. */
#include "tests/unit/check.h"
#include "tests/unit/clip/capture_file.h"

#include "bml/base/base64.h"

TEST(bones_are_found_by_any_name_or_by_none)
{
    for (size_t naming = 0; naming <= NAMELESS; naming++)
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
