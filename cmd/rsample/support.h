/* The variables and their ranges, from --support. */
#ifndef SUPPORT_H
#define SUPPORT_H

#include "density/box.h"
#include "math/expr_parse.h"

/* Adds the variables' names to `variables`. */
Box support_parse(List options, const Params *params, InternTable *variables);

#endif
