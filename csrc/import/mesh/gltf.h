// A glTF file being read, shared by gltf.c (scenes and meshes), gltf_data.c (buffers and accessors) and gltf_skin.c.
#ifndef PROWL_IMPORT_MESH_GLTF_H
#define PROWL_IMPORT_MESH_GLTF_H

#include "base/json.h"
#include "import/mesh/transform.h"

typedef enum {
    PROWL_GLTF_NODES,
    PROWL_GLTF_MESHES,
    PROWL_GLTF_SCENES,
    PROWL_GLTF_ACCESSORS,
    PROWL_GLTF_VIEWS,
    PROWL_GLTF_BUFFERS,
    PROWL_GLTF_SKINS,
    PROWL_GLTF_LISTS,
} ProwlGltfList;

typedef struct {
    const uint8_t *data; // NULL until it is needed
    size_t size;
    ProwlBytes decoded;
} ProwlGltfBuffer;

typedef struct {
    ProwlMeshFile *file;
    ProwlJsonList lists[PROWL_GLTF_LISTS];
    ProwlGltfBuffer *buffers;
    ProwlBytes *unpacked;               // for each view, what meshopt has made of it
    int64_t unpacked_size;              // in all
    ProwlTransform *transforms;         // for each node, into the scene
    PROWL_ARRAY(ProwlTransform) joints; // of the skin that was read last, from the mesh into the scene
    const uint8_t *chunk;
    size_t chunk_size;
    PROWL_ARRAY(double) values; // of the accessor that was read last
    int32_t primitives;         // visited so far
    int64_t unbacked;           // items read so far that no bytes back
} ProwlGltf;

// Fills the lists. Close it, whatever this gives.
ProwlStatus prowl_gltf_open(ProwlGltf *gltf, const cJSON *root);
void prowl_gltf_close(ProwlGltf *gltf);

// Checks that `reference` is an index into a list.
ProwlStatus prowl_gltf_index(const ProwlGltf *gltf, ProwlGltfList list, const cJSON *reference, int32_t *index);
// Fills `values` from an accessor whose items have `width` numbers: 1 for indices, 3, 4 or 16.
ProwlStatus prowl_gltf_read_accessor(ProwlGltf *gltf, const cJSON *reference, int width);

// Fills `joints`, or empties it for a NULL reference.
ProwlStatus prowl_gltf_read_skin(ProwlGltf *gltf, const cJSON *reference);
// Moves a primitive's points, which are the soup's from `first` on, by those joints.
ProwlStatus prowl_gltf_skin_points(ProwlGltf *gltf, const cJSON *attributes, int32_t first);

#endif
