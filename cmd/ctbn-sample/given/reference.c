#include "given/reference.h"

#include "base/alloc.h"

enum { SLICES = 24, MAX_MOVES = 200 /* of one variable in a slice */ };
enum { PROBES = 8 };
#define RARE_MOVES 0.3  /* in the span */
#define ROOT_START 0.8  /* the floor of the initial law of a variable without parents */
#define MOST_RETURNS 12 /* in the span, that the floor of a rare move keeps up with */

/* Rough runs of the model, in which parents stand still for a slice of time. While they go on, the
 * reference rates hold the expected moves, and the exit rates the time in each state. */
static void run_slice(Site *site, Evaluator *evaluator, double length, Random *random)
{
    for (int moves = 0; length > 0 && moves < MAX_MOVES; moves++) {
        int from = evaluator->state[site->var];
        Rates rates = evaluator_rates(evaluator, site->var);
        double stay =
            rates.exit > 0 ? fmin(random_exponential(random) / rates.exit, length) : length;
        double height = random_uniform(random) * rates.exit;
        site->reference_exit[from] += stay;
        length -= stay;
        int to = from;
        for (const Move *m = rates.moves; rates.exit > 0 && m < rates.moves + rates.count; m++) {
            site->transition[site_transition(site, from, (int)m->to)].reference += m->rate * stay;
            to = height >= 0 && length > 0 ? (int)m->to : to;
            height -= m->rate;
        }
        evaluator_set(evaluator, site->var, to);
    }
}

static void run_model(Sites *sites, Evaluator *evaluator, Random *random)
{
    const Findings *findings = sites->findings;
    const Model *model = &findings->initial.model;
    const Timeline *t = &findings->timeline;
    for (const int *v = sites->start_order; v < sites->start_order + model->count; v++) {
        Site *site = &sites->site[*v];
        double height = random_uniform(random);
        for (int s = 0; s < site->size; s++) {
            double chance = model_start(model, *v, evaluator->state, s);
            site->reference_start[s] += chance;
            if (height >= 0 && chance > 0)
                evaluator_set(evaluator, *v, s);
            height -= chance;
        }
    }
    double length = (t->end - findings->begin) / SLICES;
    for (int slice = 0; slice < SLICES && length > 0; slice++) {
        evaluator_enter(evaluator,
                        timeline_setting(t, timeline_find(t, findings->begin + slice * length)));
        for (int i = 0; i < sites->vars.count; i++)
            run_slice(&sites->site[sites->vars.var[i]], evaluator, length, random);
    }
}

/* In random states, some with most variables in their first state and some in their last. */
static void probe_rates(Sites *sites, Evaluator *evaluator, Random *random)
{
    const Schedule *phases = &sites->findings->phases;
    const int *end = sites->vars.var + sites->vars.count;
    for (int probe = 0; probe < PROBES; probe++) {
        evaluator_enter(evaluator, phases->phase[probe * phases->count / PROBES].setting);
        for (const int *v = sites->vars.var; v < end; v++)
            evaluator_set(
                evaluator, *v,
                (int)(sites->site[*v].size *
                      fmin(pow(random_uniform(random), ldexp(1, PROBES / 2 - probe)), 0.999999)));
        for (const int *v = sites->vars.var; v < end; v++) {
            Site *site = &sites->site[*v];
            int was = evaluator->state[*v];
            for (int from = 0; from < site->size; from++) {
                evaluator_set(evaluator, *v, from);
                Rates rates = evaluator_rates(evaluator, *v);
                for (const Move *m = rates.moves; rates.exit > 0 && m < rates.moves + rates.count;
                     m++) {
                    Transition *move = &site->transition[site_transition(site, from, (int)m->to)];
                    move->most = fmax(move->most, m->rate);
                }
            }
            evaluator_set(evaluator, *v, was);
        }
    }
}

/* Moves in the span. A move that is always rare, such as a failure, gets even odds of having been
 * made and not undone. An explanation that needs many of them is then no rarer than one that needs
 * few. */
static double floor_of(const Site *site, const Transition *move, Floors least, double span,
                       bool is_root)
{
    double usual = least.moves * least.crowd, returns = 0;
    if (!(move->most > 0 && move->most * span < RARE_MOVES))
        return usual;
    for (int m = site->first[move->to]; m < site->first[move->to + 1]; m++)
        returns += site->transition[m].to == move->from ? site->transition[m].most * span : 0;
    return fmax(usual, fmin(fmax(returns, 1), MOST_RETURNS) * (is_root ? 1 : least.crowd));
}

