/* Draws points as lines, with their bands. */
#ifndef CURVES_H
#define CURVES_H

#include "points.h"

/* Shades the intervals of one curve, as they are drawn for that series. */
void curves_band(Figure *figure, Panel *panel, Points curve, const Legend *legend);
/* A curve for each series of one state. `how` is a style of gnuplot, or NULL for plain lines. */
void curves_by_series(Figure *figure, Panel *panel, Points points, const Legend *legend,
                      const char *how);
/* A state has its colour and dashes, and each series after the first its markers. */
void curves_by_state(Figure *figure, Panel *panel, Points points, const Legend *legend,
                     char *const *state_names);

#endif
