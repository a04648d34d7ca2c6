#include "query/subnet.h"

#include <math.h>
#include <stdio.h>

#include "base/alloc.h"
#include "evidence/opening.h"
#include "joint/reachable.h"
#include "matrix/memory.h"
#include "matrix/vector.h"
#include "solve/limit.h"

enum {
    FEW_TO_TRUNCATE = 1 << 17, /* states, which are as soon all listed */
    LOOSE_CAP = 500,
    HUGE_CAP = 20000,
    SMALL_TABLES = 1 << 16, /* rows, which take a few milliseconds to fill */
    /* A list of states pays below this share of the product. Beside tables it must be small, as a
     * search that gives up is then worth several products. */
    LIST_OVER_TABLES = 64,
    LIST_OVER_FORMULAS = 3,
    BYTES_PER_MOVE = 24 /* the rows, and their transpose */
};

static Model *first_model(const Query *query)
{
    return settings_model(query->settings, *query->used.var);
}

static const Model *part_for(const Subnet *subnet, int setting)
{
    if (!subnet->parts[setting])
        subnet->parts[setting] =
            joint_part(settings_model(subnet->query->settings, setting), subnet->set);
    return subnet->parts[setting];
}

static bool add_starts(const Subnet *subnet, StateList *list, SearchBudget budget)
{
    const Evidence *evidence = &subnet->query->evidence;
    if (!evidence->starts_first && !evidence->has_covariates)
        return reachable_add_start(list, part_for(subnet, *subnet->query->used.var), budget);
    bool fits = true;
    Timeline timeline = {0};
    for (int i = 0; fits && i < evidence->count; i++) {
        timeline_compile(&timeline, evidence, i, &subnet->set, -INFINITY);
        Opening opening = opening_new(part_for(subnet, timeline.setting), &timeline);
        fits = reachable_add_start(list, &opening.model, budget);
        opening_free(&opening);
    }
    timeline_free(&timeline);
    return fits;
}

/* Each phase goes on from all that those before have reached; covariates come in any order. Returns
 * NULL past the budget. */
static StateList *search(const Query *query, VarSet set, int stop, double most)
{
    SearchBudget budget = {.states = most,
                           .bytes = memory_limit(),
                           .bytes_per_state = MEMORY_PER_STATE,
                           .bytes_per_move = BYTES_PER_MOVE,
                           .lists_stops = query->question.stopped};
    size_t settings = (size_t)query->settings->values.count, *closed_at = NEW(size_t, settings);
    Subnet subnet = {.query = query, .set = set, .parts = NEW(Model *, settings)};
    const Model *part = part_for(&subnet, *query->used.var);
    StateList *list = statelist_new(part);
    bool fits = add_starts(&subnet, list, budget);
    for (size_t before = 0; fits && before < list->count;) {
        before = query->evidence.has_covariates ? list->count : SIZE_MAX;
        for (int i = 0; fits && i < query->used.count; i++) {
            int setting = query->used.var[i];
            if (closed_at[setting] < list->count)
                fits = reachable_extend(list, part_for(&subnet, setting), stop, budget);
            closed_at[setting] = list->count;
        }
    }
    free(closed_at);
    free(subnet.parts);
    if (fits) {
        statelist_sort(list);
        report_note("%zu states can be reached, of %.4g", list->count, joint_size(part));
        return list;
    }
    statelist_free(list);
    return NULL;
}

/* Whether all rates are valid in all of the product. */
static bool product_is_valid(const Query *query, VarSet set, bool by_tables)
{
    bool valid = true, *checked = NEW(bool, (size_t)query->settings->values.count);
    for (int i = 0; valid && i < query->used.count; i++) {
        int setting = query->used.var[i];
        if (checked[setting])
            continue;
        checked[setting] = true;
        Model *model = settings_model(query->settings, setting);
        valid = by_tables ? joint_tabulate(model, set)
                          : !isnan(joint_moves(joint_part(model, set), NULL));
    }
    free(checked);
    return valid;
}

static Place place_of(const Model *model, VarSet set)
{
    return (Place){model->symbols->file, set.count ? model->vars[*set.var].line : 0};
}

_Noreturn static void refuse(const Model *model, VarSet set, double product)
{
    char need[300];
    snprintf(
        need, sizeof need,
        "'%.80s' and the %d variables solved with it reach too many of their %.4g joint states",
        model->vars[*set.var].name, set.count - 1, fmin(product, 1e308));
    memory_refuse(place_of(model, set), need, MAX(MEMORY_PER_STATE * product, memory_limit()));
}

/* The loss is bounded only at finite times, and where no row can weigh a state by more than 1. */
static bool may_truncate(const Query *query)
{
    const Evidence *evidence = &query->evidence;
    bool may = !evidence->has_covariates && !evidence->starts_first && !query->question.entries &&
               isfinite(times_last(&query->question.times));
    for (const Subject *s = evidence->subjects; s < evidence->subjects + evidence->count; s++)
        for (const Observation *o = s->seen; o < s->seen + s->count; o++)
            may &= !o->jump && (o->var != OBSERVED_SENSOR || o->labels);
    return may;
}

/* Counts with generous caps make a large product, of which little is ever entered. */
static bool has_loose_caps(const Model *model, VarSet set)
{
    int most = 0;
    for (int i = 0; i < set.count; i++)
        most = MAX(most, model->vars[set.var[i]].states.count);
    return most >= HUGE_CAP ||
           (most >= LOOSE_CAP && model_product(model, set) > 16.0 * FEW_TO_TRUNCATE);
}

