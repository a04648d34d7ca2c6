/* A generator, perhaps confined to some of its states: then every move out of those leads to one
 * more state, the sink, which keeps what it gets. That serves first passage and evidence alike. */
#ifndef MATRIX_CHAIN_H
#define MATRIX_CHAIN_H

#include "matrix/operator.h"

/* What one product is taken to add to the error of a distribution: half a unit of its last
 * digit. */
#define CHAIN_ROUNDING 1.1e-16
/* The uniformisation rate over the fastest exit rate. */
#define CHAIN_HEADROOM 1.02

typedef struct {
    Operator *op;
    const char *alive; /* a byte for each of the operator's states, or NULL for all */
    size_t n;          /* with the sink, which is last */
    double rate;       /* above every exit rate, so that P = I + Q / rate is aperiodic */
} Chain;

Chain chain_make(Operator *op, const char *alive);

static inline bool chain_has(const Chain *chain, size_t state)
{
    return !chain->alive || state == chain->op->n || chain->alive[state];
}

/* y = factor * x P (FORWARD) or factor * P x (BACKWARD), which is also added to `sum` if given.
 * x is 0 outside the chain, and going BACKWARD in the sink too. */
void chain_step(const Chain *chain, Direction direction, double factor, const double *x, double *y,
                double *sum);

/* One step of a recurrence: y = factor * x P, less the old y if it subtracts. */
typedef struct {
    double factor;
    bool subtracts;
    double *sum; /* if given, it gains so much of x and of the new y */
    double of_x, of_y;
} ChainStep;

/* Returns the 1-norm of y. */
double chain_recur(const Chain *chain, ChainStep step, const double *x, double *y);
/* As operator_row; the moves into the sink come as one. */
size_t chain_row(const Chain *chain, size_t state, Move *moves);
/* All rows, by source. */
Sparse chain_rows(const Chain *chain);
/* Moves what lies outside the chain into the sink. */
void chain_confine(const Chain *chain, double *p);

/* The chain's own states, numbered without gaps. */
typedef struct {
    size_t n;
    uint32_t *state; /* by number */
    Sparse rows;
} Compact;

Compact chain_compact(const Chain *chain);
void compact_free(Compact *compact);

#endif
