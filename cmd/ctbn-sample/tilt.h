/* Evidence may be best explained by something rare upstream, such as a hidden fault. No draw would
 * show it, the weights would look even, and the estimate would be wrong with confidence. So
 * importance sampling draws from a model in which rare moves and starts of the observed variables'
 * ancestors are made likelier (failure biasing), and the weight takes the ratio of the two. */
#ifndef TILT_H
#define TILT_H

#include "route.h"

/* A variable shares its `moves` with the original unless they are tilted. */
Model *tilt_model(const Model *model, const Route *route);

/* True over tilted, for the move that variable v has just made from `from`. */
double tilt_move_ratio(const Model *model, const Model *tilted, int v, const int *state, int from);
/* True less tilted exit rate. */
double tilt_exit_gap(const Model *model, const Model *tilted, int v, const int *state);

#endif
