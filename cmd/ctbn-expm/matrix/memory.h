/* How much memory a run may take: the least of its allowance, its cgroups' limits and its ulimits.
 */
#ifndef MATRIX_MEMORY_H
#define MATRIX_MEMORY_H

#include <stdbool.h>

/* An allowance of 0 is half of the machine. From here on, allocations far past it fail. */
void memory_start(double allowance);
/* Whether this much fits beside what is in use. */
bool memory_fits(double bytes);
/* Makes room for address space that is mapped but hardly touched, if the ulimits have it. */
bool memory_reserve(double bytes);
/* How to get this much. */
const char *memory_advice(double bytes);
/* Refuses a chain whose vectors, with `extra` bytes, would not fit. */
void memory_require(double states, double extra);
/* What memory_require adds to its advice, from a comma on. */
void memory_suggest(const char *instead);
/* Work vectors come and go; kept in the heap, their pages are not faulted in again each time. */
void memory_keep_heap(void);

#endif
