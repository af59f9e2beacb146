// The steps that change a triangulation. Each reserves its memory first, so it happens whole or not at all.
#include "geometry/triangulation.h"

#include "base/invariant.h"

enum { NEAR_SEARCH_STEPS = 64 };

static bool reserve(ProwlTriangulation *net, int64_t vertices, int64_t triangles) {
    bool reserved = prowl_array_reserve(&net->places, net->places.count + vertices) &&
                    prowl_array_reserve(&net->spokes, net->places.count + vertices) &&
                    prowl_array_reserve(&net->edges, net->edges.count + 4 * triangles);
    if (!reserved) net->out_of_memory = true;
    return reserved;
}

static int32_t add_vertex(ProwlTriangulation *net, ProwlVector place) {
    PROWL_ASSERT(net->places.count < net->places.capacity);
    net->places.items[net->places.count++] = place;
    return net->spokes.count++;
}

// Gives its first edge, which runs from `a` to `b`.
static int32_t add_triangle(ProwlTriangulation *net, int32_t a, int32_t b, int32_t c) {
    int32_t first = net->free_triangle;
    if (first >= 0) {
        net->free_triangle = prowl_across(net, first);
    } else {
        first = net->edges.count;
        net->edges.count += 4;
        PROWL_ASSERT(net->edges.count <= net->edges.capacity);
    }
    const int32_t corners[3] = {a, b, c};
    for (int side = 0; side < 3; side++) {
        net->edges.items[first + side] = (ProwlHalfEdge){corners[side], -1, 0};
        net->spokes.items[corners[side]] = first + side;
    }
    net->edges.items[first + 3] = (ProwlHalfEdge){0};
    return first;
}

static void free_triangle(ProwlTriangulation *net, int32_t edge) {
    int32_t first = edge & ~3;
    for (int side = 0; side < 4; side++) net->edges.items[first + side] = (ProwlHalfEdge){-1, -1, 0};
    net->edges.items[first].twin = net->free_triangle;
    net->free_triangle = first;
}

static inline void join(ProwlTriangulation *net, int32_t edge, int32_t twin, int32_t label) {
    net->edges.items[edge].twin = twin;
    net->edges.items[edge].label = label;
    if (twin < 0) return;
    net->edges.items[twin].twin = edge;
    net->edges.items[twin].label = -label;
}

// Lets `edge` stand in for `old`.
static inline void take_over(ProwlTriangulation *net, int32_t edge, int32_t old) {
    join(net, edge, prowl_across(net, old), prowl_label(net, old));
}

bool prowl_triangulation_reset(ProwlTriangulation *net, ProwlBounds box, int32_t vertices) {
    net->places.count = net->spokes.count = net->edges.count = net->suspects.count = 0;
    net->free_triangle = -1;
    net->random = (ProwlRandom){0};
    net->out_of_memory = false;
    if (!reserve(net, vertices + PROWL_BOX_CORNERS, 2 * (int64_t)vertices + 2)) return false;
    add_vertex(net, box.min);
    add_vertex(net, (ProwlVector){box.max.x, box.min.y});
    add_vertex(net, box.max);
    add_vertex(net, (ProwlVector){box.min.x, box.max.y});
    int32_t lower = add_triangle(net, 2, 0, 1);
    join(net, lower, add_triangle(net, 0, 2, 3), 0);
    return true;
}

void prowl_triangulation_free(ProwlTriangulation *net) {
    prowl_array_free(&net->places);
    prowl_array_free(&net->spokes);
    prowl_array_free(&net->edges);
    prowl_array_free(&net->suspects);
    prowl_array_free(&net->chain);
}

size_t prowl_triangulation_bytes(const ProwlTriangulation *net) {
    return prowl_array_bytes(&net->places) + prowl_array_bytes(&net->spokes) + prowl_array_bytes(&net->edges) +
           prowl_array_bytes(&net->suspects) + prowl_array_bytes(&net->chain);
}

static inline double side_of(const ProwlTriangulation *net, int32_t edge, ProwlVector place) {
    return prowl_orient(net->places.items[prowl_tail(net, edge)], net->places.items[prowl_head(net, edge)], place);
}

