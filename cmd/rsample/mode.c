#include "mode.h"

#include <string.h>

#include "base/alloc.h"
#include "math/random.h"

enum { STARTS = 4, TRIES = 64, ROUGH_STEPS = 150, FINE_STEPS = 20, MAX_CORES = 16 };

typedef struct {
    double at[MAX_DIMS][MAX_DIMS];
} Matrix;

typedef struct {
    double x[MAX_DIMS], height, own, gradient[MAX_DIMS];
    Matrix curvature; /* minus the Hessian */
} Point;

/* Of a symmetric matrix, by Gauss and Jordan. Returns false unless it is positive definite. */
static bool invert(int n, Matrix *m)
{
    for (int k = 0; k < n; k++) {
        double pivot = m->at[k][k];
        if (!(pivot > 0 && pivot < INFINITY))
            return false;
        m->at[k][k] = 1;
        for (int j = 0; j < n; j++)
            m->at[k][j] /= pivot;
        for (int i = 0; i < n; i++) {
            double times = i == k ? 0 : m->at[i][k];
            m->at[i][k] -= times;
            for (int j = 0; j < n; j++)
                m->at[i][j] -= times * m->at[k][j];
        }
    }
    return true;
}

/* The height is -inf where there are no derivatives. */
static Point look(const Target *t, const double *x, int level)
{
    const Basis *basis = basis_of(t->dims);
    const Factor *factors[] = {t->prior, t->likelihood};
    Point p = {.height = t->points ? t->points->at(t->points, *x) : 0};
    Pass pass = {.order = 2, .estimate = true};
    for (int i = 0; i < t->dims; i++) {
        double radius = 1e-12 * fabs(x[i]) + 1e-30;
        p.x[i] = pass.centre[i] = x[i];
        pass.box.side[i] = (Side){x[i] - radius, x[i] + radius};
    }
    for (size_t k = !t->prior; k < LENGTH(factors) && p.height > -INFINITY; k++) {
        pass.level = k ? level : 0;
        Expansion e = factor_expand(factors[k], &pass);
        p.own = e.height;
        p.height = isfinite(e.height) ? p.height + e.height : -INFINITY;
        for (int i = 0; i < t->dims; i++) {
            p.gradient[i] += e.coefficient[1 + i] / e.radius[i];
            for (int j = 0; j < t->dims; j++)
                p.curvature.at[i][j] -= (1 + (i == j)) *
                                        e.coefficient[basis->product[1 + i][1 + j]] / e.radius[i] /
                                        e.radius[j];
        }
    }
    return p;
}

/* Newton's method, damped as by Levenberg and Marquardt, and slowed near the edges of the support
 * as by Coleman and Li. */
static Point climb(const Target *t, Point p, int level, double damping, int steps)
{
    for (; steps > 0 && p.height > -INFINITY && damping < 1e12; steps--) {
        Matrix m = p.curvature;
        for (int i = 0; i < t->dims; i++) {
            Side s = t->support.side[i];
            double slope = fabs(p.gradient[i]),
                   room = p.gradient[i] > 0 ? s.to - p.x[i] : p.x[i] - s.from;
            m.at[i][i] +=
                damping * (fabs(m.at[i][i]) + slope / (fabs(p.x[i]) + 1) + 1e-100) + slope / room;
        }
        if (!invert(t->dims, &m)) {
            damping = fmax(4 * damping, 1e-3);
            continue;
        }
        double x[MAX_DIMS] = {0}, gain = 0;
        for (int i = 0; i < t->dims; i++) {
            Side s = t->support.side[i];
            double step = 0;
            for (int j = 0; j < t->dims; j++)
                step += m.at[i][j] * p.gradient[j];
            gain += step * p.gradient[i];
            x[i] = p.x[i] + fmax(0.9 * (s.from - p.x[i]), fmin(step, 0.9 * (s.to - p.x[i])));
        }
        if (gain < 0.02 && damping < 1e-13)
            break;
        Point next = gain < 0.02 ? p : look(t, x, level);
        damping = next.height >= p.height ? damping / 8 : fmax(8 * damping, 1e-6);
        p = next.height >= p.height ? next : p;
    }
    return p;
}

