// Turning a segment into edges. A piece that meets a vertex or another segment is replaced by two through a vertex
// between its ends, which are both shorter: so the work ends, however the crossings round. The exception is a detour
// round the border, for which there is a budget.
#include "geometry/overlay_parts.h"

enum { MOST_DETOURS = 4 };

ProwlVector prowl_crossing(ProwlVector a, ProwlVector b, ProwlVector c, ProwlVector d) {
    double near = fabs(prowl_orient(a, b, c)), whole = near + fabs(prowl_orient(a, b, d));
    // Multiplying first gives a lattice point exactly.
    ProwlVector place = {c.x + (d.x - c.x) * near / whole, c.y + (d.y - c.y) * near / whole};
    place.x = a.x == b.x ? a.x : prowl_clamp(place.x, prowl_min(c.x, d.x), prowl_max(c.x, d.x));
    place.y = a.y == b.y ? a.y : prowl_clamp(place.y, prowl_min(c.y, d.y), prowl_max(c.y, d.y));
    return prowl_flush(place);
}

// A detour round the border and the pull of a vertex behind it can undo each other for ever, so the pull gives way.
static double reach_of(const ProwlOverlay *overlay) { return overlay->detours > MOST_DETOURS ? 0 : overlay->tolerance; }

static void push_piece(ProwlOverlay *overlay, ProwlSubsegment piece) {
    if (piece.from != piece.to && !prowl_array_push(&overlay->subsegments, piece)) overlay->net.out_of_memory = true;
}

static void lead_through(ProwlOverlay *overlay, ProwlSubsegment piece, int32_t vertex) {
    push_piece(overlay, (ProwlSubsegment){vertex, piece.to, piece.label});
    push_piece(overlay, (ProwlSubsegment){piece.from, vertex, piece.label});
}

static void add_label(ProwlOverlay *overlay, int32_t edge, int32_t label) {
    int32_t sum = prowl_label(&overlay->net, edge);
    if (sum == 0) {
        prowl_set_label(&overlay->net, edge, label);
        return;
    }
    while (label != 0) {
        int32_t sign = label < 0 ? -1 : 1;
        ProwlMark mark = overlay->marks.items[sign * label];
        label = sign * mark.rest;
        mark.rest = sign * sum;
        mark.roles |= overlay->marks.items[sum < 0 ? -sum : sum].roles;
        if (!prowl_array_push(&overlay->marks, mark)) {
            overlay->net.out_of_memory = true;
            return;
        }
        sum = sign * (overlay->marks.count - 1);
    }
    prowl_set_label(&overlay->net, edge, sum);
}

// Takes the constraint off an edge, to be laid again.
static ProwlSubsegment lift(ProwlTriangulation *net, int32_t edge) {
    ProwlSubsegment piece = {prowl_tail(net, edge), prowl_head(net, edge), prowl_label(net, edge)};
    prowl_set_label(net, edge, 0);
    prowl_suspect(net, edge);
    prowl_settle(net);
    return piece;
}

// Of the four ends of two crossing segments, the one that bends the other segment least: 0 to 3.
static int nearest_end(const ProwlVector ends[4], double *distance) {
    int best = 0;
    *distance = INFINITY;
    for (int i = 0; i < 4; i++) {
        ProwlVector a = ends[i < 2 ? 2 : 0], b = ends[i < 2 ? 3 : 1];
        if (!prowl_is_between(a, b, ends[i])) continue;
        double away = fabs(prowl_cross(prowl_subtract(b, a), prowl_subtract(ends[i], a))) / prowl_distance(a, b);
        if (away >= *distance) continue;
        *distance = away;
        best = i;
    }
    return best;
}

static bool can_split(const ProwlTriangulation *net, int32_t edge, ProwlVector place) {
    const ProwlVector *places = net->places.items;
    ProwlVector a = places[prowl_tail(net, edge)], b = places[prowl_head(net, edge)];
    ProwlVector left = places[prowl_apex(net, edge)], right = places[prowl_apex(net, prowl_across(net, edge))];
    return prowl_orient(a, place, left) > 0 && prowl_orient(place, b, left) > 0 && prowl_orient(b, place, right) > 0 &&
           prowl_orient(place, a, right) > 0;
}

// Leads both segments through their crossing, unless that is too near an end to shorten them.
static bool meet_at_crossing(ProwlOverlay *overlay, ProwlSubsegment piece, int32_t edge, const ProwlVector ends[4]) {
    ProwlTriangulation *net = &overlay->net;
    ProwlVector place = prowl_crossing(ends[0], ends[1], ends[2], ends[3]);
    int32_t vertex = prowl_vertex_near(net, edge, place, reach_of(overlay));
    if (vertex >= 0) place = net->places.items[vertex];
    for (int i = 0; i < 4; i++) {
        if (prowl_same_place(place, ends[i])) return false;
    }
    if (!prowl_is_between(ends[0], ends[1], place) || !prowl_is_between(ends[2], ends[3], place)) return false;
    if (vertex < 0 && can_split(net, edge, place)) {
        vertex = prowl_split_edge(net, edge, place);
    } else {
        ProwlSubsegment other = lift(net, edge);
        if (vertex < 0) vertex = prowl_overlay_place(overlay, edge, place, reach_of(overlay));
        lead_through(overlay, other, vertex);
    }
    lead_through(overlay, piece, vertex);
    return true;
}

