#include "grid/cache.h"

#include "base/clock.h"

enum { MOST_SCRATCH_BYTES = 16 << 20 };

void prowl_grid_cache_destroy(ProwlGridCache *cache) {
    if (!cache) return;
    for (int i = 0; i < PROWL_GRID_VIEWS; i++) prowl_view_free(&cache->views[i]);
    prowl_astar_free(&cache->astar);
    prowl_jump_free(&cache->jump);
    prowl_array_free(&cache->route);
    prowl_array_free(&cache->turns);
    prowl_free(cache);
}

static size_t route_bytes(const ProwlGridCache *cache) {
    return prowl_array_bytes(&cache->route) + prowl_array_bytes(&cache->turns);
}

size_t prowl_grid_cache_bytes(const ProwlGridCache *cache) {
    if (!cache) return 0;
    size_t bytes =
        sizeof *cache + prowl_astar_bytes(&cache->astar) + prowl_jump_bytes(&cache->jump) + route_bytes(cache);
    for (int i = 0; i < PROWL_GRID_VIEWS && cache->last_used[i] > 0; i++) bytes += prowl_view_bytes(&cache->views[i]);
    return bytes;
}

void prowl_grid_cache_trim(ProwlGridCache *cache) {
    if (prowl_astar_bytes(&cache->astar) > MOST_SCRATCH_BYTES) prowl_astar_free(&cache->astar);
    if (prowl_jump_bytes(&cache->jump) > MOST_SCRATCH_BYTES) prowl_jump_free(&cache->jump);
    if (route_bytes(cache) <= MOST_SCRATCH_BYTES) return;
    prowl_array_free(&cache->route);
    prowl_array_free(&cache->turns);
}

ProwlGridView *prowl_grid_view(ProwlGrid *grid, int32_t size) {
    if (!grid->cache) grid->cache = (ProwlGridCache *)prowl_allocate_zeroed(1, sizeof *grid->cache);
    ProwlGridCache *cache = grid->cache;
    if (!cache) return NULL;
    int chosen = 0; // the view of that size, or else the one unused for longest
    for (int i = 1; i < PROWL_GRID_VIEWS && cache->views[chosen].size != size; i++) {
        if (cache->views[i].size == size || cache->last_used[i] < cache->last_used[chosen]) chosen = i;
    }
    ProwlGridView *view = &cache->views[chosen];
    if (view->size != size) {
        prowl_view_free(view);
        if (!prowl_view_create(view, grid, size)) return NULL;
    }
    cache->last_used[chosen] = ++cache->uses;
    if (view->revision == grid->revision) return view;
    double started = prowl_clock();
    int64_t edits = (int64_t)(grid->revision - view->revision);
    prowl_view_catch_up(view);
    prowl_end_phase(&grid->phases[PROWL_GRID_EDITS_PHASE], started, edits);
    return view;
}
