/* A trajectory's length is not known until it ends, so its batches have a width that is a power of
 * two, and doubles whenever more than BATCHES would be needed. */
#include "tally.h"

#include <math.h>
#include <string.h>

#include "alloc.h"

enum { BATCHES = 1 << (TOTALS_LEVELS - 1) };

typedef struct Ledger {
    size_t window; /* the next to close */
    double width;  /* of a batch; 0 until time has passed */
    int edges;     /* passed so far */
    int visits;
    int *visited; /* cells */
    int last;     /* the cell of the last stay that reached `limit` */
} Ledger;

Tally *tally_new(Totals *totals, int lanes)
{
    Tally *tally = NEW(Tally, 1);
    /* One more lane stays in CELL_LENGTH throughout. */
    *tally = (Tally){
        .totals = totals, lanes, NEW(Lane, (size_t)lanes + 1), NEW(Ledger, (size_t)lanes + 1)};
    tally_fit(tally);
    return tally;
}

void tally_fit(Tally *tally)
{
    size_t room = tally->totals->room;
    if (room == tally->room)
        return;
    tally->dwell = alloc_resize(tally->dwell, room, sizeof(double));
    if (tally->totals->levels > 1)
        tally->marks = alloc_resize(tally->marks, room, BATCHES * sizeof(double));
    for (; tally->room < room; tally->room++)
        tally->dwell[tally->room] = -1;
}

static double window_time(const Tally *tally, const Ledger *ledger)
{
    const Totals *totals = tally->totals;
    bool due = totals->mode != TOTALS_OVERALL && ledger->window < totals->windows;
    return due ? totals->times.sorted[ledger->window] : INFINITY;
}

static double edge_time(const Tally *tally, const Ledger *ledger)
{
    return tally->batching ? tally->start + ledger->width * (ledger->edges + 1) : INFINITY;
}

static double width_for(double length)
{
    int exponent;
    bool exact = frexp(length, &exponent) == 0.5;
    return ldexp(1.0 / BATCHES, MAX(exponent - exact, -1000));
}

void tally_begin(Tally *tally, double start, double logweight, double length)
{
    Totals *totals = tally->totals;
    tally->start = start;
    tally->weight = totals_weigh(totals, logweight);
    totals->trajectories++;
    tally->batching = totals->levels > 1 && totals->trajectories < TOTALS_FEW;
    size_t window = times_before(&totals->times, start);
    double width = tally->batching && length > 0 ? width_for(length) : 0;
    for (int l = 0; l <= tally->lanes; l++) {
        Ledger *ledger = &tally->ledger[l];
        *ledger = (Ledger){window, width, .visited = ledger->visited};
        tally->lane[l] = (Lane){start, start};
    }
}

static void add_unit(Tally *tally, int cell, size_t window, int level, double y, double d)
{
    Moments unit = {y, y * y, cell < CELL_FIRST_STATE ? 1 : y * d};
    totals_add(tally->totals, cell, window, level, unit, tally->weight);
}

static void add_batches(Tally *tally, const Ledger *ledger, int cell, size_t window, double length)
{
    const double *marks = tally->marks + (size_t)cell * BATCHES;
    for (int level = 1; level < TOTALS_LEVELS; level++) {
        int stride = BATCHES >> level, edge = stride;
        double before = 0, width = stride * ledger->width;
        for (; edge <= ledger->edges; edge += stride) {
            add_unit(tally, cell, window, level, marks[edge - 1] - before, width);
            before = marks[edge - 1];
        }
        double rest = length - (edge - stride) * ledger->width;
        if (rest > 0)
            add_unit(tally, cell, window, level, tally->dwell[cell] - before, rest);
    }
}

/* The lane has reached `time`, the end of a window, and is in cell `now`. */
static void close_window(Tally *tally, Ledger *ledger, int now, double time)
{
    size_t window = ledger->window++;
    TotalsMode mode = tally->totals->mode;
    bool instant = mode == TOTALS_INSTANTS || (mode == TOTALS_AVERAGES && time == 0);
    if (!instant && time == tally->start)
        return;
    if (now == CELL_LENGTH)
        add_unit(tally, CELL_WEIGHT, window, 0, 1, 1);
    if (instant) {
        add_unit(tally, now, window, 0, 1, 1);
        return;
    }
    for (int i = 0; i < ledger->visits; i++) {
        int cell = ledger->visited[i];
        add_unit(tally, cell, window, 0, tally->dwell[cell], time - tally->start);
        if (tally->batching)
            add_batches(tally, ledger, cell, window, time - tally->start);
    }
}

static void widen_batches(Tally *tally, Ledger *ledger, double length)
{
    double width = width_for(length);
    int factor = ledger->width > 0 ? (int)fmin(width / ledger->width, 2 * BATCHES) : 1;
    ledger->width = width;
    ledger->edges /= factor;
    for (int i = 0; i < ledger->visits; i++) {
        double *marks = tally->marks + (size_t)ledger->visited[i] * BATCHES;
        for (int edge = 0; edge < ledger->edges; edge++)
            marks[edge] = marks[(edge + 1) * factor - 1];
    }
}

static void advance(Tally *tally, int lane, int cell, double until)
{
    Ledger *ledger = &tally->ledger[lane];
    double *since = &tally->lane[lane].since;
    if (tally->batching && until - tally->start > BATCHES * ledger->width)
        widen_batches(tally, ledger, until - tally->start);
    for (double edge; ledger->edges < BATCHES && (edge = edge_time(tally, ledger)) < until;
         ledger->edges++) {
        tally->dwell[cell] += edge - *since;
        *since = edge;
        for (int i = 0; i < ledger->visits; i++)
            tally->marks[(size_t)ledger->visited[i] * BATCHES + (size_t)ledger->edges] =
                tally->dwell[ledger->visited[i]];
    }
    tally->dwell[cell] += until - *since;
    *since = until;
}

void tally_stay_slowly(Tally *tally, int lane, int cell, double until)
{
    Ledger *ledger = &tally->ledger[lane];
    if (tally->dwell[cell] < 0) {
        tally->dwell[cell] = 0;
        PUSH(ledger->visited, ledger->visits, cell);
        if (tally->batching)
            memset(tally->marks + (size_t)cell * BATCHES, 0, BATCHES * sizeof(double));
    }
    for (double time; (time = window_time(tally, ledger)) < until;) {
        advance(tally, lane, cell, time);
        close_window(tally, ledger, cell, time);
    }
    advance(tally, lane, cell, until);
    ledger->last = cell;
    tally->lane[lane].limit = MIN(window_time(tally, ledger), edge_time(tally, ledger));
}

void tally_end(Tally *tally, double end)
{
    Totals *totals = tally->totals;
    totals->latest = fmax(totals->latest, end);
    tally_stay_slowly(tally, tally->lanes, CELL_LENGTH, end);
    for (int l = 0; l <= tally->lanes; l++) {
        Ledger *ledger = &tally->ledger[l];
        if (ledger->visits && (totals->mode == TOTALS_OVERALL || window_time(tally, ledger) == end))
            close_window(tally, ledger, ledger->last, end);
        for (int i = 0; i < ledger->visits; i++)
            tally->dwell[ledger->visited[i]] = -1;
    }
}
