/* Real speech for tests. */
#ifndef GESTUS_TESTS_SPOKEN_H
#define GESTUS_TESTS_SPOKEN_H

#include "bml/speech/text/reading.h"
#include "server/voice/flite_voice.h"
#include "tests/unit/check.h"

static inline const Utterance *spoken_request(VoiceRequest request)
{
    Problem problem = {0};
    Reading reading = reading_create(&request, NULL);
    request = reading_request(&reading, &request);
    const Utterance *sound = flite_voice_speak(&request, &problem);
    const Utterance *utterance = sound != NULL ? reading_utterance(&reading, sound, &problem) : NULL;
    assert_that(utterance != NULL, "%s", problem.message);
    utterance_release(sound);
    reading_free(&reading);
    return utterance;
}

static inline const Utterance *spoken(const char *voice, const char *text)
{
    return spoken_request((VoiceRequest){.text = text, .voice = voice, .language = "", .rate = 1});
}

/* `names` has a space on each side of each name. */
static inline bool phoneme_is_among(const Phoneme *phoneme, const char *names)
{
    const char *found = names;
    size_t length = strlen(phoneme->name);
    while ((found = strstr(found + 1, phoneme->name)) != NULL)
        if (found[-1] == ' ' && found[length] == ' ')
            return true;
    return false;
}

#endif
