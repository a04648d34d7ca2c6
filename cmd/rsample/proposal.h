/* The proposals that a user can name. */
#ifndef PROPOSAL_H
#define PROPOSAL_H

#include "density/density.h"
#include "math/alias.h"
#include "math/random.h"

enum { BATCH = 8 * RANDOM_BATCH };

typedef struct Proposal {
    const Density *density;
    double log_mass; /* 0, except for lines, which keep the heights given */
    void (*draw)(const struct Proposal *self, Random *random, double x[BATCH]);
    Alias *triangles; /* of lines: a rising and a falling one between each two knots */
} Proposal;

/* NULL for "auto". */
Proposal *proposal_parse(const char *text);

#endif