static void finish_start(Site *site, const Variable *var, int runs, double least)
{
    double sum = 0;
    for (int s = 0; s < site->size; s++) {
        bool possible = !var->start;
        for (int i = s; !possible && i < var->start_count; i += site->size)
            possible = var->start[i] > 0;
        double seen = site->follows ? 0 : site->reference_start[s] / runs;
        site->reference_start[s] = possible ? fmax(seen, least / site->size) : 0;
        sum += site->reference_start[s];
    }
    site->start_share = site->follows ? 1 - sum : 0;
    for (int s = 0; s < site->size && !site->follows; s++)
        site->reference_start[s] /= sum;
}

static void finish_rates(Site *site, Floors least, double span, bool is_root)
{
    double moves = 0, all = 0;
    for (int s = 0; s < site->size; s++) {
        double time = site->reference_exit[s], exit = 0;
        for (int m = site->first[s]; m < site->first[s + 1]; m++) {
            Transition *move = &site->transition[m];
            moves += move->reference;
            move->reference = fmax(time > 0 && !site->follows ? move->reference / time : 0,
                                   floor_of(site, move, least, span, is_root) / span /
                                       (site->first[s + 1] - site->first[s]));
            exit += move->reference;
        }
        site->reference_exit[s] = exit;
        all += time;
    }
    site->pace = all > 0 ? moves / all : 0;
}

/* An interval or a jump that is observed must hold from the start. */
static bool may_follow(const Findings *findings, const Site *site)
{
    for (int i = 0; i < site->steps.count; i++) {
        const Step *step = &findings->timeline.step[site->steps.var[i]];
        if (step->kind == STEP_JUMP || step->held_after)
            return false;
    }
    return true;
}

/* It and its children must follow the model with additive rates, and only sightings tell of it. */
static bool is_progressive(const Sites *sites, const Site *site)
{
    const Findings *findings = sites->findings;
    bool plain = site->follows && site->additive && !site->children.count &&
                 !site->starters.count &&
                 !findings->initial.model.vars[site->var].initial.parents &&
                 site->size <= SITE_PROGRESSIVE_STATES && site->count == site->size - 1;
    for (int m = 0; plain && m < site->count; m++)
        plain = site->transition[m].from == m && site->transition[m].to == m + 1;
    for (int i = 0; plain && i < site->steps.count; i++)
        plain = findings->timeline.step[site->steps.var[i]].kind == STEP_SEE;
    for (int i = 0; plain && i < site->dependents.count; i++)
        plain = sites->site[site->dependents.var[i]].follows;
    return plain;
}

void reference_fit(Sites *sites, Evaluator *evaluator, Floors least)
{
    enum { RUNS = 12 };
    const Findings *findings = sites->findings;
    const Model *model = &findings->initial.model;
    VarSet vars = sites->vars;
    for (Site *site = sites->site; site < sites->site + model->count; site++) {
        for (int s = 0; s < site->size; s++)
            site->reference_start[s] = site->reference_exit[s] = 0;
        for (int m = 0; m < site->count; m++)
            site->transition[m].reference = 0;
    }
    Random random;
    random_start(&random, 0, 0);
    for (int run = 0; run < RUNS; run++)
        run_model(sites, evaluator, &random);
    probe_rates(sites, evaluator, &random);
    double span = findings->timeline.end - findings->begin;
    for (const int *v = vars.var; v < vars.var + vars.count; v++) {
        sites->site[*v].follows = !least.alone && may_follow(findings, &sites->site[*v]);
        bool is_root = !sites->site[*v].parents.count && !model->vars[*v].initial.parents;
        finish_start(&sites->site[*v], &model->vars[*v], RUNS,
                     is_root ? ROOT_START : least.start * least.crowd);
        finish_rates(&sites->site[*v], least, span > 0 ? span : 1, is_root);
    }
    for (const int *v = vars.var; v < vars.var + vars.count; v++)
        sites->site[*v].progressive = is_progressive(sites, &sites->site[*v]);
}

typedef struct {
    const Sites *sites;
    VarSet vars;
    Evaluator *evaluator;
    struct Leaving *leaving;
    bool strict;
    Energy energy;
    struct ExitChange change; /* since it was cleared */
    double work;
} Replay;

static bool is_among(const Replay *r, int v)
{
    return r->vars.count == r->sites->vars.count || varset_position(r->vars, v) >= 0;
}

