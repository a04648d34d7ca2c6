#include "solve/stiff/gmres.h"

#include <math.h>

#include "matrix/vector.h"

/* The small least-squares problem, min |g - H y|, kept triangular by Givens rotations. */
typedef struct {
    double column[GMRES_RESTART][GMRES_RESTART + 1]; /* of the Hessenberg matrix H */
    double g[GMRES_RESTART + 1];                     /* after k steps, |g[k]| is the residual */
    double cosine[GMRES_RESTART], sine[GMRES_RESTART];
} LeastSquares;

static double *basis(const Gmres *gmres, int k)
{
    return gmres->room + (size_t)(k + 1) * gmres->n;
}

static double normalise(double *v, size_t n)
{
    double norm = sqrt(vector_dot(v, v, n));
    vector_scale(v, norm > 0 ? 1 / norm : 0, n);
    return norm;
}

/* Adds basis vector k + 1, orthogonal to the others by modified Gram-Schmidt, and column k of H. */
static void arnoldi_step(const Gmres *gmres, int k, double *column)
{
    double *v = basis(gmres, k + 1);
    gmres->multiply(gmres->context, basis(gmres, k), gmres->room);
    gmres->precondition(gmres->context, gmres->room, v);
    for (int i = 0; i <= k; i++) {
        column[i] = vector_dot(v, basis(gmres, i), gmres->n);
        vector_add(v, -column[i], basis(gmres, i), gmres->n);
    }
    column[k + 1] = normalise(v, gmres->n);
}

/* Applies the earlier rotations to column k, then a new one that clears its last entry. */
static void givens_step(LeastSquares *ls, int k)
{
    double *column = ls->column[k];
    for (int i = 0; i < k; i++) {
        double upper = ls->cosine[i] * column[i] + ls->sine[i] * column[i + 1];
        column[i + 1] = ls->cosine[i] * column[i + 1] - ls->sine[i] * column[i];
        column[i] = upper;
    }
    double radius = hypot(column[k], column[k + 1]);
    ls->cosine[k] = column[k] / radius;
    ls->sine[k] = column[k + 1] / radius;
    column[k] = radius;
    ls->g[k + 1] = -ls->sine[k] * ls->g[k];
    ls->g[k] *= ls->cosine[k];
}

/* Solves the triangle for y, in place of g, and forms x from the basis. */
static void back_substitute(const Gmres *gmres, LeastSquares *ls, int steps, double *x)
{
    vector_clear(x, gmres->n);
    for (int i = steps - 1; i >= 0; i--) {
        for (int j = i + 1; j < steps; j++)
            ls->g[i] -= ls->column[j][i] * ls->g[j];
        ls->g[i] /= ls->column[i][i];
        vector_add(x, ls->g[i], basis(gmres, i), gmres->n);
    }
}

int gmres_cycle(const Gmres *gmres, const double *b, double *x, double reduction)
{
    LeastSquares ls;
    gmres->precondition(gmres->context, b, basis(gmres, 0));
    ls.g[0] = normalise(basis(gmres, 0), gmres->n);
    double goal = reduction * ls.g[0];
    int steps = 0;
    while (steps < GMRES_RESTART && fabs(ls.g[steps]) > goal) {
        arnoldi_step(gmres, steps, ls.column[steps]);
        givens_step(&ls, steps++);
    }
    back_substitute(gmres, &ls, steps, x);
    return steps + 1;
}
