/* Who gets which message. Each is encoded at most once in each form. */
#include "server/live/internal.h"

#include "server/export/export.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    LiveScene *live;
    const Message *message;
    Packet *json, *xml, *description[FACE_SET_COUNT];
} Delivery;

enum { WHOLE_SCENE = 0 };

static uint64_t hash_name(const char *name)
{
    return name[0] != '\0' ? random_derive(0, name) : WHOLE_SCENE;
}

static Packet *as_json(Delivery *delivery)
{
    if (delivery->json != NULL)
        return delivery->json;
    LiveScene *live = delivery->live;
    Text url = {0}, *text = &live->subscribers.text;
    if (delivery->message->type == MESSAGE_SPEECH)
        speech_url(&url, live->name, live->epoch, delivery->message->audio);
    text_clear(text);
    if (wire_message_json(text, delivery->message, url.bytes))
        delivery->json = packet_create(text, false);
    text_free(&url);
    return delivery->json;
}

static WireClock clock_of_scene(const LiveScene *live)
{
    return (WireClock){.now = (double)scene_next_tick(live->scene) / TICKS_PER_SECOND,
                       .posix_origin = clock_unix() - (clock_now() - live->origin)};
}

static Packet *as_xml(Delivery *delivery)
{
    Text *text = &delivery->live->subscribers.text;
    text_clear(text);
    if (delivery->xml == NULL && wire_message_xml(text, delivery->message, clock_of_scene(delivery->live)))
        delivery->xml = packet_create(text, false);
    return delivery->xml != NULL ? delivery->xml : as_json(delivery);
}

static Packet *as_description(Delivery *delivery, FaceSet face)
{
    if (delivery->description[face] != NULL)
        return delivery->description[face];
    const CharacterView *character = scene_character_named(delivery->live->scene, delivery->message->character);
    if (character == NULL)
        return NULL;
    Text *text = &delivery->live->subscribers.text;
    text_clear(text);
    wire_character(text, character, face);
    return delivery->description[face] = packet_create(text, false);
}

static void deliver(Delivery *delivery, Mailbox *mailbox, FaceSet face)
{
    if (mailbox->abandoned)
        return;
    Packet *packet = delivery->message->type == MESSAGE_CHARACTER ? as_description(delivery, face)
                     : mailbox->xml                               ? as_xml(delivery)
                                                                  : as_json(delivery);
    if (packet != NULL)
        mailbox_post(mailbox, packet);
}

static void delivery_free(Delivery *delivery)
{
    packet_release(delivery->json);
    packet_release(delivery->xml);
    for (int face = 0; face < FACE_SET_COUNT; face++)
        packet_release(delivery->description[face]);
}

static bool watches(const Watcher *watcher, const char *character)
{
    const char *watched = watcher->subscription.character;
    return character == NULL || watched[0] == '\0' || strcmp(watched, character) == 0;
}

