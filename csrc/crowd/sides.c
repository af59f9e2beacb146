// Going to an obstacle, such as a building. Each agent takes the nearest free place along its side, and once the side
// is full, in a second ring round that, and so on.
#include "crowd/crowd.h"
#include "crowd/outlines.h"

enum { MOST_RINGS = 32, MOST_SAMPLES = 2048, CORNER_SAMPLES = 8 };
// As a multiple of two radii, the distance between those who stand side by side.
static const double APART = 1.1;

typedef struct {
    const ProwlCrowd *crowd;
    const ProwlAgent *agent;
    const ProwlProfile *profile;
    const ProwlShape *shape;
    ProwlPoint from;
    double height;     // of the obstacle's floor, roughly
    double standoff;   // of the ring
    int32_t component; // of the ground that the agent can reach; PROWL_NONE for any
    bool has_room;     // some of the ring lies on that ground
    double least;
    ProwlPoint best;
} Choice;

// `listed` holds those who stand near the obstacle or are on their way to it.
static bool is_taken(const Choice *choice, ProwlPoint point) {
    for (int32_t i = 0; i < choice->crowd->listed.count; i++) {
        const ProwlAgent *other = &choice->crowd->agents.items[choice->crowd->listed.items[i]];
        ProwlPoint held = prowl_agent_is_under_way(other)       ? other->goal
                          : other->state == PROWL_AGENT_ARRIVED ? other->home
                                                                : other->place.point;
        if (prowl_point_distance(point, held) < APART * (choice->agent->radius + other->radius)) return true;
    }
    return false;
}

static void try_spot(Choice *choice, ProwlVector spot) {
    double distance = prowl_distance(spot, prowl_ground(choice->from)), radius = choice->agent->radius;
    if (distance >= choice->least) return;
    const ProwlProfile *profile = choice->profile;
    const ProwlView *view = profile->view;
    ProwlPlace place;
    if (prowl_shape_contains(choice->shape, spot) ||
        prowl_distance(spot, prowl_outline_nearest(choice->shape, spot)) < 0.99 * choice->standoff ||
        !prowl_mesh_nearest(&view->mesh, prowl_lift(spot, choice->height), 0.2 * choice->standoff, NULL, NULL,
                            &place) ||
        place.point.height > choice->shape->top ||
        place.point.height < choice->shape->bottom - choice->crowd->zone->climb - 2 * radius) {
        return;
    }
    place = prowl_mesh_settle(&view->mesh, place, PROWL_NONE);
    if (!prowl_profile_keep_clear(profile, &place) ||
        (choice->component != PROWL_NONE && view->mesh.triangles.items[place.triangle].component != choice->component))
        return;
    choice->has_room = true;
    if (is_taken(choice, place.point)) return;
    choice->least = distance;
    choice->best = place.point;
}

static void try_side(Choice *choice, ProwlVector a, ProwlVector b, double spacing) {
    ProwlVector along = prowl_normalize(prowl_subtract(b, a)),
                out = prowl_scale(prowl_left_of(along), choice->standoff);
    int samples = (int)prowl_clamp(ceil(prowl_distance(a, b) / spacing), 1, MOST_SAMPLES);
    for (int side = -1; side <= 1; side += 2) { // it may be wound either way
        for (int i = -1; i < samples; i++) {
            double share = i < 0 ? prowl_nearest_share(a, b, prowl_ground(choice->from)) : (double)i / samples;
            try_spot(choice, prowl_add(prowl_between(a, b, share), prowl_scale(out, side)));
        }
        for (int i = 1; i <= CORNER_SAMPLES; i++) {
            ProwlVector turned =
                prowl_between(prowl_scale(prowl_left_of(along), side), along, (double)i / CORNER_SAMPLES);
            try_spot(choice, prowl_add(b, prowl_scale(prowl_normalize(turned), choice->standoff)));
        }
    }
}

static void try_rings(Choice *choice, double first_standoff, double spacing) {
    const ProwlShape *shape = choice->shape;
    choice->has_room = true;
    for (int ring = 0; ring < MOST_RINGS && choice->has_room && choice->least == INFINITY; ring++) {
        choice->standoff = first_standoff + ring * 2 * APART * choice->agent->radius;
        choice->has_room = false;
        for (int32_t r = 0, first = 0; r < shape->ring_ends.count; first = shape->ring_ends.items[r++]) {
            for (int32_t i = first, before = shape->ring_ends.items[r] - 1; i < shape->ring_ends.items[r];
                 before = i++) {
                try_side(choice, shape->points.items[before], shape->points.items[i], spacing);
            }
        }
    }
}

