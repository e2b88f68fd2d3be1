/* A scene: characters and targets, stepped by its caller one tick at a time.
 *
 * It is a pure function of its config, seed and inputs, and of the tick at which each input entered. One thread at a
 * time may use a scene. A tick is: submit inputs and finished jobs, step, then read messages, frames and new jobs. */
#ifndef GESTUS_SCENE_H
#define GESTUS_SCENE_H

#include "bml/config/config.h"
#include "bml/face/face.h"
#include "bml/rig/rig.h"
#include "bml/speech/speech.h"
#include "bml/timeline/feedback.h"

/* Appends, as a config file, all that `set` can change on a character. None of that names a file, command or URL.
 * With no scene, or no such character in it, they are the settings that it would start with. */
typedef struct Scene Scene;
void config_print_settings(const Config *config, const Scene *scene, const char *character, Text *out);

/* ---- Inputs. Parse them on any thread but the one that ticks. ---- */

typedef struct Input Input;

/* Call once, before any thread parses. */
void input_prepare_parser(void);

/* Parses BML (one or more blocks) or one JSON command, whichever it is. `character` is the request's, or NULL.
 * `known_utf8` overrides an XML declaration. NULL, with the problem set, if it is refused. */
Input *input_parse(const Config *config, const char *bytes, size_t length, const char *character, bool known_utf8,
                   Problem *problem);
void input_free(Input *input);

/* Calls `visit` with the name of each file that a job of this input may ask for. */
void input_visit_files(const Input *input, void (*visit)(void *self, const char *name), void *self);

/* Whether a scene or character may be called this: 1 to 64 bytes of UTF-8, with no control character. */
bool input_name_is_valid(const char *name, const char *what, Problem *problem);

/* ---- The scene ---- */

/* The config must outlive it. It starts empty: a character appears when an input names it, if only by "create". */
Scene *scene_create(const Config *config, uint64_t seed, bool still);
void scene_destroy(Scene *scene);

/* Its characters take the new settings, with what `set` changed laid over them. Blocks that have been accepted go on.
 * They may borrow from the old config, so both must outlive the scene. */
void scene_reconfigure(Scene *scene, const Config *config);

/* Takes the input, which acts in the next step. Each message that comes of it carries `request`, which is not 0. */
void scene_submit(Scene *scene, Input *input, uint64_t request);

/* Simulates the tick scene_next_tick, whose time is that number over TICKS_PER_SECOND. */
void scene_step(Scene *scene);
int64_t scene_next_tick(const Scene *scene);

/* Whether any block has yet to end. */
bool scene_is_busy(const Scene *scene);

/* Whether all that is left has no end in sight: it is paused, endless, or waits for something that is not coming. */
bool scene_is_open_ended(const Scene *scene);

/* Whether any character that is not paused is speaking, or has a block whose end is in sight. */
bool scene_is_playing(const Scene *scene);

/* ---- Jobs: slow work that the caller does elsewhere, once each. The same inputs give the same ids. ---- */

typedef struct {
    uint64_t id;
    const VoiceRequest *voice; /* synthesise this; if NULL, call job_run */
    const char *recording;     /* if set, first try the recorded line of this name; it is the sender's text */
    const char *audio;         /* or first try the sound file of this name, which is too */
    const char *timings_json;  /* for `audio`: JSON, or the name of a file of it; or NULL */
    const Utterance *sound;    /* or use this rate and these samples, with `timings` */
    Timings timings;
} Job;

/* The caller owns the job, which shares nothing with the scene. NULL when there are no more. */
Job *scene_take_job(Scene *scene);

/* Solves a large block. Any thread. */
void job_run(Job *job);

/* Hands over a voice's answer and one reference to it; or NULL, and why it failed. With both, `failure` says why the
 * recording could not be used, and the utterance stands in for it. Any thread. */
void job_set_voice_result(Job *job, const Utterance *utterance, const char *failure);

/* Adds a warning for the sender, such as that another voice stood in. Any thread. */
void job_set_warning(Job *job, const char *warning);

