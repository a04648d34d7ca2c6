/* Anderson's acceleration (1965) of a map on positive vectors. It is the form of GMRES that needs
 * no linear map (Walker and Ni, 2011), and here works on logarithms, so that small elements count
 * as much as large ones and stay positive. */
#ifndef SOLVE_STATIONARY_ANDERSON_H
#define SOLVE_STATIONARY_ANDERSON_H

#include <stddef.h>

typedef struct Anderson Anderson;

Anderson *anderson_new(size_t n);
void anderson_free(Anderson *a);
double anderson_bytes(size_t n);
/* Forgets the steps so far. */
void anderson_restart(Anderson *a);
/* `image` is the map of x. Replaces x by the mix of the last images whose change is likely least.
 */
void anderson_extrapolate(Anderson *a, double *x, const double *image);

#endif
