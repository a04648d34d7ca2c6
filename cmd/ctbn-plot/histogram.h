/* Draws a histogram of draws. */
#ifndef HISTOGRAM_H
#define HISTOGRAM_H

#include "figure.h"

typedef struct {
    double from, to;
} Range;

/* Without the far outliers, so that heavy tails do not flatten the rest. */
Range histogram_range(DataSeries draws);
/* The bars have the given area; or, if that is 0, they are a density. On a logarithmic axis without
 * such an area, that is of the logarithm to base 10. The range is `given`, or else found. */
void histogram_draw(Figure *figure, Panel *panel, DataSeries draws, const Range *given, double area,
                    int style, const char *name);

#endif
