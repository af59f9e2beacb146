// Reads the JSON meshes that are lists of points and faces. Only those are trusted: neighbours are found afresh.
#include "import/mesh/json_mesh.h"

// JSON.stringify writes a typed array as an object whose keys count from "0".
static const cJSON *first_item(const cJSON *list) {
    return prowl_json_get(list, "0") ? list->child : prowl_json_first(list);
}

static bool is_list(const cJSON *list) { return cJSON_IsArray(list) || prowl_json_get(list, "0"); }

// Within a list, 1,5 is two whole numbers, and only a count that does not fit gives that away.
static const char *comma_hint(const cJSON *item) {
    while (item && item->valuedouble == floor(item->valuedouble)) item = item->next;
    return item ? "" : "; were decimal commas used?";
}

static ProwlStatus read_flat_points(ProwlMeshFile *file, const cJSON *first, const char *key) {
    double coordinates[3] = {0};
    int count = 0;
    for (const cJSON *item = first; item; item = item->next, count++) {
        if (!cJSON_IsNumber(item)) return prowl_refuse_file(file, "%s[%d] must be a number", key, count);
        coordinates[count % 3] = item->valuedouble;
        ProwlStatus status = count % 3 == 2 ? prowl_file_add_point(file, coordinates) : PROWL_OK;
        if (status != PROWL_OK) return prowl_file_blame(file, status, "%s[%d]", key, count - 2);
    }
    if (count % 3 == 0) return PROWL_OK;
    return prowl_refuse_file(file, "'%s' must hold 3 numbers a vertex, but has %d%s", key, count, comma_hint(first));
}

// Gives how many coordinates there are, or 0.
static int read_point(const cJSON *item, double coordinates[3]) {
    static const char *const AXES[] = {"x", "y", "z"};
    if (prowl_json_numbers(item, 3, coordinates)) return 3;
    if (prowl_json_numbers(item, 2, coordinates)) return 2;
    for (int axis = 0; axis < 3; axis++) {
        const cJSON *number = prowl_json_get(item, AXES[axis]);
        if (!number || !cJSON_IsNumber(number)) return axis == 2 && !cJSON_HasObjectItem(item, "z") ? 2 : 0;
        coordinates[axis] = number->valuedouble;
    }
    return 3;
}

ProwlStatus prowl_read_json_points(ProwlMeshFile *file, const cJSON *list, const char *key) {
    if (!is_list(list)) return prowl_refuse_key(file, key, "a list");
    const cJSON *item = first_item(list);
    if (!cJSON_IsArray(item) && !cJSON_IsObject(item)) return read_flat_points(file, item, key);
    int dimensions = 3;
    for (int position = 0; item; item = item->next, position++) {
        double coordinates[3] = {0};
        int count = read_point(item, coordinates);
        if (position == 0 && count == 2) dimensions = 2;
        if (count != dimensions) {
            const char *hint = cJSON_GetArraySize(item) > dimensions ? comma_hint(item->child) : "";
            return prowl_refuse_file(file, "%s[%d] must be a point of %d numbers%s", key, position, dimensions, hint);
        }
        ProwlStatus status = prowl_file_add_point(file, coordinates);
        if (status != PROWL_OK) return prowl_file_blame(file, status, "%s[%d]", key, position);
    }
    if (dimensions == 2) file->frame = PROWL_FRAME_XY;
    return PROWL_OK;
}

static ProwlStatus read_index(ProwlMeshFile *file, const cJSON *item, int32_t first, int32_t *point) {
    int64_t index = 0;
    int count = file->soup.points.count - first;
    if (!prowl_json_integer(item, INT32_MIN, INT32_MAX, &index)) {
        return prowl_refuse_file(file, "a vertex's index must be a whole number");
    }
    if (index < 0 || index >= count) {
        return prowl_refuse_file(file, "there is no vertex %d among %d, which count from 0", (int)index, count);
    }
    *point = first + (int32_t)index;
    return PROWL_OK;
}

static ProwlStatus read_corner(ProwlMeshFile *file, const cJSON *item, int32_t first) {
    int32_t point = 0;
    ProwlStatus status = read_index(file, item, first, &point);
    return status == PROWL_OK ? prowl_file_add_corner(file, point) : status;
}

static ProwlStatus read_face(ProwlMeshFile *file, const cJSON *face, int32_t first) {
    int count = 0;
    for (const cJSON *item = prowl_json_first(face); item; item = item->next, count++) {
        ProwlStatus status = read_corner(file, item, first);
        if (status != PROWL_OK) return status;
    }
    return count < 3 ? prowl_refuse_file(file, "a face must list 3 vertices or more") : prowl_file_end_face(file, 0);
}

