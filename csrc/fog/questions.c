// Who sees what, answered from the present terrain and positions: by exact lines in a fog with a zone, and otherwise
// by the rules that fill its cells.
#include "base/angle.h"
#include "fog/fog.h"

// An explorer, or an eye that is made up for one question.
typedef struct {
    const ProwlFog *fog;
    const ProwlEye *eye;
    const ProwlEyeView *view; // NULL unless it is up to date
    const ProwlSight *sight;
    ProwlPoint feet;
    bool is_absent, has_point;
    ProwlPoint point; // of the eye, found when it is first needed
    int32_t located;  // as a viewer's; until then, a hint
} Watcher;

static uint64_t view_of_eye(const void *context, int32_t x, int32_t y, uint64_t wanted) {
    const Watcher *watcher = (const Watcher *)context;
    if (watcher->view) return prowl_eye_view_bits(watcher->view, x, y) & wanted;
    for (; wanted; wanted &= wanted - 1) {
        if (prowl_eye_sees(&watcher->fog->terrain, watcher->eye, x + prowl_first_bit(wanted), y)) break;
    }
    return wanted & (0 - wanted);
}

// Whether any part of a disc is within the eye's radius and cone.
static bool is_in_range(const Watcher *watcher, ProwlVector place, double radius) {
    const ProwlEye *eye = watcher->eye;
    ProwlVector offset = prowl_subtract(place, prowl_ground(watcher->feet));
    double squared = prowl_dot(offset, offset), reach = watcher->sight->radius + radius;
    if (watcher->is_absent || squared > reach * reach) return false;
    if (eye->cone == PROWL_CONE_NONE || squared <= radius * radius) return true;
    double right = prowl_cross(eye->right_edge, offset), left = prowl_cross(offset, eye->left_edge);
    if (eye->cone == PROWL_CONE_WIDE ? right >= 0 || left >= 0 : right >= 0 && left >= 0) return true;
    return (fabs(right) <= radius && prowl_dot(eye->right_edge, offset) > 0) ||
           (fabs(left) <= radius && prowl_dot(eye->left_edge, offset) > 0);
}

static ProwlPoint eye_point(Watcher *watcher) {
    if (watcher->has_point) return watcher->point;
    const ProwlScene *scene = watcher->fog->scene;
    watcher->point = prowl_fog_eye_above(watcher->fog, watcher->feet, watcher->sight->height);
    if (scene && watcher->located) watcher->located = prowl_scene_locate_eye(scene, watcher->point, watcher->located);
    watcher->has_point = true;
    return watcher->point;
}

static bool sees_stalker(Watcher *watcher, const ProwlFogMember *stalker) {
    const ProwlFog *fog = watcher->fog;
    if (!prowl_fog_is_exact(fog)) {
        return prowl_disc_shows(&fog->terrain, &stalker->disc, watcher->eye->area, view_of_eye, watcher);
    }
    if (stalker->settings.absent ||
        !is_in_range(watcher, prowl_ground(stalker->settings.position), stalker->settings.radius)) {
        return false;
    }
    if (watcher->eye->ignores_walls) return true;
    ProwlPoint eye = eye_point(watcher);
    return prowl_fog_body_shows(fog, eye, watcher->located, stalker);
}

// In 3D a point near the ground is looked for where its cell is: at eye height.
static bool sees_point(Watcher *watcher, ProwlPoint point) {
    const ProwlFog *fog = watcher->fog;
    ProwlCellDisc disc = {prowl_fog_place(fog, point), 0};
    if (!prowl_fog_is_exact(fog))
        return prowl_disc_shows(&fog->terrain, &disc, watcher->eye->area, view_of_eye, watcher);
    if (!is_in_range(watcher, prowl_ground(point), 0)) return false;
    if (watcher->eye->ignores_walls || prowl_fog_line_is_clear(fog, eye_point(watcher), point)) return true;
    ProwlFogCell cell;
    if (prowl_frame_dimensions(fog->definition.frame) == 2 || !prowl_fog_cell_for(fog, point, &cell)) return false;
    double height = prowl_fog_target(fog, cell).height;
    return point.height < height &&
           prowl_fog_line_is_clear(fog, eye_point(watcher), prowl_lift(prowl_ground(point), height));
}

