// Doors. A shut door that anybody may open is no hole in the mesh, so an agent is kept off it here instead. If its
// route leads through a door, it stops, opens it, passes, and shuts it behind itself if the door asks for that.
#include "crowd/outlines.h"
#include "crowd/step.h"
#include "nav/mesh/members.h"

enum { MOST_DOORS = PROWL_MAX_GROUND_LIMITS - 1, MOST_FOUND = 64 };
// In radii: from how near it opens a door, how near those who are coming must be for it to be left open for them, and
// how far off it gives up shutting one whose doorway is not clear.
static const float ARMS_LENGTH = 1, LEFT_OPEN_FOR = 8, GIVEN_UP_AT = 16;
// The seconds without progress after which it opens a door that its route only brushes.
static const float BRUSHES_FOR = 0.3F;

static double gap_to(const ProwlObstacle *door, const ProwlAgent *agent) {
    ProwlVector position = prowl_agent_centre(agent);
    return prowl_shape_contains(&door->shape, position)
               ? 0
               : prowl_distance(position, prowl_outline_nearest(&door->shape, position));
}

bool prowl_meets_own_door(const ProwlAgentStep *step, ProwlVector to) {
    const ProwlProfile *profile = &step->crowd->profiles.items[step->agent->profile];
    if (!prowl_holds_keys(&profile->costs.keys)) return false;
    ProwlPoint end = prowl_mesh_walk(step->mesh, step->agent->place, to, NULL, NULL).end.point;
    double margin = 1.1 * profile->view->body.clearance + 4 * step->mesh->tolerance, share = 0;
    const ProwlObstacle *door = prowl_zone_door_ahead(step->crowd->zone, end, end, margin, &share);
    return door && prowl_door_admits(&door->door, &profile->costs.keys);
}

// Whether the next stretch of its route leads through the door.
static bool leads_through(const ProwlAgent *agent, const ProwlObstacle *door, double stretch) {
    ProwlVector from = prowl_agent_centre(agent);
    for (int32_t i = agent->waypoint; stretch > 0 && i < agent->route.waypoints.count; i++) {
        ProwlVector to = prowl_ground(agent->route.waypoints.items[i].point);
        if (prowl_outline_crosses(&door->shape, from, to)) return true;
        if (agent->route.waypoints.items[i].link.generation != 0) break;
        stretch -= prowl_distance(from, to);
        from = to;
    }
    return false;
}

typedef struct {
    const ProwlZone *zone;
    const ProwlAgent *agent;
    const ProwlObstacle *doors[MOST_DOORS]; // nearest first
    double gaps[MOST_DOORS];
    int count;
    double reach;
    bool is_any; // even beyond that reach
} Nearby;

static bool note_door(void *context, int32_t slot) {
    Nearby *nearby = (Nearby *)context;
    const ProwlMember *member = &nearby->zone->members.slots.items[slot];
    if (member->role != PROWL_ROLE_DOOR) return true;
    const ProwlObstacle *door = &nearby->zone->obstacles.items[member->index];
    if (!prowl_obstacle_blocks(nearby->zone, door, nearby->agent->place.point.height)) return true;
    double gap = gap_to(door, nearby->agent);
    nearby->is_any = true;
    // One on whom a door has been shut may walk out of it.
    if (gap == 0 || gap > nearby->reach) return true;
    int hole = nearby->count < MOST_DOORS ? nearby->count++ : MOST_DOORS;
    for (; hole > 0 && (gap < nearby->gaps[hole - 1] ||
                        (gap == nearby->gaps[hole - 1] && slot < nearby->doors[hole - 1]->handle.slot));
         hole--) {
        if (hole == MOST_DOORS) continue;
        nearby->doors[hole] = nearby->doors[hole - 1];
        nearby->gaps[hole] = nearby->gaps[hole - 1];
    }
    if (hole == MOST_DOORS) return true;
    nearby->doors[hole] = door;
    nearby->gaps[hole] = gap;
    return true;
}

void prowl_avoid_doors(ProwlAgentStep *step) {
    ProwlAgent *agent = step->agent;
    const ProwlZone *zone = step->crowd->zone;
    ProwlVector position = prowl_agent_centre(agent);
    double kept = prowl_standoff(step->crowd, agent);
    Nearby nearby = {zone, agent, .reach = kept + prowl_asking_distance(agent)};
    double coasting_reach = nearby.reach + PROWL_LONGEST_COAST * agent->speed;
    prowl_locator_overlap(&zone->footprints->index, prowl_bounds_around(position, coasting_reach), note_door, &nearby);
    step->minds_ground |= nearby.is_any;
    for (int i = 0; i < nearby.count; i++) {
        const ProwlObstacle *door = nearby.doors[i];
        if (!prowl_door_admits(&door->door, &step->crowd->profiles.items[agent->profile].costs.keys)) continue;
        vec2s normal = offset_direction(offset_between(position, prowl_outline_nearest(&door->shape, position)));
        float room = (float)prowl_max(nearby.gaps[i] - kept, 0);
        if (!offset_is_zero(normal)) step->limits[step->limit_count++] = (ProwlLimit){normal, room / step->seconds};
        bool is_in_way = leads_through(agent, door, 2 * nearby.reach) ||
                         ((agent->stall > BRUSHES_FOR || prowl_same_handle(agent->door.ahead, door->handle)) &&
                          room < 0.2F * agent->radius && glms_vec2_dot(step->course, normal) > 0);
        if (!is_in_way || step->is_at_door || !prowl_agent_has_route(agent)) continue;
        if (!step->gave_way) step->wish = offset_limited(step->wish, sqrtf(agent->acceleration * room));
        if (room > ARMS_LENGTH * agent->radius) continue;
        if (!prowl_same_handle(agent->door.ahead, door->handle)) agent->door.opened_for = 0;
        agent->door.ahead = door->handle;
        step->is_at_door = true;
        step->requests |= PROWL_WANTS_DOOR;
    }
}

