#include "nav/path/planner.h"

#include "nav/mesh/query.h"

#include <stdlib.h>

// The cache of segments may take this much, and this much more for each vertex, up to a limit.
enum { FREE_CACHE_BYTES = 3 << 20, CACHE_BYTES_A_VERTEX = 192, MOST_CACHE_BYTES = 16 << 20, MOST_SETBACKS = 3 };

static void release_planner(void *data) {
    ProwlPlanner *planner = (ProwlPlanner *)data;
    prowl_graph_free(&planner->graph);
    prowl_array_free(&planner->component_links);
    prowl_array_free(&planner->distances);
    prowl_index_destroy(planner->own.index);
    prowl_free(planner);
}

static size_t planner_bytes(const void *data) {
    const ProwlPlanner *planner = (const ProwlPlanner *)data;
    return sizeof *planner + prowl_graph_bytes(&planner->graph) + prowl_array_bytes(&planner->component_links) +
           prowl_array_bytes(&planner->distances) + prowl_index_bytes(planner->own.index);
}

void prowl_index_slot_clear(ProwlIndexSlot *slot) {
    if (slot->index) {
        bool was_used = prowl_index_stage(slot->index) == PROWL_INDEX_LABELLED;
        slot->setbacks = was_used ? 0 : slot->setbacks + (slot->setbacks < MOST_SETBACKS);
    }
    prowl_index_destroy(slot->index);
    slot->index = NULL;
    slot->work = 0;
}

static const ProwlChange *change_at(const ProwlMesh *mesh, uint64_t revision) {
    return &mesh->changes[revision % PROWL_REMEMBERED_CHANGES];
}

static bool has_changed_near(const ProwlPlanner *planner, ProwlVector place, double reach) {
    const ProwlMesh *mesh = planner->graph.mesh;
    ProwlBounds near = prowl_bounds_grown((ProwlBounds){place, place}, reach);
    for (uint64_t revision = planner->revision; revision < mesh->revision; revision++) {
        if (prowl_bounds_overlap(change_at(mesh, revision)->bounds, near)) return true;
    }
    return false;
}

// The corners that saw where a site was, or see where it is, must find their segments again.
static bool move_site(ProwlGraph *graph, int32_t site, ProwlPlace to) {
    ProwlPlace ends[2] = {graph->sites.places.items[site], to};
    graph->sites.places.items[site] = to;
    if (prowl_same_place(prowl_ground(ends[0].point), prowl_ground(to.point)) &&
        ends[0].point.height == to.point.height) {
        return true;
    }
    for (int i = 0; i < 2; i++) {
        ProwlVector at = prowl_ground(ends[i].point);
        if (ends[i].triangle != PROWL_NONE && !prowl_graph_touch(graph, (ProwlBounds){at, at})) return false;
    }
    return true;
}

static bool place_link_ends(ProwlPlanner *planner, const ProwlZone *zone, bool places_all) {
    ProwlGraph *graph = &planner->graph;
    double snap = prowl_zone_default_snap(zone);
    for (int32_t site = 0; site < graph->sites.places.count; site++) {
        ProwlPlace found[PROWL_MAX_PLACES];
        int count = 0;
        if (site < 2 * zone->links.count) {
            ProwlPoint end = site % 2 ? zone->links.items[site / 2].to : zone->links.items[site / 2].from;
            if (!places_all &&
                !has_changed_near(planner, prowl_ground(end), 2 * snap + 5 * planner->view->body.clearance)) {
                continue;
            }
            count = prowl_zone_locate(zone, planner->view, end, snap, found);
        }
        if (!move_site(graph, site, count > 0 ? found[0] : prowl_no_site())) return false;
    }
    return prowl_sites_file(&graph->sites, graph->mesh);
}

static int by_component(const void *first, const void *second) {
    const ProwlComponentLink *a = (const ProwlComponentLink *)first, *b = (const ProwlComponentLink *)second;
    return a->from_component != b->from_component ? a->from_component - b->from_component : a->site - b->site;
}

