/* Gathers the entries of a matrix from a file, and checks that they are a generator. */
#ifndef INPUT_MATRIX_CHECK_H
#define INPUT_MATRIX_CHECK_H

#include "base/report.h"
#include "matrix/sparse.h"

typedef struct {
    const char *file;
    size_t n, count, room;
    uint32_t *row, *column;
    double *rate;
    double *diagonal;
    long *diagonal_line; /* 0 where the diagonal is not given */
} Generator;

Generator generator_new(const char *file, double n, double entries);
void generator_add_slowly(Generator *g, long line, size_t row, size_t column, double value);
Sparse generator_finish(Generator *g);

static inline void generator_add(Generator *g, long line, size_t row, size_t column, double value)
{
    if (row == column || value <= 0 || value > 1e300 || g->count == g->room) {
        generator_add_slowly(g, line, row, column, value);
        return;
    }
    g->row[g->count] = (uint32_t)row;
    g->column[g->count] = (uint32_t)column;
    g->rate[g->count++] = value;
}

#endif
