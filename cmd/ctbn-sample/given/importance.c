#include "given/importance.h"

#include <string.h>

#include "given/weights.h"

enum { MOST_MOVES = 1 << 16 }; /* paths that long are far too slow for this method to be chosen */

struct Proposer {
    const Tilts *tilts;
    Evaluator *evaluator;
    /* Of the run at hand. It follows `given`, or else draws from the component. */
    const Stays *given;
    int component;
    Random *random;
    double now, loglik;
    int bin, violations;
    size_t renewals;
    int *start; /* by variable */
    Stays moves;
    size_t spells, spell_room;
    Spell *spell;
    Spell *open;  /* by transition; its rate is 0 if there is none, and `until` is when it fires */
    int *place;   /* by variable, among the hidden ones */
    double *next; /* by place: the time of its next move */
    size_t *made; /* by place: its moves so far */
    double *rate; /* by transition of one site */
};

Proposer *proposer_new(const Tilts *tilts, Evaluator *evaluator)
{
    VarSet vars = tilts->sites->vars;
    size_t all = (size_t)tilts->sites->findings->initial.model.count;
    Proposer *p = NEW(Proposer, 1);
    *p = (Proposer){.tilts = tilts,
                    .evaluator = evaluator,
                    .start = NEW(int, all),
                    .open = NEW(Spell, (size_t)tilts->transitions),
                    .place = NEW(int, all),
                    .next = NEW(double, (size_t)vars.count),
                    .made = NEW(size_t, (size_t)vars.count),
                    .rate = NEW(double, (size_t)tilts->transitions)};
    for (int i = 0; i < vars.count; i++)
        p->place[vars.var[i]] = i;
    return p;
}

void proposer_free(Proposer *p)
{
    void *arrays[] = {p->start, p->moves.item, p->spell, p->open, p->place,
                      p->next,  p->made,       p->rate,  p};
    for (size_t i = 0; i < LENGTH(arrays); i++)
        free(arrays[i]);
}

static inline void pass_time(Proposer *p, double time)
{
    p->now = time;
    while (p->bin + 1 < p->tilts->bins && p->tilts->edge[p->bin + 1] <= time)
        p->bin++;
}

static inline void close_spell(Proposer *p, Spell *open, bool fires)
{
    if (open->rate == 0)
        return;
    if (p->spells == p->spell_room)
        p->spell = alloc_resize(p->spell, p->spell_room = 2 * p->spell_room + 64, sizeof(Spell));
    open->until = p->now;
    open->last_bin = p->bin;
    open->fires = fires;
    p->spell[p->spells++] = *open;
    open->rate = 0;
}

/* When the integral of the tilted rate reaches an exponential variate. */
static inline double draw_firing(Proposer *p, const Spell *spell)
{
    const Tilts *t = p->tilts;
    const TiltCell *cell = t->cell + (size_t)spell->channel * (size_t)t->bins;
    int k = p->component, low = p->bin, high = t->bins - 1;
    double area = cell[low].area[k] + cell[low].factor[k] * (p->now - t->edge[low]) +
                  random_exponential(p->random) / spell->rate;
    if (area < cell[high].area[k])
        while (low < high && cell[low + 1].area[k] <= area)
            low++;
    else
        low = high;
    double factor = cell[low].factor[k];
    return factor > 0 ? t->edge[low] + (area - cell[low].area[k]) / factor : INFINITY;
}

/* After anything that may have changed a variable's rates. */
static inline void renew(Proposer *p, int v)
{
    const Site *site = &p->tilts->sites->site[v];
    int from = p->evaluator->state[v], first = p->tilts->first_transition[v], place = p->place[v];
    double next = INFINITY;
    if (site->first[from] < site->first[from + 1])
        site_take_rates(site, from, evaluator_rates(p->evaluator, v), p->rate);
    for (int m = site->first[from]; m < site->first[from + 1]; m++) {
        Spell *open = &p->open[first + m];
        if (open->rate != p->rate[m]) {
            close_spell(p, open, false);
            *open = (Spell){.channel = tilts_channel(p->tilts, first + m, p->rate[m]),
                            .first_bin = p->bin,
                            .rate = p->rate[m],
                            .from = p->now};
            open->until = open->rate > 0 && !p->given ? draw_firing(p, open) : INFINITY;
        }
        next = open->rate > 0 ? MIN(next, open->until) : next;
    }
    p->next[place] = p->given ? p->given[v].item[p->made[place]].until : next;
}

static void enter_setting(Proposer *p, int setting)
{
    VarSet vars = p->tilts->sites->vars;
    evaluator_enter(p->evaluator, setting);
    for (int i = 0; i < vars.count; i++)
        renew(p, vars.var[i]);
}

/* Most moves of a parent change nothing, which is soon seen in a state with one way out. */
static inline bool is_unchanged(Proposer *p, int v)
{
    const Site *site = &p->tilts->sites->site[v];
    const int *first = site->first + p->evaluator->state[v];
    return first[1] == first[0] ||
           (first[1] == first[0] + 1 && evaluator_rates(p->evaluator, v).exit ==
                                            p->open[p->tilts->first_transition[v] + first[0]].rate);
}

