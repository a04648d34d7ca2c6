/* A picture as pieces of a script for gnuplot: its data, and the commands for each panel. */
#ifndef FIGURE_H
#define FIGURE_H

#include "axis.h"
#include "style.h"

enum { FIGURE_MAX_PANELS = 12 };

typedef enum { FORMAT_TEXT, FORMAT_SVG, FORMAT_PNG, FORMAT_PDF, FORMAT_SCRIPT } Format;

typedef struct {
    const char *title, *xlabel, *ylabel;
    Axis x, y;
    double height; /* in pixels; 0 for the usual */
    double lines;  /* if above 0, the panel is a list of so many lines, with its values along x */
    int aside;     /* the characters that stand to the right of the plot */
    bool slanted;  /* the names on the x axis are */
    int key_entries, key_width;
    Text key; /* its names, run together */
    Text setup, plot;
} Panel;

typedef struct {
    Format format;
    const char *title, *xlabel, *ylabel; /* the user's, or NULL */
    double size[2];                      /* the user's, or 0 */
    double range[2];                     /* the user's for the values, or NaN */
    bool log_x, log_y;                   /* the user asks for them */
    bool stacked;                        /* the panels stand in one column */
    int count, blocks;
    Panel panel[FIGURE_MAX_PANELS];
    Text data;
} Figure;

/* Numbers in rows of one width. */
typedef struct {
    size_t count;
    double *item;
} DataSeries;

void series_add(DataSeries *series, const double *row, int width);
/* Returns a number N, by which a plot can name these data as $DN. $D0 is one row. */
int figure_data(Figure *figure, DataSeries series, int width);
Panel *figure_panel(Figure *figure, const char *title, const char *xlabel, const char *ylabel);
bool figure_is_narrow(const Figure *figure);
void panel_set(Panel *panel, const char *format, ...) PRINTF_LIKE(2);
/* Adds one item to the panel's plot command. It may use xclip() and yclip(), which move a value
 * into the range of an axis. */
void panel_plot(Panel *panel, const char *format, ...) PRINTF_LIKE(2);
/* Names a place on the 'x' or 'y' axis, in place of its numbers. */
void panel_name(Panel *panel, char name, double place, const char *text);
/* The end of an item that has this name in the key, or none if the name is empty. */
char *panel_key(Panel *panel, const char *name);

#endif
