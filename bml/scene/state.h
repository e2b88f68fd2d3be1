/* What a scene and its characters are made of. */
#ifndef GESTUS_SCENE_STATE_H
#define GESTUS_SCENE_STATE_H

#include "bml/base/hash_map.h"
#include "bml/config/profile.h"
#include "bml/scene/scene.h"
#include "bml/scene/tags.h"

/* Of JSON, in a `set` and in all that those have given one character. The ticking thread reads them at each `set`. */
enum { MOST_SET_VALUES = 50000 };

struct Input {
    char *character; /* the command's, else the request's, else "default" */
    Blocks blocks;
    Command command;       /* used if there are no blocks */
    BasePose *base;        /* of a `base` command */
    struct Saying *saying; /* of a `say` command */
};

/* Something to look at, point at or walk to. It stays at one address while the scene lasts, since bodies watch it. */
typedef struct {
    char *name;
    vec3 position;
    bool is_character, vacated;
} Target;

typedef struct {
    char *name, *sync;
    double time;
} Anticipation;

/* A speech act from the time that it is handed over. */
typedef struct Line {
    Act *act;
    uint64_t ticket; /* of its voice job, or 0 */
    const char *text;
    const Utterance *utterance;
    uint64_t audio;
    double announced; /* the scene time that clients were told it starts at; NAN while they hold none */
    double cut;       /* the scene time that they were told to stop it at; INFINITY if none */
    double volume;
    struct {
        double from, start, end;
    } ramp; /* to `volume`, on the timeline's clock */
    Tags tags;
    struct Line *next;
} Line;

/* The id of a line that ended while it was open. Its chunks are discarded until this scene time. */
typedef struct {
    char *block;
    double until;
} EndedStream;

typedef struct Stream Stream;

/* A character's lines that arrive bit by bit. Zeroed is none. */
typedef struct {
    Stream *first;
    struct StreamCues *cues; /* what accompanies their clauses, which may outlast the line */
    LIST(EndedStream) ended;
    size_t queued_samples, queued_parts;
} Streams;

/* A parameter of an act on its way from one value to another. */
typedef struct {
    Act *driver, *target;
    float from, to;
} Ramp;

typedef struct {
    Scene *scene;
    char *name;
    CharacterView view;
    const Profile *profile;
    int64_t caught_up;    /* the tick that its timeline was last brought to for an input */
    const Target *camera; /* or NULL */
    bool told_to_freeze, is_far, freezing;
    Profile *own_profile; /* once it has been `set` */
    Timeline *timeline;
    Body *body;
    Face *face;
    Target *target;
    const Target *partner; /* whom it talks with */
    Line *lines;
    Streams streams;
    Ladder ladder;
    bool follows_ladder; /* the last sound that it heard has no phonemes */
    LIST(Ramp) ramps;
    struct ClipFace *clip_faces;
    size_t slot;   /* where it was first stood */
    vec3 position; /* where it was last placed */
    float yaw;
    Manner state;
    float presence;
    Pose pose;
} Character;

/* The messages of one step, and all that they point into. */
typedef struct {
    Arena arena;
    LIST(Message) messages;
    Blocks retired;
} Outbox;

/* An input that has blocks to answer or to finish. */
typedef struct {
    uint64_t id;
    size_t unanswered, unfinished;
    bool refused;
} Request;

/* A job that is out, and what waits for it: a line or a plan. */
typedef struct {
    uint64_t id;
    Character *character;
    Line *line;
    Plan *plan;
} PendingJob;

struct Scene {
    const Config *config;
    uint64_t seed;
    bool still;
    int64_t tick; /* the next */
    LIST(Character *) characters;
    uint64_t cast_version;
    LIST(Target *) targets;
    HashMap characters_by_name, targets_by_name; /* of the targets, those that are not vacated */
    size_t slots_used;                           /* by any character, ever */
    LIST(Anticipation) anticipations;
    uint64_t time_changes;
    Outbox filling, published, catch_up;
    LIST(Request) requests; /* timelines know a request by its index here */
    LIST(size_t) spare_requests;
    LIST(Job *) new_jobs;
    size_t jobs_taken;
    LIST(PendingJob) pending_jobs; /* by rising id */
    uint64_t last_job;
};

