/* The support, cut into cells. Both the automatic envelope and the bound for a given proposal come
 * from halving the cell that is worst by their own measure. */
#ifndef CELLS_H
#define CELLS_H

#include "cell.h"

enum { MAX_CELLS = 1 << 20 };

typedef struct {
    double badness; /* -inf once nothing is to be gained */
    size_t cell;
} Rank;

typedef struct {
    const Target *target;
    size_t count;
    Cell *cell;
    Rank *heap; /* the worst first; sorting the cells ends its use, until they are ranked again */
    double (*judge)(void *context, Cell *cell);
    void *context;
} Cells;

Cells cells_start(const Target *target);
/* Only before they are ranked. */
void cells_add(Cells *cells, Cell cell);
/* Judges all cells anew, and those to come. */
void cells_rank(Cells *cells, double (*judge)(void *context, Cell *cell), void *context);
/* Returns false if no cell is worth it. */
bool cells_split_worst(Cells *cells);

static inline const Cell *cells_worst(const Cells *cells)
{
    return &cells->cell[cells->heap->cell];
}

/* On the line. */
void cells_sort(Cells *cells);
/* Among sorted cells; NULL outside them. */
const Cell *cells_find(const Cells *cells, double x);

#endif
