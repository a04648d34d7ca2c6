/* The support, cut into cells with bounds on the target in each. Both the automatic envelope and
 * the bound for a given proposal come from halving the cell that is worst by their own measure. */
#ifndef CELLS_H
#define CELLS_H

#include <math.h>

#include "density/density.h"

enum { MAX_CELLS = 1 << 20 };

typedef struct {
    double from, to;
    double middle; /* where it would be split; NaN if it cannot be */
    double height; /* of the target there */
    Bounds bounds;
    double log_width;
    double badness; /* -inf once nothing is to be gained */
    bool left_out;
} Cell;

typedef struct {
    const Density *target;
    double from, to; /* as given, so perhaps infinite */
    size_t count;
    Cell *cell; /* a heap by badness, until sorted */
    double (*judge)(void *context, Cell *cell);
    void *context;
} Cells;

Cells cells_start(const Density *target, double from, double to);
/* Judges all cells anew, and those to come. */
void cells_rank(Cells *cells, double (*judge)(void *context, Cell *cell), void *context);
/* Returns false if no cell is worth it. */
bool cells_split_worst(Cells *cells);
void cells_sort(Cells *cells);
/* Among sorted cells; NULL outside them. */
const Cell *cells_find(const Cells *cells, double x);

/* Room in a bound for the last digits of the functions behind it. */
static inline double margin(double height)
{
    return isfinite(height) ? 1e-9 + 1e-14 * fabs(height) : 0;
}

static inline double log_add(double a, double b)
{
    double top = fmax(a, b);
    return isinf(top) ? top : top + log1p(exp(-fabs(a - b)));
}

/* The target's bounds with their margins. */
Bounds bounds_over(const Density *target, double from, double to);
/* Ends the tool if a height is outside its bounds. */
void bounds_check(Bounds bounds, double x, double height);

#endif
