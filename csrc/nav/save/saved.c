// Reads Prowl's own JSON. Nothing is mended, so the zone has the triangles and the numbering that were saved.
#include "nav/save/saved.h"

#include "base/base64.h"
#include "import/mesh/json_mesh.h"
#include "prowl/search.h"

#include <string.h>

bool prowl_take_length(const ProwlSavedZone *saved, const cJSON **item, double *length) {
    if (!*item || !cJSON_IsNumber(*item)) return false;
    *length = (*item)->valuedouble * saved->scale;
    *item = (*item)->next;
    return fabs(*length) <= PROWL_MAX_COORDINATE;
}

bool prowl_take_point(const ProwlSavedZone *saved, const cJSON **item, ProwlPoint *point) {
    double coordinates[3] = {0};
    for (int axis = 0; axis < prowl_frame_dimensions(saved->frame); axis++) {
        if (!prowl_take_length(saved, item, &coordinates[axis])) return false;
    }
    *point = prowl_point_from_coordinates(saved->frame, coordinates);
    if (prowl_frame_dimensions(saved->file->frame) == 2) point->height = 0;
    return true;
}

static bool take_integer(const cJSON **item, int64_t most, int32_t *number) {
    int64_t value = 0;
    if (!*item || !prowl_json_integer(*item, 0, most, &value)) return false;
    *number = (int32_t)value;
    *item = (*item)->next;
    return true;
}

// Something other than a list is given as its own first item, which no reader takes.
static const cJSON *open_list(const cJSON *holder, const char *key) {
    static const cJSON NOT_A_LIST = {.type = cJSON_NULL};
    const cJSON *list = prowl_json_get(holder, key);
    return !list || cJSON_IsArray(list) ? prowl_json_first(list) : &NOT_A_LIST;
}

// Fills the file's soup.
static ProwlStatus read_mesh(const ProwlSavedZone *saved, const cJSON *holder) {
    ProwlMeshFile *file = saved->file;
    for (const cJSON *item = open_list(holder, "vertices"); item;) {
        ProwlPoint point;
        if (!prowl_take_point(saved, &item, &point)) {
            return prowl_refuse_file(file, "'vertices': vertex %d is not %d numbers within 1e15",
                                     (int)file->soup.points.count, prowl_frame_dimensions(saved->frame));
        }
        if (!prowl_array_push(&file->soup.points, point)) return prowl_out_of_memory(file->error);
    }
    const cJSON *triangles = prowl_json_get(holder, "triangles");
    if (!cJSON_IsNumber(prowl_json_first(triangles))) return prowl_refuse_key(file, "triangles", "a list of numbers");
    ProwlStatus status = prowl_read_json_faces(file, triangles, "triangles", 0);
    for (const cJSON *item = open_list(holder, "walls"); item && status == PROWL_OK;) {
        int32_t corner = 0;
        if (!take_integer(&item, file->soup.corners.count - 1, &corner)) {
            return prowl_refuse_key(file, "walls", "a list of positions in 'triangles'");
        }
        if (!prowl_array_push(&file->soup.walls, corner)) return prowl_out_of_memory(file->error);
    }
    return status;
}

// `heights` stays NULL where there are no steps.
static ProwlStatus read_steps(const ProwlSavedZone *saved, const cJSON *root, double **heights) {
    ProwlMeshFile *file = saved->file;
    const ProwlSoup *soup = &file->soup;
    const cJSON *item = open_list(root, "steps");
    if (!item || prowl_frame_dimensions(file->frame) == 2) return PROWL_OK;
    *heights = prowl_allocate((size_t)soup->corners.count, sizeof **heights);
    if (!*heights) return prowl_out_of_memory(file->error);
    for (int32_t i = 0; i < soup->corners.count; i++) (*heights)[i] = soup->points.items[soup->corners.items[i]].height;
    while (item) {
        int32_t corner = 0;
        if (!take_integer(&item, soup->corners.count - 1, &corner) ||
            !prowl_take_length(saved, &item, *heights + corner)) {
            return prowl_refuse_key(file, "steps", "pairs of a position in 'triangles' and a height");
        }
    }
    return PROWL_OK;
}

static ProwlStatus read_kinds(ProwlMeshFile *file, const cJSON *root) {
    ProwlSoup *soup = &file->soup;
    int count = 0;
    for (const cJSON *item = open_list(root, "kinds"); item; item = item->next) {
        ProwlKind kind = 0;
        ProwlStatus status = cJSON_IsString(item) ? prowl_file_add_kind(file, item->valuestring, &kind) : PROWL_OK;
        if (status != PROWL_OK) return prowl_file_blame(file, status, "kinds");
        if (kind != ++count) return prowl_refuse_key(file, "kinds", "a list of different names");
    }
    int32_t face = 0;
    for (const cJSON *item = open_list(root, "triangle_kinds"); item;) {
        int32_t length = 0, kind = 0;
        if (!take_integer(&item, soup->faces.count - face, &length) || !take_integer(&item, count, &kind)) {
            return prowl_refuse_key(file, "triangle_kinds", "pairs of a number of triangles and the number of a kind");
        }
        while (length-- > 0) soup->faces.items[face++].area = (ProwlKind)kind;
    }
    return PROWL_OK;
}

