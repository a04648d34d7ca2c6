#include "input/matrix_check.h"

#include <math.h>

#include "base/alloc.h"
#include "matrix/memory.h"

#define BALANCE 1e-5

static void make_room(Generator *g, size_t room)
{
    g->room = room;
    g->row = alloc_resize(g->row, room, sizeof *g->row);
    g->column = alloc_resize(g->column, room, sizeof *g->column);
    g->rate = alloc_resize(g->rate, room, sizeof *g->rate);
}

Generator generator_new(const char *file, double n, double entries)
{
    budget_require(n, 24 * n + 24 * entries);
    Generator g = {file, (size_t)n, .diagonal = NEW(double, (size_t)n),
                   .diagonal_line = NEW(long, (size_t)n)};
    make_room(&g, (size_t)entries + 1);
    return g;
}

void generator_add_slowly(Generator *g, long line, size_t row, size_t column, double value)
{
    if (row == column) {
        g->diagonal[row] += value;
        g->diagonal_line[row] = line;
    } else if (value < 0 || value > 1e300) {
        fail_at((Place){g->file, line}, "the rate %g in row %zu, column %zu is %s", value, row + 1,
                column + 1, value < 0 ? "negative" : "past the limit of 1e300");
    } else if (value > 0) {
        make_room(g, 2 * g->room);
        generator_add(g, line, row, column, value);
    }
}

/* The first row whose diagonal and sum of rates do not add up to `total`, or n. */
static size_t first_unbalanced(const Generator *g, const double *sums, double total)
{
    size_t i = 0;
    while (i < g->n && (!g->diagonal_line[i] || fabs(g->diagonal[i] + sums[i] - total) <=
                                                    (total > 0 ? 1e-2 : BALANCE * sums[i])))
        i++;
    return i;
}

static double *sums_by(const Generator *g, const uint32_t *index)
{
    double *sums = NEW(double, g->n);
    for (size_t k = 0; k < g->count; k++)
        sums[index[k]] += g->rate[k];
    return sums;
}

Sparse generator_finish(Generator *g)
{
    double *rows = sums_by(g, g->row);
    size_t bad = first_unbalanced(g, rows, 0);
    if (bad < g->n) {
        double *columns = sums_by(g, g->column);
        fail_at((Place){g->file, g->diagonal_line[bad]},
                "row %zu has diagonal %g but its rates sum to %g: %s", bad + 1, g->diagonal[bad],
                rows[bad],
                first_unbalanced(g, columns, 0) == g->n
                    ? "the columns balance, so transpose the matrix (a row is a from-state)"
                : g->diagonal[bad] >= 0 && (first_unbalanced(g, rows, 1) == g->n ||
                                            first_unbalanced(g, columns, 1) == g->n)
                    ? "this is a matrix of probabilities; give rates, whose rows sum to 0"
                    : "each row of a generator sums to 0");
    }
    free(rows);
    free(g->diagonal);
    free(g->diagonal_line);
    return sparse_from_entries(g->n, g->count, g->row, g->column, g->rate);
}
