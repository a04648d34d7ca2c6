#include "variance.h"

#include <float.h>
#include <math.h>

enum {
    IMAGINED = 4,  /* units, at most */
    CHAIN_RUN = 4, /* draws of a Markov chain in an autocorrelation time, at most */
    ENOUGH_BATCHES = 17,
    ENOUGH_PATHS = 10,  /* for their own spread to give an error */
    ENOUGH_COUNTS = 20, /* the same, at an instant */
    ENOUGH_VISITS = 10  /* units in which a state is seen, for the same */
};
/* Batches count as independent if each is worth several independent instants. For two states, this
 * share of an instant's variance is that of a batch of five relaxation times. */
#define MAX_BATCH_VARIANCE 0.32
#define MAX_BATCH_GROWTH                                                                           \
    2.5                    /* it is 1 for independent batches, and 4 where nothing is forgotten    \
                            */
#define NO_SCATTER 1e-14   /* of the sum of squares: only rounding */
#define SAME_VALUE 1e-12   /* values that differ by this share have only been rounded differently */
#define SAME_SUMS 1e-6     /* the same, where that is judged from sums about 0 */
#define LAST_DIGIT 5e-15   /* of a mean as it is written */
#define LEAST_ERROR 1e-150 /* of a mean; under it, the squares have underflowed */
#define RARE_SHARE (1.0 / 3) /* of the units; if more leave a value, it is not the usual one */
#define FAR_OUT 5            /* standard deviations */
#define FARTHER 8      /* times, at most, that an imagined outlier lies beyond one that was seen */
#define CANCELLED 1e-9 /* a difference under this share of its terms has too few digits left */

/* The states of one variable, or all those of a joint law, in one window. */
typedef struct {
    const Totals *totals;
    size_t window;
    const int *cell;
    size_t count;
    bool entries; /* its one cell counts them */
} Marginal;

static const Moments *length_of(const Marginal *law, int level)
{
    return totals_at(law->totals, CELL_LENGTH, law->window) + level;
}

static const Moments *state_of(const Marginal *law, size_t i, int level)
{
    return totals_at(law->totals, law->cell[i], law->window) + level;
}

static bool is_major(const Marginal *law, size_t i)
{
    return 2 * state_of(law, i, 0)->sum > length_of(law, 0)->sum;
}

/* A state and its complement have the same error, and the rarer one's sums do not cancel. */
static Moments rarer_side(const Marginal *law, size_t i, int level)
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

/* The draws of a chain come to a rare state in runs, so each imagined unit is such a run. */
static double run_length(const Marginal *law)
{
    return totals_cross_at(law->totals, CELL_LENGTH, law->window).squares > 0 ? CHAIN_RUN : 1;
}

/* The scatter of a state that few units show is mostly too small. So units that show it are
 * imagined beside them, as by Agresti and Coull (1998), and fewer as more do. At an instant there
 * are up to four, so that a count which is low by chance is hardly ever five errors off. In a time
 * average two whole ones stand for a state that was never seen. Visits also differ in length, and
 * one says little of the next; so then there are twice as many, of a length that falls fast from a
 * whole unit's to that of the visits seen. That gives two errors a coverage near 95%. */
static double imagined_scatter(Moments state, const Moments *length, bool instant, double run)
{
    double whole = run * length->squares / length->sum, seen = visits(state);
    if (instant)
        return IMAGINED * fmax(1 - seen / ENOUGH_COUNTS, 0) * whole * whole;
    double units = 2 * fmax(1 - seen / ENOUGH_VISITS, 0);
    if (seen == 0 || units == 0)
        return units * whole * whole;
    double visit = state.sum / seen, size = visit * pow(whole / visit, 1 / (seen * seen));
    return fmin(2 * units * size * size, 2 * whole * whole);
}

/* Of the ratio, over the units of one level: the delta method. */
static double variance(const Marginal *law, size_t i, int level, bool instant)
{
    const Moments *length = length_of(law, level);
    Moments state = rarer_side(law, i, level);
    double units = length->products;
    double sum = units / (units - 1) * scatter(state, length);
    sum += imagined_scatter(state, length, instant, run_length(law));
    return units > 1 ? fmin(sum / length->sum / length->sum, 0.25) : NAN;
}

