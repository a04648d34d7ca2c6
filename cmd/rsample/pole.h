/* What doubles cannot resolve, beside a pole or in a tail, is estimated by the power law through
 * two heights near it. */
#ifndef POLE_H
#define POLE_H

#include "target.h"

/* q = C d^-power, at distance d from an origin. */
typedef struct {
    double power;
    double distance, height; /* of one point on it */
    double error; /* for a pole: the share of its mass that a change in the power leaves in doubt */
} PowerLaw;

/* Along one axis, through x; from the heights at two signed distances, with rows grouped at that
 * level. */
PowerLaw power_law_fit(const Target *target, int level, const double *x, int axis, double origin,
                       double first, double second);
/* Of a pole's side, on which the last step of the doubles has this signed width. */
PowerLaw pole_fit(const Target *target, int level, const double *x, int axis, double pole,
                  double width);
/* How far from the pole that looks, in widths. */
#define POLE_REACH 65536.0
#define POLE_MAX_POWER (1 - 1e-6) /* that is taken to be integrable */
/* The logarithm of the mass within `edge` of the origin, or beyond it; infinite if it diverges. */
double power_law_mass(PowerLaw law, double edge, bool beyond);

_Noreturn void pole_refuse(const Target *target, int axis, double pole);

#endif
