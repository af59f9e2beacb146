// glTF's buffers, views and accessors. Every range is checked against the bytes before anything is allocated for it.
#include "base/base64.h"
#include "base/text.h"
#include "import/mesh/component.h"
#include "import/mesh/gltf.h"

#include <meshoptimizer.h>

// An accessor without a view is zeros that no bytes back, besides its sparse values. The limit is for the file.
enum { MOST_UNBACKED_ITEMS = 1 << 16, LONGEST_FILE_NAME = 1024, MOST_PACKING_RATIO = 1024 };

static const char *const LIST_KEYS[] = {"nodes", "meshes", "scenes", "accessors", "bufferViews", "buffers", "skins"};

ProwlStatus prowl_gltf_open(ProwlGltf *gltf, const cJSON *root) {
    for (int list = 0; list < PROWL_GLTF_LISTS; list++) {
        const cJSON *array = prowl_json_get(root, LIST_KEYS[list]);
        if (array && !cJSON_IsArray(array)) return prowl_refuse_key(gltf->file, LIST_KEYS[list], "a list");
        for (const cJSON *item = prowl_json_first(array); item; item = item->next) {
            if (!prowl_array_push(&gltf->lists[list], (ProwlJsonEntry){item}))
                return prowl_out_of_memory(gltf->file->error);
        }
    }
    gltf->buffers =
        (ProwlGltfBuffer *)prowl_allocate_zeroed((size_t)gltf->lists[PROWL_GLTF_BUFFERS].count, sizeof *gltf->buffers);
    gltf->unpacked =
        (ProwlBytes *)prowl_allocate_zeroed((size_t)gltf->lists[PROWL_GLTF_VIEWS].count, sizeof(ProwlBytes));
    gltf->transforms =
        (ProwlTransform *)prowl_allocate((size_t)gltf->lists[PROWL_GLTF_NODES].count, sizeof(ProwlTransform));
    for (int32_t i = 0; gltf->transforms && i < gltf->lists[PROWL_GLTF_NODES].count; i++)
        gltf->transforms[i] = prowl_identity();
    return gltf->buffers && gltf->unpacked && gltf->transforms ? PROWL_OK : prowl_out_of_memory(gltf->file->error);
}

void prowl_gltf_close(ProwlGltf *gltf) {
    for (int32_t i = 0; gltf->buffers && i < gltf->lists[PROWL_GLTF_BUFFERS].count; i++) {
        prowl_bytes_free(&gltf->buffers[i].decoded);
    }
    for (int32_t i = 0; gltf->unpacked && i < gltf->lists[PROWL_GLTF_VIEWS].count; i++)
        prowl_bytes_free(&gltf->unpacked[i]);
    prowl_free(gltf->buffers);
    prowl_free(gltf->unpacked);
    prowl_free(gltf->transforms);
    prowl_array_free(&gltf->joints);
    for (int list = 0; list < PROWL_GLTF_LISTS; list++) prowl_array_free(&gltf->lists[list]);
    prowl_array_free(&gltf->values);
}

ProwlStatus prowl_gltf_index(const ProwlGltf *gltf, ProwlGltfList list, const cJSON *reference, int32_t *index) {
    int64_t value = 0;
    int count = gltf->lists[list].count;
    if (!prowl_json_integer(reference, 0, count - 1, &value)) {
        return prowl_refuse_file(gltf->file, "it names none of the %d '%s'", count, LIST_KEYS[list]);
    }
    *index = (int32_t)value;
    return PROWL_OK;
}

// A size that is left out is 0.
static ProwlStatus read_size(const ProwlGltf *gltf, const cJSON *holder, const char *key, int64_t *size) {
    const cJSON *item = prowl_json_get(holder, key);
    *size = 0;
    if (!item || prowl_json_integer(item, 0, INT32_MAX, size)) return PROWL_OK;
    return prowl_refuse_key(gltf->file, key, "a whole number from 0 to 2147483647");
}

