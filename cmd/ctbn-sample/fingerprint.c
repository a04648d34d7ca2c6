#include "fingerprint.h"

#include <string.h>

/* The finaliser of SplitMix64 (Steele, Lea and Flood, 2014). */
static void add(uint64_t *hash, uint64_t word)
{
    uint64_t z = (*hash ^ word) + 0x9e3779b97f4a7c15;
    z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
    z = (z ^ z >> 27) * 0x94d049bb133111eb;
    *hash = z ^ z >> 31;
}

/* To about seven digits, as the last ones of a computed rate differ from machine to machine. */
static void add_number(uint64_t *hash, double x)
{
    uint64_t bits;
    memcpy(&bits, &x, sizeof bits);
    add(hash, (bits + (1 << 28)) >> 29);
}

static void add_bytes(uint64_t *hash, const char *bytes, size_t count)
{
    add(hash, count);
    for (size_t i = 0; i < count; i++)
        add(hash, (unsigned char)bytes[i]);
}

static void add_parents(uint64_t *hash, const Rule *rule)
{
    add(hash, (uint64_t)rule->parents);
    for (int i = 0; i < rule->parents; i++)
        add(hash, (uint64_t)rule->parent[i]);
}

static void add_variable(uint64_t *hash, const Variable *var)
{
    int size = var->states.count;
    add_bytes(hash, var->name, strlen(var->name));
    for (int s = 0; s < size; s++)
        add_bytes(hash, var->states.key[s], strlen(var->states.key[s]));
    add_parents(hash, &var->cim);
    for (int config = 0; config < var->cim.configs; config++)
        for (int s = 0; s < size; s++) {
            Rates rates = rates_of_row(var, rates_first_row(var, config) + s);
            add(hash, (uint64_t)rates.count);
            for (int m = 0; m < rates.count; m++) {
                add(hash, rates.moves[m].to);
                add_number(hash, rates.moves[m].rate);
            }
        }
    add_parents(hash, &var->initial);
    for (int config = 0; config < var->initial.configs; config++)
        for (int s = 0; s < size; s++)
            add_number(hash,
                       var->start ? var->start[var->initial.block[config] * size + s] : 1.0 / size);
}

static void add_observation(uint64_t *hash, const Model *model, const Observation *seen)
{
    size_t size = (size_t)model->vars[seen->var].states.count;
    add(hash, (uint64_t)seen->var);
    add_number(hash, seen->time);
    add(hash, seen->jump);
    add_bytes(hash, seen->at, seen->at ? size : 0);
    add_bytes(hash, seen->after, seen->after ? size : 0);
}

uint64_t fingerprint(const Plan *plan)
{
    uint64_t hash = 0;
    for (int v = 0; v < plan->model->count; v++)
        add_variable(&hash, &plan->model->vars[v]);
    add(&hash, (uint64_t)plan->burn_in);
    add_number(&hash, plan->burn_in_time);
    add(&hash, plan->steered != NULL); /* weighted and plain draws are on different scales */
    if (plan->route)
        for (size_t i = 0; i < plan->route->count; i++)
            add_observation(&hash, plan->model, plan->route->legs[i].seen);
    return hash;
}
