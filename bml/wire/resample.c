#include "bml/wire/wire.h"

void wire_frame_capture(WireFrame *frame, const CharacterView *character, FaceSet set)
{
    frame->pose = *character->pose;
    frame->shape_count = face_shape_count(character->face, set);
    face_weights(character->face, set, frame->weights);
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
    Pose from = before->pose, to = after->pose; /* cglm takes nothing const. */
    glm_vec3_lerp(from.root, to.root, share, out->pose.root);
    for (int joint = 0; joint < JOINT_COUNT; joint++)
        glm_quat_nlerp(from.rotations[joint], to.rotations[joint], share, out->pose.rotations[joint]);
    for (int shape = 0; shape < after->shape_count && shape < before->shape_count; shape++)
        out->weights[shape] = glm_lerp(before->weights[shape], after->weights[shape], share);
}
