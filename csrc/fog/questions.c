// Who sees what, answered from the present terrain and positions by the rules that fill the fog.
#include "base/angle.h"
#include "base/vector.h"
#include "fog/fog.h"

enum { SMALLEST_BUCKET_SHIFT = 4, MOST_BUCKETS = 4096 };

// The cell that stands for a figure is no farther than this from it, in cells.
enum { FARTHEST_SPOT = 3 };

typedef struct {
    const ProwlTerrain *terrain;
    const ProwlEye *eye;
    const ProwlWindow *window; // NULL unless it is up to date
} Watcher;

static uint64_t view_of_eye(const void *context, int32_t x, int32_t y, uint64_t wanted) {
    const Watcher *watcher = context;
    if (watcher->window) return prowl_window_bits(watcher->window, x, y) & wanted;
    for (; wanted; wanted &= wanted - 1) {
        if (prowl_eye_sees(watcher->terrain, watcher->eye, x + prowl_first_bit(wanted), y)) break;
    }
    return wanted & (0 - wanted);
}

static inline bool sees(const Watcher *watcher, const ProwlFigure *figure) {
    ProwlPatch area = watcher->eye->area;
    ProwlVector place = figure->spot.place;
    double margin = figure->radius + FARTHEST_SPOT;
    if (place.x + margin < area.left || place.x - margin > area.right || place.y + margin < area.top ||
        place.y - margin > area.bottom) {
        return false;
    }
    return prowl_figure_shows(watcher->terrain, figure, area, view_of_eye, watcher);
}

static Watcher watcher_of(ProwlFog *fog, ProwlHandle explorer) {
    prowl_fog_follow(fog);
    const ProwlFogMember *member = prowl_fog_placed(fog, explorer.slot);
    bool is_surveyed = !fog->is_surveying && fog->log.rounds.count == 0 && !fog->is_damaged && !member->eye_is_news &&
                       explorer.slot < fog->survey.lookouts.count;
    return (Watcher){&fog->terrain, &member->eye,
                     is_surveyed ? &fog->survey.lookouts.items[explorer.slot].window : NULL};
}

ProwlSight prowl_fog_default_sight(const ProwlFog *fog) {
    return (ProwlSight){fog->definition.mode, INFINITY, 2 * PROWL_PI, 0, fog->eye_height};
}

bool prowl_fog_would_see(ProwlFog *fog, ProwlPoint from, const ProwlSight *sight, ProwlPoint to, double radius) {
    prowl_fog_follow(fog);
    ProwlEye eye;
    ProwlSpot spot = prowl_fog_spot(fog, from, true);
    prowl_fog_open_eye(fog, &eye, &spot, sight, from);
    ProwlFigure figure = {prowl_fog_spot(fog, to, true),
                          prowl_min(radius / fog->definition.cell_size, PROWL_WIDEST_FIGURE)};
    return sees(&(Watcher){&fog->terrain, &eye, NULL}, &figure);
}

bool prowl_fog_line_of_sight(ProwlFog *fog, ProwlPoint from, ProwlPoint to) {
    ProwlSight sight = prowl_fog_default_sight(fog);
    if (sight.mode == PROWL_SIGHT_CIRCULAR) sight.mode = PROWL_SIGHT_BASIC;
    return prowl_fog_would_see(fog, from, &sight, to, 0);
}

bool prowl_explorer_sees_point(ProwlFog *fog, ProwlHandle explorer, ProwlPoint point) {
    Watcher watcher = watcher_of(fog, explorer);
    return sees(&watcher, &(ProwlFigure){prowl_fog_spot(fog, point, false), 0});
}

bool prowl_explorer_sees_stalker(ProwlFog *fog, ProwlHandle explorer, ProwlHandle stalker) {
    Watcher watcher = watcher_of(fog, explorer);
    return sees(&watcher, &prowl_fog_placed(fog, stalker.slot)->figure);
}

// Whatever is outside the fog goes in the nearest bucket.
static int32_t bucket_along(const ProwlStalkerIndex *index, double place, int32_t buckets) {
    return (int32_t)prowl_clamp(place, 0, (buckets << index->shift) - 1) >> index->shift;
}

