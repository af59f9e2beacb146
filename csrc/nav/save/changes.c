// Saving and restoring what play has changed in a zone. Inside the seal are the attached levels, each as the length and
// the text of its JSON, and then a JSON object with the members as a saved zone has them.
//
// To restore, the zone's members are set aside and the saved ones read in their place, with nothing told to the views.
// Only what then differs is announced, and a failure puts the former members back.
#include "nav/save/occluders.h"

static const ProwlSaveFormat FORMAT = {"PRWZ", "zone's changes", 1};

static void write_object(ProwlWriter *writer, const ProwlZone *zone, const ProwlEdits *levels) {
    prowl_write_text(writer, "{\"frame\":");
    prowl_write_json_text(writer, prowl_frame_name(zone->frame));
    prowl_write_text(writer, ",\"loaded\":[");
    for (int32_t slot = 0; slot < zone->loaded_members.slots.count; slot++) {
        if (slot > 0) prowl_write_text(writer, ",");
        prowl_write_json_id(writer, zone->loaded_members.slots.items[slot].id);
    }
    prowl_write_text(writer, "]");
    prowl_write_own_occluders(writer, zone, false, -1);
    prowl_write_members(writer, zone, levels, true);
    prowl_write_text(writer, "}");
}

ProwlStatus prowl_zone_encode_changes(ProwlZone *zone, ProwlBytes *bytes, ProwlError *error) {
    ProwlWriter writer = {0};
    ProwlEdits levels = {0};
    prowl_begin_save(&writer, FORMAT.letters, FORMAT.newest_version);
    writer.failed |= !prowl_zone_catch_up(zone) || !prowl_list_levels(zone, &levels);
    prowl_write_varint(&writer, (uint64_t)levels.count);
    for (int32_t i = 0; i < levels.count && !writer.failed; i++) {
        const ProwlBytes *level = prowl_encoded_level(levels.items[i].edit->level);
        if (level) prowl_write_varint(&writer, level->size);
        if (level) prowl_write_bytes(&writer, level->data, level->size);
        writer.failed |= !level;
    }
    size_t start = writer.size;
    write_object(&writer, zone, &levels);
    prowl_array_free(&levels);
    if (!writer.failed && (writer.size - start > PROWL_MAX_FILE_BYTES ||
                           prowl_json_is_too_large((const char *)writer.data + start, writer.size - start))) {
        prowl_free(writer.data);
        return prowl_fail(error, PROWL_BAD_DATA, "the zone's changes are past the limit of %d MB, or of %d values",
                          PROWL_MAX_FILE_BYTES >> 20, PROWL_MAX_JSON_VALUES);
    }
    return prowl_seal_save(&writer, bytes) == PROWL_OK ? PROWL_OK : prowl_out_of_memory(error);
}

typedef struct {
    ProwlZone *zone;
    ProwlZone *former; // holds only what swap_members moves
    const ProwlRestoreOptions *options;
    ProwlMemberReading reading;
    ProwlEdits leaving, entering;
    cJSON *root, *present; // the second has the zone's own members, where some of those are to stay
    ProwlRoster gained;    // their ids
} ZoneRestore;

// A level that is attached already is shared rather than read again.
static ProwlStatus read_levels(ZoneRestore *restoring, ProwlReader *reader) {
    ProwlMemberReading *reading = &restoring->reading;
    ProwlError *error = reading->saved->error;
    ProwlEdits known = {0};
    ProwlStatus status = prowl_list_levels(restoring->zone, &known) ? PROWL_OK : prowl_out_of_memory(error);
    for (uint64_t count = prowl_take_varint(reader, reader->left); count > 0 && status == PROWL_OK && !reader->failed;
         count--) {
        size_t size = (size_t)prowl_take_varint(reader, reader->left);
        const uint8_t *text = prowl_take_bytes(reader, size);
        if (!text || !prowl_array_push(&reading->levels, (ProwlLevelEntry){NULL}))
            status = text ? prowl_out_of_memory(error) : PROWL_OK;
        if (!text || status != PROWL_OK) break;
        ProwlZone **level = &prowl_array_last(&reading->levels).zone;
        for (int32_t i = 0; i < known.count && !*level; i++) {
            const ProwlBytes *own = prowl_encoded_level(known.items[i].edit->level);
            if (!own || own->size != size || memcmp(own->data, text, size) != 0) continue;
            *level = prowl_zone_retain(known.items[i].edit->level);
            known.items[i] = known.items[--known.count];
        }
        cJSON *root = NULL;
        ProwlSavedZone saved = *reading->saved;
        if (!*level) status = prowl_json_parse(text, size, &root, error);
        if (root) status = prowl_read_level(&saved, root, level);
        cJSON_Delete(root);
    }
    prowl_array_free(&known);
    return status == PROWL_OK && reader->failed ? prowl_refuse_saved(reading->saved, "they are cut short") : status;
}

