/* Averages and totals over time, given evidence. */
#ifndef EVIDENCE_AVERAGE_H
#define EVIDENCE_AVERAGE_H

#include "evidence/smooth.h"

/* As smooth_instants; `filter` applies to the whole of [0,t] at once. */
void average_smooth(Timeline *timeline, const Subject *subject, const Job *job, bool filter);

#endif
