// Going to an obstacle, such as a building. Each agent takes the nearest free place along its side, and once the side
// is full, in a second ring round that, and so on.
#include "crowd/outlines.h"
#include "crowd/plan.h"

enum { MOST_RINGS = 32, MOST_SAMPLES = 2048, CORNER_SAMPLES = 8, SAMPLES_A_UNIT = 5 };
// As a multiple of two radii, the distance between those who stand side by side.
static const double APART = 1.1;

// The place of one who stands near the obstacle or is on its way to it.
typedef struct {
    ProwlPoint point;
    double reach, standoff; // how far off it keeps the chooser, and how far it is from the obstacle
} Taken;

typedef struct {
    const ProwlCrowd *crowd;
    const ProwlAgent *agent;
    const ProwlProfile *profile;
    const ProwlShape *shape;
    ProwlPoint from;
    double height;     // of the obstacle's floor, roughly
    double level;      // of the last place that was found on that
    double standoff;   // of the ring
    int32_t component; // of the ground that the agent can reach; PROWL_NONE for any
    bool has_room;     // some of the ring lies on that ground
    double least;
    ProwlPoint best;
    PROWL_ARRAY(Taken) taken; // those that matter to this ring come first
    int32_t in_ring, latest;
    int64_t work;
} SideChoice;

// It asks the one who had taken the last position first.
static bool is_taken(SideChoice *choice, ProwlPoint point) {
    for (int32_t i = 0; i < choice->in_ring; i++) {
        const Taken *taken = &choice->taken.items[choice->latest];
        double reach = taken->reach * taken->reach, rise = point.height - taken->point.height;
        if (prowl_distance_squared(prowl_ground(point), prowl_ground(taken->point)) + rise * rise < reach) return true;
        choice->latest = choice->latest + 1 < choice->in_ring ? choice->latest + 1 : 0;
    }
    return false;
}

static void try_position(SideChoice *choice, ProwlVector position) {
    double distance = prowl_distance(position, prowl_ground(choice->from)), radius = choice->agent->radius;
    choice->work++;
    if (distance >= choice->least || (choice->has_room && is_taken(choice, prowl_lift(position, choice->level))))
        return;
    choice->work += 4;
    const ProwlProfile *profile = choice->profile;
    const ProwlView *view = profile->view;
    ProwlPlace place;
    if (prowl_shape_contains(choice->shape, position) ||
        prowl_distance(position, prowl_outline_nearest(choice->shape, position)) < 0.99 * choice->standoff ||
        !prowl_mesh_nearest(&view->mesh, prowl_lift(position, choice->height),
                            0.2 * prowl_standoff(choice->crowd, choice->agent), NULL, NULL, &place) ||
        place.point.height > choice->shape->top ||
        place.point.height < choice->shape->bottom - choice->crowd->zone->climb - 2 * radius) {
        return;
    }
    place = prowl_mesh_settle(&view->mesh, place, PROWL_NONE);
    if (!prowl_profile_keep_clear(profile, &place) ||
        (choice->component != PROWL_NONE && view->mesh.triangles.items[place.triangle].component != choice->component))
        return;
    choice->has_room = true;
    choice->level = place.point.height;
    if (is_taken(choice, place.point)) return;
    choice->least = distance;
    choice->best = place.point;
}

static void try_side(SideChoice *choice, ProwlVector a, ProwlVector b, double spacing) {
    ProwlVector along = prowl_normalize(prowl_subtract(b, a)),
                out = prowl_scale(prowl_left_of(along), choice->standoff);
    int samples = (int)prowl_clamp(ceil(prowl_distance(a, b) / spacing), 1, MOST_SAMPLES);
    for (int side = -1; side <= 1; side += 2) { // it may be wound either way
        for (int i = -1; i < samples; i++) {
            double share = i < 0 ? prowl_nearest_share(a, b, prowl_ground(choice->from)) : (double)i / samples;
            try_position(choice, prowl_add(prowl_between(a, b, share), prowl_scale(out, side)));
        }
        for (int i = 1; i <= CORNER_SAMPLES; i++) {
            ProwlVector turned =
                prowl_between(prowl_scale(prowl_left_of(along), side), along, (double)i / CORNER_SAMPLES);
            try_position(choice, prowl_add(b, prowl_scale(prowl_normalize(turned), choice->standoff)));
        }
    }
}

