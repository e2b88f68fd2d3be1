/* BML and JSON commands in, plain structs out. Peers' dialects are rewritten here, so the rest sees BML 1.0 alone. */
#ifndef GESTUS_PARSE_H
#define GESTUS_PARSE_H

#include "bml/base/base.h"
#include "bml/props/prop.h"
#include "bml/speech/speech.h"

enum { LONGEST_ID = 128, LONGEST_SECONDS = 86400, MOST_NOTICES = 100 };

/* Warning codes: those of BML 1.0, then our own. */
#define CODE_PARSING_FAILURE "PARSING_FAILURE"
#define CODE_NO_SUCH_TARGET "NO_SUCH_TARGET"
#define CODE_IMPOSSIBLE_TO_SCHEDULE "IMPOSSIBLE_TO_SCHEDULE"
#define CODE_BEHAVIOR_NOT_SUPPORTED "BEHAVIOR_TYPE_NOT_SUPPORTED"
#define CODE_CUSTOM_BEHAVIOR "CUSTOM_BEHAVIOUR_NOT_SUPPORTED"
#define CODE_CUSTOM_ATTRIBUTE "CUSTOM_ATTRIBUTE_NOT_SUPPORTED"
#define CODE_CANNOT_CREATE "CANNOT_CREATE_BEHAVIOR"
#define CODE_DUPLICATE_ID "DUPLICATE_ID"
#define CODE_NO_SUCH_BLOCK "NO_SUCH_BLOCK"
#define CODE_LIMIT_EXCEEDED "LIMIT_EXCEEDED"
#define CODE_TIME_NOT_MET "TIME_NOT_MET"
#define CODE_TARGET_NOT_MET "TARGET_NOT_MET"
#define CODE_VOICE_LATE "VOICE_LATE"
#define CODE_TIMED_OUT "TIMED_OUT"
#define CODE_INVALID_COMMAND "INVALID_COMMAND"

/* ---- Elements ---- */

/* Whose vocabulary a name is in. Core covers BML 1.0, its core extensions, ours, and no namespace at all. */
typedef enum { SPACE_CORE, SPACE_ASAP, SPACE_SMARTBODY, SPACE_GRETA, SPACE_FOREIGN } Space;

typedef struct Attribute {
    const char *name;    /* without its prefix */
    const char *written; /* with it */
    const char *value;   /* trimmed */
    Space space;
    struct Attribute *next;
} Attribute;

typedef struct Element {
    const char *name; /* without its prefix; NULL for a run of text */
    const char *written, *text;
    Space space;
    bool is_draft; /* a <bml> in the namespace that BML had before 1.0 */
    int line;
    Attribute *attributes;
    struct Element *children, *next;
} Element;

/* By name_matches, so any letter case will do. Foreign names never match. */
bool element_is(const Element *element, const char *name);
bool attribute_is(const Attribute *attribute, const char *name);
const Element *element_child(const Element *element, const char *name);

/* NULL if it is absent or empty. */
const char *element_value(const Element *element, const char *name);

/* These leave `out` alone if the attribute is absent, and return false once there is any problem. */
bool element_number(const Element *element, const char *name, float low, float high, float *out, Problem *problem);
bool element_choice(const Element *element, const char *name, const char *const *choices, int *out, Problem *problem);
bool element_require(const Element *element, const char *name, const char **out, Problem *problem);

/* A plain decimal number and nothing else. `text` may be NULL. */
bool parse_number(const char *text, double *out);

typedef struct {
    const char **items;
    size_t count;
} Names;

/* Splits at commas and white space. `list` may be NULL. */
Names parse_names(Arena *arena, const char *list);

/* ---- Blocks ---- */

/* The standard's sync points in their order, NULL-terminated; attackPeak is last, and ranks with ready. */
enum { STANDARD_SYNC_COUNT = 8 };
extern const char *const STANDARD_SYNCS[STANDARD_SYNC_COUNT + 1];

/* The index in STANDARD_SYNCS, whichever way it is spelt; -1 if it is none of them. */
int standard_sync_index(const char *name);

/* [block:]behavior:sync, plus an offset. With no `sync` it is a time; with no `behavior`, a point of its own owner. */
typedef struct {
    const char *block, *behavior, *sync;
    const char *whole_sync; /* the sync with its offset left on, for a mark with a name such as "word-1" */
    double offset;
    const char *written;
    int line;
} SyncRef;

typedef struct {
    const char *sync; /* one of STANDARD_SYNCS */
    SyncRef ref;
} Timing;

typedef struct {
    const char *id;
    size_t offset; /* bytes into the text */
    double time;   /* in a timing file; else NAN */
    double pinned; /* the time that a constraint ties it to, or NAN */
} Mark;

