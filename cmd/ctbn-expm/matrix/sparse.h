/* The off-diagonal rates of a generator, in compressed sparse rows. */
#ifndef MATRIX_SPARSE_H
#define MATRIX_SPARSE_H

#include <stddef.h>
#include <stdint.h>

typedef struct {
    size_t n;
    size_t *start; /* n + 1 of them */
    uint32_t *index;
    double *rate;
} Sparse;

typedef struct {
    size_t from, to;
} IndexRange;

/* Products go by ranges of at most so many states, which stay in the first-level cache. */
enum { TILE_STATES = 1024 };

static inline size_t sparse_count(const Sparse *s)
{
    return s->start[s->n];
}

Sparse sparse_new(size_t n, size_t room);
/* From entries in any order; takes over the arrays. Entries at one position add up. */
Sparse sparse_from_entries(size_t n, size_t count, uint32_t *row, uint32_t *column, double *rate);
/* Its rows are sorted, whatever the order within the original's. */
Sparse sparse_transpose(const Sparse *s);
/* The same with the states renumbered: `state` is by new place, and `place` by old state. */
Sparse sparse_transpose_in_order(const Sparse *s, const uint32_t *state, const uint32_t *place);
/* Puts the entries of each row in order. */
void sparse_sort(Sparse *s);
/* Marks, with a 1, every row that a marked one leads to. */
void sparse_spread(const Sparse *s, char *marked);
void sparse_free(Sparse *s);

static inline double sparse_dot(const Sparse *s, size_t from, size_t to, const double *x)
{
    double even = 0, odd = 0;
    for (; from + 1 < to; from += 2) {
        even += s->rate[from] * x[s->index[from]];
        odd += s->rate[from + 1] * x[s->index[from + 1]];
    }
    return from < to ? even + odd + s->rate[from] * x[s->index[from]] : even + odd;
}

#endif
