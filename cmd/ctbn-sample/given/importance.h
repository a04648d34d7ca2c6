/* Runs the hidden variables under a tilted model, and gives the path its importance weight: the
 * density of the path and the evidence under the model, over that of the path under the mixture. */
#ifndef GIVEN_IMPORTANCE_H
#define GIVEN_IMPORTANCE_H

#include "given/stays.h"
#include "given/tilts.h"
#include "math/random.h"

/* What one thread needs. */
typedef struct Proposer Proposer;

Proposer *proposer_new(const Tilts *tilts, Evaluator *evaluator);
void proposer_free(Proposer *p);

typedef struct {
    int violations;        /* of the evidence, which the weight leaves out */
    double log_weight;     /* minus infinity if the run was given up */
    double responsibility; /* the share of the component in the density of the mixture */
    int likeliest;         /* the component with the greatest share */
    double work;           /* in about nanoseconds */
} Proposal;

/* It gives up once there are more than `tolerated` violations. */
Proposal proposer_run(Proposer *p, int component, int tolerated, Random *random);
/* The same for a path that is given, with its likeliest component. It tolerates no violation.
 * `paths` is by variable. */
Proposal proposer_replay(Proposer *p, const Stays *paths);
/* These two give the last path to a particle, and add it to some data. */
void proposer_write(const Proposer *p, Stays *paths);
void proposer_count(const Proposer *p, TiltData *data);
/* One step of a Markov chain: chooses by weight among its path and so many new ones (Andrieu, Lee
 * and Vihola, 2018). Returns the work, and the sum of the new weights. */
Proposal proposer_resample(Proposer *p, Stays *paths, int tries, Random *random);

#endif
