#include "given/gibbs.h"

#include <stdio.h>

#include "base/name.h"
#include "given/cover.h"
#include "given/hubs.h"
#include "given/retime.h"

/* The errors of estimates come from the spread among the chains, so there are many; but fewer
 * where each must warm up very many variables. */
enum { FEWEST_CHAINS = 12, FEW_CHAINS = 16, MANY_CHAINS = 64 };
enum { DRAWS_FOR_MANY = 3200 };
/* Among very many variables, some are always slow. Their mean must agree, and none may pass this,
 * which is about what one gives that no chain ever moves. */
#define FROZEN 0.9
#define SEARCH_WORK 8e8 /* for each trial in the search for an impossible row */

static const Floors SEARCH_FLOORS = {.moves = 1, .start = 0.5, .crowd = 1, .alone = true};
static const BlockLimits BLOCK_LIMITS = {.states = 16, .couplings = 1};

Gibbs *gibbs_new(Findings *findings, VarSet vars, Evaluator *evaluator, Draws draws)
{
    ASSERT(draws.first < UINT64_MAX / MANY_CHAINS);
    int count = draws.count >= DRAWS_FOR_MANY ? MANY_CHAINS
                : vars.count < GIBBS_MANY     ? FEW_CHAINS
                                              : FEWEST_CHAINS;
    Gibbs *g = NEW(Gibbs, 1);
    *g = (Gibbs){.findings = findings,
                 .evaluator = evaluator,
                 .graph = coupling_graph_new(findings, vars),
                 .scheme = {.sites = sites_new(findings, vars), .kernel = BY_SITES, .moved = vars},
                 .draws = draws,
                 .count = count,
                 .annealing = OUT_OF_TIME};
    g->all =
        populations_new(&g->scheme, evaluator->plan, count, draws.seed, draws.first * MANY_CHAINS);
    return g;
}

void gibbs_use_kernel(Gibbs *g, Kernel kernel)
{
    Scheme *scheme = &g->scheme;
    populations_drop_sweepers(&g->all);
    while (scheme->count)
        block_free(scheme->blocks[--scheme->count]);
    free(scheme->blocks);
    if (scheme->kernel == BY_HUBS)
        free(scheme->moved.var);
    if (scheme->tilts)
        tilts_free(scheme->tilts);
    *scheme =
        (Scheme){.sites = scheme->sites,
                 .kernel = kernel,
                 .moved = scheme->sites.vars,
                 .retimes = scheme->sites.vars.count < GIBBS_MANY && retime_suits(g->findings)};
    if (kernel == BY_HUBS)
        scheme->moved = hubs_find(&scheme->sites, g->graph.parents, g->graph.children,
                                  &scheme->blocks, &scheme->count);
    if (kernel == BY_TILTS)
        scheme->tilts = tilts_new(&scheme->sites);
    if (kernel == BY_BLOCKS) {
        coupling_measure(&g->graph, g->findings, g->evaluator);
        scheme->blocks = cover_with_blocks(&g->graph, g->findings, BLOCK_LIMITS, &scheme->count);
    }
}

/* Sweeps one particle after another, and traces some of the sweeps. Returns the last particle. */
static Particle *take_turns(Gibbs *g, Population *p, Sweeper *s, int turns, int stride)
{
    VarSet vars = g->scheme.moved;
    for (int left = turns; left-- > 0;) {
        p->turn = (p->turn + 1) % g->all.size;
        Particle *particle = &p->particle[p->turn];
        sweep(s, particle, TEMPER_POSTERIOR);
        if (left % stride)
            continue;
        for (int i = 0; i < vars.count; i++)
            trace_add(&p->trace, i, &particle->paths[vars.var[i]], g->findings->begin,
                      g->findings->timeline.end);
        p->trace.sweeps++;
    }
    return &p->particle[p->turn];
}

double gibbs_run_window(Gibbs *g, int turns)
{
#pragma omp parallel for schedule(dynamic)
    for (int c = 0; c < g->count; c++) {
        Population *p = &g->all.population[c];
        Sweeper *s = population_enter(&g->all, p);
        trace_restart(&p->trace, g->scheme.moved.count);
        take_turns(g, p, s, turns, g->all.size > 1 ? 1 : MAX(turns / 32, 1));
        population_leave(p, s);
        report_progress("chains, warming up", c, g->count);
    }
    double work = populations_take_work(&g->all);
    g->budget -= work;
    return work;
}

