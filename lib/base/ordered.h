/* Numbered tasks on all threads, with their output in the order of the numbers. */
#ifndef BASE_ORDERED_H
#define BASE_ORDERED_H

#include <stdbool.h>
#include <stdint.h>

#include "base/text.h"

typedef struct {
    uint64_t number;
    void *local; /* this thread's own data, NULL until its first task sets it */
    Text out;    /* written when the task returns */
    struct Queue *queue;
} Task;

void ordered_run(uint64_t count, void (*work)(Task *task, void *shared), void *shared);
/* Waits for all earlier tasks; from then on this one is alone in having its turn. Returns false if
 * one of them stopped the run, and then this task's output is dropped. */
bool ordered_wait(Task *task);
/* Makes this task, which has its turn, the last. */
void ordered_stop(Task *task);
/* Bounds the memory of a long task: call it whenever `out` has grown. */
void ordered_relieve(Task *task);

#endif
