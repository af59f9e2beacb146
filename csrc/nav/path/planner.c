#include "nav/path/planner.h"

#include "nav/mesh/query.h"

#include <stdlib.h>
#include <string.h>

// The cache of tangents may take this much, and this much more for each vertex, up to a limit. A port that sees more
// cones than this is quicker to search by the few of them that matter.
enum { FREE_CACHE_BYTES = 3 << 20, CACHE_BYTES_A_VERTEX = 192, MOST_CACHE_BYTES = 16 << 20, MOST_CONES = 2048 };
// The cache gives way where it and the indexes would take more than this.
enum { SHARED_BYTES = 23 << 20 };
enum { MOST_SETBACKS = 3 };

static void release_planner(void *data) {
    ProwlPlanner *planner = (ProwlPlanner *)data;
    prowl_tangents_free(&planner->tangents);
    prowl_graph_free(&planner->graph);
    prowl_array_free(&planner->component_links);
    prowl_index_destroy(planner->own.index);
    prowl_free(planner);
}

static size_t planner_bytes(const void *data) {
    const ProwlPlanner *planner = (const ProwlPlanner *)data;
    return sizeof *planner + prowl_graph_bytes(&planner->graph) + prowl_tangents_bytes(&planner->tangents) +
           prowl_array_bytes(&planner->component_links) + prowl_index_bytes(planner->own.index);
}

void prowl_index_slot_clear(ProwlIndexSlot *slot) {
    if (slot->index) {
        bool was_used = prowl_index_stage(slot->index) == PROWL_INDEX_LABELLED;
        slot->setbacks = was_used ? 0 : slot->setbacks + (slot->setbacks < MOST_SETBACKS);
    }
    prowl_index_destroy(slot->index);
    slot->index = NULL;
    slot->work = slot->excess = 0;
}

static const ProwlChange *change_at(const ProwlMesh *mesh, uint64_t revision) {
    return &mesh->changes[revision % PROWL_REMEMBERED_CHANGES];
}

static bool has_changed_near(const ProwlPlanner *planner, ProwlVector place, double reach) {
    const ProwlMesh *mesh = planner->graph.mesh;
    ProwlBounds near = prowl_bounds_around(place, reach);
    for (uint64_t revision = planner->revision; revision < mesh->revision; revision++) {
        if (prowl_bounds_overlap(change_at(mesh, revision)->bounds, near)) return true;
    }
    return false;
}

// The corners that saw where a site was, or see where it is, must find their tangents again.
static bool move_site(ProwlPlanner *planner, int32_t site, ProwlPlace to) {
    ProwlPlace ends[2] = {planner->graph.sites.places.items[site], to};
    planner->graph.sites.places.items[site] = to;
    bool stays = prowl_same_place(prowl_ground(ends[0].point), prowl_ground(to.point)) &&
                 ends[0].point.height == to.point.height;
    for (int i = 0; i < 2 && !stays; i++) {
        ProwlVector at = prowl_ground(ends[i].point);
        if (ends[i].triangle != PROWL_NONE && !prowl_tangents_touch(&planner->tangents, (ProwlBounds){at, at}))
            return false;
    }
    return true;
}

