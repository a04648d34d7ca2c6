#include "query/subnet_solve.h"

#include "base/alloc.h"
#include "evidence/average.h"
#include "matrix/memory.h"
#include "matrix/vector.h"
#include "model/joint.h"
#include "solve/transient.h"

#define RELATIVE_BOUND 1e-6
enum { MESSAGE_BYTES = 80 }; /* for each state: five vectors of wide numbers */

/* What a subject says of the subnet, in the subnet's numbering. */
static void select_observations(Subject *own, const Subject *subject, VarSet set)
{
    own->count = 0;
    for (size_t i = 0; i < subject->count; i++) {
        Observation seen = subject->seen[i];
        if ((seen.var = joint_position(set, seen.var)) >= 0)
            PUSH(own->seen, own->count, seen);
    }
}

static void solve_subjects(const Query *query, VarSet set, Job job)
{
    Timeline timeline = {job.projection->space, job.chain->op, query->evidence.file, job.tolerance};
    Subject own = {0};
    for (int s = 0; s < query->evidence.count; s++) {
        select_observations(&own, &query->evidence.subjects[s], set);
        if (!job.projection->size)
            *job.out = smooth_loglik(&timeline, &own, job.start);
        else if (job.measure == AT_INSTANT)
            smooth_instants(&timeline, &own, &job, query->filter);
        else
            average_smooth(&timeline, &own, &job, query->filter);
        job.out += job.projection->size ? job.count * job.projection->size : 1;
    }
    free(own.seen);
    timeline_free(&timeline);
}

Answer subnet_solve(const Query *query, VarSet set, const Projection *projection, const char *alive,
                    double tolerance)
{
    size_t subjects = (size_t)MAX(query->evidence.count, 1);
    Answer answer = {subjects * (projection->size ? query->times.distinct : 1),
                     MAX(projection->size, 1)};
    double states = (double)projection->space->size;
    memory_require(states, 8.0 * (double)(answer.rows + 2) * (double)answer.width +
                               (query->evidence.count ? MESSAGE_BYTES * states : 0));
    answer.values = NEW(double, answer.rows *answer.width);
    Operator *op = operator_new(projection->space, &query->source.matrix);
    Chain chain = chain_make(op, alive);
    double *start = vector_new(op);
    statespace_start(projection->space, start);
    chain_confine(&chain, start);
    Job job = {&chain,         start,     projection,   query->times.sorted, query->times.distinct,
               query->measure, tolerance, answer.values};
    if (query->events || query->measure == IN_TOTAL) /* subnets share both bounds alike */
        job.relative = RELATIVE_BOUND * tolerance / query->tolerance;
    if (query->evidence.count)
        solve_subjects(query, set, job);
    else
        transient_solve(&job);
    vector_free(op, start);
    operator_free(op);
    return answer;
}
