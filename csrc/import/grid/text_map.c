// Every row is measured before the grid is made, so a size that the text does not fill allocates nothing.
#include "import/grid/text_map.h"

#include "base/error.h"
#include "base/number.h"
#include "base/text.h"

#include <string.h>

typedef struct {
    const char *start, *end; // without the line's end
    const char *trimmed;     // the end, before any trailing blanks
    int number;
} Line;

typedef struct {
    Line first;            // the first row
    const char *end;       // of the last row that is not blank
    int32_t width, height; // as a header states them, or 0
    bool has_numbers;      // cells are numbers with separators, not characters
    bool has_spaces;       // some cell is a space
} Rows;

static bool is_blank(char character) { return character == ' ' || character == '\t'; }

// The text ends in a zero byte and holds no other.
static Line line_at(const char *start, int number) {
    Line line = {start, start + strcspn(start, "\n"), NULL, number};
    for (line.trimmed = line.end; line.trimmed > start && is_blank(line.trimmed[-1]);) line.trimmed--;
    return line;
}

static Line line_after(Line line) { return line_at(line.end + (*line.end == '\n'), line.number + 1); }

static Line skip_blank_lines(Line line) {
    while (line.trimmed == line.start && *line.end) line = line_after(line);
    return line;
}

// If the line starts with that lower-case word, in either case, gives what follows it. Else NULL.
static const char *after_word(Line line, const char *word) {
    const char *text = line.start + strspn(line.start, " \t");
    for (; *word; word++, text++) {
        if ((*text | 0x20) != *word) return NULL;
    }
    if (text != line.end && !is_blank(*text)) return NULL;
    return text + strspn(text, " \t");
}

static ProwlStatus read_side(Line line, const char *text, int32_t *side, ProwlError *error) {
    double value = 0;
    if (prowl_parse_number(text, '.', &value) != line.trimmed || !(value >= 1 && value <= PROWL_GRID_MAX_SIDE) ||
        value != (int32_t)value) {
        return prowl_fail(error, PROWL_BAD_DATA, "line %d: a side must be a whole number from 1 to %d, got \"%.*s\"",
                          line.number, PROWL_GRID_MAX_SIDE, prowl_text_shown(text, (size_t)(line.end - text)), text);
    }
    *side = (int32_t)value;
    return PROWL_OK;
}

// `rows->first` is the line that starts with "type", and is left at the first row.
static ProwlStatus read_header(Rows *rows, ProwlError *error) {
    Line line = rows->first;
    Line kind = line;
    kind.start = after_word(line, "type");
    if (after_word(kind, "octile") != line.end) {
        return prowl_fail(error, PROWL_BAD_DATA, "line %d: the map's type is \"%.*s\", and only \"octile\" can be read",
                          line.number, prowl_text_shown(kind.start, (size_t)(line.end - kind.start)), kind.start);
    }
    for (line = skip_blank_lines(line_after(line)); after_word(line, "map") != line.end;
         line = skip_blank_lines(line_after(line))) {
        const char *width = after_word(line, "width");
        const char *side = width ? width : after_word(line, "height");
        if (!side) {
            return prowl_fail(error, PROWL_BAD_DATA, "line %d: expected \"height\", \"width\" or \"map\"", line.number);
        }
        ProwlStatus status = read_side(line, side, width ? &rows->width : &rows->height, error);
        if (status != PROWL_OK) return status;
    }
    if (rows->width == 0 || rows->height == 0) {
        return prowl_fail(error, PROWL_BAD_DATA, "line %d: the header gives no %s", line.number,
                          rows->width == 0 ? "width" : "height");
    }
    rows->first = skip_blank_lines(line_after(line));
    return PROWL_OK;
}

