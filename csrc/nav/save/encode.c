// Writes Prowl's own JSON, one key a line, so that version control shows which part changed.
#include "base/base64.h"
#include "base/text.h"
#include "nav/save/saved.h"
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

static void write_kinds(ProwlWriter *writer, const ProwlZone *zone) {
    List names = {writer, ",\n\"kinds\":["}, runs = {writer, ",\n\"triangle_kinds\":["};
    for (int kind = 1; kind <= zone->kinds.count; kind++) {
        begin_item(&names);
        prowl_write_json_text(writer, zone->kinds.names[kind]);
    }
    end_list(&names);
    const ProwlTriangle *triangles = zone->base.triangles.items;
    for (int32_t first = 0, end = 0; first < zone->base.triangles.count; first = end) {
        while (end < zone->base.triangles.count && triangles[end].area == triangles[first].area) end++;
        if (end == zone->base.triangles.count && triangles[first].area == 0) break;
        append(&runs, end - first);
        append(&runs, triangles[first].area);
    }
    end_list(&runs);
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
    prowl_write_text(writer, "{\"format\":\"" PROWL_SAVED_FORMAT "\",\"version\":");
    prowl_write_number(writer, PROWL_SAVED_VERSION);
    prowl_write_text(writer, ",\"frame\":");
    prowl_write_json_text(writer, prowl_frame_name(zone->frame));
    if (zone->inset_is_known) {
        prowl_write_text(writer, ",\"inset\":");
        prowl_write_number(writer, zone->inset);
    }
    prowl_write_text(writer, ",\n");
    write_mesh(writer, zone->frame, &zone->base, decimals);
    write_kinds(writer, zone);
    if (zone->sight) {
        prowl_write_text(writer, ",\n\"sight\":{");
        write_mesh(writer, zone->frame, zone->sight, decimals);
        prowl_write_text(writer, "}");
    }
    prowl_write_members(writer, zone);
    if (index) write_index(writer, zone);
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
    size_t values = 1;
    for (size_t i = 0; format == PROWL_FORMAT_JSON && bytes->size > PROWL_MAX_JSON_VALUES && i < bytes->size; i++) {
        values += bytes->data[i] == ',' || bytes->data[i] == '[' || bytes->data[i] == '{';
    }
    if (bytes->size <= PROWL_MAX_FILE_BYTES && values <= PROWL_MAX_JSON_VALUES) return PROWL_OK;
    return prowl_fail(error, PROWL_BAD_DATA, "the zone is past the limit of %d MB, or of %d values in JSON",
                      PROWL_MAX_FILE_BYTES >> 20, PROWL_MAX_JSON_VALUES);
}

ProwlStatus prowl_zone_encode(ProwlZone *zone, const ProwlEncodeOptions *options, ProwlBytes *bytes,
                              ProwlError *error) {
    *bytes = (ProwlBytes){0};
    if (options->decimals > PROWL_MAX_DECIMALS) return prowl_fail(error, PROWL_BAD_ARGUMENT, "too many decimals");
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
