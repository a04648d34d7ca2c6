/* The variables and their ranges, from --support. */
#ifndef SUPPORT_H
#define SUPPORT_H

#include "density/box.h"
#include "math/expr_parse.h"

/* Adds the variables' names to `variables`. */
Box support_parse(List options, const Params *params, InternTable *variables);
/* In a box, an open side ends at 1e20, or farther if its other end is near that. */
Box support_closed(Box box, int dims);

#endif
