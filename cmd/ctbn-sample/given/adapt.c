#include "given/adapt.h"

#include <limits.h>

#include "given/weights.h"

enum { FEWEST_ROUNDS = 12, MOST_ROUNDS = 60, YOUTH = 4 /* rounds before it can be replaced */ };
enum { SIZE = 48, PARTICLES = TILTS * SIZE, STEP_TRIES = 4 };
enum { TRIES = 250, ELITE = 25, FEW = 12 }; /* of an explorer in one step */
enum { EXPLORER_STEPS = 3, REPLACED = 2 };  /* in a round */
#define MEMORY 0.7                          /* the weight that data keep in the next round */
#define EXPLORER_MEMORY 0.5
#define NEGLIGIBLE 1e-5 /* share of the posterior */
#define LEAST_WORK 1e9  /* for the search, where rounds are cheap */
#define BOLDEST 1.5     /* floor of an explorer */
#define LEAVING 0.01    /* its factor on the moves away from what is next seen */
#define SEED_WEIGHT 6.0 /* of one particle, in paths */
#define MOST_SPEED 12.0 /* of an explorer, over that of the model */
#define STRAYS 0.4      /* moves in a path that only the floor calls for */
#define HOPELESS 1e10   /* tries */
#define PATIENCE 8.0    /* steps of a chain, within which all but 1% of the particles move */

typedef struct {
    TiltData data;
    int born, tolerated;
    bool explores; /* as it has few particles */
    /* The logarithms of its share of the evidence's probability, and of the part that it alone is
     * responsible for. */
    double mass, own;
} Component;

typedef struct {
    Tilts *tilts;
    Populations *all;
    Component component[TILTS];
    Proposal weighed[PARTICLES]; /* after their last steps */
    int round;
    TiltFloor floor;
    double log_mean; /* of the weights, which is the probability of the evidence */
    TiltData known;  /* of some particles */
} Adaptation;

static Particle *particle_at(const Adaptation *a, int i)
{
    return &a->all->population[i / SIZE].particle[i % SIZE];
}

/* Sweeps tell copies apart. They are given about as much work as the proposals. */
static double step_population(Adaptation *a, Sweeper *s, int k)
{
    double log_sum = -INFINITY, spare = 0;
    for (int n = 0, first = (int)(random_uniform(s->random) * SIZE); n < SIZE; n++) {
        int i = k * SIZE + (first + n) % SIZE;
        Particle *particle = particle_at(a, i);
        double before = s->work;
        Proposal tried = proposer_resample(s->proposer, particle->paths, STEP_TRIES, s->random);
        log_sum = weight_add(true, log_sum, tried.log_weight);
        if (spare >= 0)
            sweep(s, particle, TEMPER_POSTERIOR);
        spare += 2 * tried.work - (s->work - before);
        a->weighed[i] = proposer_replay(s->proposer, particle->paths);
        s->work += tried.work + a->weighed[i].work;
    }
    return log_sum;
}

/* Those that do not agree with the evidence yet become copies of those that do. */
static void replace_failed(Adaptation *a)
{
    for (int i = 0, donor = -1; i < 2 * PARTICLES; i++) {
        int own = i % PARTICLES;
        if (a->weighed[own].log_weight > -INFINITY) {
            donor = own;
        } else if (donor >= 0) {
            particle_copy(a->all->scheme, particle_at(a, own), particle_at(a, donor));
            a->weighed[own] = a->weighed[donor];
        }
    }
}

static void step_particles(Adaptation *a)
{
    double log_sum[TILTS], sum = -INFINITY;
#pragma omp parallel for schedule(dynamic)
    for (int k = 0; k < TILTS; k++) {
        Sweeper *s = population_enter(a->all, &a->all->population[k]);
        log_sum[k] = step_population(a, s, k);
        population_leave(&a->all->population[k], s);
    }
    for (int k = 0; k < TILTS; k++)
        sum = weight_add(true, sum, log_sum[k]);
    replace_failed(a);
    sum += log((1 - MEMORY) / (PARTICLES * STEP_TRIES));
    a->log_mean = weight_add(true, a->log_mean + log(MEMORY), sum);
}

typedef struct {
    Proposal proposal;
    uint64_t stream;
} Try;

