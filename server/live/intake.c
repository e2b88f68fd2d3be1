/* From a client's bytes to a task for a scene thread. */
#include "server/live/internal.h"

#include <stdlib.h>
#include <string.h>

/* A scene gets an avatar's description, and not its file, which would crowd out all other input. */
enum { AVATAR_COUNTS_AS_BYTES = 64 << 10 };

static bool say_json(Text *command, cJSON *body, Problem *problem)
{
    JsonAt root = json_root(body, problem);
    int type = -1;
    if (!json_object(&root, NULL) || !json_choice(&root, "type", NAMES("say"), &type))
        return false;
    if (type < 0)
        cJSON_AddStringToObject(body, "type", "say");
    text_json_value(command, body);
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

void task_parse(Task *task)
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
    task_parse(task);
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
        if (!task_refuse_if_out_of_memory(task)) {
            if (!runtime->closing)
                task_parse(task);
            send_parsed(runtime, task);
        }
        sender->unparsed--;
        mailbox_release(sender);
    }
    return NULL;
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
        task_parse(task);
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

void live_scene_query(LiveScene *live, Mailbox *mailbox, Query query, const char *character)
{
    Task *task = task_create(TASK_QUERY, live, mailbox);
    task->query = query;
    snprintf(task->subscription.character, NAME_SIZE, "%s", character);
    task_send(task);
}