/* Hands over a recorded line instead: the rate and samples of `audio`, and the bytes of its SmartBody timing file.
 * Both are copied. False, with the problem set and the job unchanged, if they do not make a line. Any thread. */
bool job_set_recording(Job *job, const Utterance *audio, const char *timing, size_t timing_length, Problem *problem);

/* Takes the job back; its result acts in the next step. */
void scene_finish_job(Scene *scene, Job *job);
void job_free(Job *job);

/* ---- What the last step gave. The scene owns it all until the next step. ---- */

typedef struct {
    const char *name;
    size_t index; /* among the scene's characters */
    const Skeleton *skeleton;
    const Pose *pose;
    const Face *face;
    const char *state; /* idle, listening or awaiting */
    bool frozen;       /* it has no new frame */
    bool paused, speaking;
    bool minds_watchers, unwatched; /* whether it needs the command `watched`, and what that last said */
    const struct Body *body;
    const char *avatar;    /* its description, as JSON; NULL if it has none */
    const char *avatar_id; /* "" if it has none */
    float jaw_angle;       /* if not 0, speech turns the jaw bone by up to this */
    size_t block_count;
} CharacterView;

size_t scene_character_count(const Scene *scene);
const CharacterView *scene_character(const Scene *scene, size_t index);

/* It changes whenever a character comes or goes. */
uint64_t scene_cast_version(const Scene *scene);

/* NULL if there is none. */
const CharacterView *scene_character_named(const Scene *scene, const char *name);

/* As scene_step, but it shows each character as soon as its frame is made. In a crowd that is far the cheapest moment
 * to read it. `read` may use nothing else of the scene. */
typedef void FrameReader(void *context, const CharacterView *character);
void scene_step_reading(Scene *scene, FrameReader *read, void *context);

/* What its last frame would lay over a renderer's own animation. */
void scene_overlay(const CharacterView *character, Overlay *overlay);

typedef enum {
    MESSAGE_FEEDBACK,      /* a prediction, progress or a warning */
    MESSAGE_SPEECH,        /* play `utterance` so that its first sample falls at `time`, skipping `from` seconds */
    MESSAGE_SPEECH_STOP,   /* cut the sound of `id` at `time` */
    MESSAGE_SPEECH_VOLUME, /* ramp the sound of `id` to `volume`, from `time` over `seconds` */
    MESSAGE_EVENT,         /* a block's own message to whoever listens, in `text` */
    MESSAGE_CHARACTER,     /* it is new, or its rig or shapes changed: describe it before its next frame */
    MESSAGE_REMOVED,       /* it has left the scene */
    MESSAGE_TARGET,        /* `id` is now at `position`; no character */
    MESSAGE_PONG,          /* for the sender alone; no character */
    MESSAGE_PERFORMANCE,   /* for the sender alone: `text` is the BML that `say` made, and `id` its block or NULL */
    MESSAGE_ANSWERED,      /* not sent: each of the request's blocks is now predicted or refused */
    MESSAGE_FINISHED,      /* not sent: the last message of the request */
} MessageType;

typedef struct {
    MessageType type;
    uint64_t request;      /* 0 if it has none */
    const char *character; /* or NULL */
    const char *id;
    double time;
    Feedback feedback;
    const char *text;           /* the line; on a stop, the part of it that was spoken */
    const char *last_word;      /* on a stop; "" if none was reached */
    const Utterance *utterance; /* retain it to keep it */
    uint64_t audio;             /* names the utterance within its scene */
    bool on_stroke;             /* an event that is timed by `stroke` and not `start`, which SmartBody tells apart */
    bool is_part;               /* of a streamed line, and if so which, from 0 */
    int part;
    double from, volume, seconds;
    double echo; /* a ping's `t` */
    vec3 position;
    bool refused; /* on ANSWERED and FINISHED: the command or one of the blocks was refused */
} Message;

typedef struct {
    const Message *items;
    size_t count;
} MessageList;

/* Oldest first. */
MessageList scene_messages(const Scene *scene);

/* What a late joiner has missed and still needs: the targets, and speech that is announced or under way. */
MessageList scene_catch_up(Scene *scene);

#endif