// Finds the members that the level has gained since the save.
static ProwlStatus find_gained(ZoneRestore *restoring, ProwlError *error) {
    const ProwlZone *zone = restoring->zone;
    ProwlRoster *gained = &restoring->gained;
    ProwlStatus status = PROWL_OK;
    for (int32_t slot = 0; slot < zone->loaded_members.slots.count && status == PROWL_OK; slot++) {
        ProwlHandle handle;
        status = prowl_roster_add(gained, zone->loaded_members.slots.items[slot].id, &handle, error);
    }
    for (const cJSON *item = prowl_json_first(prowl_json_get(restoring->root, "loaded")); item; item = item->next) {
        prowl_roster_remove(gained, prowl_roster_find(gained, prowl_json_id(item)));
    }
    if (status != PROWL_OK || gained->count == 0) return status;
    ProwlWriter writer = {0};
    ProwlEdits none = {0};
    write_object(&writer, zone, &none);
    status = writer.failed ? prowl_out_of_memory(error)
                           : prowl_json_parse(writer.data, writer.size, &restoring->present, error);
    prowl_free(writer.data);
    return status;
}

static void swap_bytes(void *first, void *second, size_t size) {
    for (uint8_t *a = (uint8_t *)first, *b = (uint8_t *)second; size > 0; size--, a++, b++) {
        uint8_t held = *a;
        *a = *b;
        *b = held;
    }
}

#define SWAP(field) swap_bytes((void *)&a->field, (void *)&b->field, sizeof a->field)

static void swap_members(ProwlZone *a, ProwlZone *b) {
    // NOLINTNEXTLINE(bugprone-sizeof-expression): `footprints` is a pointer
    SWAP(members), SWAP(links), SWAP(obstacles), SWAP(areas), SWAP(door_count), SWAP(footprints), SWAP(kinds);
    SWAP(kept_kinds), SWAP(rates), SWAP(link_revision), SWAP(occluders.has_muffling), SWAP(occluders.muffling);
}

static bool is_same_link(const ProwlLink *a, const ProwlLink *b) {
    return prowl_same_handle(a->handle, b->handle) && prowl_point_distance(a->from, b->from) == 0 &&
           prowl_point_distance(a->to, b->to) == 0 && a->cost == b->cost && a->kind == b->kind &&
           a->both_ways == b->both_ways && a->enabled == b->enabled;
}

static bool is_same_shape(const ProwlShape *a, const ProwlShape *b) {
    return prowl_shapes_equal(a, b) && a->bottom == b->bottom && a->top == b->top && a->see_through == b->see_through &&
           a->has_muffling == b->has_muffling && a->muffling == b->muffling && a->sight_depth == b->sight_depth;
}

static const ProwlFootprint *footprint_in(const ProwlZone *zone, int32_t slot) {
    static const ProwlFootprint NONE = {0};
    return slot < zone->footprints->slots.count ? &zone->footprints->slots.items[slot] : &NONE;
}

static bool is_same_obstacle(const ProwlObstacle *a, const ProwlObstacle *b) {
    return a && b && a->enabled == b->enabled && is_same_shape(&a->shape, &b->shape) &&
           a->door.state == b->door.state && memcmp(&a->door.keys, &b->door.keys, sizeof a->door.keys) == 0;
}

