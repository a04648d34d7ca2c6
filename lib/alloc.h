/* Allocation that succeeds or ends the tool. What lives until exit is not freed. */
#ifndef ALLOC_H
#define ALLOC_H

#include <stddef.h>
#include <stdlib.h>

void *alloc_zeroed(size_t count, size_t size) __attribute__((returns_nonnull));
void *alloc_resize(void *old, size_t count, size_t size) __attribute__((returns_nonnull));
/* A copy with a zero byte after it, so that it also copies strings. */
void *alloc_copy(const void *data, size_t bytes) __attribute__((returns_nonnull));

#define NEW(type, count) ((type *)alloc_zeroed(count, sizeof(type)))

/* Makes array[count] valid, for an array that only ever grew by one, through this macro. */
#define GROW(array, count)                                                                         \
    ((array) = ((count) & ((count)-1))                                                             \
                   ? (array)                                                                       \
                   : alloc_resize(array, (count) ? 2 * (size_t)(count) : 1, sizeof *(array)))
#define PUSH(array, count, ...) (GROW(array, count), (array)[(count)++] = (__VA_ARGS__))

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

/* Compiles a hot loop for several instruction sets; the loader picks one. */
#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__clang__)
#define VECTORISED __attribute__((target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default")))
#elif defined(__x86_64__) && defined(__GLIBC__)
#define VECTORISED __attribute__((target_clones("avx512f", "avx2", "default")))
#else
#define VECTORISED
#endif

#endif
