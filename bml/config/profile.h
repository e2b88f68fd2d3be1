/* The config as the scene reads it. */
#ifndef GESTUS_CONFIG_PROFILE_H
#define GESTUS_CONFIG_PROFILE_H

#include "bml/assets/avatar/avatar.h"
#include "bml/body/body.h"
#include "bml/config/config.h"
#include "bml/face/face.h"
#include "bml/speech/lips/ladder.h"
#include "bml/speech/speech.h"
#include "bml/timeline/timeline.h"

/* One character's settings. What its overrides leave alone is borrowed from the config's common one. */
typedef struct {
    cJSON *overrides; /* all that was laid over the top level */
    BodyConfig *body;
    FaceConfig *face;
    bool owns_body, owns_face;
    const Avatar *avatar; /* `own_avatar`, or the common profile's */
    Avatar own_avatar;
    Text figure;           /* the members of its JSON object, each after a comma */
    const Clip *base_clip; /* or NULL */
    const char *voice;
    char language[LONGEST_LANGUAGE + 1];
    float speech_rate;
    double speech_lead, freeze_blend;
    float freeze_distance; /* 0 for none */
    bool freeze_unwatched;
    Coexistence coexistence;
    TimelineSettings timeline;
    struct {
        double buffer, breath, patience, timeout;
    } stream;
    const LadderSettings *ladder;
    LadderSettings *own_ladder; /* or NULL */
    struct SayRules *say;
} Profile;

typedef struct {
    const char *name;
    Profile *profile;
} NamedProfile;

struct Config {
    cJSON *usual_ladder; /* its defaults: any other setting turns it on */
    cJSON *document;
    ParseLimits parse_limits;
    int most_characters, most_targets, most_props, most_solver_steps;
    ClipLibrary *clips;
    Profile *common;
    LIST(NamedProfile) characters;
};

const Profile *config_profile(const Config *config, const char *character);

/* A profile with `patch` laid over the overrides of `from`, which may be NULL. `patch` gives the path for errors. */
Profile *profile_create(const Config *config, const Profile *from, const JsonAt *patch);
void profile_free(Profile *profile);

/* The config's document with the profile's overrides laid over it. It borrows from the config. */
cJSON *profile_document(const Profile *profile, const Config *config);

/* ---- voices.c ---- */

/* The voice's own spelling of its name, which lasts as long as the config, or for one of Piper's the name that is
 * wanted. NULL, with a suggestion, if there is none. */
const char *config_find_voice(const Config *config, Suggestion *name);
void config_check_voices(const Config *config, const JsonAt *root);
void profile_read_voice(Profile *profile, const Config *config, const JsonAt *speech);

/* A man who was given no voice gets a man's. */
void profile_suit_voice(Profile *profile, const Config *config);

#endif
