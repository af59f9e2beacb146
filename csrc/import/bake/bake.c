// Bakes a level's tiles, a batch at a time, and joins them in order, so that threads never change the result.
#include "base/threads.h"
#include "import/bake/level.h"
#include "import/mesh/reader.h"

enum { MOST_ROUNDS = 16 };

typedef struct {
    int32_t tile;
    ProwlMeshFile mesh; // in the tile's cells
    ProwlTileCounts counts;
    ProwlStatus status;
    ProwlError error;
} TileResult;

struct ProwlBake {
    const ProwlBaker *baker;
    ProwlLevel level;
    ProwlPool *pool;
    TileResult *batch;
    int32_t done;
    ProwlTileCounts counts;
    ProwlSoup faces;  // the level as it was given, for the zone's occluders
    ProwlSoup ground; // of the tiles so far
    ProwlSoup kept;   // the same, joined and without its scraps
    double *heights;  // of its corners
};

static bool take_polygon(void *context, const ProwlDetailedPolygon *polygon) {
    return prowl_file_add_detailed((ProwlMeshFile *)context, polygon) == PROWL_OK;
}

// In cells.
static ProwlVector tile_corner(const ProwlLevel *level, int32_t tile) {
    int32_t column = tile % level->columns, row = tile / level->columns;
    return (ProwlVector){(double)column * level->tile.width, (double)row * level->tile.depth};
}

static void gather(const ProwlLevel *level, int32_t tile, const int32_t *members, int32_t count, float *corners,
                   uint8_t *is_floor) {
    ProwlVector corner = tile_corner(level, tile);
    for (int32_t i = 0; i < count; i++) {
        const ProwlLevelTriangle *triangle = &level->triangles.items[members[i]];
        is_floor[i] = triangle->is_floor;
        for (int side = 0; side < 3; side++) {
            const float *point = level->points.items + 3 * triangle->corners[side];
            *corners++ = point[0] - (float)corner.x;
            *corners++ = point[1];
            *corners++ = point[2] - (float)corner.y;
        }
    }
}

static void bake_tiles(void *context, int32_t first, int32_t last, int thread) {
    (void)thread;
    const ProwlBake *bake = (const ProwlBake *)context;
    const ProwlLevel *level = &bake->level;
    for (TileResult *result = bake->batch + first; result < bake->batch + last; result++) {
        int32_t start = result->tile > 0 ? level->tile_ends.items[result->tile - 1] : 0;
        ProwlTile tile = level->tile;
        tile.triangle_count = level->tile_ends.items[result->tile] - start;
        float *corners = (float *)prowl_allocate((size_t)tile.triangle_count, 9 * sizeof *corners);
        uint8_t *is_floor = (uint8_t *)prowl_allocate((size_t)tile.triangle_count, 1);
        result->status = PROWL_OUT_OF_MEMORY;
        if (corners && is_floor) {
            gather(level, result->tile, level->members.items + start, tile.triangle_count, corners, is_floor);
            tile.corners = corners;
            tile.is_floor = is_floor;
            tile.take = take_polygon;
            tile.context = &result->mesh;
            result->status = bake->baker->bake_tile(&tile, &result->counts, &result->error);
        }
        prowl_free(corners);
        prowl_free(is_floor);
    }
}

static ProwlPoint to_world(const ProwlLevel *level, ProwlVector corner, ProwlPoint cells) {
    // Recast's heights are the tops of cells, but for a float's rounding. Cell 1's middle is the level's lowest point.
    double layer = round(cells.y / level->tile.cell_height) - 1;
    return (ProwlPoint){level->origin.x + (corner.x + cells.x) * level->options.cell_size,
                        level->origin.y + (corner.y + cells.height) * level->options.cell_size,
                        level->origin.height + layer * level->options.cell_height};
}

// A failure adds nothing.
static ProwlStatus join_tile(ProwlBake *bake, const TileResult *result, ProwlError *error) {
    if (result->status == PROWL_OUT_OF_MEMORY) return prowl_out_of_memory(error);
    if (result->status != PROWL_OK) return prowl_fail(error, result->status, "%s", result->error.message);
    ProwlSoup *ground = &bake->ground;
    const ProwlSoup *tile = &result->mesh.soup;
    int32_t points = ground->points.count, corners = ground->corners.count;
    if (points + tile->points.count > PROWL_MAX_FILE_POINTS || corners + tile->corners.count > PROWL_MAX_FILE_CORNERS) {
        return prowl_fail(error, PROWL_BAD_DATA, "the zone would be past the limit of %d triangles; raise 'cell_size'",
                          PROWL_MAX_TRIANGLES);
    }
    if (!prowl_array_reserve(&ground->points, points + tile->points.count) ||
        !prowl_array_reserve(&ground->corners, corners + tile->corners.count) ||
        !prowl_array_reserve(&ground->faces, ground->faces.count + tile->faces.count) ||
        !prowl_array_reserve(&ground->walls, ground->walls.count + tile->walls.count)) {
        return prowl_out_of_memory(error);
    }
    ProwlVector corner = tile_corner(&bake->level, result->tile);
    for (int32_t i = 0; i < tile->points.count; i++) {
        ground->points.items[ground->points.count++] = to_world(&bake->level, corner, tile->points.items[i]);
    }
    for (int32_t i = 0; i < tile->corners.count; i++) {
        ground->corners.items[ground->corners.count++] = points + tile->corners.items[i];
    }
    for (int32_t i = 0; i < tile->faces.count; i++) {
        ground->faces.items[ground->faces.count++] = (ProwlFace){corners + tile->faces.items[i].end};
    }
    for (int32_t i = 0; i < tile->walls.count; i++)
        ground->walls.items[ground->walls.count++] = corners + tile->walls.items[i];
    bake->counts.with_headroom += result->counts.with_headroom;
    bake->counts.after_shrinking += result->counts.after_shrinking;
    bake->done++;
    return PROWL_OK;
}

