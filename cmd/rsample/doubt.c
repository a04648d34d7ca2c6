#include "doubt.h"

#include "base/alloc.h"

enum { PROBES = 32, DOUBLINGS = 12 };
#define MAX_NOISE 0.01 /* the mean spread that rounding could give to log q */
#define MAX_LOST 1e-6  /* the share of the mass that may lie where hardly a digit is right */

_Noreturn static void refuse(const Target *t, const double *x)
{
    fail("rounding leaves the density in doubt near %s, as its terms cancel: use erfc(z) or "
         "logphi(z) for a normal tail, expm1(z) for exp(z)-1, log1p(z) for log(1+z) and "
         "softplus(z) for log(1+exp(z)); or factor it, put it over one denominator, or narrow the "
         "--support",
         target_place(t, x, 6));
}

static bool is_lost(Bounds b)
{
    return b.high - b.low > 0.1 && !(b.suspect && b.high == INFINITY);
}

void doubt_check_point(const Target *t, const double *x)
{
    if (is_lost(target_doubt(t, x, -INFINITY)))
        refuse(t, x);
}

/* Evenly through the mass, and off the cells' middles, which may lie just on an edge. */
static void place_probes(const Cells *cells, double log_mass, double probe[PROBES][MAX_DIMS])
{
    static const double across[MAX_DIMS] = {0.618034, 0.414214, 0.732051};
    double below = 0;
    int placed = 0;
    for (const Cell *c = cells->cell; c < cells->cell + cells->count && placed < PROBES; c++) {
        if (c->left_out || !(cell_log_area(c) > log_mass - 40) || c->guess == 0)
            continue;
        below += c->guess * exp(cell_log_area(c) - log_mass);
        for (int k = placed; k < PROBES; k++) /* the last cell stands for any that rounding lacks */
            for (int i = 0; i < MAX_DIMS; i++) {
                Side s = c->box.side[i];
                probe[k][i] = s.from * (1 - across[i]) + s.to * across[i];
            }
        placed = (int)fmin(below * PROBES + 0.5, PROBES);
    }
}

static void check_noise(const Target *t, double probe[PROBES][MAX_DIMS])
{
    double noise = 0;
    for (int k = 0; k < PROBES; k++) {
        Bounds b = target_doubt(t, probe[k], -INFINITY);
        noise += isfinite(b.high) && !b.suspect ? fmin(b.high - b.low, 1) / PROBES : 0;
        if (noise > MAX_NOISE)
            refuse(t, probe[k]);
    }
}

/* A ray goes by -1, 0 or 1 along each axis. Each point on it stands for a box as wide as its
 * distance. */
static void check_ray(const Target *t, const Box *bulk, int ray, double log_mass)
{
    for (int doubling = 0; doubling < DOUBLINGS; doubling++) {
        double x[MAX_DIMS] = {0}, log_volume = 0;
        for (int i = 0, ways = ray; i < t->dims; i++, ways /= 3) {
            Side s = bulk->side[i], whole = t->support.side[i];
            double centre = s.from * 0.4812 + s.to * 0.5188, way = ways % 3 - 1;
            double reach = ldexp(s.to / 2 - s.from / 2, doubling - 2);
            double room = 0.99 * (way < 0 ? centre - whole.from : whole.to - centre);
            x[i] = centre + way * fmin(reach, room);
            log_volume += log(fmin(reach, whole.to - whole.from));
        }
        if (!isfinite(x[0]))
            return;
        double enough = log_mass + log(MAX_LOST) - log_volume;
        Bounds b = target_doubt(t, x, enough);
        if (is_lost(b) && b.high > enough)
            refuse(t, x);
    }
}

void doubt_check(const Cells *cells, double log_mass)
{
    const Target *t = cells->target;
    if (!t->prior && !t->likelihood)
        return;
    double probe[PROBES][MAX_DIMS] = {{0}};
    place_probes(cells, log_mass, probe);
    check_noise(t, probe);

    Box bulk = {0};
    int rays = 1;
    for (int i = 0; i < t->dims; i++, rays *= 3) {
        bulk.side[i] = (Side){INFINITY, -INFINITY};
        for (int k = 0; k < PROBES; k++)
            bulk.side[i] =
                (Side){fmin(bulk.side[i].from, probe[k][i]), fmax(bulk.side[i].to, probe[k][i])};
    }
    for (int ray = 0; ray < rays; ray++)
        if (ray != rays / 2)
            check_ray(t, &bulk, ray, log_mass);
}