/* The place of the first watcher whose hash is not lower. */
static size_t place_of(const Subscribers *subscribers, uint64_t hash)
{
    size_t low = 0, high = subscribers->watchers.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (subscribers->watchers.items[middle].name_hash < hash)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void introduce(LiveScene *live, const Watcher *watcher, const CharacterView *character)
{
    Text *text = &live->subscribers.text;
    text_clear(text);
    wire_character(text, character, watcher->subscription.face);
    mailbox_post_text(watcher->mailbox, text);
}

static void greet(LiveScene *live, const Watcher *watcher)
{
    const Subscription *subscription = &watcher->subscription;
    Text *text = &live->subscribers.text;
    text_clear(text);
    wire_hello(text, live->name, live->epoch, subscription->fps,
               (double)scene_next_tick(live->scene) / TICKS_PER_SECOND);
    mailbox_post_text(watcher->mailbox, text);
    const CharacterView *own = scene_character_named(live->scene, subscription->character);
    if (own != NULL)
        introduce(live, watcher, own);
    for (size_t i = 0; i < scene_character_count(live->scene) && subscription->character[0] == '\0'; i++)
        introduce(live, watcher, scene_character(live->scene, i));
}

void subscribers_add_watcher(LiveScene *live, Mailbox *mailbox, const Subscription *subscription)
{
    Subscribers *subscribers = &live->subscribers;
    Watcher watcher = {mailbox_retain(mailbox), *subscription, hash_name(subscription->character), .is_new = true};
    size_t place = place_of(subscribers, watcher.name_hash), later = subscribers->watchers.count - place;
    LIST_ADD(subscribers->watchers) = watcher;
    memmove(&subscribers->watchers.items[place + 1], &subscribers->watchers.items[place], later * sizeof watcher);
    subscribers->watchers.items[place] = watcher;
    greet(live, &watcher);
    MessageList missed = scene_catch_up(live->scene);
    for (size_t i = 0; i < missed.count; i++) {
        Delivery delivery = {.live = live, .message = &missed.items[i]};
        if (watches(&watcher, missed.items[i].character))
            deliver(&delivery, mailbox, subscription->face);
        delivery_free(&delivery);
    }
}

void subscribers_add_sender(LiveScene *live, Mailbox *mailbox, uint64_t request)
{
    LIST_ADD(live->subscribers.senders) = (Sender){request, mailbox_retain(mailbox)};
}

static int compare_request(const void *request, const void *sender)
{
    uint64_t a = *(const uint64_t *)request, b = ((const Sender *)sender)->request;
    return (a > b) - (a < b);
}

static Sender *find_sender(Subscribers *subscribers, uint64_t request)
{
    if (subscribers->senders.count == 0)
        return NULL;
    Sender *sender =
        bsearch(&request, subscribers->senders.items, subscribers->senders.count, sizeof *sender, compare_request);
    return sender != NULL && sender->mailbox != NULL ? sender : NULL;
}

static void mark_request(LiveScene *live, Sender *sender, const Message *message)
{
    bool finished = message->type == MESSAGE_FINISHED;
    mailbox_post_mark(sender->mailbox, finished ? ENVELOPE_FINISHED : ENVELOPE_ANSWERED, message->refused);
    if (!finished)
        return;
    mailbox_release(sender->mailbox);
    sender->mailbox = NULL;
    live->subscribers.finished_senders++;
    live->runtime->counters.refused_inputs += message->refused;
}

/* A warning that concerns no character is the refusal of an input. */
static bool is_for_sender_alone(const Message *message)
{
    return message->type == MESSAGE_PONG || message->type == MESSAGE_PERFORMANCE ||
           (message->type == MESSAGE_FEEDBACK && message->character == NULL);
}

/* To those whose hash lies from `least` to `most`, but for the sender. */
static void deliver_to_watchers(Delivery *delivery, uint64_t least, uint64_t most, const Sender *sender)
{
    const Subscribers *subscribers = &delivery->live->subscribers;
    for (size_t i = place_of(subscribers, least); i < subscribers->watchers.count; i++) {
        const Watcher *watcher = &subscribers->watchers.items[i];
        if (watcher->name_hash > most)
            return;
        if (watches(watcher, delivery->message->character) && (sender == NULL || sender->mailbox != watcher->mailbox))
            deliver(delivery, watcher->mailbox, watcher->subscription.face);
    }
}

static void broadcast(Delivery *delivery, const Sender *sender)
{
    const char *character = delivery->message->character;
    if (character == NULL) {
        deliver_to_watchers(delivery, 0, UINT64_MAX, sender);
        return;
    }
    uint64_t hash = hash_name(character);
    deliver_to_watchers(delivery, WHOLE_SCENE, WHOLE_SCENE, sender);
    if (hash != WHOLE_SCENE)
        deliver_to_watchers(delivery, hash, hash, sender);
}

static void send_message(LiveScene *live, const Message *message)
{
    Subscribers *subscribers = &live->subscribers;
    Sender *sender = message->type != MESSAGE_CHARACTER ? find_sender(subscribers, message->request) : NULL;
    if (message->type == MESSAGE_ANSWERED || message->type == MESSAGE_FINISHED) {
        if (sender != NULL)
            mark_request(live, sender, message);
        return;
    }
    Delivery delivery = {.live = live, .message = message};
    if (sender != NULL)
        deliver(&delivery, sender->mailbox, FACE_SET_ARKIT);
    if (!is_for_sender_alone(message))
        broadcast(&delivery, sender);
    delivery_free(&delivery);
}

static void forget_the_departed(Subscribers *subscribers)
{
    size_t staying = 0;
    for (size_t i = 0; i < subscribers->watchers.count; i++) {
        if (subscribers->watchers.items[i].mailbox->abandoned)
            mailbox_release(subscribers->watchers.items[i].mailbox);
        else if (staying++ != i)
            subscribers->watchers.items[staying - 1] = subscribers->watchers.items[i];
    }
    subscribers->watchers.count = staying;
    if (2 * subscribers->finished_senders <= subscribers->senders.count)
        return;
    size_t kept = 0;
    for (size_t i = 0; i < subscribers->senders.count; i++)
        if (subscribers->senders.items[i].mailbox != NULL)
            subscribers->senders.items[kept++] = subscribers->senders.items[i];
    subscribers->senders.count = kept;
    subscribers->finished_senders = 0;
}

void subscribers_send_messages(LiveScene *live)
{
    forget_the_departed(&live->subscribers);
    MessageList messages = scene_messages(live->scene);
    for (size_t i = 0; i < messages.count; i++)
        send_message(live, &messages.items[i]);
}

void subscribers_dismiss_watchers(LiveScene *live)
{
    for (size_t i = 0; i < live->subscribers.watchers.count; i++)
        mailbox_post_mark(live->subscribers.watchers.items[i].mailbox, ENVELOPE_CLOSED, false);
}

void subscribers_free(Subscribers *subscribers)
{
    for (size_t i = 0; i < subscribers->watchers.count; i++)
        mailbox_release(subscribers->watchers.items[i].mailbox);
    for (size_t i = 0; i < subscribers->senders.count; i++)
        mailbox_release(subscribers->senders.items[i].mailbox);
    free(subscribers->watchers.items);
    free(subscribers->senders.items);
    frames_free(&subscribers->frames);
    text_free(&subscribers->text);
    *subscribers = (Subscribers){0};
}
