// Reads the triangles of a glTF 2.0 or GLB file's scene, without its animations and morphs.
#include "import/mesh/gltf.h"

#include <stdio.h>
#include <string.h>

enum { TRIANGLES = 4, STRIP, FAN };
enum { MOST_PRIMITIVES = 1 << 22, JSON_CHUNK = 0x4E4F534A, BINARY_CHUNK = 0x004E4942 };

#define DRACO "KHR_draco_mesh_compression"

static ProwlStatus refuse_draco(ProwlMeshFile *file) {
    return prowl_refuse_file(file, "it needs " DRACO ", which Prowl does not read. In Blender's glTF export, turn off "
                                   "Data > Compression; elsewhere, turn off Draco, or use meshopt");
}

static bool bears_on_looks_alone(const char *extension) {
    static const char *const PREFIXES[] = {"KHR_materials_", "KHR_texture_", "EXT_texture_",
                                           "MSFT_texture_",  "KHR_lights_",  "EXT_lights_"};
    for (int i = 0; i < PROWL_COUNT(PREFIXES); i++) {
        if (strncmp(extension, PREFIXES[i], strlen(PREFIXES[i])) == 0) return true;
    }
    return false;
}

static ProwlStatus check_support(ProwlMeshFile *file, const cJSON *root) {
    const char *version = prowl_json_text(prowl_json_get(root, "asset"), "version");
    if (!version || strncmp(version, "2.", 2) != 0) {
        return prowl_refuse_file(file, "asset.version is \"%.20s\"; export it as glTF 2.0", version ? version : "");
    }
    const char *least = prowl_json_text(prowl_json_get(root, "asset"), "minVersion");
    if (least && strcmp(least, "2.0") != 0) {
        return prowl_refuse_file(file, "asset.minVersion is \"%.20s\"; export it as glTF 2.0", least);
    }
    for (const cJSON *item = prowl_json_first(prowl_json_get(root, "extensionsRequired")); item; item = item->next) {
        const char *name = cJSON_IsString(item) ? item->valuestring : "?";
        if (bears_on_looks_alone(name) || strcmp(name, "KHR_mesh_quantization") == 0 ||
            strstr(name, "_meshopt_compression"))
            continue;
        if (strcmp(name, DRACO) == 0) return refuse_draco(file);
        return prowl_refuse_file(file, "it requires %.60s, which Prowl does not read; export it without that extension",
                                 name);
    }
    return PROWL_OK;
}

// Leaves the primitive's indices in `values`.
static ProwlStatus read_indices(ProwlGltf *gltf, const cJSON *reference, int32_t points) {
    if (!reference) {
        if (!prowl_array_resize(&gltf->values, points)) return prowl_out_of_memory(gltf->file->error);
        for (int32_t i = 0; i < points; i++) gltf->values.items[i] = i;
        return PROWL_OK;
    }
    ProwlStatus status = prowl_gltf_read_accessor(gltf, reference, 1);
    for (int32_t i = 0; status == PROWL_OK && i < gltf->values.count; i++) {
        double index = gltf->values.items[i];
        if (index >= points)
            return prowl_refuse_file(gltf->file, "there is no vertex %.0f among %d", index, (int)points);
    }
    return status;
}

static ProwlStatus add_triangles(ProwlGltf *gltf, int64_t mode, int32_t first) {
    const double *indices = gltf->values.items;
    int32_t count = gltf->values.count;
    if (mode == TRIANGLES && count % 3 != 0) {
        return prowl_refuse_file(gltf->file, "its %d corners do not make whole triangles", (int)count);
    }
    ProwlStatus status = PROWL_OK;
    for (int32_t i = 0; i + 2 < count && status == PROWL_OK; i += mode == TRIANGLES ? 3 : 1) {
        int swapped = mode == STRIP ? i % 2 : 0;
        double a = indices[mode == FAN ? 0 : i], b = indices[i + 1 + swapped], c = indices[i + 2 - swapped];
        status = prowl_file_add_triangle(gltf->file, first + (int32_t)a, first + (int32_t)b, first + (int32_t)c, 0);
    }
    return status;
}

