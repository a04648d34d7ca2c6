#include "density/groups.h"

#include <math.h>

#include "base/alloc.h"

enum { FEWEST = 16 };

struct Groups {
    size_t width;
    const bool *key;
    int coarsest;
    Level level[MAX_LEVELS];
    /* The parts into which the rows have been cut so far. */
    size_t *row, parts, *first;
    double *scale; /* by column: its deviation over all rows */
};

Groups *groups_new(size_t rows, size_t width, double *values, double *weight, const bool *key)
{
    Groups *g = NEW(Groups, 1);
    *g = (Groups){.width = width, .key = key, .row = NEW(size_t, rows), .parts = 1};
    g->level[0] =
        (Level){.count = rows, .weight = weight, .mean = values, .low = values, .high = values};
    g->first = alloc_copy((size_t[]){0, rows}, 2 * sizeof(size_t));
    g->scale = NEW(double, width);
    for (size_t count = FEWEST; 2 * count < rows; count *= 4)
        g->coarsest++;
    for (size_t i = 0; i < rows; i++)
        g->row[i] = i;
    return g;
}

int groups_coarsest(const Groups *g)
{
    return g->coarsest;
}

static double value(const Groups *g, size_t place, size_t column)
{
    return g->level[0].mean[g->row[place] * g->width + column];
}

/* The mean distance from the mean, of the values that are finite. */
static double deviation(const Groups *g, size_t part, size_t column, double *mean)
{
    double sum = 0, distance = 0, count = 0;
    for (size_t i = g->first[part]; i < g->first[part + 1]; i++) {
        sum += isfinite(value(g, i, column)) ? value(g, i, column) : 0;
        count += isfinite(value(g, i, column)) != 0;
    }
    *mean = sum / count;
    for (size_t i = g->first[part]; i < g->first[part + 1]; i++)
        distance += isfinite(value(g, i, column)) ? fabs(value(g, i, column) - *mean) : 0;
    return distance / count;
}

/* At the mean of the column that varies most. Returns where the upper rows start. */
static size_t cut(Groups *g, size_t part)
{
    size_t widest = 0, lower = g->first[part];
    double most = 0, middle = NAN;
    for (size_t c = 0; c < g->width; c++) {
        double mean = 0, spread = g->key[c] ? deviation(g, part, c, &mean) : 0;
        g->scale[c] = g->parts == 1 ? spread : g->scale[c];
        if (spread / g->scale[c] > most) {
            most = spread / g->scale[c];
            widest = c;
            middle = mean;
        }
    }
    for (size_t i = lower; i < g->first[part + 1]; i++) {
        bool is_lower = value(g, i, widest) < middle;
        SWAP(g->row[i], g->row[lower]);
        lower += is_lower;
    }
    return lower;
}

static void cut_all(Groups *g)
{
    size_t *first = NEW(size_t, 2 * g->parts + 1), parts = 0;
    for (size_t part = 0; part < g->parts; part++) {
        size_t middle = cut(g, part), end = g->first[part + 1];
        if (middle > first[parts] && middle < end)
            first[++parts] = middle;
        first[++parts] = end;
    }
    free(g->first);
    g->first = first;
    g->parts = parts;
}

static Level summarise(const Groups *g)
{
    size_t count = g->parts, cells = count * g->width;
    Level level = {.count = count,
                   .weight = NEW(double, count),
                   .mean = NEW(double, cells),
                   .low = NEW(double, cells),
                   .high = NEW(double, cells)};
    for (size_t k = 0; k < cells; k++) {
        size_t part = k / g->width, column = k % g->width;
        double origin = value(g, g->first[part], column), low = origin, high = origin;
        double sum = 0, weight = 0;
        for (size_t i = g->first[part]; i < g->first[part + 1]; i++) {
            double x = value(g, i, column), own = g->level[0].weight[g->row[i]];
            low = MIN(low, x);
            high = MAX(high, x);
            sum += own * (x - origin);
            weight += own;
        }
        level.weight[part] = weight;
        level.mean[k] = origin + sum / weight;
        level.low[k] = low;
        level.high[k] = high;
    }
    return level;
}

const Level *groups_at(Groups *g, int level)
{
    for (int next = g->coarsest; !g->level[level].count; next--) {
        if (g->level[next].count)
            continue;
        for (int times = next == g->coarsest ? FEWEST : 4; times > 1; times /= 2)
            cut_all(g);
        g->level[next] = summarise(g);
    }
    return &g->level[level];
}
