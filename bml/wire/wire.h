/* Messages and frames as they are sent; docs/protocol.md has the formats. Each call appends one, with no newline. */
#ifndef GESTUS_WIRE_H
#define GESTUS_WIRE_H

#include "bml/scene/scene.h"

/* False, with nothing written, for CHARACTER, ANSWERED and FINISHED. `audio_url` is for a SPEECH, and may be NULL. */
bool wire_message_json(Text *out, const Message *message, const char *audio_url);

/* What the caller's clocks say, in seconds. */
typedef struct {
    double now;          /* on the scene's clock */
    double posix_origin; /* since 1970, at the scene's time 0 */
} WireClock;

/* The standard's element. False, with nothing written, for all but FEEDBACK: send those as JSON. */
bool wire_message_xml(Text *out, const Message *message, WireClock clock);

/* Appends block, block:behavior, block:sync or block:behavior:sync; nothing if it concerns no block. */
void wire_feedback_id(Text *id, const Feedback *feedback);

/* The warning for an input that was refused before it reached a scene. It borrows its arguments. */
Message wire_refusal(const Problem *problem, const char *character);

/* ---- Frames, and what a client must know to read them ---- */

enum { WIRE_PROTOCOL = 1, WIRE_MOST_FRAMES_IN_BATCH = 65535 };

void wire_hello(Text *out, const char *scene, const char *epoch, int fps, double time);
void wire_character(Text *out, const CharacterView *character, FaceSet set);

/* A character's pose and weights, which outlive the step that gave them. */
typedef struct {
    Pose pose;
    int shape_count;
    float weights[MOST_SHAPES];
    bool has_overlay;
    Overlay overlay;
} WireFrame;

void wire_frame_capture(WireFrame *frame, const CharacterView *character, FaceSet set);

/* Adds the overlay to a captured frame. */
void wire_frame_capture_overlay(WireFrame *frame, const CharacterView *character);

/* `character` gives the names. */
void wire_frame_json(Text *out, const WireFrame *frame, const CharacterView *character, FaceSet set, double time);

/* A binary message is a header, then `count` frames. */
void wire_batch_header(Text *out, size_t count, double time);
void wire_overlay_batch_header(Text *out, size_t count, double time); /* for frames that have one */
void wire_frame_binary(Text *out, const WireFrame *frame, const char *name);

/* The same for the character's last step, with no frame captured. */
void wire_character_binary(Text *out, const CharacterView *character, FaceSet set, bool with_overlay);

/* A whole message, which is empty until it has a frame. Start it zeroed, and free its bytes. */
typedef struct {
    Text bytes;
    size_t count;
    FaceSet set;
    bool overlay;
    double time;
} WireBatch;

/* Empties it, and keeps its memory. */
void wire_batch_begin(WireBatch *batch, FaceSet set, bool overlay, double time);

/* A frozen character adds nothing. */
void wire_batch_add(WireBatch *batch, const CharacterView *character);

/* ---- Other frame rates. Frame n is at n / fps seconds. ---- */

/* The frames after the tick before `tick`, up to and including it, are `first` to `end` - 1. */
typedef struct {
    int64_t first, end;
} FrameRange;

FrameRange wire_frames_due(int64_t tick, int fps);

/* Frame `number`, from the frames of the two ticks round it. It is `after` itself if it falls on that tick. */
void wire_frame_resample(WireFrame *out, const WireFrame *before, const WireFrame *after, int64_t number, int fps);

#endif
