#include "given/tilts.h"

#include "base/alloc.h"

enum { MOST_BINS = 64, MOST_CELLS = 1 << 17 };
#define LEAST_GUIDE 0.01
#define SIGNIFICANT 2.0 /* the square of a count's gap from its mean, over its variance */
#define STRAINED 3.0    /* a count over its mean */
#define BIN_PRIOR 4.0   /* moves that hold the factor of a bin to that of its channel */

/* Of the bins between two instants of the evidence. They shrink towards the later one, where the
 * rates that lead to an observation grow without bound. With fewer bins, the last edges are kept.
 */
static const double EDGES[] = {0.04, 0.12, 0.24, 0.38, 0.52, 0.66, 0.79, 0.9, 0.97, 1};

/* Returns false if there are too many instants. */
static bool lay_bins(Tilts *t)
{
    const Findings *findings = t->sites->findings;
    const Timeline *line = &findings->timeline;
    int gaps = 0, edges = 0;
    for (size_t i = 0; i < line->observed; i++)
        gaps += line->step[i].time > (i ? line->step[i - 1].time : findings->begin);
    int most = MIN(MOST_BINS, MOST_CELLS / TILT_LEVELS / MAX(t->transitions, 1));
    int stride = 1, all = (int)LENGTH(EDGES);
    while (stride < all && gaps * ((all + stride - 1) / stride) > most)
        stride++;
    PUSH(t->edge, edges, findings->begin);
    for (size_t i = 0; i < line->observed; i++) {
        double from = t->edge[edges - 1], to = line->step[i].time;
        for (int k = (all - 1) % stride; k < all && to > from; k += stride)
            PUSH(t->edge, edges, k + 1 < all ? from + (to - from) * EDGES[k] : to);
    }
    if (edges == 1)
        PUSH(t->edge, edges, findings->begin);
    t->bins = edges - 1;
    return t->bins <= most;
}

/* About the chance of agreeing with the next sighting after a move, over that before it. */
static double guide_of(const Site *site, const Transition *move, StateSet seen, double left)
{
    if (!seen || seen[move->from] == seen[move->to])
        return 1;
    if (seen[move->to])
        return move->most > 0 ? -1 / expm1(-move->most * left) : 1;
    double back = 0;
    for (int m = site->first[move->to]; m < site->first[move->to + 1]; m++)
        back += site->transition[m].most;
    return fmax(-expm1(-back * left), LEAST_GUIDE);
}

static void lay_guides(Tilts *t, const Site *site)
{
    const Step *step = t->sites->findings->timeline.step;
    double *guide = t->guide + (size_t)t->first_transition[site->var] * (size_t)t->bins;
    StateSet held = NULL;
    for (int b = 0, i = 0; b < t->bins; b++) {
        const Step *next = NULL;
        for (; i < site->steps.count && !next; i += !next) {
            const Step *own = &step[site->steps.var[i]];
            if (own->kind == STEP_SEE && own->time > t->edge[b])
                next = own;
            else if (own->kind == STEP_SEE)
                held = own->held_after;
        }
        double middle = (t->edge[b] + t->edge[b + 1]) / 2;
        for (int m = 0; m < site->count; m++) {
            const Transition *move = &site->transition[m];
            double factor = next ? guide_of(site, move, next->states, next->time - middle) : 1;
            guide[m * t->bins + b] = held && !held[move->to] ? 0 : fmin(factor, 1e100);
        }
    }
}

static size_t count_cells(const Tilts *t)
{
    return (size_t)t->transitions * TILT_LEVELS * (size_t)t->bins;
}

