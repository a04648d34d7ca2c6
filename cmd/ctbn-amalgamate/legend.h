/* The comments in which a matrix says what its states are. */
#ifndef LEGEND_H
#define LEGEND_H

#include "base/text.h"
#include "states.h"

void legend_write(Text *out, const States *states, const Model *whole, const int *held);

#endif
