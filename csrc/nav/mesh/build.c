// Checking a soup, running the repairs in order, and turning the result into a mesh.
// Vertices and components are numbered in the order that the triangles meet them, so a saved mesh reads back the same.
#include "nav/mesh/build.h"

static ProwlStatus check_face(const ProwlSoup *soup, int32_t face, ProwlError *error) {
    int32_t start = prowl_face_start(soup, face), end = soup->faces.items[face].end;
    if (end < start || end > soup->corners.count || soup->faces.items[face].area > soup->kinds.count) {
        return prowl_fail(error, PROWL_BAD_DATA, "face %d has corners or an area that are not listed", (int)face + 1);
    }
    for (int32_t corner = start; corner < end; corner++) {
        int32_t point = soup->corners.items[corner];
        if (point < 0 || point >= soup->points.count) {
            return prowl_fail(error, PROWL_BAD_DATA, "face %d uses vertex %lld, but there are %d vertices",
                              (int)face + 1, (long long)point + 1, (int)soup->points.count);
        }
        if (!prowl_is_in_range(soup->points.items[point])) {
            return prowl_fail(error, PROWL_BAD_DATA, "vertex %d is not finite (within 1e15)", (int)point + 1);
        }
    }
    return PROWL_OK;
}

static ProwlStatus check_soup(const ProwlSoup *soup, ProwlError *error) {
    int64_t triangles = 0;
    for (int32_t face = 0; face < soup->faces.count; face++) {
        ProwlStatus status = check_face(soup, face, error);
        if (status != PROWL_OK) return status;
        int32_t corners = soup->faces.items[face].end - prowl_face_start(soup, face);
        triangles += corners > 3 ? corners - 2 : 1;
    }
    if (triangles > PROWL_MAX_TRIANGLES || soup->points.count > PROWL_MAX_TRIANGLES) {
        return prowl_fail(error, PROWL_BAD_DATA, "a mesh may have at most %d vertices and as many triangles",
                          PROWL_MAX_TRIANGLES);
    }
    for (int32_t i = 0; i < soup->walls.count; i++) {
        if (soup->walls.items[i] >= 0 && soup->walls.items[i] < soup->corners.count) continue;
        return prowl_fail(error, PROWL_BAD_DATA, "wall %d is not an edge of any face", (int)i + 1);
    }
    return PROWL_OK;
}

// Each point is a site, and each corner a node that reaches every height, so only shared points join triangles.
static ProwlStatus take_exactly(ProwlDraft *draft, const double *corner_heights, ProwlError *error) {
    const ProwlSoup *soup = draft->soup;
    if (!prowl_array_resize(&draft->sites, soup->points.count) ||
        !prowl_array_resize(&draft->nodes, soup->faces.count * 3) ||
        !prowl_array_resize(&draft->triangles, soup->faces.count)) {
        return prowl_out_of_memory(error);
    }
    for (int32_t point = 0; point < soup->points.count; point++) {
        draft->sites.items[point] = (ProwlDraftSite){prowl_ground(soup->points.items[point]), 0};
    }
    for (int32_t face = 0; face < soup->faces.count; face++) {
        if (soup->faces.items[face].end != 3 * face + 3) {
            return prowl_fail(error, PROWL_BAD_DATA, "face %d is not a triangle", (int)face + 1);
        }
        ProwlVector places[3];
        for (int32_t corner = 3 * face; corner < 3 * face + 3; corner++) {
            ProwlPoint point = soup->points.items[soup->corners.items[corner]];
            if (corner_heights) point.height = corner_heights[corner];
            if (!prowl_is_in_range(point)) {
                return prowl_fail(error, PROWL_BAD_DATA, "face %d has a height that is not finite", (int)face + 1);
            }
            draft->nodes.items[corner] =
                (ProwlDraftNode){soup->corners.items[corner], point.height, -INFINITY, INFINITY};
            places[corner % 3] = prowl_ground(point);
        }
        double turn = prowl_orient(places[0], places[1], places[2]);
        if (turn == 0) return prowl_fail(error, PROWL_BAD_DATA, "face %d has no area", (int)face + 1);
        draft->triangles.items[face] = (ProwlDraftTriangle){
            .node = {3 * face, 3 * face + 1 + (turn < 0), 3 * face + 2 - (turn < 0)}, .face = face};
    }
    for (int32_t i = 0; i < soup->walls.count; i++) {
        int32_t corner = soup->walls.items[i];
        if (corner >= 3 * soup->faces.count) continue;
        ProwlDraftTriangle *triangle = &draft->triangles.items[corner / 3];
        triangle->walls |= (uint8_t)(1 << (triangle->node[1] < triangle->node[2] ? corner % 3 : 2 - corner % 3));
    }
    return prowl_draft_join(draft) ? PROWL_OK : prowl_out_of_memory(error);
}