ProwlStatus prowl_bake_step(ProwlBake *bake, int32_t rounds, ProwlError *error) {
    int32_t count = (int32_t)prowl_clamp(rounds, 1, MOST_ROUNDS) * prowl_pool_size(bake->pool);
    if (count > bake->level.work.count - bake->done) count = bake->level.work.count - bake->done;
    for (int32_t i = 0; i < count; i++) bake->batch[i] = (TileResult){.tile = bake->level.work.items[bake->done + i]};
    prowl_pool_run(bake->pool, count, 1, bake_tiles, bake);
    ProwlStatus status = PROWL_OK;
    for (int32_t i = 0; i < count; i++) {
        if (status == PROWL_OK) status = join_tile(bake, &bake->batch[i], error);
        prowl_soup_free(&bake->batch[i].mesh.soup);
    }
    return status;
}

static ProwlStatus explain_emptiness(const ProwlBake *bake, ProwlError *error) {
#define EXPLAIN(...) prowl_fail(error, PROWL_BAD_DATA, "nothing is walkable: " __VA_ARGS__)
    const ProwlLevel *level = &bake->level;
    const ProwlBakeOptions *options = &level->options;
    double largest = prowl_max(prowl_max(level->size.x, level->size.y), level->size.height);
    if (largest < options->height) {
        return EXPLAIN("the whole level is %.3g across, and the agent is %.3g high. Is the scale right? Pass 'scale', "
                       "or give 'radius' and 'height' in the level's units",
                       largest, options->height);
    }
    if (level->ceiling_area > 2 * level->floor_area && level->ceiling_area >= level->turned_area / 4) {
        return EXPLAIN("the flat faces point down. Is the winding reversed? Pass winding = \"%s\"",
                       options->winding == PROWL_CLOCKWISE ? "counterclockwise" : "clockwise");
    }
    if (level->turned_area > 4 * level->floor_area) {
        bool y_up = level->frame == PROWL_FRAME_Y_UP;
        return EXPLAIN("with %s up the level stands on edge. Is the up axis right? Pass up = \"%s\"", y_up ? "y" : "z",
                       y_up ? "z" : "y");
    }
    if (level->floor_area == 0) return EXPLAIN("no face is as flat as the 'slope' of %.3g radians", options->slope);
    if (bake->counts.with_headroom == 0) {
        return EXPLAIN("no floor is 3 cells wide with a 'height' of %.3g free above it. Lower 'height' or 'cell_size', "
                       "or check the level's scale",
                       options->height);
    }
    if (bake->counts.after_shrinking == 0) {
        return EXPLAIN("no floor is wide enough for a 'radius' of %.3g. Lower it, or check the level's scale",
                       options->radius);
    }
    return EXPLAIN("a 'radius' of %.3g leaves only scraps of under 64 cells. Lower it or 'cell_size', or check the "
                   "level's scale",
                   options->radius);
#undef EXPLAIN
}

// Every corner keeps its own height, and every wall is named, so the triangles are joined as they were.
static bool copy_triangle(const ProwlMesh *mesh, int32_t triangle, ProwlSoup *soup, double *heights) {
    for (ProwlEdge edge = prowl_edge(triangle, 0); edge < prowl_edge(triangle, 3); edge++) {
        heights[soup->corners.count] = prowl_edge_point(mesh, edge).height;
        if (prowl_twin(mesh, edge) == PROWL_NONE && !prowl_array_push(&soup->walls, soup->corners.count)) return false;
        if (!prowl_array_push(&soup->corners, prowl_edge_vertex(mesh, edge))) return false;
    }
    return prowl_array_push(&soup->faces, (ProwlFace){soup->corners.count});
}

// Recast drops small islands, but not those at a tile's border, which might go on in the next tile.
static bool copy_without_scraps(const ProwlMesh *mesh, double least_area, ProwlSoup *soup, double *heights) {
    double *areas = (double *)prowl_allocate_zeroed((size_t)mesh->piece_count, sizeof *areas);
    bool enough = areas && prowl_array_resize(&soup->points, mesh->vertices.count);
    for (int32_t i = 0; enough && i < mesh->vertices.count; i++)
        soup->points.items[i] = prowl_lift(mesh->vertices.items[i], 0);
    for (int32_t i = 0; enough && i < mesh->triangles.count; i++)
        areas[mesh->triangles.items[i].piece] += prowl_triangle_area(mesh, i);
    for (int32_t i = 0; enough && i < mesh->triangles.count; i++) {
        if (areas[mesh->triangles.items[i].piece] >= least_area) enough = copy_triangle(mesh, i, soup, heights);
    }
    prowl_free(areas);
    return enough;
}

