/* Passes over long vectors. Sums are formed in blocks, which keeps their rounding small. */
#ifndef MATRIX_VECTOR_H
#define MATRIX_VECTOR_H

#include <stddef.h>

double vector_sum(const double *x, size_t n);
double vector_dot(const double *x, const double *y, size_t n);
/* The 1-norm of x - y; y may be NULL. */
double vector_distance(const double *x, const double *y, size_t n);
void vector_scale(double *x, double factor, size_t n);
/* y += factor * x */
void vector_add(double *y, double factor, const double *x, size_t n);
void vector_copy(double *y, const double *x, size_t n);
void vector_clear(double *x, size_t n);

#endif
