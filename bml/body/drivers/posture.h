/* Stances, and the poses that are laid over them part by part. */
#ifndef GESTUS_BODY_DRIVERS_POSTURE_H
#define GESTUS_BODY_DRIVERS_POSTURE_H

#include "bml/body/drivers/table_hands.h"
#include "bml/body/pipeline/forecast.h"

typedef struct {
    bool stale;
    bool unasked; /* there was no posture's act at the last step, and `resting` has not changed since */
    bool at_table;
    Track track;
    Key goal;
    float return_seconds;
    uint64_t shown[SLOT_COUNT]; /* the serial of the act that has each */
    PostureMix resting;
    PostureMix aimed; /* as it was written, before it was fitted to the furniture */
    TableHand table_hands[SIDE_COUNT];
} Posture;

void posture_step(Posture *posture, const Inputs *in, PostureLayer *layer);

/* Eases back to plain standing; and takes up a new config or figure. */
void posture_reset(Posture *posture, const Inputs *in);
void posture_refit(Posture *posture, const Inputs *in);

/* Gets up from a seat that has gone, and follows one that has moved a little, or a table that has come. */
void posture_notice_props(Posture *posture, const Inputs *in);

/* False, with the problem set, if a name is unknown or the seat does not suit the stance. */
bool posture_read_request(const BodyConfig *config, const PostureRequest *request, PostureMix *mix, Problem *problem);

/* Takes a posture at once, and for good. */
void posture_begin_in(Posture *posture, const Inputs *in, PostureLayer *layer, const PostureMix *mix);

/* The lasting posture, by the names that the config has for it. */
void posture_describe(const Posture *posture, const Inputs *in, Bearing *bearing);

/* Its acts: see planning.c and playing.c. */
BodyAct *posture_prepare(const Forecast *present, const PostureRequest *request, Problem *problem);
void posture_begin_forecast(const Posture *posture, const Inputs *in, Forecast *forecast);
Needs posture_plan(const Forecast *forecast, BodyAct *act);
void posture_add_to_forecast(Forecast *forecast, const BodyAct *act, const double *times);
Setback posture_setback(const Posture *posture, const Inputs *in, const BodyAct *act);
void posture_let_go(Posture *posture, const Inputs *in, BodyAct *act);

#endif
