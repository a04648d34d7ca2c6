#include "score.h"

#include <math.h>

#include "alloc.h"

#define MAX_TABLE 3e7 /* numbers in one pass; families that need more are beyond any data */

/* The family's statistics, split by the state of every variable in turn. A row is one of the
 * numbers of one configuration; a column is one state of one variable. */
typedef struct {
    size_t configs, rows, columns;
    size_t *first_column; /* by variable */
    double *cell;
} Split;

/* Between two changes of the family, its time is shared out only as the others change; so a pass
 * costs little more than the changes, times the size of the family. */
static void count_all(Split *s, const History *h, const Moves *m, int child, const size_t *stride)
{
    size_t vars = (size_t)h->model->count, base = 0, own = 0;
    size_t *column = alloc_copy(s->first_column, vars * sizeof *column);
    double *since = NEW(double, vars), now = 0, *dwell = s->cell;
    for (const Change *c = h->changes;; now += c++->dwell) {
        bool ended = c == h->changes + h->count;
        if (!ended && !stride[c->var]) {
            dwell[column[c->var]] += now - since[c->var];
            since[c->var] = now;
            column[c->var] = s->first_column[c->var] + (size_t)c->state;
            continue;
        }
        for (size_t v = 0; now > 0 && v < vars; v++) {
            dwell[column[v]] += now - since[v];
            since[v] = 0;
        }
        now = 0;
        if (ended)
            break;
        if (c->var == child && c->count > 0) {
            double *counts = s->cell + (base + moves_column(m, (int)own, c->state)) * s->columns;
            for (size_t v = 0; v < vars; v++)
                counts[column[v]] += c->count;
        }
        size_t next = s->first_column[c->var] + (size_t)c->state;
        if (c->var == child)
            own = (size_t)c->state;
        else
            base += stride[c->var] * (next - column[c->var]);
        column[c->var] = next;
        dwell = s->cell + (base + own) * s->columns;
    }
    free(column);
    free(since);
}

static double log_gamma(double x)
{
    int sign;
    return lgamma_r(x, &sign);
}

/* The marginal likelihood of one configuration, whose numbers are `step` apart. The prior on each
 * exit rate is worth one event, at the variable's overall rate; on the next state it is uniform. */
static double score_config(const Moves *m, const double *numbers, size_t step)
{
    double score = 0;
    for (int from = 0; from < m->states; from++) {
        double dwell = numbers[(size_t)from * step], exits = 0,
               choices = m->first[from + 1] - m->first[from];
        for (int k = m->first[from]; k < m->first[from + 1]; k++) {
            double count = numbers[(size_t)(m->states + k) * step];
            exits += count;
            score += choices > 1 && count > 0 ? log_gamma(1 + count) : 0;
        }
        if (choices > 1 && exits > 0)
            score += log_gamma(choices) - log_gamma(choices + exits);
        if (choices > 0 && m->dwell[from] > 0 && dwell + exits > 0)
            score +=
                log_gamma(1 + exits) - (1 + exits) * log1p(dwell / m->dwell[from] * m->exits[from]);
    }
    return score;
}

static double score_split(const Split *s, const Moves *m, int v)
{
    double score = 0;
    for (size_t config = 0; config < s->configs; config++)
        for (size_t c = s->first_column[v]; c < s->first_column[v + 1]; c++)
            score +=
                score_config(m, s->cell + config * moves_width(m) * s->columns + c, s->columns);
    return score;
}

Scores score_family(const History *h, const Moves *moves, int child, VarSet parents)
{
    const Moves *m = &moves[child];
    size_t vars = (size_t)h->model->count, *stride = NEW(size_t, vars);
    Split s = {1, .first_column = NEW(size_t, vars + 1)};
    for (size_t v = 0; v < vars; v++)
        s.columns = s.first_column[v + 1] = s.first_column[v] + (size_t)moves[v].states;
    stride[child] = 1;
    for (int i = 0; i < parents.count; i++) {
        stride[parents.var[i]] = s.configs * moves_width(m);
        s.configs *= (size_t)moves[parents.var[i]].states;
    }
    s.rows = s.configs * moves_width(m);
    Scores scores = {NAN, -INFINITY, -1};
    if ((double)s.rows * (double)s.columns <= MAX_TABLE) {
        s.cell = NEW(double, s.rows *s.columns);
        count_all(&s, h, m, child, stride);
        /* Each parent is one of many candidates, and pays for that. Split by its own state, the
         * family is as it was. */
        double price = log((double)vars);
        scores.own = score_split(&s, m, child) - price * parents.count;
        for (int v = 0; v < (int)vars; v++) {
            double score =
                stride[v] ? -INFINITY : score_split(&s, m, v) - price * (parents.count + 1);
            if (score > scores.best)
                scores = (Scores){scores.own, score, v};
        }
    }
    free(s.cell);
    free(s.first_column);
    free(stride);
    return scores;
}
