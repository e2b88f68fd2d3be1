#include "server/voice/delivery.h"

#include <math.h>

static const double LONGEST_PAUSE = 10;

static float factor_within(float factor, float low, float high)
{
    return factor > 0 ? fminf(fmaxf(factor, low), high) : 1;
}

Delivery delivery_at(const VoiceRequest *request, size_t offset, size_t *cues_taken)
{
    double pause = 0;
    for (; *cues_taken < request->cue_count && request->cues[*cues_taken].offset <= offset; ++*cues_taken)
        pause += fmin(fmax(request->cues[*cues_taken].pause, 0), LONGEST_PAUSE);
    VoiceCue cue = *cues_taken > 0 ? request->cues[*cues_taken - 1] : (VoiceCue){.rate = 1, .pitch = 1, .volume = 1};
    return (Delivery){.pause = pause,
                      .rate = factor_within(cue.rate * factor_within(request->rate, 0.1F, 10), 0.25F, 4),
                      .pitch = factor_within(cue.pitch, 0.5F, 2),
                      .volume = fminf(fmaxf(cue.volume, 0), 4)};
}

int16_t sample_limited(double sample)
{
    const double KNEE = 26000, ROOM = INT16_MAX - KNEE;
    double over = fabs(sample) - KNEE;
    return (int16_t)lrint(over > 0 ? copysign(KNEE + ROOM * over / (over + ROOM), sample) : sample);
}