static int compare_tries(const void *a, const void *b)
{
    const Try *x = a, *y = b;
    int order = COMPARE(x->proposal.violations, y->proposal.violations);
    order = order ? order : COMPARE(y->proposal.log_weight, x->proposal.log_weight);
    return order ? order : COMPARE(x->stream, y->stream);
}

/* A try is not stored: its stream makes it again. */
static Proposal run_try(Sweeper *s, int component, int tolerated, uint64_t seed, uint64_t stream)
{
    Random random;
    random_start(&random, seed, stream);
    Proposal proposal = proposer_run(s->proposer, component, tolerated, &random);
    s->work += proposal.work;
    return proposal;
}

/* Of a component's own population, the one that the mixture would soonest replace. */
static Particle *take_lightest(Adaptation *a, int k)
{
    int lightest = k * SIZE;
    for (int i = lightest; i < (k + 1) * SIZE; i++)
        lightest = a->weighed[i].log_weight < a->weighed[lightest].log_weight ? i : lightest;
    a->weighed[lightest].log_weight = INFINITY;
    return particle_at(a, lightest);
}

/* The best tries count alike, as no single one may decide the fit. Those with as few violations as
 * the last of them count by their weights. With `settles`, a few become particles: those stay only
 * if they have found something that matters. */
static void explore(Adaptation *a, Sweeper *s, int k, bool settles)
{
    Component *c = &a->component[k];
    uint64_t seed = (uint64_t)(random_uniform(s->random) * 0x1p53);
    Try tries[TRIES];
    int count = 0, hits = 0;
    tilt_data_scale(&c->data, a->tilts, EXPLORER_MEMORY);
    for (uint64_t i = 0; i < TRIES; i++) {
        Proposal p = run_try(s, k, c->tolerated, seed, i);
        if (p.log_weight == -INFINITY)
            continue;
        tries[count++] = (Try){.proposal = p, .stream = i};
        if (p.violations)
            continue;
        hits++;
        double mass = p.log_weight - log(TILTS * TRIES * EXPLORER_STEPS);
        c->mass = weight_add(true, c->mass, mass);
        c->own = weight_add(true, c->own, mass + log(p.responsibility));
    }
    qsort(tries, (size_t)count, sizeof *tries, compare_tries);
    c->tolerated = hits >= 2 * FEW ? 0 : INT_MAX;
    int elite = MIN(hits >= FEW ? MAX(hits / 4, FEW) : count, ELITE);
    for (int i = 0; i < count; i++) {
        Proposal own = tries[i].proposal, last = tries[MIN(i, elite - 1)].proposal;
        if (own.violations == last.violations &&
            last.log_weight - own.log_weight < random_exponential(s->random)) {
            run_try(s, k, INT_MAX, seed, tries[i].stream);
            proposer_count(s->proposer, &c->data);
            if (settles && i < MIN(hits, FEW) && c->own > a->log_mean + log(NEGLIGIBLE))
                proposer_write(s->proposer, take_lightest(a, k)->paths);
        }
    }
}

static void gather_particles(Adaptation *a, Sweeper *s, int k)
{
    Component *c = &a->component[k];
    double count = 0, own = 0;
    tilt_data_scale(&c->data, a->tilts, MEMORY);
    for (int i = 0; i < PARTICLES; i++) {
        if (a->weighed[i].likeliest != k || a->weighed[i].log_weight == -INFINITY)
            continue;
        count++;
        own += a->weighed[i].responsibility;
        s->work += proposer_replay(s->proposer, particle_at(a, i)->paths).work;
        proposer_count(s->proposer, &c->data);
    }
    c->explores = 2 * count < FEW;
    c->mass = a->log_mean + log(count / PARTICLES);
    c->own = a->log_mean + log(own / PARTICLES);
}

/* No component changes while any is drawn from. */
static void refit(Adaptation *a)
{
    for (int step = 0; step < EXPLORER_STEPS; step++) {
#pragma omp parallel for schedule(dynamic)
        for (int k = 0; k < TILTS; k++) {
            Sweeper *s = population_enter(a->all, &a->all->population[k]);
            if (!step)
                gather_particles(a, s, k);
            if (a->component[k].explores)
                explore(a, s, k,
                        step + 1 == EXPLORER_STEPS && a->round - a->component[k].born == YOUTH - 1);
            population_leave(&a->all->population[k], s);
        }
        for (int k = 0; k < TILTS; k++)
            if (a->component[k].data.paths > 0 && (!step || a->component[k].explores))
                tilts_fit(a->tilts, k, &a->component[k].data, a->floor);
    }
}

