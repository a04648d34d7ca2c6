#include "matrix/vector.h"

#include <math.h>
#include <string.h>

#include "base/alloc.h"

enum { BLOCK = 2048 };
typedef enum { SUM, DOT, NORM, DISTANCE } Reduction;

VECTORISED static double reduce_block(Reduction kind, const double *x, const double *y, size_t n)
{
    double sum = 0;
    if (kind == SUM) {
#pragma omp simd reduction(+ : sum) simdlen(16)
        for (size_t i = 0; i < n; i++)
            sum += x[i];
    } else if (kind == DOT) {
#pragma omp simd reduction(+ : sum) simdlen(16)
        for (size_t i = 0; i < n; i++)
            sum += x[i] * y[i];
    } else {
        double other = kind == DISTANCE;
#pragma omp simd reduction(+ : sum) simdlen(16)
        for (size_t i = 0; i < n; i++)
            sum += fabs(x[i] - y[i] * other);
    }
    return sum;
}

/* Halving, so that the result does not depend on threads and its error grows as log n. */
static double reduce(Reduction kind, const double *x, const double *y, size_t n)
{
    if (n <= BLOCK)
        return reduce_block(kind, x, y, n);
    size_t half = (n / 2 + 7) / 8 * 8;
    return reduce(kind, x, y, half) + reduce(kind, x + half, y + half, n - half);
}

double vector_sum(const double *x, size_t n)
{
    return reduce(SUM, x, x, n);
}

double vector_dot(const double *x, const double *y, size_t n)
{
    return reduce(DOT, x, y, n);
}

double vector_distance(const double *x, const double *y, size_t n)
{
    return y ? reduce(DISTANCE, x, y, n) : reduce(NORM, x, x, n);
}

VECTORISED static void scale(double *x, double factor, size_t n)
{
    for (size_t i = 0; i < n; i++)
        x[i] *= factor;
}

VECTORISED static void add(double *restrict y, double factor, const double *restrict x, size_t n)
{
    for (size_t i = 0; i < n; i++)
        y[i] += factor * x[i];
}

void vector_scale(double *x, double factor, size_t n)
{
    scale(x, factor, n);
}

void vector_add(double *y, double factor, const double *x, size_t n)
{
    add(y, factor, x, n);
}

void vector_copy(double *y, const double *x, size_t n)
{
    memcpy(y, x, n * sizeof *x);
}

void vector_clear(double *x, size_t n)
{
    memset(x, 0, n * sizeof *x);
}
