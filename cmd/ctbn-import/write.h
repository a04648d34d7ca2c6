/* Writes a Boolean network as a model. */
#ifndef WRITE_H
#define WRITE_H

#include "boolean.h"

void write_model(BooleanNetwork *net, Text *out);

#endif
