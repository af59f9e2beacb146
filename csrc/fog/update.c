// An update: log what has changed, hand the log to the survey, and take what the survey has finished.
#include "base/vector.h"
#include "fog/fog.h"

#include <string.h>

// While the worker is this far behind, updates are merged rather than logged, so that the log stays bounded.
enum { LONGEST_BACKLOG = 64 << 20 };

// Makes room for the most that a round can hold, so that a round is logged whole or not at all.
static bool reserve_round(ProwlFog *fog, int64_t flares) {
    ProwlBatch *log = &fog->log;
    const ProwlExtent *extent = &fog->terrain.extent;
    int64_t patches = 0;
    int64_t cells = 0;
    for (int32_t tile = 0; fog->is_damaged && tile < prowl_tile_count(extent); tile++) {
        if (!prowl_has_tile(&fog->damaged, tile)) continue;
        ProwlPatch patch = fog->damage[tile];
        patches++;
        if (fog->worker) cells += (patch.right - patch.left) * (patch.bottom - patch.top);
    }
    return prowl_array_reserve(&log->rounds, log->rounds.count + 1) &&
           prowl_array_reserve(&log->patches, log->patches.count + patches) &&
           prowl_array_reserve(&log->cells, log->cells.count + cells) &&
           prowl_array_reserve(&log->eyes, log->eyes.count + fog->members.count) &&
           prowl_array_reserve(&log->shares, log->shares.count + fog->team_limit) &&
           prowl_array_reserve(&log->probes, log->probes.count + fog->stalker_count) &&
           prowl_array_reserve(&log->flares, log->flares.count + flares);
}

static void log_terrain(ProwlFog *fog) {
    ProwlBatch *log = &fog->log;
    for (int32_t tile = 0; (tile = prowl_take_tile(&fog->terrain.extent, &fog->damaged, tile)) >= 0;) {
        ProwlPatch patch = fog->damage[tile];
        log->patches.items[log->patches.count++] = patch;
        for (int32_t y = patch.top; fog->worker && y < patch.bottom; y++) {
            for (int32_t x = patch.left; x < patch.right; x++) {
                log->cells.items[log->cells.count++] = prowl_terrain_cell(&fog->terrain, x, y);
            }
        }
    }
    fog->is_damaged = false;
}

static void log_stalker(ProwlBatch *log, ProwlFogMember *member, bool sight_changed) {
    const ProwlFogSettings *settings = &member->settings;
    if (member->figure_is_news || sight_changed) {
        ProwlReport report = {settings->position, settings->linger, settings->team, settings->absent};
        log->probes.items[log->probes.count++] = (ProwlProbe){member->figure, member->handle, report};
    }
    member->figure_is_news = false;
    for (; member->flares; member->flares &= member->flares - 1) {
        int team = prowl_first_bit(member->flares);
        log->flares.items[log->flares.count++] = (ProwlFlare){member->handle, team, member->sightings[team].flare};
        member->sightings[team].flare = 0;
    }
}

static bool log_round(ProwlFog *fog) {
    ProwlBatch *log = &fog->log;
    bool sight_changed = fog->is_damaged || fog->renewed;
    bool has_news = false;
    int64_t flares = 0;
    for (int32_t slot = 0; slot < fog->members.count; slot++) {
        const ProwlFogMember *member = prowl_fog_placed(fog, slot);
        sight_changed |= member->eye_is_news;
        has_news |= member->figure_is_news || member->flares;
        if (member->flares) flares += fog->team_limit;
    }
    if (!reserve_round(fog, flares)) return false;
    log_terrain(fog);
    for (; fog->renewed; fog->renewed &= fog->renewed - 1) {
        int team = prowl_first_bit(fog->renewed);
        log->shares.items[log->shares.count++] = (ProwlShareChange){team, fog->teams[team]->sources};
    }
    for (int32_t slot = 0; (sight_changed || has_news) && slot < fog->members.count; slot++) {
        ProwlFogMember *member = &fog->members.items[slot];
        if (member->eye_is_news) {
            log->eyes.items[log->eyes.count++] = (ProwlEyeChange){member->eye, slot, member->settings.team};
        }
        member->eye_is_news = false;
        if (prowl_is_stalker(member)) log_stalker(log, member, sight_changed);
    }
    log->rounds.items[log->rounds.count++] =
        (ProwlRound){fog->unlogged_seconds, log->patches.count, log->cells.count, log->eyes.count,
                     log->shares.count,     log->probes.count,  log->flares.count};
    fog->unlogged_seconds = 0;
    fog->is_behind = false;
    return true;
}

static void take_layers(ProwlFog *fog, int number) {
    const ProwlExtent *extent = &fog->terrain.extent;
    ProwlTeam *team = fog->teams[number];
    ProwlTeamSurvey *surveyed = fog->survey.teams[number];
    prowl_add_tiles(extent, &team->fading, &surveyed->news);
    for (int32_t tile = 0; (tile = prowl_take_tile(extent, &surveyed->news, tile)) >= 0;) {
        if (!fog->worker) continue;
        ptrdiff_t first = prowl_tile_word(extent, tile);
        memcpy(team->layers.visible + first, surveyed->layers.visible + first, PROWL_TILE * sizeof(uint64_t));
        memcpy(team->layers.previous + first, surveyed->layers.previous + first, PROWL_TILE * sizeof(uint64_t));
        for (ptrdiff_t word = first; word < first + PROWL_TILE; word++) {
            team->layers.explored[word] |= surveyed->layers.explored[word];
        }
    }
}

// The survey must be idle, here and below.
static bool take_results(ProwlFog *fog) {
    if (!fog->is_surveying) return true;
    ProwlSurvey *survey = &fog->survey;
    fog->fading |= survey->news;
    for (; survey->news; survey->news &= survey->news - 1) take_layers(fog, prowl_first_bit(survey->news));
    bool whole = true;
    const ProwlRound *rounds = survey->batch.rounds.items;
    ProwlRound start = {0};
    for (int32_t i = 0; i < survey->batch.rounds.count; i++) {
        whole &= prowl_fog_take_round(fog, i > 0 ? &rounds[i - 1] : &start, &rounds[i]);
    }
    prowl_batch_clear(&survey->batch);
    fog->is_surveying = false;
    return whole;
}

static bool hand_over(ProwlFog *fog, bool in_background) {
    const ProwlBatch *log = &fog->log;
    if (log->rounds.count == 0) return true;
    bool is_work = log->patches.count > 0 || log->eyes.count > 0 || log->shares.count > 0 || log->probes.count > 0;
    if (!prowl_survey_accept(&fog->survey, &fog->log, fog->members.count, fog->terrain.heights != NULL)) return false;
    fog->is_surveying = true;
    if (in_background && is_work) {
        prowl_worker_start(fog->worker, prowl_survey_run, &fog->survey);
        return true;
    }
    prowl_survey_run(&fog->survey);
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
    prowl_fog_follow(fog);
    for (int32_t slot = 0; slot < fog->members.count; slot++) {
        ProwlFogMember *member = &fog->members.items[slot];
        if (member->settings.carrier.type) prowl_fog_follow_carrier(fog, member);
    }
    fog->unlogged_seconds += seconds;
    fog->is_behind = true;
    bool whole = (fog->log.rounds.count > 0 && prowl_batch_bytes(&fog->log) > LONGEST_BACKLOG) || log_round(fog);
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
    bool whole = take_results(fog) && (!fog->is_behind || log_round(fog)) && hand_over(fog, false);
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
