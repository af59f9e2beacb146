#include "import/bake/level.h"

#include "base/angle.h"
#include "base/point.h"
#include "geometry/face.h"
#include "import/mesh/reader.h"

// A float holds 65,536 cells to 1/128 of a cell, so moving a point to a tile's corner is exact.
enum { MOST_SIDE = 1 << 16, CELL_PARTS = 128, MOST_CELLS = 1 << 26, MOST_MEMBERS = 1 << 26 };

// Recast needs three cells besides the radius to make neighbouring tiles agree.
enum { BORDER = 3 };

// The grid starts half a cell below the level. Ground is put at the middle of the cell that it lies in, which is a
// whole number of cells above the level's lowest point: half a cell off at most, and exact for a floor at such a
// height.
#define GRID_DROP 0.5

// So that 0.6 / 0.2 is three cells, and neither a little more nor a little less.
#define ROUNDING 1e-6

ProwlBakeOptions prowl_bake_defaults(void) {
    return (ProwlBakeOptions){-1, -1, -1, 0.78539816339744831, -1, -1, 128, 1, PROWL_COUNTERCLOCKWISE};
}

// Recast takes ground that rises by more than a step over two cells for a ledge, so a low step needs fine cells.
static double default_cell_size(const ProwlBakeOptions *options) {
    double radius = options->radius > 0 ? options->radius : options->height / 4;
    double step = floor(options->step / options->cell_height + ROUNDING) * options->cell_height;
    ProwlVector slope = prowl_direction(prowl_clamp(options->slope, 0, 2));
    int parts = 2;
    while (parts < 6 && 2 * radius / parts * slope.y > step * slope.x * (1 + ROUNDING)) parts++;
    return radius / parts;
}

static ProwlStatus settle_options(ProwlLevel *level, ProwlError *error) {
    ProwlBakeOptions *options = &level->options;
    if (options->height < 0) options->height = options->radius > 0 ? 4 * options->radius : 2;
    if (options->radius < 0) options->radius = options->height / 4;
    if (options->step < 0) options->step = options->height / 4;
    if (options->cell_height < 0) options->cell_height = options->height / 20;
    if (options->cell_size < 0) options->cell_size = default_cell_size(options);

    double radius = ceil(options->radius / options->cell_size - ROUNDING);
    double height = ceil(options->height / options->cell_height - ROUNDING);
    double shape = options->cell_height / options->cell_size;
    const char *fault = NULL;
    if (!(shape >= 1e-3 && shape <= 1e3)) fault = "'cell_size' and 'cell_height' must be within 1000 times each other";
    if (!(radius <= PROWL_MOST_RADIUS)) fault = "'radius' may be 100 cells at most; raise 'cell_size'";
    if (!(height <= PROWL_MOST_HEIGHT)) fault = "'height' may be 250 cells at most; raise 'cell_height'";
    if (!(height >= 2)) fault = "'height' must be 2 cells at least; lower 'cell_height'";
    if (!(options->step < options->height)) fault = "'step' must be less than 'height'";
    if (!(options->slope >= 0 && options->slope <= 1.5707964)) {
        fault = "'slope' must be from 0 to pi / 2; it is in radians, so write math.rad(45)";
    }
    if (options->tile_size < PROWL_LEAST_TILE_SIZE || options->tile_size > PROWL_MOST_TILE_SIZE) {
        fault = "'tile_size' must be from 16 to 1024";
    }
    if (prowl_frame_dimensions(level->frame) != 3) fault = "a level's points must have three coordinates";
    if (fault) return prowl_fail(error, PROWL_BAD_ARGUMENT, "%s", fault);
    level->tile = (ProwlTileSettings){.border = (int)radius + BORDER,
                                      .cell_height = (float)shape,
                                      .radius = (int)radius,
                                      .height = (int)height,
                                      .step = (int)(options->step / options->cell_height + ROUNDING)};
    return PROWL_OK;
}

static ProwlStatus measure(ProwlLevel *level, const ProwlSoup *soup, ProwlError *error) {
    ProwlBounds ground = prowl_empty_bounds();
    double low = INFINITY, high = -INFINITY;
    for (int32_t face = 0; face < soup->faces.count; face++) {
        for (int32_t corner = prowl_face_start(soup, face); corner < soup->faces.items[face].end; corner++) {
            int32_t index = soup->corners.items[corner];
            if (index < 0 || index >= soup->points.count) {
                return prowl_fail(error, PROWL_BAD_DATA, "face %d uses vertex %.0f, but there are %d vertices",
                                  (int)face + 1, index + 1.0, (int)soup->points.count);
            }
            ProwlPoint point = soup->points.items[index];
            if (!isfinite(point.x + point.y + point.height)) {
                return prowl_fail(error, PROWL_BAD_DATA, "vertex %d is not finite", (int)index + 1);
            }
            prowl_bounds_include(&ground, prowl_ground(point));
            low = prowl_min(low, point.height);
            high = prowl_max(high, point.height);
        }
    }
    if (low > high) return prowl_fail(error, PROWL_BAD_DATA, "the level has no faces");
    level->origin = prowl_lift(ground.min, low);
    level->size = prowl_lift(prowl_subtract(ground.max, ground.min), high - low);
    return PROWL_OK;
}