int32_t prowl_locate(ProwlTriangulation *net, int32_t start, ProwlVector place, bool *on_edge) {
    double entry_side = side_of(net, start, place);
    int32_t entry = entry_side < 0 ? prowl_across(net, start) : start;
    // Among constraints a walk that always prefers one side can go round in circles.
    for (uint64_t coins = 0;; coins >>= 1) {
        if (coins <= 1) coins = prowl_random_bits(&net->random);
        int32_t first = (coins & 1) ? prowl_after(entry) : prowl_before(entry);
        int32_t second = (coins & 1) ? prowl_before(entry) : prowl_after(entry);
        double first_side = side_of(net, first, place);
        double second_side = first_side < 0 ? 1 : side_of(net, second, place);
        if (first_side >= 0 && second_side >= 0) {
            *on_edge = first_side == 0 || second_side == 0 || entry_side == 0;
            if (first_side == 0) return first;
            return second_side == 0 ? second : entry;
        }
        entry = prowl_across(net, first_side < 0 ? first : second);
        entry_side = 1;
    }
}

static inline bool passes_near(const ProwlTriangulation *net, int32_t edge, ProwlVector place, double reach) {
    ProwlVector a = net->places.items[prowl_tail(net, edge)], b = net->places.items[prowl_head(net, edge)];
    ProwlVector along = prowl_subtract(b, a), offset = prowl_subtract(place, a);
    double area = prowl_cross(along, offset);
    return area * area <= reach * reach * prowl_dot(along, along) && prowl_dot(offset, prowl_subtract(place, b)) < 0;
}

static inline bool is_near(const ProwlTriangulation *net, int32_t vertex, ProwlVector place, double reach) {
    return prowl_distance_squared(net->places.items[vertex], place) <= reach * reach && vertex >= PROWL_BOX_CORNERS;
}

int32_t prowl_vertex_near(const ProwlTriangulation *net, int32_t edge, ProwlVector place, double reach) {
    int32_t exits[NEAR_SEARCH_STEPS + 3], count = 0, found = -1;
    for (int32_t side = edge & ~3; side < (edge | 3); side++) {
        int32_t vertex = prowl_tail(net, side);
        if (prowl_same_place(net->places.items[vertex], place)) return vertex;
        if (reach > 0 && is_near(net, vertex, place, reach) && (found < 0 || vertex < found)) found = vertex;
        exits[count++] = side;
    }
    if (found >= 0 || reach == 0) return found;
    for (int step = 0; count > 0 && step < NEAR_SEARCH_STEPS; step++) {
        int32_t exit = exits[--count], entry = prowl_across(net, exit);
        if (entry < 0 || !passes_near(net, exit, place, reach)) continue;
        if (is_near(net, prowl_apex(net, entry), place, reach)) return prowl_apex(net, entry);
        exits[count++] = prowl_after(entry);
        exits[count++] = prowl_before(entry);
    }
    return -1;
}

// The edge from a to b, between apexes c and d, gives way to one from d to c. Its own number passes to the edge from
// a to d, its twin's to that from b to c, and the edges after those two keep theirs.
static inline void flip(ProwlTriangulation *net, int32_t edge) {
    ProwlHalfEdge *edges = net->edges.items;
    int32_t twin = edges[edge].twin, after = prowl_after(edge), twin_after = prowl_after(twin);
    int32_t a = edges[edge].vertex, b = edges[twin].vertex;
    int32_t c = prowl_apex(net, edge), d = prowl_apex(net, twin);
    PROWL_ASSERT(prowl_label(net, edge) == 0);
    take_over(net, edge, twin_after);
    take_over(net, twin, after);
    edges[after].vertex = d;
    edges[twin_after].vertex = c;
    join(net, after, twin_after, 0);
    net->spokes.items[a] = edge;
    net->spokes.items[b] = twin;
}

static inline bool should_flip(const ProwlTriangulation *net, int32_t edge) {
    int32_t twin = prowl_across(net, edge);
    if (twin < 0 || prowl_label(net, edge) != 0) return false;
    const ProwlVector *places = net->places.items;
    int32_t a = prowl_tail(net, edge), b = prowl_tail(net, twin), c = prowl_apex(net, edge), d = prowl_apex(net, twin);
    return prowl_in_circle(places[a], places[b], places[c], places[d]) > 0;
}

static void suspect_quadrilateral(ProwlTriangulation *net, int32_t edge, int32_t twin) {
    prowl_suspect(net, edge);
    prowl_suspect(net, prowl_before(edge));
    prowl_suspect(net, twin);
    prowl_suspect(net, prowl_before(twin));
}

void prowl_settle(ProwlTriangulation *net) {
    while (net->suspects.count > 0) {
        int32_t edge = net->suspects.items[--net->suspects.count];
        if (prowl_tail(net, edge) < 0 || !should_flip(net, edge)) continue;
        int32_t twin = prowl_across(net, edge);
        flip(net, edge);
        suspect_quadrilateral(net, edge, twin);
    }
}