static void try_rings(SideChoice *choice, double first_standoff, double spacing) {
    const ProwlShape *shape = choice->shape;
    choice->has_room = true;
    for (int ring = 0; ring < MOST_RINGS && choice->has_room && choice->least == INFINITY; ring++) {
        choice->standoff = first_standoff + ring * 2 * APART * choice->agent->radius;
        choice->has_room = false;
        choice->in_ring = choice->latest = 0;
        for (Taken *taken = choice->taken.items, *end = taken + choice->taken.count; taken != end; taken++) {
            if (fabs(taken->standoff - choice->standoff) >
                taken->reach + 0.2 * first_standoff + 0.01 * choice->standoff)
                continue;
            Taken held = choice->taken.items[choice->in_ring];
            choice->taken.items[choice->in_ring++] = *taken;
            *taken = held;
        }
        choice->work += choice->taken.count / 32;
        for (int32_t r = 0, first = 0; r < shape->ring_ends.count; first = shape->ring_ends.items[r++]) {
            for (int32_t i = first, before = shape->ring_ends.items[r] - 1; i < shape->ring_ends.items[r];
                 before = i++) {
                try_side(choice, shape->points.items[before], shape->points.items[i], spacing);
            }
        }
    }
}

static bool list_taken(SideChoice *choice, ProwlBounds around) {
    const ProwlCrowd *crowd = choice->crowd;
    const ProwlAgent *agent = choice->agent;
    choice->work += crowd->agents.count / 4;
    for (int32_t i = 0; i < crowd->agents.count; i++) {
        const ProwlAgent *other = &crowd->agents.items[i];
        ProwlVector position = prowl_agent_centre(other);
        bool counts =
            prowl_agent_is_under_way(other)
                ? other->order.sides_chosen > 0 && prowl_same_handle(other->order.obstacle, agent->order.obstacle)
                : prowl_bounds_overlap(around, (ProwlBounds){position, position});
        if (!counts || other == agent) continue;
        ProwlPoint held = prowl_agent_is_under_way(other)       ? other->goal
                          : other->state == PROWL_AGENT_ARRIVED ? other->home
                                                                : other->place.point;
        Taken taken = {held, APART * (agent->radius + other->radius),
                       prowl_distance(prowl_ground(held), prowl_outline_nearest(choice->shape, prowl_ground(held)))};
        if (!prowl_array_push(&choice->taken, taken)) return false;
    }
    return true;
}

bool prowl_plan_side(ProwlPlanning *planning, ProwlAgent *agent, ProwlPoint from) {
    ProwlCrowd *crowd = planning->crowd;
    const ProwlObstacle *obstacle = prowl_zone_obstacle(crowd->zone, agent->order.obstacle);
    if (!obstacle) return true;
    const ProwlShape *shape = &obstacle->shape;
    ProwlProfile profile;
    ProwlPlace place;
    if (!prowl_agent_use_keys(crowd, agent, &profile, &place)) return false;
    double standoff = prowl_standoff(crowd, agent) * 1.001;
    double size = prowl_distance(obstacle->bounds.min, obstacle->bounds.max);
    double height = isinf(shape->bottom) ? prowl_min(agent->place.point.height, shape->top) : shape->bottom;
    SideChoice choice = {crowd,  agent,    &profile,
                         shape,  from,     height,
                         height, standoff, profile.view->mesh.triangles.items[place.triangle].component,
                         false,  INFINITY, obstacle->position};
    double spacing = prowl_max(0.25 * agent->radius, 4 * size / MOST_SAMPLES);
    bool is_listed =
        list_taken(&choice, prowl_bounds_grown(obstacle->bounds, standoff + MOST_RINGS * 2 * APART * agent->radius));
    if (is_listed) try_rings(&choice, standoff, spacing);
    choice.component = PROWL_NONE; // a link may lead there, and otherwise it goes as near as it can
    if (is_listed) try_rings(&choice, standoff, spacing);
    prowl_array_free(&choice.taken);
    if (!is_listed) return false;
    planning->budget -= choice.work / SAMPLES_A_UNIT + prowl_keys_work(crowd, agent);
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
