/* What the files of this folder share. Comments say which thread owns what. */
#ifndef GESTUS_SERVER_LIVE_INTERNAL_H
#define GESTUS_SERVER_LIVE_INTERNAL_H

#include "bml/wire/wire.h"
#include "server/live/live.h"
#include "server/system/system.h"

enum { EPOCH_SIZE = 16 + 1 };

/* ---- Mail (mailbox.c); any thread ---- */

Packet *packet_create(const Text *bytes, bool binary);
void packet_release(Packet *packet); /* NULL is allowed */

struct Mailbox {
    Runtime *runtime;
    void *owner;
    bool xml;
    atomic_int references;
    atomic_bool abandoned, overflowed, has_mail;
    atomic_int unparsed;     /* inputs that wait for the parser thread */
    atomic_size_t untaken;   /* the weight of the inputs that the scene has yet to take */
    LeakyBucket thread_time; /* that its inputs took; its scene thread's */

    pthread_mutex_t lock; /* for the rest */
    Envelopes envelopes;
    size_t feedback_bytes;
    size_t first_frame, frame_count; /* the newest frames, which lie together */
    int spare_ticks;                 /* for which frames may yet pile up before they give way */
    bool has_dropped;                /* since it was last collected */
};

Mailbox *mailbox_retain(Mailbox *mailbox);
void mailbox_release(Mailbox *mailbox); /* NULL is allowed */
void mailbox_post(Mailbox *mailbox, Packet *packet);
void mailbox_post_text(Mailbox *mailbox, const Text *text);
void mailbox_post_mark(Mailbox *mailbox, EnvelopeKind kind, bool refused);
void mailbox_post_frames(Mailbox *mailbox, Packet *const *frames, size_t count);
void mailbox_input_sent(Mailbox *mailbox, size_t length);
void mailbox_input_taken(Mailbox *mailbox, size_t length);

/* ---- Tasks (task.c): all that reaches a scene thread. A task retains its scene and mailbox. ---- */

typedef enum { TASK_OPEN, TASK_WATCH, TASK_QUERY, TASK_INPUT, TASK_JOB, TASK_RELOAD, TASK_CLOSE } TaskKind;

typedef struct {
    TaskKind kind;
    LiveScene *live;
    Mailbox *mailbox;
    Subscription subscription; /* for any task but WATCH, only the character */
    const Settings *settings;  /* that a client's input was parsed under, a job is done under, or a RELOAD brings */
    Query query;

    Text bytes; /* INPUT and WATCH, whose input creates the character */
    size_t sent_length;
    InputForm form;
    bool known_utf8;
    AvatarFile *avatar; /* that the input puts on */
    Input *input;       /* NULL if it is refused */
    Problem problem;

    Job *job;
    JobResult result;
} Task;

Task *task_create(TaskKind kind, LiveScene *live, Mailbox *mailbox);
void task_send(Task *task);
void task_free(Task *task);
RawInput task_raw_input(const Task *task);

/* Frees a client's input that a limit turns away. It never reaches the scene, or the recording. */
void task_refuse_for_now(Task *task, const Problem *problem);

/* For an input that was let in before memory ran short. True if it has refused it so. */
bool task_refuse_if_out_of_memory(Task *task);

/* Sets its `input` or its `problem` (intake.c). */
void task_parse(Task *task);

/* The thread that parses large inputs, and sends them on. */
void *parser_main(void *argument);

/* Gives the task one of our own commands, parsed. */
void task_set_command(Task *task, const char *command);

/* ---- The subscribers of one scene (subscribers.c, frames.c); its scene thread ---- */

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
} Subscribers;

void subscribers_add_watcher(LiveScene *live, Mailbox *mailbox, const Subscription *subscription);
void subscribers_add_sender(LiveScene *live, Mailbox *mailbox, uint64_t request);
void subscribers_send_messages(LiveScene *live);
void subscribers_dismiss_watchers(LiveScene *live);
void subscribers_free(Subscribers *subscribers);

/* Steps the scene, and encodes its binary frames on the way. They are sent after the step's messages. */
void frames_step_scene(LiveScene *live);
void frames_send(LiveScene *live);

/* For each character, whether anyone takes its frames. Call it after a step, and free it. */
bool *frames_find_watched(const LiveScene *live);
void frames_free(Frames *frames);

/* ---- Live scenes (live_scene.c) and the scene threads that play them (scene_thread.c) ---- */

typedef struct {
    Runtime *runtime;
    pthread_t thread;
    Queue tasks;
    size_t scene_count; /* network thread */
} SceneThread;

struct LiveScene {
    Runtime *runtime;
    SceneThread *thread;
    char name[NAME_SIZE], epoch[EPOCH_SIZE];
    atomic_int references;
    atomic_int unplayed_inputs;
    atomic_bool playing, ended;
    atomic_bool kept, closed;   /* closed: by a client, so its name is free, and it ends once its users have left */
    _Atomic double last_played; /* clock_now of the last tick that played anything */
    atomic_size_t character_count;
    atomic_size_t input_bytes; /* of the inputs that it has yet to take */
    QueueShare parsing, solving;
    LIST(struct VoiceTask *) voice_tasks; /* under the voice pool's lock */
    atomic_bool has_voice_tasks;

