/* Makes whole trajectories: the start, the burn-in, the events, and any attempts that fail. */
#ifndef WALKER_H
#define WALKER_H

#include "engine.h"
#include "route.h"

/* What all threads share. */
typedef struct {
    const Model *model;
    const Network *plain;
    const Network *steered; /* for importance sampling only */
    const Route *route;     /* with evidence only */
    const int *start_order;
    uint64_t seed, first, count;
    int64_t burn_in;
    double burn_in_time, horizon;
    bool totals;          /* rather than text */
    uint64_t fingerprint; /* of the law that is drawn from; for totals only */
} Plan;

/* For totals, a stay that ends after a brief wait (see Engine) follows one of this variable, whose
 * `until` is what the other's lacks. */
enum { CLOCK_REMAINDER = -1 };

typedef struct {
    const Plan *plan;
    TrajectorySink sink;
    Random random;
    int *state, *opening;
    Engine *plain, *steered;
    struct Guide *guide;
    StateSet *held; /* by variable, for rejection */
    double logweight;
    const Leg *missed; /* where the last attempt failed */
    Stay *stays;
    size_t count, room;
    uint64_t id;
    bool live;               /* stays go to the sink as they come */
    bool overflowed;         /* not live, and some were dropped */
    double events, attempts; /* so far, in all trajectories */
} Walker;

Walker *walker_new(const Plan *plan, TrajectorySink sink);
/* Sends the trajectory to the sink. During `begin`, `opening` holds its first state. */
void walker_draw(Walker *walker, uint64_t id);

/* For the guide: runs the engine on, and records its events. Returns the first of them. */
const Stay *walker_advance(Walker *walker, Engine *engine, double until);
void walker_record(Walker *walker, Stay stay);

#endif
