/* Draws a variable whose many states are numbers, as a distribution. */
#ifndef COUNTS_H
#define COUNTS_H

#include "results.h"

bool counts_suit(const Topic *topic);
/* A few distributions are drawn whole, with the states along x. Many are drawn as their median and
 * bands, with the states along y: then this returns true, and the caller scales the x axis. */
bool counts_draw(Figure *figure, Panel *panel, const Results *results, const Topic *topic);

#endif
