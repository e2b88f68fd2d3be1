/* What a scene and its characters are made of. */
#ifndef GESTUS_SCENE_STATE_H
#define GESTUS_SCENE_STATE_H

#include "bml/base/hash_map.h"
#include "bml/config/profile.h"
#include "bml/scene/scene.h"
#include "bml/speaker/dry_run.h"

/* Of JSON, in a `set` and in all that those have given one character. The ticking thread reads them at each `set`. */
enum { MOST_SET_VALUES = 50000 };

/* Something to look at, point at or walk to. It stays at one address while the scene lasts, since bodies watch it. */
typedef struct Target {
    char *name;
    vec3 position;
    bool vacated;                /* what it stood for has left the scene */
    Prop *prop;                  /* or NULL */
    struct Character *character; /* or NULL */
    struct {
        const struct Target *by; /* NULL if nobody ever has */
        int64_t tick;
        SpeechOutlook speech;
    } addressed; /* last */
} Target;

/* Whether it is neither a character nor a prop, and has not left. */
static inline bool target_is_point(const Target *target)
{
    return !target->vacated && target->character == NULL && target->prop == NULL;
}

/* Whom a character talks to. */
typedef struct {
    const char *name; /* as its line gives it; only to be compared */
    Target *target;   /* NULL if it has not addressed anyone */
    int64_t tick;     /* at which it last did */
} Addressee;

typedef struct {
    char *name, *sync;
    double time;
} Anticipation;

/* A parameter of an act on its way from one value to another. */
typedef struct {
    Act *driver, *target;
    float from, to;
    void (*set)(Act *target, float value);
} Ramp;

/* A prop that has been let go, on its way to where it rests. */
typedef struct {
    Prop *prop;
    Placement from, to;
    int elapsed, ticks;
} Settling;

typedef struct Character {
    Scene *scene;
    CharacterView view;
    const Profile *profile;
    int64_t caught_up;    /* the tick that its timeline was last brought to for an input */
    const Target *camera; /* or NULL */
    bool told_to_freeze, is_far, freezing;
    bool handles;         /* it has had to do with a prop */
    Profile *own_profile; /* once it has been `set` */
    Timeline *timeline;
    Body *body;
    Face *face;
    Target *target;
    const Target *user;
    Addressee addressee;
    uint64_t emotion; /* that its body was last told of */
    Speaker speaker;
    LIST(Ramp) ramps;
    struct ClipFace *clip_faces;
    Manner state;
    float presence;
    Pose pose;
    WorkingSet working_set;
    char name[];
} Character;

struct Scene {
    const Config *config;
    uint64_t seed, variation;
    bool still;
    int64_t tick; /* the next */
    LIST(Character *) characters;
    uint64_t cast_version;
    LIST(Target *) targets;
    HashMap characters_by_name, targets_by_name; /* of the targets, those that are not vacated */
    Props props;
    LIST(Prop *) spare_props;
    LIST(Settling) settling;
    size_t variants_used; /* by any character, ever */
    LIST(Anticipation) anticipations;
    uint64_t time_changes;
    Outbox filling, published, catch_up;
    Requests requests;
    Jobs jobs;
    EndedLines ended_lines;
    DryRuns dry_runs;
};

/* Of the next step, which is when inputs act. */
static inline double scene_time(const Scene *scene)
{
    return (double)scene->tick / TICKS_PER_SECOND;
}

/* ---- commands.c ---- */

/* False, with the problem set, if it is refused; `code` then has the warning's code. */
bool scene_obey(Scene *scene, const Input *input, uint64_t request, const char **code, Problem *problem);

/* ---- cast.c ---- */

/* Creates it if it is new. NULL, with the problem set, past the limit. */
Character *scene_need_character(Scene *scene, const char *name, Problem *problem);
void scene_remove_character(Scene *scene, Character *character);

