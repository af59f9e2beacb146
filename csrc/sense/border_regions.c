// Divides the plane into regions of a few dozen stand-in occluders, so that a change rebuilds only a small tree.
// Regions are halved as they fill and joined as they empty.
#include "sense/scene.h"

enum { MOST_IN_A_REGION = 64 };

struct ProwlBorderRegion {
    ProwlBorderRegion *halves; // both; NULL in a region that is not divided
    int32_t part;              // the scene's, plus one; 0 for none
    int32_t count;             // of its occluders' places
    ProwlBounds filled;        // by its occluders, which may reach outside it
    bool is_stale;
};

// Off centre, so that a level near the origin lies within one half of each large region.
static const ProwlBounds PLANE = {{-2 * PROWL_MAX_COORDINATE, -2 * PROWL_MAX_COORDINATE},
                                  {4 * PROWL_MAX_COORDINATE, 4 * PROWL_MAX_COORDINATE}};

static ProwlBounds half_of(ProwlBounds bounds, int half) {
    ProwlVector size = prowl_subtract(bounds.max, bounds.min), middle = prowl_between(bounds.min, bounds.max, 0.5);
    ProwlVector *moved = half == 0 ? &bounds.max : &bounds.min;
    if (size.x > size.y) {
        moved->x = middle.x;
    } else {
        moved->y = middle.y;
    }
    return bounds;
}

// Sizes halve down to the spacing of doubles, which bounds the depth of each recursion here.
// NOLINTBEGIN(misc-no-recursion)
static void empty_region(ProwlScene *scene, ProwlBorderRegion *region) {
    for (int half = 0; region->halves && half < 2; half++) empty_region(scene, &region->halves[half]);
    if (region->halves) scene->region_count -= 2;
    prowl_free(region->halves);
    if (region->part > 0) prowl_scene_remove_part(scene, region->part - 1);
    *region = (ProwlBorderRegion){NULL, 0, 0, prowl_empty_bounds(), true};
}

static void mark_stale(ProwlBorderRegion *region, ProwlBounds bounds, ProwlBounds change) {
    if (!prowl_bounds_overlap(bounds, change) && !prowl_bounds_overlap(region->filled, change)) return;
    region->is_stale = true;
    for (int half = 0; region->halves && half < 2; half++) {
        mark_stale(&region->halves[half], half_of(bounds, half), change);
    }
}

static bool build_tree(ProwlScene *scene, ProwlBorderRegion *region, ProwlBounds bounds) {
    ProwlOccluderSet *set = (ProwlOccluderSet *)prowl_allocate_zeroed(1, sizeof *set);
    if (!set) return false;
    set->references = 1;
    bool is_built = prowl_add_borders(scene, bounds, set);
    if (is_built && set->triangles.count > 0) {
        ProwlTree *tree = prowl_tree_create(set, scene->is_flat);
        if (tree) region->filled = (ProwlBounds){prowl_ground(tree->min), prowl_ground(tree->max)};
        region->part = prowl_scene_add_part(scene, (ProwlScenePart){tree}) + 1;
        is_built = region->part > 0;
    }
    prowl_occluder_set_release(set);
    return is_built;
}

static bool renew(ProwlScene *scene, ProwlBorderRegion *region, ProwlBounds bounds) {
    if (!region->is_stale) return true;
    if (!region->halves) {
        empty_region(scene, region);
        region->count = prowl_count_borders(scene, bounds, MOST_IN_A_REGION + 1);
        double least = scene->tolerance + 0x1p-48 * (fabs(bounds.min.x) + fabs(bounds.min.y));
        if (region->count <= MOST_IN_A_REGION || bounds.max.x - bounds.min.x <= least) {
            region->is_stale = region->count > 0 && !build_tree(scene, region, bounds);
            return !region->is_stale;
        }
        region->halves = (ProwlBorderRegion *)prowl_allocate(2, sizeof *region->halves);
        if (!region->halves) return false;
        region->halves[0] = region->halves[1] = (ProwlBorderRegion){NULL, 0, 0, prowl_empty_bounds(), true};
        scene->region_count += 2;
    }
    region->count = 0;
    region->filled = prowl_empty_bounds();
    for (int i = 0; i < 2; i++) {
        ProwlBorderRegion *half = &region->halves[i];
        if (!renew(scene, half, half_of(bounds, i))) {
            region->filled = PLANE;
            return false;
        }
        region->count += half->count;
        if (half->filled.min.x > half->filled.max.x) continue;
        prowl_bounds_join(&region->filled, half->filled);
    }
    region->is_stale = false;
    if (region->count > MOST_IN_A_REGION / 2) return true;
    empty_region(scene, region);
    return renew(scene, region, bounds);
}
// NOLINTEND(misc-no-recursion)

void prowl_free_border_regions(ProwlScene *scene) {
    if (scene->regions) empty_region(scene, scene->regions);
    prowl_free(scene->regions);
    scene->regions = NULL;
}

size_t prowl_border_regions_bytes(const ProwlScene *scene) {
    return (size_t)(scene->region_count + 1) * sizeof(ProwlBorderRegion);
}

bool prowl_follow_ground(ProwlScene *scene) {
    const ProwlMesh *ground = prowl_open_ground(scene->zone);
    bool needs_none = scene->has_level && !scene->zone->ground;
    if (needs_none || ground != scene->ground || ground->revision - scene->ground_revision > PROWL_REMEMBERED_CHANGES) {
        prowl_free_border_regions(scene);
    }
    for (uint64_t i = scene->ground_revision; scene->regions && i < ground->revision; i++) {
        ProwlBounds change = ground->changes[i % PROWL_REMEMBERED_CHANGES].bounds;
        mark_stale(scene->regions, PLANE, prowl_bounds_grown(change, prowl_border_reach(scene)));
    }
    scene->ground = ground;
    scene->ground_revision = ground->revision;
    if (needs_none) return true;
    if (!scene->regions) {
        scene->regions = (ProwlBorderRegion *)prowl_allocate_zeroed(1, sizeof *scene->regions);
        if (!scene->regions) return false;
        scene->regions->is_stale = true;
    }
    return renew(scene, scene->regions, PLANE);
}
