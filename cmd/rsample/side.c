#include "side.h"

#include <float.h>

double side_middle(Side s)
{
    if (s.from < 0 && s.to > 0)
        return 0;
    if (s.from < 0)
        return -side_middle((Side){-s.to, -s.from});
    double low = fmax(s.from, DBL_MIN);
    double middle = s.to > 4 * low ? sqrt(low) * sqrt(s.to)
                    : s.from < low ? low
                                   : s.from + (s.to - s.from) / 2;
    return middle > s.from && middle < s.to ? middle : NAN;
}

bool side_spans_scales(Side s)
{
    return s.from > 0 ? s.to > 4 * s.from : s.to < 0 && s.from < 4 * s.to;
}

/* Around a mode, cells grow with their distance from it. Otherwise, in a box, a dozen needless cuts
 * towards 0 on each side would multiply. */
double side_centre(const Target *t, Side s, int axis)
{
    double middle = side_middle(s);
    if (t->mode && t->mode->scale[axis] > 0 && !isnan(middle)) {
        double mode = t->mode->x[axis], scale = t->mode->scale[axis];
        double from = asinh((s.from - mode) / scale), to = asinh((s.to - mode) / scale);
        double x = mode + scale * sinh((from + to) / 2);
        bool nears_zero = side_spans_scales(s) && side_reach(s, 0) < fabs(mode);
        if (!nears_zero && x > s.from && x < s.to)
            return x;
    }
    bool halves = t->dims > 1 && (s.from == 0 || s.to == 0) && s.to - s.from > 1e-300;
    if (halves && s.to - s.from > 1e6)
        return copysign(sqrt(s.to - s.from), s.from + s.to);
    return halves || isnan(middle) ? s.from / 2 + s.to / 2 : middle;
}

bool sides_can_be_cut(const Target *t, const Box *box)
{
    bool can = false;
    for (int i = 0; i < t->dims; i++)
        can |= !isnan(side_middle(box->side[i]));
    return can;
}