static bool list_links(ProwlPlanner *planner, const ProwlZone *zone) {
    ProwlGraph *graph = &planner->graph;
    const ProwlTriangle *triangles = graph->mesh->triangles.items;
    planner->component_links.count = 0;
    if (!prowl_array_resize(&graph->link_ends, 2 * zone->links.count)) return false;
    for (int32_t site = 0; site < graph->link_ends.count; site++) {
        const ProwlLink *link = &zone->links.items[site / 2];
        int32_t from = graph->sites.places.items[site].triangle, to = graph->sites.places.items[site ^ 1].triangle;
        bool is_open = link->enabled && (site % 2 == 0 || link->both_ways) && from != PROWL_NONE && to != PROWL_NONE;
        graph->link_ends.items[site] = (ProwlLinkEnd){link->cost, link->handle, link->kind, is_open};
        if (!is_open || triangles[from].component == triangles[to].component) continue;
        ProwlComponentLink between = {triangles[from].component, triangles[to].component, site};
        if (!prowl_array_push(&planner->component_links, between)) return false;
    }
    if (planner->component_links.count > 1) {
        qsort(planner->component_links.items, (size_t)planner->component_links.count, sizeof(ProwlComponentLink),
              by_component);
    }
    return true;
}

// Sites are the first nodes, so there are spare ones, and most new links renumber nothing.
static bool start_afresh(ProwlGraph *graph, int32_t link_ends) {
    int32_t sites = link_ends > 0 ? 2 * link_ends + 16 : 0;
    if (!prowl_array_resize(&graph->sites.places, sites)) return false;
    for (int32_t site = 0; site < sites; site++) graph->sites.places.items[site] = prowl_no_site();
    return prowl_graph_reset(graph);
}

bool prowl_planner_provide_distances(ProwlPlanner *planner) {
    ProwlDistanceCache *cache = &planner->distances;
    int32_t nodes = prowl_graph_nodes(&planner->graph);
    if (nodes > cache->capacity) { // by less than other arrays grow, as these items are large
        int32_t capacity = nodes + nodes / 16;
        void *items = prowl_reallocate(cache->items, (size_t)capacity, sizeof *cache->items);
        if (!items) return false;
        cache->items = (ProwlNodeDistances *)items;
        cache->capacity = capacity;
    }
    while (cache->count < nodes) cache->items[cache->count++].key = 0;
    return true;
}

static bool catch_up(ProwlPlanner *planner, const ProwlZone *zone) {
    ProwlGraph *graph = &planner->graph;
    const ProwlMesh *mesh = graph->mesh;
    bool is_lost = !planner->is_valid || mesh->revision - planner->revision > PROWL_REMEMBERED_CHANGES ||
                   2 * zone->links.count > graph->sites.places.count;
    if (2 * zone->links.count > graph->sites.places.count) planner->measuring_serial = planner->measured_serial = 0;
    if (is_lost && !start_afresh(graph, 2 * zone->links.count)) return false;
    for (uint64_t revision = planner->revision; !is_lost && revision < mesh->revision; revision++) {
        if (!prowl_graph_update(graph, change_at(mesh, revision))) return false;
    }
    graph->most_bytes =
        (size_t)prowl_min(FREE_CACHE_BYTES + (double)CACHE_BYTES_A_VERTEX * mesh->vertices.count, MOST_CACHE_BYTES);
    return place_link_ends(planner, zone, is_lost || planner->link_revision != zone->link_revision) &&
           list_links(planner, zone) && (planner->distances.count == 0 || prowl_planner_provide_distances(planner));
}

static void follow_base(ProwlSharedPlanning *shared, const ProwlMesh *base) {
    bool has_grown = base->revision - shared->base_revision > PROWL_REMEMBERED_CHANGES;
    for (uint64_t revision = shared->base_revision; !has_grown && revision < base->revision; revision++) {
        has_grown = change_at(base, revision)->opened;
    }
    if (has_grown) prowl_index_slot_clear(&shared->bare);
    shared->base_revision = base->revision;
}

static bool lacks_areas(const ProwlZone *zone, const ProwlSharedPlanning *shared, const ProwlCosts *costs) {
    return (!shared->areas || shared->areas_revision != zone->plain.mesh.revision) && prowl_costs_weigh(zone, costs);
}

