#include "input/matrix_check.h"

#include <math.h>

#include "base/alloc.h"
#include "base/number.h"
#include "matrix/memory.h"

#define BALANCE 1e-5

static void make_room(MatrixEntries *g, size_t room)
{
    g->room = room;
    g->row = alloc_resize(g->row, room, sizeof *g->row);
    g->column = alloc_resize(g->column, room, sizeof *g->column);
    g->rate = alloc_resize(g->rate, room, sizeof *g->rate);
}

MatrixEntries entries_new(const char *file, double n, double entries)
{
    memory_require(n, 24 * n + 24 * entries);
    MatrixEntries g = {file, (size_t)n, .diagonal = NEW(double, (size_t)n),
                       .diagonal_line = NEW(long, (size_t)n)};
    make_room(&g, (size_t)entries + 1);
    return g;
}

void entries_add_slowly(MatrixEntries *g, long line, size_t row, size_t column, double value)
{
    if (row == column) {
        g->diagonal[row] += value;
        g->diagonal_line[row] = line;
    } else if (value < 0 || value > 1e300) {
        fail_at((Place){g->file, line}, "the rate %g in row %zu, column %zu is %s", value, row + 1,
                column + 1, value < 0 ? "negative" : "past the limit of 1e300");
    } else if (value > 0) {
        make_room(g, 2 * g->room);
        entries_add(g, line, row, column, value);
    }
}

/* The first row whose diagonal and sum of rates do not add up to `total`, or n. */
static size_t first_unbalanced(const MatrixEntries *g, const double *sums, double total)
{
    size_t i = 0;
    while (i < g->n && (!g->diagonal_line[i] || fabs(g->diagonal[i] + sums[i] - total) <=
                                                    (total > 0 ? 1e-2 : BALANCE * sums[i])))
        i++;
    return i;
}

static double *sums_by(const MatrixEntries *g, const uint32_t *index)
{
    double *sums = NEW(double, g->n);
    for (size_t k = 0; k < g->count; k++)
        sums[index[k]] += g->rate[k];
    return sums;
}

static const char *diagnose(const MatrixEntries *g, const double *rows, size_t bad)
{
    const double *columns = sums_by(g, g->column);
    if (first_unbalanced(g, columns, 0) == g->n)
        return "the columns balance, so transpose the matrix (a row is a from-state)";
    bool sum_to_one =
        first_unbalanced(g, rows, 1) == g->n || first_unbalanced(g, columns, 1) == g->n;
    if (g->diagonal[bad] >= 0 && sum_to_one)
        return "this is a matrix of probabilities; give rates, whose rows sum to 0";
    return "each row of a generator sums to 0";
}

static Model *plain_model(size_t n, InternTable names)
{
    Model *model = NEW(Model, 1);
    model_add_variable(model, "state");
    for (size_t i = (size_t)names.count; i < n; i++) {
        char digits[NUMBER_ROOM];
        intern_add_bytes(&names, digits, (size_t)(number_write_integer(digits, i + 1) - digits));
    }
    model->vars->states = names;
    return model;
}

Source entries_finish(MatrixEntries *g, Model *model, InternTable names)
{
    double *rows = sums_by(g, g->row);
    size_t bad = first_unbalanced(g, rows, 0);
    if (bad < g->n) {
        fail_at((Place){g->file, g->diagonal_line[bad]},
                "row %zu has diagonal %g but its rates sum to %g: %s", bad + 1, g->diagonal[bad],
                rows[bad], diagnose(g, rows, bad));
    }
    free(rows);
    free(g->diagonal);
    free(g->diagonal_line);
    return (Source){model ? model : plain_model(g->n, names),
                    sparse_from_entries(g->n, g->count, g->row, g->column, g->rate)};
}
