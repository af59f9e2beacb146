// What each team has seen. A team takes memory only once it is used.
#include "base/vector.h"
#include "fog/fog.h"

#include <string.h>

static bool widen_sightings(ProwlFog *fog, int limit) {
    if (limit <= fog->team_limit) return true;
    for (int32_t slot = 0; slot < fog->members.count; slot++) {
        ProwlFogMember *member = &fog->members.items[slot];
        if (!prowl_is_stalker(member)) continue;
        ProwlSighting *sightings = prowl_reallocate(member->sightings, (size_t)limit, sizeof *sightings);
        if (!sightings) return false;
        memset(sightings + fog->team_limit, 0, (size_t)(limit - fog->team_limit) * sizeof *sightings);
        member->sightings = sightings;
    }
    fog->team_limit = limit;
    return true;
}

bool prowl_fog_use_team(ProwlFog *fog, int team) {
    if (fog->teams[team]) return true;
    if (!widen_sightings(fog, team + 1) || !prowl_survey_add_team(&fog->survey, team)) return false;
    const ProwlExtent *extent = &fog->terrain.extent;
    ProwlTeam *added = prowl_allocate_zeroed(1, sizeof *added);
    if (!added) return false;
    added->layers = fog->survey.teams[team]->layers;
    added->sources = prowl_team_bit(team);
    bool fades = fog->definition.fade > 0;
    size_t bytes = (size_t)prowl_tile_count(extent) * PROWL_TILE * PROWL_TILE + PROWL_CACHE_LINE;
    if (fades) added->light = prowl_allocate_zeroed(bytes, 1);
    if ((fades && !added->light) || (fog->definition.async && !prowl_layers_start(&added->layers, extent))) {
        prowl_free(added->light);
        prowl_free(added);
        return false;
    }
    fog->teams[team] = added;
    fog->used |= prowl_team_bit(team);
    fog->renewed |= prowl_team_bit(team);
    return true;
}

ProwlFogState prowl_fog_cell(const ProwlFog *fog, ProwlFogCell cell, int team) {
    const ProwlExtent *extent = &fog->terrain.extent;
    if (!fog->teams[team] || !prowl_extent_holds(extent, cell.column, cell.row)) return PROWL_HIDDEN;
    const ProwlLayers *layers = &fog->teams[team]->layers;
    if (prowl_bit_at(extent, layers->visible, cell.column, cell.row)) return PROWL_VISIBLE;
    return prowl_bit_at(extent, layers->explored, cell.column, cell.row) ? PROWL_EXPLORED : PROWL_HIDDEN;
}

ProwlFogState prowl_fog_state_at(ProwlFog *fog, ProwlPoint point, int team) {
    ProwlSpot spot = prowl_fog_spot(fog, point, false);
    return spot.nowhere ? PROWL_HIDDEN : prowl_fog_cell(fog, (ProwlFogCell){spot.x, spot.y}, team);
}

double prowl_fog_explored_fraction(const ProwlFog *fog, int team) {
    if (!fog->teams[team]) return 0;
    const ProwlExtent *extent = &fog->terrain.extent;
    int32_t count = 0;
    for (int32_t x = 0; x < extent->width; x += 64) {
        const uint64_t *words = fog->teams[team]->layers.explored + prowl_word_at(extent, x, 0);
        uint64_t inside = prowl_bits_below(extent->width - x);
        for (int32_t y = 0; y < extent->height; y++) count += words[y] ? __builtin_popcountll(words[y] & inside) : 0;
    }
    return count / ((double)extent->width * extent->height);
}

bool prowl_fog_is_shared(const ProwlFog *fog, int team, int with) {
    return team == with || (fog->teams[with] && (fog->teams[with]->sources & prowl_team_bit(team)));
}

ProwlStatus prowl_fog_share(ProwlFog *fog, int team, int with, bool on) {
    if (team == with || on == prowl_fog_is_shared(fog, team, with)) return PROWL_OK;
    if (!prowl_fog_use_team(fog, team) || !prowl_fog_use_team(fog, with)) return PROWL_OUT_OF_MEMORY;
    fog->teams[with]->sources ^= prowl_team_bit(team);
    fog->renewed |= prowl_team_bit(with);
    return PROWL_OK;
}

// A circle is taken as it is, not as its polygon.
static bool holds(const ProwlShape *shape, ProwlVector place) {
    if (shape->radius == 0 || shape->ring_ends.count > 1) return prowl_shape_contains(shape, place);
    return prowl_distance_squared(shape->centre, place) <= shape->radius * shape->radius;
}

ProwlStatus prowl_fog_reveal(ProwlFog *fog, const ProwlShape *shape, int team) {
    if (!prowl_fog_use_team(fog, team)) return PROWL_OUT_OF_MEMORY;
    const ProwlExtent *extent = &fog->terrain.extent;
    ProwlTeam *viewer = fog->teams[team];
    ProwlPatch patch = prowl_fog_patch(fog, prowl_shape_bounds(shape));
    for (int32_t y = patch.top; y < patch.bottom; y++) {
        for (int32_t x = patch.left; x < patch.right; x++) {
            if (prowl_bit_at(extent, viewer->layers.explored, x, y)) continue;
            ProwlPoint centre = prowl_fog_to_world(fog, (ProwlFogCell){x, y});
            bool at_its_level = centre.height >= shape->bottom && centre.height <= shape->top;
            if (!at_its_level || !holds(shape, prowl_ground(centre))) continue;
            prowl_put_bit(extent, viewer->layers.explored, x, y, true);
            prowl_add_tile(&viewer->fading, prowl_tile_at(extent, x, y));
        }
    }
    fog->fading |= prowl_team_bit(team);
    return PROWL_OK;
}

ProwlStatus prowl_fog_reset(ProwlFog *fog, int team) {
    if (!fog->teams[team]) return PROWL_OK;
    ProwlStatus status = prowl_fog_settle(fog);
    if (status != PROWL_OK) return status;
    size_t bytes = 3 * prowl_plane_words(&fog->terrain.extent) * sizeof(uint64_t);
    memset(fog->teams[team]->layers.visible, 0, bytes);
    memset(fog->survey.teams[team]->layers.visible, 0, bytes);
    prowl_fog_snap_light(fog, team);
    fog->renewed |= prowl_team_bit(team);
    for (int32_t slot = 0; slot < fog->members.count; slot++) {
        ProwlFogMember *member = &fog->members.items[slot];
        if (!prowl_is_stalker(member)) continue;
        member->sightings[team] = (ProwlSighting){0};
        member->known_to &= ~prowl_team_bit(team);
        member->flares &= ~prowl_team_bit(team);
        member->flaring &= ~prowl_team_bit(team);
    }
    return PROWL_OK;
}
