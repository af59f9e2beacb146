// An update: log what has changed, hand the log to the raster, and take what the raster has finished.
#include "base/clock.h"
#include "fog/fog.h"

#include <string.h>

// While the worker is this far behind, updates are merged rather than logged, so that the log stays bounded.
enum { LONGEST_BACKLOG = 64 << 20 };

// Makes room for the most that an update can hold, so that it is logged whole or not at all.
static bool reserve_update(ProwlFog *fog, int64_t reveals) {
    ProwlUpdateLog *log = &fog->log;
    const ProwlFogExtent *extent = &fog->terrain.extent;
    int64_t patches = 0;
    int64_t cells = 0;
    for (int32_t tile = 0; fog->is_dirty && tile < prowl_tile_count(extent); tile++) {
        if (!prowl_has_tile(&fog->dirty_tiles, tile)) continue;
        ProwlCellBox patch = fog->dirty_patches[tile];
        patches++;
        if (fog->worker) cells += (patch.right - patch.left) * (patch.bottom - patch.top);
    }
    return prowl_array_reserve(&log->updates, log->updates.count + 1) &&
           prowl_array_reserve(&log->patches, log->patches.count + patches) &&
           prowl_array_reserve(&log->cells, log->cells.count + cells) &&
           prowl_array_reserve(&log->eyes, log->eyes.count + fog->members.count) &&
           prowl_array_reserve(&log->shares, log->shares.count + fog->team_limit) &&
           prowl_array_reserve(&log->queries, log->queries.count + fog->stalker_count) &&
           prowl_array_reserve(&log->reveals, log->reveals.count + reveals);
}

static void log_terrain(ProwlFog *fog) {
    ProwlUpdateLog *log = &fog->log;
    for (int32_t tile = 0; (tile = prowl_take_tile(&fog->terrain.extent, &fog->dirty_tiles, tile)) >= 0;) {
        ProwlCellBox patch = fog->dirty_patches[tile];
        log->patches.items[log->patches.count++] = patch;
        for (int32_t y = patch.top; fog->worker && y < patch.bottom; y++) {
            for (int32_t x = patch.left; x < patch.right; x++) {
                log->cells.items[log->cells.count++] = prowl_terrain_cell(&fog->terrain, x, y);
            }
        }
    }
    fog->is_dirty = false;
}

// `indexed` is NULL unless the stalker has been looked for by exact lines.
static void log_stalker(ProwlUpdateLog *log, ProwlFogMember *member, const ProwlIndexedStalker *indexed,
                        bool is_asked) {
    const ProwlFogSettings *settings = &member->settings;
    if (is_asked) {
        ProwlStalkerState state = {settings->position, settings->linger, settings->team, settings->absent,
                                   indexed ? indexed->seen_by : 0};
        ProwlStalkerQuery *query = &log->queries.items[log->queries.count++];
        *query = (ProwlStalkerQuery){member->disc, member->handle, state};
        query->disc.location.nowhere |= indexed != NULL;
    }
    member->disc_changed = false;
    for (; member->reveals; member->reveals &= member->reveals - 1) {
        int team = prowl_first_bit(member->reveals);
        log->reveals.items[log->reveals.count++] =
            (ProwlForcedReveal){member->handle, team, member->sightings[team].reveal};
        member->sightings[team].reveal = 0;
    }
}

// Makes the masks that have changed, past the end of the log's.
static bool make_masks(ProwlFog *fog, int32_t *end) {
    double started = prowl_clock();
    int64_t words = fog->log.masks.count;
    fog->mask_jobs.count = 0;
    for (int32_t slot = 0; slot < fog->members.count; slot++) {
        const ProwlFogMember *member = &fog->members.items[slot];
        if (!member->mask_changed || !member->mask.is_needed) continue;
        ProwlEyeView frame = prowl_eye_view_frame(&member->eye, 0);
        if (!prowl_array_push(&fog->mask_jobs, (ProwlMaskJob){slot, (int32_t)words})) return false;
        words += (int64_t)prowl_eye_view_size(&frame) * fog->floors.bands.count;
    }
    if (!prowl_array_reserve(&fog->log.masks, words) || !prowl_fog_make_masks(fog)) return false;
    *end = (int32_t)words;
    started = prowl_end_phase(&fog->phases[PROWL_FOG_MASKS], started, fog->mask_jobs.count);
    if (fog->stalker_count > 0 && !prowl_fog_watch_stalkers(fog)) return false;
    prowl_end_phase(&fog->phases[PROWL_FOG_STALKERS], started, fog->stalker_count);
    return true;
}

