// Reads Wavefront OBJ. Statements that do not bear on faces are skipped; a damaged vertex or face never is.
#include "nav/save/obj_names.h"

#include "base/number.h"
#include "base/text.h"
#include "import/mesh/reader.h"

#include <string.h>

typedef struct {
    ProwlMeshFile *file;
    int line;
    int point_line, comma_line; // the first with a decimal point, and with a decimal comma
    int32_t highest_index;      // a face may come before its vertices
    int highest_line;
    bool in_object, in_group;         // that `node` names
    bool object_is_out, group_is_out; // that `except` names
    ProwlKind area;
    bool has_seams;
} Obj;

// No-break spaces come from pasting, and byte order marks from joining files.
static int blank_size(const char *text) {
    if (*text == ' ' || *text == '\t' || *text == '\f' || *text == '\v') return 1;
    if (text[0] == '\xC2' && text[1] == '\xA0') return 2;
    return text[0] == '\xEF' && text[1] == '\xBB' && text[2] == '\xBF' ? 3 : 0;
}

static char *skip_blanks(char *text) {
    for (int size = blank_size(text); size > 0; size = blank_size(text)) text += size;
    return text;
}

// Cuts the next word out of the line. NULL at its end, or at a comment.
static char *next_word(char **rest) {
    char *word = skip_blanks(*rest), *end = word;
    if (!*word || *word == '#') return NULL;
    while (*end && !blank_size(end) && (*end != '#' || end[-1] == '.')) end++; // old Windows prints NaN as 1.#QNAN
    *rest = *end == '#' ? end : end + blank_size(end);
    *end = '\0';
    return word;
}

static ProwlStatus refuse_word(const Obj *obj, const char *word, const char *fault) {
    return prowl_refuse_file(obj->file, "'%.*s' %s", prowl_text_shown(word, strlen(word)), word, fault);
}

static ProwlStatus read_coordinate(Obj *obj, const char *word, double *value) {
    // Some locales print U+2212 for a minus.
    bool typeset_minus = word[0] == '\xE2' && word[1] == '\x88' && word[2] == '\x92';
    const char *number = typeset_minus ? word + 3 : word, *mark = strpbrk(number, ".,");
    const char *end = prowl_parse_number(number, (char)(mark ? *mark : '.'), value);
    if (!end || *end || (mark && *mark == ',' && !prowl_is_digit(mark[1]))) {
        return refuse_word(obj, word,
                           strchr(word, ',') ? "is not a number: put spaces between coordinates, and no commas"
                                             : "is not a finite number");
    }
    if (typeset_minus) *value = -*value;
    int *first_line = mark && *mark == ',' ? &obj->comma_line : &obj->point_line;
    if (mark && !*first_line) *first_line = obj->line;
    if (obj->point_line && obj->comma_line) {
        return prowl_refuse_file(obj->file,
                                 "numbers have a decimal point on line %d but a comma on line %d; use points",
                                 obj->point_line, obj->comma_line);
    }
    return PROWL_OK;
}

static ProwlStatus read_vertex(Obj *obj, char *rest) {
    double coordinates[3] = {0};
    for (int axis = 0; axis < 3; axis++) {
        const char *word = next_word(&rest);
        if (!word) return prowl_refuse_file(obj->file, "a vertex needs 3 coordinates, but has %d", axis);
        ProwlStatus status = read_coordinate(obj, word, &coordinates[axis]);
        if (status != PROWL_OK) return status;
    }
    return prowl_file_add_point(obj->file, coordinates);
}

static ProwlStatus read_index(Obj *obj, const char *word, int32_t *point) {
    const char *digit = word + (*word == '-' || *word == '+'), *first = digit;
    int32_t index = 0, count = obj->file->soup.points.count;
    for (; prowl_is_digit(*digit); digit++) {
        if (index <= PROWL_MAX_FILE_POINTS) index = index * 10 + (*digit - '0');
    }
    if (digit == first || (*digit && *digit != '/')) return refuse_word(obj, word, "is not a vertex's number");
    if (index == 0) return refuse_word(obj, word, "names no vertex: OBJ counts them from 1");
    if (index > PROWL_MAX_FILE_POINTS) return refuse_word(obj, word, "is too large for a vertex's number");
    if (*word == '-' && index > count) return refuse_word(obj, word, "counts back past the first vertex");
    *point = *word == '-' ? count - index : index - 1;
    if (*point >= obj->highest_index) {
        obj->highest_index = *point + 1;
        obj->highest_line = obj->line;
    }
    return PROWL_OK;
}