static bool place_link_ends(ProwlPlanner *planner, const ProwlZone *zone, bool places_all) {
    ProwlSites *sites = &planner->graph.sites;
    double snap = prowl_zone_default_snap(zone), reach = 2 * snap + 5 * planner->view->body.clearance;
    while (sites->places.count < 2 * zone->links.count) {
        if (!prowl_array_push(&sites->places, prowl_no_site())) return false;
    }
    for (int32_t site = 0; site < sites->places.count; site++) {
        ProwlPlace found[PROWL_MAX_PLACES];
        int count = 0;
        if (site < 2 * zone->links.count) {
            ProwlPoint end = site % 2 ? zone->links.items[site / 2].to : zone->links.items[site / 2].from;
            if (!places_all && !has_changed_near(planner, prowl_ground(end), reach)) continue;
            count = prowl_zone_locate(zone, planner->view, end, snap, found);
        }
        if (!move_site(planner, site, count > 0 ? found[0] : prowl_no_site())) return false;
    }
    sites->places.count = 2 * zone->links.count;
    return prowl_sites_file(sites, planner->graph.mesh);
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

void prowl_planner_limit_cache(ProwlPlanner *planner) {
    double wanted = FREE_CACHE_BYTES + (double)CACHE_BYTES_A_VERTEX * planner->graph.mesh->vertices.count;
    double left =
        SHARED_BYTES - (double)(prowl_index_bytes(planner->shared->bare.index) + prowl_index_bytes(planner->own.index));
    planner->tangents.most_bytes = (size_t)prowl_clamp(prowl_min(left, wanted), wanted / 8, MOST_CACHE_BYTES);
    if (planner->tangents.bytes > planner->tangents.most_bytes + planner->tangents.most_bytes / 4)
        prowl_tangents_forget(&planner->tangents);
}

typedef struct {
    const ProwlMesh *mesh;
    bool is_plain;
} PlainSurvey;

static bool is_plain_so_far(void *context, int32_t triangle) {
    PlainSurvey *survey = (PlainSurvey *)context;
    survey->is_plain &= survey->mesh->triangles.items[triangle].area == 0;
    return survey->is_plain;
}

// Ports know the kinds of ground that they see, so a change that may have brought an area counts in full.
static ProwlBounds stale_bounds(const ProwlZone *zone, const ProwlMesh *mesh, const ProwlChange *change) {
    PlainSurvey survey = {mesh, true};
    if (memchr(zone->ground_kinds + 1, true, PROWL_MAX_KINDS - 1))
        prowl_mesh_visit(mesh, change->bounds, is_plain_so_far, &survey);
    return survey.is_plain ? change->walls : change->bounds;
}

static bool catch_up(ProwlPlanner *planner, const ProwlZone *zone) {
    ProwlCorners *corners = &planner->graph.corners;
    const ProwlMesh *mesh = planner->graph.mesh;
    bool is_lost = !planner->is_valid || mesh->revision - planner->revision > PROWL_REMEMBERED_CHANGES;
    if (is_lost) prowl_tangents_forget(&planner->tangents);
    if (is_lost && !prowl_corners_survey(corners, mesh, 0, INT32_MAX)) return false;
    for (uint64_t revision = planner->revision; !is_lost && revision < mesh->revision; revision++) {
        const ProwlChange *change = change_at(mesh, revision);
        if (!prowl_corners_update(corners, mesh, change->walls) ||
            !prowl_tangents_touch(&planner->tangents, stale_bounds(zone, mesh, change)))
            return false;
    }
    prowl_planner_limit_cache(planner);
    return place_link_ends(planner, zone, is_lost || planner->link_revision != zone->link_revision) &&
           list_links(planner, zone) && prowl_tangents_provide(&planner->tangents);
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
    ProwlSharedPlanning *shared;
} AreaSurvey;

static bool survey_area(void *context, int32_t triangle) {
    const AreaSurvey *survey = (const AreaSurvey *)context;
    ProwlKind kind = survey->mesh->triangles.items[triangle].area;
    for (int side = 0; side < 3 && kind != 0; side++) {
        prowl_bounds_include(&survey->shared->areas[kind], prowl_corner(survey->mesh, triangle, side));
    }
    if (PROWL_WITH_NAV && kind != 0) {
        prowl_patches_include(
            &survey->shared->patches, kind,
            prowl_bounds_grown(prowl_triangle_bounds(survey->mesh, triangle), survey->mesh->tolerance));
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
    AreaSurvey survey = {mesh, shared};
    for (uint64_t revision = shared->areas_revision; !is_lost && revision < mesh->revision; revision++) {
        is_lost = may_shrink(shared->areas, change_at(mesh, revision)->bounds);
        prowl_mesh_visit(mesh, change_at(mesh, revision)->bounds, survey_area, &survey);
    }
    if (is_lost) shared->patches.count = 0;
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
        planner->tangents.graph = &planner->graph;
        planner->tangents.most_cones = MOST_CONES;
        view->planner = (ProwlAttachment){planner, release_planner, planner_bytes};
    }
    // The cache is full of ports that are no longer asked for, or of stale ones.
    if (planner->tangents.misses > (size_t)planner->tangents.ports.count) prowl_tangents_forget(&planner->tangents);
    if (prowl_ready_planner(zone, view, costs)) return planner;

    follow_base(shared, &zone->base);
    if (lacks_areas(zone, shared, costs) && !measure_areas(shared, &zone->plain.mesh)) return NULL;
    if (planner->revision != view->mesh.revision && !planner->is_kept_fresh) prowl_index_slot_clear(&planner->own);
    planner->is_valid = catch_up(planner, zone);
    planner->revision = view->mesh.revision;
    planner->link_revision = zone->link_revision;
    return planner->is_valid ? planner : NULL;
}
