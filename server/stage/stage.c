/* One live scene, on its scene thread. All that enters the engine passes the recorder here, with its tick. */
#include "server/stage/backstage.h"

#include <stdlib.h>
#include <string.h>

/* How long interrupted blocks get to end when the scene closes. */
enum { CLOSING_TICKS = 2 * TICKS_PER_SECOND };

void stage_release(Stage *stage)
{
    if (--stage->references > 0)
        return;
    uploads_forget_scene(stage->hub->avatars, stage);
    uploads_forget_scene(stage->hub->sounds, stage);
    stage_free_settings(stage);
    free(stage);
}

void stage_open(Stage *stage, double origin)
{
    const HubSetup *setup = &stage->hub->setup;
    stage->references++;
    stage->scene = scene_create(stage->settings->engine, setup->seed, false);
    stage->origin = origin;
    recorder_scene_began(setup->recorder, stage->name, stage->epoch, stage->settings->generation);
}

static void stage_end(Stage *stage)
{
    recorder_scene_ended(stage->hub->setup.recorder, stage->epoch, scene_next_tick(stage->scene));
    audience_free(&stage->audience);
    scene_destroy(stage->scene);
    stage->scene = NULL;
    stage->ended = true;
    stage_release(stage);
}

static void put_flag(Text *out, const char *name, bool value)
{
    text_printf(out, ",\"%s\":%s", name, value ? "true" : "false");
}

static void list_characters(const Scene *scene, const char *wanted, Mailbox *mailbox)
{
    Text list = {0};
    text_put(&list, "[");
    for (size_t i = 0; i < scene_character_count(scene); i++) {
        const CharacterView *character = scene_character(scene, i);
        if (wanted[0] != '\0' && strcmp(wanted, character->name) != 0)
            continue;
        text_put(&list, list.length > 1 ? ",\n{\"name\":" : "{\"name\":");
        text_json_string(&list, character->name);
        text_printf(&list, ",\"state\":\"%s\",\"blocks\":%zu", character->state, character->block_count);
        put_flag(&list, "speaking", character->speaking);
        put_flag(&list, "paused", character->paused);
        put_flag(&list, "frozen", character->frozen);
        text_put(&list, "}");
    }
    text_put(&list, "]\n");
    mailbox_post_text(mailbox, &list);
    mailbox_post_mark(mailbox, LETTER_FINISHED, false);
    text_free(&list);
}

static void tell_settings(const Stage *stage, const char *character, Mailbox *mailbox)
{
    Text settings = {0};
    config_print_settings(stage->settings->engine, stage->scene, character, &settings);
    mailbox_post_text(mailbox, &settings);
    mailbox_post_mark(mailbox, LETTER_FINISHED, false);
    text_free(&settings);
}

void stage_report(const Order *order)
{
    Stage *stage = order->stage;
    if (stage->scene != NULL && order->kind == ORDER_WATCH)
        audience_add_watcher(stage, order->mailbox, &order->subscription);
    else if (stage->scene != NULL && order->kind == ORDER_LIST)
        list_characters(stage->scene, order->subscription.character, order->mailbox);
    else if (order->kind == ORDER_SETTINGS)
        tell_settings(stage, order->subscription.character, order->mailbox);
}

static void hand_out_jobs(Stage *stage)
{
    for (Job *job; (job = scene_take_job(stage->scene)) != NULL;)
        crew_give_job(stage, job);
}

static void take_input(Stage *stage, Order *order)
{
    RawInput raw = order_raw_input(order);
    stage->hub->counters.inputs++;
    if (raw.bytes != NULL)
        recorder_input(stage->hub->setup.recorder, stage->epoch, scene_next_tick(stage->scene), &raw);
    if (order->input == NULL) {
        if (order->mailbox != NULL)
            mailbox_refuse(order->mailbox, &order->problem, raw.character);
        return;
    }
    stage->last_request++;
    if (order->mailbox != NULL)
        audience_add_sender(stage, order->mailbox, stage->last_request);
    scene_submit(stage->scene, order->input, stage->last_request);
    order->input = NULL;
    if (order->avatar != NULL) /* Before the order lets go of it. */
        stage_note_avatar(stage, order->subscription.character);
}