// Counts a row's numbers, and paints them if there is a grid. A separator may end the row, as in Tiled's CSV.
static ProwlStatus read_numbers(Line line, ProwlGridCell *cell, ProwlGrid *grid, const ProwlLegend *legend,
                                ProwlError *error) {
    char point = memchr(line.start, ';', (size_t)(line.end - line.start)) &&
                         memchr(line.start, ',', (size_t)(line.end - line.start))
                     ? ','
                     : '.';
    const char *text = line.start + strspn(line.start, " \t\"");
    for (cell->column = 0; text < line.trimmed; cell->column++) {
        double number = 0;
        const char *end = prowl_parse_number(text, point, &number);
        if (!end || !strchr(",; \t\n\"\x1a", *end)) {
            return prowl_fail(error, PROWL_BAD_DATA, "line %d: cell %d of the row is not a number", line.number,
                              (int)cell->column + 1);
        }
        if (grid && !prowl_paint_number(grid, legend, *cell, number)) return prowl_out_of_memory(error);
        text = end + strspn(end, " \t\"\x1a");
        if (*text == ',' || *text == ';') text += 1 + strspn(text + 1, " \t\"");
    }
    return PROWL_OK;
}

// One row of several numbers decides, so that a stray word in another is reported and not taken for characters.
// Spaces alone may be floor between digits, so they count as separators only in the first row.
static bool holds_numbers(const Rows *rows) {
    for (Line line = rows->first; line.start < rows->end; line = line_after(line)) {
        bool is_separated =
            line.start == rows->first.start || line.start + strcspn(line.start, ",;\t\n") < line.trimmed;
        ProwlGridCell cell = {0};
        if (is_separated && read_numbers(line, &cell, NULL, NULL, NULL) == PROWL_OK && cell.column > 1) return true;
    }
    return false;
}

// Spreadsheets leave empty rows among numbers, where they can mean nothing.
static Line row_from(const Rows *rows, Line line) {
    while (rows->has_numbers && *line.start && line.start + strspn(line.start, ",; \t\"") == line.end) {
        line = line_after(line);
    }
    return line;
}

static Line row_after(const Rows *rows, Line line) { return row_from(rows, line_after(line)); }

// The cells that a row surely has, and the most that it could have if its trailing spaces were cells.
static ProwlStatus measure_row(const Rows *rows, Line line, int32_t *least, int32_t *most, ProwlError *error) {
    if (rows->has_numbers) {
        ProwlGridCell cell = {0};
        ProwlStatus status = read_numbers(line, &cell, NULL, NULL, error);
        *least = *most = cell.column;
        return status;
    }
    size_t size = (size_t)(line.trimmed - line.start);
    if (memchr(line.start, '\t', size)) {
        return prowl_fail(error, PROWL_BAD_DATA, "line %d: a tab is not a cell; use spaces or dots", line.number);
    }
    *least = (int32_t)prowl_count_characters(line.start, size);
    *most = *least + (int32_t)(rows->has_spaces ? strspn(line.trimmed, " ") : 0);
    return PROWL_OK;
}

// Trailing spaces are cells only in a map that has spaces elsewhere, and only as far as its longest row reaches.
static ProwlStatus measure(const Rows *rows, ProwlGridLayout *layout, ProwlError *error) {
    int32_t narrowest = rows->width > 0 ? rows->width : INT32_MAX;
    int32_t widest_row = 0;
    int32_t narrowest_row = 0;
    layout->width = rows->width;
    layout->height = 0;
    for (Line line = rows->first; line.start < rows->end; line = row_after(rows, line)) {
        int32_t least = 0;
        int32_t most = 0;
        ProwlStatus status = measure_row(rows, line, &least, &most, error);
        if (status != PROWL_OK) return status;
        int32_t row = ++layout->height;
        bool is_long = least > narrowest;
        if ((is_long || most < layout->width) && rows->width > 0) {
            return prowl_fail(error, PROWL_BAD_DATA, "line %d: row %d has %d cells, but the header says %d",
                              line.number, (int)row, (int)least, (int)rows->width);
        }
        if (is_long || most < layout->width) {
            return prowl_fail(error, PROWL_BAD_DATA, "line %d: row %d has %d cells, but row %d has %d", line.number,
                              (int)row, (int)(is_long ? least : most), (int)(is_long ? narrowest_row : widest_row),
                              (int)(is_long ? narrowest : layout->width));
        }
        if (least > layout->width) layout->width = least, widest_row = row;
        if (most < narrowest) narrowest = most, narrowest_row = row;
    }
    if (rows->height == 0 || layout->height == rows->height) return PROWL_OK;
    return prowl_fail(error, PROWL_BAD_DATA, "the map has %d rows, but the header says %d", (int)layout->height,
                      (int)rows->height);
}

