/* A generator as a square table, with or without state names. */
#ifndef INPUT_SQUARE_H
#define INPUT_SQUARE_H

#include "base/input.h"
#include "input/matrix_check.h"

Source square_read(Input *input);

#endif