Tilts *tilts_new(const Sites *sites)
{
    size_t count = (size_t)sites->findings->initial.model.count;
    const int *end = sites->vars.var + sites->vars.count;
    Tilts *t = NEW(Tilts, 1);
    *t = (Tilts){
        .sites = sites, .first_transition = NEW(int, count), .first_state = NEW(int, count)};
    for (const int *v = sites->vars.var; v < end; v++) {
        t->first_transition[*v] = t->transitions;
        t->first_state[*v] = t->states;
        t->transitions += sites->site[*v].count;
        t->states += sites->site[*v].size;
    }
    if (!lay_bins(t)) {
        tilts_free(t);
        return NULL;
    }
    t->guide = NEW(double, count_cells(t) / TILT_LEVELS);
    t->cell = NEW(TiltCell, count_cells(t));
    t->start = NEW(TiltStart, (size_t)t->states);
    for (const int *v = sites->vars.var; v < end; v++)
        lay_guides(t, &sites->site[*v]);
    return t;
}

void tilts_free(Tilts *t)
{
    void *arrays[] = {t->edge, t->first_transition, t->first_state, t->guide, t->cell, t->start, t};
    for (size_t i = 0; i < LENGTH(arrays); i++)
        free(arrays[i]);
}

/* The four arrays lie one after another. */
static size_t count_data(const Tilts *t)
{
    return 2 * count_cells(t) + (size_t)t->transitions * TILT_LEVELS + (size_t)t->states;
}

TiltData tilt_data_new(const Tilts *t)
{
    double *all = NEW(double, count_data(t));
    return (TiltData){.count = all,
                      .exposure = all + count_cells(t),
                      .time = all + 2 * count_cells(t),
                      .starts = all + count_data(t) - t->states};
}

void tilt_data_add(TiltData *data, const Tilts *t, const int *start, const Spell *spell,
                   size_t spells)
{
    VarSet vars = t->sites->vars;
    data->paths++;
    for (const int *v = vars.var; v < vars.var + vars.count; v++)
        data->starts[t->first_state[*v] + start[*v]]++;
    for (const Spell *s = spell; s < spell + spells; s++) {
        size_t first = (size_t)s->channel * (size_t)t->bins;
        data->time[s->channel] += s->until - s->from;
        data->count[first + (size_t)s->last_bin] += s->fires;
        for (int b = s->first_bin; b <= s->last_bin; b++)
            data->exposure[first + (size_t)b] +=
                s->rate * (MIN(s->until, t->edge[b + 1]) - MAX(s->from, t->edge[b]));
    }
}

void tilt_data_scale(TiltData *data, const Tilts *t, double scale)
{
    data->paths *= scale;
    for (size_t i = 0, count = count_data(t); i < count; i++)
        data->count[i] *= scale;
}

void tilt_data_free(TiltData *data)
{
    free(data->count);
}

/* A count that does not stand out from its mean is taken for that mean, and one that does loses
 * little: the nonnegative garrote (Breiman, 1995). The result is never 0. */
static double shrink(double count, double mean)
{
    double gap = count - mean;
    return gap * gap <= SIGNIFICANT * mean ? mean : count - SIGNIFICANT * mean / gap;
}

static double floor_of_start(TiltFloor floor, int state, double chance)
{
    const TiltData *known = floor.known;
    bool strained = known && known->starts[state] > STRAINED * chance * known->paths;
    return strained || chance < floor.rarest ? 0 : floor.moves;
}

/* The moves that it calls for in the data. */
static double floor_of_channel(const Tilts *t, TiltFloor floor, const TiltData *data, int channel)
{
    double count = 0, mean = 0, exposure = 0;
    for (int cell = channel * t->bins; cell < (channel + 1) * t->bins; cell++) {
        count += floor.known ? floor.known->count[cell] : 0;
        mean += floor.known ? floor.known->exposure[cell] : 0;
        exposure += data->exposure[cell];
    }
    double spans = data->time[channel] / (t->edge[t->bins] - t->edge[0]);
    return count > STRAINED * mean || exposure < floor.rarest * spans ? 0 : floor.moves * spans;
}

static const double *guide_of_channel(const Tilts *t, int channel)
{
    return t->guide + (size_t)(channel / TILT_LEVELS) * (size_t)t->bins;
}

