#include "tests/unit/face/face_sim.h"
#include "tests/unit/flite/spoken.h"

static const char *const TEXT = "My mother bought five blue maps for Bob. Maybe a problem, perhaps not, but I am happy "
                                "to move a heavy map. Mama, remember father's lamp?";

/* Starts at 1 s, off the grid of ticks. */
static FaceSim *speaker(const char *overlay, const Utterance *utterance, bool still)
{
    FaceSim *sim = face_sim_create(overlay, 1, still);
    sim->utterance = utterance;
    sim->speech_start = 1.007;
    return sim;
}

typedef struct {
    float least_gap, most_gap, most_closure, most_bite, least_vrm_opening;
} Extremes;

static float vrm_opening(const FaceSim *sim)
{
    const char *const vowels[] = {"aa", "ih", "ou", "ee", "oh"};
    float sum = 0;
    for (size_t i = 0; i < COUNT_OF(vowels); i++)
        sum += face_sim_weight_in(sim, FACE_SET_VRM, vowels[i]);
    return sum;
}

/* Runs through the line, and gives what each phoneme showed within 20 ms of its span. Free the result. */
static Extremes *watch(FaceSim *sim)
{
    const Utterance *utterance = sim->utterance;
    Extremes *all = memory_zeroed(utterance->phoneme_count, sizeof *all);
    for (size_t i = 0; i < utterance->phoneme_count; i++)
        all[i].least_gap = all[i].least_vrm_opening = 1;
    while (face_sim_time(sim) < sim->speech_start + utterance_seconds(utterance)) {
        face_sim_step(sim);
        double time = face_sim_time(sim) - sim->speech_start;
        for (size_t i = 0; i < utterance->phoneme_count; i++) {
            if (time < utterance->phonemes[i].start - 0.02 || time > utterance->phonemes[i].end + 0.02)
                continue;
            Extremes *seen = &all[i];
            seen->least_gap = fminf(seen->least_gap, fabsf(face_sim_lip_gap(sim)));
            seen->most_gap = fmaxf(seen->most_gap, face_sim_lip_gap(sim));
            seen->most_closure =
                fmaxf(seen->most_closure, face_sim_weight_in(sim, FACE_SET_ARKIT_VISEMES, "viseme_PP"));
            seen->most_bite = fmaxf(seen->most_bite, face_sim_weight(sim, "mouthRollLower"));
            seen->least_vrm_opening = fminf(seen->least_vrm_opening, vrm_opening(sim));
        }
    }
    return all;
}

static void assert_lips_read(const Utterance *utterance, const char *emote, bool check_vowels)
{
    FaceSim *sim = speaker(NULL, utterance, false);
    FaceAct *act = face_sim_emote(sim, emote != NULL ? emote : "smile", 1, EMOTE_ONE_WAY);
    if (emote != NULL)
        face_sim_play(sim, act, 0);
    Extremes *all = watch(sim);
    int closures = 0, vowels = 0;
    for (size_t i = 0; i < utterance->phoneme_count; i++) {
        const Phoneme *phoneme = &utterance->phonemes[i];
        if (phoneme_is_among(phoneme, " P B M ")) {
            closures++;
            assert_that(all[i].least_gap < 0.002F && all[i].most_closure > 0.999F && all[i].least_vrm_opening < 0.1F,
                        "%s at %g s leaves a gap of %g, or %g in VRM", phoneme->name, phoneme->start, all[i].least_gap,
                        all[i].least_vrm_opening);
        } else if (check_vowels && phoneme->stressed && phoneme_is_among(phoneme, " AA AE AO AW AY EH ")) {
            vowels++;
            assert_that(all[i].most_gap > 0.18F, "%s at %g s opens to %g", phoneme->name, phoneme->start,
                        all[i].most_gap);
        } else if (check_vowels && phoneme_is_among(phoneme, " F V ")) {
            assert_that(all[i].most_bite > 0.45F, "%s at %g s bites by %g", phoneme->name, phoneme->start,
                        all[i].most_bite);
        }
    }
    assert_true(closures > 20 && (vowels > 10 || !check_vowels));
    free(all);
    face_release(sim->face, act);
    face_sim_destroy(sim);
}

