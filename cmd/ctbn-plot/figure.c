#include "figure.h"

#include <math.h>

#include "base/alloc.h"

void series_add(DataSeries *series, const double *row, int width)
{
    for (int i = 0; i < width; i++)
        PUSH(series->item, series->count, row[i]);
}

int figure_data(Figure *f, DataSeries series, int width)
{
    text_add(&f->data, formatted("$D%d << END\n", ++f->blocks));
    for (size_t i = 0; i < MAX(series.count, (size_t)width); i++) {
        if (i < series.count && isfinite(series.item[i]))
            text_add_number(&f->data, series.item[i]);
        else
            text_add(&f->data, "NaN");
        text_add(&f->data, (i + 1) % (size_t)width ? " " : "\n");
    }
    text_add(&f->data, "END\n");
    return f->blocks;
}

Panel *figure_panel(Figure *f, const char *title, const char *xlabel, const char *ylabel)
{
    ASSERT(f->count < FIGURE_MAX_PANELS);
    f->panel[f->count] = (Panel){.title = title,
                                 .xlabel = xlabel,
                                 .ylabel = ylabel,
                                 .x = axis_empty(f->log_x),
                                 .y = axis_empty(f->log_y)};
    return &f->panel[f->count++];
}

void panel_set(Panel *panel, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    text_add(&panel->setup, formatted_list(format, args));
    text_add(&panel->setup, "\n");
    va_end(args);
}

void panel_plot(Panel *panel, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    text_add(&panel->plot, panel->plot.length ? ", \\\n    " : "plot ");
    text_add(&panel->plot, formatted_list(format, args));
    va_end(args);
}

/* 'set xtics' would take a name for a format, and cut it short. */
void panel_name(Panel *panel, char name, double place, const char *text)
{
    Axis *axis = name == 'x' ? &panel->x : &panel->y;
    axis->named = true;
    axis->log = false;
    axis->width = MAX(axis->width, text_width(text));
    char *at = formatted(name == 'x' ? "(%.15g):(ylow)" : "(xlow):(%.15g)", place);
    panel_plot(panel, "$D0 using %s:%ctic(%s) with points pointtype -1 notitle", at, name,
               quoted(text));
}

char *panel_key(Panel *panel, const char *name)
{
    if (!*name)
        return "notitle";
    panel->key_entries++;
    panel->key_width = MAX(panel->key_width, text_width(name));
    text_add(&panel->key, quoted(name));
    return formatted("title %s", quoted(name));
}

bool figure_is_narrow(const Figure *f)
{
    return f->size[0] > 0 && f->size[0] < (f->format == FORMAT_TEXT ? 70 : 520);
}
