/* A linear map from a vector over joint states to the few numbers that are reported. */
#ifndef MATRIX_PROJECTION_H
#define MATRIX_PROJECTION_H

#include "matrix/statespace.h"

typedef enum {
    PROJECT_MARGINALS, /* each state of each variable */
    PROJECT_JOINT,     /* the joint law of `vars`; with `label`, summed by label */
    PROJECT_PASSAGE    /* all states together, then the sink */
} ProjectionKind;

typedef struct {
    ProjectionKind kind;
    const StateSpace *space;
    VarSet vars;
    const uint32_t *label; /* by joint state of `vars` */
    size_t size;
} Projection;

void projection_apply(const Projection *projection, const double *x, double *out);

#endif
