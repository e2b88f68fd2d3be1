#include "bml/wire/wire.h"

#include <assert.h>
#include <string.h>

enum {
    MAGIC = 'G',
    PLAIN_LAYOUT = 1,
    OVERLAY_LAYOUT = 2,
    SHARE_BYTES = 2,
    ROTATION_BYTES = 5,
    COMPONENT_BITS = 12,
    COMPONENT_ZERO = 2047,
    JOINT_MASK_BYTES = (JOINT_COUNT + 7) / 8,
    LONGEST_FRAME = 1 + UINT8_MAX + 12 + JOINT_MASK_BYTES + JOINT_COUNT * ROTATION_BYTES + 1 + 2 * MOST_SHAPES,
    LONGEST_OVERLAY =
        25 + 2 * SHARE_BYTES + ROTATION_BYTES + 2 * JOINT_MASK_BYTES + JOINT_COUNT * (SHARE_BYTES + 2 * ROTATION_BYTES),
};

static_assert(MOST_SHAPES <= UINT8_MAX, "the number of shapes is one byte");

static const uint64_t PACKED_IDENTITY = 3 | (uint64_t)COMPONENT_ZERO << 2 |
                                        (uint64_t)COMPONENT_ZERO << (2 + COMPONENT_BITS) |
                                        (uint64_t)COMPONENT_ZERO << (2 + 2 * COMPONENT_BITS);

static uint8_t *put_integer(uint8_t *at, uint64_t value, int bytes)
{
    for (int i = 0; i < bytes; i++)
        at[i] = (uint8_t)(value >> 8 * i);
    return at + bytes;
}

/* Rounds to a whole number from `low` to `high`; NaN gives `low`. */
static uint32_t quantise(float value, uint32_t low, uint32_t high)
{
    return value >= (float)high ? high
           : value > (float)low ? (uint32_t)(int)(value + 0.5F)
                                : low; // NOLINT(*-roundings)
}

static uint64_t pack_rotation(const float *rotation)
{
    int largest = 3;
    for (int i = 0; i < 3; i++)
        if (fabsf(rotation[i]) > fabsf(rotation[largest]))
            largest = i;
    float scale = copysignf(COMPONENT_ZERO * GLM_SQRT2f, rotation[largest]);
    uint64_t packed = (uint64_t)largest;
    for (int kept = 0; kept < 3; kept++) {
        float component = rotation[kept + (kept >= largest)];
        uint64_t value = quantise(component * scale + COMPONENT_ZERO, 0, 2 * COMPONENT_ZERO);
        packed |= value << (2 + kept * COMPONENT_BITS);
    }
    return packed;
}

static uint8_t *put_point(uint8_t *at, const float *point)
{
    for (int axis = 0; axis < 3; axis++) {
        uint32_t bits;
        memcpy(&bits, &point[axis], sizeof bits);
        at = put_integer(at, bits, sizeof bits);
    }
    return at;
}

/* Those that are not the identity, after a mask. */
static uint8_t *put_rotations(uint8_t *at, const versor *rotations)
{
    uint8_t *mask = memset(at, 0, JOINT_MASK_BYTES);
    at += JOINT_MASK_BYTES;
    for (int joint = 0; joint < JOINT_COUNT; joint++) {
        uint64_t packed = pack_rotation(rotations[joint]);
        if (packed == PACKED_IDENTITY)
            continue;
        mask[joint / 8] |= 1U << joint % 8;
        at = put_integer(at, packed, ROTATION_BYTES);
    }
    return at;
}

static uint8_t *put_weights(uint8_t *at, const WireFrame *frame)
{
    size_t mask_bytes = ((size_t)frame->shape_count + 7) / 8;
    *at++ = (uint8_t)frame->shape_count;
    uint8_t *mask = memset(at, 0, mask_bytes);
    at += mask_bytes;
    for (int shape = 0; shape < frame->shape_count; shape++) {
        if (!(frame->weights[shape] > 0))
            continue;
        mask[shape / 8] |= 1U << shape % 8;
        *at++ = (uint8_t)quantise(frame->weights[shape] * UINT8_MAX, 0, UINT8_MAX);
    }
    return at;
}

static uint8_t *put_share(uint8_t *at, float share)
{
    return put_integer(at, quantise(share * UINT16_MAX, 0, UINT16_MAX), SHARE_BYTES);
}

static uint8_t *put_overlay(uint8_t *at, const Overlay *overlay)
{
    at = put_point(at, overlay->pose.root);
    uint8_t *mask = memset(at, 0, JOINT_MASK_BYTES);
    at += JOINT_MASK_BYTES;
    versor added[JOINT_COUNT];
    for (int joint = 0; joint < JOINT_COUNT; joint++) {
        memcpy(added[joint], overlay->added[joint].raw, sizeof added[joint]);
        if (!(overlay->weights[joint] > 0))
            continue;
        mask[joint / 8] |= 1U << joint % 8;
        at = put_share(at, overlay->weights[joint]);
        at = put_integer(at, pack_rotation(overlay->pose.rotations[joint]), ROTATION_BYTES);
    }
    at = put_rotations(at, (const versor *)added);
    at = put_share(put_share(at, overlay->head_hold), overlay->eyes_hold);
    at = put_point(put_integer(at, pack_rotation(overlay->chest.raw), ROTATION_BYTES), overlay->focus.raw);
    return put_integer(at, overlay->idle, 1);
}

static void put_header(Text *out, uint8_t layout, size_t count, double time)
{
    assert(count <= WIRE_MOST_FRAMES_IN_BATCH);
    uint64_t bits;
    memcpy(&bits, &time, sizeof bits);
    uint8_t header[12] = {MAGIC, layout};
    put_integer(put_integer(header + 2, count, 2), bits, sizeof bits);
    text_append(out, header, sizeof header);
}

void wire_batch_header(Text *out, size_t count, double time)
{
    put_header(out, PLAIN_LAYOUT, count, time);
}

void wire_overlay_batch_header(Text *out, size_t count, double time)
{
    put_header(out, OVERLAY_LAYOUT, count, time);
}

void wire_frame_binary(Text *out, const WireFrame *frame, const char *name)
{
    uint8_t bytes[LONGEST_FRAME + LONGEST_OVERLAY];
    size_t name_length = strnlen(name, UINT8_MAX);
    bytes[0] = (uint8_t)name_length;
    memcpy(bytes + 1, name, name_length);
    uint8_t *end = put_point(bytes + 1 + name_length, frame->pose.root);
    end = put_weights(put_rotations(end, frame->pose.rotations), frame);
    if (frame->has_overlay)
        end = put_overlay(end, &frame->overlay);
    text_append(out, bytes, (size_t)(end - bytes));
}