static ProwlStatus read_primitive(ProwlGltf *gltf, const cJSON *primitive) {
    ProwlMeshFile *file = gltf->file;
    if (++gltf->primitives > MOST_PRIMITIVES) return prowl_refuse_file(file, "past the limit of %d", MOST_PRIMITIVES);
    const cJSON *position = prowl_json_get(prowl_json_get(primitive, "attributes"), "POSITION");
    const cJSON *mode_json = prowl_json_get(primitive, "mode");
    int64_t mode = TRIANGLES;
    if (mode_json && !prowl_json_integer(mode_json, 0, FAN, &mode))
        return prowl_refuse_key(file, "mode", "from 0 to 6");
    if (!position || mode < TRIANGLES) return PROWL_OK;

    int32_t first = file->soup.points.count, index = 0;
    ProwlStatus status = prowl_gltf_index(gltf, PROWL_GLTF_ACCESSORS, position, &index);
    if (status == PROWL_OK && prowl_json_get(prowl_json_get(primitive, "extensions"), DRACO) &&
        !prowl_json_get(gltf->lists[PROWL_GLTF_ACCESSORS].items[index].json, "bufferView")) {
        return refuse_draco(file);
    }
    if (status == PROWL_OK) status = prowl_gltf_read_accessor(gltf, position, 3);
    for (int32_t i = 0; status == PROWL_OK && i < gltf->values.count; i += 3) {
        status = prowl_file_add_point(file, gltf->values.items + i);
    }
    if (status == PROWL_OK && gltf->joints.count > 0)
        status = prowl_gltf_skin_points(gltf, prowl_json_get(primitive, "attributes"), first);
    if (status == PROWL_OK)
        status = read_indices(gltf, prowl_json_get(primitive, "indices"), file->soup.points.count - first);
    return status == PROWL_OK ? add_triangles(gltf, mode, first) : status;
}

static ProwlStatus read_mesh(ProwlGltf *gltf, int32_t index, const ProwlTransform *transform, bool wanted) {
    ProwlMeshFile *file = gltf->file;
    const cJSON *mesh = gltf->lists[PROWL_GLTF_MESHES].items[index].json;
    if (!prowl_file_picks(file, prowl_json_text(mesh, "name")) && !wanted) return PROWL_OK;
    int32_t first_point = file->soup.points.count, first_face = file->soup.faces.count;
    int number = 0;
    for (const cJSON *item = prowl_json_first(prowl_json_get(mesh, "primitives")); item; item = item->next, number++) {
        ProwlStatus status = read_primitive(gltf, item);
        if (status != PROWL_OK) return prowl_file_blame(file, status, "meshes[%d].primitives[%d]", (int)index, number);
    }
    return prowl_file_transform(file, first_point, first_face, transform);
}

typedef struct {
    int32_t node, parent;
    bool wanted;   // it or a node above it was picked
    bool excepted; // likewise, left out
} Visit;

typedef struct {
    ProwlGltf *gltf;
    PROWL_ARRAY(Visit) queue; // each node enters once
    bool *is_queued;
} Traversal;

static ProwlStatus enqueue(Traversal *traversal, Visit visit) {
    if (traversal->is_queued[visit.node]) {
        return prowl_refuse_file(traversal->gltf->file, "nodes[%d] is in the scene twice, or inside itself",
                                 (int)visit.node);
    }
    traversal->is_queued[visit.node] = true;
    return prowl_array_push(&traversal->queue, visit) ? PROWL_OK : prowl_out_of_memory(traversal->gltf->file->error);
}

static ProwlStatus enqueue_list(Traversal *traversal, const cJSON *list, Visit visit) {
    ProwlStatus status = PROWL_OK;
    for (const cJSON *item = prowl_json_first(list); item && status == PROWL_OK; item = item->next) {
        status = prowl_gltf_index(traversal->gltf, PROWL_GLTF_NODES, item, &visit.node);
        if (status == PROWL_OK) status = enqueue(traversal, visit);
    }
    return status;
}

static ProwlStatus place_node(Traversal *traversal, int32_t position) {
    ProwlGltf *gltf = traversal->gltf;
    Visit *visit = &traversal->queue.items[position];
    const cJSON *node = gltf->lists[PROWL_GLTF_NODES].items[visit->node].json;
    visit->wanted |= prowl_file_picks(gltf->file, prowl_json_text(node, "name"));
    char number[24];
    (void)snprintf(number, sizeof number, "nodes[%d]", (int)visit->node);
    visit->excepted |= prowl_file_excepts(gltf->file, number);
    visit->excepted |= prowl_file_excepts(gltf->file, prowl_json_text(node, "name"));
    ProwlTransform *transform = &gltf->transforms[visit->node];
    if (visit->parent >= 0) *transform = gltf->transforms[visit->parent];
    ProwlStatus status = prowl_read_transform(gltf->file, node, "translation", "rotation", transform);
    Visit child = {0, visit->node, visit->wanted, visit->excepted};
    return status == PROWL_OK ? enqueue_list(traversal, prowl_json_get(node, "children"), child) : status;
}

