/* Mergeable sums, from which shares of time and their standard errors follow: ctbn-totals(5). */
#ifndef PATHS_TOTALS_H
#define PATHS_TOTALS_H

#include "base/times.h"
#include "model/model.h"

#define TOTALS_HEADER "record,time,level,var,state,sum,squares,products"

/* With fewer than TOTALS_FEW trajectories, each is also cut into up to 2^level batches. */
enum { TOTALS_VERSION = 2, TOTALS_FEW = 20, TOTALS_LEVELS = 6 };

typedef enum { TOTALS_OVERALL, TOTALS_INSTANTS, TOTALS_AVERAGES } TotalsMode;
extern const char *const totals_modes[3];

/* Over units (trajectories or batches) of weight w and length d, with y of it spent in a state:
 * the sums of wy, (wy)^2 and (wy)(wd). Where the state takes nearly all the time, these cancel, so
 * `others` sums (w(d - y))^2 as well, over the units in which it is the longest held. */
typedef struct {
    double sum, squares, products, others;
} Moments;

/* What the draws of a Markov chain add to `squares` and `products`, when the whole chain is taken
 * for one unit: the terms of each draw with each other. */
typedef struct {
    double squares, products;
    Moments mark; /* the sums from before the chain that is being added */
} CrossTerms;

/* A run of ids that ctbn-sample drew. */
typedef struct {
    uint64_t fingerprint, seed; /* the first is of the model, with its options and evidence */
    double first, count;
} Shard;

/* Each window of time has these two besides its states. In both, `products` counts the units. */
enum {
    CELL_WEIGHT, /* y = 1, at level 0 only */
    CELL_LENGTH, /* y = d */
    CELL_FIRST_STATE
};

typedef struct {
    TotalsMode mode;
    Times times;
    size_t windows;
    int levels;
    double trajectories, latest;
    double moves; /* summed over trajectories, of the variable with fewest; only while few */
    size_t shard_count;
    Shard *shards;
    double logscale; /* w = exp(logweight - logscale) */
    bool joint;
    bool means;        /* each cell sums a formula, and not the time in a state */
    const char *event; /* from question_describe_event */
    /* The key of a cell is an array of ints: a variable and its state, or several such pairs. */
    InternTable cells;
    int *pairs; /* in each key */
    size_t room;
    Moments *moments;
    size_t crossed; /* the cells that have room here, by window */
    CrossTerms *cross;
} Totals;

Totals *totals_new(TotalsMode mode, Times times, bool joint, bool batches);
/* Adds other totals of the same question and times, and empties those. */
void totals_move(Totals *into, Totals *from);
/* The word for them in their first row. */
const char *totals_kind(bool joint, bool means);
int totals_cell(Totals *totals, const int *key, int pairs);
/* Gives each state of a variable its cell, in order. */
void totals_add_states(Totals *totals, const Model *model, int v);
/* Makes room for them. */
CrossTerms *totals_cross(Totals *totals, int cell, size_t window);
/* Call these around the draws of a chain, which have no weights. */
void totals_open_chain(Totals *totals);
void totals_close_chain(Totals *totals);
/* The weight of a new trajectory, or the factor for other totals' sums, on this scale. */
double totals_weigh(Totals *totals, double logweight);
/* Fails if so few trajectories carry the weight that estimates from them would mislead. */
void totals_check_weights(double count, double sum, double sum_of_squares);
void totals_write(const Totals *totals, const Model *model);

static inline Moments *totals_at(const Totals *totals, int cell, size_t window)
{
    return totals->moments + ((size_t)cell * totals->windows + window) * (size_t)totals->levels;
}

static inline CrossTerms totals_cross_at(const Totals *totals, int cell, size_t window)
{
    return (size_t)cell < totals->crossed ? totals->cross[(size_t)cell * totals->windows + window]
                                          : (CrossTerms){0};
}

static inline void totals_add(Totals *totals, int cell, size_t window, int level, Moments more,
                              double factor)
{
    Moments *m = totals_at(totals, cell, window) + level;
    m->sum += factor * more.sum;
    m->squares += factor * factor * more.squares;
    m->products += (cell < CELL_FIRST_STATE ? 1 : factor * factor) * more.products;
    m->others += factor * factor * more.others;
}

#endif
