/* What the evidence leaves open to each observed variable, whatever its parents do. */
#ifndef ROUTE_H
#define ROUTE_H

#include "model/evidence.h"
#include "model/rates.h"

/* The stretch of time that leads up to one observation of a variable. */
typedef struct Leg {
    const Observation *seen;
    StateSet viable;  /* on the way: allowed, and with a path to `goal` */
    StateSet goal;    /* just before the observation */
    StateSet landing; /* at it: differs from `goal` only for a jump */
    double near;      /* from when the variable is urged towards the goal */
    int table;        /* of the moves among viable states; network_build sets it */
    const struct Leg *next;
} Leg;

typedef struct {
    const char *file;
    size_t count;
    Leg *legs;         /* one for each observation, in their order */
    const Leg **first; /* by variable; NULL where it is not observed */
} Route;

/* Fails, naming a row, if the model's moves cannot lead through the evidence. */
Route *route_plan(const Model *model, const Evidence *evidence);

#endif
