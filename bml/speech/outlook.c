#include "bml/speech/outlook.h"

#include <math.h>

SpeechOutlook outlook_of_silence(void)
{
    return (SpeechOutlook){.accent.time = INFINITY, .phrase = {INFINITY, INFINITY, 0}};
}

/* The index of the first whose time is after `time`. The times lie `stride` bytes apart. */
static size_t first_after(const float *times, size_t stride, size_t count, float time)
{
    size_t low = 0;
    while (low < count) {
        size_t middle = low + (count - low) / 2;
        if (*(const float *)((const char *)times + middle * stride) > time)
            count = middle;
        else
            low = middle + 1;
    }
    return low;
}

void outlook_add(SpeechOutlook *outlook, const Prosody *prosody, float time)
{
    if (prosody->phrase_count == 0)
        return;
    size_t next = first_after(&prosody->phrases->end, sizeof(Phrase), prosody->phrase_count, time);
    const Phrase *phrase = &prosody->phrases[next];
    if (next < prosody->phrase_count && phrase->start - time < outlook->phrase.start)
        outlook->phrase = (Phrase){phrase->start - time, phrase->end - time, phrase->rise};
    if (prosody->accent_count == 0)
        return;
    next = first_after(&prosody->accents->time, sizeof(Accent), prosody->accent_count, time);
    const Accent *accent = &prosody->accents[next];
    if (next < prosody->accent_count && accent->time - time < outlook->accent.time)
        outlook->accent = (Accent){accent->time - time, accent->strength};
}
