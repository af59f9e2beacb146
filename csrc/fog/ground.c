#include "fog/feet.h"

enum { DEFAULT_CELLS = 256 };

// A slope that rises by more than this share of its width is a cliff, not a wall.
#define CLIFF_SLOPE 0.7

static double margin_of(const ProwlZone *zone) { return zone->sight ? 0 : zone->inset; }
static const ProwlMesh *mesh_of(const ProwlZone *zone) { return zone->sight ? zone->sight : &zone->base; }

void prowl_ground_lay_out(ProwlFogDefinition *definition, double *width, double *height) {
    const ProwlZone *zone = definition->zone;
    ProwlBounds bounds = prowl_bounds_grown(mesh_of(zone)->bounds, margin_of(zone));
    ProwlVector size = prowl_subtract(bounds.max, bounds.min);
    if (definition->cell_size == 0) definition->cell_size = prowl_max(size.x, size.y) / DEFAULT_CELLS;
    definition->frame = zone->frame;
    double border = ceil(definition->margin / definition->cell_size - 1e-2);
    definition->origin = prowl_bounds_grown(bounds, border * definition->cell_size).min;
    // Rounding must not add a column that is all but empty.
    *width = prowl_max(ceil(size.x / definition->cell_size - 1e-6), 1) + 2 * border;
    *height = prowl_max(ceil(size.y / definition->cell_size - 1e-6), 1) + 2 * border;
}

static ProwlBounds bounds_of(const ProwlFog *fog, ProwlPatch patch) {
    ProwlVector origin = fog->definition.origin;
    double size = fog->definition.cell_size;
    return (ProwlBounds){{origin.x + patch.left * size, origin.y + patch.top * size},
                         {origin.x + patch.right * size, origin.y + patch.bottom * size}};
}

// Marks the cells that a wall passes through or near.
static void mark_wall(ProwlFog *fog, ProwlPatch within, ProwlVector a, ProwlVector b) {
    const ProwlGround *ground = fog->ground;
    double margin = ground->margin + ground->cell_size / 16;
    bool is_slanted = prowl_min(fabs(a.x - b.x), fabs(a.y - b.y)) > ground->mesh->tolerance;
    ProwlBounds whole = {a, a};
    prowl_bounds_include(&whole, b);
    ProwlPatch rows = prowl_fog_patch(fog, prowl_bounds_grown(whole, margin));
    for (int32_t y = prowl_most(rows.top, within.top); y < prowl_least(rows.bottom, within.bottom); y++) {
        ProwlBounds band = prowl_bounds_grown(bounds_of(fog, (ProwlPatch){0, y, 0, y + 1}), margin);
        double enters = a.y == b.y ? 0 : prowl_clamp((band.min.y - a.y) / (b.y - a.y), 0, 1);
        double leaves = a.y == b.y ? 1 : prowl_clamp((band.max.y - a.y) / (b.y - a.y), 0, 1);
        ProwlBounds part = prowl_empty_bounds();
        prowl_bounds_include(&part, prowl_between(a, b, enters));
        prowl_bounds_include(&part, prowl_between(a, b, leaves));
        ProwlPatch cells = prowl_fog_patch(fog, prowl_bounds_grown(part, margin));
        for (int32_t x = prowl_most(cells.left, within.left); x < prowl_least(cells.right, within.right); x++) {
            prowl_put_bit(&fog->terrain.extent, ground->near_walls, x, y, true);
            if (is_slanted) prowl_put_bit(&fog->terrain.extent, ground->slanted, x, y, true);
        }
    }
}

typedef struct {
    ProwlFog *fog;
    ProwlPatch patch;
} Marking;

static bool mark_triangle(void *context, int32_t triangle) {
    const Marking *marking = context;
    const ProwlMesh *mesh = marking->fog->ground->mesh;
    for (int side = 0; side < 3; side++) {
        ProwlEdge edge = prowl_edge(triangle, side);
        if (prowl_twin(mesh, edge) != PROWL_NONE) continue;
        mark_wall(marking->fog, marking->patch, prowl_edge_start(mesh, edge), prowl_edge_end(mesh, edge));
    }
    return true;
}