TEST(lips_close_on_p_b_and_m_and_open_on_vowels_in_every_voice)
{
    for (const char *const *voice = VOICE_NAMES; *voice != NULL; voice++) {
        const Utterance *utterance = spoken(*voice, TEXT);
        assert_lips_read(utterance, NULL, true);
        utterance_release(utterance);
    }
}

TEST(lips_close_at_twice_the_pace)
{
    const Utterance *utterance = spoken_request((VoiceRequest){.text = TEXT, .voice = "kal16", .rate = 2});
    assert_lips_read(utterance, NULL, false);
    utterance_release(utterance);
}

TEST(no_expression_stops_the_lips_from_reading)
{
    const Utterance *utterance = spoken("kal16", TEXT);
    const char *const emotes[] = {"smile", "grin", "laugh", "surprised", "afraid", "disgusted", "kiss", "tongueOut"};
    for (size_t i = 0; i < COUNT_OF(emotes); i++)
        assert_lips_read(utterance, emotes[i], true);
    utterance_release(utterance);
}

TEST(a_smile_lasts_through_speech)
{
    const Utterance *utterance = spoken("kal16", "Maybe that is a bad map");
    FaceSim *sim = speaker(NULL, utterance, true);
    FaceAct *smile = face_sim_emote(sim, "smile", 1, EMOTE_ONE_WAY);
    face_sim_play(sim, smile, 0);
    for (face_sim_run_until(sim, 1); face_sim_time(sim) < 1 + utterance_seconds(utterance); face_sim_step(sim))
        assert_true(face_sim_weight(sim, "mouthSmileLeft") > 0.6F);
    face_release(sim->face, smile);
    face_sim_destroy(sim);
    utterance_release(utterance);
}

TEST(the_mouth_rests_in_a_pause_and_after_the_line)
{
    const Utterance *utterance =
        spoken_request((VoiceRequest){"Ah ah", "slt", "", 1, &(VoiceCue){3, 0.6F, 1, 1, 1}, 1});
    FaceSim *sim = speaker(NULL, utterance, true);
    face_sim_run_until(sim, sim->speech_start + utterance->words[0].end + 0.12);
    for (; face_sim_time(sim) < sim->speech_start + utterance->words[1].start - 0.12; face_sim_step(sim))
        assert_true(face_sim_lip_gap(sim) < 0.05F);
    face_sim_run_until(sim, sim->speech_start + utterance_seconds(utterance) + LIPS_MARGIN);
    assert_int_equal(face_sim_driven(sim), 0);
    face_sim_destroy(sim);
    utterance_release(utterance);
}

TEST(the_lips_do_not_flap_open_round_a_word_that_starts_and_ends_closed)
{
    const Utterance *utterance = spoken("slt", "Mom");
    FaceSim *sim = speaker(NULL, utterance, true);
    for (; face_sim_time(sim) < 2; face_sim_step(sim)) {
        double time = face_sim_time(sim) - sim->speech_start;
        if (time < utterance->phonemes[0].start || time > utterance->phonemes[2].start + 0.02)
            assert_true(face_sim_lip_gap(sim) < 0.035F);
    }
    face_sim_destroy(sim);
    utterance_release(utterance);
}

static float fastest_jaw(FaceSim *sim, double seconds)
{
    float fastest = 0;
    for (double end = face_sim_time(sim) + seconds; face_sim_time(sim) < end;) {
        float before = face_sim_weight(sim, "jawOpen");
        face_sim_step(sim);
        fastest = fmaxf(fastest, fabsf(face_sim_weight(sim, "jawOpen") - before));
    }
    return fastest;
}

