#include "nav/mesh/occluders.h"

#include "base/error.h"
#include "base/point.h"
#include "geometry/face.h"
#include "nav/mesh/build.h"
#include "nav/mesh/zone.h"

// Makes a set from a soup, one face at a time.
typedef struct {
    const ProwlSoup *level;
    ProwlOccluderSet *set;
    ProwlIndices numbers; // in the set, for each of the soup's points; PROWL_NONE until a triangle uses it
    ProwlFaceCutter cutter;
} SetMaker;

static bool add_triangle(SetMaker *maker, ProwlOccluder triangle) {
    ProwlOccluderSet *set = maker->set;
    const ProwlPoint *points = maker->level->points.items;
    if (prowl_point_length(prowl_face_normal(points, triangle.corners, 3)) == 0) return true;
    for (int i = 0; i < 3; i++) {
        int32_t *number = &maker->numbers.items[triangle.corners[i]];
        if (*number == PROWL_NONE) {
            if (!prowl_array_push(&set->points, points[triangle.corners[i]])) return false;
            *number = set->points.count - 1;
        }
        triangle.corners[i] = *number;
    }
    return prowl_array_push(&set->triangles, triangle);
}

static bool add_face(SetMaker *maker, const int32_t *corners, int32_t count) {
    const ProwlPoint *points = maker->level->points.items;
    for (int32_t i = 0; i < count; i++) {
        if (!prowl_is_in_range(points[corners[i]])) return true;
    }
    if (!prowl_cut_face_in_space(&maker->cutter, points, corners, count)) return false;
    for (int32_t i = 0; i < maker->cutter.triangles.count; i += 3) {
        const int32_t *cut = maker->cutter.triangles.items + i;
        if (!add_triangle(maker, (ProwlOccluder){{cut[0], cut[1], cut[2]}})) return false;
    }
    return true;
}

static ProwlStatus add_faces(SetMaker *maker, ProwlError *error) {
    const ProwlSoup *level = maker->level;
    ProwlOccluderSet *set = maker->set;
    if (!prowl_array_resize(&maker->numbers, level->points.count)) return prowl_out_of_memory(error);
    for (int32_t i = 0; i < level->points.count; i++) maker->numbers.items[i] = PROWL_NONE;
    for (int32_t face = 0; face < level->faces.count; face++) {
        int32_t start = prowl_face_start(level, face), end = level->faces.items[face].end;
        for (int32_t i = start; i < end; i++) {
            if (level->corners.items[i] >= 0 && level->corners.items[i] < level->points.count) continue;
            return prowl_fail(error, PROWL_BAD_DATA, "face %d uses vertex %.0f, but there are %d vertices",
                              (int)face + 1, level->corners.items[i] + 1.0, (int)level->points.count);
        }
        int32_t before = set->triangles.count;
        if (end > start && !add_face(maker, level->corners.items + start, end - start)) {
            return prowl_out_of_memory(error);
        }
        set->skipped += set->triangles.count == before;
        if (set->triangles.count > PROWL_MAX_TRIANGLES) {
            return prowl_fail(error, PROWL_BAD_DATA, "the level is past the limit of %d triangles",
                              PROWL_MAX_TRIANGLES);
        }
    }
    if (set->triangles.count > 0) return PROWL_OK;
    return prowl_fail(error, PROWL_BAD_DATA, "the level has no face with an area and finite corners");
}

ProwlStatus prowl_occluder_set_create(const ProwlSoup *level, ProwlOccluderSet **set, ProwlError *error) {
    *set = (ProwlOccluderSet *)prowl_allocate_zeroed(1, sizeof **set);
    if (!*set) return prowl_out_of_memory(error);
    (*set)->references = 1;
    SetMaker maker = {level, *set};
    ProwlStatus status = add_faces(&maker, error);
    prowl_array_free(&maker.numbers);
    prowl_face_cutter_free(&maker.cutter);
    if (status != PROWL_OK) {
        prowl_occluder_set_release(*set);
        *set = NULL;
    }
    return status;
}

void prowl_occluder_set_release(ProwlOccluderSet *set) {
    if (!set || --set->references > 0) return;
    prowl_array_free(&set->points);
    prowl_array_free(&set->triangles);
    prowl_free(set);
}

size_t prowl_occluder_set_bytes(const ProwlOccluderSet *set) {
    return sizeof *set + prowl_array_bytes(&set->points) + prowl_array_bytes(&set->triangles);
}

bool prowl_zone_place_occluders(ProwlZone *zone, ProwlOccluderSet *set, ProwlPoint offset, int64_t *key) {
    ProwlOccluders *occluders = &zone->occluders;
    ProwlOccluderPlacement placement = {set, offset, occluders->revision + 1, occluders->revision + 1};
    if (!prowl_array_push(&occluders->placements, placement)) return false;
    set->references++;
    occluders->revision++;
    if (key) *key = placement.key;
    return true;
}

