/* Whether Markov chains agree. For some features of each variable's path, it compares the variance
 * of the chains' means with that of single sweeps (Gelman and Rubin, 1992). Over m sweeps of chains
 * that mix, the ratio is the autocorrelation time over m; for chains that are stuck, it nears 1. */
#ifndef GIVEN_MIXING_H
#define GIVEN_MIXING_H

#include "given/stays.h"

/* What one chain has shown. */
typedef struct {
    double sweeps;
    struct Spread *spread;
} Trace;

/* Empties it, for so many variables. */
void trace_restart(Trace *trace, int variables);
/* Call for each variable, and then count the sweep. */
void trace_add(Trace *trace, int variable, const Stays *path, double begin, double end);
/* The greatest ratio among a variable's features. */
double trace_disagreement(const Trace *traces, int chains, int variable);

#endif