static void mark_walls(ProwlFog *fog, ProwlPatch patch, ProwlBounds bounds, const ProwlScreens *screens) {
    prowl_mesh_visit(fog->ground->mesh, bounds, mark_triangle, &(Marking){fog, patch});
    for (int32_t i = 0; i < screens->count; i++) {
        const ProwlObstacle *obstacle = prowl_screen(screens, i);
        if (!obstacle || !prowl_bounds_overlap(obstacle->bounds, bounds)) continue;
        for (int32_t point = 0, ring = 0; point < obstacle->shape.points.count; point++) {
            ProwlVector next = prowl_next_corner(&obstacle->shape, point, &ring);
            mark_wall(fog, patch, obstacle->shape.points.items[point], next);
        }
    }
}

static bool is_wall_between(const ProwlGround *ground, const ProwlScreens *screens, const ProwlFoot *a,
                            const ProwlFoot *b) {
    if (!a->exists || !b->exists) return false;
    return prowl_screens_part(screens, a->place.point, b->place.point) ||
           !(prowl_feet_are_joined(ground, a, b) || prowl_is_cliff(ground, a->place.point, b->place.point));
}

// The patch must be no wider than a tile. The first reading takes the heights, and leaves out the obstacles.
static void read_patch(ProwlFog *fog, ProwlPatch patch, bool is_first) {
    const ProwlGround *ground = fog->ground;
    const ProwlExtent *extent = &fog->terrain.extent;
    ProwlBounds bounds = prowl_bounds_grown(bounds_of(fog, patch), prowl_foot_range(ground));
    ProwlScreens screens = {0};
    if (!is_first) prowl_find_screens(ground->zone, bounds, &screens);
    ProwlFoot feet[PROWL_TILE + 1]; // this row's up to the cell in hand, and from there the last row's
    for (int32_t y = patch.top - 1; y < patch.bottom; y++) {
        for (int32_t x = patch.left - 1, i = 0; x < patch.right; x++, i++) {
            ProwlFoot foot = prowl_free_foot(fog, &screens, x, y, i > 0 ? feet[i - 1].place.triangle : PROWL_NONE);
            if (i > 0 && y >= patch.top) {
                bool is_cliff = prowl_bit_at(extent, ground->cliffs, x, y);
                ProwlTerrainCell cell = {prowl_terrain_height(&fog->terrain, x, y), !foot.exists && !is_cliff,
                                         is_wall_between(ground, &screens, &feet[i - 1], &foot),
                                         is_wall_between(ground, &screens, &feet[i], &foot)};
                if (is_first && fog->terrain.heights) {
                    cell.height = foot.exists ? (float)foot.place.point.height : ground->lowest;
                }
                prowl_fog_follow_cell(fog, x, y, cell);
                prowl_put_bit(extent, ground->near_walls, x, y, false);
                prowl_put_bit(extent, ground->slanted, x, y, false);
            }
            feet[i] = foot;
        }
    }
    mark_walls(fog, patch, bounds, &screens);
}

static void read_bounds(ProwlFog *fog, ProwlBounds bounds, bool is_first) {
    ProwlPatch whole = prowl_fog_patch(fog, prowl_bounds_grown(bounds, prowl_foot_range(fog->ground)));
    for (int32_t y = whole.top; y < whole.bottom; y += PROWL_TILE) {
        for (int32_t x = whole.left; x < whole.right; x += PROWL_TILE) {
            read_patch(
                fog,
                (ProwlPatch){x, y, prowl_least(x + PROWL_TILE, whole.right), prowl_least(y + PROWL_TILE, whole.bottom)},
                is_first);
        }
    }
    fog->revision++; // even if no cell has changed, another may stand for a point now
}

void prowl_ground_follow(ProwlFog *fog) {
    const ProwlZone *zone = fog->ground->zone;
    if (zone->revision - fog->followed_revision > PROWL_REMEMBERED_CHANGES) {
        read_bounds(fog, fog->ground->mesh->bounds, false);
        fog->followed_revision = zone->revision;
    }
    for (; fog->followed_revision < zone->revision; fog->followed_revision++) {
        read_bounds(fog, zone->changes[fog->followed_revision % PROWL_REMEMBERED_CHANGES].bounds, false);
    }
}

