/* From a client's bytes to a task for a scene thread. */
#include "server/live/internal.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* An input up to this size takes less time to parse than to hand to another thread and back. */
enum { MOST_BYTES_PARSED_AT_ONCE = 2048 };

/* A scene gets an avatar's description, and not its file, which would crowd out all other input. */
enum { AVATAR_COUNTS_AS_BYTES = 64 << 10 };

/* The shares of a scene thread's time that one sender's inputs, and all of one scene's, may take for long. */
static const double SENDER_SHARE = 0.25, SCENE_SHARE = 0.5;

/* How far each may run ahead of its share, in seconds. */
static const double MOST_DEBT = 0.04;

/* On a busy machine work takes longer, and counts for more; but a small input that is interrupted is not to blame. */
static const double MOST_STRETCH = 10;

/* While ticks are late, work counts for up to this many times as much: its messages may be what makes them so. */
static const double MOST_SURCHARGE = 3;

/* Blocks are scheduled in the step that follows, where no clock can tell whose time is whose. */
static const double SECONDS_TO_SCHEDULE_A_BYTE = 50e-9;

Task *task_create(TaskKind kind, LiveScene *live, Mailbox *mailbox)
{
    Task *task = memory_zeroed(1, sizeof *task);
    task->kind = kind;
    task->live = live;
    task->mailbox = mailbox_retain(mailbox);
    live->references++;
    return task;
}

void task_send(Task *task)
{
    queue_push(&task->live->thread->tasks, task);
}

void task_free(Task *task)
{
    if (task->input != NULL)
        input_free(task->input);
    if (task->job != NULL)
        job_free(task->job);
    job_result_free(&task->result);
    text_free(&task->bytes);
    task_release_avatar(task);
    task->live->input_bytes -= task->sent_length;
    mailbox_release(task->mailbox);
    live_scene_release(task->live);
    free(task);
}

RawInput task_raw_input(const Task *task)
{
    const char *character = task->subscription.character;
    return (RawInput){task->bytes.bytes, task->bytes.length, character[0] != '\0' ? character : NULL, task->known_utf8};
}

static bool say_json(Text *command, cJSON *body, Problem *problem)
{
    static const char *const ONLY_SAY[] = {"say", NULL};
    JsonAt root = json_root(body, problem);
    int type = -1;
    if (!json_object(&root, NULL) || !json_choice(&root, "type", ONLY_SAY, &type))
        return false;
    if (type < 0)
        cJSON_AddStringToObject(body, "type", "say");
    char *printed = cJSON_PrintUnformatted(body);
    text_put(command, printed != NULL ? printed : "");
    cJSON_free(printed);
    return true;
}

static bool say_text(Text *command, const Text *body, Problem *problem)
{
    if (!utf8_is_text(body->bytes, body->length))
        return problem_set(problem, 0, "the text to say is not UTF-8");
    text_put(command, "{\"type\":\"say\",\"text\":");
    text_json_string(command, body->bytes);
    text_put(command, "}");
    return true;
}

/* Turns the body of /say into a command. */
static bool rewrite_as_say(Task *task)
{
    Problem not_json = {0};
    cJSON *body = json_parse(task->bytes.bytes, task->bytes.length, &not_json);
    Text command = {0};
    if (task->form == INPUT_SAY && !cJSON_IsObject(body))
        say_text(&command, &task->bytes, &task->problem);
    else if (body != NULL)
        say_json(&command, body, &task->problem);
    else
        task->problem = not_json;
    cJSON_Delete(body);
    text_free(&task->bytes);
    task->bytes = command;
    task->form = INPUT_ANY;
    return !task->problem.found;
}

static bool rewrite_as_set(Task *task)
{
    task->form = INPUT_ANY;
    task->avatar = avatar_file_of_upload(&task->bytes, &task->problem);
    text_free(&task->bytes);
    if (task->avatar != NULL)
        avatar_put_command(task->avatar, &task->bytes);
    return task->avatar != NULL;
}

static void parse(Task *task)
{
    if (task->form == INPUT_AVATAR && !rewrite_as_set(task))
        return;
    if (task->form != INPUT_ANY && !rewrite_as_say(task))
        return;
    RawInput raw = task_raw_input(task);
    const Settings *settings = task->settings != NULL ? task->settings : task->live->runtime->setup.settings;
    task->input = input_parse(settings->engine, raw.bytes, raw.length, raw.character, raw.known_utf8, &task->problem);
}

void task_set_command(Task *task, const char *command)
{
    text_put(&task->bytes, command);
    task->known_utf8 = true;
    parse(task);
}

bool input_is_command(const RawInput *input, const char *const *types)
{
    if (input->length > MOST_BYTES_PARSED_AT_ONCE)
        return false;
    Problem problem = {0};
    cJSON *command = json_parse(input->bytes, input->length, &problem);
    const char *type = cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(command, "type"));
    while (type != NULL && *types != NULL && strcmp(*types, type) != 0)
        types++;
    bool matches = type != NULL && *types != NULL;
    cJSON_Delete(command);
    return matches;
}

/* Commands that make room, or take none, pass whatever is full. */
static bool always_fits(const RawInput *input)
{
    return input_is_command(input, NAMES("interrupt", "remove", "ping"));
}

static bool has_markup(const RawInput *input)
{
    return input->length > 0 && memchr(input->bytes, '<', input->length) != NULL;
}

