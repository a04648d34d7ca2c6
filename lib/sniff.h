/* The separator of a table of numbers, which has no header to tell it by. */
#ifndef SNIFF_H
#define SNIFF_H

#include "input.h"

/* Also takes any title lines that would not parse. `doubt` becomes a line whose commas, like all
 * the others, could as well be decimal marks or thousands separators; or stays 0. */
char sniff_numbers(Input *input, long *doubt);

#endif
