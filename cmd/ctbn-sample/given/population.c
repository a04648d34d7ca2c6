#include "given/population.h"

#include <omp.h>

/* Violations lead from one explanation to another, so a few are kept until beta is 1: the penalty
 * grows only while a particle has more than these, on average. */
#define KEPT_VIOLATIONS 0.2
#define KEPT_PER_VARIABLE 0.002
#define PENALTY_SLOPE 50.0 /* for each unit of beta */
#define LAST_PENALTY 700.0 /* near the end of a double's range */
#define LONGEST_STEP 0.05  /* of beta */
/* A step changes the logarithms of the weights with this standard deviation. A particle that is
 * alone has no weight to keep even, and goes faster. */
#define SPREAD 0.7
#define LONE_SPREAD 2.0
#define EVEN_SHARE 0.6 /* the least effective size, over the size */

Populations populations_new(const Scheme *scheme, const EvaluatorPlan *evaluator_plan, int count,
                            uint64_t seed, uint64_t first)
{
    Populations all = {.scheme = scheme,
                       .evaluator_plan = evaluator_plan,
                       .count = count,
                       .population = NEW(Population, (size_t)count),
                       .threads = omp_get_max_threads()};
    all.sweepers = NEW(Sweeper, (size_t)all.threads);
    for (int i = 0; i < count; i++)
        random_start(&all.population[i].random, seed, first + (uint64_t)i);
    return all;
}

/* Particles that are added have no paths. */
static void set_size(Populations *all, int size)
{
    int variables = all->scheme->sites.findings->initial.model.count;
    for (Population *p = all->population; p < all->population + all->count; p++) {
        for (int i = size; i < all->size; i++) {
            for (int v = 0; v < variables; v++)
                free(p->particle[i].paths[v].item);
            free(p->particle[i].paths);
        }
        p->particle = alloc_resize(p->particle, (size_t)size, sizeof *p->particle);
        for (int i = all->size; i < size; i++)
            p->particle[i] = (Particle){.paths = NEW(Stays, (size_t)variables)};
        p->turn = 0;
        p->failed = false;
    }
    all->size = size;
}

void populations_resize(Populations *all, int size)
{
    set_size(all, 0);
    set_size(all, size);
}

void populations_drop_sweepers(Populations *all)
{
    for (Sweeper *s = all->sweepers; s < all->sweepers + all->threads; s++)
        if (s->scheme)
            sweeper_close(s);
}

void populations_free(Populations *all)
{
    populations_drop_sweepers(all);
    populations_resize(all, 0);
    for (Population *p = all->population; p < all->population + all->count; p++) {
        free(p->particle);
        free(p->trace.spread);
    }
    free(all->population);
    free(all->sweepers);
}

Sweeper *population_enter(Populations *all, Population *population)
{
    Sweeper *s = &all->sweepers[omp_get_thread_num()];
    if (!s->scheme)
        sweeper_open(s, all->scheme, all->evaluator_plan);
    s->random = &population->random;
    s->work = population->work;
    s->fastest = population->fastest;
    return s;
}

void population_leave(Population *population, const Sweeper *sweeper)
{
    population->work = sweeper->work;
    population->fastest = sweeper->fastest;
}

double populations_take_work(Populations *all)
{
    double work = 0;
    for (Population *p = all->population; p < all->population + all->count; p++) {
        work += p->work;
        p->work = isfinite(p->work) ? 0 : INFINITY;
    }
    return work;
}

void particle_copy(const Scheme *scheme, Particle *to, const Particle *from)
{
    to->energy = from->energy;
    for (const int *v = scheme->moved.var; v < scheme->moved.var + scheme->moved.count; v++) {
        to->paths[*v].count = 0;
        stays_append(&to->paths[*v], from->paths[*v].item, from->paths[*v].count);
    }
}

void populations_fill(Populations *all, int size)
{
    int before = all->size;
    set_size(all, size);
    for (Population *p = all->population; p < all->population + all->count; p++) {
        bool empty = !p->particle->paths[*all->scheme->moved.var].count;
        for (int i = empty ? 0 : before; i < size; i++)
            particle_copy(all->scheme, &p->particle[i],
                          &(empty ? all->population : p)->particle[i % before]);
    }
}

/* Systematic resampling (Kitagawa, 1996), by the running sums of the weights. The particles are
 * then shuffled, so that any few of them are a fair sample. */
static void resample(const Populations *all, Population *p, const double *sums)
{
    int size = all->size, *copies = NEW(int, (size_t)size);
    double offset = random_uniform(&p->random);
    for (int k = 0, i = 0; k < size; k++) {
        while (i + 1 < size && sums[i] <= (k + offset) / size * sums[size - 1])
            i++;
        copies[i]++;
    }
    for (int i = 0, spare = 0; i < size; i++) {
        p->particle[i].log_weight = 0;
        for (; copies[i] > 1; copies[i]--) {
            while (copies[spare])
                spare++;
            particle_copy(all->scheme, &p->particle[spare], &p->particle[i]);
            copies[spare] = 1;
        }
    }
    for (int i = 1; i < size; i++) {
        int other = (int)(random_uniform(&p->random) * (i + 1));
        SWAP(p->particle[i], p->particle[other]);
    }
    free(copies);
}

