#include "query/phases.h"

#include <math.h>

#include "base/alloc.h"
#include "matrix/memory.h"
#include "matrix/vector.h"
#include "solve/transient.h"

#define MAX_KEPT_BYTES 5e8
enum { OPERATOR_BYTES = 36 }; /* for each rate, at most */

static StateSpace space_for(const void *subnet, int setting)
{
    return subnet_space(subnet, setting);
}

ViewSolver solver_new(const Subnet *subnet, const View *view, double tolerance)
{
    const Query *query = subnet->query;
    size_t settings = (size_t)query->settings->values.count;
    bool counts_entries = view->kind == VIEW_ENTRIES && query->measure == AT_INSTANT;
    bool relative = (query->question.events.count && !view->stopped) ||
                    query->question.means.count || view->kind == VIEW_LOST ||
                    query->measure == IN_TOTAL;
    return (ViewSolver){.subnet = subnet,
                        .view = view,
                        .width = view_width(view),
                        .measure = counts_entries ? IN_TOTAL : query->measure,
                        .tolerance = tolerance,
                        /* Subnets share both bounds alike. */
                        .relative = relative ? query->relative * tolerance / query->tolerance : 0,
                        .pool = {.space_for = space_for,
                                 .context = subnet,
                                 .matrix = &query->source.matrix,
                                 .held = subnet->held ? subnet->held : NEW(struct Held, settings)},
                        .setting = -1,
                        .kept = NEW(bool, settings)};
}

void solver_close_stage(ViewSolver *s)
{
    if (s->setting < 0)
        return;
    stage_close(&s->stage, s->view);
    operator_release(&s->pool, s->setting);
    s->setting = -1;
}

void solver_free(ViewSolver *s)
{
    solver_close_stage(s);
    for (int setting = 0; setting < s->subnet->query->settings->values.count; setting++)
        if (s->kept[setting])
            operator_release(&s->pool, setting);
    if (!s->subnet->held)
        free(s->pool.held);
    free(s->kept);
}

void solver_use(ViewSolver *s, int setting, double **law)
{
    if (setting == s->setting)
        return;
    solver_close_stage(s);
    s->setting = setting;
    stage_open(&s->stage, s->subnet, s->view, setting, operator_hold(&s->pool, setting), law);
}

/* Building an operator from formulas costs as much as a hundred products with it. */
static void keep_operator(ViewSolver *s)
{
    double bytes = OPERATOR_BYTES * s->stage.chain.op->nonzeros;
    if (s->kept[s->setting] || s->kept_bytes + bytes >= MIN(MAX_KEPT_BYTES, memory_limit() / 8) ||
        !memory_fits(4 * bytes))
        return;
    operator_hold(&s->pool, s->setting);
    s->kept[s->setting] = true;
    s->kept_bytes += bytes;
}

void solver_read(const ViewSolver *s, const double *cells, size_t times, double *out)
{
    for (size_t i = 0; i < times; i++)
        stage_read(&s->stage, s->view, cells + i * s->stage.projection.size, out + i * s->width);
}

typedef struct {
    ViewSolver *solver;
    Past past;
    double tolerance, relative; /* for one phase */
} Run;

static Job job_for(const Run *run, const double *times, size_t count)
{
    return (Job){.chain = &run->solver->stage.chain,
                 .start = run->past.law,
                 .projection = &run->solver->stage.projection,
                 .times = times,
                 .count = count,
                 .measure = run->solver->measure,
                 .tolerance = run->tolerance,
                 .relative = run->relative,
                 .is_small = run->solver->view->kind == VIEW_LOST};
}

/* For times that count from the start of the phase. A plain projection goes straight to `out`. */
static void solve_in_phase(const Run *run, const double *times, size_t count, double *out)
{
    const ViewSolver *s = run->solver;
    if (!count)
        return;
    Job job = job_for(run, times, count);
    job.out = s->stage.unit ? NEW(double, count * s->stage.projection.size) : out;
    transient_solve(&job);
    if (job.out != out) {
        solver_read(s, job.out, count, out);
        free(job.out);
    }
}

