/* Binary frames. The engine only writes them, so the input is a pose and weights of any bits at all, and what is
 * written for them is read back as docs/protocol.md says. frames.test.js gives damaged ones to the client's reader. */
#include "tests/fuzz/trial.h"

enum { HEADER_BYTES = 12, ROTATION_BYTES = 5 };

static const double MOST_DEGREES_OFF = 0.1;

typedef struct {
    const uint8_t *at, *end;
} Bytes;

/* Zeroes follow the end of the input. */
static void fill(Bytes *input, void *out, size_t size)
{
    size_t left = (size_t)(input->end - input->at), length = size < left ? size : left;
    memcpy(memset(out, 0, size), input->at, length);
    input->at += length;
}

static const uint8_t *take(Bytes *message, size_t size)
{
    require(size <= (size_t)(message->end - message->at), "the frame is cut short");
    return (message->at += size) - size;
}

static bool is_set(const uint8_t *mask, int bit)
{
    return mask[bit / 8] >> bit % 8 & 1;
}

/* Makes a rotation of the four numbers, unless they have no direction. */
static bool normalise(float *q)
{
    double length = hypot(hypot((double)q[0], (double)q[1]), hypot((double)q[2], (double)q[3]));
    if (!isfinite(length) || length == 0)
        return false;
    for (int i = 0; i < 4; i++)
        q[i] = (float)(q[i] / length);
    return true;
}

static void read_rotation(Bytes *message, double *q)
{
    uint64_t packed = 0;
    memcpy(&packed, take(message, ROTATION_BYTES), ROTATION_BYTES);
    require(packed >> 38 == 0, "a rotation's spare bits are set");
    int largest = (int)(packed & 3);
    double rest = 1;
    for (int kept = 0; kept < 3; kept++) {
        double value = ((double)(packed >> (2 + 12 * kept) & 0xFFF) - 2047) / 2047 / M_SQRT2;
        q[kept + (kept >= largest)] = value;
        rest -= value * value;
    }
    q[largest] = sqrt(fmax(rest, 0));
}

static void check_rotations(Bytes *message, const Pose *pose, const bool *is_rotation)
{
    const uint8_t *mask = take(message, (JOINT_COUNT + 7) / 8);
    for (int joint = 0; joint < JOINT_COUNT; joint++) {
        double q[4] = {0, 0, 0, 1}, dot = 0, square = 0;
        if (is_set(mask, joint))
            read_rotation(message, q);
        for (int i = 0; i < 4; i++) {
            dot += q[i] * pose->rotations[joint][i];
            square += (double)pose->rotations[joint][i] * pose->rotations[joint][i];
        }
        double degrees = 2 * acos(fmin(fabs(dot) / sqrt(square), 1)) * 180 / M_PI;
        require(!is_rotation[joint] || degrees < MOST_DEGREES_OFF, "%s is %g degrees off", joint_name(joint), degrees);
    }
}

static void check_weights(Bytes *message, const WireFrame *frame)
{
    require(*take(message, 1) == frame->shape_count, "the number of shapes is wrong");
    const uint8_t *mask = take(message, ((size_t)frame->shape_count + 7) / 8);
    for (int shape = 0; shape < frame->shape_count; shape++) {
        float weight = frame->weights[shape];
        require(is_set(mask, shape) == (weight > 0), "shape %d of weight %g has the wrong bit", shape, weight);
        if (weight > 0)
            require(fabsf((float)*take(message, 1) - fminf(weight, 1) * 255) < 0.51F, "shape %d is off", shape);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    Bytes input = {data, data + size};
    uint8_t shape_count;
    char name[65] = {0};
    WireFrame frame = {0};
    bool is_rotation[JOINT_COUNT];
    fill(&input, &shape_count, 1);
    fill(&input, name, sizeof name - 1);
    fill(&input, frame.pose.rotations, sizeof frame.pose.rotations);
    fill(&input, frame.pose.root, sizeof frame.pose.root);
    fill(&input, frame.weights, sizeof frame.weights);
    frame.shape_count = shape_count % (MOST_SHAPES + 1);
    for (int joint = 0; joint < JOINT_COUNT; joint++)
        is_rotation[joint] = normalise(frame.pose.rotations[joint]);

    Text out = {0};
    wire_batch_header(&out, 1, 0);
    wire_frame_binary(&out, &frame, name);
    Bytes message = {(const uint8_t *)out.bytes, (const uint8_t *)out.bytes + out.length};
    require(memcmp(take(&message, HEADER_BYTES), "G\1\1\0", 4) == 0, "the header is wrong");
    size_t name_length = *take(&message, 1);
    require(name_length == strlen(name) && memcmp(take(&message, name_length), name, name_length) == 0, "wrong name");
    require(memcmp(take(&message, sizeof frame.pose.root), (const void *)frame.pose.root, sizeof frame.pose.root) == 0,
            "wrong root");
    check_rotations(&message, &frame.pose, is_rotation);
    check_weights(&message, &frame);
    require(message.at == message.end, "bytes follow the frame");

    /* The longest layout, for the sanitizer to watch. */
    frame.has_overlay = true;
    frame.overlay.pose = frame.pose;
    fill(&input, frame.overlay.weights, sizeof frame.overlay.weights);
    fill(&input, frame.overlay.added, sizeof frame.overlay.added);
    wire_frame_binary(&out, &frame, name);
    text_free(&out);
    return 0;
}
