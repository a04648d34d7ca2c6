/* ctbn-sample: trajectories of a model, freely or given evidence. */
#include <string.h>

#include "base/alloc.h"
#include "fingerprint.h"
#include "model/condition.h"
#include "model/parse.h"
#include "run.h"
#include "tilt.h"

static void add_evidence(Plan *plan, const char *path, bool rejection)
{
    Evidence evidence = evidence_read(input_open(path), plan->model);
    if (evidence.count > 1)
        fail_at((Place){evidence.file, evidence.subjects[1].seen->line},
                "a second subject: sampling takes the evidence of one");
    const Subject *subject = evidence.subjects;
    for (const Observation *o = subject->seen; o < subject->seen + subject->count; o++) {
        Place place = {evidence.file, o->line};
        if (o->time > plan->horizon)
            fail_at(place, "the evidence runs to %.15g, past the horizon: raise -T",
                    subject->seen[subject->count - 1].time);
        if (o->jump && rejection)
            fail_at(
                place,
                "rejection cannot meet a jump observed at an exact time: use --method importance");
    }
    Route *route = route_plan(plan->model, &evidence);
    plan->route = route;
    if (!rejection)
        plan->steered = network_build(tilt_model(plan->model, route), route);
}

int main(int argc, char **argv)
{
    Plan plan = {.horizon = 5000};
    int64_t count = 1, first = 0;
    const char *seed = NULL, *evidence = NULL, *method = NULL;
    List initial = {0}, defines = {0};
    const Option options[] = {
        {'n', "samples", "N", "number of trajectories (default: 1)", option_count, &count},
        {'T', "horizon", "TIME", "length of each (default: 5000)", option_time, &plan.horizon},
        {0, "burn-in", "N", "events to discard first (default: 0)", option_count, &plan.burn_in},
        {0, "burn-in-time", "TIME", "time to discard first", option_time, &plan.burn_in_time},
        {0, "initial", "CONDITION", "start in these states", option_list, &initial},
        {0, "first", "ID", "id of the first trajectory (default: 0)", option_count, &first},
        {0, "totals", NULL, "write sums for ctbn-posterior in place of events", option_flag,
         &plan.totals},
        {0, "evidence", "FILE", "draw given these observations", option_text, &evidence},
        {0, "method", "NAME", "with evidence: importance (default) or rejection", option_text,
         &method},
        OPTION_SEED(&seed),
        OPTION_DEFINE(&defines),
        {0},
    };
    const Tool tool = {"ctbn-sample",
                       "[-n N] [-T HORIZON] [options] [MODEL]",
                       "Draw trajectories of a model, as CSV.",
                       "ctbn-sample -n 5 --seed 1 weather.ctbn | ctbn-posterior",
                       1,
                       options};
    const char *path = options_parse(&tool, argc, argv).item[0];
    bool rejection = method && !strcmp(method, "rejection");
    if (method && (!evidence || (!rejection && strcmp(method, "importance") != 0)))
        fail_usage("--method goes with --evidence, and is importance or rejection");
    if (count == 0)
        fail_usage("-n needs 1 or more");
    plan.seed = options_seed(seed);
    plan.first = (uint64_t)first;
    plan.count = (uint64_t)count;

    Model *model = model_read(path, defines);
    for (int i = 0; i < initial.count; i++)
        condition_set_initial(model, initial.item[i]);
    plan.model = model;
    plan.start_order = model_start_order(model, &(int){0});
    plan.plain = network_build(model, NULL);
    if (evidence)
        add_evidence(&plan, evidence, rejection);
    if (plan.totals)
        plan.fingerprint = fingerprint(&plan);
    run_samples(&plan);
    return 0;
}
