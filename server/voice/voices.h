/* The voices that the config defines, and what all voice threads share: the cache and the uploaded sound files. */
#ifndef GESTUS_VOICES_H
#define GESTUS_VOICES_H

#include "bml/speech/speech.h"
#include "server/uploads/uploads.h"

/* A command if it has `arguments`, else an HTTP service. */
typedef struct {
    const char *name;
    const char *language; /* or "" */
    double timeout;       /* 0 for server.voiceTimeout */
    uint64_t fingerprint; /* of its definition, which a reload may change */
    int rate;             /* of output that has no header; 0 if it has one */

    const char **arguments; /* NULL-terminated */
    const char *folder;     /* to run in */

    const char *url, *model, *voice, *format, *instructions, *key_variable; /* the last two may be NULL */
    double speed;
} NamedVoice;

/* Any thread may use it. It has no named voice until voices_define. */
typedef struct Voices Voices;

Voices *voices_create(size_t cache_bytes);
void voices_free(Voices *voices);

/* For a reload: uses the cache and uploads of `running`, whose first owner must outlive it. */
void voices_inherit(Voices *voices, const Voices *running);

/* Empties the cache and gives it another size, before any other thread runs. */
void voices_resize_cache(Voices *voices, size_t bytes);

/* Sets limits.audioSeconds, before any other thread runs. */
void voices_limit_length(Voices *voices, int seconds);

/* False, with the problem set, if the sound is longer than limits.audioSeconds. */
bool voices_allow_length(const Voices *voices, const Utterance *sound, Problem *problem);

/* Reads the "voices" of the user's config file, which lies in `folder`, before any other thread runs. Never pass it a
 * config that came from anywhere else: these name programs to run. */
bool voices_define(Voices *voices, const cJSON *config, const char *folder, Problem *problem);
const NamedVoice *voices_find(const Voices *voices, const char *name);
const Pronunciations *voices_pronunciations(const Voices *voices);

/* The named voice after `voice`, or the first for NULL; NULL after the last. */
const NamedVoice *voices_next(const Voices *voices, const NamedVoice *voice);

/* Whether an environment variable, as NAME=VALUE, holds the server's token or a service's key. */
bool voices_is_secret(const Voices *voices, const char *assignment);

/* A copy of a config in which each voice has only its name. */
cJSON *config_without_voices(const cJSON *config);

/* The answer to an equal request, to be released; or NULL. */
const Utterance *voices_recall(Voices *voices, const VoiceRequest *request);
void voices_remember(Voices *voices, const VoiceRequest *request, const Utterance *utterance);

#define UPLOAD_PREFIX "upload:"

/* The sound files, whose names start with UPLOAD_PREFIX. */
Uploads *voices_uploads(const Voices *voices);

#endif
