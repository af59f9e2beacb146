// Lists of points and of faces, as JSON files spell them. `key` names the list in messages.
#ifndef PROWL_IMPORT_MESH_JSON_MESH_H
#define PROWL_IMPORT_MESH_JSON_MESH_H

#include "base/json.h"
#include "import/mesh/reader.h"

// A flat list of coordinates, a list of arrays, or a list of objects with x, y and z.
ProwlStatus prowl_read_json_points(ProwlMeshFile *file, const cJSON *list, const char *key);
// A flat list with three indices a triangle, or a list of arrays. They count from the soup's point `first`, as 0.
// With no list, every three points from there on are a triangle.
ProwlStatus prowl_read_json_faces(ProwlMeshFile *file, const cJSON *list, const char *key, int32_t first);

#endif
