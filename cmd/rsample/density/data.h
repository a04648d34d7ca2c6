/* The table that a likelihood is summed over. */
#ifndef DENSITY_DATA_H
#define DENSITY_DATA_H

#include "math/expr_parse.h"

/* Equal rows are held once. Those with a missing value are left out. */
typedef struct {
    const char *file;
    size_t rows, columns;
    double *values; /* row by row */
    double *count;  /* by row: how often it occurs */
    long *line;     /* where it first does */
} Data;

/* Parses the expression, whose symbols are the variables and then the columns that it names, and
 * reads those. */
Data data_read(const char *path, const char *text, const Params *params,
               const InternTable *variables, Expr *expr);

#endif
