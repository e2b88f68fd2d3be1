/* What each stage of a step promises to the next. The sanitized and plain builds check it; a server cannot spare the
 * time. */
#ifndef GESTUS_BODY_PIPELINE_CONTRACTS_H
#define GESTUS_BODY_PIPELINE_CONTRACTS_H

#include "bml/body/pipeline/inputs.h"

#include <assert.h>

#ifdef CHECK_CONTRACTS
#define CONTRACT(condition) assert(condition)
#else
#define CONTRACT(condition) ((void)0)
#endif

/* Channels are finite, shares lie from 0 to 1, and each act that a layer names is of its driver's kind. */
bool layers_are_valid(const Layers *layers);
bool ownership_is_valid(const Ownership *ownership);

/* Rotations are of unit length, wherever they count. */
bool pose_layer_is_valid(const PoseLayer *layer);
bool pose_is_valid(const Pose *pose);

/* `placed` has the head where the pose does. */
bool trunk_is_placed(const Inputs *in, const Pose *pose);

#endif
