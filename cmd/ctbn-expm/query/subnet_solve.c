#include "query/subnet_solve.h"

#include <math.h>

#include "base/alloc.h"
#include "evidence/average.h"
#include "matrix/memory.h"
#include "matrix/vector.h"
#include "solve/transient.h"

#define RELATIVE_BOUND 1e-6
enum { MESSAGE_BYTES = 80 }; /* for each state: five vectors of wide numbers */

typedef struct {
    const Subnet *subnet;
    const View *view;
    Job job; /* with the measure and the bounds */
    Answer answer;
    double *law; /* at the start of the phase */
    Stage stage;
} Solver;

static void open_stage(Solver *s, int setting)
{
    stage_open(&s->stage, s->subnet, s->view, setting, &s->law);
    s->job.chain = &s->stage.chain;
    s->job.start = s->law;
    s->job.projection = &s->stage.projection;
}

/* Room for the cells at some times. Those of a plain projection go straight to `out`. */
static double *cells_for(const Solver *s, size_t times, double *out)
{
    return s->stage.unit ? NEW(double, times * s->stage.projection.size) : out;
}

static void read_cells(const Solver *s, double *cells, size_t times, double *out)
{
    if (cells == out)
        return;
    for (size_t i = 0; i < times; i++)
        stage_read(&s->stage, s->view, cells + i * s->stage.projection.size,
                   out + i * s->answer.width);
    free(cells);
}

/* What a subject says of the subnet, in the subnet's numbering, with the changes of the schedule
 * that come before anything that is seen or asked. */
static void select_observations(Subject *own, const Subject *subject, const Subnet *subnet)
{
    const Query *query = subnet->query;
    const Phase *phase = query->schedule.phase + 1,
                *end = query->schedule.phase + query->schedule.count;
    const Times *times = &query->question.times;
    own->count = 0;
    for (size_t i = 0; i < subject->count; i++) {
        Observation seen = subject->seen[i];
        if (seen.var != OBSERVED_SETTING && (seen.var = varset_position(subnet->set, seen.var)) < 0)
            continue;
        for (; phase < end && phase->from < seen.time; phase++)
            PUSH(own->seen, own->count,
                 (Observation){phase->from, OBSERVED_SETTING, .setting = phase->setting});
        PUSH(own->seen, own->count, seen);
    }
    for (; phase < end && query->ask != ASK_LOGLIK &&
           phase->from < times->sorted[times->distinct - 1];
         phase++)
        PUSH(own->seen, own->count,
             (Observation){phase->from, OBSERVED_SETTING, .setting = phase->setting});
}

static Operator *make_operator(const void *subnet, int setting)
{
    StateSpace space = subnet_space(subnet, setting);
    return operator_new(&space, &(Sparse){0});
}

static void solve_subjects(Solver *s)
{
    const Query *query = s->subnet->query;
    int setting = query->schedule.phase->setting;
    open_stage(s, setting);
    Timeline timeline = {&s->stage.space,  s->stage.chain.op, query->evidence.file,
                         s->job.tolerance, setting,           make_operator,
                         s->subnet};
    Subject own = {0};
    Job job = s->job;
    for (size_t i = 0; i < (size_t)query->evidence.count; i++) {
        select_observations(&own, &query->evidence.subjects[i], s->subnet);
        if (!job.projection->size) {
            s->answer.values[i] = smooth_loglik(&timeline, &own, job.start);
            continue;
        }
        double *out = s->answer.values + i * job.count * s->answer.width;
        job.out = cells_for(s, job.count, out);
        if (job.measure == AT_INSTANT)
            smooth_instants(&timeline, &own, &job, query->filter);
        else
            average_smooth(&timeline, &own, &job, query->filter);
        read_cells(s, job.out, job.count, out);
    }
    free(own.seen);
    timeline_free(&timeline);
}

/* For times that count from the start of the phase. */
static void solve_in_phase(Solver *s, const double *times, size_t count, double *out)
{
    Job job = s->job;
    job.times = times;
    job.count = count;
    job.out = cells_for(s, count, out);
    if (count)
        transient_solve(&job);
    read_cells(s, job.out, count, out);
}

