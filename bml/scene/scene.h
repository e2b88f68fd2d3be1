/* A scene: characters and targets, stepped by its caller one tick at a time.
 *
 * It is a pure function of its config, seed and inputs, and of the tick at which each input entered. One thread at a
 * time may use a scene. A tick is: submit inputs and finished jobs, step, then read messages, frames and new jobs. */
#ifndef GESTUS_SCENE_H
#define GESTUS_SCENE_H

#include "bml/config/config.h"
#include "bml/exchange/message.h"
#include "bml/face/face.h"
#include "bml/parse/parse.h"
#include "bml/rig/rig.h"
#include "bml/speaker/voice_job.h"

typedef struct Scene Scene;

/* ---- Inputs. Parse them on any thread but the one that ticks. ---- */

typedef struct Input Input;

/* Parses BML (one or more blocks) or one JSON command, whichever it is. `character` is the request's, or NULL.
 * `known_utf8` overrides an XML declaration. NULL, with the problem set, if it is refused. */
Input *input_parse(const Config *config, const char *bytes, size_t length, const char *character, bool known_utf8,
                   Problem *problem);
void input_free(Input *input);

/* Whether it is the command `close`, which empties a scene. Whoever plays the scene may then end it. */
bool input_closes_scene(const Input *input);

/* Calls `visit` with the name of each file that a job of this input may ask for. */
void input_visit_files(const Input *input, void (*visit)(void *self, const char *name), void *self);

/* ---- The scene ---- */

/* The config must outlive it. It starts empty: a character appears when an input names it, if only by "create". */
Scene *scene_create(const Config *config, uint64_t seed, bool still);
void scene_destroy(Scene *scene);

/* Call it before the first input. Each number gives other blinks, sway and timing, and leaves every character the
 * habits that the seed gave it. 0 changes nothing. */
void scene_vary(Scene *scene, uint64_t variation);

/* Its characters take the new settings, with what `set` changed laid over them. Blocks that have been accepted go on.
 * They may borrow from the old config, so both must outlive the scene. */
void scene_reconfigure(Scene *scene, const Config *config);

/* Takes the input, which acts in the next step. Each message that comes of it carries `request`, which is not 0. */
void scene_submit(Scene *scene, Input *input, uint64_t request);

/* Simulates the tick scene_next_tick, whose time is that number over TICKS_PER_SECOND. */
void scene_step(Scene *scene);
int64_t scene_next_tick(const Scene *scene);

/* Whether any block, a line's last gesture or a dry run has yet to end. */
bool scene_is_busy(const Scene *scene);

/* Whether all that is left has no end in sight: it is paused, endless, or waits for something that is not coming. */
bool scene_is_open_ended(const Scene *scene);

/* Whether any character that is not paused is speaking, or has a block whose end is in sight. */
bool scene_is_playing(const Scene *scene);

/* ---- Jobs: slow work that the caller does elsewhere, once each. The same inputs give the same ids. ---- */

/* The caller owns the job, which shares nothing with the scene. NULL when there are no more. */
Job *scene_take_job(Scene *scene);

/* Solves a large block. Any thread. */
void job_run(Job *job);

/* The scene time at which a line's job, or its next part, is needed. NAN once nothing waits for the job. */
double scene_job_due(const Scene *scene, uint64_t id);

/* Makes a new scene ask for the very jobs that a recording of format 1 answers. */
void scene_replay_format_1(Scene *scene);

/* Takes the job back; its result acts in the next step. */
void scene_finish_job(Scene *scene, Job *job);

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
    const char *figure;    /* the members of that setting, as JSON, each after a comma */
    size_t variant;        /* the least that no other character had when it came */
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

typedef struct {
    const Message *items;
    size_t count;
} MessageList;

/* Oldest first. */
MessageList scene_messages(const Scene *scene);

/* What a late joiner has missed and still needs: the targets, and speech that is announced or under way. */
MessageList scene_catch_up(Scene *scene);

/* ---- Descriptions, which these append. A character that is not there is described as it would start. ---- */

/* As a config file, all that `set` can change on a character. None of that names a file, command or URL. */
void scene_print_settings(const Scene *scene, const char *character, Text *out);

/* A few lines of plain text that tell a language model the character's tags and the scene's targets. */
void scene_print_prompt(const Scene *scene, const char *character, Text *out);

/* The document that restores it: its characters, where and how they are, their settings, its targets and its props. */
void scene_print_document(const Scene *scene, Text *out);

#endif