static void log_members(ProwlFog *fog, bool sight_changed) {
    ProwlUpdateLog *log = &fog->log;
    bool has_looked = sight_changed && prowl_fog_is_exact(fog);
    for (int32_t slot = 0, job = 0, stalker = 0; slot < fog->members.count; slot++) {
        ProwlFogMember *member = &fog->members.items[slot];
        if (member->eye_changed) {
            int32_t mask = !member->mask.is_needed ? PROWL_NO_MASK : PROWL_SAME_MASK;
            if (member->mask.is_needed && member->mask_changed) mask = fog->mask_jobs.items[job++].start;
            log->eyes.items[log->eyes.count++] = (ProwlEyeChange){member->eye, slot, member->settings.team, mask};
        }
        member->eye_changed = member->mask_changed = false;
        if (!prowl_is_stalker(member)) continue;
        log_stalker(log, member, has_looked ? &fog->index.stalkers.items[stalker++] : NULL,
                    sight_changed || member->disc_changed);
    }
}

static bool log_update(ProwlFog *fog) {
    ProwlUpdateLog *log = &fog->log;
    if (fog->definition.zone && !prowl_fog_follow(fog)) return false;
    prowl_fog_review_masks(fog);
    bool sight_changed = fog->is_dirty || fog->renewed || (fog->has_moved && prowl_fog_is_exact(fog));
    bool has_changes = false;
    int64_t reveals = 0;
    for (int32_t slot = 0; slot < fog->members.count; slot++) {
        const ProwlFogMember *member = prowl_fog_placed(fog, slot);
        sight_changed |= member->eye_changed;
        has_changes |= member->disc_changed || member->reveals;
        if (member->reveals) reveals += fog->team_limit;
    }
    sight_changed |= has_changes && prowl_fog_is_exact(fog);
    int32_t masks_end = log->masks.count;
    if (!reserve_update(fog, reveals)) return false;
    if (sight_changed && prowl_fog_is_exact(fog) && !make_masks(fog, &masks_end)) return false;
    log->masks.count = masks_end;
    log_terrain(fog);
    for (; fog->renewed; fog->renewed &= fog->renewed - 1) {
        int team = prowl_first_bit(fog->renewed);
        log->shares.items[log->shares.count++] = (ProwlShareChange){team, fog->teams[team]->sources};
    }
    if (sight_changed || has_changes) log_members(fog, sight_changed);
    fog->has_moved = false;
    log->updates.items[log->updates.count++] =
        (ProwlLoggedUpdate){fog->unlogged_seconds, log->patches.count, log->cells.count,  log->eyes.count,
                            log->shares.count,     log->queries.count, log->reveals.count};
    fog->unlogged_seconds = 0;
    fog->is_behind = false;
    return true;
}

static void take_planes(ProwlFog *fog, int number) {
    const ProwlFogExtent *extent = &fog->floors.stack;
    ProwlFogTeam *team = fog->teams[number];
    ProwlRasterTeam *rasterised = fog->raster.teams[number];
    prowl_add_tiles(extent, &team->fading, &rasterised->untaken);
    for (int32_t tile = 0; (tile = prowl_take_tile(extent, &rasterised->untaken, tile)) >= 0;) {
        if (!fog->worker) continue;
        ptrdiff_t first = prowl_tile_word(extent, tile);
        memcpy(team->planes.visible + first, rasterised->planes.visible + first, PROWL_FOG_TILE * sizeof(uint64_t));
        memcpy(team->planes.previous + first, rasterised->planes.previous + first, PROWL_FOG_TILE * sizeof(uint64_t));
        for (ptrdiff_t word = first; word < first + PROWL_FOG_TILE; word++) {
            team->planes.explored[word] |= rasterised->planes.explored[word];
        }
    }
}

