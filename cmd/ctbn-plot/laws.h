/* Draws results: as curves, with any observations, or as bars and lists. */
#ifndef LAWS_H
#define LAWS_H

#include "results.h"

void laws_draw(Figure *figure, Results *results);

#endif