static Watcher watcher_of(ProwlFog *fog, int32_t slot) {
    const ProwlFogMember *member = prowl_fog_placed(fog, slot);
    bool is_drawn = !fog->is_rasterising && fog->log.updates.count == 0 && !fog->is_dirty && !member->eye_changed &&
                    slot < fog->raster.eyes.count;
    return (Watcher){fog,
                     &member->eye,
                     is_drawn ? &fog->raster.eyes.items[slot].view : NULL,
                     &member->settings.sight,
                     fog->tracks.items[slot].position,
                     member->settings.absent};
}

ProwlSight prowl_fog_default_sight(const ProwlFog *fog) {
    return (ProwlSight){fog->definition.mode, INFINITY, 2 * PROWL_PI, 0, fog->eye_height};
}

bool prowl_fog_line_of_sight(ProwlFog *fog, ProwlPoint from, ProwlPoint to) {
    prowl_fog_follow(fog);
    ProwlSight sight = prowl_fog_default_sight(fog);
    if (sight.mode == PROWL_SIGHT_CIRCULAR) sight.mode = PROWL_SIGHT_BASIC;
    ProwlEye eye;
    ProwlAim aim = {{1, 0}, {-1, 0}};
    ProwlCellPlace location = prowl_fog_place(fog, from);
    prowl_fog_open_eye(fog, &eye, &location, &sight, &aim, from);
    Watcher watcher = {fog, &eye, NULL, &sight, from};
    return sees_point(&watcher, to);
}

bool prowl_explorer_sees_point(ProwlFog *fog, ProwlHandle explorer, ProwlPoint point) {
    prowl_fog_follow(fog);
    Watcher watcher = watcher_of(fog, explorer.slot);
    return sees_point(&watcher, point);
}

bool prowl_explorer_sees_stalker(ProwlFog *fog, ProwlHandle explorer, ProwlHandle stalker) {
    prowl_fog_follow(fog);
    Watcher watcher = watcher_of(fog, explorer.slot);
    return sees_stalker(&watcher, prowl_fog_placed(fog, stalker.slot));
}

static bool index_stalkers(ProwlFog *fog) {
    ProwlStalkerIndex *index = &fog->index;
    if (index->is_current) return true;
    if (!prowl_array_reserve(&index->stalkers, fog->stalker_count + 1) ||
        !prowl_array_reserve(&index->found, fog->stalker_count + 2 * PROWL_LANES)) {
        return false;
    }
    index->stalkers.count = 0;
    index->widest = 0;
    index->teams = 0;
    double shortest = fog->definition.cell_size * (fog->definition.width + fog->definition.height);
    for (int32_t slot = 0; slot < fog->members.count; slot++) {
        const ProwlFogMember *member = &fog->members.items[slot];
        const ProwlFogSettings *settings = &member->settings;
        if (!prowl_is_stalker(member)) {
            if (settings->sight.radius > 0) shortest = prowl_min(shortest, settings->sight.radius);
            continue;
        }
        index->stalkers.items[index->stalkers.count++] =
            (ProwlIndexedStalker){prowl_ground(fog->tracks.items[slot].position), slot, settings->team};
        index->widest = prowl_max(index->widest, settings->radius);
        index->teams |= prowl_team_bit(settings->team);
    }
    PROWL_ASSERT(index->stalkers.count == fog->stalker_count);
    index->neighbours.least_cell = prowl_max(shortest, 4 * fog->definition.cell_size);
    ProwlDiscs discs = {&index->stalkers.items[0].place, NULL, sizeof *index->stalkers.items, index->stalkers.count};
    index->is_current = prowl_neighbours_sort(&index->neighbours, discs, NULL);
    return index->is_current;
}

// Fills the index's `found` with the stalkers that may be in range, as places in its list.
static void find_near(ProwlFog *fog, const Watcher *watcher) {
    ProwlStalkerIndex *index = &fog->index;
    // A cell may be in range though the stalker in it is not.
    double slack = prowl_fog_is_exact(fog) ? 0 : 2 * fog->definition.cell_size;
    double reach = prowl_min(watcher->sight->radius, 4 * PROWL_MAX_COORDINATE) + index->widest + slack;
    ProwlVicinity vicinity = {prowl_ground(watcher->feet), reach, 0, 0};
    ProwlIndices *found = &index->found;
    found->count = prowl_neighbours_find(&index->neighbours, &vicinity, found->items, found->capacity);
    for (int32_t i = 0; i < found->count; i++) found->items[i] = index->neighbours.order.items[found->items[i]];
}

