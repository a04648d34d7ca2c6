/* Short parallel loops, many thousands of them in a run. */
#ifndef MATRIX_PARALLEL_H
#define MATRIX_PARALLEL_H

#include <stddef.h>

/* `work` is about the number of multiplications in all tasks together. */
void parallel_for(size_t tasks, double work, void (*run)(const void *context, size_t task),
                  const void *context);

#endif
