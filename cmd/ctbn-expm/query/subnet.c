#include "query/subnet.h"

#include <math.h>
#include <stdio.h>

#include "base/alloc.h"
#include "matrix/memory.h"
#include "model/reachable.h"
#include "solve/limit.h"

enum {
    SMALL_TABLES = 1 << 16, /* rows, which take a few milliseconds to fill */
    /* A list of states pays below this share of the product. Beside tables it must be small, as a
     * search that gives up is then worth several products. */
    LIST_OVER_TABLES = 64,
    LIST_OVER_FORMULAS = 3,
    BYTES_PER_MOVE = 24 /* the rows, and their transpose */
};

static Model *model_of_phase(const Query *query, int phase)
{
    return settings_model(query->settings, query->schedule.phase[phase].setting);
}

/* Each phase goes on from all that those before have reached. Returns NULL past the budget. */
static StateList *search(const Query *query, VarSet set, int stop, double most)
{
    SearchBudget budget = {most, memory_limit(), MEMORY_PER_STATE, BYTES_PER_MOVE};
    const Model *part = joint_part(model_of_phase(query, 0), set);
    StateList *list = statelist_new(part);
    bool fits = reachable_add_start(list, part, budget);
    size_t *closed_at = NEW(size_t, (size_t)query->settings->values.count); /* by setting */
    for (int phase = 0; fits && phase < query->schedule.count; phase++) {
        size_t *closed = &closed_at[query->schedule.phase[phase].setting];
        if (*closed < list->count)
            fits = reachable_extend(
                list, phase ? joint_part(model_of_phase(query, phase), set) : part, stop, budget);
        *closed = list->count;
    }
    free(closed_at);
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
    bool valid = true;
    for (int phase = 0; valid && phase < query->schedule.count; phase++) {
        Model *model = model_of_phase(query, phase);
        valid = by_tables ? joint_tabulate(model, set)
                          : !isnan(joint_moves(joint_part(model, set), NULL));
    }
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

static StateList *choose_states(const Query *query, VarSet set, int stop)
{
    Model *model = model_of_phase(query, 0);
    double product = 1;
    for (int i = 0; i < set.count; i++)
        product *= model->vars[set.var[i]].states.count;
    bool fits = memory_holds(product, 0);
    double rows =
        joint_count_rows(model, set, fits ? MAX(SMALL_TABLES, product / 4) : SMALL_TABLES);

    /* A search can gain nothing on a small product, or on one whose states all reach each other. */
    if (rows <= SMALL_TABLES && product_is_valid(query, set, true)) {
        bool all_reached = stop < 0 && joint_is_irreducible(joint_part(model, set));
        if (product <= SMALL_CHAIN || all_reached) {
            memory_require_at(place_of(model, set), product, 0);
            return NULL;
        }
    }
    /* Where the product would do, the search gives up early. */
    if (fits) {
        double share = isfinite(rows) ? LIST_OVER_TABLES : LIST_OVER_FORMULAS;
        StateList *list = search(query, set, stop, MAX(SMALL_CHAIN, product / share));
        if (list || product_is_valid(query, set, isfinite(rows)))
            return list;
    }
    StateList *list = search(query, set, stop, INFINITY);
    if (!list)
        refuse(model, set, product);
    return list;
}

Subnet subnet_open(const Query *query, VarSet set, int stop)
{
    const Source *source = &query->source;
    if (source->matrix.n)
        return (Subnet){query, set, statespace_make(source->model, source->list)};
    const StateList *list = choose_states(query, set, stop);
    return (Subnet){query, set, statespace_make(joint_part(model_of_phase(query, 0), set), list)};
}

void subnet_close(Subnet *subnet)
{
    if (!subnet->query->source.matrix.n)
        statelist_free((StateList *)subnet->space.list);
}

StateSpace subnet_space(const Subnet *subnet, int setting)
{
    if (setting == subnet->query->schedule.phase->setting)
        return subnet->space;
    return statespace_make(
        joint_part(settings_model(subnet->query->settings, setting), subnet->set),
        subnet->space.list);
}