/* Of the starts alone, for truncation.c to grow; NULL if even those are many. */
static StateList *partial_list(const Query *query, VarSet set)
{
    const Model *part = joint_part(first_model(query), set);
    StateList *list = statelist_new(part);
    if (!reachable_add_start(list, part,
                             (SearchBudget){.states = FEW_TO_TRUNCATE, .bytes = INFINITY})) {
        statelist_free(list);
        return NULL;
    }
    list->cut = list->partial = true;
    return list;
}

static bool reaches_all(const Query *query, VarSet set, int stop)
{
    Model *model = first_model(query);
    return stop < 0 && joint_count_rows(model, set, SMALL_TABLES) <= SMALL_TABLES &&
           product_is_valid(query, set, true) && joint_is_irreducible(joint_part(model, set));
}

/* At least so many states are reached, as each variable without parents moves by itself. */
static double least_reached(const Model *model, VarSet set)
{
    double least = 1;
    for (const int *v = set.var; v < set.var + set.count; v++) {
        const Variable *var = &model->vars[*v];
        bool alone = rates_are_tabulated(var) && !rates_parents(var).count && !var->initial.parents;
        bool moves = false;
        for (int s = 0; alone && s < var->states.count; s++)
            moves |= model_own_start(model, *v, s) > 0 &&
                     rates_of_row(var, rates_first_row(var, 0) + s).exit > 0;
        least *= moves ? 2 : 1;
    }
    return least;
}

static StateList *all_states(const Query *query, VarSet set, int stop)
{
    Model *model = first_model(query);
    double product = model_product(model, set);
    if (reaches_all(query, set, stop))
        memory_require_at(place_of(model, set), product, 0);
    bool hopeless = stop < 0 && !memory_holds(least_reached(model, set), 0);
    StateList *list = hopeless ? NULL : search(query, set, stop, INFINITY);
    if (!list)
        refuse(model, set, product);
    return list;
}

static StateList *choose_states(const Query *query, VarSet set, int stop)
{
    Model *model = first_model(query);
    double product = model_product(model, set);
    bool fits = memory_holds(product, 0);
    if ((!fits || has_loose_caps(model, set)) && may_truncate(query)) {
        StateList *list = search(query, set, stop, MIN(FEW_TO_TRUNCATE, product / 8));
        list = list ? list : partial_list(query, set);
        if (list)
            return list;
    }
    if (!fits)
        return all_states(query, set, stop);
    double rows = joint_count_rows(model, set, MAX(SMALL_TABLES, product / 4));

    /* A search can gain nothing on a small product, or on one whose states all reach each other. */
    if (rows <= SMALL_TABLES && product_is_valid(query, set, true) &&
        (product <= SMALL_CHAIN || (stop < 0 && joint_is_irreducible(joint_part(model, set)))))
        return query->question.stopped ? all_states(query, set, stop) : NULL;
    /* Where the product would do, the search gives up early. */
    double share = isfinite(rows) ? LIST_OVER_TABLES : LIST_OVER_FORMULAS;
    StateList *list = search(query, set, stop, MAX(SMALL_CHAIN, product / share));
    if (list || (!query->question.stopped && product_is_valid(query, set, isfinite(rows))))
        return list;
    return all_states(query, set, stop);
}

Subnet subnet_open_on(const Query *query, VarSet set, const StateList *list)
{
    Subnet subnet = {
        .query = query, .set = set, .parts = NEW(Model *, (size_t)query->settings->values.count)};
    subnet.space = statespace_make(part_for(&subnet, *query->used.var), list);
    return subnet;
}

/* A subject may then pass through the event before the question begins. */
static bool has_observations(const Query *query)
{
    return query->evidence.count > 0 && !query->copied.by_subject;
}

Subnet subnet_open(const Query *query, VarSet set, int stop)
{
    const Source *source = &query->source;
    if (source->matrix.n)
        return (Subnet){
            .query = query, .set = set, .space = statespace_make(source->model, source->list)};
    return subnet_open_on(query, set,
                          choose_states(query, set, has_observations(query) ? -1 : stop));
}

void subnet_complete(Subnet *subnet, int stop)
{
    StateList *list = (StateList *)subnet->space.list;
    StateList *all =
        all_states(subnet->query, subnet->set, has_observations(subnet->query) ? -1 : stop);
    SWAP(*list, *all);
    statelist_free(all);
    subnet->space = statespace_make(subnet->space.model, list);
}

Place subnet_place(const Subnet *subnet)
{
    return place_of(subnet->query->source.model, subnet->set);
}

bool subnet_reaches_few(const Query *query, VarSet set, int stop, double most)
{
    if (model_product(query->source.model, set) <= most)
        return true;
    StateList *list = search(query, set, has_observations(query) ? -1 : stop, most);
    bool few = list && (double)list->count <= most;
    statelist_free(list);
    return few;
}

StateList *subnet_list(const Query *query, VarSet set)
{
    StateList *list = search(query, set, -1, INFINITY);
    if (!list)
        refuse(first_model(query), set, model_product(first_model(query), set));
    return list;
}

void subnet_check_start(const Subnet *subnet, const double *start)
{
    if (subnet->query->source.list && vector_sum(start, subnet->space.size) < 1 - 1e-9)
        fail("the matrix has only the states that its model's own start reaches, and this start is "
             "not among them: give the model in its place");
}

void subnet_close(Subnet *subnet)
{
    free(subnet->parts);
    if (!subnet->query->source.matrix.n)
        statelist_free((StateList *)subnet->space.list);
}

StateSpace subnet_space(const Subnet *subnet, int setting)
{
    if (setting == *subnet->query->used.var)
        return subnet->space;
    return statespace_make(part_for(subnet, setting), subnet->space.list);
}
