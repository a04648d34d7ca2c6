/* Adds stored totals to a study. */
#ifndef MERGE_H
#define MERGE_H

#include "csv/table.h"
#include "paths/study.h"
#include "shards.h"

/* Reads from the table's current row through the closing one. Returns whether more follows. */
bool merge_totals(Study *study, Shards *shards, Table *table);

#endif