static ProwlStatus decode_data_uri(ProwlMeshFile *file, const char *uri, ProwlGltfBuffer *buffer) {
    const char *text = strstr(uri, ";base64,");
    if (!text) return prowl_refuse_file(file, "a data URI must be base64");
    text += strlen(";base64,");
    ProwlStatus status = prowl_base64_decode(text, strlen(text), &buffer->decoded, file->error);
    buffer->data = buffer->decoded.data;
    buffer->size = buffer->decoded.size;
    return status;
}

static ProwlStatus borrow_file(ProwlMeshFile *file, const char *uri, ProwlGltfBuffer *buffer) {
    char name[LONGEST_FILE_NAME];
    if (strlen(uri) >= sizeof name) return prowl_refuse_file(file, "its file's name is too long");
    memcpy(name, uri, strlen(uri) + 1);
    prowl_text_unescape(name);
    if (!*name || *name == '/' || *name == '\\' || strchr(name, ':')) {
        return prowl_refuse_file(file, "\"%.100s\" is not a relative path; export the level as GLB", name);
    }
    const ProwlDecodeOptions *options = file->options;
    const void *bytes = NULL;
    if (!options->lend_file || !options->lend_file(options->context, name, &bytes, &buffer->size)) {
        return prowl_refuse_file(file, "it needs the file \"%.100s\"", name);
    }
    buffer->data = (const uint8_t *)bytes;
    return PROWL_OK;
}

static ProwlStatus load_buffer(ProwlGltf *gltf, int32_t index) {
    ProwlGltfBuffer *buffer = &gltf->buffers[index];
    const char *uri = prowl_json_text(gltf->lists[PROWL_GLTF_BUFFERS].items[index].json, "uri");
    if (buffer->data) return PROWL_OK;
    if (uri) return (strncmp(uri, "data:", 5) == 0 ? decode_data_uri : borrow_file)(gltf->file, uri, buffer);
    if (index != 0 || !gltf->chunk) return prowl_refuse_file(gltf->file, "it has no 'uri', and is no GLB's chunk");
    *buffer = (ProwlGltfBuffer){gltf->chunk, gltf->chunk_size};
    return PROWL_OK;
}

typedef struct {
    const uint8_t *data;
    int64_t size, stride;
    ProwlComponent type;
} Span;

// For a view, or for the meshopt extension of one, which has the same keys.
static ProwlStatus open_bytes(ProwlGltf *gltf, const cJSON *view, Span *span) {
    int32_t index = 0;
    int64_t offset = 0;
    ProwlStatus status = prowl_gltf_index(gltf, PROWL_GLTF_BUFFERS, prowl_json_get(view, "buffer"), &index);
    if (status == PROWL_OK) status = read_size(gltf, view, "byteOffset", &offset);
    if (status == PROWL_OK) status = read_size(gltf, view, "byteLength", &span->size);
    if (status == PROWL_OK) status = read_size(gltf, view, "byteStride", &span->stride);
    if (status == PROWL_OK) status = prowl_file_blame(gltf->file, load_buffer(gltf, index), "buffers[%d]", (int)index);
    if (status != PROWL_OK) return status;
    const ProwlGltfBuffer *buffer = &gltf->buffers[index];
    if (!buffer->data || (uint64_t)(offset + span->size) > buffer->size) {
        return prowl_refuse_file(gltf->file, "it runs past the end of its buffer, which has %lu bytes",
                                 (unsigned long)buffer->size);
    }
    span->data = buffer->data + offset;
    return PROWL_OK;
}

// meshoptimizer asserts that its sizes are sound, so they are checked here. False if they are not, or it refuses.
static bool unpack(const cJSON *packing, const Span *packed, size_t count, uint8_t *to) {
    size_t stride = (size_t)packed->stride, size = (size_t)packed->size;
    if (prowl_json_is(packing, "mode", "ATTRIBUTES")) {
        if (stride % 4 != 0 || stride > 256 || meshopt_decodeVertexBuffer(to, count, stride, packed->data, size))
            return false;
        if (!prowl_json_get(packing, "filter") || prowl_json_is(packing, "filter", "NONE")) return true;
        meshopt_decodeFilterExp(to, count, stride);
        return prowl_json_is(packing, "filter", "EXPONENTIAL"); // the other filters are for directions
    }
    if (stride != 2 && stride != 4) return false;
    if (prowl_json_is(packing, "mode", "INDICES"))
        return !meshopt_decodeIndexSequence(to, count, stride, packed->data, size);
    return prowl_json_is(packing, "mode", "TRIANGLES") && count % 3 == 0 &&
           !meshopt_decodeIndexBuffer(to, count, stride, packed->data, size);
}

