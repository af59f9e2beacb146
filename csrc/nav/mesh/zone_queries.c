// The questions that a user asks of a zone as it stands.
#include "nav/mesh/view.h"

static int stand(const ProwlZone *zone, ProwlPoint point, ProwlPlace places[PROWL_MAX_PLACES]) {
    return prowl_zone_locate(zone, &zone->plain, point, 0, places);
}

ProwlZoneInfo prowl_zone_info(const ProwlZone *zone) {
    const ProwlMesh *mesh = &zone->plain.mesh, *base = &zone->base;
    ProwlZoneInfo info = {.frame = zone->frame,
                          .groups = prowl_zone_count_groups(zone),
                          .inset = zone->inset,
                          .inset_is_known = zone->inset_is_known,
                          .min = prowl_lift(base->bounds.min, base->level),
                          .max = prowl_lift(base->bounds.max, base->level),
                          .repairs = zone->repairs};
    ProwlBounds bounds = prowl_empty_bounds();
    for (int32_t vertex = 0; base->revision > 0 && vertex < base->vertices.count; vertex++) {
        if (base->vertex_edges.items[vertex] == PROWL_NONE) continue;
        prowl_bounds_include(&bounds, base->vertices.items[vertex]);
        info.min = prowl_lift(bounds.min, base->level);
        info.max = prowl_lift(bounds.max, base->level);
    }
    for (int32_t vertex = 0; vertex < mesh->vertices.count; vertex++) {
        info.vertices += mesh->vertex_edges.items[vertex] != PROWL_NONE;
    }
    for (int32_t triangle = 0; triangle < mesh->triangles.count; triangle++) {
        if (!prowl_triangle_is_live(mesh, triangle)) continue;
        info.polygons++;
        info.area += prowl_triangle_area(mesh, triangle);
    }
    if (base->heights.count > 0 && base->locator->item_count > 0) {
        info.min.height = INFINITY;
        info.max.height = -INFINITY;
    }
    for (int32_t triangle = 0; triangle < base->heights.count; triangle++) {
        for (int side = 0; side < 3 && prowl_triangle_is_live(base, triangle); side++) {
            info.min.height = prowl_min(info.min.height, base->heights.items[triangle].at[side]);
            info.max.height = prowl_max(info.max.height, base->heights.items[triangle].at[side]);
        }
    }
    return info;
}

int32_t prowl_zone_next_polygon(const ProwlZone *zone, int32_t number, ProwlPolygon *polygon) {
    const ProwlMesh *mesh = &zone->plain.mesh;
    while (number < mesh->triangles.count && !prowl_triangle_is_live(mesh, number)) number++;
    if (number >= mesh->triangles.count) return PROWL_NONE;
    for (int side = 0; side < 3; side++) {
        polygon->corners[side] = prowl_edge_point(mesh, prowl_edge(number, side));
        polygon->is_wall[side] = prowl_twin(mesh, prowl_edge(number, side)) == PROWL_NONE;
    }
    return number;
}

bool prowl_zone_has_ground(const ProwlZone *zone, ProwlPoint point, double reach) {
    ProwlPlace places[PROWL_MAX_PLACES];
    return prowl_mesh_locate(&zone->base, point, reach, places) > 0;
}

ProwlStatus prowl_zone_nearest(const ProwlZone *zone, ProwlPoint point, double reach, ProwlPoint *nearest) {
    ProwlPlace places[PROWL_MAX_PLACES];
    int count = stand(zone, point, places);
    if (count == 0 && zone->base.heights.count > 0 && prowl_mesh_locate(&zone->base, point, 0, places) > 0) {
        count = prowl_zone_locate(zone, &zone->plain, point, reach, places); // beside the obstacle, not under it
    }
    if (count == 0 && !prowl_mesh_nearest(&zone->plain.mesh, point, reach, NULL, NULL, places)) return PROWL_OFF_MESH;
    *nearest = places[0].point;
    return PROWL_OK;
}

int32_t prowl_zone_polygon(const ProwlZone *zone, ProwlPoint point) {
    ProwlPlace places[PROWL_MAX_PLACES];
    return stand(zone, point, places) > 0 ? places[0].triangle : PROWL_NONE;
}

ProwlStatus prowl_query_group(ProwlQuery *query, ProwlPoint point, int32_t *group) {
    const ProwlZone *zone = query->zone;
    int32_t triangle = prowl_zone_polygon(zone, point);
    if (triangle == PROWL_NONE) return PROWL_OFF_MESH;
    if (!prowl_query_number_groups(query)) return PROWL_OUT_OF_MEMORY;
    *group = query->groups.items[zone->plain.mesh.triangles.items[triangle].component];
    return PROWL_OK;
}

