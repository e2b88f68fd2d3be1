/* Biovision Hierarchy: a tree of joints, then a row of numbers for each frame. */
#include "bml/assets/clip/take.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { MOST_CHANNELS = 9, LONGEST_WORD = 127, MOST_FRAMES = 1000000 };

static const char *const CHANNEL_NAMES[MOST_CHANNELS] = {
    "Xposition", "Yposition", "Zposition", "Xrotation", "Yrotation", "Zrotation", "Xscale", "Yscale", "Zscale"};

typedef struct {
    int count, kinds[MOST_CHANNELS];
    float *positions, *rotations;
} Channels;

typedef struct {
    const char *at, *end;
    int line;
    char word[LONGEST_WORD + 1]; /* empty at the end of the file */
    Take *take;
    Channels *channels; /* for each node */
    size_t row_width;
    Problem *problem;
} Reader;

static bool is_space(char c)
{
    return isspace((unsigned char)c) || c == '\x1a'; /* DOS ended its files so. */
}

static bool stands_alone(char c)
{
    return c == '{' || c == '}';
}

static void skip_space(Reader *reader)
{
    for (; reader->at < reader->end && is_space(*reader->at); reader->at++)
        reader->line +=
            *reader->at == '\n' || (*reader->at == '\r' && (reader->at + 1 == reader->end || reader->at[1] != '\n'));
}

static void keep_word(Reader *reader, const char *start, const char *end)
{
    size_t length = 0;
    for (; start < end && length < LONGEST_WORD; start++)
        reader->word[length++] = *start == '\0' ? '?' : *start;
    reader->word[length] = '\0';
}

static void next_word(Reader *reader)
{
    skip_space(reader);
    const char *start = reader->at;
    while (reader->at < reader->end && !is_space(*reader->at) && (reader->at == start || !stands_alone(*reader->at))) {
        char c = *reader->at++;
        if (c == ':' || stands_alone(c))
            break;
    }
    keep_word(reader, start, reader->at);
}

/* A name may hold spaces. */
static const char *read_name(Reader *reader)
{
    while (reader->at < reader->end && (*reader->at == ' ' || *reader->at == '\t'))
        reader->at++;
    const char *start = reader->at, *end = start;
    while (reader->at < reader->end && *reader->at != '\n' && *reader->at != '\r' && *reader->at != '{')
        if (!is_space(*reader->at++))
            end = reader->at;
    keep_word(reader, start, end);
    return arena_string(&reader->take->arena, reader->word);
}

static bool is_word(const Reader *reader, const char *word)
{
    return strcasecmp(reader->word, word) == 0;
}

static bool fail_expecting(Reader *reader, const char *expected)
{
    if (reader->word[0] == '\0')
        return problem_set(reader->problem, reader->line, "expected %s, but the file ends", expected);
    for (char *c = reader->word; *c != '\0'; c++)
        *c = isprint((unsigned char)*c) ? *c : '?';
    return problem_set(reader->problem, reader->line, "expected %s, not \"%.32s\"", expected, reader->word);
}

static bool expect(Reader *reader, const char *word)
{
    next_word(reader);
    return is_word(reader, word) || fail_expecting(reader, word);
}

static bool read_number(Reader *reader, double low, double high, const char *what, double *number)
{
    char *end;
    next_word(reader);
    *number = strtod(reader->word, &end);
    return (end != reader->word && *end == '\0' && *number >= low && *number <= high) || fail_expecting(reader, what);
}

static bool read_value(Reader *reader, float *value)
{
    double number;
    if (!read_number(reader, -LARGEST_VALUE, LARGEST_VALUE, "a number", &number))
        return false;
    *value = (float)number;
    return true;
}

static bool read_channels(Reader *reader, Channels *channels)
{
    double count;
    if (!read_number(reader, 0, MOST_CHANNELS, "a count of channels from 0 to 9", &count))
        return false;
    for (; channels->count < (int)count; channels->count++) {
        int *kind = &channels->kinds[channels->count];
        next_word(reader);
        while (*kind < MOST_CHANNELS && !is_word(reader, CHANNEL_NAMES[*kind]))
            ++*kind;
        if (*kind == MOST_CHANNELS)
            return fail_expecting(reader, "a channel, such as Xposition or Zrotation");
    }
    reader->row_width += (size_t)channels->count;
    return true;
}

