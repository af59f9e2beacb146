// Reads what three.js writes with toJSON: a BufferGeometry, or an Object, which is a tree of them with transforms.
#include "base/roster.h"
#include "import/mesh/component.h"
#include "import/mesh/json_mesh.h"
#include "import/mesh/transform.h"

static ProwlStatus read_type(ProwlMeshFile *file, const cJSON *holder, ProwlComponent *type) {
    static const char *const NAMES[] = {"Int8Array",  "Uint8Array",  "Int16Array",  "Uint16Array",
                                        "Int32Array", "Uint32Array", "Float32Array"};
    for (int i = 0; i < PROWL_COUNT(NAMES); i++) {
        *type = (ProwlComponent)(PROWL_INT8 + i);
        if (prowl_json_is(holder, "type", NAMES[i])) return PROWL_OK;
    }
    return prowl_refuse_key(file, "type", "Float32Array or an array of integers");
}

// An ArrayBuffer is saved as 32-bit words.
static ProwlStatus read_words(ProwlMeshFile *file, const cJSON *words, ProwlWriter *bytes) {
    if (!cJSON_IsArray(words)) return prowl_refuse_file(file, "its buffer is not in 'arrayBuffers'");
    for (const cJSON *item = words->child; item; item = item->next) {
        int64_t word = 0;
        if (!prowl_json_integer(item, 0, UINT32_MAX, &word))
            return prowl_refuse_key(file, "arrayBuffers", "32-bit words");
        prowl_write_fixed(bytes, (uint64_t)word, 4);
    }
    return bytes->failed ? prowl_out_of_memory(file->error) : PROWL_OK;
}

static const cJSON *find_named(const cJSON *table, const cJSON *holder, const char *key) {
    const char *name = prowl_json_text(holder, key);
    return name ? prowl_json_get(table, name) : NULL;
}

static ProwlStatus read_interleaved(ProwlMeshFile *file, const cJSON *data, const cJSON *position,
                                    ProwlComponent *type) {
    const cJSON *buffer = find_named(prowl_json_get(data, "interleavedBuffers"), position, "data");
    if (!buffer) return prowl_refuse_file(file, "its data is not in 'interleavedBuffers'");
    int64_t stride = 0, offset = 0;
    if (!prowl_json_integer(prowl_json_get(buffer, "stride"), 3, 255, &stride) ||
        !prowl_json_integer(prowl_json_get(position, "offset"), 0, stride - 3, &offset)) {
        return prowl_refuse_file(file, "its 'stride' and 'offset' leave no room for 3 numbers");
    }
    ProwlWriter bytes = {0};
    ProwlStatus status = read_type(file, buffer, type);
    if (status == PROWL_OK) {
        status = read_words(file, find_named(prowl_json_get(data, "arrayBuffers"), buffer, "buffer"), &bytes);
    }
    size_t size = (size_t)prowl_component_size(*type);
    for (size_t at = (size_t)offset; status == PROWL_OK && bytes.data && (at + 3) * size <= bytes.size;
         at += (size_t)stride) {
        double coordinates[3];
        for (size_t axis = 0; axis < 3; axis++) {
            coordinates[axis] = prowl_component_at(*type, bytes.data + (at + axis) * size);
        }
        status = prowl_file_add_point(file, coordinates);
    }
    prowl_free(bytes.data);
    return status;
}

static ProwlStatus read_positions(ProwlMeshFile *file, const cJSON *data, const cJSON *position) {
    int64_t item_size = 0;
    if (!prowl_json_integer(prowl_json_get(position, "itemSize"), 3, 3, &item_size)) {
        return prowl_refuse_key(file, "itemSize", "3");
    }
    int32_t first = file->soup.points.count;
    bool normalized = cJSON_IsTrue(prowl_json_get(position, "normalized"));
    ProwlComponent type = PROWL_FLOAT32;
    ProwlStatus status = PROWL_OK;
    if (cJSON_IsTrue(prowl_json_get(position, "isInterleavedBufferAttribute"))) {
        status = read_interleaved(file, data, position, &type);
    } else {
        if (normalized) status = read_type(file, position, &type);
        if (status == PROWL_OK) status = prowl_read_json_points(file, prowl_json_get(position, "array"), "array");
    }
    for (int32_t i = first; normalized && i < file->soup.points.count; i++) {
        ProwlPoint *point = &file->soup.points.items[i];
        *point = (ProwlPoint){prowl_component_normalized(type, point->x), prowl_component_normalized(type, point->y),
                              prowl_component_normalized(type, point->height)};
    }
    return status;
}

static ProwlStatus read_geometry(ProwlMeshFile *file, const cJSON *geometry) {
    const cJSON *data = prowl_json_get(geometry, "data");
    if (!data) {
        const char *type = prowl_json_text(geometry, "type");
        return prowl_refuse_file(file,
                                 "this %.40s holds parameters and no 'data'; "
                                 "save new THREE.BufferGeometry().copy(geometry) in its place",
                                 type ? type : "geometry");
    }
    if (prowl_json_get(data, "vertices")) return prowl_read_json_mesh(file, data); // the Geometry of old versions
    const cJSON *position = prowl_json_get(prowl_json_get(data, "attributes"), "position");
    if (!position) return prowl_refuse_file(file, "'data.attributes.position' is missing");
    int32_t first = file->soup.points.count;
    ProwlStatus status = read_positions(file, data, position);
    if (status != PROWL_OK) return prowl_file_blame(file, status, "data.attributes.position");
    const cJSON *index = prowl_json_get(data, "index"), *indices = prowl_json_get(index, "array");
    if (index && !indices) return prowl_refuse_key(file, "data.index.array", "a list");
    return prowl_read_json_faces(file, indices, "data.index.array", first);
}

