#include "bml/wire/wire.h"

#include "bml/math/hot.h"
#include "bml/math/lanes.h"

#include <assert.h>
#include <endian.h>
#include <string.h>

enum {
    MAGIC = 'G',
    PLAIN_LAYOUT = 1,
    OVERLAY_LAYOUT = 2,
    SHARE_BYTES = 2,
    ROTATION_BYTES = 5,
    COMPONENT_BITS = 12,
    COMPONENT_ZERO = 2047,
    THIRD_SHIFT = 2 + 2 * COMPONENT_BITS,
    TWO_OF_IDENTITY = 3 | COMPONENT_ZERO << 2 | COMPONENT_ZERO << (2 + COMPONENT_BITS),
    JOINT_MASK_BYTES = (JOINT_COUNT + 7) / 8,
    LONGEST_FRAME = 1 + UINT8_MAX + 12 + JOINT_MASK_BYTES + JOINT_COUNT * ROTATION_BYTES + 1 + 2 * MOST_SHAPES,
    LONGEST_OVERLAY =
        25 + 2 * SHARE_BYTES + ROTATION_BYTES + 2 * JOINT_MASK_BYTES + JOINT_COUNT * (SHARE_BYTES + 2 * ROTATION_BYTES),
};

static_assert(MOST_SHAPES <= UINT8_MAX, "the number of shapes is one byte");

typedef uint64_t WordPair __attribute__((vector_size(16)));

/* Of each rotation, the index of its largest component and the three others, in the low bytes of a word. */
typedef struct {
    WordPair pairs[LANES / 2];
    unsigned identities; /* a bit for each */
} Packed;