static int search_level(const Target *t)
{
    return MAX(factor_coarsest(t->likelihood) - 1, 0);
}

/* The best of a few climbs over groups of rows, from points near 0 and then at ever more scales. */
static Point search(const Target *t)
{
    int level = search_level(t);
    Point best = {.height = -INFINITY};
    Random random;
    random_start(&random, 0, 0);
    for (int tries = 0, starts = 0; tries < TRIES && starts < STARTS; tries++) {
        double x[MAX_DIMS] = {0};
        for (int i = 0; i < t->dims; i++) {
            Side s = t->support.side[i];
            double origin = fmax(s.from, fmin(0, s.to)), u = random_uniform(&random) - 0.5;
            bool down = origin == s.to || (origin > s.from && random_uniform(&random) < 0.5);
            double size = exp(u * MIN(1 + 2 * tries, 20)) *
                          (origin > s.from && origin < s.to && !tries ? 1e-6 : 1);
            x[i] = origin +
                   (down ? -1 : 1) / (1 / size + 1 / (down ? origin - s.from : s.to - origin));
        }
        Point p = climb(t, look(t, x, level), level, 1, ROUGH_STEPS);
        starts += p.height > -INFINITY;
        best = p.height > best.height ? p : best;
    }
    bool refine = level > 0 && best.height > -INFINITY;
    return refine ? climb(t, look(t, best.x, 0), 0, 1e-14, FINE_STEPS) : best;
}

/* Whether the target stays defined and bounded when this variable leaves its range, as it does in
 * the slanted cells on the edge of the support. */
static bool is_free(const Target *t, const Point *mode, int i)
{
    Box line = box_at(mode->x, t->dims);
    line.side[i] = (Side){-1e100, 1e100};
    Bounds b = target_bounds_at(t, &line, factor_coarsest(t->likelihood));
    return !b.suspect && b.high < INFINITY;
}

/* Whitens by the Hessian: each free variable in turn is regressed on those that remain. Weak slopes
 * are dropped, since slanted edges have their cost. Returns false if all are. */
static bool find_slopes(const Target *t, const Point *mode, Matrix precision,
                        const Matrix *covariance, Matrix *slope)
{
    double weak = factor_coarsest(t->likelihood) ? 0.7 : 3;
    bool done[MAX_DIMS] = {0}, any = false;
    for (int k = 0; k < t->dims; k++) {
        done[k] = mode->curvature.at[k][k] > precision.at[k][k] / 2 && is_free(t, mode, k);
        for (int i = 0; i < t->dims && done[k]; i++) {
            double by = done[i] ? 0 : -precision.at[k][i] / precision.at[k][k];
            bool strong = fabs(by) * sqrt(covariance->at[i][i] * precision.at[k][k]) > weak;
            slope->at[k][i] = strong ? by : 0;
            any |= strong;
            for (int j = 0; j < t->dims; j++)
                precision.at[i][j] += by * precision.at[k][j];
        }
    }
    return any;
}

