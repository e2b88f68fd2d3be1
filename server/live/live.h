/* A live scene is a scene with its clock and its subscribers; the runtime holds them all, and the threads that
 * serve them. Nothing here knows a socket: a client is a mailbox.
 *
 *     network thread --> parser thread --> scene thread <--> voice and solver threads
 *            ^------------- mailbox -----------'
 *
 * Only the network thread may call what this header declares. */
#ifndef GESTUS_SERVER_LIVE_LIVE_H
#define GESTUS_SERVER_LIVE_LIVE_H

#include "server/audio/audio.h"
#include "server/record/record.h"

#include <stdatomic.h>

typedef struct Runtime Runtime;
typedef struct LiveScene LiveScene;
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

/* Three kinds have no packet. Two mark how far a request has come, as MESSAGE_ANSWERED and MESSAGE_FINISHED do, and the
 * last tells a watcher that a client has closed the scene. */
typedef enum { ENVELOPE_MESSAGE, ENVELOPE_FRAME, ENVELOPE_ANSWERED, ENVELOPE_FINISHED, ENVELOPE_CLOSED } EnvelopeKind;

typedef struct {
    EnvelopeKind kind;
    bool refused;
    bool for_now; /* it was refused for want of room, and may be sent again */
    Packet *packet;
} Envelope;

typedef LIST(Envelope) Envelopes;

/* Releases the packets, and keeps the list's memory. */
void envelopes_clear(Envelopes *envelopes);

/* With `xml`, feedback comes as the standard's elements. */
Mailbox *mailbox_open(Runtime *runtime, void *owner, bool xml);
void mailbox_abandon(Mailbox *mailbox);

/* Swaps all that has come, oldest first, for the empty `envelopes`. Frames that are not collected give way to newer. */
void mailbox_collect(Mailbox *mailbox, Envelopes *envelopes);

/* More feedback came than limits.feedbackBytes, and was lost: the client must be cut off. */
bool mailbox_has_overflowed(Mailbox *mailbox);

/* Has it overflow now, if more than this is uncollected. */
void mailbox_overflow_past(Mailbox *mailbox, size_t bytes);

/* Its scene has yet to take many of its inputs: read no more until its owner is called again. */
bool mailbox_is_congested(Mailbox *mailbox);

/* The code of the one warning that only a server gives. */
#define CODE_FORBIDDEN "FORBIDDEN"

/* Posts the warning for an input that goes no further. */
void mailbox_refuse(Mailbox *mailbox, const char *code, const Problem *problem, const char *character);

/* Posts a warning that refuses nothing. */
void mailbox_warn(Mailbox *mailbox, const char *code, const Problem *problem, const char *character);

/* The owner of a mailbox that has mail; NULL when there are no more. */
void *runtime_next_owner_with_mail(Runtime *runtime);

/* ---- The runtime ---- */

/* All of it is borrowed until runtime_destroy. Other threads call `wake` when a mailbox has mail. */
typedef struct {
    const Settings *settings;
    uint64_t seed;
    Recorder *recorder;     /* or NULL */
    Playback *playback;     /* or NULL */
    Microphone *microphone; /* or NULL */
    struct Vmc *vmc;        /* for net_serve to run */
    void (*wake)(void *context);
    void *wake_context;
} RuntimeSetup;

Runtime *runtime_create(const RuntimeSetup *setup);

/* Scenes take the settings at their next tick. They are borrowed until the next reload. */
void runtime_reload(Runtime *runtime, Settings *settings);

/* False, with the problem set, while the process is past limits.memoryBytes. Any thread may ask. */
bool runtime_has_memory(const Runtime *runtime, Problem *problem);

/* Ends the scenes that have been idle for too long, and forgets old speech. Call it now and then. */
void runtime_sweep(Runtime *runtime);

/* Finds room for the avatars that the parser thread has read, and sends them on to their scenes. Call it on `wake`. */
void runtime_take_avatars(Runtime *runtime);

/* One of the config's, or an upload. Retained, or NULL. */
AvatarFile *runtime_find_avatar(Runtime *runtime, const char *id);

/* Interrupts every block, and ends each scene once its blocks have. Later inputs are dropped. */
void runtime_begin_closing(Runtime *runtime);
bool runtime_has_closed(const Runtime *runtime);

/* Ends its threads, after which `wake` is not called. Mailboxes and scenes must be let go before it is destroyed. */
void runtime_stop(Runtime *runtime);
void runtime_destroy(Runtime *runtime);

typedef struct {
    size_t connections, arriving_bytes;
    uint64_t rate_refusals, token_refusals, reloads, failed_reloads;
} NetworkCounts;

/* Appends Prometheus text. */
void runtime_metrics(Runtime *runtime, const NetworkCounts *network, Text *out);

/* The sound of a line, to be released; NULL if it is unknown or has expired. */
const Utterance *runtime_speech(Runtime *runtime, const char *epoch, uint64_t audio);

/* ---- Live scenes ---- */

bool runtime_has_scene(const Runtime *runtime, const char *name);
bool runtime_scene_has_epoch(const Runtime *runtime, const char *name, const char *epoch);

/* Creates the scene if it is new, and keeps it until live_scene_leave. At the limit the scene that has been idle
 * longest ends; NULL, with the problem set, if none is idle. */
LiveScene *live_scene_enter(Runtime *runtime, const char *name, Problem *problem);
void live_scene_leave(LiveScene *live);

/* For one that the server itself has entered: `close` then empties it, but it goes on under its name. */
void live_scene_keep(LiveScene *live);

typedef struct {
    char text[sizeof UPLOAD_PREFIX + 32];
} UploadName;

/* Keeps a sound file under a name that nobody can guess. False, with the problem set, if there is no room. */
bool live_scene_keep_sound(LiveScene *live, const Text *file, UploadName *name, Problem *problem);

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
void live_scene_watch(LiveScene *live, Mailbox *mailbox, const Subscription *subscription);

typedef enum {
    INPUT_ANY,      /* BML or a command */
    INPUT_SAY,      /* plain text, or a "say" command whose type may be left out */
    INPUT_SAY_JSON, /* only the latter */
    INPUT_AVATAR,   /* an avatar's file, which becomes a `set` */
} InputForm;

/* Whether it is a short command of one of these types, which are NULL-terminated. */
bool input_is_command(const RawInput *input, const char *const *types);

/* False, with the problem set, if a limit turns the input away for now. */
bool live_scene_has_room(LiveScene *live, const RawInput *input, Problem *problem);

/* Takes `bytes`, which hold the input: an avatar would take too long to copy. Those of one mailbox reach the scene in
 * order. */
void live_scene_submit(LiveScene *live, Mailbox *sender, Text bytes, const RawInput *input, InputForm form);

typedef enum { QUERY_CHARACTERS, QUERY_SETTINGS, QUERY_PROMPT, QUERY_DOCUMENT } Query;

/* With a `character` of "", QUERY_CHARACTERS lists them all. */
void query_answer(Query query, const Scene *scene, const char *character, Text *answer);

/* Posts that answer, and then ENVELOPE_FINISHED. */
void live_scene_query(LiveScene *live, Mailbox *mailbox, Query query, const char *character);

#endif
