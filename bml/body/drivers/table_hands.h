/* Brings resting hands up onto a table, round its edge: as the body sits down, and whenever one has got under it. */
#ifndef GESTUS_BODY_DRIVERS_TABLE_HANDS_H
#define GESTUS_BODY_DRIVERS_TABLE_HANDS_H

#include "bml/body/pipeline/inputs.h"

typedef struct {
    bool rests, lifting;
    int tries;          /* since it was last on top */
    float top;          /* the table's height in the scene */
    float wait;         /* seconds until it goes on, or looks again */
    Key on, drawn, lap; /* on the table; drawn back beside the ribs, above that; and if it cannot get there */
} TableHand;

/* Follows every change of the layer's rests. `mix` is `written` as it has been fitted, and the change takes `seconds`.
 */
void table_hands_aim(TableHand *hands, const Inputs *in, PostureLayer *layer, const PostureMix *written,
                     const PostureMix *mix, float seconds);

/* Only while either rests. */
void table_hands_step(TableHand *hands, const Inputs *in, PostureLayer *layer);

#endif