/* The longest batches that are enough. */
static int batch_level(const Marginal *law)
{
    int level = 0;
    while (level + 1 < law->totals->levels && length_of(law, level)->products < ENOUGH_BATCHES &&
           length_of(law, level + 1)->sum > 0)
        level++;
    return level;
}

static bool batches_forget(const Marginal *law)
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
static Marginal first_law(const Totals *totals, size_t window, const int *cells, size_t count)
{
    Marginal law = {
        .totals = totals, .window = window, .cell = cells, .count = totals->joint ? count : 1};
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
        Marginal law = first_law(totals, window, cells + done, count - done);
        if (!batches_forget(&law))
            return false;
        done += law.count;
    }
    return true;
}

/* Whether a state comes back, rather than being passed through once. */
static bool recurs(const Marginal *law, size_t i)
{
    return visits(rarer_side(law, i, batch_level(law))) >= length_of(law, 0)->products + 2;
}

/* Paths that differ far more than their batches explain remember something unseen. */
static double batch_variance(const Marginal *law, size_t i)
{
    const Moments *length = length_of(law, 0);
    double batched = variance(law, i, batch_level(law), false), paths = length->products;
    double whole =
        scatter(rarer_side(law, i, 0), length) / length->sum / length->sum * paths / (paths - 1);
    return paths > 1 && whole > 3 * batched ? whole : batched;
}

/* What dependence within Markov chains adds to the variance, with each chain taken for one unit. It
 * is never taken to lower it. */
static double chain_variance(const Marginal *law, size_t i)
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

static double standard_error(const Marginal *law, size_t i, bool instant, bool mixing)
{
    if (mixing && recurs(law, i))
        return sqrt(batch_variance(law, i));
    if (instant || length_of(law, 0)->products >= ENOUGH_PATHS)
        return sqrt(variance(law, i, 0, instant) + chain_variance(law, i));
    return NAN;
}

static const Range *range_of(const Marginal *law, int level)
{
    return totals_range(law->totals, *law->cell, law->window) + level;
}

static double mean_of(const Marginal *law, int level)
{
    double length = length_of(law, level)->sum;
    return (range_of(law, level)->origin * length + state_of(law, 0, level)->sum) / length;
}

/* If nearly all units have one value and the rest lie to one side, it is the extreme that is nearer
 * to the mean. Totals without extremes leave only 0 to try. */
static Extreme usual_value(const Marginal *law, int level)
{
    const Range *range = range_of(law, level);
    const Moments *length = length_of(law, level);
    double mean = mean_of(law, level);
    Extreme usual = {0};
    if (range->has_extremes)
        usual = mean - range->low.value <= range->high.value - mean ? range->low : range->high;
    if (law->entries)
        usual.jumps.largest = usual.jumps.least = length->products / length->sum;
    return usual;
}

/* How far the farthest unit lies from the mean; 0 if that is not known. */
static double farthest(const Marginal *law, int level)
{
    const Range *range = range_of(law, level);
    double mean = mean_of(law, level);
    return range->has_extremes ? fmax(range->high.value - mean, mean - range->low.value) : 0;
}

static bool all_alike(const Marginal *law, int level)
{
    const Moments *length = length_of(law, level);
    double share = range_of(law, level)->has_extremes ? SAME_VALUE : SAME_SUMS;
    double noise = share * fabs(mean_of(law, level));
    return farthest(law, level) <= noise &&
           scatter(*state_of(law, 0, level), length) <= noise * noise * length->squares;
}

/* The scatter of the units that are imagined beside `seen` ones of a size. The fewer were seen, the
 * nearer their size comes to `most`. */
static double imagined_units(double seen, double size, double most)
{
    size *= pow(fmax(most / size, 1), 1 / (seen * seen));
    return IMAGINED * fmax(1 - seen / ENOUGH_COUNTS, 0) * size * size;
}

/* The units that leave the usual value are like those that show a state. More are imagined, which
 * make the formula's largest jump; the visits seen may have made only its least. */
