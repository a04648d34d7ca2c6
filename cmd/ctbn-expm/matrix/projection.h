/* A linear map from a vector over joint states to the few numbers that are reported. */
#ifndef MATRIX_PROJECTION_H
#define MATRIX_PROJECTION_H

#include "model/joint.h"

typedef enum {
    VIEW_MARGINALS, /* each state of each variable */
    VIEW_JOINT,     /* the joint law of `vars`; with `label`, summed by label */
    VIEW_PASSAGE    /* all states together, then the sink */
} ViewKind;

typedef struct {
    ViewKind kind;
    const Model *model;
    VarSet vars;
    const uint32_t *label; /* by joint state of `vars` */
    size_t size;
} View;

void view_project(const View *view, const double *x, double *out);

#endif
