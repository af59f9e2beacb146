// Reads Prowl's own JSON. Nothing is repaired, so the zone has the triangles and the numbering that were saved.
#include "nav/save/saved.h"

#include "base/base64.h"
#include "nav/save/occluders.h"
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
    if (prowl_frame_dimensions(saved->zone_frame) == 2) point->height = 0;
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

static ProwlStatus read_triangles(const ProwlSavedZone *saved, const cJSON *holder, ProwlSoup *soup) {
    const cJSON *item = prowl_json_first(prowl_json_get(holder, "triangles"));
    if (!cJSON_IsNumber(item)) return prowl_refuse_saved_key(saved, "triangles", "a list of numbers");
    while (item) {
        int32_t vertex = 0;
        if (!take_integer(&item, soup->points.count - 1, &vertex)) {
            return prowl_refuse_saved(saved, "triangles[%d]: there is no vertex %.17g among %d, which count from 0",
                                      (int)soup->corners.count, item->valuedouble, (int)soup->points.count);
        }
        ProwlFace face = {soup->corners.count + 1, 0};
        if (!prowl_array_push(&soup->corners, vertex) || (face.end % 3 == 0 && !prowl_array_push(&soup->faces, face))) {
            return prowl_out_of_memory(saved->error);
        }
    }
    if (soup->corners.count % 3 == 0) return PROWL_OK;
    return prowl_refuse_saved(saved, "'triangles' must hold 3 numbers a triangle, but has %d",
                              (int)soup->corners.count);
}

ProwlStatus prowl_read_saved_mesh(const ProwlSavedZone *saved, const cJSON *holder, ProwlSoup *soup) {
    for (const cJSON *item = open_list(holder, "vertices"); item;) {
        ProwlPoint point;
        if (!prowl_take_point(saved, &item, &point)) {
            return prowl_refuse_saved(saved, "'vertices': vertex %d is not %d numbers within 1e15",
                                      (int)soup->points.count, prowl_frame_dimensions(saved->frame));
        }
        if (!prowl_array_push(&soup->points, point)) return prowl_out_of_memory(saved->error);
    }
    ProwlStatus status = read_triangles(saved, holder, soup);
    for (const cJSON *item = open_list(holder, "walls"); item && status == PROWL_OK;) {
        int32_t corner = 0;
        if (!take_integer(&item, soup->corners.count - 1, &corner)) {
            return prowl_refuse_saved_key(saved, "walls", "a list of positions in 'triangles'");
        }
        if (!prowl_array_push(&soup->walls, corner)) return prowl_out_of_memory(saved->error);
    }
    return status;
}

// `heights` stays NULL where there are no steps.
static ProwlStatus read_steps(const ProwlSavedZone *saved, const cJSON *root, const ProwlSoup *soup, double **heights) {
    const cJSON *item = open_list(root, "steps");
    if (!item || prowl_frame_dimensions(saved->zone_frame) == 2) return PROWL_OK;
    *heights = (double *)prowl_allocate((size_t)soup->corners.count, sizeof **heights);
    if (!*heights) return prowl_out_of_memory(saved->error);
    for (int32_t i = 0; i < soup->corners.count; i++) (*heights)[i] = soup->points.items[soup->corners.items[i]].height;
    while (item) {
        int32_t corner = 0;
        if (!take_integer(&item, soup->corners.count - 1, &corner) ||
            !prowl_take_length(saved, &item, *heights + corner)) {
            return prowl_refuse_saved_key(saved, "steps", "pairs of a position in 'triangles' and a height");
        }
    }
    return PROWL_OK;
}

static ProwlStatus read_kinds(const ProwlSavedZone *saved, const cJSON *root, ProwlSoup *soup) {
    int count = 0;
    for (const cJSON *item = open_list(root, "kinds"); item; item = item->next) {
        ProwlKind kind = 0;
        ProwlStatus status =
            cJSON_IsString(item) ? prowl_kinds_add(&soup->kinds, item->valuestring, &kind, saved->error) : PROWL_OK;
        if (status == PROWL_BAD_ARGUMENT) status = PROWL_BAD_DATA;
        if (status != PROWL_OK) return prowl_blame(saved->error, status, "kinds");
        if (kind != ++count) return prowl_refuse_saved_key(saved, "kinds", "a list of different names");
    }
    return PROWL_OK;
}

static ProwlStatus read_areas(const ProwlSavedZone *saved, const cJSON *holder, int count, ProwlSoup *soup) {
    int32_t face = 0;
    for (const cJSON *item = open_list(holder, "triangle_kinds"); item;) {
        int32_t length = 0, kind = 0;
        if (!take_integer(&item, soup->faces.count - face, &length) || !take_integer(&item, count, &kind)) {
            return prowl_refuse_saved_key(saved, "triangle_kinds",
                                          "pairs of a number of triangles and the number of a kind");
        }
        // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): a run is no longer than the faces that are left
        while (length-- > 0) soup->faces.items[face++].area = (ProwlKind)kind;
    }
    return PROWL_OK;
}

