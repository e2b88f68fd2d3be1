#include "bml/body/pipeline/forecast.h"

#include "bml/body/pipeline/seat.h"

PostureMix forecast_posture(const Forecast *forecast)
{
    PostureMix mix = forecast->resting;
    for (int slot = 0; slot < SLOT_COUNT; slot++)
        if (forecast->time < forecast->postures_until[slot])
            posture_lay_over(&mix, forecast->postures[slot]->mix, SLOT_BIT(slot), 0);
    return mix;
}

/* Returns whether they have changed. */
bool forecast_note_sources(Forecast *forecast)
{
    bool changed = false;
    for (int slot = 0; slot < SLOT_COUNT; slot++) {
        bool passing = forecast->time < forecast->postures_until[slot];
        const PostureMix *mix = passing ? forecast->postures[slot]->mix : &forecast->resting;
        uint64_t source = (slot == SLOT_STANCE ? &mix->stance : &mix->pose)->sources[slot];
        changed |= source != forecast->sources[slot];
        forecast->sources[slot] = source;
        if (slot != SLOT_STANCE)
            continue;
        PropRef seat = mix->seat.prop == NULL && source == forecast->resting.stance.sources[SLOT_STANCE]
                           ? forecast->resting.seat
                           : mix->seat;
        changed |= seat.serial != forecast->seat.serial;
        forecast->seat = seat;
    }
    return changed;
}

void forecast_advance(Forecast *forecast, double time)
{
    forecast->time = time;
    if (!forecast_note_sources(forecast))
        return;
    PostureMix mix = forecast_posture(forecast);
    seat_fit(forecast->in, &mix, forecast->position, forecast->heading);
    forecast->goal = posture_goal(&mix);
    for (Side side = 0; side < SIDE_COUNT; side++)
        forecast->rests[side] = posture_arm_rest(forecast->in->figure, &mix, &forecast->goal, side);
}

vec3s forecast_point(const Forecast *forecast, vec3s now)
{
    const Inputs *in = forecast->in;
    vec3s point = glms_vec3_add(now, glms_vec3_sub(forecast->position, in->layers.walk.position));
    const float *goal = forecast->goal.at, *channels = in->layers.posture.channels;
    point.y -= (goal[POSTURE_DROP] - channels[POSTURE_DROP]) * in->figure->leg_length;
    point.y += (goal[POSTURE_SHIFT + 1] - channels[POSTURE_SHIFT + 1]) * in->figure->leg_length;
    return point;
}

vec3s forecast_hips(const Forecast *forecast)
{
    const float *goal = forecast->goal.at;
    const Figure *figure = forecast->in->figure;
    vec3s offset = xyz(goal[POSTURE_SHIFT], goal[POSTURE_SHIFT + 1] - goal[POSTURE_DROP],
                       goal[POSTURE_SHIFT + 2] - goal[POSTURE_BACK]);
    return placement_point((Placement){rotation_yaw(forecast->heading), forecast->position},
                           moved(xyz(0, figure->skeleton.offsets[JOINT_HIPS][1], 0), offset, figure->leg_length));
}

uint64_t forecast_posture_code(const Forecast *forecast)
{
    uint64_t code = 0;
    for (int slot = 0; slot < SLOT_COUNT; slot++)
        code = 31 * code + forecast->sources[slot];
    return code;
}

bool forecast_includes(const Forecast *forecast, const Named *attitude)
{
    for (int slot = 0; slot < SLOT_COUNT; slot++)
        if (forecast->sources[slot] == name_code(attitude))
            return true;
    return false;
}
