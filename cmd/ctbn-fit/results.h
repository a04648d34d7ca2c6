/* Writes the fitted model or the table of estimates, and warns of what is not determined. */
#ifndef RESULTS_H
#define RESULTS_H

#include "climb.h"

void results_write(const Draft *draft, const Surface *surface, const Summit *summit, bool table);

#endif