// Tiles are as nearly equal as they can be, so that none is a sliver.
static ProwlStatus lay_tiles(ProwlLevel *level, ProwlError *error) {
    const ProwlBakeOptions *options = &level->options;
    double width = floor(level->size.x / options->cell_size) + 1, depth = floor(level->size.y / options->cell_size) + 1;
    double layers = floor(level->size.height / options->cell_height) + 3;
    bool too_wide = width > MOST_SIDE || depth > MOST_SIDE || width * depth > MOST_CELLS;
    if (too_wide || layers > PROWL_MOST_LAYERS) {
        return prowl_fail(error, PROWL_BAD_DATA,
                          "the level is %.6g by %.6g cells and %.6g high, past the limit of %d cells, %d a side and %d "
                          "high. If it is not in the agent's units, pass 'scale'; otherwise raise '%s'",
                          width, depth, layers, MOST_CELLS, MOST_SIDE, PROWL_MOST_LAYERS,
                          too_wide ? "cell_size" : "cell_height");
    }
    level->columns = (int32_t)ceil(width / options->tile_size);
    level->rows = (int32_t)ceil(depth / options->tile_size);
    level->tile.width = (int)ceil(width / level->columns);
    level->tile.depth = (int)ceil(depth / level->rows);
    level->tile.layers = (int)layers;
    return PROWL_OK;
}

// A point that no face uses may lie anywhere.
static float to_cells(double offset, double cell_size) {
    return (float)(round(prowl_clamp(offset / cell_size, -MOST_SIDE, MOST_SIDE) * CELL_PARTS) / CELL_PARTS);
}

static bool convert_points(ProwlLevel *level, const ProwlSoup *soup) {
    if (!prowl_array_resize(&level->points, (int64_t)soup->points.count * 3)) return false;
    for (int32_t i = 0; i < soup->points.count; i++) {
        ProwlPoint point = soup->points.items[i];
        double layer = prowl_clamp((point.height - level->origin.height) / level->options.cell_height,
                                   -PROWL_MOST_LAYERS, PROWL_MOST_LAYERS);
        level->points.items[3 * i] = to_cells(point.x - level->origin.x, level->options.cell_size);
        level->points.items[3 * i + 1] = (float)((layer + GRID_DROP) * level->tile.cell_height);
        level->points.items[3 * i + 2] = to_cells(point.y - level->origin.y, level->options.cell_size);
    }
    return true;
}

typedef struct {
    ProwlLevel *level;
    const ProwlSoup *soup;
    double least_cosine;
} Sorter;

static bool add_triangle(const Sorter *sorter, const int32_t corners[3]) {
    ProwlLevel *level = sorter->level;
    ProwlLevelTriangle triangle = {{corners[0], corners[1], corners[2]}};
    ProwlPoint normal = prowl_face_normal(sorter->soup->points.items, triangle.corners, 3);
    double area = prowl_point_length(normal), least = sorter->least_cosine * area;
    if (area == 0) return true;
    // With y up the core's axes are a mirror image of the user's.
    bool reversed = (level->frame == PROWL_FRAME_Y_UP) != (level->options.winding == PROWL_CLOCKWISE);
    double up = level->options.winding == PROWL_EITHER_WINDING ? fabs(normal.height)
                : reversed                                     ? -normal.height
                                                               : normal.height;
    triangle.is_floor = up >= least;
    if (triangle.is_floor) level->floor_area += area / 2;
    if (-up >= least) level->ceiling_area += area / 2;
    if (fabs(normal.y) >= least) level->turned_area += area / 2;
    return prowl_array_push(&level->triangles, triangle);
}

static bool cut_faces(ProwlLevel *level, const ProwlSoup *soup) {
    Sorter sorter = {level, soup, prowl_max(prowl_direction(level->options.slope).x - ROUNDING, ROUNDING)};
    ProwlFaceCutter cutter = {0};
    bool enough = true;
    for (int32_t face = 0; face < soup->faces.count && enough; face++) {
        int32_t start = prowl_face_start(soup, face);
        enough = prowl_cut_face_in_space(&cutter, soup->points.items, soup->corners.items + start,
                                         soup->faces.items[face].end - start);
        for (int32_t i = 0; i < cutter.triangles.count && enough; i += 3)
            enough = add_triangle(&sorter, cutter.triangles.items + i);
    }
    prowl_face_cutter_free(&cutter);
    return enough;
}

typedef struct {
    int32_t first, last;
} Range;

// The tiles along one axis, 0 or 2, that a triangle's bounds reach with their borders.
static Range tiles_reached(const ProwlLevel *level, const ProwlLevelTriangle *triangle, int axis) {
    double low = INFINITY, high = -INFINITY;
    for (int i = 0; i < 3; i++) {
        low = prowl_min(low, level->points.items[3 * triangle->corners[i] + axis]);
        high = prowl_max(high, level->points.items[3 * triangle->corners[i] + axis]);
    }
    int size = axis ? level->tile.depth : level->tile.width, last = (axis ? level->rows : level->columns) - 1;
    int first = axis ? level->first_row : level->first_column;
    return (Range){(int32_t)prowl_clamp((low - level->tile.border) / size - first, 0, last),
                   (int32_t)prowl_clamp((high + level->tile.border) / size - first, 0, last)};
}

