// Profiles: the views of the zone and the tables of costs that agents share.
#include "crowd/crowd.h"

#include "nav/path/searcher.h"

#include <string.h>

// The triangles of a zone up to which a new view is cut at once.
enum { CUT_AT_ONCE = 2048 };
// Before a crowd's first step the game is loading, so then it is so many, and so many more for each agent.
enum { CUT_WHILE_LOADING = 8192, CUT_FOR_EACH = 32 };
// The ground round an agent is cut every so many steps, for so many radii and so many seconds of walking.
enum { STEPS_BETWEEN_CUTS = 8 };
static const double CUT_RADII = 8, CUT_SECONDS = 1;
// More is cut round those who are added as the level loads.
static const double LOADING_RADII = 24;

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
        if (crowd->profiles.items[i].view == view) return crowd->profiles.items[i].uncut;
    }
    int32_t count = crowd->zone->base.triangles.count;
    return view->body.clearance > 0 && count > CUT_AT_ONCE ? count : 0;
}

// A body's view becomes another when the first area of a kind that it forbids is added.
static void use_view(const ProwlCrowd *crowd, ProwlProfile *profile, ProwlView *view) {
    if (profile->view == view) return;
    profile->uncut = uncut_in(crowd, view);
    profile->view->pins--;
    profile->view = view;
    profile->is_replaced = true;
    view->pins++;
}

bool prowl_profile_refresh(ProwlCrowd *crowd, int32_t index) {
    ProwlProfile *profile = &crowd->profiles.items[index];
    ProwlView *view = view_for(crowd->zone, &profile->body);
    if (view) use_view(crowd, profile, view);
    return view != NULL;
}

int32_t prowl_profile_acquire(ProwlCrowd *crowd, const ProwlAgentSettings *settings) {
    ProwlBody body = prowl_body(prowl_settings_clearance(crowd->zone, settings), &settings->costs);
    ProwlView *view = view_for(crowd->zone, &body);
    if (!view) return PROWL_NONE;
    int32_t vacant = crowd->profiles.count;
    for (int32_t i = 0; i < crowd->profiles.count; i++) {
        ProwlProfile *profile = &crowd->profiles.items[i];
        if (!profile->view) vacant = i;
        if (!profile->view || profile->view->body.clearance != view->body.clearance ||
            !same_costs(&profile->costs, &settings->costs))
            continue;
        use_view(crowd, profile, view);
        profile->users++;
        return i;
    }
    int32_t uncut = uncut_in(crowd, view);
    if (vacant == crowd->profiles.count && !prowl_array_resize(&crowd->profiles, vacant + 1)) return PROWL_NONE;
    crowd->profiles.items[vacant] = (ProwlProfile){view, body, settings->costs, view->mesh.revision, false, 1, uncut};
    view->pins++;
    return vacant;
}

void prowl_profile_release(ProwlCrowd *crowd, int32_t index) {
    ProwlProfile *profile = &crowd->profiles.items[index];
    if (--profile->users > 0) return;
    profile->view->pins--;
    profile->view = NULL;
}

bool prowl_profile_cut(ProwlCrowd *crowd, int32_t index, ProwlVector spot, double reach) {
    int64_t budget = INT64_MAX;
    return prowl_profile_refresh(crowd, index) &&
           prowl_view_extend(crowd->zone, crowd->profiles.items[index].view,
                             prowl_bounds_grown((ProwlBounds){spot, spot}, reach), &budget);
}

bool prowl_crowd_is_cutting(const ProwlCrowd *crowd) {
    for (int32_t i = 0; i < crowd->profiles.count; i++) {
        if (crowd->profiles.items[i].view && crowd->profiles.items[i].uncut > 0) return true;
    }
    return false;
}

// The view of the first agent that waits for a route, or else of any that lacks ground.
static ProwlView *most_needed(const ProwlCrowd *crowd) {
    ProwlView *view = NULL;
    for (const ProwlAgent *agent = crowd->agents.items; agent < crowd->agents.items + crowd->agents.count; agent++) {
        if (!prowl_agent_lacks_ground(crowd, agent)) continue;
        if (!view || agent->wants_plan) view = crowd->profiles.items[agent->profile].view;
        if (agent->wants_plan) break;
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
        if (crowd->profiles.items[i].view == view)
            crowd->profiles.items[i].uncut = uncut > triangles ? uncut - triangles : 0;
    }
    return true;
}

bool prowl_crowd_cut_views(ProwlCrowd *crowd, int32_t triangles) {
    ProwlView *view = triangles > 0 ? most_needed(crowd) : NULL;
    if (view && !cut_more(crowd, view, triangles)) return false;
    for (int32_t i = (int32_t)(crowd->steps % STEPS_BETWEEN_CUTS); i < crowd->agents.count; i += STEPS_BETWEEN_CUTS) {
        const ProwlAgent *agent = &crowd->agents.items[i];
        bool stands =
            offset_is_zero(agent->velocity) && agent->activity != PROWL_STEERED && !prowl_agent_has_route(agent);
        if (stands || !crowd->profiles.items[agent->profile].view->is_partial) continue;
        double reach = CUT_RADII * agent->radius + CUT_SECONDS * agent->speed;
        if (!prowl_profile_cut(crowd, agent->profile, prowl_agent_spot(agent), reach)) return false;
    }
    return prowl_crowd_follow_zone(crowd);
}

ProwlStatus prowl_profile_place(ProwlCrowd *crowd, int32_t index, ProwlPoint point, double radius, ProwlPlace *place) {
    const ProwlProfile *profile = &crowd->profiles.items[index];
    bool cuts_all = crowd->steps == 0 && profile->uncut > 0 &&
                    profile->uncut <= CUT_WHILE_LOADING + CUT_FOR_EACH * crowd->agents.count;
    if (cuts_all && !cut_more(crowd, profile->view, profile->uncut)) return PROWL_OUT_OF_MEMORY;
    double reach = (crowd->steps == 0 ? LOADING_RADII : CUT_RADII) * prowl_max(radius, profile->body.clearance);
    if (!prowl_profile_cut(crowd, index, prowl_ground(point), reach) ||
        (profile->uncut > 0 && !prowl_zone_planner(crowd->zone, profile->view, NULL)))
        return PROWL_OUT_OF_MEMORY;
    ProwlPlace places[PROWL_MAX_PLACES];
    if (!prowl_zone_locate(crowd->zone, profile->view, point, radius, places)) return PROWL_OFF_MESH;
    *place = prowl_mesh_settle(&profile->view->mesh, places[0], PROWL_NONE);
    return PROWL_OK;
}