// Every suspect faces the new vertex, and only edges that face it can need a flip.
static void settle_new_vertex(ProwlTriangulation *net) {
    while (net->suspects.count > 0) {
        int32_t edge = net->suspects.items[--net->suspects.count];
        while (should_flip(net, edge)) {
            prowl_suspect(net, prowl_before(prowl_across(net, edge)));
            flip(net, edge);
        }
    }
}

// Moves the edge after `edge` into a triangle of its own with `vertex`, which takes the place of the corner between
// the two. Gives the new triangle's edge from the vertex to that corner.
static int32_t split_off(ProwlTriangulation *net, int32_t edge, int32_t vertex) {
    int32_t after = prowl_after(edge);
    int32_t added = add_triangle(net, vertex, prowl_tail(net, after), prowl_apex(net, edge));
    take_over(net, added + 1, after);
    net->edges.items[after].vertex = vertex;
    join(net, after, added + 2, 0);
    prowl_suspect(net, added + 1);
    prowl_suspect(net, prowl_before(edge));
    return added;
}

int32_t prowl_split_triangle(ProwlTriangulation *net, int32_t edge, ProwlVector place) {
    PROWL_ASSERT(side_of(net, edge, place) > 0 && side_of(net, prowl_after(edge), place) > 0 &&
                 side_of(net, prowl_before(edge), place) > 0);
    if (!reserve(net, 1, 2)) return -1;
    int32_t vertex = add_vertex(net, place);
    int32_t base = add_triangle(net, prowl_tail(net, edge), prowl_head(net, edge), vertex);
    take_over(net, base, edge);
    join(net, base + 1, split_off(net, edge, vertex), 0);
    join(net, base + 2, edge, 0);
    prowl_suspect(net, base);
    settle_new_vertex(net);
    return vertex;
}

int32_t prowl_split_edge(ProwlTriangulation *net, int32_t edge, ProwlVector place) {
    PROWL_ASSERT(prowl_across(net, edge) >= 0);
    if (!reserve(net, 1, 2)) return -1;
    int32_t vertex = add_vertex(net, place);
    int32_t twin = prowl_across(net, edge), label = prowl_label(net, edge);
    int32_t onward = split_off(net, edge, vertex), back = split_off(net, twin, vertex);
    join(net, edge, back, label);
    join(net, onward, twin, label);
    if (label == 0) {
        settle_new_vertex(net);
    } else {
        // Beside a sliver, a vertex that is a rounding off the edge can spoil its own spokes.
        prowl_suspect(net, prowl_after(edge));
        prowl_suspect(net, prowl_after(twin));
        prowl_settle(net);
    }
    return vertex;
}

// A link of the chain round a cavity is an old edge, which hands over its twin; or the complement of an ear's third
// edge, which becomes the twin.
static void attach(ProwlTriangulation *net, int32_t edge, int32_t link) {
    if (link >= 0) {
        take_over(net, edge, link);
    } else {
        join(net, edge, ~link, 0);
    }
    prowl_suspect(net, edge);
}

static int32_t link_start(const ProwlTriangulation *net, int32_t link) {
    return link >= 0 ? prowl_tail(net, link) : prowl_head(net, ~link);
}

// Adds the next edge round a cavity, and cuts off every ear that appears. That fills any polygon whose corners all see
// its last side, as those of a cavity see the segment that made it.
static void extend_chain(ProwlTriangulation *net, int32_t edge) {
    ProwlIndices *chain = &net->chain;
    int32_t link = edge, end = prowl_head(net, edge);
    while (chain->count > 0) {
        int32_t earlier = prowl_array_last(chain);
        int32_t start = link_start(net, earlier), tip = link_start(net, link);
        if (prowl_turn(net, start, tip, end) <= 0) break;
        int32_t ear = add_triangle(net, start, tip, end);
        attach(net, ear, earlier);
        attach(net, ear + 1, link);
        link = ~(ear + 2);
        chain->count--;
    }
    chain->items[chain->count++] = link;
}

