#include "run.h"

#include <math.h>
#include <string.h>

#include "base/alloc.h"
#include "paths/tally.h"
#include "trajectory_write.h"

enum { EVENTS_PER_TASK = 1 << 16 };

typedef struct {
    const Plan *plan;
    uint64_t per_task;
    Suffixes suffixes;
    Totals *totals; /* NULL when events are written */
    double events, attempts;
} Run;

typedef struct {
    const Run *run;
    Walker *walker;
    TrajectoryWriter writer;
    Tally *tally;
    bool brief;                      /* this trajectory has had a CLOCK_REMAINDER */
    double remainder, *remainder_at; /* of the next stay's end; by variable, of its start */
} Worker;

static Totals *new_totals(const Run *run)
{
    Totals *totals = totals_new(TOTALS_OVERALL, (Times){0}, false, run->plan->count < TOTALS_FEW);
    for (int v = 0; v < run->plan->model->count; v++)
        totals_add_states(totals, run->plan->model, v);
    return totals;
}

static void begin(void *context, double start, double logweight)
{
    Worker *worker = context;
    tally_begin(worker->tally, start, logweight, worker->run->plan->horizon);
}

static inline int cell_of(const Worker *worker, const Stay *stay)
{
    return CELL_FIRST_STATE + (int)worker->run->suffixes.first_state[stay->var] + stay->state;
}

static void add_with_remainder(Worker *worker, const Stay *stay)
{
    worker->brief = true;
    if (stay->var == CLOCK_REMAINDER) {
        worker->remainder = stay->until;
        return;
    }
    tally_stay(worker->tally, stay->var, cell_of(worker, stay), stay->until);
    double *dwell = &worker->tally->dwell[cell_of(worker, stay)];
    *dwell = fmax(*dwell + (worker->remainder - worker->remainder_at[stay->var]), 0);
    worker->remainder_at[stay->var] = worker->remainder;
    worker->remainder = 0;
}

static void add_stays(void *context, const Stay *stays, size_t count)
{
    Worker *worker = context;
    const Stay *stay = stays, *end = stays + count;
    tally_count(worker->tally, stays, count);
    if (!worker->brief)
        for (; stay < end && stay->var != CLOCK_REMAINDER; stay++)
            tally_stay(worker->tally, stay->var, cell_of(worker, stay), stay->until);
    for (; stay < end; stay++)
        add_with_remainder(worker, stay);
}

static void end(void *context, double time)
{
    Worker *worker = context;
    tally_end(worker->tally, time);
    worker->brief = false;
}

static Worker *new_worker(const Run *run, Task *task)
{
    Worker *worker = NEW(Worker, 1);
    worker->run = run;
    int variables = run->plan->model->count;
    if (run->totals) {
        worker->tally = tally_new(new_totals(run), variables, variables);
        worker->remainder_at = NEW(double, (size_t)variables);
    }
    worker->walker =
        walker_new(run->plan, run->totals ? (TrajectorySink){begin, add_stays, end, worker}
                                          : trajectory_write_sink(&worker->writer));
    worker->writer = (TrajectoryWriter){run->plan, &run->suffixes, worker->walker->opening, task};
    return worker;
}

static void move_totals(Totals *into, Totals *from)
{
    double factor = totals_weigh(into, from->logscale);
    for (int cell = 0; cell < from->cells.count; cell++)
        for (int level = 0; level < from->levels; level++) {
            totals_add(into, cell, 0, level, totals_at(from, cell, 0)[level], factor);
            totals_at(from, cell, 0)[level] = (Moments){0};
        }
    into->trajectories += from->trajectories;
    into->latest = from->latest;
    into->moves += from->moves;
    from->trajectories = from->moves = 0;
}

static void work(Task *task, void *shared)
{
    Run *run = shared;
    if (!task->local)
        task->local = new_worker(run, task);
    Worker *worker = task->local;
    Walker *walker = worker->walker;
    uint64_t from = task->number * run->per_task;
    if (from == 0 && !run->totals)
        trajectory_write_header(run->plan, &task->out);
    walker->events = walker->attempts = 0;
    for (uint64_t i = from; i < MIN(from + run->per_task, run->plan->count); i++) {
        worker->writer.id = run->plan->first + i;
        walker_draw(walker, run->plan->first + i);
    }
    ordered_wait(task);
    run->events += walker->events;
    run->attempts += walker->attempts;
    if (run->totals)
        move_totals(run->totals, worker->tally->totals);
}

/* The size of a task depends on the job alone, so that sums are formed alike on any threads. */
void run_samples(const Plan *plan)
{
    bool totals = plan->totals;
    Run run = {plan, .suffixes = trajectory_suffixes(plan->model)};
    run.totals = totals ? new_totals(&run) : NULL;
    /* In events; opening and closing rows count too, and starting a stream is worth about ten. */
    double cost = plan->plain->typical_rate * (plan->horizon + plan->burn_in_time) +
                  (double)plan->burn_in + 2.0 * plan->model->count + 10;
    run.per_task =
        1 + (uint64_t)((EVENTS_PER_TASK + (totals ? run.totals->cells.count : 0)) / cost);
    ordered_run((plan->count - 1) / run.per_task + 1, work, &run);
    if (totals) {
        PUSH(run.totals->shards, run.totals->shard_count,
             (Shard){plan->fingerprint, plan->seed, (double)plan->first, (double)plan->count});
        totals_write(run.totals, plan->model);
    }
    report_note("%.0f trajectories, %.0f events", (double)plan->count, run.events);
    if (plan->route)
        report_note("%.0f attempts, of which %.3g%% met the evidence", run.attempts,
                    100 * (double)plan->count / run.attempts);
}
