// Running a batch. Only the views of eyes that changed, or whose terrain did, are filled again; only the tiles under
// those are stamped again.
#include "fog/raster.h"

#include "base/clock.h"

#include <math.h>
#include <string.h>

enum { EYES_IN_A_BATCH = 16, TILE_BYTES = PROWL_FOG_TILE * sizeof(uint64_t) };

static inline void add_area(const ProwlFogExtent *stack, ProwlCellBox area, ProwlFogTiles *tiles) {
    if (area.right - area.left <= PROWL_FOG_TILE && area.bottom - area.top <= PROWL_FOG_TILE) { // no loop to mispredict
        prowl_add_tile(tiles, prowl_tile_at(stack, area.left, area.top));
        prowl_add_tile(tiles, prowl_tile_at(stack, area.right - 1, area.top));
        prowl_add_tile(tiles, prowl_tile_at(stack, area.left, area.bottom - 1));
        prowl_add_tile(tiles, prowl_tile_at(stack, area.right - 1, area.bottom - 1));
        return;
    }
    for (int32_t y = area.top & ~63; y < area.bottom; y += PROWL_FOG_TILE) {
        for (int32_t x = area.left & ~63; x < area.right; x += PROWL_FOG_TILE) {
            prowl_add_tile(tiles, prowl_tile_at(stack, x, y));
        }
    }
}

// Every floor is marked alike.
static void mark_changed(ProwlRaster *raster, const ProwlRasterEye *entry) {
    ProwlCellBox area = entry->eye.area;
    if (area.right == 0) return;
    raster->changed |= prowl_team_bit(entry->team);
    for (int floor = 0; floor < raster->floors; floor++) {
        add_area(&raster->stack, area, &raster->teams[entry->team]->changed);
        area.top += prowl_floor_rows(&raster->terrain->extent);
        area.bottom += prowl_floor_rows(&raster->terrain->extent);
    }
}

static void make_stale(ProwlRaster *raster, int32_t slot) {
    ProwlRasterEye *entry = &raster->eyes.items[slot];
    entry->is_stale = true;
    raster->stale.items[raster->stale.count++] = slot;
    mark_changed(raster, entry);
}

static void move_eyes(ProwlRaster *raster, const ProwlLoggedUpdate *from, const ProwlLoggedUpdate *to) {
    for (int32_t i = from->eyes; i < to->eyes; i++) {
        const ProwlEyeChange *change = &raster->batch.eyes.items[i];
        ProwlRasterEye *entry = &raster->eyes.items[change->slot];
        mark_changed(raster, entry);
        entry->eye = change->eye;
        entry->team = change->team;
        entry->view = prowl_changed_frame(raster, change);
        entry->view.words = entry->words.items;
        entry->has_mask = change->mask != PROWL_NO_MASK;
        if (change->mask >= 0) {
            size_t count = (size_t)prowl_eye_view_size(&entry->view) * (size_t)raster->floors;
            memcpy(entry->words.items + count, raster->batch.masks.items + change->mask, count * sizeof(uint64_t));
        }
        make_stale(raster, change->slot);
    }
}

// Whether an area overlaps a dirty patch, or else any of some tiles.
static bool is_affected(const ProwlRaster *raster, ProwlCellBox area, const ProwlFogTiles *tiles) {
    for (int32_t y = area.top & ~63; y < area.bottom; y += PROWL_FOG_TILE) {
        for (int32_t x = area.left & ~63; x < area.right; x += PROWL_FOG_TILE) {
            int32_t tile = prowl_tile_at(&raster->terrain->extent, x, y);
            if (tiles ? prowl_has_tile(tiles, tile) : prowl_patches_overlap(area, raster->dirty_patches[tile]))
                return true;
        }
    }
    return false;
}

static void change_terrain(ProwlRaster *raster, const ProwlLoggedUpdate *from, const ProwlLoggedUpdate *to) {
    if (from->patches == to->patches) return;
    const ProwlFogExtent *extent = &raster->terrain->extent;
    const ProwlUpdateLog *batch = &raster->batch;
    int32_t cell = from->cells;
    for (int32_t i = from->patches; i < to->patches; i++) {
        ProwlCellBox patch = batch->patches.items[i];
        raster->dirty_patches[prowl_tile_at(extent, patch.left, patch.top)] = patch;
        for (int32_t y = patch.top; y < patch.bottom && cell < to->cells; y++) {
            for (int32_t x = patch.left; x < patch.right; x++) {
                prowl_terrain_put(raster->terrain, x, y, batch->cells.items[cell++]);
            }
        }
    }
    for (int32_t slot = 0; slot < raster->eyes.count; slot++) {
        const ProwlRasterEye *entry = &raster->eyes.items[slot];
        if (!entry->is_stale && is_affected(raster, entry->eye.area, NULL)) make_stale(raster, slot);
    }
    memset(raster->dirty_patches, 0, (size_t)prowl_tile_count(extent) * sizeof *raster->dirty_patches);
}