bool live_scene_has_room(LiveScene *live, const RawInput *input, Problem *problem)
{
    Runtime *runtime = live->runtime;
    int most_bytes = runtime->settings->limits.scene_input_bytes, most_solves = runtime->settings->limits.solve_queue;
    bool may_need_solver = input->length > MOST_BYTES_PARSED_AT_ONCE && has_markup(input);
    if (live->input_bytes > (size_t)most_bytes)
        problem_set(problem, 0, "over %d bytes of input are waiting for this scene (server.limits.sceneInputBytes)",
                    most_bytes);
    else if (may_need_solver && queue_length_of(&runtime->to_solve, &live->solving) >= (size_t)most_solves)
        problem_set(problem, 0, "%d large blocks of this scene are waiting to be solved (server.limits.solveQueue)",
                    most_solves);
    else
        runtime_has_memory(runtime, problem);
    return !problem->found || always_fits(input);
}

void task_refuse_for_now(Task *task, const Problem *problem)
{
    mailbox_refuse_as(task->mailbox, CODE_LIMIT_EXCEEDED, problem, task_raw_input(task).character);
    mailbox_input_taken(task->mailbox, task->sent_length);
    task->live->unplayed_inputs--;
    task_free(task);
}

/* For an input that was let in before memory ran short. */
static bool refuse_for_memory(Task *task)
{
    Problem problem = {0};
    RawInput raw = task_raw_input(task);
    if (runtime_has_memory(task->live->runtime, &problem) || always_fits(&raw))
        return false;
    task_refuse_for_now(task, &problem);
    return true;
}

/* Only the network thread knows which scenes are idle, and so whose avatars may make room. */
static void send_parsed(Runtime *runtime, Task *task)
{
    if (task->avatar == NULL || task->input == NULL) {
        task_send(task);
        return;
    }
    queue_push(&runtime->parsed_avatars, task);
    runtime->setup.wake(runtime->setup.wake_context);
}

void *parser_main(void *argument)
{
    Runtime *runtime = argument;
    for (Task *task; (task = queue_wait(&runtime->to_parse)) != NULL;) {
        Mailbox *sender = mailbox_retain(task->mailbox);
        if (!refuse_for_memory(task)) {
            if (!runtime->closing)
                parse(task);
            send_parsed(runtime, task);
        }
        sender->unparsed--;
        mailbox_release(sender);
    }
    return NULL;
}

/* A reload overtook it, and a replay will parse it under the new config. */
static void parse_again(Task *task)
{
    input_free(task->input);
    task->input = NULL;
    task->problem = (Problem){0};
    task->settings = task->live->settings;
    parse(task);
}

static bool take_input_in_turn(Task *task, double tick_time)
{
    LiveScene *live = task->live;
    if (!live->runtime->closing && (leaky_bucket_level(&task->mailbox->thread_time, tick_time) > MOST_DEBT ||
                                    leaky_bucket_level(&live->thread_time, tick_time) > MOST_DEBT))
        return false;
    if (refuse_for_memory(task))
        return true;
    double start = clock_now(), start_of_work = clock_of_thread();
    if (task->settings->generation != live->settings->generation && task->bytes.bytes != NULL)
        parse_again(task);
    live_scene_run_task(task);
    RawInput raw = task_raw_input(task);
    double spent = fmin(clock_now() - start, MOST_STRETCH * (clock_of_thread() - start_of_work));
    spent += has_markup(&raw) ? (double)raw.length * SECONDS_TO_SCHEDULE_A_BYTE : 0;
    spent *= fmin(1 + fmax(start - tick_time - 1.0 / TICKS_PER_SECOND, 0) * TICKS_PER_SECOND, MOST_SURCHARGE);
    leaky_bucket_add(&task->mailbox->thread_time, tick_time, spent / SENDER_SHARE);
    leaky_bucket_add(&live->thread_time, tick_time, spent / SCENE_SHARE);
    task_free(task);
    return true;
}

bool task_run_if_due(Task *task, double tick_time)
{
    if (task->kind == TASK_INPUT && task->mailbox != NULL)
        return take_input_in_turn(task, tick_time);
    if (task->kind == TASK_RELOAD)
        live_scene_reload(task->live, task->settings);
    else if (!task->subscription.only_watches)
        live_scene_run_task(task);
    task_free(task);
    return true;
}

void live_scene_submit(LiveScene *live, Mailbox *sender, Text bytes, const RawInput *input, InputForm form)
{
    Task *task = task_create(TASK_INPUT, live, sender);
    task->bytes = bytes;
    snprintf(task->subscription.character, NAME_SIZE, "%s", input->character != NULL ? input->character : "");
    task->known_utf8 = input->known_utf8;
    task->form = form;
    task->sent_length = form == INPUT_AVATAR ? AVATAR_COUNTS_AS_BYTES : input->length;
    task->settings = live->runtime->settings;
    live->input_bytes += task->sent_length;
    mailbox_input_sent(sender, task->sent_length);
    live->unplayed_inputs++;
    if (task->sent_length <= MOST_BYTES_PARSED_AT_ONCE && sender->unparsed == 0) {
        parse(task);
        task_send(task);
    } else {
        sender->unparsed++;
        queue_push_in_turn(&live->runtime->to_parse, &live->parsing, task);
    }
}

void live_scene_watch(LiveScene *live, Mailbox *mailbox, const Subscription *subscription)
{
    Task *task = task_create(TASK_WATCH, live, mailbox);
    task->subscription = *subscription;
    task_set_command(task, CREATE_COMMAND);
    task_send(task);
}

void live_scene_list_characters(LiveScene *live, Mailbox *mailbox, const char *character)
{
    Task *task = task_create(TASK_LIST, live, mailbox);
    snprintf(task->subscription.character, NAME_SIZE, "%s", character);
    task_send(task);
}

void live_scene_tell_settings(LiveScene *live, Mailbox *mailbox, const char *character)
{
    Task *task = task_create(TASK_SETTINGS, live, mailbox);
    snprintf(task->subscription.character, NAME_SIZE, "%s", character);
    task_send(task);
}
