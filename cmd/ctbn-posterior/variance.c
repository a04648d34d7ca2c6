#include "variance.h"

#include <float.h>
#include <math.h>

enum {
    ENOUGH_BATCHES = 17,
    ENOUGH_PATHS = 10,  /* for their own spread to give an error */
    ENOUGH_COUNTS = 20, /* the same, at an instant */
    ENOUGH_VISITS = 10  /* units in which a state is seen, for the same */
};
/* Batches count as independent if each is worth several independent instants. For two states, this
 * share of an instant's variance is that of a batch of five relaxation times. */
#define MAX_BATCH_VARIANCE 0.32
#define MAX_BATCH_GROWTH                                                                           \
    2.5                  /* it is 1 for independent batches, and 4 where nothing is forgotten      \
                          */
#define NO_SCATTER 1e-14 /* of the sum of squares: only rounding */
#define CANCELLED 1e-9   /* a difference under this share of its terms has too few digits left */

/* The states of one variable, or all those of a joint law, in one window. */
typedef struct {
    const Totals *totals;
    size_t window;
    const int *cell;
    size_t count;
} Law;

static const Moments *length_of(const Law *law, int level)
{
    return totals_at(law->totals, CELL_LENGTH, law->window) + level;
}

static const Moments *state_of(const Law *law, size_t i, int level)
{
    return totals_at(law->totals, law->cell[i], law->window) + level;
}

static bool is_major(const Law *law, size_t i)
{
    return 2 * state_of(law, i, 0)->sum > length_of(law, 0)->sum;
}

/* A state and its complement have the same error, and the rarer one's sums do not cancel. */
static Moments rarer_side(const Law *law, size_t i, int level)
{
    const Moments *state = state_of(law, i, level), *length = length_of(law, level);
    if (!is_major(law, i))
        return *state;
    Moments rest = {0};
    for (size_t k = 0; k < law->count; k++)
        if (k != i) {
            rest.sum += state_of(law, k, level)->sum;
            rest.squares += state_of(law, k, level)->squares; /* short of the cross terms */
            rest.products += state_of(law, k, level)->products;
        }
    double direct = length->squares - 2 * state->products + state->squares;
    bool has_digits = direct > CANCELLED * length->squares;
    rest.squares = fmax(rest.squares, has_digits ? direct : state->others);
    return rest;
}

/* sum((wy - p wd)^2), for the ratio p = sum(wy) / sum(wd). */
static double scatter(Moments state, const Moments *length)
{
    double p = state.sum / length->sum;
    return fmax(state.squares - 2 * p * state.products + p * p * length->squares,
                DBL_EPSILON * state.squares);
}

/* The effective number of units that show a state. */
static double visits(Moments state)
{
    return state.squares > 0 ? state.sum / state.squares * state.sum : 0;
}

/* The scatter of a state that few units show is mostly too small. So units that show it are
 * imagined beside them, as by Agresti and Coull (1998), and fewer as more do. At an instant there
 * are up to four, so that a count which is low by chance is hardly ever five errors off. In a time
 * average two whole ones stand for a state that was never seen. Visits also differ in length, and
 * one says little of the next; so then there are twice as many, of a length that falls fast from a
 * whole unit's to that of the visits seen. That gives two errors a coverage near 95%. */
static double imagined_scatter(Moments state, const Moments *length, bool instant)
{
    double whole = length->squares / length->sum, seen = visits(state);
    if (instant)
        return 4 * fmax(1 - seen / ENOUGH_COUNTS, 0) * whole * whole;
    double units = 2 * fmax(1 - seen / ENOUGH_VISITS, 0);
    if (seen == 0 || units == 0)
        return units * whole * whole;
    double visit = state.sum / seen, size = visit * pow(whole / visit, 1 / (seen * seen));
    return fmin(2 * units * size * size, 2 * whole * whole);
}

/* Of the ratio, over the units of one level: the delta method. */
static double variance(const Law *law, size_t i, int level, bool instant)
{
    const Moments *length = length_of(law, level);
    Moments state = rarer_side(law, i, level);
    double units = length->products;
    double sum = units / (units - 1) * scatter(state, length);
    sum += imagined_scatter(state, length, instant);
    return units > 1 ? fmin(sum / length->sum / length->sum, 0.25) : NAN;
}

/* The longest batches that are enough. */
static int batch_level(const Law *law)
{
    int level = 0;
    while (level + 1 < law->totals->levels && length_of(law, level)->products < ENOUGH_BATCHES &&
           length_of(law, level + 1)->sum > 0)
        level++;
    return level;
}

static bool batches_forget(const Law *law)
{
    int level = batch_level(law);
    const Moments *length = length_of(law, level);
    for (size_t i = 0; i < law->count; i++) {
        Moments state = rarer_side(law, i, level);
        double p = state.sum / length->sum;
        if (scatter(state, length) > MAX_BATCH_VARIANCE * p * (1 - p) * length->squares)
            return false;
    }
    return true;
}

/* The law that the first of some cells belongs to. */
static Law first_law(const Totals *totals, size_t window, const int *cells, size_t count)
{
    Law law = {totals, window, cells, totals->joint ? count : 1};
    int var = *(const int *)totals->cells.key[*cells];
    while (law.count < count && *(const int *)totals->cells.key[cells[law.count]] == var)
        law.count++;
    return law;
}

