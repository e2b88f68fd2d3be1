/* The steps that a check spares, held against a check at every step. */
#include "bml/body/anatomy/arm_solve.h"
#include "bml/body/anatomy/avoidance.h"
#include "tests/unit/check.h"

enum { SWEEPS = 150, STEPS = 90 };

static Key anywhere(const Figure *figure, Random *random)
{
    ArmPose pose = {.at = LANDMARK_CHEST, .palm = xyz(0, -1, 0)};
    pose.offset.x = random_range(random, -0.4F, 0.6F);
    pose.offset.y = random_range(random, -1, 0.7F);
    pose.offset.z = random_range(random, -0.1F, 0.5F);
    return arm_solve(figure, &pose);
}

/* It runs on past `to`, and so often into the body. */
static ArmShape shape_at(const Figure *figure, const Key *from, const Key *to, float share)
{
    Key key;
    for (int i = 0; i < MOST_CHANNELS; i++)
        key.at[i] = from->at[i] + share * (to->at[i] - from->at[i]);
    ArmShape shape;
    arm_shape(figure, &key, &shape);
    return shape;
}

TEST(an_arm_that_keeps_its_speed_needs_no_dodge_in_the_steps_that_are_spared)
{
    Figure figure = {0};
    figure_measure(&figure, REFERENCE_BUILD, NULL);
    Colliders colliders;
    colliders_upright(&figure, 0, &colliders);
    Random random = {11};
    int spared = 0, stopped = 0;
    for (int sweep = 0; sweep < SWEEPS; sweep++) {
        Key from = anywhere(&figure, &random), to = anywhere(&figure, &random);
        float pace = random_range(&random, 1.2F, 2.5F) / STEPS;
        ArmShape before = shape_at(&figure, &from, &to, 0);
        Margins margins = {0};
        for (int step = 1, clear_until = 0; step < STEPS; step++) {
            ArmShape shape = shape_at(&figure, &from, &to, pace * (float)step);
            Dodge dodge = arm_avoid(&figure, &shape, &before.probes, &colliders, &margins);
            if (dodge.bend != 0 || glms_vec3_norm2(dodge.turn) != 0) {
                assert_that(step > clear_until, "sweep %d needs a dodge at step %d, which was spared", sweep, step);
                assert_int_equal(margins.spare_steps, 0);
                stopped += step > MOST_SPARE_STEPS;
                break;
            }
            spared += step <= clear_until;
            clear_until = step + margins.spare_steps > clear_until ? step + margins.spare_steps : clear_until;
            before = shape;
        }
    }
    assert_that(stopped > SWEEPS / 4, "only %d sweeps came up to the body", stopped);
    assert_that(spared > SWEEPS * STEPS / 4, "only %d steps were spared", spared);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_arm_that_keeps_its_speed_needs_no_dodge_in_the_steps_that_are_spared)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
