/* Shapes the ends of a track, so that a game engine can go from one clip to the next with no jump. */
#ifndef GESTUS_SERVER_EXPORT_MOTION_BLEND_H
#define GESTUS_SERVER_EXPORT_MOTION_BLEND_H

#include "server/export/motion_track.h"

/* The seconds that a track must last for motion_make_loop. */
#define LOOP_SOURCE_SECONDS 22.0

/* Makes a line start and end on `rest`. An end that lies far from it, as after a walk, is left alone. */
void motion_meet_rest(MotionTrack *motion, const WireFrame *rest);

/* Keeps 10 to 14 seconds, whose last frame is the first again, and is moving as that is. That frame is `rest`, unless
 * this is NULL. */
void motion_make_loop(MotionTrack *motion, const WireFrame *rest);

#endif
