/* The density to draw from: a prior, a likelihood, or their product. */
#ifndef TARGET_H
#define TARGET_H

#include "density/density.h"
#include "formula/factor.h"

typedef struct {
    int dims;
    char **name; /* of each variable */
    Box support;
    const Density *points;   /* a kernel estimate or a table; or NULL */
    const Factor *factor[2]; /* the prior and the likelihood; either may be NULL */
} Target;

/* Two parallel planes, between which the height lies: low + slope . (x - centre), and so on. */
typedef struct {
    double low, high, slope[MAX_DIMS];
} Planes;

/* All that one look at a box tells. */
typedef struct {
    Bounds bounds;
    Planes planes;
    double height;          /* at the centre; NaN if target_at has more to say */
    double smear[MAX_DIMS]; /* how much each side's width adds to the spread of heights */
} Survey;

/* Fails where the density is negative or undefined. */
double target_at(const Target *target, const double *x);
/* By intervals alone, and without margins. */
Bounds target_bounds(const Target *target, const Box *box);
/* Its bounds have their margins. */
Survey target_survey(const Target *target, const Box *box, const double *centre);
/* What the height at a point might be, were there no rounding. */
Bounds target_doubt(const Target *target, const double *x);
/* About how many nanoseconds target_at takes. */
double target_cost(const Target *target);
/* "a = 1, b = 2", for a message. */
const char *target_place(const Target *target, const double *x, int digits);

#endif
