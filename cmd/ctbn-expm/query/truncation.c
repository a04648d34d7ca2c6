#include "query/truncation.h"

#include <math.h>
#include <stdio.h>

#include "base/alloc.h"
#include "math/underflow.h"
#include "matrix/memory.h"
#include "matrix/vector.h"
#include "query/explore.h"
#include "query/magnitude.h"
#include "query/phases.h"

#define SOLVER_SHARE 0.1   /* of the relative bound */
#define LOST_ACCURACY 0.01 /* relative */
#define FIRST_STATES 1000.0
#define FEW_STATES 2e4      /* up to which the list grows fastest */
#define JUDGED_MOVES 5e5    /* from which its growth is extrapolated */
#define HOPELESS_STATES 2e6 /* that have not caught half of the mass */
#define HOPELESS_FACTOR 10  /* over what memory holds */

/* A list that has been tried. */
typedef struct {
    double states;
    double lost; /* the most, over all times and subjects */
    double kept; /* the share of the time that is spent inside it, without evidence */
} Round;

typedef struct {
    Subnet subnet;
    StateList *list;
    const Query *query;
    const View *view;
    ListSolver *solve;
    double tolerance, horizon;
    double *scale;   /* by column of the answer: the most that it gains from a unit of mass */
    double needed;   /* the mass that may be lost, as far as is known */
    double foreseen; /* of the loss, by the last exploration */
    double caution;  /* falls each time that an exploration has stopped too soon */
    int rounds;
    Round *round;
} Truncation;

static bool is_relative(const Truncation *t)
{
    return t->view->kind != VIEW_PROJECTION;
}

static Answer solve_variant(const Truncation *t, const Query *query, View view, double tolerance)
{
    Subnet subnet = t->subnet;
    subnet.query = query;
    view.event = t->view->event;
    return t->solve(&subnet, &view, tolerance);
}

/* The solver has half of the tolerance, as rounding over many products needs that much. */
static Answer find_answer(const Truncation *t)
{
    Query query = *t->query;
    query.relative *= 2 * SOLVER_SHARE;
    return solve_variant(t, &query, *t->view, t->tolerance / 2);
}

static Times one_time(double *time)
{
    return (Times){.count = 1, .distinct = 1, .given = time, .sorted = time};
}

/* By time; or with evidence, by subject, at the last time that matters. */
static Answer find_lost(const Truncation *t)
{
    Query query = *t->query;
    double last = query.ahead ? times_last(&query.question.times) : t->horizon;
    if (query.evidence.count)
        query.question.times = one_time(&last);
    query.evidence.keeps_times = query.filter = false;
    query.ask = ASK_MEANS;
    query.measure = AT_INSTANT;
    query.relative = LOST_ACCURACY;
    Answer lost = solve_variant(t, &query, (View){.kind = VIEW_LOST}, query.tolerance = 1e-6);
    vector_scale(lost.values, 1 + 2 * LOST_ACCURACY, lost.rows);
    return lost;
}

/* It only guides the search, so small values are kept however wrong they may be. */
static Answer find_dwell(const Truncation *t)
{
    Query query = *t->query;
    double last = t->horizon;
    query.question.times = one_time(&last);
    query.question.passage &= !query.evidence.count;
    query.evidence = (Evidence){0};
    query.measure = IN_TOTAL;
    query.relative = 1e300;
    View view = {.kind = VIEW_PROJECTION,
                 .projection = {.kind = PROJECT_STATES, .size = t->subnet.space.size}};
    return solve_variant(t, &query, view, query.tolerance = 1e-8);
}

/* An event has both, unless --relative is given. */
static double allowed_loss(const Truncation *t, double value, double scale)
{
    const Query *query = t->query;
    double absolute = t->tolerance / 4;
    double relative = query->relative * t->tolerance / query->tolerance * (1 - SOLVER_SHARE) *
                      fabs(value) / scale;
    if (!is_relative(t))
        return absolute;
    return t->view->kind == VIEW_MEANS || query->has_relative ? relative : fmin(absolute, relative);
}

typedef struct {
    double excess; /* of the loss over what is allowed */
    double value, error;
} Worst;

