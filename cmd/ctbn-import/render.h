/* Writes a Boolean network as a model. */
#ifndef RENDER_H
#define RENDER_H

#include "boolean.h"

void render_model(BooleanNetwork *net, Text *out);

#endif
