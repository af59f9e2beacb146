// Writes Prowl's own JSON, one key a line, so that version control shows which part changed.
#include "base/base64.h"
#include "base/text.h"
#include "nav/save/occluders.h"
#include "prowl/search.h"

ProwlEncodeOptions prowl_encode_defaults(void) { return (ProwlEncodeOptions){.decimals = -1}; }

void prowl_write_point(ProwlWriter *writer, ProwlFrame frame, ProwlPoint point, const char *separator) {
    double coordinates[3];
    prowl_point_to_coordinates(frame, point, coordinates);
    for (int axis = 0; axis < prowl_frame_dimensions(frame); axis++) {
        if (axis > 0) prowl_write_text(writer, separator);
        prowl_write_number(writer, coordinates[axis]);
    }
}

// A list under a key, which is left out while it is empty.
typedef struct {
    ProwlWriter *writer;
    const char *opening; // NULL once it is written
} List;

static void begin_item(List *list) {
    prowl_write_text(list->writer, list->opening ? list->opening : ",");
    list->opening = NULL;
}

static void append(List *list, double number) {
    begin_item(list);
    prowl_write_number(list->writer, number);
}

static void end_list(const List *list) {
    if (!list->opening) prowl_write_text(list->writer, "]");
}

static ProwlEdge corner_edge(int32_t corner) { return prowl_edge(corner / 3, corner % 3); }

static void write_rounded(ProwlWriter *writer, ProwlFrame frame, const ProwlRounding *rounding) {
    const ProwlMesh *mesh = rounding->mesh;
    int32_t corners = 3 * mesh->triangles.count;
    List vertices = {writer, "\"vertices\":["}, triangles = {writer, ",\n\"triangles\":["};
    List steps = {writer, ",\n\"steps\":["}, walls = {writer, ",\n\"walls\":["};
    for (int32_t vertex = 0; vertex < mesh->vertices.count; vertex++) {
        begin_item(&vertices);
        prowl_write_point(writer, frame, prowl_rounded_vertex(rounding, vertex), ",");
    }
    end_list(&vertices);
    for (int32_t corner = 0; corner < corners; corner++)
        append(&triangles, prowl_edge_vertex(mesh, corner_edge(corner)));
    end_list(&triangles);
    for (int32_t corner = 0; corner < corners; corner++) {
        double height = prowl_rounded_corner(rounding, corner_edge(corner)).height;
        if (height == prowl_rounded_vertex(rounding, prowl_edge_vertex(mesh, corner_edge(corner))).height) continue;
        append(&steps, corner);
        append(&steps, height);
    }
    end_list(&steps);
    for (int32_t corner = 0; corner < corners; corner++) {
        if (prowl_is_slit(mesh, corner_edge(corner))) append(&walls, corner);
    }
    end_list(&walls);
}

static void write_mesh(ProwlWriter *writer, ProwlFrame frame, const ProwlMesh *mesh, int decimals) {
    ProwlRounding rounding;
    if (prowl_round_mesh(&rounding, mesh, decimals)) {
        write_rounded(writer, frame, &rounding);
    } else {
        writer->failed = true;
    }
    prowl_free(rounding.places);
}

static void write_areas(ProwlWriter *writer, const ProwlMesh *mesh) {
    List runs = {writer, ",\n\"triangle_kinds\":["};
    const ProwlTriangle *triangles = mesh->triangles.items;
    for (int32_t first = 0, end = 0; first < mesh->triangles.count; first = end) {
        while (end < mesh->triangles.count && triangles[end].area == triangles[first].area) end++;
        if (end == mesh->triangles.count && triangles[first].area == 0) break;
        append(&runs, end - first);
        append(&runs, triangles[first].area);
    }
    end_list(&runs);
}

static void write_setting(ProwlWriter *writer, const char *opening, double value) {
    prowl_write_text(writer, opening);
    prowl_write_number(writer, value);
}

