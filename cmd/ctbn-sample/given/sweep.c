#include "given/sweep.h"

#include "given/follow.h"
#include "given/hubs.h"
#include "given/retime.h"

#define KNOWN_BYTES 1e8    /* of generators, for each thread */
#define MAX_UPDATE 2e9     /* work for one block */
#define FEW_CONTEXTS 256.0 /* states of a block's parents, whose generators are soon all known */
enum { KEPT_WEIGHTS = 1 << 23, PROPOSALS = 4 /* for each hub in a sweep */ };

void sweeper_open(Sweeper *s, const Scheme *scheme, const EvaluatorPlan *evaluator_plan)
{
    *s = (Sweeper){.scheme = scheme,
                   .evaluator = evaluator_new(evaluator_plan),
                   .bridge = {.most_work = MAX_UPDATE, .most_kept = KEPT_WEIGHTS},
                   .known = NEW(Generators, (size_t)scheme->count)};
    s->redrawer = redrawer_new(&scheme->sites, &s->evaluator);
    s->proposer = scheme->tilts ? proposer_new(scheme->tilts, &s->evaluator) : NULL;
}

void sweeper_close(Sweeper *s)
{
    for (int i = 0; i < s->scheme->count; i++)
        generators_clear(&s->known[i]);
    free(s->known);
    free(s->drawn.item);
    free(s->still_energy);
    intern_free(&s->still);
    bridge_free(&s->bridge);
    energy_room_free(&s->room);
    redrawer_free(s->redrawer);
    if (s->proposer)
        proposer_free(s->proposer);
    evaluator_free(&s->evaluator);
    *s = (Sweeper){0};
}

/* What a stretch costs besides its series. */
static double stretch_work(const Sweeper *s, const Block *block)
{
    double per_state = 3.0 * block->children.count;
    if (model_product(s->evaluator.model, block->parents) > FEW_CONTEXTS)
        per_state += 20.0 * block->vars.count + s->evaluator.plan->move_work;
    return 300 + 5.0 * block->parents.count + per_state * (double)block->size;
}

/* Returns whether any path of the block agrees with those around it. */
static bool weigh_block(Sweeper *s, int block, const Stays *paths)
{
    if ((double)s->known[block].bytes > KNOWN_BYTES / s->scheme->count)
        generators_clear(&s->known[block]);
    BridgeStatus status =
        backward_pass(&s->bridge, s->scheme->sites.findings, s->scheme->blocks[block],
                      &s->known[block], &s->evaluator, paths);
    s->work += s->bridge.work + stretch_work(s, s->scheme->blocks[block]) * (double)s->bridge.count;
    if (status == BRIDGE_TOO_FAST) {
        s->work = INFINITY;
        s->fastest = s->bridge.fastest;
    }
    return status == BRIDGE_READY;
}

static void draw_block(Sweeper *s, Stays *out)
{
    bridge_draw(&s->bridge, s->evaluator.plan, &(BridgeWalk){.random = s->random, .out = out}, 1);
}

static void sweep_blocks(Sweeper *s, Stays *paths)
{
    for (int i = 0; i < s->scheme->count && isfinite(s->work); i++) {
        if (!weigh_block(s, i, paths))
            continue;
        s->drawn.count = 0;
        draw_block(s, &s->drawn);
        VarSet vars = s->scheme->blocks[i]->vars;
        for (int k = 0; k < vars.count; k++)
            paths[vars.var[k]].count = 0;
        for (const Stay *stay = s->drawn.item; stay < s->drawn.item + s->drawn.count; stay++)
            stays_add(&paths[stay->var], *stay);
    }
}

static Energy energy_of(Sweeper *s, const Stays *paths)
{
    const Scheme *scheme = s->scheme;
    Energy energy =
        reference_energy(&scheme->sites, scheme->moved, paths, &s->evaluator, &s->room, false);
    s->work += s->room.work;
    for (int i = 0; scheme->kernel == BY_HUBS && i < scheme->count && isfinite(s->work); i++)
        energy_add(&energy, weigh_block(s, i, paths) ? s->bridge.loglik : -INFINITY);
    return energy;
}

