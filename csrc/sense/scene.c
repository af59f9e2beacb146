// Keeps a scene in step with its zone, at a cost that follows the change.
#include "sense/scene.h"

#include "base/invariant.h"

enum { MOST_IN_A_REGION = 2048 };

static const ProwlBounds EVERYWHERE = {{-INFINITY, -INFINITY}, {INFINITY, INFINITY}};

static void release_scene(void *data) {
    ProwlScene *scene = (ProwlScene *)data;
    if (scene->sound.data) scene->sound.release(scene->sound.data);
    for (int32_t i = 0; i < scene->parts.count; i++) prowl_tree_release(scene->parts.items[i].tree);
    prowl_array_free(&scene->parts);
    prowl_array_free(&scene->slots);
    prowl_locator_free(&scene->index);
    prowl_free(scene);
}

static size_t scene_bytes(const void *data) {
    const ProwlScene *scene = (const ProwlScene *)data;
    size_t bytes = sizeof *scene + prowl_locator_bytes(&scene->index) + prowl_array_bytes(&scene->parts) +
                   prowl_array_bytes(&scene->slots);
    for (int32_t i = 0; i < scene->parts.count; i++) {
        const ProwlTree *tree = scene->parts.items[i].tree;
        bytes += tree ? prowl_tree_bytes(tree) / (size_t)tree->references : 0;
    }
    return bytes + (scene->sound.data ? scene->sound.bytes(scene->sound.data) : 0);
}

static ProwlBounds part_bounds(const ProwlScenePart *part) {
    return (ProwlBounds){prowl_ground(prowl_point_add(part->tree->min, part->offset)),
                         prowl_ground(prowl_point_add(part->tree->max, part->offset))};
}

// A free part, with room in the index for it; PROWL_NONE when memory runs out.
static int32_t reserve_part(ProwlScene *scene) {
    int32_t number = 0;
    while (number < scene->parts.count && scene->parts.items[number].key != PROWL_FREE_PART) number++;
    if (number == scene->parts.count && !prowl_array_push(&scene->parts, (ProwlScenePart){NULL})) return PROWL_NONE;
    return prowl_locator_reserve(&scene->index, 1, 2 * scene->parts.count) ? number : PROWL_NONE;
}

// The part takes over the reference to its tree.
static void set_part(ProwlScene *scene, int32_t number, ProwlScenePart part) {
    ProwlScenePart *old = &scene->parts.items[number];
    if (old->tree) prowl_locator_remove(&scene->index, 2 * number);
    prowl_tree_release(old->tree);
    *old = part;
    if (!part.tree) return;
    double low = part.tree->min.height + part.offset.height, high = part.tree->max.height + part.offset.height;
    prowl_locator_insert(&scene->index, prowl_locator_entry(&scene->index, 2 * number, part_bounds(&part), low, high));
}

static bool add_placement(ProwlScene *scene, ProwlOccluderPlacement placement) {
    ProwlTree *tree = NULL;
    for (int32_t i = 0; i < scene->parts.count; i++) {
        const ProwlScenePart *part = &scene->parts.items[i];
        if (part->key == placement.key) return true;
        if (part->tree && part->tree->set == placement.set) tree = part->tree;
    }
    int32_t number = reserve_part(scene);
    if (number == PROWL_NONE) return false;
    if (tree) {
        tree->references++;
    } else {
        tree = prowl_tree_create(placement.set, false);
    }
    if (tree) set_part(scene, number, (ProwlScenePart){tree, placement.offset, placement.key});
    return tree != NULL;
}

static bool is_placed(const ProwlOccluders *occluders, int64_t key) {
    for (int32_t i = 0; i < occluders->placements.count; i++) {
        if (occluders->placements.items[i].key == key) return true;
    }
    return false;
}

static bool follow_placements(ProwlScene *scene) {
    const ProwlOccluders *occluders = &scene->zone->occluders;
    if (scene->placement_revision == occluders->revision) return true;
    // New parts come first, so that a set that was only moved keeps its tree.
    for (int32_t i = 0; i < occluders->placements.count; i++) {
        if (!add_placement(scene, occluders->placements.items[i])) return false;
    }
    for (int32_t i = 0; i < scene->parts.count; i++) {
        int64_t key = scene->parts.items[i].key;
        bool stays = key == PROWL_REGION_PART ? occluders->placements.count == 0 : is_placed(occluders, key);
        if (!stays) set_part(scene, i, (ProwlScenePart){NULL});
    }
    scene->placement_revision = occluders->revision;
    return true;
}