static void write_further_mesh(ProwlWriter *writer, const char *opening, ProwlFrame frame, const ProwlMesh *mesh,
                               int decimals) {
    prowl_write_text(writer, opening);
    write_mesh(writer, frame, mesh, decimals);
    write_areas(writer, mesh);
    prowl_write_text(writer, "}");
}

// Leaves the object open.
static void write_level(ProwlWriter *writer, const ProwlZone *zone, int decimals) {
    const ProwlZone *level = zone->ground ? zone->frozen : zone;
    write_setting(writer, "{\"format\":\"" PROWL_SAVED_FORMAT "\",\"version\":", PROWL_SAVED_VERSION);
    prowl_write_text(writer, ",\"frame\":");
    prowl_write_json_text(writer, prowl_frame_name(zone->frame));
    if (zone->inset_is_known) write_setting(writer, ",\"inset\":", zone->inset);
    if (prowl_frame_dimensions(zone->frame) == 3) write_setting(writer, ",\"climb\":", zone->climb);
    if (zone->margin != zone->inset) write_setting(writer, ",\"margin\":", zone->margin);
    if (zone->tile_size > 0) write_setting(writer, ",\"tile_size\":", zone->tile_size);
    prowl_write_text(writer, ",\n");
    write_mesh(writer, zone->frame, &level->base, decimals);
    List names = {writer, ",\n\"kinds\":["};
    for (int kind = 1; kind <= level->loaded_kinds; kind++) {
        begin_item(&names);
        prowl_write_json_text(writer, level->kinds.names[kind]);
    }
    end_list(&names);
    write_areas(writer, &level->base);
    if (level->sight) write_further_mesh(writer, ",\n\"sight\":{", zone->frame, level->sight, decimals);
    if (level->floor && level->floor == level->sight) prowl_write_text(writer, ",\n\"floor\":\"sight\"");
    if (level->floor && level->floor != level->sight)
        write_further_mesh(writer, ",\n\"floor\":{", zone->frame, level->floor, decimals);
    prowl_write_own_occluders(writer, zone, true, decimals);
}

static void release_bytes(void *bytes) {
    prowl_bytes_free((ProwlBytes *)bytes);
    prowl_free(bytes);
}

const ProwlBytes *prowl_encoded_level(ProwlZone *level) {
    if (level->encoded.data) return (const ProwlBytes *)level->encoded.data;
    ProwlWriter writer = {0};
    ProwlBytes bytes = {0};
    write_level(&writer, level, -1);
    prowl_write_text(&writer, "}");
    if (prowl_writer_finish(&writer, &bytes) != PROWL_OK) return NULL;
    level->encoded = (ProwlAttachment){prowl_duplicate(&bytes, 1, sizeof bytes), release_bytes, NULL};
    if (!level->encoded.data) prowl_bytes_free(&bytes);
    return (const ProwlBytes *)level->encoded.data;
}

void prowl_write_own_occluders(ProwlWriter *writer, const ProwlZone *zone, bool with_triangles, int decimals) {
    ProwlZone *own = (ProwlZone *)prowl_duplicate(zone, 1, sizeof *zone);
    if (own) memset(&own->occluders.placements, 0, sizeof own->occluders.placements);
    bool listed = own && (!with_triangles || prowl_array_copy(&own->occluders.placements, &zone->occluders.disabled));
    for (int32_t i = 0; listed && with_triangles && i < zone->occluders.placements.count; i++) {
        ProwlOccluderPlacement placement = zone->occluders.placements.items[i];
        listed = placement.is_of_piece || prowl_array_push(&own->occluders.placements, placement);
    }
    if (listed) prowl_write_occluders(writer, own, decimals);
    writer->failed |= !listed;
    if (own) prowl_array_free(&own->occluders.placements);
    prowl_free(own);
}

