/* How strongly variables are coupled. A variable hardly moves in a sweep if its child's path leaves
 * it no choice. */
#ifndef GIVEN_COUPLING_H
#define GIVEN_COUPLING_H

#include "given/evaluator.h"
#include "given/findings.h"

typedef struct {
    int other;
    double strength;
} Coupling;

typedef struct {
    int count;
    Coupling *item; /* the strongest first */
} Couplings;

/* The arrays are by variable. */
typedef struct {
    VarSet vars;
    VarSet *parents, *children; /* through rates or starting laws */
    Couplings *couplings;
    double tightest; /* the most that one parent was seen to matter to one row of rates */
    int most_sensed; /* variables that one reading tells of */
} CouplingGraph;

/* Takes over the set, which holds the ancestors of its members. It has no couplings yet. */
CouplingGraph coupling_graph_new(const Findings *findings, VarSet vars);
void coupling_measure(CouplingGraph *graph, const Findings *findings, Evaluator *evaluator);
void coupling_graph_free(CouplingGraph *graph);

#endif