/* Hubs that never move have few paths, which come again and again. What those cost is left out of
 * the work, as it depends on the thread. */
static Energy energy_of_hubs(Sweeper *s, const Stays *paths)
{
    VarSet hubs = s->scheme->moved;
    int state[HUBS_MAX], number;
    for (int i = 0; i < hubs.count; i++) {
        if (paths[hubs.var[i]].count > 1)
            return energy_of(s, paths);
        state[i] = paths[hubs.var[i]].item->state;
    }
    double work = s->work + 100;
    if (intern_insert(&s->still, state, (size_t)hubs.count * sizeof *state, &number))
        PUT(s->still_energy, number, energy_of(s, paths));
    s->work = isfinite(s->work) ? work : INFINITY;
    return s->still_energy[number];
}

static void move_hub(Sweeper *s, Particle *particle, int v, Temper temper)
{
    const Sites *sites = &s->scheme->sites;
    double ratio =
        hubs_propose(sites->findings, &sites->site[v], &particle->paths[v], &s->drawn, s->random);
    if (ratio == -INFINITY)
        return;
    SWAP(particle->paths[v], s->drawn);
    Energy energy = energy_of_hubs(s, particle->paths);
    ratio += temper_energy(temper, energy) - temper_energy(temper, particle->energy);
    if (-random_exponential(s->random) < ratio)
        particle->energy = energy;
    else
        SWAP(particle->paths[v], s->drawn);
}

bool sweep_start(Sweeper *s, Particle *particle)
{
    if (!redraw_start(s->redrawer, s->scheme->moved, particle->paths, s->random))
        return false;
    if (s->scheme->kernel == BY_HUBS) {
        particle->energy = energy_of_hubs(s, particle->paths);
    } else if (isfinite(s->work)) {
        s->work +=
            follow_run(&s->scheme->sites, particle->paths, &s->evaluator, s->random, &s->fastest);
        particle->energy = energy_of(s, particle->paths);
    }
    return true;
}

void sweep(Sweeper *s, Particle *particle, Temper temper)
{
    VarSet moved = s->scheme->moved;
    if (!isfinite(s->work))
        return;
    if (s->scheme->kernel == BY_HUBS) {
        for (int k = 0; k < PROPOSALS * moved.count; k++)
            move_hub(s, particle, moved.var[k % moved.count], temper);
        return;
    }
    if (s->scheme->tries)
        s->work +=
            proposer_resample(s->proposer, particle->paths, s->scheme->tries, s->random).work;
    s->work += redraw_sweep(s->redrawer, moved, particle->paths, temper, s->random, &s->fastest);
    if (s->scheme->kernel == BY_BLOCKS)
        sweep_blocks(s, particle->paths);
    if (temper.penalty == INFINITY && !s->scheme->retimes)
        return;
    particle->energy = energy_of(s, particle->paths);
    if (s->scheme->retimes) {
        particle->energy.score +=
            retime(s->scheme->sites.findings, particle->paths, &s->room, temper, s->random);
        s->work += 100 * (double)s->room.moves.count;
    }
}

void sweep_complete(Sweeper *s, Particle *particle, Stays *out)
{
    const Scheme *scheme = s->scheme;
    if (scheme->kernel == BY_HUBS || redraw_met_invalid(s->redrawer))
        reference_energy(&scheme->sites, scheme->moved, particle->paths, &s->evaluator, &s->room,
                         true);
    for (const int *v = scheme->moved.var; v < scheme->moved.var + scheme->moved.count; v++)
        stays_append(out, particle->paths[*v].item, particle->paths[*v].count);
    for (int i = 0; scheme->kernel == BY_HUBS && i < scheme->count; i++)
        if (weigh_block(s, i, particle->paths))
            draw_block(s, out);
}