static bool read_joint(Reader *reader, int parent, int depth)
{
    Take *take = reader->take;
    if (take->node_count == MOST_NODES || depth == DEEPEST_NODE)
        return problem_set(reader->problem, reader->line, "the skeleton is past the limit of %d joints, %d deep",
                           MOST_NODES, DEEPEST_NODE);
    int index = take->node_count++;
    TakeNode *node = &take->nodes[index];
    *node = (TakeNode){.parent = parent, .is_tip = is_word(reader, "End")};
    node->rest = (Transform){.scale = GLMS_VEC3_ONE_INIT, .rotation = GLMS_QUAT_IDENTITY_INIT};
    node->name = read_name(reader);
    float *offset = node->rest.position.raw;
    if (!expect(reader, "{") || !expect(reader, "OFFSET") || !read_value(reader, &offset[0]) ||
        !read_value(reader, &offset[1]) || !read_value(reader, &offset[2]))
        return false;
    next_word(reader);
    if (is_word(reader, "CHANNELS")) {
        if (!read_channels(reader, &reader->channels[index]))
            return false;
        next_word(reader);
    }
    for (; is_word(reader, "JOINT") || is_word(reader, "End"); next_word(reader))
        if (!read_joint(reader, index, depth + 1))
            return false;
    return is_word(reader, "}") || fail_expecting(reader, "JOINT, End Site or }");
}

static bool read_hierarchy(Reader *reader)
{
    const char *start = reader->at;
    next_word(reader);
    if (!is_word(reader, "HIERARCHY")) {
        problem_set(reader->problem, 0, "this is not a BVH, glTF or VRMA file");
        return problem_name_file_kind(reader->problem, start, (size_t)(reader->end - start));
    }
    if (!expect(reader, "ROOT"))
        return false;
    for (; is_word(reader, "ROOT"); next_word(reader))
        if (!read_joint(reader, NO_NODE, 0))
            return false;
    return is_word(reader, "MOTION") || fail_expecting(reader, "MOTION");
}

/* Older writers put a space before the colon. */
static bool expect_label(Reader *reader, const char *bare, const char *label)
{
    next_word(reader);
    return is_word(reader, bare) ? expect(reader, ":") : is_word(reader, label) || fail_expecting(reader, label);
}

static bool read_timing(Reader *reader, size_t *frames)
{
    double count, step;
    if (!expect_label(reader, "Frames", "Frames:") ||
        !read_number(reader, 1, MOST_FRAMES, "a count of frames from 1 to 1000000", &count))
        return false;
    *frames = (size_t)count;
    if (reader->row_width == 0)
        return problem_set(reader->problem, reader->line, "no joint has CHANNELS");
    if (*frames * reader->row_width > (size_t)(reader->end - reader->at) / 2)
        return problem_set(reader->problem, reader->line, "the file is too short to hold %zu frames", *frames);
    if (!expect(reader, "Frame") || !expect_label(reader, "Time", "Time:") ||
        !read_number(reader, 1e-4, 60, "a frame time from 0.0001 to 60 seconds", &step))
        return false;
    double rate = round(1 / step); /* 0.033333 means a thirtieth. */
    reader->take->frame_time = fabs(rate * step - 1) < 5e-4 ? 1 / rate : step;
    return true;
}

static void make_curves(Reader *reader, size_t frames)
{
    Take *take = reader->take;
    float *times = arena_alloc(&take->arena, frames, sizeof *times);
    for (size_t frame = 0; frame < frames; frame++)
        times[frame] = (float)((double)frame * take->frame_time);
    take->end = (double)(frames - 1) * take->frame_time;
    for (int i = 0; i < take->node_count; i++) {
        Channels *channels = &reader->channels[i];
        for (int channel = 0; channel < channels->count; channel++) {
            if (channels->kinds[channel] / 3 == 0 && channels->positions == NULL) {
                channels->positions = arena_alloc(&take->arena, frames, 3 * sizeof(float));
                take->nodes[i].position = (Curve){frames, times, channels->positions, 3, CURVE_SMOOTH};
            } else if (channels->kinds[channel] / 3 == 1 && channels->rotations == NULL) {
                channels->rotations = arena_alloc(&take->arena, frames, 4 * sizeof(float));
                take->nodes[i].rotation = (Curve){frames, times, channels->rotations, 4, CURVE_SMOOTH};
            }
        }
    }
}

static void store(const Channels *channels, size_t frame, Transform local)
{
    if (channels->positions != NULL)
        memcpy(&channels->positions[3 * frame], local.position.raw, 3 * sizeof(float));
    if (channels->rotations == NULL)
        return;
    float *rotation = &channels->rotations[4 * frame], agreement = 0;
    for (int i = 0; i < 4 && frame > 0; i++)
        agreement += rotation[i - 4] * local.rotation.raw[i];
    for (int i = 0; i < 4; i++)
        rotation[i] = agreement < 0 ? -local.rotation.raw[i] : local.rotation.raw[i];
}

