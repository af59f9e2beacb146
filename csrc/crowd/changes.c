// Catching up with changes to the zone, at a cost that follows what they mean for each agent:
// - One whose ground was cut again finds its triangle, or is pushed, trapped or stranded.
// - A route that a change has cut is planned again at once.
// - An obstacle that has only shifted, without opening or shutting any gap, is left for each walker to notice and go
//   round when it comes in sight.
// - Where a way has opened, those near it or cut off plan again at once, and the others when there is time to spare.
// All this is decided from the zone's geometry, never from how it is cut into triangles.
#include "crowd/crowd.h"

// In radii: how near an opening must be for a route to be planned again at once, and how near a change must be for
// one who is trapped or stranded to look for ground again.
static const double NEAR_OPENING = 60, NEAR_TRAP = 30;

// Whether any change to a mesh since `since` may have touched `bounds`; with `reconnecting`, any that did more than
// shift.
static bool has_changed(const ProwlMesh *mesh, uint64_t since, ProwlBounds bounds, bool reconnecting) {
    if (mesh->revision - since > PROWL_REMEMBERED_CHANGES) return true;
    for (; since < mesh->revision; since++) {
        const ProwlChange *change = &mesh->changes[since % PROWL_REMEMBERED_CHANGES];
        if (prowl_bounds_overlap(change->bounds, bounds) && (change->reconnects || !reconnecting)) return true;
    }
    return false;
}

static bool is_outdated(const ProwlProfile *profile) {
    return profile->is_replaced || profile->revision != profile->view->mesh.revision;
}

static void check_footing(ProwlCrowd *crowd, ProwlAgent *agent) {
    const ProwlProfile *profile = &crowd->profiles.items[agent->profile];
    if (agent->on_link || agent->driven || !is_outdated(profile)) return;
    ProwlVector position = prowl_agent_centre(agent);
    ProwlPoint before = agent->place.point;
    uint8_t footing = agent->footing;
    ProwlBounds around = prowl_bounds_around(position, footing == PROWL_ON_GROUND ? 0 : NEAR_TRAP * agent->radius);
    bool may_be_freed = footing == PROWL_UNDER_OBSTACLE && crowd->changes.count > 0;
    if (!profile->is_replaced && !may_be_freed && !has_changed(&profile->view->mesh, profile->revision, around, false))
        return;
    crowd->phases[PROWL_CROWD_ZONE_PHASE].count++;
    prowl_agent_find_ground(crowd, agent, glms_vec2_negate(agent->facing));
    double pushed = prowl_point_distance(before, agent->place.point);
    if (footing == agent->footing && pushed == 0) return;
    if (footing != agent->footing || pushed > agent->radius) {
        agent->wants_plan = prowl_agent_is_bound(agent);
        agent->is_searching = false;
    }
    prowl_crowd_touch(crowd, agent);
}

static bool leg_touches(ProwlVector a, ProwlVector b, ProwlBounds bounds) {
    ProwlBounds leg = {a, a};
    prowl_bounds_include(&leg, b);
    if (!prowl_bounds_overlap(leg, bounds)) return false;
    ProwlVector along = prowl_subtract(b, a), half = prowl_scale(prowl_subtract(bounds.max, bounds.min), 0.5);
    return fabs(prowl_cross(along, prowl_subtract(prowl_add(bounds.min, half), a))) <=
           fabs(along.x) * half.y + fabs(along.y) * half.x;
}

static bool can_walk(const ProwlCrowd *crowd, const ProwlAgent *agent, ProwlPoint from, ProwlPoint to) {
    const ProwlMesh *mesh = prowl_agent_mesh(crowd, agent);
    ProwlPlace places[PROWL_MAX_PLACES];
    int count = prowl_mesh_locate(mesh, from, 0, places);
    while (count > 0 && !prowl_mesh_walks_to(mesh, places[count - 1], to, agent->radius, NULL)) count--;
    return count > 0;
}

// Whether its route is cut, or now crosses ground that may cost more.
static bool route_is_spoilt(const ProwlCrowd *crowd, const ProwlAgent *agent, double margin) {
    ProwlWaypoint from = {agent->place.point, 0, {0, 0}};
    for (int32_t i = agent->waypoint; i < agent->route.waypoints.count; from = agent->route.waypoints.items[i++]) {
        ProwlPoint to = agent->route.waypoints.items[i].point;
        if (i == agent->waypoint && agent->on_link) continue;
        if (from.link.generation != 0) {
            const ProwlLink *link = prowl_zone_link(crowd->zone, from.link);
            if (!link || !link->enabled) return true;
            continue;
        }
        bool is_touched = false, may_cost_more = false;
        for (int32_t number = 0; number < crowd->changes.count; number++) {
            const ProwlChange *change = &crowd->changes.items[number];
            if (!leg_touches(prowl_ground(from.point), prowl_ground(to), prowl_bounds_grown(change->bounds, margin)))
                continue;
            is_touched = true;
            may_cost_more |= change->opened && prowl_agent_has_costs(crowd, agent);
        }
        if (may_cost_more || (is_touched && !can_walk(crowd, agent, from.point, to))) return true;
    }
    return false;
}