static bool repair(ProwlDraft *draft, double weld) {
    return prowl_draft_weld(draft, weld) && prowl_draft_cut_faces(draft) && prowl_draft_prune(draft) &&
           prowl_draft_join(draft) && prowl_draft_split_junctions(draft) &&
           (draft->repairs.t_junctions == 0 || prowl_draft_join(draft));
}

static bool number_fan(ProwlMesh *mesh, ProwlEdge corner, ProwlVector place) {
    if (!prowl_array_push(&mesh->vertices, place) || !prowl_array_push(&mesh->vertex_edges, corner)) return false;
    prowl_mesh_number_fan(mesh, corner, mesh->vertices.count - 1, place);
    prowl_bounds_include(&mesh->bounds, place);
    return true;
}

static bool copy_triangles(ProwlMesh *mesh, const ProwlDraft *draft) {
    int32_t count = draft->triangles.count;
    if (!prowl_array_resize(&mesh->triangles, count) || !prowl_array_resize(&mesh->heights, count)) return false;
    mesh->level = prowl_draft_node(draft, 0)->height;
    bool is_level = true;
    for (int32_t number = 0; number < count; number++) {
        const ProwlDraftTriangle *source = &draft->triangles.items[number];
        ProwlTriangle *triangle = &mesh->triangles.items[number];
        *triangle = (ProwlTriangle){.component = PROWL_NONE, .area = draft->soup->faces.items[source->face].area};
        for (int side = 0; side < 3; side++) {
            triangle->vertex[side] = PROWL_NONE;
            triangle->twin[side] = source->twin[side];
            mesh->heights.items[number].at[side] = draft->nodes.items[source->node[side]].height;
            is_level = is_level && mesh->heights.items[number].at[side] == mesh->level;
        }
    }
    if (is_level) prowl_array_free(&mesh->heights);
    for (ProwlEdge edge = 0; edge < prowl_edge(count, 0); edge = prowl_following_edge(edge)) {
        if (prowl_edge_vertex(mesh, edge) != PROWL_NONE) continue;
        if (!number_fan(mesh, edge, prowl_draft_place(draft, edge))) return false;
    }
    return true;
}

static bool number_components(ProwlMesh *mesh) {
    ProwlTriangle *triangles = mesh->triangles.items;
    int32_t *stack = (int32_t *)prowl_allocate((size_t)mesh->triangles.count, sizeof *stack);
    if (!stack) return false;
    for (int32_t seed = 0; seed < mesh->triangles.count; seed++) {
        if (triangles[seed].component != PROWL_NONE) continue;
        triangles[seed].component = mesh->component_count++;
        stack[0] = seed;
        for (int32_t count = 1; count > 0;) {
            const ProwlTriangle *triangle = &triangles[stack[--count]];
            for (int side = 0; side < 3; side++) {
                if (triangle->twin[side] == PROWL_NONE) continue;
                int32_t neighbour = prowl_edge_triangle(triangle->twin[side]);
                if (triangles[neighbour].component != PROWL_NONE) continue;
                triangles[neighbour].component = triangle->component;
                stack[count++] = neighbour;
            }
        }
    }
    prowl_free(stack);
    return true;
}

static bool make_index(ProwlMesh *mesh) {
    mesh->locator = (ProwlLocator *)prowl_allocate_zeroed(1, sizeof *mesh->locator);
    if (!mesh->locator) return false;
    mesh->locator->origin = prowl_lift(prowl_between(mesh->bounds.min, mesh->bounds.max, 0.5), mesh->level);
    ProwlEntries entries = {0};
    bool made = prowl_array_reserve(&entries, mesh->triangles.count) && prowl_mesh_index(mesh, &entries);
    prowl_array_free(&entries);
    return made;
}

