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

// Where lines are exact the answer is known, and a stalker that nobody sees or remembers needs no entry.
static void log_stalker(ProwlFog *fog, ProwlFogMember *member, bool is_asked) {
    ProwlUpdateLog *log = &fog->log;
    const ProwlFogSettings *settings = &member->settings;
    bool is_exact = prowl_fog_is_exact(fog);
    ProwlTeams seen_by = is_exact ? fog->seen_by.items[member->handle.slot] & ~prowl_team_bit(settings->team) : 0;
    if (is_exact) is_asked = member->is_of_interest || seen_by | member->shown_to | member->put_off | member->revealing;
    if (is_asked) {
        ProwlStalkerQuery *query = &log->queries.items[log->queries.count++];
        query->stalker = member->handle;
        query->state = (ProwlStalkerState){fog->tracks.items[member->handle.slot].position, settings->linger,
                                           settings->team, settings->absent, seen_by};
        query->disc.location.nowhere = true;
        if (!is_exact) query->disc = member->disc;
        // With a worker, what the log holds may yet show it.
        member->is_of_interest = !is_exact || seen_by || fog->worker;
    }
    member->disc_changed = false;
    for (; member->reveals; member->reveals &= member->reveals - 1) {
        int team = prowl_first_bit(member->reveals);
        log->reveals.items[log->reveals.count++] =
            (ProwlForcedReveal){member->handle, team, member->sightings[team].reveal};
        member->sightings[team].reveal = 0;
    }
}

typedef struct {
    bool sight_changed, has_changes;
    bool has_every_stalker; // among the reports
    int64_t reveals, mask_words;
    ProwlTeams audiences[PROWL_MAX_TEAMS]; // the teams that see by each one's explorers
} MemberSurvey;

// Starts `seen_by` from the reports and, with `follows`, moves the members to their carriers. A quiet stalker that
// may be lost from sight is stirred first, while its track still says where it was seen.
static bool follow_members(ProwlFog *fog, bool follows, const ProwlFogReports *reports, MemberSurvey *survey) {
    if (!prowl_array_resize(&fog->seen_by, fog->members.count)) return false;
    for (ProwlTeams left = fog->used; left; left &= left - 1) {
        for (ProwlTeams sources = fog->teams[prowl_first_bit(left)]->sources; sources; sources &= sources - 1)
            survey->audiences[prowl_first_bit(sources)] |= prowl_team_bit(prowl_first_bit(left));
    }
    bool stirs_all = fog->surveyed_revision != fog->revision;
    fog->surveyed_revision = fog->revision;
    for (int32_t slot = 0; slot < fog->members.count; slot++) {
        const ProwlFogTrack *track = &fog->tracks.items[slot];
        int32_t body = reports ? reports->bodies[slot] : (int32_t)PROWL_NOBODY;
        if (stirs_all) prowl_fog_stir(fog, slot);
        if (track->is_stalker) {
            ProwlTeams seen_by = 0;
            for (ProwlTeams left = body >= 0 ? reports->looks[body].seen_by : 0; left; left &= left - 1)
                seen_by |= survey->audiences[prowl_first_bit(left)];
            fog->seen_by.items[slot] = seen_by &= ~prowl_team_bit(track->team);
            if (seen_by != track->seen_by) prowl_fog_stir(fog, slot);
            survey->has_every_stalker &= body >= 0;
        }
        if (follows && body >= 0) {
            prowl_fog_carry(fog, slot, reports->subjects[body].state.position, reports->subjects[body].state.facing);
        } else if (follows) {
            prowl_fog_follow_carrier(fog, slot);
        }
        if (fog->changed_count > 0 && !track->is_stalker) prowl_review_mask(fog, slot);
    }
    fog->has_moved |= fog->changed_count > 0;
    fog->changed_count = 0;
    return true;
}

// Places the members that are not quiet. Lists the masks that have changed, as if they lay past the end of the log's.
static bool survey_members(ProwlFog *fog, MemberSurvey *survey) {
    enum { LOOK_AHEAD = 4 };
    if (!prowl_array_reserve(&fog->mask_jobs, fog->members.count)) return false;
    fog->mask_jobs.count = 0;
    bool is_exact = prowl_fog_is_exact(fog);
    for (int32_t slot = 0, ahead = 0, fetched = 0; (slot = prowl_next_stirred(fog, slot)) < fog->members.count;
         slot++) {
        for (fetched--; fetched < LOOK_AHEAD && (ahead = prowl_next_stirred(fog, ahead)) < fog->members.count;
             fetched++)
            prowl_fetch_bytes(&fog->members.items[ahead++], sizeof(ProwlFogMember));
        ProwlFogMember *member = &fog->members.items[slot];
        if (!is_exact || !prowl_is_stalker(member)) prowl_fog_placed(fog, slot);
        survey->has_changes |= member->disc_changed || member->reveals;
        if (member->reveals) survey->reveals += fog->team_limit;
        survey->sight_changed |= member->eye_changed;
        if (!member->mask_changed || !member->mask.is_needed) continue;
        ProwlEyeView frame = prowl_eye_view_frame(&member->eye, 0);
        fog->mask_jobs.items[fog->mask_jobs.count++] = (ProwlMaskJob){slot, (int32_t)survey->mask_words};
        survey->mask_words += (int64_t)prowl_eye_view_size(&frame) * fog->floors.bands.count;
    }
    survey->sight_changed |= fog->is_dirty || fog->renewed || (is_exact && (fog->has_moved || survey->has_changes));
    return true;
}