/* ---- scene.c ---- */

/* Of the next step, which is when inputs act. */
double scene_time(const Scene *scene);

/* ---- commands.c ---- */

/* False, with the problem set, if it is refused; `code` then has the warning's code. */
bool scene_obey(Scene *scene, const Input *input, uint64_t request, const char **code, Problem *problem);

/* ---- outbox.c ---- */

/* Zeroed but for these. `character` may be NULL. Valid until the next one is added. */
Message *outbox_add(Outbox *outbox, MessageType type, const char *character, uint64_t request);
void outbox_clear(Outbox *outbox);
void outbox_free(Outbox *outbox);

/* ---- cast.c ---- */

Character *scene_find_character(const Scene *scene, const char *name);

/* Creates it if it is new. NULL, with the problem set, past the limit. */
Character *scene_need_character(Scene *scene, const char *name, Problem *problem);
void scene_remove_character(Scene *scene, Character *character);

Target *scene_find_target(const Scene *scene, const char *name);
bool scene_move_target(Scene *scene, const char *name, const float position[3], Problem *problem);
void target_announce(const Target *target, Outbox *outbox);

/* A name, or three numbers. `person` may be NULL. */
bool scene_aim_at(const Scene *scene, const char *target, Aim *aim, bool *person, Problem *problem);

/* ---- character.c ---- */

Character *character_create(Scene *scene, const char *name, Target *target);
void character_destroy(Character *character);
void character_place(Character *character, const float position[3], float yaw);

void character_take_base(Character *character, const BasePose *base);

/* Lays `settings` over its profile. False, with nothing changed, if they are wrong. */
bool character_set(Character *character, const JsonAt *settings);

/* `own` is the profile if the character is to free it, else NULL. */
void character_adopt(Character *character, const Profile *profile, Profile *own);

/* Reports what has come due, so that an input finds the timeline as it is now. */
void character_catch_up(Character *character);

/* `next` is the one to be stepped after it, or NULL. */
void character_step(Character *character, const Character *next);

/* ---- avatar.c ---- */

void character_wear(Character *character);

/* The turn that speech adds to the jaw. */
versors character_jaw(const CharacterView *character);

/* ---- host.c ---- */

/* Its context is the Character. */
extern const TimelineHost TIMELINE_HOST;

/* Returns the number by which timelines know it. */
uint64_t scene_open_request(Scene *scene, uint64_t id, size_t parts);
void scene_answer(Scene *scene, uint64_t request, bool refused);
void scene_finish(Scene *scene, uint64_t request);
void scene_anticipate(Scene *scene, const char *name, const char *sync, double time);

/* A message from an act, with its id. */
Message *act_message(const Act *act, Outbox *outbox, MessageType type);

/* ---- jobs.c ---- */

/* Both return the job's id. */
uint64_t scene_ask_for_voice(Scene *scene, Line *line, const VoiceRequest *voice);
uint64_t scene_ask_for_solution(Character *character, Plan *plan, Network *network);
void scene_abandon_job(Scene *scene, uint64_t id);

/* ---- speaker.c ---- */

/* Tells clients what to play and when to stop, and fills in the lips. False in silence. */
bool speaker_step(Character *character, Lips *lips);
void speaker_catch_up(const Character *character, Outbox *outbox);
void speaker_add(Character *character, Line *line);
void speaker_remove(Character *character, Line *line);
void speaker_announce(const Line *line, Outbox *outbox, double from);

/* Returns whether the face's shapes have changed. */
bool speaker_configure(Character *character, const Profile *profile);

/* ---- stream_*.c ---- */

/* Gives `say` or `audio` the block that it has if it does not continue a line. */
bool stream_parse(const Config *config, Input *input, Problem *problem);

/* Whether the input is a chunk of a line. If so it has been dealt with, and is only to be freed. */
bool stream_submit(Scene *scene, Input *input, uint64_t id);

/* Returns whether a line is under way, even if between its parts. */
bool streams_step(Character *character);
void streams_catch_up(const Character *character, Outbox *outbox);
void streams_free(Streams *streams);

#endif
