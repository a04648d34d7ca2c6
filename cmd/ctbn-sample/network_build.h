/* Lays out a model as a network, and chooses how each clock is drawn. */
#ifndef NETWORK_BUILD_H
#define NETWORK_BUILD_H

#include "network.h"

/* Only the `active` variables move by themselves. */
Network *network_build(Model *model, VarSet active);

#endif
