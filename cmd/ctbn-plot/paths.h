/* Draws trajectories, as steps. */
#ifndef PATHS_H
#define PATHS_H

#include "base/intern.h"
#include "figure.h"
#include "source.h"

void paths_draw(Figure *figure, PlotInput *sources, int count, bool entered);
/* Puts states on a panel's y axis, in their natural order. Returns the height of each. */
int *paths_name_states(Panel *panel, const InternTable *states);

#endif