void prowl_force_edge(ProwlTriangulation *net, const ProwlIndices *crossed, int32_t label) {
    PROWL_ASSERT(crossed->count > 0);
    const int32_t *gates = crossed->items; // each runs from the segment's right to its left
    int32_t count = crossed->count;
    if (!prowl_array_reserve(&net->chain, count + 2)) net->out_of_memory = true;
    if (net->out_of_memory || !reserve(net, 0, count + 1)) return;
    int32_t last = prowl_across(net, gates[count - 1]);

    net->chain.count = 0;
    extend_chain(net, prowl_before(gates[0]));
    for (int32_t i = 1; i < count; i++) {
        if (prowl_tail(net, gates[i]) != prowl_tail(net, gates[i - 1])) extend_chain(net, prowl_before(gates[i]));
    }
    extend_chain(net, prowl_after(last));
    int32_t backward = ~net->chain.items[0];

    net->chain.count = 0;
    extend_chain(net, prowl_before(last));
    for (int32_t i = count - 1; i > 0; i--) {
        if (prowl_head(net, gates[i]) != prowl_head(net, gates[i - 1])) extend_chain(net, prowl_after(gates[i]));
    }
    extend_chain(net, prowl_after(gates[0]));
    join(net, ~net->chain.items[0], backward, label);

    for (int32_t i = 0; i < count; i++) free_triangle(net, gates[i]);
    free_triangle(net, last);
    prowl_settle(net);
}

static bool can_flip(const ProwlTriangulation *net, int32_t edge) {
    if (prowl_label(net, edge) != 0) return false;
    int32_t c = prowl_apex(net, edge), d = prowl_apex(net, prowl_across(net, edge));
    return prowl_turn(net, prowl_tail(net, edge), d, c) > 0 && prowl_turn(net, prowl_head(net, edge), c, d) > 0;
}

// Flips spokes away until three or four are left.
static void shed_spokes(ProwlTriangulation *net, int32_t vertex) {
    int32_t spoke = net->spokes.items[vertex], stop = spoke;
    for (;;) {
        if (can_flip(net, spoke)) {
            int32_t twin = prowl_across(net, spoke);
            flip(net, spoke); // which makes it the spoke before
            suspect_quadrilateral(net, spoke, twin);
            prowl_suspect(net, prowl_after(spoke));
            stop = spoke;
            continue;
        }
        spoke = prowl_next_spoke(net, spoke);
        if (spoke == stop) return;
    }
}

static bool can_collapse(const ProwlTriangulation *net, int32_t spoke) {
    int32_t target = prowl_head(net, spoke), last = prowl_after(prowl_across(net, spoke));
    if (prowl_label(net, prowl_after(spoke)) != 0 && prowl_label(net, prowl_before(spoke)) != 0) return false;
    if (prowl_label(net, last) != 0 && prowl_label(net, prowl_after(last)) != 0) return false;
    for (int32_t other = prowl_next_spoke(net, spoke); other != last; other = prowl_next_spoke(net, other)) {
        if (prowl_turn(net, target, prowl_head(net, other), prowl_apex(net, other)) <= 0) return false;
    }
    return true;
}

// Squeezes out the triangle of an edge that has shrunk to nothing. `inner` is its other edge at the vanishing vertex.
static void squeeze(ProwlTriangulation *net, int32_t inner, int32_t outer) {
    int32_t kept = prowl_across(net, inner);
    join(net, kept, prowl_across(net, outer), prowl_label(net, outer) - prowl_label(net, inner));
    net->spokes.items[prowl_tail(net, kept)] = kept;
    net->spokes.items[prowl_head(net, kept)] = prowl_after(kept);
    free_triangle(net, inner);
}

// Slides the vertex that a spoke leaves onto its other end.
static void collapse(ProwlTriangulation *net, int32_t spoke) {
    int32_t vertex = prowl_tail(net, spoke), target = prowl_head(net, spoke);
    int32_t last = prowl_after(prowl_across(net, spoke));
    for (int32_t other = prowl_next_spoke(net, spoke); other != last; other = prowl_next_spoke(net, other)) {
        net->edges.items[other].vertex = target;
        for (int side = 0; side < 3; side++) prowl_suspect(net, (other & ~3) + side);
    }
    squeeze(net, prowl_before(spoke), prowl_after(spoke));
    squeeze(net, last, prowl_after(last));
    net->spokes.items[vertex] = -1;
}

void prowl_remove_vertex(ProwlTriangulation *net, int32_t vertex) {
    PROWL_ASSERT(vertex >= PROWL_BOX_CORNERS && net->spokes.items[vertex] >= 0);
    shed_spokes(net, vertex);
    int32_t first = net->spokes.items[vertex], spoke = first, chosen = -1;
    bool constrained = false;
    do {
        bool is_constraint = prowl_label(net, spoke) != 0;
        if (is_constraint && !constrained) chosen = -1;
        constrained = constrained || is_constraint;
        if (chosen < 0 && is_constraint == constrained && can_collapse(net, spoke)) chosen = spoke;
        spoke = prowl_next_spoke(net, spoke);
    } while (spoke != first);
    if (chosen >= 0) collapse(net, chosen);
    prowl_settle(net);
}
