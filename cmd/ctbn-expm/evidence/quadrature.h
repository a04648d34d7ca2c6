/* Averages and totals over time, given evidence. */
#ifndef EVIDENCE_QUADRATURE_H
#define EVIDENCE_QUADRATURE_H

#include "evidence/smooth.h"

/* As smooth_instants; `filter` applies to the whole of [0,t] at once. */
void quadrature_smooth(Timeline *timeline, const Subject *subject, const Job *job, bool filter);

#endif