static ProwlStatus read_heading(ProwlSavedZone *saved, const cJSON *root) {
    int64_t version = 0;
    if (!prowl_json_integer(prowl_json_get(root, "version"), 1, INT32_MAX, &version)) {
        return prowl_refuse_saved_key(saved, "version", "a whole number from 1");
    }
    if (version > PROWL_SAVED_VERSION) {
        return prowl_refuse_saved(saved,
                                  "this zone was saved as version %d, and this Prowl reads up to %d; update Prowl",
                                  (int)version, PROWL_SAVED_VERSION);
    }
    int frame = PROWL_FRAME_XY;
    while (frame <= PROWL_FRAME_Z_UP && !prowl_json_is(root, "frame", prowl_frame_name((ProwlFrame)frame))) frame++;
    if (frame > PROWL_FRAME_Z_UP) return prowl_refuse_saved_key(saved, "frame", "\"xy\", \"xz\", \"y_up\" or \"z_up\"");
    saved->frame = (ProwlFrame)frame;
    saved->zone_frame = prowl_decode_frame(saved->options, saved->frame);
    if (prowl_frame_dimensions(saved->frame) == 3 &&
        prowl_has_y_up(saved->frame) != prowl_has_y_up(saved->zone_frame)) {
        return prowl_refuse_saved(saved, "this zone was saved as %s; leave out 'up'", prowl_frame_name(saved->frame));
    }
    const cJSON *inset = cJSON_GetObjectItemCaseSensitive(root, "inset"); // null is no way to leave it out
    if (inset && (!prowl_take_length(saved, &inset, &saved->inset) || saved->inset < 0)) {
        return prowl_refuse_saved_key(saved, "inset", "a length");
    }
    return PROWL_OK;
}

// "sight" or "floor". The soup stays empty where it is left out, and its areas have the numbers of the zone's.
static ProwlStatus read_further_mesh(const ProwlSavedZone *saved, const cJSON *root, const char *key, int kinds,
                                     ProwlSoup *soup) {
    const cJSON *json = prowl_json_get(root, key);
    if (!json || prowl_json_is(root, key, "sight")) return PROWL_OK;
    ProwlStatus status = prowl_read_saved_mesh(saved, json, soup);
    if (status == PROWL_OK) status = read_areas(saved, json, kinds, soup);
    soup->kinds.count = kinds;
    return prowl_blame(saved->error, status, "%s", key);
}

static ProwlStatus read_setting(const ProwlSavedZone *saved, const cJSON *root, const char *key, double *length) {
    const cJSON *item = prowl_json_get(root, key);
    return !item || (prowl_take_length(saved, &item, length) && *length >= 0)
               ? PROWL_OK
               : prowl_refuse_saved_key(saved, key, "a length");
}

static ProwlStatus read_ground(const ProwlSavedZone *saved, const cJSON *root, ProwlZone **zone) {
    ProwlSoup soup = {0}, sight = {0}, floor = {0};
    ProwlZoneDefinition definition = prowl_zone_defaults();
    double *heights = NULL;
    ProwlStatus status = prowl_read_saved_mesh(saved, root, &soup);
    if (status == PROWL_OK) status = read_steps(saved, root, &soup, &heights);
    if (status == PROWL_OK) status = read_kinds(saved, root, &soup);
    if (status == PROWL_OK) status = read_areas(saved, root, soup.kinds.count, &soup);
    if (status == PROWL_OK) status = read_further_mesh(saved, root, "sight", 0, &sight);
    if (status == PROWL_OK) status = read_further_mesh(saved, root, "floor", soup.kinds.count, &floor);
    if (status == PROWL_OK) status = read_setting(saved, root, "climb", &definition.climb);
    if (status == PROWL_OK) status = read_setting(saved, root, "margin", &definition.margin);
    if (status == PROWL_OK) {
        definition.frame = saved->zone_frame;
        definition.inset = saved->options->inset >= 0 ? saved->options->inset : saved->inset;
        definition.exact = true;
        definition.corner_heights = heights;
        definition.sight = sight.faces.count > 0 ? &sight : NULL;
        // The floor says what the mesh was shrunk from, which another inset would belie.
        bool has_floor = definition.inset == saved->inset && prowl_frame_dimensions(saved->frame) == 2;
        definition.floor = has_floor && floor.faces.count > 0 ? &floor : NULL;
        definition.sight_is_floor = has_floor && prowl_json_is(root, "floor", "sight");
        status = prowl_blame(saved->error, prowl_zone_create(&soup, &definition, zone, saved->error), "triangles");
    }
    prowl_free(heights);
    floor.kinds.count = 0;
    prowl_soup_free(&soup);
    prowl_soup_free(&sight);
    prowl_soup_free(&floor);
    return status;
}