static ProwlStatus unpack_view(ProwlGltf *gltf, const cJSON *packing, ProwlBytes *unpacked) {
    Span packed = {NULL};
    int64_t count = 0;
    ProwlStatus status = open_bytes(gltf, packing, &packed);
    if (status == PROWL_OK) status = read_size(gltf, packing, "count", &count);
    if (status != PROWL_OK) return status;
    int64_t size = count * packed.stride;
    if (size == 0 || size > MOST_PACKING_RATIO * packed.size || (gltf->unpacked_size += size) > PROWL_MAX_FILE_BYTES) {
        return prowl_refuse_file(gltf->file,
                                 "its meshopt 'count' does not fit its data, or is past the limit of 512 MB");
    }
    *unpacked = (ProwlBytes){(uint8_t *)prowl_allocate((size_t)size, 1), (size_t)size};
    if (!unpacked->data) return prowl_out_of_memory(gltf->file->error);
    if (unpack(packing, &packed, (size_t)count, unpacked->data)) return PROWL_OK;
    return prowl_refuse_file(gltf->file, "its meshopt data is damaged, or newer than this build's meshoptimizer; "
                                         "export it with EXT_meshopt_compression, or without compression");
}

static ProwlStatus open_view(ProwlGltf *gltf, int32_t index, Span *span) {
    const cJSON *view = gltf->lists[PROWL_GLTF_VIEWS].items[index].json,
                *extensions = prowl_json_get(view, "extensions");
    const cJSON *packing = prowl_json_get(extensions, "EXT_meshopt_compression");
    if (!packing) packing = prowl_json_get(extensions, "KHR_meshopt_compression");
    if (!packing) return open_bytes(gltf, view, span);
    ProwlBytes *unpacked = &gltf->unpacked[index];
    ProwlStatus status = unpacked->data ? PROWL_OK : unpack_view(gltf, packing, unpacked);
    span->data = unpacked->data;
    span->size = (int64_t)unpacked->size;
    return status == PROWL_OK ? read_size(gltf, view, "byteStride", &span->stride) : status;
}

// Finds `count` items, each of `width` numbers of the span's type, by the holder's bufferView and byteOffset.
static ProwlStatus open_span(ProwlGltf *gltf, const cJSON *holder, int64_t count, int width, Span *span) {
    int32_t index = 0;
    int64_t offset = 0, item_size = (int64_t)width * prowl_component_size(span->type);
    ProwlStatus status = read_size(gltf, holder, "byteOffset", &offset);
    if (status == PROWL_OK)
        status = prowl_gltf_index(gltf, PROWL_GLTF_VIEWS, prowl_json_get(holder, "bufferView"), &index);
    if (status != PROWL_OK) return status;
    status = open_view(gltf, index, span);
    if (status != PROWL_OK) return prowl_file_blame(gltf->file, status, "bufferViews[%d]", (int)index);
    if (span->stride == 0) span->stride = item_size;
    if (span->stride < item_size) return prowl_refuse_key(gltf->file, "byteStride", "at least the size of an item");
    if (offset + (count > 0 ? (count - 1) * span->stride + item_size : 0) > span->size) {
        return prowl_refuse_file(gltf->file, "its %d items run past the end of bufferViews[%d]", (int)count,
                                 (int)index);
    }
    span->data += offset;
    return PROWL_OK;
}

static void read_item(const Span *span, int64_t item, int width, double *values) {
    const uint8_t *bytes = span->data + item * span->stride;
    for (int i = 0; i < width; i++)
        values[i] = prowl_component_at(span->type, bytes + i * prowl_component_size(span->type));
}

