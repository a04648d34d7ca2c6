#include "layout.h"

#include <math.h>
#include <string.h>

#include "base/basics.h"

/* Sizes are in pixels, or for text in characters. */
typedef struct {
    bool text, small;
    int columns;
    double width, height;
    double letter, line; /* of the font */
    double room;         /* the width of a panel, in letters */
    double left, right;  /* the margins of every panel, in letters */
} Page;

static double natural_height(const Figure *f, const Panel *panel)
{
    if (f->format == FORMAT_TEXT)
        return panel->lines > 0
                   ? panel->lines + 6 + (*panel->title != 0) + ceil(panel->key_entries / 3.0)
               : f->count == 1 ? 24
                               : 16;
    if (panel->lines > 0)
        return (*panel->title ? 105 : 80) + 5 * panel->key_entries + 24 * panel->lines;
    double usual = f->count == 1 ? 450 : panel->height > 0 ? panel->height : 270;
    return usual + (panel->slanted ? 7 * MIN(panel->x.width, 40) : 0);
}

static double row_height(const Figure *f, int columns, int first)
{
    double height = 0;
    for (int i = first; i < MIN(first + columns, f->count); i++)
        height = fmax(height, natural_height(f, &f->panel[i]));
    return height;
}

static Page choose_page(const Figure *f)
{
    Page page = {.text = f->format == FORMAT_TEXT, .columns = f->count < 4 ? 1 : 2};
    if (f->size[0] > 0)
        page.columns = (int)lround(sqrt(f->count * f->size[0] / f->size[1] / 2.2));
    page.columns = page.text || f->stacked ? 1 : MAX(1, MIN(page.columns, f->count));
    page.width = f->size[0] > 0 ? f->size[0] : page.text ? 79 : page.columns == 1 ? 800 : 1300;
    for (int i = 0; i < f->count; i += page.columns)
        page.height += row_height(f, page.columns, i);
    page.small = !page.text && f->size[0] > 0 &&
                 (page.width / page.columns < 520 || f->size[1] < 0.55 * page.height);
    page.letter = page.text ? 1 : page.small ? 6.6 : 9;
    page.line = page.text ? 1 : page.small ? 14 : 19;
    page.room = page.width / page.columns / page.letter;
    return page;
}

static char *terminal(const Figure *f, const Page *page)
{
    double width = page->width, height = page->height;
    switch (f->format) {
    case FORMAT_TEXT:
        return formatted("dumb noenhanced size %.0f, %.0f", width, height);
    case FORMAT_PNG:
        return formatted("pngcairo noenhanced size %.0f, %.0f font 'sans,%d'", width, height,
                         page->small ? 8 : 11);
    case FORMAT_PDF:
        return formatted("pdfcairo noenhanced size %g, %g font 'sans,%d'", width / 100,
                         height / 100, page->small ? 11 : 14);
    default:
        return formatted("svg noenhanced size %.0f, %.0f font 'sans,%d' background 'white'", width,
                         height, page->small ? 10 : 13);
    }
}

static void follow_user(const Figure *f, Panel *panel)
{
    Axis *values = panel->lines > 0 ? &panel->x : &panel->y;
    if (!values->named) {
        values->low = isnan(f->range[0]) ? values->low : f->range[0];
        values->high = isnan(f->range[1]) ? values->high : f->range[1];
        values->log &= !(f->range[0] <= 0 || f->range[1] <= 0);
    }
    panel->title = f->title && f->count == 1 ? f->title : panel->title;
    panel->xlabel = f->xlabel && *panel->xlabel ? f->xlabel : panel->xlabel;
    panel->ylabel = f->ylabel ? f->ylabel : panel->ylabel;
}

/* Of one column of the key, in letters. */
static double key_room(const Page *page, const Panel *panel)
{
    return panel->key_width + (page->small ? 6 : 7);
}

static bool key_is_beside(const Page *page, const Panel *panel)
{
    return panel->key_entries > 1 && !page->small && !panel->aside &&
           key_room(page, panel) < 0.36 * page->room;
}

/* All panels get the same side margins, so that their axes line up. */
static void settle_axes(Page *page, Panel *panel, double lines)
{
    Text commands = {0};
    double below = page->text ? 5 : 3.5;
    axis_settle(&panel->y, 'y', lines - below, &commands);
    double left = panel->y.width + (*panel->ylabel && !page->text ? 4.6 : 2);
    double right = key_is_beside(page, panel) ? key_room(page, panel) + 2 : panel->aside;
    page->left = fmax(page->left, fmin(left, 0.6 * page->room));
    axis_settle(&panel->x, 'x', page->room - page->left - right - 2, &commands);
    right = fmax(right, panel->x.named ? 1 : 0.5 + panel->x.width / 2.0);
    page->right = fmax(page->right, right);
    text_add(&commands, panel->setup.length ? panel->setup.data : "");
    panel->setup = commands;
}

