#include "nav/path/hub_labels.h"

#include "base/invariant.h"
#include "nav/path/incidence.h"

// Larger than any length, yet finite under any tag.
static const ProwlLabel UNREACHED = (ProwlLabel)0x7fd << 52;
// Marks a hub that lies on a shortest path. No length has these bits.
static const ProwlLabel MET = UINT64_MAX;
// A turn is tried first if a path through it need be no more than this many times the least possible length.
static const double IN_LINE = 1.05;
// A query that finds more ways of about the same length gives up.
enum { MOST_MEETINGS = 24 };

ProwlHubLabels prowl_hub_labels(const ProwlMesh *mesh, const ProwlCorners *corners) {
    ProwlHubLabels index = {mesh, corners, 0, 0x1p-40 * prowl_distance(mesh->bounds.min, mesh->bounds.max)};
    while (((int64_t)1 << index.tag_bits) < 2 * (int64_t)mesh->vertices.count) index.tag_bits++;
    return index;
}

void prowl_hub_labels_free(ProwlHubLabels *index) {
    prowl_array_free(&index->hubs);
    prowl_array_free(&index->starts);
    prowl_array_free(&index->labels);
    prowl_array_free(&index->onward);
    prowl_array_free(&index->sector_starts);
    prowl_array_free(&index->sectors);
}

size_t prowl_hub_labels_bytes(const ProwlHubLabels *index) {
    return prowl_array_bytes(&index->hubs) + prowl_array_bytes(&index->starts) + prowl_array_bytes(&index->labels) +
           prowl_array_bytes(&index->onward) + prowl_array_bytes(&index->sector_starts) +
           prowl_array_bytes(&index->sectors);
}

size_t prowl_join_bytes(const ProwlJoin *join) {
    return prowl_array_bytes(&join->reached) + prowl_array_bytes(&join->turns) + prowl_array_bytes(&join->corners) +
           prowl_array_bytes(&join->rival.stops);
}

void prowl_join_free(ProwlJoin *join) {
    prowl_array_free(&join->reached);
    prowl_array_free(&join->turns);
    prowl_array_free(&join->corners);
    prowl_array_free(&join->rival.stops);
}

static inline const ProwlLabel *labels_of(const ProwlHubLabels *index, int32_t port) {
    return index->labels.items + index->starts.items[port];
}

static ProwlFirstTurn with_all_labels(const ProwlHubLabels *index, int32_t port) {
    return (ProwlFirstTurn){port, index->starts.items[port + 1] - index->starts.items[port]};
}

static bool add_turns_by_expansion(const ProwlHubLabels *index, ProwlPlace eye, ProwlExpansion *expansion,
                                   ProwlJoin *join) {
    prowl_expansion_use(expansion, index->mesh, index->corners, NULL);
    if (!prowl_expand_from_place(expansion, eye)) return false;
    for (int32_t i = 0; i < expansion->seen_corners.count; i++) {
        int32_t vertex = expansion->seen_corners.items[i];
        int wedge = prowl_wedge_toward(index->corners, index->mesh, vertex, expansion->eye.at);
        if (wedge == PROWL_NONE) continue;
        int32_t port = 2 * vertex + prowl_other_wedge(index->corners, vertex, wedge);
        __builtin_prefetch(labels_of(index, port));
        if (!prowl_array_push(&join->turns, with_all_labels(index, port))) return false;
    }
    return true;
}

static inline bool sector_holds(const ProwlVector *vertices, ProwlSector sector, int bits, ProwlVector at) {
    static const double SIGNS[] = {1, -1};
    uint64_t mask = ((uint64_t)1 << bits) - 1, rays[2] = {sector >> bits & mask, sector >> 2 * bits & mask};
    ProwlVector corner = vertices[(sector & mask) >> 1], offset = prowl_subtract(at, corner);
    ProwlVector through[2] = {vertices[rays[0] >> 1], vertices[rays[1] >> 1]};
    double a = (through[0].x - corner.x) * offset.y, right = a - (through[0].y - corner.y) * offset.x;
    double b = (through[1].x - corner.x) * offset.y, left = b - (through[1].y - corner.y) * offset.x;
    if (!(prowl_min(fabs(right), fabs(left)) > 0x1p-49 * (fabs(a) + fabs(b)))) { // rounding could decide
        right = prowl_orient(corner, through[0], at);
        left = prowl_orient(corner, through[1], at);
    }
    return (right * SIGNS[rays[0] & 1] >= 0) & (left * SIGNS[rays[1] & 1] <= 0);
}

