/* gestus-espeak says one line and ends. eSpeak NG's state carries over between lines, so only a new process repeats. */
#include "protocol.h"

#include <espeak-ng/espeak_ng.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* New in 1.52. It is weak so that one program runs with the library of either version. */
/* NOLINTNEXTLINE(readability-redundant-declaration) */
espeak_ng_STATUS espeak_ng_SetRandSeed(long seed) __attribute__((weak));

/* Up to 1.51 its noise comes from rand(). Since then it has a generator of its own, which it seeds from the clock. */
static void seed_noise(void)
{
    srand(1);
    if (espeak_ng_SetRandSeed != NULL)
        espeak_ng_SetRandSeed(1);
}

static void put(RecordKind kind, int value, const char *name)
{
    EspeakRecord record = {.kind = kind, .value = value};
    if (name != NULL)
        memcpy(record.name, name, strnlen(name, sizeof record.name));
    fwrite(&record, sizeof record, 1, stdout);
}

static int take_sound(short *samples, int count, espeak_EVENT *event)
{
    for (; event->type != espeakEVENT_LIST_TERMINATED; event++) {
        if (event->type == espeakEVENT_WORD)
            put(RECORD_WORD, event->text_position - 1, NULL);
        else if (event->type == espeakEVENT_PHONEME)
            put(RECORD_PHONEME, event->audio_position, event->id.string);
    }
    if (samples != NULL && count > 0) {
        put(RECORD_SAMPLES, count, NULL);
        fwrite(samples, sizeof *samples, (size_t)count, stdout);
    }
    return 0;
}

static void say(char *line)
{
    espeak_SetParameter(espeakRATE, (int)strtol(line, &line, 10), 0);
    espeak_SetParameter(espeakPITCH, (int)strtol(line, &line, 10), 0);
    line += *line == ' ';
    espeak_Synth(line, strlen(line) + 1, 0, POS_CHARACTER, 0, espeakCHARS_UTF8, NULL, NULL);
    put(RECORD_END, 0, NULL);
}

int main(int count, char **words)
{
    if (count != 2) {
        fputs("gestus runs this program by itself\n", stderr);
        return 2;
    }
    int options = espeakINITIALIZE_PHONEME_EVENTS | espeakINITIALIZE_PHONEME_IPA | espeakINITIALIZE_DONT_EXIT;
    int rate = espeak_Initialize(AUDIO_OUTPUT_SYNCHRONOUS, 0, NULL, options);
    if (rate <= 0)
        return EXIT_FAILURE;
    espeak_SetSynthCallback(take_sound);
    if (espeak_SetVoiceByProperties(&(espeak_VOICE){.languages = words[1]}) != EE_OK)
        return ESPEAK_UNKNOWN_LANGUAGE;
    seed_noise();
    put(RECORD_RATE, rate, NULL);
    char *line = NULL;
    for (size_t size = 0; getline(&line, &size, stdin) > 0;)
        say(line);
    free(line);
    return fflush(stdout) == 0 && !ferror(stdout) ? EXIT_SUCCESS : EXIT_FAILURE;
}
