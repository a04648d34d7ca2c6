/* A data file, laid out: its header and row names are set apart from its numbers. */
#ifndef DENSITY_SHEET_H
#define DENSITY_SHEET_H

#include <stdbool.h>

#include "base/input.h"
#include "base/options.h"

typedef struct {
    const char *file;
    List names; /* of the columns; empty if there are none */
    long header_line;
    bool has_row_names;
    long ambiguous_comma; /* as in a Dialect */
    size_t rows, width;   /* the latter is that of the widest row */
    bool ragged;
    size_t *first;  /* by row, and one more: where its values start */
    double *values; /* NaN for one that is missing */
    long *line;     /* by row */
} Sheet;

/* With `column`, a name or a number from 1, only that column is read, and the others may be text.
 */
Sheet sheet_read(Input *input, const char *column, bool pairs);
/* Reads these columns, in this order. A file without a header may be the only one. `key` is a name
 * by which to find the header. */
Sheet sheet_read_named(Input *input, List columns, const char *key);

#endif