/* A move that was observed is not one that the component chose. */
static inline void move(Proposer *p, const Site *site, int transition, bool observed)
{
    int v = site->var, from = p->evaluator->state[v];
    Spell *open = p->open + p->tilts->first_transition[v];
    for (int m = site->first[from]; m < site->first[from + 1]; m++)
        close_spell(p, &open[m], m == transition && !observed);
    stays_add(&p->moves, (Stay){.until = p->now, .var = v, .state = from});
    p->made[p->place[v]]++;
    evaluator_set(p->evaluator, v, site->transition[transition].to);
    renew(p, v);
    for (int i = 0; i < site->dependents.count; i++)
        if (!is_unchanged(p, site->dependents.var[i]))
            renew(p, site->dependents.var[i]);
    p->renewals += (size_t)site->dependents.count;
}

static inline int given_transition(const Proposer *p, const Site *site)
{
    const Stay *stay = p->given[site->var].item + p->made[p->place[site->var]];
    return site_transition(site, stay[0].state, stay[1].state);
}

/* The next reaction method (Gibson and Bruck, 2000). A wait that rounding would lose is made the
 * least that it keeps. */
static void run_to(Proposer *p, double time)
{
    const Sites *sites = p->tilts->sites;
    while (p->moves.count < MOST_MOVES) {
        double next = INFINITY;
#pragma omp simd reduction(min : next)
        for (int i = 0; i < sites->vars.count; i++)
            next = MIN(next, p->next[i]);
        double now = next > p->now || p->given ? next : nextafter(p->now, INFINITY);
        if (!(now < time))
            break;
        int place = 0;
        while (p->next[place] != next)
            place++;
        const Site *site = &sites->site[sites->vars.var[place]];
        const Spell *open = p->open + p->tilts->first_transition[site->var];
        int m = p->given ? given_transition(p, site) : site->first[p->evaluator->state[site->var]];
        while (!p->given && !(open[m].rate > 0 && open[m].until == next))
            m++;
        p->violations += open[m].rate == 0;
        pass_time(p, now);
        move(p, site, m, false);
    }
    pass_time(p, time);
}

static void take_jump(Proposer *p, const Step *step)
{
    const Site *site = &p->tilts->sites->site[step->var];
    const Spell *open = p->open + p->tilts->first_transition[step->var];
    int from = p->evaluator->state[step->var], chosen = -1;
    double sum = 0;
    for (int m = site->first[from]; m < site->first[from + 1] && !step->states[from]; m++)
        if (step->states[site->transition[m].to] && open[m].rate > 0) {
            sum += open[m].rate;
            if (p->given || random_uniform(p->random) * sum <= open[m].rate)
                chosen = m;
        }
    if (chosen < 0) {
        p->violations++;
        return;
    }
    p->loglik += log(sum);
    move(p, site, p->given ? given_transition(p, site) : chosen, true);
}

static void take_step(Proposer *p, Step *step)
{
    const Sites *sites = p->tilts->sites;
    if (step->kind == STEP_SWITCH) {
        enter_setting(p, step->setting);
        return;
    }
    VarSet told = step_variables(sites->findings->evidence, step);
    if (!told.count || !sites->site[*told.var].size) /* it is of another part */
        return;
    if (step->kind == STEP_JUMP) {
        take_jump(p, step);
    } else if (step->kind == STEP_SEE) {
        p->violations += step->states && !step->states[p->evaluator->state[step->var]];
    } else {
        double chance = evaluator_log_chance(p->evaluator, step->row);
        p->loglik += chance > -INFINITY ? chance : 0;
        p->violations += !(chance > -INFINITY);
    }
}

static int draw_start(Proposer *p, const Site *site)
{
    const Tilts *t = p->tilts;
    double height = random_uniform(p->random);
    int state = 0;
    for (int s = 0; s < site->size && height >= 0; s++) {
        double chance =
            tilts_has_start(t, site->var)
                ? t->start[t->first_state[site->var] + s].chance[p->component]
                : model_start(&t->sites->findings->initial.model, site->var, p->start, s);
        state = chance > 0 ? s : state;
        height -= chance;
    }
    return state;
}

static void begin(Proposer *p)
{
    const Sites *sites = p->tilts->sites;
    const Findings *findings = sites->findings;
    p->now = findings->begin;
    p->loglik = 0;
    p->bin = p->violations = 0;
    p->renewals = p->moves.count = p->spells = 0;
    memset(p->made, 0, (size_t)sites->vars.count * sizeof *p->made);
    for (int m = 0; m < p->tilts->transitions; m++)
        p->open[m].rate = 0;
    for (int i = 0; i < findings->initial.model.count; i++) {
        const Site *site = &sites->site[sites->start_order[i]];
        if (!site->size)
            continue;
        p->start[site->var] = p->given ? p->given[site->var].item->state : draw_start(p, site);
        p->violations += p->given && model_start(&findings->initial.model, site->var, p->start,
                                                 p->start[site->var]) == 0;
        evaluator_set(p->evaluator, site->var, p->start[site->var]);
    }
    enter_setting(p, findings->timeline.setting);
}

