/* Seeded runs of everything at once, at any times. The rehearsal checks each frame. */
#include "tests/unit/body/body_sim.h"

#include <stdio.h>

enum { STORMS = 12, ALL_STORMS = 200, STORM_SECONDS = 25, TARGETS = 3 };

typedef struct {
    BodySim *r;
    Random random;
    Arena arena;
    const char **names[4];
    size_t counts[4];
    vec3 targets[TARGETS];
    bool frozen;
    float thaw;
} Storm;

enum { GESTURES, HEAD_MOVES, STANCES, POSES };

static size_t pick(Storm *storm, size_t count)
{
    return random_next(&storm->random) % count;
}

static const char *pick_name(Storm *storm, int library)
{
    return storm->names[library][pick(storm, storm->counts[library])];
}

static void move_target(Storm *storm, float *target)
{
    for (int axis = 0; axis < 3; axis++)
        target[axis] = random_range(&storm->random, axis == 1 ? 0 : -3, 3);
}

/* Points that have passed stay as they are. */
static void give_odd_times(Storm *storm, Cue *cue)
{
    static const double FACTORS[] = {0, 0, 1e-5, 0.1, 0.3, 0.6, 1, 1, 1, 2, 5};
    double now = storm->r->moment.act_time;
    for (int i = 1; i < cue->points; i++) {
        double phase = pick(storm, 40) == 0
                           ? INFINITY
                           : body_act_phases(cue->act)[i - 1] * FACTORS[pick(storm, COUNT_OF(FACTORS))];
        if (cue->times[i] >= now)
            cue->times[i] = fmax(cue->times[i - 1] + phase, now);
    }
    body_play(storm->r->body, cue->act, cue->times);
}

static Cue *start_something(Storm *storm, bool whole_body)
{
    BodySim *r = storm->r;
    Problem problem = {0};
    Aim aim = {.moving = storm->targets[pick(storm, TARGETS)]};
    uint64_t seed = random_next(&storm->random);
    Hands hands = (Hands)pick(storm, 4);
    float amount = random_range(&storm->random, 0, 1);
    double delay = pick(storm, 2) == 0 ? 0 : random_range(&storm->random, 0, 1);
    bool lasting = pick(storm, 4) == 0;
    switch (pick(storm, whole_body ? 12 : 10)) {
    case 0:
        return body_sim_play(r, body_sim_pointing(r, &aim, hands, seed), 7, delay);
    case 1:
    case 2: {
        HeadRequest request = {pick_name(storm, HEAD_MOVES), amount, (float)pick(storm, 8) / 2, seed};
        return body_sim_play(r, body_prepare_head(r->body, &request, &problem), 7, delay);
    }
    case 3:
    case 4: {
        GazeRequest request = {&aim, (Influence)pick(storm, 6), 0, 0, lasting, pick(storm, 5) == 0};
        return body_sim_play(r, body_prepare_gaze(r->body, &request), lasting ? 2 : 4, delay);
    }
    case 10: {
        const char *stance = pick(storm, 2) == 0 ? pick_name(storm, STANCES) : NULL;
        BodyAct *act = body_sim_posture(r, stance, "WHOLEBODY", pick_name(storm, POSES), lasting);
        return body_sim_play(r, act, lasting ? 2 : 4, delay);
    }
    case 11:
        return body_sim_play(
            r, body_prepare_walk(r->body, &(WalkRequest){.target = aim, .person = lasting, .run = pick(storm, 3) == 0}),
            2, delay);
    default: {
        GestureRequest request = {.lexeme = pick_name(storm, GESTURES),
                                  .hands = hands,
                                  .target = lasting ? &aim : NULL,
                                  .amount = 2 * amount,
                                  .seed = seed};
        return body_sim_play(r, body_prepare_gesture(r->body, &request, &problem), 7, delay);
    }
    }
}