static Worst find_worst(const Truncation *t, Answer answer, Answer lost)
{
    const Query *query = t->query;
    Worst worst = {0};
    for (size_t row = 0; row < answer.rows; row++) {
        double loss = query->evidence.count ? t->round[t->rounds - 1].lost : lost.values[row];
        double span = query->measure != IN_TOTAL || !is_relative(t) ? 1
                      : query->evidence.count                       ? t->horizon
                                              : query->question.times.sorted[row];
        for (size_t k = 0; k < answer.width && loss * span > UNDERFLOW_LOSS; k++) {
            double value = answer.values[row * answer.width + k], scale = span * t->scale[k];
            double excess = loss / allowed_loss(t, value, scale);
            if (excess > worst.excess)
                worst = (Worst){.excess = excess, .value = value, .error = loss * scale};
        }
    }
    return worst;
}

static double moves_per_state(const Truncation *t)
{
    return 2.0 * t->subnet.set.count;
}

static double capacity(const Truncation *t)
{
    return memory_limit() / (MEMORY_PER_STATE + 200 + 24 * moves_per_state(t));
}

/* The last round with at most a share of the states of the latest. */
static const Round *earlier_round(const Truncation *t, double share)
{
    const Round *last = &t->round[t->rounds - 1], *round = last;
    while (round > t->round && round->states > share * last->states)
        round--;
    return round;
}

/* The states that would be enough, if the loss goes on falling as a power of their number. */
static double extrapolate(const Truncation *t, double share)
{
    const Round *last = &t->round[t->rounds - 1], *before = earlier_round(t, share);
    double power = log(before->lost / last->lost) / log(last->states / before->states);
    return power > 0 ? last->states * pow(last->lost / t->needed, 1 / power) : INFINITY;
}

/* While most of the mass is lost, the time for which it is kept shows how the list is doing. */
static bool is_spreading(const Truncation *t)
{
    const Round *last = &t->round[t->rounds - 1], *before = earlier_round(t, 0.3);
    if (last->lost < 0.01 || last->states * moves_per_state(t) < JUDGED_MOVES)
        return false;
    double power = log(last->kept / before->kept) / log(last->states / before->states);
    bool in_sight = last->kept > 0.9 || (power > 0 && last->states * pow(last->kept, -1 / power) <
                                                          capacity(t) / HOPELESS_FACTOR);
    return !in_sight || (last->lost > 0.5 && last->states > HOPELESS_STATES);
}

_Noreturn static void refuse(const Truncation *t, Answer lost)
{
    Worst worst = find_worst(t, find_answer(t), lost);
    const Query *query = t->query;
    char need[400], instead[200] = "";
    double share = query->tolerance / t->tolerance,
           passing = 1.5 * share * worst.error / fabs(worst.value);
    int length = snprintf(need, sizeof need, "the %zu likeliest joint states ", t->list->count);
    if (is_relative(t))
        snprintf(need + length, sizeof need - (size_t)length,
                 "only show that a value lies between %.6g and %.6g",
                 worst.value -
                     (t->view->kind == VIEW_EVENT && !query->evidence.count && worst.value < 0.5
                          ? 0
                          : worst.error),
                 worst.value + worst.error);
    else
        snprintf(need + length, sizeof need - (size_t)length, "miss a probability of %.2g",
                 worst.error);
    if (is_relative(t) && passing < 1)
        snprintf(instead, sizeof instead, ", or give --relative %.2g", passing);
    else if (!is_relative(t) && 5 * share * worst.error <= 0.01)
        snprintf(instead, sizeof instead, ", or give --tolerance %.2g", 5 * share * worst.error);
    if (*instead || worst.value + worst.error < 1e-4)
        memory_suggest(instead);
    memory_refuse(subnet_place(&t->subnet), need,
                  fmin(memory_limit() * fmax(extrapolate(t, 0.1) / capacity(t), 1),
                       MEMORY_PER_STATE * joint_size(t->subnet.space.model)));
}

/* Returns false if no list that fits can be expected to do. */
static bool grow(Truncation *t, Answer dwell)
{
    Round *last = &t->round[t->rounds - 1];
    last->kept = vector_sum(dwell.values, t->list->count) / t->horizon;
    bool goes_on = !is_spreading(t);
    double wanted =
        last->states < FEW_STATES
            ? 4 * last->states + FIRST_STATES
            : fmin(fmax(1.05 * extrapolate(t, 0.99), 1.25 * last->states), 3 * last->states);
    /* A search sees well ahead where paths seldom meet again; elsewhere its weights fall too fast.
     */
    bool sees_ahead = last->lost < 100 * t->foreseen || t->rounds < 2;
    if (sees_ahead && last->lost < 0.01)
        wanted = fmin(fmax(last->lost / t->needed / 2, 1.25), 8) * last->states + FIRST_STATES;
    if (t->foreseen <= t->needed && t->rounds > 1)
        t->caution /= 3;
    Exploration plan = {
        .dwell = dwell.values,
        .horizon = t->horizon,
        .most = (size_t)fmax(fmin(wanted, capacity(t)) - last->states, 1),
        .enough = sees_ahead && !t->query->evidence.count ? 0.9 * t->needed * t->caution : 0,
        .stop = t->query->question.passage && !t->query->evidence.count ? t->view->event : -1};
    if (goes_on) {
        t->foreseen = explore(&t->subnet, t->list, plan);
        statelist_sort(t->list);
        t->subnet.space = statespace_make(t->subnet.space.model, t->list);
    }
    return goes_on;
}