// Adds the first turns that a path from `eye` may take, perhaps more than once.
static bool add_turns(const ProwlHubLabels *index, ProwlPlace eye, ProwlExpansion *expansion, ProwlJoin *join) {
    const ProwlVector *vertices = index->mesh->vertices.items;
    ProwlVector at = prowl_ground(eye.point);
    uint64_t mask = prowl_tag_mask(index);
    int32_t earlier = join->turns.count;
    int bits = index->tag_bits;
    for (ProwlIncidence around = prowl_incidence(index->mesh, eye); around.edge != PROWL_NONE;
         prowl_incidence_advance(&around, index->mesh)) {
        const int32_t *starts = &index->sector_starts.items[prowl_edge_triangle(around.edge)];
        if (starts[0] == starts[1] || around.vertex != PROWL_NONE) {
            join->turns.count = earlier;
            return add_turns_by_expansion(index, eye, expansion, join);
        }
        if (!prowl_array_reserve(&join->turns, (int64_t)join->turns.count + starts[1] - starts[0] + 1)) return false;
        ProwlFirstTurn *first = join->turns.items + join->turns.count, *next = first;
        const ProwlSector *end = index->sectors.items + starts[1];
        for (const ProwlSector *sector = index->sectors.items + starts[0]; sector < end; sector++) {
            next->port = (int32_t)(*sector & mask);
            next->labels = (int32_t)(*sector >> 3 * bits);
            next += sector_holds(vertices, *sector, bits, at);
        }
        for (ProwlFirstTurn *turn = first; turn < next; turn++) {
            __builtin_prefetch(labels_of(index, turn->port));
            if (turn->labels == prowl_largest_sector_count(index)) *turn = with_all_labels(index, turn->port);
        }
        join->turns.count = (int32_t)(next - join->turns.items);
    }
    return true;
}

// Notes how far each hub beyond a turn is from the turn's end of the path.
static void spread_labels(const ProwlHubLabels *index, ProwlFirstTurn turn, ProwlLabel *reached) {
    uint64_t mask = prowl_tag_mask(index);
    const ProwlLabel *labels = labels_of(index, turn.port);
    for (int32_t i = 0; i < turn.labels; i++) {
        ProwlLabel total = prowl_label(turn.leg + prowl_label_length(labels[i]), 0, 0);
        ProwlLabel *hub = &reached[labels[i] & mask];
        *hub = total < *hub ? total : *hub;
    }
}

// The length of the shortest path through a turn.
static double meet_labels(const ProwlHubLabels *index, ProwlFirstTurn turn, const ProwlLabel *reached) {
    uint64_t mask = prowl_tag_mask(index);
    const ProwlLabel *labels = labels_of(index, turn.port);
    ProwlLabel best = UNREACHED;
    for (int32_t i = 0; i < turn.labels; i++) {
        ProwlLabel total =
            prowl_label(prowl_label_length(reached[labels[i] & mask]) + prowl_label_length(labels[i]), 0, 0);
        best = total < best ? total : best;
    }
    return prowl_label_length(best) + turn.leg;
}

// The turns of one end. The first `admitted` take part in the join.
typedef struct {
    ProwlFirstTurn *turns;
    int32_t count, admitted;
} Side;

// Two labels of one hub that make a shortest path, each with its port.
typedef struct {
    int32_t labels[2], ports[2]; // at the start, and at the goal
    double rest;                 // from the hub to the goal
} Meeting;

typedef struct {
    const ProwlHubLabels *index;
    ProwlLabel *reached;
    Side start, goal;
    double limit;         // the longest that may tie with the best path so far
    int32_t halves, ways; // the first meetings have only their goal's half; `ways` whole ones follow them
    Meeting meetings[MOST_MEETINGS + 1];
} Joining;

// Gives the least that a path through any of the turns can measure.
static double measure_side(const ProwlHubLabels *index, Side side, ProwlVector near_end, ProwlVector far_end) {
    double least = INFINITY;
    for (ProwlFirstTurn *turn = side.turns; turn < side.turns + side.count; turn++) {
        ProwlVector corner = index->mesh->vertices.items[turn->port >> 1];
        turn->leg = prowl_distance(near_end, corner);
        turn->least = turn->leg + prowl_distance(corner, far_end);
        least = prowl_min(turn->least, least);
    }
    return least;
}

