/* A generator as a list of moves, under the header from,to,rate. */
#ifndef INPUT_EDGES_H
#define INPUT_EDGES_H

#include "base/input.h"
#include "input/matrix_check.h"

/* Returns false, having taken nothing, if there is no such header. */
bool edges_read(Input *input, Source *source);

#endif
