/* Draws results: as lines over time, with any observations, or as bars. */
#ifndef LAWS_H
#define LAWS_H

#include "results.h"

void laws_draw(Figure *figure, const Results *results);

#endif
