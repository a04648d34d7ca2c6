/* Fits the target's variables and models to a mode of the posterior. All of this only saves work:
 * the bounds hold, and cover the support, wherever the search ends. */
#ifndef MODE_H
#define MODE_H

#include "target.h"

/* For a target with a likelihood. Sets its mode, and perhaps its shear. */
void mode_fit(Target *target);

#endif