static double imagined_departures(const Marginal *law, int level, bool instant)
{
    const Moments *length = length_of(law, level);
    Extreme usual = usual_value(law, level);
    Moments departures =
        moments_raise(*state_of(law, 0, level), length, range_of(law, level)->origin - usual.value);
    double mean = mean_of(law, level), whole = length->squares / length->sum;
    double seen = visits(departures), jump = whole * usual.jumps.largest;
    if (seen < 1 - CANCELLED || all_alike(law, level)) {
        double guess = whole * (mean != 0 ? fmin(fabs(mean), 1) : 1);
        return IMAGINED * pow(jump > 0 ? jump : guess, 2);
    }
    if (seen > RARE_SHARE * length->products)
        return 0;
    double visit = fabs(departures.sum) / seen, size = fmax(jump, visit);
    if (!instant && usual.jumps.least > 0)
        size = fmin(size, visit * usual.jumps.largest / usual.jumps.least);
    return imagined_units(seen, size, jump);
}

/* Where a few far values, on either side, make up the scatter, more as far out are imagined. Those
 * that a normal law could give count for less. */
static double imagined_outliers(const Marginal *law)
{
    const Moments *length = length_of(law, 0);
    double own = scatter(*state_of(law, 0, 0), length), unit = length->sum / length->products;
    double size = fmin(farthest(law, 0) * unit, sqrt(own));
    if (size == 0)
        return 0;
    double seen = own / size / size;
    if (size > FAR_OUT * sqrt(own / length->products))
        return imagined_units(seen, size,
                              fmin(unit * usual_value(law, 0).jumps.largest, FARTHER * size));
    return 2 * fmax(1 - seen / ENOUGH_VISITS, 0) * size * size;
}

/* With `imagined` added to the scatter of one level's units. */
static double mean_variance(const Marginal *law, int level, double imagined)
{
    const Moments *length = length_of(law, level);
    double units = length->products, own = scatter(*state_of(law, 0, level), length);
    return units > 1 ? (own * units / (units - 1) + imagined) / length->sum / length->sum : NAN;
}

static double mean_batch_variance(const Marginal *law, int level)
{
    return mean_variance(law, level, imagined_departures(law, level, false));
}

/* Batches of a mean count as independent if ones four times as long give much the same error. */
static double mean_error(const Marginal *law, bool instant)
{
    const Totals *totals = law->totals;
    if (instant || length_of(law, 0)->products >= ENOUGH_PATHS) {
        double imagined = fmax(imagined_departures(law, 0, instant), imagined_outliers(law));
        imagined *= run_length(law) * run_length(law);
        return sqrt(mean_variance(law, 0, imagined) + chain_variance(law, 0));
    }
    int level = batch_level(law);
    if (level < 2 || totals->moves < totals->trajectories ||
        !(mean_variance(law, level - 2, 0) < MAX_BATCH_GROWTH * mean_variance(law, level, 0)))
        return NAN;
    return sqrt(fmax(mean_batch_variance(law, level), mean_batch_variance(law, level - 1)));
}

static Estimate mean_estimate(const Marginal *law, bool instant)
{
    double mean = mean_of(law, 0), error = mean_error(law, instant);
    if (error < LEAST_ERROR || isinf(error))
        error = NAN;
    return (Estimate){.share = mean, .error = hypot(error, LAST_DIGIT * mean)};
}

void variance_estimate(const Totals *totals, size_t window, const int *cells, size_t count,
                       int entries, Estimate *out)
{
    bool instant = totals->mode == TOTALS_INSTANTS ||
                   (totals->mode == TOTALS_AVERAGES && totals->times.sorted[window] == 0);
    if (totals->means) {
        for (size_t i = 0; i < count; i++) {
            Marginal law = {.totals = totals,
                            .window = window,
                            .cell = cells + i,
                            .count = 1,
                            .entries = cells[i] == entries};
            out[i] = mean_estimate(&law, instant);
        }
        return;
    }
    bool mixing =
        !instant && totals->trajectories < TOTALS_FEW && paths_mix(totals, window, cells, count);
    for (size_t done = 0; done < count;) {
        Marginal law = first_law(totals, window, cells + done, count - done);
        for (size_t i = 0; i < law.count; i++) {
            double share = rarer_side(&law, i, 0).sum / length_of(&law, 0)->sum;
            out[done++] = (Estimate){is_major(&law, i) ? 1 - share : share,
                                     standard_error(&law, i, instant, mixing)};
        }
    }
}
