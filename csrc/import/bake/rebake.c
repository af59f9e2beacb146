// Geometry that comes and goes. The tiles that it reaches are baked again, on a worker, and then take the place of the
// zone's own. The worker reads only its jobs and the bake's settings and grounds, which nothing changes meanwhile.
#include "import/bake/bake.h"

#include <stdlib.h>

typedef struct {
    ProwlTileJob job;
    ProwlIndices triangles; // of the joined mesh
    ProwlBakedGround ground;
} RebakedTile;

struct ProwlRebake {
    const ProwlBake *bake;
    PROWL_ARRAY(RebakedTile) tiles; // in tile order
    int32_t dirty_count;            // how many of the bake's dirty tiles it covers
    ProwlStatus status;
    ProwlError error;
};

// Where a tile's ground is in the list, or belongs.
static int32_t place_of(const ProwlTileGrounds *grounds, ProwlTileAddress address) {
    int32_t low = 0;
    for (int32_t high = grounds->count; low < high;) {
        int32_t middle = low + (high - low) / 2;
        if (prowl_tile_order(grounds->items[middle].address) < prowl_tile_order(address)) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

static bool is_at(const ProwlTileGrounds *grounds, int32_t place, ProwlTileAddress address) {
    return place < grounds->count && prowl_tile_order(grounds->items[place].address) == prowl_tile_order(address);
}

static int compare_addresses(const void *a, const void *b) {
    int64_t first = prowl_tile_order(*(const ProwlTileAddress *)a),
            second = prowl_tile_order(*(const ProwlTileAddress *)b);
    return (first > second) - (first < second);
}

static int compare_with_tile(const void *address, const void *tile) {
    return compare_addresses(address, &((const RebakedTile *)tile)->job.ground.address);
}

static RebakedTile *find_tile(const ProwlRebake *rebake, ProwlTileAddress address) {
    return (RebakedTile *)bsearch(&address, rebake->tiles.items, (size_t)rebake->tiles.count, sizeof(RebakedTile),
                                  compare_with_tile);
}

// The tiles round the new ones are joined too, to tell which islands go on beyond them.
static ProwlStatus join_with_neighbours(ProwlRebake *rebake, ProwlJoinedTiles *joined) {
    const ProwlTileGrounds *grounds = &rebake->bake->grounds;
    bool *is_added = (bool *)prowl_allocate_zeroed((size_t)grounds->count, sizeof(bool));
    ProwlStatus status = is_added ? PROWL_OK : prowl_out_of_memory(&rebake->error);
    for (int32_t i = 0; i < rebake->tiles.count && status == PROWL_OK; i++) {
        const ProwlTileGround *own = &rebake->tiles.items[i].job.ground;
        status = prowl_joined_add(joined, own, &rebake->error);
        for (int near = 0; near < 9 && status == PROWL_OK; near++) {
            ProwlTileAddress address = {own->address.column + near % 3 - 1, own->address.row + near / 3 - 1};
            int32_t place = place_of(grounds, address);
            if (!is_at(grounds, place, address) || is_added[place] || find_tile(rebake, address)) continue;
            is_added[place] = true;
            status = prowl_joined_add(joined, &grounds->items[place], &rebake->error);
        }
    }
    prowl_free(is_added);
    return status == PROWL_OK ? prowl_joined_build(rebake->bake, joined, &rebake->error) : status;
}

static ProwlBounds tile_bounds(const ProwlLevel *level, ProwlTileAddress address) {
    double cell_size = level->options.cell_size, width = level->tile.width, depth = level->tile.depth;
    return (ProwlBounds){
        {level->origin.x + address.column * width * cell_size, level->origin.y + address.row * depth * cell_size},
        {level->origin.x + (address.column + 1) * width * cell_size,
         level->origin.y + (address.row + 1) * depth * cell_size}};
}

// False when memory runs out.
static bool split_into_tiles(ProwlRebake *rebake, ProwlJoinedTiles *joined) {
    const ProwlLevel *level = &rebake->bake->level;
    const ProwlMesh *mesh = &joined->mesh;
    for (int32_t triangle = 0; triangle < mesh->triangles.count; triangle++) {
        ProwlVector sum = {0, 0};
        for (int k = 0; k < 3; k++)
            sum = prowl_add(sum, mesh->vertices.items[mesh->triangles.items[triangle].vertex[k]]);
        ProwlVector cells = prowl_scale(prowl_subtract(prowl_scale(sum, 1.0 / 3), prowl_ground(level->origin)),
                                        1 / level->options.cell_size);
        RebakedTile *tile = find_tile(rebake, (ProwlTileAddress){(int32_t)floor(cells.x / level->tile.width),
                                                                 (int32_t)floor(cells.y / level->tile.depth)});
        if (tile && !prowl_array_push(&tile->triangles, triangle)) return false;
    }
    for (int32_t i = 0; i < rebake->tiles.count; i++) {
        RebakedTile *tile = &rebake->tiles.items[i];
        if (!prowl_joined_copy(rebake->bake, joined, &tile->triangles, &tile->ground)) return false;
    }
    return true;
}

static void run_rebake(void *context) {
    ProwlRebake *rebake = (ProwlRebake *)context;
    ProwlStatus status = PROWL_OK;
    for (int32_t i = 0; i < rebake->tiles.count && status == PROWL_OK; i++) {
        prowl_tile_bake(rebake->bake, &rebake->tiles.items[i].job);
        status = prowl_tile_outcome(&rebake->tiles.items[i].job, &rebake->error);
    }
    ProwlJoinedTiles joined = {{{NULL}}};
    if (status == PROWL_OK) status = join_with_neighbours(rebake, &joined);
    if (status == PROWL_OK && !split_into_tiles(rebake, &joined)) status = prowl_out_of_memory(&rebake->error);
    prowl_joined_free(&joined);
    rebake->status = status;
}

static void drop_rebake(ProwlBake *bake) {
    ProwlRebake *rebake = bake->rebake;
    for (int32_t i = 0; rebake && i < rebake->tiles.count; i++) {
        prowl_tile_job_free(&rebake->tiles.items[i].job);
        prowl_array_free(&rebake->tiles.items[i].triangles);
        prowl_baked_ground_free(&rebake->tiles.items[i].ground);
    }
    if (rebake) prowl_array_free(&rebake->tiles);
    prowl_free(rebake);
    bake->rebake = NULL;
}

static ProwlStatus start_rebake(ProwlBake *bake, bool in_background, ProwlError *error) {
    if (in_background && !bake->worker) bake->worker = prowl_worker_create();
    ProwlRebake *rebake = bake->rebake = (ProwlRebake *)prowl_allocate_zeroed(1, sizeof *rebake);
    bool enough = rebake && (bake->worker || !in_background);
    ProwlTileAddress *dirty = bake->dirty.items;
    qsort(dirty, (size_t)bake->dirty.count, sizeof *dirty, compare_addresses);
    for (int32_t i = 0; enough && i < bake->dirty.count; i++) {
        if (i > 0 && compare_addresses(&dirty[i - 1], &dirty[i]) == 0) continue;
        RebakedTile tile = {.job = {.ground = {dirty[i]}}};
        enough = prowl_array_push(&rebake->tiles, tile);
        if (enough) prowl_tile_gather(bake, &prowl_array_last(&rebake->tiles).job);
    }
    if (!enough) {
        drop_rebake(bake);
        return prowl_out_of_memory(error);
    }
    rebake->bake = bake;
    rebake->dirty_count = bake->dirty.count;
    in_background ? prowl_worker_start(bake->worker, run_rebake, rebake) : run_rebake(rebake);
    return PROWL_OK;
}

static ProwlStatus replace_tiles(const ProwlBake *bake, ProwlZone *zone, ProwlError *error) {
    int32_t count = bake->rebake->tiles.count;
    ProwlReplacement *replacements = (ProwlReplacement *)prowl_allocate_zeroed((size_t)count, sizeof *replacements);
    if (!replacements) return prowl_out_of_memory(error);
    ProwlStatus status = PROWL_OK;
    for (int32_t i = 0; i < count && status == PROWL_OK; i++) {
        const RebakedTile *tile = &bake->rebake->tiles.items[i];
        replacements[i].rectangle = tile_bounds(&bake->level, tile->job.ground.address);
        if (tile->ground.soup.faces.count > 0)
            status = prowl_baked_zone(bake, &tile->ground, &replacements[i].ground, error);
    }
    if (status == PROWL_OK)
        status = bake->zones.replace_ground(zone, replacements, count, prowl_bake_seam_step(bake), error);
    for (int32_t i = 0; i < count; i++) bake->zones.release(replacements[i].ground);
    prowl_free(replacements);
    return status;
}

// Its tiles stay dirty if it fails.
static ProwlStatus end_rebake(ProwlBake *bake, ProwlZone *zone, ProwlError *error) {
    ProwlRebake *rebake = bake->rebake;
    ProwlTileGrounds *grounds = &bake->grounds;
    ProwlStatus status =
        rebake->status == PROWL_OK ? PROWL_OK : prowl_fail(error, rebake->status, "%s", rebake->error.message);
    if (status == PROWL_OK && !prowl_array_reserve(grounds, grounds->count + rebake->tiles.count))
        status = prowl_out_of_memory(error);
    if (status == PROWL_OK && zone) status = replace_tiles(bake, zone, error);
    for (int32_t i = 0; i < rebake->tiles.count && status == PROWL_OK; i++) {
        ProwlTileGround *fresh = &rebake->tiles.items[i].job.ground, stale = {fresh->address};
        int32_t place = place_of(grounds, fresh->address);
        ProwlTileGround *kept = &grounds->items[place];
        if (is_at(grounds, place, fresh->address)) {
            stale = *kept;
        } else {
            memmove(kept + 1, kept, (size_t)(grounds->count++ - place) * sizeof *kept);
        }
        *kept = *fresh;
        *fresh = stale;
    }
    if (status == PROWL_OK) {
        bake->dirty.count -= rebake->dirty_count;
        memmove(bake->dirty.items, bake->dirty.items + rebake->dirty_count,
                (size_t)bake->dirty.count * sizeof(ProwlTileAddress));
    }
    drop_rebake(bake);
    return status;
}

ProwlStatus prowl_bake_update(ProwlBake *bake, ProwlZone *zone, bool waits, ProwlError *error) {
    PROWL_ASSERT(bake->is_finished);
    ProwlStatus status = PROWL_OK;
    if (bake->rebake && waits) prowl_worker_wait(bake->worker);
    if (bake->rebake && prowl_worker_is_idle(bake->worker)) status = end_rebake(bake, zone, error);
    if (status != PROWL_OK || bake->rebake || bake->dirty.count == 0) return status;
    status = start_rebake(bake, !waits, error);
    bool is_done = status == PROWL_OK && (waits || !prowl_worker_has_thread(bake->worker));
    return is_done ? end_rebake(bake, zone, error) : status;
}

bool prowl_bake_is_current(const ProwlBake *bake) { return bake->dirty.count == 0; }

// Needs room in `dirty` for all of the part's tiles.
static void mark_dirty(ProwlBake *bake, const ProwlLevel *part) {
    for (int32_t tile = 0, start = 0; tile < part->tile_ends.count; start = part->tile_ends.items[tile++]) {
        ProwlTileAddress address = {part->first_column + tile % part->columns, part->first_row + tile / part->columns};
        if (part->tile_ends.items[tile] > start) bake->dirty.items[bake->dirty.count++] = address;
    }
}

static void free_part(ProwlLevelPart *part) {
    prowl_level_free(&part->level);
    prowl_soup_free(&part->faces);
}

ProwlStatus prowl_bake_add(ProwlBake *bake, ProwlZone *zone, const ProwlSoup *faces, int64_t *key, ProwlError *error) {
    if (!bake->is_finished) return prowl_fail(error, PROWL_BAD_ARGUMENT, "the bake is not finished");
    ProwlLevelPart part = {0};
    ProwlStatus status = prowl_level_plan_part(&part.level, &bake->level, faces, error);
    // The room in `dirty` is for removing it again too.
    if (status == PROWL_OK &&
        !(prowl_copy_faces(&part.faces, faces) && prowl_array_reserve(&bake->parts, bake->parts.count + 1) &&
          prowl_array_reserve(&bake->dirty, (int64_t)bake->dirty.count + 2 * part.level.tile_ends.count))) {
        status = prowl_out_of_memory(error);
    }
    if (status == PROWL_OK) status = bake->zones.add_occluders(zone, faces, &part.key, NULL, error);
    if (status != PROWL_OK) {
        free_part(&part);
        return status;
    }
    mark_dirty(bake, &part.level);
    bake->parts.items[bake->parts.count++] = part;
    *key = part.key;
    return PROWL_OK;
}

static ProwlLevelPart *find_part(const ProwlBake *bake, int64_t key) {
    for (int32_t i = 0; i < bake->parts.count; i++) {
        if (bake->parts.items[i].key == key) return &bake->parts.items[i];
    }
    return NULL;
}

const ProwlSoup *prowl_bake_geometry(const ProwlBake *bake, int64_t key) {
    const ProwlLevelPart *part = find_part(bake, key);
    return part ? &part->faces : NULL;
}

ProwlStatus prowl_bake_remove(ProwlBake *bake, ProwlZone *zone, int64_t key, ProwlError *error) {
    ProwlLevelPart *part = find_part(bake, key);
    if (!part) return prowl_fail(error, PROWL_BAD_ARGUMENT, "no geometry has that key");
    if (!prowl_array_reserve(&bake->dirty, (int64_t)bake->dirty.count + part->level.tile_ends.count))
        return prowl_out_of_memory(error);
    mark_dirty(bake, &part->level);
    bake->zones.remove_occluders(zone, key);
    free_part(part);
    memmove(part, part + 1, (size_t)(bake->parts.items + --bake->parts.count - part) * sizeof *part);
    return PROWL_OK;
}

void prowl_rebake_free(ProwlBake *bake) {
    prowl_worker_destroy(bake->worker);
    drop_rebake(bake);
    for (int32_t i = 0; i < bake->parts.count; i++) free_part(&bake->parts.items[i]);
    prowl_array_free(&bake->parts);
    prowl_array_free(&bake->dirty);
}
