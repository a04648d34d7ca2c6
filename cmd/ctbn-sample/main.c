/* ctbn-sample: trajectories of a model, freely or given evidence. */
#include <math.h>
#include <string.h>

#include "base/alloc.h"
#include "fingerprint.h"
#include "model/graph.h"
#include "model/joint.h"
#include "model/parse.h"
#include "model/variant.h"
#include "run.h"
#include "tilt.h"

typedef struct {
    int64_t count, first;
    const char *seed, *evidence, *method, *schedule, *start;
    List initial, clamps, defines;
    bool totals, rejection;
    double horizon; /* negative unless given */
    Question question;
} Flags;

static Route *plan_route(const Plan *plan, const Flags *f)
{
    bool rejection = f->rejection, first = evidence_starts_first(f->start);
    Evidence evidence = evidence_read(input_open(f->evidence), settings_new(plan->model));
    if (evidence.count > 1)
        fail_at((Place){evidence.file, evidence.subjects[1].seen->line},
                "a second subject: sampling takes the evidence of one");
    const Subject *subject = evidence.subjects;
    for (const Observation *o = subject->seen; o < subject->seen + subject->count; o++) {
        Place place = {evidence.file, o->line};
        if (o->var < 0)
            fail_at(place,
                    "sampling takes neither sensors nor covariates: use ctbn-expm --evidence");
        if (o->time > plan->horizon)
            fail_at(place, "the evidence runs to %.15g, past the horizon: raise -T",
                    subject->seen[subject->count - 1].time);
        if (o->jump && rejection)
            fail_at(
                place,
                "rejection cannot meet a jump observed at an exact time: use --method importance");
    }
    if (first && subject->first_time > 0)
        fail_at((Place){evidence.file, subject->first_line},
                "a trajectory starts at time 0: for --start first, count the times from this row");
    if (first)
        plan->model->vars = evidence_start_as_seen(plan->model, subject, 0);
    return route_plan(plan->model, &evidence);
}

static void steer(Plan *plan, const Flags *f)
{
    if (plan->schedule.count > 1 ||
        isinf(joint_count_rows(plan->model, plan->active, MODEL_MAX_CONFIGS)) ||
        !joint_tabulate(plan->model, plan->active))
        fail("importance sampling needs each rate in a table, valid in every state and fixed in "
             "time: use --method rejection, or ctbn-expm --evidence");
    Route *route = plan_route(plan, f);
    plan->route = route;
    plan->steered = network_build(tilt_model(plan->model, route), plan->active, route);
}

static void check_usage(Flags *f)
{
    f->rejection = f->method && !strcmp(f->method, "rejection");
    if (f->method && (!f->evidence || (!f->rejection && strcmp(f->method, "importance") != 0)))
        fail_usage("--method goes with --evidence, and is importance or rejection");
    if (f->start && !f->evidence)
        fail_usage("--start goes with --evidence");
    if (f->count == 0)
        fail_usage("-n needs 1 or more");
    Question *q = &f->question;
    if (question_is_given(q) && !f->totals)
        fail_usage("a question such as -t or --event goes with --totals, or to ctbn-posterior; the "
                   "length of a trajectory is -T");
    question_check_sampled(q);
    double last = q->when ? q->times.sorted[q->times.distinct - 1] : 0;
    if (f->horizon >= 0 && last > f->horizon)
        fail_usage("-t asks for the time %.15g, past the horizon: raise -T, or leave it out", last);
    if (f->horizon < 0)
        f->horizon = q->when && !f->evidence ? last : MAX(last, 5000);
}

/* Totals need only the ancestors of what is asked. */
static void choose_active(Plan *plan, bool all)
{
    const Model *model = plan->model;
    if (all)
        plan->active = choose_variables(&(Choice){0}, model, false);
    else
        plan->active = graph_ancestors(model, study_variables(plan->study),
                                       NEW(bool, (size_t)graph_size(model)));
    int *order = model_start_order(model, &(int){0});
    for (int i = 0, count = 0; i < model->count; i++)
        if (all || varset_position(plan->active, order[i]) >= 0)
            order[count++] = order[i];
    plan->start_order = order;
}

static void prepare(Plan *plan, Flags *f, const char *path)
{
    Model *model = model_read(path, f->defines);
    variant_set_initial(model, f->initial);
    free(variant_clamp(model, COMMAND_LINE, f->clamps));
    plan->settings = settings_new(model);
    plan->schedule = schedule_read(plan->settings, f->schedule);
    if (f->totals) {
        Study study = study_new(model, &f->question, f->count < TOTALS_FEW);
        study.settings = plan->settings;
        study.schedule = plan->schedule;
        study_bind(&study);
        plan->study = alloc_copy(&study, sizeof study);
    }
    plan->model = settings_model(plan->settings, plan->schedule.phase->setting);
    choose_active(plan, !f->totals || f->evidence);
    if (f->evidence && f->rejection)
        plan->route = plan_route(plan, f);
    else if (f->evidence)
        steer(plan, f);
    if (f->totals)
        plan->fingerprint = fingerprint(plan);
    plan->networks = NEW(const Network *, (size_t)plan->settings->values.count);
    for (const Phase *p = plan->schedule.phase; p < plan->schedule.phase + plan->schedule.count;
         p++)
        if (!plan->networks[p->setting] && p->from <= plan->horizon)
            plan->networks[p->setting] =
                network_build(settings_model(plan->settings, p->setting), plan->active, NULL);
}

int main(int argc, char **argv)
{
    Plan plan = {0};
    Flags f = {.count = 1, .horizon = -1};
    const Option options[] = {
        {'n', "samples", "N", "number of trajectories (default: 1)", option_count, &f.count},
        {'T', "horizon", "TIME", "length of each (default: 5000, or the last of -t)", option_time,
         &f.horizon},
        {0, "burn-in", "N", "events to discard first (default: 0)", option_count, &plan.burn_in},
        {0, "burn-in-time", "TIME", "time to discard first", option_time, &plan.burn_in_time},
        OPTION_INITIAL(&f.initial),
        OPTION_CLAMP(&f.clamps),
        OPTION_SCHEDULE(&f.schedule),
        {0, "first", "ID", "id of the first trajectory (default: 0)", option_count, &f.first},
        {0, "evidence", "FILE", "draw given these observations", option_text, &f.evidence},
        OPTION_START(&f.start),
        {0, "method", "NAME", "with evidence: importance (default) or rejection", option_text,
         &f.method},
        {0, "totals", NULL, "write sums for ctbn-posterior in place of events, for this question:",
         option_flag, &f.totals},
        OPTIONS_QUESTION(&f.question, "the states at these times (default: shares of all time)"),
        OPTION_SEED(&f.seed),
        OPTION_DEFINE(&f.defines),
        {0},
    };
    const Tool tool = {"ctbn-sample",
                       "[-n N] [-T HORIZON] [options] [MODEL]",
                       "Draw trajectories of a model, as CSV.",
                       "ctbn-sample -n 5 --seed 1 weather.ctbn | ctbn-posterior",
                       1,
                       options};
    const char *path = options_parse(&tool, argc, argv).item[0];
    check_usage(&f);
    plan.seed = options_seed(f.seed);
    plan.first = (uint64_t)f.first;
    plan.count = (uint64_t)f.count;
    plan.horizon = f.horizon;
    prepare(&plan, &f, path);
    run_samples(&plan);
    return 0;
}
