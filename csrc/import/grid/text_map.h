// Reading a grid from text: a MovingAI .map, rows of characters, or rows of numbers.
#ifndef PROWL_GRID_TEXT_MAP_H
#define PROWL_GRID_TEXT_MAP_H

#include "grid/legend.h"

// The text gives the layout's width and height. This finishes the legend.
ProwlStatus prowl_grid_decode(const void *bytes, size_t size, ProwlGridLayout layout, ProwlLegend *legend,
                              ProwlGrid **grid, ProwlError *error);

#endif