static int compare_seen(const void *first, const void *second) {
    const ProwlSeenStalker *a = (const ProwlSeenStalker *)first;
    const ProwlSeenStalker *b = (const ProwlSeenStalker *)second;
    if (a->distance != b->distance) return a->distance < b->distance ? -1 : 1;
    return a->stalker.slot - b->stalker.slot;
}

ProwlStatus prowl_explorer_seen_stalkers(ProwlFog *fog, ProwlHandle explorer, const ProwlSeenStalker **list,
                                         int32_t *count) {
    if (!prowl_fog_follow(fog) || !index_stalkers(fog) || !prowl_array_reserve(&fog->seen, fog->stalker_count)) {
        return PROWL_OUT_OF_MEMORY;
    }
    Watcher watcher = watcher_of(fog, explorer.slot);
    const ProwlStalkerIndex *index = &fog->index;
    int team = prowl_fog_settings(fog, explorer)->team;
    *list = fog->seen.items;
    *count = fog->seen.count = 0;
    if (!(index->teams & ~prowl_team_bit(team))) return PROWL_OK;
    find_near(fog, &watcher);
    for (int32_t i = 0; i < index->found.count; i++) {
        const ProwlIndexedStalker *near = &index->stalkers.items[index->found.items[i]];
        if (near->team == team || !sees_stalker(&watcher, prowl_fog_placed(fog, near->slot))) continue;
        double distance = prowl_distance(prowl_ground(watcher.feet), near->place);
        fog->seen.items[fog->seen.count++] = (ProwlSeenStalker){fog->members.items[near->slot].handle, distance};
    }
    if (fog->seen.count > 1) qsort(fog->seen.items, (size_t)fog->seen.count, sizeof *fog->seen.items, compare_seen);
    *count = fog->seen.count;
    return PROWL_OK;
}

const ProwlSeenStalker *prowl_fog_found_stalker(const ProwlFog *fog, int32_t number) {
    return number < fog->seen.count ? &fog->seen.items[number] : NULL;
}

// Stalkers that have a body among `reported` are left out.
static void watch(ProwlFog *fog, int32_t slot, ProwlTeams audience, const int32_t *reported) {
    const ProwlStalkerIndex *index = &fog->index;
    const ProwlFogMember *member = &fog->members.items[slot];
    if (audience == index->teams && (audience & (audience - 1)) == 0) return;
    Watcher watcher = {fog, &member->eye, NULL, &member->settings.sight, fog->tracks.items[slot].position};
    watcher.located = member->located;
    find_near(fog, &watcher);
    for (int32_t i = 0; i < index->found.count; i++) {
        const ProwlIndexedStalker *near = &index->stalkers.items[index->found.items[i]];
        if (!(audience & ~fog->seen_by.items[near->slot] & ~prowl_team_bit(near->team))) continue;
        if ((reported && reported[near->slot] >= 0) || !is_in_range(&watcher, near->place, index->widest)) continue;
        fog->phases[PROWL_FOG_STALKERS].count++;
        if (!sees_stalker(&watcher, prowl_fog_placed(fog, near->slot))) continue;
        fog->seen_by.items[near->slot] |= audience;
        prowl_fog_stir(fog, near->slot);
    }
}

bool prowl_fog_watch_stalkers(ProwlFog *fog, const ProwlTeams *audiences, const ProwlFogReports *reports,
                              bool has_every_stalker) {
    for (int32_t slot = 0; slot < fog->members.count; slot++) {
        bool is_reported =
            reports && reports->bodies[slot] >= 0 && reports->looks[reports->bodies[slot]].has_missed_none;
        if ((is_reported && has_every_stalker) || fog->tracks.items[slot].is_stalker) continue;
        const ProwlFogMember *member = &fog->members.items[slot];
        if (member->handle.generation == 0 || member->settings.absent) continue;
        if (!index_stalkers(fog)) return false;
        watch(fog, slot, audiences[member->settings.team], is_reported ? reports->bodies : NULL);
    }
    return true;
}
