/* Makes whole trajectories: the start, the burn-in, the events, and any attempts that fail. */
#ifndef WALKER_H
#define WALKER_H

#include "engine.h"
#include "model/schedule.h"
#include "paths/study.h"
#include "route.h"

/* What all threads share. */
typedef struct {
    Model *model; /* under the first setting of the schedule */
    Settings *settings;
    Schedule schedule;
    VarSet active;            /* the variables that are drawn */
    const Network **networks; /* by setting */
    const Network *steered;   /* for importance sampling only */
    const Route *route;       /* with evidence only */
    const int *start_order;   /* of the active variables */
    uint64_t seed, first, count;
    int64_t burn_in;
    double burn_in_time, horizon;
    Study *study;         /* for totals, rather than text */
    uint64_t fingerprint; /* of the law that is drawn from; for totals only */
} Plan;

typedef struct {
    const Plan *plan;
    TrajectorySink sink;
    Random random;
    int *state, *opening;
    Engine **engines; /* by setting, once it is needed */
    int phase;
    Engine *plain /* of that phase */, *steered;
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

/* For those who drive the engine themselves: draws the start of a trajectory, without evidence. */
void walker_begin(Walker *walker, uint64_t id);
/* When the phase ends; call walker_next_phase once the plain engine is there. */
double walker_phase_end(const Walker *walker);
void walker_next_phase(Walker *walker);
void walker_show_progress(const Walker *walker, double time);

/* For the guide: runs the engine on, and records its events. Returns the first of them. */
const Stay *walker_advance(Walker *walker, Engine *engine, double until);
void walker_record(Walker *walker, Stay stay);

#endif