static uint8_t *put_integer(uint8_t *at, uint64_t value, int bytes)
{
#pragma GCC unroll 8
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

typedef uint32_t Bits __attribute__((vector_size(16)));

/* The words of two lanes, from `first`. */
LANE_INLINE WordPair join_halves(IntLanes low, IntLanes high, int first)
{
    IntLanes a = BYTE_ORDER == LITTLE_ENDIAN ? low : high, b = BYTE_ORDER == LITTLE_ENDIAN ? high : low;
    return (WordPair)(IntLanes){a[first], b[first], a[first + 1], b[first + 1]};
}

/* Leaves out the largest component of each, and returns its index. The rest are brought within range; NaN too. */
LANE_INLINE IntLanes drop_largest(Rotations q, Points *rest)
{
    Lanes size = lanes_max(lanes_max(lanes_abs(q.x), lanes_abs(q.y)), lanes_abs(q.z));
    IntLanes up_to_z = size > lanes_abs(q.w), is_x = up_to_z & (lanes_abs(q.x) == size);
    IntLanes up_to_y = is_x | (up_to_z & (lanes_abs(q.y) == size));
    Lanes sign = lanes_select(is_x, q.x, lanes_select(up_to_y, q.y, lanes_select(up_to_z, q.z, q.w)));
    Lanes most = lanes_of(GLM_SQRT1_2f);
    *rest = (Points){lanes_within(lanes_flip(lanes_select(is_x, q.y, q.x), sign), most),
                     lanes_within(lanes_flip(lanes_select(up_to_y, q.z, q.y), sign), most),
                     lanes_within(lanes_flip(lanes_select(up_to_z, q.w, q.z), sign), most)};
    return 3 + is_x + up_to_y + up_to_z;
}

LANE_INLINE IntLanes quantise_component(Lanes value)
{
    return __builtin_convertvector(value * (COMPONENT_ZERO * GLM_SQRT2f) + (COMPONENT_ZERO + 0.5F), IntLanes);
}

LANE_INLINE Packed pack_rotations(Rotations q)
{
    IntLanes largest = {3, 3, 3, 3};
    Points rest = {q.x, q.y, q.z};
    /* Few joints turn by more than a right angle. */
    if (lanes_where((points_dot(rest, rest) < 0.5F) & (q.w > 0)) != ALL_LANES)
        largest = drop_largest(q, &rest);
    IntLanes third = quantise_component(rest.z);
    IntLanes two = largest | quantise_component(rest.x) << 2 | quantise_component(rest.y) << (2 + COMPONENT_BITS);
    IntLanes low = two | (IntLanes)((Bits)third << THIRD_SHIFT), high = third >> (32 - THIRD_SHIFT);
    return (Packed){{join_halves(low, high, 0), join_halves(low, high, 2)},
                    lanes_where((two == (int32_t)TWO_OF_IDENTITY) & (third == (int32_t)COMPONENT_ZERO))};
}

/* Writes a whole word, which is quicker than five bytes. What follows overwrites the rest. */
LANE_INLINE uint8_t *put_packed(uint8_t *at, const Packed *packed, int lane)
{
    uint64_t word = htole64(packed->pairs[lane / 2][lane % 2]);
    memcpy(at, &word, sizeof word);
    return at + ROTATION_BYTES;
}

static uint8_t *put_rotation(uint8_t *at, const float *rotation)
{
    Packed packed = pack_rotations(rotations_gather(rotation, rotation, rotation, rotation));
    return put_packed(at, &packed, 0);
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
static uint8_t *put_rotations(uint8_t *start, const versor *rotations)
{
    static const versor IDENTITY = GLM_QUAT_IDENTITY_INIT;
    static_assert(JOINT_COUNT % LANES == LANES - 1, "one identity fills the last lanes");
    uint8_t *at = start + JOINT_MASK_BYTES;
    uint64_t identities = 0;
    for (int joint = 0; joint < JOINT_COUNT; joint += LANES) {
        const versor *four = &rotations[joint];
        Packed packed =
            pack_rotations(rotations_gather(four[0], four[1], four[2], joint + 3 < JOINT_COUNT ? four[3] : IDENTITY));
        if (packed.identities == 0) {
#pragma GCC unroll 4
            for (int lane = 0; lane < LANES; lane++)
                at = put_packed(at, &packed, lane);
            continue;
        }
        identities |= (uint64_t)packed.identities << joint;
#pragma GCC unroll 4
        for (int lane = 0; lane < LANES; lane++) {
            uint8_t *after = put_packed(at, &packed, lane);
            at = (packed.identities >> lane & 1) == 0 ? after : at;
        }
    }
    put_integer(start, ~identities, JOINT_MASK_BYTES);
    return at;
}

/* Those that are driven, after a mask. */
static uint8_t *put_weights(uint8_t *at, const float *all, int count)
{
    enum { AT_ONCE = 64 };
    *at++ = (uint8_t)count;
    uint8_t *mask = at;
    at += (count + 7) / 8;
    for (int first = 0; first < count; first += AT_ONCE) {
        const float *weights = &all[first];
        int some = count - first < AT_ONCE ? count - first : AT_ONCE, shape = 0;
        int32_t bytes[AT_ONCE];
        uint64_t driven = 0;
        for (; shape + LANES <= some; shape += LANES) {
            Lanes four = lanes_load(&weights[shape]);
            IntLanes rounded = __builtin_convertvector(
                lanes_clamp(four, lanes_of(0), lanes_of(1)) * (float)UINT8_MAX + 0.5F, IntLanes);
            memcpy(&bytes[shape], &rounded, sizeof rounded);
            driven |= (uint64_t)lanes_where(four > 0) << shape;
        }
        for (; shape < some; shape++) {
            bytes[shape] = (int32_t)quantise(weights[shape] * UINT8_MAX, 0, UINT8_MAX);
            driven |= (uint64_t)(weights[shape] > 0) << shape;
        }
        for (int bit = 0; bit < some; bit += 8)
            *mask++ = (uint8_t)(driven >> bit);
        for (; driven != 0; driven &= driven - 1)
            *at++ = (uint8_t)bytes[__builtin_ctzll(driven)];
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
        at = put_rotation(at, overlay->pose.rotations[joint]);
    }
    at = put_rotations(at, (const versor *)added);
    at = put_share(put_share(at, overlay->head_hold), overlay->eyes_hold);
    at = put_point(put_rotation(at, overlay->chest.raw), overlay->focus.raw);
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

/* `overlay` may be NULL. */
HOT static void put_frame(Text *out, const char *name, const Pose *pose, const float *weights, int shape_count,
                          const Overlay *overlay)
{
    uint8_t bytes[LONGEST_FRAME + LONGEST_OVERLAY + sizeof(uint64_t)];
    size_t name_length = strnlen(name, UINT8_MAX);
    bytes[0] = (uint8_t)name_length;
    memcpy(bytes + 1, name, name_length);
    uint8_t *end = put_point(bytes + 1 + name_length, pose->root);
    end = put_weights(put_rotations(end, pose->rotations), weights, shape_count);
    if (overlay != NULL)
        end = put_overlay(end, overlay);
    text_append(out, bytes, (size_t)(end - bytes));
}

void wire_frame_binary(Text *out, const WireFrame *frame, const char *name)
{
    put_frame(out, name, &frame->pose, frame->weights, frame->shape_count, frame->has_overlay ? &frame->overlay : NULL);
}

void wire_character_binary(Text *out, const CharacterView *character, FaceSet set, bool with_overlay)
{
    float weights[MOST_SHAPES];
    Overlay overlay;
    face_weights(character->face, set, weights);
    if (with_overlay)
        scene_overlay(character, &overlay);
    put_frame(out, character->name, character->pose, weights, face_shape_count(character->face, set),
              with_overlay ? &overlay : NULL);
}