static bool index_stalkers(ProwlFog *fog) {
    ProwlStalkerIndex *index = &fog->index;
    if (index->is_current) return true;
    for (index->shift = SMALLEST_BUCKET_SHIFT;; index->shift++) {
        index->across = (fog->terrain.extent.width >> index->shift) + 1;
        index->down = (fog->terrain.extent.height >> index->shift) + 1;
        if (index->across * index->down <= prowl_least(MOST_BUCKETS, 4 * fog->stalker_count + 1)) break;
    }
    if (!prowl_array_resize(&index->buckets, index->across * index->down)) return false;
    for (int32_t i = 0; i < index->buckets.count; i++) index->buckets.items[i] = (ProwlStalkerBucket){0, -1};
    index->widest = 0;
    index->teams = 0;
    for (int32_t slot = 0; slot < fog->members.count; slot++) {
        if (!prowl_is_stalker(&fog->members.items[slot])) continue;
        ProwlFogMember *member = prowl_fog_placed(fog, slot);
        ProwlVector place = member->figure.spot.place;
        ProwlStalkerBucket *bucket = &index->buckets.items[bucket_along(index, place.y, index->down) * index->across +
                                                           bucket_along(index, place.x, index->across)];
        member->next_in_bucket = bucket->first;
        *bucket = (ProwlStalkerBucket){bucket->teams | prowl_team_bit(member->settings.team), slot};
        index->widest = prowl_max(index->widest, member->figure.radius);
        index->teams |= bucket->teams;
    }
    index->is_current = true;
    return true;
}

static int compare_seen(const void *first, const void *second) {
    const ProwlSeenStalker *a = first;
    const ProwlSeenStalker *b = second;
    if (a->distance != b->distance) return a->distance < b->distance ? -1 : 1;
    return a->stalker.slot - b->stalker.slot;
}

static void search_bucket(ProwlFog *fog, const Watcher *watcher, const ProwlFogSettings *explorer, int32_t slot) {
    for (; slot >= 0; slot = fog->members.items[slot].next_in_bucket) {
        if (fog->members.items[slot].settings.team == explorer->team) continue;
        const ProwlFogMember *member = prowl_fog_placed(fog, slot);
        if (!sees(watcher, &member->figure)) continue;
        double distance = prowl_distance(prowl_ground(explorer->position), prowl_ground(member->settings.position));
        fog->seen.items[fog->seen.count++] = (ProwlSeenStalker){member->handle, distance};
    }
}

ProwlStatus prowl_explorer_seen_stalkers(ProwlFog *fog, ProwlHandle explorer, const ProwlSeenStalker **list,
                                         int32_t *count) {
    Watcher watcher = watcher_of(fog, explorer);
    if (!index_stalkers(fog) || !prowl_array_reserve(&fog->seen, fog->stalker_count)) return PROWL_OUT_OF_MEMORY;
    const ProwlStalkerIndex *index = &fog->index;
    const ProwlFogSettings *settings = prowl_fog_settings(fog, explorer);
    ProwlTeams others = index->teams & ~prowl_team_bit(settings->team);
    ProwlPatch area = watcher.eye->area;
    double margin = index->widest + FARTHEST_SPOT;
    int32_t left = bucket_along(index, area.left - margin, index->across);
    int32_t right = bucket_along(index, area.right + margin, index->across);
    int32_t bottom = bucket_along(index, area.bottom + margin, index->down);
    fog->seen.count = 0;
    for (int32_t y = bucket_along(index, area.top - margin, index->down); others && y <= bottom; y++) {
        for (int32_t x = left; x <= right; x++) {
            ProwlStalkerBucket bucket = index->buckets.items[y * index->across + x];
            if (bucket.teams & others) search_bucket(fog, &watcher, settings, bucket.first);
        }
    }
    if (fog->seen.count > 1) qsort(fog->seen.items, (size_t)fog->seen.count, sizeof *fog->seen.items, compare_seen);
    *list = fog->seen.items;
    *count = fog->seen.count;
    return PROWL_OK;
}