static ProwlStatus read_type(const ProwlGltf *gltf, const cJSON *holder, bool of_indices, ProwlComponent *type) {
    int64_t value = 0;
    bool known = prowl_json_integer(prowl_json_get(holder, "componentType"), PROWL_INT8, PROWL_FLOAT32, &value);
    if (!known || (of_indices && prowl_component_is_signed((ProwlComponent)value))) {
        return prowl_refuse_key(gltf->file, "componentType", of_indices ? "5121, 5123 or 5125" : "from 5120 to 5126");
    }
    *type = (ProwlComponent)value;
    return PROWL_OK;
}

typedef struct {
    int64_t count;
    Span places, values;
} Sparse;

static ProwlStatus open_sparse(ProwlGltf *gltf, const cJSON *json, int width, Sparse *sparse) {
    const cJSON *places = prowl_json_get(json, "indices"), *values = prowl_json_get(json, "values");
    ProwlStatus status = read_size(gltf, json, "count", &sparse->count);
    if (status == PROWL_OK) status = read_type(gltf, places, true, &sparse->places.type);
    if (status == PROWL_OK) status = open_span(gltf, places, sparse->count, 1, &sparse->places);
    if (status == PROWL_OK) status = open_span(gltf, values, sparse->count, width, &sparse->values);
    return prowl_file_blame(gltf->file, status, "sparse");
}

static ProwlStatus read_accessor(ProwlGltf *gltf, const cJSON *accessor, int width) {
    const char *shape = width == 1 ? "SCALAR" : width == 3 ? "VEC3" : width == 4 ? "VEC4" : "MAT4";
    if (!prowl_json_is(accessor, "type", shape)) return prowl_refuse_key(gltf->file, "type", shape);
    Span span = {0};
    int64_t count = 0;
    ProwlStatus status = read_size(gltf, accessor, "count", &count);
    if (status == PROWL_OK) status = read_type(gltf, accessor, width == 1, &span.type);
    if (status == PROWL_OK && prowl_json_get(accessor, "bufferView")) {
        status = open_span(gltf, accessor, count, width, &span);
    }
    Sparse sparse = {.values.type = span.type};
    const cJSON *sparse_json = prowl_json_get(accessor, "sparse");
    if (status == PROWL_OK && sparse_json) status = open_sparse(gltf, sparse_json, width, &sparse);
    if (status != PROWL_OK) return status;
    if (!span.data) gltf->unbacked += count - sparse.count;
    if (count * width > PROWL_MAX_FILE_CORNERS || sparse.count > count || gltf->unbacked > MOST_UNBACKED_ITEMS) {
        return prowl_refuse_file(gltf->file, "its 'count' of %d is past the limit, or does not fit its data",
                                 (int)count);
    }

    if (!prowl_array_resize(&gltf->values, count * width)) return prowl_out_of_memory(gltf->file->error);
    double *values = gltf->values.items;
    for (int64_t i = 0; i < count * width; i++) values[i] = 0;
    for (int64_t i = 0; span.data && i < count; i++) read_item(&span, i, width, values + i * width);
    for (int64_t i = 0; i < sparse.count; i++) {
        double place = 0;
        read_item(&sparse.places, i, 1, &place);
        if (place >= (double)count) return prowl_refuse_file(gltf->file, "sparse: an index is past the 'count'");
        read_item(&sparse.values, i, width, values + (int64_t)place * width);
    }
    if (width > 1 && cJSON_IsTrue(prowl_json_get(accessor, "normalized"))) {
        for (int64_t i = 0; i < count * width; i++) values[i] = prowl_component_normalized(span.type, values[i]);
    }
    return PROWL_OK;
}

ProwlStatus prowl_gltf_read_accessor(ProwlGltf *gltf, const cJSON *reference, int width) {
    int32_t index = 0;
    ProwlStatus status = prowl_gltf_index(gltf, PROWL_GLTF_ACCESSORS, reference, &index);
    if (status != PROWL_OK) return status;
    status = read_accessor(gltf, gltf->lists[PROWL_GLTF_ACCESSORS].items[index].json, width);
    return prowl_file_blame(gltf->file, status, "accessors[%d]", (int)index);
}
