/* The binary frames of many characters, as one message. */
#include "bml/wire/wire.h"

#include "bml/face/foresight.h"
#include "bml/rig/prefetch.h"

/* Characters ahead: encoding one takes less time than fetching one from memory. */
enum { VIEWS_AHEAD = 8, FRAMES_AHEAD = 3 };

/* Where the header has the number of frames. */
enum { COUNT_AT = 2 };

/* It looks past the end of a batch, since the next one is likely to start there. */
static void foresee(const Scene *scene, size_t index, FaceSet set)
{
    size_t end = scene_character_count(scene);
    if (index + VIEWS_AHEAD < end)
        prefetch(scene_character(scene, index + VIEWS_AHEAD), sizeof(CharacterView));
    const CharacterView *soon = index + FRAMES_AHEAD < end ? scene_character(scene, index + FRAMES_AHEAD) : NULL;
    if (soon == NULL || soon->frozen)
        return;
    prefetch(soon->name, 1);
    prefetch(soon->pose, sizeof *soon->pose);
    face_prefetch_weights(soon->face, set);
}

size_t wire_batch(Text *out, const Scene *scene, size_t first, size_t end, FaceSet set, bool overlay, double time)
{
    size_t start = out->length, count = 0;
    void (*write_header)(Text *, size_t, double) = overlay ? wire_overlay_batch_header : wire_batch_header;
    for (size_t i = first; i < end && count < WIRE_MOST_FRAMES_IN_BATCH; i++) {
        foresee(scene, i, set);
        const CharacterView *character = scene_character(scene, i);
        if (character->frozen)
            continue;
        if (count++ == 0)
            write_header(out, 1, time);
        WireFrame frame;
        wire_frame_capture(&frame, character, set);
        if (overlay)
            wire_frame_capture_overlay(&frame, character);
        wire_frame_binary(out, &frame, character->name);
    }
    if (count > 1) {
        out->bytes[start + COUNT_AT] = (char)(count & UINT8_MAX);
        out->bytes[start + COUNT_AT + 1] = (char)(count >> 8);
    }
    return count;
}
