/* From a client's bytes to an order for a scene thread. */
#include "server/stage/backstage.h"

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

Order *order_create(OrderKind kind, Stage *stage, Mailbox *mailbox)
{
    Order *order = memory_zeroed(1, sizeof *order);
    order->kind = kind;
    order->stage = stage;
    order->mailbox = mailbox_retain(mailbox);
    stage->references++;
    return order;
}

void order_send(Order *order)
{
    queue_push(&order->stage->ticker->orders, order);
}

void order_free(Order *order)
{
    if (order->input != NULL)
        input_free(order->input);
    if (order->job != NULL)
        job_free(order->job);
    job_result_free(&order->result);
    text_free(&order->bytes);
    order_release_avatar(order);
    order->stage->input_bytes -= order->sent_length;
    mailbox_release(order->mailbox);
    stage_release(order->stage);
    free(order);
}

RawInput order_raw_input(const Order *order)
{
    const char *character = order->subscription.character;
    return (RawInput){order->bytes.bytes, order->bytes.length, character[0] != '\0' ? character : NULL,
                      order->known_utf8};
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
static bool rewrite_as_say(Order *order)
{
    Problem not_json = {0};
    cJSON *body = json_parse(order->bytes.bytes, order->bytes.length, &not_json);
    Text command = {0};
    if (order->form == INPUT_SAY && !cJSON_IsObject(body))
        say_text(&command, &order->bytes, &order->problem);
    else if (body != NULL)
        say_json(&command, body, &order->problem);
    else
        order->problem = not_json;
    cJSON_Delete(body);
    text_free(&order->bytes);
    order->bytes = command;
    order->form = INPUT_ANY;
    return !order->problem.found;
}

static bool rewrite_as_set(Order *order)
{
    order->form = INPUT_ANY;
    order->avatar = avatar_file_of_upload(&order->bytes, &order->problem);
    text_free(&order->bytes);
    if (order->avatar != NULL)
        avatar_put_command(order->avatar, &order->bytes);
    return order->avatar != NULL;
}

static void parse(Order *order)
{
    if (order->form == INPUT_AVATAR && !rewrite_as_set(order))
        return;
    if (order->form != INPUT_ANY && !rewrite_as_say(order))
        return;
    RawInput raw = order_raw_input(order);
    const Settings *settings = order->settings != NULL ? order->settings : order->stage->hub->setup.settings;
    order->input = input_parse(settings->engine, raw.bytes, raw.length, raw.character, raw.known_utf8, &order->problem);
}

void order_set_command(Order *order, const char *command)
{
    text_put(&order->bytes, command);
    order->known_utf8 = true;
    parse(order);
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

bool stage_has_room(Stage *stage, const RawInput *input, Problem *problem)
{
    Hub *hub = stage->hub;
    int most_bytes = hub->settings->limits.scene_input_bytes, most_solves = hub->settings->limits.solve_queue;
    bool may_need_solver = input->length > MOST_BYTES_PARSED_AT_ONCE && has_markup(input);
    if (stage->input_bytes > (size_t)most_bytes)
        problem_set(problem, 0, "over %d bytes of input are waiting for this scene (server.limits.sceneInputBytes)",
                    most_bytes);
    else if (may_need_solver && queue_length_of(&hub->to_solve, &stage->solving) >= (size_t)most_solves)
        problem_set(problem, 0, "%d large blocks of this scene are waiting to be solved (server.limits.solveQueue)",
                    most_solves);
    else
        hub_has_memory(hub, problem);
    return !problem->found || always_fits(input);
}

void order_refuse_for_now(Order *order, const Problem *problem)
{
    mailbox_refuse_as(order->mailbox, CODE_LIMIT_EXCEEDED, problem, order_raw_input(order).character);
    mailbox_input_taken(order->mailbox, order->sent_length);
    order->stage->unplayed_inputs--;
    order_free(order);
}

/* For an input that was let in before memory ran short. */
static bool refuse_for_memory(Order *order)
{
    Problem problem = {0};
    RawInput raw = order_raw_input(order);
    if (hub_has_memory(order->stage->hub, &problem) || always_fits(&raw))
        return false;
    order_refuse_for_now(order, &problem);
    return true;
}

/* Only the network thread knows which scenes are idle, and so whose avatars may make room. */
static void send_parsed(Hub *hub, Order *order)
{
    if (order->avatar == NULL || order->input == NULL) {
        order_send(order);
        return;
    }
    queue_push(&hub->studied, order);
    hub->setup.wake(hub->setup.wake_context);
}

void *parser_main(void *argument)
{
    Hub *hub = argument;
    for (Order *order; (order = queue_wait(&hub->to_parse)) != NULL;) {
        Mailbox *sender = mailbox_retain(order->mailbox);
        if (!refuse_for_memory(order)) {
            if (!hub->closing)
                parse(order);
            send_parsed(hub, order);
        }
        sender->unparsed--;
        mailbox_release(sender);
    }
    return NULL;
}

/* A reload overtook it, and a replay will parse it under the new config. */
static void parse_again(Order *order)
{
    input_free(order->input);
    order->input = NULL;
    order->problem = (Problem){0};
    order->settings = order->stage->settings;
    parse(order);
}

static bool take_input_in_turn(Order *order, double tick_time)
{
    Stage *stage = order->stage;
    if (!stage->hub->closing && (allowance_debt(&order->mailbox->thread_time, tick_time) > MOST_DEBT ||
                                 allowance_debt(&stage->thread_time, tick_time) > MOST_DEBT))
        return false;
    if (refuse_for_memory(order))
        return true;
    double start = clock_now(), start_of_work = clock_of_thread();
    if (order->settings->generation != stage->settings->generation && order->bytes.bytes != NULL)
        parse_again(order);
    stage_obey(order);
    RawInput raw = order_raw_input(order);
    double spent = fmin(clock_now() - start, MOST_STRETCH * (clock_of_thread() - start_of_work));
    spent += has_markup(&raw) ? (double)raw.length * SECONDS_TO_SCHEDULE_A_BYTE : 0;
    spent *= fmin(1 + fmax(start - tick_time - 1.0 / TICKS_PER_SECOND, 0) * TICKS_PER_SECOND, MOST_SURCHARGE);
    allowance_spend(&order->mailbox->thread_time, tick_time, spent / SENDER_SHARE);
    allowance_spend(&stage->thread_time, tick_time, spent / SCENE_SHARE);
    order_free(order);
    return true;
}

bool order_take_turn(Order *order, double tick_time)
{
    if (order->kind == ORDER_INPUT && order->mailbox != NULL)
        return take_input_in_turn(order, tick_time);
    if (order->kind == ORDER_RELOAD)
        stage_reload(order->stage, order->settings);
    else if (!order->subscription.only_watches)
        stage_obey(order);
    order_free(order);
    return true;
}

void stage_submit(Stage *stage, Mailbox *sender, Text bytes, const RawInput *input, InputForm form)
{
    Order *order = order_create(ORDER_INPUT, stage, sender);
    order->bytes = bytes;
    snprintf(order->subscription.character, NAME_SIZE, "%s", input->character != NULL ? input->character : "");
    order->known_utf8 = input->known_utf8;
    order->form = form;
    order->sent_length = form == INPUT_AVATAR ? AVATAR_COUNTS_AS_BYTES : input->length;
    order->settings = stage->hub->settings;
    stage->input_bytes += order->sent_length;
    mailbox_input_sent(sender, order->sent_length);
    stage->unplayed_inputs++;
    if (order->sent_length <= MOST_BYTES_PARSED_AT_ONCE && sender->unparsed == 0) {
        parse(order);
        order_send(order);
    } else {
        sender->unparsed++;
        queue_push_in_turn(&stage->hub->to_parse, &stage->parsing, order);
    }
}

void stage_watch(Stage *stage, Mailbox *mailbox, const Subscription *subscription)
{
    Order *order = order_create(ORDER_WATCH, stage, mailbox);
    order->subscription = *subscription;
    order_set_command(order, CREATE_COMMAND);
    order_send(order);
}

void stage_list_characters(Stage *stage, Mailbox *mailbox, const char *character)
{
    Order *order = order_create(ORDER_LIST, stage, mailbox);
    snprintf(order->subscription.character, NAME_SIZE, "%s", character);
    order_send(order);
}

void stage_tell_settings(Stage *stage, Mailbox *mailbox, const char *character)
{
    Order *order = order_create(ORDER_SETTINGS, stage, mailbox);
    snprintf(order->subscription.character, NAME_SIZE, "%s", character);
    order_send(order);
}
