// Making way. Stepping aside is no use in a corridor, so an agent that is asked to make way floods the ground for the
// nearest refuge that is clear of the other's route, retreats there with the other's rank, and waits for it to go by.
// It asks those in its own way to do the same. One whose only refuge lies behind the other takes a higher rank
// instead, so that the other backs out first. This is priority inheritance with backtracking, on continuous ground.
#include "crowd/step.h"
#include "nav/mesh/lattice.h"

// The points that one flood may settle, and that all the floods of a step may before the rest are put off.
enum { MOST_POINTS = 3000, POINTS_A_STEP = 600, MOST_TAKEN = 64, MOST_NEIGHBOURS = 24, LATTICE_RADIUS = 1000 };
// As multiples of two radii: how far a refuge is from a route, and from anybody else.
static const double CLEAR_OF_ROUTE = 1.15, CLEAR_OF_OTHERS = 1.05;
// In lattice steps: what it costs to pass somebody who can be asked to move, and one who cannot.
static const double PASSING = 2, BARRIER = 1e5;

typedef struct {
    const ProwlCrowd *crowd;
    const ProwlAgent *agent, *asker, *root; // the asker is the root, or is making way for it
    ProwlLattice lattice;
    const ProwlAgent *taken[MOST_TAKEN]; // others on their way to refuges
    int taken_count;
} Flood;

static double touching(const ProwlAgent *a, const ProwlAgent *b) { return (double)a->radius + b->radius; }

static bool is_by_route(const ProwlAgent *walker, ProwlPoint point, double reach) {
    ProwlPoint from = walker->place.point;
    for (int32_t i = walker->waypoint; i < walker->route.waypoints.count; i++) {
        ProwlPoint to = walker->route.waypoints.items[i].point;
        if (prowl_is_by_leg(point, from, to, reach)) return true;
        from = to;
    }
    return false;
}

// What standing at a point costs for those who are there: 0 if it is free.
static double crowding(const Flood *flood, ProwlPoint point) {
    const ProwlAgent *agent = flood->agent;
    ProwlVicinity vicinity = {prowl_ground(point), CLEAR_OF_OTHERS * agent->radius, CLEAR_OF_OTHERS, 1};
    int32_t found[MOST_NEIGHBOURS];
    double cost = 0;
    for (int32_t i = prowl_neighbours_find(&flood->crowd->neighbours, &vicinity, found, MOST_NEIGHBOURS) - 1; i >= 0;
         i--) {
        const ProwlPresence *seen = prowl_crowd_neighbour(flood->crowd, found[i]);
        const ProwlAgent *other = &flood->crowd->agents.items[seen->agent];
        if (other == agent || other->on_link || fabs(seen->height - point.height) > 2 * touching(agent, other))
            continue;
        bool stays = (seen->flags & PROWL_PRESENCE_FIXED) || other->priority > flood->root->priority;
        double apart = prowl_distance(seen->position, vicinity.centre) / touching(agent, other);
        cost = prowl_max(cost, stays && apart < 0.9 ? 4 * BARRIER : other->activity == PROWL_RETREATING ? 0 : PASSING);
    }
    return cost;
}

// Whether a point is level with the asker or just behind it, so that getting there means getting past it.
static bool is_past_asker(const Flood *flood, ProwlPoint point) {
    ProwlVector asker = prowl_agent_centre(flood->asker), offset = prowl_subtract(prowl_ground(point), asker);
    ProwlVector ahead = prowl_normalize(prowl_subtract(prowl_agent_centre(flood->agent), asker));
    double reach = touching(flood->agent, flood->asker);
    return prowl_point_distance(point, flood->asker->place.point) < 1.2 * reach &&
           prowl_dot(offset, ahead) < 0.5 * reach;
}

static bool is_refuge(const Flood *flood, ProwlPoint point) {
    const ProwlAgent *agent = flood->agent, *asker = flood->asker;
    if (is_by_route(flood->root, point, CLEAR_OF_ROUTE * touching(agent, flood->root))) return false;
    if (asker != flood->root && is_by_route(asker, point, CLEAR_OF_OTHERS * touching(agent, asker))) return false;
    for (int i = 0; i < flood->taken_count; i++) {
        const ProwlAgent *other = flood->taken[i];
        if (prowl_point_distance(point, other->yield.refuge) < CLEAR_OF_OTHERS * touching(agent, other)) return false;
    }
    return crowding(flood, point) == 0;
}

