/* The names of the config's voices. What they stand for is the caller's business, and no input can reach it. */
#include "bml/config/profile.h"

#include "bml/base/setting.h"
#include "bml/body/library/config.h"

#include <stdio.h>
#include <string.h>

static const char *find_built_in(const char *name)
{
    for (const char *const *known = VOICE_NAMES; *known != NULL; known++)
        if (name_matches(name, *known))
            return *known;
    return name_matches(name, ESPEAK_VOICE) ? ESPEAK_VOICE : NULL;
}

const char *config_find_voice(const Config *config, Suggestion *name)
{
    const cJSON *voices = json_member(config->document, "voices");
    for (const cJSON *voice = voices != NULL ? voices->child : NULL; voice != NULL; voice = voice->next) {
        if (name_matches(name->wanted, voice->string))
            return voice->string;
        suggestion_offer(name, voice->string);
    }
    if (voice_is_piper(name->wanted))
        return name->wanted;
    if (name_matches(name->wanted, AUTO_VOICE))
        return AUTO_VOICE;
    if (name_matches(name->wanted, AUTO_MALE_VOICE))
        return AUTO_MALE_VOICE;
    suggestion_offer_all(name, VOICE_NAMES);
    suggestion_offer(name, ESPEAK_VOICE);
    return find_built_in(name->wanted);
}

void config_check_voices(const Config *config, const JsonAt *root)
{
    JsonAt voices = json_child(root, "voices");
    JSON_EACH (voice, &voices)
        if (find_built_in(voice.key) != NULL ||
            config_find_voice(config, &(Suggestion){.wanted = voice.key}) != voice.key)
            json_fail(&voice, "another voice has this name");
}

void profile_suit_voice(Profile *profile, const Config *config)
{
    bool is_own = json_member(json_member(config->document, "voices"), profile->voice) != NULL;
    if (!is_own && strcmp(profile->voice, AUTO_VOICE) == 0 && profile->body->build.is_man)
        profile->voice = AUTO_MALE_VOICE;
}

void profile_read_voice(Profile *profile, const Config *config, const JsonAt *speech)
{
    Suggestion name = {.wanted = setting_text(speech, "voice", "")};
    JsonAt voice = json_child(speech, "voice");
    profile->voice = config_find_voice(config, &name);
    if (profile->voice == NULL)
        json_fail_unknown(&voice, "voice", &name);
    snprintf(profile->language, sizeof profile->language, "%s", setting_text(speech, "language", ""));
}