ProwlStatus prowl_read_level(ProwlSavedZone *saved, const cJSON *root, ProwlZone **zone) {
    *zone = NULL;
    saved->inset = -1;
    ProwlStatus status = read_heading(saved, root);
    if (status == PROWL_OK) status = read_ground(saved, root, zone);
    if (status == PROWL_OK) status = read_setting(saved, root, "tile_size", &(*zone)->tile_size);
    if (status == PROWL_OK && PROWL_WITH_NAV) status = prowl_read_occluders(saved, root, *zone);
    if (status == PROWL_OK) return status;
    prowl_zone_release(*zone);
    *zone = NULL;
    return status;
}

static ProwlStatus read_members(const ProwlSavedZone *saved, const cJSON *root, ProwlZone *zone) {
    ProwlMemberReading reading = {saved, zone};
    ProwlStatus status = PROWL_OK;
    for (const cJSON *item = open_list(root, "levels"); PROWL_WITH_NAV && item && status == PROWL_OK;
         item = item->next) {
        ProwlSavedZone own = *saved;
        status = prowl_array_push(&reading.levels, (ProwlLevelEntry){NULL})
                     ? prowl_read_level(&own, item, &prowl_array_last(&reading.levels).zone)
                     : prowl_out_of_memory(saved->error);
        status = prowl_blame(saved->error, status, "levels[%d]", (int)reading.levels.count - 1);
    }
    if (status == PROWL_OK) status = prowl_read_members(&reading, root);
    ProwlEdits leaving = {0};
    if (status == PROWL_OK && PROWL_WITH_NAV &&
        !(prowl_list_level_change(zone, !reading.lacks_level, &leaving, &reading.edits) &&
          prowl_exchange_edits(zone, &leaving, &reading.edits)))
        status = prowl_out_of_memory(saved->error);
    if (PROWL_WITH_NAV) prowl_edits_free(&leaving);
    if (zone->ground) zone->ground->last_serial = reading.last_serial;
    prowl_end_member_reading(&reading);
    return status == PROWL_OK ? prowl_note_loaded_members(zone, saved->error) : status;
}

static ProwlStatus read_index(const ProwlSavedZone *saved, const char *text, ProwlZone *zone) {
    ProwlBytes bytes = {0};
    ProwlStatus status = text ? prowl_base64_decode(text, strlen(text), &bytes, saved->error)
                              : prowl_refuse_saved(saved, "it is not a string");
    if (status == PROWL_OK) status = prowl_zone_restore_index(zone, bytes.data, bytes.size, saved->error);
    prowl_bytes_free(&bytes);
    // One that was made for a mesh with slivers no longer fits, and the zone will make another.
    if (status == PROWL_BAD_DATA && zone->repairs.empty > 0) return PROWL_OK;
    if (status != PROWL_BAD_DATA || !saved->error) return status;
    return prowl_refuse_saved(saved, "index: %s. Load the zone with index = false, and save it again",
                              saved->error->message);
}

static ProwlStatus read_zone(ProwlSavedZone *saved, const cJSON *root, ProwlZone **zone) {
    const ProwlDecodeOptions *options = saved->options;
    if (options->node) {
        return prowl_refuse_saved(saved, "no object is called \"%.60s\"; the file has no names", options->node);
    }
    ProwlStatus status = prowl_read_level(saved, root, zone);
    if (status == PROWL_OK && PROWL_WITH_NAV && prowl_json_get(root, "index") && !options->skip_index &&
        saved->scale == 1) {
        status = read_index(saved, prowl_json_text(root, "index"), *zone);
    }
    if (status == PROWL_OK) status = read_members(saved, root, *zone);
    if (status != PROWL_OK) {
        prowl_zone_release(*zone);
        *zone = NULL;
    }
    return status;
}

ProwlDecodeOptions prowl_decode_defaults(void) {
    return (ProwlDecodeOptions){.scale = 1, .weld = -1, .inset = -1, .step = -1};
}

ProwlStatus prowl_zone_decode_saved(const void *bytes, size_t size, const ProwlDecodeOptions *options, ProwlZone **zone,
                                    ProwlError *error) {
    *zone = NULL;
    if (!(options->scale > 0 && options->scale <= PROWL_MAX_COORDINATE)) {
        return prowl_fail(error, PROWL_BAD_ARGUMENT, "'scale' must be positive and finite");
    }
    ProwlBytes text;
    ProwlStatus status = prowl_text_normalize(bytes, size, &text, error);
    if (status == PROWL_BAD_DATA && size <= PROWL_MAX_FILE_BYTES) return PROWL_OK; // not text
    cJSON *root = NULL;
    if (status == PROWL_OK && strstr((const char *)text.data, "\"" PROWL_SAVED_FORMAT "\"")) {
        status = prowl_json_parse_text((const char *)text.data, &root, error);
    }
    prowl_bytes_free(&text);
    ProwlSavedZone saved = {.options = options, .error = error, .scale = options->scale, .inset = -1};
    if (prowl_json_is(root, "format", PROWL_SAVED_FORMAT)) status = read_zone(&saved, root, zone);
    cJSON_Delete(root);
    return status;
}
