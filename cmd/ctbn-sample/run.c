#include "run.h"

#include "base/alloc.h"
#include "census.h"
#include "paths/gather.h"
#include "trajectory_write.h"

enum { EVENTS_PER_TASK = 1 << 16, EVENTS_PER_CELL = 16 };

typedef struct {
    const Plan *plan;
    uint64_t per_task;
    Suffixes suffixes;
    double events, attempts;
} Job;

typedef struct {
    Walker *walker;
    TrajectoryWriter writer;
    Study study;
    Census *census;
} Worker;

static Worker *new_worker(const Job *job, Task *task)
{
    const Plan *plan = job->plan;
    Worker *worker = NEW(Worker, 1);
    if (plan->study)
        worker->study = study_fork(plan->study);
    worker->walker = walker_new(plan, plan->study ? gather_sink(&worker->study, plan->horizon)
                                                  : trajectory_write_sink(&worker->writer));
    worker->writer = (TrajectoryWriter){plan, &job->suffixes, worker->walker->opening, task};
    if (plan->study && !plan->route && census_suits(&worker->study))
        worker->census = census_new(&worker->study, worker->walker);
    return worker;
}

static void work(Task *task, void *shared)
{
    Job *job = shared;
    const Plan *plan = job->plan;
    if (!task->local) {
#pragma omp critical(study)
        task->local = new_worker(job, task);
    }
    Worker *worker = task->local;
    Walker *walker = worker->walker;
    uint64_t from = task->number * job->per_task;
    if (from == 0 && !plan->study)
        trajectory_write_header(plan, &task->out);
    walker->events = walker->attempts = 0;
    for (uint64_t i = from; i < MIN(from + job->per_task, plan->count); i++) {
        worker->writer.id = plan->first + i;
        if (worker->census)
            census_draw(worker->census, plan->first + i);
        else
            walker_draw(walker, plan->first + i);
    }
    if (worker->census)
        census_flush(worker->census);
    ordered_wait(task);
    job->events += walker->events;
    job->attempts += walker->attempts;
    if (plan->study)
        totals_move(plan->study->totals, worker->study.totals);
}

/* The size of a task depends on the job alone, so that sums are formed alike on any threads. */
static uint64_t task_size(const Plan *plan)
{
    /* In events; opening and closing rows count too, and starting a stream is worth about ten. */
    double cost = plan->networks[plan->schedule.phase->setting]->typical_rate *
                      (plan->horizon + plan->burn_in_time) +
                  (double)plan->burn_in + 2.0 * plan->active.count + 10;
    if (!plan->study)
        return 1 + (uint64_t)(EVENTS_PER_TASK / cost);
    /* Totals are merged after each task, which must outweigh that even if little happens in it. */
    const Totals *totals = plan->study->totals;
    double cells = (double)totals->cells.count * (double)totals->windows,
           least = 2.0 * plan->active.count + 10;
    return 1 + (uint64_t)MAX(EVENTS_PER_TASK / cost,
                             MIN(EVENTS_PER_CELL * cells / least, (double)plan->count / 16));
}

void run_samples(const Plan *plan)
{
    Study *study = plan->study;
    Job job = {plan, task_size(plan), study ? (Suffixes){0} : trajectory_suffixes(plan->model)};
    ordered_run((plan->count - 1) / job.per_task + 1, work, &job);
    if (study) {
        PUSH(study->totals->shards, study->totals->shard_count,
             (Shard){plan->fingerprint, plan->seed, (double)plan->first, (double)plan->count});
        study_close(study);
        totals_write(study->totals, study->shown);
    }
    report_note("%.0f trajectories, %.0f events", (double)plan->count, job.events);
    if (plan->route)
        report_note("%.0f attempts, of which %.3g%% met the evidence", job.attempts,
                    100 * (double)plan->count / job.attempts);
}
