// Profiles: the views of the zone and the tables of costs that agents share.
#include "crowd/crowd.h"

#include "nav/mesh/view.h"
#include "nav/path/searcher.h"

// The triangles of a zone up to which a new view is cut at once.
enum { CUT_AT_ONCE = 2048 };
// Before a crowd's first step the game is loading, so then it is so many, and so many more for each agent, for
// all of its clearances together.
enum { CUT_WHILE_LOADING = 8192, CUT_FOR_EACH = 32 };
// The work of cutting a door in or out of a view.
enum { WORK_A_DOOR = 100, WORK_A_DOOR_WITH_CLEARANCE = 600 };
// The radii round an agent that are cut to find room for it.
static const double CUT_RADII = 8;

static ProwlView *view_for(ProwlZone *zone, const ProwlBody *body) {
    return zone->base.triangles.count <= CUT_AT_ONCE ? prowl_zone_view(zone, body)
                                                     : prowl_zone_partial_view(zone, body);
}

static bool same_costs(const ProwlCosts *a, const ProwlCosts *b) {
    if (a->count != b->count || memcmp(&a->keys, &b->keys, sizeof a->keys) != 0) return false;
    for (int i = 0; i < a->count; i++) {
        if (a->kinds[i] != b->kinds[i] || a->multipliers[i] != b->multipliers[i]) return false;
    }
    return true;
}

// A view that the game has had prepared is paid for.
static int32_t uncut_in(const ProwlCrowd *crowd, const ProwlView *view) {
    if (view->planner.data && ((const ProwlPlanner *)view->planner.data)->is_prepared) return 0;
    for (int32_t i = 0; i < crowd->profiles.count; i++) {
        if (crowd->profiles.items[i].own == view) return crowd->profiles.items[i].uncut;
    }
    int32_t count = crowd->zone->base.triangles.count;
    return view->body.clearance > 0 && count > CUT_AT_ONCE ? count : 0;
}

static void set_uncut(ProwlProfile *profile, int32_t uncut) {
    ProwlView *view = uncut > 0 ? profile->own->map->parent : profile->own;
    profile->uncut = uncut;
    profile->is_replaced |= profile->view != view;
    profile->view = view;
}

// A body's view becomes another when the first area of a kind that it forbids is added.
static void use_view(const ProwlCrowd *crowd, ProwlProfile *profile, ProwlView *view) {
    if (profile->view && profile->own == view) return;
    int32_t uncut = uncut_in(crowd, view);
    if (profile->own) profile->own->pins--;
    profile->own = view;
    view->pins++;
    set_uncut(profile, uncut);
}

bool prowl_profile_refresh(ProwlCrowd *crowd, int32_t index) {
    ProwlProfile *profile = &crowd->profiles.items[index];
    ProwlView *view = view_for(crowd->zone, &profile->body);
    if (view) use_view(crowd, profile, view);
    return view != NULL;
}

// Whether the zone can keep a view for each set of keys.
static bool keys_have_views(const ProwlCrowd *crowd, const ProwlProfile *profile) {
    int32_t count = 0;
    for (int32_t i = 0; i < crowd->profiles.count; i++)
        count += crowd->profiles.items[i].view && prowl_holds_keys(&crowd->profiles.items[i].costs.keys);
    return count <= prowl_zone_views_with_keys(crowd->zone, profile->view->body.clearance);
}

// No result may depend on which keys the zone has views for. Agents plan in turn, so those of the last few are likely.
int64_t prowl_keys_work(const ProwlCrowd *crowd, const ProwlAgent *agent) {
    const ProwlProfile *profile = &crowd->profiles.items[agent->profile];
    if (!prowl_holds_keys(&profile->costs.keys) || keys_have_views(crowd, profile)) return 0;
    int32_t fewest = INT32_MAX, count = crowd->agents.count, index = prowl_agent_index(crowd, agent);
    for (int back = 1; back <= 4; back++) {
        const ProwlProfile *other =
            &crowd->profiles.items[crowd->agents.items[(index + back * (count - 1)) % count].profile];
        int32_t doors = prowl_zone_doors_between(crowd->zone, &profile->costs.keys, &other->costs.keys);
        fewest = doors < fewest ? doors : fewest;
    }
    return (int64_t)fewest * (profile->view->body.clearance > 0 ? WORK_A_DOOR_WITH_CLEARANCE : WORK_A_DOOR);
}

