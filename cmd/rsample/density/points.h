/* The numbers of a data file, with or without a title, a header and row names. */
#ifndef DENSITY_POINTS_H
#define DENSITY_POINTS_H

#include "base/input.h"

typedef struct {
    const char *file;
    size_t count, rows;
    double *values; /* row after row */
    long *line;     /* of each row */
} Points;

/* One set of numbers, any count of them to a line. */
Points points_read_list(Input *input);
/* Two columns, x and a height. */
Points points_read_pairs(Input *input);

#endif
