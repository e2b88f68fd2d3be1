/* A voice that costs next to nothing, for runs of many thousands of lines. */
#ifndef GESTUS_TESTS_PLAIN_VOICE_H
#define GESTUS_TESTS_PLAIN_VOICE_H

#include "bml/scene/scene.h"

#define PLAIN_WORD_SECONDS 0.25F

/* Does any job. Each word gets PLAIN_WORD_SECONDS of a buzz, and a job's own sound is fitted to its timings. */
void plain_voice_do(Job *job);

#endif