static void list_taken(Flood *flood) {
    const ProwlCrowd *crowd = flood->crowd;
    PROWL_EACH_MARKED (crowd, i, PROWL_IS_YIELDING) {
        const ProwlAgent *other = &crowd->agents.items[i];
        if (flood->taken_count < MOST_TAKEN && other != flood->agent && other->activity == PROWL_RETREATING &&
            prowl_same_handle(other->yield.to, flood->root->handle)) {
            flood->taken[flood->taken_count++] = other;
        }
    }
}

// Sets `refuge` to a point of the lattice, or to PROWL_NONE. False when memory runs out.
static bool find_refuge(Flood *flood, int32_t *budget, int32_t *refuge) {
    const ProwlAgent *agent = flood->agent;
    ProwlLattice *lattice = &flood->lattice;
    double spacing = prowl_max(agent->radius, touching(agent, flood->root) / 3);
    list_taken(flood);
    if (!prowl_lattice_start(lattice, prowl_agent_mesh(flood->crowd, agent), agent->place, spacing, (ProwlVector){1, 0},
                             LATTICE_RADIUS)) {
        return false;
    }
    for (int settled = 0; settled < MOST_POINTS && (*refuge = prowl_lattice_settle(lattice)) != PROWL_NONE; settled++) {
        ProwlLatticePoint from = lattice->points.items[*refuge];
        --*budget;
        if (from.cost >= 4 * BARRIER) break;
        if (*refuge != 0 && is_refuge(flood, from.place.point)) return true;
        int32_t neighbours[PROWL_LATTICE_NEIGHBOURS];
        int count = prowl_lattice_expand(lattice, *refuge, neighbours);
        if (count < 0) return false;
        double toll = *refuge == 0 ? 0 : crowding(flood, from.place.point);
        for (int i = 0; i < count; i++) {
            ProwlPoint to = lattice->points.items[neighbours[i]].place.point;
            double cost = from.cost + toll + prowl_point_distance(from.place.point, to) / spacing;
            double share = 0;
            if (prowl_zone_door_ahead(flood->crowd->zone, from.place.point, to, 0, &share)) cost += 4 * PASSING;
            if (from.cost < BARRIER && is_past_asker(flood, to)) cost += BARRIER;
            if (!prowl_lattice_offer(lattice, neighbours[i], *refuge, cost)) return false;
        }
    }
    *refuge = PROWL_NONE;
    return true;
}

static uint64_t rank_of(const ProwlCrowd *crowd, const ProwlAgent *agent) {
    return prowl_held_rank(agent, prowl_agent_index(crowd, agent));
}

static uint64_t lent_rank(const ProwlCrowd *crowd, const ProwlAgent *root, int depth) {
    return (rank_of(crowd, root) | PROWL_RANK_LOANS) - (uint64_t)depth;
}

static void retreat(ProwlCrowd *crowd, ProwlAgent *agent, const Flood *flood, const ProwlLatticePoint *refuge) {
    const ProwlAgent *root = flood->root;
    bool is_cornered = refuge->cost >= BARRIER;
    uint64_t higher = prowl_rank_outbidding(rank_of(crowd, root) | PROWL_RANK_LOANS, rank_of(crowd, root));
    if (is_cornered && agent->activity == PROWL_TRAVELLING && !agent->is_queued &&
        glms_vec2_dot(agent->course, flood->asker->course) < 0) {
        // It is on its way out in any case.
        agent->convoy_rank = higher;
        agent->convoy_time = PROWL_CONVOY_TIME;
    } else {
        int depth =
            flood->asker == root ? 1 : flood->asker->yield.depth + (flood->asker->yield.depth < PROWL_RANK_LOANS / 2);
        uint8_t resumes = agent->is_yielding ? agent->yield.resumes : agent->activity;
        agent->yield = (ProwlYield){root->handle,        is_cornered ? higher : lent_rank(crowd, root, depth),
                                    refuge->place.point, resumes,
                                    (uint8_t)depth,      is_cornered};
        prowl_agent_set_out(crowd, agent, PROWL_RETREATING);
        agent->borrowed_rank = 0;
    }
    prowl_crowd_touch(crowd, agent);
}

