/* The binary frames of many characters, as one message. */
#include "bml/wire/wire.h"

/* Where the header has the number of frames. */
enum { COUNT_AT = 2 };

void wire_batch_begin(WireBatch *batch, FaceSet set, bool overlay, double time)
{
    text_clear(&batch->bytes);
    *batch = (WireBatch){.bytes = batch->bytes, .set = set, .overlay = overlay, .time = time};
}

void wire_batch_add(WireBatch *batch, const CharacterView *character)
{
    if (character->frozen || batch->count == WIRE_MOST_FRAMES_IN_BATCH)
        return;
    if (batch->count++ == 0)
        (batch->overlay ? wire_overlay_batch_header : wire_batch_header)(&batch->bytes, 0, batch->time);
    wire_character_binary(&batch->bytes, character, batch->set, batch->overlay);
    batch->bytes.bytes[COUNT_AT] = (char)(batch->count & UINT8_MAX);
    batch->bytes.bytes[COUNT_AT + 1] = (char)(batch->count >> 8);
}
