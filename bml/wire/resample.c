#include "bml/wire/wire.h"

static void mix_poses(Pose *out, const Pose *before, const Pose *after, float share)
{
    Pose from = *before, to = *after; /* cglm takes nothing const. */
    glm_vec3_lerp(from.root, to.root, share, out->root);
    for (int joint = 0; joint < JOINT_COUNT; joint++)
        glm_quat_nlerp(from.rotations[joint], to.rotations[joint], share, out->rotations[joint]);
}

static void mix_overlays(Overlay *out, const Overlay *before, const Overlay *after, float share)
{
    mix_poses(&out->pose, &before->pose, &after->pose, share);
    for (int joint = 0; joint < JOINT_COUNT; joint++) {
        out->weights[joint] = glm_lerp(before->weights[joint], after->weights[joint], share);
        out->added[joint] = rotation_mix(before->added[joint], after->added[joint], share);
    }
    out->head_hold = glm_lerp(before->head_hold, after->head_hold, share);
    out->eyes_hold = glm_lerp(before->eyes_hold, after->eyes_hold, share);
    out->chest = rotation_mix(before->chest, after->chest, share);
    out->focus = glms_vec3_lerp(before->focus, after->focus, share);
}

FrameRange wire_frames_due(int64_t tick, int fps)
{
    int64_t first = tick > 0 ? (tick - 1) * fps / TICKS_PER_SECOND + 1 : 0;
    return (FrameRange){first, tick * fps / TICKS_PER_SECOND + 1};
}

void wire_frame_resample(WireFrame *out, const WireFrame *before, const WireFrame *after, int64_t number, int fps)
{
    *out = *after;
    int64_t past_tick = number * TICKS_PER_SECOND % fps;
    if (past_tick == 0)
        return;
    float share = (float)past_tick / (float)fps;
    mix_poses(&out->pose, &before->pose, &after->pose, share);
    if (before->has_overlay && after->has_overlay)
        mix_overlays(&out->overlay, &before->overlay, &after->overlay, share);
    for (int shape = 0; shape < after->shape_count && shape < before->shape_count; shape++)
        out->weights[shape] = glm_lerp(before->weights[shape], after->weights[shape], share);
}
