/* Lays out the panels of a figure, with their margins and keys, and writes its script. */
#ifndef LAYOUT_H
#define LAYOUT_H

#include "figure.h"

Text layout_script(Figure *figure);

#endif