// How far it is to the nearest opening that may shorten its route; INFINITY if none may. Without links and costs, one
// may only if a straight way through it is shorter.
static double nearest_shortcut(const ProwlCrowd *crowd, const ProwlAgent *agent, double margin) {
    bool any_will_do = agent->route.is_partial || crowd->zone->links.count > 0 || prowl_agent_has_costs(crowd, agent);
    ProwlVector position = prowl_agent_centre(agent),
                end = prowl_ground(prowl_array_last(&agent->route.waypoints).point);
    double nearest = crowd->link_revision != crowd->zone->link_revision ? PROWL_MAX_COORDINATE : INFINITY;
    for (int32_t number = 0; number < crowd->changes.count; number++) {
        const ProwlChange *change = &crowd->changes.items[number];
        if (!change->opened) continue;
        ProwlBounds bounds = prowl_bounds_grown(change->bounds, margin);
        double distance = prowl_bounds_distance(bounds, position);
        if (any_will_do || (!agent->corner.is_last && distance + prowl_bounds_distance(bounds, end) < agent->remaining))
            nearest = prowl_min(nearest, distance);
    }
    return nearest;
}

static void check_route(ProwlCrowd *crowd, ProwlAgent *agent) {
    if (!prowl_agent_has_route(agent) || agent->wants_plan) return;
    double margin = 2 * (crowd->profiles.items[agent->profile].view->body.clearance + crowd->zone->inset);
    double shortcut = nearest_shortcut(crowd, agent, margin);
    agent->wants_plan = (agent->route.is_partial ? shortcut < INFINITY : shortcut <= NEAR_OPENING * agent->radius) ||
                        route_is_spoilt(crowd, agent, margin);
    agent->wants_shortcut |= shortcut < INFINITY;
    if (agent->wants_plan || shortcut < INFINITY) prowl_crowd_touch(crowd, agent);
}

// Whether a change did more than shift an obstacle, for any of the crowd's bodies.
static bool reconnects(const ProwlCrowd *crowd, const ProwlChange *change) {
    for (int32_t i = 0; i < crowd->profiles.count && !change->reconnects; i++) {
        const ProwlProfile *profile = &crowd->profiles.items[i];
        bool minds_doors = crowd->door_revision != crowd->zone->door_revision && prowl_holds_keys(&profile->costs.keys);
        if (profile->view && (profile->is_replaced || minds_doors ||
                              has_changed(&profile->view->mesh, profile->revision, change->bounds, true)))
            return true;
    }
    return change->reconnects;
}

// Lists in `changes` those that may cut routes or open ways.
static bool list_changes(ProwlCrowd *crowd) {
    const ProwlZone *zone = crowd->zone;
    crowd->changes.count = 0;
    if (zone->revision - crowd->zone_revision > PROWL_REMEMBERED_CHANGES) {
        ProwlBounds everywhere = {{-4 * PROWL_MAX_COORDINATE, -4 * PROWL_MAX_COORDINATE},
                                  {4 * PROWL_MAX_COORDINATE, 4 * PROWL_MAX_COORDINATE}};
        return prowl_array_push(&crowd->changes, (ProwlChange){everywhere, true});
    }
    for (uint64_t revision = crowd->zone_revision; revision < zone->revision; revision++) {
        const ProwlChange *change = &zone->changes[revision % PROWL_REMEMBERED_CHANGES];
        if (!change->sight_only && (change->ground || reconnects(crowd, change)) &&
            !prowl_array_push(&crowd->changes, *change))
            return false;
    }
    return true;
}

bool prowl_crowd_follow_zone(ProwlCrowd *crowd) {
    ProwlZone *zone = crowd->zone;
    if (!prowl_zone_catch_up(zone)) return false;
    if (crowd->has_lost) prowl_crowd_track(crowd, PROWL_IS_KEEPING_UP, 0);
    crowd->has_lost = false;
    bool links_have_changed = crowd->link_revision != zone->link_revision;
    bool doors_have_changed = crowd->door_revision != zone->door_revision;
    bool has_news = crowd->zone_revision != zone->revision || links_have_changed || doors_have_changed;
    for (int32_t i = 0; i < crowd->profiles.count; i++) {
        const ProwlProfile *profile = &crowd->profiles.items[i];
        if (!profile->view) continue;
        if (!prowl_profile_refresh(crowd, i)) return false;
        has_news |= is_outdated(profile);
    }
    if (!has_news) return true;
    crowd->is_still &= !prowl_crowd_is_cutting(crowd);
    if (!list_changes(crowd)) return false;
    // The change itself, and checking the routes, have taken their share of this frame.
    if (crowd->changes.count > 0) prowl_crowd_charge(crowd, prowl_crowd_budget(crowd) / 2);
    crowd->paused.is_outdated |= crowd->zone_revision != zone->revision || links_have_changed;
    crowd->has_paid_for_clusters &= crowd->base_revision == zone->base.revision && !links_have_changed;
    crowd->base_revision = zone->base.revision;
    crowd->has_opened = links_have_changed;
    for (int32_t i = 0; i < crowd->changes.count; i++) crowd->has_opened |= crowd->changes.items[i].opened;
    for (int32_t i = 0; i < crowd->agents.count; i++) {
        ProwlAgent *agent = &crowd->agents.items[i];
        if (doors_have_changed) agent->may_coast = 0;
        check_footing(crowd, agent);
        if (crowd->changes.count > 0 || links_have_changed) check_route(crowd, agent);
        if (agent->order.obstacle.generation != 0) prowl_agent_watch_obstacle(crowd, agent);
        if (crowd->has_opened && prowl_agent_has_leader(agent)) prowl_agent_track(crowd, agent, 0);
    }
    for (int32_t i = 0; i < crowd->profiles.count; i++) {
        ProwlProfile *profile = &crowd->profiles.items[i];
        if (profile->view) profile->revision = profile->view->mesh.revision;
        profile->is_replaced = false;
    }
    crowd->zone_revision = zone->revision;
    crowd->link_revision = zone->link_revision;
    crowd->door_revision = zone->door_revision;
    crowd->has_opened = false;
    return true;
}
