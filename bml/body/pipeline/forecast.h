/* Where and how the body will be when an act starts. Each driver fills in its own part. */
#ifndef GESTUS_BODY_PIPELINE_FORECAST_H
#define GESTUS_BODY_PIPELINE_FORECAST_H

#include "bml/body/pipeline/inputs.h"

struct Forecast {
    const Inputs *in;
    double time;
    vec3s position;
    float heading;
    double walks_until, hands_up_until[SIDE_COUNT];

    PostureMix resting;
    const BodyAct *postures[SLOT_COUNT]; /* that lie over it for a while */
    double postures_until[SLOT_COUNT];
    uint64_t sources[SLOT_COUNT]; /* the stance and poses at `time`, and what they make of the trunk and arms */
    PropRef seat;
    Key goal, rests[SIDE_COUNT];

    PropRef held[SIDE_COUNT];
    double reaches_until[SIDE_COUNT], bends_until;

    Look resting_look, passing_look;
    double look_until;
};

PostureMix forecast_posture(const Forecast *forecast);

/* Brings `sources` up to date, and returns whether they have changed. */
bool forecast_note_sources(Forecast *forecast);

/* Where a point that moves with the trunk will be. */
vec3s forecast_point(const Forecast *forecast, vec3s now);
vec3s forecast_hips(const Forecast *forecast);
uint64_t forecast_posture_code(const Forecast *forecast);

/* Whether the body will be in this stance, or any part of it in this pose. */
bool forecast_includes(const Forecast *forecast, const Named *attitude);

#endif
