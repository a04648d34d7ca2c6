#include "given/sites.h"

#include "base/alloc.h"
#include "given/additive.h"
#include "model/graph.h"

enum { MAX_NEIGHBOURS = 1 << 24 }; /* of all sites together */

static VarSet start_parents(const Model *model, int v)
{
    return (VarSet){model->vars[v].initial.parents, model->vars[v].initial.parent};
}

/* Takes over a table, and returns the one that is kept. */
static double *share_table(Sites *sites, double *table, int count)
{
    int number;
    intern_insert(&sites->tables, table, (size_t)count * sizeof *table, &number);
    free(table);
    return (double *)sites->tables.key[number];
}

static Site site_new(Sites *sites, int v)
{
    const Findings *findings = sites->findings;
    const Settings *settings = findings->evidence->settings;
    const Model *model = &findings->initial.model;
    Site site = {.var = v, .size = model->vars[v].states.count, .parents = graph_parents(model, v)};
    site.first = NEW(int, (size_t)site.size + 1);
    for (int from = 0; from < site.size; from++) {
        VarSet targets = rates_targets(&settings->model->vars[v], from, settings->params.count > 0);
        for (int i = 0; i < targets.count; i++)
            PUSH(site.transition, site.count, (Transition){.from = from, .to = targets.var[i]});
        site.first[from + 1] = site.count;
        free(targets.var);
    }
    site.reference_start = NEW(double, (size_t)site.size);
    site.reference_exit = NEW(double, (size_t)site.size);
    site.additive = !findings->switches.count && additive_split(model, &site);
    for (Influence *i = site.influence; i && i < site.influence + site.influences; i++)
        i->rate = share_table(sites, i->rate, model->vars[i->parent].states.count * site.count);
    varset_append(&site.steps, findings->steps[varset_position(findings->hidden, v)]);
    varset_append(&site.steps, findings->switches);
    varset_sort(&site.steps);
    return site;
}

typedef struct {
    Sites *sites;
    Site *site;
    int *place; /* by variable: 1 + its place among the site's neighbours, or 0 */
    double count;
} Linker;

static Neighbour *meet(Linker *l, int v)
{
    if (!l->place[v]) {
        PUSH(l->site->neighbour, l->site->neighbours, (Neighbour){.var = v, .child = -1});
        l->place[v] = l->site->neighbours;
        if (++l->count > MAX_NEIGHBOURS)
            fail("the observed variables and their ancestors have over 2^24 neighbours in all, "
                 "which is past the limit for sampling given evidence");
    }
    return &l->site->neighbour[l->place[v] - 1];
}

static void evaluate_all(Linker *l, VarSet vars)
{
    for (int i = 0; i < vars.count; i++)
        if (vars.var[i] != l->site->var)
            meet(l, vars.var[i])->evaluated = true;
}

static void link_additive_child(Linker *l, const Site *child)
{
    const Site *site = l->site;
    Neighbour *n = meet(l, child->var);
    n->gives = child->influence[varset_position(child->parents, site->var)].rate;
    n->drains = NEW(double, (size_t)child->size *(size_t)site->size);
    for (int s = 0; s < site->size; s++)
        for (int m = 0; m < child->count; m++)
            n->drains[child->transition[m].from * site->size + s] += n->gives[s * child->count + m];
    n->drains = share_table(l->sites, n->drains, child->size * site->size);
}

static void link_other_child(Linker *l, const Site *child)
{
    int place = l->site->children.count;
    PUSH(l->site->children.var, l->site->children.count, child->var);
    meet(l, child->var)->child = place;
    for (int i = -1; i < child->parents.count; i++) {
        int v = i < 0 ? child->var : child->parents.var[i];
        if (v == l->site->var)
            continue;
        Neighbour *n = meet(l, v);
        n->evaluated = true;
        PUSH(n->readers.var, n->readers.count, place);
    }
}

static void link_site(Linker *l)
{
    Site *site = l->site;
    const Findings *findings = l->sites->findings;
    const Model *model = &findings->initial.model;
    for (int i = 0; i < site->parents.count; i++) {
        Neighbour *n = meet(l, site->parents.var[i]);
        n->adds = site->additive ? site->influence[i].rate : NULL;
        n->is_parent = n->evaluated = !site->additive;
    }
    for (int i = 0; i < site->dependents.count; i++) {
        const Site *child = &l->sites->site[site->dependents.var[i]];
        if (child->additive)
            link_additive_child(l, child);
        else
            link_other_child(l, child);
    }
    evaluate_all(l, start_parents(model, site->var));
    evaluate_all(l, site->starters);
    for (int i = 0; i < site->starters.count; i++)
        evaluate_all(l, start_parents(model, site->starters.var[i]));
    for (int i = 0; i < site->steps.count; i++)
        evaluate_all(
            l, step_variables(findings->evidence, &findings->timeline.step[site->steps.var[i]]));
    for (int i = 0; i < site->neighbours; i++)
        l->place[site->neighbour[i].var] = 0;
}

Sites sites_new(const Findings *findings, VarSet vars)
{
    const Model *model = &findings->initial.model;
    Sites sites = {.findings = findings,
                   .vars = vars,
                   .site = NEW(Site, (size_t)model->count),
                   .start_order = model_start_order(model, &(int){0})};
    for (const int *v = vars.var; v < vars.var + vars.count; v++)
        sites.site[*v] = site_new(&sites, *v);
    for (const int *v = vars.var; v < vars.var + vars.count; v++) {
        VarSet parents = sites.site[*v].parents, starters = start_parents(model, *v);
        for (const int *p = parents.var; p < parents.var + parents.count; p++)
            PUSH(sites.site[*p].dependents.var, sites.site[*p].dependents.count, *v);
        for (int i = 0; i < starters.count; i++) {
            VarSet *own = &sites.site[starters.var[i]].starters;
            PUSH(own->var, own->count, *v);
        }
    }
    Linker linker = {.sites = &sites, .place = NEW(int, (size_t)model->count)};
    for (const int *v = vars.var; v < vars.var + vars.count; v++) {
        linker.site = &sites.site[*v];
        link_site(&linker);
    }
    free(linker.place);
    return sites;
}

static void site_free(Site *site)
{
    for (int i = 0; i < site->neighbours; i++)
        free(site->neighbour[i].readers.var);
    void *arrays[] = {site->transition,     site->first,        site->reference_start,
                      site->reference_exit, site->parents.var,  site->dependents.var,
                      site->base,           site->influence,    site->neighbour,
                      site->children.var,   site->starters.var, site->steps.var};
    for (size_t i = 0; i < LENGTH(arrays); i++)
        free(arrays[i]);
}

void sites_free(Sites *sites)
{
    for (int i = 0; i < sites->vars.count; i++)
        site_free(&sites->site[sites->vars.var[i]]);
    intern_free(&sites->tables);
    free(sites->site);
    free(sites->start_order);
}
