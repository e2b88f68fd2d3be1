#include "bml/assets/clip/clip.h"
#include "bml/base/base64.h"

#include <assert.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

/* Seconds: an unmarked clip's blend at each end, and how long a loop takes to close its seam. */
static const float BLEND = 0.4F, SEAM = 0.5F;

/* Seconds to either side of a loop's seam over which its change of speed is spread. */
static const float CORNER = 0.05F;

struct Clip {
    atomic_size_t references;
    Arena arena;
    size_t frame_count;
    float seconds, points[CLIP_POINTS];
    bool marked, loops;
    ClipJoints joints;
    int driven[JOINT_COUNT], driven_count;
    versors *rotations; /* `driven_count` for each frame, each on the same side of the sphere as the one before */
    versors *seams;     /* what turns each driven joint's last rotation into its first */
    float *hips, *look, *weights;
    const char **shapes;
    size_t shape_count;
    const char *warning;
};

static void copy_rotations(Clip *clip, const float *rotations)
{
    size_t width = (size_t)clip->driven_count, last = clip->frame_count - 1;
    clip->rotations = arena_alloc(&clip->arena, clip->frame_count * width, sizeof *clip->rotations);
    clip->seams = arena_alloc(&clip->arena, width, sizeof *clip->seams);
    for (size_t i = 0; i < width; i++) {
        versors before = GLMS_QUAT_IDENTITY_INIT;
        for (size_t frame = 0; frame <= last; frame++) {
            const float *given = &rotations[(frame * JOINT_COUNT + (size_t)clip->driven[i]) * 4];
            versors rotation = glms_quat_normalize((versors){{given[0], given[1], given[2], given[3]}});
            if (glms_quat_dot(rotation, before) < 0)
                glm_vec4_negate(rotation.raw);
            clip->rotations[frame * width + i] = before = rotation;
        }
        clip->seams[i] = glms_quat_mul(rotation_inverse(before), clip->rotations[i]);
        if (clip->seams[i].w < 0)
            glm_vec4_negate(clip->seams[i].raw);
    }
}

static float *copy_channel(Clip *clip, const float *values, size_t width)
{
    return values == NULL ? NULL : arena_copy(&clip->arena, values, clip->frame_count * width, sizeof *values);
}

static void set_points(Clip *clip, const float *marks)
{
    float end = clip->seconds, blend = fminf(BLEND, end / 3);
    const float unmarked[] = {NAN, blend, end / 2, end - blend, NAN};
    clip->marked = marks != NULL;
    marks = clip->marked ? marks : unmarked;
    const float filled[] = {isnan(marks[0]) ? fminf(blend, marks[1]) : marks[0], marks[1], marks[2], marks[3],
                            isnan(marks[4]) ? end - blend : marks[4]};
    for (int point = 1; point < CLIP_POINTS - 1; point++)
        clip->points[point] = glm_clamp(filled[point - 1], clip->points[point - 1], end);
    clip->points[CLIP_POINTS - 1] = end;
}

const Clip *clip_create(const ClipData *data)
{
    assert(data->frame_count > 0 && data->seconds > 0 && data->shape_count <= CLIP_MOST_SHAPES);
    Clip *clip = memory_zeroed(1, sizeof *clip);
    atomic_init(&clip->references, 1);
    clip->frame_count = data->frame_count;
    clip->seconds = data->seconds;
    clip->loops = data->loops;
    clip->warning = data->warning != NULL ? arena_string(&clip->arena, data->warning) : NULL;
    clip->joints = data->joints & CLIP_WHOLE_BODY;
    for (int joint = 0; joint < JOINT_COUNT; joint++)
        if (clip->joints & CLIP_JOINT(joint))
            clip->driven[clip->driven_count++] = joint;
    set_points(clip, data->marks);
    copy_rotations(clip, data->rotations);
    clip->hips = copy_channel(clip, data->hips, 3);
    clip->look = copy_channel(clip, data->look, 2);
    clip->weights = copy_channel(clip, data->weights, data->shape_count);
    clip->shape_count = data->shape_count;
    clip->shapes = arena_alloc(&clip->arena, data->shape_count, sizeof *clip->shapes);
    for (size_t shape = 0; shape < data->shape_count; shape++)
        clip->shapes[shape] = arena_string(&clip->arena, data->shapes[shape]);
    return clip;
}

const Clip *clip_retain(const Clip *clip)
{
    if (clip != NULL)
        atomic_fetch_add_explicit(&((Clip *)clip)->references, 1, memory_order_relaxed);
    return clip;
}

void clip_release(const Clip *clip)
{
    Clip *owned = (Clip *)clip;
    if (owned == NULL || atomic_fetch_sub_explicit(&owned->references, 1, memory_order_acq_rel) > 1)
        return;
    arena_free(&owned->arena);
    free(owned);
}

float clip_seconds(const Clip *clip)
{
    return clip->seconds;
}

ClipJoints clip_joints(const Clip *clip)
{
    return clip->joints;
}

const char *clip_warning(const Clip *clip)
{
    return clip->warning;
}

bool clip_loops(const Clip *clip)
{
    return clip->loops;
}

const float *clip_points(const Clip *clip)
{
    return clip->points;
}

