// The memory that a zone's changes work in. It is kept between small changes, so those allocate nothing.
#include "nav/mesh/view.h"

enum { MOST_KEPT_TRIANGLES = 8192 };

#define EACH_SCRATCH(visit)                                                                                            \
    visit(dirty), visit(removed), visit(table), visit(nearby), visit(queue), visit(labels), visit(ring_ends),          \
        visit(cutters), visit(staged), visit(frontier), visit(border_sides), visit(covered), visit(border),            \
        visit(bands.points), visit(bands.ring_ends), visit(arc.points), visit(arc.ring_ends), visit(uses),             \
        visit(flood.marks), visit(flood.heap), visit(entries), visit(teams)
#define FREE(name) prowl_array_free(&shop->name)
#define BYTES(name) prowl_array_bytes(&shop->name)

bool prowl_zone_open_workshop(ProwlZone *zone) {
    if (zone->workshop) return true;
    ProwlWorkshop *shop = prowl_allocate_zeroed(1, sizeof *shop);
    if (shop) shop->overlay = prowl_overlay_create();
    if (!shop || !shop->overlay) {
        prowl_free(shop);
        return false;
    }
    shop->tolerance = prowl_overlay_tolerance(zone->base.bounds);
    shop->footprint_index.origin = zone->base.locator->origin;
    zone->workshop = shop;
    return true;
}

void prowl_workshop_tidy(ProwlWorkshop *shop) {
    if (shop->staged.capacity > MOST_KEPT_TRIANGLES || shop->dirty.capacity > MOST_KEPT_TRIANGLES) EACH_SCRATCH(FREE);
}

void prowl_workshop_free(ProwlWorkshop *shop) {
    if (!shop) return;
    EACH_SCRATCH(FREE);
    for (int32_t slot = 0; slot < shop->footprints.count; slot++) {
        prowl_outlines_free(&shop->footprints.items[slot].outlines);
    }
    prowl_array_free(&shop->footprints);
    prowl_locator_free(&shop->footprint_index);
    prowl_overlay_destroy(shop->overlay);
    prowl_face_cutter_free(&shop->face_cutter);
    prowl_free(shop);
}

size_t prowl_workshop_bytes(const ProwlWorkshop *shop) {
    if (!shop) return 0;
    const size_t sizes[] = {EACH_SCRATCH(BYTES), BYTES(footprints)};
    size_t total = sizeof *shop + prowl_locator_bytes(&shop->footprint_index) + prowl_overlay_bytes(shop->overlay);
    for (int i = 0; i < PROWL_COUNT(sizes); i++) total += sizes[i];
    return total + shop->shape_bytes;
}
