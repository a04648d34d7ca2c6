/* The input: a model, a Matrix Market file, a list of moves or a square table. */
#ifndef INPUT_SOURCE_H
#define INPUT_SOURCE_H

#include "base/input.h"
#include "base/options.h"
#include "input/matrix_check.h"

Source source_read(Input *input, List defines);
#endif