static ProwlView *view_with_keys(ProwlZone *zone, const ProwlProfile *profile) {
    ProwlBody body = prowl_body(profile->uncut > 0 ? 0 : profile->body.clearance, &profile->costs);
    return prowl_zone_view(zone, &body);
}

bool prowl_agent_use_keys(const ProwlCrowd *crowd, const ProwlAgent *agent, ProwlProfile *profile, ProwlPlace *place) {
    *profile = crowd->profiles.items[agent->profile];
    *place = agent->place;
    if (!prowl_holds_keys(&profile->costs.keys)) return true;
    ProwlView *view = view_with_keys(crowd->zone, profile);
    ProwlPlace places[PROWL_MAX_PLACES];
    if (!view || !prowl_mesh_locate(&view->mesh, place->point, agent->radius, places)) return view != NULL;
    profile->view = view;
    *place = places[0];
    return true;
}

int32_t prowl_profile_acquire(ProwlCrowd *crowd, const ProwlAgentSettings *settings) {
    ProwlBody body = prowl_body(prowl_settings_clearance(crowd->zone, settings), &settings->costs);
    if (prowl_holds_keys(&body.keys)) body.keys = crowd->zone->plain.body.keys;
    ProwlView *view = view_for(crowd->zone, &body);
    if (!view) return PROWL_NONE;
    int32_t vacant = crowd->profiles.count;
    for (int32_t i = 0; i < crowd->profiles.count; i++) {
        ProwlProfile *profile = &crowd->profiles.items[i];
        if (!profile->view) vacant = i;
        if (!profile->view || profile->own->body.clearance != view->body.clearance ||
            !same_costs(&profile->costs, &settings->costs))
            continue;
        use_view(crowd, profile, view);
        profile->users++;
        return i;
    }
    if (vacant == crowd->profiles.count && !prowl_array_resize(&crowd->profiles, vacant + 1)) return PROWL_NONE;
    ProwlProfile *profile = &crowd->profiles.items[vacant];
    *profile = (ProwlProfile){.body = body, .costs = settings->costs, .users = 1};
    use_view(crowd, profile, view);
    profile->revision = profile->view->mesh.revision;
    profile->is_replaced = false;
    // The searches' graph is readied now, when agents are added, to spare the update in which they are first sent off.
    if (prowl_holds_keys(&settings->costs.keys) && keys_have_views(crowd, profile))
        view = view_with_keys(crowd->zone, profile);
    if (settings->driven || prowl_zone_planner(crowd->zone, view, NULL)) return vacant;
    prowl_profile_release(crowd, vacant);
    return PROWL_NONE;
}

void prowl_profile_release(ProwlCrowd *crowd, int32_t index) {
    ProwlProfile *profile = &crowd->profiles.items[index];
    PROWL_ASSERT(profile->users > 0 && profile->own->pins > 0);
    if (--profile->users > 0) return;
    profile->own->pins--;
    profile->own = profile->view = NULL;
}

bool prowl_profile_resume(ProwlCrowd *crowd, int32_t index, int32_t uncut) {
    ProwlProfile *profile = &crowd->profiles.items[index];
    // It is cut now, while the game is loading, since what was paid for before the save could not be spread out again.
    if (profile->own->is_partial && !prowl_zone_view(crowd->zone, &profile->body)) return false;
    if (profile->users > 1) return true;
    set_uncut(profile, profile->own->body.clearance > 0 ? uncut : 0);
    profile->revision = profile->view->mesh.revision;
    profile->is_replaced = false;
    return true;
}

