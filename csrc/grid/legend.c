#include "base/array.h"
#include "grid/grid.h"
#include "prowl/grid_legend.h"

#include <string.h>

void prowl_legend_free(ProwlLegend *legend) { prowl_array_free(&legend->entries); }

static bool comes_before(ProwlSymbol a, ProwlSymbol b) {
    return a.is_character != b.is_character ? b.is_character : a.value < b.value;
}

// Whether the symbol has an entry. `place` is where that is, or belongs.
static bool find_entry(const ProwlLegend *legend, ProwlSymbol symbol, int32_t *place) {
    int32_t low = 0;
    for (int32_t high = legend->entries.count; low < high;) {
        int32_t middle = low + (high - low) / 2;
        if (comes_before(legend->entries.items[middle].symbol, symbol)) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    *place = low;
    return low < legend->entries.count && !comes_before(symbol, legend->entries.items[low].symbol);
}

ProwlLegendEntry *prowl_legend_entry(ProwlLegend *legend, ProwlSymbol symbol) {
    int32_t place = 0;
    if (find_entry(legend, symbol, &place)) return &legend->entries.items[place];
    if (!prowl_array_resize(&legend->entries, legend->entries.count + 1)) return NULL;
    ProwlLegendEntry *entry = &legend->entries.items[place];
    memmove(entry + 1, entry, (size_t)(legend->entries.count - 1 - place) * sizeof *entry);
    *entry = (ProwlLegendEntry){.symbol = symbol};
    return entry;
}

static ProwlLegendEntry meaning_of(const ProwlLegend *legend, ProwlSymbol symbol) {
    ProwlLegendEntry meaning = {.symbol = symbol};
    int32_t place = 0;
    double value = symbol.value;
    if (find_entry(legend, symbol, &place)) {
        meaning = legend->entries.items[place];
    } else if (!legend->lists_blocked && symbol.is_character) {
        meaning.blocked =
            value == '#' || value == '@' || value == 'O' || value == 'T' || (value == '1' && legend->is_binary);
        meaning.see_through = legend->has_water && value == 'W';
    } else if (!legend->lists_blocked) {
        meaning.blocked = value != 0;
    }
    meaning.blocked |= meaning.see_through;
    return meaning;
}

void prowl_legend_finish(ProwlLegend *legend) {
    for (int value = 0; value < PROWL_COMMON_SYMBOLS; value++) {
        legend->common[false][value] = meaning_of(legend, (ProwlSymbol){false, (double)value});
        legend->common[true][value] = meaning_of(legend, (ProwlSymbol){true, (double)value});
    }
}

ProwlSymbol prowl_take_character(const char **text, const char *end) {
    const uint8_t *bytes = (const uint8_t *)(*text)++;
    ProwlSymbol lone = {true, (double)bytes[0]};
    if (bytes[0] < 0xc2 || bytes[0] > 0xf4) return lone;
    int following = 1 + (bytes[0] >= 0xe0) + (bytes[0] >= 0xf0);
    if (end - *text < following) return lone;
    uint32_t code = bytes[0] & 0x3fU >> following;
    for (int i = 1; i <= following; i++) {
        if ((bytes[i] & 0xc0) != 0x80) return lone;
        code = code << 6 | (bytes[i] & 0x3fU);
    }
    *text += following;
    return (ProwlSymbol){true, (double)code};
}

size_t prowl_count_characters(const char *text, size_t size) {
    size_t count = 0;
    for (const char *end = text + size; text < end; count++) prowl_take_character(&text, end);
    return count;
}

bool prowl_is_binary_text(const char *text, size_t size) {
    static const char ALLOWED[] = "01 \t\r\n\xef\xbb\xbf\xfe\xff"; // and a zero byte
    size_t at = 0;
    while (at < size && memchr(ALLOWED, text[at], sizeof ALLOWED)) at++;
    return at == size;
}

static inline bool paint(ProwlGrid *grid, const ProwlLegendEntry *meaning, ProwlGridCell cell) {
    cell = prowl_to_lattice(&grid->lattice, cell);
    prowl_plane_put(&grid->blocked, cell.column, cell.row, meaning->blocked);
    if (meaning->see_through) prowl_plane_put(&grid->see_through, cell.column, cell.row, true);
    return meaning->cost == 0 || prowl_costs_set(&grid->costs, &grid->lattice, cell, meaning->cost);
}

static bool paint_rare(ProwlGrid *grid, const ProwlLegend *legend, ProwlGridCell cell, ProwlSymbol symbol) {
    ProwlLegendEntry meaning = meaning_of(legend, symbol);
    return paint(grid, &meaning, cell);
}

bool prowl_paint_number(ProwlGrid *grid, const ProwlLegend *legend, ProwlGridCell cell, double number) {
    if (number >= 0 && number < PROWL_COMMON_SYMBOLS && number == (int)number) {
        return paint(grid, &legend->common[false][(int)number], cell);
    }
    return paint_rare(grid, legend, cell, (ProwlSymbol){false, number});
}

bool prowl_paint_text(ProwlGrid *grid, const ProwlLegend *legend, int32_t row, const char *text, size_t size) {
    const char *end = text + size;
    for (ProwlGridCell cell = {0, row}; text < end && cell.column < grid->layout.width; cell.column++) {
        bool painted = (uint8_t)*text < PROWL_COMMON_SYMBOLS
                           ? paint(grid, &legend->common[true][(uint8_t)*text++], cell)
                           : paint_rare(grid, legend, cell, prowl_take_character(&text, end));
        if (!painted) return false;
    }
    return true;
}