// The raster must be idle, here and below.
static bool take_results(ProwlFog *fog) {
    if (!fog->is_rasterising) return true;
    ProwlRaster *raster = &fog->raster;
    fog->phases[PROWL_FOG_VIEWS] = raster->phase;
    fog->fading |= raster->untaken;
    for (; raster->untaken; raster->untaken &= raster->untaken - 1) take_planes(fog, prowl_first_bit(raster->untaken));
    bool whole = true;
    const ProwlLoggedUpdate *updates = raster->batch.updates.items;
    ProwlLoggedUpdate start = {0};
    for (int32_t i = 0; i < raster->batch.updates.count; i++) {
        whole &= prowl_fog_take_update(fog, i > 0 ? &updates[i - 1] : &start, &updates[i]);
    }
    prowl_log_clear(&raster->batch);
    fog->is_rasterising = false;
    return whole;
}

static bool hand_over(ProwlFog *fog, bool in_background) {
    const ProwlUpdateLog *log = &fog->log;
    if (log->updates.count == 0) return true;
    bool is_work = log->patches.count > 0 || log->eyes.count > 0 || log->shares.count > 0 || log->queries.count > 0;
    if (!prowl_raster_accept(&fog->raster, &fog->log, fog->members.count, fog->terrain.heights != NULL)) return false;
    fog->is_rasterising = true;
    if (in_background && is_work) {
        prowl_worker_start(fog->worker, prowl_raster_run, &fog->raster);
        return true;
    }
    prowl_raster_run(&fog->raster);
    return take_results(fog);
}

static void drop_events(ProwlFog *fog, int32_t count) {
    if (count == 0) return;
    fog->events.count -= count;
    memmove(fog->events.items, fog->events.items + count, (size_t)fog->events.count * sizeof *fog->events.items);
    fog->events_due = prowl_most(fog->events_due - count, 0);
    fog->events_read = 0;
}

ProwlStatus prowl_fog_update(ProwlFog *fog, double seconds) {
    // Events that came between updates, and that nobody has read, are given with this one.
    drop_events(fog, prowl_most(fog->events_read, fog->events_due));
    prowl_fog_follow_carriers(fog);
    bool whole = prowl_fog_follow(fog) && prowl_fog_fit(fog);
    fog->unlogged_seconds += seconds;
    fog->is_behind = true;
    whole = whole && ((fog->log.updates.count > 0 && prowl_log_bytes(&fog->log) > LONGEST_BACKLOG) || log_update(fog));
    if (!fog->worker || prowl_worker_is_idle(fog->worker)) {
        whole &= take_results(fog);
        whole &= hand_over(fog, fog->worker != NULL);
    }
    prowl_fog_fade(fog, seconds);
    fog->events_due = whole ? fog->events.count : 0;
    return whole ? PROWL_OK : PROWL_OUT_OF_MEMORY;
}

ProwlStatus prowl_fog_settle(ProwlFog *fog) {
    if (fog->worker) prowl_worker_wait(fog->worker);
    bool whole = take_results(fog) && (!fog->is_behind || log_update(fog)) && hand_over(fog, false);
    return whole ? PROWL_OK : PROWL_OUT_OF_MEMORY;
}

ProwlStatus prowl_fog_sync(ProwlFog *fog) {
    if (fog->worker) drop_events(fog, fog->events_read);
    return prowl_fog_settle(fog);
}

const ProwlFogEvent *prowl_fog_event(ProwlFog *fog, int32_t number) {
    if (number >= fog->events.count) return NULL;
    fog->events_read = prowl_most(fog->events_read, number + 1);
    return &fog->events.items[number];
}
