#include "nav/path/tangents.h"

#include <string.h>

// Each block costs the allocator about this much more.
enum { BLOCK_BYTES = 16 };

static size_t size_for(int32_t count) { return sizeof(ProwlPort) + (size_t)(count + 1) * sizeof(ProwlTangent); }

void prowl_drop_port(ProwlTangents *tangents, int32_t port) {
    if (!tangents->ports.items[port]) return;
    tangents->bytes -= size_for(tangents->ports.items[port]->count) + BLOCK_BYTES;
    prowl_free(tangents->ports.items[port]);
    tangents->ports.items[port] = NULL;
}

void prowl_tangents_forget(ProwlTangents *tangents) {
    tangents->misses = 0;
    for (int32_t port = 0; port < tangents->ports.count && tangents->bytes > 0; port++) prowl_drop_port(tangents, port);
}

// A mesh that shrinks keeps its ports, which are stale if ever used again.
bool prowl_tangents_provide(ProwlTangents *tangents) {
    int64_t ports = 2 * (int64_t)tangents->graph->mesh->vertices.count;
    // NOLINTNEXTLINE(bugprone-sizeof-expression): the items are pointers
    if (!prowl_array_reserve(&tangents->ports, ports)) return false;
    for (; tangents->ports.count < ports; tangents->ports.count++) {
        tangents->ports.items[tangents->ports.count] = NULL;
    }
    return true;
}

size_t prowl_tangents_bytes(const ProwlTangents *tangents) {
    return (size_t)tangents->ports.capacity * sizeof(void *) + tangents->bytes + prowl_change_grid_bytes(tangents);
}

void prowl_tangents_free(ProwlTangents *tangents) {
    prowl_tangents_forget(tangents);
    prowl_array_free(&tangents->ports);
    prowl_free(tangents->changes);
    tangents->changes = NULL;
}

static inline int64_t order_of(ProwlTangent tangent) { return (int64_t)tangent.bend << 32 | (uint32_t)tangent.onward; }

// Shell's sort, since most ports have so few tangents that qsort's calls would take longer than finding them did.
// Gives how many differ.
static int32_t sort_tangents(ProwlTangent *list, int32_t count) {
    for (int32_t gap = count / 5 + 1; gap > 0; gap = (gap + 1) / 3) {
        for (int32_t i = gap; i < count; i++) {
            ProwlTangent held = list[i];
            int32_t hole = i;
            for (; hole >= gap && order_of(list[hole - gap]) > order_of(held); hole -= gap)
                list[hole] = list[hole - gap];
            list[hole] = held;
        }
    }
    int32_t kept = count > 0;
    for (int32_t i = 1; i < count; i++) {
        if (list[i].onward != list[kept - 1].onward) list[kept++] = list[i];
    }
    return kept;
}

// What a cone sees of a triangle lies between its apex and the edge by which it came.
static void include_seen(ProwlPort *port, const ProwlExpansion *expansion) {
    const ProwlMesh *mesh = expansion->eye.mesh;
    ProwlBounds seen = {expansion->eye.at, expansion->eye.at};
    for (int32_t i = 0; i < expansion->cones.count; i++) {
        ProwlEdge edge = expansion->cones.items[i].edge;
        port->kinds |= prowl_kind_bit(mesh->triangles.items[prowl_edge_triangle(edge)].area);
        if (i < expansion->first_cones) prowl_bounds_include(&seen, prowl_edge_start(mesh, edge));
        prowl_bounds_include(&seen, prowl_edge_start(mesh, i < expansion->first_cones ? prowl_next_edge(edge)
                                                                                      : prowl_previous_edge(edge)));
    }
    const double ends[4] = {seen.min.x, seen.min.y, seen.max.x, seen.max.y};
    for (int i = 0; i < 4; i++) {
        double rounding = 0x1p-22 * fabs(ends[i]) + 0x1p-100;
        port->seen[i] = (float)(i < 2 ? prowl_min(ends[i] - rounding, port->seen[i])
                                      : prowl_max(ends[i] + rounding, port->seen[i]));
    }
}

// Lists in `found` what the reader's expansion saw between two bends, and the tangents of `old` outside them.
static bool collect(const ProwlGraph *graph, int32_t port, ProwlBends bends, const ProwlPort *old, int most,
                    ProwlTangentReader *reader) {
    ProwlExpansion *expansion = &reader->expansion;
    prowl_keep_tangents(expansion);
    int32_t sites = expansion->seen_sites.count, seen = sites + expansion->seen_corners.count, count = 0;
    if (!prowl_array_reserve(&reader->found, (int64_t)seen + (old ? old->count : 0) + 1)) return false;
    ProwlTangent *found = reader->found.items;
    const ProwlTangent *kept = old ? prowl_port_tangents(old) : NULL;
    while (kept && kept->bend < bends.least) *found++ = *kept++;
    for (int32_t i = 0; i < seen; i++) {
        int32_t onward = i < sites ? ~expansion->seen_sites.items[i] : expansion->seen_corners.items[i - sites];
        ProwlVector offset = prowl_subtract(prowl_node_place(graph, prowl_port_node(graph, onward)), expansion->eye.at);
        uint16_t bend = prowl_bend(&graph->corners, graph->mesh, port / 2, port % 2, offset);
        found[count] = (ProwlTangent){onward, bend, prowl_bend_limit(&graph->corners, graph->mesh, onward, offset)};
        count += (bend >= bends.least) & (bend <= bends.most);
    }
    found += sort_tangents(found, count);
    for (; kept && kept->bend <= most; kept++) {
        if (kept->bend > bends.most) *found++ = *kept;
    }
    found->bend = PROWL_ANY_BEND;
    reader->found.count = (int32_t)(found - reader->found.items);
    return true;
}

