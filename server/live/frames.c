/* A tick's frames. Each is encoded once, and shared by all who want it. */
#include "server/live/internal.h"

#include <stdlib.h>
#include <string.h>

/* Of one character, by variant. */
struct Encodings {
    unsigned wanted; /* a bit for each variant that a watcher takes in binary */
    Packet *json[VARIANT_COUNT], *binary[VARIANT_COUNT];
};

static int variant_of(const Watcher *watcher)
{
    return (int)watcher->subscription.face + (watcher->subscription.overlay ? FACE_SET_COUNT : 0);
}

static bool watches_whole_scene(const Watcher *watcher)
{
    return watcher->subscription.character[0] == '\0';
}

static bool takes_frame_of(const Watcher *watcher, int64_t tick)
{
    FrameRange due = wire_frames_due(tick, watcher->subscription.fps);
    return watcher->subscription.frames != FRAMES_NONE && due.first < due.end;
}

static Encodings *encodings_of(Frames *frames, size_t index)
{
    while (frames->encodings.count <= index)
        LIST_ADD(frames->encodings) = (Encodings){0};
    return &frames->encodings.items[index];
}

static void begin_batch(const Frames *frames, WireBatch *batch, int variant)
{
    wire_batch_begin(batch, variant % FACE_SET_COUNT, variant >= FACE_SET_COUNT, frames->time);
}

/* NULL if it has no frame. */
static Packet *batch_packet(const WireBatch *batch)
{
    return batch->count > 0 ? packet_create(&batch->bytes, true) : NULL;
}

static void encode_binary(void *context, const CharacterView *character)
{
    Frames *frames = context;
    for (unsigned left = frames->wanted_whole; left != 0; left &= left - 1)
        wire_batch_add(&frames->whole[__builtin_ctz(left)], character);
    if (character->index >= frames->encodings.count)
        return;
    Encodings *encodings = &frames->encodings.items[character->index];
    for (unsigned left = encodings->wanted; left != 0; left &= left - 1) {
        int variant = __builtin_ctz(left);
        begin_batch(frames, &frames->single, variant);
        wire_batch_add(&frames->single, character);
        encodings->binary[variant] = batch_packet(&frames->single);
    }
}

/* Inputs have acted by now, and a step itself adds and removes no character. */
static void find_wanted(LiveScene *live)
{
    Frames *frames = &live->subscribers.frames;
    int64_t tick = scene_next_tick(live->scene);
    frames->time = (double)tick / TICKS_PER_SECOND;
    frames->wanted_whole = 0;
    for (size_t i = 0; i < live->subscribers.watchers.count; i++) {
        Watcher *watcher = &live->subscribers.watchers.items[i];
        if (live->subscribers.cast_version != scene_cast_version(live->scene) || watcher->is_new) {
            const CharacterView *character = scene_character_named(live->scene, watcher->subscription.character);
            watcher->index = character != NULL ? character->index : SIZE_MAX;
            watcher->is_new = false;
        }
        if (watcher->subscription.frames != FRAMES_BINARY || !takes_frame_of(watcher, tick))
            continue;
        if (watches_whole_scene(watcher))
            frames->wanted_whole |= 1U << variant_of(watcher);
        else if (watcher->index != SIZE_MAX)
            encodings_of(frames, watcher->index)->wanted |= 1U << variant_of(watcher);
    }
    live->subscribers.cast_version = scene_cast_version(live->scene);
}

void frames_step_scene(LiveScene *live)
{
    Frames *frames = &live->subscribers.frames;
    find_wanted(live);
    for (int variant = 0; variant < VARIANT_COUNT; variant++)
        begin_batch(frames, &frames->whole[variant], variant);
    scene_step_reading(live->scene, encode_binary, frames);
}

static Packet *json_frame(Subscribers *subscribers, const CharacterView *character, int variant)
{
    Packet **packet = &encodings_of(&subscribers->frames, character->index)->json[variant];
    if (*packet == NULL) {
        WireFrame frame;
        wire_frame_capture(&frame, character, variant % FACE_SET_COUNT);
        if (variant >= FACE_SET_COUNT)
            wire_frame_capture_overlay(&frame, character);
        text_clear(&subscribers->text);
        wire_frame_json(&subscribers->text, &frame, character, variant % FACE_SET_COUNT, subscribers->frames.time);
        *packet = packet_create(&subscribers->text, false);
    }
    return *packet;
}

static void send_json(LiveScene *live, const Watcher *watcher)
{
    Frames *frames = &live->subscribers.frames;
    size_t first = watches_whole_scene(watcher) ? 0 : watcher->index;
    size_t end = watches_whole_scene(watcher) ? scene_character_count(live->scene) : first + 1;
    frames->to_post.count = 0;
    for (size_t i = first; i < end; i++) {
        const CharacterView *character = scene_character(live->scene, i);
        if (!character->frozen)
            LIST_ADD(frames->to_post) = json_frame(&live->subscribers, character, variant_of(watcher));
    }
    if (frames->to_post.count > 0)
        mailbox_post_frames(watcher->mailbox, frames->to_post.items, frames->to_post.count);
}

static void forget_encodings(Frames *frames)
{
    for (size_t i = 0; i < frames->encodings.count; i++) {
        for (int variant = 0; variant < VARIANT_COUNT; variant++) {
            packet_release(frames->encodings.items[i].json[variant]);
            packet_release(frames->encodings.items[i].binary[variant]);
        }
    }
    frames->encodings.count = 0;
}

void frames_send(LiveScene *live)
{
    Frames *frames = &live->subscribers.frames;
    Packet *whole[VARIANT_COUNT];
    for (int variant = 0; variant < VARIANT_COUNT; variant++)
        whole[variant] = batch_packet(&frames->whole[variant]);
    for (size_t i = 0; i < live->subscribers.watchers.count; i++) {
        const Watcher *watcher = &live->subscribers.watchers.items[i];
        bool has_subject = watches_whole_scene(watcher) || watcher->index != SIZE_MAX;
        if (!has_subject || !takes_frame_of(watcher, scene_next_tick(live->scene) - 1))
            continue;
        if (watcher->subscription.frames == FRAMES_JSON) {
            send_json(live, watcher);
            continue;
        }
        Packet **binary = watches_whole_scene(watcher) ? whole : encodings_of(frames, watcher->index)->binary;
        if (binary[variant_of(watcher)] != NULL)
            mailbox_post_frames(watcher->mailbox, &binary[variant_of(watcher)], 1);
    }
    for (int variant = 0; variant < VARIANT_COUNT; variant++)
        packet_release(whole[variant]);
    forget_encodings(frames);
}

bool *frames_find_watched(const LiveScene *live)
{
    size_t count = scene_character_count(live->scene);
    bool *watched = memory_zeroed(count, sizeof *watched);
    for (size_t i = 0; i < live->subscribers.watchers.count; i++) {
        const Watcher *watcher = &live->subscribers.watchers.items[i];
        if (watcher->subscription.frames == FRAMES_NONE)
            continue;
        if (watches_whole_scene(watcher))
            return memset(watched, true, count * sizeof *watched);
        if (watcher->index < count)
            watched[watcher->index] = true;
    }
    return watched;
}

void frames_free(Frames *frames)
{
    for (int variant = 0; variant < VARIANT_COUNT; variant++)
        text_free(&frames->whole[variant].bytes);
    text_free(&frames->single.bytes);
    free(frames->encodings.items);
    free(frames->to_post.items);
}
