/* What fits on this machine. */
#ifndef BUDGET_H
#define BUDGET_H

#include <stdbool.h>

bool budget_fits(double bytes);
/* Refuses a chain whose vectors, with `extra` bytes, would not fit. */
void budget_require(double states, double extra);
/* Work vectors come and go; kept in the heap, their pages are not faulted in again each time. */
void budget_keep_heap(void);

#endif
