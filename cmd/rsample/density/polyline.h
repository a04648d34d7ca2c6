/* A density of straight lines between points, and 0 outside them. */
#ifndef DENSITY_POLYLINE_H
#define DENSITY_POLYLINE_H

#include "density/density.h"

typedef struct {
    double x, height;
} Knot;

typedef struct {
    Density density;
    size_t count;
    Knot *knots;
} Polyline;

Polyline *polyline_new(Knot *knots, size_t count);
Polyline *polyline_read(const char *path);

#endif
