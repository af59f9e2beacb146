// Everything that the raster allocates, which it does on the fog's own thread.
#include "fog/raster.h"

bool prowl_team_planes_start(ProwlTeamPlanes *planes, const ProwlFogExtent *extent) {
    size_t words = prowl_plane_words(extent);
    uint64_t *room = (uint64_t *)prowl_allocate_zeroed(3 * words, sizeof *room);
    if (room) *planes = (ProwlTeamPlanes){room, room + words, room + 2 * words};
    return room != NULL;
}

void prowl_log_clear(ProwlUpdateLog *batch) {
    batch->updates.count = batch->patches.count = batch->cells.count = batch->eyes.count = 0;
    batch->shares.count = batch->queries.count = batch->reveals.count = batch->masks.count = 0;
}

void prowl_log_free(ProwlUpdateLog *batch) {
    prowl_array_free(&batch->updates);
    prowl_array_free(&batch->patches);
    prowl_array_free(&batch->cells);
    prowl_array_free(&batch->eyes);
    prowl_array_free(&batch->masks);
    prowl_array_free(&batch->shares);
    prowl_array_free(&batch->queries);
    prowl_array_free(&batch->reveals);
}

#define USED(array) ((size_t)(array).count * sizeof *(array).items)

size_t prowl_log_bytes(const ProwlUpdateLog *batch) {
    return USED(batch->updates) + USED(batch->patches) + USED(batch->cells) + USED(batch->eyes) + USED(batch->shares) +
           USED(batch->queries) + USED(batch->reveals) + USED(batch->masks);
}

bool prowl_raster_start(ProwlRaster *raster, ProwlTerrain *terrain, int floors, bool own_terrain, int threads) {
    raster->floors = floors;
    raster->stack = prowl_stack_of(&terrain->extent, floors);
    PROWL_ASSERT(prowl_tile_count(&raster->stack) <= PROWL_MAX_FOG_TILES);
    raster->kernels = prowl_fog_kernels();
    raster->terrain = own_terrain ? &raster->copy : terrain;
    if (own_terrain && !prowl_terrain_start(&raster->copy, terrain->extent, terrain->level)) return false;
    if (threads > 1) raster->pool = prowl_pool_create(threads);
    raster->scratch =
        (ProwlRasterScratch *)prowl_allocate_zeroed((size_t)prowl_pool_size(raster->pool), sizeof *raster->scratch);
    raster->dirty_patches = (ProwlCellBox *)prowl_allocate_zeroed((size_t)prowl_tile_count(&terrain->extent),
                                                                  sizeof *raster->dirty_patches);
    return (threads <= 1 || raster->pool) && raster->scratch && raster->dirty_patches;
}

static void free_team(ProwlRasterTeam *team) {
    if (!team) return;
    prowl_free(team->own);
    prowl_free(team->planes.visible);
    prowl_free(team);
}

void prowl_raster_free(ProwlRaster *raster) {
    for (int i = 0; raster->scratch && i < prowl_pool_size(raster->pool); i++) {
        prowl_array_free(&raster->scratch[i].beams);
    }
    for (int i = 0; i < PROWL_DEPTHS; i++) prowl_free(raster->shadows[i].memory);
    for (int32_t i = 0; i < raster->eyes.count; i++) prowl_array_free(&raster->eyes.items[i].words);
    for (int i = 0; i < PROWL_MAX_TEAMS; i++) free_team(raster->teams[i]);
    prowl_pool_destroy(raster->pool);
    prowl_terrain_free(&raster->copy);
    prowl_free(raster->scratch);
    prowl_free(raster->dirty_patches);
    prowl_array_free(&raster->eyes);
    prowl_array_free(&raster->stale);
    prowl_log_free(&raster->batch);
}

bool prowl_raster_add_team(ProwlRaster *raster, int team) {
    if (raster->teams[team]) return true;
    ProwlRasterTeam *added = (ProwlRasterTeam *)prowl_allocate_zeroed(1, sizeof *added);
    if (added) added->own = prowl_new_plane(&raster->stack);
    if (!added || !added->own || !prowl_team_planes_start(&added->planes, &raster->stack)) {
        free_team(added);
        return false;
    }
    raster->teams[team] = added;
    return true;
}

static bool make_room_for(ProwlRaster *raster, const ProwlEyeChange *change) {
    const ProwlTerrain *terrain = raster->terrain;
    int32_t depth = prowl_shadow_depth(&terrain->extent, &change->eye);
    ProwlEyeView frame = prowl_changed_frame(raster, change);
    ProwlShadows *shadows = depth ? &raster->shadows[depth / PROWL_DEPTH_STEP - 1] : NULL;
    if (shadows && !shadows->memory && !prowl_shadows_prepare(shadows, depth)) return false;
    ProwlRasterEye *entry = &raster->eyes.items[change->slot];
    int64_t words = (int64_t)prowl_eye_view_size(&frame) * raster->floors * (change->mask == PROWL_NO_MASK ? 1 : 2);
    if (!prowl_array_reserve(&entry->words, words)) return false;
    entry->view.words = entry->words.items;
    return true;
}

bool prowl_raster_accept(ProwlRaster *raster, ProwlUpdateLog *batch, int32_t slots, bool has_heights) {
    if (!prowl_array_reserve(&raster->eyes, slots) || !prowl_array_reserve(&raster->stale, slots)) return false;
    while (raster->eyes.count < slots) raster->eyes.items[raster->eyes.count++] = (ProwlRasterEye){0};
    if (has_heights && !prowl_terrain_add_heights(raster->terrain)) return false;
    for (int32_t i = 0; i < batch->eyes.count; i++) {
        if (!make_room_for(raster, &batch->eyes.items[i])) return false;
    }
    ProwlUpdateLog empty = raster->batch;
    raster->batch = *batch;
    *batch = empty;
    return true;
}
