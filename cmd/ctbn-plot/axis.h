/* An axis: it takes the values that it must show, and then gets a range and round labels. */
#ifndef AXIS_H
#define AXIS_H

#include <stdbool.h>

#include "base/text.h"

typedef struct {
    double least, most, least_positive; /* of the finite values taken */
    double low, high;                   /* the range; an end that is NaN is still to be found */
    bool log;
    bool tight; /* it ends at the values, not at round numbers */
    bool whole; /* its labels are whole numbers */
    bool named; /* it has names in place of numbers */
    int width;  /* of the widest label, in characters */
} Axis;

Axis axis_empty(bool log);
void axis_take(Axis *axis, double value);
/* Completes the range and the width, and adds gnuplot's commands for the axis 'x' or 'y', which has
 * `room` characters or lines. They also define xlow and xhigh, or ylow and yhigh. */
void axis_settle(Axis *axis, char name, double room, Text *out);

#endif