bool prowl_zone_can_walk(const ProwlZone *zone, ProwlPoint from, ProwlPoint to) {
    ProwlPlace starts[PROWL_MAX_PLACES], goals[PROWL_MAX_PLACES];
    int start_count = stand(zone, from, starts), goal_count = start_count > 0 ? stand(zone, to, goals) : 0;
    for (int start = 0; start < start_count; start++) {
        for (int goal = 0; goal < goal_count; goal++) {
            if (prowl_mesh_reaches(&zone->plain.mesh, starts[start], goals[goal], NULL, NULL)) return true;
        }
    }
    return false;
}

static ProwlWallHit hit_at(const ProwlMesh *mesh, ProwlPoint from, ProwlPlace place, ProwlEdge wall) {
    ProwlVector along = prowl_subtract(prowl_edge_end(mesh, wall), prowl_edge_start(mesh, wall));
    return (ProwlWallHit){prowl_mesh_settle(mesh, place, wall).point,
                          prowl_add(prowl_left_of(prowl_normalize(along)), (ProwlVector){0, 0}), // never -0
                          prowl_distance(prowl_ground(from), prowl_ground(place.point))};
}

ProwlStatus prowl_zone_raycast(const ProwlZone *zone, ProwlPoint from, ProwlPoint to, ProwlWallHit *hit) {
    const ProwlMesh *mesh = &zone->plain.mesh;
    ProwlPlace places[PROWL_MAX_PLACES];
    int count = stand(zone, from, places);
    for (int i = 0; i < count; i++) {
        ProwlWalk walk = prowl_mesh_walk(mesh, places[i], prowl_ground(to), NULL, NULL);
        if (walk.wall == PROWL_NONE) return PROWL_CLEAR;
        ProwlWallHit own = hit_at(mesh, from, walk.end, walk.wall);
        if (i == 0 || own.distance > hit->distance) *hit = own;
    }
    return count > 0 ? PROWL_OK : PROWL_START_OFF_MESH;
}

static bool offer_edges(ProwlFlood *flood, const ProwlMesh *mesh, int32_t triangle, ProwlVector position) {
    if (flood->marks.items[triangle] == flood->stamp) return true;
    flood->marks.items[triangle] = flood->stamp;
    for (ProwlEdge edge = prowl_edge(triangle, 0); edge < prowl_edge(triangle, 3); edge++) {
        ProwlEdge twin = prowl_twin(mesh, edge);
        if (twin != PROWL_NONE && flood->marks.items[prowl_edge_triangle(twin)] == flood->stamp) continue;
        ProwlVector a = prowl_edge_start(mesh, edge), b = prowl_edge_end(mesh, edge);
        double squared = prowl_segment_gap_squared(a, b, position);
        if (!prowl_heap_push(&flood->heap, squared, edge)) return false;
    }
    return true;
}

// Spreads over the surface, nearest edge first, so the walls of other floors are never met.
ProwlStatus prowl_query_nearest_wall(ProwlQuery *query, ProwlPoint point, ProwlWallHit *hit) {
    const ProwlZone *zone = query->zone;
    const ProwlMesh *mesh = &zone->plain.mesh;
    ProwlPlace places[PROWL_MAX_PLACES];
    if (stand(zone, point, places) == 0) return PROWL_OFF_MESH;
    if (!prowl_flood_begin(&query->flood, mesh->triangles.count)) return PROWL_OUT_OF_MEMORY;
    ProwlVector position = prowl_ground(places[0].point);
    for (int32_t triangle = places[0].triangle;;) {
        if (!offer_edges(&query->flood, mesh, triangle, position)) return PROWL_OUT_OF_MEMORY;
        ProwlEdge edge = prowl_heap_pop(&query->flood.heap).item; // every component has a wall
        if (prowl_twin(mesh, edge) == PROWL_NONE) {
            ProwlVector a = prowl_edge_start(mesh, edge), b = prowl_edge_end(mesh, edge);
            ProwlVector foot = prowl_nearest_on(a, b, position);
            *hit = hit_at(mesh, places[0].point, prowl_mesh_place_in(mesh, prowl_edge_triangle(edge), foot), edge);
            return PROWL_OK;
        }
        triangle = prowl_edge_triangle(prowl_twin(mesh, edge));
    }
}