static void remove_keys(ProwlOccluders *occluders, ProwlOccluderPlacement *placements, int32_t *count, int64_t first,
                        int64_t last) {
    int32_t kept = 0;
    for (int32_t i = 0; i < *count; i++) {
        if (placements[i].given_key < first || placements[i].given_key > last) {
            placements[kept++] = placements[i];
        } else {
            prowl_occluder_set_release(placements[i].set);
            occluders->revision++;
        }
    }
    *count = kept;
}

// Removes the placements whose keys lie from `first` to `last`.
static void remove_placements(ProwlOccluders *occluders, int64_t first, int64_t last) {
    remove_keys(occluders, occluders->placements.items, &occluders->placements.count, first, last);
    remove_keys(occluders, occluders->disabled.items, &occluders->disabled.count, first, last);
}

void prowl_enable_own_occluders(ProwlOccluders *occluders, bool enabled) {
    ProwlOccluderPlacement *used = occluders->placements.items, *unused = occluders->disabled.items;
    int32_t count = occluders->placements.count, kept = enabled ? count : 0;
    PROWL_ASSERT(enabled ? count + occluders->disabled.count <= occluders->placements.capacity
                         : occluders->disabled.count == 0 && count <= occluders->disabled.capacity);
    for (int32_t i = 0; i < occluders->disabled.count; i++) {
        used[kept] = unused[i];
        used[kept++].key = ++occluders->revision;
    }
    occluders->disabled.count = 0;
    for (int32_t i = 0; i < count && !enabled; i++)
        *(used[i].is_of_piece ? &used[kept++] : &unused[occluders->disabled.count++]) = used[i];
    occluders->revision += kept < count;
    occluders->placements.count = kept;
}

void prowl_zone_remove_occluders(ProwlZone *zone, int64_t key) { remove_placements(&zone->occluders, key, key); }

static ProwlStatus refuse_flat_zone(ProwlError *error) {
    return prowl_fail(error, PROWL_BAD_ARGUMENT, "a 2D zone's occluders are its walls; add obstacles instead");
}

ProwlStatus prowl_zone_add_occluders(ProwlZone *zone, const ProwlSoup *faces, int64_t *key, int32_t *skipped,
                                     ProwlError *error) {
    if (prowl_frame_dimensions(zone->frame) != 3) return refuse_flat_zone(error);
    ProwlOccluderSet *set = NULL;
    ProwlStatus status = prowl_occluder_set_create(faces, &set, error);
    if (set && !prowl_zone_place_occluders(zone, set, (ProwlPoint){0, 0, 0}, key)) status = prowl_out_of_memory(error);
    if (set && skipped) *skipped = set->skipped;
    prowl_occluder_set_release(set);
    return status;
}

ProwlStatus prowl_zone_set_occluders(ProwlZone *zone, const ProwlSoup *level, int32_t *skipped, ProwlError *error) {
    if (prowl_frame_dimensions(zone->frame) != 3) return refuse_flat_zone(error);
    if (skipped) *skipped = 0;
    int64_t last_old = zone->occluders.revision;
    ProwlStatus status = level ? prowl_zone_add_occluders(zone, level, NULL, skipped, error) : PROWL_OK;
    if (status == PROWL_OK) remove_placements(&zone->occluders, 0, last_old);
    return status;
}

void prowl_zone_set_body_height(ProwlZone *zone, double height) { zone->occluders.body_height = height; }

double prowl_zone_body_height(const ProwlZone *zone) { return zone->occluders.body_height; }

ProwlMuffling prowl_zone_muffling(const ProwlZone *zone) {
    // Loudness goes as one over the distance, so these are losses of about 8, 20 and 26 decibels.
    static const ProwlMuffling DEFAULTS = {0.6, 0.9, 0.95};
    return zone->occluders.has_muffling ? zone->occluders.muffling : DEFAULTS;
}

static bool is_share(double value) { return value >= 0 && value <= 1; }

ProwlStatus prowl_zone_set_muffling(ProwlZone *zone, ProwlMuffling muffling, ProwlError *error) {
    if (!is_share(muffling.door) || !is_share(muffling.wall) || !is_share(muffling.floor)) {
        return prowl_fail(error, PROWL_BAD_ARGUMENT, "a muffling must be from 0 to 1");
    }
    zone->occluders.has_muffling = true;
    zone->occluders.muffling = muffling;
    zone->occluders.revision++;
    return PROWL_OK;
}

void prowl_occluders_free(ProwlOccluders *occluders) {
    remove_placements(occluders, 0, INT64_MAX);
    prowl_array_free(&occluders->placements);
    prowl_array_free(&occluders->disabled);
}

size_t prowl_occluders_bytes(const ProwlOccluders *occluders) {
    size_t bytes = prowl_array_bytes(&occluders->placements);
    for (int32_t i = 0; i < occluders->placements.count; i++) {
        const ProwlOccluderSet *set = occluders->placements.items[i].set;
        bytes += prowl_occluder_set_bytes(set) / (size_t)set->references;
    }
    return bytes;
}
