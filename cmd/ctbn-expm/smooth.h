/* Laws and likelihoods given evidence. */
#ifndef SMOOTH_H
#define SMOOTH_H

#include "timeline.h"
#include "transient.h"

/* The job's chain is the free one. With `filter`, each time knows only the evidence up to it. */
void smooth_instants(Timeline *timeline, const Subject *subject, const Job *job, bool filter);
/* quadrature.c: the same for averages and totals; `filter` applies to the whole of [0,t] at once.
 */
void smooth_integrals(Timeline *timeline, const Subject *subject, const Job *job, bool filter);
double smooth_loglik(Timeline *timeline, const Subject *subject, const double *start);

#endif
