/* Once a task stops the run, a later one must not wait for those in between: their threads may have
 * seen the stop and left. Here task 0 stops the run, and task 1 keeps its turn until task 2 is
 * released. */
#include <omp.h>
#include <sched.h>
#include <unistd.h>

#include "base/ordered.h"
#include "check.h"

enum { PATIENCE_SECONDS = 20 };

static _Atomic int started, released;

static void work(Task *task, void *shared)
{
    (void)shared;
    for (started++; started < 3;)
        sched_yield();
    while (task->number == 1 && !released)
        sched_yield();
    CHECK(ordered_wait(task) == (task->number == 0), "only task 0 may have its turn");
    if (task->number == 0)
        ordered_stop(task);
    else
        released++;
}

int main(void)
{
    alarm(PATIENCE_SECONDS);
    omp_set_num_threads(3);
    ordered_run(100, work, NULL);
    CHECK(released == 2, "%d tasks were released, not 2", released);
    return 0;
}
