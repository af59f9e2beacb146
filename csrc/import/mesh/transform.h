// The transforms of a scene's nodes, in doubles: cglm's floats would tear a mesh that lies far from the origin.
#ifndef PROWL_IMPORT_MESH_TRANSFORM_H
#define PROWL_IMPORT_MESH_TRANSFORM_H

#include "import/mesh/reader.h"

// By columns: the three axes, then the translation.
typedef struct {
    double columns[4][3];
} ProwlTransform;

static inline ProwlTransform prowl_identity(void) { return (ProwlTransform){{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}}; }

// From a four by four matrix, by columns.
ProwlTransform prowl_transform_from_matrix(const double matrix[16]);
void prowl_transform_point(const ProwlTransform *transform, const double from[3], double to[3]);
// `inner` applies first.
ProwlTransform prowl_transform_combine(const ProwlTransform *outer, const ProwlTransform *inner);

// Reads a node's "matrix", or else its translation, rotation (x, y, z, w) and "scale", and puts that inside
// `transform`.
ProwlStatus prowl_read_transform(ProwlMeshFile *file, const cJSON *node, const char *translation_key,
                                 const char *rotation_key, ProwlTransform *transform);

// Moves the points and faces that were added since the soup had so many. A mirrored face keeps its front.
ProwlStatus prowl_file_transform(ProwlMeshFile *file, int32_t first_point, int32_t first_face,
                                 const ProwlTransform *transform);

#endif
