#include "import/mesh/reader.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

ProwlStatus prowl_file_add_point(ProwlMeshFile *file, const double coordinates[3]) {
    for (int axis = 0; axis < 3; axis++) {
        if (fabs(coordinates[axis]) <= PROWL_MAX_COORDINATE) continue;
        return prowl_refuse_file(file, "a coordinate is not a finite number within 1e15");
    }
    if (file->soup.points.count == PROWL_MAX_FILE_POINTS) {
        return prowl_refuse_file(file, "past the limit of %d vertices", PROWL_MAX_FILE_POINTS);
    }
    ProwlPoint point = {coordinates[0], coordinates[1], coordinates[2]};
    return prowl_array_push(&file->soup.points, point) ? PROWL_OK : prowl_out_of_memory(file->error);
}

ProwlStatus prowl_file_add_corner(ProwlMeshFile *file, int32_t point) {
    if (file->soup.corners.count == PROWL_MAX_FILE_CORNERS) {
        return prowl_refuse_file(file, "past the limit of %d triangles", PROWL_MAX_FILE_CORNERS / 3);
    }
    return prowl_array_push(&file->soup.corners, point) ? PROWL_OK : prowl_out_of_memory(file->error);
}

ProwlStatus prowl_file_end_face(ProwlMeshFile *file, ProwlKind area) {
    PROWL_ASSERT(area <= file->soup.kinds.count);
    ProwlFace face = {file->soup.corners.count, area};
    return prowl_array_push(&file->soup.faces, face) ? PROWL_OK : prowl_out_of_memory(file->error);
}

ProwlStatus prowl_file_add_triangle(ProwlMeshFile *file, int32_t a, int32_t b, int32_t c, ProwlKind area) {
    ProwlStatus status = prowl_file_add_corner(file, a);
    if (status == PROWL_OK) status = prowl_file_add_corner(file, b);
    if (status == PROWL_OK) status = prowl_file_add_corner(file, c);
    return status == PROWL_OK ? prowl_file_end_face(file, area) : status;
}

ProwlStatus prowl_file_add_kind(ProwlMeshFile *file, const char *name, ProwlKind *kind) {
    ProwlStatus status = prowl_kinds_add(&file->soup.kinds, name, kind, file->error);
    return status == PROWL_BAD_ARGUMENT ? PROWL_BAD_DATA : status;
}

static void note_name(ProwlMeshFile *file, const char *name) {
    static const char MORE[] = ", ...";
    char quoted[64];
    (void)snprintf(quoted, sizeof quoted, "\"%.*s\"", prowl_text_shown(name, strlen(name)), name);
    size_t used = strlen(file->names), left = sizeof file->names - used;
    if ((used > 0 && file->names[used - 1] == '.') || strstr(file->names, quoted)) return;
    if (strlen(quoted) + 2 + sizeof MORE > left) {
        (void)snprintf(file->names + used, left, "%s", MORE);
    } else {
        (void)snprintf(file->names + used, left, "%s%s", used > 0 ? ", " : "", quoted);
    }
}

// Exporters turn the spaces in a name into underscores.
static bool same_name(const char *wanted, const char *name) {
    for (; *wanted && (*wanted == *name || (*wanted == ' ' && *name == '_')); wanted++) name++;
    return *wanted == *name;
}

bool prowl_file_picks(ProwlMeshFile *file, const char *name) {
    if (!name || !*name) return false;
    note_name(file, name);
    bool picked = file->options->node && same_name(file->options->node, name);
    file->found_node |= picked;
    return picked;
}

bool prowl_file_excepts(ProwlMeshFile *file, const char *name) {
    bool is_named = false, *found = file->found_except;
    for (const char *listed = file->options->except; name && listed && *listed; listed += strlen(listed) + 1, found++) {
        if (same_name(listed, name)) is_named = *found = true;
    }
    return is_named;
}
