/* libgestus: the Gestus engine, for programs that embed it. The manual's page "Embedding" has an example.
 *
 * Submit BML or commands to a scene, step it 60 times a simulated second, and read its messages and frames. It opens no
 * file or socket, starts no thread and reads no clock: equal calls give equal frames. One thread at a time may use a
 * scene. Units are seconds and metres; Y is up, a character faces +Z and its left is +X. Text is UTF-8.
 *
 * A struct that the library hands out by pointer may gain members at its end. An `error` may be NULL. */
#ifndef GESTUS_H
#define GESTUS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { GESTUS_TICKS_PER_SECOND = 60, GESTUS_JOINT_COUNT = 55 };

typedef struct {
    int line, column; /* from 1; 0 if unknown */
    char message[400];
} GestusError;

/* ---- Config: immutable, so scenes and threads may share one. Create the first before other threads use any. ---- */

typedef struct GestusConfig GestusConfig;

/* The defaults, with the text of a config file (or NULL) laid over them. NULL if it is wrong. */
GestusConfig *gestus_config_create(const char *json, GestusError *error);
void gestus_config_free(GestusConfig *config);

/* ---- Scenes ---- */

typedef struct GestusScene GestusScene;

/* Flags. With neither of the last two, a face has the 52 ARKit shapes. */
enum {
    GESTUS_STILL = 1,   /* no breathing, sway, blinks or other motion that nobody asked for */
    GESTUS_VISEMES = 2, /* ARKit's shapes, with speech as the 15 Oculus visemes */
    GESTUS_VRM = 4,     /* VRM's expression presets */
};

/* The config must outlive it. It starts empty: a character appears when an input names it. */
GestusScene *gestus_scene_create(const GestusConfig *config, uint64_t seed, unsigned flags);
void gestus_scene_free(GestusScene *scene);

/* BML or one JSON command, which acts in the next step. `character` is for input that names none; NULL is "default".
 * Returns a number that its messages will carry, or 0 if it cannot be parsed. Other faults come as warnings. */
uint64_t gestus_submit(GestusScene *scene, const char *text, const char *character, GestusError *error);

/* Simulates one tick. The first is at time 0. */
void gestus_step(GestusScene *scene);

/* Whether any block has yet to end. */
bool gestus_is_busy(const GestusScene *scene);

/* ---- Messages of the last step: feedback, and speech to play ---- */

typedef struct {
    int rate; /* samples a second; mono */
    const int16_t *samples;
    size_t sample_count;
} GestusSound;

typedef struct {
    const char *type;      /* as in the protocol: "progress", "warning", "speech" and so on */
    const char *character; /* or "" */
    const char *id;        /* such as "b1:g1:stroke"; of a prediction, its block; or "" */
    double time;           /* on the scene's clock; NAN if it has none */
    const char *json;      /* the whole message, as a server sends it */
    uint64_t request;      /* from gestus_submit, or 0 */
    GestusSound sound;     /* of a "speech": play it so that its first sample falls at `time` */
} GestusMessage;

/* Oldest first, then NULL. It lasts until the next call of this or of gestus_step, which drops any that are unread. */
const GestusMessage *gestus_next_message(GestusScene *scene);

/* ---- Frames of the last step ---- */

typedef struct {
    const char *character;
    double time;
    bool frozen;                 /* it has not moved since it froze */
    float root[3];               /* the hips, in the scene */
    const float (*rotations)[4]; /* x y z w of each joint, local to its parent; identity is the T-pose */
    const float (*offsets)[3];   /* of each joint from its parent, in the T-pose */
    size_t shape_count;
    const char *const *shapes;
    const float *weights; /* 0 to 1; a shape at exactly 0 is not driven */
} GestusFrame;

/* NULL past the last character. It lasts until the next call that is given this scene. */
const GestusFrame *gestus_frame(GestusScene *scene, size_t index);

/* The VRM humanoid bones, parents first. The hips' parent is -1, as is any answer about a joint that does not exist;
 * its name is NULL. */
const char *gestus_joint_name(int joint);
int gestus_joint_parent(int joint);
int gestus_joint_find(const char *name);

/* ---- Speech. The library has no voice: it asks for each line, and its block waits for the answer. ---- */

/* A change of delivery at a byte of the text. The factors hold until the next cue; 1 is the voice's own. */
typedef struct {
    size_t offset;
    float pause; /* seconds of silence here */
    float rate, pitch, volume;
} GestusCue;

typedef struct {
    const char *text;
    const char *voice;    /* a name from the config */
    const char *language; /* a BCP 47 tag, or "" */
    const char *audio;    /* the sound file that the block asks for, or NULL; it is the sender's text */
    float rate;           /* a factor on the voice's pace */
    const GestusCue *cues;
    size_t cue_count;
} GestusLine;

/* A line that needs a voice, or NULL. Take them all after each step: one that is left until the next step is played in
 * silence, with a warning. The line shares nothing with the scene, and is yours until you finish or free it. */
GestusLine *gestus_take_line(GestusScene *scene);

/* Gives the line its sound, which is copied, and works out the lips. `timings` is JSON with the times of its words,
 * characters, phonemes or visemes; with NULL they are guessed. False if either is of no use. Any thread. */
bool gestus_line_speak(GestusLine *line, GestusSound sound, const char *timings, GestusError *error);

/* Hands the line back to its scene, and frees it. One that got no sound is played in silence, with a warning. */
void gestus_finish_line(GestusScene *scene, GestusLine *line);

/* For a line whose scene is gone. */
void gestus_line_free(GestusLine *line);

#ifdef __cplusplus
}
#endif

#endif
