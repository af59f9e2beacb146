// Keeps a scene in step with its zone, at a cost that follows the change.
#include "sense/scene.h"

#include "base/invariant.h"
#include "nav/mesh/ground.h"

enum { FEW_OBSTACLES = 32 }; // so few are found faster by a look at each than among the level's trees

static void release_scene(void *data) {
    ProwlScene *scene = (ProwlScene *)data;
    prowl_free_border_regions(scene);
    prowl_array_free(&scene->placed);
    for (int32_t i = 0; i < scene->parts.count; i++) prowl_tree_release(scene->parts.items[i].tree);
    prowl_array_free(&scene->parts);
    prowl_array_free(&scene->slots);
    prowl_locator_free(&scene->index);
    prowl_free(scene);
}

static size_t scene_bytes(const void *data) {
    const ProwlScene *scene = (const ProwlScene *)data;
    return sizeof *scene + prowl_locator_bytes(&scene->index) + prowl_array_bytes(&scene->parts) +
           prowl_array_bytes(&scene->slots) + prowl_array_bytes(&scene->placed) + prowl_border_regions_bytes(scene) +
           scene->tree_bytes;
}

int32_t prowl_scene_add_part(ProwlScene *scene, ProwlScenePart part) {
    int32_t number = scene->first_free;
    while (number < scene->parts.count && scene->parts.items[number].tree) number++;
    if (!part.tree || (number == scene->parts.count && !prowl_array_push(&scene->parts, (ProwlScenePart){NULL})) ||
        !prowl_locator_reserve(&scene->index, 1, 2 * scene->parts.count)) {
        prowl_tree_release(part.tree);
        return PROWL_NONE;
    }
    scene->parts.items[number] = part;
    if (part.tree->references == 1) scene->tree_bytes += prowl_tree_bytes(part.tree);
    scene->first_free = number + 1;
    ProwlPoint min = prowl_point_add(part.tree->min, part.offset), max = prowl_point_add(part.tree->max, part.offset);
    ProwlBounds bounds = {prowl_ground(min), prowl_ground(max)};
    prowl_locator_insert(&scene->index, prowl_locator_entry(&scene->index, 2 * number, bounds, min.height, max.height));
    return number;
}

void prowl_scene_remove_part(ProwlScene *scene, int32_t number) {
    prowl_locator_remove(&scene->index, 2 * number);
    ProwlTree *tree = scene->parts.items[number].tree;
    if (tree->references == 1) scene->tree_bytes -= prowl_tree_bytes(tree);
    prowl_tree_release(tree);
    scene->parts.items[number].tree = NULL;
    if (number < scene->first_free) scene->first_free = number;
}

static ProwlTree *tree_for(ProwlScene *scene, ProwlOccluderSet *set) {
    for (int32_t i = scene->placed.count - 1; i >= 0; i--) {
        ProwlTree *tree = scene->parts.items[scene->placed.items[i]].tree;
        if (tree->set != set) continue;
        tree->references++;
        return tree;
    }
    return prowl_tree_create(set, false);
}

static bool follow_placements(ProwlScene *scene) {
    const ProwlOccluders *occluders = &scene->zone->occluders;
    ProwlIndices *placed = &scene->placed;
    if (scene->placement_revision == occluders->revision) return true;
    // New parts come first, so that a set that was only moved keeps its tree.
    for (int32_t i = 0; i < occluders->placements.count; i++) {
        ProwlOccluderPlacement placement = occluders->placements.items[i];
        if (placed->count > 0 && placement.key <= scene->parts.items[prowl_array_last(placed)].key) continue;
        if (!prowl_array_reserve(placed, placed->count + 1)) return false;
        ProwlScenePart part = {tree_for(scene, placement.set), placement.offset, placement.key};
        int32_t number = prowl_scene_add_part(scene, part);
        if (number == PROWL_NONE) return false;
        placed->items[placed->count++] = number;
    }
    int32_t kept = 0;
    for (int32_t i = 0; i < placed->count; i++) {
        int32_t number = placed->items[i];
        if (kept < occluders->placements.count &&
            scene->parts.items[number].key == occluders->placements.items[kept].key) {
            placed->items[kept++] = number;
        } else {
            prowl_scene_remove_part(scene, number);
        }
    }
    PROWL_ASSERT(kept == occluders->placements.count);
    placed->count = kept;
    scene->placement_revision = occluders->revision;
    return true;
}

