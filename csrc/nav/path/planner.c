#include "nav/path/planner.h"

#include "nav/mesh/query.h"

#include <stdlib.h>

// Past this the remembered segments are dropped, to be found again as they are needed.
static const size_t MOST_SEGMENT_BYTES = (size_t)256 << 20;

static void release_planner(void *data) {
    ProwlPlanner *planner = data;
    prowl_graph_free(&planner->graph);
    prowl_array_free(&planner->hops);
    prowl_index_destroy(planner->bare.index);
    prowl_index_destroy(planner->latest.index);
    prowl_free(planner);
}

static size_t planner_bytes(const void *data) {
    const ProwlPlanner *planner = data;
    return sizeof *planner + prowl_graph_bytes(&planner->graph) + prowl_array_bytes(&planner->hops) +
           prowl_index_bytes(planner->bare.index) + prowl_index_bytes(planner->latest.index);
}

// Sets `moved` if any end now lies elsewhere.
static bool place_link_ends(ProwlPlanner *planner, ProwlZone *zone, bool *moved) {
    ProwlPosts *posts = &planner->graph.posts;
    *moved = posts->places.count != 2 * zone->links.count;
    if (!prowl_array_resize(&posts->places, 2 * zone->links.count)) return false;
    for (int32_t post = 0; post < posts->places.count; post++) {
        const ProwlLink *link = &zone->links.items[post / 2];
        ProwlPlace found[PROWL_MAX_PLACES];
        if (prowl_zone_locate(zone, planner->view, post % 2 ? link->to : link->from, prowl_zone_default_snap(zone),
                              found) == 0) {
            found[0] = (ProwlPlace){.point = {INFINITY, INFINITY, 0}, .triangle = PROWL_NONE};
        }
        ProwlPlace *place = &posts->places.items[post];
        *moved = *moved || !prowl_same_place(prowl_ground(place->point), prowl_ground(found[0].point)) ||
                 fabs(place->point.height - found[0].point.height) > planner->view->mesh.tolerance;
        *place = found[0];
    }
    return prowl_posts_file(posts, planner->graph.mesh);
}

static int by_piece(const void *first, const void *second) {
    const ProwlHop *a = first;
    const ProwlHop *b = second;
    return a->from_piece != b->from_piece ? a->from_piece - b->from_piece : a->post - b->post;
}

static bool list_hops(ProwlPlanner *planner, const ProwlZone *zone) {
    const ProwlPlace *places = planner->graph.posts.places.items;
    const ProwlTriangle *triangles = planner->graph.mesh->triangles.items;
    planner->hops.count = 0;
    for (int32_t post = 0; post < 2 * zone->links.count; post++) {
        const ProwlLink *link = &zone->links.items[post / 2];
        int32_t from = places[post].triangle;
        int32_t to = places[post ^ 1].triangle;
        if (!link->enabled || (post % 2 && !link->both_ways) || from == PROWL_NONE || to == PROWL_NONE) continue;
        if (!prowl_array_push(&planner->hops, (ProwlHop){triangles[from].piece, triangles[to].piece, post}))
            return false;
    }
    if (planner->hops.count > 1) qsort(planner->hops.items, (size_t)planner->hops.count, sizeof(ProwlHop), by_piece);
    return true;
}

static bool catch_up(ProwlPlanner *planner, ProwlZone *zone) {
    const ProwlMesh *mesh = planner->graph.mesh;
    bool moved = false;
    if (!place_link_ends(planner, zone, &moved) || !list_hops(planner, zone)) return false;
    if (moved || !planner->is_valid || mesh->revision - planner->revision > PROWL_REMEMBERED_CHANGES) {
        return prowl_graph_update(&planner->graph, NULL);
    }
    for (uint64_t revision = planner->revision; revision < mesh->revision; revision++) {
        ProwlBounds bounds = mesh->changes[revision % PROWL_REMEMBERED_CHANGES].bounds;
        if (!prowl_graph_update(&planner->graph, &bounds)) return false;
    }
    return true;
}

ProwlPlanner *prowl_zone_planner(ProwlZone *zone, const ProwlBody *body) {
    ProwlView *view = prowl_zone_view(zone, body);
    if (!view) return NULL;
    ProwlPlanner *planner = view->planner.data;
    if (!planner) {
        planner = prowl_allocate_zeroed(1, sizeof *planner);
        if (!planner) return NULL;
        planner->view = view;
        planner->graph.mesh = &view->mesh;
        view->planner = (ProwlAttachment){planner, release_planner, planner_bytes};
    }
    if (planner->graph.segment_bytes > MOST_SEGMENT_BYTES) prowl_graph_forget(&planner->graph, NULL);
    if (!planner->is_valid || planner->revision != view->mesh.revision ||
        planner->link_revision != zone->link_revision) {
        planner->is_valid = catch_up(planner, zone);
        planner->revision = view->mesh.revision;
        planner->link_revision = zone->link_revision;
    }
    return planner->is_valid ? planner : NULL;
}
