/* A Taylor model of a log density over a box: a polynomial, and bounds on what it leaves out. */
#ifndef TAYLOR_EXPANSION_H
#define TAYLOR_EXPANSION_H

#include "density/box.h"

enum { MAX_ORDER = 4, MAX_TERMS = 35 };

/* Room for rounding, as a share of the numbers that an operation works on: 128 roundings. */
#define ROUNDING 0x1p-46

/* The monomials in order of degree, starting with 1 and the variables. */
typedef struct {
    int first[MAX_ORDER + 2]; /* by degree */
    int degree[MAX_TERMS], power[MAX_TERMS][MAX_DIMS];
    int product[MAX_TERMS][MAX_TERMS];
    int lower[MAX_TERMS][MAX_DIMS]; /* the monomial over one of its variables */
} Basis;

/* It is made at the first call, which must come before any threads. */
const Basis *basis_of(int dims);

/* With u = (x - centre) / radius, and t the largest |u|, the height lies in
 * polynomial(u) + offset +- tail t^(order + 1). */
typedef struct {
    int dims, order;
    Box box;
    double centre[MAX_DIMS], radius[MAX_DIMS];
    double coefficient[MAX_TERMS];
    Bounds offset;
    double tail;
    Bounds bounds; /* over the whole box */
    double height; /* at the centre, or NaN; only an estimate if rows were grouped */
    /* How much the terms of the sum vary across each side, and across their groups of rows. */
    double smear[MAX_DIMS], group_smear;
    bool concave; /* at order 1: no term rises above its tangent */
    bool smooth;  /* every term has a polynomial */
} Expansion;

/* Over a box, a height lies within `bounds`, and within offset + slope . (x - centre). */
typedef struct {
    Bounds bounds, offset;
    double slope[MAX_DIMS];
    double height;          /* at the centre, or an estimate of it; NaN if it may be undefined */
    double smear[MAX_DIMS]; /* how much each side's width adds to the spread of heights */
} Enclosure;

Bounds expansion_at(const Expansion *e, const double *x);
/* Adds what it tells of a box within its own. */
void expansion_over(const Expansion *e, const Box *box, const double *centre, Enclosure *sum);
/* The least and the greatest distance between its bounds, over the points of such a box. */
Side expansion_gap(const Expansion *e, const Box *box);

#endif