/* What was written among the words of a speech, and is not spoken but performed. */
typedef struct {
    enum { HINT_STRESS, HINT_RULE, HINT_TAG, HINT_DIRECTION } type;
    size_t offset;    /* bytes into the text; those of one type rise */
    const char *text; /* "" for a stress; the name of an emoji's rule; or a tag or direction, with its brackets */
} Hint;

/* What a speech says. */
typedef struct {
    const char *text;
    const char *recording;  /* the name of a recorded line, or NULL */
    const char *language;   /* its block's xml:lang, or NULL */
    const Utterance *sound; /* a client's own audio, of which only the rate and samples count; or NULL */
    Timings timings;        /* of `sound` */
    Mark *marks;
    size_t mark_count;
    VoiceCue *cues;
    size_t cue_count;
    Hint *hints;
    size_t hint_count;
    double pinned_start, pinned_end; /* the times that the author gave them, or NAN */
    bool pauses_sound;               /* its cues' pauses are put into a recording too */
    bool streamed;                   /* its text or sound follows, in chunks */
} Script;

typedef struct Behavior {
    const char *id;
    Element *element; /* its name is the kind; the id and the sync attributes are gone from it */
    Timing *timings;
    size_t timing_count;
    Script *script;  /* for speech */
    size_t position; /* among the block's behaviours, as written */
    bool required;
    bool approximate; /* a dialect's form of it had no exact equal */
} Behavior;

typedef enum { RELATION_SYNCHRONIZE, RELATION_BEFORE, RELATION_AFTER } Relation;
extern const char *const RELATION_NAMES[];

/* Each of refs[1...] falls at, before or after refs[0]. */
typedef struct {
    Relation relation;
    SyncRef *refs;
    size_t ref_count;
    const char *id; /* or NULL */
    int line;
    bool required;
} Constraint;

/* Something to warn of that does not stop the block. */
typedef struct Notice {
    const char *code, *message;
    const char *behavior; /* or NULL */
    int line;
    struct Notice *next;
} Notice;

typedef enum { COMPOSITION_MERGE, COMPOSITION_APPEND, COMPOSITION_REPLACE } Composition;

typedef struct {
    Arena arena;                /* holds the block and all that it points to */
    const char *id, *character; /* either may be NULL */
    int line;
    Problem refusal; /* if found, nothing below is of use */
    const char *refusal_code;
    Composition composition;
    bool from_peer; /* written for Greta or SmartBody, which skip what they cannot resolve */
    bool tells_bml; /* its sender wants the BML of its performance */
    bool preplan;
    const char *after; /* a block of any character that it waits for, or NULL */
    Names append_after, chunk_after, prepend_before, chunk_before, interrupt, on_start;
    Behavior *behaviors; /* by rising id, and constraints by their text, so that the order of elements means nothing */
    size_t behavior_count;
    Constraint *constraints;
    size_t constraint_count;
    Notice *notices; /* up to MOST_NOTICES, and one more to say so */
} Block;

typedef LIST(Block *) Blocks;

typedef struct {
    int behaviors;     /* in a block; it may have twice as many speech marks, and as many references in constraints */
    int text_bytes;    /* of one speech */
    int blocks;        /* in a document */
    int depth;         /* of elements */
    int attributes;    /* of one element */
    int seconds;       /* of a time, an offset or a duration, up to LONGEST_SECONDS */
    int audio_seconds; /* of a line or a chunk, up to LONGEST_UTTERANCE_SECONDS */
} ParseLimits;

/* Call once, before any thread parses. */
void parse_prepare(void);

/* Appends the document's blocks, which the caller then owns. False, with none added, if it is malformed. */
bool parse_bml(const char *bytes, size_t length, bool known_utf8, const ParseLimits *limits, Blocks *blocks,
               Problem *problem);

/* An APPEND block with this id (or NULL), whose one behavior is "speech" and says `text`. It may have a refusal. */
Block *block_of_speech(const char *id, const char *text, const ParseLimits *limits);
void block_free(Block *block);

/* NULL if it has no behaviour with this id. */
const Behavior *block_find(const Block *block, const char *id);

/* SmartBody's timing file for a recorded line. */
typedef struct {
    Script script; /* its marks have times */
    Word *words;
    size_t word_count;
    Phoneme *phonemes;
    size_t phoneme_count;
} TimingFile;

bool parse_timing_file(Arena *arena, const char *bytes, size_t length, TimingFile *file, Problem *problem);

/* ---- Commands ---- */

/* A row has the command's type and name; whether it creates its character; how many of its keys, from the first, are
 * required; and its keys, beside "type" and "character". Each needs a case in scene_obey, or that does not compile. */
