#include "output.h"

#include <omp.h>

#include "base/alloc.h"
#include "base/number.h"
#include "base/ordered.h"
#include "base/report.h"

/* The first tasks are small, so that a few draws cost little. */
enum { DOUBLINGS = 7 };

/* e^height, also where that is beyond a double. */
static void add_height(Text *out, double height)
{
    if (fabs(height) < 700 || !(fabs(height) < 1e14)) {
        text_add_number(out, exp(height));
        return;
    }
    double decades = floor(height / M_LN10), digits = pow(10, 13 - floor(log10(fabs(height))));
    text_add_number(out, ceil(exp(height - decades * M_LN10) * digits) / digits);
    text_add(out, decades < 0 ? "e" : "e+");
    text_add_number(out, decades);
}

static void add_header(Text *out, const Target *t, const char *rest)
{
    for (int d = 0; d < t->dims; d++) {
        text_add(out, d ? "," : "");
        text_add(out, t->name[d]);
    }
    text_add(out, rest);
}

static void add_trace_header(Text *out, const Target *t)
{
    bool has_y = false;
    for (int d = 0; d < t->dims; d++)
        has_y |= !strcmp(t->name[d], "y");
    add_header(out, t, has_y ? ",height" : ",y");
    text_add(out, ",target,envelope,accepted\n");
}

static void add_curves(Text *out, double target, double envelope)
{
    add_height(out, target);
    text_add(out, ",");
    add_height(out, envelope);
}

typedef struct {
    const Sampler *sampler;
    const Target *target;
    Request request;
    bool all_digits;
    uint64_t proposed, accepted; /* by the tasks that are done */
} Run;

static void add_trace(Text *out, const Run *run, const Batch *batch, size_t i)
{
    for (int d = 0; d < run->target->dims; d++) {
        (run->all_digits ? text_add_exact : text_add_number)(out, batch->x[d][i]);
        text_add(out, ",");
    }
    add_height(out, batch->envelope[i] + log(batch->level[i]));
    text_add(out, ",");
    add_curves(out, batch->target[i], batch->envelope[i]);
    text_add(out, batch->accepted[i] ? ",1\n" : ",0\n");
}

/* Moves the accepted ones among the first `used` to the front. */
static void gather(Batch *batch, int dims, size_t used)
{
    for (int d = 0; d < dims; d++)
        for (size_t i = 0, kept = 0; i < used; i++) {
            batch->x[d][kept] = batch->x[d][i];
            kept += batch->accepted[i];
        }
}

static void add_draws(Text *out, const Run *run, const Batch *batch, size_t count)
{
    size_t dims = (size_t)run->target->dims;
    char *p = text_reserve(out, (dims * count + 1) * NUMBER_ROOM);
    Decimal decimals[MAX_DIMS][BATCH + 1];
    for (size_t d = 0; d < dims; d++)
        number_round(decimals[d], batch->x[d], count);
    if (dims == 1 && !run->all_digits) /* the usual case, in a loop of its own */
        for (size_t i = 0; i < count; i++) {
            p = number_put(p, &decimals[0][i], 15);
            *p++ = '\n';
        }
    else
        for (size_t i = 0; i < count; i++)
            for (size_t d = 0; d < dims; d++) {
                p = run->all_digits ? number_write_exact(p, batch->x[d][i])
                                    : number_put(p, &decimals[d][i], 15);
                *p++ = d + 1 < dims ? ',' : '\n';
            }
    out->length = (size_t)(p - out->data);
}