// NULL when memory runs out, or another thread was first.
static ProwlPort *cache_port(ProwlTangents *tangents, int32_t port, ProwlPort made, ProwlTangentReader *reader) {
    ProwlPort *cached = reader->is_shared ? NULL : tangents->ports.items[port], *none = NULL;
    bool fits = cached && cached->count == made.count;
    if (!reader->is_shared && !fits) prowl_drop_port(tangents, port);
    if (!fits) cached = (ProwlPort *)prowl_allocate(1, size_for(made.count));
    reader->failed |= !cached;
    if (!cached) return NULL;
    *cached = made;
    if (made.count >= 0) memcpy(cached + 1, reader->found.items, size_for(made.count) - sizeof made);
    if (fits) return cached;
    if (!__atomic_compare_exchange_n(&tangents->ports.items[port], &none, cached, false, __ATOMIC_RELEASE,
                                     __ATOMIC_RELAXED)) {
        prowl_free(cached);
        return NULL;
    }
    __atomic_fetch_add(&tangents->bytes, size_for(made.count) + BLOCK_BYTES, __ATOMIC_RELAXED);
    return cached;
}

// Finds a port's tangents between two bends, and takes the others up to `most` from `old`, which may be NULL.
static const ProwlPort *find(ProwlTangents *tangents, int32_t port, ProwlBends bends, const ProwlPort *old, int most,
                             ProwlTangentReader *reader) {
    const ProwlGraph *graph = tangents->graph;
    ProwlExpansion *expansion = &reader->expansion;
    ProwlVector eye = graph->mesh->vertices.items[port / 2];
    if (most >= PROWL_ANY_BEND || graph->corners.kinds.items[port / 2] != PROWL_SHARP_CORNER) most = PROWL_ANY_BEND - 1;
    if (bends.most > most) bends.most = most;
    prowl_expansion_use(expansion, graph->mesh, &graph->corners, &graph->sites);
    expansion->most_cones = tangents->most_cones;
    reader->failed |= !prowl_expand_from_corner(expansion, port / 2, port % 2, bends) ||
                      (!prowl_has_given_up(expansion) && !collect(graph, port, bends, old, most, reader));
    if (reader->failed) return NULL;
    bool is_too_open = prowl_has_given_up(expansion) || reader->found.count > INT16_MAX;
    ProwlPort made = {{(float)eye.x, (float)eye.y},
                      {INFINITY, INFINITY, -INFINITY, -INFINITY},
                      tangents->revision,
                      old ? old->kinds : 0,
                      (int16_t)(is_too_open ? PROWL_NONE : reader->found.count),
                      (uint16_t)most};
    if (old) memcpy(made.seen, old->seen, sizeof made.seen);
    for (ProwlEdge edge = graph->mesh->vertex_edges.items[port / 2]; edge != PROWL_NONE;
         edge = prowl_edge_around(graph->mesh, edge))
        made.kinds |= prowl_kind_bit(graph->mesh->triangles.items[prowl_edge_triangle(edge)].area);
    include_seen(&made, expansion);
    const ProwlPort *cached = cache_port(tangents, port, made, reader);
    return made.count >= 0 ? cached : NULL;
}

static const ProwlPort *miss(ProwlTangents *tangents) {
    __atomic_fetch_add(&tangents->misses, 1, __ATOMIC_RELAXED);
    return NULL;
}

const ProwlPort *prowl_renew_port(ProwlTangents *tangents, int32_t port, int limit, ProwlTangentReader *reader) {
    const ProwlBends all = {0, PROWL_ANY_BEND};
    ProwlPort *old = __atomic_load_n(&tangents->ports.items[port], __ATOMIC_ACQUIRE);
    int most = reader->is_shared ? PROWL_ANY_BEND : limit + limit / 8 + 64; // threads cannot widen it later
    if (!old) {
        bool has_room = __atomic_load_n(&tangents->bytes, __ATOMIC_RELAXED) < tangents->most_bytes;
        return has_room ? find(tangents, port, all, NULL, most, reader) : miss(tangents);
    }
    if (old->count < 0 && prowl_port_is_at(old, tangents->graph->mesh->vertices.items[port / 2])) return NULL;
    ProwlBends stale = prowl_stale_bends(tangents, port, old);
    if (stale.least > stale.most) __atomic_store_n(&old->revision, tangents->revision, __ATOMIC_RELAXED);
    if (old->bend >= limit && stale.least > limit) return old;
    if (reader->is_shared) return miss(tangents);
    if (stale.least <= 0 && stale.most >= limit) return find(tangents, port, all, NULL, most, reader);
    if (old->bend >= limit) // a change that is not asked about is left for later
        return find(tangents, port, stale, old, stale.most <= limit ? old->bend : limit, reader);
    if (stale.least > stale.most) most = limit + limit / 2 + 1024; // what is asked for more once is likely to be again
    return find(tangents, port, (ProwlBends){stale.least <= old->bend ? stale.least : old->bend + 1, most}, old, most,
                reader);
}

void prowl_tangent_reader_free(ProwlTangentReader *reader) {
    prowl_expansion_free(&reader->expansion);
    prowl_array_free(&reader->found);
}
