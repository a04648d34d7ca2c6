/* MaBoSS's istate, as initial lines. `lines` is by node. */
#ifndef ISTATE_H
#define ISTATE_H

#include "scope.h"

void istate_single(Scope *scope, const Setting *setting, int node, Text *lines);
void istate_group(Scope *scope, const Setting *setting, Text *lines);

#endif
