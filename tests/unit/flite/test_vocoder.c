#include "server/voice/vocoder.h"
#include "tests/unit/check.h"

#include "bml/speech/align/features.h"

cst_voice *register_cmu_us_slt(const char *folder);
cst_voice *register_cmu_us_rms(const char *folder);
cst_voice *register_cmu_us_awb(const char *folder);

static Spectrum spectrum_of(const cst_wave *wave)
{
    return spectrum_measure(&(Utterance){.rate = wave->sample_rate, wave->samples, (size_t)wave->num_samples}, 0.01,
                            7000);
}

/* The mean difference in decibels, over the bands of the loud frames. */
static double spectral_distance(const cst_wave *a, const cst_wave *b)
{
    Spectrum first = spectrum_of(a), second = spectrum_of(b);
    double sum = 0;
    for (size_t i = 0; i < first.count; i++)
        for (int band = 0; band < BANDS && first.loud[i]; band++)
            sum += fabs(10 * log10((first.power[i][band] + 1e-6) / (second.power[i][band] + 1e-6)));
    spectrum_free(&first);
    spectrum_free(&second);
    return sum / (double)first.loud_count / BANDS;
}

static double product(const cst_wave *a, const cst_wave *b)
{
    double sum = 0;
    for (int i = 0; i < a->num_samples; i++)
        sum += a->samples[i] * b->samples[i];
    return sum;
}

/* Two runs of Flite's own filter differ in their noise, which shows how near is near. */
TEST(sounds_as_flites_own_filter_does)
{
    flite_init();
    cst_voice *const voices[] = {register_cmu_us_slt(NULL), register_cmu_us_rms(NULL), register_cmu_us_awb(NULL)};
    for (size_t i = 0; i < COUNT_OF(voices); i++) {
        srand(1);
        cst_utterance *phrase = flite_synth_text("She may bring you all the fresh maps.", voices[i]);
        cst_cg_db *model = val_cg_db(utt_feat_val(phrase, "cg_db"));
        cst_track *track = mlpg(val_track(utt_feat_val(phrase, "param_track")), model);
        const cst_track *voicing = val_track(utt_feat_val(phrase, "str_track"));
        cst_wave *theirs = utt_wave(phrase), *again = mlsa_resynthesis(track, voicing, model, NULL, 0);
        cst_wave *ours = vocoder_speak(track, voicing, model);
        assert_int_equal(ours->num_samples, theirs->num_samples);
        assert_near(product(ours, theirs) / sqrt(product(ours, ours) * product(theirs, theirs)), 1, 0.1);
        assert_near(10 * log10(product(ours, ours) / product(theirs, theirs)), 0, 2);
        assert_near(spectral_distance(theirs, ours), spectral_distance(theirs, again), 0.5);
        delete_wave(ours);
        delete_wave(again);
        delete_track(track);
        delete_utterance(phrase);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(sounds_as_flites_own_filter_does)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
