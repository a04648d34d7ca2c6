/* M, a bound on target over proposal. */
#ifndef BOUND_H
#define BOUND_H

#include "envelope.h"
#include "proposal.h"

/* Returns log M, refining the envelope's cells and marking those that it does not cover. With no
 * proposal, g is the normalised envelope. `given` is the user's M, or 0. */
double bound_find(Envelope *envelope, const Proposal *proposal, double given);

#endif