#define COMMAND_TABLE(ROW)                                                                                             \
    ROW(COMMAND_BML, "bml", true, 1, "xml")                                                                            \
    ROW(COMMAND_SAY, "say", true, 0, "text", "block", "more", "target", "bml", "play", "audio", "timings", "perform",  \
        "after")                                                                                                       \
    ROW(COMMAND_TARGET, "target", false, 2, "name", "position")                                                        \
    ROW(COMMAND_PROP, "prop", false, 1, "name", "shape", "size", "position", "yaw", "model", "color", "remove")        \
    ROW(COMMAND_INTERRUPT, "interrupt", true, 0, "block", "at")                                                        \
    ROW(COMMAND_STATE, "state", true, 1, "state")                                                                      \
    ROW(COMMAND_FREEZE, "freeze", true, 0, NULL)                                                                       \
    ROW(COMMAND_THAW, "thaw", true, 0, NULL)                                                                           \
    ROW(COMMAND_SET, "set", true, 1, "config")                                                                         \
    ROW(COMMAND_PLACE, "place", true, 0, "position", "yaw")                                                            \
    ROW(COMMAND_REMOVE, "remove", false, 0, NULL)                                                                      \
    ROW(COMMAND_CREATE, "create", true, 0, "start")                                                                    \
    ROW(COMMAND_SCENE, "scene", false, 1, "version", "$schema", "characters", "targets", "props")                      \
    ROW(COMMAND_CLOSE, "close", false, 0, NULL)                                                                        \
    ROW(COMMAND_PAUSE, "pause", true, 0, NULL)                                                                         \
    ROW(COMMAND_RESUME, "resume", true, 0, NULL)                                                                       \
    ROW(COMMAND_PING, "ping", false, 0, "t")                                                                           \
    ROW(COMMAND_ACTIVATE, "activate", true, 1, "block")                                                                \
    ROW(COMMAND_ANTICIPATOR, "anticipator", false, 2, "name", "sync", "time", "in")                                    \
    ROW(COMMAND_AUDIO, "audio", true, 0, "block", "more", "pcm", "rate", "silent", "text", "characters", "words",      \
        "phonemes", "visemes", "alignment", "timings", "origin", "perform", "target", "after")                         \
    ROW(COMMAND_BASE, "base", true, 0, "root", "rotations", "clear")                                                   \
    ROW(COMMAND_WATCHED, "watched", true, 1, "watched")

#define COMMAND_ENUMERATOR(type, ...) type,
typedef enum { COMMAND_TABLE(COMMAND_ENUMERATOR) } CommandType;

/* Metres from the origin, along any axis. */
#define FARTHEST_POSITION 10000.0F

/* idle, listening and awaiting; NULL-terminated. */
extern const char *const CONVERSATION_STATES[];

/* When an interruption stops speech: now or word; NULL-terminated. */
extern const char *const INTERRUPT_MOMENTS[];

enum { SCENE_DOCUMENT_VERSION = 1, MOST_START_POSES = 6 };

/* Where and how a character is when it comes into a scene. The strings belong to the JSON, and may be NULL. */
typedef struct {
    float position[3], yaw; /* position[0] and yaw are NAN if absent */
    const char *stance, *seat;
    struct {
        const char *part, *name;
    } poses[MOST_START_POSES];
    size_t pose_count;
} Start;

bool parse_start(const JsonAt *at, Start *start);

typedef struct {
    CommandType type;
    cJSON *json; /* owns the strings */
    const char *character, *block, *name, *sync;
    const char *text;       /* the BML of `bml`, or the words of `say` or `audio` */
    const Utterance *sound; /* of `audio`; NULL if it has none */
    int rate, odd_byte;     /* of that; and the byte of `pcm` after its last whole sample, or -1 */
    bool more, silent, needs_character;
    const cJSON *config;
    float position[3], yaw; /* position[0] and yaw are NAN if absent */
    PropChange prop;
    Start *start; /* of `create`; or NULL */
    int state;
    bool at_word, watched;
    double time;   /* a ping's `t`; an anticipator's time, INFINITY if it is not known */
    bool from_now; /* the anticipator's time counts from its arrival */
} Command;

bool parse_command(const char *bytes, size_t length, Command *command, Problem *problem);
void command_free(Command *command);

/* Reads a command's "pcm" and "rate". */
void parse_sound(const JsonAt *root, Command *command);

/* Whether a scene, character or target may be called this: 1 to 64 bytes of UTF-8, with no control character. */
bool parse_name_is_valid(const char *name, const char *what, Problem *problem);

#endif
