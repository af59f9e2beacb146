#include "nav/save/occluders.h"

#include "base/error.h"
#include "base/point.h"

// Rounding must not flatten thin walls, so it stops at a ten-thousandth of the zone's width.
static int safe_decimals(const ProwlZone *zone, int decimals) {
    double least = 1e-4 * prowl_distance(zone->base.bounds.min, zone->base.bounds.max), unit = 1;
    for (int needed = 0; decimals >= 0 && needed <= PROWL_MAX_DECIMALS; needed++) {
        if (needed >= decimals && unit <= least) return needed;
        unit /= 10;
    }
    return -1;
}

static void write_points(ProwlWriter *writer, const ProwlZone *zone, int decimals) {
    for (int32_t i = 0; i < zone->occluders.placements.count; i++) {
        ProwlOccluderPlacement placement = zone->occluders.placements.items[i];
        for (int32_t k = 0; k < placement.set->points.count; k++) {
            ProwlPoint point = prowl_point_add(placement.set->points.items[k], placement.offset);
            if (decimals >= 0) {
                point = (ProwlPoint){prowl_round_decimals(point.x, decimals), prowl_round_decimals(point.y, decimals),
                                     prowl_round_decimals(point.height, decimals)};
            }
            prowl_write_text(writer, i > 0 || k > 0 ? "," : ",\n\"occluders\":{\"vertices\":[");
            prowl_write_point(writer, zone->frame, point, ",");
        }
    }
}

static void write_triangles(ProwlWriter *writer, const ProwlZone *zone) {
    double first_point = 0;
    for (int32_t i = 0; i < zone->occluders.placements.count; i++) {
        const ProwlOccluderSet *set = zone->occluders.placements.items[i].set;
        for (int32_t k = 0; k < 3 * set->triangles.count; k++) {
            prowl_write_text(writer, i > 0 || k > 0 ? "," : "],\n\"triangles\":[");
            int32_t corner = set->triangles.items[k / 3].corners[k % 3];
            prowl_write_number(writer, first_point + corner);
        }
        first_point += set->points.count;
    }
}

void prowl_write_occluders(ProwlWriter *writer, const ProwlZone *zone, int decimals) {
    write_points(writer, zone, safe_decimals(zone, decimals));
    write_triangles(writer, zone);
    if (zone->occluders.placements.count > 0) prowl_write_text(writer, "]}");
    if (zone->occluders.body_height > 0) {
        prowl_write_text(writer, ",\n\"body_height\":");
        prowl_write_number(writer, zone->occluders.body_height);
    }
    if (!zone->occluders.has_muffling) return;
    ProwlMuffling muffling = zone->occluders.muffling;
    double shares[] = {muffling.door, muffling.wall, muffling.floor};
    for (int i = 0; i < PROWL_COUNT(shares); i++) {
        prowl_write_text(writer, i > 0 ? "," : ",\n\"muffling\":[");
        prowl_write_number(writer, shares[i]);
    }
    prowl_write_text(writer, "]");
}

ProwlStatus prowl_read_occluders(const ProwlSavedZone *saved, const cJSON *root, ProwlZone *zone) {
    const cJSON *muffling = prowl_json_get(root, "muffling"), *occluders = prowl_json_get(root, "occluders");
    double shares[3];
    if (muffling && (!prowl_json_numbers(muffling, 3, shares) ||
                     prowl_zone_set_muffling(zone, (ProwlMuffling){shares[0], shares[1], shares[2]}, NULL))) {
        return prowl_refuse_saved_key(saved, "muffling", "three numbers from 0 to 1");
    }
    if (prowl_frame_dimensions(zone->frame) == 2) return PROWL_OK;
    const cJSON *height = prowl_json_get(root, "body_height");
    if (height &&
        !(prowl_take_length(saved, &height, &zone->occluders.body_height) && zone->occluders.body_height >= 0)) {
        return prowl_refuse_saved_key(saved, "body_height", "a length");
    }
    if (!occluders) return PROWL_OK;
    ProwlSoup level = {0};
    ProwlStatus status = prowl_read_saved_mesh(saved, occluders, &level);
    if (status == PROWL_OK) status = prowl_zone_set_occluders(zone, &level, NULL, saved->error);
    prowl_soup_free(&level);
    return prowl_blame(saved->error, status, "occluders");
}
