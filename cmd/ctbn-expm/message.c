#include "message.h"

#include <string.h>

#include "alloc.h"
#include "limit.h"
#include "series.h"
#include "vector.h"

#define SAFE 1e-250      /* a double above this has lost nothing that matters to underflow */
#define UNDERFLOW 1e-290 /* at most this much can be lost in one advance, in all */
#define FADED 1e-200     /* an advance that leaves less is made in shorter pieces */
enum { MAX_LADDER_PIECES = 2000 };

Message message_new(size_t n)
{
    return (Message){NEW(Wide, n)};
}

void message_copy(Message *to, const Message *from, size_t n)
{
    memcpy(to->weight, from->weight, n * sizeof(Wide));
    to->doubt = from->doubt;
}

static inline bool exceeds(Wide a, Wide b)
{
    return a.e == b.e || a.m == 0 || b.m == 0 ? a.m > b.m : a.e > b.e;
}

Wide message_flatten(const Wide *weight, size_t n, double *out)
{
    Wide unit = {0};
    for (size_t i = 0; i < n; i++)
        if (exceeds(weight[i], unit))
            unit = weight[i];
    double inverse = unit.m > 0 ? 1 / unit.m : 0;
    for (size_t i = 0; i < n; i++)
        out[i] = weight[i].e == unit.e || weight[i].m == 0
                     ? weight[i].m * inverse
                     : wide_to_double((Wide){weight[i].m * inverse, weight[i].e - unit.e});
    return unit;
}

static size_t stride_of(const Model *model, int v)
{
    size_t stride = 1;
    for (int i = 0; i < v; i++)
        stride *= (size_t)model->vars[i].states.count;
    return stride;
}

void states_restrict(const Model *model, int v, StateSet set, char *alive)
{
    size_t stride = stride_of(model, v), n = stride_of(model, model->count);
    size_t size = (size_t)model->vars[v].states.count;
    for (size_t base = 0; base < n; base += size * stride)
        for (size_t s = 0; s < size; s++)
            for (size_t i = 0; !set[s] && i < stride; i++)
                alive[base + s * stride + i] = 0;
}

/* Doubt that is tiny beside every weight is a relative error, and those never grow. */
static void review_doubt(Message *m, const char *alive, size_t n)
{
    if (m->doubt.m == 0)
        return;
    Wide enough = wide_multiply(m->doubt, wide(1e20));
    for (size_t i = 0; i < n; i++)
        if ((!alive || alive[i]) && !exceeds(m->weight[i], enough))
            return;
    m->doubt = wide(0);
}

/* Weighs by the rates of the moves from outside `landing` into it. */
static void jump(Message *m, const Operator *op, Direction direction, const char *landing)
{
    Wide *next = NEW(Wide, op->n);
    Move *moves = NEW(Move, op->widest);
    double fastest = 0;
    for (size_t i = 0; i < op->n; i++) {
        if (landing[i] || (direction == FORWARD && m->weight[i].m == 0 && m->doubt.m == 0))
            continue;
        fastest = fmax(fastest, op->exit[i]);
        for (size_t k = operator_row(op, i, moves); k-- > 0;) {
            size_t from = direction == FORWARD ? i : moves[k].to,
                   to = direction == FORWARD ? moves[k].to : i;
            if (landing[moves[k].to])
                next[to] = wide_add(next[to], wide_multiply(m->weight[from], wide(moves[k].rate)));
        }
    }
    free(m->weight);
    free(moves);
    *m = (Message){next, wide_multiply(m->doubt, wide(fastest))};
}

void message_observe(Message *m, const Operator *op, Direction direction, const Observation *seen)
{
    if (!seen->at)
        return;
    char *allowed = memset(NEW(char, op->n), 1, op->n);
    states_restrict(op->model, seen->var, seen->at, allowed);
    if (seen->jump) {
        jump(m, op, direction, allowed);
    } else {
        for (size_t i = 0; i < op->n; i++)
            m->weight[i] = allowed[i] ? m->weight[i] : (Wide){0};
        review_doubt(m, allowed, op->n);
    }
    free(allowed);
}

/* Whether each state of the chain has a safe weight in `after`, or one that is 0 by rights: it had
 * none before, and no state with a weight leads to it. Overwrites `before`. */
