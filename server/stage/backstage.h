/* What the files of this folder share. Comments say which thread owns what. */
#ifndef GESTUS_BACKSTAGE_H
#define GESTUS_BACKSTAGE_H

#include "bml/wire/wire.h"
#include "server/stage/stage.h"
#include "server/system/system.h"

enum { EPOCH_SIZE = 16 + 1 };

/* ---- Mail (mailbox.c); any thread ---- */

Packet *packet_create(const Text *bytes, bool binary);
void packet_release(Packet *packet); /* NULL is allowed */

struct Mailbox {
    Hub *hub;
    void *owner;
    bool xml;
    atomic_int references;
    atomic_bool abandoned, overflowed, has_news;
    atomic_int unparsed;   /* inputs that wait for the parser thread */
    atomic_size_t untaken; /* the weight of the inputs that the scene has yet to take */
    Allowance thread_time; /* that its inputs took; its scene thread's */

    pthread_mutex_t lock; /* for the rest */
    Letters letters;
    size_t feedback_bytes;
    size_t first_frame, frame_count; /* the newest frames, which lie together */
    int spare_ticks;                 /* for which frames may yet pile up before they give way */
    bool has_dropped;                /* since it was last collected */
};

Mailbox *mailbox_retain(Mailbox *mailbox);
void mailbox_release(Mailbox *mailbox); /* NULL is allowed */
void mailbox_post(Mailbox *mailbox, Packet *packet);
void mailbox_post_text(Mailbox *mailbox, const Text *text);
void mailbox_post_mark(Mailbox *mailbox, LetterKind kind, bool refused);
void mailbox_post_frames(Mailbox *mailbox, Packet *const *frames, size_t count);
void mailbox_input_sent(Mailbox *mailbox, size_t length);
void mailbox_input_taken(Mailbox *mailbox, size_t length);

/* ---- Orders: all that reaches a scene thread. An order holds a reference to its stage and mailbox. ---- */

typedef enum {
    ORDER_OPEN,
    ORDER_WATCH,
    ORDER_LIST,
    ORDER_SETTINGS,
    ORDER_INPUT,
    ORDER_JOB,
    ORDER_RELOAD,
    ORDER_CLOSE
} OrderKind;

typedef struct {
    OrderKind kind;
    Stage *stage;
    Mailbox *mailbox;
    Subscription subscription; /* for any order but WATCH, only the character */
    const Settings *settings;  /* that a client's input was parsed under, a job is done under, or a RELOAD brings */

    Text bytes; /* INPUT and WATCH, whose input creates the character */
    size_t sent_length;
    InputForm form;
    bool known_utf8;
    AvatarFile *avatar; /* that the input puts on */
    Input *input;       /* NULL if it is refused */
    Problem problem;

    Job *job;
    JobResult result;
} Order;

Order *order_create(OrderKind kind, Stage *stage, Mailbox *mailbox);
void order_send(Order *order);
void order_free(Order *order);
RawInput order_raw_input(const Order *order);

/* Frees a client's input that a limit turns away. It never reaches the scene, or the recording. */
void order_refuse_for_now(Order *order, const Problem *problem);

/* On the scene thread: obeys the order and frees it; or returns false if it must wait for a later tick, because its
 * sender or its scene has had its share of the thread's time. */
bool order_take_turn(Order *order, double tick_time);

/* Gives the order one of our own commands, parsed (intake.c). */
void order_set_command(Order *order, const char *command);

/* ---- The audience of one stage (audience.c, frames.c); its scene thread ---- */

typedef struct {
    Mailbox *mailbox;
    Subscription subscription;
    uint64_t name_hash;
    size_t index; /* of its character in the scene; SIZE_MAX if it is not there */
    bool is_new;  /* and so has no index yet */
} Watcher;

typedef struct {
    uint64_t request;
    Mailbox *mailbox; /* NULL once the request has finished */
} Sender;

typedef struct Encodings Encodings;

/* Each face set, and then each again with the overlay. */
enum { VARIANT_COUNT = 2 * FACE_SET_COUNT };

/* Those of one tick. They are kept between ticks only for their memory. */
typedef struct {
    double time;
    unsigned wanted_whole; /* a bit for each variant in which a watcher takes the whole scene in binary */
    WireBatch whole[VARIANT_COUNT], single;
    LIST(Encodings) encodings; /* by character */
    LIST(Packet *) to_post;
} Frames;

typedef struct {
    LIST(Watcher) watchers; /* by rising name_hash */
    LIST(Sender) senders;   /* by rising request */
    size_t finished_senders;
    uint64_t cast_version; /* that the watchers' indices are for */
    Text text;             /* scratch */
    Frames frames;
} Audience;

void audience_add_watcher(Stage *stage, Mailbox *mailbox, const Subscription *subscription);
void audience_add_sender(Stage *stage, Mailbox *mailbox, uint64_t request);
void audience_send_messages(Stage *stage);
void audience_free(Audience *audience);