static void meddle(Storm *storm)
{
    BodySim *r = storm->r;
    Cue *cue = &r->cues[pick(storm, 8)];
    size_t choice = pick(storm, 24);
    if (choice < 8 && cue->act != NULL)
        body_sim_release(r, cue);
    else if (choice < 14 && cue->act != NULL)
        give_odd_times(storm, cue);
    else if (choice < 16 && cue->act != NULL)
        body_set_amount(cue->act, random_range(&storm->random, 0, 2));
    else if (choice == 16 || choice == 17)
        move_target(storm, storm->targets[pick(storm, TARGETS)]);
    else if (choice == 18)
        body_return_to_neutral(r->body);
    else if (choice == 19)
        r->moment.manner = (Manner)pick(storm, 4);
    r->paused = choice == 20 || (r->paused && choice % 2 == 0);
    storm->frozen = choice == 21 || (storm->frozen && choice % 2 == 0);
}

static void blow(Storm *storm, bool whole_body)
{
    for (int frame = 0; frame < STORM_SECONDS * TICKS_PER_SECOND; frame++) {
        if (pick(storm, 22) == 0) {
            Cue *cue = start_something(storm, whole_body);
            if (pick(storm, 3) != 0)
                give_odd_times(storm, cue);
        }
        if (pick(storm, 14) == 0)
            meddle(storm);
        storm->thaw = glm_clamp_zo(storm->thaw + (storm->frozen ? -2.0F : 2.0F) / TICKS_PER_SECOND);
        storm->r->moment.presence = glm_smooth(storm->thaw);
        body_sim_step(storm->r);
    }
}

/* Returns the last pose of the storm, after checking that nothing is left of it a while later. */
static Pose run_storm(uint64_t seed, bool whole_body)
{
    bool still = seed % 2 == 0;
    BodySim *r = body_sim_create(BODY_SIM_BUILD[seed % BODY_SIM_BUILDS], seed, still);
    snprintf(r->doing, sizeof r->doing, "storm %d%s", (int)seed, whole_body ? " of the whole body" : "");
    body_sim_run(r, 1);
    Pose rest = r->poses[0];
    r->skin_allowance = 0.012F;

    Storm storm = {r, {seed}, .thaw = 1};
    const char *libraries[] = {"gestures", "headMoves", "stances", "poses"};
    for (size_t i = 0; i < COUNT_OF(libraries); i++)
        storm.names[i] = body_sim_names(&storm.arena, libraries[i], &storm.counts[i]);
    for (int i = 0; i < TARGETS; i++)
        move_target(&storm, storm.targets[i]);
    blow(&storm, whole_body);
    Pose last = r->poses[0];

    for (int i = 0; i < BODY_SIM_ACTS; i++)
        body_sim_release(r, &r->cues[i]);
    body_return_to_neutral(r->body);
    r->paused = false;
    r->moment.presence = 1;
    body_sim_run(r, whole_body ? 15 : 5);
    /* It may have walked, and a foot that is nearly in place does not step. */
    Pose after = r->poses[0];
    pose_set_rotation(&after, JOINT_HIPS, pose_rotation(&rest, JOINT_HIPS));
    for (Side side = 0; side < SIDE_COUNT; side++)
        for (int joint = joint_on(side, JOINT_UPPER_LEG); joint <= joint_on(side, JOINT_TOES); joint++)
            pose_set_rotation(&after, joint, pose_rotation(&rest, joint));
    float off = body_sim_difference(&rest, &after);
    assert_that(!still || off < 1.5F, "%s leaves a joint %g degrees from rest", r->doing, off);
    assert_near(after.root[1], rest.root[1], 0.015);
    body_sim_destroy(r);
    arena_free(&storm.arena);
    return last;
}

TEST(test_storms_of_gestures_gazes_and_head_movements)
{
    for (uint64_t seed = 0; seed < (body_sim_is_exhaustive() ? ALL_STORMS : STORMS); seed++)
        run_storm(seed, false);
}

TEST(test_storms_with_postures_and_walks_too)
{
    for (uint64_t seed = 0; seed < (body_sim_is_exhaustive() ? ALL_STORMS : STORMS); seed++)
        run_storm(seed, true);
}

TEST(test_a_seed_gives_the_same_motion_to_the_bit)
{
    Pose first = run_storm(1, true), again = run_storm(1, true);
    assert_memory_equal(first.rotations, again.rotations, sizeof first.rotations);
    assert_memory_equal(first.root, again.root, sizeof first.root);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_storms_of_gestures_gazes_and_head_movements),
        cmocka_unit_test(test_storms_with_postures_and_walks_too),
        cmocka_unit_test(test_a_seed_gives_the_same_motion_to_the_bit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