static void restart(Adaptation *a, int k)
{
    a->component[k].born = a->round;
    a->component[k].tolerated = INT_MAX;
    tilt_data_scale(&a->component[k].data, a->tilts, 0);
    tilts_reset(a->tilts, k);
}

static void start_from_particle(Adaptation *a, Sweeper *s, int k, const Particle *particle)
{
    TiltData *data = &a->component[k].data;
    restart(a, k);
    s->work += proposer_replay(s->proposer, particle->paths).work;
    proposer_count(s->proposer, data);
    tilt_data_scale(data, a->tilts, SEED_WEIGHT);
    tilts_fit(a->tilts, k, data, a->floor);
}

/* A few runs show the rare moves, which a high floor then makes usual; twice, as those open others.
 * Mostly that spares those of the known explanations, or the rarest, which would hide an
 * explanation that needs many of the others. And for some part of the span, the whole network runs
 * faster. */
static void start_explorer(Adaptation *a, Sweeper *s, int k)
{
    TiltData *data = &a->component[k].data;
    TiltFloor floor = {.moves = BOLDEST * pow(a->floor.moves, pow(random_uniform(s->random), 2))};
    floor.known = random_uniform(s->random) < 0.6 ? &a->known : NULL;
    floor.rarest =
        random_uniform(s->random) < 0.5 ? 0.03 * pow(1e-4, pow(random_uniform(s->random), 2)) : 0;
    tilt_data_scale(&a->known, a->tilts, 0);
    for (int i = 0; floor.known && i < PARTICLES; i += SIZE / FEW) {
        s->work += proposer_replay(s->proposer, particle_at(a, i)->paths).work;
        proposer_count(s->proposer, &a->known);
    }
    restart(a, k);
    for (int pass = 0; pass < 2; pass++) {
        for (int i = 0; i < FEW; i++) {
            s->work += proposer_run(s->proposer, k, INT_MAX, s->random).work;
            proposer_count(s->proposer, data);
        }
        tilts_fit(a->tilts, k, data, floor);
        tilt_data_scale(data, a->tilts, 0);
    }
    int bins = a->tilts->bins;
    int first = (int)(fmax(1.5 * random_uniform(s->random) - 0.7, 0) * bins);
    int last = first + (int)((bins - first) * (0.3 + 1.4 * random_uniform(s->random)));
    TiltChange change = {.first_bin = first, .last_bin = last};
    change.speed = pow(MOST_SPEED, 1.2 * random_uniform(s->random) - 0.2);
    change.leaving = random_uniform(s->random) < 0.7 ? LEAVING : 1;
    tilts_change(a->tilts, k, change);
}

/* The logarithm of how much a component would be missed. Even a small explanation is kept, if no
 * other component has it. */
static double need(const Component *c)
{
    return c->own > -INFINITY ? c->own - 0.5 * c->mass : -INFINITY;
}

/* The grown component that is needed least starts anew: mostly as an explorer, and sometimes from
 * the particle that is covered worst. */
static void replace_one(Adaptation *a, bool from_particle)
{
    int least = -1, worst = 0;
    double top = -INFINITY;
    for (int k = 0; k < TILTS; k++)
        if (a->round - a->component[k].born >= YOUTH &&
            (least < 0 || need(&a->component[k]) < need(&a->component[least])))
            least = k;
    for (int i = 0; i < PARTICLES; i++)
        if (isfinite(a->weighed[i].log_weight) && a->weighed[i].log_weight > top) {
            top = a->weighed[i].log_weight;
            worst = i;
        }
    if (least < 0)
        return;
    Sweeper *s = population_enter(a->all, a->all->population);
    if (from_particle)
        start_from_particle(a, s, least, particle_at(a, worst));
    else
        start_explorer(a, s, least);
    population_leave(a->all->population, s);
}

static int compare_weights(const void *a, const void *b)
{
    const Try *x = a, *y = b;
    int order = COMPARE(y->proposal.log_weight, x->proposal.log_weight);
    return order ? order : COMPARE(x->stream, y->stream);
}

