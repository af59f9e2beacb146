#include "import/mesh/transform.h"

#include "base/json.h"

#include <math.h>

ProwlTransform prowl_transform_from_matrix(const double matrix[16]) {
    ProwlTransform transform;
    for (int column = 0; column < 4; column++) {
        for (int row = 0; row < 3; row++) transform.columns[column][row] = matrix[4 * column + row];
    }
    return transform;
}

// `weight` is 1 for a point and 0 for a direction.
static void apply(const ProwlTransform *transform, const double from[3], double weight, double to[3]) {
    const double(*columns)[3] = transform->columns;
    for (int row = 0; row < 3; row++) {
        to[row] = columns[0][row] * from[0] + columns[1][row] * from[1] + columns[2][row] * from[2] +
                  columns[3][row] * weight;
    }
}

void prowl_transform_point(const ProwlTransform *transform, const double from[3], double to[3]) {
    apply(transform, from, 1, to);
}

ProwlTransform prowl_transform_combine(const ProwlTransform *outer, const ProwlTransform *inner) {
    ProwlTransform both;
    for (int column = 0; column < 4; column++) apply(outer, inner->columns[column], column == 3, both.columns[column]);
    return both;
}

// Dividing by the quaternion's squared length forgives one that was rounded.
static ProwlTransform from_parts(const double translation[3], const double rotation[4], const double scale[3]) {
    double x = rotation[0], y = rotation[1], z = rotation[2], w = rotation[3];
    double squared = x * x + y * y + z * z + w * w, twice = squared > 0 ? 2 / squared : 0;
    ProwlTransform transform = {{
        {1 - twice * (y * y + z * z), twice * (x * y + z * w), twice * (x * z - y * w)},
        {twice * (x * y - z * w), 1 - twice * (x * x + z * z), twice * (y * z + x * w)},
        {twice * (x * z + y * w), twice * (y * z - x * w), 1 - twice * (x * x + y * y)},
        {translation[0], translation[1], translation[2]},
    }};
    for (int column = 0; column < 3; column++) {
        for (int row = 0; row < 3; row++) transform.columns[column][row] *= scale[column];
    }
    return transform;
}

static ProwlStatus read_part(ProwlMeshFile *file, const cJSON *node, const char *key, int count, double *values) {
    const cJSON *part = prowl_json_get(node, key);
    if (!part || prowl_json_numbers(part, count, values)) return PROWL_OK;
    return prowl_refuse_file(file, "'%s' must be %d numbers", key, count);
}

ProwlStatus prowl_read_transform(ProwlMeshFile *file, const cJSON *node, const char *translation_key,
                                 const char *rotation_key, ProwlTransform *transform) {
    double matrix[16] = {0}, translation[3] = {0}, rotation[4] = {0, 0, 0, 1}, scale[3] = {1, 1, 1};
    ProwlStatus status = read_part(file, node, "matrix", 16, matrix);
    if (status == PROWL_OK) status = read_part(file, node, translation_key, 3, translation);
    if (status == PROWL_OK) status = read_part(file, node, rotation_key, 4, rotation);
    if (status == PROWL_OK) status = read_part(file, node, "scale", 3, scale);
    if (status != PROWL_OK) return status;
    ProwlTransform own =
        prowl_json_get(node, "matrix") ? prowl_transform_from_matrix(matrix) : from_parts(translation, rotation, scale);
    *transform = prowl_transform_combine(transform, &own);
    return PROWL_OK;
}

static bool mirrors(const ProwlTransform *transform) {
    const double *a = transform->columns[0], *b = transform->columns[1], *c = transform->columns[2];
    double determinant =
        a[0] * (b[1] * c[2] - b[2] * c[1]) + a[1] * (b[2] * c[0] - b[0] * c[2]) + a[2] * (b[0] * c[1] - b[1] * c[0]);
    return determinant < 0;
}

ProwlStatus prowl_file_transform(ProwlMeshFile *file, int32_t first_point, int32_t first_face,
                                 const ProwlTransform *transform) {
    ProwlSoup *soup = &file->soup;
    int32_t count = soup->points.count;
    soup->points.count = first_point; // each is added again, which checks its range
    for (int32_t i = first_point; i < count; i++) {
        double from[3], to[3];
        prowl_point_to_coordinates(PROWL_FRAME_Z_UP, soup->points.items[i], from);
        apply(transform, from, 1, to);
        ProwlStatus status = prowl_file_add_point(file, to);
        if (status != PROWL_OK) return status;
    }
    if (!mirrors(transform)) return PROWL_OK;
    for (int32_t face = first_face; face < soup->faces.count; face++) {
        for (int32_t low = prowl_face_start(soup, face), high = soup->faces.items[face].end - 1; low < high;) {
            int32_t kept = soup->corners.items[low];
            soup->corners.items[low++] = soup->corners.items[high];
            soup->corners.items[high--] = kept;
        }
    }
    return PROWL_OK;
}
