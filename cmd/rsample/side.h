/* Where the side of a cell is cut. */
#ifndef SIDE_H
#define SIDE_H

#include "target.h"

/* At 0; else halving the exponent while that is what differs, so that any scale is reached in a
 * dozen steps. Denormal numbers are not used. NaN if the side cannot be cut. */
double side_middle(Side s);
/* The same for a side along this axis, in a cell that has a finite bound. It is never NaN. */
double side_centre(const Target *target, Side s, int axis);
bool side_spans_scales(Side s);
bool sides_can_be_cut(const Target *target, const Box *box);

#endif