/* Lists the particles by their numbers, with the heaviest first. A particle moves after about as
 * many tries as its weight is times the mean. */
static Efficiency rank_particles(const Adaptation *a, Try *rank)
{
    double work = 0;
    for (int i = 0; i < PARTICLES; i++) {
        rank[i] = (Try){.proposal = a->weighed[i], .stream = (uint64_t)i};
        work += a->weighed[i].work / PARTICLES;
    }
    qsort(rank, PARTICLES, sizeof *rank, compare_weights);
    if (a->log_mean == -INFINITY || rank->proposal.log_weight == -INFINITY)
        return (Efficiency){.usual = INFINITY, .tries = INFINITY, .work = work};
    double usual = exp(rank[PARTICLES / 5].proposal.log_weight - a->log_mean);
    double heavy = exp(rank[PARTICLES / 100].proposal.log_weight - a->log_mean);
    return (Efficiency){
        .usual = usual, .tries = fmax(fmax(usual, heavy / PATIENCE), 1), .work = work};
}

/* Chains that start where the mixture is weakest show whether they can leave. */
static void choose_starts(Adaptation *a, const Try *rank)
{
    for (int k = 0; k < a->all->count; k++) {
        double place = pow((k + 1.0) / (a->all->count + 1), 2) * PARTICLES;
        Particle *from = particle_at(a, (int)rank[(int)place].stream);
        if (from != a->all->population[k].particle)
            particle_copy(a->all->scheme, a->all->population[k].particle, from);
    }
    populations_fill(a->all, 1);
}

static void start_components(Adaptation *a)
{
    Sweeper *s = population_enter(a->all, a->all->population);
    for (int k = 0; k < TILTS; k++) {
        a->component[k].data = tilt_data_new(a->tilts);
        a->tilts->share[k] = 1.0 / TILTS;
        start_from_particle(a, s, k, a->all->population[k].particle);
        a->component[k].born = 1 - YOUTH;
    }
    population_leave(a->all->population, s);
}

/* Most draws go by the components' masses, and some evenly. */
static void share_out(Adaptation *a)
{
    double sum = -INFINITY;
    for (int k = 0; k < TILTS; k++)
        sum = weight_add(true, sum, a->component[k].mass);
    for (int k = 0; k < TILTS && sum > -INFINITY; k++)
        a->tilts->share[k] = (exp(a->component[k].mass - sum) + 1.0 / TILTS) / 2;
}

Efficiency adapt_tilts(Populations *all, double draws, double *budget)
{
    ASSERT(all->count >= TILTS);
    Adaptation *a = NEW(Adaptation, 1);
    *a = (Adaptation){.tilts = all->scheme->tilts,
                      .all = all,
                      .floor = {.moves = STRAYS / all->scheme->moved.count},
                      .log_mean = -INFINITY};
    populations_fill(all, SIZE);
    a->known = tilt_data_new(a->tilts);
    start_components(a);
    Efficiency found = {0};
    Try rank[PARTICLES];
    int last = MOST_ROUNDS;
    for (double spent = 0;; a->round++) {
        step_particles(a);
        found = rank_particles(a, rank);
        bool hopeless = a->round >= YOUTH * (1 + isinf(found.usual)) && found.usual > HOPELESS;
        if (a->round == last || hopeless || !(*budget > 0))
            break;
        refit(a);
        double work = populations_take_work(all);
        spent += work;
        *budget -= work;
        bool enough =
            a->round >= FEWEST_ROUNDS && fmax(found.tries * found.work * draws, LEAST_WORK) < spent;
        if (enough || *budget < (YOUTH + 1) * work)
            last = MIN(last, a->round + YOUTH);
        for (int i = 0; i < REPLACED && a->round + YOUTH < last; i++)
            replace_one(a, !i && a->round % 3 == 2);
        report_progress("rounds of fitting proposals", a->round, last);
    }
    choose_starts(a, rank);
    share_out(a);
    report_note("after %d rounds of fitting, %.3g to %.3g proposals are worth one draw", a->round,
                found.usual, found.tries);
    for (int k = 0; k < TILTS; k++)
        tilt_data_free(&a->component[k].data);
    tilt_data_free(&a->known);
    free(a);
    return found;
}