/* Returns false if some number of the view has no bound. */
static bool find_scales(Truncation *t)
{
    const Query *query = t->query;
    size_t width = MAX(view_width(t->view), 1);
    bool bounded = true;
    t->scale = NEW(double, width);
    for (size_t k = 0; k < width; k++) {
        t->scale[k] = t->view->kind != VIEW_MEANS;
        for (int i = 0; t->view->kind == VIEW_MEANS && i < query->used.count; i++)
            t->scale[k] =
                fmax(t->scale[k], magnitude_of(settings_model(query->settings, query->used.var[i]),
                                               t->view->means.var[k]));
        bounded &= isfinite(t->scale[k]);
    }
    return bounded;
}

/* Returns an answer without values if the list must be longer, or has all the states. */
static Answer try_list(Truncation *t)
{
    Answer lost = find_lost(t), answer = {0};
    Round round = {.states = (double)t->list->count};
    for (size_t row = 0; row < lost.rows; row++)
        round.lost = fmax(round.lost, lost.values[row]);
    PUSH(t->round, t->rounds, round);
    report_note("%zu states are listed, and they lose %.2g", t->list->count, round.lost);
    if (round.lost == 0 && round.states == joint_size(t->subnet.space.model)) {
        free(lost.values);
        return answer;
    }
    bool is_large = round.states * moves_per_state(t) > JUDGED_MOVES;
    bool out_of_reach =
        is_large && round.lost < 1e-3 && extrapolate(t, 0.1) > HOPELESS_FACTOR * capacity(t);
    bool is_full = round.states + 1 >= capacity(t), is_passable = false;
    if (round.lost <= t->needed || out_of_reach ||
        (is_relative(t) && !is_large && round.lost < 1e-3)) {
        answer = find_answer(t);
        Worst worst = find_worst(t, answer, lost);
        is_passable = is_relative(t) ? worst.error < 0.1 * fabs(worst.value) : worst.error < 1e-3;
        if (worst.excess > 1) {
            t->needed = round.lost / fmin(worst.excess, fmax(1e6, round.lost / t->needed));
            free(answer.values);
            answer = (Answer){0};
        }
    }
    if (!answer.values && (is_full || (out_of_reach && is_passable)))
        refuse(t, lost);
    free(lost.values);
    return answer;
}

Answer truncation_solve(const Subnet *subnet, const View *view, double tolerance, ListSolver *solve)
{
    const Query *query = subnet->query;
    Truncation t = {.subnet = *subnet,
                    .list = (StateList *)subnet->space.list,
                    .query = query,
                    .view = view,
                    .solve = solve,
                    .tolerance = tolerance,
                    .caution = 1};
    t.subnet.space = statespace_make(subnet->space.model, t.list);
    for (int i = 0; i < MAX(query->evidence.count, 1); i++)
        t.horizon = fmax(t.horizon,
                         fmax(query_horizon(query, i),
                              query->evidence.count ? query->evidence.subjects[i].last_time : 0));
    t.needed = allowed_loss(&t, 1, 1);
    Answer answer = {0};
    t.subnet.held = NEW(struct Held, (size_t)query->settings->values.count);
    for (bool goes_on = find_scales(&t); goes_on;) {
        ViewSolver keeper = solver_new(&t.subnet, view, tolerance); /* of the operator */
        operator_hold(&keeper.pool, *query->used.var);
        answer = try_list(&t);
        bool is_whole = !answer.values && t.round[t.rounds - 1].lost == 0;
        Answer dwell = answer.values || is_whole ? (Answer){0} : find_dwell(&t);
        operator_release(&keeper.pool, *query->used.var);
        solver_free(&keeper);
        goes_on = dwell.values && grow(&t, dwell);
        free(dwell.values);
    }
    if (!answer.values) {
        subnet_complete(&t.subnet, query->question.passage ? view->event : -1);
        answer = solve(&t.subnet, view, tolerance);
    }
    free(t.subnet.held);
    free(t.scale);
    free(t.round);
    return answer;
}
