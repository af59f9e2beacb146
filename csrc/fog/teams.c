// What each team has seen. A team takes memory only once it is used.
#include "base/vector.h"
#include "fog/fog.h"

#include <string.h>

static bool widen_sightings(ProwlFog *fog, int limit) {
    if (limit <= fog->team_limit) return true;
    for (int32_t slot = 0; slot < fog->members.count; slot++) {
        ProwlFogMember *member = &fog->members.items[slot];
        if (!prowl_is_stalker(member)) continue;
        ProwlTeamSighting *sightings =
            (ProwlTeamSighting *)prowl_reallocate(member->sightings, (size_t)limit, sizeof *sightings);
        if (!sightings) return false;
        memset(sightings + fog->team_limit, 0, (size_t)(limit - fog->team_limit) * sizeof *sightings);
        member->sightings = sightings;
    }
    fog->team_limit = limit;
    return true;
}

bool prowl_fog_use_team(ProwlFog *fog, int team) {
    if (fog->teams[team]) return true;
    if (!widen_sightings(fog, team + 1) || !prowl_raster_add_team(&fog->raster, team)) return false;
    const ProwlFogExtent *extent = &fog->floors.stack;
    ProwlFogTeam *added = (ProwlFogTeam *)prowl_allocate_zeroed(1, sizeof *added);
    if (!added) return false;
    added->planes = fog->raster.teams[team]->planes;
    added->sources = prowl_team_bit(team);
    bool fades = fog->definition.fade > 0;
    size_t bytes = (size_t)prowl_tile_count(extent) * PROWL_FOG_TILE * PROWL_FOG_TILE + PROWL_CACHE_LINE;
    if (fades) added->light = (uint8_t *)prowl_allocate_zeroed(bytes, 1);
    if ((fades && !added->light) || (fog->definition.async && !prowl_team_planes_start(&added->planes, extent))) {
        prowl_free(added->light);
        prowl_free(added);
        return false;
    }
    fog->teams[team] = added;
    fog->used |= prowl_team_bit(team);
    fog->renewed |= prowl_team_bit(team);
    return true;
}

void prowl_fog_resume_team(ProwlFog *fog, int team) {
    const ProwlFogExtent *stack = &fog->floors.stack;
    ProwlRasterTeam *drawn = fog->raster.teams[team];
    if (fog->worker)
        memcpy(drawn->planes.visible, fog->teams[team]->planes.visible, prowl_plane_words(stack) * sizeof(uint64_t));
    prowl_add_all_tiles(stack, &drawn->recent);
}

ProwlFogState prowl_fog_cell(const ProwlFog *fog, ProwlFogCell cell, int team) {
    PROWL_ASSERT(cell.floor >= 0 && cell.floor < fog->floors.bands.count);
    if (!fog->teams[team] || !prowl_extent_holds(&fog->terrain.extent, cell.column, cell.row)) return PROWL_HIDDEN;
    const ProwlTeamPlanes *planes = &fog->teams[team]->planes;
    int32_t y = cell.floor * prowl_floor_rows(&fog->terrain.extent) + cell.row;
    if (prowl_bit_at(&fog->floors.stack, planes->visible, cell.column, y)) return PROWL_VISIBLE;
    return prowl_bit_at(&fog->floors.stack, planes->explored, cell.column, y) ? PROWL_EXPLORED : PROWL_HIDDEN;
}

// The floor whose ground in a cell is the highest that is not over a point, or else the lowest.
static int floor_under(const ProwlFog *fog, int32_t x, int32_t y, double height) {
    const ProwlFloors *floors = &fog->floors;
    int best = prowl_floor_of(&floors->bands, height);
    if (!floors->grounds || floors->bands.count == 1 || !prowl_extent_holds(&fog->terrain.extent, x, y)) return best;
    double highest = -INFINITY;
    for (int floor = 0; floor < floors->bands.count; floor++) {
        double ground =
            floors->grounds[prowl_floor_cell(floors, x, floor * prowl_floor_rows(&fog->terrain.extent) + y)];
        if (!(ground <= height + fog->eye_height / 2 && ground >= highest)) continue;
        // Of the floors that show the same ground, it belongs to the one whose band holds it.
        if (ground > highest || floor == prowl_floor_of(&floors->bands, ground)) best = floor;
        highest = ground;
    }
    return best;
}

int prowl_fog_floor_at(const ProwlFog *fog, ProwlPoint point) {
    ProwlCellPlace location = prowl_fog_place(fog, point);
    return floor_under(fog, location.x, location.y, point.height);
}