/* Positions stand in for the offset. Scales are ignored. */
static bool read_frame(Reader *reader, size_t frame, size_t frames)
{
    skip_space(reader);
    int line = reader->line;
    for (int i = 0; i < reader->take->node_count; i++) {
        const Channels *channels = &reader->channels[i];
        Transform local = reader->take->nodes[i].rest;
        for (int channel = 0; channel < channels->count; channel++) {
            int kind = channels->kinds[channel];
            vec3s axis = GLMS_VEC3_ZERO_INIT;
            float value;
            axis.raw[kind % 3] = 1;
            skip_space(reader);
            if (reader->at == reader->end)
                return problem_set(reader->problem, line, "the file ends in frame %zu of %zu", frame + 1, frames);
            if (reader->line != line)
                return problem_set(reader->problem, line, "frame %zu has too few numbers for the %zu channels",
                                   frame + 1, reader->row_width);
            if (!read_value(reader, &value))
                return false;
            if (kind / 3 == 0)
                local.position.raw[kind] = value;
            else if (kind / 3 == 1)
                local.rotation = glms_quat_mul(local.rotation, glms_quatv(glm_rad(value), axis));
        }
        store(channels, frame, local);
    }
    skip_space(reader);
    return reader->at == reader->end || reader->line != line ||
           problem_set(reader->problem, line, "frame %zu has too many numbers for the %zu channels", frame + 1,
                       reader->row_width);
}

static vec3s position_at(const Channels *channels, size_t frame)
{
    const float *position = &channels->positions[3 * frame];
    return (vec3s){{position[0], position[1], position[2]}};
}

/* Most writers put a joint's whole offset in its position channels, but some only what is added to it. */
static bool positions_are_relative(const Reader *reader)
{
    float from_zero = 0, from_offsets = 0;
    for (int i = 0; i < reader->take->node_count; i++) {
        const TakeNode *node = &reader->take->nodes[i];
        if (node->parent == NO_NODE || node->position.count == 0)
            continue;
        from_zero += glms_vec3_norm(position_at(&reader->channels[i], 0));
        from_offsets += glms_vec3_distance(position_at(&reader->channels[i], 0), node->rest.position);
    }
    return from_zero < from_offsets / 2;
}

/* A position that never changes is the bone, whatever its OFFSET says. */
static void settle_positions(Reader *reader, size_t frames)
{
    bool relative = positions_are_relative(reader);
    for (int i = 0; i < reader->take->node_count; i++) {
        TakeNode *node = &reader->take->nodes[i];
        const Channels *channels = &reader->channels[i];
        if (node->parent == NO_NODE || channels->positions == NULL)
            continue;
        for (int channel = 0; channel < channels->count && relative; channel++) {
            size_t axis = (size_t)channels->kinds[channel];
            for (size_t frame = 0; frame < frames && axis < 3; frame++)
                channels->positions[3 * frame + axis] += node->rest.position.raw[axis];
        }
        vec3s first = position_at(channels, 0);
        bool fixed = true;
        for (size_t frame = 1; frame < frames && fixed; frame++)
            fixed = glms_vec3_distance(position_at(channels, frame), first) <= 0.05F * glms_vec3_norm(first);
        node->rest.position = fixed ? first : node->rest.position;
    }
}

static float widest_turn(const Take *take, size_t frame)
{
    float widest = 0;
    for (int i = 0; i < take->node_count; i++) {
        versors from = GLMS_QUAT_IDENTITY_INIT, to = from;
        curve_sample(&take->nodes[i].rotation, (double)frame * take->frame_time, 4, from.raw);
        curve_sample(&take->nodes[i].rotation, (double)(frame + 1) * take->frame_time, 4, to.raw);
        widest = fmaxf(widest, glms_vec3_norm(rotation_vector(glms_quat_mul(rotation_inverse(from), to))));
    }
    return widest;
}

/* Many converters put a T-pose before the motion. */
static bool opens_with_a_leap(const Take *take, size_t frames)
{
    return frames > 2 && take->frame_time <= 0.1 && widest_turn(take, 0) > fmaxf(glm_rad(30), 4 * widest_turn(take, 1));
}

bool bvh_read(Take *take, ClipBytes file, Problem *problem)
{
    Reader reader = {.at = file.bytes, .end = file.bytes + file.length, .line = 1, .take = take, .problem = problem};
    take->nodes = arena_alloc(&take->arena, MOST_NODES, sizeof *take->nodes);
    reader.channels = arena_alloc(&take->arena, MOST_NODES, sizeof *reader.channels);
    size_t frames = 0;
    if (!read_hierarchy(&reader) || !read_timing(&reader, &frames))
        return false;
    make_curves(&reader, frames);
    for (size_t frame = 0; frame < frames; frame++)
        if (!read_frame(&reader, frame, frames))
            return false;
    settle_positions(&reader, frames);
    take->start = opens_with_a_leap(take, frames) ? take->frame_time : 0;
    return true;
}
