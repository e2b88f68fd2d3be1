/* A line's job for the voice, and the answers that its caller may give. */
#ifndef GESTUS_SPEAKER_VOICE_JOB_H
#define GESTUS_SPEAKER_VOICE_JOB_H

#include "bml/exchange/jobs.h"

/* Hands over a voice's answer and one reference to it; or NULL, and why it failed. With both, `failure` says why the
 * recording could not be used, and the utterance stands in for it. Any thread. */
void job_set_voice_result(Job *job, const Utterance *utterance, const char *failure);

/* Adds a warning for the sender, such as that another voice stood in. Any thread. */
void job_set_warning(Job *job, const char *warning);

/* Hands over a recorded line instead: the rate and samples of `audio`, and the bytes of its SmartBody timing file.
 * Both are copied. False, with the problem set and the job unchanged, if they do not make a line. Any thread. */
bool job_set_recording(Job *job, const Utterance *audio, const char *timing, size_t timing_length, Problem *problem);

/* Says how long past its time it waited for a free voice. Any thread. */
void job_set_wait(Job *job, double seconds);

/* Makes a job, with the same id, of the next `length` bytes of this one's text; this one keeps the rest. Answer them as
 * any other, with words that count from their own first byte, and finish them in order. NULL if the job's partition or
 * its text does not allow it. Any thread. */
Job *job_split(Job *job, size_t length);

/* The bytes of its text that job_split has taken. */
size_t job_text_taken(const Job *job);

/* A job that calls `deliver` with its waiter, once for each part. */
struct Behavior;
struct Delivery;
typedef void Deliver(void *waiter, const struct Delivery *delivery);
Work *voice_job_create(const struct Behavior *speech, const VoiceRequest *voice, Partition partition, Deliver *deliver);

#endif
