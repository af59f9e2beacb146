// Sending a group to stand in formation. Members take the places that make the sum of their squared distances small,
// which is what keeps their ways from crossing, and walk at speeds that bring them there together. Two who still
// get in each other's way trade places.
#include "crowd/crowd.h"

#include "base/angle.h"
#include "base/error.h"
#include "nav/mesh/lattice.h"

// Each member tries trading places with this many of those after it, in at most so many rounds.
enum { TRADING_PARTNERS = 256, TRADING_ROUNDS = 16 };
enum { WORK_A_MEMBER = 12 };

// Places are in the formation's frame: x is forward, y is to the left, and the middle of the group is 0.
typedef struct {
    ProwlAgent *agent;
    ProwlVector stands, place;
    ProwlPoint target; // its place on the mesh
} Member;

typedef struct {
    Member *members, *spare;
    int32_t count;
    ProwlHeap heap;
    ProwlVector forward;
    double spacing;
} Group;

typedef double SortKey(const Member *member);
static double front_first(const Member *member) { return -member->stands.x; }
static double right_first(const Member *member) { return member->stands.y; }
static double by_bearing(const Member *member) { return prowl_heading(member->stands); }

static void sort_members(Group *group, int32_t first, int32_t count, SortKey *key) {
    Member *members = group->members + first;
    for (int32_t i = 0; i < count; i++) {
        group->spare[i] = members[i];
        prowl_heap_push(&group->heap, key(&members[i]), i);
    }
    for (int32_t i = 0; i < count; i++) members[i] = group->spare[prowl_heap_pop(&group->heap).item];
}

static void place_in_ranks(Group *group, int32_t width) {
    int32_t ranks = (group->count + width - 1) / width;
    sort_members(group, 0, group->count, front_first);
    for (int32_t rank = 0; rank < ranks; rank++) {
        int32_t first = rank * width, count = group->count - first < width ? group->count - first : width;
        sort_members(group, first, count, right_first);
        for (int32_t i = 0; i < count; i++) {
            ProwlVector place = {0.5 * (ranks - 1) - rank, i - 0.5 * (count - 1)};
            group->members[first + i].place = prowl_scale(place, group->spacing);
        }
    }
}

static void place_in_circle(Group *group) {
    double apart = 2 * PROWL_PI / group->count;
    double radius = group->count > 1 ? 0.5 * group->spacing / prowl_direction(0.5 * apart).y : 0;
    sort_members(group, 0, group->count, by_bearing);
    ProwlVector fit = {0, 0}; // its heading is the turn of the circle that suits the members best
    for (int32_t i = 0; i < group->count; i++) {
        ProwlVector place = prowl_direction(i * apart), stands = group->members[i].stands;
        fit = prowl_add(fit, (ProwlVector){prowl_dot(place, stands), prowl_cross(place, stands)});
    }
    double turn = prowl_heading(fit);
    for (int32_t i = 0; i < group->count; i++) {
        group->members[i].place = prowl_scale(prowl_direction(turn + i * apart), radius);
    }
}

static void trade_places(Group *group) {
    bool traded = true;
    for (int round = 0; traded && round < TRADING_ROUNDS; round++) {
        traded = false;
        for (Member *a = group->members, *end = a + group->count; a < end; a++) {
            for (Member *b = a + 1; b < end && b - a <= TRADING_PARTNERS; b++) {
                if (prowl_dot(prowl_subtract(a->stands, b->stands), prowl_subtract(a->place, b->place)) >= 0) continue;
                Member was = *a;
                *a = (Member){a->agent, a->stands, b->place, b->target};
                *b = (Member){b->agent, b->stands, was.place, was.target};
                traded = true;
            }
        }
    }
}

static ProwlVector to_frame(const Group *group, ProwlVector position, ProwlVector middle) {
    ProwlVector offset = prowl_subtract(position, middle);
    return (ProwlVector){prowl_dot(group->forward, offset), prowl_cross(group->forward, offset)};
}

static void measure_group(Group *group, ProwlPoint goal, const ProwlFormation *formation) {
    ProwlVector middle = {0, 0};
    double largest = 0;
    for (int32_t i = 0; i < group->count; i++) {
        middle = prowl_add(middle, prowl_scale(prowl_agent_centre(group->members[i].agent), 1.0 / group->count));
        largest = prowl_max(largest, group->members[i].agent->measures.radius);
    }
    group->spacing = formation->spacing > 0 ? formation->spacing : 3 * largest;
    group->forward = formation->has_heading ? prowl_direction(formation->heading)
                                            : prowl_normalize(prowl_subtract(prowl_ground(goal), middle));
    if (group->forward.x == 0 && group->forward.y == 0) group->forward.x = 1;
    for (Member *member = group->members; member < group->members + group->count; member++) {
        member->place = member->stands = to_frame(group, prowl_agent_centre(member->agent), middle);
    }
}

