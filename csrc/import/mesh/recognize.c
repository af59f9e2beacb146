// Tells a file's format from its content, and names the ones that Prowl does not read.
#include "base/json.h"
#include "base/text.h"
#include "import/mesh/reader.h"

#include <string.h>

#define EXPORT "; export it as glTF or OBJ"

static const struct {
    const char *start, *message;
} FOREIGN[] = {
    {"Kaydara FBX", "this is an FBX file" EXPORT},
    {"; FBX", "this is an FBX file" EXPORT},
    {"BLENDER", "this is a Blender file" EXPORT},
    {"ply\n", "this is a PLY file" EXPORT},
    {"ply\r", "this is a PLY file" EXPORT},
    {"solid ", "this is an STL file" EXPORT},
    {"#usda", "this is a USD file" EXPORT},
    {"PXR-USDC", "this is a USD file" EXPORT},
    {"[gd_", "this is a Godot resource" EXPORT},
    {"%YAML", "this is YAML, such as a Unity asset" EXPORT},
    {"<", "this is XML or HTML; read a Tiled map with prowl.zone.from_tiled, and export a mesh as glTF or OBJ"},
    {"\x1F\x8B", "this is compressed with gzip; unpack it first"},
    {"\x28\xB5\x2F\xFD", "this is compressed with zstd, as Blender's own files are; unpack it, or export it as glTF"},
    {"PK\3\4", "this is a zip archive; unpack it first"},
    {"\x89PNG", "this is a PNG image, not a mesh"},
    {"type octile", "this is a MovingAI map; read it with prowl.grid.load, and pass that to prowl.zone.from_grid"},
    {"return {", "this is a Lua table; if Tiled exported it, use prowl.zone.from_tiled"},
    {"version https://git-lfs", "this is a Git LFS pointer; fetch the real file with 'git lfs pull'"},
    {"newmtl ", "this is an OBJ's material library; load the .obj file"},
};

static ProwlStatus refuse_foreign(ProwlMeshFile *file, const void *bytes, size_t size) {
    for (int i = 0; i < PROWL_COUNT(FOREIGN); i++) {
        size_t length = strlen(FOREIGN[i].start);
        if (size >= length && memcmp(bytes, FOREIGN[i].start, length) == 0) {
            return prowl_refuse_file(file, "%s", FOREIGN[i].message);
        }
    }
    return PROWL_OK;
}

static ProwlStatus read_json(ProwlMeshFile *file, const cJSON *root) {
    if (prowl_json_is(root, "format", PROWL_SAVED_FORMAT)) {
        return prowl_refuse_file(file, "this is a saved zone, which needs no baking; use prowl.zone.load");
    }
    if (prowl_json_get(root, "asset")) return prowl_read_gltf(file, root, NULL, 0);
    if (prowl_json_get(root, "tilewidth")) {
        return prowl_refuse_file(file, "this is from Tiled; read a map with prowl.zone.from_tiled");
    }
    if (prowl_json_get(root, "jsonVersion") || prowl_json_get(root, "layerInstances")) {
        return prowl_refuse_file(file, "this is from LDtk; read a project with prowl.zone.from_ldtk");
    }
    bool is_three = prowl_json_get(root, "object") || prowl_json_get(root, "data") || prowl_json_get(root, "uuid");
    bool has_points = prowl_json_get(root, "vertices") || prowl_json_get(root, "positions");
    return is_three && !has_points ? prowl_read_three(file, root) : prowl_read_json_mesh(file, root);
}

static ProwlStatus read_text(ProwlMeshFile *file, char *text) {
    const char *start = text + strspn(text, " \t\n");
    if (!*start) return prowl_refuse_file(file, "the file is empty");
    ProwlStatus status = refuse_foreign(file, start, strlen(start));
    if (status != PROWL_OK) return status;
    if (!strchr("{[", *start)) return prowl_read_obj(file, text);
    cJSON *root = NULL;
    status = prowl_json_parse_text(text, &root, file->error);
    if (status == PROWL_OK) status = read_json(file, root);
    cJSON_Delete(root);
    return status;
}

static ProwlStatus read_any(ProwlMeshFile *file, const uint8_t *bytes, size_t size) {
    if (size >= 4 && memcmp(bytes, "glTF", 4) == 0) return prowl_read_glb(file, bytes, size);
    if (prowl_is_detour(bytes, size)) return prowl_read_detour(file, bytes, size);
    ProwlBytes text = {0};
    ProwlStatus status = refuse_foreign(file, bytes, size);
    if (status == PROWL_OK) status = prowl_text_normalize(bytes, size, &text, file->error);
    if (status == PROWL_OK) status = read_text(file, (char *)text.data);
    prowl_bytes_free(&text);
    return status;
}

ProwlMeshFile prowl_empty_file(const ProwlDecodeOptions *options, ProwlError *error) {
    return (ProwlMeshFile){.options = options, .error = error, .frame = PROWL_FRAME_Y_UP, .inset = -1};
}

static ProwlStatus refuse_name(ProwlMeshFile *file, const char *name) {
    return prowl_refuse_file(file, "no object is called \"%.60s\"; the file has %s", name,
                             *file->names ? file->names : "no names");
}

ProwlStatus prowl_file_read(ProwlMeshFile *file, const void *bytes, size_t size) {
    const char *node = file->options->node, *except = file->options->except ? file->options->except : "";
    size_t count = 0;
    for (const char *name = except; *name; name += strlen(name) + 1) count++;
    bool *found = file->found_except = (bool *)prowl_allocate_zeroed(count, sizeof(bool));
    ProwlStatus status = found ? read_any(file, (const uint8_t *)bytes, size) : prowl_out_of_memory(file->error);
    for (; status == PROWL_OK && *except; except += strlen(except) + 1) {
        if (!*found++) status = refuse_name(file, except);
    }
    prowl_free(file->found_except);
    file->found_except = NULL;
    if (status != PROWL_OK) return status;
    if (node && !file->found_node) return refuse_name(file, node);
    if (file->nodes || file->soup.faces.count > 0) return PROWL_OK;
    if (node) return prowl_refuse_file(file, "the object \"%.60s\" has no faces", node);
    return prowl_refuse_file(file, "the mesh has no faces%s",
                             file->soup.points.count ? ", only vertices or lines" : "");
}
