#include "taylor/expansion.h"

#include "base/basics.h"

enum { BASE = MAX_ORDER + 1 }; /* a monomial's code has its powers as digits */

const Basis *basis_of(int dims)
{
    static Basis made[MAX_DIMS];
    static const int unit[MAX_DIMS + 1] = {1, BASE, BASE * BASE, BASE * BASE * BASE};
    Basis *b = &made[dims - 1];
    if (b->first[1])
        return b;
    int count = 0, code[MAX_TERMS] = {0}, place[BASE * BASE * BASE] = {0};
    for (int degree = 0; degree <= MAX_ORDER; b->first[++degree] = count)
        for (int c = 0; c < unit[dims]; c++) {
            if (c % BASE + c / BASE % BASE + c / BASE / BASE != degree)
                continue;
            for (int d = 0; d < dims; d++) {
                b->power[count][d] = c / unit[d] % BASE;
                b->lower[count][d] = b->power[count][d] ? place[c - unit[d]] : 0;
            }
            b->degree[count] = degree;
            code[count] = c;
            place[c] = count++;
        }
    for (int i = 0; i < count; i++)
        for (int j = 0; j < b->first[MAX_ORDER - b->degree[i] + 1]; j++)
            b->product[i][j] = place[code[i] + code[j]];
    return b;
}

static double scaled(const Expansion *e, int d, double length)
{
    return e->radius[d] > 0 ? length / e->radius[d] : 0;
}

static double tail_at(const Expansion *e, double t)
{
    double tail = e->tail;
    for (int k = 0; k <= e->order; k++)
        tail *= t;
    return tail;
}

static void find_monomials(const Expansion *e, const double *u, double *monomial)
{
    const Basis *b = basis_of(e->dims);
    monomial[0] = 1;
    for (int i = 1; i < b->first[e->order + 1]; i++) {
        int d = b->power[i][0] ? 0 : b->power[i][1] ? 1 : 2;
        monomial[i] = monomial[b->lower[i][d]] * u[d];
    }
}

Bounds expansion_at(const Expansion *e, const double *x)
{
    double u[MAX_DIMS] = {0}, monomial[MAX_TERMS] = {0}, t = 0, sum = 0;
    for (int d = 0; d < e->dims; d++) {
        u[d] = scaled(e, d, x[d] - e->centre[d]);
        t = MAX(t, fabs(u[d]));
    }
    find_monomials(e, u, monomial);
    for (int i = basis_of(e->dims)->first[e->order + 1]; i-- > 0;)
        sum += e->coefficient[i] * monomial[i];
    double tail = tail_at(e, t);
    return bounds_meet(e->bounds, (Bounds){.low = sum + e->offset.low - tail,
                                           .high = sum + e->offset.high + tail});
}

/* The least and the greatest tail in a box. */
static Side tails_over(const Expansion *e, const Box *box)
{
    double near = 0, far = 0;
    for (int d = 0; d < e->dims; d++) {
        double from = scaled(e, d, box->side[d].from - e->centre[d]),
               to = scaled(e, d, box->side[d].to - e->centre[d]);
        near = MAX(near, MAX(from, -to));
        far = MAX(far, MAX(-from, to));
    }
    return (Side){tail_at(e, near), tail_at(e, far)};
}

Side expansion_gap(const Expansion *e, const Box *box)
{
    Side tails = tails_over(e, box);
    double flat = e->offset.high == -INFINITY ? 0 : e->offset.high - e->offset.low;
    return (Side){flat + 2 * tails.from, flat + 2 * tails.to};
}

/* Writes the same polynomial about another centre, by Horner's rule along each axis. */
static void shift(const Expansion *e, const double *centre, double *coefficient)
{
    const Basis *b = basis_of(e->dims);
    int terms = b->first[e->order + 1];
    for (int i = 0; i < terms; i++)
        coefficient[i] = e->coefficient[i];
    for (int d = 0; d < e->dims; d++) {
        double by = scaled(e, d, centre[d] - e->centre[d]);
        for (int k = 0; k < e->order && by != 0; k++)
            for (int i = terms - 1; i >= b->first[k + 1]; i--)
                if (b->power[i][d] > k)
                    coefficient[b->lower[i][d]] += by * coefficient[i];
    }
}

void expansion_over(const Expansion *e, const Box *box, const double *centre, Enclosure *sum)
{
    const Basis *b = basis_of(e->dims);
    double c[MAX_TERMS] = {0}, reach[MAX_DIMS] = {0}, monomial[MAX_TERMS] = {0}, all = 0;
    bool central = true;
    shift(e, centre, c);
    for (int d = 0; d < e->dims; d++) {
        reach[d] = scaled(e, d, side_reach(box->side[d], centre[d]));
        all += e->smear[d] * reach[d];
        central &= centre[d] == e->centre[d];
    }
    double tail = tails_over(e, box).to, gap = expansion_gap(e, box).to;
    Bounds rest = {.low = c[0] - tail, .high = c[0] + tail};
    for (int d = 0; d < e->dims; d++) {
        double slope = scaled(e, d, c[1 + d]);
        if (!isfinite(slope)) {
            rest = bounds_add(rest, (Bounds){.low = -fabs(c[1 + d]), .high = fabs(c[1 + d])});
            continue;
        }
        sum->slope[d] += slope;
        /* The remainder is shared as the terms vary, unless they vary too little to explain it. */
        double share = e->smear[d] * reach[d] * (gap < all ? gap / all : 1);
        sum->smear[d] += (fabs(c[1 + d]) * reach[d] + share) / 2;
    }
    find_monomials(e, reach, monomial);
    for (int i = b->first[2]; i < b->first[e->order + 1]; i++) {
        double size = fabs(c[i]) * monomial[i];
        bool even = !((b->power[i][0] | b->power[i][1] | b->power[i][2]) & 1);
        rest.low -= even && c[i] > 0 ? 0 : size;
        rest.high += even && c[i] < 0 ? 0 : size;
        for (int d = 0; d < e->dims; d++)
            sum->smear[d] += size * b->power[i][d] / b->degree[i];
    }
    rest = bounds_add(rest, e->offset);
    sum->offset = bounds_add(sum->offset, rest);
    sum->bounds = bounds_add(sum->bounds, e->bounds);
    sum->height +=
        central ? e->height : fmax(c[0] + (e->offset.low + e->offset.high) / 2, -INFINITY);
}
