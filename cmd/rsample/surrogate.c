#include "surrogate.h"

#include <string.h>

#include "base/alloc.h"
#include "side.h"

enum { MAX_SHARED = 1000 }; /* models, which are searched one by one */

/* A high order pays where each row's term is near to linear, unless a tangent may be enough; and
 * much sooner where the parts of a term cancel. */
static int next_order(const Target *t, const Surrogate *s)
{
    bool deep = t->mode->concave && s->height < t->mode->height - 12;
    bool narrow = s->gap < 0.05 * factor_weight(t->likelihood);
    if (s->cancelled && s->gap < 5 * factor_weight(t->likelihood))
        return MAX_ORDER;
    return s->level == 0 && narrow && !deep ? MAX_ORDER : 1;
}

double surrogate_cost(const Target *t, const Surrogate *s)
{
    return factor_cost(t->likelihood, s->level, next_order(t, s));
}

/* A model of high order that serves the cell's neighbours too, if it is much the tighter; or NULL.
 */
static const Expansion *shared_model(const Target *t, Pass pass, double gap)
{
    Box box = pass.box;
    const Expansion *best = target_model(t, &box);
    if (best && expansion_gap(best, &box).to < gap / 4)
        return best;
    for (int i = 0; i < t->dims; i++) {
        double reach = t->mode->model[0]->radius[i] / 2;
        Side *s = &pass.box.side[i], whole = t->support.side[i];
        s->from = fmax(fmin(s->from, pass.centre[i] - reach), whole.from);
        s->to = fmin(fmax(s->to, pass.centre[i] + reach), whole.to);
    }
    Expansion e = factor_expand(t->likelihood, &pass);
    if (!(expansion_gap(&e, &box).to < gap / 4) && !box_holds(&box, &pass.box, t->dims))
        return NULL;
    PUSH(t->mode->model, t->mode->models, alloc_copy(&e, sizeof e));
    return t->mode->model[t->mode->models - 1];
}

/* Whether the remainder far exceeds what the terms vary by, as it does where their parts cancel. */
static bool cancels(const Expansion *e)
{
    double smear = e->smear[0] + e->smear[1] + e->smear[2];
    return e->smooth && e->order == 1 && e->offset.high > 2 * smear + e->group_smear + 10;
}

/* Then slopes mislead. This is the side without whose width the remainder is least. */
static int side_by_remainder(const Target *t, const Box *box, int order, int best)
{
    double least = INFINITY;
    for (int i = 0; i < t->dims; i++) {
        Pass pass = {
            .box = *box, .order = order, .level = factor_coarsest(t->likelihood), .estimate = true};
        for (int j = 0; j < t->dims; j++)
            pass.centre[j] = side_centre(t, box->side[j], j);
        pass.box.side[i] = (Side){pass.centre[i], pass.centre[i]};
        Expansion e = factor_expand(t->likelihood, &pass);
        double above = e.offset.high + e.tail;
        if (above < least && !isnan(side_middle(box->side[i]))) {
            least = above;
            best = i;
        }
    }
    return best;
}

static void make_model(const Target *t, Surrogate *s, const Box *box)
{
    const Mode *mode = t->mode;
    Pass pass = {.box = *box, .order = next_order(t, s), .level = s->level};
    for (int i = 0; i < t->dims; i++) { /* a tangent is best taken where the sum is highest */
        Side side = box->side[i];
        pass.centre[i] = pass.order == 1 && mode->concave
                             ? fmax(side.from, fmin(mode->x[i], side.to))
                             : side_centre(t, side, i);
    }
    bool shares = pass.order > 1 && pass.level == 0 && s->gap < 50 && mode->cores &&
                  mode->models < MAX_SHARED && s->gap > 1e-6;
    s->model = shares ? shared_model(t, pass, s->gap) : NULL;
    if (!s->model) {
        Expansion own = factor_expand(t->likelihood, &pass);
        bool even = own.offset.high > -0.25 * own.offset.low; /* as no one bend would leave it */
        s->cancelled |= cancels(&own) && even && !mode->concave;
        if (cancels(&own))
            own.bounds =
                bounds_meet(own.bounds, factor_bounds(t->likelihood, box, s->level, false));
        s->model = alloc_copy(&own, sizeof own);
    }
    s->stale = false;
}

Surrogate surrogate_start(const Target *t, const Box *box, const Expansion *core)
{
    Surrogate s = {.model = core, .gap = INFINITY, .stale = core, .high_before = INFINITY};
    if (t->likelihood && !core) {
        s.level = factor_coarsest(t->likelihood);
        make_model(t, &s, box);
    }
    return s;
}

