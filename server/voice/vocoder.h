/* Turns the parameters of Flite's statistical voices into sound, several times faster than Flite's own filter. */
#ifndef GESTUS_VOICE_VOCODER_H
#define GESTUS_VOICE_VOCODER_H

#include <flite/flite.h>

/* After flite.h, whose types it needs. */
#include <flite/cst_cg.h>

/* Each frame of `track` is a pitch, or 0, and a mel cepstrum. Those of `voicing` say how much of each of the model's
 * bands is pulses and not noise. Equal input gives equal samples. */
cst_wave *vocoder_speak(const cst_track *track, const cst_track *voicing, const cst_cg_db *model);

#endif
