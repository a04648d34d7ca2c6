/* Draws a table of draws of parameters, as a histogram of each on its own axis. */
#ifndef MARGINALS_H
#define MARGINALS_H

#include "figure.h"
#include "source.h"

/* Whether the tables are from ctbn-fit, too wide for scatter plots, or labelled to be compared. */
bool marginals_suit(const PlotInput *sources, int count);
void marginals_draw(Figure *figure, PlotInput *sources, int count);

#endif