/* The replay runs back in time, so a stay tells of the state before its end. */
static void renew_exit(Replay *r, int v, double time)
{
    struct Leaving *own = &r->leaving[v];
    double exit = evaluator_rates(r->evaluator, v).exit;
    if (isnan(exit) && r->strict)
        rates_refuse(r->evaluator->model, v, r->evaluator->state);
    const Site *site = &r->sites->site[v];
    exit = isnan(exit) ? 0 : exit;
    double floor = site->reference_exit[r->evaluator->state[v]];
    double reference = site->follows ? floor + exit : floor,
           excess = site->follows ? -floor : exit - floor;
    r->energy.score -= own->excess * (own->since - time);
    r->change.reference += own->reference - reference;
    r->change.excess += own->excess - excess;
    r->work += 15;
    own->reference = reference;
    own->excess = excess;
    own->since = time;
}

static struct ExitChange undo_move(Replay *r, Stay stay)
{
    const Site *site = &r->sites->site[stay.var];
    int to = r->evaluator->state[stay.var];
    evaluator_set(r->evaluator, stay.var, stay.state);
    Rates rates = evaluator_rates(r->evaluator, stay.var);
    double rate = isnan(rates.exit) ? 0 : rates_to(rates, to);
    energy_add(&r->energy,
               log(rate / reference_rate(site, site_transition(site, stay.state, to), rate)));
    r->change = (struct ExitChange){0};
    r->work += 100 + r->evaluator->plan->move_work;
    renew_exit(r, stay.var, stay.until);
    for (int i = 0; i < site->dependents.count; i++)
        if (is_among(r, site->dependents.var[i]))
            renew_exit(r, site->dependents.var[i], stay.until);
    return r->change;
}

static void undo_step(Replay *r, size_t number)
{
    const Findings *findings = r->sites->findings;
    Step *step = &findings->timeline.step[number];
    if (step->kind == STEP_SWITCH) {
        evaluator_enter(r->evaluator, timeline_setting(&findings->timeline, number));
        for (int i = 0; i < r->vars.count; i++)
            renew_exit(r, r->vars.var[i], step->time);
    }
    if (number >= findings->applied)
        return;
    if (step->kind == STEP_SEE && step->states && r->sites->site[step->var].follows)
        r->energy.violations += !step->states[r->evaluator->state[step->var]];
    if (step->kind != STEP_READ)
        return;
    VarSet read = step_variables(findings->evidence, step);
    for (int i = 0; i < read.count; i++)
        if (varset_position(r->vars, read.var[i]) < 0)
            return;
    energy_add(&r->energy, evaluator_log_chance(r->evaluator, step->row));
}

Energy reference_energy(const Sites *sites, VarSet vars, const Stays *paths, Evaluator *evaluator,
                        EnergyRoom *room, bool strict)
{
    const Findings *findings = sites->findings;
    const Model *model = &findings->initial.model;
    const Timeline *t = &findings->timeline;
    if (!room->leaving)
        room->leaving = NEW(struct Leaving, (size_t)model->count);
    Replay r = {.sites = sites,
                .vars = vars,
                .evaluator = evaluator,
                .leaving = room->leaving,
                .strict = strict};
    const int *end = vars.var + vars.count;
    room->moves.count = 0;
    for (const int *v = vars.var; v < end; v++) {
        stays_append(&room->moves, paths[*v].item, paths[*v].count - 1);
        evaluator_set(evaluator, *v, paths[*v].item[paths[*v].count - 1].state);
        room->leaving[*v] = (struct Leaving){0};
    }
    stays_sort(&room->moves, &room->scratch);
    if (room->moves.count > room->change_room) {
        room->change_room = 2 * room->moves.count;
        room->changes = alloc_resize(room->changes, room->change_room, sizeof *room->changes);
    }
    evaluator_enter(evaluator, timeline_setting(t, t->observed));
    for (const int *v = vars.var; v < end; v++)
        renew_exit(&r, *v, t->end);
    const Stay *move = room->moves.item;
    for (size_t steps = t->observed, moves = room->moves.count; steps || moves;) {
        if (steps && (!moves || t->step[steps - 1].time >= move[moves - 1].until)) {
            undo_step(&r, --steps);
        } else {
            moves--;
            room->changes[moves] = undo_move(&r, move[moves]);
        }
    }
    for (const int *v = vars.var; v < end; v++) {
        int s = evaluator->state[*v];
        r.energy.score -= r.leaving[*v].excess * (r.leaving[*v].since - findings->begin);
        double chance = model_start(model, *v, evaluator->state, s);
        energy_add(&r.energy, log(chance / reference_start(&sites->site[*v], s, chance)));
    }
    room->work = r.work + 20.0 * vars.count;
    return r.energy;
}

void energy_room_free(EnergyRoom *room)
{
    free(room->moves.item);
    free(room->scratch.item);
    free(room->leaving);
    free(room->changes);
}
