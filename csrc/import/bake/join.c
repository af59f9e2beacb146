// Joins baked tiles. Recast drops small islands, but not those at a tile's border, which might go on in the next tile.
#include "import/bake/bake.h"

ProwlStatus prowl_joined_add(ProwlJoinedTiles *joined, const ProwlTileGround *ground, ProwlError *error) {
    ProwlSoup *soup = &joined->soup;
    int32_t points = soup->points.count, corners = soup->corners.count;
    if (points + ground->points.count > PROWL_MAX_FILE_POINTS ||
        corners + ground->corners.count > PROWL_MAX_FILE_CORNERS) {
        return prowl_fail(error, PROWL_BAD_DATA, "the zone would be past the limit of %d triangles; raise 'cell_size'",
                          PROWL_MAX_TRIANGLES);
    }
    bool enough = true;
    for (int32_t i = 0; enough && i < ground->points.count; i++)
        enough = prowl_array_push(&soup->points, ground->points.items[i]);
    for (int32_t i = 0; enough && i < ground->walls.count; i++)
        enough = prowl_array_push(&soup->walls, corners + ground->walls.items[i]);
    for (int32_t i = 0; enough && i < ground->corners.count; i++) {
        enough = prowl_array_push(&soup->corners, points + ground->corners.items[i]) &&
                 (i % 3 < 2 || prowl_array_push(&soup->faces, (ProwlFace){soup->corners.count}));
    }
    return enough ? PROWL_OK : prowl_out_of_memory(error);
}

// Tiles estimate the height of their shared border apart. Any other floor there is a whole agent away.
double prowl_bake_seam_step(const ProwlBake *bake) {
    const ProwlBakeOptions *options = &bake->level.options;
    return prowl_max(options->step + 2 * options->cell_height, options->height / 2);
}

ProwlStatus prowl_joined_build(const ProwlBake *bake, ProwlJoinedTiles *joined, ProwlError *error) {
    if (joined->soup.faces.count == 0) return PROWL_OK;
    ProwlZoneDefinition definition = bake->zones.defaults();
    definition.weld = bake->level.options.cell_size / 1024;
    definition.step = prowl_bake_seam_step(bake);
    ProwlRepairs repairs;
    ProwlMesh built, *mesh = &joined->mesh;
    ProwlStatus status = prowl_mesh_build(&built, &joined->soup, &definition, &repairs, error);
    if (status != PROWL_OK) return status;
    *mesh = built;
    joined->areas = (double *)prowl_allocate_zeroed((size_t)mesh->component_count, sizeof(double));
    joined->numbers = (int32_t *)prowl_allocate_zeroed((size_t)mesh->vertices.count, sizeof(int32_t));
    if (!joined->areas || !joined->numbers) return prowl_out_of_memory(error);
    for (int32_t i = 0; i < mesh->triangles.count; i++)
        joined->areas[mesh->triangles.items[i].component] += prowl_triangle_area(mesh, i);
    return PROWL_OK;
}

// Every corner keeps its own height, and every wall is named, so the triangles are joined as they were.
// `numbers` holds one more than each vertex's place in the soup, or 0.
static bool copy_triangle(const ProwlMesh *mesh, int32_t triangle, int32_t *numbers, ProwlBakedGround *ground) {
    ProwlSoup *soup = &ground->soup;
    for (ProwlEdge edge = prowl_edge(triangle, 0); edge < prowl_edge(triangle, 3); edge++) {
        int32_t vertex = prowl_edge_vertex(mesh, edge);
        if (numbers[vertex] == 0) {
            if (!prowl_array_push(&soup->points, prowl_lift(mesh->vertices.items[vertex], 0))) return false;
            numbers[vertex] = soup->points.count;
        }
        if ((prowl_twin(mesh, edge) == PROWL_NONE && !prowl_array_push(&soup->walls, soup->corners.count)) ||
            !prowl_array_push(&ground->heights, prowl_edge_point(mesh, edge).height) ||
            !prowl_array_push(&soup->corners, numbers[vertex] - 1)) {
            return false;
        }
    }
    return prowl_array_push(&soup->faces, (ProwlFace){soup->corners.count});
}

bool prowl_joined_copy(const ProwlBake *bake, ProwlJoinedTiles *joined, const ProwlIndices *triangles,
                       ProwlBakedGround *ground) {
    const ProwlMesh *mesh = &joined->mesh;
    double cell_size = bake->level.options.cell_size;
    double least_area = (PROWL_SMALLEST_ISLAND - 0.25) * cell_size * cell_size; // areas are in halves of a cell
    for (int32_t i = 0; i < (triangles ? triangles->count : mesh->triangles.count); i++) {
        int32_t triangle = triangles ? triangles->items[i] : i;
        if (joined->areas[mesh->triangles.items[triangle].component] < least_area) continue;
        if (!copy_triangle(mesh, triangle, joined->numbers, ground)) return false;
    }
    for (int32_t i = 0; triangles && i < 3 * triangles->count; i++) {
        joined->numbers[mesh->triangles.items[triangles->items[i / 3]].vertex[i % 3]] = 0;
    }
    return true;
}

void prowl_joined_free(ProwlJoinedTiles *joined) {
    prowl_soup_free(&joined->soup);
    prowl_mesh_free(&joined->mesh);
    prowl_free(joined->areas);
    prowl_free(joined->numbers);
}

ProwlStatus prowl_baked_zone(const ProwlBake *bake, const ProwlBakedGround *ground, ProwlZone **zone,
                             ProwlError *error) {
    const ProwlLevel *level = &bake->level;
    ProwlZoneDefinition definition = bake->zones.defaults();
    definition.frame = level->frame;
    definition.inset = level->options.radius;
    definition.climb = level->options.step + 2 * level->options.cell_height;
    // The radius is rounded up to cells, a ledge loses up to two more, and outlines are simplified by up to 1.3.
    definition.margin = (level->tile.radius + 3.3) * level->options.cell_size;
    definition.exact = true;
    definition.corner_heights = ground->heights.items;
    return bake->zones.create(&ground->soup, &definition, zone, error);
}

void prowl_baked_ground_free(ProwlBakedGround *ground) {
    prowl_soup_free(&ground->soup);
    prowl_array_free(&ground->heights);
}