static bool announce(ProwlCrowd *crowd, ProwlCrowdEventKind kind, const ProwlAgent *agent, ProwlHandle door) {
    return prowl_array_push(&crowd->events, (ProwlCrowdEvent){kind, agent->handle, door});
}

static bool set_state(ProwlCrowd *crowd, const ProwlAgent *agent, const ProwlObstacle *door, ProwlDoorState state) {
    ProwlDoor changed = door->door;
    changed.state = state;
    return prowl_array_reserve(&crowd->events, (int64_t)crowd->events.count + 1) &&
           prowl_zone_set_door(crowd->zone, door->handle, &changed, NULL) == PROWL_OK &&
           announce(crowd, state == PROWL_DOOR_OPEN ? PROWL_EVENT_DOOR_OPENED : PROWL_EVENT_DOOR_SHUT, agent,
                    door->handle);
}

// Lists in `found` those who may be within `reach` of a door, and gives how many.
static int32_t find_near(const ProwlCrowd *crowd, const ProwlObstacle *door, double reach, int32_t *found) {
    ProwlVector min = door->bounds.min, max = door->bounds.max;
    ProwlVicinity vicinity = {prowl_between(min, max, 0.5), 0.5 * prowl_distance(min, max) + reach, 1, 1};
    int32_t count = prowl_neighbours_find(&crowd->neighbours, &vicinity, found, MOST_FOUND);
    for (int32_t i = 0; i < count; i++) found[i] = crowd->neighbours.order.items[found[i]];
    return count;
}

static bool is_being_opened(const ProwlCrowd *crowd, ProwlHandle door) {
    PROWL_EACH_MARKED (crowd, i, PROWL_WANTS_DOOR) {
        const ProwlDoorWork *work = &crowd->agents.items[i].door;
        if (work->opened_for > 0 && prowl_same_handle(work->ahead, door)) return true;
    }
    return false;
}

static bool open_door(ProwlCrowd *crowd, ProwlAgent *agent) {
    ProwlDoorWork *work = &agent->door;
    const ProwlObstacle *door = prowl_zone_obstacle(crowd->zone, work->ahead);
    if (door->door.state == PROWL_DOOR_OPEN) return true;
    if (work->opened_for == 0) {
        if (is_being_opened(crowd, work->ahead)) return true;
        if (!announce(crowd, PROWL_EVENT_DOOR_OPENING, agent, work->ahead)) return false;
    }
    work->opened_for += crowd->step_seconds;
    if (work->opened_for < door->door.open_time) return true;
    ProwlDoorState was = door->door.state;
    if (!set_state(crowd, agent, door, PROWL_DOOR_OPEN)) return false;
    work->opened_for = 0;
    if (!door->door.shut_behind) return true;
    work->behind = work->ahead;
    work->was_locked = was == PROWL_DOOR_LOCKED;
    return true;
}

static bool shut_door(ProwlCrowd *crowd, ProwlAgent *agent) {
    ProwlDoorWork *work = &agent->door;
    const ProwlObstacle *door = prowl_zone_obstacle(crowd->zone, work->behind);
    if (!door || door->door.state != PROWL_DOOR_OPEN) {
        work->behind = (ProwlHandle){0};
        return true;
    }
    double gap = gap_to(door, agent), reach = LEFT_OPEN_FOR * agent->radius;
    if (gap < prowl_standoff(crowd, agent) || leads_through(agent, door, reach) || (agent->wants_plan && gap < reach))
        return true;
    if (!prowl_crowd_sort(crowd)) return false;
    int32_t found[MOST_FOUND];
    bool is_clear = true;
    for (int32_t i = find_near(crowd, door, reach, found) - 1; i >= 0; i--) {
        ProwlAgent *other = &crowd->agents.items[found[i]];
        double height = other->place.point.height;
        if (other == agent || height < door->shape.bottom - crowd->zone->climb || height > door->shape.top) continue;
        double others = gap_to(door, other);
        bool is_coming = others < reach && leads_through(other, door, reach);
        is_clear &= !is_coming && others >= 0.99 * prowl_min(other->radius, prowl_standoff(crowd, other));
        if (is_coming && other->door.behind.generation == 0) { // the last one through shuts it
            other->door.behind = work->behind;
            other->door.was_locked = work->was_locked;
            work->behind = (ProwlHandle){0};
            prowl_crowd_touch(crowd, other);
            return true;
        }
    }
    if (is_clear && !set_state(crowd, agent, door, work->was_locked ? PROWL_DOOR_LOCKED : PROWL_DOOR_SHUT))
        return false;
    if (is_clear || gap > GIVEN_UP_AT * agent->radius) work->behind = (ProwlHandle){0};
    return true;
}

bool prowl_crowd_work_doors(ProwlCrowd *crowd) {
    PROWL_EACH_MARKED (crowd, i, PROWL_WANTS_DOOR | PROWL_HAS_DOOR) {
        bool wants_door = crowd->marks.items[i] & PROWL_WANTS_DOOR;
        ProwlAgent *agent = &crowd->agents.items[i];
        if (!wants_door) agent->door = (ProwlDoorWork){{0, 0}, agent->door.behind, 0, agent->door.was_locked};
        if (agent->door.behind.generation != 0 && !shut_door(crowd, agent)) return false;
        if (wants_door && !open_door(crowd, agent)) return false;
        prowl_agent_publish(crowd, i);
    }
    // A door that needs a key is a wall while it is shut, so the ground has changed.
    return prowl_crowd_follow_zone(crowd);
}