// A millionth of the extent, which a float can tell, but small beside the triangles and large beside a double's
// rounding.
static double choose_tolerance(const ProwlMesh *mesh) {
    ProwlBounds bounds = mesh->bounds;
    double extent = prowl_bounds_extent(bounds), area = 0;
    for (int32_t triangle = 0; triangle < mesh->triangles.count; triangle++)
        area += prowl_triangle_area(mesh, triangle);
    double magnitude = prowl_max(prowl_max(-bounds.min.x, bounds.max.x), prowl_max(-bounds.min.y, bounds.max.y));
    return prowl_max(prowl_min(1e-6 * extent, 1e-3 * sqrt(area / mesh->triangles.count)), magnitude * 0x1p-46);
}

static ProwlStatus finish(ProwlMesh *mesh, const ProwlDraft *draft, ProwlError *error) {
    if (draft->triangles.count <= 0) {
        return prowl_fail(error, PROWL_BAD_DATA, "%s",
                          draft->soup->faces.count == 0 ? "there are no faces, so there is no ground to walk on"
                                                        : "no face has any area seen from above; is 'up' right?");
    }
    if (!copy_triangles(mesh, draft) || !number_components(mesh) || !make_index(mesh)) {
        return prowl_out_of_memory(error);
    }
    mesh->tolerance = choose_tolerance(mesh);
    PROWL_ASSERT(prowl_mesh_is_valid(mesh));
    return PROWL_OK;
}

ProwlStatus prowl_mesh_build(ProwlMesh *mesh, const ProwlSoup *soup, const ProwlZoneDefinition *definition,
                             ProwlRepairs *repairs, ProwlError *error) {
    *mesh = (ProwlMesh){.bounds = prowl_empty_bounds()};
    ProwlDraft draft = {.soup = soup, .step = prowl_max(definition->step, 0)};
    ProwlStatus status = check_soup(soup, error);
    if (status == PROWL_OK && definition->exact) status = take_exactly(&draft, definition->corner_heights, error);
    if (status == PROWL_OK && !definition->exact && !(PROWL_WITH_NAV && repair(&draft, definition->weld)))
        status = prowl_out_of_memory(error);
    if (status == PROWL_OK && !prowl_draft_flip_slivers(&draft)) status = prowl_out_of_memory(error);
    if (status == PROWL_OK) status = finish(mesh, &draft, error);
    if (status != PROWL_OK) prowl_mesh_free(mesh);
    *repairs = draft.repairs;
    prowl_array_free(&draft.sites);
    prowl_array_free(&draft.nodes);
    prowl_array_free(&draft.point_nodes);
    prowl_array_free(&draft.triangles);
    return status;
}

ProwlStatus prowl_mesh_create(const ProwlSoup *soup, ProwlMesh **mesh, ProwlError *error) {
    *mesh = (ProwlMesh *)prowl_allocate(1, sizeof **mesh);
    if (!*mesh) return prowl_out_of_memory(error);
    ProwlRepairs repairs;
    ProwlZoneDefinition definition = {.exact = true};
    ProwlStatus status = prowl_mesh_build(*mesh, soup, &definition, &repairs, error);
    if (status == PROWL_OK) return status;
    prowl_free(*mesh);
    *mesh = NULL;
    return status;
}

bool prowl_soup_from_cut(ProwlSoup *soup, const ProwlCut *cut) {
    if (!prowl_array_resize(&soup->points, cut->vertices.count) ||
        !prowl_array_resize(&soup->faces, cut->triangles.count) ||
        !prowl_array_resize(&soup->corners, 3 * cut->triangles.count)) {
        return false;
    }
    soup->walls.count = 0;
    for (int32_t i = 0; i < cut->vertices.count; i++) soup->points.items[i] = prowl_lift(cut->vertices.items[i], 0);
    for (int32_t i = 0; i < cut->triangles.count; i++) {
        const ProwlCutTriangle *triangle = &cut->triangles.items[i];
        soup->faces.items[i] = (ProwlFace){3 * i + 3, (ProwlKind)triangle->value};
        for (int side = 0; side < 3; side++) {
            soup->corners.items[3 * i + side] = triangle->vertex[side];
            if (triangle->walls >> side & 1 && !prowl_array_push(&soup->walls, 3 * i + side)) return false;
        }
    }
    return true;
}
