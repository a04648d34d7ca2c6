/* The rows of a table, gathered into groups of like rows by a k-d tree. Far from the mode, a few
 * groups bound a sum over the rows well enough. */
#ifndef DENSITY_GROUPS_H
#define DENSITY_GROUPS_H

#include <stdbool.h>
#include <stddef.h>

enum { MAX_LEVELS = 16 };

/* At level 0 each row is a group. Each level above has about a quarter as many. */
typedef struct {
    size_t count;
    double *weight;
    double *mean, *low, *high; /* by group, and then by column */
} Level;

typedef struct Groups Groups;

/* `key` tells the columns in which a group's rows should be alike. The arrays are kept. */
Groups *groups_new(size_t rows, size_t width, double *values, double *weight, const bool *key);
int groups_coarsest(const Groups *groups);
/* A level is made at the first call. */
const Level *groups_at(Groups *groups, int level);

#endif