static ProwlStatus read_face(Obj *obj, char *rest) {
    bool wanted =
        (!obj->file->options->node || obj->in_object || obj->in_group) && !obj->object_is_out && !obj->group_is_out;
    int corners = 0;
    for (const char *word = next_word(&rest); word; word = next_word(&rest), corners++) {
        int32_t point = 0;
        ProwlStatus status = read_index(obj, word, &point);
        if (status == PROWL_OK && wanted) status = prowl_file_add_corner(obj->file, point);
        if (status != PROWL_OK) return status;
    }
    if (corners < 3) return prowl_refuse_file(obj->file, "a face needs 3 corners or more, but has %d", corners);
    return wanted ? prowl_file_end_face(obj->file, obj->area) : PROWL_OK;
}

// A name runs to the end of its line, and may hold spaces and '#'.
static char *trim(char *name) {
    name = skip_blanks(name);
    size_t length = strlen(name);
    while (length > 0 && blank_size(name + length - 1)) name[--length] = '\0';
    return name;
}

static ProwlStatus read_settings(Obj *obj, const char *name) {
    const char *settings = strstr(name, PROWL_OBJ_SETTINGS);
    if (!settings) return PROWL_OK;
    settings += strlen(PROWL_OBJ_SETTINGS);
    ProwlMeshFile *file = obj->file;
    double version = 1; // of a name that was typed without one
    const char *rest = *settings == 'v' ? prowl_parse_number(settings + 1, '.', &version) : NULL;
    if (version > PROWL_OBJ_VERSION) {
        return prowl_refuse_file(file,
                                 "the settings in the object's name have version %.0f, and this Prowl reads up to %d",
                                 version, PROWL_OBJ_VERSION);
    }
    if (rest) settings = rest + (*rest == ',');
    file->is_navmesh = true;
    for (int frame = PROWL_FRAME_XY; frame <= PROWL_FRAME_Z_UP; frame++) {
        const char *spelled = prowl_frame_name((ProwlFrame)frame);
        if (strncmp(settings, spelled, strlen(spelled)) == 0) file->frame = (ProwlFrame)frame;
    }
    const char *inset = strstr(settings, PROWL_OBJ_INSET);
    if (inset) prowl_parse_number(inset + strlen(PROWL_OBJ_INSET), '.', &file->inset);
    obj->has_seams |= strstr(settings, PROWL_OBJ_SEAMS) != NULL;
    return PROWL_OK;
}

static ProwlStatus read_object(Obj *obj, const char *name) {
    obj->in_object = prowl_file_picks(obj->file, name);
    obj->object_is_out = prowl_file_excepts(obj->file, name);
    obj->in_group = obj->group_is_out = false;
    return obj->in_object || !obj->file->options->node ? read_settings(obj, name) : PROWL_OK;
}

// "g a b" is one group with a space in its name, or two groups.
static ProwlStatus read_group(Obj *obj, char *names) {
    obj->in_group = prowl_file_picks(obj->file, names);
    obj->group_is_out = prowl_file_excepts(obj->file, names);
    ProwlStatus status = obj->in_group || !obj->file->options->node ? read_settings(obj, names) : PROWL_OK;
    for (const char *name = next_word(&names); name; name = next_word(&names)) {
        obj->in_group |= prowl_file_picks(obj->file, name);
        obj->group_is_out |= prowl_file_excepts(obj->file, name);
    }
    return status;
}

static ProwlStatus read_material(Obj *obj, char *name) {
    obj->area = 0;
    size_t prefix = strlen(PROWL_OBJ_AREA), length = strlen(name);
    if (length <= prefix || strncmp(name, PROWL_OBJ_AREA, prefix) != 0) return PROWL_OK;
    // Blender numbers a material that it has already: area:water.001.
    if (length > prefix + 4 && name[length - 4] == '.' && strspn(name + length - 3, "0123456789") == 3) {
        name[length - 4] = '\0';
    }
    prowl_text_unescape(name + prefix);
    return prowl_file_add_kind(obj->file, name + prefix, &obj->area);
}