static bool look(ProwlFog *fog, const MemberSurvey *survey, const ProwlFogReports *reports) {
    double started = prowl_clock();
    if (!prowl_array_reserve(&fog->log.masks, survey->mask_words) || !prowl_fog_make_masks(fog)) return false;
    started = prowl_end_phase(&fog->phases[PROWL_FOG_MASKS], started, fog->mask_jobs.count);
    if (fog->stalker_count > 0 && !prowl_fog_watch_stalkers(fog, survey->audiences, reports, survey->has_every_stalker))
        return false;
    prowl_end_phase(&fog->phases[PROWL_FOG_STALKERS], started, 0);
    fog->log.masks.count = (int32_t)survey->mask_words;
    return true;
}

static void log_members(ProwlFog *fog, bool sight_changed) {
    ProwlUpdateLog *log = &fog->log;
    for (int32_t slot = 0, job = 0; (slot = prowl_next_stirred(fog, slot)) < fog->members.count; slot++) {
        ProwlFogMember *member = &fog->members.items[slot];
        if (member->eye_changed) {
            int32_t mask = !member->mask.is_needed ? PROWL_NO_MASK : PROWL_SAME_MASK;
            if (member->mask.is_needed && member->mask_changed) mask = fog->mask_jobs.items[job++].start;
            log->eyes.items[log->eyes.count++] = (ProwlEyeChange){member->eye, slot, member->settings.team, mask};
        }
        member->eye_changed = member->mask_changed = false;
        if (prowl_is_stalker(member)) log_stalker(fog, member, sight_changed || member->disc_changed);
        fog->is_quiet.items[slot] = !prowl_is_stalker(member);
    }
}

static bool log_update(ProwlFog *fog, bool follows, const ProwlFogReports *reports) {
    ProwlUpdateLog *log = &fog->log;
    MemberSurvey survey = {false, false, true, 0, log->masks.count};
    if (fog->definition.zone && !prowl_fog_follow(fog)) return false;
    if (!follow_members(fog, follows, reports, &survey) || !survey_members(fog, &survey) ||
        !reserve_update(fog, survey.reveals))
        return false;
    if (survey.sight_changed && prowl_fog_is_exact(fog) && !look(fog, &survey, reports)) return false;
    log_terrain(fog);
    for (; fog->renewed; fog->renewed &= fog->renewed - 1) {
        int team = prowl_first_bit(fog->renewed);
        log->shares.items[log->shares.count++] = (ProwlShareChange){team, fog->teams[team]->sources};
    }
    if (survey.sight_changed || survey.has_changes) log_members(fog, survey.sight_changed);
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

ProwlStatus prowl_fog_update(ProwlFog *fog, double seconds) { return prowl_fog_update_with(fog, seconds, NULL); }

ProwlStatus prowl_fog_update_with(ProwlFog *fog, double seconds, const ProwlFogReports *reports) {
    // Events that came between updates, and that nobody has read, are given with this one.
    drop_events(fog, prowl_most(fog->events_read, fog->events_due));
    bool whole = prowl_fog_follow(fog);
    bool is_backed_up = fog->log.updates.count > 0 && prowl_log_bytes(&fog->log) > LONGEST_BACKLOG;
    // As a rule members follow their carriers as they are logged, which saves a pass over them.
    bool follows_first = fog->must_fit || is_backed_up;
    for (int32_t slot = 0; follows_first && slot < fog->members.count; slot++) {
        prowl_fog_stir(fog, slot);
        prowl_fog_follow_carrier(fog, slot);
    }
    whole = whole && prowl_fog_fit(fog);
    fog->unlogged_seconds += seconds;
    fog->is_behind = true;
    whole = whole && (is_backed_up || log_update(fog, !follows_first, reports));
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
    bool whole = take_results(fog) && (!fog->is_behind || log_update(fog, false, NULL)) && hand_over(fog, false);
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
