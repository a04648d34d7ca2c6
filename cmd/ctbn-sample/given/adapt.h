/* Fits a mixture of tilted models to the posterior. In each round, the particles take a step by the
 * mixture, and each component is fitted to those for which it is the likeliest (Naesseth, Lindsten
 * and Blei, 2020). A path that the mixture seldom draws stays, and so comes to be covered.
 *
 * Components that are not needed start anew, as explorers. Those are fitted to the best of their
 * own draws, by the cross-entropy method (Rubinstein, 1999). They run forward and never break the
 * model's rules, so they find explanations that annealing passes by. */
#ifndef GIVEN_ADAPT_H
#define GIVEN_ADAPT_H

#include "given/population.h"

typedef struct {
    double usual, tries; /* that move most paths, and all but a few; or infinity */
    double work;         /* of each */
} Efficiency;

/* The tilts are those of the populations' scheme. The particles need not agree with the evidence
 * yet. If the tries are finite, each population is left with one that does. It takes its work off
 * the budget, and ends early once it has cost as much as so many independent draws would. */
Efficiency adapt_tilts(Populations *all, double draws, double *budget);

#endif