// Copies some cells to each floor, less those that the mask hides. They may be the first floor's own.
static void apply_mask(const ProwlRaster *raster, const ProwlRasterEye *entry, const uint64_t *cells, int shift) {
    ptrdiff_t size = prowl_eye_view_size(&entry->view);
    uint64_t *words = entry->view.words;
    for (ptrdiff_t floor = raster->floors - 1; floor >= !entry->has_mask; floor--) {
        const uint64_t *mask = entry->has_mask ? words + (raster->floors + floor) * size : words;
        for (ptrdiff_t i = 0; i < size; i++) words[floor * size + i] = cells[i] >> shift & mask[i];
    }
}

static void fill_views(void *context, int32_t first, int32_t last, int thread) {
    ProwlRaster *raster = (ProwlRaster *)context;
    ProwlRasterScratch *scratch = &raster->scratch[thread];
    for (int32_t i = first; i < last; i++) {
        ProwlRasterEye *entry = &raster->eyes.items[raster->stale.items[i]];
        const ProwlEye *eye = &entry->eye;
        if (eye->area.right == 0) continue;
        int32_t depth = prowl_shadow_depth(&raster->terrain->extent, eye);
        uint64_t rows[2 * PROWL_MAX_DEPTH + 1];
        ProwlEyeView view = prowl_eye_view_frame(eye, depth);
        view.words = depth && entry->has_mask ? rows : entry->view.words;
        // A shadow view overhangs the fog, and would reach into the next floor.
        PROWL_ASSERT(depth == 0 || raster->floors == 1 || entry->has_mask);
        if (depth == 0) {
            prowl_sweep(raster->terrain, eye, &view, &scratch->beams);
        } else {
            ProwlRangeRows *disc = &scratch->discs[prowl_least((int32_t)sqrt(eye->radius_squared), PROWL_EYE_BIT)];
            if (disc->radius_squared != eye->radius_squared) prowl_range_prepare(disc, eye);
            raster->kernels->cast(raster->terrain, eye, &raster->shadows[depth / PROWL_DEPTH_STEP - 1],
                                  disc->rows + PROWL_MAX_DEPTH, &view);
        }
        apply_mask(raster, entry, view.words + (entry->view.top - view.top), entry->view.left - view.left);
    }
}

// A view may be stamped whole, since outside the changed tiles its cells are there already.
static void stamp_views(ProwlRaster *raster) {
    const ProwlFogExtent *extent = &raster->stack;
    for (ProwlTeams left = raster->changed; left; left &= left - 1) {
        ProwlRasterTeam *team = raster->teams[prowl_first_bit(left)];
        ProwlFogTiles tiles = team->changed;
        for (int32_t tile = 0; (tile = prowl_take_tile(extent, &tiles, tile)) >= 0;) {
            memset(team->own + prowl_tile_word(extent, tile), 0, TILE_BYTES);
        }
    }
    for (int32_t slot = 0; slot < raster->eyes.count; slot++) {
        ProwlRasterEye *entry = &raster->eyes.items[slot];
        bool was_stale = entry->is_stale;
        entry->is_stale = false;
        if (entry->eye.area.right == 0 || !(raster->changed & prowl_team_bit(entry->team))) continue;
        ProwlRasterTeam *team = raster->teams[entry->team];
        if (!was_stale && !is_affected(raster, entry->eye.area, &team->changed)) continue;
        ProwlEyeView view = entry->view;
        for (int floor = 0; floor < raster->floors; floor++) {
            raster->kernels->stamp(extent, &view, team->own);
            view.words += prowl_eye_view_size(&view);
            view.top += prowl_floor_rows(&raster->terrain->extent);
        }
    }
}

static void add_tile_bits(uint64_t *__restrict to, const uint64_t *__restrict from) {
    for (int row = 0; row < PROWL_FOG_TILE; row++) to[row] |= from[row];
}

