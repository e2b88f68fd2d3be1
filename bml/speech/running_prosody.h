/* Sound that is still arriving, and its prosody. Times are seconds from its first sample. */
#ifndef GESTUS_SPEECH_RUNNING_PROSODY_H
#define GESTUS_SPEECH_RUNNING_PROSODY_H

#include "bml/speech/outlook.h"

/* Zeroed is empty. It keeps the rate of its first sound. */
typedef struct {
    int rate;
    int16_t *samples;
    size_t count, capacity, forgotten;
    double end;
} SoundBuffer;

void sound_buffer_add(SoundBuffer *buffer, const Utterance *sound);

/* The samples between two times, as far as it has them; `from` is moved to the first. Valid until the buffer changes.
 */
Utterance sound_buffer_view(const SoundBuffer *buffer, double *from, double to);
void sound_buffer_forget(SoundBuffer *buffer, double before);

/* Zeroed is the start. */
typedef struct {
    LIST(Accent) accents;
    LIST(Phrase) phrases;
    double measured; /* how far the sound has been read */
    double settled;  /* what lies before this stays as it is */
    bool goes_on;    /* the last phrase reaches as far as it was read, and its end is a guess */
    Accent expected; /* by the speaker's rhythm, where the sound does not reach; none if its strength is 0 */
} RunningProsody;

/* Reads on, to a few seconds past `now`, a little at a time. */
void running_prosody_step(RunningProsody *running, const SoundBuffer *buffer, double now, bool is_complete);

/* Valid until the next step. */
Prosody running_prosody(const RunningProsody *running);
void running_prosody_look_ahead(const RunningProsody *running, double now, SpeechOutlook *outlook);

/* The first moment from `time` on that is not known to be silent. */
double running_prosody_next_speech(const RunningProsody *running, double time);
void running_prosody_free(RunningProsody *running);

#endif
