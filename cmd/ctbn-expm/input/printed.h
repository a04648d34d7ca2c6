/* Matrices as NumPy and R print them. */
#ifndef INPUT_PRINTED_H
#define INPUT_PRINTED_H

#include "base/input.h"

/* Takes over the input, and returns it; or if it is such a matrix, a plain table of the same rows.
 */
Input *printed_unwrap(Input *input);

#endif
