// Bakes one tile, from whatever geometry reaches it.
#include "import/bake/bake.h"

// A tile just beyond the geometry's own has some of it in its border, and takes the list of the nearest one.
static bool gather_from(const ProwlLevel *level, ProwlTileJob *job) {
    const ProwlTileSettings *tile = &level->tile;
    int32_t column = job->ground.address.column - level->first_column, row = job->ground.address.row - level->first_row;
    int32_t own_column = (int32_t)prowl_clamp(column, 0, level->columns - 1);
    int32_t own_row = (int32_t)prowl_clamp(row, 0, level->rows - 1);
    if ((fabs((double)column - own_column) - 1) * tile->width > tile->border ||
        (fabs((double)row - own_row) - 1) * tile->depth > tile->border) {
        return true;
    }
    int32_t index = own_row * level->columns + own_column;
    int32_t start = index > 0 ? level->tile_ends.items[index - 1] : 0, end = level->tile_ends.items[index];
    int64_t total = (int64_t)job->is_floor.count + end - start;
    if (!prowl_array_reserve(&job->corners, 9 * total) || !prowl_array_reserve(&job->is_floor, total)) return false;
    float left = (float)(job->ground.address.column * tile->width),
          top = (float)(job->ground.address.row * tile->depth);
    for (int32_t i = start; i < end; i++) {
        const ProwlLevelTriangle *triangle = &level->triangles.items[level->members.items[i]];
        job->is_floor.items[job->is_floor.count++] = triangle->is_floor;
        for (int side = 0; side < 3; side++) {
            const float *point = level->points.items + 3 * triangle->corners[side];
            job->corners.items[job->corners.count++] = point[0] - left;
            job->corners.items[job->corners.count++] = point[1];
            job->corners.items[job->corners.count++] = point[2] - top;
        }
    }
    return true;
}

void prowl_tile_gather(const ProwlBake *bake, ProwlTileJob *job) {
    bool enough = gather_from(&bake->level, job);
    for (int32_t i = 0; i < bake->parts.count && enough; i++) enough = gather_from(&bake->parts.items[i].level, job);
    job->status = enough ? PROWL_OK : PROWL_OUT_OF_MEMORY;
}

// Added geometry may reach below or above the level. Gives the layer that is moved to 0.
static double fit_layers(ProwlTileJob *job, ProwlTileSettings *tile) {
    double low = 0, high = tile->layers;
    for (int32_t i = 1; i < job->corners.count; i += 3) {
        double layer = floorf(job->corners.items[i] / tile->cell_height);
        low = prowl_min(low, layer);
        high = prowl_max(high, layer + 2);
    }
    for (int32_t i = 1; low < 0 && i < job->corners.count; i += 3)
        job->corners.items[i] -= (float)low * tile->cell_height;
    tile->layers = (int)(high - low);
    return low;
}

static bool take_polygon(void *context, const ProwlDetailedPolygon *polygon) {
    return prowl_file_add_detailed((ProwlMeshFile *)context, polygon) == PROWL_OK;
}

static ProwlPoint to_world(const ProwlLevel *level, ProwlTileAddress address, double lowest, ProwlPoint cells) {
    // Recast's heights are the tops of cells, but for a float's rounding. Cell 1's middle is the level's lowest point.
    double layer = round(cells.y / level->tile.cell_height) - 1 + lowest;
    return (ProwlPoint){level->origin.x + (address.column * level->tile.width + cells.x) * level->options.cell_size,
                        level->origin.y + (address.row * level->tile.depth + cells.height) * level->options.cell_size,
                        level->origin.height + layer * level->options.cell_height};
}

void prowl_tile_bake(const ProwlBake *bake, ProwlTileJob *job) {
    PROWL_ASSERT(job->corners.count == 9 * job->is_floor.count);
    if (job->status != PROWL_OK) return;
    ProwlMeshFile mesh = {NULL}; // in the tile's cells
    ProwlTileSettings tile = bake->level.tile;
    double lowest = fit_layers(job, &tile);
    tile.triangle_count = job->is_floor.count;
    tile.corners = job->corners.items;
    tile.is_floor = job->is_floor.items;
    tile.take = take_polygon;
    tile.context = &mesh;
    tile.allocate = prowl_allocate;
    tile.release = prowl_free;
    job->status = bake->baker->bake_tile(&tile, &job->counts, &job->error);
    ProwlTileGround *ground = &job->ground;
    if (!prowl_array_copy(&ground->points, &mesh.soup.points) ||
        !prowl_array_copy(&ground->corners, &mesh.soup.corners) ||
        !prowl_array_copy(&ground->walls, &mesh.soup.walls)) {
        job->status = PROWL_OUT_OF_MEMORY;
    }
    for (int32_t i = 0; i < ground->points.count; i++) {
        ground->points.items[i] = to_world(&bake->level, ground->address, lowest, ground->points.items[i]);
    }
    prowl_soup_free(&mesh.soup);
    prowl_array_free(&job->corners);
    prowl_array_free(&job->is_floor);
}

ProwlStatus prowl_tile_outcome(const ProwlTileJob *job, ProwlError *error) {
    if (job->status == PROWL_OUT_OF_MEMORY) return prowl_out_of_memory(error);
    return job->status == PROWL_OK ? PROWL_OK : prowl_fail(error, job->status, "%s", job->error.message);
}

void prowl_tile_ground_free(ProwlTileGround *ground) {
    prowl_array_free(&ground->points);
    prowl_array_free(&ground->corners);
    prowl_array_free(&ground->walls);
}

void prowl_tile_job_free(ProwlTileJob *job) {
    prowl_array_free(&job->corners);
    prowl_array_free(&job->is_floor);
    prowl_tile_ground_free(&job->ground);
}
