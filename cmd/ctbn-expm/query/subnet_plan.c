#include "query/subnet_plan.h"

#include "base/alloc.h"
#include "matrix/memory.h"
#include "model/joint.h"

typedef struct {
    const Model *model;
    bool *seen;
    int *leader; /* a union-find forest over the variables */
} Planner;

static int leader_of(Planner *p, int v)
{
    while (p->leader[v] != v)
        v = p->leader[v] = p->leader[p->leader[v]];
    return v;
}

static void unite(Planner *p, int v, VarSet others)
{
    for (int i = 0; i < others.count; i++)
        p->leader[leader_of(p, others.var[i])] = leader_of(p, v);
}

/* The seeds and their ancestors in connected groups, by leader: most of the sets are empty. */
static VarSet *components(Planner *p, VarSet seeds)
{
    VarSet all = joint_ancestors(p->model, seeds, NULL, p->seen);
    VarSet *groups = NEW(VarSet, (size_t)p->model->count);
    for (int i = 0; i < all.count; i++) {
        const Variable *var = &p->model->vars[all.var[i]];
        unite(p, all.var[i], rates_parents(var));
        unite(p, all.var[i], (VarSet){var->initial.parents, var->initial.parent});
    }
    for (int i = 0; i < all.count; i++) {
        VarSet *group = &groups[leader_of(p, all.var[i])];
        PUSH(group->var, group->count, all.var[i]);
    }
    free(all.var);
    return groups;
}

static VarSet observed_variables(const Query *query, bool *seen)
{
    VarSet set = {0};
    for (int s = 0; s < query->evidence.count; s++)
        for (size_t i = 0; i < query->evidence.subjects[s].count; i++) {
            int v = query->evidence.subjects[s].seen[i].var;
            if (!seen[v])
                PUSH(set.var, set.count, v);
            seen[v] = true;
        }
    for (int i = 0; i < set.count; i++)
        seen[set.var[i]] = false;
    return set;
}

static void add_subnet(Subnets *subnets, const Model *model, VarSet set)
{
    double states = 1;
    for (int i = 0; i < set.count; i++)
        states *= model->vars[set.var[i]].states.count;
    memory_require(states, 0);
    PUSH(subnets->item, subnets->count, set);
}

/* A variable's ancestors, with every group of observed variables and ancestors that they touch. */
static VarSet needed_for(Planner *p, int v, const VarSet *groups)
{
    VarSet own = joint_ancestors(p->model, (VarSet){1, &v}, NULL, p->seen);
    for (int i = 0, count = own.count; i < count; i++) {
        int leader = leader_of(p, own.var[i]);
        if (p->seen[leader])
            continue;
        for (int k = 0; k < groups[leader].count; k++)
            PUSH(own.var, own.count, groups[leader].var[k]);
        p->seen[leader] = groups[leader].count > 0;
    }
    for (int i = 0; i < own.count; i++)
        p->seen[own.var[i]] = false;
    VarSet all = joint_ancestors(p->model, own, NULL, p->seen);
    free(own.var);
    return all;
}

static int larger_first(const void *a, const void *b)
{
    return ((const VarSet *)b)->count - ((const VarSet *)a)->count;
}

/* Each subnet that is kept has a variable of its own, so together they cost less than their union.
 */
static Subnets overlapping_subnets(Planner *p, const Query *query, VarSet observed)
{
    VarSet *groups = components(p, observed);
    bool *wanted = NEW(bool, (size_t)p->model->count);
    Subnets all = {0, NEW(VarSet, 1)}, kept = {0};
    for (int i = 0; i < query->chosen.count + observed.count; i++) {
        int v = i < observed.count ? observed.var[i] : query->chosen.var[i - observed.count];
        wanted[v] = true;
        add_subnet(&all, p->model, needed_for(p, v, groups));
    }
    qsort(all.item, (size_t)all.count, sizeof(VarSet), larger_first);
    for (const VarSet *set = all.item; set < all.item + all.count; set++) {
        bool useful = false;
        for (int i = 0; i < set->count; i++) {
            useful |= wanted[set->var[i]];
            wanted[set->var[i]] = false;
        }
        if (useful)
            PUSH(kept.item, kept.count, *set);
    }
    free(wanted);
    return kept;
}

/* Laws at an instant multiply across independent subnets, and so do chances of avoiding an event;
 * averages over time do not. */
static Subnets independent_subnets(Planner *p, const Query *query, VarSet seeds)
{
    for (int i = 0; i < query->chosen.count; i++)
        PUSH(seeds.var, seeds.count, query->chosen.var[i]);
    if (query->measure != AT_INSTANT && query->chosen.count)
        unite(p, query->chosen.var[0], query->chosen);
    if (query->ask == ASK_PASSAGE)
        for (int e = 0; e < query->events; e++)
            for (int t = 1; t < query->event[e].count; t++)
                unite(p, query->event[e].terms[0].var, (VarSet){1, &query->event[e].terms[t].var});
    VarSet *groups = components(p, seeds);
    Subnets subnets = {0};
    for (int v = 0; v < p->model->count; v++)
        if (groups[v].count)
            add_subnet(&subnets, p->model, groups[v]);
    free(groups);
    return subnets;
}

Subnets subnet_plan(const Query *query)
{
    const Model *model = query->source.model;
    Planner p = {model, NEW(bool, (size_t)model->count), NEW(int, (size_t)model->count)};
    for (int v = 0; v < model->count; v++)
        p.leader[v] = v;
    Subnets subnets = {0};
    if (query->source.matrix.n) {
        add_subnet(&subnets, model, (VarSet){model->count, p.leader});
        return subnets;
    }
    VarSet observed = observed_variables(query, p.seen);
    return query->ask == ASK_MARGINALS ? overlapping_subnets(&p, query, observed)
                                       : independent_subnets(&p, query, observed);
}
