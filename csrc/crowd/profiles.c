// Profiles: the views of the zone and the tables of costs that agents share.
#include "crowd/crowd.h"

#include <string.h>

// In triangles of the zone: the size up to which a new view is cut at once, and how much more an update cuts.
enum { CUT_AT_ONCE = 2048, CUT_AN_UPDATE = 64 };
// The ground round an agent is cut every so many steps, for so many radii and so many seconds of walking.
enum { STEPS_BETWEEN_CUTS = 8 };
static const double CUT_RADII = 8, CUT_SECONDS = 1;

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

// A body's view becomes another when the first area of a kind that it forbids is added.
static void use_view(ProwlProfile *profile, ProwlView *view) {
    if (profile->view == view) return;
    profile->view->pins--;
    profile->view = view;
    profile->is_replaced = true;
    view->pins++;
}

bool prowl_profile_refresh(ProwlCrowd *crowd, int32_t index) {
    ProwlProfile *profile = &crowd->profiles.items[index];
    ProwlView *view = view_for(crowd->zone, &profile->body);
    if (view) use_view(profile, view);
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
        use_view(profile, view);
        profile->users++;
        return i;
    }
    if (vacant == crowd->profiles.count && !prowl_array_resize(&crowd->profiles, vacant + 1)) return PROWL_NONE;
    crowd->profiles.items[vacant] = (ProwlProfile){view, body, settings->costs, view->mesh.revision, false, 1};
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

bool prowl_crowd_cut_views(ProwlCrowd *crowd, bool cuts_more) {
    bool is_any_partial = false;
    int64_t budget = cuts_more ? CUT_AN_UPDATE : 0;
    for (int32_t i = 0; i < crowd->profiles.count; i++) {
        ProwlView *view = crowd->profiles.items[i].view;
        if (!view || !view->is_partial) continue;
        if (budget > 0) prowl_view_extend(crowd->zone, view, prowl_bounds_grown(crowd->zone->base.bounds, 1), &budget);
        if (budget < 0) return false;
        is_any_partial = true;
    }
    for (int32_t i = (int32_t)(crowd->steps % STEPS_BETWEEN_CUTS); is_any_partial && i < crowd->agents.count;
         i += STEPS_BETWEEN_CUTS) {
        const ProwlAgent *agent = &crowd->agents.items[i];
        if (!crowd->marks.items[i].is_awake || !crowd->profiles.items[agent->profile].view->is_partial) continue;
        if (!prowl_profile_cut(crowd, agent->profile, prowl_agent_spot(agent),
                               CUT_RADII * agent->radius + CUT_SECONDS * agent->speed))
            return false;
    }
    return !is_any_partial || prowl_crowd_follow_zone(crowd);
}

ProwlStatus prowl_profile_place(ProwlCrowd *crowd, int32_t index, ProwlPoint point, double radius, ProwlPlace *place) {
    const ProwlProfile *profile = &crowd->profiles.items[index];
    if (!prowl_profile_cut(crowd, index, prowl_ground(point), CUT_RADII * prowl_max(radius, profile->body.clearance)))
        return PROWL_OUT_OF_MEMORY;
    ProwlPlace places[PROWL_MAX_PLACES];
    if (!prowl_zone_locate(crowd->zone, profile->view, point, radius, places)) return PROWL_OFF_MESH;
    *place = prowl_mesh_settle(&profile->view->mesh, places[0], PROWL_NONE);
    return PROWL_OK;
}
