#include "nav/path/index.h"

#include "nav/path/spot.h"

// Larger than any length, yet finite under any tag.
static const ProwlLabel UNREACHED = (ProwlLabel)0x7fd << 52;
// An opening is tried first if a path through it need be no more than this many times the least possible length.
static const double IN_LINE = 1.05;

ProwlIndex *prowl_index_create(const ProwlMesh *mesh, bool copies) {
    ProwlIndex *index = prowl_allocate_zeroed(1, sizeof *index);
    if (!index) return NULL;
    index->mesh = copies ? &index->copy : mesh;
    while (((int64_t)1 << index->tag_bits) < 2 * (int64_t)mesh->vertices.count) index->tag_bits++;
    if ((!copies || prowl_mesh_copy(&index->copy, mesh)) && prowl_corners_update(&index->corners, index->mesh, NULL)) {
        return index;
    }
    prowl_index_destroy(index);
    return NULL;
}

void prowl_index_destroy(ProwlIndex *index) {
    if (!index) return;
    prowl_mesh_free(&index->copy);
    prowl_corners_free(&index->corners);
    prowl_array_free(&index->hubs);
    prowl_array_free(&index->starts);
    prowl_array_free(&index->labels);
    prowl_array_free(&index->onward);
    prowl_array_free(&index->window_starts);
    prowl_array_free(&index->windows);
    prowl_free(index);
}

size_t prowl_index_bytes(const ProwlIndex *index) {
    if (!index) return 0;
    return sizeof *index + prowl_mesh_bytes(&index->copy) + prowl_corners_bytes(&index->corners) +
           prowl_array_bytes(&index->hubs) + prowl_array_bytes(&index->starts) + prowl_array_bytes(&index->labels) +
           prowl_array_bytes(&index->onward) + prowl_array_bytes(&index->window_starts) +
           prowl_array_bytes(&index->windows);
}

size_t prowl_join_bytes(const ProwlJoin *join) {
    return prowl_array_bytes(&join->reached) + prowl_array_bytes(&join->openings);
}

void prowl_join_free(ProwlJoin *join) {
    prowl_array_free(&join->reached);
    prowl_array_free(&join->openings);
}

static ProwlOpening whole_opening(const ProwlIndex *index, int32_t port) {
    return (ProwlOpening){port, index->starts.items[port + 1] - index->starts.items[port]};
}

// Each of these adds the first turns that a path from `eye` may take.
static bool open_by_looking(const ProwlIndex *index, ProwlPlace eye, ProwlLook *look, ProwlJoin *join) {
    look->mesh = index->mesh;
    look->corners = &index->corners;
    look->posts = NULL;
    look->measures = false;
    if (!prowl_look_round(look, eye)) return false;
    for (int32_t i = 0; i < look->seen_corners.count; i++) {
        int32_t vertex = look->seen_corners.items[i];
        int wedge = prowl_wedge_toward(&index->corners, index->mesh, vertex, look->eye);
        if (wedge == PROWL_NONE) continue;
        int32_t port = 2 * vertex + prowl_other_wedge(&index->corners, vertex, wedge);
        if (!prowl_array_push(&join->openings, whole_opening(index, port))) return false;
    }
    return true;
}

static bool open_by_windows(const ProwlIndex *index, ProwlPlace eye, ProwlJoin *join) {
    static const double SIGNS[] = {1, -1};
    const ProwlVector *vertices = index->mesh->vertices.items;
    ProwlVector at = prowl_ground(eye.point);
    uint64_t mask = prowl_tag_mask(index);
    int tag_bits = index->tag_bits;
    for (ProwlSpot spot = prowl_spot(index->mesh, eye); spot.edge != PROWL_NONE;
         prowl_spot_advance(&spot, index->mesh)) {
        const int32_t *starts = &index->window_starts.items[prowl_edge_triangle(spot.edge)];
        if (!prowl_array_reserve(&join->openings, (int64_t)join->openings.count + starts[1] - starts[0] + 1))
            return false;
        ProwlOpening *next = join->openings.items + join->openings.count;
        for (const ProwlWindow *window = index->windows.items + starts[0]; window < index->windows.items + starts[1];
             window++) {
            ProwlOpening opening = {(int32_t)(window->opening & mask), (int32_t)(window->opening >> tag_bits)};
            if (opening.labels == (int32_t)(UINT32_MAX >> tag_bits)) opening = whole_opening(index, opening.port);
            ProwlVector corner = vertices[opening.port >> 1];
            double right =
                prowl_orient(corner, vertices[window->right >> 2], at) * SIGNS[window->right & PROWL_RAY_REVERSED];
            double left =
                prowl_orient(corner, vertices[window->left >> 2], at) * SIGNS[window->left & PROWL_RAY_REVERSED];
            *next = opening;
            next += (right >= 0) & (left <= 0);
        }
        join->openings.count = (int32_t)(next - join->openings.items);
    }
    return true;
}