// Tells the views where the zone's obstacles and areas differ from the former ones.
static void announce_differences(ProwlZone *zone, const ProwlZone *former) {
    const ProwlFootprint *none = footprint_in(zone, INT32_MAX);
    for (int32_t i = 0; i < former->obstacles.count; i++) {
        const ProwlObstacle *old = &former->obstacles.items[i], *own = prowl_zone_obstacle(zone, old->handle);
        if (is_same_obstacle(old, own)) continue;
        prowl_announce_footprints(zone, footprint_in(former, old->handle.slot),
                                  own ? footprint_in(zone, old->handle.slot) : none);
    }
    for (int32_t i = 0; i < zone->obstacles.count; i++) {
        ProwlHandle handle = zone->obstacles.items[i].handle;
        if (!prowl_zone_obstacle(former, handle))
            prowl_announce_footprints(zone, none, footprint_in(zone, handle.slot));
    }
    // An area stays if it is the same, and comes after the last one that stayed in both lists.
    int32_t passed = 0;
    for (int32_t i = 0; i <= zone->areas.count; i++) {
        const ProwlArea *own = i < zone->areas.count ? &zone->areas.items[i] : NULL,
                        *old = own ? prowl_zone_area(former, own->handle) : NULL;
        int32_t position = old ? (int32_t)(old - former->areas.items) : former->areas.count;
        if (own && !(old && position >= passed && old->kind == own->kind && is_same_shape(&old->shape, &own->shape))) {
            prowl_announce_footprints(zone, none, footprint_in(zone, own->handle.slot));
            continue;
        }
        for (; passed < position; passed++)
            prowl_announce_footprints(zone, footprint_in(former, former->areas.items[passed].handle.slot), none);
        passed++;
    }
    bool has_same_links = zone->links.count == former->links.count;
    for (int32_t i = 0; has_same_links && i < zone->links.count; i++)
        has_same_links = is_same_link(&zone->links.items[i], &former->links.items[i]);
    zone->link_revision = former->link_revision + !has_same_links;
    zone->door_revision++;
}

// Both lists are lowest first.
static bool compare_edits(ZoneRestore *restoring) {
    const ProwlEdits *wanted = &restoring->reading.edits;
    ProwlEdits present = {0};
    bool listed = prowl_find_edits(restoring->zone->ground, prowl_everywhere(), &present);
    for (int32_t i = prowl_has_level(restoring->zone), k = 0; listed && (i < present.count || k < wanted->count);) {
        ProwlEdit *old = i < present.count ? present.items[i].edit : NULL,
                  *own = k < wanted->count ? wanted->items[k].edit : NULL;
        if (old && own && prowl_edits_equal(old, own)) {
            i++, k++;
        } else if (old && (!own || !prowl_edit_precedes(own, old))) {
            listed = prowl_edits_hold(&restoring->leaving, old);
            i++;
        } else {
            listed = prowl_edits_hold(&restoring->entering, own);
            k++;
        }
    }
    prowl_array_free(&present);
    return listed && prowl_list_level_change(restoring->zone, !restoring->reading.lacks_level, &restoring->leaving,
                                             &restoring->entering);
}

static void measure(const ProwlZone *zone, const ProwlRestoreOptions *options) {
    for (int32_t i = 0; i < options->count; i++) {
        ProwlPoint point = options->points[i];
        if (prowl_frame_dimensions(zone->frame) == 2) point.height = zone->base.level;
        const ProwlMesh *mesh = prowl_loaded_base(zone);
        ProwlPlace places[PROWL_MAX_PLACES];
        bool is_near = prowl_mesh_locate(mesh, point, 0, places) > 0 && // most stand on it, which is quick to find
                       prowl_point_distance(point, places[0].point) <= mesh->tolerance;
        is_near = is_near || prowl_mesh_nearest(mesh, point, options->within, NULL, NULL, places);
        double distance = is_near ? prowl_point_distance(point, places[0].point) : INFINITY;
        options->distances[i] = distance <= options->within ? distance : INFINITY;
    }
}