/* Adds a phase to the integral so far, and moves the law to its end. */
static void cross_phase(Run *run, double length)
{
    const ViewSolver *s = run->solver;
    if (s->measure != AT_INSTANT) {
        double *more = NEW(double, s->width);
        solve_in_phase(run, &length, 1, more);
        vector_add(run->past.area, s->measure == ON_AVERAGE ? length : 1, more, s->width);
        free(more);
    }
    Projection all = {.kind = PROJECT_STATES, .space = &s->stage.space, .size = s->stage.chain.n};
    Job job = job_for(run, &length, 1);
    job.projection = &all;
    job.measure = AT_INSTANT;
    job.out = vector_new(s->stage.chain.op);
    transient_solve(&job);
    vector_free(s->stage.chain.op, run->past.law);
    run->past.law = job.out;
}

/* A new phase may itself put a state into the event. */
static void change_phase(Run *run, int setting)
{
    ViewSolver *s = run->solver;
    char *before = s->stage.inside;
    s->stage.inside = NULL;
    solver_use(s, setting, &run->past.law);
    for (size_t i = 0; before && s->stage.inside && i < s->stage.space.size; i++)
        *run->past.area += s->stage.inside[i] && !before[i] ? run->past.law[i] : 0;
    free(before);
}

static void add_past(const Run *run, double from, double time, double *out)
{
    const Past *past = &run->past;
    for (size_t k = 0; k < run->solver->width && from > past->origin; k++)
        if (run->solver->measure == IN_TOTAL)
            out[k] += past->area[k];
        else if (run->solver->measure == ON_AVERAGE && isfinite(time))
            out[k] = (past->area[k] + out[k] * (time - from)) / (time - past->origin);
}

/* By phase: whether its setting comes again, in a later phase or for another subject. */
static bool *find_recurring(const Query *query, Schedule schedule)
{
    bool *recurs = NEW(bool, (size_t)schedule.count);
    InternTable later = {0};
    for (int i = schedule.count; i-- > 0;) {
        recurs[i] = !intern_insert(&later, &schedule.phase[i].setting, sizeof(int), &(int){0}) ||
                    (query->evidence.count > 1 && !query->evidence.has_covariates);
    }
    intern_free(&later);
    return recurs;
}

void phases_solve(ViewSolver *s, Schedule schedule, Past past, const double *times, size_t count,
                  double *out)
{
    ASSERT(count > 0 && *times >= schedule.phase->from);
    Run run = {.solver = s,
               .past = past,
               .tolerance = fmax(s->tolerance / schedule.count, fmin(s->tolerance, 1e-13)),
               .relative = s->relative / schedule.count};
    double *own = NEW(double, count);
    bool *recurs = schedule.count > 1 ? find_recurring(s->subnet->query, schedule) : NULL;
    solver_use(s, schedule.phase->setting, &run.past.law);
    for (const Phase *phase = schedule.phase;; phase++) {
        bool last = phase + 1 == schedule.phase + schedule.count;
        size_t inside = 0;
        for (; inside < count && (last || times[inside] < phase[1].from); inside++)
            own[inside] = times[inside] - phase->from;
        solve_in_phase(&run, own, inside, out);
        for (size_t i = 0; i < inside; i++)
            add_past(&run, phase->from, times[i], out + i * s->width);
        times += inside;
        out += inside * s->width;
        count -= inside;
        if (!count)
            break;
        cross_phase(&run, phase[1].from - phase->from);
        if (recurs && recurs[phase - schedule.phase])
            keep_operator(s);
        change_phase(&run, phase[1].setting);
    }
    vector_free(s->stage.chain.op, run.past.law);
    free(recurs);
    free(own);
}
