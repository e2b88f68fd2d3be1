/* The plain form of the lanes, which processors without SSE2 run, against SSE2 and the C library. */
#define PLAIN_LANES
#include "tests/unit/check.h"

#include "bml/base/base.h"
#include "bml/math/lanes.h"

#ifdef __SSE2__
#include <emmintrin.h>

static void assert_same_bits(Lanes a, Lanes b)
{
    for (int lane = 0; lane < LANES; lane++)
        assert_true(((IntLanes)a)[lane] == ((IntLanes)b)[lane] || (isnan(a[lane]) && isnan(b[lane])));
}
#endif

TEST(the_plain_operations_give_the_bits_of_sse2)
{
#ifdef __SSE2__
    static const float VALUES[] = {0, -0.F, 1, -1, 0.3F, 1e-42F, 3e38F, INFINITY, -INFINITY, NAN};
    Random random = {1};
    for (int round = 0; round < 2000; round++) {
        Lanes a, b;
        for (int lane = 0; lane < LANES; lane++) {
            a[lane] = VALUES[random_next(&random) % COUNT_OF(VALUES)];
            b[lane] = VALUES[random_next(&random) % COUNT_OF(VALUES)];
        }
        assert_same_bits(lanes_min(a, b), _mm_min_ps(a, b));
        assert_same_bits(lanes_max(a, b), _mm_max_ps(a, b));
        assert_same_bits(lanes_sqrt(a), _mm_sqrt_ps(a));
        assert_int_equal(lanes_where(a < b), _mm_movemask_ps(_mm_cmplt_ps(a, b)));
        Rotations plain = rotations_transposed(a, b, -a, -b);
        Lanes c = -a, d = -b;
        _MM_TRANSPOSE4_PS(a, b, c, d);
        assert_same_bits(plain.x, a);
        assert_same_bits(plain.y, b);
        assert_same_bits(plain.z, c);
        assert_same_bits(plain.w, d);
    }
#else
    skip();
#endif
}

TEST(angles_are_as_good_as_the_c_librarys)
{
    for (int step = -4000; step <= 4000; step++) {
        float angle = (float)step / 1000, y = 7 * sinf(angle), x = 7 * cosf(angle);
        assert_near(arc_tangent(y, x), atan2((double)y, (double)x), 4e-7);
        assert_near(arc_cosine(angle / 4), acos((double)angle / 4), 5e-7);
        Halves halves = halves_of(lanes_of(angle));
        assert_near(halves.sine[0], sin((double)angle / 2), 1e-5);
        assert_near(halves.cosine[0], cos((double)angle / 2), 1e-5);
    }
    assert_near(arc_tangent(0, 0), 0, 0);
    assert_near(arc_cosine(-2), M_PI, 1e-6);
}

TEST(rotations_in_lanes_agree_with_cglm)
{
    Random random = {2};
    for (int round = 0; round < 200; round++) {
        vec3s turns[LANES];
        for (int i = 0; i < 3 * LANES; i++)
            turns[i / 3].raw[i % 3] = random_range(&random, -2, 2);
        Points points = points_gather(turns[0], turns[1], turns[2], turns[3]);
        versors other = glms_quat(1, 1, 2, 3), each[LANES];
        Rotations product = rotations_mul(rotations_by(points), rotations_of(other));
        rotations_scatter(product, each, 1);
        Points moved = rotations_apply(product, points);
        for (int lane = 0; lane < LANES; lane++) {
            versors wanted = glms_quat_mul(glms_quatv(glms_vec3_norm(turns[lane]), turns[lane]), other);
            assert_near(glm_vec4_distance(each[lane].raw, wanted.raw), 0, 1e-5);
            assert_near(glms_vec3_distance(points_at(&moved, lane), glms_quat_rotatev(wanted, turns[lane])), 0, 1e-4);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_plain_operations_give_the_bits_of_sse2),
        cmocka_unit_test(angles_are_as_good_as_the_c_librarys),
        cmocka_unit_test(rotations_in_lanes_agree_with_cglm),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