static void take_job(Stage *stage, Order *order)
{
    recorder_job(stage->hub->setup.recorder, stage->epoch, scene_next_tick(stage->scene), &order->result);
    scene_finish_job(stage->scene, order->job);
    order->job = NULL;
}

static void take_own_command(Stage *stage, const char *character, const char *command)
{
    Order *order = order_create(ORDER_INPUT, stage, NULL);
    snprintf(order->subscription.character, NAME_SIZE, "%s", character);
    order_set_command(order, command);
    take_input(stage, order);
    order_free(order);
}

/* Who is watched enters the scene as an input, so that a replay freezes at the same ticks. */
static void report_watchers(Stage *stage)
{
    bool *watched = NULL;
    for (size_t i = 0; i < scene_character_count(stage->scene); i++) {
        const CharacterView *character = scene_character(stage->scene, i);
        if (!character->minds_watchers)
            continue;
        watched = watched != NULL ? watched : frames_find_watched(stage);
        if (watched[i] == character->unwatched)
            take_own_command(stage, character->name,
                             watched[i] ? "{\"type\":\"watched\",\"watched\":true}"
                                        : "{\"type\":\"watched\",\"watched\":false}");
    }
    free(watched);
}

static void interrupt_all(Stage *stage)
{
    for (size_t i = 0; i < scene_character_count(stage->scene); i++) {
        const CharacterView *character = scene_character(stage->scene, i);
        if (character->block_count > 0)
            take_own_command(stage, character->name, "{\"type\":\"interrupt\"}");
    }
}

void stage_obey(Order *order)
{
    Stage *stage = order->stage;
    if (order->kind == ORDER_INPUT) {
        if (order->mailbox != NULL)
            mailbox_input_taken(order->mailbox, order->sent_length);
        stage->inputs_this_tick++;
    }
    if (stage->scene == NULL)
        return;
    bool names_character = order->subscription.character[0] != '\0';
    bool creates = order->kind == ORDER_WATCH && (names_character || scene_character_count(stage->scene) == 0);
    if ((order->kind == ORDER_INPUT || creates) && !stage->hub->closing)
        take_input(stage, order);
    else if (order->kind == ORDER_JOB)
        take_job(stage, order);
    else if (order->kind == ORDER_CLOSE)
        stage->closing_tick = scene_next_tick(stage->scene) + CLOSING_TICKS;
    hand_out_jobs(stage);
}

static void follow_messages(Stage *stage)
{
    Playback *playback = stage->hub->setup.playback;
    MessageList messages = scene_messages(stage->scene);
    for (size_t i = 0; i < messages.count; i++) {
        const Message *message = &messages.items[i];
        if (message->type == MESSAGE_SPEECH && message->utterance != NULL)
            clips_keep(stage->hub, stage, message);
        if (message->type == MESSAGE_CHARACTER || message->type == MESSAGE_REMOVED)
            stage_note_avatar(stage, message->character);
        if (playback != NULL && message->type != MESSAGE_FEEDBACK)
            playback_follow(playback, stage->epoch, stage->origin, message);
    }
}

bool stage_step(Stage *stage)
{
    frames_step_scene(stage);
    follow_messages(stage); /* The sound must be there before anyone learns its URL. */
    audience_send_messages(stage);
    frames_send(stage);
    if (stage->closing_tick == 0)
        report_watchers(stage);
    hand_out_jobs(stage);

    stage->character_count = scene_character_count(stage->scene);
    bool playing = scene_is_playing(stage->scene);
    if (playing || stage->inputs_this_tick > 0)
        stage->last_played = clock_now();
    stage->playing = playing;
    stage->unplayed_inputs -= stage->inputs_this_tick;
    stage->inputs_this_tick = 0;

    int64_t ticks_left = stage->closing_tick - scene_next_tick(stage->scene);
    if (stage->closing_tick == 0)
        return true;
    if (!scene_is_busy(stage->scene) || ticks_left <= 0) {
        stage_end(stage);
        return false;
    }
    if (ticks_left == CLOSING_TICKS - 1) { /* After a step, so that the last inputs have become blocks. */
        interrupt_all(stage);
        hand_out_jobs(stage);
    }
    return true;
}