/* Writes the logarithm of each component's density of the path, over that of the model. */
VECTORISED static void weigh_components(const Proposer *p, double *restrict ratio)
{
    const Tilts *t = p->tilts;
    VarSet vars = t->sites->vars;
    for (const int *v = vars.var; v < vars.var + vars.count; v++)
        for (int k = 0; k < TILTS; k++)
            ratio[k] += t->start[t->first_state[*v] + p->start[*v]].log_ratio[k];
    for (const Spell *s = p->spell; s < p->spell + p->spells; s++) {
        const TiltCell *cell = t->cell + (size_t)s->channel * (size_t)t->bins;
        const TiltCell *first = cell + s->first_bin, *last = cell + s->last_bin;
        double before = s->from - t->edge[s->first_bin], after = s->until - t->edge[s->last_bin];
        for (int k = 0; k < TILTS; k++)
            ratio[k] -= s->rate * (last->area[k] - first->area[k] + last->factor[k] * after -
                                   first->factor[k] * before - (s->until - s->from));
        for (int k = 0; k < TILTS * s->fires; k++)
            ratio[k] += last->log_factor[k];
    }
}

static Proposal walk(Proposer *p, int tolerated)
{
    const Tilts *t = p->tilts;
    const Timeline *line = &t->sites->findings->timeline;
    begin(p);
    for (Step *step = line->step; step < line->step + line->observed; step++) {
        if (step->time > p->now)
            run_to(p, step->time);
        if (p->moves.count >= MOST_MOVES || p->violations > tolerated)
            break;
        take_step(p, step);
    }
    int count = t->sites->vars.count;
    Proposal proposal = {.violations = p->violations,
                         .log_weight = -INFINITY,
                         .work =
                             25 * (double)(p->renewals + p->spells + (size_t)count) +
                             (30 + count + p->evaluator->plan->move_work) * (double)p->moves.count};
    if (p->moves.count >= MOST_MOVES || p->violations > tolerated)
        return proposal;
    for (int m = 0; m < t->transitions; m++)
        close_spell(p, &p->open[m], false);
    double ratio[TILTS] = {0}, top = -INFINITY, sum = 0;
    weigh_components(p, ratio);
    for (int k = 0; k < TILTS; k++)
        top = MAX(top, ratio[k]);
    for (int k = 0; k < TILTS; k++) {
        sum += ratio[k] = t->share[k] * exp(ratio[k] - top);
        if (ratio[k] > ratio[proposal.likeliest])
            proposal.likeliest = k;
    }
    proposal.log_weight = p->loglik - top - log(sum);
    proposal.responsibility = ratio[p->given ? proposal.likeliest : p->component] / sum;
    proposal.work += 200 + 15 * (double)p->spells;
    return proposal;
}

Proposal proposer_run(Proposer *p, int component, int tolerated, Random *random)
{
    p->given = NULL;
    p->component = component;
    p->random = random;
    return walk(p, tolerated);
}

Proposal proposer_replay(Proposer *p, const Stays *paths)
{
    p->given = paths;
    return walk(p, 0);
}

void proposer_count(const Proposer *p, TiltData *data)
{
    tilt_data_add(data, p->tilts, p->start, p->spell, p->spells);
}

void proposer_write(const Proposer *p, Stays *paths)
{
    VarSet vars = p->tilts->sites->vars;
    for (const int *v = vars.var; v < vars.var + vars.count; v++)
        paths[*v].count = 0;
    for (const Stay *stay = p->moves.item; stay < p->moves.item + p->moves.count; stay++)
        stays_add(&paths[stay->var], *stay);
    for (const int *v = vars.var; v < vars.var + vars.count; v++)
        stays_add(&paths[*v],
                  (Stay){.until = INFINITY, .var = *v, .state = p->evaluator->state[*v]});
}

Proposal proposer_resample(Proposer *p, Stays *paths, int tries, Random *random)
{
    Proposal own = proposer_replay(p, paths);
    Proposal all = {.log_weight = -INFINITY, .work = own.work};
    for (int i = 0; i < tries; i++) {
        int component = 0;
        for (double height = random_uniform(random) - p->tilts->share[0];
             height >= 0 && component + 1 < TILTS;)
            height -= p->tilts->share[++component];
        Proposal next = proposer_run(p, component, 0, random);
        all.work += next.work;
        if (next.log_weight == -INFINITY)
            continue;
        all.log_weight = weight_add(true, all.log_weight, next.log_weight);
        if (weight_add(true, own.log_weight, all.log_weight) - next.log_weight <
            random_exponential(random))
            proposer_write(p, paths);
    }
    return all;
}
