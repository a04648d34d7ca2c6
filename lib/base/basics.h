/* What C leaves out. */
#ifndef BASE_BASICS_H
#define BASE_BASICS_H

#include <stdlib.h>

#define LENGTH(array) (sizeof(array) / sizeof *(array))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))
#define SWAP(a, b)                                                                                 \
    do {                                                                                           \
        __typeof__(a) swapped = (a);                                                               \
        (a) = (b);                                                                                 \
        (b) = swapped;                                                                             \
    } while (0)

/* qsort orders. */
int compare_ints(const void *a, const void *b);
int compare_doubles(const void *a, const void *b);

/* Of items `size` bytes apart that each start with a double, in rising order: how many are below x.
 */
size_t count_below(const void *items, size_t count, size_t size, double x);

_Static_assert(sizeof(size_t) == 8, "a 64-bit system is needed");

/* Compiles a hot loop for several instruction sets; the loader picks one. Only gcc 12 and later
 * can pick by level. For clang, the function must be static, and no other such function of the tool
 * may have its name. */
#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__clang__) && __GNUC__ >= 12
#define VECTORISED __attribute__((target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default")))
#elif defined(__x86_64__) && defined(__GLIBC__)
#define VECTORISED __attribute__((target_clones("avx512f", "avx2", "default")))
#else
#define VECTORISED
#endif

#endif
