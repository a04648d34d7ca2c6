#include "given/warmup.h"

#include "given/adapt.h"

enum { FIRST_WINDOW = 16, LAST_WINDOW = 1 << 14 }; /* turns */
/* A longer run is worth trying if the level of disagreement has fallen to the first share. While it
 * costs little of the budget, the second share in two doublings is enough. */
#define FALLING 0.8
#define CREEPING 0.93
#define LITTLE 0.1

/* In nanoseconds: for the first annealing, and for all the warm-up of up to so many variables. */
#define FIRST_WORK 8e8
#define WARM_WORK 1.2e10
#define WARM_VARIABLES 500.0
#define THINNING_WORK                                                                              \
    1e9                  /* for the draws, within which those of many variables are thinned fully */
#define USUAL_STEPS 40.0 /* of an annealing */
#define BUDGET_SHARE 0.8 /* for one annealing */
#define LEAST_GROWTH 2.5 /* of the effort, from one to the next */
#define MOST_GROWTH 12.0
enum { MOST_PARTICLES = 2048, FIRST_PARTICLES = 128, HUB_PARTICLES = 16, TIGHT_PARTICLES = 16 };
#define MOST_PATHS 2e7 /* in all particles */

#define TIGHT 6.0 /* about the logarithm of the factor by which a parent changes a rate */
#define GATED 9.0 /* the same, where it all but stops a move */
#define BLOCK_SHARE 0.15
#define TILT_SHARE 0.4  /* of the budget, for fitting proposals */
#define TILT_WORK 2.5e9 /* the most for them in all the draws, unless the chains need more */
#define TILT_USEFUL 1e9 /* the most for them in moving a usual path */
enum { TILT_GROWTH = 4, GATE_INPUTS = 6 /* of a sensor that counts as a gate */ };
#define USUAL_DRAWS 2000.0
#define CROWD 40.0 /* variables */

static const Floors SITE_FLOORS = {.moves = 0.3, .start = 0.5, .crowd = 1};
static const Floors HUB_FLOORS = {.moves = 1.5, .start = 0.5, .crowd = 1, .alone = true};

/* A few draws fall in each autocorrelation time, which among very many variables is a mean and not
 * the longest. Few draws are thinned further, as that costs little beside the warm-up. */
static void choose_thinning(Gibbs *g)
{
    int window = g->window;
    double time = g->time;
    int draws_per_time = g->scheme.moved.count < GIBBS_MANY ? 4 : 2;
    static const char *const kernels[] = {[BY_HUBS] = "hubs",
                                          [BY_SITES] = "variables",
                                          [BY_BLOCKS] = "blocks",
                                          [BY_TILTS] = "whole paths"};
    double spare = MIN(2 * time, window * g->count / (double)g->draws.count);
    if (g->scheme.moved.count >= GIBBS_MANY)
        spare = MAX(spare, MIN(time, THINNING_WORK / g->turn_work / (double)g->draws.count));
    g->thinning = (int)ceil(MAX(MAX(time / draws_per_time, spare), 1));
    report_note("%d chains on %s: %d sweeps of warm-up, an autocorrelation time of %.3g "
                "sweeps, and %d for each draw",
                g->count, kernels[g->scheme.kernel], 2 * window, time, g->thinning);
}

static int first_window(const Gibbs *g)
{
    return MAX(FIRST_WINDOW, MIN(g->all.size, 4 * FIRST_WINDOW));
}

/* Runs longer and longer, for as long as the chains come nearer to each other. Returns whether they
 * agree within a bound, which is eased for the last run that the budget allows. */