// A place that a wall cuts off from the goal moves to the goal's side of it. Gives whether one was in the way.
static bool find_target(const ProwlCrowd *crowd, const Group *group, Member *member, ProwlPoint goal) {
    const ProwlMesh *mesh = prowl_agent_mesh(crowd, member->agent);
    ProwlVector offset = prowl_add(prowl_scale(group->forward, member->place.x),
                                   prowl_scale(prowl_left_of(group->forward), member->place.y));
    ProwlPlace places[PROWL_MAX_PLACES];
    member->target = goal;
    if (!prowl_mesh_locate(mesh, goal, INFINITY, places)) return false;
    ProwlVector middle = prowl_ground(places[0].point), position = prowl_add(middle, offset);
    position.x = prowl_clamp(position.x, -PROWL_MAX_COORDINATE, PROWL_MAX_COORDINATE);
    position.y = prowl_clamp(position.y, -PROWL_MAX_COORDINATE, PROWL_MAX_COORDINATE);
    bool hit = false;
    member->target = prowl_mesh_clamp_step(mesh, places[0], position, &hit).point;
    return hit;
}

// Writes one free point of the block's lattice for each member, as near the goal as can be walked to from `start`.
// PROWL_UNREACHABLE if there are not so many nearby.
static ProwlStatus find_room(const Group *group, const ProwlMesh *mesh, ProwlPlace start, ProwlVector goal,
                             Member *places) {
    ProwlLattice lattice;
    int32_t radius = 3 * (int32_t)sqrt(group->count) + 24, found = 0;
    bool has_memory = prowl_lattice_start(&lattice, mesh, start, group->spacing, group->forward, radius);
    while (has_memory && found < group->count) {
        int32_t next = prowl_lattice_settle(&lattice), neighbours[PROWL_LATTICE_NEIGHBOURS];
        if (next == PROWL_NONE) break;
        ProwlLatticePoint from = lattice.points.items[next];
        if (from.is_centred) {
            places[found++] =
                (Member){.stands = to_frame(group, prowl_ground(from.place.point), goal), .target = from.place.point};
        }
        int count = prowl_lattice_expand(&lattice, next, neighbours);
        has_memory = count >= 0;
        for (int i = 0; has_memory && i < count; i++) {
            ProwlVector offset = to_frame(group, prowl_ground(lattice.points.items[neighbours[i]].place.point), goal);
            // Square rings round the goal fill in turn. Ground that is near only as the crow flies comes late.
            double ring = prowl_max(fabs(offset.x), fabs(offset.y)) / group->spacing;
            has_memory = prowl_lattice_offer(&lattice, neighbours[i], next, prowl_max(ring, from.cost + 0.25));
        }
    }
    prowl_lattice_end(&lattice);
    return !has_memory ? PROWL_OUT_OF_MEMORY : found < group->count ? PROWL_UNREACHABLE : PROWL_OK;
}

// Gives a block that walls break up the free places nearest to its goal. Where there are too few it is left as it is.
static ProwlStatus fit_block(const ProwlCrowd *crowd, Group *group, ProwlPoint goal, int32_t width) {
    const ProwlAgent *widest = group->members[0].agent;
    for (int32_t i = 1; i < group->count; i++) {
        if (group->members[i].agent->radius > widest->radius) widest = group->members[i].agent;
    }
    const ProwlMesh *mesh = prowl_agent_mesh(crowd, widest);
    ProwlPlace start;
    if (!prowl_mesh_nearest(mesh, goal, INFINITY, NULL, NULL, &start)) return PROWL_OK;
    start = prowl_mesh_settle(mesh, start, PROWL_NONE);
    Member *members = group->members, *places = (Member *)prowl_allocate((size_t)group->count, sizeof *places);
    ProwlStatus status = places ? find_room(group, mesh, start, prowl_ground(goal), places) : PROWL_OUT_OF_MEMORY;
    if (status == PROWL_OK) {
        // Places are put in ranks just as the members were, and paired off in that order.
        group->members = places;
        place_in_ranks(group, width);
        group->members = members;
        for (int32_t i = 0; i < group->count; i++) {
            members[i].place = places[i].stands;
            members[i].target = places[i].target;
        }
    }
    prowl_free(places);
    return status == PROWL_OUT_OF_MEMORY ? status : PROWL_OK;
}

static ProwlStatus assign_places(const ProwlCrowd *crowd, Group *group, ProwlPoint goal, ProwlFormationShape shape) {
    int32_t width = shape == PROWL_FORMATION_LINE ? group->count : (int32_t)ceil(sqrt(group->count));
    if (shape == PROWL_FORMATION_BLOCK || shape == PROWL_FORMATION_LINE) place_in_ranks(group, width);
    if (shape == PROWL_FORMATION_CIRCLE) place_in_circle(group);
    bool is_broken = false;
    for (int32_t i = 0; i < group->count; i++) is_broken |= find_target(crowd, group, &group->members[i], goal);
    ProwlStatus status = is_broken && shape == PROWL_FORMATION_BLOCK ? fit_block(crowd, group, goal, width) : PROWL_OK;
    trade_places(group);
    return status;
}

