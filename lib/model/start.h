/* The law at time 0. */
#ifndef MODEL_START_H
#define MODEL_START_H

#include "model/reader.h"

/* Reads an initial line, after its keyword. */
void start_read(Reader *r);
/* Call once all of a variable's lines are read. */
void start_resolve(Reader *r, int v);
/* After a change to the parameters. The old laws are left to any other owner. */
void start_refresh(Model *model, int v);
/* The variable starts uniformly in some states, a byte for each, whatever the others do. */
void start_set(Variable *var, const char *states);

#endif
