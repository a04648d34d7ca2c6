/* Finds the columns that the options name, or that stand for them by default. */
#ifndef COLUMNS_H
#define COLUMNS_H

#include "base/options.h"
#include "csv/roles.h"

typedef struct {
    bool panel;
    const char *id, *time, *until;
    List vars, keep;
    double unit; /* in microseconds; 0 if times are numbers */
} Request;

typedef struct {
    Table *table;
    int id, until; /* or -1 */
    List var_names;
    int *var, *keep;
    RoleWatch *roles; /* of the columns that were left to a default */
} Layout;

/* Stops at the first row. */
Layout columns_find(const char *path, const Request *request);

#endif
