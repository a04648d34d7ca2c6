#include "budget.h"

#include <malloc.h>
#include <math.h>
#include <stdio.h>
#include <sys/resource.h>
#include <unistd.h>

#include "joint.h"
#include "number.h"

enum { BYTES_PER_STATE = 40 };

static double available(void)
{
    static double bytes;
    if (bytes > 0)
        return bytes;
    bytes = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
    struct rlimit limit;
    if (!getrlimit(RLIMIT_AS, &limit))
        bytes = fmin(bytes, (double)limit.rlim_cur);
    FILE *container = fopen("/sys/fs/cgroup/memory.max", "r");
    if (container) {
        char text[32];
        double allowed;
        if (fgets(text, sizeof text, container) && number_scan(text, &allowed))
            bytes = fmin(bytes, allowed);
        fclose(container);
    }
    return bytes;
}

bool budget_fits(double bytes)
{
    return bytes < 1e7 || bytes < 0.9 * available();
}

void budget_require(double states, double extra)
{
    double bytes = BYTES_PER_STATE * states + extra;
    if (states > JOINT_MAX_STATES || !budget_fits(bytes))
        fail("too large for memory: %s%.4g joint states need %s%.3g GB, and there is %.3g GB; ask "
             "for less, or estimate with ctbn-sample",
             isinf(states) ? "over " : "", fmin(states, 1e308), isinf(states) ? "over " : "",
             fmin(bytes, 1e308) / 1e9, available() / 1e9);
}

void budget_keep_heap(void)
{
#ifdef M_MMAP_THRESHOLD
    mallopt(M_MMAP_THRESHOLD, 8 << 20);
    mallopt(M_TRIM_THRESHOLD, 64 << 20);
#endif
}