static void meet_constraint(ProwlOverlay *overlay, ProwlSubsegment piece, int32_t edge) {
    ProwlTriangulation *net = &overlay->net;
    const int32_t vertices[4] = {piece.from, piece.to, prowl_tail(net, edge), prowl_head(net, edge)};
    ProwlVector ends[4];
    for (int i = 0; i < 4; i++) ends[i] = net->places.items[vertices[i]];
    if (prowl_label_has(overlay, prowl_label(net, edge), PROWL_RING_BORDER)) {
        ProwlVector place = prowl_crossing(ends[0], ends[1], ends[2], ends[3]);
        bool tail = prowl_distance_squared(place, ends[2]) < prowl_distance_squared(place, ends[3]);
        overlay->detours++;
        lead_through(overlay, piece, vertices[tail ? 2 : 3]);
        return;
    }
    double distance = 0;
    int end = nearest_end(ends, &distance);
    if (distance > reach_of(overlay) && meet_at_crossing(overlay, piece, edge, ends)) return;
    if (end >= 2) {
        lead_through(overlay, piece, vertices[end]);
    } else {
        push_piece(overlay, piece);
        lead_through(overlay, lift(net, edge), vertices[end]);
    }
}

// The spoke that points along the piece, or else the last one on its right.
static int32_t find_start(const ProwlTriangulation *net, ProwlSubsegment piece, bool *along) {
    int32_t first = net->spokes.items[piece.from], spoke = first;
    *along = true;
    do {
        if (prowl_head(net, spoke) == piece.to) return spoke;
        spoke = prowl_next_spoke(net, spoke);
    } while (spoke != first);
    for (double side = prowl_turn(net, piece.from, piece.to, prowl_head(net, spoke));;) {
        double next_side = prowl_turn(net, piece.from, piece.to, prowl_apex(net, spoke));
        if (side <= 0 && next_side > 0) {
            *along = side == 0;
            return spoke;
        }
        side = next_side;
        spoke = prowl_next_spoke(net, spoke);
    }
}

static bool draws(const ProwlOverlay *overlay, ProwlSubsegment piece, int32_t vertex) {
    const ProwlVector *places = overlay->net.places.items;
    return prowl_is_beside(places[piece.from], places[piece.to], places[vertex], reach_of(overlay)) &&
           vertex >= PROWL_BOX_CORNERS && !prowl_label_has(overlay, piece.label, PROWL_RING_BORDER);
}

// Each of these lays the piece and gives true, or leaves other pieces to be laid.
static bool follow_edge(ProwlOverlay *overlay, ProwlSubsegment piece, int32_t edge) {
    ProwlTriangulation *net = &overlay->net;
    int32_t through = prowl_head(net, edge);
    if (through == piece.to && prowl_label(net, edge) == 0) {
        int32_t left = prowl_apex(net, edge), right = prowl_apex(net, prowl_across(net, edge));
        if (draws(overlay, piece, left)) through = left;
        if (draws(overlay, piece, right)) through = right;
    }
    if (through == piece.to) {
        add_label(overlay, edge, piece.label);
    } else {
        lead_through(overlay, piece, through);
    }
    return through == piece.to;
}

static bool cross_triangles(ProwlOverlay *overlay, ProwlSubsegment piece, int32_t gate) {
    ProwlTriangulation *net = &overlay->net;
    overlay->crossed.count = 0;
    int32_t through = prowl_tail(net, gate);
    if (!draws(overlay, piece, through)) through = prowl_head(net, gate);
    while (!draws(overlay, piece, through)) {
        if (prowl_label(net, gate) != 0) {
            meet_constraint(overlay, piece, gate);
            return false;
        }
        if (!prowl_array_push(&overlay->crossed, gate)) net->out_of_memory = true;
        int32_t entry = prowl_across(net, gate);
        through = prowl_apex(net, entry);
        if (through == piece.to) {
            if (!net->out_of_memory) prowl_force_edge(net, &overlay->crossed, piece.label);
            return true;
        }
        double side = prowl_turn(net, piece.from, piece.to, through);
        if (side == 0) break;
        gate = side > 0 ? prowl_after(entry) : prowl_before(entry);
    }
    lead_through(overlay, piece, through);
    return false;
}

ProwlLaying prowl_overlay_lay_segment(ProwlOverlay *overlay, ProwlSubsegment segment) {
    ProwlTriangulation *net = &overlay->net;
    bool is_border = prowl_label_has(overlay, segment.label, PROWL_RING_BORDER);
    int32_t budget = 32 * net->places.count;
    overlay->subsegments.count = overlay->detours = 0;
    push_piece(overlay, segment);
    while (overlay->subsegments.count > 0 && !net->out_of_memory) {
        if (budget-- == 0) return PROWL_LAYING_TANGLED;
        if (net->places.count > PROWL_OVERLAY_MAX_VERTICES || overlay->marks.count > 8 * PROWL_OVERLAY_MAX_VERTICES) {
            return PROWL_LAYING_TOO_LARGE;
        }
        ProwlSubsegment piece = overlay->subsegments.items[--overlay->subsegments.count];
        bool along = false;
        int32_t spoke = find_start(net, piece, &along);
        bool laid = along ? follow_edge(overlay, piece, spoke) : cross_triangles(overlay, piece, prowl_after(spoke));
        if (is_border && !laid && !net->out_of_memory) return PROWL_LAYING_BAD_BORDER;
    }
    return net->out_of_memory ? PROWL_LAYING_OUT_OF_MEMORY : PROWL_LAID;
}
