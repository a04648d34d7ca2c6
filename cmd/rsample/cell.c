#include "cell.h"

#include "base/alloc.h"
#include "pole.h"
#include "side.h"

void cell_check(const Target *t, Bounds bounds, const double *x, double height)
{
    if (height > bounds.high || height < bounds.low)
        fail("the density breaches its bounds at %s (log q = %.17g, outside %.17g to %.17g): it is "
             "lost in rounding there; write it in a form that cancels less",
             target_place(t, x, 17), height, bounds.low, bounds.high);
}

/* The side that adds most to the spread of heights, where the slopes can tell; or -1. */
static int steepest_side(const Target *t, const Cell *cell, const double *smear)
{
    int best = -1;
    double total = 0;
    for (int i = 0; i < t->dims; i++) {
        Side s = cell->box.side[i];
        double mode = t->mode ? fabs(t->mode->x[i]) : INFINITY;
        bool nears_zero =
            side_reach(s, 0) < 0.1 * mode || fmin(fabs(s.from), fabs(s.to)) < 1e-4 * mode;
        if (side_spans_scales(s) && nears_zero)
            return -1;
        total += smear[i];
        if (!isnan(side_middle(cell->box.side[i])) && (best < 0 || smear[i] > smear[best]))
            best = i;
    }
    const Expansion *model = cell->surrogate.model;
    if (model && model->smooth && model->offset.high < 30 * total &&
        isfinite(total + cell->planes.high))
        return best;
    /* They cannot where jumps make most of the spread, or plain intervals are far the tighter. */
    double apart = cell->planes.high - cell->planes.low;
    bool can_tell = apart < 4 * total && total < 2 * (cell->bounds.high - cell->bounds.low);
    return can_tell && isfinite(total) ? best : -1;
}

/* Of the planes' slope alone. The mean of e^(g x) over a side of width w is its greatest value
 * times (1 - e^-|g w|) / |g w|. */
static double log_mean_rise(const Target *t, const Cell *cell)
{
    double top = 0, mean = 1;
    for (int i = 0; i < t->dims; i++) {
        Side s = cell->box.side[i];
        double slope = cell->planes.slope[i], rise = fabs(slope) * (s.to - s.from);
        if (!(rise > 0))
            continue;
        top += slope * ((slope > 0 ? s.to : s.from) - cell->middle[i]);
        mean *= -expm1(-rise) / rise;
    }
    return top + log(mean);
}

static void find_shares(const Target *t, Cell *cell)
{
    double top = cell->bounds.high, rise = log_mean_rise(t, cell);
    cell->squeeze = cell->floor = cell->guess = 0;
    cell->roof = 1;
    if (isinf(top))
        return;
    cell->squeeze = (float)exp(cell->bounds.low - top);
    cell->roof = (float)exp(fmin(cell->planes.high + rise - top, 0));
    cell->floor =
        fminf(fmaxf((float)exp(cell->planes.low + rise - top), cell->squeeze), cell->roof);
    cell->guess = fmaxf(fminf((float)exp(cell->height - top), cell->roof), cell->floor);
}

/* Where rounding makes it so, as for 1 / (sqrt(1 + x) - 1) near 0, halving is no help. */
static bool is_infinite_throughout(const Target *t, const Cell *cell)
{
    Side s = *cell->box.side;
    return t->dims == 1 && cell->height == INFINITY && *cell->middle != 0 &&
           target_bounds(t, &(Box){{{s.from, s.from}}}).high == INFINITY &&
           target_bounds(t, &(Box){{{s.to, s.to}}}).high == INFINITY &&
           target_at(t, &(double){s.from + (s.to - s.from) * 0.618}) == INFINITY;
}

/* Near a corner, the law along one side may diverge although the whole does not: 1 / (x + y) seems
 * to be 1 / x where y is next to 0. Such a cell is allowed if it proves to have no mass. */