static void admit(Side *side, double longest) {
    for (int32_t i = side->admitted; i < side->count; i++) {
        ProwlFirstTurn turn = side->turns[i];
        side->turns[i] = side->turns[side->admitted];
        side->turns[side->admitted] = turn;
        side->admitted += turn.least <= longest;
    }
}

// Adds the turns through which a path may be no longer than `longest`. Afterwards each of the goal's has the length of
// its shortest path as its `least`.
static void widen(Joining *joining, double longest) {
    Side *start = &joining->start, *goal = &joining->goal;
    int32_t spread = start->admitted, met = goal->admitted;
    admit(start, longest);
    admit(goal, longest);
    for (int32_t i = spread; i < start->admitted; i++) spread_labels(joining->index, start->turns[i], joining->reached);
    for (int32_t i = start->admitted > spread ? 0 : met; i < goal->admitted; i++) {
        goal->turns[i].least = meet_labels(joining->index, goal->turns[i], joining->reached);
        joining->limit = prowl_min(joining->limit, prowl_tie_limit(joining->index, goal->turns[i].least));
    }
}

static void find_halves(Joining *joining) {
    const ProwlHubLabels *index = joining->index;
    uint64_t mask = prowl_tag_mask(index);
    for (const ProwlFirstTurn *turn = joining->goal.turns; turn < joining->goal.turns + joining->goal.admitted;
         turn++) {
        int32_t first = index->starts.items[turn->port];
        for (int32_t i = first; turn->least <= joining->limit && i < first + turn->labels; i++) {
            double rest = prowl_label_length(index->labels.items[i]) + turn->leg;
            if (prowl_label_length(joining->reached[index->labels.items[i] & mask]) + rest > joining->limit) continue;
            if (joining->halves < MOST_MEETINGS)
                joining->meetings[joining->halves++] = (Meeting){{0, i}, {0, turn->port}, rest};
        }
    }
}

static void complete_halves(Joining *joining, ProwlFirstTurn turn, int32_t label) {
    const ProwlLabel *labels = joining->index->labels.items;
    for (int32_t i = 0; i < joining->halves && joining->halves + joining->ways <= MOST_MEETINGS; i++) {
        Meeting meeting = joining->meetings[i];
        if ((labels[label] ^ labels[meeting.labels[1]]) & prowl_tag_mask(joining->index)) continue;
        if (turn.leg + prowl_label_length(labels[label]) + meeting.rest > joining->limit) continue;
        meeting.labels[0] = label;
        meeting.ports[0] = turn.port;
        joining->meetings[joining->halves + joining->ways++] = meeting;
    }
}

// Lists every way that ties for the shortest, and leaves nothing reached.
static void find_ways(Joining *joining) {
    const ProwlHubLabels *index = joining->index;
    const ProwlLabel *labels = index->labels.items;
    ProwlLabel *reached = joining->reached;
    uint64_t mask = prowl_tag_mask(index);
    find_halves(joining);
    for (int32_t i = 0; i < joining->halves; i++) reached[labels[joining->meetings[i].labels[1]] & mask] = MET;
    for (int32_t i = 0; i < joining->start.admitted; i++) {
        ProwlFirstTurn turn = joining->start.turns[i];
        for (int32_t label = index->starts.items[turn.port], end = label + turn.labels; label < end; label++) {
            if (reached[labels[label] & mask] == MET) {
                complete_halves(joining, turn, label);
            } else {
                reached[labels[label] & mask] = UNREACHED;
            }
        }
    }
    for (int32_t i = 0; i < joining->halves; i++) reached[labels[joining->meetings[i].labels[1]] & mask] = UNREACHED;
}

// Lists the corners of a way, from the start. False if part of it ties with another.
static bool list_corners(const ProwlHubLabels *index, const Meeting *meeting, ProwlIndices *corners) {
    int32_t hub = index->hubs.items[index->labels.items[meeting->labels[0]] & prowl_tag_mask(index)];
    int32_t *items = corners->items, first = 0, last = corners->capacity;
    int32_t labels[2] = {meeting->labels[0], meeting->labels[1]}, ports[2] = {meeting->ports[0], meeting->ports[1]};
    uint32_t ties = 0;
    // Both halves advance together, so that their waits for memory overlap.
    while (ports[0] >> 1 != hub || ports[1] >> 1 != hub) {
        for (int side = 0; side < 2; side++) {
            if (ports[side] >> 1 == hub) continue;
            items[side == 0 ? first++ : --last] = ports[side] >> 1;
            ties |= index->onward.items[labels[side]];
            labels[side] = prowl_next_label(index, labels[side], &ports[side]);
        }
    }
    PROWL_ASSERT(first < last);
    items[first++] = hub;
    memmove(items + first, items + last, (size_t)(corners->capacity - last) * sizeof *items);
    corners->count = first + corners->capacity - last;
    return !(ties & PROWL_TIED);
}