static void write_index(ProwlWriter *writer, ProwlZone *zone) {
    ProwlBytes index = {0};
    if (prowl_zone_encode_index(zone, &index) != PROWL_OK) writer->failed = true;
    prowl_write_text(writer, ",\n\"index\":\"");
    prowl_write_base64(writer, index.data, index.size);
    prowl_write_text(writer, "\"");
    prowl_bytes_free(&index);
}

static void write_json(ProwlWriter *writer, ProwlZone *zone, int decimals, bool index) {
    write_level(writer, zone, decimals);
    ProwlEdits levels = {0};
    List list = {writer, ",\n\"levels\":["};
    writer->failed |= !prowl_list_levels(zone, &levels);
    for (int32_t i = 0; i < levels.count; i++) {
        const ProwlBytes *bytes = prowl_encoded_level(levels.items[i].edit->level);
        begin_item(&list);
        if (bytes) prowl_write_bytes(writer, bytes->data, bytes->size);
        writer->failed |= !bytes;
    }
    end_list(&list);
    prowl_write_members(writer, zone, &levels, false);
    prowl_array_free(&levels);
    // An index is of the ground as it was loaded.
    if (index && zone->base.revision == 0) write_index(writer, zone);
    prowl_write_text(writer, "}\n");
}

// An index belongs to the very mesh that will be loaded, so it is built on the rounded zone, read back.
static ProwlStatus write_rounded_with_index(ProwlWriter *writer, ProwlZone *zone, int decimals, ProwlError *error) {
    ProwlWriter draft = {0};
    write_json(&draft, zone, decimals, false);
    ProwlDecodeOptions options = prowl_decode_defaults();
    ProwlZone *rounded = NULL;
    ProwlStatus status = draft.failed ? prowl_out_of_memory(error)
                                      : prowl_zone_decode_saved(draft.data, draft.size, &options, &rounded, error);
    prowl_free(draft.data);
    if (status == PROWL_OK) write_json(writer, rounded, -1, true);
    prowl_zone_release(rounded);
    return status;
}

// What could not be loaded again is not written.
static ProwlStatus check_size(const ProwlBytes *bytes, ProwlFormat format, ProwlError *error) {
    bool has_too_many = format == PROWL_FORMAT_JSON && prowl_json_is_too_large((const char *)bytes->data, bytes->size);
    if (bytes->size <= PROWL_MAX_FILE_BYTES && !has_too_many) return PROWL_OK;
    return prowl_fail(error, PROWL_BAD_DATA, "the zone is past the limit of %d MB, or of %d values in JSON",
                      PROWL_MAX_FILE_BYTES >> 20, PROWL_MAX_JSON_VALUES);
}

ProwlStatus prowl_zone_encode(ProwlZone *zone, const ProwlEncodeOptions *options, ProwlBytes *bytes,
                              ProwlError *error) {
    *bytes = (ProwlBytes){0};
    if (options->decimals > PROWL_MAX_DECIMALS) return prowl_fail(error, PROWL_BAD_ARGUMENT, "too many decimals");
    if (!prowl_zone_catch_up(zone)) return prowl_out_of_memory(error);
    ProwlWriter writer = {0};
    if (options->format == PROWL_FORMAT_OBJ) {
        if (options->index)
            return prowl_fail(error, PROWL_BAD_ARGUMENT, "an OBJ cannot hold an 'index'; leave one out");
        prowl_write_obj(&writer, zone, options->decimals);
    } else if (options->index && options->decimals >= 0) {
        ProwlStatus status = write_rounded_with_index(&writer, zone, options->decimals, error);
        if (status != PROWL_OK) return status;
    } else {
        write_json(&writer, zone, options->decimals, options->index);
    }
    if (prowl_writer_finish(&writer, bytes) != PROWL_OK) return prowl_out_of_memory(error);
    ProwlStatus status = check_size(bytes, options->format, error);
    if (status != PROWL_OK) prowl_bytes_free(bytes);
    return status;
}