static bool add_openings(const ProwlIndex *index, ProwlPlace eye, ProwlLook *look, ProwlJoin *join) {
    return index->windows.count > 0 ? open_by_windows(index, eye, join) : open_by_looking(index, eye, look, join);
}

static inline const ProwlLabel *labels_of(const ProwlIndex *index, int32_t port) {
    return index->labels.items + index->starts.items[port];
}

// Notes how far each hub beyond an opening is from its end, tagged with the opening's port.
static void spread_labels(const ProwlIndex *index, ProwlOpening opening, ProwlLabel *reached) {
    uint64_t mask = prowl_tag_mask(index);
    const ProwlLabel *labels = labels_of(index, opening.port);
    for (int32_t i = 0; i < opening.labels; i++) {
        ProwlLabel total = prowl_label(opening.leg + prowl_label_length(labels[i]), mask, opening.port);
        ProwlLabel *hub = &reached[labels[i] & mask];
        *hub = total < *hub ? total : *hub;
    }
}

// The shortest way to an opening from the other end, tagged with its hub.
static ProwlLabel meet_labels(const ProwlIndex *index, ProwlOpening opening, const ProwlLabel *reached) {
    uint64_t mask = prowl_tag_mask(index);
    const ProwlLabel *labels = labels_of(index, opening.port);
    ProwlLabel best = UNREACHED;
    for (int32_t i = 0; i < opening.labels; i++) {
        int32_t rank = (int32_t)(labels[i] & mask);
        ProwlLabel total = prowl_label(prowl_label_length(reached[rank]) + prowl_label_length(labels[i]), mask, rank);
        best = total < best ? total : best;
    }
    return best;
}

static void clear_labels(const ProwlIndex *index, ProwlOpening opening, ProwlLabel *reached) {
    uint64_t mask = prowl_tag_mask(index);
    const ProwlLabel *labels = labels_of(index, opening.port);
    for (int32_t i = 0; i < opening.labels; i++) reached[labels[i] & mask] = UNREACHED;
}

// Adds the corners from a port up to one of its hubs, but not the hub.
static bool follow_to_hub(const ProwlIndex *index, int32_t port, int32_t rank, ProwlRoute *route) {
    int32_t label = index->starts.items[port];
    while ((int32_t)(index->labels.items[label] & prowl_tag_mask(index)) != rank) label++;
    for (; port / 2 != index->hubs.items[rank]; label = prowl_next_label(index, label, &port)) {
        if (!prowl_array_push(&route->stops, prowl_stop_at_vertex(index->mesh, port / 2))) return false;
    }
    return true;
}

typedef struct {
    double length;
    int32_t rank, start_port, goal_port;
} Meeting;

// The openings of one end. The first `admitted` take part in the join.
typedef struct {
    ProwlOpening *openings;
    int32_t count, admitted;
} Side;

// Gives the least that a path through any of them can measure.
static double measure_side(const ProwlIndex *index, Side side, ProwlVector near_end, ProwlVector far_end) {
    double least = INFINITY;
    for (ProwlOpening *opening = side.openings; opening < side.openings + side.count; opening++) {
        ProwlVector corner = index->mesh->vertices.items[opening->port >> 1];
        opening->leg = prowl_distance(near_end, corner);
        opening->least = opening->leg + prowl_distance(corner, far_end);
        least = prowl_min(opening->least, least);
    }
    return least;
}