static ProwlStatus find_rows(const ProwlBytes *bytes, Rows *rows, ProwlLegend *legend, ProwlError *error) {
    const char *text = (const char *)bytes->data;
    *rows = (Rows){.first = skip_blank_lines(line_at(text, 1)), .end = text + strlen(text)};
    // DOS editors end a file with control-Z.
    while (rows->end > text && strchr(" \t\n\x1a", rows->end[-1])) rows->end--;
    if (rows->end == text) return prowl_fail(error, PROWL_BAD_DATA, "there are no rows");
    if (after_word(rows->first, "type")) {
        legend->has_water = true;
        return read_header(rows, error);
    }
    const char *opening = text + strspn(text, " \t\n");
    if ((*opening == '{' && strstr(opening, "\":")) || strncmp(opening, "<?xml", 5) == 0 ||
        after_word(rows->first, "return")) {
        return prowl_fail(error, PROWL_BAD_DATA, "this is JSON, XML or Lua, not rows; try from_tiled or from_ldtk");
    }
    if (after_word(rows->first, "version")) {
        return prowl_fail(error, PROWL_BAD_DATA, "this is a list of scenarios; load the .map file that it names");
    }
    if (strncmp(opening, "sep=", 4) == 0) rows->first = skip_blank_lines(line_after(rows->first)); // Excel's hint
    rows->has_numbers = holds_numbers(rows);
    rows->first = row_from(rows, rows->first);
    for (Line line = rows->first; line.start < rows->end && !rows->has_spaces; line = row_after(rows, line)) {
        rows->has_spaces = memchr(line.start, ' ', (size_t)(line.trimmed - line.start)) != NULL;
    }
    return PROWL_OK;
}

static ProwlStatus paint_rows(const Rows *rows, ProwlGrid *grid, const ProwlLegend *legend, ProwlError *error) {
    ProwlStatus status = PROWL_OK;
    ProwlGridCell cell = {0};
    for (Line line = rows->first; line.start < rows->end && status == PROWL_OK;
         line = row_after(rows, line), cell.row++) {
        if (rows->has_numbers) {
            status = read_numbers(line, &cell, grid, legend, error);
        } else if (!prowl_paint_text(grid, legend, cell.row, line.start, (size_t)(line.end - line.start))) {
            status = prowl_out_of_memory(error);
        }
    }
    return status;
}

ProwlStatus prowl_grid_decode(const void *bytes, size_t size, ProwlGridLayout layout, ProwlLegend *legend,
                              ProwlGrid **grid, ProwlError *error) {
    ProwlBytes text = {0};
    Rows rows;
    ProwlGrid *made = NULL;
    ProwlStatus status = prowl_text_normalize(bytes, size, &text, error);
    if (status == PROWL_OK) status = find_rows(&text, &rows, legend, error);
    if (status == PROWL_OK) status = measure(&rows, &layout, error);
    if (status == PROWL_OK) status = prowl_grid_create(&layout, &made, error);
    prowl_legend_finish(legend);
    if (status == PROWL_OK) status = paint_rows(&rows, made, legend, error);
    prowl_bytes_free(&text);
    if (status == PROWL_OK) {
        *grid = made;
    } else {
        prowl_grid_release(made);
    }
    return status;
}
