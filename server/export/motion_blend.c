#include "server/export/motion_blend.h"

#include "bml/math/easing.h"

#include <string.h>

/* Seconds. A loop starts once the character has settled into its state. */
static const double LINE_IN = 0.5, LINE_OUT = 0.8, CROSSFADE = 1.5, LOOP_PIN = 2.5, SEARCH_STEP = 0.1;
static const double EARLIEST_START = 3, LATEST_START = 6, SHORTEST_LOOP = 10, LONGEST_LOOP = 14;

/* Metres and radians of the hips, beyond which the feet have moved. */
static const float FARTHEST_REST = 0.2F, WIDEST_TURN = 0.5F;

static size_t frames_in(const MotionTrack *motion, double seconds)
{
    return (size_t)fmax(round(seconds * motion->fps), 1);
}

static void mix_towards(WireFrame *frame, const WireFrame *other, float share)
{
    vec3s root = glms_vec3_lerp(pose_root(&frame->pose), pose_root(&other->pose), share);
    memcpy(frame->pose.root, root.raw, sizeof root.raw);
    for (int joint = 0; joint < JOINT_COUNT; joint++)
        pose_set_rotation(
            &frame->pose, joint,
            glms_quat_nlerp(pose_rotation(&frame->pose, joint), pose_rotation(&other->pose, joint), share));
    for (int shape = 0; shape < MOST_SHAPES; shape++)
        frame->weights[shape] = glm_lerp(frame->weights[shape], other->weights[shape], share);
}

/* Adds a share of what takes `from` to `to`. Unlike a mix, that damps none of the frame's own motion. */
static void add_difference(WireFrame *frame, const WireFrame *from, const WireFrame *to, float share)
{
    for (int axis = 0; axis < 3; axis++)
        frame->pose.root[axis] += share * (to->pose.root[axis] - from->pose.root[axis]);
    for (int joint = 0; joint < JOINT_COUNT; joint++) {
        versors turn =
            glms_quat_mul(rotation_inverse(pose_rotation(&from->pose, joint)), pose_rotation(&to->pose, joint));
        pose_set_rotation(
            &frame->pose, joint,
            glms_quat_mul(pose_rotation(&frame->pose, joint), glms_quat_nlerp(glms_quat_identity(), turn, share)));
    }
    for (int shape = 0; shape < MOST_SHAPES; shape++)
        frame->weights[shape] =
            glm_clamp_zo(frame->weights[shape] + share * (to->weights[shape] - from->weights[shape]));
}

/* 1 at the end of a clip, and 0 from `span` frames away. */
static float nearness(size_t distance, size_t span)
{
    return 1 - ease((float)distance / (float)span);
}

static bool stands_near(const WireFrame *frame, const WireFrame *rest)
{
    float dot = glms_quat_dot(pose_rotation(&frame->pose, JOINT_HIPS), pose_rotation(&rest->pose, JOINT_HIPS));
    return glms_vec3_distance(pose_root(&frame->pose), pose_root(&rest->pose)) < FARTHEST_REST &&
           fabsf(dot) > cosf(WIDEST_TURN / 2);
}

void motion_meet_rest(MotionTrack *motion, const WireFrame *rest)
{
    WireFrame *frames = motion->frames.items, first = frames[0];
    size_t count = motion->frames.count, in = frames_in(motion, LINE_IN), out = frames_in(motion, LINE_OUT);
    for (size_t i = 0; i < in && i < count; i++)
        add_difference(&frames[i], &first, rest, nearness(i, in));
    if (!stands_near(&frames[count - 1], rest))
        return;
    for (size_t i = 0; i < out && i < count; i++)
        mix_towards(&frames[count - 1 - i], rest, nearness(i, out));
}

/* A blink weighs far more than any sway, since half of one would show. */
static float difference(const WireFrame *a, const WireFrame *b)
{
    float sum = 10 * glms_vec3_distance2(pose_root(&a->pose), pose_root(&b->pose));
    for (int joint = 0; joint < JOINT_COUNT; joint++) {
        float dot = glms_quat_dot(pose_rotation(&a->pose, joint), pose_rotation(&b->pose, joint));
        sum += 4 * (1 - dot * dot); /* about the square of the angle */
    }
    for (int shape = 0; shape < MOST_SHAPES; shape++)
        sum += (a->weights[shape] - b->weights[shape]) * (a->weights[shape] - b->weights[shape]);
    return sum;
}

typedef struct {
    size_t start, end;
} Span;

/* The two moments after which the motion is most alike. */
static Span find_seam(const MotionTrack *motion, size_t fade, const WireFrame *rest)
{
    const WireFrame *frames = motion->frames.items;
    size_t step = frames_in(motion, SEARCH_STEP), shortest = frames_in(motion, SHORTEST_LOOP);
    Span best = {0};
    float least = INFINITY;
    for (size_t start = frames_in(motion, EARLIEST_START); start <= frames_in(motion, LATEST_START); start += step) {
        for (size_t end = start + shortest;
             end <= start + frames_in(motion, LONGEST_LOOP) && end + fade <= motion->frames.count; end += step) {
            float cost = rest != NULL ? difference(&frames[end], rest) * (float)fade / (float)step : 0;
            for (size_t i = 0; i < fade; i += step)
                cost += difference(&frames[start + i], &frames[end + i]);
            if (cost < least) {
                least = cost;
                best = (Span){start, end};
            }
        }
    }
    return best;
}

/* What came after the end fades into the start, so the end runs on into it. */
void motion_make_loop(MotionTrack *motion, const WireFrame *rest)
{
    WireFrame *frames = motion->frames.items;
    size_t fade = frames_in(motion, CROSSFADE), pin = frames_in(motion, LOOP_PIN);
    Span loop = find_seam(motion, fade, rest);
    if (loop.end == 0)
        return;
    for (size_t i = 0; i < fade; i++)
        mix_towards(&frames[loop.start + i], &frames[loop.end + i], nearness(i, fade));
    size_t last = loop.end - loop.start;
    memmove(frames, &frames[loop.start], (last + 1) * sizeof *frames);
    motion->frames.count = last + 1;
    WireFrame seam = frames[last];
    for (size_t i = 0; rest != NULL && i < pin; i++) {
        add_difference(&frames[i], &seam, rest, nearness(i, pin));
        add_difference(&frames[last - i], &seam, rest, nearness(i, pin));
    }
    frames[last] = frames[0];
}
