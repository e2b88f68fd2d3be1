/* Nods, shakes and held directions. Several may play at once, and they add up. */
#ifndef GESTUS_BODY_DRIVERS_HEAD_H
#define GESTUS_BODY_DRIVERS_HEAD_H

#include "bml/body/pipeline/inputs.h"

enum { HEAD_PLAYBACKS = 4 };

typedef struct {
    BodyAct *act;
    Player player;
    bool busy;
    Track track;
} HeadPlayback;

typedef struct {
    double next_nod;
    HeadPlayback playbacks[HEAD_PLAYBACKS], listening;
    HeadAct nod;
    double nod_times[SYNC_POINTS];
    float nod_phases[PHASE_COUNT], nod_amount;
    Random random;
} Head;

void head_start(Head *head, uint64_t seed);
void head_step(Head *head, const Inputs *in, HeadLayer *layer);

/* Its acts: see planning.c and playing.c. */
BodyAct *head_prepare(const Inputs *in, const HeadRequest *request, Problem *problem);
Needs head_plan(const BodyAct *act, const double *times);
Setback head_setback(const Head *head, const Inputs *in, const BodyAct *act);
void head_let_go(Head *head, const BodyAct *act);

#endif