/* Places the title and the key, and returns the lines that they need above the plot. */
static double add_head(Text *out, const Page *page, const Panel *panel, bool keyed)
{
    /* Text has no room for a label beside the y axis. */
    const char *title = page->text && *panel->title && *panel->ylabel
                            ? formatted("%s: %s", panel->title, panel->ylabel)
                        : page->text && *panel->ylabel ? panel->ylabel
                                                       : panel->title;
    double room = page->room - page->left - page->right, each = key_room(page, panel);
    int rows = 0;
    if (!keyed) {
        text_add(out, "unset key\n");
    } else if (key_is_beside(page, panel)) {
        text_add(out, "set key at graph 1.01, 1 left top Left reverse samplen 3 maxrows auto\n");
    } else {
        rows = 1 + (panel->key_entries - 1) / MAX(1, (int)((room + page->left) / each));
        text_add(out, formatted("set key at graph 1, 1.01 right bottom Left reverse samplen %d "
                                "maxrows %d\n",
                                page->small ? 2 : 3, rows));
    }
    bool beside_key = rows == 1 && text_width(title) + each * panel->key_entries < room;
    double lift = (page->text ? 1 : page->small ? 0.7 : 1) + (beside_key ? 0 : rows);
    text_add(out, formatted("set label %s at graph %s offset 0, %g\n", quoted(title),
                            page->small || beside_key ? "0, 1 left" : "0.5, 1 center", lift));
    return *title ? lift + (page->small ? 0.7 : 1) : rows + (page->text ? 1 : 0.8);
}

/* A small picture does not repeat a key or the label of the x axis. */
static void add_panel(Text *out, const Figure *f, const Page *page, int i)
{
    const Panel *panel = &f->panel[i];
    bool keyed = panel->key_entries && !(page->small && i > 0 && panel[-1].key_entries &&
                                         !strcmp(panel->key.data, panel[-1].key.data));
    bool repeated = page->small && i + page->columns < f->count &&
                    !strcmp(panel->xlabel, panel[page->columns].xlabel);
    const char *xlabel = repeated ? "" : panel->xlabel;
    double names = panel->slanted ? 0.3 * MIN(panel->x.width, page->small ? 12 : 40) : 0;
    double below = page->text ? 2 + (*xlabel != 0) : names + (*xlabel ? 3 : 1.7);
    text_add(out, "unset logscale; unset label; unset grid; unset zeroaxis; unset tics\n"
                  "set xtics norotate center offset 0, 0; set ytics; set boxwidth\n");
    text_add(out, formatted("set tics nomirror out scale %s\n", page->text ? "0, 0" : "0.6, 0.3"));
    if (!page->text)
        text_add(out, formatted("set xtics offset 0, 0.25; set ytics offset 0.4, 0\n"
                                "set ylabel %s offset 1, 0\n",
                                quoted(panel->ylabel)));
    text_add(out, formatted("set label %s at graph 0.5, 0 center offset 0, %g\n", quoted(xlabel),
                            (page->text ? 1 : 0.75) - below));
    double above = add_head(out, page, panel, keyed);
    text_add(out, formatted("set margins %g, %g, %g, %g\n", page->left, page->right, below, above));
    text_add(out, panel->setup.data);
    if (panel->slanted)
        text_add(out, "set xtics rotate by 45 right\n");
    text_add(out, panel->plot.data);
    text_add(out, "\n");
}

Text layout_script(Figure *f)
{
    Page page = choose_page(f);
    bool titled = f->title && f->count > 1, negative = false;
    double top = !titled ? 0 : page.text ? 2 : 1.5 * page.line, natural = page.height;
    page.height = f->size[0] > 0 ? f->size[1] : natural + top;
    top = fmin(top, page.height / 2);
    double scale = (page.height - top) / natural;
    for (int i = 0; i < f->count; i++) {
        Panel *panel = &f->panel[i];
        follow_user(f, panel);
        double height = scale * row_height(f, page.columns, i - i % page.columns);
        settle_axes(&page, panel, height / page.line);
        negative |= (panel->x.log && panel->x.least < 0) || (panel->y.log && panel->y.least < 0);
    }
    if (negative)
        report_warning("negative values are not drawn on a logarithmic axis");
    Text out = {0};
    text_add(&out, formatted("set encoding utf8\nset terminal %s\n", terminal(f, &page)));
    text_add(&out, "set border 3 linecolor rgb '#555555'\n"
                   "xclip(x) = x < xlow ? xlow : x > xhigh ? xhigh : x\n"
                   "yclip(y) = y < ylow ? ylow : y > yhigh ? yhigh : y\n"
                   "set clip two\n$D0 << END\n0\nEND\n");
    text_add(&out, f->data.length ? f->data.data : "");
    text_add(&out,
             titled ? formatted("set multiplot title %s\n", quoted(f->title)) : "set multiplot\n");
    for (int i = 0; i < f->count; i++) {
        int column = i % page.columns;
        double own = scale * row_height(f, page.columns, i - column);
        top += column ? 0 : own;
        text_add(&out,
                 formatted("\nset origin %g, %g; set size %g, %g\n", (double)column / page.columns,
                           1 - top / page.height, 1.0 / page.columns, own / page.height));
        add_panel(&out, f, &page, i);
    }
    text_add(&out, "unset multiplot\n");
    return out;
}
