/* How much memory a run may take: the least of its allowance, its cgroups' limits and its ulimits.
 */
#ifndef MATRIX_MEMORY_H
#define MATRIX_MEMORY_H

#include "base/report.h"

enum { MEMORY_PER_STATE = 40 }; /* bytes: five vectors of doubles */

/* An allowance of 0 is half of the machine. From here on, allocations far past it fail. */
void memory_start(double allowance);
/* Whether this much fits beside what is in use. */
bool memory_fits(double bytes);
/* Makes room for address space that is mapped but hardly touched, if the ulimits have it. */
bool memory_reserve(double bytes);
/* How to get this much. */
const char *memory_advice(double bytes);
double memory_limit(void);
/* Whether the vectors of a chain would fit, with `extra` bytes. */
bool memory_holds(double states, double extra);
/* These refuse a chain that it does not hold. */
void memory_require(double states, double extra);
void memory_require_at(Place place, double states, double extra);
_Noreturn void memory_refuse(Place place, const char *need, double bytes);
/* What a refusal adds to its advice, from a comma on. */
void memory_suggest(const char *instead);
/* Work vectors come and go; kept in the heap, their pages are not faulted in again each time. */
void memory_keep_heap(void);

#endif