/* Resampling adds noise, so it waits until the weights are uneven, or beta is 1. */
static void reweigh(const Populations *all, Population *p, Temper change)
{
    double top = -INFINITY, sum = 0, squares = 0;
    for (Particle *particle = p->particle; particle < p->particle + all->size; particle++) {
        particle->log_weight += temper_energy(change, particle->energy);
        top = fmax(top, particle->log_weight);
    }
    p->failed = top == -INFINITY;
    if (p->failed)
        return;
    double *sums = NEW(double, (size_t)all->size);
    for (int i = 0; i < all->size; i++) {
        double weight = exp(p->particle[i].log_weight - top);
        sums[i] = sum += weight;
        squares += weight * weight;
    }
    if (sum * sum < EVEN_SHARE * all->size * squares || change.beta == 0)
        resample(all, p, sums);
    free(sums);
}

static double mean_energy(const Particle *particle, int count, Temper direction)
{
    double sum = 0;
    for (int i = 0; i < count; i++)
        sum += temper_energy(direction, particle[i].energy);
    return sum / count;
}

/* Over all populations. */
static double grand_mean(const Populations *all, Temper direction)
{
    double sum = 0;
    for (int k = 0; k < all->count; k++)
        sum += mean_energy(all->population[k].particle, all->size, direction);
    return sum / all->count;
}

/* Of the energy along a direction of tempering: within populations, or among lone particles. */
static double deviation(const Populations *all, Temper direction)
{
    double squares = 0, grand = grand_mean(all, direction);
    for (const Population *p = all->population; p < all->population + all->count; p++) {
        double mean = all->size > 1 ? mean_energy(p->particle, all->size, direction) : grand;
        for (int i = 0; i < all->size; i++)
            squares += pow(temper_energy(direction, p->particle[i].energy) - mean, 2);
    }
    return sqrt(squares / all->count / MAX(all->size - 1, 1));
}

/* The length of a step follows from the spread of the weights that it would give. */
static Temper next_temper(const Populations *all, Temper now, double violations, double fineness)
{
    double kept = fmax(KEPT_VIOLATIONS, KEPT_PER_VARIABLE * all->scheme->moved.count);
    Temper direction = {.beta = now.beta < 1,
                        .penalty = now.beta >= 1 || violations > kept ? PENALTY_SLOPE : 0};
    double spread = all->size > 1 ? SPREAD : LONE_SPREAD;
    double step =
        fmin(spread / deviation(all, direction),
             now.beta < 1 ? LONGEST_STEP : fmax(LONGEST_STEP, now.penalty / PENALTY_SLOPE / 4)) /
        fineness;
    return (Temper){.beta = fmin(now.beta + step, 1),
                    .penalty = now.penalty + step * direction.penalty};
}

static void take_step(Populations *all, Temper from, Temper to)
{
    Temper change = {.beta = to.beta - from.beta, .penalty = to.penalty - from.penalty};
#pragma omp parallel for schedule(dynamic)
    for (int k = 0; k < all->count; k++) {
        Population *p = &all->population[k];
        Sweeper *s = population_enter(all, p);
        reweigh(all, p, change);
        for (int i = 0; i < all->size && !p->failed; i++)
            sweep(s, &p->particle[i], to);
        population_leave(p, s);
    }
}

static bool start_all(Populations *all)
{
    bool found = true;
#pragma omp parallel for schedule(dynamic) reduction(&& : found)
    for (int k = 0; k < all->count; k++) {
        Population *p = &all->population[k];
        Sweeper *s = population_enter(all, p);
        for (int i = 0; i < all->size && found; i++)
            found = sweep_start(s, &p->particle[i]);
        population_leave(p, s);
    }
    return found;
}

double populations_probe(Populations *all)
{
    populations_resize(all, 1);
    if (!start_all(all))
        return INFINITY;
    populations_take_work(all);
    take_step(all, (Temper){0}, (Temper){.beta = LONGEST_STEP, .penalty = 1});
    return populations_take_work(all) / all->count;
}

/* A population in which every particle has a violation takes the particles of another. Those are
 * then not independent, so that is allowed only for a few. */
static Annealing finish(Populations *all, Temper now)
{
    take_step(all, now, TEMPER_POSTERIOR);
    int failed = 0;
    for (int k = 0; k < all->count; k++)
        failed += all->population[k].failed;
    if (4 * failed > all->count)
        return NO_PATH_FOUND;
    for (int k = 0, donor = 0; k < all->count; k++) {
        if (!all->population[k].failed)
            continue;
        while (all->population[donor].failed)
            donor++;
        for (int i = 0; i < all->size; i++)
            particle_copy(all->scheme, &all->population[k].particle[i],
                          &all->population[donor].particle[i]);
        donor++;
    }
    return ANNEALED;
}

Annealing populations_anneal(Populations *all, double fineness, double *budget)
{
    int size = all->size;
    if (!start_all(all))
        return NO_PATH;
    Temper now = {0};
    int steps = 0;
    for (;; steps++) {
        double violations = -grand_mean(all, (Temper){.penalty = 1});
        Temper next = next_temper(all, now, violations, fineness);
        *budget -= populations_take_work(all);
        if (!(*budget > 0))
            return OUT_OF_TIME;
        if (now.beta >= 1 && (violations * size <= 0.1 * (size - 1) || now.penalty >= LAST_PENALTY))
            break;
        take_step(all, now, next);
        now = next;
        report_progress("of the annealing", now.beta, 1);
    }
    report_note("%d populations of %d annealed in %d steps", all->count, size, steps);
    return finish(all, now);
}
