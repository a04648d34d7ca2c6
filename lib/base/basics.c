#include "base/basics.h"

int compare_ints(const void *a, const void *b)
{
    return COMPARE(*(const int *)a, *(const int *)b);
}

int compare_doubles(const void *a, const void *b)
{
    return COMPARE(*(const double *)a, *(const double *)b);
}

size_t count_below(const void *items, size_t count, size_t size, double x)
{
    size_t low = 0;
    while (low < count) {
        size_t middle = (low + count) / 2;
        if (*(const double *)((const char *)items + middle * size) < x)
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}
