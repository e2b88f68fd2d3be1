/* The length of a step. */
#ifndef GESTUS_MATH_TICK_H
#define GESTUS_MATH_TICK_H

#include "bml/base/base.h"

/* Seconds: as a float, for arithmetic on poses; and as a double, for times on a clock. */
#define TICK (1.0F / TICKS_PER_SECOND)
#define TICK_TIME (1.0 / TICKS_PER_SECOND)

#endif
