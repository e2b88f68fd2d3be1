#include "server/voice/sources.h"
#include "tests/unit/check.h"

#include "server/system/system.h"

#include <sndfile.h>
#include <sys/mman.h>
#include <unistd.h>

/* Half a second of a tone in the left channel alone, at half of full scale. */
static Text encode(int format, int rate)
{
    int descriptor = memfd_create("sound", 0);
    SF_INFO info = {.samplerate = rate, .channels = 2, .format = format};
    SNDFILE *file = sf_open_fd(descriptor, SFM_WRITE, &info, SF_FALSE);
    assert_that(file != NULL, "%s", sf_strerror(NULL));
    for (int i = 0; i < rate / 2; i++)
        sf_writef_float(file, (float[]){(float)(0.5 * sin(2 * M_PI * 440 * i / rate)), 0}, 1);
    sf_close(file);
    Text bytes = {0};
    lseek(descriptor, 0, SEEK_SET);
    assert_true(file_read_open(descriptor, 1 << 20, &bytes, &(Problem){0}));
    close(descriptor);
    return bytes;
}

static void assert_is_the_tone(const Text *file, int rate)
{
    Problem problem = {0};
    const Utterance *sound = sound_decode(file->bytes, file->length, 0, &problem);
    assert_that(sound != NULL, "%s", problem.message);
    assert_int_equal(sound->rate, rate);
    assert_near(utterance_seconds(sound), 0.5, 0.03);
    double power = 0;
    for (size_t i = 0; i < sound->sample_count; i++)
        power += pow(sound->samples[i] / 32768.0, 2) / (double)sound->sample_count;
    assert_near(sqrt(2 * power), 0.25, 0.02);
    utterance_release(sound);
}

TEST(each_format_is_mixed_to_mono_at_its_own_rate)
{
    const int cases[][2] = {{SF_FORMAT_WAV | SF_FORMAT_FLOAT, 96000},
                            {SF_FORMAT_FLAC | SF_FORMAT_PCM_24, 11025},
                            {SF_FORMAT_OGG | SF_FORMAT_VORBIS, 22050},
                            {SF_FORMAT_OGG | SF_FORMAT_OPUS, 24000},
                            {SF_FORMAT_MPEG | SF_FORMAT_MPEG_LAYER_III, 44100}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Text file = encode(cases[i][0], cases[i][1]);
        assert_is_the_tone(&file, cases[i][1]);
        text_free(&file);
    }
}

TEST(a_streamed_wav_may_have_any_lengths_in_its_header)
{
    for (int filler = 0; filler <= 0xFF; filler += 0xFF) {
        Text file = encode(SF_FORMAT_WAV | SF_FORMAT_PCM_16, 8000);
        memset(file.bytes + 4, filler, 4);
        memset(file.bytes + 40, filler, 4);
        assert_is_the_tone(&file, 8000);
        text_free(&file);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_format_is_mixed_to_mono_at_its_own_rate),
        cmocka_unit_test(a_streamed_wav_may_have_any_lengths_in_its_header),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