bool clip_is_marked(const Clip *clip)
{
    return clip->marked;
}

size_t clip_shape_count(const Clip *clip)
{
    return clip->shape_count;
}

const char *clip_shape_name(const Clip *clip, size_t shape)
{
    return clip->shapes[shape];
}

typedef struct {
    size_t before, after;
    float between;
    float lap;    /* how much of a loop is done */
    float seam;   /* how far the seam is closed */
    float corner; /* frames' worth of the seam's change of speed to add, which rounds it off */
} Cursor;

static Cursor cursor_at(const Clip *clip, double time, bool loop)
{
    double laps = isfinite(time) ? time / clip->seconds : time > 0;
    double done = loop ? laps - floor(laps) : fmin(fmax(laps, 0), 1);
    size_t last = clip->frame_count - 1;
    Cursor cursor = {.before = (size_t)(done * (double)last)};
    cursor.after = cursor.before < last ? cursor.before + 1 : last;
    cursor.between = (float)(done * (double)last - (double)cursor.before);
    if (loop) {
        cursor.lap = (float)done;
        cursor.seam = glm_smoothstep(1 - fminf(SEAM / clip->seconds, 0.5F), 1, cursor.lap);
        float reach = fminf(CORNER / clip->seconds, 0.25F), inside = reach - fminf(cursor.lap, 1 - cursor.lap);
        cursor.corner = inside > 0 && last > 0 ? (float)last * inside * inside / (4 * reach) : 0;
    }
    return cursor;
}

/* `closed` is how much of the gap from the last frame to the first is taken back. */
static float value_at(const Clip *clip, const float *column, size_t width, const Cursor *cursor, float closed)
{
    float gap = column[0] - column[(clip->frame_count - 1) * width];
    return glm_lerp(column[cursor->before * width], column[cursor->after * width], cursor->between) + gap * closed;
}

static versors mix(versors a, versors b, float part)
{
    glm_vec4_lerp(a.raw, b.raw, part, a.raw);
    return glms_quat_normalize(a);
}

static versors round_corner(const Clip *clip, int driven, versors rotation, float corner)
{
    size_t width = (size_t)clip->driven_count;
    const versors *keys = &clip->rotations[driven];
    versors next = keys[width], previous = glms_quat_mul(keys[(clip->frame_count - 2) * width], clip->seams[driven]);
    float side = glms_quat_dot(previous, keys[0]) < 0 ? -1 : 1;
    corner = glms_quat_dot(rotation, keys[0]) < 0 ? -corner : corner;
    for (int i = 0; i < 4; i++)
        rotation.raw[i] += corner * (next.raw[i] - 2 * keys[0].raw[i] + side * previous.raw[i]);
    return glms_quat_normalize(rotation);
}

void clip_sample(const Clip *clip, const Skeleton *skeleton, double time, bool loop, Pose *pose)
{
    Cursor cursor = cursor_at(clip, time, loop);
    const versors *before = &clip->rotations[cursor.before * (size_t)clip->driven_count];
    const versors *after = &clip->rotations[cursor.after * (size_t)clip->driven_count];
    for (int i = 0; i < clip->driven_count; i++) {
        versors rotation = mix(before[i], after[i], cursor.between);
        if (cursor.seam > 0)
            rotation = glms_quat_mul(rotation, mix(glms_quat_identity(), clip->seams[i], cursor.seam));
        if (cursor.corner > 0)
            rotation = round_corner(clip, i, rotation, cursor.corner);
        pose_set_rotation(pose, clip->driven[i], rotation);
    }
    if (!(clip->joints & CLIP_JOINT(JOINT_HIPS)))
        return;
    for (int axis = 0; axis < 3; axis++) {
        float closed = axis == 1 ? cursor.seam : cursor.lap; /* A walk loops on the spot. */
        float heights = clip->hips == NULL ? (float)(axis == 1) : value_at(clip, &clip->hips[axis], 3, &cursor, closed);
        pose->root[axis] = heights * skeleton->offsets[JOINT_HIPS][1];
    }
}

bool clip_sample_look(const Clip *clip, double time, bool loop, float look[2])
{
    if (clip->look == NULL)
        return false;
    Cursor cursor = cursor_at(clip, time, loop);
    for (int axis = 0; axis < 2; axis++)
        look[axis] = value_at(clip, &clip->look[axis], 2, &cursor, cursor.seam);
    return true;
}

void clip_sample_shapes(const Clip *clip, double time, bool loop, float *weights)
{
    Cursor cursor = cursor_at(clip, time, loop);
    for (size_t shape = 0; shape < clip->shape_count; shape++)
        weights[shape] = glm_clamp_zo(value_at(clip, &clip->weights[shape], clip->shape_count, &cursor, cursor.seam));
}

bool clip_base64_decode(Arena *arena, const char *text, ClipBytes *bytes)
{
    if (strpbrk(text, "-_") != NULL || strstr(text, "===") != NULL)
        return false;
    char *decoded = arena_alloc(arena, base64_most_bytes(text), 1);
    size_t length;
    if (!base64_decode(text, decoded, &length))
        return false;
    *bytes = (ClipBytes){decoded, length};
    return true;
}