static bool settle(Gibbs *g, double bound)
{
    g->window = first_window(g);
    g->ratio = INFINITY;
    double work = gibbs_run_window(g, g->window), before = INFINITY, earlier = INFINITY;
    g->turn_work = work / g->window / g->count;
    for (; g->window <= LAST_WINDOW && work < g->budget; g->window *= 2, work *= 2) {
        work = gibbs_run_window(g, g->window);
        double level = gibbs_judge(g);
        if (g->ratio <= (4 * work < g->budget ? bound : GIBBS_AGREEMENT) && isfinite(work)) {
            g->time = level * g->window;
            return true;
        }
        report_note("after %d sweeps, the chains disagree by %.2f", 2 * g->window, g->ratio);
        bool creeping = work < LITTLE * g->budget && level < CREEPING * earlier;
        if (level > FALLING * before && !creeping && g->window >= 4 * FIRST_WINDOW)
            break;
        earlier = before;
        before = level;
    }
    return false;
}

/* As many as some work allows, by the cost of one sweep of one particle from the reference law. */
static int affordable_particles(Gibbs *g, double work)
{
    Populations one = populations_new(&g->scheme, g->evaluator->plan, 1, 0, 0);
    double sweep_work = populations_probe(&one);
    populations_free(&one);
    double steps = USUAL_STEPS * fmax(sqrt(g->scheme.moved.count / 40.0), 1);
    double room = MOST_PATHS / g->count / g->findings->initial.model.count;
    return (int)fmax(fmin(fmin(work / (sweep_work * steps * g->count), room), FIRST_PARTICLES), 1);
}

/* Changes to blocks, if a first run with them would cost little of the budget. */
static bool afford_blocks(Gibbs *g)
{
    gibbs_use_kernel(g, BY_BLOCKS);
    double turns = g->all.size + 2.0 * first_window(g);
    g->dear_blocks = g->dear_blocks || gibbs_run_window(g, 1) * turns > BLOCK_SHARE * g->budget;
    if (g->dear_blocks)
        gibbs_use_kernel(g, BY_SITES);
    return !g->dear_blocks;
}

static bool is_tighter(const Gibbs *g, double coupling)
{
    return g->graph.tightest > coupling && g->graph.vars.count < GIBBS_MANY;
}

/* Variables that hold each other fast may have paths that only a block can reach, and chains that
 * all lack those would agree. So they have blocks from the start. */
static bool settle_by_any(Gibbs *g, double bound)
{
    if (g->scheme.kernel == BY_HUBS)
        return settle(g, bound);
    if (!is_tighter(g, TIGHT) || !afford_blocks(g)) {
        if (settle(g, bound))
            return true;
        if (!afford_blocks(g))
            return false;
    }
    double before = g->ratio;
    gibbs_run_window(g, g->all.size);
    if (settle(g, bound))
        return true;
    g->ratio = fmin(g->ratio, before);
    gibbs_use_kernel(g, BY_SITES);
    return false;
}

/* High floors find rare explanations. But their effects add up over a crowd of variables, and can
 * lose an explanation that involves them all. So half of the populations then have low floors, and
 * a result that depends on the floors shows as a disagreement. */
static Annealing anneal(Gibbs *g, int size, double fineness)
{
    Floors floors = g->scheme.kernel == BY_HUBS ? HUB_FLOORS : SITE_FLOORS;
    double lowering = pow(CROWD / g->scheme.moved.count, 2);
    populations_resize(&g->all, size);
    Populations some = g->all;
    some.count /= lowering < 1 ? 2 : 1;
    for (; some.population < g->all.population + g->count; some.population += some.count) {
        reference_fit(&g->scheme.sites, g->evaluator, floors);
        Annealing annealing = populations_anneal(&some, fineness, &g->budget);
        if (annealing != ANNEALED)
            return annealing;
        floors.crowd = lowering;
    }
    return ANNEALED;
}

/* Anneals with more and more effort, while the budget lasts. The disagreement is about inverse to
 * the effort. */