/* The name must be free. The variant is -1 for the first that is. It stands in its row, whatever the config says. */
Character *scene_add_character(Scene *scene, const char *name, int wanted_variant);

/* ---- start.c ---- */

/* What `start` leaves out stays, but for the posture. False, with nothing changed, if it names what is not there. */
bool character_start(Character *character, const Start *start, Problem *problem);
void character_start_as_configured(Character *character);
Bearing start_bearing(const Start *start, const Prop *seat);

/* ---- restore.c ---- */

/* False, with nothing changed, if the document is wrong. */
bool scene_restore(Scene *scene, const JsonAt *document);

/* Leaves it as scene_create does, but for its clock. */
void scene_close(Scene *scene);

/* ---- targets.c ---- */

Character *scene_find_character(const Scene *scene, const char *name);

/* The character's; or if it is not there, the one that it would start with. */
const Profile *scene_profile_of(const Scene *scene, const char *name);
Target *scene_add_target(Scene *scene, const char *name);
void scene_vacate_target(Scene *scene, Target *target);
bool is_in_every_scene(const char *name);
Target *scene_find_target(const Scene *scene, const char *name);
bool scene_move_target(Scene *scene, const char *name, const float position[3], Problem *problem);
void target_announce(const Target *target, Outbox *outbox);

/* Takes an object of checked positions, but for those that are the same in `before`. Either may be NULL. */
void scene_move_targets(Scene *scene, const cJSON *positions, const cJSON *before);

/* A name, or three numbers. `person` may be NULL. */
bool scene_aim_at(const Scene *scene, const char *target, Aim *aim, bool *person, Problem *problem);

/* ---- props.c ---- */

Prop *scene_find_prop(const Scene *scene, const char *name);

/* NULL, with the problem set, if no prop has this name. */
const Prop *scene_find_seat(const Scene *scene, const char *name, Problem *problem);

/* NULL if nobody holds it. */
const char *scene_holder_name(const Scene *scene, const Prop *prop);

/* Adds, changes or removes it. */
bool scene_change_prop(Scene *scene, const char *name, const PropChange *change, Problem *problem);
void scene_remove_prop(Scene *scene, Prop *prop);

/* Follows every change of a prop: moves its target, and tells clients. */
void scene_note_prop(Scene *scene, const Prop *prop);
void prop_announce(const Scene *scene, const Prop *prop, Outbox *outbox);

void scene_stop_settling(Scene *scene, const Prop *prop);

/* Takes those of the config that differ from `old`, which may be NULL. */
void scene_take_config_props(Scene *scene, const Config *old);
void scene_free_props(Scene *scene);

/* ---- handling.c ---- */

/* `grip` is the prop in the joint of that hand. */
void scene_hand_prop(Scene *scene, Prop *prop, Character *character, Side side, Placement grip);

/* After its body's step: moves what it holds, and does what its hands have done. */
void character_handle_props(Character *character);
void character_drop_props(Character *character);

/* A step of those that have been let go. */
void scene_settle_props(Scene *scene);

/* ---- speech_commands.c ---- */

/* Whether the input is a `say` or `audio` that has been dealt with, and is only to be freed. */
bool scene_take_speech(Scene *scene, Input *input, uint64_t id);

/* ---- conversation.c ---- */

/* Before the body's step: fills in whom it talks with, and what it says, hears and feels. */
void conversation_inform(Character *character, BodyMoment *moment);

/* After it: tells whoever it addresses. `looks_at` is from BodyEyes. */
void conversation_address(Character *character, Target *looks_at);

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

void character_step(Character *character, Prefetches *prefetches);

/* See base/prefetch.h. `next` is stepped after it, or is NULL. */
void character_list_memory(Character *character, const Character *next);

/* ---- host.c ---- */

/* Its context is the Character. */
extern const TimelineHost TIMELINE_HOST;

void scene_anticipate(Scene *scene, const char *name, const char *sync, double time);

#endif
