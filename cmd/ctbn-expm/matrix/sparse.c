#include "matrix/sparse.h"

#include <stdbool.h>

#include "base/alloc.h"

Sparse sparse_new(size_t n, size_t room)
{
    return (Sparse){.n = n,
                    .start = NEW(size_t, n + 2),
                    .index = NEW(uint32_t, room),
                    .rate = NEW(double, room)};
}

void sparse_free(Sparse *s)
{
    free(s->start);
    free(s->index);
    free(s->rate);
    *s = (Sparse){0};
}

/* Leaves start[i + 1] where row i begins; filling the rows then moves each to where it ends. */
static inline void count_rows(Sparse *s, const uint32_t *row, size_t count, const uint32_t *new_row)
{
    for (size_t k = 0; k < count; k++)
        s->start[(new_row ? new_row[row[k]] : row[k]) + (size_t)2]++;
    for (size_t i = 0; i < s->n; i++)
        s->start[i + 2] += s->start[i + 1];
}

static inline void put(Sparse *s, size_t row, uint32_t column, double rate)
{
    size_t at = s->start[row + 1]++;
    s->index[at] = column;
    s->rate[at] = rate;
}

Sparse sparse_transpose_in_order(const Sparse *s, const uint32_t *state, const uint32_t *place)
{
    Sparse t = sparse_new(s->n, sparse_count(s));
    count_rows(&t, s->index, sparse_count(s), place);
    for (uint32_t i = 0; i < s->n; i++) {
        size_t row = state ? state[i] : i;
        for (size_t k = s->start[row]; k < s->start[row + 1]; k++)
            put(&t, place ? place[s->index[k]] : s->index[k], i, s->rate[k]);
    }
    return t;
}

Sparse sparse_transpose(const Sparse *s)
{
    return sparse_transpose_in_order(s, NULL, NULL);
}

void sparse_sort(Sparse *s)
{
    Sparse columns = sparse_transpose(s);
    sparse_free(s);
    *s = sparse_transpose(&columns);
    sparse_free(&columns);
}

static void merge_repeats(Sparse *s)
{
    size_t kept = 0;
    for (size_t i = 0, k = 0; i < s->n; i++) {
        for (size_t first = kept; k < s->start[i + 1]; k++) {
            if (kept > first && s->index[kept - 1] == s->index[k]) {
                s->rate[kept - 1] += s->rate[k];
            } else {
                s->index[kept] = s->index[k];
                s->rate[kept++] = s->rate[k];
            }
        }
        s->start[i + 1] = kept;
    }
}

Sparse sparse_from_entries(size_t n, size_t count, uint32_t *row, uint32_t *column, double *rate)
{
    bool sorted = true;
    for (size_t k = 1; k < count; k++)
        sorted &=
            ((uint64_t)row[k - 1] << 32 | column[k - 1]) < ((uint64_t)row[k] << 32 | column[k]);
    Sparse s = {.n = n, .start = NEW(size_t, n + 2), .index = column, .rate = rate};
    if (sorted) {
        for (size_t k = 0; k < count; k++)
            s.start[row[k] + (size_t)1] = k + 1;
        for (size_t i = 0; i < n; i++)
            s.start[i + 1] = MAX(s.start[i + 1], s.start[i]);
    } else {
        Sparse by_column = sparse_new(n, count);
        count_rows(&by_column, column, count, NULL);
        for (size_t k = 0; k < count; k++)
            put(&by_column, column[k], row[k], rate[k]);
        sparse_free(&s);
        s = sparse_transpose(&by_column);
        sparse_free(&by_column);
        merge_repeats(&s);
    }
    free(row);
    return s;
}

void sparse_spread(const Sparse *s, char *marked)
{
    uint32_t *stack = NEW(uint32_t, s->n);
    size_t height = 0;
    for (uint32_t i = 0; i < s->n; i++)
        if (marked[i])
            stack[height++] = i;
    while (height) {
        uint32_t row = stack[--height];
        for (size_t k = s->start[row]; k < s->start[row + 1]; k++)
            if (!marked[s->index[k]]) {
                marked[s->index[k]] = 1;
                stack[height++] = s->index[k];
            }
    }
    free(stack);
}
