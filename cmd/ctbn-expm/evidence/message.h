/* Weights over joint states, carried forward or backward through evidence. Each has its own
 * exponent, so a state that the evidence all but rules out is still there if later evidence
 * needs it. */
#ifndef EVIDENCE_MESSAGE_H
#define EVIDENCE_MESSAGE_H

#include "math/wide.h"
#include "model/evidence.h"
#include "solve/propagator.h"

/* Doubt below this share of what it is about does not count. */
#define MESSAGE_NEGLIGIBLE 1e-20

typedef struct {
    Wide *weight;
    Wide *doubt; /* bounds what underflow has taken from each weight; NULL for nothing */
} Message;

Message message_new(size_t n);
Message message_copy(const Message *m, size_t n);
/* With ones, if no weights are given. */
void message_fill(Message *m, size_t n, const double *weights);
void message_free(Message *m);
/* Writes the weights as doubles, the largest being 1, and returns the unit: 0 if all are. */
Wide message_flatten(const Wide *weight, size_t n, double *out);

/* Clears the bytes of the joint states in which variable v is outside the set. */
void states_restrict(const Model *model, int v, StateSet set, char *alive);
/* Clears the states that are not alive (NULL: none), and drops doubt that no longer counts. */
void message_confine(Message *m, size_t n, const char *alive);
void message_observe(Message *m, const Operator *op, Direction direction, const Observation *seen);
/* passage.c: fast, but may add to the doubt. Returns false where doubles are of no use. */
bool message_advance(Message *m, Propagator *p, Direction direction, double time);
/* rescue.c: the same in wide numbers throughout. */
void message_advance_widely(Message *m, const Chain *chain, Direction direction, double time);

#endif