static bool add_member(cJSON *object, const char *key, cJSON *value) {
    if (cJSON_AddItemToObject(object, key, value)) return true;
    cJSON_Delete(value);
    return false;
}

// Adds it to the list of prowl_scene_decode. The soup holds its mesh alone, in its own axes.
static bool list_node(const ProwlGltf *gltf, Visit visit) {
    const cJSON *node = gltf->lists[PROWL_GLTF_NODES].items[visit.node].json;
    const char *name = prowl_json_text(node, "name");
    const cJSON *extras = prowl_json_get(node, "extras");
    cJSON *entry = cJSON_CreateObject();
    if (!cJSON_AddItemToArray(gltf->file->nodes, entry)) return false;
    const ProwlSoup *soup = &gltf->file->soup;
    double matrix[12], low[3] = {INFINITY, INFINITY, INFINITY}, high[3] = {-INFINITY, -INFINITY, -INFINITY}, at[3];
    memcpy(matrix, gltf->transforms[visit.node].columns, sizeof matrix);
    for (int32_t i = 0; i < soup->points.count; i++) {
        prowl_point_to_coordinates(PROWL_FRAME_Z_UP, soup->points.items[i], at);
        for (int axis = 0; axis < 3; axis++)
            low[axis] = fmin(low[axis], at[axis]), high[axis] = fmax(high[axis], at[axis]);
    }
    return cJSON_AddNumberToObject(entry, "node", visit.node) &&
           cJSON_AddNumberToObject(entry, "parent", visit.parent) &&
           cJSON_AddStringToObject(entry, "name", name ? name : "") &&
           add_member(entry, "matrix", cJSON_CreateDoubleArray(matrix, 12)) &&
           (!cJSON_IsObject(extras) || add_member(entry, "extras", cJSON_Duplicate(extras, true))) &&
           (soup->points.count == 0 || (add_member(entry, "min", cJSON_CreateDoubleArray(low, 3)) &&
                                        add_member(entry, "max", cJSON_CreateDoubleArray(high, 3))));
}

static ProwlStatus read_node(ProwlGltf *gltf, Visit visit) {
    ProwlMeshFile *file = gltf->file;
    if (visit.excepted) return PROWL_OK;
    const cJSON *node = gltf->lists[PROWL_GLTF_NODES].items[visit.node].json, *mesh = prowl_json_get(node, "mesh");
    if (visit.wanted && prowl_json_get(prowl_json_get(node, "extensions"), "EXT_mesh_gpu_instancing")) {
        return prowl_refuse_file(file, "Prowl does not read EXT_mesh_gpu_instancing; export it without GPU instances");
    }
    // Only its joints place a skinned mesh, so the node's transform does not apply.
    const cJSON *skin = mesh && !file->nodes ? prowl_json_get(node, "skin") : NULL;
    ProwlTransform placing = skin || file->nodes ? prowl_identity() : gltf->transforms[visit.node];
    int32_t index = 0;
    ProwlStatus status = prowl_gltf_read_skin(gltf, skin);
    if (status == PROWL_OK && mesh) status = prowl_gltf_index(gltf, PROWL_GLTF_MESHES, mesh, &index);
    if (status == PROWL_OK && mesh) status = read_mesh(gltf, index, &placing, visit.wanted);
    if (status != PROWL_OK || !file->nodes) return status;
    if (!list_node(gltf, visit)) return prowl_out_of_memory(file->error);
    file->soup.points.count = file->soup.corners.count = file->soup.faces.count = 0;
    return PROWL_OK;
}

// Without scenes, the roots are the nodes that are no node's child.
static ProwlStatus enqueue_orphans(Traversal *traversal, Visit visit) {
    const ProwlGltf *gltf = traversal->gltf;
    int32_t count = gltf->lists[PROWL_GLTF_NODES].count;
    for (int32_t node = 0; node < count; node++) {
        const cJSON *child =
            prowl_json_first(prowl_json_get(gltf->lists[PROWL_GLTF_NODES].items[node].json, "children"));
        for (int64_t index = 0; child; child = child->next) {
            if (prowl_json_integer(child, 0, count - 1, &index)) traversal->is_queued[index] = true;
        }
    }
    ProwlStatus status = PROWL_OK;
    for (visit.node = 0; visit.node < count && status == PROWL_OK; visit.node++) {
        if (traversal->is_queued[visit.node]) {
            traversal->is_queued[visit.node] = false;
        } else {
            status = enqueue(traversal, visit);
        }
    }
    return status;
}