static ProwlStatus read_heading(ProwlSavedZone *saved, const cJSON *root) {
    ProwlMeshFile *file = saved->file;
    int64_t version = 0;
    if (!prowl_json_integer(prowl_json_get(root, "version"), 1, INT32_MAX, &version)) {
        return prowl_refuse_key(file, "version", "a whole number from 1");
    }
    if (version > PROWL_SAVED_VERSION) {
        return prowl_refuse_file(file, "this zone was saved as version %d, and this Prowl reads up to %d; update Prowl",
                                 (int)version, PROWL_SAVED_VERSION);
    }
    int frame = PROWL_FRAME_XY;
    while (frame <= PROWL_FRAME_Z_UP && !prowl_json_is(root, "frame", prowl_frame_name((ProwlFrame)frame))) frame++;
    if (frame > PROWL_FRAME_Z_UP) return prowl_refuse_key(file, "frame", "\"xy\", \"xz\", \"y_up\" or \"z_up\"");
    file->frame = saved->frame = (ProwlFrame)frame;
    file->frame = prowl_file_frame(file);
    if (prowl_frame_dimensions(saved->frame) == 3 && prowl_has_y_up(saved->frame) != prowl_has_y_up(file->frame)) {
        return prowl_refuse_file(file, "this zone was saved as %s; leave out 'up'", prowl_frame_name(saved->frame));
    }
    const cJSON *inset = cJSON_GetObjectItemCaseSensitive(root, "inset"); // null is no way to leave it out
    if (inset && (!prowl_take_length(saved, &inset, &file->inset) || file->inset < 0)) {
        return prowl_refuse_key(file, "inset", "a length");
    }
    return PROWL_OK;
}

static ProwlStatus read_ground(const ProwlSavedZone *saved, const cJSON *root, ProwlZone **zone) {
    ProwlMeshFile *file = saved->file;
    const cJSON *sight_json = prowl_json_get(root, "sight");
    ProwlStatus status = sight_json ? prowl_file_blame(file, read_mesh(saved, sight_json), "sight") : PROWL_OK;
    ProwlSoup sight = file->soup;
    file->soup = (ProwlSoup){0};
    double *heights = NULL;
    if (status == PROWL_OK) status = read_mesh(saved, root);
    if (status == PROWL_OK) status = read_steps(saved, root, &heights);
    if (status == PROWL_OK) status = read_kinds(file, root);
    if (status == PROWL_OK) {
        ProwlZoneDefinition definition = prowl_zone_defaults();
        definition.frame = file->frame;
        definition.inset = file->options->inset >= 0 ? file->options->inset : file->inset;
        definition.exact = true;
        definition.corner_heights = heights;
        definition.sight = sight_json ? &sight : NULL;
        status = prowl_file_blame(file, prowl_zone_create(&file->soup, &definition, zone, file->error), "triangles");
    }
    prowl_free(heights);
    prowl_soup_free(&sight);
    return status;
}

static ProwlStatus read_index(ProwlMeshFile *file, const char *text, ProwlZone *zone) {
    ProwlBytes bytes = {0};
    ProwlStatus status = text ? prowl_base64_decode(text, strlen(text), &bytes, file->error)
                              : prowl_refuse_file(file, "it is not a string");
    if (status == PROWL_OK) status = prowl_zone_restore_index(zone, bytes.data, bytes.size, file->error);
    prowl_bytes_free(&bytes);
    if (status != PROWL_BAD_DATA || !file->error) return status;
    return prowl_refuse_file(file, "index: %s. Load the zone with index = false, and save it again",
                             file->error->message);
}

ProwlStatus prowl_read_saved(ProwlMeshFile *file, const cJSON *root, ProwlZone **zone) {
    ProwlSavedZone saved = {.file = file, .scale = file->options->scale};
    ProwlStatus status = read_heading(&saved, root);
    if (status == PROWL_OK) status = read_ground(&saved, root, zone);
    if (status == PROWL_OK && prowl_json_get(root, "index") && !file->options->skip_index && saved.scale == 1) {
        status = read_index(file, prowl_json_text(root, "index"), *zone);
    }
    if (status == PROWL_OK) status = prowl_read_members(&saved, root, *zone);
    if (status != PROWL_OK) {
        prowl_zone_release(*zone);
        *zone = NULL;
    }
    return status;
}
