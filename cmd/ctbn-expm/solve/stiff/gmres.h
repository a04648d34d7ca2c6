/* GMRES (Saad and Schultz, 1986), preconditioned on the left, so that what it reduces is close to
 * the error itself. It sees only a product and a preconditioner. */
#ifndef SOLVE_STIFF_GMRES_H
#define SOLVE_STIFF_GMRES_H

#include <stddef.h>

enum { GMRES_RESTART = 30 }; /* vectors in the basis */

typedef void LinearMap(const void *context, const double *x, double *y);

typedef struct {
    size_t n;
    LinearMap *multiply, *precondition;
    const void *context;
    double *room; /* for GMRES_RESTART + 2 vectors */
} Gmres;

/* One cycle from 0 towards A x = b, which ends once the preconditioned residual has fallen by the
 * factor `reduction`. Returns how often it called the preconditioner. */
int gmres_cycle(const Gmres *gmres, const double *b, double *x, double reduction);

#endif