// Setting a zone's occluders drops its pieces' too, so a piece older than the first placement has none left.
static void follow_edits(ProwlScene *scene) {
    const ProwlGroundState *ground = scene->zone->ground;
    const ProwlOccluders *occluders = &scene->zone->occluders;
    int32_t own = occluders->placements.count;
    scene->has_clearings = false;
    for (int32_t i = 0; ground && occluders->placements.count > 0 && i < ground->edits.count; i++) {
        const ProwlEdit *edit = ground->edits.items[i].edit;
        scene->has_clearings |= edit && edit->type == PROWL_EDIT_SHAPE;
        if (edit && edit->type == PROWL_EDIT_PIECE && edit->first_key >= occluders->placements.items[0].key) {
            own -= edit->level->occluders.placements.count;
        }
    }
    if (scene->has_level != (own > 0)) prowl_free_border_regions(scene);
    scene->has_level = own > 0;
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

static void mark_obstacle(ProwlObstacleMap *map, ProwlBounds bounds) {
    int last = prowl_map_cell(map, bounds.max.y - map->origin.y);
    for (int row = prowl_map_cell(map, bounds.min.y - map->origin.y); row <= last; row++)
        map->rows[row] |= prowl_map_columns(map, bounds);
}

// Rays read the shapes from the zone, so only their boxes have to be kept up to date.
static bool follow_obstacles(ProwlScene *scene) {
    ProwlVector size = prowl_subtract(scene->ground->bounds.max, scene->ground->bounds.min);
    double side = prowl_max(size.x, size.y);
    scene->obstacle_map =
        side > 0 ? (ProwlObstacleMap){scene->ground->bounds.min, 64 / side} : (ProwlObstacleMap){{0, 0}, 1};
    scene->stamp++;
    scene->has_partial_obstacles = false;
    for (int32_t i = 0; i < scene->zone->obstacles.count; i++) {
        const ProwlObstacle *obstacle = &scene->zone->obstacles.items[i];
        const ProwlShape *shape = &obstacle->shape;
        if (!obstacle->enabled) continue;
        if (!follow_obstacle(scene, obstacle)) return false;
        mark_obstacle(&scene->obstacle_map, obstacle->bounds);
        scene->has_partial_obstacles |= !prowl_is_clear_obstacle(NULL, obstacle) && !prowl_is_upright(scene, shape);
    }
    scene->is_upright = !scene->is_flat && scene->placed.count == 0 && scene->ground->heights.count == 0 &&
                        !scene->has_partial_obstacles;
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

const ProwlScene *prowl_current_scene(const ProwlZone *zone) {
    const ProwlScene *scene = (const ProwlScene *)zone->senses.data;
    return scene && has_current_level(scene, zone) && scene->obstacle_revision == zone->revision ? scene : NULL;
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
    if (count == 0) return 1; // all its ground has been taken away
    return prowl_min(prowl_distance(mesh->bounds.min, mesh->bounds.max) / 80, sqrt(area / count) / 8);
}

const ProwlScene *prowl_zone_scene(ProwlZone *zone) {
    if (zone->catch_up && !prowl_zone_catch_up(zone)) return NULL;
    ProwlScene *scene = (ProwlScene *)zone->senses.data;
    if (prowl_current_scene(zone)) return scene;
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
    if (!has_current_level(scene, zone)) {
        scene->level_revision++;
        follow_edits(scene);
    }
    scene->revision++;
    scene->is_current = follow_placements(scene) && prowl_follow_ground(scene) && follow_obstacles(scene);
    return scene->is_current ? scene : NULL;
}

static bool visit_item(void *context, int32_t item) {
    ProwlOverlapQuery *query = (ProwlOverlapQuery *)context;
    if (item % 2 == 0) {
        const ProwlScenePart *part = &query->scene->parts.items[item / 2];
        bool is_cut = query->scene->has_clearings && part->key > 0;
        query->goes_on =
            !query->visit_occluder ||
            prowl_tree_overlap(part->tree, part->offset, query->min, query->max,
                               is_cut ? prowl_visit_uncleared : query->visit_occluder, is_cut ? query : query->context);
    } else {
        const ProwlObstacle *obstacle = prowl_scene_obstacle(query->scene, item);
        bool misses = obstacle->shape.bottom > query->max.height || obstacle->shape.top < query->min.height;
        query->goes_on = (misses && !query->scene->is_flat) || query->visit_obstacle(query->context, obstacle);
    }
    return query->goes_on;
}

bool prowl_scene_overlap(const ProwlScene *scene, ProwlPoint min, ProwlPoint max, ProwlOccluderVisitor *visit_occluder,
                         ProwlObstacleVisitor *visit_obstacle, void *context) {
    PROWL_ASSERT(prowl_current_scene(scene->zone) == scene);
    ProwlOverlapQuery query = {
        scene, prowl_scene_point(scene, min), prowl_scene_point(scene, max), visit_occluder, visit_obstacle, context,
        true};
    ProwlBounds bounds = {prowl_ground(min), prowl_ground(max)};
    if (!visit_occluder && !prowl_may_hold_obstacle(scene, bounds)) return true;
    if (visit_occluder || scene->zone->obstacles.count > FEW_OBSTACLES) {
        prowl_locator_overlap(&scene->index, bounds, visit_item, &query);
        return query.goes_on;
    }
    for (int32_t i = 0; query.goes_on && i < scene->zone->obstacles.count; i++) {
        const ProwlObstacle *obstacle = &scene->zone->obstacles.items[i];
        if (obstacle->enabled && prowl_bounds_overlap(obstacle->bounds, bounds))
            visit_item(&query, 2 * obstacle->handle.slot + 1);
    }
    return query.goes_on;
}