typedef struct {
    const ProwlMesh *mesh;
    ProwlBounds *areas;
} AreaSurvey;

static bool survey_area(void *context, int32_t triangle) {
    const AreaSurvey *survey = (const AreaSurvey *)context;
    ProwlKind kind = survey->mesh->triangles.items[triangle].area;
    for (int side = 0; side < 3 && kind != 0; side++) {
        prowl_bounds_include(&survey->areas[kind], prowl_corner(survey->mesh, triangle, side));
    }
    return true;
}

// Whether a change may have taken away ground that some kind's bounds rest on.
static bool may_shrink(const ProwlBounds *areas, ProwlBounds change) {
    for (const ProwlBounds *area = areas; area < areas + PROWL_MAX_KINDS; area++) {
        bool is_inside = area->min.x < change.min.x && area->min.y < change.min.y && area->max.x > change.max.x &&
                         area->max.y > change.max.y;
        if (!is_inside && prowl_bounds_overlap(*area, change)) return true;
    }
    return false;
}

// The bounds are kept exact, since searches that follow them must not depend on the zone's history.
static bool measure_areas(ProwlSharedPlanning *shared, const ProwlMesh *mesh) {
    bool is_lost = !shared->areas || mesh->revision - shared->areas_revision > PROWL_REMEMBERED_CHANGES;
    if (!shared->areas) shared->areas = (ProwlBounds *)prowl_allocate(PROWL_MAX_KINDS, sizeof(ProwlBounds));
    if (!shared->areas) return false;
    AreaSurvey survey = {mesh, shared->areas};
    for (uint64_t revision = shared->areas_revision; !is_lost && revision < mesh->revision; revision++) {
        is_lost = may_shrink(shared->areas, change_at(mesh, revision)->bounds);
        prowl_mesh_visit(mesh, change_at(mesh, revision)->bounds, survey_area, &survey);
    }
    for (int kind = 0; is_lost && kind < PROWL_MAX_KINDS; kind++) shared->areas[kind] = prowl_empty_bounds();
    for (int32_t triangle = 0; is_lost && triangle < mesh->triangles.count; triangle++) {
        if (prowl_triangle_is_live(mesh, triangle)) survey_area(&survey, triangle);
    }
    shared->areas_revision = mesh->revision;
    return true;
}

ProwlPlanner *prowl_ready_planner(const ProwlZone *zone, const ProwlView *view, const ProwlCosts *costs) {
    ProwlPlanner *planner = (ProwlPlanner *)view->planner.data;
    bool is_ready = planner && planner->is_valid && planner->revision == view->mesh.revision &&
                    planner->link_revision == zone->link_revision &&
                    planner->shared->base_revision == zone->base.revision && !lacks_areas(zone, planner->shared, costs);
    return is_ready ? planner : NULL;
}

ProwlPlanner *prowl_view_planner(ProwlZone *zone, ProwlView *view, ProwlSharedPlanning *shared,
                                 const ProwlCosts *costs) {
    ProwlPlanner *planner = (ProwlPlanner *)view->planner.data;
    if (!planner) {
        planner = (ProwlPlanner *)prowl_allocate_zeroed(1, sizeof *planner);
        if (!planner) return NULL;
        planner->view = view;
        planner->shared = shared;
        planner->graph.mesh = &view->mesh;
        view->planner = (ProwlAttachment){planner, release_planner, planner_bytes};
    }
    // The cache is full of ports that are no longer asked for, or stale ones that threads could not replace.
    if (planner->graph.misses > (size_t)planner->graph.ports.count) prowl_graph_forget(&planner->graph);
    if (prowl_ready_planner(zone, view, costs)) return planner;

    follow_base(shared, &zone->base);
    if (lacks_areas(zone, shared, costs) && !measure_areas(shared, &zone->plain.mesh)) return NULL;
    if (planner->revision != view->mesh.revision && !planner->is_kept_fresh) prowl_index_slot_clear(&planner->own);
    planner->is_valid = catch_up(planner, zone);
    planner->revision = view->mesh.revision;
    planner->link_revision = zone->link_revision;
    return planner->is_valid ? planner : NULL;
}