/* Makes a task's proposals, or only as many as give `wanted` of what is counted. */
static Run make(const Run *run, Task *task, uint64_t wanted)
{
    Request request = run->request;
    Run made = {0};
    const uint64_t *counted = request.counts_proposals ? &made.proposed : &made.accepted;
    Random random, extra;
    random_start(&random, request.seed, 2 * task->number);
    random_start(&extra, request.seed, 2 * task->number + 1);
    task->out.length = 0;
    if (request.trace && task->number == 0)
        add_trace_header(&task->out, run->target);
    else if (run->target->dims > 1 && task->number == 0)
        add_header(&task->out, run->target, "\n");
    for (int left = 1 << MIN(task->number, DOUBLINGS); left && *counted < wanted; left--) {
        Batch batch;
        sampler_fill(run->sampler, &random, request.trace ? &extra : NULL, &batch);
        size_t room = wanted - *counted, used = request.counts_proposals ? MIN(room, BATCH) : BATCH;
        size_t kept = 0;
        for (size_t i = 0; i < used; i++)
            kept += batch.accepted[i];
        while (!request.counts_proposals && kept - batch.accepted[used - 1] >= room)
            kept -= batch.accepted[--used];
        if (request.trace) {
            for (size_t i = 0; i < used; i++)
                add_trace(&task->out, run, &batch, i);
        } else {
            if (kept < used)
                gather(&batch, run->target->dims, used);
            add_draws(&task->out, run, &batch, kept);
        }
        made.proposed += used;
        made.accepted += kept;
    }
    return made;
}

/* How many are still wanted is known only when the earlier tasks are done; the last is made again.
 */
static void work(Task *task, void *shared)
{
    Run *run = shared;
    bool proposals = run->request.counts_proposals;
    Run made = make(run, task, run->request.count);
    if (!ordered_wait(task))
        return;
    uint64_t done = proposals ? run->proposed : run->accepted, wanted = run->request.count - done;
    if ((proposals ? made.proposed : made.accepted) >= wanted) {
        made = make(run, task, wanted);
        ordered_stop(task);
    }
    run->proposed += made.proposed;
    run->accepted += made.accepted;
    report_progress("draws", (double)done, (double)run->request.count);
}

/* Whether much of the mass is in cells that 15 digits cannot divide finely. */
static bool needs_all_digits(const Envelope *e)
{
    double share = 0;
    for (const Cell *c = e->cells.cell; c < e->cells.cell + e->cells.count; c++) {
        bool narrow = false;
        for (const Side *s = c->box.side; s < c->box.side + e->cells.target->dims; s++)
            narrow |= s->to - s->from < 1e-12 * fabs(s->from);
        share += narrow && !c->left_out ? exp(cell_log_area(c) - e->log_mass) : 0;
    }
    return share > 1e-4;
}

void output_draws(const Sampler *s, Request request)
{
    double acceptance = sampler_acceptance(s);
    if (!request.counts_proposals &&
        (acceptance < 1e-6 || (acceptance < 1e-3 && (double)request.count > 1e11 * acceptance)))
        fail("acceptance is hopeless: %.2g of the proposals would be kept; use a proposal or "
             "--bound nearer the target, or --proposal auto",
             acceptance);
    const Target *target = s->envelope.cells.target;
    double proposals = (double)request.count / (request.counts_proposals ? 1 : acceptance);
    double each =
        target_cost(target) + (target->likelihood ? factor_cost(target->likelihood, 0, 0) : 0);
    if (proposals < 5e4 && proposals * each < 5e7)
        omp_set_num_threads(1); /* too few to share */
    Run run = {.sampler = s,
               .target = target,
               .request = request,
               .all_digits = needs_all_digits(&s->envelope)};
    ordered_run(UINT64_MAX / 2, work, &run);
    report_note("%.0f proposals, %.0f accepted; expected acceptance %.6g", (double)run.proposed,
                (double)run.accepted, acceptance);
}

void output_curves(const Sampler *s, Times grid)
{
    Text out = {0};
    add_header(&out, s->envelope.cells.target, ",target,envelope\n");
    for (size_t i = 0; i < grid.count; i++) {
        text_add_number(&out, grid.given[i]);
        text_add(&out, ",");
        add_curves(&out, sampler_target(s, grid.given[i]), sampler_envelope(s, grid.given[i]));
        text_end_line(&out);
    }
    text_flush(&out);
}

void output_summary(const Sampler *s)
{
    Text out = {0};
    text_add(&out, "bound,log_bound,acceptance\n");
    add_height(&out, s->log_bound);
    text_add(&out, ",");
    text_add_number(&out, s->log_bound);
    text_add(&out, ",");
    text_add_number(&out, sampler_acceptance(s));
    text_add(&out, "\n");
    text_flush(&out);
}