static ProwlStatus add_faces_in_order(ProwlMeshFile *file, const char *key, int32_t first) {
    int count = file->soup.points.count - first;
    if (count % 3 != 0) return prowl_refuse_file(file, "'%s' is missing, and %d vertices are not triples", key, count);
    ProwlStatus status = PROWL_OK;
    for (int32_t point = first; point < first + count && status == PROWL_OK; point += 3) {
        status = prowl_file_add_triangle(file, point, point + 1, point + 2, 0);
    }
    return status;
}

ProwlStatus prowl_read_json_faces(ProwlMeshFile *file, const cJSON *list, const char *key, int32_t first) {
    if (!list) return add_faces_in_order(file, key, first);
    if (!is_list(list)) return prowl_refuse_key(file, key, "a list");
    bool flat = !cJSON_IsArray(first_item(list));
    int count = 0;
    for (const cJSON *item = first_item(list); item; item = item->next, count++) {
        ProwlStatus status = flat ? read_corner(file, item, first) : read_face(file, item, first);
        if (status == PROWL_OK && flat && count % 3 == 2) status = prowl_file_end_face(file, 0);
        if (status != PROWL_OK) return prowl_file_blame(file, status, "%s[%d]", key, count);
    }
    if (!flat || count % 3 == 0) return PROWL_OK;
    return prowl_refuse_file(file, "'%s' must hold 3 numbers a triangle, but has %d", key, count);
}

// ---- three.js format 3: each face is a type, whose bits say what follows its corners.

enum {
    QUAD = 1,
    MATERIAL = 2,
    VERTEX_UVS = 8,
    FACE_NORMAL = 16,
    VERTEX_NORMALS = 32,
    FACE_COLOUR = 64,
    VERTEX_COLOURS = 128,
};

typedef struct {
    const cJSON *item;
    int position;
    int uv_layers;
    int32_t first_point;
} FaceStream;

static const cJSON *take(FaceStream *stream) {
    const cJSON *item = stream->item;
    if (item) stream->item = item->next;
    stream->position++;
    return item;
}

static ProwlStatus read_typed_face(ProwlMeshFile *file, FaceStream *stream) {
    int64_t type = 0;
    if (!prowl_json_integer(take(stream), 0, 255, &type)) return prowl_refuse_file(file, "not a type of face");
    int corners = type & QUAD ? 4 : 3;
    int for_face = !!(type & MATERIAL) + !!(type & FACE_NORMAL) + !!(type & FACE_COLOUR);
    int for_corner =
        (type & VERTEX_UVS ? stream->uv_layers : 0) + !!(type & VERTEX_NORMALS) + !!(type & VERTEX_COLOURS);
    int32_t points[4] = {0};
    for (int i = 0; i < corners + for_face + corners * for_corner; i++) {
        const cJSON *item = take(stream);
        if (!item) return prowl_refuse_file(file, "the list ends within this face");
        ProwlStatus status = i < corners ? read_index(file, item, stream->first_point, &points[i]) : PROWL_OK;
        if (status != PROWL_OK) return status;
    }
    // A quad is cut as three.js draws it.
    ProwlStatus status = prowl_file_add_triangle(file, points[0], points[1], points[corners - 1], 0);
    if (status != PROWL_OK || corners == 3) return status;
    return prowl_file_add_triangle(file, points[1], points[2], points[3], 0);
}

static ProwlStatus divide_by_scale(ProwlMeshFile *file, const cJSON *scale, int32_t first) {
    if (!cJSON_IsNumber(scale) || scale->valuedouble <= 0) return prowl_refuse_key(file, "scale", "a positive number");
    int32_t count = file->soup.points.count;
    file->soup.points.count = first; // each is added again, which checks its range
    ProwlStatus status = PROWL_OK;
    for (int32_t i = first; i < count && status == PROWL_OK; i++) {
        ProwlPoint point = file->soup.points.items[i];
        double by = scale->valuedouble, coordinates[3] = {point.x / by, point.y / by, point.height / by};
        status = prowl_file_add_point(file, coordinates);
    }
    return prowl_file_blame(file, status, "scale");
}