static bool is_letter(char character) { return (character | 0x20) >= 'a' && (character | 0x20) <= 'z'; }

static ProwlStatus read_statement(Obj *obj, char *rest) {
    const char *keyword = next_word(&rest);
    if (!keyword) return PROWL_OK;
    int first = *keyword | 0x20;
    if ((first == 'v' || first == 'f') && !is_letter(keyword[1])) {
        if (keyword[1]) return refuse_word(obj, keyword, "needs spaces between its parts");
        return first == 'v' ? read_vertex(obj, rest) : read_face(obj, rest);
    }
    if (strcmp(keyword, "usemtl") == 0) return read_material(obj, trim(rest));
    if (strcmp(keyword, "o") == 0) return read_object(obj, trim(rest));
    if (strcmp(keyword, "g") == 0) return read_group(obj, trim(rest));
    return PROWL_OK;
}

// Cuts out one statement, with the lines that backslashes join to it, and counts them. Gives what follows, or NULL.
// Only numbers run on: a comment or a name that ends in a backslash is a Windows folder.
static char *cut_statement(char *text, int *lines) {
    text = skip_blanks(text);
    bool may_run_on = *text && strchr("vflp", *text);
    for (char *end = strchr(text, '\n'); end; end = strchr(text, '\n')) {
        ++*lines;
        char *last = end;
        while (last > text && blank_size(last - 1)) last--;
        if (!may_run_on || last == text || last[-1] != '\\' || memchr(text, '#', (size_t)(last - text))) {
            *end = '\0';
            return end + 1;
        }
        last[-1] = *end = ' ';
        text = end + 1;
    }
    return NULL;
}

// Makes a wall of every edge that no other face shares by its vertices' numbers.
static bool mark_seams(ProwlSoup *soup) {
    if (soup->corners.count <= 0) return true;
    ProwlRecords edges = {0};
    bool enough = prowl_array_resize(&edges, soup->corners.count);
    for (int32_t face = 0; enough && face < soup->faces.count; face++) {
        int32_t start = prowl_face_start(soup, face), end = soup->faces.items[face].end;
        for (int32_t corner = start; corner < end; corner++) {
            int32_t a = soup->corners.items[corner], b = soup->corners.items[corner + 1 < end ? corner + 1 : start];
            edges.items[corner] = (ProwlRecord){a < b ? a : b, a < b ? b : a, 0, corner};
        }
    }
    enough = enough && prowl_sort_records(&edges, soup->points.count);
    for (int32_t first = 0, end = 0; enough && first < edges.count; first = end) {
        const ProwlRecord *edge = &edges.items[first];
        while (end < edges.count && edges.items[end].major == edge->major && edges.items[end].minor == edge->minor)
            end++;
        if (end == first + 1) enough = prowl_array_push(&soup->walls, edge->item);
    }
    prowl_array_free(&edges);
    return enough;
}

ProwlStatus prowl_read_obj(ProwlMeshFile *file, char *text) {
    Obj obj = {.file = file};
    for (int line = 1; text;) {
        char *statement = text;
        obj.line = line;
        text = cut_statement(text, &line);
        ProwlStatus status = read_statement(&obj, statement);
        if (status != PROWL_OK) return prowl_file_blame(file, status, "line %d", obj.line);
    }
    if (obj.highest_index > file->soup.points.count) {
        return prowl_refuse_file(file, "line %d: a face names vertex %d, but the file has %d", obj.highest_line,
                                 (int)obj.highest_index, (int)file->soup.points.count);
    }
    if (file->soup.points.count == 0) {
        return prowl_refuse_file(file, "no mesh found: Prowl reads OBJ, glTF, GLB, Detour tile sets, and JSON "
                                       "with nothing before its first bracket");
    }
    return !obj.has_seams || mark_seams(&file->soup) ? PROWL_OK : prowl_out_of_memory(file->error);
}