static double pinned_log_width(const Target *t, Cell *cell, int axis)
{
    double x[MAX_DIMS] = {0}, share_of_edge = 1;
    for (int i = 0; i < t->dims; i++) { /* not at the middle, which may be next to 0 */
        Side s = cell->box.side[i], whole = t->support.side[i];
        x[i] = s.from + (s.to - s.from) * 0.618;
        share_of_edge *= i == axis ? 1 : (s.to - s.from) / (whole.to - whole.from);
    }
    double pole = cell->middle[axis], width = x[axis] - pole;
    PowerLaw law = {.power = 1};
    for (int level = cell->surrogate.level; level >= 0 && law.power > 0; level--)
        law = pole_fit(t, level, x, axis, pole, width); /* coarse groups may feign a pole */
    double power = law.power > 0 ? law.power : 0;       /* also where it is NaN, as q is 0 */
    if (power < POLE_MAX_POWER && !(law.error > 0.01))
        return log(fabs(width)) - log1p(-power);
    if (share_of_edge > 1e-3 && power < POLE_MAX_POWER)
        pole_refuse(t, axis, pole);
    if (share_of_edge > 1e-3)
        fail("the density is not integrable at %s = %.15g: narrow the --support", t->name[axis],
             pole);
    cell->unresolved = true;
    return log(fabs(width));
}

/* The cell has its box, cuts, pinned sides and surrogate, and the bounds of its whole. */
static void survey(const Target *t, Cell *cell)
{
    double centre[MAX_DIMS] = {0};
    cell->final = !sides_can_be_cut(t, &cell->box);
    cell->unresolved = cell->far = false;
    cell->log_volume = 0;
    for (int i = 0; i < t->dims; i++)
        centre[i] = side_centre(t, cell->box.side[i], i);
    for (int i = 0; i < t->dims; i++) {
        Side s = cell->box.side[i];
        Side whole = t->support.side[i], open = t->region.side[i];
        cell->far |= t->dims > 1 && ((isinf(open.from) && s.from == whole.from) ||
                                     (isinf(open.to) && s.to == whole.to));
        cell->middle[i] = cell->pinned[i] ? cell->middle[i] : centre[i];
        cell->log_volume += cell->pinned[i]           ? pinned_log_width(t, cell, i)
                            : isfinite(s.to - s.from) ? log(s.to - s.from)
                                                      : log(s.to / 2 - s.from / 2) + M_LN2;
    }
    Surrogate *surrogate = &cell->surrogate;
    Survey s = target_survey(t, surrogate->model, &cell->box, centre);
    cell->bounds = s.bounds = bounds_meet(s.bounds, cell->bounds);
    cell->planes = s.planes;
    cell->final &= !surrogate->stale && surrogate->level == 0;
    if (cell->final || isnan(s.height))
        s.height = cell->final || surrogate->stale ? s.bounds.low : target_at(t, centre);
    cell->height = s.height;
    if (t->likelihood)
        surrogate_judge(t, surrogate, &cell->box, &s);
    if (!s.bounds.suspect && !t->likelihood)
        cell_check(t, cell->bounds, centre, cell->height);
    cell->final |= is_infinite_throughout(t, cell);
    cell->final &= t->dims == 1 || s.bounds.high < INFINITY; /* a box may yet be pinned */
    cell->axis = t->dims == 1 ? 0 : steepest_side(t, cell, s.smear);
    find_shares(t, cell);
}

Cell cell_make(const Target *t, Box box, const Expansion *core)
{
    Cell cell = {.box = box,
                 .bounds = {.low = -INFINITY, .high = INFINITY},
                 .surrogate = surrogate_start(t, &box, core)};
    survey(t, &cell);
    return cell;
}

