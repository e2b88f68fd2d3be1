/* Makes a written gesture into keys for one body and one playing. */
#ifndef GESTUS_BODY_DRIVERS_GESTURE_PREPARE_H
#define GESTUS_BODY_DRIVERS_GESTURE_PREPARE_H

#include "bml/body/pipeline/forecast.h"

/* A raised hand stays up for a gesture that starts within this many seconds. */
#define LINGER 1.1

static inline float amount_in_style(const BodyAct *act, float amount)
{
    return glm_min(amount * act->gesture.options.amount, 2);
}

static inline float swing_of(float amount)
{
    return amount > 1 ? 1 + 0.5F * (amount - 1) : 0.2F + 0.8F * amount;
}

/* `keys` are those of one hand. */
static inline Key stroke_at_amount(const GestureAct *gesture, const Key *keys, float amount)
{
    const Key *sized = &keys[gesture->key_count + (amount < 1 ? SMALL_STROKE : LARGE_STROKE)];
    float share = amount < 1 ? glm_min(2 * (1 - amount), 1) : amount - 1;
    if (share == 0)
        return keys[STEP_STROKE];
    Key stroke;
    for (int i = 0; i < MOST_CHANNELS; i += LANES) {
        Lanes plain = lanes_load(&keys[STEP_STROKE].at[i]);
        lanes_store(&stroke.at[i], plain + (lanes_load(&sized->at[i]) - plain) * share);
    }
    return stroke;
}

/* The request must have a forecast. */
BodyAct *gesture_prepare(const GestureRequest *request, Problem *problem);
bool gesture_is_outdated(const Forecast *forecast, const BodyAct *act);
Needs gesture_plan(const Forecast *forecast, const BodyAct *act, const double *times);
void gesture_add_to_forecast(Forecast *forecast, const BodyAct *act, const double *times);

#endif
