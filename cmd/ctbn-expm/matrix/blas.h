/* Dense products. */
#ifndef MATRIX_BLAS_H
#define MATRIX_BLAS_H

#include <stddef.h>

/* c = factor * a b, for square matrices stored by rows. */
void blas_multiply(size_t n, double factor, const double *a, const double *b, double *c);

#endif
