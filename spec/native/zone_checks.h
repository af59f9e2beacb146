// What the zone's native specs share: a mesh's invariants, and a fingerprint of its triangles.
#ifndef PROWL_SPEC_ZONE_CHECKS_H
#define PROWL_SPEC_ZONE_CHECKS_H

#include "nav/mesh/view.h"

#include <stdio.h>
#include <stdlib.h>

#define CHECK(condition) check(condition, #condition, __FILE__, __LINE__)

static inline void check(bool holds, const char *condition, const char *file, int line) {
    if (holds) return;
    (void)fprintf(stderr, "%s:%d: %s\n", file, line, condition);
    exit(1);
}

static inline int32_t check_edges(const ProwlMesh *mesh) {
    int32_t live = 0;
    for (int32_t triangle = 0; triangle < mesh->triangles.count; triangle++) {
        if (!prowl_triangle_is_live(mesh, triangle)) continue;
        live++;
        CHECK(prowl_triangle_area(mesh, triangle) > 0);
        for (ProwlEdge edge = prowl_edge(triangle, 0); edge < prowl_edge(triangle, 3); edge++) {
            ProwlEdge twin = prowl_twin(mesh, edge);
            if (twin == PROWL_NONE) continue;
            CHECK(prowl_twin(mesh, twin) == edge);
            CHECK(prowl_edge_vertex(mesh, edge) == prowl_edge_vertex(mesh, prowl_next_edge(twin)));
            CHECK(mesh->triangles.items[prowl_edge_triangle(twin)].component ==
                  mesh->triangles.items[triangle].component);
        }
    }
    CHECK(mesh->locator->item_count == live);
    return live;
}

static inline void check_fans(const ProwlMesh *mesh, int32_t live) {
    int32_t corners = 0;
    for (int32_t vertex = 0; vertex < mesh->vertices.count; vertex++) {
        ProwlEdge first = mesh->vertex_edges.items[vertex];
        for (ProwlEdge edge = first; edge != PROWL_NONE;) {
            CHECK(prowl_triangle_is_live(mesh, prowl_edge_triangle(edge)) && prowl_edge_vertex(mesh, edge) == vertex);
            corners++;
            edge = prowl_edge_around(mesh, edge);
            if (edge == first) break;
        }
    }
    CHECK(corners == 3 * live);
}

// No two parts that are not connected share a component.
static inline void check_components(const ProwlMesh *mesh) {
    bool *seen = calloc((size_t)mesh->triangles.count + 1, 1), *used = calloc((size_t)mesh->component_count + 1, 1);
    int32_t *stack = calloc((size_t)mesh->triangles.count + 1, sizeof *stack);
    CHECK(seen && used && stack);
    for (int32_t seed = 0; seed < mesh->triangles.count; seed++) {
        if (!prowl_triangle_is_live(mesh, seed) || seen[seed]) continue;
        int32_t component = mesh->triangles.items[seed].component;
        CHECK(component >= 0 && component < mesh->component_count && !used[component]);
        used[component] = seen[seed] = true;
        stack[0] = seed;
        for (int32_t count = 1; count > 0;) {
            const ProwlTriangle *triangle = &mesh->triangles.items[stack[--count]];
            for (int side = 0; side < 3; side++) {
                int32_t next = prowl_edge_triangle(triangle->twin[side]);
                if (triangle->twin[side] == PROWL_NONE || seen[next]) continue;
                seen[next] = true;
                stack[count++] = next;
            }
        }
    }
    free(seen);
    free(used);
    free(stack);
}

static inline void check_mesh(const ProwlMesh *mesh) {
    check_fans(mesh, check_edges(mesh));
    check_components(mesh);
}

static inline uint64_t triangle_print(const ProwlMesh *mesh, int32_t triangle) {
    uint64_t hash = mesh->triangles.items[triangle].area;
    for (int side = 0; side < 3; side++) hash = prowl_hash_place(hash, prowl_corner(mesh, triangle, side));
    return hash;
}

// The same for the same triangles and walls, however they are numbered.
static inline uint64_t fingerprint(const ProwlMesh *mesh) {
    uint64_t sum = 0;
    for (int32_t triangle = 0; triangle < mesh->triangles.count; triangle++) {
        if (!prowl_triangle_is_live(mesh, triangle)) continue;
        const ProwlEdge *twin = mesh->triangles.items[triangle].twin;
        sum += prowl_mix(triangle_print(mesh, triangle) + (twin[0] < 0) + (twin[1] < 0) * 2ULL + (twin[2] < 0) * 4ULL);
    }
    return sum;
}

// Every wall of a view with clearance is that far from the zone's own, so there is neither a crack nor a crumb.
static inline void check_clearance(ProwlZone *zone, double clearance) {
    const ProwlView *view = prowl_zone_view(zone, &(ProwlBody){.clearance = clearance});
    CHECK(view != NULL);
    const ProwlMesh *mesh = &view->mesh;
    for (int32_t triangle = 0; triangle < mesh->triangles.count; triangle++) {
        for (int side = 0; side < 3 && prowl_triangle_is_live(mesh, triangle); side++) {
            ProwlEdge edge = prowl_edge(triangle, side);
            if (prowl_twin(mesh, edge) != PROWL_NONE) continue;
            ProwlVector middle = prowl_middle(prowl_edge_start(mesh, edge), prowl_edge_end(mesh, edge));
            ProwlWallHit hit;
            CHECK(prowl_query_nearest_wall(&zone->query, prowl_mesh_place_in(mesh, triangle, middle).point, &hit) ==
                  PROWL_OK);
            CHECK(hit.distance >= clearance && hit.distance <= 1.021 * view->body.clearance);
        }
    }
}

static inline void add_face(ProwlSoup *soup, const ProwlPoint *points, int count) {
    for (int i = 0; i < count; i++) {
        CHECK(prowl_array_push(&soup->corners, soup->points.count) && prowl_array_push(&soup->points, points[i]));
    }
    CHECK(prowl_array_push(&soup->faces, (ProwlFace){soup->corners.count, 0}));
}

#endif
