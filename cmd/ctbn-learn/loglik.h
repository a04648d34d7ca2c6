/* The log-likelihood of whole trajectories under a model: of the start, each move, and each stay.
 */
#ifndef LOGLIK_H
#define LOGLIK_H

#include "base/options.h"
#include "model/model.h"

/* Writes IdSample,loglik. */
void loglik_write(Model *model, List files, bool entered);

#endif