/* Any variable may drive the others, so all must pass: each must move in a typical path, and no
 * batch may remember much of the one before. */
static bool paths_mix(const Totals *totals, size_t window, const int *cells, size_t count)
{
    if (totals->moves < totals->trajectories)
        return false;
    for (size_t done = 0; done < count;) {
        Law law = first_law(totals, window, cells + done, count - done);
        if (!batches_forget(&law))
            return false;
        done += law.count;
    }
    return true;
}

/* Whether a state comes back, rather than being passed through once. */
static bool recurs(const Law *law, size_t i)
{
    return visits(rarer_side(law, i, batch_level(law))) >= length_of(law, 0)->products + 2;
}

/* Paths that differ far more than their batches explain remember something unseen. */
static double batch_variance(const Law *law, size_t i)
{
    const Moments *length = length_of(law, 0);
    double batched = variance(law, i, batch_level(law), false), paths = length->products;
    double whole =
        scatter(rarer_side(law, i, 0), length) / length->sum / length->sum * paths / (paths - 1);
    return paths > 1 && whole > 3 * batched ? whole : batched;
}

/* What dependence within Markov chains adds to the variance, with each chain taken for one unit. It
 * is never taken to lower it. */
static double chain_variance(const Law *law, size_t i)
{
    const Moments *length = length_of(law, 0), *state = state_of(law, i, 0);
    double lengths = totals_cross_at(law->totals, CELL_LENGTH, law->window).squares;
    if (lengths <= 0)
        return 0;
    CrossTerms cross = totals_cross_at(law->totals, law->cell[i], law->window);
    double p = state->sum / length->sum, whole = length->sum * length->sum;
    double chains = whole / (length->squares + lengths), own = scatter(*state, length);
    double more = cross.squares - 2 * p * cross.products + p * p * lengths;
    more = (own + more) * chains / (chains - 1) - own;
    if (chains < ENOUGH_PATHS)
        return NAN;
    return more > NO_SCATTER * p * p * lengths ? more / whole : 0;
}

static double standard_error(const Law *law, size_t i, bool instant, bool mixing)
{
    if (mixing && recurs(law, i))
        return sqrt(batch_variance(law, i));
    if (instant || length_of(law, 0)->products >= ENOUGH_PATHS)
        return sqrt(variance(law, i, 0, instant) + chain_variance(law, i));
    return NAN;
}

/* A formula has no known range, so what is imagined beside few units that differ from 0 is as large
 * as they are; and where no unit differs from the rest, it differs by as much as 1. */
static double mean_variance(const Law *law, int level)
{
    const Moments *length = length_of(law, level), *mean = state_of(law, 0, level);
    double units = length->products, whole = length->squares / length->sum;
    double sum = scatter(*mean, length), seen = visits(*mean), size = fabs(mean->sum) / length->sum;
    if (sum <= NO_SCATTER * mean->squares)
        sum += 2 * pow(whole * (size > 0 ? fmin(size, 1) : 1), 2);
    else if (seen < units / 2 && seen >= 1 - CANCELLED)
        sum += 2 * fmax(1 - seen / ENOUGH_VISITS, 0) * mean->squares / seen;
    return units > 1 ? sum * units / (units - 1) / length->sum / length->sum : NAN;
}

/* Batches of a mean count as independent if ones four times as long give much the same error. */
static double mean_error(const Law *law, bool instant)
{
    const Totals *totals = law->totals;
    if (instant || length_of(law, 0)->products >= ENOUGH_PATHS)
        return sqrt(mean_variance(law, 0) + chain_variance(law, 0));
    int level = batch_level(law);
    if (level < 2 || totals->moves < totals->trajectories)
        return NAN;
    double fine = mean_variance(law, level), coarse = mean_variance(law, level - 2);
    return coarse < MAX_BATCH_GROWTH * fine ? sqrt(fmax(fine, mean_variance(law, level - 1))) : NAN;
}

void variance_estimate(const Totals *totals, size_t window, const int *cells, size_t count,
                       Estimate *out)
{
    bool instant = totals->mode == TOTALS_INSTANTS ||
                   (totals->mode == TOTALS_AVERAGES && totals->times.sorted[window] == 0);
    if (totals->means) {
        for (size_t i = 0; i < count; i++) {
            Law law = {totals, window, cells + i, 1};
            out[i] = (Estimate){state_of(&law, 0, 0)->sum / length_of(&law, 0)->sum,
                                mean_error(&law, instant)};
        }
        return;
    }
    bool mixing =
        !instant && totals->trajectories < TOTALS_FEW && paths_mix(totals, window, cells, count);
    for (size_t done = 0; done < count;) {
        Law law = first_law(totals, window, cells + done, count - done);
        for (size_t i = 0; i < law.count; i++) {
            double share = rarer_side(&law, i, 0).sum / length_of(&law, 0)->sum;
            out[done++] = (Estimate){is_major(&law, i) ? 1 - share : share,
                                     standard_error(&law, i, instant, mixing)};
        }
    }
}