// Brings a team's planes up to date with the teams that it sees by.
static void compose(ProwlRaster *raster, int number, bool everywhere) {
    const ProwlFogExtent *extent = &raster->stack;
    ProwlRasterTeam *team = raster->teams[number];
    ProwlTeamPlanes planes = team->planes;
    prowl_add_tiles(extent, &team->untaken, &team->recent);
    for (int32_t tile = 0; (tile = prowl_take_tile(extent, &team->recent, tile)) >= 0;) {
        ptrdiff_t word = prowl_tile_word(extent, tile);
        memcpy(planes.previous + word, planes.visible + word, TILE_BYTES);
    }
    if (everywhere) prowl_add_all_tiles(extent, &team->recent);
    for (ProwlTeams left = team->sources & raster->changed; left; left &= left - 1) {
        prowl_add_tiles(extent, &team->recent, &raster->teams[prowl_first_bit(left)]->changed);
    }
    prowl_add_tiles(extent, &team->untaken, &team->recent);
    ProwlFogTiles tiles = team->recent;
    for (int32_t tile = 0; (tile = prowl_take_tile(extent, &tiles, tile)) >= 0;) {
        ptrdiff_t word = prowl_tile_word(extent, tile);
        memcpy(planes.visible + word, team->own + word, TILE_BYTES);
        for (ProwlTeams left = team->sources & ~prowl_team_bit(number); left; left &= left - 1) {
            add_tile_bits(planes.visible + word, raster->teams[prowl_first_bit(left)]->own + word);
        }
        add_tile_bits(planes.explored + word, planes.visible + word);
    }
}

static void compose_teams(ProwlRaster *raster, ProwlTeams renewed) {
    ProwlTeams recent = 0;
    for (ProwlTeams left = raster->started; left; left &= left - 1) {
        int team = prowl_first_bit(left);
        ProwlTeams bit = prowl_team_bit(team);
        if ((renewed & bit) || (raster->teams[team]->sources & raster->changed)) recent |= bit;
        if ((recent | raster->recent) & bit) compose(raster, team, renewed & bit);
    }
    raster->untaken |= recent | raster->recent;
    raster->recent = recent;
    for (; raster->changed; raster->changed &= raster->changed - 1) {
        raster->teams[prowl_first_bit(raster->changed)]->changed = (ProwlFogTiles){0};
    }
}

typedef struct {
    const ProwlFogExtent *extent;
    const uint64_t *visible;
} TeamView;

static uint64_t view_of_team(const void *context, int32_t x, int32_t y, uint64_t wanted) {
    const TeamView *view = (const TeamView *)context;
    return prowl_bits_from(view->extent, view->visible, x, y) & wanted;
}

static void answer_query(const ProwlRaster *raster, ProwlStalkerQuery *query) {
    if (query->disc.location.nowhere) return;
    const ProwlFogExtent *extent = &raster->terrain->extent;
    ProwlCellBox everywhere = {0, 0, extent->width, extent->height};
    for (ProwlTeams left = raster->started & ~prowl_team_bit(query->state.team); left; left &= left - 1) {
        TeamView view = {&raster->stack, raster->teams[prowl_first_bit(left)]->planes.visible};
        if (prowl_disc_shows(raster->terrain, &query->disc, everywhere, view_of_team, &view)) {
            query->state.seen_by |= prowl_team_bit(prowl_first_bit(left));
        }
    }
}

static void run_update(ProwlRaster *raster, const ProwlLoggedUpdate *from, const ProwlLoggedUpdate *to) {
    ProwlTeams renewed = 0;
    for (int32_t i = from->shares; i < to->shares; i++) {
        ProwlShareChange change = raster->batch.shares.items[i];
        raster->teams[change.team]->sources = change.sources;
        renewed |= prowl_team_bit(change.team);
    }
    raster->started |= renewed;
    double started = prowl_clock();
    raster->stale.count = 0;
    move_eyes(raster, from, to);
    change_terrain(raster, from, to);
    prowl_pool_run(raster->pool, raster->stale.count, EYES_IN_A_BATCH, fill_views, raster);
    if (raster->stale.count > 0) stamp_views(raster);
    compose_teams(raster, renewed);
    for (int32_t i = from->queries; i < to->queries; i++) answer_query(raster, &raster->batch.queries.items[i]);
    prowl_end_phase(&raster->phase, started, raster->stale.count);
}

void prowl_raster_run(void *raster) {
    const ProwlUpdateLog *batch = &((ProwlRaster *)raster)->batch;
    ProwlLoggedUpdate start = {0};
    for (int32_t i = 0; i < batch->updates.count; i++) {
        run_update((ProwlRaster *)raster, i > 0 ? &batch->updates.items[i - 1] : &start, &batch->updates.items[i]);
    }
}
