/* Tells the sampler's own output, whose rows name the state that is left, from a log or from
 * evidence with the same header. There each variable's first two rows agree, each later one differs
 * from the one before, and all variables open together and close together. */
#ifndef CSV_SAMPLED_H
#define CSV_SAMPLED_H

#include <stdbool.h>
#include <stddef.h>

typedef struct {
    bool ruled_out;
    int variables; /* room in `tracks` */
    struct SampledTrack *tracks;
    int open; /* variables with a row in this trajectory */
    double start, end;
    double signs; /* so far; each would be a chance of about a half in other data */
} SampledShape;

/* `time_length` is that of the time as it was written. */
void sampled_take_row(SampledShape *shape, int var, int state, double time, size_t time_length);
void sampled_end_trajectory(SampledShape *shape);
/* Whether the trajectories that have ended leave no reasonable doubt. */
bool sampled_is_certain(const SampledShape *shape);

#endif
