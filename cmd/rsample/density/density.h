/* A density as the sampler sees it, whether target or proposal. All heights are logarithms. */
#ifndef DENSITY_DENSITY_H
#define DENSITY_DENSITY_H

#include <stdbool.h>
#include <stddef.h>

#include "base/options.h"

typedef struct {
    double low, high;
    bool suspect; /* it may be negative or undefined somewhere */
} Bounds;

typedef struct Density {
    /* Fails where the density is negative or undefined. */
    double (*at)(const struct Density *self, double x);
    Bounds (*over)(const struct Density *self, double from, double to);
} Density;

/* formula.c */
Density *formula_new(const char *text, bool is_log, List defines);
/* kde.c. Where both widths are 0, Scott's rule gives the factor. */
Density *kde_new(const char *path, const char *column, double factor, double bandwidth);

#endif