typedef struct {
    ProwlMeshFile *file;
    ProwlRoster uuids; // a geometry's slot is its place in `geometries`
    ProwlJsonList geometries;
} Scene;

static ProwlStatus list_geometries(Scene *scene, const cJSON *root) {
    for (const cJSON *item = prowl_json_first(prowl_json_get(root, "geometries")); item; item = item->next) {
        ProwlId uuid = {PROWL_ID_TEXT, 0, prowl_json_text(item, "uuid")};
        ProwlHandle handle;
        ProwlStatus status = uuid.text ? prowl_roster_add(&scene->uuids, uuid, &handle, NULL) : PROWL_BAD_ARGUMENT;
        if (status == PROWL_BAD_ARGUMENT) continue; // no object can name it
        if (status != PROWL_OK || !prowl_array_push(&scene->geometries, (ProwlJsonEntry){item})) {
            return prowl_out_of_memory(scene->file->error);
        }
    }
    return PROWL_OK;
}

static ProwlStatus read_instance(Scene *scene, const cJSON *object, const ProwlTransform *transform) {
    ProwlMeshFile *file = scene->file;
    ProwlId uuid = {PROWL_ID_TEXT, 0, prowl_json_text(object, "geometry")};
    ProwlHandle handle = uuid.text ? prowl_roster_find(&scene->uuids, uuid) : (ProwlHandle){0};
    if (handle.generation == 0 || handle.slot < 0 || handle.slot >= scene->geometries.count) {
        return prowl_refuse_file(file, "its 'geometry' is not among the 'geometries'");
    }
    int32_t first_point = file->soup.points.count, first_face = file->soup.faces.count;
    ProwlStatus status = read_geometry(file, scene->geometries.items[handle.slot].json);
    return status == PROWL_OK ? prowl_file_transform(file, first_point, first_face, transform) : status;
}

static ProwlStatus read_instances(Scene *scene, const cJSON *object, const ProwlTransform *transform) {
    const cJSON *item = prowl_json_first(prowl_json_get(prowl_json_get(object, "instanceMatrix"), "array"));
    int64_t count = INT32_MAX;
    prowl_json_integer(prowl_json_get(object, "count"), 0, INT32_MAX, &count);
    ProwlStatus status = PROWL_OK;
    for (; item && count > 0 && status == PROWL_OK; count--) {
        double matrix[16];
        for (int i = 0; i < 16; i++, item = item->next) {
            if (!item || !cJSON_IsNumber(item)) {
                return prowl_refuse_key(scene->file, "instanceMatrix", "16 numbers an instance");
            }
            matrix[i] = item->valuedouble;
        }
        ProwlTransform own = prowl_transform_from_matrix(matrix), whole = prowl_transform_combine(transform, &own);
        status = read_instance(scene, object, &whole);
    }
    return status;
}

// It recurses no deeper than half of PROWL_MAX_JSON_DEPTH.
static ProwlStatus read_object(Scene *scene, const cJSON *object, ProwlTransform transform, bool wanted) {
    const char *name = prowl_json_text(object, "name");
    wanted |= prowl_file_picks(scene->file, name);
    if (prowl_file_excepts(scene->file, name)) return PROWL_OK;
    ProwlStatus status = prowl_read_transform(scene->file, object, "position", "quaternion", &transform);
    if (status == PROWL_OK && wanted) {
        if (prowl_json_is(object, "type", "InstancedMesh")) {
            status = read_instances(scene, object, &transform);
        } else if (prowl_json_is(object, "type", "Mesh") || prowl_json_is(object, "type", "SkinnedMesh")) {
            status = read_instance(scene, object, &transform);
        } else if (prowl_json_is(object, "type", "BatchedMesh")) {
            status = prowl_refuse_file(scene->file, "Prowl does not read a BatchedMesh; copy it into a BufferGeometry");
        }
    }
    if (status != PROWL_OK) return prowl_file_blame(scene->file, status, "object \"%.40s\"", name ? name : "");
    const cJSON *child = prowl_json_first(prowl_json_get(object, "children"));
    for (; child && status == PROWL_OK; child = child->next) status = read_object(scene, child, transform, wanted);
    return status;
}

ProwlStatus prowl_read_three(ProwlMeshFile *file, const cJSON *root) {
    const cJSON *object = prowl_json_get(root, "object");
    if (!object) {
        prowl_file_picks(file, prowl_json_text(root, "name"));
        return read_geometry(file, root);
    }
    Scene scene = {.file = file};
    ProwlStatus status = list_geometries(&scene, root);
    if (status == PROWL_OK) status = read_object(&scene, object, prowl_identity(), !file->options->node);
    prowl_roster_free(&scene.uuids);
    prowl_array_free(&scene.geometries);
    return status;
}
