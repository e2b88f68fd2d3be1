/* From a client's bytes to an order for a scene thread. */
#include "server/stage/backstage.h"

#include <stdlib.h>
#include <string.h>

/* An input up to this size takes less time to parse than to hand to another thread and back. */
enum { MOST_BYTES_PARSED_AT_ONCE = 2048 };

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
    return !order->problem.found;
}

static void parse(Order *order)
{
    if (order->form != INPUT_ANY && !rewrite_as_say(order))
        return;
    RawInput raw = order_raw_input(order);
    order->input = input_parse(order->stage->hub->setup.settings->engine, raw.bytes, raw.length, raw.character,
                               raw.known_utf8, &order->problem);
}

void order_set_command(Order *order, const char *command)
{
    text_put(&order->bytes, command);
    order->known_utf8 = true;
    parse(order);
}

void *parser_main(void *argument)
{
    Hub *hub = argument;
    for (Order *order; (order = queue_wait(&hub->to_parse)) != NULL;) {
        if (!hub->closing)
            parse(order);
        Mailbox *sender = mailbox_retain(order->mailbox);
        order_send(order);
        sender->unparsed--;
        mailbox_release(sender);
    }
    return NULL;
}

void stage_submit(Stage *stage, Mailbox *sender, const RawInput *input, InputForm form)
{
    Order *order = order_create(ORDER_INPUT, stage, sender);
    text_append(&order->bytes, input->bytes, input->length);
    snprintf(order->subscription.character, NAME_SIZE, "%s", input->character != NULL ? input->character : "");
    order->known_utf8 = input->known_utf8;
    order->form = form;
    order->sent_length = input->length;
    mailbox_input_sent(sender, input->length);
    stage->unplayed_inputs++;
    if (input->length <= MOST_BYTES_PARSED_AT_ONCE && sender->unparsed == 0) {
        parse(order);
        order_send(order);
    } else {
        sender->unparsed++;
        queue_push(&stage->hub->to_parse, order);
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
