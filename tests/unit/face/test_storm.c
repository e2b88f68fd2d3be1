/* Acts, speech, pauses and configs at random. FaceSim checks every weight at every step. */
#include "tests/unit/face/face_sim.h"
#include "tests/unit/flite/spoken.h"

static const char *const CONFIGS[] = {
    "{'emoters': {'wild': {'emotes': {'jolt': {'repeater': {'delay': 0.3}, 'components': ["
    "{'shape': 'Own', 'on': 0, 'hold': 0.2, 'off': 0}, {'bone': 'head', 'max': [60, 0, 0], 'on': 0, 'off': 0}]}}}}}",
    "{'lips': {'amount': 2, 'visemes': {'PP': {'cheekPuff': 1, 'Other': 1}}}, 'blink': {'close': 0.04, 'open': 0.04},"
    " 'emoters': {'wild': {'emotes': {'jolt': {'components': [{'shape': 'Own', 'on': 0, 'off': 0}]}}}}}",
};
static const char *const CALM = "{'demeanors': {'idle': {'enabled': false}}, 'mood': {'enabled': false}, 'emoters': "
                                "{'fidgets': null}, 'restingFace': {'amount': 0}, 'blink': {'perMinute': 0}}";
static const char *const NAMES[] = {"jolt", "laugh", "surprised", "angry", "wince", "wink", "repeatedBlink", "kiss"};

typedef struct {
    FaceSim *sim;
    Random random;
    FaceAct *acts[6];
    vec3 turn, turn_speed; /* of the head */
    uint64_t hash;
    bool in_line;
} Storm;

static size_t pick(Storm *storm, size_t count)
{
    return (size_t)(random_next(&storm->random) % count);
}

static void retime(Storm *storm, FaceAct *act)
{
    static const double LENGTHS[] = {0, 0, 0.00001, 0.02, 0.3, 1, 60, INFINITY};
    double times[4] = {storm->sim->moment.act_time + random_range(&storm->random, -0.5F, 0.5F)};
    for (int i = 1; i < 4; i++)
        times[i] = times[i - 1] + LENGTHS[pick(storm, COUNT_OF(LENGTHS))];
    face_play(storm->sim->face, act, times);
}

static FaceAct *prepare(Storm *storm)
{
    const char *name = NAMES[pick(storm, COUNT_OF(NAMES))];
    if (pick(storm, 4) == 0) {
        EmotionRequest emotion = {name, 1, false, false};
        emotion.residual = pick(storm, 2) == 0;
        emotion.keeps_mood = pick(storm, 2) == 0;
        return face_prepare_emotion(storm->sim->face, &emotion, &(Problem){0});
    }
    if (pick(storm, 2) == 0)
        return face_sim_emote(storm->sim, name, 1, (EmoteMode)pick(storm, 3));
    ExpressionPart parts[] = {{name, 0, 0, 1}, {NULL, 27, 0, 1}};
    ExpressionRequest request = {parts, pick(storm, 3), 0, false};
    request.overshoot = (float)pick(storm, 2);
    request.lasting = pick(storm, 3) == 0;
    return face_prepare_expression(storm->sim->face, &request, &(Problem){0});
}

static void converse(Storm *storm)
{
    static const char *const TAGS[] = {"[happy]", "[sad:1]", "[angry:0.2]", "[afraid]", "[neutral]", "[bored:0]"};
    Face *face = storm->sim->face;
    Feeling feeling;
    size_t event = pick(storm, 200);
    if (event < 2 && storm->in_line)
        face_line_end(face);
    else if (event < 2)
        face_line_begin(face, event == 0);
    storm->in_line ^= event < 2;
    if (event > 190 && storm->in_line &&
        face_read_tag(storm->sim->config, TAGS[pick(storm, COUNT_OF(TAGS))], &feeling) > 0)
        face_line_reach(face, feeling);
    if (event == 2)
        storm->sim->moment.state = (FaceState)pick(storm, FACE_STATE_COUNT);
}

static void strike(Storm *storm, const Utterance *utterance)
{
    FaceSim *sim = storm->sim;
    FaceAct **act = &storm->acts[pick(storm, COUNT_OF(storm->acts))];
    size_t event = pick(storm, 200);
    if (event < 12) {
        face_release(sim->face, *act);
        *act = prepare(storm);
    }
    if (event > 0 && event < 18 && *act != NULL)
        retime(storm, *act);
    if (event == 18 && *act != NULL)
        face_set_gain(*act, random_range(&storm->random, 0, 5));
    if (event == 19)
        face_return_to_neutral(sim->face);
    if (event == 20 || (sim->paused && event > 180))
        sim->paused = !sim->paused;
    if (event == 21 && pick(storm, 4) == 0)
        face_sim_configure(sim, CONFIGS[pick(storm, COUNT_OF(CONFIGS))]);
    if (event >= 22 && event < 28) {
        sim->utterance = event > 23 ? utterance : NULL;
        sim->speech_start = sim->moment.act_time - random_range(&storm->random, 0, 1);
    }
    if (event >= 28 && event < 32)
        sim->moment.gaze_shift = sim->moment.eye_pitch[0] = random_range(&storm->random, -0.8F, 0.8F);
}

static void observe(Storm *storm)
{
    const vec3 *turns = face_turns(storm->sim->face);
    vec3 turn = {0}, speed;
    if (turns != NULL)
        memcpy(turn, turns[JOINT_HEAD], sizeof turn);
    glm_vec3_sub(turn, storm->turn, speed);
    assert_true(glm_deg(glm_vec3_distance(speed, storm->turn_speed)) * 3600 < 1300);
    glm_vec3_copy(turn, storm->turn);
    glm_vec3_copy(speed, storm->turn_speed);
    for (int shape = 0; shape < ARKIT_SHAPE_COUNT; shape++)
        storm->hash = storm->hash * 31 + (uint64_t)(storm->sim->weights[FACE_SET_ARKIT][shape] * (1 << 24));
}

/* Returns a hash of every weight. */
static uint64_t weather(uint64_t storm_seed, uint64_t face_seed, const Utterance *utterance)
{
    Storm storm = {.sim = face_sim_create(CONFIGS[0], face_seed, false), .random = {storm_seed}};
    FaceSim *sim = storm.sim;
    while (face_sim_time(sim) < 60) {
        strike(&storm, utterance);
        converse(&storm);
        face_sim_step(sim);
        observe(&storm);
    }
    for (size_t i = 0; i < COUNT_OF(storm.acts); i++)
        face_release(sim->face, storm.acts[i]);
    face_return_to_neutral(sim->face);
    if (storm.in_line)
        face_line_end(sim->face);
    sim->moment.state = FACE_IDLE;
    face_sim_configure(sim, CALM);
    sim->utterance = NULL;
    sim->paused = false;
    sim->moment.eye_pitch[0] = 0;
    face_sim_run_until(sim, 65);
    assert_that(face_sim_driven(sim) == 0, "storm %d leaves something stuck", (int)storm_seed);
    face_sim_destroy(sim);
    return storm.hash;
}

TEST(nothing_pops_or_sticks_and_equal_seeds_give_equal_weights)
{
    const Utterance *utterance = spoken("kal16", "Papa may buy a wide map of Peru");
    for (uint64_t seed = 2; seed <= 20; seed++)
        weather(seed, seed, utterance);
    uint64_t hash = weather(1, 1, utterance);
    assert_true(weather(1, 1, utterance) == hash);
    assert_true(weather(1, 2, utterance) != hash);
    utterance_release(utterance);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(nothing_pops_or_sticks_and_equal_seeds_give_equal_weights),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
