/* Matrix Market files, with the comments in which ctbn-amalgamate describes the states. */
#ifndef INPUT_MARKET_H
#define INPUT_MARKET_H

#include "base/input.h"
#include "input/matrix_check.h"

Source market_read(Input *input);

#endif