static bool list_others(ProwlCrowd *crowd, const ProwlAgent *agent, ProwlBounds around) {
    if (!prowl_array_reserve(&crowd->listed, crowd->agents.count)) return false;
    crowd->listed.count = 0;
    for (int32_t i = 0; i < crowd->agents.count; i++) {
        const ProwlAgent *other = &crowd->agents.items[i];
        ProwlVector spot = prowl_agent_spot(other);
        bool counts =
            prowl_agent_is_under_way(other)
                ? other->order.sides_chosen > 0 && prowl_same_handle(other->order.obstacle, agent->order.obstacle)
                : prowl_bounds_overlap(around, (ProwlBounds){spot, spot});
        if (counts && other != agent) crowd->listed.items[crowd->listed.count++] = i;
    }
    return true;
}

bool prowl_agent_choose_side(ProwlCrowd *crowd, ProwlAgent *agent, ProwlPoint from) {
    const ProwlObstacle *obstacle = prowl_zone_obstacle(crowd->zone, agent->order.obstacle);
    if (!obstacle) return true;
    const ProwlShape *shape = &obstacle->shape;
    ProwlProfile profile;
    ProwlPlace place;
    if (!prowl_agent_use_keys(crowd, agent, &profile, &place)) return false;
    double standoff = prowl_standoff(crowd, agent) * 1.001;
    double size = prowl_distance(obstacle->bounds.min, obstacle->bounds.max);
    if (!list_others(crowd, agent,
                     prowl_bounds_grown(obstacle->bounds, standoff + MOST_RINGS * 2 * APART * agent->radius))) {
        return false;
    }
    double height = isinf(shape->bottom) ? prowl_min(agent->place.point.height, shape->top) : shape->bottom;
    Choice choice = {crowd, agent,    &profile,          shape,
                     from,  height,   standoff,          profile.view->mesh.triangles.items[place.triangle].component,
                     false, INFINITY, obstacle->position};
    double spacing = prowl_max(0.25 * agent->radius, 4 * size / MOST_SAMPLES);
    try_rings(&choice, standoff, spacing);
    choice.component = PROWL_NONE; // a link may lead there, and otherwise it goes as near as it can
    try_rings(&choice, standoff, spacing);
    agent->goal = choice.best;
    agent->order.standoff =
        (float)prowl_distance(prowl_ground(choice.best), prowl_outline_nearest(shape, prowl_ground(choice.best)));
    agent->order.sides_chosen++;
    return true;
}

ProwlPoint prowl_agent_approach(const ProwlCrowd *crowd, const ProwlAgent *agent) {
    const ProwlObstacle *obstacle = prowl_zone_obstacle(crowd->zone, agent->order.obstacle);
    int32_t i = agent->route.waypoints.count - 2;
    for (; obstacle && i > 0; i--) {
        ProwlVector corner = prowl_ground(agent->route.waypoints.items[i].point);
        if (prowl_distance(corner, prowl_outline_nearest(&obstacle->shape, corner)) >
            agent->order.standoff + agent->radius)
            break;
    }
    return agent->route.waypoints.items[i].point;
}

void prowl_agent_watch_obstacle(ProwlCrowd *crowd, ProwlAgent *agent) {
    const ProwlObstacle *obstacle = prowl_zone_obstacle(crowd->zone, agent->order.obstacle);
    if (!obstacle) {
        prowl_agent_conclude(agent, PROWL_AGENT_UNREACHABLE);
    } else {
        ProwlVector goal = prowl_ground(agent->goal);
        double standoff = prowl_distance(goal, prowl_outline_nearest(&obstacle->shape, goal));
        bool has_moved = fabs(standoff - agent->order.standoff) > 0.5 * agent->radius;
        bool may_reach = agent->state == PROWL_AGENT_UNREACHABLE && crowd->has_opened;
        if (agent->order.sides_chosen == 0 || agent->is_yielding || !(has_moved || may_reach)) return;
        agent->order.sides_chosen = 0;
        if (agent->activity != PROWL_TRAVELLING) prowl_agent_set_out(crowd, agent, PROWL_TRAVELLING);
        agent->wants_plan = true;
        agent->is_searching = false;
    }
    prowl_crowd_touch(crowd, agent);
}
