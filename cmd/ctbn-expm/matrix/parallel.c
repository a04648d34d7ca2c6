/* On a busy machine, as under make -j, each loop would wait for a thread that has no processor, and
 * a run would take ten times longer than on one thread. So once waiting has cost more than
 * threads have lately saved, we go on alone for many times that loss, which bounds it. */
#include "matrix/parallel.h"

#include <math.h>
#include <omp.h>
#include <time.h>

#define WORTH_SHARING 1e5 /* multiplications, which take about as long as waking a thread */
#define MAX_CREDIT 5e-3   /* seconds saved by threads, against which waits are forgiven */
#define PATIENCE 30       /* times the loss, for which we go on alone */

static double processor_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

void parallel_for(size_t tasks, double work, void (*run)(const void *context, size_t task),
                  const void *context)
{
    static double alone_until, credit = MAX_CREDIT;
    double start = work < WORTH_SHARING || tasks < 2 ? 0 : omp_get_wtime(), own = 0;
    if (start <= alone_until) {
        for (size_t task = 0; task < tasks; task++)
            run(context, task);
        return;
    }
#pragma omp parallel
    {
        double before = omp_get_thread_num() ? 0 : processor_seconds();
#pragma omp for schedule(static) nowait
        for (size_t task = 0; task < tasks; task++)
            run(context, task);
        if (!omp_get_thread_num())
            own = processor_seconds() - before;
    }
    double end = omp_get_wtime();
    credit = fmin(credit + own * omp_get_max_threads() - (end - start), MAX_CREDIT + own);
    if (credit < 0) {
        alone_until = end - PATIENCE * credit;
        credit = 0;
    }
}