void surrogate_judge(const Target *t, Surrogate *s, const Box *box, const Survey *survey)
{
    Side gap = expansion_gap(s->model, box);
    bool is_core = false; /* then the gap shrinks towards the mode, and cuts make use of that */
    for (int i = 0; i < t->mode->cores; i++)
        is_core |= s->model == t->mode->model[i];
    double lasting = is_core ? gap.from : gap.to, apart = survey->planes.high - survey->planes.low;
    s->gap = gap.to;
    s->curved = isfinite(apart) && apart - lasting > fmax(3, lasting);
    s->renew = !(lasting < (survey->bounds.high - survey->bounds.low) / 2);
    s->high = survey->bounds.high;
    s->height = survey->height;
}

static int least_stalled(const Target *t, const Surrogate *s, const Box *box, int best)
{
    for (int i = 0; i < t->dims; i++)
        if (!isnan(side_middle(box->side[i])) && s->stalls[i] < s->stalls[best])
            best = i;
    return best;
}

int surrogate_cut(const Target *t, Surrogate *s, const Box *box, int side)
{
    if (t->dims > 1 &&
        (cancels(s->model) || (s->cancelled && s->model->order > 1 && s->renew && !s->curved)) &&
        !t->mode->concave && s->high < INFINITY)
        side = side_by_remainder(t, box, s->model->order, side);
    double excess = s->high - t->mode->height;
    bool stalled = excess > 0.9 * (s->high_before - t->mode->height);
    s->stalls[s->last_cut] = stalled ? s->stalls[s->last_cut] + 1 : 0;
    if (!(excess > 10 && excess < INFINITY) || s->curved)
        memset(s->stalls, 0, sizeof s->stalls);
    int other = least_stalled(t, s, box, side);
    if (s->stalls[side] >= s->stalls[other] + 2) {
        s->stalls[side] -= !stalled;
        side = other;
    }
    s->high_before = s->high;
    s->stale = true;
    return s->last_cut = side;
}

/* How far below the mode a point must lie for groups to show that it is negligible. */
static double blur(const Target *t, int level)
{
    Mode *m = t->mode;
    if (m->blur[level] == 0 && m->height > -INFINITY) {
        Pass pass = {.box = box_at(m->x, t->dims), .order = 1, .level = level};
        memcpy(pass.centre, m->x, sizeof m->x);
        Expansion e = factor_expand(t->likelihood, &pass);
        m->blur[level] =
            5 + expansion_at(&e, m->x).high - e.height + fmax(e.height - m->own, 0) / 2;
    }
    return m->blur[level];
}

/* Whether the width of the groups loosens the bounds more than that of the cell. */
static bool needs_finer_groups(const Target *t, const Surrogate *s, const Box *box)
{
    const Expansion *e = s->model;
    double across = 0, x[MAX_DIMS] = {0};
    for (int i = 0; i < t->dims; i++) {
        x[i] = side_centre(t, box->side[i], i);
        across +=
            e->radius[i] > 0 ? e->smear[i] * side_reach(box->side[i], x[i]) / e->radius[i] : 0;
    }
    if (e->order > 1)
        return e->offset.high - e->offset.low > 2 * e->tail;
    if (cancels(e) && e->group_smear < e->offset.high / 4)
        return false;
    if (!s->stale && e->smooth && t->mode->own - e->height < blur(t, s->level))
        return true;
    if (e->smooth && e->offset.high < 30 * (across + e->group_smear))
        return e->group_smear > 1.5 * across;
    if (s->stale)
        return false;
    /* Slopes cannot tell. Do groups use up half of the depth of the middle below the mode? */
    Box middle = box_at(x, t->dims);
    double high = target_bounds_at(t, &middle, s->level).high;
    double enough =
        fmax(s->height / 2 + t->mode->height / 2, t->mode->height - factor_weight(t->likelihood));
    return s->high == INFINITY ? high == INFINITY : !(high <= enough);
}

bool surrogate_renew(const Target *t, Surrogate *s, const Box *box)
{
    bool can_cut = sides_can_be_cut(t, box);
    if (!s->model || (can_cut && !s->renew))
        return false;
    bool stuck = s->stalls[least_stalled(t, s, box, s->last_cut)] >= 3;
    if (s->level > 0 && (!can_cut || stuck || needs_finer_groups(t, s, box))) {
        s->level--;
        if (stuck)
            memset(s->stalls, 0, sizeof s->stalls);
    } else if (!s->stale) {
        return false;
    } else if (can_cut && next_order(t, s) == 1) {
        /* A part may lie farther out than its whole. */
        bool wide = s->gap > 1e3 * factor_weight(t->likelihood);
        s->level = MIN(s->level + 1 + wide, factor_coarsest(t->likelihood));
    }
    make_model(t, s, box);
    return true;
}