    /* The network thread's */
    int users;
    double last_left; /* when a user last did */
    bool expired, lost_an_avatar;
    LIST(Settings *) kept_settings; /* all that it has had, since its scene and its tasks borrow from them */

    /* The scene thread's */
    const Settings *settings;
    LeakyBucket thread_time; /* that its inputs took */
    Scene *scene;            /* NULL before it opens and after it ends */
    double origin;           /* clock_now at tick 0 */
    uint64_t last_request;
    int inputs_this_tick;
    bool dismisses;       /* its watchers, after this tick */
    int64_t closing_tick; /* the last that it may play; 0 until it is told to close */
    Subscribers subscribers;
};

void live_scene_release(LiveScene *live);
void live_scene_open(LiveScene *live, double origin);

/* Answers what a WATCH or QUERY task asks about the scene as it stands. */
void live_scene_report(const Task *task);

/* Takes a task's input, job or settings into the scene, or begins to close it. */
void live_scene_run_task(Task *task);

/* Plays one tick. False if the scene has ended. */
bool live_scene_step(LiveScene *live);

void *scene_thread_main(void *argument);

/* ---- Limits (limits.c) ---- */

/* An input up to this size takes less time to parse than to hand to another thread and back. */
enum { MOST_BYTES_PARSED_AT_ONCE = 2048 };

/* Commands that make room, or take none, pass whatever is full. */
bool input_always_fits(const RawInput *input);
bool input_has_markup(const RawInput *input);

/* The network thread's. A scene is idle while it has no client and plays nothing; else this is INFINITY. */
double live_scene_idle_since(const LiveScene *live);
bool live_scene_is_default(const LiveScene *live);

/* ---- Who uses which upload (upload_use.c); the scene thread, but for the last two ---- */

void live_scene_note_sounds(LiveScene *live, const Job *job);

/* Call it when the character may have changed its avatar, or left. "" is the default character. */
void live_scene_note_avatar(LiveScene *live, const char *character);

/* The network thread's. False if there is no room. Scenes that lose an avatar to it are marked, and must end. */
bool task_keep_avatar(Task *task);
void task_release_avatar(Task *task);

/* ---- The threads that speak (voice_pool.c) ---- */

typedef struct {
    pthread_mutex_t lock;
    pthread_cond_t changed;
    LIST(LiveScene *) scenes; /* that have lines to say, in the order of their turns */
    size_t thread_count, busy;
    bool closed;
} VoicePool;

void voice_pool_init(VoicePool *pool, size_t thread_count);
void *voice_main(void *argument);

/* The lines that wait for a thread. */
size_t voice_pool_length(VoicePool *pool);

/* The scene thread's. The second reads when the scene's lines are due, and cancels those that nothing waits for. */
void voice_pool_submit(Task *task);
void voice_pool_follow(LiveScene *live);

/* Once every scene has ended; and once the threads have. */
void voice_pool_close(VoicePool *pool);
void voice_pool_destroy(VoicePool *pool);

/* ---- The sound of recent lines (speech_cache.c); any thread ---- */

typedef struct CachedSpeech CachedSpeech;

typedef struct {
    pthread_mutex_t lock;
    LIST(CachedSpeech) entries;
    atomic_size_t bytes;
} SpeechCache;

void speech_cache_put(Runtime *runtime, const LiveScene *live, const Message *speech);
void speech_cache_expire(SpeechCache *cache, double now);

/* ---- The runtime ---- */

enum { HISTOGRAM_BOUNDS = 14 };

/* Of durations (histogram.c). The last bucket has no bound. */
typedef struct {
    atomic_uint_fast64_t buckets[HISTOGRAM_BOUNDS + 1], microseconds;
} Histogram;

void histogram_add(Histogram *histogram, double seconds);
void histogram_print(Text *out, const char *name, const char *help, const Histogram *histogram);

typedef struct {
    Histogram tick_time, tick_lateness, voice_time, voice_wait;
    atomic_uint_fast64_t ticks, late_ticks;
    atomic_uint_fast64_t inputs, refused_inputs, frames, dropped_frames, overflows;
    atomic_uint_fast64_t utterances, voice_failures, voice_cancellations, late_lines;
} Counters;

struct Runtime {
    RuntimeSetup setup;
    Settings *settings;       /* the latest; network thread. Other threads read their scene's, or the setup's. */
    LIST(LiveScene *) scenes; /* network thread */
    atomic_size_t memory_limit;
    atomic_bool short_of_memory;
    double gave_back_memory; /* when; network thread */
    SceneThread *scene_threads;
    size_t scene_thread_count;
    LIST(pthread_t) workers; /* the parser, the solver and the voices */
    Queue to_parse, to_solve;
    VoicePool voices;
    Queue parsed_avatars;      /* tasks with an avatar, for the network thread */
    Uploads *avatars, *sounds; /* the sounds are the voices' */
    Queue mail;                /* mailboxes */
    int stopped;               /* an eventfd, which ends any wait for a voice */
    atomic_bool closing;
    SpeechCache speech;
    Counters counters;
};

#endif
