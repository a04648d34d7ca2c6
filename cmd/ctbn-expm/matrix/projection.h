/* A linear map from a vector over joint states to the few numbers that are reported. */
#ifndef MATRIX_PROJECTION_H
#define MATRIX_PROJECTION_H

#include "matrix/statespace.h"

typedef enum {
    PROJECT_MARGINALS, /* each state of each variable */
    PROJECT_JOINT,     /* the joint law of `vars`; with `label`, summed by label */
    PROJECT_PASSAGE,   /* all states together, then the sink */
    PROJECT_STATES,    /* the vector as it is */
    /* For each vector of weights, the sum under its positive part and under its negative part; then
     * the rest of the mass. So a mean is one more law, and is computed as accurately. */
    PROJECT_WEIGHTS
} ProjectionKind;

typedef struct {
    ProjectionKind kind;
    const StateSpace *space;
    VarSet vars;
    const uint32_t *label; /* by joint state of `vars`; in a list of states, by state */
    size_t size;
    double *const *weight; /* by state; in each, their sizes sum to at most 1/2 */
    bool has_sink;
} Projection;

void projection_apply(const Projection *projection, const double *x, double *out);

#endif
