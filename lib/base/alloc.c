#include "base/alloc.h"

#include <stdint.h>
#include <string.h>
#include <sys/mman.h>

#include "base/report.h"

static const char *advice = "free some";

void alloc_advise(const char *how_to_get_more)
{
    advice = how_to_get_more;
}

static void *checked(void *memory, size_t count, size_t size)
{
    if (!memory)
        fail("out of memory (asked for %.3g MB more): %s, or make the job smaller",
             1e-6 * (double)count * (double)size, advice);
#ifdef MADV_HUGEPAGE
    /* Large arrays fault in and stream faster on huge pages. Only advice: failure is harmless. */
    if (count * size >= 4 << 20) {
        size_t skew = (uintptr_t)memory % 4096;
        madvise((char *)memory - skew, count * size + skew, MADV_HUGEPAGE);
    }
#endif
    return memory;
}

void *alloc_zeroed(size_t count, size_t size)
{
    return checked(calloc(MAX(count, 1), size), count, size);
}

void *alloc_resize(void *old, size_t count, size_t size)
{
    return checked(reallocarray(old, MAX(count, 1), size), count, size);
}

void *alloc_copy(const void *data, size_t bytes)
{
    char *copy = alloc_resize(NULL, bytes + 1, 1);
    if (bytes)
        memcpy(copy, data, bytes);
    copy[bytes] = 0;
    return copy;
}

/* For builds with AddressSanitizer: what lives until exit is not a leak. */
int __lsan_is_turned_off(void); /* NOLINT(bugprone-reserved-identifier) */
int __lsan_is_turned_off(void)  /* NOLINT(bugprone-reserved-identifier) */
{
    return 1;
}
