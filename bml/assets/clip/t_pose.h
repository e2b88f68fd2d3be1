/* What t_pose.c, which fits the trunk, shares with t_pose_limbs.c. */
#ifndef GESTUS_ASSETS_CLIP_T_POSE_H
#define GESTUS_ASSETS_CLIP_T_POSE_H

#include "bml/assets/clip/take.h"

enum { SURVEY_FRAMES = 48 };

static const vec3s LEFT = {{1, 0, 0}}, UP = {{0, 1, 0}}, FORWARD = {{0, 0, 1}};

typedef struct {
    const Take *take;
    const Skeleton *skeleton;
    Transform *pose;                        /* each node, as it is bent into the T */
    const Transform *survey[SURVEY_FRAMES]; /* each node, at evenly spaced times of the motion */
    bool has_legs;
    bool from_motion; /* the rest pose is no human's, so a standing frame takes its place */
} Fitter;

static inline bool has(const Fitter *fitter, int joint)
{
    return fitter->take->bones[joint] != NO_NODE;
}

static inline versors *rotation_of(const Fitter *fitter, int joint)
{
    return &fitter->pose[fitter->take->bones[joint]].rotation;
}

static inline vec3s place_of(const Fitter *fitter, const Transform *pose, int joint)
{
    return pose[fitter->take->bones[joint]].position;
}

static inline vec3s span(const Fitter *fitter, const Transform *pose, int from, int to)
{
    return glms_vec3_sub(place_of(fitter, pose, to), place_of(fitter, pose, from));
}

/* From the right twin of a joint towards the left. */
static inline vec3s across(const Fitter *fitter, const Transform *pose, int left_joint)
{
    return direction_of(span(fitter, pose, joint_on(SIDE_RIGHT, left_joint), left_joint));
}

/* Turns a joint's node about itself, with all that hangs from it. */
void fitter_bend(Fitter *fitter, int joint, versors turn);

/* The trunk stands in the T-pose already. `upright` is as in a RigFit. */
void fit_arm(Fitter *fitter, Side side);
void fit_leg(Fitter *fitter, Side side, versors upright);

#endif
