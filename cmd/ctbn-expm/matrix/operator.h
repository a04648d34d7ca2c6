/* A generator Q as the solvers see it: a product, its diagonal and, where they need them, rows. */
#ifndef MATRIX_OPERATOR_H
#define MATRIX_OPERATOR_H

#include "matrix/sparse.h"
#include "model/model.h"

typedef enum { FORWARD, BACKWARD } Direction;

typedef struct Operator {
    size_t n;
    size_t widest; /* no row has more moves */
    double nonzeros;
    bool irreducible;    /* for certain; one that is may not be known to be */
    double *exit;        /* minus the diagonal */
    struct Store *store; /* how the rates are held, which is operator.c's own affair */
} Operator;

/* The space's model gives the rates, unless there is a matrix, which must outlive the operator. */
struct StateSpace;
Operator *operator_new(const struct StateSpace *space, const Sparse *matrix);
void operator_free(Operator *op);

/* Writes the moves out of a state, and returns their number. For one thread at a time. */
size_t operator_row(const Operator *op, size_t state, Move *moves);
/* All rows, by source, if they are stored; or NULL. */
const Sparse *operator_stored_rows(const Operator *op);

/* Stores n rows, which each have at most `widest` moves; `most` is a guess at their sum. */
typedef size_t RowReader(const void *context, size_t state, Move *moves);
Sparse rows_gather(size_t n, double most, size_t widest, RowReader *read, const void *context);

/* A product is cut into tiles that threads can share; this gets it ready and counts them. */
size_t operator_prepare(Operator *op, Direction direction);
/* The states of a tile, which are at most TILE_STATES. */
IndexRange operator_tile(const Operator *op, Direction direction, size_t tile);
/* That tile of x Q (FORWARD) or Q x (BACKWARD), without Q's diagonal. `out` has the tile alone. */
void operator_multiply(const Operator *op, Direction direction, IndexRange range, const double *x,
                       double *out);
/* From each state, the rates to all others, weighed by x. */
void operator_weigh_exits(Operator *op, const double *x, double *out);
/* Whether products are much cheaper than a pass over stored rows, as they are for most networks. */
bool operator_is_structured(Operator *op);
/* About how many nanoseconds a product takes. */
double operator_cost(Operator *op);

/* Zeroed, with room for one more state, and with the margins that products read into. */
double *vector_new(const Operator *op);
void vector_free(const Operator *op, double *vector);

#endif