// Of the point's own cell and the eight round it, the nearest whose sample is on the point's side of every wall.
bool prowl_fog_cell_for(const ProwlFog *fog, ProwlPoint point, ProwlFogCell *cell) {
    const ProwlFogExtent *extent = &fog->terrain.extent;
    ProwlCellPlace location = prowl_fog_place(fog, point);
    if (fog->is_from_zone) { // the zone's far edges count as inside
        location.x -= location.x == extent->width && location.place.x < location.x + 1e-3;
        location.y -= location.y == extent->height && location.place.y < location.y + 1e-3;
    }
    if (location.nowhere || !prowl_extent_holds(extent, location.x, location.y)) return false;
    *cell = (ProwlFogCell){location.x, location.y, floor_under(fog, location.x, location.y, point.height)};
    double least = INFINITY;
    for (int i = 0; fog->scene && i < 9; i++) {
        int32_t x = location.x + (i + 4) % 3 - 1, y = location.y + (i + 4) % 9 / 3 - 1;
        double distance = prowl_distance_squared(location.place, (ProwlVector){x + 0.5, y + 0.5});
        if (distance >= least || !prowl_extent_holds(extent, x, y)) continue;
        ProwlFogCell near = {x, y, floor_under(fog, x, y, point.height)};
        ProwlPoint target = prowl_fog_target(fog, near);
        ProwlRayHit hit;
        if (isnan(target.height) ||
            prowl_scene_cast(fog->scene, prowl_lift(prowl_ground(point), target.height), target, &hit)) {
            continue;
        }
        least = distance;
        *cell = near;
    }
    return true;
}

ProwlFogState prowl_fog_state_at(ProwlFog *fog, ProwlPoint point, int team) {
    ProwlFogCell cell;
    if (fog->definition.zone) prowl_fog_follow(fog);
    return prowl_fog_cell_for(fog, point, &cell) ? prowl_fog_cell(fog, cell, team) : PROWL_HIDDEN;
}

double prowl_fog_explored_fraction(const ProwlFog *fog, int team, int floor) {
    if (!fog->teams[team]) return 0;
    const ProwlFogExtent *extent = &fog->terrain.extent;
    int32_t count = 0;
    for (int32_t x = 0; x < extent->width; x += 64) {
        const uint64_t *words =
            fog->teams[team]->planes.explored + prowl_word_at(&fog->floors.stack, x, floor * prowl_floor_rows(extent));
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
    const ProwlFogExtent *stack = &fog->floors.stack;
    ProwlFogTeam *viewer = fog->teams[team];
    ProwlCellBox patch = prowl_fog_patch(fog, prowl_shape_bounds(shape));
    for (int floor = 0; floor < fog->floors.bands.count; floor++) {
        int32_t first_row = floor * prowl_floor_rows(&fog->terrain.extent);
        for (int32_t y = patch.top; y < patch.bottom; y++) {
            for (int32_t x = patch.left; x < patch.right; x++) {
                if (prowl_bit_at(stack, viewer->planes.explored, x, first_row + y)) continue;
                ProwlPoint centre = prowl_fog_to_world(fog, (ProwlFogCell){x, y, floor});
                bool at_its_level = centre.height >= shape->bottom && centre.height <= shape->top;
                if (!at_its_level || !holds(shape, prowl_ground(centre))) continue;
                prowl_put_bit(stack, viewer->planes.explored, x, first_row + y, true);
                prowl_add_tile(&viewer->fading, prowl_tile_at(stack, x, first_row + y));
            }
        }
    }
    fog->fading |= prowl_team_bit(team);
    return PROWL_OK;
}

ProwlStatus prowl_fog_reset(ProwlFog *fog, int team) {
    if (!fog->teams[team]) return PROWL_OK;
    ProwlStatus status = prowl_fog_settle(fog);
    if (status != PROWL_OK) return status;
    size_t bytes = 3 * prowl_plane_words(&fog->floors.stack) * sizeof(uint64_t);
    memset(fog->teams[team]->planes.visible, 0, bytes);
    memset(fog->raster.teams[team]->planes.visible, 0, bytes);
    prowl_fog_snap_light(fog, team);
    int32_t kept = 0;
    for (int32_t i = 0; i < fog->stored.count; i++) {
        ProwlStoredTile stored = fog->stored.items[i];
        if (stored.team == team) prowl_free(stored.bytes);
        if (stored.team != team) fog->stored.items[kept++] = stored;
    }
    fog->stored.count = kept;
    fog->renewed |= prowl_team_bit(team);
    for (int32_t slot = 0; slot < fog->members.count; slot++) {
        ProwlFogMember *member = &fog->members.items[slot];
        if (!prowl_is_stalker(member)) continue;
        prowl_fog_stir(fog, slot);
        member->sightings[team] = (ProwlTeamSighting){0};
        member->known_to &= ~prowl_team_bit(team);
        member->reveals &= ~prowl_team_bit(team);
        member->revealing &= ~prowl_team_bit(team);
    }
    return PROWL_OK;
}