static ProwlStatus read_silently(ZoneRestore *restoring, ProwlError *error) {
    ProwlZone *zone = restoring->zone;
    const ProwlZone *former = restoring->former;
    ProwlStatus status = prowl_zone_make_scratch(zone) ? PROWL_OK : prowl_out_of_memory(error);
    for (int number = 1; number <= former->kinds.count && status == PROWL_OK; number++) {
        ProwlKind kind = 0;
        status = prowl_zone_add_kind(zone, former->kinds.names[number], former->kept_kinds[number], &kind, error);
    }
    zone->scratch->is_silent = zone->scratch->is_batching = true;
    restoring->reading.former = &former->members;
    if (status == PROWL_OK) status = prowl_read_members(&restoring->reading, restoring->root);
    if (status == PROWL_OK && restoring->present)
        status = prowl_read_more_members(&restoring->reading, restoring->present, &restoring->gained);
    cJSON_DeleteItemFromObjectCaseSensitive(restoring->root, "occluders");
    if (status == PROWL_OK) status = prowl_read_occluders(restoring->reading.saved, restoring->root, zone);
    zone->scratch->is_silent = zone->scratch->is_batching = false;
    return status == PROWL_OK && !compare_edits(restoring) ? prowl_out_of_memory(error) : status;
}

// The zone has the saved members, and keeps them unless this fails.
static bool apply(ZoneRestore *restoring) {
    ProwlZone *zone = restoring->zone;
    bool changes_ground = restoring->leaving.count + restoring->entering.count > 0;
    bool applied = zone->footprints->index.item_count == 0 || prowl_zone_separate_plain(zone);
    announce_differences(zone, restoring->former);
    zone->scratch->is_batching = true;
    bool laid = applied && prowl_exchange_edits(zone, &restoring->leaving, &restoring->entering);
    zone->scratch->is_batching = false;
    if (laid && prowl_zone_commit(zone)) {
        if (zone->ground) zone->ground->last_serial = restoring->reading.last_serial;
        zone->restores++;
        return true;
    }
    swap_members(zone, restoring->former);
    announce_differences(zone, restoring->former);
    if (laid && changes_ground) prowl_undo_exchange(zone, &restoring->leaving, &restoring->entering);
    return false;
}

static ProwlStatus restore(ZoneRestore *restoring, ProwlReader *reader, ProwlError *error) {
    ProwlZone *zone = restoring->zone;
    ProwlStatus status = read_levels(restoring, reader);
    if (status == PROWL_OK) status = prowl_json_parse(reader->data, reader->left, &restoring->root, error);
    if (status == PROWL_OK && !prowl_json_is(restoring->root, "frame", prowl_frame_name(zone->frame))) {
        status = prowl_fail(error, PROWL_BAD_DATA, "they were saved from a zone with other axes");
    }
    if (status == PROWL_OK) status = find_gained(restoring, error);
    if (status != PROWL_OK) return status;
    swap_members(zone, restoring->former);
    status = read_silently(restoring, error);
    if (status == PROWL_OK && !restoring->options->only_checks)
        return apply(restoring) ? PROWL_OK : prowl_out_of_memory(error);
    swap_members(zone, restoring->former);
    return status;
}

ProwlStatus prowl_zone_restore_changes(ProwlZone *zone, const void *bytes, size_t size,
                                       const ProwlRestoreOptions *options, ProwlError *error) {
    if (!prowl_zone_catch_up(zone) || !prowl_zone_make_scratch(zone)) return prowl_out_of_memory(error);
    measure(zone, options);
    if (!bytes) return PROWL_OK;
    ProwlReader reader;
    uint32_t version = 0;
    ProwlStatus status = prowl_open_save(&FORMAT, bytes, size, &reader, &version, error);
    if (status != PROWL_OK) return status;
    ProwlDecodeOptions decoding = prowl_decode_defaults();
    ProwlSavedZone saved = {&decoding, error, zone->frame, zone->frame, 1, -1};
    ZoneRestore restoring = {zone, (ProwlZone *)prowl_allocate_zeroed(1, sizeof *zone), options, {&saved, zone}};
    if (!restoring.former) return prowl_out_of_memory(error);
    restoring.former->references = 1;
    status = prowl_blame(error, restore(&restoring, &reader, error), "the zone's changes");
    prowl_zone_release(restoring.former);
    prowl_end_member_reading(&restoring.reading);
    prowl_edits_free(&restoring.leaving);
    prowl_edits_free(&restoring.entering);
    prowl_roster_free(&restoring.gained);
    cJSON_Delete(restoring.root);
    cJSON_Delete(restoring.present);
    // Whatever the zone follows learns of the restored ground now, or else when there is memory for it.
    if (status == PROWL_OK) prowl_zone_catch_up(zone);
    return status;
}