// Halves a stale region while it holds too much, and builds its tree. The other halves become stale parts.
static bool rebuild_region(ProwlScene *scene, int32_t number) {
    ProwlBounds places;
    while (prowl_count_borders(scene, scene->parts.items[number].region, &places) > MOST_IN_A_REGION) {
        ProwlVector size = prowl_subtract(places.max, places.min), middle = prowl_between(places.min, places.max, 0.5);
        if (prowl_max(size.x, size.y) <= scene->tolerance) break;
        int32_t other = reserve_part(scene);
        if (other == PROWL_NONE) return false;
        ProwlBounds *first = &scene->parts.items[number].region, second = *first;
        if (size.x > size.y) {
            first->max.x = second.min.x = middle.x;
        } else {
            first->max.y = second.min.y = middle.y;
        }
        set_part(scene, other, (ProwlScenePart){NULL, {0, 0, 0}, PROWL_REGION_PART, second, true});
    }
    ProwlScenePart part = {NULL, {0, 0, 0}, PROWL_REGION_PART, scene->parts.items[number].region, false};
    ProwlOccluderSet *set = (ProwlOccluderSet *)prowl_allocate_zeroed(1, sizeof *set);
    if (!set) return false;
    set->references = 1;
    bool is_built =
        prowl_locator_reserve(&scene->index, 1, 2 * scene->parts.count) && prowl_add_borders(scene, part.region, set);
    if (is_built && set->triangles.count > 0) {
        part.tree = prowl_tree_create(set, scene->is_flat);
        is_built = part.tree != NULL;
    }
    prowl_occluder_set_release(set);
    if (is_built) set_part(scene, number, part);
    return is_built;
}

// Gives how many regions there are.
static int32_t mark_stale(ProwlScene *scene, ProwlBounds change) {
    int32_t count = 0;
    for (int32_t i = 0; i < scene->parts.count; i++) {
        ProwlScenePart *part = &scene->parts.items[i];
        if (part->key != PROWL_REGION_PART) continue;
        count++;
        part->is_stale |= prowl_bounds_overlap(part->region, change) ||
                          (part->tree && prowl_bounds_overlap(part_bounds(part), change));
    }
    return count;
}

static bool follow_ground(ProwlScene *scene) {
    const ProwlMesh *ground = prowl_open_ground(scene->zone);
    if (ground != scene->ground || ground->revision - scene->ground_revision > PROWL_REMEMBERED_CHANGES) {
        mark_stale(scene, EVERYWHERE);
        scene->ground = ground;
        scene->ground_revision = ground->revision;
    }
    for (; scene->ground_revision < ground->revision; scene->ground_revision++) {
        ProwlBounds change = ground->changes[scene->ground_revision % PROWL_REMEMBERED_CHANGES].bounds;
        mark_stale(scene, prowl_bounds_grown(change, prowl_border_reach(scene)));
    }
    if (scene->zone->occluders.placements.count > 0) return true;
    if (mark_stale(scene, prowl_empty_bounds()) == 0) {
        int32_t number = reserve_part(scene);
        if (number == PROWL_NONE) return false;
        set_part(scene, number, (ProwlScenePart){NULL, {0, 0, 0}, PROWL_REGION_PART, EVERYWHERE, true});
    }
    for (int32_t i = 0; i < scene->parts.count; i++) {
        if (!scene->parts.items[i].is_stale) continue;
        if (!rebuild_region(scene, i)) return false;
        i = -1; // a half may have taken an earlier part
    }
    return true;
}

static bool is_same_entry(const ProwlEntry *a, const ProwlEntry *b) {
    bool is_same = true;
    for (int axis = 0; axis < 3; axis++) is_same &= a->min[axis] == b->min[axis] && a->max[axis] == b->max[axis];
    return is_same;
}

static bool follow_obstacle(ProwlScene *scene, const ProwlObstacle *obstacle) {
    int32_t item = 2 * obstacle->handle.slot + 1;
    while (scene->slots.count <= obstacle->handle.slot) {
        if (!prowl_array_push(&scene->slots, (ProwlSceneSlot){false})) return false;
    }
    double low = scene->is_flat ? 0 : prowl_max(obstacle->shape.bottom, -4 * PROWL_MAX_COORDINATE);
    double high = scene->is_flat ? 0 : prowl_min(obstacle->shape.top, 4 * PROWL_MAX_COORDINATE);
    ProwlEntry entry = prowl_locator_entry(&scene->index, item, obstacle->bounds, low, high);
    ProwlSceneSlot *slot = &scene->slots.items[obstacle->handle.slot];
    if (!slot->is_indexed || !is_same_entry(&slot->entry, &entry)) {
        if (!prowl_locator_reserve(&scene->index, 1, item + 1)) return false;
        if (slot->is_indexed) prowl_locator_remove(&scene->index, item);
        prowl_locator_insert(&scene->index, entry);
    }
    *slot = (ProwlSceneSlot){true, entry, scene->stamp};
    return true;
}

