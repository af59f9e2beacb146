// The ground under the agents: their views of the zone, and catching up when it changes.
// Whether a route is planned again is decided from the zone's geometry, never from how it is cut into triangles.
#include "crowd/crowd.h"

static bool same_costs(const ProwlCosts *a, const ProwlCosts *b) {
    if (a->count != b->count) return false;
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
    ProwlView *view = prowl_zone_view(crowd->zone, &profile->body);
    if (view) use_view(profile, view);
    return view != NULL;
}

static bool is_outdated(const ProwlProfile *profile) {
    return profile->is_replaced || profile->revision != profile->view->mesh.revision;
}

int32_t prowl_profile_acquire(ProwlCrowd *crowd, const ProwlAgentSettings *settings) {
    ProwlBody body = prowl_body(prowl_settings_clearance(crowd->zone, settings), &settings->costs);
    ProwlView *view = prowl_zone_view(crowd->zone, &body);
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

ProwlStatus prowl_profile_place(ProwlCrowd *crowd, int32_t index, ProwlPoint point, double radius, ProwlPlace *place) {
    const ProwlProfile *profile = &crowd->profiles.items[index];
    if (!prowl_profile_refresh(crowd, index)) return PROWL_OUT_OF_MEMORY;
    ProwlPlace places[PROWL_MAX_PLACES];
    if (!prowl_zone_locate(crowd->zone, profile->view, point, radius, places)) return PROWL_OFF_MESH;
    *place = prowl_mesh_settle(&profile->view->mesh, places[0], PROWL_NONE);
    return PROWL_OK;
}

static vec2s toward_middle(const ProwlMesh *mesh, ProwlPlace place) {
    vec2s sum = offset_zero();
    for (int side = 0; side < 3; side++) {
        ProwlVector vertex = prowl_edge_start(mesh, prowl_edge(place.triangle, side));
        sum = glms_vec2_add(sum, offset_between(prowl_ground(place.point), vertex));
    }
    return offset_direction(sum);
}

vec2s prowl_agent_side(const ProwlCrowd *crowd, const ProwlAgent *agent) {
    const ProwlMesh *mesh = prowl_agent_mesh(crowd, agent);
    ProwlPlace places[PROWL_MAX_PLACES];
    bool in_doubt = agent->place.triangle != PROWL_NONE && prowl_mesh_locate(mesh, agent->place.point, 0, places) > 1;
    return in_doubt ? toward_middle(mesh, agent->place) : offset_zero();
}

void prowl_agent_find_ground(const ProwlCrowd *crowd, ProwlAgent *agent, vec2s side) {
    const ProwlMesh *mesh = prowl_agent_mesh(crowd, agent);
    ProwlPoint point = agent->place.point;
    ProwlPlace places[PROWL_MAX_PLACES];
    int count = prowl_mesh_locate(mesh, point, 0, places);
    int chosen = 0;
    for (int i = count - 1; i > 0 && !offset_is_zero(side); i--) {
        ProwlVector probe = offset_from(prowl_ground(point), side, 4 * mesh->tolerance);
        if (prowl_mesh_walk(mesh, places[i], probe, NULL, NULL).wall == PROWL_NONE) chosen = i;
    }
    // What lies under an obstacle may be the floor below.
    if (count > 0 && fabs(places[chosen].point.height - point.height) <= 0.25 * agent->radius) {
        bool has_moved = !prowl_same_place(prowl_ground(places[chosen].point), prowl_ground(point));
        agent->place = has_moved ? places[chosen] : (ProwlPlace){point, places[chosen].triangle};
    } else if (prowl_mesh_nearest(mesh, point, INFINITY, NULL, NULL, places)) {
        agent->place = prowl_mesh_settle(mesh, places[0], PROWL_NONE);
    } else {
        agent->place = (ProwlPlace){point, PROWL_NONE};
    }
}

// Whether any change since `since` may have touched `bounds`.
static bool has_changed(const ProwlChange *changes, uint64_t since, uint64_t now, ProwlBounds bounds) {
    if (now - since > PROWL_REMEMBERED_CHANGES) return true;
    for (; since < now; since++) {
        if (prowl_bounds_overlap(changes[since % PROWL_REMEMBERED_CHANGES].bounds, bounds)) return true;
    }
    return false;
}

static void check_footing(ProwlCrowd *crowd, ProwlAgent *agent) {
    const ProwlProfile *profile = &crowd->profiles.items[agent->profile];
    const ProwlMesh *mesh = &profile->view->mesh;
    ProwlVector spot = prowl_agent_spot(agent);
    if (agent->on_link || agent->driven || !is_outdated(profile)) return;
    bool was_stranded = agent->place.triangle == PROWL_NONE;
    if (!was_stranded && !profile->is_replaced &&
        !has_changed(mesh->changes, profile->revision, mesh->revision, (ProwlBounds){spot, spot})) {
        return;
    }
    prowl_agent_find_ground(crowd, agent, glms_vec2_negate(agent->facing));
    if (!was_stranded && prowl_same_place(spot, prowl_agent_spot(agent))) return;
    agent->wants_plan = prowl_agent_is_bound(agent);
    prowl_crowd_touch(crowd, agent);
}

static bool route_is_cut(const ProwlCrowd *crowd, const ProwlAgent *agent, double margin) {
    const ProwlZone *zone = crowd->zone;
    const ProwlMesh *mesh = prowl_agent_mesh(crowd, agent);
    ProwlWaypoint from = {agent->place.point, 0, agent->on_link ? agent->crossing.link : (ProwlHandle){0}};
    for (int32_t i = agent->waypoint; i < agent->route.waypoints.count; from = agent->route.waypoints.items[i++]) {
        ProwlPoint to = agent->route.waypoints.items[i].point;
        ProwlBounds leg = {prowl_ground(from.point), prowl_ground(from.point)};
        prowl_bounds_include(&leg, prowl_ground(to));
        if (from.link.generation != 0 ||
            !has_changed(zone->changes, crowd->zone_revision, zone->revision, prowl_bounds_grown(leg, margin))) {
            continue;
        }
        ProwlPlace places[PROWL_MAX_PLACES];
        int count = prowl_mesh_locate(mesh, from.point, 0, places);
        while (count > 0 && !prowl_sees(mesh, places[count - 1], to, agent->radius, NULL)) count--;
        if (count == 0) return true;
    }
    return false;
}

static double distance_to_bounds(ProwlBounds bounds, ProwlVector spot) {
    ProwlVector nearest = {prowl_clamp(spot.x, bounds.min.x, bounds.max.x),
                           prowl_clamp(spot.y, bounds.min.y, bounds.max.y)};
    return prowl_distance(spot, nearest);
}

// Ground that opened can shorten a route only if a straight way through it is shorter.
static bool may_have_shortcut(const ProwlCrowd *crowd, const ProwlAgent *agent, double margin) {
    const ProwlZone *zone = crowd->zone;
    if (zone->revision - crowd->zone_revision > PROWL_REMEMBERED_CHANGES) return true;
    bool any_will_do =
        agent->route.is_partial || zone->links.count > 0 || crowd->profiles.items[agent->profile].costs.count > 0;
    ProwlVector spot = prowl_agent_spot(agent), end = prowl_ground(prowl_array_last(&agent->route.waypoints).point);
    for (uint64_t revision = crowd->zone_revision; revision < zone->revision; revision++) {
        const ProwlChange *change = &zone->changes[revision % PROWL_REMEMBERED_CHANGES];
        if (!change->opened) continue;
        if (any_will_do) return true;
        ProwlBounds bounds = prowl_bounds_grown(change->bounds, margin);
        double through = distance_to_bounds(bounds, spot) + distance_to_bounds(bounds, end);
        if (!agent->corner.is_last && through < agent->remaining) return true;
    }
    return false;
}

static void check_route(ProwlCrowd *crowd, ProwlAgent *agent) {
    if (!prowl_agent_is_bound(agent) || !prowl_agent_has_route(agent) || agent->wants_plan) return;
    double margin = 2 * (crowd->profiles.items[agent->profile].view->body.clearance + crowd->zone->inset);
    agent->wants_plan = crowd->link_revision != crowd->zone->link_revision || may_have_shortcut(crowd, agent, margin) ||
                        route_is_cut(crowd, agent, margin);
    if (agent->wants_plan) prowl_crowd_touch(crowd, agent);
}

bool prowl_crowd_follow_zone(ProwlCrowd *crowd) {
    ProwlZone *zone = crowd->zone;
    bool has_news = crowd->zone_revision != zone->revision || crowd->link_revision != zone->link_revision;
    for (int32_t i = 0; i < crowd->profiles.count; i++) {
        const ProwlProfile *profile = &crowd->profiles.items[i];
        if (!profile->view) continue;
        if (!prowl_profile_refresh(crowd, i)) return false;
        has_news |= is_outdated(profile);
    }
    if (!has_news) return true;
    crowd->has_opened = true;
    crowd->is_still = false;
    for (int32_t i = 0; i < crowd->agents.count; i++) {
        check_footing(crowd, &crowd->agents.items[i]);
        check_route(crowd, &crowd->agents.items[i]);
    }
    for (int32_t i = 0; i < crowd->profiles.count; i++) {
        ProwlProfile *profile = &crowd->profiles.items[i];
        if (profile->view) profile->revision = profile->view->mesh.revision;
        profile->is_replaced = false;
    }
    crowd->zone_revision = zone->revision;
    crowd->link_revision = zone->link_revision;
    return true;
}
