/* The density to draw from: a prior, a likelihood, or their product. */
#ifndef TARGET_H
#define TARGET_H

#include "density/density.h"
#include "formula/factor.h"

/* What is known of a mode of the posterior. It only guides the work. */
typedef struct {
    double x[MAX_DIMS], height;
    double own;             /* the likelihood's part of that height */
    double log_mass;        /* near it, or -inf */
    double scale[MAX_DIMS]; /* of the distances from it, or 0 */
    double
        blur[MAX_LEVELS]; /* by level: how much groups raise the bound there; 0 if not yet known */
    bool concave;         /* each term of the likelihood is, around it */
    /* Models of the likelihood. The first few, the cores, are over ever larger boxes around it. */
    int cores, models;
    const Expansion **model;
} Mode;

typedef struct {
    int dims;
    char **name;           /* of each variable */
    Box region;            /* the user's support */
    Box support;           /* of the cells: it holds the region, up to the far ends of open sides */
    Shear *shear;          /* NULL if the cells have the user's variables */
    const Density *points; /* a kernel estimate or a table; or NULL */
    const Factor *prior, *likelihood; /* either may be NULL */
    Mode *mode;                       /* with a likelihood */
} Target;

/* Two parallel planes, between which the height lies: low + slope . (x - centre), and so on. */
typedef struct {
    double low, high, slope[MAX_DIMS];
} Planes;

/* All that one look at a box tells. */
typedef struct {
    Bounds bounds;
    Planes planes;
    double height;          /* at the centre, or an estimate; NaN if target_at has more to say */
    double smear[MAX_DIMS]; /* how much each side's width adds to the spread of heights */
} Survey;

/* Fails where the density is negative or undefined. */
double target_at(const Target *target, const double *x);
/* By intervals alone, and without margins. */
Bounds target_bounds(const Target *target, const Box *box);
/* The same, with the rows in the groups of a level. */
Bounds target_bounds_at(const Target *target, const Box *box, int level);
/* `likelihood` is its model over a box that holds this one, or NULL to have one found. The bounds
 * have their margins. */
Survey target_survey(const Target *target, const Expansion *likelihood, const Box *box,
                     const double *centre);
/* Of the mode's models that hold a box, that with the least gap there; or NULL. */
const Expansion *target_model(const Target *target, const Box *box);
/* Bounds at a point, with such a model in place of the data. */
Bounds target_near(const Target *target, const Expansion *likelihood, const double *x);
/* What the height at a point might be, were there no rounding. Below `enough`, it may be rough. */
Bounds target_doubt(const Target *target, const double *x, double enough);
/* About how many nanoseconds target_near takes. */
double target_cost(const Target *target);
/* The user's variables over a box of the cells. */
Box target_image(const Target *target, const Box *box);
/* "a = 1, b = 2", for a message. */
const char *target_place(const Target *target, const double *x, int digits);

#endif
