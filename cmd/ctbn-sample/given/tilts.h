/* A mixture of tilted models, for importance sampling. Each component multiplies every rate by a
 * factor, which depends on the transition, on the size of the rate, and on the bin of time. It has
 * its own initial laws too. The factors are fitted to some paths by maximum likelihood. */
#ifndef GIVEN_TILTS_H
#define GIVEN_TILTS_H

#include "given/sites.h"

enum { TILTS = 16 /* components */, TILT_LEVELS = 5 };

/* A channel is a transition at one level of its rate, so that a rare way to make a move is tilted
 * apart from a usual one. A cell is a channel in a bin. The arrays are by component. */
typedef struct {
    double factor[TILTS], log_factor[TILTS];
    double area[TILTS]; /* the integral of the factor, up to the start of the bin */
} TiltCell;

typedef struct {
    double chance[TILTS], log_ratio[TILTS]; /* the latter over the model's chance */
} TiltStart;

typedef struct {
    const Sites *sites;
    int bins, transitions, states;
    double *edge;                        /* of the bins */
    int *first_transition, *first_state; /* by variable */
    double *guide; /* by transition and bin: the factor that its own observations call for */
    TiltCell *cell;
    TiltStart *start; /* by state, of the variables whose initial laws have no parents */
    double share[TILTS];
} Tilts;

/* A time in which the rate of a channel stands still. */
typedef struct {
    int channel, first_bin, last_bin;
    bool fires; /* at its end */
    double rate, from, until;
} Spell;

/* The sufficient statistics of some paths. */
typedef struct {
    double paths;
    double *count, *exposure; /* by cell: the moves, and the integral of the rate */
    double *time;             /* by channel */
    double *starts;           /* by state */
} TiltData;

/* NULL if the tables would be too large. No component has been fitted yet. */
Tilts *tilts_new(const Sites *sites);
void tilts_free(Tilts *tilts);

static inline int tilts_channel(const Tilts *tilts, int transition, double rate)
{
    double moves = rate * (tilts->edge[tilts->bins] - tilts->edge[0]);
    return transition * TILT_LEVELS + (moves < 8) + (moves < 0x1p-2) + (moves < 0x1p-7) +
           (moves < 0x1p-12);
}

static inline bool tilts_has_start(const Tilts *tilts, int v)
{
    return !tilts->sites->findings->initial.model.vars[v].initial.parents;
}

TiltData tilt_data_new(const Tilts *tilts);
/* `start` is by variable. */
void tilt_data_add(TiltData *data, const Tilts *tilts, const int *start, const Spell *spell,
                   size_t spells);
void tilt_data_scale(TiltData *data, const Tilts *tilts, double scale);
void tilt_data_free(TiltData *data);

/* Leaves a component with the guides alone. */
void tilts_reset(Tilts *tilts, int component);

/* Whatever the data say, each start keeps this chance, and each channel that they show keeps this
 * many moves in the span. */
typedef struct {
    double moves;
    double rarest;         /* but not what the model makes rarer than this */
    const TiltData *known; /* nor what is far more common here than in the model; may be NULL */
} TiltFloor;

void tilts_fit(Tilts *tilts, int component, const TiltData *data, TiltFloor floor);

/* A change to all the factors of a component. */
typedef struct {
    int first_bin, last_bin;
    double speed;   /* in those bins */
    double leaving; /* for the moves away from a state in which the variable is next seen */
} TiltChange;

void tilts_change(Tilts *tilts, int component, TiltChange change);

#endif
