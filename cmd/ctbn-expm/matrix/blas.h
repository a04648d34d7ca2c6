/* Dense products. */
#ifndef MATRIX_BLAS_H
#define MATRIX_BLAS_H

#include <stddef.h>

enum { BLAS_SMALL = 48 }; /* rows, up to which a plain loop beats loading the library */

/* c = factor * a b, for square matrices stored by rows. */
void blas_multiply(size_t n, double factor, const double *a, const double *b, double *c);

#endif