/* Where a side that cannot be cut may have a pole: on the edge of the support, or at 0. Or NaN. */
static double pole_of(const Target *t, const Cell *cell, int i)
{
    Side s = cell->box.side[i], whole = t->support.side[i];
    if (cell->pinned[i] || cell->bounds.high < INFINITY)
        return NAN;
    return s.from == whole.from || s.from == 0 ? s.from
           : s.to == whole.to || s.to == 0     ? s.to
                                               : NAN;
}

static double log_gap(Bounds b)
{
    return isinf(b.high) ? b.high : b.high + log(-expm1(b.low - b.high));
}

/* Coarse groups are enough to choose a side, unless they could hide a pole. */
static Bounds trial_bounds(const Target *t, const Cell *cell, const Box *box)
{
    int level = cell->surrogate.level;
    if (t->likelihood && cell->bounds.high < INFINITY)
        level = MAX(level, factor_coarsest(t->likelihood) - 1);
    return target_bounds_at(t, box, level);
}

/* Two sides may matter only together, as a line's two parameters do while its noise is next to 0.
 * Then the less cut of them is taken in place of the third. */
static int prefer_pair(const Target *t, const Cell *cell, int single, double gap)
{
    int first = (single + 1) % MAX_DIMS, second = (single + 2) % MAX_DIMS;
    double before = log_gap(cell->bounds);
    Box box = cell->box;
    if (t->dims < MAX_DIMS || !isfinite(before) || isnan(side_middle(box.side[first])) ||
        isnan(side_middle(box.side[second])))
        return single;
    box.side[first] = (Side){cell->middle[first], cell->middle[first]};
    box.side[second] = (Side){cell->middle[second], cell->middle[second]};
    if (!(before - log_gap(trial_bounds(t, cell, &box)) > 10 + 8 * fmax(before - gap, 0)))
        return single;
    return cell->cuts[first] <= cell->cuts[second] ? first : second;
}

/* The side without whose width the bounds are closest; of several alike, the least cut. */
static int side_by_trial(const Target *t, const Cell *cell)
{
    int best = -1;
    double least = INFINITY;
    for (int i = 0; i < t->dims; i++) {
        Box box = cell->box;
        Side s = box.side[i];
        double pole = pole_of(t, cell, i), x = cell->middle[i];
        if (isnan(side_middle(s)) && isnan(pole))
            continue;
        if (isnan(side_middle(s)))
            x = pole == s.from ? s.to : s.from;
        box.side[i] = (Side){x, x};
        double gap = log_gap(trial_bounds(t, cell, &box));
        bool alike = gap == least || fabs(gap - least) < 0.1;
        if (best < 0 || (alike ? cell->cuts[i] < cell->cuts[best] : gap < least)) {
            best = i;
            least = gap;
        }
    }
    if (best < 0)
        fail("the density has no bound near %s: in a box, a pole must lie on an edge of the "
             "support or where a variable is 0; change variables to put it there",
             target_place(t, cell->middle, 6));
    return prefer_pair(t, cell, best, least);
}

int cell_split(const Target *t, const Cell *cell, Cell part[2])
{
    part[0] = *cell;
    part[0].left_out = false;
    if (surrogate_renew(t, &part->surrogate, &cell->box)) {
        survey(t, part);
        return 1;
    }
    int i = cell->axis >= 0 ? cell->axis : side_by_trial(t, cell);
    if (t->likelihood)
        i = surrogate_cut(t, &part->surrogate, &cell->box, i);
    Side s = cell->box.side[i];
    part[0].cuts[i]++;
    if (isnan(side_middle(s))) {
        double pole = part->middle[i] = pole_of(t, cell, i),
               inside = pole == s.from ? s.to : s.from;
        part->box.side[i] = (Side){inside, inside};
        part->pinned[i] = true;
        survey(t, part);
        return 1;
    }
    part[1] = part[0];
    part[0].box.side[i].to = part[1].box.side[i].from =
        cell->bounds.high == INFINITY ? side_middle(s) : cell->middle[i];
    survey(t, &part[0]);
    survey(t, &part[1]);
    return 2;
}
