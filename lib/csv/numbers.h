/* Tables of numbers, with or without a title, a header and row names. */
#ifndef CSV_NUMBERS_H
#define CSV_NUMBERS_H

#include "base/intern.h"
#include "csv/rows.h"

typedef enum {
    GRID_LIST,  /* one set of numbers, any count of them to a line */
    GRID_PAIRS, /* two columns */
    GRID_SQUARE /* a cell that is empty or a dot reads as NaN */
} GridShape;

typedef struct {
    const char *file;
    size_t count, rows;
    double *values; /* row after row */
    long *line;     /* of each row */
    Names names;    /* of a square's columns, if it names them */
    char *corner;   /* the cell above a square's row names, or NULL */
    long corner_line;
} Grid;

Grid grid_read(Input *input, GridShape shape);

#endif
