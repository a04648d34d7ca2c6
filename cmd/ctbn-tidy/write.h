/* Records as the toolkit's own tables. */
#ifndef WRITE_H
#define WRITE_H

#include "records.h"

/* In the layout of ctbn-sample, whose rows name the state that is left. */
void write_trajectories(const Records *records);
/* `exact` has the conditions whose states get `entered`. */
void write_evidence(const Records *records, List exact);

#endif
