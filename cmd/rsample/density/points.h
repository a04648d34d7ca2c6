/* The points of a data file. Missing values are skipped. */
#ifndef DENSITY_POINTS_H
#define DENSITY_POINTS_H

#include "base/input.h"

typedef struct {
    const char *file;
    size_t count;
    double *values; /* one for each point, or two */
    long *line;     /* of each pair; of a list, of its first row */
} Points;

/* One set of numbers: a column if one is named, or else any count of them to a line. */
Points points_read_list(Input *input, const char *column);
/* Two columns, x and a height. */
Points points_read_pairs(Input *input);

#endif
