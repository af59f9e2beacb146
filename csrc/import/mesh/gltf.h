// A glTF file being read, shared by gltf.c (scenes and meshes) and gltf_data.c (buffers and accessors).
#ifndef PROWL_FORMATS_GLTF_H
#define PROWL_FORMATS_GLTF_H

#include "base/json.h"
#include "import/mesh/reader.h"

typedef enum {
    PROWL_GLTF_NODES,
    PROWL_GLTF_MESHES,
    PROWL_GLTF_SCENES,
    PROWL_GLTF_ACCESSORS,
    PROWL_GLTF_VIEWS,
    PROWL_GLTF_BUFFERS,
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
// Fills `values` from an accessor of positions, with a `width` of 3, or of indices, with 1.
ProwlStatus prowl_gltf_read_accessor(ProwlGltf *gltf, const cJSON *reference, int width);

#endif