static void send_members(ProwlCrowd *crowd, const Group *group, ProwlPoint goal, const ProwlFormation *formation) {
    double longest = 0; // in seconds
    for (const Member *member = group->members; member < group->members + group->count; member++) {
        ProwlAgent *agent = member->agent;
        prowl_agent_move_to(crowd, agent->handle, member->target, 0);
        agent->order.anchor = goal;
        agent->order.distance =
            formation->shape == PROWL_FORMATION_KEEP ? 0 : prowl_min(group->spacing, PROWL_MAX_COORDINATE);
        double distance = prowl_distance(prowl_agent_centre(agent), prowl_ground(agent->goal));
        if (agent->speed > 0) longest = prowl_max(longest, distance / agent->speed);
    }
    for (const Member *member = group->members; member < group->members + group->count; member++) {
        ProwlAgent *agent = member->agent;
        double distance = prowl_distance(prowl_agent_centre(agent), prowl_ground(agent->goal));
        if (longest > 0) agent->top_speed = (float)prowl_clamp(distance / longest, 0.25 * agent->speed, agent->speed);
        agent->wanted_facing = offset_of((float)group->forward.x, (float)group->forward.y);
        agent->is_turning = formation->has_heading;
    }
}

static ProwlStatus list_members(ProwlCrowd *crowd, Group *group, const ProwlHandle *agents, ProwlError *error) {
    group->members = (Member *)prowl_allocate(2 * (size_t)group->count, sizeof(Member));
    bool *is_listed = (bool *)prowl_allocate_zeroed((size_t)crowd->agents.count, sizeof(bool));
    bool has_memory = group->members && is_listed && prowl_array_reserve(&group->heap, group->count);
    ProwlStatus status = has_memory ? PROWL_OK : prowl_out_of_memory(error);
    for (int32_t i = 0; status == PROWL_OK && i < group->count; i++) {
        ProwlAgent *agent = group->members[i].agent = prowl_crowd_agent(crowd, agents[i]);
        if (is_listed[prowl_agent_index(crowd, agent)]) {
            status = prowl_fail(error, PROWL_BAD_ARGUMENT, "agent %d of 'agents' is listed twice", (int)i + 1);
        } else if (agent->driven) {
            status = prowl_fail(error, PROWL_BAD_ARGUMENT, "agent %d of 'agents' is driven, and takes no orders",
                                (int)i + 1);
        }
        is_listed[prowl_agent_index(crowd, agent)] = true;
    }
    prowl_free(is_listed);
    return status;
}

ProwlStatus prowl_crowd_move_group(ProwlCrowd *crowd, const ProwlHandle *agents, int32_t count, ProwlPoint goal,
                                   const ProwlFormation *formation, ProwlError *error) {
    if (count <= 0) return PROWL_OK;
    Group group = {.count = count};
    ProwlStatus status = list_members(crowd, &group, agents, error);
    if (status == PROWL_OK) {
        group.spare = group.members + count;
        measure_group(&group, goal, formation);
        if (assign_places(crowd, &group, goal, formation->shape) != PROWL_OK) status = prowl_out_of_memory(error);
    }
    if (status == PROWL_OK) {
        send_members(crowd, &group, goal, formation);
        prowl_crowd_charge(crowd, (int64_t)WORK_A_MEMBER * count);
    }
    prowl_free(group.members);
    prowl_array_free(&group.heap);
    return status;
}

static bool can_trade(const ProwlAgent *a, const ProwlAgent *b) {
    bool is_able = b->order.kind == PROWL_ORDER_MOVE_TO ? b->corner.is_last : b->state == PROWL_AGENT_ARRIVED;
    return is_able && prowl_agent_trades_places(b) && !b->on_link && b->profile == a->profile &&
           b->order.distance == a->order.distance && b->speed > 0 && b->pushable &&
           prowl_same_place(prowl_ground(a->order.anchor), prowl_ground(b->order.anchor));
}

static void take_place(ProwlCrowd *crowd, ProwlAgent *agent, ProwlPoint place) {
    agent->goal = agent->home = place;
    agent->displacements = 0;
    agent->top_speed = (float)PROWL_LARGEST_SETTING;
    bool was_turning = agent->is_turning;
    prowl_agent_set_out(crowd, agent, agent->order.kind == PROWL_ORDER_MOVE_TO ? PROWL_TRAVELLING : PROWL_RETURNING);
    agent->is_turning = was_turning;
    prowl_crowd_touch(crowd, agent);
}

void prowl_agent_trade_places(ProwlCrowd *crowd, ProwlAgent *agent, ProwlAgent *other) {
    if (!prowl_agent_is_bound(agent) || !can_trade(agent, other)) return;
    ProwlPoint own = agent->goal, others = other->goal;
    double gain = prowl_dot(prowl_subtract(prowl_agent_centre(agent), prowl_agent_centre(other)),
                            prowl_subtract(prowl_ground(others), prowl_ground(own)));
    if (gain <= (double)agent->radius * other->radius) return;
    take_place(crowd, agent, others);
    take_place(crowd, other, own);
}
