/* Laws and likelihoods given evidence. */
#ifndef EVIDENCE_SMOOTH_H
#define EVIDENCE_SMOOTH_H

#include "evidence/timeline.h"
#include "solve/job.h"

/* The job's chain is the free one. With `filter`, each time knows only the evidence up to it. */
void smooth_instants(Timeline *timeline, const Subject *subject, const Job *job, bool filter);
double smooth_loglik(Timeline *timeline, const Subject *subject, const double *start);

#endif
