/* Live scenes. A stage is a scene with its clock and its audience; the hub holds all stages and the threads that serve
 * them. Nothing here knows a socket: a client is a mailbox.
 *
 *     network thread --> parser thread --> scene thread <--> voice and solver threads
 *            ^------------- mailbox -----------'
 *
 * Only the network thread may call what this header declares. */
#ifndef GESTUS_STAGE_H
#define GESTUS_STAGE_H

#include "server/audio/audio.h"
#include "server/record/record.h"

#include <stdatomic.h>

typedef struct Hub Hub;
typedef struct Stage Stage;
typedef struct Mailbox Mailbox;

enum { NAME_SIZE = 64 + 1, PACKET_HEADROOM = 32 };

/* ---- Mail ---- */

/* One encoded message, shared by all who get it. The network thread may write in the headroom. */
typedef struct {
    atomic_int references;
    bool binary;
    size_t length;
    unsigned char room[];
} Packet;

static inline unsigned char *packet_bytes(Packet *packet)
{
    return packet->room + PACKET_HEADROOM;
}

/* Two kinds have no packet: they mark how far a request has come, as MESSAGE_ANSWERED and MESSAGE_FINISHED do. */
typedef enum { LETTER_MESSAGE, LETTER_FRAME, LETTER_ANSWERED, LETTER_FINISHED } LetterKind;

typedef struct {
    LetterKind kind;
    bool refused;
    bool for_now; /* it was refused for want of room, and may be sent again */
    Packet *packet;
} Letter;

typedef LIST(Letter) Letters;

/* Releases the packets, and keeps the list's memory. */
void letters_clear(Letters *letters);

/* With `xml`, feedback comes as the standard's elements. */
Mailbox *mailbox_open(Hub *hub, void *owner, bool xml);
void mailbox_abandon(Mailbox *mailbox);

/* Swaps all that has come, oldest first, for the empty `letters`. Frames that are not collected give way to newer. */
void mailbox_collect(Mailbox *mailbox, Letters *letters);

/* More feedback came than limits.feedbackBytes, and was lost: the client must be cut off. */
bool mailbox_has_overflowed(Mailbox *mailbox);

/* Has it overflow now, if more than this is uncollected. */
void mailbox_overflow_past(Mailbox *mailbox, size_t bytes);

/* Its scene has yet to take many of its inputs: read no more until its owner is called again. */
bool mailbox_is_congested(Mailbox *mailbox);

/* The codes of the warnings that the server gives by itself. */
#define CODE_PARSING_FAILURE "PARSING_FAILURE"
#define CODE_LIMIT_EXCEEDED "LIMIT_EXCEEDED"
#define CODE_FORBIDDEN "FORBIDDEN"

/* Posts the warning for an input that goes no further. */
void mailbox_refuse(Mailbox *mailbox, const Problem *problem, const char *character);
void mailbox_refuse_as(Mailbox *mailbox, const char *code, const Problem *problem, const char *character);

/* Posts a warning that refuses nothing. */
void mailbox_warn(Mailbox *mailbox, const char *code, const Problem *problem, const char *character);

/* The owner of a mailbox that has news; NULL when there are no more. */
void *hub_next_owner_with_news(Hub *hub);

/* ---- The hub ---- */

/* All of it is borrowed until hub_destroy. Other threads call `wake` when a mailbox has news. */
typedef struct {
    const Settings *settings;
    uint64_t seed;
    Recorder *recorder;     /* or NULL */
    Playback *playback;     /* or NULL */
    Microphone *microphone; /* or NULL */
    struct Vmc *vmc;        /* for net_serve to run */
    void (*wake)(void *context);
    void *wake_context;
} HubSetup;

Hub *hub_create(const HubSetup *setup);

/* Scenes take the settings at their next tick. They are borrowed until the next reload. */
void hub_reload(Hub *hub, Settings *settings);
void hub_note_failed_reload(Hub *hub);

/* False, with the problem set, while the process is past limits.memoryBytes. Any thread may ask. */
bool hub_has_memory(const Hub *hub, Problem *problem);

/* Ends the scenes that have been idle for too long, and forgets old speech. Call it now and then. */
void hub_sweep(Hub *hub);

/* Finds room for the avatars that the parser thread has read, and sends them on to their scenes. Call it on `wake`. */
void hub_take_avatars(Hub *hub);

/* One of the config's, or an upload. Retained, or NULL. */
AvatarFile *hub_find_avatar(Hub *hub, const char *id);

/* Interrupts every block, and ends each scene once its blocks have. Later inputs are dropped. */
void hub_begin_closing(Hub *hub);
bool hub_has_closed(const Hub *hub);

/* Ends its threads, after which `wake` is not called. Mailboxes and stages must be let go before it is destroyed. */
void hub_stop(Hub *hub);
void hub_destroy(Hub *hub);

typedef struct {
    size_t connections, arriving_bytes;
    uint64_t rate_refusals, token_refusals;
} NetworkCounts;

/* Appends Prometheus text. */
void hub_metrics(Hub *hub, const NetworkCounts *network, Text *out);

/* The sound of a line, to be released; NULL if it is unknown or has expired. */
const Utterance *hub_speech(Hub *hub, const char *epoch, uint64_t audio);

/* ---- Stages ---- */

bool hub_has_scene(const Hub *hub, const char *name);
bool hub_scene_has_epoch(const Hub *hub, const char *name, const char *epoch);

/* Creates the scene if it is new, and keeps it until stage_leave. At the limit the scene that has been idle longest
 * ends; NULL, with the problem set, if none is idle. */
Stage *stage_enter(Hub *hub, const char *name, Problem *problem);
void stage_leave(Stage *stage);

typedef struct {
    char text[sizeof UPLOAD_PREFIX + 32];
} UploadName;

/* Keeps a sound file under a name that nobody can guess. False, with the problem set, if there is no room. */
bool stage_keep_sound(Stage *stage, const Text *file, UploadName *name, Problem *problem);

typedef enum { FRAMES_JSON, FRAMES_BINARY, FRAMES_NONE } FrameFormat;

typedef struct {
    char character[NAME_SIZE]; /* "" for the whole scene */
    FrameFormat frames;
    FaceSet face;
    int fps;
    bool overlay;
    bool only_watches; /* it creates no character */
} Subscription;

/* Creates the character if need be, then posts a hello and all that follows, until the mailbox is abandoned. */
void stage_watch(Stage *stage, Mailbox *mailbox, const Subscription *subscription);

typedef enum {
    INPUT_ANY,      /* BML or a command */
    INPUT_SAY,      /* plain text, or a "say" command whose type may be left out */
    INPUT_SAY_JSON, /* only the latter */
    INPUT_AVATAR,   /* an avatar's file, which becomes a `set` */
} InputForm;

/* Whether it is a short command of one of these types, which are NULL-terminated. */
bool input_is_command(const RawInput *input, const char *const *types);

/* False, with the problem set, if a limit turns the input away for now. */
bool stage_has_room(Stage *stage, const RawInput *input, Problem *problem);

/* Takes `bytes`, which hold the input: an avatar would take too long to copy. Those of one mailbox reach the scene in
 * order. */
void stage_submit(Stage *stage, Mailbox *sender, Text bytes, const RawInput *input, InputForm form);

/* Posts a JSON array of the characters (only this one, unless it is ""), and then LETTER_FINISHED. */
void stage_list_characters(Stage *stage, Mailbox *mailbox, const char *character);

/* Posts a character's settings as JSON, and then LETTER_FINISHED. */
void stage_tell_settings(Stage *stage, Mailbox *mailbox, const char *character);

#endif
