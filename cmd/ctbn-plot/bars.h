/* Draws values that have names in place of an x: as upright bars, or as a list. The points are
 * sorted, and `names` has one for each of their states. */
#ifndef BARS_H
#define BARS_H

#include "points.h"

enum { BARS_MAX_LISTED = 200 };

/* Without names, the bars stand at the points' own x, which are 1 or more apart. */
void bars_upright(Figure *figure, Panel *panel, Points points, const Legend *legend,
                  char *const *names);
/* A line for each value, with its name, a marker, its interval and its digits. The caller scales
 * the x axis. */
void bars_list(Figure *figure, Panel *panel, Points points, const Legend *legend,
               char *const *names);

#endif
