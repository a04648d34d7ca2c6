/* Where a chain ends up, from a given start. */
#ifndef SOLVE_LIMIT_H
#define SOLVE_LIMIT_H

#include "matrix/chain.h"

/* Up to this many of the operator's states, every probability is relatively accurate. */
enum { SMALL_CHAIN = 256 };

/* Replaces p by the law at infinity. Returns false if that cannot be had within the tolerance. */
bool limit_law(const Chain *chain, double tolerance, double *p);
/* As gth_solve. */
bool limit_dwell(const Chain *chain, double tolerance, const double *start, double *dwell,
                 double *recurrent);
/* Whether the chain forgets any start, up to its closed class, within this many steps of P. */
bool limit_mixes(const Chain *chain, double max_steps);

#endif