static bool grow_until_agreed(Gibbs *g, int size)
{
    double most = fmin(MOST_PARTICLES, MOST_PATHS / g->count / g->findings->initial.model.count);
    for (double fineness = 1;;) {
        double before = g->budget;
        g->annealing = anneal(g, size, fineness);
        if (g->annealing == NO_PATH || g->annealing == OUT_OF_TIME)
            return false;
        double cost = before - g->budget;
        bool last = g->budget * BUDGET_SHARE < LEAST_GROWTH * cost;
        /* The weights of a population leave a bias of about its disagreement. */
        double bound = size > 1 && !last ? GIBBS_AGREEMENT / 2 : GIBBS_AGREEMENT;
        g->ratio = 1;
        if (g->annealing == ANNEALED && settle_by_any(g, bound))
            return true;
        if (last)
            return false;
        double growth =
            fmin(fmax(1.5 * g->ratio / (GIBBS_AGREEMENT / 2), LEAST_GROWTH), MOST_GROWTH);
        double affordable = g->budget * BUDGET_SHARE / cost;
        /* An agreement that the effort cannot account for has lost an explanation. */
        if (affordable < 1 || g->ratio / affordable > 1.5 * GIBBS_AGREEMENT)
            return false;
        growth = growth * (1 + LEAST_GROWTH) > affordable ? affordable : growth;
        int larger = (int)fmax(fmin(round(size * pow(growth, 2.0 / 3)), most), 1);
        fineness *= growth * size / larger;
        size = larger;
    }
}

/* Annealing gives the first particles, whether or not they all meet the evidence. Returns whether
 * the proposals are good enough to be used. */
static bool fit_tilts(Gibbs *g, int size)
{
    gibbs_use_kernel(g, BY_TILTS);
    if (g->scheme.tilts)
        g->annealing = anneal(g, size, 1);
    if (g->scheme.tilts && (g->annealing == ANNEALED || g->annealing == NO_PATH_FOUND)) {
        double given = TILT_SHARE * g->budget, left = given;
        Efficiency e = adapt_tilts(&g->all, USUAL_DRAWS, &left);
        g->budget -= given - left;
        if (e.usual * e.work < TILT_USEFUL) {
            g->scheme.tries =
                (int)ceil(fmin(e.tries, TILT_WORK / MAX((double)g->draws.count, 1000) / e.work));
            g->annealing = ANNEALED;
            return true;
        }
    }
    gibbs_use_kernel(g, BY_SITES);
    return false;
}

/* Chains that stay apart have met weights that the fit did not foresee. */
static bool settle_by_tilts(Gibbs *g)
{
    for (; !settle(g, GIBBS_AGREEMENT); g->scheme.tries *= TILT_GROWTH)
        if (g->budget < 4.0 * FIRST_WINDOW * g->count * TILT_GROWTH * g->turn_work)
            return false;
    return true;
}

static bool reach_agreement(Gibbs *g)
{
    gibbs_use_kernel(g, BY_HUBS);
    if (g->scheme.moved.count)
        return grow_until_agreed(g, HUB_PARTICLES);
    gibbs_use_kernel(g, BY_SITES);
    if (!gibbs_has_own_paths(g))
        return false;
    if (g->graph.vars.count < GIBBS_MANY)
        coupling_measure(&g->graph, g->findings, g->evaluator);
    reference_fit(&g->scheme.sites, g->evaluator, SITE_FLOORS);
    int size = affordable_particles(g, FIRST_WORK);
    bool has_gates = is_tighter(g, GATED) || g->graph.most_sensed >= GATE_INPUTS;
    if (has_gates && fit_tilts(g, size))
        return settle_by_tilts(g);
    /* Tight variables can hold a minor explanation that only numbers will find. */
    if (is_tighter(g, TIGHT) && size < TIGHT_PARTICLES)
        size = MIN(affordable_particles(g, g->budget / 3), TIGHT_PARTICLES);
    return grow_until_agreed(g, size);
}

bool warm_up(Gibbs *g, double patience)
{
    g->budget = fmin(patience, WARM_WORK * fmax(g->graph.vars.count / WARM_VARIABLES, 1));
    if (!reach_agreement(g))
        return false;
    choose_thinning(g);
    return g->turn_work * g->thinning * (double)g->draws.count <= patience;
}