static bool is_taut(const ProwlHubLabels *index, const ProwlIndices *corners, const ProwlStop *stops) {
    for (int32_t i = 0; i < corners->count; i++) {
        int32_t vertex = corners->items[i];
        ProwlVector from = stops[i].at, at = stops[i + 1].at, to = stops[i + 2].at;
        if (index->corners->kinds.items[vertex] != PROWL_SHARP_CORNER) continue;
        if (prowl_same_place(from, at) || prowl_same_place(at, to)) continue;
        int wedge = prowl_wedge_toward(index->corners, index->mesh, vertex, to);
        if (prowl_wedge_toward(index->corners, index->mesh, vertex, from) + wedge != 1) return false;
        if (!prowl_is_taut(from, at, wedge, to)) return false;
    }
    return true;
}

static bool same_stops(const ProwlRoute *a, const ProwlRoute *b) {
    int32_t same = 0;
    while (a->stops.count == b->stops.count && same < a->stops.count &&
           prowl_same_place(a->stops.items[same].at, b->stops.items[same].at)) {
        same++;
    }
    return same == a->stops.count;
}

// Several ways are often one route, listed with and without a corner that it grazes.
static bool choose_way(const Joining *joining, ProwlPlace start, ProwlPlace goal, ProwlJoin *join, ProwlRoute *route) {
    const ProwlHubLabels *index = joining->index;
    ProwlRoute *made = route;
    if (joining->halves + joining->ways >= MOST_MEETINGS) return false;
    for (int32_t way = 0; way < joining->ways; way++) {
        if (!list_corners(index, &joining->meetings[joining->halves + way], &join->corners)) return false;
        if (!prowl_array_resize(&made->stops, join->corners.count + 2)) return false;
        made->stops.items[0] = prowl_stop_at(start);
        for (int32_t i = 0; i < join->corners.count; i++) {
            made->stops.items[i + 1] = prowl_stop_at_vertex(index->mesh, join->corners.items[i]);
        }
        prowl_array_last(&made->stops) = prowl_stop_at(goal);
        if (joining->ways > 1 && !is_taut(index, &join->corners, made->stops.items)) continue;
        prowl_route_straighten(made);
        if (made != route && !same_stops(made, route)) return false;
        made = &join->rival;
    }
    if (made != route) prowl_route_measure(route);
    return made != route;
}

// On open ground most turns lead too far aside, so those nearly in line are joined first, and then only those that
// could beat the result.
bool prowl_hub_labels_route(const ProwlHubLabels *index, ProwlPlace start, ProwlPlace goal, ProwlJoin *join,
                            ProwlExpansion *expansion, ProwlRoute *route) {
    if (!prowl_array_reserve(&join->reached, index->hubs.count)) return false;
    if (!prowl_array_reserve(&join->corners, 2 * (int64_t)index->mesh->vertices.count)) return false;
    while (join->reached.count < index->hubs.count) join->reached.items[join->reached.count++] = UNREACHED;
    join->turns.count = 0;
    if (!add_turns(index, start, expansion, join)) return false;
    int32_t start_count = join->turns.count;
    if (!add_turns(index, goal, expansion, join) || start_count == 0 || start_count == join->turns.count) return false;

    Joining joining;
    joining.index = index;
    joining.reached = join->reached.items;
    joining.start = (Side){join->turns.items, start_count, 0};
    joining.goal = (Side){join->turns.items + start_count, join->turns.count - start_count, 0};
    joining.limit = prowl_label_length(UNREACHED) / 2;
    joining.halves = joining.ways = 0;
    ProwlVector from = prowl_ground(start.point), to = prowl_ground(goal.point);
    double in_line =
        IN_LINE * prowl_max(measure_side(index, joining.start, from, to), measure_side(index, joining.goal, to, from));
    widen(&joining, in_line);
    if (joining.limit > in_line) widen(&joining, joining.limit);
    find_ways(&joining);
    return choose_way(&joining, start, goal, join, route);
}