/* From the factors of one channel. */
static void integrate(const Tilts *t, int k, TiltCell *cell)
{
    double area = 0;
    for (int b = 0; b < t->bins; b++) {
        cell[b].log_factor[k] = log(cell[b].factor[k]);
        cell[b].area[k] = area;
        area += cell[b].factor[k] * (t->edge[b + 1] - t->edge[b]);
    }
}

/* `data` is NULL where the channel has none. */
static void fit_channel(Tilts *t, int k, int channel, const TiltData *data, TiltFloor floor)
{
    size_t first = (size_t)channel * (size_t)t->bins;
    const double *guide = guide_of_channel(t, channel);
    double count = 0, mean = 0, overall = 1;
    for (int b = 0; data && b < t->bins; b++) {
        count += data->count[first + (size_t)b];
        mean += data->exposure[first + (size_t)b] * guide[b];
    }
    if (data && mean > 0)
        overall = fmin(fmax(shrink(count, mean), floor_of_channel(t, floor, data, channel)) / mean,
                       1e100);
    for (int b = 0; b < t->bins; b++) {
        double factor = overall * guide[b];
        if (data)
            factor *= (data->count[first + (size_t)b] + BIN_PRIOR) /
                      (data->exposure[first + (size_t)b] * factor + BIN_PRIOR);
        t->cell[first + (size_t)b].factor[k] = factor;
    }
    integrate(t, k, t->cell + first);
}

static bool may_start_in(const Tilts *t, const Site *site, int state)
{
    const Findings *findings = t->sites->findings;
    for (int i = 0; i < site->steps.count; i++) {
        const Step *step = &findings->timeline.step[site->steps.var[i]];
        if (step->kind == STEP_SEE && step->time == findings->begin && step->states &&
            !step->states[state])
            return false;
    }
    return true;
}

static void fit_start(Tilts *t, int k, const Site *site, const TiltData *data, TiltFloor floor)
{
    const Model *model = &t->sites->findings->initial.model;
    int first = t->first_state[site->var];
    TiltStart *start = t->start + first;
    double sum = 0;
    for (int s = 0; s < site->size; s++) {
        double chance = may_start_in(t, site, s) ? model_own_start(model, site->var, s) : 0;
        if (data && chance > 0)
            chance =
                fmax(shrink(data->starts[first + s], chance * data->paths) / data->paths,
                     floor_of_start(floor, first + s, chance) / (site->size - (site->size > 1)));
        sum += start[s].chance[k] = chance;
    }
    for (int s = 0; s < site->size; s++) {
        start[s].chance[k] /= sum;
        start[s].log_ratio[k] = log(start[s].chance[k] / model_own_start(model, site->var, s));
    }
}

void tilts_fit(Tilts *t, int component, const TiltData *data, TiltFloor floor)
{
    VarSet vars = t->sites->vars;
    for (int channel = 0; channel < t->transitions * TILT_LEVELS; channel++)
        if (!data || data->time[channel] > 0)
            fit_channel(t, component, channel, data, floor);
    for (const int *v = vars.var; v < vars.var + vars.count; v++)
        if (tilts_has_start(t, *v))
            fit_start(t, component, &t->sites->site[*v], data, floor);
}

void tilts_reset(Tilts *t, int component)
{
    tilts_fit(t, component, NULL, (TiltFloor){0});
}

void tilts_change(Tilts *t, int component, TiltChange change)
{
    for (int channel = 0; channel < t->transitions * TILT_LEVELS; channel++) {
        TiltCell *cell = t->cell + (size_t)channel * (size_t)t->bins;
        const double *guide = guide_of_channel(t, channel);
        for (int b = 0; b < t->bins; b++) {
            if (b >= change.first_bin && b <= change.last_bin)
                cell[b].factor[component] *= change.speed;
            if (guide[b] < 1)
                cell[b].factor[component] *= change.leaving;
        }
        integrate(t, component, cell);
    }
}