static void admit(Side *side, double longest) {
    for (int32_t i = side->admitted; i < side->count; i++) {
        ProwlOpening opening = side->openings[i];
        side->openings[i] = side->openings[side->admitted];
        side->openings[side->admitted] = opening;
        side->admitted += opening.least <= longest;
    }
}

// Adds the openings through which a path may be no longer than `longest`.
static void widen_join(const ProwlIndex *index, Side *start, Side *goal, double longest, ProwlLabel *reached,
                       Meeting *best) {
    int32_t spread = start->admitted;
    int32_t met = goal->admitted;
    admit(start, longest);
    admit(goal, longest);
    for (int32_t i = spread; i < start->admitted; i++) spread_labels(index, start->openings[i], reached);
    for (int32_t i = start->admitted > spread ? 0 : met; i < goal->admitted; i++) {
        ProwlOpening opening = goal->openings[i];
        if (opening.least > best->length) continue;
        ProwlLabel way = meet_labels(index, opening, reached);
        double length = prowl_label_length(way) + opening.leg;
        if (length < best->length) *best = (Meeting){length, (int32_t)(way & prowl_tag_mask(index)), 0, opening.port};
    }
}

// The first `start_count` openings are the start's, and the rest the goal's. On open ground most of them lead too far
// aside, so those nearly in line are joined first, and then only those that could beat the result.
static Meeting join_labels(const ProwlIndex *index, ProwlJoin *join, int32_t start_count, ProwlVector from,
                           ProwlVector to) {
    ProwlLabel *reached = join->reached.items;
    Side start = {join->openings.items, start_count, 0};
    Side goal = {join->openings.items + start_count, join->openings.count - start_count, 0};
    Meeting best = {.length = prowl_label_length(UNREACHED) / 2, .rank = PROWL_NONE};
    double in_line = IN_LINE * prowl_max(measure_side(index, start, from, to), measure_side(index, goal, to, from));
    widen_join(index, &start, &goal, in_line, reached, &best);
    if (best.length > in_line) widen_join(index, &start, &goal, best.length, reached, &best);
    if (best.rank != PROWL_NONE) best.start_port = (int32_t)(reached[best.rank] & prowl_tag_mask(index));
    for (int32_t i = 0; i < start.admitted; i++) clear_labels(index, start.openings[i], reached);
    return best;
}

ProwlStatus prowl_index_route(const ProwlIndex *index, ProwlPlace start, ProwlPlace goal, ProwlJoin *join,
                              ProwlLook *look, ProwlRoute *route) {
    if (!prowl_array_reserve(&join->reached, index->hubs.count)) return PROWL_OUT_OF_MEMORY;
    while (join->reached.count < index->hubs.count) join->reached.items[join->reached.count++] = UNREACHED;
    join->openings.count = 0;
    if (!add_openings(index, start, look, join)) return PROWL_OUT_OF_MEMORY;
    int32_t start_count = join->openings.count;
    if (!add_openings(index, goal, look, join)) return PROWL_OUT_OF_MEMORY;
    if (start_count == 0 || start_count == join->openings.count) return PROWL_UNREACHABLE;
    Meeting meeting = join_labels(index, join, start_count, prowl_ground(start.point), prowl_ground(goal.point));
    if (meeting.rank == PROWL_NONE) return PROWL_UNREACHABLE;

    route->stops.count = 0;
    bool ok = prowl_array_push(&route->stops, prowl_stop_at(start)) &&
              follow_to_hub(index, meeting.start_port, meeting.rank, route) &&
              prowl_array_push(&route->stops, prowl_stop_at_vertex(index->mesh, index->hubs.items[meeting.rank]));
    int32_t second_half = route->stops.count;
    ok = ok && prowl_array_push(&route->stops, prowl_stop_at(goal)) &&
         follow_to_hub(index, meeting.goal_port, meeting.rank, route);
    if (!ok) return PROWL_OUT_OF_MEMORY;
    prowl_route_reverse(route, second_half);
    route->cost = meeting.length;
    return PROWL_OK;
}