static bool nothing_lost(const Message *m, const Chain *chain, Direction direction, double *before,
                         const double *after)
{
    size_t n = chain->op->n, zeros = 0;
    for (size_t i = 0; i < n; i++) {
        if (after[i] >= SAFE || !chain_has(chain, i))
            continue;
        if (after[i] > 0 || m->weight[i].m > 0)
            return false;
        zeros++;
    }
    if (!zeros)
        return true;
    double *spread = vector_new(chain->op);
    for (size_t i = 0; i < n; i++)
        before[i] = after[i] > 0;
    chain_step(chain, direction, 1, before, spread, NULL);
    size_t i = 0;
    while (i < n && (after[i] > 0 || spread[i] == 0))
        i++;
    vector_free(chain->op, spread);
    return i == n;
}

/* Once a piece scales all weights alike, so do all later ones (Collatz and Wielandt). Returns the
 * logarithm of the factor, and in *spread how far from alike they are. */
static double common_factor(const double *before, const double *after, size_t n, double *spread)
{
    double least = INFINITY, most = 0;
    for (size_t i = 0; i < n; i++)
        if (before[i] > 0 || after[i] > 0) {
            least = fmin(least, after[i] / before[i]);
            most = fmax(most, after[i] / before[i]);
        }
    *spread = most / least - 1;
    return log((least + most) / 2);
}

typedef struct {
    Propagator *p;
    Direction direction;
    double left, piece; /* of the time */
    double *before, *after;
    bool climbing; /* by the ladder, whose pieces may be of any length */
    bool probed;
} Passage;

/* Tries to cover the rest of a long time at once. Returns the factor for all weights. */
static Wide skip_ahead(Passage *s, double elapsed)
{
    const Chain *chain = &s->p->chain;
    double spread, log_factor = common_factor(s->before, s->after, chain->op->n, &spread);
    double pieces = s->left / s->piece, tolerance = s->p->tolerance;
    bool done = (spread + 1e-14) * pieces <= tolerance;
    if (!done && spread < 1e-13 && !chain->alive && !s->probed) {
        s->probed =
            true; /* weights that stand still may hide a slow leak, unless the chain mixes */
        done = limit_mixes(chain, SERIES_SPAN * tolerance / 1e-13);
    }
    if (!done) {
        if (chain->rate * elapsed * CHAIN_ROUNDING > tolerance)
            fail("cannot bring the error within %g over a time of %g between observations: the "
                 "chain "
                 "of %zu states is too stiff; try a larger --tolerance, or ctbn-sample --evidence",
                 tolerance, elapsed + s->left, chain->op->n);
        return wide(1);
    }
    s->left = 0;
    return chain->alive ? wide_exp(log_factor * pieces) : wide(1);
}

/* Returns false if the piece was too long for doubles. */
static bool advance_piece(Message *m, Passage *s, double time)
{
    const Chain *chain = &s->p->chain;
    size_t n = chain->op->n;
    double piece = fmin(s->piece, s->left);
    Wide unit = message_flatten(m->weight, n, s->before);
    vector_copy(s->after, s->before, n);
    s->after[n] = 0;
    propagator_advance(s->p, s->direction, piece, s->after, NULL);
    if (unit.m > 0 && vector_sum(s->after, n) < FADED)
        return false;
    s->left = unit.m > 0 ? s->left - piece : 0;
    Wide factor = s->left > 2 * s->piece && !s->climbing ? skip_ahead(s, time - s->left) : wide(1);
    if (!nothing_lost(m, chain, s->direction, s->before, s->after))
        m->doubt = wide_add(m->doubt, wide_multiply(unit, wide(UNDERFLOW)));
    unit = wide_multiply(unit, factor);
    for (size_t i = 0; i < n; i++)
        m->weight[i] = wide_multiply(wide(s->after[i]), unit);
    review_doubt(m, chain->alive, n);
    return true;
}

bool message_advance(Message *m, Propagator *p, Direction direction, double time)
{
    const Chain *chain = &p->chain;
    bool climbing = propagator_climbs(p, time);
    Passage s = {p,
                 direction,
                 time,
                 climbing ? time : SERIES_SPAN / chain->rate,
                 vector_new(chain->op),
                 vector_new(chain->op),
                 climbing};
    while (s.left > 0 && (!climbing || s.piece * MAX_LADDER_PIECES > time)) {
        if (!advance_piece(m, &s, time))
            s.piece /= 2;
        if (s.left > 0)
            report_progress("time units", time - s.left, time);
    }
    vector_free(chain->op, s.before);
    vector_free(chain->op, s.after);
    return s.left == 0;
}
