/* A density on the line that is not a formula, whether target or proposal. */
#ifndef DENSITY_DENSITY_H
#define DENSITY_DENSITY_H

#include <stddef.h>

#include "density/box.h"

typedef struct Density {
    double (*at)(const struct Density *self, double x);
    Bounds (*over)(const struct Density *self, double from, double to);
} Density;

/* kde.c. Where both widths are 0, Scott's rule gives the factor. */
Density *kde_new(const char *path, const char *column, double factor, double bandwidth);

#endif