// Rays read the shapes from the zone, so only their boxes have to be kept up to date.
static bool follow_obstacles(ProwlScene *scene) {
    scene->stamp++;
    for (int32_t i = 0; i < scene->zone->obstacles.count; i++) {
        const ProwlObstacle *obstacle = &scene->zone->obstacles.items[i];
        if (obstacle->enabled && !follow_obstacle(scene, obstacle)) return false;
    }
    for (int32_t i = 0; i < scene->slots.count; i++) {
        ProwlSceneSlot *slot = &scene->slots.items[i];
        if (!slot->is_indexed || slot->stamp == scene->stamp) continue;
        prowl_locator_remove(&scene->index, 2 * i + 1);
        slot->is_indexed = false;
    }
    scene->obstacle_revision = scene->zone->revision;
    return true;
}

static bool has_current_level(const ProwlScene *scene, const ProwlZone *zone) {
    return scene->is_current && scene->placement_revision == zone->occluders.revision &&
           scene->ground == prowl_open_ground(zone) && scene->ground_revision == scene->ground->revision;
}

static bool is_current(const ProwlScene *scene, const ProwlZone *zone) {
    return has_current_level(scene, zone) && scene->obstacle_revision == zone->revision;
}

// Where the zone does not say, rooms are taken to be a few dozen radii wide.
static double body_radius(const ProwlZone *zone) {
    const ProwlMesh *mesh = &zone->base;
    if (zone->inset > 0) return zone->inset;
    double area = 0, count = 0;
    for (int32_t i = 0; i < mesh->triangles.count; i++) {
        if (!prowl_triangle_is_live(mesh, i)) continue;
        area += prowl_triangle_area(mesh, i);
        count++;
    }
    return prowl_min(prowl_distance(mesh->bounds.min, mesh->bounds.max) / 80, sqrt(area / count) / 8);
}

ProwlScene *prowl_update_scene(ProwlZone *zone) {
    if (zone->catch_up && !prowl_zone_catch_up(zone)) return NULL;
    ProwlScene *scene = (ProwlScene *)zone->senses.data;
    if (scene && is_current(scene, zone)) return scene;
    if (!scene) {
        scene = (ProwlScene *)prowl_allocate_zeroed(1, sizeof *scene);
        if (!scene) return NULL;
        scene->zone = zone;
        scene->is_flat = prowl_frame_dimensions(zone->frame) == 2;
        // The mesh puts a point that was on a wall one of its own tolerances inside.
        scene->tolerance = zone->base.tolerance / 4;
        scene->body_radius = body_radius(zone);
        scene->index.origin = prowl_lift(prowl_between(zone->base.bounds.min, zone->base.bounds.max, 0.5), 0);
        zone->senses = (ProwlAttachment){scene, release_scene, scene_bytes};
    }
    scene->level_revision += !has_current_level(scene, zone);
    scene->revision++;
    scene->is_current = follow_placements(scene) && follow_ground(scene) && follow_obstacles(scene);
    return scene->is_current ? scene : NULL;
}

const ProwlScene *prowl_zone_scene(ProwlZone *zone) { return prowl_update_scene(zone); }

typedef struct {
    const ProwlScene *scene;
    ProwlPoint min, max;
    ProwlOccluderVisitor *visit_occluder;
    ProwlObstacleVisitor *visit_obstacle;
    void *context;
    bool goes_on;
} OverlapQuery;

static bool visit_item(void *context, int32_t item) {
    OverlapQuery *query = (OverlapQuery *)context;
    if (item % 2 == 0) {
        const ProwlScenePart *part = &query->scene->parts.items[item / 2];
        query->goes_on = !query->visit_occluder || prowl_tree_overlap(part->tree, part->offset, query->min, query->max,
                                                                      query->visit_occluder, query->context);
    } else {
        const ProwlObstacle *obstacle = prowl_scene_obstacle(query->scene, item);
        bool misses = obstacle->shape.bottom > query->max.height || obstacle->shape.top < query->min.height;
        query->goes_on = (misses && !query->scene->is_flat) || query->visit_obstacle(query->context, obstacle);
    }
    return query->goes_on;
}

bool prowl_scene_overlap(const ProwlScene *scene, ProwlPoint min, ProwlPoint max, ProwlOccluderVisitor *visit_occluder,
                         ProwlObstacleVisitor *visit_obstacle, void *context) {
    PROWL_ASSERT(is_current(scene, scene->zone));
    OverlapQuery query = {
        scene, prowl_scene_point(scene, min), prowl_scene_point(scene, max), visit_occluder, visit_obstacle, context,
        true};
    prowl_locator_overlap(&scene->index, (ProwlBounds){prowl_ground(min), prowl_ground(max)}, visit_item, &query);
    return query.goes_on;
}
