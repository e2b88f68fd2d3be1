/* What no frame may show, judged from the joints alone and with none of the engine's own measures of the body. */
#ifndef GESTUS_TESTS_ANATOMY_H
#define GESTUS_TESTS_ANATOMY_H

#include "tests/unit/body/body_sim.h"

/* Fails the test if the newest frame pops, breaks a joint, puts a hand inside the skin or slides both feet. */
void anatomy_check(const BodySim *r);

#endif
