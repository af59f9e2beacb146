#include "path/index.h"

// Larger than any length, yet finite under any tag.
static const ProwlLabel UNREACHED = (ProwlLabel)0x7fd << 52;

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
    prowl_free(index);
}

size_t prowl_index_bytes(const ProwlIndex *index) {
    if (!index) return 0;
    return sizeof *index + prowl_mesh_bytes(&index->copy) + prowl_corners_bytes(&index->corners) +
           prowl_array_bytes(&index->hubs) + prowl_array_bytes(&index->starts) + prowl_array_bytes(&index->labels) +
           prowl_array_bytes(&index->onward);
}

size_t prowl_join_bytes(const ProwlJoin *join) {
    return prowl_array_bytes(&join->reached) + prowl_array_bytes(&join->ports);
}

void prowl_join_free(ProwlJoin *join) {
    prowl_array_free(&join->reached);
    prowl_array_free(&join->ports);
}

// Adds the ports through which a path from `eye` can go on after its first turn.
static bool gather_ports(const ProwlIndex *index, ProwlPlace eye, ProwlLook *look, ProwlIndices *ports) {
    look->mesh = index->mesh;
    look->corners = &index->corners;
    look->posts = NULL;
    look->measures = false;
    if (!prowl_look_round(look, eye) || !prowl_array_reserve(ports, ports->count + look->seen_corners.count))
        return false;
    for (int32_t i = 0; i < look->seen_corners.count; i++) {
        int32_t vertex = look->seen_corners.items[i];
        int wedge = prowl_wedge_toward(&index->corners, index->mesh, vertex, look->eye);
        ports->items[ports->count] = 2 * vertex + prowl_other_wedge(&index->corners, vertex, wedge);
        ports->count += wedge != PROWL_NONE;
    }
    return true;
}

// Notes how far each of a port's hubs is from `from`, tagged with the port.
static void spread_labels(const ProwlIndex *index, int32_t port, ProwlVector from, ProwlLabel *reached) {
    uint64_t mask = prowl_tag_mask(index);
    double first_leg = prowl_distance(from, index->mesh->vertices.items[port / 2]);
    const ProwlLabel *end = index->labels.items + index->starts.items[port + 1];
    for (const ProwlLabel *label = index->labels.items + index->starts.items[port]; label < end; label++) {
        ProwlLabel total = prowl_label(first_leg + prowl_label_length(*label), mask, port);
        ProwlLabel *hub = &reached[*label & mask];
        *hub = total < *hub ? total : *hub;
    }
}

// The shortest way to a port from the other end, tagged with its hub.
static ProwlLabel meet_labels(const ProwlIndex *index, int32_t port, const ProwlLabel *reached) {
    uint64_t mask = prowl_tag_mask(index);
    ProwlLabel best = UNREACHED;
    const ProwlLabel *end = index->labels.items + index->starts.items[port + 1];
    for (const ProwlLabel *label = index->labels.items + index->starts.items[port]; label < end; label++) {
        int32_t rank = (int32_t)(*label & mask);
        ProwlLabel total = prowl_label(prowl_label_length(reached[rank]) + prowl_label_length(*label), mask, rank);
        best = total < best ? total : best;
    }
    return best;
}

static void clear_labels(const ProwlIndex *index, int32_t port, ProwlLabel *reached) {
    uint64_t mask = prowl_tag_mask(index);
    const ProwlLabel *end = index->labels.items + index->starts.items[port + 1];
    for (const ProwlLabel *label = index->labels.items + index->starts.items[port]; label < end; label++) {
        reached[*label & mask] = UNREACHED;
    }
}

// Adds the corners from a port up to one of its hubs, but not the hub.
static bool follow_to_hub(const ProwlIndex *index, int32_t port, int32_t rank, ProwlRoute *route) {
    uint64_t mask = prowl_tag_mask(index);
    int32_t label = index->starts.items[port];
    for (int32_t span = index->starts.items[port + 1] - label; span > 1; span -= span / 2) {
        label += (int32_t)(index->labels.items[label + span / 2] & mask) <= rank ? span / 2 : 0;
    }
    for (; port / 2 != index->hubs.items[rank]; label = prowl_next_label(index, label, &port)) {
        if (!prowl_array_push(&route->stops, prowl_stop_at_vertex(index->mesh, port / 2))) return false;
    }
    return true;
}

typedef struct {
    double length;
    int32_t rank, start_port, goal_port;
} Meeting;

static Meeting join_labels(const ProwlIndex *index, ProwlJoin *join, int32_t start_ports, ProwlVector start,
                           ProwlVector goal) {
    uint64_t mask = prowl_tag_mask(index);
    ProwlLabel *reached = join->reached.items;
    const int32_t *ports = join->ports.items;
    Meeting best = {.length = prowl_label_length(UNREACHED) / 2, .rank = PROWL_NONE};
    for (int32_t i = 0; i < start_ports; i++) spread_labels(index, ports[i], start, reached);
    for (int32_t i = start_ports; i < join->ports.count; i++) {
        ProwlLabel met = meet_labels(index, ports[i], reached);
        double length = prowl_label_length(met) + prowl_distance(goal, index->mesh->vertices.items[ports[i] / 2]);
        if (length < best.length) best = (Meeting){length, (int32_t)(met & mask), 0, ports[i]};
    }
    if (best.rank != PROWL_NONE) best.start_port = (int32_t)(reached[best.rank] & mask);
    for (int32_t i = 0; i < start_ports; i++) clear_labels(index, ports[i], reached);
    return best;
}

ProwlStatus prowl_index_route(const ProwlIndex *index, ProwlPlace start, ProwlPlace goal, ProwlJoin *join,
                              ProwlLook *look, ProwlRoute *route) {
    if (!prowl_array_reserve(&join->reached, index->hubs.count)) return PROWL_OUT_OF_MEMORY;
    while (join->reached.count < index->hubs.count) join->reached.items[join->reached.count++] = UNREACHED;
    join->ports.count = 0;
    if (!gather_ports(index, start, look, &join->ports)) return PROWL_OUT_OF_MEMORY;
    int32_t start_ports = join->ports.count;
    if (!gather_ports(index, goal, look, &join->ports)) return PROWL_OUT_OF_MEMORY;
    Meeting meeting = join_labels(index, join, start_ports, prowl_ground(start.point), prowl_ground(goal.point));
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
