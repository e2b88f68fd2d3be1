/* Private: what playback and the microphone share. */
#ifndef GESTUS_AUDIO_DEVICE_H
#define GESTUS_AUDIO_DEVICE_H

#include "bml/base/base.h"

#include <portaudio.h>

/* Starts PortAudio and calls `open_stream`, with stderr muted. After true, Pa_Terminate must follow some time. */
bool device_open(bool (*open_stream)(void *context, Problem *problem), void *context, Problem *problem);

#endif
