/* Independent populations of particles, and the annealing that brings them from the reference law
 * to the posterior: sequential Monte Carlo (Del Moral, Doucet and Jasra, 2006). A chain by itself
 * stays in whichever explanation it first falls into. Weighing and resampling at each step keeps
 * the explanations in a population in proportion to their probabilities. */
#ifndef GIVEN_POPULATION_H
#define GIVEN_POPULATION_H

#include "given/mixing.h"
#include "given/sweep.h"

typedef struct {
    Particle *particle;
    int turn; /* the particle that was last swept */
    Random random;
    double work; /* since the caller cleared it; infinite once a variable has been too fast */
    int fastest; /* that variable */
    bool failed; /* to find any path */
    Trace trace;
} Population;

typedef struct {
    const Scheme *scheme;
    const EvaluatorPlan *evaluator_plan;
    int count, size; /* of the populations, and of each */
    Population *population;
    int threads;
    Sweeper *sweepers;
} Populations;

void particle_copy(const Scheme *scheme, Particle *to, const Particle *from);

/* Their streams start at `first`. They have no particles yet. */
Populations populations_new(const Scheme *scheme, const EvaluatorPlan *evaluator_plan, int count,
                            uint64_t seed, uint64_t first);
void populations_resize(Populations *all, int size);
/* Changes their size, and keeps or copies particles. An empty one copies those of the first. */
void populations_fill(Populations *all, int size);
void populations_free(Populations *all);
/* Call before the scheme changes. */
void populations_drop_sweepers(Populations *all);

/* This thread's sweeper, turned to a population. Call population_leave when it is done. */
Sweeper *population_enter(Populations *all, Population *population);
void population_leave(Population *population, const Sweeper *sweeper);
/* The sum of their work, which is then cleared unless it is infinite. */
double populations_take_work(Populations *all);

/* The work of one step of one particle near the reference law. */
double populations_probe(Populations *all);

typedef enum { ANNEALED, OUT_OF_TIME, NO_PATH_FOUND, NO_PATH } Annealing;

/* Starts all particles anew, and anneals them in steps that are `fineness` times shorter than
 * usual. It takes the work off the budget. */
Annealing populations_anneal(Populations *all, double fineness, double *budget);

#endif
