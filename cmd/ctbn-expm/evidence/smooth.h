/* Laws and likelihoods given evidence. */
#ifndef EVIDENCE_SMOOTH_H
#define EVIDENCE_SMOOTH_H

#include "evidence/timeline.h"
#include "solve/transient.h"

/* The job's chain is the free one. With `filter`, each time knows only the evidence up to it. */
void smooth_instants(Timeline *timeline, const Subject *subject, const Job *job, bool filter);
/* quadrature.c: the same for averages and totals; `filter` applies to the whole of [0,t] at once.
 */
void smooth_integrals(Timeline *timeline, const Subject *subject, const Job *job, bool filter);
double smooth_loglik(Timeline *timeline, const Subject *subject, const double *start);

#endif