static ProwlStatus enqueue_roots(Traversal *traversal, const cJSON *scene) {
    ProwlGltf *gltf = traversal->gltf;
    Visit visit = {0, -1, !gltf->file->options->node, false};
    if (gltf->lists[PROWL_GLTF_SCENES].count == 0) return enqueue_orphans(traversal, visit);
    int32_t index = 0;
    ProwlStatus status = scene ? prowl_gltf_index(gltf, PROWL_GLTF_SCENES, scene, &index) : PROWL_OK;
    if (status == PROWL_OK) {
        status =
            enqueue_list(traversal, prowl_json_get(gltf->lists[PROWL_GLTF_SCENES].items[index].json, "nodes"), visit);
    }
    return prowl_file_blame(gltf->file, status, "scene");
}

static ProwlStatus read_scene(ProwlGltf *gltf, const cJSON *scene) {
    Traversal traversal = {.gltf = gltf};
    traversal.is_queued = (bool *)prowl_allocate_zeroed((size_t)gltf->lists[PROWL_GLTF_NODES].count, sizeof(bool));
    ProwlStatus status =
        traversal.is_queued ? enqueue_roots(&traversal, scene) : prowl_out_of_memory(gltf->file->error);
    for (int32_t i = 0; i < traversal.queue.count && status == PROWL_OK; i++) {
        int32_t node = traversal.queue.items[i].node;
        status = prowl_file_blame(gltf->file, place_node(&traversal, i), "nodes[%d]", (int)node);
    }
    // A skin needs its joints placed, wherever they are in the scene.
    for (int32_t i = 0; i < traversal.queue.count && status == PROWL_OK; i++) {
        Visit visit = traversal.queue.items[i];
        status = prowl_file_blame(gltf->file, read_node(gltf, visit), "nodes[%d]", (int)visit.node);
    }
    prowl_array_free(&traversal.queue);
    prowl_free(traversal.is_queued);
    return status;
}

static ProwlStatus read_bare_meshes(ProwlGltf *gltf) {
    ProwlTransform identity = prowl_identity();
    ProwlStatus status = PROWL_OK;
    for (int32_t i = 0; i < gltf->lists[PROWL_GLTF_MESHES].count && status == PROWL_OK; i++) {
        status = read_mesh(gltf, i, &identity, !gltf->file->options->node);
    }
    return status;
}

ProwlStatus prowl_read_gltf(ProwlMeshFile *file, const cJSON *root, const uint8_t *chunk, size_t chunk_size) {
    ProwlGltf gltf = {.file = file, .chunk = chunk, .chunk_size = chunk_size};
    ProwlStatus status = check_support(file, root);
    if (status == PROWL_OK) status = prowl_gltf_open(&gltf, root);
    if (status == PROWL_OK) {
        bool has_nodes = gltf.lists[PROWL_GLTF_NODES].count > 0;
        status = has_nodes ? read_scene(&gltf, prowl_json_get(root, "scene")) : read_bare_meshes(&gltf);
    }
    prowl_gltf_close(&gltf);
    return status;
}

ProwlStatus prowl_read_glb(ProwlMeshFile *file, const uint8_t *bytes, size_t size) {
    ProwlReader reader = {bytes, size}, json = {0}, binary = {0};
    prowl_take_bytes(&reader, 4);
    uint64_t version = prowl_take_fixed(&reader, 4), length = prowl_take_fixed(&reader, 4);
    if (reader.failed || length > size || length < size - reader.left) {
        return prowl_refuse_file(file, "the GLB is cut short: it has %lu bytes", (unsigned long)size);
    }
    if (version != 2) return prowl_refuse_file(file, "GLB version %lu; export it as glTF 2.0", (unsigned long)version);
    reader.left -= size - (size_t)length;
    while (reader.left > 0 && !binary.data) {
        size_t chunk_size = (size_t)prowl_take_fixed(&reader, 4);
        uint64_t type = prowl_take_fixed(&reader, 4);
        ProwlReader chunk = {prowl_take_bytes(&reader, chunk_size), chunk_size};
        if (reader.failed) return prowl_refuse_file(file, "a chunk runs past the end of the GLB");
        if (type == JSON_CHUNK && !json.data) json = chunk;
        if (type == BINARY_CHUNK) binary = chunk;
    }
    if (!json.data) return prowl_refuse_file(file, "the GLB has no JSON chunk");
    cJSON *root = NULL;
    ProwlStatus status =
        prowl_file_blame(file, prowl_json_parse(json.data, json.left, &root, file->error), "JSON chunk");
    if (status == PROWL_OK) status = prowl_read_gltf(file, root, binary.data, binary.left);
    cJSON_Delete(root);
    return status;
}
