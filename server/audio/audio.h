/* The sound of speech: mixed as the engine's messages say, then saved or played. */
#ifndef GESTUS_AUDIO_H
#define GESTUS_AUDIO_H

#include "bml/scene/scene.h"

/* ---- Mixing. Times are seconds on the caller's clock. ---- */

typedef struct MixerSound MixerSound;

/* Zeroed is empty. */
typedef struct {
    LIST(MixerSound) sounds;
    double mixed_until;
} SoundMixer;

/* Acts on a message about speech, and ignores any other. `origin` is when the scene's clock read 0, and `scene` tells
 * its lines from those of other scenes. */
void mixer_follow(SoundMixer *mixer, const char *scene, double origin, const Message *message);

/* Fills `count` mono samples from `time` on, and returns whether any line fell among them. Allocates nothing. */
bool mixer_mix(SoundMixer *mixer, double time, int rate, int16_t *samples, size_t count);

/* Where a buffer lies: its first sample, counted in samples from the clock's 0, and the distance to each next one. */
typedef struct {
    double first, speed;
} Span;

bool mixer_mix_span(SoundMixer *mixer, Span span, int rate, int16_t *samples, size_t count);

/* Lets go of the lines that have been mixed to their end. */
void mixer_forget_past(SoundMixer *mixer);

/* The highest sample rate of its lines. */
int mixer_best_rate(const SoundMixer *mixer);
void mixer_free(SoundMixer *mixer);

/* ---- WAV files: 16-bit mono ---- */

void wav_header(Text *out, int rate, size_t sample_count);

/* Saves the first `seconds` of the mix. */
bool wav_save_mix(const char *path, SoundMixer *mixer, double seconds, Problem *problem);

/* ---- The sound card. Times are on clock_now. ---- */

/* Keeps a card's samples in step with our clock. Zeroed is not started. */
typedef struct {
    Span next;
    double errors[256], window;
    size_t error_count;
} CardClock;

/* The span of the next `count` samples, of which the card says that the first will be heard at `heard_at`. */
Span card_clock_next(CardClock *clock, double heard_at, int rate, size_t count);

/* Drops the readings that it has yet to act on. */
void card_clock_forget(CardClock *clock);

typedef struct Playback Playback;

/* Call it before other threads start: it mutes stderr for a moment. NULL, with the problem set, if there is no card. */
Playback *playback_open(Problem *problem);

/* As mixer_follow. Any thread. */
void playback_follow(Playback *playback, const char *scene, double origin, const Message *message);
void playback_close(Playback *playback);

/* ---- The microphone ---- */

typedef struct Microphone Microphone;

/* As playback_open. */
Microphone *microphone_open(Problem *problem);

/* Until microphone_stop, `submit` is called on another thread with an `audio` command for each chunk of a voice. */
bool microphone_start(Microphone *microphone, void (*submit)(void *context, const char *command), void *context,
                      Problem *problem);
void microphone_stop(Microphone *microphone);
void microphone_close(Microphone *microphone);

#endif