bool prowl_crowd_is_cutting(const ProwlCrowd *crowd) {
    for (int32_t i = 0; i < crowd->profiles.count; i++) {
        if (crowd->profiles.items[i].view && crowd->profiles.items[i].uncut > 0) return true;
    }
    return false;
}

// The view of the first agent that is on its way, or else of any that lacks ground.
static ProwlView *most_needed(const ProwlCrowd *crowd) {
    ProwlView *view = NULL;
    for (const ProwlAgent *agent = crowd->agents.items; agent < crowd->agents.items + crowd->agents.count; agent++) {
        if (!prowl_agent_lacks_ground(crowd, agent)) continue;
        if (!view || prowl_agent_is_bound(agent)) view = crowd->profiles.items[agent->profile].own;
        if (prowl_agent_is_bound(agent)) break;
    }
    return view;
}

static bool cut_more(ProwlCrowd *crowd, ProwlView *view, int32_t triangles) {
    int32_t uncut = uncut_in(crowd, view);
    int64_t budget = uncut > triangles ? triangles : INT64_MAX;
    prowl_view_extend(crowd->zone, view, prowl_bounds_grown(crowd->zone->base.bounds, 1), &budget);
    // The searches' graph follows piece by piece, or the first long search would have to take it all in.
    if (budget < 0 || !prowl_zone_planner(crowd->zone, view, NULL)) return false;
    for (int32_t i = 0; i < crowd->profiles.count; i++) {
        if (crowd->profiles.items[i].own == view)
            set_uncut(&crowd->profiles.items[i], uncut > triangles ? uncut - triangles : 0);
    }
    return true;
}

bool prowl_crowd_cut_views(ProwlCrowd *crowd, int32_t triangles) {
    ProwlView *view = most_needed(crowd);
    return !view || (cut_more(crowd, view, triangles) && prowl_crowd_follow_zone(crowd));
}

static int64_t count_clearances(const ProwlCrowd *crowd) {
    int64_t count = 0;
    for (const ProwlProfile *first = crowd->profiles.items, *one = first; one < first + crowd->profiles.count; one++) {
        const ProwlProfile *same = first;
        while (same->own != one->own) same++;
        count += same == one && one->own && one->own->body.clearance > 0;
    }
    return count;
}

ProwlStatus prowl_profile_place(ProwlCrowd *crowd, int32_t index, ProwlPoint point, double radius, ProwlPlace *place) {
    const ProwlProfile *profile = &crowd->profiles.items[index];
    if (!prowl_profile_refresh(crowd, index)) return PROWL_OUT_OF_MEMORY;
    bool cuts_all = crowd->steps == 0 && profile->uncut > 0 &&
                    profile->uncut * count_clearances(crowd) <= CUT_WHILE_LOADING + CUT_FOR_EACH * crowd->agents.count;
    if (cuts_all && !cut_more(crowd, profile->own, profile->uncut)) return PROWL_OUT_OF_MEMORY;
    ProwlPlace places[PROWL_MAX_PLACES];
    if (!prowl_zone_locate(crowd->zone, profile->view, point, radius, places)) return PROWL_OFF_MESH;
    *place = prowl_mesh_settle(&profile->view->mesh, places[0], PROWL_NONE);
    if (prowl_profile_keep_clear(profile, place)) return PROWL_OK;
    // In a cramped place only its own view can tell where there is room.
    ProwlBounds around = prowl_bounds_grown((ProwlBounds){prowl_ground(point), prowl_ground(point)},
                                            CUT_RADII * prowl_max(radius, profile->body.clearance));
    int64_t budget = INT64_MAX;
    if (!prowl_view_extend(crowd->zone, profile->own, around, &budget)) return PROWL_OUT_OF_MEMORY;
    if (!prowl_zone_locate(crowd->zone, profile->own, point, radius, places) ||
        !prowl_mesh_locate(&profile->view->mesh, places[0].point, 0, places))
        return PROWL_OFF_MESH;
    *place = places[0];
    return PROWL_OK;
}
