/* A part of the line, the plane or space, and bounds on a density over it. All heights are
 * logarithms. */
#ifndef DENSITY_BOX_H
#define DENSITY_BOX_H

#include <math.h>
#include <stdbool.h>

enum { MAX_DIMS = 3 };

typedef struct {
    double from, to;
} Side;

/* The distance from a point to the farther end. */
static inline double side_reach(Side s, double x)
{
    return x - s.from > s.to - x ? x - s.from : s.to - x;
}

typedef struct {
    Side side[MAX_DIMS];
} Box;

static inline Box box_at(const double *x, int dims)
{
    Box box = {0};
    for (int i = 0; i < dims; i++)
        box.side[i] = (Side){x[i], x[i]};
    return box;
}

static inline bool box_holds(const Box *outer, const Box *inner, int dims)
{
    bool holds = true;
    for (int i = 0; i < dims; i++)
        holds &=
            outer->side[i].from <= inner->side[i].from && inner->side[i].to <= outer->side[i].to;
    return holds;
}

/* A point x of the cells stands for the user's point x + by x. */
typedef struct {
    double by[MAX_DIMS][MAX_DIMS];
} Shear;

typedef struct {
    double low, high;
    bool suspect; /* it may be negative or undefined somewhere */
} Bounds;

/* Room in a bound for the last digits of the functions behind it. */
static inline double margin(double height)
{
    return isfinite(height) ? 1e-9 + 1e-14 * fabs(height) : 0;
}

static inline Bounds with_margins(Bounds b)
{
    return (Bounds){
        .low = b.low - margin(b.low), .high = b.high + margin(b.high), .suspect = b.suspect};
}

static inline double log_add(double a, double b)
{
    double top = fmax(a, b);
    return isinf(top) ? top : top + log1p(exp(-fabs(a - b)));
}

/* The bounds of a product. A factor that is 0 throughout outweighs one that is unbounded. */
static inline Bounds bounds_add(Bounds a, Bounds b)
{
    double low = a.low + b.low, high = a.high + b.high;
    return (Bounds){.low = isnan(low) ? -INFINITY : low,
                    .high = isnan(high) ? -INFINITY : high,
                    .suspect = a.suspect || b.suspect};
}

/* What two bounds on one height tell together; only the first can be suspect. Rounding may have
 * parted them. */
static inline Bounds bounds_meet(Bounds a, Bounds b)
{
    double low = b.low > a.low ? b.low : a.low, high = b.high < a.high ? b.high : a.high;
    return (Bounds){
        .low = low < high ? low : high, .high = low < high ? high : low, .suspect = a.suspect};
}

#endif
