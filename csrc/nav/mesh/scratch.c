// The memory that a zone's changes work in. It is kept between small changes, so those allocate nothing.
#include "nav/mesh/view.h"

enum { MOST_KEPT_TRIANGLES = 8192 };

#define EACH_SCRATCH(visit)                                                                                            \
    visit(dirty), visit(removed), visit(table), visit(nearby), visit(queue), visit(labels), visit(ring_ends),          \
        visit(cutters), visit(staged), visit(rim), visit(border_sides), visit(covered), visit(border),                 \
        visit(bands.points), visit(bands.ring_ends), visit(arc.points), visit(arc.ring_ends), visit(uses),             \
        visit(flood.marks), visit(flood.heap), visit(entries), visit(sets)
#define FREE(name) prowl_array_free(&scratch->name)
#define ADD_BYTES(name) total += prowl_array_bytes(&scratch->name)

bool prowl_zone_make_scratch(ProwlZone *zone) {
    if (!zone->footprints) {
        zone->footprints = (ProwlFootprints *)prowl_allocate_zeroed(1, sizeof *zone->footprints);
        if (!zone->footprints) return false;
        zone->footprints->index.origin = prowl_lift(prowl_middle(zone->loaded_bounds.min, zone->loaded_bounds.max), 0);
    }
    if (zone->scratch) return true;
    ProwlCutScratch *scratch = (ProwlCutScratch *)prowl_allocate_zeroed(1, sizeof *scratch);
    if (scratch) scratch->overlay = prowl_overlay_create();
    if (!scratch || !scratch->overlay) {
        prowl_free(scratch);
        return false;
    }
    scratch->tolerance = prowl_overlay_tolerance(zone->loaded_bounds);
    zone->scratch = scratch;
    return true;
}

void prowl_cut_scratch_trim(ProwlCutScratch *scratch) {
    if (scratch->staged.capacity > MOST_KEPT_TRIANGLES || scratch->dirty.capacity > MOST_KEPT_TRIANGLES)
        EACH_SCRATCH(FREE);
}

void prowl_cut_scratch_free(ProwlCutScratch *scratch) {
    if (!scratch) return;
    EACH_SCRATCH(FREE);
    prowl_overlay_destroy(scratch->overlay);
    prowl_free(scratch);
}

size_t prowl_cut_scratch_bytes(const ProwlCutScratch *scratch) {
    if (!scratch) return 0;
    size_t total = sizeof *scratch + prowl_overlay_bytes(scratch->overlay);
    EACH_SCRATCH(ADD_BYTES);
    return total;
}
