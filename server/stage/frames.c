/* A tick's frames. Each is encoded when the first watcher wants it, and shared with the others. */
#include "server/stage/backstage.h"

#include "bml/wire/wire.h"

#include <string.h>

/* Each face set, and then each again with the overlay. */
enum { VARIANT_COUNT = 2 * FACE_SET_COUNT };

/* Of one character, by variant. */
struct Encodings {
    Packet *json[VARIANT_COUNT], *binary[VARIANT_COUNT];
};

typedef struct {
    Audience *audience;
    const Scene *scene;
    size_t character_count;
    double time;
    Packet *whole_scene[VARIANT_COUNT];
} Tick;

static void capture(WireFrame *frame, const CharacterView *character, int variant)
{
    wire_frame_capture(frame, character, variant % FACE_SET_COUNT);
    if (variant >= FACE_SET_COUNT)
        wire_frame_capture_overlay(frame, character);
}

static Encodings *encodings_of(Tick *tick, size_t index)
{
    Audience *audience = tick->audience;
    while (audience->encodings.count <= index)
        LIST_ADD(audience->encodings) = (Encodings){0};
    return &audience->encodings.items[index];
}

static Packet *json_frame(Tick *tick, size_t index, int variant)
{
    Packet **packet = &encodings_of(tick, index)->json[variant];
    if (*packet == NULL) {
        const CharacterView *character = scene_character(tick->scene, index);
        WireFrame frame;
        capture(&frame, character, variant);
        text_clear(&tick->audience->text);
        wire_frame_json(&tick->audience->text, &frame, character, variant % FACE_SET_COUNT, tick->time);
        *packet = packet_create(&tick->audience->text, false);
    }
    return *packet;
}

/* NULL if all of these characters are frozen. */
static Packet *binary_batch(Tick *tick, size_t first, size_t end, int variant)
{
    Text *text = &tick->audience->text;
    text_clear(text);
    size_t count =
        wire_batch(text, tick->scene, first, end, variant % FACE_SET_COUNT, variant >= FACE_SET_COUNT, tick->time);
    return count > 0 ? packet_create(text, true) : NULL;
}

static void send_to(Tick *tick, const Watcher *watcher)
{
    Audience *audience = tick->audience;
    int variant = (int)watcher->subscription.face + (watcher->subscription.overlay ? FACE_SET_COUNT : 0);
    bool whole_scene = watcher->subscription.character[0] == '\0';
    if (!whole_scene && watcher->index == SIZE_MAX)
        return;
    size_t first = whole_scene ? 0 : watcher->index, end = whole_scene ? tick->character_count : first + 1;
    audience->frames.count = 0;
    if (watcher->subscription.frames == FRAMES_JSON) {
        for (size_t i = first; i < end; i++)
            if (!scene_character(tick->scene, i)->frozen)
                LIST_ADD(audience->frames) = json_frame(tick, i, variant);
    } else {
        Packet **batch = whole_scene ? &tick->whole_scene[variant] : &encodings_of(tick, first)->binary[variant];
        if (*batch == NULL)
            *batch = binary_batch(tick, first, end, variant);
        if (*batch != NULL)
            LIST_ADD(audience->frames) = *batch;
    }
    if (audience->frames.count > 0)
        mailbox_post_frames(watcher->mailbox, audience->frames.items, audience->frames.count);
}

static void find_character(const Tick *tick, Watcher *watcher)
{
    const char *name = watcher->subscription.character;
    if (watcher->index < tick->character_count && strcmp(scene_character(tick->scene, watcher->index)->name, name) == 0)
        return;
    watcher->index = SIZE_MAX;
    for (size_t i = 0; i < tick->character_count && watcher->index == SIZE_MAX && name[0] != '\0'; i++)
        if (strcmp(scene_character(tick->scene, i)->name, name) == 0)
            watcher->index = i;
}

static void forget_encodings(Tick *tick)
{
    Audience *audience = tick->audience;
    for (int variant = 0; variant < VARIANT_COUNT; variant++)
        packet_release(tick->whole_scene[variant]);
    for (size_t i = 0; i < audience->encodings.count; i++) {
        for (int variant = 0; variant < VARIANT_COUNT; variant++) {
            packet_release(audience->encodings.items[i].json[variant]);
            packet_release(audience->encodings.items[i].binary[variant]);
        }
    }
    audience->encodings.count = 0;
}

void audience_send_frames(Stage *stage)
{
    Audience *audience = &stage->audience;
    int64_t number = scene_next_tick(stage->scene) - 1;
    Tick tick = {audience, stage->scene, scene_character_count(stage->scene),
                 .time = (double)number / TICKS_PER_SECOND};
    for (size_t i = 0; i < audience->watchers.count; i++) {
        Watcher *watcher = &audience->watchers.items[i];
        if (watcher->subscription.frames == FRAMES_NONE)
            continue;
        if (audience->indices_are_stale)
            find_character(&tick, watcher);
        FrameRange due = wire_frames_due(number, watcher->subscription.fps);
        if (due.first == due.end)
            continue;
        send_to(&tick, watcher);
    }
    audience->indices_are_stale = false;
    forget_encodings(&tick);
}

bool *audience_find_watched(const Stage *stage)
{
    size_t count = scene_character_count(stage->scene);
    bool *watched = memory_zeroed(count, sizeof *watched);
    for (size_t i = 0; i < stage->audience.watchers.count; i++) {
        const Watcher *watcher = &stage->audience.watchers.items[i];
        if (watcher->subscription.frames == FRAMES_NONE)
            continue;
        if (watcher->subscription.character[0] == '\0')
            return memset(watched, true, count * sizeof *watched);
        if (watcher->index < count)
            watched[watcher->index] = true;
    }
    return watched;
}