TEST(speech_that_is_cut_or_resumed_mid_word_eases)
{
    const Utterance *utterance = spoken("slt", "Ah");
    FaceSim *sim = speaker(NULL, utterance, true);
    face_sim_run_until(sim, 1.12);
    float open = face_sim_weight(sim, "jawOpen");
    assert_true(open > 0.4F);
    sim->paused = true;
    assert_true(fastest_jaw(sim, 0.25) < 0.16F * open);
    assert_int_equal(face_sim_driven(sim), 0);
    sim->paused = false;
    assert_true(fastest_jaw(sim, 0.08) < 0.35F * open);
    assert_true(face_sim_weight(sim, "jawOpen") > 0.35F);
    face_sim_destroy(sim);
    utterance_release(utterance);
}

TEST(each_set_carries_speech_once)
{
    const Utterance *utterance = spoken("slt", "Ah");
    FaceSim *sim = speaker("{'lips': {'visemes': {'aa': {'MouthWide': 1}}}}", utterance, true);
    face_sim_run_until(sim, 1.12);
    assert_true(face_sim_weight(sim, "jawOpen") > 0.4F && face_sim_weight(sim, "MouthWide") > 0.8F);
    assert_true(face_sim_weight_in(sim, FACE_SET_ARKIT_VISEMES, "viseme_aa") > 0.8F);
    assert_near(face_sim_weight_in(sim, FACE_SET_ARKIT_VISEMES, "jawOpen"), 0, 0);
    assert_near(face_sim_weight_in(sim, FACE_SET_ARKIT_VISEMES, "MouthWide"), 0, 0);
    assert_true(face_sim_weight_in(sim, FACE_SET_VRM, "aa") > 0.8F);
    assert_null(face_turns(sim->face));
    face_sim_destroy(sim);
    utterance_release(utterance);
}

TEST(the_amount_scales_the_lips_and_zero_leaves_them_alone)
{
    const Utterance *utterance = spoken("slt", "Ah");
    FaceSim *full = speaker(NULL, utterance, true), *half = speaker("{'lips': {'amount': 0.5}}", utterance, true);
    FaceSim *none = speaker("{'lips': {'amount': 0}}", utterance, true);
    face_sim_run_until(full, 1.12);
    face_sim_run_until(half, 1.12);
    face_sim_run_until(none, 1.12);
    assert_near(face_sim_weight(half, "jawOpen"), face_sim_weight(full, "jawOpen") / 2, 1e-4);
    assert_int_equal(face_sim_driven(none), 0);
    face_sim_destroy(full);
    face_sim_destroy(half);
    face_sim_destroy(none);
    utterance_release(utterance);
}

static float highest_brow(const Utterance *utterance, const char *overlay, bool still)
{
    FaceSim *sim = speaker(overlay, utterance, still);
    float highest = 0;
    for (; face_sim_time(sim) < 1 + utterance_seconds(utterance); face_sim_step(sim))
        highest = fmaxf(highest, face_sim_weight(sim, "browOuterUpLeft"));
    face_sim_destroy(sim);
    return highest;
}

TEST(brows_lift_a_little_with_the_voice_unless_still)
{
    const Utterance *utterance = spoken("kal16", TEXT);
    assert_near(highest_brow(utterance, NULL, false), 0.35, 0.15);
    assert_true(highest_brow(utterance, "{'restingFace': {'emphasis': {'amount': 0}}, 'emphasis': {'emoter': ''}}",
                             false) < 0.1F);
    assert_near(highest_brow(utterance, NULL, true), 0, 0);
    utterance_release(utterance);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lips_close_on_p_b_and_m_and_open_on_vowels_in_every_voice),
        cmocka_unit_test(lips_close_at_twice_the_pace),
        cmocka_unit_test(no_expression_stops_the_lips_from_reading),
        cmocka_unit_test(a_smile_lasts_through_speech),
        cmocka_unit_test(the_mouth_rests_in_a_pause_and_after_the_line),
        cmocka_unit_test(the_lips_do_not_flap_open_round_a_word_that_starts_and_ends_closed),
        cmocka_unit_test(speech_that_is_cut_or_resumed_mid_word_eases),
        cmocka_unit_test(each_set_carries_speech_once),
        cmocka_unit_test(the_amount_scales_the_lips_and_zero_leaves_them_alone),
        cmocka_unit_test(brows_lift_a_little_with_the_voice_unless_still),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
