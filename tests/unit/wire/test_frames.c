#include "tests/unit/check.h"

#include "bml/wire/wire.h"

enum { NAME_AND_ROOT = 2 + 12, MASK_BYTES = 7 };

static WireFrame rest_frame(void)
{
    WireFrame frame = {.shape_count = ARKIT_SHAPE_COUNT};
    for (int joint = 0; joint < JOINT_COUNT; joint++)
        glm_quat_identity(frame.pose.rotations[joint]);
    return frame;
}

/* As docs/protocol.md says. */
static double degrees_from_packed(const char *bytes, const float *rotation)
{
    uint64_t packed = 0;
    memcpy(&packed, bytes, 5);
    assert_int_equal(packed >> 38, 0);
    int largest = (int)(packed & 3);
    double dot = 0, kept_squares = 0, squares = 0;
    for (int i = 0, shift = 2; i < 4; i++) {
        squares += (double)rotation[i] * rotation[i];
        if (i == largest)
            continue;
        double value = ((double)(packed >> shift & 4095) - 2047) / 2047 / sqrt(2);
        dot += value * rotation[i];
        kept_squares += value * value;
        shift += 12;
    }
    dot += sqrt(1 - kept_squares) * rotation[largest];
    return 2 * acos(fmin(fabs(dot) / sqrt(squares), 1)) * 180 / M_PI;
}

TEST(any_rotation_survives_packing_within_a_tenth_of_a_degree)
{
    Random random = {7};
    Text out = {0};
    for (int round = 0; round < 2000; round++) {
        WireFrame frame = rest_frame();
        for (int joint = 0; joint < JOINT_COUNT; joint++) {
            float least = joint % 2 == 0 ? 0 : 0.95F; /* The error is greatest where all components are alike. */
            for (int i = 0; i < 4; i++)
                frame.pose.rotations[joint][i] =
                    copysignf(random_range(&random, least, 1), random_range(&random, -1, 1));
            glm_quat_normalize(frame.pose.rotations[joint]);
        }
        text_clear(&out);
        wire_frame_binary(&out, &frame, "a");
        for (int joint = 0; joint < JOINT_COUNT; joint++)
            assert_near(
                degrees_from_packed(out.bytes + NAME_AND_ROOT + MASK_BYTES + 5 * joint, frame.pose.rotations[joint]), 0,
                0.1);
    }
    text_free(&out);
}

TEST(a_batch_has_the_documented_bytes)
{
    WireFrame frame = rest_frame();
    frame.pose.root[1] = 1;
    frame.pose.rotations[3][3] = -1; /* the identity too */
    glm_quat_init(frame.pose.rotations[9], -1, 0, 0, 0);
    frame.weights[1] = 1;
    frame.weights[8] = 0.2F;
    frame.weights[51] = 1e-6F;
    Text out = {0};
    wire_batch_header(&out, 1, 2);
    wire_frame_binary(&out, &frame, "ab");
    static const char EXPECTED[] = "G\1\1\0\0\0\0\0\0\0\0\x40"
                                   "\2ab\0\0\0\0\0\0\x80\x3F\0\0\0\0"
                                   "\0\2\0\0\0\0\0\xFC\xDF\xFF\xFD\x1F"
                                   "\x34\2\1\0\0\0\0\x08\xFF\x33\0";
    assert_int_equal(out.length, sizeof EXPECTED - 1);
    assert_memory_equal(out.bytes, EXPECTED, out.length);
    text_free(&out);
}

TEST(every_frame_is_due_once_and_within_a_tick_of_its_time)
{
    for (int fps = 1; fps <= 240; fps++) {
        int64_t next = 0;
        for (int64_t tick = 0; tick <= 120; tick++) {
            FrameRange due = wire_frames_due(tick, fps);
            assert_int_equal(due.first, next);
            for (; next < due.end; next++)
                assert_true(next * 60 <= tick * fps && next * 60 > (tick - 1) * fps);
        }
        assert_int_equal(next, 2 * fps + 1);
    }
}

TEST(resampling_takes_the_short_way_between_opposite_signs)
{
    WireFrame before = rest_frame(), after = rest_frame(), between;
    glm_quat(after.pose.rotations[0], 0.2F, 0, 1, 0);
    glm_vec4_negate(after.pose.rotations[0]);
    after.pose.root[0] = 4;
    after.weights[0] = 0.8F;
    wire_frame_resample(&between, &before, &after, 5, 240);
    assert_near(between.pose.rotations[0][1] / between.pose.rotations[0][3], tan(0.05 / 2), 1e-4);
    assert_near(glm_quat_norm(between.pose.rotations[0]), 1, 1e-6);
    assert_near(between.pose.root[0], 1, 1e-6);
    assert_near(between.weights[0], 0.2, 1e-6);
    assert_near(between.weights[1], 0, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_rotation_survives_packing_within_a_tenth_of_a_degree),
        cmocka_unit_test(a_batch_has_the_documented_bytes),
        cmocka_unit_test(every_frame_is_due_once_and_within_a_tick_of_its_time),
        cmocka_unit_test(resampling_takes_the_short_way_between_opposite_signs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
