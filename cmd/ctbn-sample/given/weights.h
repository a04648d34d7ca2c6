/* Weights that are not negative. They are plain numbers, or else their logarithms: that is far
 * slower, but nothing underflows. */
#ifndef GIVEN_WEIGHTS_H
#define GIVEN_WEIGHTS_H

#include <math.h>
#include <stdbool.h>
#include <string.h>

#include "base/alloc.h"

/* Vectors of them, one after another. */
typedef struct {
    size_t count, room;
    double *data;
    bool logs;
} Weights;

/* Returns where there is room for so many more. */
static inline double *weights_reserve(Weights *w, size_t more)
{
    if (w->count + more > w->room) {
        w->room = w->count + more + w->count / 2;
        w->data = alloc_resize(w->data, w->room, sizeof *w->data);
    }
    return w->data + w->count;
}

/* Leaves only so many zeros. */
static inline void weights_restart(Weights *w, size_t zeros)
{
    w->count = 0;
    memset(weights_reserve(w, zeros), 0, zeros * sizeof *w->data);
    w->count = zeros;
}

static inline double weight_of(bool logs, double number)
{
    return logs ? log(number) : number;
}

static inline double weight_none(bool logs)
{
    return logs ? -INFINITY : 0;
}

static inline double weight_times(bool logs, double weight, double number)
{
    return logs ? weight + log(number) : weight * number;
}

static inline double weight_add(bool logs, double a, double b)
{
    if (!logs)
        return a + b;
    double large = MAX(a, b), small = MIN(a, b);
    return small > large - 40 ? large + log1p(exp(small - large)) : large;
}

/* A plain number. */
static inline double weight_ratio(bool logs, double a, double b)
{
    return logs ? exp(a - b) : a / b;
}

#endif
