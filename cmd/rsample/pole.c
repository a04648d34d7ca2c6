#include "pole.h"

/* A little stretch, not a point, so that the zero of an oscillation cannot pass for decay. */
static double height_near(const Target *t, int level, const double *x, int axis, double origin,
                          double distance)
{
    Box box = box_at(x, t->dims);
    double a = origin + distance, b = origin + distance * (1 - 0x1p-40);
    box.side[axis] = (Side){fmin(a, b), fmax(a, b)};
    return target_bounds_at(t, &box, level).high;
}

PowerLaw power_law_fit(const Target *t, int level, const double *x, int axis, double origin,
                       double first, double second)
{
    double height = height_near(t, level, x, axis, origin, first);
    return (PowerLaw){.power = (height - height_near(t, level, x, axis, origin, second)) /
                               log(second / first),
                      .distance = fabs(first),
                      .height = height};
}

PowerLaw pole_fit(const Target *t, int level, const double *x, int axis, double pole, double width)
{
    /* The mass lies within about 1 / (1 - power) factors of e, over which the power may drift. */
    const double step = sqrt(POLE_REACH / 16);
    PowerLaw law = power_law_fit(t, level, x, axis, pole, 16 * width, POLE_REACH * width);
    PowerLaw nearer = power_law_fit(t, level, x, axis, pole, 16 * width, 16 * step * width);
    double drift = 2 * fabs(nearer.power - law.power) / log(step);
    law.error = law.power > 0 ? drift / pow(1 - law.power, 2) : 0;
    return law;
}

double power_law_mass(PowerLaw law, double edge, bool beyond)
{
    double slack = beyond ? law.power - 1 : 1 - law.power;
    if (law.height == -INFINITY)
        return -INFINITY;
    if (!(slack > 1 - POLE_MAX_POWER))
        return INFINITY;
    return law.height + log(law.distance) - log(slack) - slack * fabs(log(law.distance / edge));
}

void pole_refuse(const Target *t, int axis, double pole)
{
    fail("the pole at %s = %.15g is not a plain power, so the mass past the last double before it "
         "is in doubt: sample the logarithm of the distance to it, or narrow the --support",
         t->name[axis], pole);
}
