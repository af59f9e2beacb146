// What the characters and numbers of a map stand for, and painting them into a grid that is being made.
// Painting is not logged as an edit, so nothing may follow the grid yet.
#ifndef PROWL_GRID_LEGEND_H
#define PROWL_GRID_LEGEND_H

#include "prowl/grid.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct {
    bool is_character;
    double value; // the number, or the character's code point
} ProwlSymbol;

typedef struct {
    ProwlSymbol symbol;
    bool blocked, see_through; // see-through cells are blocked too
    double cost;               // 0 where none is given
} ProwlLegendEntry;

enum { PROWL_COMMON_SYMBOLS = 128, PROWL_MAX_LEGEND_ENTRIES = 65536 };

// A zeroed legend blocks #, @, O, T and every number but zero, except those that are given a cost.
typedef struct {
    struct {
        ProwlLegendEntry *items;
        int32_t count, capacity;
    } entries;          // in order of symbol
    bool lists_blocked; // only the entries that say so are blocked
    bool has_water;     // W is see-through unless it has an entry, as in MovingAI maps
    bool is_binary;     // the map has no characters but 0 and 1, so 1 is blocked as the number is
    ProwlLegendEntry common[2][PROWL_COMMON_SYMBOLS]; // the small numbers' meanings, then the ASCII characters'
} ProwlLegend;

PROWL_API void prowl_legend_free(ProwlLegend *legend);
// The symbol's entry, which is added if need be. NULL when memory runs out.
PROWL_API ProwlLegendEntry *prowl_legend_entry(ProwlLegend *legend, ProwlSymbol symbol);
// Call this after the last change and before painting.
PROWL_API void prowl_legend_finish(ProwlLegend *legend);

// Takes one UTF-8 character off the text. A byte that starts none stands for itself, as in Latin-1.
PROWL_API ProwlSymbol prowl_take_character(const char **text, const char *end);
PROWL_API size_t prowl_count_characters(const char *text, size_t size);
// Whether it has only 0, 1 and blanks, in any encoding.
PROWL_API bool prowl_is_binary_text(const char *text, size_t size);

// Both are false when memory runs out.
PROWL_API bool prowl_paint_number(ProwlGrid *grid, const ProwlLegend *legend, ProwlGridCell cell, double number);
// Paints as many characters as the row has room for.
PROWL_API bool prowl_paint_text(ProwlGrid *grid, const ProwlLegend *legend, int32_t row, const char *text, size_t size);

#ifdef __cplusplus
}
#endif
#endif
