#include "nav/mesh/occluders.h"

void prowl_occluder_set_release(ProwlOccluderSet *set) {
    if (!set || --set->references > 0) return;
    prowl_array_free(&set->points);
    prowl_array_free(&set->triangles);
    prowl_free(set);
}

size_t prowl_occluder_set_bytes(const ProwlOccluderSet *set) {
    return sizeof *set + prowl_array_bytes(&set->points) + prowl_array_bytes(&set->triangles);
}

// Removes the placements whose keys lie from `first` to `last`.
static void remove_placements(ProwlOccluders *occluders, int64_t first, int64_t last) {
    int32_t kept = 0;
    for (int32_t i = 0; i < occluders->placements.count; i++) {
        ProwlOccluderPlacement placement = occluders->placements.items[i];
        if (placement.key < first || placement.key > last) {
            occluders->placements.items[kept++] = placement;
        } else {
            prowl_occluder_set_release(placement.set);
            occluders->revision++;
        }
    }
    occluders->placements.count = kept;
}

void prowl_occluders_free(ProwlOccluders *occluders) {
    remove_placements(occluders, 0, INT64_MAX);
    prowl_array_free(&occluders->placements);
}

size_t prowl_occluders_bytes(const ProwlOccluders *occluders) {
    size_t bytes = prowl_array_bytes(&occluders->placements);
    for (int32_t i = 0; i < occluders->placements.count; i++) {
        const ProwlOccluderSet *set = occluders->placements.items[i].set;
        bytes += prowl_occluder_set_bytes(set) / (size_t)set->references;
    }
    return bytes;
}
