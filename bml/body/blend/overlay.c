#include "bml/body/blend/overlay.h"

#include "bml/body/blend/ownership.h"
#include "bml/body/blend/trunk.h"

static versors added_to_arm(const Posing *posing, const Inputs *in, Side side, int left_joint)
{
    Key key = {{0}};
    arm_add_ambient(&posing->arms[side], in, side, 1, &key);
    return rotation_on(side, left_joint == JOINT_SHOULDER ? rotation_by(0, 0, key.at[ARM_SHOULDER_UP])
                                                          : rotation_by(key.at[ARM_TWIST], 0, key.at[ARM_WRIST_BACK]));
}

static versors added_to_eye(const Inputs *in)
{
    const Ownership *ownership = &in->ownership;
    float size = in->config->gaze.saccade_size * ownership->small_movements.value *
                 ownership->drivers[DRIVER_GAZE].value * (1 - ownership->taken[REGION_EYES].value);
    return rotation_toward(size * in->layers.gaze.dart[0], size * in->layers.gaze.dart[1]);
}

static versors added_to(const Posing *posing, const Inputs *in, int joint, Region region)
{
    const Ownership *ownership = &in->ownership;
    versors added = GLMS_QUAT_IDENTITY_INIT;
    int left_joint = left_twin_of(joint);
    if (joint >= JOINT_SPINE && joint <= JOINT_HEAD)
        added = trunk_added(&posing->twist, in, joint, ownership->taken[region].value * (1 - ownership->holds.value));
    else if (region == REGION_EYES)
        added = added_to_eye(in);
    else if (left_joint == JOINT_SHOULDER || left_joint == JOINT_HAND)
        added = added_to_arm(posing, in, joint_side(joint), left_joint);
    const float *turn = (ownership->turned >> joint & 1) != 0 ? ownership->turns[joint] : NULL;
    if (turn != NULL && (turn[0] != 0 || turn[1] != 0 || turn[2] != 0))
        added = glms_quat_mul(added, rotation_by(within(turn[0], 2), within(turn[1], 2), within(turn[2], 2)));
    return rotation_mix(GLMS_QUAT_IDENTITY, added, ownership->presence);
}

static float taken_of(const Ownership *ownership, Region region)
{
    bool by_look = region == REGION_HEAD || region == REGION_SPINE;
    return ownership->taken[region].value * (by_look ? ownership->holds.value : 1) * ownership->presence;
}

void overlay_fill(const Posing *posing, const Inputs *in, const PoseLayer *clips, const Pose *own, int first, int end,
                  Overlay *overlay)
{
    const Ownership *ownership = &in->ownership;
    for (int joint = first; joint < end; joint++) {
        Region region = region_of(joint);
        float taken = joint == JOINT_JAW ? 0 : taken_of(ownership, region);
        float posed = joint == JOINT_JAW ? 0 : ownership->posed[region].value * ownership->presence;
        float clip = clips != NULL ? clips->weights[joint] : 0;
        float weight = overlay->weights[joint] = 1 - (1 - posed) * (1 - clip) * (1 - taken);
        float clip_share = weight > 0 ? clip * (1 - taken) / weight : 0;

        overlay->added[joint] = added_to(posing, in, joint, region);
        versors rotation = glms_quat_mul(pose_rotation(own, joint), rotation_inverse(overlay->added[joint]));
        if (clips != NULL)
            rotation = rotation_mix(rotation, pose_rotation(&clips->pose, joint), clip_share);
        pose_set_rotation(&overlay->pose, joint, rotation);
        if (joint == JOINT_HIPS) {
            vec3s root = clips != NULL && clip_share > 0
                             ? glms_vec3_lerp(pose_root(own), pose_root(&clips->pose), clip_share)
                             : pose_root(own);
            glm_vec3_copy(root.raw, overlay->pose.root);
            overlay->chest = in->placed.trunk[JOINT_UPPER_CHEST].rotation;
        }
    }
    overlay->head_hold = taken_of(ownership, REGION_HEAD);
    overlay->idle = in->layers.gaze.idle && (clips == NULL || in->layers.animation.head_weight == 0);
    overlay->eyes_hold = taken_of(ownership, REGION_EYES);
    overlay->focus =
        moved(in->placed.eyes.position, in->placed.sight, 1 / glm_max(in->layers.gaze.nearness.value, 0.01F));
}
