/* From a graph and a history to statistics and rates. */
#ifndef FIT_H
#define FIT_H

#include "base/text.h"
#include "moves.h"

/* By variable: moves_width numbers for each configuration of its parents. */
double **fit_statistics(const History *history, const Moves *moves);
/* Replaces the rates of the history's model. */
void fit_model(const History *history, const Moves *moves, double **statistics);
void fit_write_statistics(Text *out, const Model *model, const Moves *moves, double **statistics);

#endif
