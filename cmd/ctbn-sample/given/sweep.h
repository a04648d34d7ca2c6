/* One sweep of a Markov chain over paths, by any of its kernels. */
#ifndef GIVEN_SWEEP_H
#define GIVEN_SWEEP_H

#include "given/backward.h"
#include "given/importance.h"
#include "given/redraw.h"

typedef enum {
    BY_HUBS,   /* as in hubs.h */
    BY_SITES,  /* each variable in turn, as in redraw.h */
    BY_BLOCKS, /* the same, and then each block, exactly; this one is never tempered */
    BY_TILTS,  /* whole paths, as in importance.h; nor is this one */
} Kernel;

/* What all chains share. */
typedef struct {
    Sites sites;
    Kernel kernel;
    VarSet moved; /* the variables whose paths a chain holds */
    bool retimes; /* after the variables and blocks, as in retime.h */
    int count;
    Block **blocks; /* that are drawn in turn; or the parts that the hubs leave */
    Tilts *tilts;
    int tries; /* of those, in a sweep */
} Scheme;

typedef struct {
    Stays *paths;  /* by variable */
    Energy energy; /* after a sweep that is tempered, or by hubs */
    double log_weight;
} Particle;

/* What a thread needs to run any chain. It must not be moved once it has been opened. */
typedef struct {
    const Scheme *scheme;
    Evaluator evaluator;
    Redrawer *redrawer;
    Proposer *proposer;
    EnergyRoom room;
    Bridge bridge;
    Generators *known; /* by block */
    Stays drawn;
    InternTable still; /* the states of hubs that never move, whose energies are known */
    Energy *still_energy;
    Random *random; /* the caller sets it for each chain */
    double work;    /* as in a bridge; infinite once a variable has been too fast */
    int fastest;    /* that variable */
} Sweeper;

void sweeper_open(Sweeper *s, const Scheme *scheme, const EvaluatorPlan *evaluator_plan);
void sweeper_close(Sweeper *s);

/* Draws a particle from the reference law. Returns false if there is no path under it. */
bool sweep_start(Sweeper *s, Particle *particle);
void sweep(Sweeper *s, Particle *particle, Temper temper);
/* Adds the paths of all variables to a list. */
void sweep_complete(Sweeper *s, Particle *particle, Stays *out);

#endif