static ProwlStatus read_format_three(ProwlMeshFile *file, const cJSON *root, int32_t first) {
    FaceStream stream = {prowl_json_first(prowl_json_get(root, "faces")), 0, 0, first};
    for (const cJSON *layer = prowl_json_first(prowl_json_get(root, "uvs")); layer; layer = layer->next) {
        stream.uv_layers += prowl_json_first(layer) != NULL;
    }
    while (stream.item) {
        int position = stream.position;
        ProwlStatus status = read_typed_face(file, &stream);
        if (status == PROWL_OK) continue;
        const char *hint =
            prowl_json_get(root, "metadata") ? "" : " (as three.js format 3; call plain triples 'indices')";
        return prowl_file_blame(file, status, "faces[%d]%s", position, hint);
    }
    const cJSON *scale = prowl_json_get(root, "scale");
    return scale ? divide_by_scale(file, scale, first) : PROWL_OK;
}

// ---- PatrolJS and three-pathfinding zones

static ProwlStatus read_groups(ProwlMeshFile *file, const cJSON *groups, int32_t first) {
    file->is_navmesh = true;
    int group_number = 0;
    for (const cJSON *group = prowl_json_first(groups); group; group = group->next, group_number++) {
        if (!cJSON_IsArray(group)) return prowl_refuse_file(file, "groups[%d] must be a list", group_number);
        int number = 0;
        for (const cJSON *node = group->child; node; node = node->next, number++) {
            ProwlStatus status = read_face(file, prowl_json_get(node, "vertexIds"), first);
            if (status == PROWL_OK) continue;
            return prowl_file_blame(file, status, "groups[%d][%d].vertexIds", group_number, number);
        }
    }
    return PROWL_OK;
}

static const char *first_present(const cJSON *root, const char *const *keys) {
    while (*keys && !prowl_json_get(root, *keys)) keys++;
    return *keys;
}

// Decimal commas that happen to leave a multiple of three show as whole numbers, with a tail that no face uses.
static ProwlStatus check_for_commas(ProwlMeshFile *file, const cJSON *points, const char *key, int32_t first) {
    const ProwlSoup *soup = &file->soup;
    if (file->options->force || !cJSON_IsNumber(first_item(points)) || !*comma_hint(first_item(points)))
        return PROWL_OK;
    int32_t used = first;
    for (int32_t i = soup->corners.count - 1; i >= 0 && soup->corners.items[i] >= first; i--) {
        if (soup->corners.items[i] >= used) used = soup->corners.items[i] + 1;
    }
    int unused = soup->points.count - used;
    if (used == first || unused < 2 || 4 * unused < used - first) return PROWL_OK;
    return prowl_refuse_file(file,
                             "'%s' holds only whole numbers, and no face uses its last %d vertices; were decimal "
                             "commas used? If not, pass force = true",
                             key, unused);
}

ProwlStatus prowl_read_json_mesh(ProwlMeshFile *file, const cJSON *root) {
    static const char *const POINT_KEYS[] = {"vertices", "positions", NULL};
    static const char *const FACE_KEYS[] = {"indices", "triangles", "polygons", "faces", "cells", NULL};
    int32_t first = file->soup.points.count;
    const cJSON *pair = prowl_json_first(root);
    if (pair && is_list(pair) && pair->next && !pair->next->next) {
        ProwlStatus status = prowl_read_json_points(file, pair, "positions");
        if (status == PROWL_OK) status = prowl_read_json_faces(file, pair->next, "indices", first);
        return status == PROWL_OK ? check_for_commas(file, pair, "positions", first) : status;
    }
    const char *point_key = first_present(root, POINT_KEYS), *face_key = first_present(root, FACE_KEYS);
    if (!point_key) return prowl_refuse_file(file, "no mesh in this JSON: it has no 'vertices' or 'positions'");
    const cJSON *points = prowl_json_get(root, point_key), *groups = prowl_json_get(root, "groups");
    ProwlStatus status = prowl_read_json_points(file, points, point_key);
    if (status != PROWL_OK) return status;
    if (!face_key && groups) return read_groups(file, groups, first);
    if (!face_key) return prowl_refuse_file(file, "the JSON has '%s' but no 'indices' or 'faces'", point_key);
    bool typed = cJSON_IsNumber(prowl_json_first(prowl_json_get(root, "faces"))) && cJSON_IsNumber(first_item(points));
    status = typed ? read_format_three(file, root, first)
                   : prowl_read_json_faces(file, prowl_json_get(root, face_key), face_key, first);
    return status == PROWL_OK ? check_for_commas(file, points, point_key, first) : status;
}