/* The cells' variables become x - slope x. Moves the mode, and the variances, to them. */
static void apply_shear(Target *t, const Matrix *slope, double *mode, Matrix *covariance)
{
    Box user = t->support, point = box_at(mode, t->dims);
    Matrix old = *covariance;
    t->shear = NEW(Shear, 1);
    for (int i = 0; i < t->dims; i++)
        for (int j = 0; j < t->dims; j++)
            t->shear->by[i][j] = -slope->at[i][j];
    t->support = target_image(t, &user);
    point = target_image(t, &point);
    for (int i = 0; i < t->dims; i++) {
        mode[i] = point.side[i].from;
        for (int j = 0; j < t->dims; j++) { /* the inverse is 1 + slope + slope^2 */
            t->shear->by[i][j] = slope->at[i][j];
            covariance->at[i][i] -= 2 * slope->at[i][j] * old.at[i][j];
            for (int k = 0; k < t->dims; k++) {
                t->shear->by[i][j] += slope->at[i][k] * slope->at[k][j];
                covariance->at[i][i] += slope->at[i][j] * slope->at[i][k] * old.at[j][k];
            }
        }
    }
    t->likelihood = factor_sheared(t->likelihood, t->shear, &t->support);
    t->prior = t->prior ? factor_sheared(t->prior, t->shear, &t->support) : NULL;
}

/* The boxes reach 4 standard deviations, or else 2, and then as far as the remainder, which grows
 * as a fifth power, stays below the fall in height, which grows as a square. */
static void lay_cores(const Target *t, const Matrix *covariance)
{
    Mode *m = t->mode;
    const double *mode = m->x;
    for (double reach = 4, growth = 2;
         m->cores < MAX_CORES && (growth > 1.3 || (growth > 0 && !m->cores)); reach *= growth) {
        Pass pass = {.order = MAX_ORDER};
        double log_mass = m->height;
        for (int i = 0; i < t->dims; i++) {
            Side s = t->support.side[i];
            double sd = sqrt(covariance->at[i][i]);
            if (!(mode[i] + sd > mode[i]))
                return;
            pass.centre[i] = mode[i];
            m->scale[i] = reach * sd;
            pass.box.side[i] =
                (Side){fmax(mode[i] - reach * sd, s.from), fmin(mode[i] + reach * sd, s.to)};
            log_mass += log(2 * sd);
        }
        Expansion e = factor_expand(t->likelihood, &pass);
        double room = reach * reach / 2 / expansion_gap(&e, &pass.box).to;
        growth = !m->cores && reach == 4 ? 0.5 : 0;
        if (!(room > 0.25))
            continue;
        m->log_mass = log_mass;
        PUSH(m->model, m->models, alloc_copy(&e, sizeof e));
        m->cores++;
        growth = box_holds(&pass.box, &t->support, t->dims) ? 0 : fmin(0.9 * cbrt(room), 4);
    }
}

void mode_fit(Target *t)
{
    Point mode = search(t);
    t->mode = NEW(Mode, 1);
    *t->mode = (Mode){.height = mode.height, .own = mode.own, .log_mass = -INFINITY};
    memcpy(t->mode->x, mode.x, sizeof mode.x);
    /* A slope or an edge confines the mass too. */
    Matrix precision = mode.curvature, slope = {0};
    for (int i = 0; i < t->dims; i++) {
        precision.at[i][i] += 12 / pow(t->support.side[i].to - t->support.side[i].from, 2);
        for (int j = 0; j < t->dims; j++)
            precision.at[i][j] += mode.gradient[i] * mode.gradient[j];
    }
    Matrix covariance = precision;
    if (mode.height == -INFINITY || !invert(t->dims, &covariance))
        return;
    if (t->dims > 1 && find_slopes(t, &mode, precision, &covariance, &slope))
        apply_shear(t, &slope, t->mode->x, &covariance);
    lay_cores(t, &covariance);
    if (t->mode->cores) {
        Pass pass = {.box = t->mode->model[t->mode->cores - 1]->box,
                     .order = 1,
                     .level = search_level(t),
                     .estimate = true};
        memcpy(pass.centre, t->mode->x, sizeof pass.centre);
        Expansion e = factor_expand(t->likelihood, &pass);
        t->mode->concave = e.concave && e.smooth;
    }
    report_note("a mode at %s, with %d Taylor models around it%s", target_place(t, t->mode->x, 6),
                t->mode->cores, t->shear ? ", in sheared variables" : "");
}