// Whether others have reason to keep off its route.
static bool is_coming_through(const ProwlAgent *agent) {
    bool walks =
        agent->activity == PROWL_TRAVELLING || (agent->activity == PROWL_RETREATING && agent->yield.is_cornered);
    return walks && !agent->is_queued && agent->footing == PROWL_ON_GROUND;
}

static bool ask(ProwlCrowd *crowd, const ProwlAgent *asker, ProwlAgent *agent, int32_t *budget) {
    const ProwlAgent *root = asker;
    if (asker->activity == PROWL_RETREATING && !asker->yield.is_cornered) {
        if (!prowl_crowd_has(crowd, asker->yield.to)) return true;
        root = prowl_crowd_agent(crowd, asker->yield.to);
    }
    if (root == agent || !is_coming_through(root) || !prowl_agent_has_route(root) || agent->activity == PROWL_STEERED ||
        agent->place.triangle == PROWL_NONE || rank_of(crowd, agent) > (rank_of(crowd, root) | PROWL_RANK_LOANS)) {
        return true;
    }
    if (!prowl_crowd_sort(crowd)) return false;
    crowd->phases[PROWL_CROWD_TRAFFIC_PHASE].count++;
    Flood flood = {crowd, agent, asker, root};
    int32_t refuge = PROWL_NONE;
    bool has_memory = find_refuge(&flood, budget, &refuge);
    if (has_memory && refuge != PROWL_NONE) retreat(crowd, agent, &flood, &flood.lattice.points.items[refuge]);
    prowl_lattice_end(&flood.lattice);
    return has_memory;
}

// Whether the other is clear of it, and none of what is left of its route comes any nearer.
static bool has_gone_by(const ProwlAgent *agent, const ProwlAgent *other) {
    double apart = prowl_distance(prowl_agent_centre(agent), prowl_agent_centre(other));
    return !is_by_route(other, agent->place.point, prowl_max(0.97 * apart, touching(agent, other) * 0.97));
}

static bool is_done(const ProwlCrowd *crowd, const ProwlAgent *agent) {
    if (!prowl_crowd_has(crowd, agent->yield.to)) return true;
    const ProwlAgent *other = prowl_crowd_agent(crowd, agent->yield.to);
    if (agent->yield.is_cornered) {
        if (agent->activity == PROWL_RETREATING) return !prowl_agent_is_under_way(other);
        if (other->is_yielding && prowl_same_handle(other->yield.to, agent->handle))
            return other->yield.is_cornered && other->activity == PROWL_RESTING;
    }
    if (!is_coming_through(other) || other->on_link || other->stall > PROWL_STUCK_AFTER) return true;
    return prowl_agent_has_route(other) && has_gone_by(agent, other);
}

void prowl_agent_end_yield(const ProwlCrowd *crowd, ProwlAgent *agent) {
    if (agent->yield.resumes == PROWL_TRAVELLING) {
        uint8_t state = agent->state;
        bool was_turning = agent->is_turning;
        prowl_agent_set_out(crowd, agent, PROWL_TRAVELLING);
        agent->state = state;
        agent->is_turning = was_turning;
    } else {
        prowl_agent_drop_route(agent, PROWL_RESTING);
        agent->is_displaced = true;
    }
}

bool prowl_crowd_make_way(ProwlCrowd *crowd) {
    int32_t budget = POINTS_A_STEP;
    // They take turns to be first, so that none is always put off.
    ProwlRound round = prowl_round_from(crowd, (int32_t)(prowl_mix(crowd->steps) % (uint32_t)crowd->agents.count));
    for (ProwlAgent *agent; (agent = prowl_round_next(crowd, &round, PROWL_WANTS_WAY | PROWL_IS_YIELDING));) {
        if ((crowd->marks.items[round.index] & PROWL_WANTS_WAY) && budget > 0 && prowl_agent_has_route(agent) &&
            !ask(crowd, agent, &crowd->agents.items[agent->asks], &budget))
            return false;
        if (!agent->is_yielding) continue;
        if (is_done(crowd, agent)) {
            prowl_agent_end_yield(crowd, agent);
            prowl_crowd_touch(crowd, agent);
        } else if (!agent->yield.is_cornered) {
            uint64_t rank = lent_rank(crowd, prowl_crowd_agent(crowd, agent->yield.to), agent->yield.depth);
            if (rank == agent->yield.rank) continue;
            agent->yield.rank = rank;
            prowl_crowd_touch(crowd, agent);
        }
    }
    return true;
}