double gibbs_judge(Gibbs *g)
{
    VarSet vars = g->scheme.moved;
    Trace *traces = NEW(Trace, (size_t)g->count);
    double *ratio = NEW(double, (size_t)vars.count), worst = 0, mean = 0;
    for (int c = 0; c < g->count; c++)
        traces[c] = g->all.population[c].trace;
    for (int i = 0; i < vars.count; i++) {
        ratio[i] = trace_disagreement(traces, g->count, i);
        worst = fmax(worst, ratio[i]);
        mean += ratio[i] / vars.count;
    }
    g->dissenters.count = 0;
    for (int i = 0; i < vars.count; i++)
        if (ratio[i] > worst / 2)
            PUSH(g->dissenters.var, g->dissenters.count, vars.var[i]);
    free(traces);
    free(ratio);
    g->ratio = vars.count < GIBBS_MANY ? worst : fmax(mean, worst / FROZEN * GIBBS_AGREEMENT);
    return vars.count < GIBBS_MANY ? worst : mean;
}

_Noreturn static void name_dissenters(const Gibbs *g, double by_rejection)
{
    enum { ENOUGH = 8 };
    Text names = {0};
    for (int i = 0; i < MIN(g->dissenters.count, ENOUGH + 1); i++) {
        text_add(&names, i ? ", " : "");
        name_add_word(&names, i == ENOUGH
                                  ? "..."
                                  : g->findings->initial.model.vars[g->dissenters.var[i]].name);
    }
    char way_out[100] = "";
    if (isfinite(by_rejection))
        snprintf(way_out, sizeof way_out, ", or give --method rejection and about %.0f minutes",
                 ceil(by_rejection / 6e10));
    fail_at(findings_place(g->findings, NULL),
            "the Markov chains disagree about %.600s, whose paths are tied too tightly to be drawn "
            "a few at a time: fix some of them with --clamp, or observe more of them%s",
            g->dissenters.count ? names.data : "some variables", way_out);
}

bool gibbs_has_own_paths(Gibbs *g)
{
    reference_fit(&g->scheme.sites, g->evaluator, SEARCH_FLOORS);
    Populations one = populations_new(&g->scheme, g->evaluator->plan, 1, 0, 0);
    populations_resize(&one, 1);
    if (populations_anneal(&one, 1, &(double){0}) == NO_PATH)
        g->annealing = NO_PATH;
    populations_free(&one);
    return g->annealing != NO_PATH;
}

static bool can_start(void *gibbs)
{
    Gibbs *g = gibbs;
    Populations one = populations_new(&g->scheme, g->evaluator->plan, 1, g->draws.seed, 0);
    populations_resize(&one, 4);
    Annealing annealing = populations_anneal(&one, 1, &(double){SEARCH_WORK});
    populations_free(&one);
    return annealing == ANNEALED || (annealing == OUT_OF_TIME && g->annealing == NO_PATH);
}

static void refuse_speed(const Gibbs *g, const Population *p)
{
    if (isinf(p->work))
        bridge_refuse_speed(g->findings, p->fastest);
}

void gibbs_refuse(Gibbs *g, double by_rejection)
{
    for (int c = 0; c < g->count; c++)
        refuse_speed(g, &g->all.population[c]);
    bool has_path = isfinite(by_rejection) || g->dissenters.count;
    if (g->annealing != NO_PATH && (g->annealing != NO_PATH_FOUND || has_path))
        name_dissenters(g, by_rejection);
    reference_fit(&g->scheme.sites, g->evaluator, SEARCH_FLOORS);
    fail_at(findings_culprit(g->findings, can_start, g),
            g->annealing == NO_PATH
                ? BRIDGE_NO_PATH
                : "impossible evidence, as it seems: no path was found that agrees with this row "
                  "and those before it");
}

void gibbs_draw(Gibbs *g, int chain, Stays *out)
{
    ASSERT(g->annealing == ANNEALED && g->thinning > 0 && chain < g->count);
    Population *p = &g->all.population[chain];
    Sweeper *s = population_enter(&g->all, p);
    sweep_complete(s, take_turns(g, p, s, g->thinning, g->thinning), out);
    population_leave(p, s);
    refuse_speed(g, p);
}

void gibbs_check(Gibbs *g)
{
    gibbs_judge(g);
    if (g->ratio > 2 * GIBBS_AGREEMENT)
        name_dissenters(g, INFINITY);
}

void gibbs_free(Gibbs *g)
{
    gibbs_use_kernel(g, BY_SITES);
    populations_free(&g->all);
    sites_free(&g->scheme.sites);
    coupling_graph_free(&g->graph);
    free(g->dissenters.var);
    free(g);
}