// Moves each tile's end on by its triangles, and lists them once `members` has room. False past the limit.
static bool deal_triangles(ProwlLevel *level) {
    int64_t total = 0;
    for (int32_t i = 0; i < level->triangles.count; i++) {
        Range columns = tiles_reached(level, &level->triangles.items[i], 0);
        Range rows = tiles_reached(level, &level->triangles.items[i], 2);
        total += (int64_t)(columns.last - columns.first + 1) * (rows.last - rows.first + 1);
        if (total > MOST_MEMBERS) return false;
        for (int32_t row = rows.first; row <= rows.last; row++) {
            for (int32_t column = columns.first; column <= columns.last; column++) {
                int32_t at = level->tile_ends.items[row * level->columns + column]++;
                if (level->members.items) level->members.items[at] = i;
            }
        }
    }
    return true;
}

static ProwlStatus sort_into_tiles(ProwlLevel *level, ProwlError *error) {
    int32_t tiles = level->columns * level->rows, total = 0;
    if (!prowl_array_resize(&level->tile_ends, tiles)) return prowl_out_of_memory(error);
    int32_t *ends = level->tile_ends.items;
    for (int32_t tile = 0; tile < tiles; tile++) ends[tile] = 0;
    if (!deal_triangles(level)) {
        return prowl_fail(error, PROWL_BAD_DATA,
                          "the tiles hold more than the limit of %d triangles; raise 'tile_size'", MOST_MEMBERS);
    }
    for (int32_t tile = 0; tile < tiles; tile++) {
        total += ends[tile];
        ends[tile] = total - ends[tile];
    }
    if (!prowl_array_resize(&level->members, total)) return prowl_out_of_memory(error);
    deal_triangles(level);
    for (int32_t tile = 0, at = 0; tile < tiles; at = ends[tile++]) {
        while (at < ends[tile] && !level->triangles.items[level->members.items[at]].is_floor) at++;
        if (at < ends[tile] && !prowl_array_push(&level->work, tile)) return prowl_out_of_memory(error);
    }
    return PROWL_OK;
}

ProwlStatus prowl_level_plan(ProwlLevel *level, const ProwlSoup *soup, ProwlFrame frame,
                             const ProwlBakeOptions *options, ProwlError *error) {
    *level = (ProwlLevel){.options = *options, .frame = frame};
    ProwlStatus status = settle_options(level, error);
    if (status == PROWL_OK) status = measure(level, soup, error);
    if (status == PROWL_OK) status = lay_tiles(level, error);
    if (status != PROWL_OK) return status;
    if (!convert_points(level, soup) || !cut_faces(level, soup)) return prowl_out_of_memory(error);
    return sort_into_tiles(level, error);
}

ProwlStatus prowl_level_plan_part(ProwlLevel *part, const ProwlLevel *level, const ProwlSoup *soup, ProwlError *error) {
    *part = (ProwlLevel){.options = level->options, .frame = level->frame, .tile = level->tile};
    ProwlStatus status = measure(part, soup, error);
    if (status != PROWL_OK) return status;
    double cell_size = level->options.cell_size, cell_height = level->options.cell_height,
           reach = level->tile.border + 1;
    double left = (part->origin.x - level->origin.x) / cell_size - reach, width = part->size.x / cell_size + 2 * reach;
    double top = (part->origin.y - level->origin.y) / cell_size - reach, depth = part->size.y / cell_size + 2 * reach;
    double low = (part->origin.height - level->origin.height) / cell_height,
           high = low + part->size.height / cell_height;
    double spare = (PROWL_MOST_LAYERS - level->tile.layers) / 2.0 - 2; // below the level, and above it
    if (prowl_min(left, top) < -MOST_SIDE || prowl_max(left + width, top + depth) > MOST_SIDE ||
        width * depth > MOST_CELLS || -low > prowl_max(spare, 0) || high > level->tile.layers + spare) {
        return prowl_fail(error, PROWL_BAD_DATA,
                          "the geometry is too large, or too far from the level; check 'scale' and 'offset'");
    }
    part->origin = level->origin;
    part->first_column = (int32_t)floor(left / level->tile.width);
    part->first_row = (int32_t)floor(top / level->tile.depth);
    part->columns = (int32_t)floor((left + width) / level->tile.width) - part->first_column + 1;
    part->rows = (int32_t)floor((top + depth) / level->tile.depth) - part->first_row + 1;
    if (!convert_points(part, soup) || !cut_faces(part, soup)) return prowl_out_of_memory(error);
    return sort_into_tiles(part, error);
}

void prowl_level_free(ProwlLevel *level) {
    prowl_array_free(&level->points);
    prowl_array_free(&level->triangles);
    prowl_array_free(&level->tile_ends);
    prowl_array_free(&level->members);
    prowl_array_free(&level->work);
}
