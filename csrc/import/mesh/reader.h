// What the readers of mesh files share. Each adds a file's faces to a soup, in the file's own axes and units: a
// point's x, y and height are the file's x, y and z. Every corner names a point, and every point is within range.
#ifndef PROWL_IMPORT_MESH_READER_H
#define PROWL_IMPORT_MESH_READER_H

#include "base/array.h"
#include "base/text.h"
#include "import/mesh/polygon.h"
#include "nav/mesh/build.h"
#include "prowl/import.h"

#include <cjson/cJSON.h>

enum { PROWL_MAX_FILE_POINTS = 1 << 24, PROWL_MAX_FILE_CORNERS = 3 << 24 };

typedef struct {
    const ProwlDecodeOptions *options;
    ProwlError *error;
    ProwlSoup soup;

    // What the file says of itself.
    ProwlFrame frame;
    double inset; // negative where it says nothing
    double step;
    bool is_navmesh; // the format holds nothing else
    bool is_single;  // its vertices were worked out in single precision, so seams are only that tight

    cJSON *nodes; // the list of prowl_scene_decode; NULL where none is wanted
    bool found_node;
    bool *found_except; // for each of those names
    char names[200];    // of the first objects, for a message
} ProwlMeshFile;

#define prowl_refuse_file(file, ...) prowl_fail((file)->error, PROWL_BAD_DATA, __VA_ARGS__)

#define prowl_file_blame(file, ...) prowl_blame((file)->error, __VA_ARGS__)

ProwlStatus prowl_file_add_point(ProwlMeshFile *file, const double coordinates[3]);
ProwlStatus prowl_file_add_corner(ProwlMeshFile *file, int32_t point);
// Makes a face of the corners since the last one.
ProwlStatus prowl_file_end_face(ProwlMeshFile *file, ProwlKind area);
ProwlStatus prowl_file_add_triangle(ProwlMeshFile *file, int32_t a, int32_t b, int32_t c, ProwlKind area);
ProwlStatus prowl_file_add_detailed(ProwlMeshFile *file, const ProwlDetailedPolygon *polygon);
ProwlStatus prowl_file_add_kind(ProwlMeshFile *file, const char *name, ProwlKind *kind);

// Whether the `node` option names this object. `name` may be NULL.
bool prowl_file_picks(ProwlMeshFile *file, const char *name);
// Likewise for `except`.
bool prowl_file_excepts(ProwlMeshFile *file, const char *name);

// `text` is normalised, and is written over.
ProwlStatus prowl_read_obj(ProwlMeshFile *file, char *text);
// three.js format 3, PatrolJS and three-pathfinding zones, and positions with indices.
ProwlStatus prowl_read_json_mesh(ProwlMeshFile *file, const cJSON *root);
// A three.js BufferGeometry, or an Object with its geometries.
ProwlStatus prowl_read_three(ProwlMeshFile *file, const cJSON *root);
// `chunk` is a GLB's binary chunk, or NULL.
ProwlStatus prowl_read_gltf(ProwlMeshFile *file, const cJSON *root, const uint8_t *chunk, size_t chunk_size);
ProwlStatus prowl_read_glb(ProwlMeshFile *file, const uint8_t *bytes, size_t size);
bool prowl_is_detour(const uint8_t *bytes, size_t size);
ProwlStatus prowl_read_detour(ProwlMeshFile *file, const uint8_t *bytes, size_t size);

ProwlMeshFile prowl_empty_file(const ProwlDecodeOptions *options, ProwlError *error);
// Reads a file of any format.
ProwlStatus prowl_file_read(ProwlMeshFile *file, const void *bytes, size_t size);

static inline ProwlStatus prowl_refuse_key(ProwlMeshFile *file, const char *key, const char *wanted) {
    return prowl_refuse_file(file, "'%s' must be %s", key, wanted);
}

#endif