/* Adds a phase to the integral so far, and moves the law to its end. */
static void cross_phase(Solver *s, double length, double *area)
{
    if (s->job.measure != AT_INSTANT) {
        double *more = NEW(double, s->answer.width);
        solve_in_phase(s, &length, 1, more);
        vector_add(area, s->job.measure == ON_AVERAGE ? length : 1, more, s->answer.width);
        free(more);
    }
    Projection all = {PROJECT_STATES, &s->stage.space, .size = s->stage.chain.n};
    Job job = {&s->stage.chain,
               s->law,
               &all,
               &length,
               1,
               AT_INSTANT,
               s->job.tolerance,
               vector_new(s->stage.chain.op),
               s->job.relative};
    transient_solve(&job);
    vector_free(s->stage.chain.op, s->law);
    s->law = job.out;
}

/* A new phase may itself put a state into the event. */
static void change_phase(Solver *s, int setting, double *area)
{
    char *before = s->stage.inside;
    s->stage.inside = NULL;
    stage_close(&s->stage, s->view);
    open_stage(s, setting);
    for (size_t i = 0; before && i < s->stage.space.size; i++)
        *area += s->stage.inside[i] && !before[i] ? s->law[i] : 0;
    free(before);
}

static void add_earlier_phases(const Solver *s, const double *area, double from, double time,
                               double *out)
{
    for (size_t k = 0; k < s->answer.width; k++)
        if (s->job.measure == IN_TOTAL)
            out[k] += area[k];
        else if (s->job.measure == ON_AVERAGE && isfinite(time))
            out[k] = (area[k] + out[k] * (time - from)) / time;
}

static void solve_phases(Solver *s)
{
    const Schedule *schedule = &s->subnet->query->schedule;
    const double *times = s->job.times;
    double *area = NEW(double, s->answer.width), *own = NEW(double, s->job.count);
    s->job.tolerance = fmax(s->job.tolerance / schedule->count, fmin(s->job.tolerance, 1e-13));
    s->job.relative /= schedule->count;
    open_stage(s, schedule->phase->setting);
    size_t done = 0;
    for (const Phase *phase = schedule->phase;; phase++) {
        bool last = phase + 1 == schedule->phase + schedule->count;
        size_t count = 0;
        for (; done + count < s->job.count && (last || times[done + count] < phase[1].from);
             count++)
            own[count] = times[done + count] - phase->from;
        double *out = s->answer.values + done * s->answer.width;
        solve_in_phase(s, own, count, out);
        for (size_t i = 0; i < count && phase->from > 0; i++)
            add_earlier_phases(s, area, phase->from, times[done + i], out + i * s->answer.width);
        done += count;
        if (done == s->job.count)
            break;
        cross_phase(s, phase[1].from - phase->from, area);
        change_phase(s, phase[1].setting, area);
    }
    free(area);
    free(own);
}

Answer subnet_solve(const Subnet *subnet, const View *view, double tolerance)
{
    const Query *query = subnet->query;
    const Question *question = &query->question;
    size_t subjects = (size_t)MAX(query->evidence.count, 1), width = view_width(view);
    Solver s = {
        subnet,
        view,
        {.times = question->times.sorted, question->times.distinct, query->measure, tolerance},
        {subjects * (width ? question->times.distinct : 1), MAX(width, 1)}};
    double states = (double)subnet->space.size;
    memory_require(states, 8.0 * (double)(s.answer.rows + 2) * (double)s.answer.width +
                               (query->evidence.count ? MESSAGE_BYTES * states : 0));
    s.answer.values = NEW(double, s.answer.rows *s.answer.width);
    if (view->kind == VIEW_ENTRIES && query->measure == AT_INSTANT)
        s.job.measure = IN_TOTAL;
    if (question->events.count || question->means.count ||
        query->measure == IN_TOTAL) /* subnets share both bounds alike */
        s.job.relative = RELATIVE_BOUND * tolerance / query->tolerance;
    if (query->evidence.count)
        solve_subjects(&s);
    else
        solve_phases(&s);
    vector_free(s.stage.chain.op, s.law);
    stage_close(&s.stage, view);
    return s.answer;
}