/* Steps the scene, and encodes its binary frames on the way. They are sent after the step's messages. */
void frames_step_scene(Stage *stage);
void frames_send(Stage *stage);

/* For each character, whether anyone takes its frames. Call it after a step, and free it. */
bool *frames_find_watched(const Stage *stage);
void frames_free(Frames *frames);

/* ---- Stages (stage.c) and the scene threads that play them (ticker.c) ---- */

typedef struct {
    Hub *hub;
    pthread_t thread;
    Queue orders;
    size_t stage_count; /* network thread */
} Ticker;

struct Stage {
    Hub *hub;
    Ticker *ticker;
    char name[NAME_SIZE], epoch[EPOCH_SIZE];
    atomic_int references;
    atomic_int unplayed_inputs;
    atomic_bool playing, ended;
    _Atomic double last_played; /* clock_now of the last tick that played anything */
    atomic_size_t character_count;
    atomic_size_t input_bytes; /* of the inputs that it has yet to take */
    QueueShare parsing, solving, speaking;

    /* The network thread's */
    int users;
    double last_left; /* when a user last did */
    bool expired, lost_an_avatar;
    LIST(Settings *) kept_settings; /* all that it has had, since its scene and its orders borrow from them */

    /* The scene thread's */
    const Settings *settings;
    Allowance thread_time; /* that its inputs took */
    Scene *scene;          /* NULL before it opens and after it ends */
    double origin;         /* clock_now at tick 0 */
    uint64_t last_request;
    int inputs_this_tick;
    int64_t closing_tick; /* the last that it may play; 0 until it is told to close */
    Audience audience;
};

/* The network thread's (hub.c). A scene is idle while it has no client and plays nothing; else this is INFINITY. */
double stage_idle_since(const Stage *stage);
bool stage_is_default(const Stage *stage);
void hub_expire_stage(Hub *hub, size_t index);

void stage_release(Stage *stage);
void stage_open(Stage *stage, double origin);

/* Answers what a WATCH or LIST order asks about the scene as it stands. */
void stage_report(const Order *order);

/* Takes an order's input or job into the scene, or begins to close it. */
void stage_obey(Order *order);

/* Plays one tick. False if the stage has ended. */
bool stage_step(Stage *stage);

void *ticker_main(void *argument);

/* Of reload.c; the first is the scene thread's. */
void stage_reload(Stage *stage, const Settings *settings);
void stage_free_settings(Stage *stage);

/* ---- Who uses which upload (upload_use.c); the scene thread, but for the last ---- */

void stage_note_sounds(Stage *stage, const Job *job);

/* Call it when the character may have changed its avatar, or left. "" is the default character. */
void stage_note_avatar(Stage *stage, const char *character);
void order_release_avatar(Order *order);

/* ---- Slow work (intake.c, crew.c). These threads take orders from a queue and send them on. ---- */

void *parser_main(void *argument);
void *solver_main(void *argument);
void *voice_main(void *argument);
void crew_give_job(Stage *stage, Job *job);

/* ---- The sound of recent lines (clips.c); any thread ---- */

typedef struct Clip Clip;

typedef struct {
    pthread_mutex_t lock;
    LIST(Clip) clips;
    atomic_size_t bytes;
} Clips;

void clips_keep(Hub *hub, const Stage *stage, const Message *speech);
void clips_expire(Clips *clips, double now);

/* ---- The hub ---- */

/* Keeps the default scene for the microphone, and starts that (listening.c). */
void hub_start_listening(Hub *hub);

enum { HISTOGRAM_BOUNDS = 14 };

/* Of durations (metrics.c). The last bucket has no bound. */
typedef struct {
    atomic_uint_fast64_t buckets[HISTOGRAM_BOUNDS + 1], microseconds;
} Histogram;

void histogram_add(Histogram *histogram, double seconds);

typedef struct {
    Histogram tick_time, tick_lateness, voice_time;
    atomic_uint_fast64_t reloads, failed_reloads;
    atomic_uint_fast64_t ticks, late_ticks, tick_microseconds;
    atomic_uint_fast64_t inputs, refused_inputs, frames, dropped_frames, overflows;
    atomic_uint_fast64_t utterances, voice_failures, voice_microseconds;
} Counters;

struct Hub {
    HubSetup setup;
    Settings *settings;   /* the latest; network thread. Other threads read their stage's, or the setup's. */
    LIST(Stage *) stages; /* network thread */
    atomic_size_t memory_limit;
    atomic_bool short_of_memory;
    double gave_back_memory; /* when; network thread */
    Ticker *tickers;
    size_t ticker_count;
    LIST(pthread_t) crew;
    Queue to_parse, to_solve, to_speak;
    Queue studied;             /* orders with an avatar, for the network thread */
    Uploads *avatars, *sounds; /* the sounds are the voices' */
    Queue news;                /* mailboxes */
    int stopped;               /* an eventfd, which ends any wait for a voice */
    atomic_bool closing;
    Clips clips;
    Counters counters;
};

#endif
