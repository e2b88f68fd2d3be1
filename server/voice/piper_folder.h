/* The Piper voices that are at hand. Nothing here downloads: only `gestus voices get` does. */
#ifndef GESTUS_PIPER_FOLDER_H
#define GESTUS_PIPER_FOLDER_H

#include "bml/speech/speech.h"

#define VOICES_VARIABLE "GESTUS_VOICES"

/* Trained from scratch on recordings in the public domain. */
#define USUAL_PIPER_VOICE "en_US-ljspeech-medium"
#define USUAL_MALE_PIPER_VOICE "en_US-john-medium"

/* What the variable names, or else a folder in the user's cache. "" if the variable is empty, which turns Piper off. */
const char *piper_folder(Arena *arena);

/* The names of its models that have their settings beside them, sorted and NULL-terminated. The folder is read each
 * time, so a new voice needs no restart. */
const char **piper_folder_list(Arena *arena);

/* The best for a language, where "" is English; NULL if there is none. */
const char *piper_folder_choose(Arena *arena, const char *language);

/* The voice that is to say a line, or NULL if it is for Flite or eSpeak NG. It settles the request's language. If the
 * voice that the line asks for is not at hand, `missing` says so. */
const char *piper_folder_voice_for(Arena *arena, VoiceRequest *request, Problem *missing);

/* The language tag that a voice's name starts with. */
const char *piper_voice_language(Arena *arena, const char *name);

/* Says on stderr how to get a voice, the first time that it is called, unless Piper is turned off. */
void piper_folder_hint(void);

#endif