static ProwlStatus keep_ground(ProwlBake *bake, const ProwlMesh *mesh, ProwlError *error) {
    prowl_soup_free(&bake->kept);
    prowl_free(bake->heights);
    bake->heights = (double *)prowl_allocate((size_t)mesh->triangles.count * 3, sizeof *bake->heights);
    double cell_size = bake->level.options.cell_size;
    double least_area = (PROWL_SMALLEST_ISLAND - 0.25) * cell_size * cell_size; // areas are in halves
    if (!bake->heights || !copy_without_scraps(mesh, least_area, &bake->kept, bake->heights)) {
        return prowl_out_of_memory(error);
    }
    return bake->kept.faces.count > 0 ? PROWL_OK : explain_emptiness(bake, error);
}

ProwlStatus prowl_bake_ground(ProwlBake *bake, const ProwlSoup **ground, ProwlZoneDefinition *definition,
                              ProwlError *error) {
    while (bake->done < bake->level.work.count) {
        ProwlStatus status = prowl_bake_step(bake, MOST_ROUNDS, error);
        if (status != PROWL_OK) return status;
    }
    if (bake->ground.faces.count == 0) return explain_emptiness(bake, error);
    const ProwlBakeOptions *options = &bake->level.options;
    ProwlZoneDefinition joining = *definition;
    joining.weld = options->cell_size / 1024;
    // Tiles estimate the height of their shared border apart. Any other floor there is a whole agent away.
    joining.step = prowl_max(options->step + 2 * options->cell_height, options->height / 2);
    ProwlMesh joined;
    ProwlRepairs repairs;
    ProwlStatus status = prowl_mesh_build(&joined, &bake->ground, &joining, &repairs, error);
    if (status != PROWL_OK) return status;
    status = keep_ground(bake, &joined, error);
    prowl_mesh_free(&joined);
    *ground = &bake->kept;
    definition->frame = bake->level.frame;
    definition->inset = options->radius;
    definition->climb = joining.step;
    // The radius is rounded up to cells, a ledge loses one more, and outlines are simplified by up to 1.3.
    definition->margin = (bake->level.tile.radius + 3.3) * options->cell_size;
    definition->exact = true;
    definition->corner_heights = bake->heights;
    return status;
}

const ProwlBakeOptions *prowl_bake_options(const ProwlBake *bake) { return &bake->level.options; }

const ProwlSoup *prowl_bake_level(const ProwlBake *bake) { return &bake->faces; }

void prowl_bake_progress(const ProwlBake *bake, int32_t *done, int32_t *total) {
    *done = bake->done;
    *total = bake->level.work.count;
}

static ProwlStatus equip(ProwlBake *bake, ProwlError *error) {
    double wanted = prowl_min(bake->level.options.threads, bake->level.work.count);
    int threads = (int)prowl_clamp(wanted, 1, PROWL_MAX_THREADS);
    if (threads > 1) bake->pool = prowl_pool_create(threads);
    bake->batch = (TileResult *)prowl_allocate((size_t)threads * MOST_ROUNDS, sizeof *bake->batch);
    return bake->batch && (bake->pool || threads == 1) ? PROWL_OK : prowl_out_of_memory(error);
}

ProwlStatus prowl_bake_start(const ProwlBaker *baker, const ProwlSoup *level, ProwlFrame frame,
                             const ProwlBakeOptions *options, ProwlBake **bake, ProwlError *error) {
    *bake = NULL;
    if (baker->version != PROWL_BAKER_VERSION) {
        return prowl_fail(error, PROWL_BAD_DATA, "prowl_bake is from another version of Prowl; build it again");
    }
    ProwlBake *started = (ProwlBake *)prowl_allocate_zeroed(1, sizeof *started);
    if (!started) return prowl_out_of_memory(error);
    started->baker = baker;
    ProwlStatus status = prowl_level_plan(&started->level, level, frame, options, error);
    ProwlSoup *faces = &started->faces;
    if (status == PROWL_OK &&
        !(prowl_array_copy(&faces->points, &level->points) && prowl_array_copy(&faces->corners, &level->corners) &&
          prowl_array_copy(&faces->faces, &level->faces))) {
        status = prowl_out_of_memory(error);
    }
    if (status == PROWL_OK) status = equip(started, error);
    if (status == PROWL_OK) {
        *bake = started;
    } else {
        prowl_bake_free(started);
    }
    return status;
}

void prowl_bake_free(ProwlBake *bake) {
    if (!bake) return;
    if (bake->pool) prowl_pool_destroy(bake->pool);
    prowl_level_free(&bake->level);
    prowl_soup_free(&bake->faces);
    prowl_soup_free(&bake->ground);
    prowl_soup_free(&bake->kept);
    prowl_free(bake->heights);
    prowl_free(bake->batch);
    prowl_free(bake);
}
