// Every row is measured before the grid is made, so a size that the text does not fill allocates nothing.
#include "base/error.h"
#include "base/number.h"
#include "base/text.h"
#include "prowl/grid.h"
#include "prowl/import.h"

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
    bool has_empty_cells;  // among numbers
    bool has_spaces;       // some cell is a space
} Rows;

typedef struct {
    int32_t width, height;
} MapSize;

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

static bool is_separator(char character) { return character == ',' || character == ';'; }

// Counts a row's numbers, and gives them to the sink if there is one. A separator at the row's end is not counted.
// An empty cell is 0, as are those that the row lacks of `width`.
static ProwlStatus read_numbers(Line line, int32_t width, int32_t row, const ProwlMapSink *sink, int32_t *count,
                                ProwlError *error) {
    size_t size = (size_t)(line.end - line.start);
    char point = memchr(line.start, ';', size) && memchr(line.start, ',', size) ? ',' : '.';
    const char *text = line.start + strspn(line.start, " \t\"");
    for (*count = 0; text < line.trimmed || *count < width; ++*count) {
        double number = 0;
        const char *end = text >= line.trimmed || is_separator(*text) ? text : prowl_parse_number(text, point, &number);
        if (!end || !strchr(",; \t\n\"", *end)) {
            return prowl_fail(error, PROWL_BAD_DATA, "line %d: cell %d of the row is not a number", line.number,
                              (int)*count + 1);
        }
        if (sink && !sink->take_number(sink->context, *count, row, number)) return PROWL_OUT_OF_MEMORY;
        text = end + strspn(end, " \t\"");
        if (is_separator(*text)) text += 1 + strspn(text + 1, " \t\"");
    }
    return PROWL_OK;
}

static bool is_empty_row(Line line) { return line.start + strspn(line.start, ",; \t\"") == line.end; }

static bool ends_in_separator(Line line) {
    while (line.trimmed > line.start && line.trimmed[-1] == '"') line.trimmed--;
    return line.trimmed > line.start && is_separator(line.trimmed[-1]);
}

// Tiled ends every row but the last with a comma. Any other separator with nothing beside it marks an empty cell.
static void find_empty_cells(Rows *rows) {
    int32_t last_count = 0, first_count = -1;
    bool all_end_in_one = true, some_end_in_one = false, last_ends_in_one = false;
    for (Line line = rows->first; line.start < rows->end; line = line_after(line)) {
        if (is_empty_row(line) || read_numbers(line, 0, 0, NULL, &last_count, NULL) != PROWL_OK) continue;
        if (first_count >= 0) all_end_in_one &= last_ends_in_one;
        if (first_count < 0) first_count = last_count;
        some_end_in_one |= last_ends_in_one = ends_in_separator(line);
        for (const char *cell = line.start; cell < line.trimmed; cell += strcspn(cell, ",;\n") + 1) {
            rows->has_empty_cells |= is_separator(cell[strspn(cell, " \t\"")]);
        }
    }
    bool is_tiled = all_end_in_one && !last_ends_in_one && first_count == last_count;
    rows->has_empty_cells |= some_end_in_one && !is_tiled;
}

// One row of several numbers decides, so that a stray word in another is reported and not taken for characters.
// Spaces alone may be floor between digits, so they count as separators only in the first row.
static bool holds_numbers(const Rows *rows) {
    for (Line line = rows->first; line.start < rows->end; line = line_after(line)) {
        bool is_separated =
            line.start == rows->first.start || line.start + strcspn(line.start, ",;\t\n") < line.trimmed;
        int32_t count = 0;
        if (!is_separated || is_empty_row(line) || read_numbers(line, 0, 0, NULL, &count, NULL) != PROWL_OK) continue;
        if (count + ends_in_separator(line) > 1) return true;
    }
    return false;
}

// Spreadsheets leave empty rows among numbers, which mean nothing unless empty cells are ground.
static Line row_from(const Rows *rows, Line line) {
    while (rows->has_numbers && *line.start && is_empty_row(line) &&
           !(rows->has_empty_cells && ends_in_separator(line))) {
        line = line_after(line);
    }
    return line;
}

static Line row_after(const Rows *rows, Line line) { return row_from(rows, line_after(line)); }

// The cells that a row surely has, and the most that it could have if its trailing spaces were cells.
static ProwlStatus measure_row(const Rows *rows, Line line, int32_t *least, int32_t *most, ProwlError *error) {
    if (rows->has_numbers) {
        ProwlStatus status = read_numbers(line, 0, 0, NULL, least, error);
        *most = *least += rows->has_empty_cells && ends_in_separator(line);
        return status;
    }
    size_t size = (size_t)(line.trimmed - line.start);
    if (memchr(line.start, '\t', size)) {
        return prowl_fail(error, PROWL_BAD_DATA, "line %d: a tab is not a cell; use spaces or dots", line.number);
    }
    *least = (int32_t)prowl_text_length(line.start, size);
    *most = *least + (int32_t)(rows->has_spaces ? strspn(line.trimmed, " ") : 0);
    return PROWL_OK;
}

// Trailing spaces are cells only in a map that has spaces elsewhere, and only as far as its longest row reaches.
static ProwlStatus measure(const Rows *rows, MapSize *layout, ProwlError *error) {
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

static ProwlStatus find_rows(const ProwlBytes *bytes, Rows *rows, ProwlError *error) {
    const char *text = (const char *)bytes->data;
    *rows = (Rows){.first = skip_blank_lines(line_at(text, 1)), .end = text + strlen(text)};
    while (rows->end > text && strchr(" \t\n", rows->end[-1])) rows->end--;
    if (rows->end == text) return prowl_fail(error, PROWL_BAD_DATA, "there are no rows");
    if (after_word(rows->first, "type")) return read_header(rows, error);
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
    if (rows->has_numbers) find_empty_cells(rows);
    rows->first = row_from(rows, rows->first);
    for (Line line = rows->first; line.start < rows->end && !rows->has_spaces; line = row_after(rows, line)) {
        rows->has_spaces = memchr(line.start, ' ', (size_t)(line.trimmed - line.start)) != NULL;
    }
    return PROWL_OK;
}

static ProwlStatus hand_over_rows(const Rows *rows, const ProwlMapSink *sink, int32_t width, ProwlError *error) {
    int32_t row = 0, columns = 0;
    for (Line line = rows->first; line.start < rows->end; line = row_after(rows, line), row++) {
        bool taken = rows->has_numbers
                         ? read_numbers(line, width, row, sink, &columns, error) == PROWL_OK
                         : sink->take_text(sink->context, row, line.start, (size_t)(line.end - line.start));
        if (!taken) return prowl_out_of_memory(error);
    }
    return PROWL_OK;
}

ProwlStatus prowl_text_map_decode(const void *bytes, size_t size, const ProwlMapSink *sink, ProwlError *error) {
    ProwlBytes text = {0};
    Rows rows;
    MapSize map = {0, 0};
    ProwlStatus status = prowl_text_normalize(bytes, size, &text, error);
    if (status == PROWL_OK) status = find_rows(&text, &rows, error);
    if (status == PROWL_OK) status = measure(&rows, &map, error);
    if (status == PROWL_OK) status = sink->begin(sink->context, map.width, map.height, rows.width > 0, error);
    if (status == PROWL_OK) status = hand_over_rows(&rows, sink, map.width, error);
    prowl_bytes_free(&text);
    return status;
}