// Opens the cells without ground that follow a cell in one direction, if they lead steeply to other ground.
static void open_cliff(ProwlFog *fog, int32_t x, int32_t y, ProwlFogCell step) {
    const ProwlTerrain *terrain = &fog->terrain;
    int32_t length = 1;
    while (prowl_terrain_has(terrain, fog->followed, x + length * step.column, y + length * step.row)) length++;
    ProwlFogCell end = {x + length * step.column, y + length * step.row};
    if (length == 1 || !prowl_extent_holds(&terrain->extent, end.column, end.row)) return;
    double start = prowl_terrain_height(terrain, x, y);
    double rise = prowl_terrain_height(terrain, end.column, end.row) - start;
    if (fabs(rise) <= CLIFF_SLOPE * length * fog->definition.cell_size) return;
    for (int32_t i = 1; i < length; i++) {
        ProwlFogCell cell = {x + i * step.column, y + i * step.row};
        if (prowl_bit_at(&terrain->extent, fog->ground->cliffs, cell.column, cell.row)) continue;
        prowl_put_bit(&terrain->extent, fog->ground->cliffs, cell.column, cell.row, true);
        prowl_fog_put_cell(fog, cell.column, cell.row, (ProwlTerrainCell){(float)(start + rise * i / length)});
    }
}

static void open_cliffs(ProwlFog *fog) {
    static const ProwlFogCell STEPS[] = {{1, 0}, {0, 1}, {1, 1}, {-1, 1}};
    const ProwlExtent *extent = &fog->terrain.extent;
    for (int i = 0; i < PROWL_COUNT(STEPS); i++) {
        for (int32_t y = 0; y < extent->height; y++) {
            for (int32_t x = 0; x < extent->width; x++) {
                if (!prowl_bit_at(extent, fog->followed, x, y)) open_cliff(fog, x, y, STEPS[i]);
            }
        }
    }
    for (size_t word = 0; word < prowl_plane_words(extent); word++) fog->followed[word] &= ~fog->ground->cliffs[word];
}

static bool measure_floors(ProwlGround *ground) {
    const ProwlMesh *mesh = ground->mesh;
    ground->lowest = (float)mesh->level;
    if (mesh->heights.count == 0) return true;
    int32_t pieces = 0;
    for (int32_t i = 0; i < mesh->triangles.count; i++) pieces = prowl_most(pieces, mesh->triangles.items[i].piece + 1);
    ground->piece_areas = prowl_allocate_zeroed((size_t)pieces, sizeof *ground->piece_areas);
    if (!ground->piece_areas) return false;
    double lowest = PROWL_MAX_COORDINATE;
    for (int32_t i = 0; i < mesh->triangles.count; i++) {
        if (mesh->triangles.items[i].piece == PROWL_NONE) continue;
        ProwlEdge edge = prowl_edge(i, 0);
        ProwlVector corner = prowl_edge_start(mesh, edge);
        ground->piece_areas[mesh->triangles.items[i].piece] +=
            prowl_cross(prowl_subtract(prowl_edge_end(mesh, edge), corner),
                        prowl_subtract(prowl_edge_start(mesh, prowl_previous_edge(edge)), corner));
        for (int side = 0; side < 3; side++) lowest = prowl_min(lowest, mesh->heights.items[i].at[side]);
    }
    ground->lowest = (float)lowest;
    return true;
}

bool prowl_ground_start(ProwlFog *fog) {
    ProwlZone *zone = fog->definition.zone;
    ProwlGround *ground = fog->ground = prowl_allocate_zeroed(1, sizeof *ground);
    if (!ground) return false;
    *ground = (ProwlGround){prowl_zone_retain(zone), mesh_of(zone), margin_of(zone), fog->definition.cell_size};
    ground->near_walls = prowl_new_plane(&fog->terrain.extent);
    ground->slanted = prowl_new_plane(&fog->terrain.extent);
    ground->cliffs = prowl_new_plane(&fog->terrain.extent);
    if (!ground->near_walls || !ground->slanted || !ground->cliffs || !measure_floors(ground)) return false;
    if ((ground->piece_areas || ground->lowest != 0) && !prowl_terrain_add_heights(&fog->terrain)) return false;
    if (prowl_frame_dimensions(zone->frame) == 3) {
        fog->eye_height = zone->inset > 0 ? PROWL_EYE_HEIGHT_IN_RADII * zone->inset : 2 * ground->cell_size;
    }
    read_bounds(fog, bounds_of(fog, (ProwlPatch){0, 0, fog->definition.width, fog->definition.height}), true);
    if (ground->piece_areas) open_cliffs(fog);
    for (int32_t i = 0; i < zone->obstacles.count; i++) read_bounds(fog, zone->obstacles.items[i].bounds, false);
    fog->followed_revision = zone->revision;
    return true;
}

void prowl_ground_destroy(ProwlGround *ground) {
    if (!ground) return;
    prowl_zone_release(ground->zone);
    prowl_free(ground->piece_areas);
    prowl_free(ground->near_walls);
    prowl_free(ground->slanted);
    prowl_free(ground->cliffs);
    prowl_free(ground);
}
